//! A line of which the modifiers and some operands have been read.

use super::conditions::{Circumstances, meets, value};
use super::judge::Judge;
use super::verdict::MatchedModifier;
use crate::model::{ANY_OPERAND, Condition, Form, KindId};

/// The line so far, for conditions to look at.
pub struct PartialLine<'l, 'm> {
    pub judge: &'l Judge<'l>,
    pub form: &'l Form,
    pub modifiers: &'m [MatchedModifier<'l>],
    /// By slot, the kind of register that is written there.
    pub kind_in: &'m dyn Fn(usize) -> Option<KindId>,
}

impl Circumstances for PartialLine<'_, '_> {
    fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Modifier(wanted) => self.modifiers.iter().any(|modifier| meets(&modifier.plain, wanted)),
            Condition::Mode(mode) => self.judge.modes.contains(mode),
            Condition::Gpu(gpu) => gpu == self.judge.gpu,
            Condition::Operand { name, kind, is } => {
                let mut slots = self.form.shape.slots.iter().enumerate();
                slots.any(|(index, slot)| {
                    (slot.name == *name || name == ANY_OPERAND) && ((self.kind_in)(index) == Some(*kind)) == *is
                })
            }
        }
    }

    fn number(&self, wanted: &str) -> Option<i64> {
        value(&self.modifiers.iter().find(|modifier| meets(&modifier.plain, wanted))?.plain)
    }
}
