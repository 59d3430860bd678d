//! Compares the forms of two mnemonics for a row, with the code that `diff` uses.

use crate::diff::breaks::{BrokenLine, broken_example};
use crate::diff::change::Change;
use crate::diff::grouped;
use crate::diff::mnemonics::sentences;
use crate::diff::pairs::MnemonicPair;
use crate::diff::relevance::Relevance;
use crate::diff::side::Side;
use crate::model::PortingId;
use crate::text::order::Ordered;
use itertools::Itertools;
use rayon::prelude::*;

/// A comparison of forms, which does for every pair of mnemonics with the same facts.
pub struct Task<'s, 'a> {
    pub old: &'s Side<'a>,
    pub new: &'s Side<'a>,
    pub pair: MnemonicPair<'a>,
    pub name_change: NameChange,
    /// Those that cover any of the mnemonics.
    pub notes: Vec<PortingId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NameChange {
    pub is_changed: bool,
    pub loses_name: bool,
    /// Whether the old name stands for another instruction.
    pub is_reused: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub sentences: [Vec<String>; 2],
    pub subjects: Vec<String>,
    pub line: Option<String>,
    /// The same with its encoding's suffix, for an instruction whose bare name would fall back on another form.
    pub line_with_suffix: Option<String>,
    pub notes: Vec<PortingId>,
    pub is_breaking: bool,
    pub loses_form: bool,
}

/// The tasks of one old mnemonic share the lines that are tried, which are then dropped.
pub fn of_all(tasks: &[&Task], relevance: &Relevance) -> Vec<Outcome> {
    let batches = grouped(tasks.iter().enumerate(), |(_, task)| (task.old.id, task.pair.forms()[0].first()));
    let done = batches.into_values().collect_vec().into_par_iter().with_max_len(16).flat_map_iter(|batch| {
        let old = batch[0].1.old.with_nothing_tried();
        batch.into_iter().map(move |(index, task)| (index, task.outcome(&old, relevance)))
    });
    let mut done: Vec<_> = done.collect();
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}

impl<'a> Task<'_, 'a> {
    fn outcome(&self, old: &Side<'a>, relevance: &Relevance) -> Outcome {
        let &Self { new, pair, name_change, .. } = self;
        let differences = if name_change.is_changed { pair.differences(old, new) } else { Vec::new() };
        let mut outcome = Outcome::default();
        for (sentence, stated) in sentences(new.reference, differences.iter()) {
            outcome.sentences[usize::from(!stated[0].is_breaking)].push(sentence);
        }
        let subjects = differences.iter().flat_map(|difference| match &difference.change {
            Change::Modifier(_, name) | Change::ModifierRequired { name, .. } => [Some(name), None],
            Change::ModifierRedefined { old, new } => [Some(&old.name), Some(&new.name)],
            _ => [difference.operand.as_ref(), None],
        });
        outcome.subjects = subjects.flatten().sorted_unstable().dedup().cloned().collect();
        let Some(before) = pair.before else { return outcome };

        let breaking = differences.iter().filter(|difference| difference.is_breaking);
        let form = |index: usize| &old.target.forms[before.forms[index]];
        outcome.is_breaking = breaking.clone().next().is_some();
        outcome.loses_form = breaking.clone().any(|difference| difference.change.is_loss_of_form());
        let is_about = |&id: &PortingId| {
            breaking.clone().any(|difference| relevance.is_about(id, form(difference.form), &difference.change))
        };
        outcome.notes = self.notes.iter().copied().filter(is_about).collect();

        let name = before.mnemonic.instruction();
        let lost = || name_change.loses_name.then(|| broken_example(old, new, before.forms[0], name)).flatten();
        // A line that the search has found already costs nothing.
        let mut cheapest_first = breaking.clone().ordered_by_key(|difference| !difference.has_line());
        let line = lost().or_else(|| cheapest_first.find_map(|difference| difference.line(old, new, before)));
        if name_change.is_reused {
            outcome.sentences[0].insert(0, "The old name now stands for another instruction".to_owned());
        }
        let written = |suffix: &str| {
            let text = line.as_ref().map(BrokenLine::text)?;
            Some(match text.strip_prefix(name) {
                Some(rest) if rest.is_empty() || rest.starts_with(' ') => format!("*{suffix}{rest}"),
                Some(rest) => format!("*{rest}"),
                None => text,
            })
        };
        Outcome { line: written(""), line_with_suffix: written(old.full_suffix(before)), ..outcome }
    }
}
