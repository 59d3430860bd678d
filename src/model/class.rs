//! Classes: named sets of forms, which wait states are about. Some take in a form only on some of its lines.

use super::{ClassId, Condition, EncodingId, FieldSort, Form, Reference, Target};
use crate::text::source::Span;
use crate::text::wildcard::Wildcard;

/// One bit for each class of the project.
pub type ClassSet = u128;

#[derive(Debug)]
pub struct Class {
    pub key: String,
    /// As it stands in a sentence: "a vector ALU instruction".
    pub title: String,
    pub encodings: Vec<EncodingId>,
    pub mnemonics: Vec<Wildcard>,
    pub except: Vec<Wildcard>,
    pub includes: ClassSet,
    pub excludes: ClassSet,
    /// A line must pass one test of each list,
    pub when: Vec<Vec<LineTest>>,
    /// and none of these.
    pub unless: Vec<LineTest>,
    /// More names for operands, each with the operands that it stands for.
    pub operands: Vec<(String, Vec<String>)>,
    pub passes: Option<u32>,
    /// Its instructions idle for one more wait state than their operand says, and for at most so many.
    pub idles_up_to: Option<u32>,
    /// The next instruction does not run after one of these.
    pub ends_flow: bool,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum LineTest {
    Condition(Condition),
    /// The form has an operand of this name.
    Operand(String),
    /// An operand has this named value, or its number.
    Value(String),
    /// An operand waits until this counter is 0.
    Drains(String),
}

/// The classes of a form's lines.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FormClasses {
    pub certain: ClassSet,
    /// Those, and the ones that depend on the line.
    pub possible: ClassSet,
    /// Those that name the form itself, and not through another class.
    named: ClassSet,
}

impl ClassId {
    pub fn bit(self) -> ClassSet {
        1 << self.0
    }
}

/// The places of a set's bits, from the lowest.
pub fn bits(mut set: u128) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

impl LineTest {
    /// None if it depends on the line.
    fn on_form(&self, reference: &Reference, form: &Form) -> Option<bool> {
        let mut packings = form.shape.slots.iter().map(|slot| &reference[slot.operand].syntax.packing);
        let is_possible = match self {
            Self::Operand(name) => return Some(form.shape.slots.iter().any(|slot| slot.name == *name)),
            Self::Condition(condition) => form.shape.can_meet(reference, condition),
            Self::Value(name) => packings.any(|packing| packing.values.iter().any(|value| value.identity == *name)),
            Self::Drains(name) => {
                packings.any(|packing| packing.field(name).is_some_and(|field| field.sort == FieldSort::Counter))
            }
        };
        (!is_possible).then_some(false)
    }
}

impl Class {
    fn names(&self, form: &Form) -> bool {
        let has_list = !self.encodings.is_empty() || !self.mnemonics.is_empty();
        has_list
            && (self.encodings.is_empty() || self.encodings.contains(&form.encoding))
            && (self.mnemonics.is_empty() || matches_any(&self.mnemonics, form))
    }

    /// `doubt` is what a test counts as that has no answer.
    fn passes_tests(&self, test: impl Fn(&LineTest) -> Option<bool>, doubt: bool) -> bool {
        self.when.iter().all(|choice| choice.iter().any(|one| test(one).unwrap_or(doubt)))
            && !self.unless.iter().any(|one| test(one).unwrap_or(!doubt))
    }
}

/// With its suffix or without.
fn matches_any(patterns: &[Wildcard], form: &Form) -> bool {
    let (whole, bare) = (&*form.mnemonic, form.instruction());
    patterns.iter().any(|pattern| pattern.matches(bare) || (whole.len() > bare.len() && pattern.matches(whole)))
}

impl FormClasses {
    pub fn of(reference: &Reference, target: &Target, form: &Form) -> Self {
        let mut all = Self::default();
        for &id in &target.classes {
            let class = &reference[id];
            let is_named = class.names(form);
            if (!is_named && all.possible & class.includes == 0) || matches_any(&class.except, form) {
                continue;
            }
            let passes = |doubt| class.passes_tests(|test| test.on_form(reference, form), doubt);
            let is_certain = (is_named || all.certain & class.includes != 0) && all.possible & class.excludes == 0;
            let bit = |is_in: bool| if is_in { id.bit() } else { 0 };
            all.possible |= bit(all.certain & class.excludes == 0 && passes(true));
            all.certain |= bit(is_certain && passes(false));
            all.named |= bit(is_named);
        }
        all
    }

    /// The classes that depend on the line, each after those that it refers to.
    pub fn doubtful(self, target: &Target) -> Vec<ClassId> {
        target.classes.iter().copied().filter(|id| self.possible & !self.certain & id.bit() != 0).collect()
    }

    pub fn on_line(self, reference: &Reference, doubtful: &[ClassId], test: impl Fn(&LineTest) -> bool) -> ClassSet {
        doubtful.iter().fold(self.certain, |classes, &id| {
            let class = &reference[id];
            let is_in = (self.named & id.bit() != 0 || classes & class.includes != 0)
                && classes & class.excludes == 0
                && class.passes_tests(|one| Some(test(one)), false);
            if is_in { classes | id.bit() } else { classes }
        })
    }
}

impl Reference {
    pub fn classes_in(&self, set: ClassSet) -> impl Iterator<Item = &Class> + Clone {
        bits(set).map(|index| &self.classes[index])
    }
}
