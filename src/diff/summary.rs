//! States each change once, with the mnemonics that it touches, a line that it breaks, and its porting notes.

use super::Groups;
use super::breaks::{BrokenLine, broken_example};
use super::change::{Change, Direction, Topic};
use super::forms::Difference;
use super::mnemonics::{Group, old_name_assembles};
use super::notes::Notes;
use super::pairs::Pairs;
use super::phrases;
use super::result::{Filter, Impact, SummaryLine};
use super::side::{MnemonicForms, Side};
use crate::model::{Mnemonic, OperandFact, PortingId};
use crate::text::order::{Order, Ordered};
use crate::text::words::and_list;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;

/// More encodings than this are not named.
const MOST_ENCODINGS: usize = 4;

pub struct Context<'a, 'r> {
    pub old: &'a Side<'a>,
    pub new: &'a Side<'a>,
    pub pairs: &'a Pairs<'a>,
    pub notes: &'a Notes<'r>,
    pub filter: &'a Filter,
}

/// A difference, with the mnemonics that have it.
#[derive(Clone, Copy)]
struct Instance<'d> {
    group: &'d Group<'d>,
    /// The group's place among all.
    index: usize,
    difference: &'d Difference,
}

impl Instance<'_> {
    /// The old forms that have it.
    fn forms(self) -> impl Iterator<Item = usize> {
        self.group.pairs.iter().filter_map(|pair| Some(pair.before?.forms[self.difference.form]))
    }
}

pub fn lines(context: &Context, groups: &[Group]) -> Vec<SummaryLine> {
    [context.removed(), context.renamed(), context.changed(groups), context.differing(), context.added()].concat()
}

impl Context<'_, '_> {
    /// The notes for a mnemonic that is gone.
    fn notes_for_loss(&self, entry: MnemonicForms) -> Vec<PortingId> {
        entry.forms.iter().flat_map(|&form| self.notes.for_change(form, None)).unique().collect()
    }

    fn line_for_loss(&self, entry: MnemonicForms) -> Option<BrokenLine> {
        broken_example(self.old, self.new, entry.forms[0], entry.mnemonic.instruction())
    }

    /// A line for old mnemonics that are lost. If the first one's line still assembles, it is as something else.
    fn loss(&self, text: String, first: MnemonicForms, notes: Vec<PortingId>) -> SummaryLine {
        let example = self.line_for_loss(first);
        let (impact, text) = if example.is_none() && self.is_reused(first) {
            (Impact::Differs, text + "; the old name now stands for another instruction")
        } else {
            (Impact::Breaks, text)
        };
        SummaryLine { example, notes: self.notes.advice(notes), ..SummaryLine::new(impact, text) }
    }

    fn is_reused(&self, entry: MnemonicForms) -> bool {
        let name = entry.mnemonic.instruction();
        self.new.assembles_as(name).is_some_and(|instruction| self.pairs.instructions.get(name) != Some(&instruction))
    }

    fn removed(&self) -> Vec<SummaryLine> {
        let groups = self.pairs.removed.iter().copied().into_group_map_by(|&entry| {
            let stays = self.pairs.instructions.contains_key(entry.mnemonic.instruction());
            let still_assembles = self.is_reused(entry) && self.line_for_loss(entry).is_none();
            (stays.then(|| entry.mnemonic.suffix()), self.notes_for_loss(entry), still_assembles)
        });
        let groups = groups.into_iter().ordered_by_key(|(_, entries)| (Reverse(entries.len()), entries[0].mnemonic));
        let lines = groups.map(|((suffix, notes, _), entries)| {
            let text = format!("Removed {}", forms_text(self.old, &entries, suffix));
            SummaryLine { mnemonics: mnemonics(&entries), ..self.loss(text, entries[0], notes) }
        });
        lines.collect()
    }

    fn added(&self) -> Vec<SummaryLine> {
        let groups = self.pairs.added.iter().copied().into_group_map_by(|entry| {
            self.pairs.kept.contains(entry.mnemonic.instruction()).then(|| entry.mnemonic.suffix())
        });
        let lines = groups.into_iter().ordered_by_key(|(suffix, _)| *suffix).map(|(suffix, entries)| {
            let text = format!("New {}", forms_text(self.new, &entries, suffix));
            SummaryLine { mnemonics: mnemonics(&entries), ..SummaryLine::harmless(text) }
        });
        lines.collect()
    }

