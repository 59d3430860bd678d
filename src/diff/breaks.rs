//! Looks for a line that a change makes illegal. A change is breaking if there is one.

use super::change::{Change, Direction, Topic};
use super::side::Side;
use crate::asm::write::{Attempt, Choice, FormWriter, Line, Variation};
use crate::asm::{Fault, Refusal, Verdict};
use crate::model::{ClaimSort, Exception, ModeId, ModifierId, OperandFact, Part, keyword};
use crate::text::prose::summary;
use itertools::{Either, Itertools};
use serde::Serialize;
use std::sync::{Arc, PoisonError};

/// For each way in which one type of number holds less than another, a number that shows it.
const NUMBERS: [&str; 5] = ["0x12345678", "0x123456789", "1.5", "100000.0", "1e100"];

/// A line that is legal on the old target and not on the new.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BrokenLine {
    pub line: String,
    pub features: String,
    /// Why the assembler may take it all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
}

/// Whether a change breaks a line, with a way to write the old form that shows it.
type Effect = (bool, Option<Choice>);

/// A form and its counterpart, by their indexes in the targets. One of them may be missing.
#[derive(Debug)]
pub struct FormPair {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// What a line of the old form starts with on the new target, so that a new name hides nothing.
    pub new_mnemonic: String,
}

/// The legal lines of a form that have been written so far to try a change.
#[derive(Default)]
pub struct Tried {
    lines: Vec<(Choice, Line)>,
    is_complete: bool,
}

/// The search for one change to one form of the old target.
struct Search<'a> {
    old: &'a Side<'a>,
    new: &'a Side<'a>,
    form: usize,
    writer: FormWriter<'a>,
    pair: &'a FormPair,
    change: &'a Change,
    slot: Option<usize>,
}

/// What the new target says of a line that is legal on the old.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum NewVerdict {
    Unjudged,
    Legal,
    RefusedOtherwise,
    /// For the change in question, though the assembler takes it.
    Excepted,
    Refused,
}

/// A loss counts as breaking unless its lines are seen to stay legal.
pub fn effect(old: &Side, new: &Side, pair: &FormPair, change: &Change, slot: Option<usize>) -> Effect {
    let search = |form| Search { old, new, form, writer: old.writer(form), pair, change, slot };
    let format = |side: &Side, form: Option<usize>| {
        let form = &side.target.forms[form?];
        Some(form.number_format(side.reference, form.shape.slots.get(slot?)?))
    };
    let takes_same_numbers = || format(old, pair.old) == format(new, pair.new);
    if matches!(change, Change::Fact(_, OperandFact::Type(_))) && takes_same_numbers() {
        return (false, None);
    }
    pair.old.map_or((false, None), |form| search(form).effect())
}

