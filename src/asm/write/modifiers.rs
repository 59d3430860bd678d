//! How each modifier is spelt, which ones exclude each other, and in what order forms list them.

use crate::model::{Form, ModifierId, ModifierUse, Reference, Values};
use crate::text::order::Ordered;
use itertools::Itertools;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct ModifierTable {
    spellings: FxHashMap<ModifierId, Vec<String>>,
    /// Modifiers that share a keyword are a group, which its first member stands for.
    groups: FxHashMap<ModifierId, ModifierId>,
    /// On how many shapes the first is listed before the second.
    orders: FxHashMap<[ModifierId; 2], usize>,
    /// By instruction, the qualifiers of all its forms.
    qualifiers: FxHashMap<String, Vec<(ModifierId, Values)>>,
}

impl ModifierTable {
    /// It learns the usual order of modifiers from these forms.
    pub fn of_forms<'f>(reference: &Reference, forms: impl IntoIterator<Item = &'f Form>) -> Self {
        let mut groups: FxHashMap<_, _> = reference.modifier_ids().map(|id| (id, id)).collect();
        let keywords =
            reference.modifier_ids().flat_map(|id| reference[id].syntax.keywords().map(move |word| (word, id)));
        for sharing in keywords.into_group_map().values() {
            let merged = sharing.iter().map(|id| groups[id]).ordered().collect_vec();
            groups.values_mut().filter(|first| merged.contains(first)).for_each(|first| *first = merged[0]);
        }
        let mut qualifiers: FxHashMap<String, Vec<(ModifierId, Values)>> = FxHashMap::default();
        let lines = reference.targets.iter().flat_map(|target| &target.forms).filter(|form| form.table_line.is_some());
        for form in lines.unique_by(|form| form.span) {
            let known = qualifiers.entry(form.instruction().to_owned()).or_default();
            for choice in form.table_line.iter().flat_map(|line| &line.qualifiers).map(|place| &place.choice) {
                match known.iter_mut().find(|(modifier, _)| *modifier == choice.modifier) {
                    Some((_, values)) => values.0 |= choice.values.0,
                    None => known.push((choice.modifier, choice.values)),
                }
            }
        }
        let lists = forms.into_iter().map(|form| form.shape.modifier_ids());
        Self {
            qualifiers,
            spellings: reference.modifier_ids().map(|id| (id, reference[id].syntax.spellings())).collect(),
            groups,
            orders: lists.flat_map(Itertools::array_combinations).counts().into_iter().collect(),
        }
    }

    /// Between them, they have each named value and both ends of each range.
    pub fn spellings(&self, modifier: ModifierId) -> &[String] {
        &self.spellings[&modifier]
    }

    /// The qualifiers that an instruction has on any target, each with its values there.
    pub fn qualifiers_of(&self, instruction: &str) -> &[(ModifierId, Values)] {
        self.qualifiers.get(instruction).map_or(&[], Vec::as_slice)
    }

    /// The first of the modifiers that share keywords with this one, such as the many ranges of `offset`.
    pub fn group(&self, modifier: ModifierId) -> ModifierId {
        self.groups[&modifier]
    }

    /// Whether they are two of one group, so that a line has only one of them.
    pub fn are_exclusive(&self, a: ModifierId, b: ModifierId) -> bool {
        a != b && self.group(a) == self.group(b)
    }

    /// On how many shapes both are listed.
    pub fn times_together(&self, a: ModifierId, b: ModifierId) -> usize {
        self.times_before(a, b) + self.times_before(b, a)
    }

    fn times_before(&self, first: ModifierId, second: ModifierId) -> usize {
        self.orders.get(&[first, second]).copied().unwrap_or(0)
    }

    /// Where in a list a new modifier goes: in the place of one of its group, or before the first that it usually
    /// precedes.
    pub fn place(&self, listed: &[ModifierUse], new: ModifierId) -> usize {
        let precedes =
            |used: &ModifierUse| self.times_before(new, used.modifier) > self.times_before(used.modifier, new);
        let of_group = listed.iter().position(|used| self.are_exclusive(used.modifier, new));
        of_group.or_else(|| listed.iter().position(precedes)).unwrap_or(listed.len())
    }
}
