//! Lines up each two versions of an instruction into rows, and gathers the distinct comparisons of forms that they need.

use super::outcome::{NameChange, Task};
use super::{Distinct, List, Sort, Sorts, place};
use crate::diff::mnemonics::old_name_assembles;
use crate::diff::pairs::{MnemonicPair, line_up};
use crate::diff::relevance::Relevance;
use crate::diff::result::{Filter, Impact};
use crate::diff::side::{MnemonicForms, Side};
use crate::diff::versions::{InstructionVersions, hash};
use crate::diff::{aliases, lane_maps};
use crate::model::{PortingId, Reference, TargetId};
use crate::text::order::Order;
use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::FxBuildHasher;
use std::cell::OnceCell;

/// All that a task's outcome depends on.
#[derive(PartialEq, Eq, Hash)]
pub struct TaskKey<'a> {
    facts: [Option<u64>; 2],
    number_formats: Option<[u64; 2]>,
    name_change: NameChange,
    /// The old name, and the target on which it stands for another instruction.
    reused: Option<(&'a str, TargetId)>,
}

/// A row that waits for its task.
#[derive(PartialEq, Eq, Hash)]
pub struct Draft {
    pub places: [Option<usize>; 2],
    pub sorts: Sorts,
    pub subject: Subject,
    /// A place among the sets of notes.
    pub notes: usize,
    pub differing: List,
    pub described: Vec<String>,
    pub has_fallback: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Subject {
    /// By its place.
    Task(usize),
    Sentence {
        sentence: String,
        is_breaking: bool,
    },
}

/// The notes that cover a mnemonic, each with whether it is about its loss.
pub type Covering = Vec<(PortingId, bool)>;

pub struct Drafts<'s, 'a> {
    reference: &'a Reference,
    sides: &'s [&'s Side<'a>],
    relevance: &'s Relevance<'a>,
    pub tasks: IndexMap<TaskKey<'a>, Task<'s, 'a>, FxBuildHasher>,
    pub coverings: Distinct<Covering>,
    pub rows: Distinct<Draft>,
    pub comparisons: Distinct<List>,
}

/// One version of an instruction.
struct Version<'s, 'a> {
    side: &'s Side<'a>,
    mnemonics: Vec<MnemonicForms<'a>>,
    /// These four by mnemonic.
    types: Vec<u64>,
    number_formats: Vec<OnceCell<u64>>,
    facts: &'s [u64],
    coverings: Vec<usize>,
    name: Option<&'a str>,
    description: [&'a str; 2],
    has_alias: bool,
    has_lane_maps: bool,
}

impl Version<'_, '_> {
    fn number_formats(&self, mnemonic: usize) -> u64 {
        *self.number_formats[mnemonic].get_or_init(|| hash(self.side.number_formats(self.mnemonics[mnemonic].forms)))
    }
}

impl<'s, 'a> Drafts<'s, 'a> {
    pub fn new(reference: &'a Reference, sides: &'s [&'s Side<'a>], relevance: &'s Relevance<'a>) -> Self {
        let (tasks, coverings, rows, comparisons) = Default::default();
        Self { reference, sides, relevance, tasks, coverings, rows, comparisons }
    }

    pub fn grid(&mut self, instruction: &'s InstructionVersions) -> Vec<Vec<usize>> {
        let all = self.versions(instruction);
        let cells = iproduct!(&all, &all).map(|(old, new)| {
            let rows = self.compare(instruction, old, new);
            place(&mut self.comparisons, rows)
        });
        cells.collect_vec().chunks(all.len()).map(<[usize]>::to_vec).collect()
    }

