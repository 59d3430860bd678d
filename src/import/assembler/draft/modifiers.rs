//! Adds modifiers and tags to the draft. They are in its `Knowledge` once its forms are set again.

use super::Draft;
use crate::asm::meets;
use crate::model::{Condition, Modifier, ModifierId, ModifierUse, PageName, Prose, Shape, Syntax, Tag, TagId, keyword};
use crate::project::resolve::hashed_digits;
use itertools::Itertools;
use std::collections::BTreeSet;

impl Draft<'_> {
    /// Those that the project did not have.
    pub fn new_modifiers(&self) -> impl DoubleEndedIterator<Item = ModifierId> + use<> {
        (self.old_modifiers..self.modifiers.len()).map(ModifierId)
    }

    /// The project's modifier with this syntax, or a new one.
    pub fn define_modifier(&mut self, name: &str, syntax: Syntax, varies: bool) -> ModifierId {
        if let Some(same) = self.modifier_ids().find(|&id| self[id].syntax.alternatives() == syntax.alternatives()) {
            return same;
        }
        let qualified = format!("{name}_{}", self.target().name);
        let mut keys =
            [name.to_owned(), qualified.clone()].into_iter().chain((2..).map(|number| format!("{qualified}_{number}")));
        let key = keys.find(|key| self.modifiers.iter().all(|modifier| modifier.key != *key)).unwrap_or_default();
        let (required, also, off, any_order, words, types, may_repeat, follows, about) = Default::default();
        let (name, span) = (name.to_owned(), self.target().span);
        let modifier = Modifier {
            key,
            name,
            syntax,
            required,
            varies,
            also,
            off,
            off_in: Vec::new(),
            before_last: Vec::new(),
            any_order,
            words,
            types,
            may_repeat,
            comes_first: false,
            follows,
            about,
            span,
        };
        self.reference.modifiers.push(modifier);
        ModifierId(self.modifiers.len() - 1)
    }

    pub fn modifier_mut(&mut self, id: ModifierId) -> &mut Modifier {
        &mut self.reference.modifiers[id.0]
    }

    /// The modifier with only the values and patterns of these spellings.
    pub fn narrowed(&mut self, whole: ModifierId, taken: &BTreeSet<String>) -> ModifierId {
        let (whole, count) = (self[whole].clone(), self.modifiers.len());
        let id = self.define_modifier(&whole.name, whole.syntax.within(taken), whole.varies);
        if id.0 == count {
            let new = self.modifier_mut(id);
            (new.required, new.off, new.any_order) = (whole.required, whole.off, whole.any_order);
        }
        id
    }

    /// Copies each tag that is about one condition, for another.
    pub fn copy_tags(&mut self, old: &Condition, new: &str) {
        let copies = self.tags.iter().filter_map(|tag| {
            let mut copy = Tag { about: Prose::default(), ..tag.clone() };
            let conditions = [&mut copy.present_with, &mut copy.written_with];
            let condition = conditions.into_iter().flatten().find(|condition| *condition == old)?;
            *condition = Condition::Modifier(new.to_owned());
            let key = format!("{}_{}_{}", tag.shown, keyword(new), self.target().name);
            copy.page = PageName { digits: hashed_digits(&key), key, labels: Vec::new(), ..copy.page };
            Some(copy)
        });
        let copies = copies.collect_vec();
        self.reference.tags.extend(copies);
    }

    /// Lists a modifier in its usual place, or before `later` if that comes first.
    pub fn list_modifier(&self, shape: &mut Shape, modifier: ModifierId, later: impl Fn(ModifierId) -> bool) {
        let usual = self.knowledge.modifiers.place(&shape.modifiers, modifier);
        let place = shape.modifier_ids().position(later).map_or(usual, |latest| latest.min(usual));
        shape.modifiers.insert(place, ModifierUse { modifier, required: self[modifier].required });
    }

    /// Lists the modifier with which a tag's operand is present, in place of the others of its group.
    pub fn list_modifier_for(&self, shape: &mut Shape, tag: TagId) -> Option<()> {
        let Some(Condition::Modifier(wanted)) = &self[tag].present_with else { return None };
        let can_meet = |id: ModifierId| self.knowledge.modifiers.spellings(id).iter().any(|text| meets(text, wanted));
        let modifier = self.modifier_ids().find(|&id| can_meet(id))?;
        if !shape.modifier_ids().any(can_meet) {
            self.list_modifier(shape, modifier, |_| false);
            shape.modifiers.retain(|used| !self.knowledge.modifiers.are_exclusive(used.modifier, modifier));
        }
        Some(())
    }
}
