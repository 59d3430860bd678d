//! Searches for what no probe of one form can show: mnemonics and encodings that a target lacks, and
//! the order of modifiers.

use super::knowledge::Variant;
use super::trial::{FormExample, Outcome, Prober, Trial};
use crate::asm::printed::mnemonic_for;
use crate::asm::write::{Attempt, Choice, Line, Variation};
use crate::model::{Form, KindId, Mnemonic, ModifierId, Spelling, keyword};
use crate::text::order::Ordered;
use crate::verify::assembler::Answer;
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Two modifiers that assemble only the other way round than a form lists them.
pub struct Misordered<'e> {
    pub example: &'e FormExample,
    pub pair: [ModifierId; 2],
    pub as_listed: Trial,
}

/// An encoding that an instruction may have.
pub struct NewVariant<'e> {
    /// The form whose operands it takes.
    pub sibling: &'e FormExample,
    pub variant: Variant,
    pub mnemonic: Mnemonic,
}

impl Prober<'_> {
    /// The names from elsewhere that the GPU has and the target does not, each with a line that shows it.
    pub fn missing_names(self) -> Result<BTreeMap<String, Trial>> {
        let (reference, target) = (self.reference, self.target());
        let listed: FxHashSet<&str> = target.forms.iter().map(|form| form.instruction()).collect();
        let is_other = |name: &str| {
            self.knowledge.names.contains(name) && !listed.contains(name) && !target.aliases.contains_key(name)
        };
        let others = self.knowledge.names.iter().filter(|name| is_other(name)).collect_vec();
        let features = target.modes.iter().map(|&mode| reference[mode].features.as_str()).collect_vec();
        let known = self.session.known_mnemonics(&others, &features)?;
        let trial = |(line, answer): (&Line, _)| {
            (line.text.clone(), Trial { choice: Choice::default(), line: line.clone(), answer })
        };
        let mut found: BTreeMap<String, Trial> = known.iter().zip(self.session.ask(&known)?).map(trial).collect();

        // A whole line is better evidence than a bare mnemonic, and half of a pair assembles only in a whole line.
        let needs_line = |form: &&Form| {
            let is_unlisted_half = !reference[form.encoding].lines.is_empty() && is_other(&form.mnemonic);
            found.contains_key(&*form.mnemonic) || is_unlisted_half
        };
        let elsewhere = reference.targets.iter().rev().flat_map(|other| &other.forms).filter(needs_line);
        let elsewhere = elsewhere.unique_by(|form| (&form.mnemonic, form.encoding)).collect_vec();
        let examples = FormExample::among(&elsewhere, &self.examples(&elsewhere)?);
        found.extend(examples.into_iter().map(|example| (example.form.mnemonic.to_string(), example.trial)));
        Ok(found)
    }

    /// Forms with one list of modifiers in one encoding are alike in this, so the first stands for all.
    pub fn misordered(self, examples: &[FormExample]) -> Result<Vec<Misordered<'_>>> {
        let (mut pairs, mut rows) = (Vec::new(), Vec::new());
        for example in examples.iter().unique_by(|example| (example.form.encoding, &example.form.shape.modifiers)) {
            for pair in example.form.shape.modifier_ids().array_combinations() {
                let Some(choices) = self.in_both_orders(example, pair) else { continue };
                rows.push(choices.iter().filter_map(|choice| self.line(&example.form, choice)).collect());
                pairs.push((example, pair));
            }
        }
        let tried = itertools::izip!(pairs, self.session.ask_rows(&rows)?, rows);
        let misordered = tried.filter_map(|((example, pair), answers, lines)| {
            let ([listed, swapped], [line, _]) = (&answers[..], &lines[..]) else { return None };
            let as_listed = Trial { choice: Choice::default(), line: line.clone(), answer: listed.clone() };
            (swapped.is_accepted() && !listed.is_accepted()).then_some(Misordered { example, pair, as_listed })
        });
        Ok(misordered.collect())
    }

    fn in_both_orders(self, example: &FormExample, pair: [ModifierId; 2]) -> Option<[Choice; 2]> {
        let writer = self.writer(&example.form);
        let set =
            |choice: Choice, modifier| writer.first_spelling(&choice, &Variation::Modifier { modifier, text: None });
        let listed = pair.into_iter().try_fold(example.trial.choice.clone(), set)?;
        let [first, second] = pair.map(|modifier| listed.modifiers.iter().position(|(id, _)| *id == modifier));
        let mut swapped = listed.clone();
        swapped.modifiers.swap(first?, second?);
        Some([listed, swapped])
    }

    /// Tries the operands of each instruction's forms under each suffix that it does not have.
    pub fn missing_variants<'e>(
        self,
        forms: &[&Form],
        examples: &'e [FormExample],
    ) -> Result<Vec<(NewVariant<'e>, Trial)>> {
        let candidates = self.variant_candidates(forms, examples);
        let choices = |new: &NewVariant, attempt, so_far: &Outcome| match so_far.failing() {
            Some(trial) if trial.answer.rejects_mnemonic() => Vec::new(),
            _ if attempt == Attempt::Plain => self.as_variant(new).into_iter().take(1).collect(),
            _ => self.as_variant(new),
        };
        // An instruction with one encoding takes any suffix, prints none, and stays as long.
        let is_new = |NewVariant { sibling, mnemonic, .. }: &NewVariant, _: &_, answer: &Answer| {
            mnemonic_for(self.reference, &sibling.form, answer.printed()).is_some_and(|printed| {
                let has_no_suffix = printed == mnemonic.instruction();
                let has_other_length = answer.code().len() != sibling.trial.answer.code().len();
                *printed == **mnemonic || (has_no_suffix && has_other_length)
            })
        };
        let attempts = [Attempt::Plain, Attempt::OtherSpellings];
        let outcomes = self.search(&candidates, |new| &new.sibling.form, &attempts, choices, is_new)?;
        let found =
            candidates.into_iter().zip(outcomes).filter_map(|(new, outcome)| Some((new, outcome.accepted()?.clone())));
        Ok(found.unique_by(|(new, _)| (new.mnemonic.clone(), new.variant.clone())).collect())
    }

    fn variant_candidates<'e>(self, forms: &[&Form], examples: &'e [FormExample]) -> Vec<NewVariant<'e>> {
        let (reference, knowledge) = (self.reference, self.knowledge);
        let known: FxHashSet<_> =
            forms.iter().map(|form| (form.instruction(), knowledge.variant(reference, form))).collect();
        let is_plain = |form: &Form| {
            let suffix = form.full_suffix(reference);
            form.control(reference).is_none() && !suffix.is_empty() && reference.is_plain_suffix(suffix)
        };
        let siblings = examples.iter().filter(|example| is_plain(&example.form));
        let instructions = siblings.into_group_map_by(|example| example.form.instruction());
        let mut candidates = Vec::new();
        for (instruction, siblings) in instructions.into_iter().ordered_by_key(|(instruction, _)| *instruction) {
            for variant in knowledge.variants.keys().filter(|&variant| !known.contains(&(instruction, variant.clone())))
            {
                // The sibling whose suffix the new one starts with comes first.
                let distance = |suffix| (!variant.suffix.starts_with(suffix), suffix);
                for sibling in siblings.iter().ordered_by_key(|sibling| distance(sibling.form.full_suffix(reference))) {
                    let mnemonic = reference.settings.mnemonic(&format!("{instruction}{}", variant.suffix));
                    candidates.push(NewVariant { sibling, variant: variant.clone(), mnemonic });
                }
            }
        }
        candidates
    }

    /// The sibling's example with each keyword of the variant's control. With no control, it is tried with each
    /// named register in its scalar operands, since a short encoding has fixed lane masks.
    fn as_variant(self, NewVariant { sibling, variant, mnemonic }: &NewVariant) -> Vec<Choice> {
        let (reference, controls) = (self.reference, &self.knowledge.variants[variant]);
        let renamed = Choice { mnemonic: Some(mnemonic.to_string()), ..sibling.trial.choice.clone() };
        if !controls.is_empty() {
            let spellings = |id| self.knowledge.modifiers.spellings(id).iter().map(move |text| (id, text));
            let texts = controls.iter().copied().flat_map(spellings);
            let with = |(id, text): (_, &String)| Choice {
                modifiers: [&renamed.modifiers[..], &[(id, text.clone())]].concat(),
                ..renamed.clone()
            };
            return texts.unique_by(|(_, text)| keyword(text)).map(with).collect();
        }
        let is_scalar = |slot: &usize| {
            self.speller.kind_of(&sibling.form, &renamed, *slot).0.is_some_and(|kind| !reference[kind].per_lane)
        };
        let slots = (0..renamed.picks.len()).filter(is_scalar).collect_vec();
        let is_named = |&kind: &KindId| matches!(reference[kind].spelling, Spelling::Named(_));
        let named = reference.kind_ids().filter(is_named).filter(|_| !slots.is_empty());
        let with = |kind| {
            slots.iter().fold(renamed.clone(), |choice, &slot| choice.with_pick(slot, |pick| pick.kind = Some(kind)))
        };
        [renamed.clone()].into_iter().chain(named.map(with)).collect()
    }
}