    fn versions(&mut self, instruction: &'s InstructionVersions) -> Vec<Version<'s, 'a>> {
        let (reference, relevance) = (self.reference, self.relevance);
        let may_name = |&id: &PortingId| instruction.names.iter().any(|name| reference[id].may_name(name));
        let notes = reference.porting_ids().filter(may_name).collect_vec();
        let versions = instruction.partition.firsts.iter().zip(&instruction.facts).map(|(first, facts)| {
            let side = self.sides[first.0];
            let mnemonics = side.mnemonics_for(instruction.id);
            let covering = |entry: &MnemonicForms| {
                let mut covering = Covering::new();
                for form in entry.forms.iter().map(|&form| &side.target.forms[form]) {
                    let ids = reference.notes_covering(&notes, side.id, form);
                    covering.extend(ids.map(|id| (id, relevance.is_about_loss(id, side.id, form))));
                }
                // A row starts with the notes that name its instruction.
                covering.order_by_key(|&(id, is_about_loss)| (reference[id].mnemonics.is_empty(), id, !is_about_loss));
                covering.dedup_by_key(|(id, _)| *id);
                place(&mut self.coverings, covering)
            };
            let name = mnemonics.first().map(|entry| entry.mnemonic.instruction());
            Version {
                side,
                coverings: mnemonics.iter().map(covering).collect(),
                types: mnemonics.iter().map(|entry| hash(side.types(entry.forms))).collect(),
                number_formats: vec![OnceCell::new(); mnemonics.len()],
                mnemonics,
                facts,
                name,
                description: name.map_or([""; 2], |name| side.description(name)),
                has_lane_maps: name.is_some_and(|name| !reference.lane_maps_of(side.id, name).is_empty()),
                has_alias: instruction.names.iter().any(|name| side.target.aliases.contains_key(name)),
            }
        });
        versions.collect()
    }

    fn compare(&mut self, instruction: &InstructionVersions, old: &Version<'s, 'a>, new: &Version<'s, 'a>) -> List {
        let pairs = line_up(old.side, new.side, &old.mnemonics, &new.mnemonics, new.name.unwrap_or_default());
        let mut rows = pairs.into_iter().filter_map(|pair| self.draft(old, new, pair)).collect_vec();
        if old.has_alias || new.has_alias {
            let is_of_it = |name: &&String| {
                [old, new].iter().any(|version| version.side.instruction_id(name) == Some(instruction.id))
            };
            let names = instruction.names.iter().filter(is_of_it).map(String::as_str).collect_vec();
            for line in aliases::lines_for(old.side, new.side, &Filter::default(), &names) {
                // A moved alias is listed under the instruction that it stood for.
                if line.impact == Impact::Differs && old.side.instruction_id(&line.mnemonics[0]) != Some(instruction.id)
                {
                    continue;
                }
                let sentence = format!("{}: {}", line.text, line.mnemonics.join(", "));
                rows.push(self.sentence([old, new], Sort::Alias, sentence, line.impact == Impact::Breaks));
            }
        }
        if let Some(names) = old.name.zip(new.name).filter(|_| old.has_lane_maps && new.has_lane_maps) {
            for sentence in lane_maps::sentences(old.side, new.side, names.into()) {
                rows.push(self.sentence([old, new], Sort::Remapped, sentence, false));
            }
        }
        rows.into_iter().map(|row| place(&mut self.rows, row)).collect()
    }

    /// A row about the instruction as a whole.
    fn sentence(&mut self, versions: [&Version; 2], sort: Sort, sentence: String, is_breaking: bool) -> Draft {
        Draft {
            places: versions.map(|version| version.name.map(|_| 0)),
            sorts: Sorts::from_iter([sort]),
            subject: Subject::Sentence { sentence, is_breaking },
            notes: place(&mut self.coverings, Vec::new()),
            differing: List::default(),
            described: Vec::new(),
            has_fallback: false,
        }
    }

