//! The comparison of each two versions of each instruction, for a page that shows any two targets and decides nothing.
//!
//! Instructions share their facts and keep them for generations, so each distinct thing is made and stored once, and
//! the rest refer to it by its place. Notes are those that are about a row. Whether one holds depends on the targets.

mod drafts;
mod outcome;

use super::side::Side;
use super::versions::Versions;
use super::{notes::Notes, relevance::Relevance, whole};
use crate::model::Reference;
use drafts::{Covering, Draft, Drafts, Subject};
use indexmap::IndexSet;
use itertools::Itertools;
use outcome::{NameChange, Outcome};
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

type Distinct<T> = IndexSet<T, FxBuildHasher>;

#[derive(Default, Serialize)]
pub struct Table {
    /// By instruction, a place in `grids`.
    instructions: Vec<usize>,
    /// By old and then new version, a place in `comparisons`.
    grids: Distinct<Vec<Vec<usize>>>,
    /// Places in `rows`.
    comparisons: Distinct<List>,
    rows: Distinct<Row>,
    /// The sorts of a row, and those of them that break lines.
    sorts: Distinct<[Sorts; 2]>,
    findings: Distinct<Finding>,
    texts: Distinct<String>,
    /// Places in `texts`, or ids of notes.
    lists: Distinct<List>,
    /// By old and then new version.
    settings: Vec<Vec<Vec<usize>>>,
    directives: Vec<Vec<Vec<usize>>>,
    hardware: Vec<Vec<Vec<usize>>>,
    /// What those three refer to.
    lines: Distinct<whole::Line>,
}

#[derive(PartialEq, Eq, Hash)]
struct Row {
    /// The old and the new, by their places in the instruction.
    mnemonics: [Option<usize>; 2],
    sorts: usize,
    finding: usize,
    /// These three in `lists`. The last is what only each side's description says.
    notes_on_breaks: usize,
    notes_on_differences: usize,
    described: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum Sort {
    Added,
    Removed,
    Renamed,
    Changed,
    /// Its summary or its formula differs.
    Described,
    Alias,
    /// Its lane maps differ, or may.
    Remapped,
}

/// A set of them, with a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Sorts(u8);

impl Sorts {
    fn iter(self) -> impl Iterator<Item = Sort> {
        use Sort::{Added, Alias, Changed, Described, Remapped, Removed, Renamed};
        let all = [Added, Removed, Renamed, Changed, Described, Alias, Remapped];
        all.into_iter().filter(move |&sort| self.0 & 1 << sort as u8 != 0)
    }
}

impl FromIterator<Sort> for Sorts {
    fn from_iter<I: IntoIterator<Item = Sort>>(sorts: I) -> Self {
        Self(sorts.into_iter().fold(0, |bits, sort| bits | 1 << sort as u8))
    }
}

impl Serialize for Sorts {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter())
    }
}

/// Places or ids. Most lists are empty, and `memcmp` is slow on a pointer to nowhere, so they are compared without it.
#[derive(Clone, Default, Eq, Serialize)]
struct List(Vec<usize>);

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a == b)
    }
}

impl Hash for List {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl FromIterator<usize> for List {
    fn from_iter<I: IntoIterator<Item = usize>>(items: I) -> Self {
        Self(Vec::from_iter(items))
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Finding {
    /// In `lists`: the sentences on what breaks, the others, and the operands and modifiers that they are about.
    lists: [usize; 3],
    /// One that breaks, in `texts`. A `*` at its start stands for the old name.
    line: Option<usize>,
}

// There are tens of thousands of these two, so they are written without the names of their fields.
impl Serialize for Row {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let &Self { mnemonics: [old, new], sorts, finding, notes_on_breaks, notes_on_differences, described } = self;
        (old, new, sorts, finding, notes_on_breaks, notes_on_differences, described).serialize(out)
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let &Self { lists: [breaking, others, subjects], line } = self;
        (breaking, others, subjects, line).serialize(out)
    }
}

fn place<T: Hash + Eq>(all: &mut Distinct<T>, item: T) -> usize {
    all.insert_full(item).0
}

impl Table {
    pub fn new<'a>(
        reference: &'a Reference,
        sides: &[&Side<'a>],
        versions: &Versions,
        relevance: &Arc<Relevance<'a>>,
    ) -> Self {
        let (mut table, wholes) = rayon::join(
            || Self::of_instructions(reference, sides, versions, relevance),
            || whole::grids(sides, versions, &Notes::for_any_targets(reference, relevance.clone())),
        );
        [table.settings, table.directives, table.hardware] = wholes.map(|grid| {
            let mut cell = |lines: Vec<_>| lines.into_iter().map(|line| place(&mut table.lines, line)).collect();
            grid.into_iter().map(|cells| cells.into_iter().map(&mut cell).collect()).collect()
        });
        table
    }