impl Search<'_> {
    fn effect(&self) -> Effect {
        let Some(example) = self.old.example(self.form) else { return (self.change.is_loss(), None) };
        let (mut worst, mut shown_by) = (None, None);
        // Which lines to try does not depend on the new target, so those that were written for another come first.
        let tried = self.old.tried.get_or(&(self.form, self.change.clone(), self.slot), Arc::default);
        let mut tried = tried.lock().unwrap_or_else(PoisonError::into_inner);
        let (known, mut more) = (tried.lines.len(), None);
        for index in 0.. {
            if index == tried.lines.len() && !tried.is_complete {
                let next = more.get_or_insert_with(|| self.choices(example).skip(known)).next();
                tried.is_complete = next.is_none();
                tried.lines.extend(next);
            }
            let Some((choice, line)) = tried.lines.get(index) else { break };
            let new_verdict = self.new_verdict(choice, line);
            if new_verdict > worst {
                (worst, shown_by) = (new_verdict, Some(index));
            }
            if new_verdict == Some(NewVerdict::Refused) {
                break;
            }
        }
        match worst.zip(shown_by.map(|index| &tried.lines[index].0)) {
            Some((NewVerdict::Refused | NewVerdict::Excepted, choice)) => (true, Some(choice.clone())),
            // Another change refuses every line that has what is lost.
            Some((NewVerdict::RefusedOtherwise, choice)) if self.change.is_loss() => (true, Some(choice.clone())),
            Some((NewVerdict::Legal | NewVerdict::RefusedOtherwise, _)) => (false, None),
            Some((NewVerdict::Unjudged, _)) | None => (self.change.is_loss(), None),
        }
    }

    fn new_verdict(&self, choice: &Choice, line: &Line) -> Option<NewVerdict> {
        let text = self.renamed(choice, line)?;
        let judge = self.new.judge(&line.features);
        let first = match judge.judge(&text) {
            Verdict::Legal(_) => return Some(NewVerdict::Legal),
            Verdict::Unjudged(_) => return Some(NewVerdict::Unjudged),
            Verdict::Illegal(refusal) => refusal,
        };
        // Other changes may refuse the line too.
        let mut faults =
            [first].into_iter().chain(self.pair.new.into_iter().flat_map(|form| judge.faults(form, &text)));
        Some(match faults.find(|refusal| self.is_caused_by(refusal, choice)) {
            Some(refusal) if judge.exception(&refusal).is_some() => NewVerdict::Excepted,
            Some(_) => NewVerdict::Refused,
            None => NewVerdict::RefusedOtherwise,
        })
    }

    /// A choice's line under the new target's mnemonic.
    fn renamed(&self, choice: &Choice, line: &Line) -> Option<String> {
        let (form, mnemonic) = (self.writer.form, &self.pair.new_mnemonic);
        if self.old.reference[form.encoding].lines.is_empty() {
            let rest = line.text.strip_prefix(choice.mnemonic.as_deref().unwrap_or(&form.mnemonic))?;
            return Some([mnemonic, rest].concat());
        }
        // Something else may stand before the mnemonic.
        Some(self.writer.speller.spell(form, &Choice { mnemonic: Some(mnemonic.clone()), ..choice.clone() })?.line.text)
    }

    fn is_caused_by(&self, refusal: &Refusal, choice: &Choice) -> bool {
        let &Self { change, slot, .. } = self;
        let Change::ModifierRedefined { old, .. } = change else { return fits_change(refusal, change, slot) };
        let new = refusal.form.iter().flat_map(|&form| self.new.target.forms[form].shape.modifier_ids());
        let is_spelt = |word: &str| new.clone().any(|modifier| self.new.reference[modifier].syntax.spells(word));
        // A spelling that turns the modifier off, such as `noclamp`, has no keyword of its own.
        let is_of_old = |word: &&String| old.keywords.contains(keyword(word)) || old.syntax.contains(*word);
        let mut words = choice.modifiers.iter().map(|(_, word)| word).filter(is_of_old);
        let is_refused_value = |word: &str| matches!(refusal.fault, Fault::ModifierValue(..)) && refusal.text == word;
        words.any(|word| !is_spelt(word) || is_refused_value(word))
    }

    /// The legal lines that the change could make illegal, the plainest first.
    fn choices(&self, example: &Choice) -> impl Iterator<Item = (Choice, Line)> {
        let with_line = move |choice: Choice| self.old.legal_line(self.form, &choice).map(|line| (choice, line));
        // Only where a rule forbids the plain line is more of it changed.
        let shown = self.variations(example).filter_map(move |variation| {
            let mut choices =
                Attempt::ALL.into_iter().flat_map(|attempt| self.writer.showing(example, &variation, attempt));
            choices.find_map(with_line)
        });
        self.whole_choices(example).into_iter().filter_map(with_line).chain(shown)
    }

    /// Those that are tried as they are.
    fn whole_choices(&self, example: &Choice) -> Vec<Choice> {
        match (self.change, self.slot) {
            (Change::Rule(Direction::Gained, rule) | Change::RuleReplaced(rule), _) => {
                self.writer.against_rule(example, rule)
            }
            (Change::ModifierOrder(first, second), _) => {
                let mut both = [first, second].into_iter().flat_map(|name| self.modifiers_named(name));
                Vec::from_iter(both.try_fold(example.clone(), |choice, id| self.writer.with_any_spelling(&choice, id)))
            }
            (change, Some(slot)) if let Some(kind) = realigned_kind(change) => {
                let kinds = self.writer.operand(slot).plain_kinds(self.old.reference).into_iter();
                let kinds = kinds.filter(|&id| self.old.reference[id].name == kind);
                let sized = kinds.flat_map(|id| self.writer.in_each_size(example, slot, id));
                let start = |choice: Choice| match change.topic() {
                    // The old multiple is the first number that may be aligned on the old target alone.
                    Some(Topic::Alignment(old @ 2.., _)) => self.writer.with_register(&choice, slot, old),
                    _ => Some(choice.with_pick(slot, |pick| pick.is_misaligned = true)),
                };
                sized.filter_map(start).collect()
            }
            (Change::ModifierRequired { .. }, _) if self.writer.form.table_line.is_some() => vec![example.clone()],
            (Change::ModifierRequired { .. } | Change::ModifierRedefined { .. }, _) => Vec::new(),
            (Change::Combination(_, with), _) => {
                let meeting = |choice, condition| self.writer.meeting_facts(choice, condition);
                let choice = with.iter().try_fold(example.clone(), meeting);
                choice
                    .into_iter()
                    .flat_map(|choice| [vec![choice.clone()], self.writer.other_qualifiers(&choice, None)].concat())
                    .collect()
            }
            (Change::Modifier(Direction::Lost, _) | Change::Qualifier(..), _) => Vec::new(),
            (change, Some(_)) if change.is_loss() => Vec::new(),
            _ => vec![example.clone()],
        }
    }

    fn modifiers_named(&self, name: &str) -> Vec<ModifierId> {
        self.writer.form.shape.modifier_ids().filter(|&id| self.old.reference[id].name == name).collect()
    }

    fn variations(&self, example: &Choice) -> impl Iterator<Item = Variation> {
        let named = |name| self.modifiers_named(name).into_iter();
        let qualifiers = || Variation::qualifiers_of(self.old.reference, self.writer.form);
        let few = match (self.change, self.slot) {
            (Change::Qualifier(_, _, value), _) => {
                qualifiers().filter(|(_, word)| word == value).map(|(variation, _)| variation).collect()
            }
            // Another form may take some of its lines.
            (Change::Form(..), _) => qualifiers().map(|(variation, _)| variation).collect(),
            (Change::ModifierRequired { name, .. }, _) => {
                named(name).map(|modifier| Variation::WithoutModifier { modifier }).collect()
            }
            (Change::Modifier(Direction::Lost, name), _) => {
                named(name).map(|modifier| Variation::Modifier { modifier, text: None }).collect()
            }
            (Change::ModifierRedefined { old, new }, _) => {
                let of_new = self.pair.new.iter().flat_map(|&form| self.new.target.forms[form].shape.modifier_ids());
                let successor = of_new.map(|id| &self.new.reference[id]).find(|modifier| modifier.name == new.name);
                // Another pattern may spell the same text, as a wider range does.
                let is_lost = move |text: &String| !successor.is_some_and(|modifier| modifier.syntax.spells(text));
                let spelt = move |(modifier, syntax): (ModifierId, &String)| {
                    let texts = self.old.reference[modifier].syntax.spellings_of(syntax);
                    texts
                        .into_iter()
                        .filter(is_lost)
                        .map(move |text| Variation::Modifier { modifier, text: Some(text) })
                };
                // There may be hundreds, and the first is often enough.
                let lost = named(&old.name).cartesian_product(old.syntax.difference(&new.syntax));
                return Either::Left(lost.flat_map(spelt));
            }
            (change, Some(slot)) if realigned_kind(change).is_none() => self.operand_variations(example, change, slot),
            _ => Vec::new(),
        };
        Either::Right(few.into_iter())
    }

    fn operand_variations(&self, example: &Choice, change: &Change, slot: usize) -> Vec<Variation> {
        let (reference, operand) = (self.old.reference, self.writer.operand(slot));
        let fact = match change {
            Change::Fact(_, fact) | Change::FactReplaced { old: fact, .. } => Some(fact),
            _ => None,
        };
        let is_about_it = |variation: &Variation| match (fact, variation) {
            (
                Some(OperandFact::Kind(changed)),
                Variation::Kind { kind, .. } | Variation::Value { kind: Some(kind), .. },
            ) => reference[*kind].name == changed.name,
            (Some(OperandFact::Wrap(changed)), Variation::Wrap { modifier, .. }) => {
                reference[*modifier].name == changed.name
            }
            (Some(OperandFact::Kind(_) | OperandFact::Wrap(_)), _) => false,
            (_, Variation::Kind { kind, .. }) => {
                operand.cases.iter().any(|case| !case.kinds.is_empty()) || reference[*kind].is_list()
            }
            (_, variation) => !matches!(variation, Variation::Wrap { .. } | Variation::Value { kind: Some(_), .. }),
        };
        match fact {
            Some(OperandFact::Spelling(spelling)) => {
                let texts = operand.syntax.spellings_of(spelling);
                texts.into_iter().map(|text| Variation::Value { slot, kind: None, text }).collect()
            }
            Some(OperandFact::Type(_)) => {
                NUMBERS.iter().map(|&text| Variation::Value { slot, kind: None, text: text.to_owned() }).collect()
            }
            Some(OperandFact::Sizes(_)) if change.is_loss() => {
                change.lost_sizes().into_iter().map(|bits| Variation::Size { slot, bits }).collect()
            }
            _ => Variation::listed_for(self.writer, example, slot).into_iter().filter(is_about_it).collect(),
        }
    }
}