    /// None if nothing can be said of the pair.
    fn draft(&mut self, old: &Version<'s, 'a>, new: &Version<'s, 'a>, pair: MnemonicPair<'a>) -> Option<Draft> {
        let find = |version: &Version, entry: Option<MnemonicForms>| {
            version.mnemonics.iter().position(|other| Some(other.forms[0]) == entry.map(|entry| entry.forms[0]))
        };
        let places = [find(old, pair.before), find(new, pair.after)];
        let stays = old.name.and(new.name).is_some();
        let is_changed = stays && pair.is_changed(old.side, new.side);
        let renamed = pair.renamed();
        let is_removed = pair.after.is_none() && !is_changed;
        let described = if places == [Some(0); 2] { described(old.description, new.description) } else { Vec::new() };
        let sorts = [
            (Sort::Added, pair.before.is_none() && !is_changed),
            (Sort::Removed, is_removed),
            (Sort::Renamed, renamed.is_some()),
            (Sort::Changed, is_changed),
            (Sort::Described, !described.is_empty()),
        ];
        let sorts: Sorts = sorts.into_iter().filter_map(|(sort, holds)| holds.then_some(sort)).collect();

        let notes = places[0].map_or_else(|| place(&mut self.coverings, Vec::new()), |index| old.coverings[index]);
        let covering = self.coverings[notes].iter().map(|&(id, _)| id);
        let differs = |&id: &PortingId| {
            let mut forms = pair.forms()[0].iter().map(|&form| &old.side.target.forms[form]);
            self.reference[id].differs && forms.any(|form| self.relevance.still_assembles(id, form, new.side.id))
        };
        let differing: List = covering.clone().filter(differs).map(|id| id.0).collect();
        if sorts == Sorts::default() && differing.0.is_empty() {
            return None;
        }

        let loses_name = is_removed || renamed.is_some_and(|pair| !old_name_assembles(new.side, pair));
        let meaning = old.name.filter(|_| loses_name).and_then(|name| new.side.assembles_as(name));
        let name_change =
            NameChange { is_changed, loses_name, is_reused: meaning.is_some_and(|name| Some(name) != new.name) };
        let facts = [
            places[0].filter(|_| is_changed || loses_name).map(|index| old.facts[index]),
            places[1].filter(|_| is_changed).map(|index| new.facts[index]),
        ];
        // Without a type, an operand takes the numbers that its instruction's name implies.
        let retyped = places[0].zip(places[1]).filter(|&(before, after)| old.types[before] != new.types[after]);
        let number_formats = retyped.map(|(before, after)| [old.number_formats(before), new.number_formats(after)]);
        let key = TaskKey {
            facts,
            number_formats,
            name_change,
            reused: old.name.filter(|_| name_change.is_reused).zip(Some(new.side.id)),
        };
        let entry = self.tasks.entry(key);
        let index = entry.index();
        let task = entry.or_insert_with(|| Task { old: old.side, new: new.side, pair, name_change, notes: Vec::new() });
        for id in covering.filter(|_| is_changed) {
            if let Err(at) = task.notes.binary_search(&id) {
                task.notes.insert(at, id);
            }
        }
        let is_plain = |entry: &&MnemonicForms| new.side.target.forms[entry.forms[0]].is_plain(self.reference);
        let others = new.mnemonics.iter().filter(is_plain).count() > usize::from(pair.after.is_some());
        let has_fallback = others || (stays && old.mnemonics.len() > 1 && new.mnemonics.len() == 1);
        Some(Draft { places, sorts, subject: Subject::Task(index), notes, differing, described, has_fallback })
    }
}

/// The lines that only the old description has, and those of the new. Nothing if there are none, or no description.
fn described(old: [&str; 2], new: [&str; 2]) -> Vec<String> {
    if old == new || old[0].is_empty() || new[0].is_empty() {
        return Vec::new();
    }
    let [old, new] = [old, new].map(|texts| texts.into_iter().flat_map(str::lines).collect_vec());
    [(&old, &new), (&new, &old)]
        .map(|(lines, others)| lines.iter().filter(|line| !others.contains(line)).join("\n"))
        .into()
}
