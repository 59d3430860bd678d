//! The reference turned the other way: for each instruction, what each target has of it.
//!
//! An instruction is not a name. A name is taken for the same instruction on all targets, and so are the two
//! names of an alias, unless a target's `renamed` says otherwise or some target has both as instructions.

use super::{Reference, Target, TargetId};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// Equal for what is one instruction, whatever its names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct InstructionId(usize);

#[derive(Debug, Default)]
pub struct Instructions {
    /// Every instruction and alias, with the names that an alias ties it to on some target.
    pub names: BTreeMap<String, BTreeSet<String>>,
    by_target: Vec<OnTarget>,
}

#[derive(Debug, Default)]
struct OnTarget {
    /// With the indexes of its forms, the plainest first.
    by_name: FxHashMap<String, (InstructionId, Vec<usize>)>,
    by_id: FxHashMap<InstructionId, String>,
}

/// How a target has an instruction.
#[derive(Debug, Clone, Copy)]
pub struct Support<'a> {
    /// Its name there.
    pub name: &'a str,
    /// Whether the name that was asked for assembles there.
    pub takes_name: bool,
    /// Whether that name stands for another instruction there than where it was last an instruction's own.
    pub is_other: bool,
    pub forms: &'a [usize],
}

/// A name, and the last target before or at its place that gave it away to be used anew.
type Meaning<'a> = (&'a str, Option<TargetId>);

/// Meanings that have turned out to be one instruction, which no target has twice.
#[derive(Default)]
struct Groups<'a> {
    indexes: FxHashMap<Meaning<'a>, usize>,
    /// The next meaning on the way to the one that stands for the group, and the targets of that group.
    members: Vec<(usize, Vec<TargetId>)>,
}

impl<'a> Groups<'a> {
    fn add(&mut self, meaning: Meaning<'a>, target: TargetId) {
        let index = *self.indexes.entry(meaning).or_insert(self.members.len());
        self.members.extend((index == self.members.len()).then_some((index, Vec::new())));
        self.members[index].1.push(target);
    }

    fn find(&self, meaning: Meaning<'a>) -> Option<usize> {
        let next = |&index: &usize| Some(self.members[index].0).filter(|next| *next != index);
        std::iter::successors(self.indexes.get(&meaning).copied(), next).last()
    }

    fn join(&mut self, a: Meaning<'a>, b: Meaning<'a>) {
        if let Some((a, b)) = self.find(a).zip(self.find(b))
            && !self.members[a].1.iter().any(|target| self.members[b].1.contains(target))
        {
            let (_, targets) = std::mem::replace(&mut self.members[a], (b, Vec::new()));
            self.members[b].1.extend(targets);
        }
    }
}

