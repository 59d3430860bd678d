//! Facts that `verify` only checks, and that inference must search for.

use super::draft::{Draft, reshaped};
use crate::model::*;
use crate::verify::choices::Ask;
use crate::verify::examine::Verdict;
use crate::verify::knowledge::all_kinds;
use crate::verify::questions::{Expect, Question};
use crate::verify::spell::Choice;
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const FORMS_PER_MODE: usize = 200;

/// A GPU has a mode if some form of the project assembles both outside it and in it.
pub fn find_modes(draft: &mut Draft) -> Result<()> {
    let mut modes = Vec::new();
    for mode in draft.reference.mode_ids() {
        let reference = &draft.reference;
        let ask = |form: &Form| {
            form.shape.slots.iter().enumerate().find_map(|(slot, used)| {
                let operand = &reference[used.operand];
                let case = operand
                    .cases
                    .iter()
                    .position(|case| case.when == [Condition::Mode(mode)])
                    .map(|case| Ask::Case { slot, case });
                case.or(all_kinds(reference, operand)
                    .into_iter()
                    .find(|&kind| reference[kind].mode == Some(mode))
                    .map(|kind| Ask::Kind { slot, kind }))
            })
        };
        let users = draft
            .neighbours()
            .into_iter()
            .flat_map(|id| &reference[id].forms)
            .filter(|form| reference.split(&form.mnemonic).1.is_empty());
        let users =
            users.filter_map(|form| Some((form.clone(), ask(form)?))).unique_by(|(form, _)| form.mnemonic.clone());
        let mut users = users.take(FORMS_PER_MODE).collect_vec();
        if users.is_empty() {
            // No target has the mode yet, so its kinds are tried as the first operand of anything.
            let forms = reference[draft.like].forms.iter().filter(|form| !form.shape.slots.is_empty());
            let kinds = reference.kind_ids().filter(|&kind| reference[kind].mode == Some(mode)).collect_vec();
            users
                .extend(forms.cartesian_product(kinds).map(|(form, kind)| (form.clone(), Ask::Kind { slot: 0, kind })));
        }
        let (forms, asks): (Vec<Form>, Vec<Ask>) = users.into_iter().unzip();
        let questions = asks
            .into_iter()
            .enumerate()
            .map(|(form, ask)| Question { form, ask, expect: Expect::Yes, is_sample: false })
            .collect_vec();
        let (forms, mut examiner) = (forms.iter().collect_vec(), draft.examiner());
        let examples = examiner.examples(&forms)?;
        let verdicts = examiner.answers(&forms, &examples, &questions)?;
        let shows_it = |(question, verdict): (&Question, &Verdict)| {
            verdict.holding().is_some()
                && (matches!(question.ask, Ask::Kind { .. })
                    || examples[question.form].holding().is_some_and(|example| example.choice.modes.is_empty()))
        };
        modes.extend(questions.iter().zip(&verdicts).any(shows_it).then_some(mode));
    }
    draft.target().modes = modes;
    Ok(())
}

/// Whether each of these lines assembles, with its machine code.
fn try_each(draft: &mut Draft, forms: &[Form], tries: &[(usize, Choice)]) -> Result<Vec<Option<Vec<u8>>>> {
    let tried = tries.iter().map(|(index, _)| &forms[*index]).collect_vec();
    let verdicts = draft.examiner().search(
        &tried,
        1,
        |index, _, _| vec![tries[index].1.clone()],
        |_, _, answer| answer.bytes().is_some(),
    )?;
    Ok(verdicts.iter().map(|verdict| Some(verdict.holding()?.answer.bytes()?.to_vec())).collect())
}

