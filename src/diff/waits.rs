//! The wait states that rise from one target to another. Rows are not compared by key, since two targets may divide
//! the same pairs of instructions differently. What counts is what each pair needs on either.

use super::result::{Filter, Impact, SummaryLine};
use super::side::Side;
use crate::model::{ClassId, Count, FormWaits, Mnemonic, Overlap, RegisterUse, RowSet, WaitTable, bits};
use crate::text::order::Ordered;
use crate::text::prose;
use crate::text::words::or_list;
use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// One register of a form as the first or the second of two instructions, with its rows on both targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Party {
    /// The kind of the register on the new target.
    file: Option<usize>,
    new_rows: RowSet,
    /// Those that hold for every line of the old form, and those that hold for some.
    old_rows: [RowSet; 2],
    /// Of a first instruction, on the old target and on the new.
    passes: [Option<u32>; 2],
}

type Parties<'a> = IndexMap<Party, Vec<&'a Mnemonic>, FxBuildHasher>;

/// Of one row of the new target.
#[derive(Default)]
struct Rise<'a> {
    /// By the new count, the old ones.
    counts: BTreeMap<u32, BTreeSet<u32>>,
    /// The firsts, and then the seconds.
    parties: [FxHashSet<&'a Party>; 2],
}

pub fn lines(old: &Side, new: &Side, filter: &Filter) -> Vec<SummaryLine> {
    // Code for a generic name also runs on the GPUs of other targets.
    let others = new.reference.other_waits_for(new.id, new.gpu).into_iter().filter(|_| old.gpu != new.gpu);
    let on_others = others.map(|id| Side::new(new.reference, id)).flat_map(|other| {
        let labelled = |line: SummaryLine| SummaryLine { text: format!("{} (on {})", line.text, other.name()), ..line };
        rises(old, &other, filter).into_iter().map(labelled).collect_vec()
    });
    rises(old, new, filter).into_iter().chain(on_others).collect()
}

fn rises(old: &Side, new: &Side, filter: &Filter) -> Vec<SummaryLine> {
    let tables = &[old.reference.wait_table(old.id), new.reference.wait_table(new.id)];
    let is_same_table = old.is_same_project(new)
        && (&old.target.waits, &old.target.classes) == (&new.target.waits, &new.target.classes);
    if tables[1].waits.is_empty() || is_same_table {
        return Vec::new();
    }
    let [firsts, seconds] = parties(old, new, tables);
    // No code to port has an instruction between the two that the old target lacks.
    let is_ported = |class: ClassId| {
        let mut members =
            (0..new.target.forms.len()).filter(|&form| tables[1].classes(form).possible & class.bit() != 0);
        members.any(|form| counterpart(old, new, form).is_some())
    };
    let reachable = tables[1].rows(|row| row.across.is_none_or(is_ported));
    let mut rises = BTreeMap::<usize, Rise>::new();
    for (first, second) in iproduct!(firsts.keys(), seconds.keys()) {
        for row in bits(first.new_rows & second.new_rows & reachable & fitting(&tables[1], first, second)) {
            let (before, after) =
                (old_count(tables, first, second, row), tables[1].waits[row].count.after(first.passes[1]));
            if after > before {
                let rise = rises.entry(row).or_default();
                rise.counts.entry(after).or_default().insert(before);
                rise.parties[0].insert(first);
                rise.parties[1].insert(second);
            }
        }
    }
    let all = (!filter.keeps_all()).then(|| new.mnemonics()).into_iter().flatten();
    let kept: BTreeSet<_> = all.filter(|&entry| filter.keeps(new, entry)).map(|entry| entry.mnemonic).collect();
    let line = |(row, rise): (usize, Rise)| {
        // A line lists the instructions to wait for, or else those that wait, if the filter asks only about them.
        let of_firsts = rise.parties[0].iter().flat_map(|party| &firsts[*party]);
        let has_kept_first = of_firsts.clone().any(|name| kept.contains(name));
        let of_seconds = rise.parties[1]
            .iter()
            .filter(|_| !filter.keeps_all() && !has_kept_first)
            .flat_map(|party| &seconds[*party]);
        let mnemonics = of_firsts.chain(of_seconds).copied().filter(|name| filter.keeps_all() || kept.contains(name));
        let mnemonics = mnemonics.sorted_unstable().dedup().cloned().collect_vec();
        let line = SummaryLine::new(Impact::Differs, text(&tables[1], row, &rise));
        (!mnemonics.is_empty()).then_some(SummaryLine { mnemonics, ..line })
    };
    rises.into_iter().filter_map(line).collect()
}

