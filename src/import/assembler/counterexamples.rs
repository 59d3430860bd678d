//! Compares the forms with disassembly. Probes can ask only about what the project knows. A line that
//! assembles, and that the judge refuses, shows what it does not know.

use super::discover::Discoveries;
use super::draft::Draft;
use super::inferred::InferredForm;
use super::sample::Sample;
use crate::asm::printed::{Token, split_mnemonic};
use crate::asm::write::Line;
use crate::asm::{Fault, Judge, Refusal};
use crate::model::{Mnemonic, keyword};
use crate::text::order::Ordered;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

/// How many lines are assembled in the hope of confirming one gap.
const TRIES_PER_GAP: usize = 6;

/// What a line has and its form lacks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    Form {
        operands: usize,
    },
    Modifier {
        keyword: String,
    },
    /// Of the modifier with this keyword, or of the special operand of this name.
    Value {
        of: String,
    },
    Size {
        slot: usize,
        bits: u32,
    },
    Kind {
        slot: usize,
        token: Token,
    },
}

pub struct Counterexample<'f> {
    pub sample: &'f Sample,
    pub gap: Gap,
    /// The nearest of the inferred forms.
    pub form: Option<usize>,
}

impl Counterexample<'_> {
    /// A list that makes the instruction no longer is the usual way to write its operand.
    pub fn shows_usual_list(&self, draft: &Draft, forms: &[InferredForm]) -> bool {
        matches!(self.gap, Gap::Kind { token: Token::Register(kind, _), .. } if draft[kind].is_list())
            && self.form.is_some_and(|index| self.sample.answer.code().len() <= forms[index].example.code().len())
    }
}

/// The draft must have these forms. If the like target omits something that its own GPU accepts, the new
/// target omits it too, unless that GPU is the one in question.
pub fn find<'f>(draft: &Draft, found: &'f Discoveries, forms: &[InferredForm]) -> Result<Vec<Counterexample<'f>>> {
    let (like, judge) = (draft.like(), draft.judge(draft.like_id));
    let like_forms = (0..like.forms.len()).into_group_map_by(|&index| like.forms[index].instruction());
    let is_gap_of_like = |counterexample: &Counterexample| {
        let instruction = counterexample.sample.printed.mnemonic.instruction();
        let namesakes = like_forms.get(instruction).into_iter().flatten().copied();
        let namesakes = namesakes.filter(|&theirs| {
            counterexample.form.is_none_or(|index| forms[index].form.mnemonic == like.forms[theirs].mnemonic)
        });
        nearest(&judge, namesakes, counterexample.sample).1.contains(&counterexample.gap)
            && !counterexample.shows_usual_list(draft, forms)
    };
    let (shared, mut to_confirm): (Vec<_>, Vec<_>) =
        refused_samples(draft, found, forms).into_iter().partition(is_gap_of_like);
    let is_audit = like.processors.contains(&draft.gpu.gpu);
    let shared =
        if is_audit { shared } else { draft.new_since_like(shared, |counterexample| counterexample.sample)? };
    to_confirm.extend(shared);
    without_redundant_modifiers(draft, draft.confirmed(to_confirm, |counterexample| counterexample.sample)?)
}

/// For each form and gap, the plainest samples that show it.
fn refused_samples<'f>(draft: &Draft, found: &'f Discoveries, forms: &[InferredForm]) -> Vec<Counterexample<'f>> {
    let judge = draft.judge(draft.id);
    let by_name = (0..forms.len()).into_group_map_by(|&index| forms[index].printed_as(draft));
    let of_mnemonic = |(mnemonic, samples): (&'f Mnemonic, &'f Vec<Sample>)| {
        let gaps = samples.iter().flat_map(|sample| {
            let indexes = by_name.get(&(&**mnemonic, sample.pair_place())).into_iter().flatten().copied();
            let (form, gaps) = nearest(&judge, indexes, sample);
            gaps.into_iter().map(move |gap| ((form, gap), sample))
        });
        let groups = gaps
            .into_group_map()
            .into_iter()
            .ordered_by_key(|(key, samples)| (samples[0].answer.printed(), key.clone()));
        groups.flat_map(|((form, gap), samples)| {
            // Each value of a modifier may give another size, so those samples are all kept.
            let most = if matches!(gap, Gap::Form { .. } | Gap::Size { .. }) { usize::MAX } else { TRIES_PER_GAP };
            let plainest = samples.into_iter().ordered_by_key(|sample| sample.printed.modifiers.len()).take(most);
            plainest.map(move |sample| Counterexample { sample, gap: gap.clone(), form })
        })
    };
    found.samples.par_iter().flat_map_iter(of_mnemonic).collect()
}

