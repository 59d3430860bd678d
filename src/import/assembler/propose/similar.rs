//! First forms for what the project has never seen: a similar instruction's shape, changed to agree
//! with disassembly.

use super::candidates::{Limit, Queue, SHORT_SUFFIX, select};
use super::observed::{Observed, REPLACEMENT_COST, starts_optional};
use crate::import::assembler::counterexamples::{self, Gap};
use crate::import::assembler::discover::Discoveries;
use crate::import::assembler::draft::Draft;
use crate::import::assembler::inferred::{Inferred, InferredForm, Origin};
use crate::import::assembler::sample::{Sample, needed_for_longest, shared_bits};
use crate::model::{Condition, EncodingId, Form, Mnemonic, Shape};
use crate::text::order::Ordered;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// How many models are tried in each pass. What one pass infers is a better model for the next.
const MODELS_TRIED: [usize; 3] = [4, 8, 32];
/// Two encodings differ within this many leading bits.
const ENCODING_BITS: u32 = 9;
/// Added to the likeness of names, which is from 0 to 3.
const SAME_ENCODING_BONUS: f64 = 0.4;

/// A form that could be a model, with its machine code if this GPU has it.
struct Model<'d> {
    form: &'d Form,
    code: Option<&'d [u8]>,
    words: BTreeSet<&'d str>,
}

/// Gives a form to each mnemonic that lacks one, and to each number of operands that its forms lack.
pub fn new_instructions(draft: &mut Draft, found: &Discoveries, inferred: &mut Inferred) -> Result<()> {
    let mut open = lacking_forms(draft, found, inferred)?;
    // A form that lacks the operand which a modifier brings starts anew.
    let lacks_operand = |inferred_form: &mut InferredForm| {
        !starts_optional(draft, &inferred_form.form.shape)
            && open.iter().any(|new| new.optional.is_some() && new.mnemonic == *inferred_form.form.mnemonic)
    };
    let mut set_aside = inferred.forms.extract_if(.., lacks_operand).collect_vec();
    for most in MODELS_TRIED {
        let all = models(draft, &inferred.forms);
        let best: Vec<Vec<Form>> = open.par_iter().map(|observed| best_models(draft, &all, observed, most)).collect();
        // Only the last pass tries a shape that follows no model.
        let fallback = inferred.forms.first().map(|first| &first.form).filter(|_| Some(&most) == MODELS_TRIED.last());
        let queues =
            open.iter().zip(best).flat_map(|(observed, models)| queues(draft, found, observed, &models, fallback));
        let queues = queues.collect();
        let before = inferred.forms.len();
        select(draft, inferred, queues, Limit::OnePerOperandCount)?;
        let is_done =
            |observed: &Observed| inferred.forms[before..].iter().any(|added| describes(draft, added, observed));
        open.retain(|observed| !is_done(observed) && !inferred.aliases.contains_key(&observed.mnemonic));
    }
    set_aside.retain(|old| inferred.forms.iter().all(|new| new.form.mnemonic != old.form.mnemonic));
    inferred.forms.extend(set_aside);
    Ok(())
}

fn describes(draft: &Draft, form: &InferredForm, observed: &Observed) -> bool {
    let (mnemonic, place) = form.printed_as(draft);
    without_short_suffix(mnemonic) == observed.mnemonic
        && observed.sample.is_none_or(|sample| {
            (sample.pair_place(), sample.printed.operands.len()) == (place, form.form.shape.slots.len())
        })
}

/// The short encoding is the one that needs no suffix.
pub fn without_short_suffix(mnemonic: &str) -> &str {
    mnemonic.strip_suffix(SHORT_SUFFIX).unwrap_or(mnemonic)
}

fn lacking_forms<'f>(draft: &Draft, found: &'f Discoveries, inferred: &Inferred) -> Result<Vec<Observed<'f>>> {
    // Until a form is probed, it may yet turn out to describe the line.
    let unprobed = inferred.forms.iter().filter(|inferred_form| inferred_form.probed.is_none());
    let unprobed: BTreeSet<&str> = unprobed.map(|inferred_form| inferred_form.form.instruction()).collect();
    let counterexamples = counterexamples::find(draft, found, &inferred.forms)?.into_iter();
    let formless = counterexamples.filter(|counterexample| matches!(counterexample.gap, Gap::Form { .. }));
    let mut samples = formless.map(|counterexample| counterexample.sample).collect_vec();
    let is_plain = |mnemonic: &Mnemonic| draft.is_plain_suffix(mnemonic.suffix());
    samples.retain(|Sample { printed, .. }| {
        is_plain(&printed.mnemonic) && !unprobed.contains(printed.mnemonic.instruction())
    });
    // A line may fail to assemble for the registers that it happens to have, as a pair often does.
    let mut unconfirmed = found.formless_names(inferred);
    unconfirmed.retain(|name| !samples.iter().any(|sample| sample.printed.mnemonic.instruction() == name));
    let others = found.samples.iter().filter(|(name, _)| is_plain(name) && unconfirmed.contains(name.instruction()));
    samples.extend(others.flat_map(|(_, samples)| samples));

    let mut all: Vec<Observed> = Vec::new();
    let groups = samples.into_iter().into_group_map_by(|sample| (&sample.printed.mnemonic, sample.pair_place()));
    for ((mnemonic, place), samples) in groups.into_iter().ordered_by_key(|(key, _)| *key) {
        // An instruction's other encodings follow from its first.
        let name = mnemonic.instruction();
        if place.is_some() || all.last().is_none_or(|last| draft.settings.instruction(&last.mnemonic) != name) {
            unconfirmed.remove(name);
            all.push(observe(draft, found, samples));
        }
    }
    all.extend(unconfirmed.iter().map(|name| Observed::new(draft, name, &[], None)));
    Ok(all)
}