/// Of the modifiers that share a keyword, gives each form the one that says most and is all true.
pub fn choose_among_rivals(draft: &mut Draft) -> Result<()> {
    let (forms, examples) = draft.examined()?;
    let examiner = draft.examiner();
    let (reference, knowledge) = (examiner.speller.reference, examiner.knowledge);
    let rivals = |id: ModifierId| {
        reference
            .modifier_ids()
            .filter(move |&other| !reference[other].varies && (other == id || knowledge.are_rivals(other, id)))
    };
    let mut tries = Vec::new();
    let mut about = Vec::new();
    for (index, example) in examples.iter().enumerate().filter_map(|(index, example)| Some((index, example.holding()?)))
    {
        let listed = forms[index].shape.modifiers.iter().map(|used| used.modifier);
        for own in listed.filter(|&own| !reference[own].varies && rivals(own).count() > 1) {
            for (rival, text) in
                rivals(own).flat_map(|rival| knowledge.spellings[rival.0].iter().map(move |text| (rival, text)))
            {
                tries.push((index, examiner.chooser(&forms[index]).with_modifier(&example.choice, rival, text)));
                about.push(((index, own), rival));
            }
        }
    }
    let codes = try_each(draft, &forms, &tries)?;
    for ((index, own), results) in &about.into_iter().zip(codes).chunk_by(|((key, _), _)| *key) {
        let results: FxHashMap<ModifierId, Vec<Option<Vec<u8>>>> =
            results.map(|((_, rival), code)| (rival, code)).into_group_map().into_iter().collect();
        if let Some(best) = best_rival(draft, &forms[index], own, &results) {
            let mut shape = Shape::clone(&draft.forms[index].form.shape);
            shape.modifiers.iter_mut().filter(|used| used.modifier == own).for_each(|used| used.modifier = best);
            draft.forms[index].form = reshaped(&forms[index], &forms[index].mnemonic, shape);
        }
    }
    Ok(())
}

fn best_rival(
    draft: &Draft,
    form: &Form,
    own: ModifierId,
    results: &FxHashMap<ModifierId, Vec<Option<Vec<u8>>>>,
) -> Option<ModifierId> {
    let reference = &draft.reference;
    let top = |id: ModifierId| {
        let [_, high] = reference[id].syntax.range()?;
        let index =
            draft.knowledge.spellings[id.0].iter().position(|text| crate::verify::spell::value(text) == Some(high))?;
        Some((high, results[&id][index].as_ref()?))
    };
    // The assembler cuts some values to fit, and then the top of a range encodes as a lower one.
    let is_cut = |id: ModifierId| {
        top(id).is_some_and(|(high, code)| {
            results.keys().filter_map(|&other| top(other)).any(|(lower, same)| lower < high && same == code)
        })
    };
    let sound =
        results.iter().filter(|(id, codes)| codes.iter().all(Option::is_some) && !is_cut(**id)).map(|(id, _)| *id);
    let family = draft.knowledge.family_modifiers.get(&draft.knowledge.family(reference, form));
    let best = sound.max_by_key(|&id| {
        let reach = reference[id]
            .syntax
            .range()
            .map_or(i64::from(u32::MAX) + results[&id].len() as i64, |[low, high]| high.saturating_sub(low));
        let common_start =
            reference[id].key.bytes().zip(reference[own].key.bytes()).take_while(|(a, b)| a == b).count();
        (reach, id == own, common_start, family.and_then(|uses| uses.get(&id)), id)
    });
    best.filter(|&best| best != own)
}

/// Gives each special operand the table of the project that this GPU takes all of, and most of.
pub fn choose_special_operands(draft: &mut Draft) -> Result<()> {
    let (forms, examples) = draft.examined()?;
    for (index, example) in examples.iter().enumerate().filter_map(|(index, example)| Some((index, example.holding()?)))
    {
        for (slot, used) in forms[index].shape.slots.iter().enumerate() {
            let reference = &draft.reference;
            if reference[used.operand].syntax.patterns.is_empty() {
                continue;
            }
            let twins = reference.operand_ids().filter(|&id| {
                reference[id].page.name == reference[used.operand].page.name
                    && !reference[id].syntax.patterns.is_empty()
            });
            let twins = twins
                .map(|id| (id, reference[id].syntax.spellings().into_iter().collect::<BTreeSet<_>>()))
                .collect_vec();
            let texts = twins.iter().flat_map(|(_, texts)| texts).unique().collect_vec();
            let tries = texts.iter().map(|text| {
                let mut choice = example.choice.clone();
                choice.picks[slot].text = Some((*text).clone());
                (index, choice)
            });
            let codes = try_each(draft, &forms, &tries.collect_vec())?;
            let taken: BTreeSet<String> =
                texts.into_iter().zip(codes).filter(|(_, code)| code.is_some()).map(|(text, _)| text.clone()).collect();
            let own =
                twins.iter().find(|(id, _)| *id == used.operand).map(|(_, texts)| texts & &taken).unwrap_or_default();
            let is_own_sound = twins.iter().any(|(id, texts)| *id == used.operand && texts.is_subset(&taken));
            let sound =
                twins.iter().filter(|(_, texts)| texts.is_subset(&taken) && (!is_own_sound || own.is_subset(texts)));
            if let Some((best, _)) =
                sound.max_by_key(|(id, texts)| (texts.intersection(&own).count(), texts.len(), *id == used.operand))
            {
                let mut shape = Shape::clone(&draft.forms[index].form.shape);
                shape.slots[slot].operand = *best;
                draft.forms[index].form = reshaped(&forms[index], &forms[index].mnemonic, shape);
            }
        }
    }
    Ok(())
}

