//! Which descriptions a command shows. Filling in all of them takes longer than the rest of its answer.

use crate::model::{Reference, TargetId};
use crate::text::cursor::Cursor;
use itertools::Itertools;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wanted<'a> {
    All,
    /// Those of the instructions that a user's text names.
    NamedIn(&'a str),
    /// Those of the target with this name.
    Target(&'a str),
    /// Those of these two targets.
    Targets([&'a str; 2]),
}

impl Wanted<'_> {
    /// Each instruction by its own name, with the targets to describe it for.
    pub(super) fn instructions(self, reference: &Reference) -> BTreeMap<&str, Vec<TargetId>> {
        let instructions = &reference.instructions;
        let on = |target: TargetId| reference[target].forms.iter().map(move |form| (form.instruction(), target));
        // A name that is no target's is reported by the command.
        let wanted: Vec<(&str, TargetId)> = match self {
            Self::All => {
                let all =
                    instructions.names.keys().map(|name| (name.as_str(), instructions.targets_of(name).collect_vec()));
                return all.filter(|(_, targets)| !targets.is_empty()).collect();
            }
            Self::NamedIn(text) => {
                let text = text.to_lowercase();
                let words = Cursor::new(&text).names().map(|(word, _)| word).chain([text.trim()]);
                let names = words.map(|word| reference.settings.instruction(word)).unique();
                let supports = names.cartesian_product(reference.target_ids());
                supports.filter_map(|(name, target)| Some((instructions.support(target, name)?.name, target))).collect()
            }
            Self::Target(name) => reference.target(name).into_iter().flat_map(on).collect(),
            Self::Targets(names) => names.iter().flat_map(|name| reference.target(name)).flat_map(on).collect(),
        };
        let by_name = wanted.into_iter().sorted_unstable().dedup().chunk_by(|(name, _)| *name);
        by_name.into_iter().map(|(name, targets)| (name, targets.map(|(_, target)| target).collect())).collect()
    }
}
