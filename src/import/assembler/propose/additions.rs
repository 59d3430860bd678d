//! Adds to forms the modifiers, sizes and lists that counterexamples show.

use crate::asm::Judge;
use crate::asm::printed::{Printed, Token};
use crate::import::assembler::counterexamples::{self, Counterexample, Gap};
use crate::import::assembler::discover::Discoveries;
use crate::import::assembler::draft::Draft;
use crate::import::assembler::inferred::{Addition, Inferred, InferredForm};
use crate::import::assembler::sample::Sample;
use crate::model::{Case, Condition, Modifier, Operand, Shape, keyword};
use crate::text::order::{Order, Ordered};
use anyhow::Result;
use itertools::Itertools;
use std::cmp::Reverse;

pub fn additions(draft: &mut Draft, found: &Discoveries, inferred: &mut Inferred) -> Result<()> {
    let (forms, judge) = (&inferred.forms, draft.judge(draft.id));
    let counterexamples = counterexamples::find(draft, found, forms)?.into_iter();
    let shown = counterexamples.filter_map(|counterexample| {
        Some((counterexample.form?, counterexample.sample, addition(draft, &judge, forms, &counterexample)?))
    });
    for (index, sample, new) in shown.collect_vec() {
        if !inferred.forms[index].additions.insert(new.clone()) {
            continue;
        }
        let shape = inferred.forms[index].shape_mut();
        match new {
            Addition::Modifier { keyword } => {
                add_modifier(draft, found, shape, (sample, &keyword), |modifier| !modifier.required);
            }
            Addition::Kind { slot, kind } => {
                draft.change_operand(&mut shape.slots[slot], |operand| operand.kinds.push(kind))
            }
            Addition::Size { slot, bits } => draft.change_operand(&mut shape.slots[slot], |operand| {
                operand.bits = operand.bits.iter().copied().chain([bits]).ordered().dedup().collect();
            }),
            Addition::Case { slot, bits, modifier } => {
                let case = Case { bits: Some(bits), ..Case::when(Condition::Modifier(modifier)) };
                draft.change_operand(&mut shape.slots[slot], |operand| add_size_case(operand, case));
            }
        }
    }
    Ok(())
}

fn addition(draft: &Draft, judge: &Judge, forms: &[InferredForm], counterexample: &Counterexample) -> Option<Addition> {
    let index = counterexample.form?;
    let operand = |slot: usize| &draft[forms[index].form.shape.slots[slot].operand];
    match counterexample.gap {
        Gap::Modifier { ref keyword } => Some(Addition::Modifier { keyword: keyword.clone() }),
        Gap::Kind { slot, token: Token::Register(kind, _) } => {
            counterexample.shows_usual_list(draft, forms).then_some(Addition::Kind { slot, kind })
        }
        Gap::Size { slot, bits } if operand(slot).bits.len() > 1 => Some(Addition::Size { slot, bits }),
        Gap::Size { slot, bits } => {
            let modifier = cause_of_size(judge, &forms[index], operand(slot), counterexample.sample)?.clone();
            modifier.contains(':').then_some(Addition::Case { slot, bits, modifier })
        }
        _ => None,
    }
}

/// The sample's one modifier that the form's example lacks or, of several, the one that the size already follows.
fn cause_of_size<'s>(judge: &Judge, form: &InferredForm, operand: &Operand, sample: &'s Sample) -> Option<&'s String> {
    let plain = Printed::read(judge, form.example.printed()).remove(0).modifiers;
    let new = || sample.printed.modifiers.iter().filter(|word| !plain.contains(word));
    let is_followed = |word: &&String| {
        let mut conditions = operand.cases.iter().flat_map(|case| &case.when);
        conditions.any(|condition| matches!(condition, Condition::Modifier(other) if keyword(other) == keyword(word)))
    };
    new().exactly_one().ok().or_else(|| new().find(is_followed))
}

/// Where other cases halve or add to a size, a line does not show what one modifier does.
fn add_size_case(operand: &mut Operand, case: Case) {
    if operand.cases.iter().all(|other| !other.halve && other.add.is_none() && other.when != case.when) {
        operand.cases.push(case);
        operand.cases.order_by_key(|case| match &case.when[..] {
            [Condition::Modifier(word)] if case.bits.is_some() => word.clone(),
            _ => String::new(),
        });
    }
}

/// Of the modifiers that spell a sample's word with this keyword, lists the one that is most usual on such forms.
/// It goes before those that follow it in disassembly.
pub fn add_modifier(
    draft: &Draft,
    found: &Discoveries,
    shape: &mut Shape,
    (sample, name): (&Sample, &str),
    is_allowed: fn(&Modifier) -> bool,
) {
    let Some(word) = sample.printed.modifiers.iter().find(|word| keyword(word) == name) else { return };
    let times_together =
        |id| shape.modifier_ids().map(|other| draft.knowledge.modifiers.times_together(id, other)).sum::<usize>();
    let likelihood = |id| (draft.knowledge.ever_has(sample.printed.mnemonic.instruction(), id), times_together(id));
    let spelling = draft.modifier_ids().filter(|&id| draft[id].syntax.spells(word) && is_allowed(&draft[id]));
    // One modifier may have several keywords, as `omod` has `mul` and `div`.
    let best = spelling.min_by_key(|&id| Reverse(likelihood(id))).filter(|id| !shape.modifier_ids().contains(id));
    let others = found.samples_of(&sample.printed.mnemonic).iter();
    let lines = others.map(|other| other.printed.modifiers.iter().map(|word| keyword(word)));
    let later = lines.flat_map(|words| words.skip_while(|word| *word != name).skip(1)).unique().collect_vec();
    if let Some(modifier) = best {
        draft.list_modifier(shape, modifier, |id| draft[id].syntax.keywords().any(|word| later.contains(&word)));
    }
}