/// Disassembly prints some modifiers that only repeat what an operand says, as `op_sel` does `v1.h`.
fn without_redundant_modifiers<'f>(draft: &Draft, all: Vec<Counterexample<'f>>) -> Result<Vec<Counterexample<'f>>> {
    let features = draft.features();
    let shortened = |Counterexample { sample, gap, .. }: &Counterexample| {
        let is_about = |word: &&String| matches!(gap, Gap::Modifier { keyword: name } | Gap::Value { of: name } if name == keyword(word));
        let word = sample.printed.modifiers.iter().find(is_about);
        word.map_or_else(Line::default, |word| Line::new(sample.replacing(word, ""), &features))
    };
    draft.gpu.keep(all, shortened, |counterexample, answer| answer.printed() != counterexample.sample.answer.printed())
}

/// The form with the fewest gaps, and its gaps.
fn nearest(judge: &Judge, forms: impl Iterator<Item = usize>, sample: &Sample) -> (Option<usize>, Vec<Gap>) {
    let compared = forms.filter_map(|index| Some((Some(index), gaps(judge, index, sample)?)));
    let no_form = || (None, vec![Gap::Form { operands: sample.printed.operands.len() }]);
    compared.min_by_key(|(_, gaps)| gaps.len()).unwrap_or_else(no_form)
}

/// Nothing if the line is not of this form at all. Of its operands, only the first that is refused counts.
fn gaps(judge: &Judge, index: usize, sample: &Sample) -> Option<Vec<Gap>> {
    let mut gaps = Vec::new();
    for refusal in judge.faults_after_mnemonic(index, split_mnemonic(&sample.printed.text).1) {
        let name = keyword(refusal.text).to_owned();
        match refusal.fault {
            Fault::UnknownModifier(_) => gaps.push(Gap::Modifier { keyword: name }),
            Fault::ModifierValue(..) => gaps.push(Gap::Value { of: name }),
            Fault::OperandCount { .. } => return None,
            // Only a missing control rules the form out, since disassembly omits other modifiers at their defaults.
            Fault::MissingModifier(missing) if judge.form(index).control(judge.reference) == Some(missing) => {
                return None;
            }
            _ => return Some(gaps.into_iter().chain(operand_gap(judge, index, &refusal, sample)).collect()),
        }
    }
    Some(gaps)
}

/// Numbers past a range, alignment and wrapping are left to the probes.
fn operand_gap(judge: &Judge, form: usize, refusal: &Refusal, sample: &Sample) -> Option<Gap> {
    let slot = refusal.slot?;
    let used = &judge.form(form).shape.slots[slot];
    let operand = &judge.reference[used.operand];
    let &(token, _) = sample.printed.operands.iter().find(|(_, text)| text.contains(refusal.text))?;
    match (&refusal.fault, token) {
        (_, Token::Other) => operand.kinds.is_empty().then(|| Gap::Value { of: operand.page.name.clone() }),
        (Fault::Size { found, .. }, Token::Register(..)) => Some(Gap::Size { slot, bits: *found }),
        (Fault::Kind { .. }, Token::Number) if operand.kinds.is_empty() => None,
        (Fault::NotOnGpu(kind), _) if used.may_be(judge.reference, *kind) => None,
        (Fault::Kind { .. } | Fault::NotOnGpu(_) | Fault::ListShape(_), _) => Some(Gap::Kind { slot, token }),
        _ => None,
    }
}
