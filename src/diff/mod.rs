//! Compares two targets by their resolved facts: not by text, keys, digits, or the names of operands
//! and encodings.
//!
//! `pairs` lines up the mnemonics, and `mnemonics` groups those with the same facts. For one of each group, `forms`
//! pairs the forms, and `change` lists what differs in their facts. Whether a change breaks a line, `certain` tells
//! from the facts or `breaks` from trying lines. `summary` states each change once, and `kernel` judges a user's own files.
//! For the side-by-side page, `table` does the same for each two `versions` of an instruction.

mod aliases;
mod breaks;
mod builtins;
mod certain;
mod change;
mod definitions;
pub mod directive_lines;
mod directives;
mod forms;
mod hardware;
mod hazard_report;
pub mod kernel;
mod lane_maps;
pub mod line_report;
mod mnemonics;
mod notes;
pub mod numbers;
pub mod overrides;
mod pairs;
pub mod phrases;
mod port;
pub mod print;
pub mod print_lines;
mod qualifiers;
mod relevance;
mod result;
pub mod revision;
mod settings;
mod side;
mod summary;
mod table;
mod versions;
mod waits;
mod whole;

pub use builtins::BuiltinLine;
pub use notes::{Advice, Notes};
pub use relevance::Relevance;
pub use result::{Diff, Filter, Impact, SummaryLine};
pub use side::{KnownChanges, Side};
pub use table::Table;
pub use versions::Versions;

use crate::text::order::Order;
use indexmap::IndexMap;
use pairs::Pairs;
use rustc_hash::FxBuildHasher;
use std::hash::Hash;

/// The groups keep the order of their first items. Most have only one.
fn grouped<K: Hash + Eq, T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Groups<K, T> {
    let mut groups = Groups::default();
    for item in items {
        groups.entry(key(&item)).or_insert_with(|| Vec::with_capacity(1)).push(item);
    }
    groups
}

type Groups<K, T> = IndexMap<K, Vec<T>, FxBuildHasher>;

impl Diff {
    pub fn between(old: &Side, new: &Side, filter: &Filter) -> Self {
        // Two revisions of one target have no change of generation between them.
        let notes = Notes::new(old.reference, old.id, if old.is_same_project(new) { new.id } else { old.id });
        Self::with_notes(old, new, &notes, filter)
    }

    pub fn with_notes(old: &Side, new: &Side, notes: &Notes, filter: &Filter) -> Self {
        let of_targets = || match filter.keeps_all() {
            true => [settings::lines, directives::lines, hardware::lines].map(|lines| lines(old, new, notes)).concat(),
            false => settings::breaking_lines(old, new, notes, filter),
        };
        let of_mnemonics = || {
            let pairs = &Pairs::new(old, new, filter);
            let groups = &mnemonics::groups(old, new, &pairs.changed);
            let context = &summary::Context { old, new, pairs, notes, filter };
            let (changes, diff) =
                rayon::join(|| summary::lines(context, groups), || mnemonics::list(old, new, pairs, groups, filter));
            (changes, lane_maps::lines(old, new, pairs, filter), diff)
        };
        let ((mut summary, rises), (changes, remapped, diff)) =
            rayon::join(|| (of_targets(), waits::lines(old, new, filter)), of_mnemonics);
        summary.extend(changes.into_iter().chain(rises).chain(remapped));
        summary.extend(aliases::lines(old, new, filter));
        summary.retain(|line| !filter.is_breaking_only || line.impact != Impact::Harmless);
        summary.order_by_key(|line| line.impact);
        Self { summary, builtins: builtins::BuiltinChanges::between(old, new, filter), ..diff }
    }

    /// A target that only one side has.
    pub fn of_one(side: &Side, is_new: bool, filter: &Filter) -> Self {
        let name = side.target.name.clone();
        if is_new && filter.is_breaking_only {
            return Self { new: Some(name), ..Self::default() };
        }
        let kept = side.mnemonics().filter(|&entry| filter.keeps(side, entry));
        let mnemonics: Vec<_> = kept.map(|entry| entry.mnemonic.clone()).collect();
        let (word, impact) = if is_new { ("new", Impact::Harmless) } else { ("gone", Impact::Breaks) };
        let line =
            SummaryLine { mnemonics: mnemonics.clone(), ..SummaryLine::new(impact, format!("{name} is {word}")) };
        let summary = (filter.keeps_all() || !mnemonics.is_empty()).then_some(line).into_iter().collect();
        match is_new {
            true => Self { new: Some(name), added: mnemonics, summary, ..Self::default() },
            false => Self { old: Some(name), removed: mnemonics, summary, ..Self::default() },
        }
    }
}