    fn of_instructions<'a>(
        reference: &'a Reference,
        sides: &[&Side<'a>],
        versions: &Versions,
        relevance: &Relevance<'a>,
    ) -> Self {
        let mut drafts = Drafts::new(reference, sides, relevance);
        let grids = versions.instructions.iter().map(|instruction| drafts.grid(instruction)).collect_vec();
        let tasks = drafts.tasks.values().collect_vec();
        let outcomes = outcome::of_all(&tasks, relevance);

        let mut table = Self::default();
        let lists = outcomes.iter().map(|outcome| table.lists_of(outcome)).collect_vec();
        let rows = drafts.rows.iter().map(|draft| match &draft.subject {
            &Subject::Task(task) => table.row_of_task(
                draft,
                &outcomes[task],
                lists[task],
                tasks[task].name_change,
                &drafts.coverings[draft.notes],
            ),
            Subject::Sentence { sentence, is_breaking } => table.row_of_sentence(draft, sentence, *is_breaking),
        });
        let rows = rows.collect_vec();
        let comparisons = drafts.comparisons.iter().map(|drafts| drafts.0.iter().map(|&draft| rows[draft]).collect());
        let comparisons = comparisons.map(|rows| place(&mut table.comparisons, rows)).collect_vec();
        for grid in grids {
            let grid = grid.iter().map(|cells| cells.iter().map(|&cell| comparisons[cell]).collect()).collect();
            table.instructions.push(place(&mut table.grids, grid));
        }
        table
    }

    fn text(&mut self, text: &String) -> usize {
        self.texts.get_index_of(text).unwrap_or_else(|| place(&mut self.texts, text.clone()))
    }

    fn list(&mut self, texts: &[String]) -> usize {
        let list = texts.iter().map(|text| self.text(text)).collect();
        place(&mut self.lists, list)
    }

    fn lists_of(&mut self, Outcome { sentences: [breaking, others], subjects, .. }: &Outcome) -> [usize; 3] {
        [breaking, others, subjects].map(|texts| self.list(texts))
    }

    fn row_of_task(
        &mut self,
        draft: &Draft,
        outcome: &Outcome,
        lists: [usize; 3],
        name_change: NameChange,
        notes: &Covering,
    ) -> usize {
        let line = if draft.has_fallback { &outcome.line_with_suffix } else { &outcome.line };
        let finding = Finding { lists, line: line.as_ref().map(|line| self.text(line)) };
        let breaks = |sort: &Sort| match sort {
            Sort::Removed | Sort::Renamed => name_change.loses_name,
            _ => *sort == Sort::Changed && outcome.is_breaking,
        };
        let is_lost = name_change.loses_name || outcome.loses_form;
        let notes = notes.iter().filter(|(id, for_loss)| (*for_loss && is_lost) || outcome.notes.contains(id));
        self.row(draft, finding, draft.sorts.iter().filter(breaks).collect(), notes.map(|(id, _)| id.0).collect())
    }

    fn row_of_sentence(&mut self, draft: &Draft, sentence: &String, is_breaking: bool) -> usize {
        let [said, none] = [std::slice::from_ref(sentence), &[]].map(|texts| self.list(texts));
        let (lists, breaking) =
            if is_breaking { ([said, none, none], draft.sorts) } else { ([none, said, none], Sorts::default()) };
        self.row(draft, Finding { lists, line: None }, breaking, List::default())
    }

    fn row(&mut self, draft: &Draft, finding: Finding, breaking: Sorts, notes: List) -> usize {
        let row = Row {
            mnemonics: draft.places,
            sorts: place(&mut self.sorts, [draft.sorts, breaking]),
            finding: place(&mut self.findings, finding),
            notes_on_breaks: place(&mut self.lists, notes),
            notes_on_differences: place(&mut self.lists, draft.differing.clone()),
            described: self.list(&draft.described),
        };
        place(&mut self.rows, row)
    }
}
