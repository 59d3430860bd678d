//! The reference turned the other way: for each instruction, what each target has of it.

use super::{Reference, TargetId};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Default)]
pub struct Instructions {
    /// Every instruction and alias, with the names that an alias ties it to on some target.
    pub names: BTreeMap<String, BTreeSet<String>>,
    /// By target, the indexes of each instruction's forms, the plainest first.
    forms: Vec<FxHashMap<String, Vec<usize>>>,
}

/// How a target has an instruction.
#[derive(Debug, Clone, Copy)]
pub struct Support<'a> {
    /// Its name there.
    pub name: &'a str,
    /// Whether the name that was asked for assembles there.
    pub takes_name: bool,
    pub forms: &'a [usize],
}

impl Instructions {
    pub fn new(reference: &Reference) -> Self {
        let forms = reference.targets.iter().map(|target| {
            let mut forms: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
            for (index, form) in target.forms.iter().enumerate() {
                forms.entry(reference.instruction(&form.mnemonic)).or_default().push(index);
            }
            let sorted = forms.into_iter().map(|(name, mut indexes)| {
                indexes.sort_by_key(|&index| target.forms[index].anchor.len());
                (name.to_owned(), indexes)
            });
            sorted.collect()
        });
        let forms: Vec<FxHashMap<String, Vec<usize>>> = forms.collect();
        let distinct = forms.iter().flat_map(FxHashMap::keys).unique_with_hasher(rustc_hash::FxBuildHasher);
        let mut names: BTreeMap<String, BTreeSet<String>> =
            distinct.map(|name| (name.clone(), BTreeSet::new())).collect();
        for (name, alias) in reference.targets.iter().flat_map(|target| &target.aliases) {
            names.entry(name.clone()).or_default().insert(alias.of.clone());
            names.entry(alias.of.clone()).or_default().insert(name.clone());
        }
        Self { names, forms }
    }

    pub fn support<'a>(&'a self, reference: &'a Reference, target: TargetId, name: &str) -> Option<Support<'a>> {
        let own = |name: &str, takes_name| {
            self.forms[target.0].get_key_value(name).map(|(name, forms)| Support { name, takes_name, forms })
        };
        let by_alias = || own(&reference[target].aliases.get(name)?.of, true);
        let by_other_name = || self.names.get(name)?.iter().find_map(|other| own(other, false));
        own(name, true).or_else(by_alias).or_else(by_other_name)
    }

    /// For a name that is only ever an alias, and always of one instruction, that instruction.
    pub fn stands_for(&self, name: &str) -> Option<&str> {
        let only = self.names.get(name)?.iter().exactly_one().ok()?;
        self.forms.iter().all(|forms| !forms.contains_key(name)).then_some(only)
    }
}