/// Where a form does not assemble in a mode, looks for the operands whose size the mode doubles or halves.
pub fn find_mode_sizes(draft: &mut Draft) -> Result<()> {
    let is_about_sizes = |mode: &ModeId| draft.reference.kinds.iter().all(|kind| kind.mode != Some(*mode));
    for mode in draft.reference[draft.id].modes.iter().copied().filter(is_about_sizes).collect_vec() {
        let (forms, examples) = draft.examined()?;
        let mut examiner = draft.examiner();
        let speller = examiner.speller;
        let choices = |index: usize, round: usize, _: &Verdict| {
            let Some(example) = examples[index].holding() else { return Vec::new() };
            let choice = Choice { modes: vec![mode], ..example.choice.clone() };
            let slots = (0..choice.picks.len())
                .filter(|_| round > 0 && speller.reference[forms[index].encoding].lines.is_empty())
                .take(6);
            let sets = slots.powerset().cartesian_product([(2, 1), (1, 2)]);
            let resized = sets.map(|(slots, (times, over))| {
                let mut choice = choice.clone();
                for slot in slots {
                    let bits = Some(speller.facts(&forms[index], &example.choice, slot).0 * times / over)
                        .filter(|bits| *bits >= 32);
                    choice.picks[slot].extra_case = bits.map(|_| Case {
                        when: vec![Condition::Mode(mode)],
                        bits,
                        per_bit: None,
                        halve: false,
                        add: None,
                        kinds: Vec::new(),
                    });
                }
                choice
            });
            resized.collect()
        };
        let verdicts =
            examiner.search(&forms.iter().collect_vec(), 2, choices, |_, _, answer| answer.bytes().is_some())?;
        for (index, trial) in
            verdicts.iter().enumerate().filter_map(|(index, verdict)| Some((index, verdict.holding()?)))
        {
            let mut shape = Shape::clone(&forms[index].shape);
            for (slot, case) in shape
                .slots
                .iter_mut()
                .zip(&trial.choice.picks)
                .filter_map(|(slot, pick)| Some((slot, pick.extra_case.as_ref()?)))
            {
                draft.change_operand(slot, |operand| {
                    operand.cases.retain(|other| other.when != case.when);
                    operand.cases.push(case.clone());
                });
            }
            draft.forms[index].form = reshaped(&forms[index], &forms[index].mnemonic, shape);
        }
    }
    Ok(())
}

/// Puts modifiers into the order that the assembler wants.
pub fn order_modifiers(draft: &mut Draft) -> Result<()> {
    let (forms, examples) = draft.examined()?;
    for (index, pair, _) in draft.examiner().misordered(&forms.iter().collect_vec(), &examples)? {
        let is_alike = |form: &Form| {
            form.encoding == forms[index].encoding && form.shape.modifiers == forms[index].shape.modifiers
        };
        for (settled, _) in draft.forms.iter_mut().zip(&forms).filter(|(_, form)| is_alike(form)) {
            let modifiers = &mut std::sync::Arc::make_mut(&mut settled.form.shape).modifiers;
            if let [Some(first), Some(second)] =
                pair.map(|modifier| modifiers.iter().position(|used| used.modifier == modifier))
                && first < second
            {
                modifiers[first..=second].rotate_right(1);
            }
        }
    }
    Ok(())
}
