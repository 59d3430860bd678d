//! Builtins: functions of a compiler, with the targets on which they compile and the instructions that they become.

use super::{ModeId, Overview, Prose, Reference, TargetId};
use crate::text::order::Ordered;
use crate::text::words::or_list;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeMap;
use std::sync::OnceLock;

#[derive(Debug, Default)]
pub struct Builtins {
    pub compilers: Vec<Compiler>,
    /// By whole name, in order.
    pub all: IndexMap<String, Builtin, FxBuildHasher>,
    /// By an instruction's name on some target, places in `all`.
    by_instruction: OnceLock<FxHashMap<String, Vec<usize>>>,
}

#[derive(Debug)]
pub struct Compiler {
    pub name: String,
    pub prefix: String,
    /// Those on which its builtins were tried. Nothing is known of the others.
    pub targets: Vec<TargetId>,
    pub about: Prose,
}

#[derive(Debug)]
pub struct Builtin {
    pub name: String,
    /// A place in [`Builtins::compilers`].
    pub compiler: usize,
    /// What stands before and after the name in its signature.
    pub result: String,
    pub parameters: String,
    /// No two have a target in common.
    pub lowerings: Vec<Lowering>,
    /// GPUs and generic names of those targets on which it does not compile.
    pub not_on: Vec<String>,
}

/// What a builtin becomes on some targets.
#[derive(Debug)]
pub struct Lowering {
    pub targets: Vec<TargetId>,
    /// It becomes one of these, which have the names of those targets. Empty if it becomes more, or none.
    pub instructions: Vec<String>,
    pub needs: Option<ModeSetting>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModeSetting {
    pub mode: ModeId,
    pub is_on: bool,
}

impl ModeSetting {
    pub fn text(self, reference: &Reference) -> String {
        format!("{} {}", if self.is_on { "only in" } else { "not in" }, reference[self.mode].key)
    }
}

impl Builtin {
    pub fn signature(&self) -> String {
        [&*self.result, &self.name, &self.parameters].concat()
    }

    pub fn on(&self, target: TargetId) -> Option<&Lowering> {
        self.lowerings.iter().find(|lowering| lowering.targets.contains(&target))
    }

    pub fn on_gpu(&self, target: TargetId, gpu: &str) -> Option<&Lowering> {
        self.on(target).filter(|_| !self.not_on.iter().any(|name| name == gpu))
    }

    /// On a GPU or generic name or, with none, on any of the target's.
    pub fn on_named(&self, target: TargetId, gpu: Option<&str>) -> Option<&Lowering> {
        gpu.map_or_else(|| self.on(target), |gpu| self.on_gpu(target, gpu))
    }

    pub fn targets(&self) -> Vec<TargetId> {
        self.lowerings.iter().flat_map(|lowering| &lowering.targets).copied().ordered().collect()
    }

    /// The GPUs and generic names of a target on which it does not compile.
    pub fn gpus_without<'a>(&'a self, reference: &Reference, target: TargetId) -> Vec<&'a str> {
        self.not_on.iter().filter(|gpu| reference[target].processors.contains(gpu)).map(String::as_str).collect()
    }

    /// What limits it on some of these targets: each sentence, with the targets that it is about.
    pub fn limits(&self, reference: &Reference, targets: &[TargetId]) -> Vec<(String, Vec<TargetId>)> {
        let needs = |&id: &TargetId| self.on(id)?.needs;
        let modes = targets.iter().filter_map(needs).unique().map(|setting| {
            let some = targets.iter().copied().filter(|id| needs(id) == Some(setting)).collect_vec();
            let verb = if setting.is_on { "compiles only" } else { "does not compile" };
            let subject =
                if some == targets { "It".to_owned() } else { format!("On {} it", reference.target_runs(&some)) };
            (format!("{subject} {verb} in {}.", reference[setting.mode].key), some)
        });
        let gpus = targets.iter().filter_map(|&id| {
            let gpus = self.gpus_without(reference, id);
            (!gpus.is_empty()).then(|| (format!("It does not compile for {}.", or_list(&gpus)), vec![id]))
        });
        modes.chain(gpus).collect()
    }
}

impl Overview<'_> {
    /// The builtins that become the instruction, each with the targets on which it does.
    pub fn builtins<'a>(&self, reference: &'a Reference) -> Vec<(&'a Builtin, Vec<TargetId>)> {
        let mut all = BTreeMap::new();
        for (id, name) in self.own_targets() {
            for builtin in reference.builtins.of_instruction(id, name) {
                all.entry(&builtin.name).or_insert((builtin, Vec::new())).1.push(id);
            }
        }
        all.into_values().collect()
    }
}

impl Builtins {
    pub fn compiler(&self, builtin: &Builtin) -> &Compiler {
        &self.compilers[builtin.compiler]
    }

    pub fn short_name<'a>(&self, builtin: &'a Builtin) -> &'a str {
        &builtin.name[self.compiler(builtin).prefix.len()..]
    }

    pub fn is_tried_on(&self, builtin: &Builtin, target: TargetId) -> bool {
        self.compiler(builtin).targets.contains(&target)
    }

    /// Those that become an instruction, by its name on a target.
    pub fn of_instruction<'a>(&'a self, target: TargetId, name: &str) -> impl Iterator<Item = &'a Builtin> {
        let by_instruction = self.by_instruction.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for (place, builtin) in self.all.values().enumerate() {
                for name in builtin.lowerings.iter().flat_map(|lowering| &lowering.instructions).unique() {
                    all.entry(name.clone()).or_default().push(place);
                }
            }
            all
        });
        let candidates = by_instruction.get(name).into_iter().flatten().map(|&place| &self.all[place]);
        candidates.filter(move |builtin| {
            builtin.on(target).is_some_and(|lowering| lowering.instructions.iter().any(|other| other == name))
        })
    }

    /// `renumber` gives a target its new id, or false if it goes. A builtin goes with its last target.
    pub fn keep_targets(&mut self, renumber: impl Fn(&mut TargetId) -> bool) {
        self.by_instruction.take();
        self.compilers.iter_mut().for_each(|compiler| compiler.targets.retain_mut(&renumber));
        self.all.retain(|_, builtin| {
            builtin.lowerings.iter_mut().for_each(|lowering| lowering.targets.retain_mut(&renumber));
            builtin.lowerings.retain(|lowering| !lowering.targets.is_empty());
            !builtin.lowerings.is_empty()
        });
    }
}
