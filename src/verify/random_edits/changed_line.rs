//! Shows that an edit changes which lines are legal. It is told which forms changed, as `verify` is not, and
//! tries far more lines on those.

use crate::asm::write::near_misses::LegalLine;
use crate::asm::write::{Attempt, ExampleAttempt, FormWriter, Line, ModifierTable, Speller, Variation};
use crate::asm::{Judge, Verdict};
use crate::model::{Reference, TargetId};
use fastrand::Rng;
use itertools::Itertools;

const MOST_FORMS: usize = 20;
const NEAR_MISSES: usize = 500;

/// The smallest target on which the two judge a line differently, and that line.
pub fn find(old: &Reference, new: &Reference, mut random: Rng) -> Option<(TargetId, String)> {
    let tables = [old, new].map(|reference| ModifierTable::of_forms(reference, reference.distinct_forms()));
    old.target_ids().sorted_by_key(|&target| old[target].forms.len()).find_map(|target| {
        let changed =
            old.all_facts(target).zip(new.all_facts(target)).positions(|(a, b)| a.fingerprint != b.fingerprint);
        let (changed, gpu) = (random.choose_multiple(changed, MOST_FORMS), &old[target].processors[0]);
        let judges = changed.first().map(|_| [old, new].map(|reference| Judge::new(reference, target, gpu, &[])))?;
        let differs = |line: &Line| {
            let [old, new] = judges.each_ref().map(|judge| judge.under(&line.features));
            matches!(
                (old.judge(&line.text), new.judge(&line.text)),
                (Verdict::Legal(_), Verdict::Illegal(_)) | (Verdict::Illegal(_), Verdict::Legal(_))
            )
        };
        let sides = changed.into_iter().cartesian_product(judges.iter().zip(&tables));
        let mut lines = sides.flat_map(|(form, (judge, modifiers))| lines_of(judge, modifiers, form, &mut random));
        Some((target, lines.find(differs)?.text))
    })
}

fn lines_of(judge: &Judge, modifiers: &ModifierTable, index: usize, random: &mut Rng) -> Vec<Line> {
    let (speller, form) =
        (Speller { reference: judge.reference, target: judge.target, gpu: judge.gpu }, judge.form(index));
    let writer = FormWriter { speller, modifiers, form };
    let mut candidates = ExampleAttempt::ALL.into_iter().flat_map(|attempt| writer.examples(attempt));
    let example = candidates.find_map(|choice| {
        let line = speller.spell(form, &choice)?.line;
        let is_legal = matches!(judge.under(&line.features).judge(&line.text), Verdict::Legal(_));
        is_legal.then_some((choice, line))
    });
    let Some((example, Line { text, features })) = example else { return Vec::new() };
    let of_operands = writer.slots().flat_map(|slot| Variation::listed_for(writer, &example, slot));
    let of_modifiers = form.shape.modifier_ids().map(|modifier| Variation::Modifier { modifier, text: None });
    let varied = of_operands
        .chain(of_modifiers)
        .flat_map(|variation| writer.showing(&example, &variation, Attempt::OtherSpellings));
    let rules = judge.reference.facts(judge.target, index).rules.iter();
    let choices = varied.chain(rules.flat_map(|rule| writer.against_rule(&example, rule)));
    let mut lines = choices.filter_map(|choice| Some(speller.spell(form, &choice)?.line)).collect_vec();
    let judge = &judge.under(&features);
    if let Verdict::Legal(halves) = judge.judge(&text) {
        let legal = LegalLine { judge, modifiers, text: &text, halves: &halves };
        let texts = [text.clone()].into_iter().chain(legal.past_ranges(|_| true));
        lines.extend(
            texts.chain((0..NEAR_MISSES).map(|_| legal.near_miss(random))).map(|text| Line::new(text, &features)),
        );
    }
    lines
}