impl Instructions {
    pub fn new<'r>(reference: &'r Reference) -> Self {
        let forms: Vec<_> =
            reference.targets.par_iter().map(|target| forms_by_instruction(reference, target)).collect();
        let given_away = reference.target_ids().map(|id| {
            let renames = reference
                .lineage(id)
                .flat_map(|ancestor| reference[ancestor].renamed.keys().map(move |name| (name.as_str(), ancestor)));
            renames.collect_vec().into_iter().rev().collect::<FxHashMap<_, _>>()
        });
        let given_away = given_away.collect_vec();
        let meaning = |target: TargetId, name: &'r str| (name, given_away[target.0].get(name).copied());
        let mut groups = Groups::default();
        for (id, forms) in reference.target_ids().zip(&forms) {
            forms.iter().for_each(|(name, _)| groups.add(meaning(id, name), id));
        }
        for (id, target) in reference.target_ids().zip(&reference.targets) {
            for (before, (old, new)) in target.predecessor.into_iter().cartesian_product(&target.renamed) {
                groups.join(meaning(before, old), meaning(id, &new.of));
            }
        }
        let mut names: BTreeMap<String, BTreeSet<String>> =
            groups.indexes.keys().map(|(name, _)| ((*name).to_owned(), BTreeSet::new())).collect();
        let aliases = reference.target_ids().flat_map(|id| {
            reference[id].aliases.iter().map(move |(name, alias)| (meaning(id, name), meaning(id, &alias.of)))
        });
        let mut seen = FxHashSet::default();
        for (alias, of) in aliases.filter(|pair| seen.insert(*pair)) {
            groups.join(alias, of);
            names.entry(alias.0.to_owned()).or_default().insert(of.0.to_owned());
            names.entry(of.0.to_owned()).or_default().insert(alias.0.to_owned());
        }
        let by_target = forms.into_par_iter().enumerate().map(|(target, forms)| {
            let id = |name| InstructionId(groups.find(meaning(TargetId(target), name)).unwrap_or_default());
            let by_name: FxHashMap<_, _> =
                forms.into_iter().map(|(name, forms)| (name.to_owned(), (id(name), forms))).collect();
            OnTarget { by_id: by_name.iter().map(|(name, (id, _))| (*id, name.clone())).collect(), by_name }
        });
        Self { names, by_target: by_target.collect() }
    }

    /// Forgets all but these of the targets, and the names that only the others have.
    pub fn keep(&mut self, kept: &[TargetId], targets: &[Target]) {
        self.by_target = kept.iter().map(|id| std::mem::take(&mut self.by_target[id.0])).collect();
        let is_kept = |name: &String| {
            self.by_target.iter().any(|on_target| on_target.by_name.contains_key(name))
                || kept.iter().any(|id| targets[id.0].aliases.contains_key(name))
        };
        self.names.retain(|name, tied| {
            tied.retain(is_kept);
            is_kept(name)
        });
    }

    /// Of an instruction's own name on a target.
    pub fn id(&self, target: TargetId, name: &str) -> Option<InstructionId> {
        Some(self.by_target[target.0].by_name.get(name)?.0)
    }

    /// The name that one target's instruction has on another.
    pub fn counterpart(&self, target: TargetId, name: &str, other: TargetId) -> Option<&str> {
        self.by_target[other.0].by_id.get(&self.id(target, name)?).map(String::as_str)
    }

    /// The instruction that a name assembles as on a target.
    pub fn assembles_as<'a>(&'a self, reference: &'a Reference, target: TargetId, name: &str) -> Option<&'a str> {
        let instruction = self.by_target[target.0].by_name.get_key_value(name).map(|(name, _)| name);
        instruction.or_else(|| Some(&reference[target].aliases.get(name)?.of)).map(String::as_str)
    }

    /// What a name stands for on the last target where it is an instruction's own, or else an alias.
    fn usual_id(&self, reference: &Reference, name: &str) -> Option<InstructionId> {
        let as_alias = || reference.target_ids().rev().find_map(|id| self.id(id, &reference[id].aliases.get(name)?.of));
        reference.target_ids().rev().find_map(|id| self.id(id, name)).or_else(as_alias)
    }

    pub fn support<'a>(&'a self, reference: &'a Reference, target: TargetId, name: &str) -> Option<Support<'a>> {
        let (on_target, usual, written) =
            (&self.by_target[target.0], self.usual_id(reference, name)?, self.assembles_as(reference, target, name));
        let (name, (id, forms)) =
            on_target.by_name.get_key_value(written.or(on_target.by_id.get(&usual).map(String::as_str))?)?;
        Some(Support { name, takes_name: written.is_some(), is_other: *id != usual, forms })
    }

    /// The last name of a target's instruction.
    pub fn newest_name<'a>(&'a self, target: TargetId, name: &'a str) -> &'a str {
        let id = self.id(target, name);
        self.by_target.iter().rev().find_map(|on_target| on_target.by_id.get(&id?)).map_or(name, String::as_str)
    }

    /// For a name that is only ever an alias, and always of one instruction, that instruction.
    pub fn stands_for(&self, name: &str) -> Option<&str> {
        let only = self.names.get(name)?.iter().exactly_one().ok()?;
        self.by_target.iter().all(|on_target| !on_target.by_name.contains_key(name)).then_some(only)
    }
}

/// In the order of the forms, so that ids do not depend on a hash.
fn forms_by_instruction<'a>(reference: &Reference, target: &'a Target) -> Vec<(&'a str, Vec<usize>)> {
    let (forms, mut all) = (&target.forms, indexmap::IndexMap::<_, Vec<usize>, rustc_hash::FxBuildHasher>::default());
    for (index, form) in forms.iter().enumerate() {
        all.entry(reference.instruction(&form.mnemonic)).or_default().push(index);
    }
    all.values_mut().for_each(|indexes| indexes.sort_by_key(|&index| forms[index].anchor.len()));
    all.into_iter().collect()
}