/// The name of the kind that the change gives a new alignment.
fn realigned_kind(change: &Change) -> Option<&str> {
    match change {
        Change::Fact(Direction::Gained, OperandFact::Alignment { kind, .. })
        | Change::FactReplaced { old: OperandFact::Alignment { kind, .. }, .. } => Some(&kind.name),
        _ => None,
    }
}

/// The plainest line of a form under some name, if the new target refuses it.
pub fn broken_example(old: &Side, new: &Side, form: usize, name: &str) -> Option<BrokenLine> {
    broken_line(old, new, form, name, old.example(form)?)
}

/// The choice as a line that the new target refuses, under a name for the form. It gets a suffix only if the
/// bare name would fall back on another encoding.
pub fn broken_line(old: &Side, new: &Side, form: usize, name: &str, choice: &Choice) -> Option<BrokenLine> {
    let old_form = &old.target.forms[form];
    [old_form.suffix(), old_form.full_suffix(old.reference)].into_iter().dedup().find_map(|suffix| {
        let Line { text, features } =
            old.legal_line(form, &Choice { mnemonic: Some([name, suffix].concat()), ..choice.clone() })?;
        let judge = new.judge(&features);
        let Verdict::Illegal(refusal) = judge.judge(&text) else { return None };
        let exception = judge.exception(&refusal).or_else(|| exception_for_mode(new, &features));
        let exception = exception.map(|exception| summary(&exception.reason.text));
        Some(BrokenLine { line: text.clone(), features, exception })
    })
}

