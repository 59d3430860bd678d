//! How each modifier is spelt, which ones exclude each other, and in what order forms list them.

use crate::model::{Form, ModifierId, ModifierUse, Reference};
use itertools::Itertools;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct ModifierTable {
    spellings: FxHashMap<ModifierId, Vec<String>>,
    /// Modifiers that share a keyword are a group, which its first member stands for.
    groups: FxHashMap<ModifierId, ModifierId>,
    /// On how many shapes the first is listed before the second.
    orders: FxHashMap<[ModifierId; 2], usize>,
}

impl ModifierTable {
    /// It learns the usual order of modifiers from these forms.
    pub fn of_forms<'f>(reference: &Reference, forms: impl IntoIterator<Item = &'f Form>) -> Self {
        let mut groups: FxHashMap<_, _> = reference.modifier_ids().map(|id| (id, id)).collect();
        let keywords =
            reference.modifier_ids().flat_map(|id| reference[id].syntax.keywords().map(move |word| (word, id)));
        for sharing in keywords.into_group_map().values() {
            let merged = sharing.iter().map(|id| groups[id]).sorted().collect_vec();
            groups.values_mut().filter(|first| merged.contains(first)).for_each(|first| *first = merged[0]);
        }
        let lists = forms.into_iter().map(|form| form.shape.modifier_ids());
        Self {
            spellings: reference.modifier_ids().map(|id| (id, reference[id].syntax.spellings())).collect(),
            groups,
            orders: lists.flat_map(Itertools::array_combinations).counts().into_iter().collect(),
        }
    }

    /// Between them, they have each named value and both ends of each range.
    pub fn spellings(&self, modifier: ModifierId) -> &[String] {
        &self.spellings[&modifier]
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