fn text(table: &WaitTable, row: usize, rise: &Rise) -> String {
    let (reference, wait, row) = (table.reference, &table.waits[row], table.row(row));
    let pair = row.text(reference, &row.kinds_on(&reference[table.target]));
    // The note on a row that the compiler ignores says when it holds.
    let only_after =
        row.conditions_text(reference, &reference[table.target]).into_iter().take(row.only_after.iter().len());
    let about =
        wait.compiler.as_ref().filter(|count| **count == Count::Fixed(0)).map(|_| prose::words(&row.about.text));
    let notes = only_after
        .chain(about)
        .chain(row.is_compiler_only.then(|| "This rests on the compiler alone".to_owned()))
        .map(|note| note.trim().trim_end_matches('.').to_owned())
        .filter(|note| !note.is_empty());
    let rise = match rise.counts.first_key_value() {
        Some((&needed, _)) if row.needs_one_line() => {
            format!("A wait, {}, is now needed where {pair}", row.need_text(reference, needed))
        }
        _ => {
            let counts = rise.counts.iter().map(|(after, before)| format!("from {} to {after}", or_list(before)));
            let each =
                row.counted.map(|class| format!(" (only {} counts)", reference[class].title)).unwrap_or_default();
            format!("Wait states rise {}{each} where {pair}", or_list(counts))
        }
    };
    [rise].into_iter().chain(notes).join(". ")
}

/// The rows that two registers can meet: those that are about one register need both to be of one kind.
fn fitting(table: &WaitTable, first: &Party, second: &Party) -> RowSet {
    let [any_first, any_second] = table.for_any_registers();
    if first.file == second.file { RowSet::MAX } else { any_first | any_second }
}

/// What the old target needs between two instructions that meet a row of the new.
fn old_count([old, new]: &[WaitTable; 2], first: &Party, second: &Party, row: usize) -> u32 {
    let new_row = new.row(row);
    let holds = |&index: &usize| {
        let old_row = old.row(index);
        // A class that depends on the line holds if the new row is about that same class.
        let is_certain = |party: &Party, old_class: ClassId, new_class: ClassId| {
            party.old_rows[0] >> index & 1 == 1 || old.reference[old_class].key == new.reference[new_class].key
        };
        is_certain(first, old_row.first.class, new_row.first.class)
            && is_certain(second, old_row.second.class, new_row.second.class)
            && (old_row.overlap.is_none() || old_row.overlap == new_row.overlap.or(Some(Overlap::Partial)))
            && (old_row.is_same_instruction.is_none() || old_row.is_same_instruction == new_row.is_same_instruction)
            && (old_row.is_plain() || old_row.key == new_row.key)
            // An instruction that idles does not count for a row that only some count for.
            && (new_row.counted.is_none() || old_row.counted.is_some())
            && (!old_row.is_unchecked || new_row.is_unchecked)
    };
    let rows = bits(first.old_rows[1] & second.old_rows[1] & fitting(old, first, second)).filter(holds);
    rows.map(|index| old.waits[index].count.after(first.passes[0])).max().unwrap_or(0)
}

/// The firsts and the seconds, among the forms that both targets have.
fn parties<'a>(old: &Side<'a>, new: &Side<'a>, [old_table, new_table]: &[WaitTable; 2]) -> [Parties<'a>; 2] {
    let mut all = [Parties::default(), Parties::default()];
    let mut known = IndexMap::<_, Vec<(usize, usize)>, FxBuildHasher>::default();
    for (index, form) in new.target.forms.iter().enumerate() {
        let Some(old_index) = counterpart(old, new, index) else { continue };
        let (before, after) = (old_table.form(old_index), new_table.form(index));
        // Forms that are alike share these.
        let key = [before, after].map(std::ptr::from_ref);
        let places = known.entry(key).or_insert_with(|| {
            let parties = parties_of([old_table, new_table], [old_index, index]).into_iter();
            let place = |(side, party): (usize, Party)| {
                let entry = all[side].entry(party);
                let place = entry.index();
                entry.or_default();
                (side, place)
            };
            parties.map(place).ordered().dedup().collect()
        });
        places.iter().for_each(|&(side, place)| all[side][place].push(&form.mnemonic));
    }
    all
}