/// The assembler may let a directive, and so a feature, select a mode that the target lacks.
fn exception_for_mode<'a>(side: &Side<'a>, features: &str) -> Option<&'a Exception> {
    let modes = side.reference.modes_under(features);
    let is_lacking = |mode: &ModeId| modes.contains(mode) && !side.target.modes.contains(mode);
    side.reference.directives.iter().find_map(|directive| {
        let (number, _) = directive.selects.iter().find(|(_, mode)| is_lacking(mode))?;
        let claim = ClaimSort::Value.about([number.to_string(), directive.name.clone()].map(Part::Text));
        side.target.exceptions().find(|exception| exception.excuses_taking(&directive.name, &claim))
    })
}

/// Whether the fault is of the sort that the change makes.
fn fits_change(refusal: &Refusal, change: &Change, slot: Option<usize>) -> bool {
    match (change, &refusal.fault) {
        (Change::Form(..) | Change::Suffix { .. } | Change::Lines | Change::Operands { .. }, _)
        | (Change::Modifier(Direction::Lost, _), Fault::UnknownModifier(_) | Fault::OperandCount { .. })
        | (Change::Modifier(Direction::Gained, _) | Change::ModifierRequired { .. }, Fault::MissingModifier(_))
        | (
            Change::Qualifier(..) | Change::Combination(..) | Change::ModifierRequired { .. },
            Fault::Qualifier { .. },
        )
        | (Change::ModifierOrder(..), Fault::ModifierOrder(..)) => true,
        (Change::Rule(_, rule) | Change::RuleReplaced(rule), Fault::Rule(id)) => rule.id == *id,
        (
            Change::Fact(_, OperandFact::Alignment { .. })
            | Change::FactReplaced { old: OperandFact::Alignment { .. }, .. },
            fault,
        ) => matches!(fault, Fault::Alignment { .. }) && refusal.slot == slot,
        (Change::Fact(_, OperandFact::Optional | OperandFact::PresentWith(_) | OperandFact::AbsentWith(_)), fault) => {
            matches!(fault, Fault::OperandCount { .. })
        }
        (Change::Fact(_, OperandFact::Type(_)), fault) => matches!(fault, Fault::Value(_)) && refusal.slot == slot,
        (Change::FactReplaced { old: OperandFact::Sizes(_), .. }, fault) => {
            matches!(fault, Fault::Size { .. }) && refusal.slot == slot
        }
        (_, fault) => slot.is_some() && refusal.slot == slot && !matches!(fault, Fault::Alignment { .. }),
    }
}