/// From the samples with the most operands. If a modifier brings an operand, those that have it count too.
fn observe<'f>(draft: &Draft, found: &'f Discoveries, mut samples: Vec<&'f Sample>) -> Observed<'f> {
    let first = samples[0];
    let all =
        found.samples_of(&first.printed.mnemonic).iter().filter(|sample| sample.pair_place() == first.pair_place());
    let needed = needed_for_longest(all.clone());
    let optional = draft.tag_ids().find_map(|tag| match &draft[tag].present_with {
        Some(Condition::Modifier(wanted)) if needed.contains(wanted) => Some((tag, wanted)),
        _ => None,
    });
    let is_short = |sample: &Sample| optional.is_some_and(|(_, wanted)| !sample.conditions().contains(wanted));
    let most = samples.iter().map(|sample| sample.printed.operands.len() + usize::from(is_short(sample))).max();
    if optional.is_some() {
        samples = all.collect();
    }
    samples.retain(|sample| Some(sample.printed.operands.len()) == most && !is_short(sample));
    Observed::new(draft, without_short_suffix(&first.printed.mnemonic), &samples, optional.map(|(tag, _)| tag))
}

/// The plain forms of this GPU, and then those of other targets.
fn models<'d>(draft: &'d Draft, forms: &'d [InferredForm]) -> Vec<Model<'d>> {
    let others = draft.neighbours().flat_map(|target| &target.forms).map(|form| (form, None));
    let all = forms.iter().map(|inferred| (&inferred.form, Some(inferred.example.code()))).chain(others);
    all.filter(|(form, _)| form.is_plain(draft))
        .unique_by(|(form, _)| (&form.mnemonic, &draft[form.encoding].lines, form.shape.slots.len()))
        .map(|(form, code)| Model { form, code, words: form.instruction().split('_').collect() })
        .collect()
}

/// Ranked by how alike the names are, whether the encoding is the same, and how much the operands must change.
fn best_models(draft: &Draft, models: &[Model], observed: &Observed, most: usize) -> Vec<Form> {
    let name = draft.settings.instruction(&observed.mnemonic);
    let words: BTreeSet<&str> = name.split('_').collect();
    let nearness = |model: &&Model| Some(shared_bits(model.code?, observed.sample?.answer.code()).min(ENCODING_BITS));
    let encoding =
        models.iter().max_by_key(nearness).filter(|model| nearness(model).is_some()).map(|model| model.form.encoding);
    let scored = models.iter().filter_map(|Model { form, words: theirs, .. }| {
        let (other, shared) = (form.instruction(), words.intersection(theirs).count() as f64);
        let bonus = if encoding == Some(form.encoding) { SAME_ENCODING_BONUS } else { 0.0 };
        let cost = (shared + bonus > 0.0).then(|| observed.cost(draft, &form.shape))??;
        let spelling = strsim::jaro_winkler(name, other) + strsim::normalized_levenshtein(name, other);
        Some((spelling + shared / words.union(theirs).count() as f64 + bonus - cost, *form))
    });
    let ranked = scored.ordered_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, form)| form);
    // An instruction may have lost its first operand, as compares that write only `exec` did.
    let namesakes = models.iter().filter(|model| model.code.is_none() && *model.form.mnemonic == observed.mnemonic);
    let shortened = namesakes.filter(|_| observed.sample.is_some()).filter_map(|Model { form, .. }| {
        let shape = Shape { slots: form.shape.slots.get(1..)?.to_vec(), ..Shape::clone(&form.shape) };
        (observed.cost(draft, &shape)? < REPLACEMENT_COST).then(|| form.with(form.mnemonic.clone(), shape))
    });
    shortened.chain(ranked.unique_by(|form| (&form.shape, form.encoding)).take(most).cloned()).collect()
}

/// One queue or, for half of a pair, one for each section that holds halves.
fn queues(
    draft: &mut Draft,
    found: &Discoveries,
    observed: &Observed,
    models: &[Form],
    fallback: Option<&Form>,
) -> Vec<Queue> {
    let (mnemonic, mut queue) = (draft.settings.mnemonic(&observed.mnemonic), Queue::new());
    for model in models {
        for shape in observed.shapes_after(draft, found, &model.shape).into_iter().flatten() {
            queue.push_back((model.with(mnemonic.clone(), shape), Origin::Guess(Some(model.mnemonic.clone()))));
        }
    }
    if let Some(any) = fallback.map(|any| models.first().unwrap_or(any)) {
        queue.extend(observed.new_shape(draft).map(|shape| (any.with(mnemonic, shape), Origin::Guess(None))));
    }
    let is_pair = |id: &EncodingId| !draft[*id].lines.is_empty();
    if observed.sample.is_none_or(|sample| sample.printed.half.is_none()) {
        queue.retain(|(form, _)| !is_pair(&form.encoding));
        return vec![queue];
    }
    let moved =
        |encoding| queue.iter().map(|(form, origin)| (Form { encoding, ..form.clone() }, origin.clone())).collect();
    draft.encoding_ids().filter(is_pair).map(moved).collect()
}