    fn renamed(&self) -> Vec<SummaryLine> {
        let groups = self.pairs.renamed.iter().copied().into_group_map_by(|&pair @ [before, _]| {
            // The judge need not be asked about a name that the new target lacks.
            let is_refused = || !self.is_reused(before) || self.line_for_loss(before).is_some();
            (!old_name_assembles(self.new, pair)).then(|| (self.notes_for_loss(before), is_refused()))
        });
        let lines = groups.into_iter().ordered_by_key(|(_, group)| group[0][0].mnemonic).map(|(loss, renamed)| {
            let line = match loss {
                Some((notes, _)) => self.loss("Renamed".to_owned(), renamed[0][0], notes),
                None => SummaryLine::harmless("Renamed; the old names still assemble"),
            };
            let names = renamed.iter().map(|pair| pair.map(|entry| entry.mnemonic.instruction()));
            let renames = names.unique().map(|names| names.map(str::to_owned)).collect();
            SummaryLine { renames, mnemonics: mnemonics(renamed.iter().map(|[_, after]| after)), ..line }
        });
        lines.collect()
    }

    /// A line for each note about lines that still assemble.
    fn differing(&self) -> Vec<SummaryLine> {
        let line = |id: PortingId| {
            let is_covered = |&form: &usize| self.notes.differs(id, form);
            let entries = self.old.mnemonics_of(self.old.reference.instructions.all_forms(self.old.id));
            let entries =
                entries.filter(|&entry| entry.forms.iter().any(is_covered) && self.filter.keeps(self.old, entry));
            let mnemonics = entries.map(|entry| entry.mnemonic.clone()).ordered().collect_vec();
            let text = phrases::differs(self.old.reference, &self.old.reference[id]);
            let line = SummaryLine::new(Impact::Differs, text);
            (!mnemonics.is_empty()).then(|| SummaryLine { mnemonics, notes: self.notes.advice([id]), ..line })
        };
        self.notes.for_differences().into_iter().filter_map(line).collect()
    }

    /// Changes of one topic share a line if the same mnemonics have them, in operands that go by one name.
    fn changed(&self, groups: &[Group]) -> Vec<SummaryLine> {
        let mut by_change: Groups<_, Instance> = Groups::default();
        for (index, group) in groups.iter().enumerate() {
            // Most type tags say nothing of what may be written.
            let is_stated = |found: &&Difference| found.is_breaking || found.change.topic() != Some(Topic::Types);
            for difference in group.differences.iter().filter(is_stated) {
                let key = (&difference.change, difference.sentence_key(), self.operand_family(difference));
                by_change.entry(key).or_default().push(Instance { group, index, difference });
            }
        }
        let mut by_line: Groups<_, Instance> = Groups::default();
        for ((change, sentence, operand), instances) in by_change {
            let reach = instances.iter().map(|found| (found.index, operand.and(found.difference.operand.as_ref())));
            // A rule is one change, whichever operands it binds in each form.
            let key = match change {
                Change::Rule(direction, rule) => Err((*direction, rule.id, instances[0].difference.is_breaking)),
                _ => Ok((sentence, reach.dedup().collect_vec())),
            };
            by_line.entry(key).or_default().extend(instances);
        }
        let instances = by_line.into_values().collect_vec();
        let mut lines: Vec<_> = instances.par_iter().map(|instances| self.line(instances)).collect();
        lines.order_by_key(|line| Reverse(line.mnemonics.len()));
        lines
    }