/// The old target's form of the same instruction, with the same suffix if it has one.
fn counterpart(old: &Side, new: &Side, index: usize) -> Option<usize> {
    let form = &new.target.forms[index];
    let forms = match old.is_same_project(new) {
        true => old.reference.instructions.forms_by_id(old.id, new.instruction_id(form.instruction())?),
        false => old.forms(form.instruction()),
    };
    let has_suffix =
        |&index: &usize| old.target.forms[index].full_suffix(old.reference) == form.full_suffix(new.reference);
    let is_plain = |index: &usize| form.is_plain(new.reference) && old.target.forms[*index].is_plain(old.reference);
    forms.iter().copied().find(has_suffix).or_else(|| forms.iter().copied().find(is_plain))
}

/// Each with its side: 0 for a first, and 1 for a second.
fn parties_of([old, new]: [&WaitTable; 2], [old_form, new_form]: [usize; 2]) -> Vec<(usize, Party)> {
    let (before, after) = (old.form(old_form), new.form(new_form));
    // A line that is in a class only by what the old form cannot have is in no code to port.
    let is_out_of_reach = |id: &&ClassId| {
        let mut old_classes = old.reference[old.target].classes.iter();
        old_classes.any(|&other| {
            old.reference[other].key == new.reference[**id].key && before.classes.possible & other.bit() == 0
        })
    };
    let reachable =
        after.doubtful.iter().filter(is_out_of_reach).fold(after.classes.possible, |set, id| set & !id.bit());
    let new_classes = new.rows_of_classes(reachable);
    let old_classes = [before.classes.certain, before.classes.possible].map(|classes| old.rows_of_classes(classes));
    let (old_passes, new_passes) = (old.passes(before.classes.possible), new.passes(after.classes.possible));
    // An instruction whose passes depend on its line has them in the same order on both.
    let passes = (0..new_passes.len().max(1))
        .map(|index| [old_passes.get(index).or(old_passes.first()).copied(), new_passes.get(index).copied()]);
    let old_file = |file: usize| {
        if std::ptr::eq(old.reference, new.reference) {
            return Some(file);
        }
        let Some(kind) = new.reference.kinds.get(file) else { return Some(old.file(None)) };
        old.reference.kinds.iter().position(|other| other.key == kind.key)
    };
    // Sources and results are counted apart, since a target may drop a result.
    let place = |form: &FormWaits, used: &RegisterUse| {
        used.slot.map(|slot| {
            form.uses
                .iter()
                .filter(|other| other.slot.is_some_and(|other| other < slot) && other.reads == used.reads)
                .count()
        })
    };
    let mut parties = Vec::new();
    for side in 0..2 {
        let mut registers = vec![(None, 0, 0)];
        for (used, file) in
            after.uses.iter().flat_map(|used| new.files_of(new_form, used).iter().map(move |&file| (used, file)))
        {
            let is_alike = |other: &&RegisterUse| {
                (other.reads, other.writes) == (used.reads, used.writes) && place(after, used) == place(before, other)
            };
            let has_file =
                |other: &&RegisterUse| old_file(file).is_some_and(|file| old.files_of(old_form, other).contains(&file));
            // A register that the old form cannot have there is in no code to port.
            let Some(other) = before.uses.iter().filter(is_alike).find(has_file) else { continue };
            let old_rows = other.rows[side] & old_file(file).map_or(0, |file| old.rows_of_file(file));
            registers.push((Some(file), used.rows[side] & new.rows_of_file(file), old_rows));
        }
        for ((file, new_rows, old_rows), passes) in iproduct!(registers, passes.clone()) {
            let new_rows = new_classes[side] & if file.is_some() { new_rows } else { new.for_any_registers()[side] };
            let old_rows = old_classes.map(|rows| rows[side] & (old_rows | old.for_any_registers()[side]));
            let passes = if side == 0 { passes } else { [None; 2] };
            parties.extend((new_rows != 0).then_some((side, Party { file, new_rows, old_rows, passes })));
        }
    }
    parties
}