    /// The operand's name without its number. None for a kind that the other target lacks altogether, which
    /// is one change however many operands take it.
    fn operand_family<'d>(&self, difference: &'d Difference) -> Option<&'d str> {
        let lacks = |side: &Side, name: &str| !side.target.kinds.iter().any(|&kind| side.reference[kind].name == name);
        let is_lacking = matches!(&difference.change, Change::Fact(direction, OperandFact::Kind(kind))
            if lacks(if *direction == Direction::Lost { self.new } else { self.old }, &kind.name));
        let operand = difference.operand.as_ref().filter(|_| !is_lacking)?;
        Some(operand.trim_end_matches(|last: char| last.is_ascii_digit()))
    }

    fn line(&self, instances: &[Instance]) -> SummaryLine {
        let (differences, first) =
            (instances.iter().map(|found| found.difference).collect_vec(), instances[0].difference);
        let operands = differences.iter().filter_map(|found| self.operand_family(found).and(found.operand.as_ref()));
        let operands = operands.ordered().dedup().cloned().collect_vec();
        let sentence = phrases::sentence(self.new.reference, &differences, &operands);
        let pairs = instances
            .iter()
            .unique_by_with_hasher(|found| found.index, FxBuildHasher)
            .flat_map(|found| &found.group.pairs);
        let mnemonics = pairs.map(|pair| pair.mnemonic()).ordered().dedup().collect();
        let is_whole_form = matches!(first.change, Change::Form(..));
        let has_subject = first.operand.is_none() || self.operand_family(first).is_some();
        let scope = (!is_whole_form && has_subject).then(|| self.scope(instances)).flatten();
        let text = scope.map_or(sentence.clone(), |forms| format!("{sentence}, in {forms}"));
        if !first.is_breaking {
            return SummaryLine { mnemonics, ..SummaryLine::harmless(text) };
        }
        let notes = instances.iter().flat_map(|found| {
            found.forms().flat_map(|form| self.notes.for_change(form, Some(&found.difference.change)))
        });
        let example = instances.iter().find_map(|found| {
            found.group.pairs.iter().find_map(|pair| found.difference.line(self.old, self.new, pair.before?))
        });
        SummaryLine { mnemonics, example, notes: self.notes.advice(notes), ..SummaryLine::new(Impact::Breaks, text) }
    }

    /// Which forms have the change, unless their instructions have no others.
    fn scope(&self, instances: &[Instance]) -> Option<String> {
        let forms = instances.iter().flat_map(|found| found.forms()).sorted_unstable().dedup().collect_vec();
        let mut siblings = forms.iter().flat_map(|&form| self.old.forms(self.old.target.forms[form].instruction()));
        siblings.any(|sibling| forms.binary_search(sibling).is_err()).then(|| encodings_text(self.old, &forms))
    }
}

fn mnemonics<'e>(entries: impl IntoIterator<Item = &'e MnemonicForms<'e>>) -> Vec<Mnemonic> {
    entries.into_iter().map(|entry| entry.mnemonic.clone()).collect()
}

/// `suffix` is None for whole instructions.
fn forms_text(side: &Side, entries: &[MnemonicForms], suffix: Option<&str>) -> String {
    let Some(suffix) = suffix else { return "instructions".to_owned() };
    let forms = entries.iter().flat_map(|entry| entry.forms).copied().collect_vec();
    format!("{} ({suffix})", encodings_text(side, &forms))
}

/// "VOP3 forms", or "DPP forms" for those of several encodings with that suffix.
fn encodings_text(side: &Side, forms: &[usize]) -> String {
    let forms = forms.iter().map(|&form| &side.target.forms[form]);
    if forms.clone().any(|form| form.table_line.is_some()) {
        return "some forms".to_owned();
    }
    let encodings = forms.clone().map(|form| form.encoding).dedup();
    let names = encodings.map(|encoding| side.reference[encoding].name.clone()).ordered().dedup().collect_vec();
    let last_word = names.iter().filter_map(|name| name.rsplit(' ').next()).all_equal_value();
    let variants = forms.map(|form| form.suffix().rsplit('_').next().filter(|_| !form.is_plain(side.reference)));
    let variant = variants.into_iter().all_equal_value();
    match (last_word, variant) {
        (Ok(word), Ok(Some(variant))) if word.to_lowercase().starts_with(variant) => {
            format!("{} forms", if names.len() == 1 { &names[0] } else { word })
        }
        (_, Ok(Some(variant))) => format!("{} forms", variant.to_uppercase()),
        _ if names.len() <= MOST_ENCODINGS => format!("{} forms", and_list(&names)),
        _ => "some forms".to_owned(),
    }
}
