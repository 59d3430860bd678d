//! First forms for instructions that the project has never seen: a similar instruction's shape, with
//! the sizes that disassembly shows.

use super::draft::{Draft, Source, reshaped};
use super::seed::{Queue, settle};
use super::sweep::shared_bits;
use crate::model::*;
use crate::verify::Answer;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

const MODELS_TRIED: usize = 8;
/// Two encodings differ within this many leading bits.
const ENCODING_BITS: u32 = 9;

/// An operand in disassembly: its kind and size, unless it is a number or some other word.
type Token = Option<(KindId, u32)>;

pub fn new_instructions(draft: &mut Draft) -> Result<()> {
    // What is inferred in one pass is a better model for the rest in the next.
    for is_last in [false, false, true] {
        let wanted = wanted(draft, is_last);
        let candidates = candidates(draft);
        let models: Vec<Vec<Form>> =
            wanted.par_iter().map(|(mnemonic, sample)| models(draft, &candidates, mnemonic, sample.as_ref())).collect();
        let queues = wanted
            .iter()
            .zip(models)
            .map(|((mnemonic, sample), models)| queue(draft, mnemonic, sample.as_ref(), &models, is_last))
            .collect();
        settle(draft, queues)?;
    }
    for (name, _) in wanted(draft, true) {
        if !draft.forms.iter().any(|settled| draft.instruction(&settled.form.mnemonic) == draft.instruction(&name)) {
            draft.doubt("No operands were found, so it has no form", &name);
        }
    }
    Ok(())
}

/// Each mnemonic that still lacks a form, with its most telling disassembly.
fn wanted(draft: &Draft, with_unsampled: bool) -> Vec<(String, Option<Answer>)> {
    let reference = &draft.reference;
    let settled: FxHashSet<&str> =
        draft.forms.iter().map(|settled| draft.instruction(&settled.form.mnemonic)).collect();
    let open = draft.names.iter().filter(|name| !settled.contains(name.as_str()) && !draft.aliases.contains_key(*name));
    let plain_suffixes =
        reference.encodings.iter().map(|encoding| encoding.suffix.as_str()).chain([""]).sorted().dedup().collect_vec();
    let with_sample = open.filter_map(|name| {
        let mut samples =
            plain_suffixes.iter().filter_map(|suffix| draft.samples.get_key_value(&format!("{name}{suffix}")));
        let Some((printed, samples)) = samples.next() else { return with_unsampled.then(|| (name.clone(), None)) };
        let worth = |sample: &&Answer| {
            (
                !sample.printed().contains("/*"),
                tokens(reference, sample).iter().flatten().count(),
                std::cmp::Reverse(sample.printed().len()),
            )
        };
        Some((printed.strip_suffix("_e32").unwrap_or(printed).to_owned(), samples.iter().max_by_key(worth).cloned()))
    });
    with_sample.collect()
}

/// The plain forms of this GPU, with their machine code, and then those of other targets.
fn candidates<'d>(draft: &'d Draft) -> Vec<(&'d Form, Option<&'d [u8]>)> {
    let own = draft.forms.iter().map(|settled| (&settled.form, settled.example.bytes()));
    let others = draft.neighbours().into_iter().flat_map(|id| &draft.reference[id].forms).map(|form| (form, None));
    let is_plain = |form: &Form| ["", "_e64"].contains(&draft.reference.split(&form.mnemonic).1);
    own.chain(others)
        .filter(|(form, _)| is_plain(form))
        .unique_by(|(form, _)| (&form.mnemonic, &draft.reference[form.encoding].lines))
        .collect()
}

fn models(draft: &Draft, candidates: &[(&Form, Option<&[u8]>)], mnemonic: &str, sample: Option<&Answer>) -> Vec<Form> {
    let family = |mnemonic: &str| mnemonic.split('_').next().map(str::to_owned);
    let code = sample.and_then(Answer::bytes);
    let nearness = |own: Option<&[u8]>| own.zip(code).map(|(own, code)| shared_bits(own, code).min(ENCODING_BITS));
    let kin = candidates.iter().filter(|(form, _)| family(&form.mnemonic) == family(mnemonic)).collect_vec();
    let nearest = kin.iter().max_by_key(|(_, own)| nearness(*own)).filter(|(_, own)| nearness(*own).is_some());
    let count = sample.map(|sample| tokens(&draft.reference, sample).len());
    let score = |form: &Form| {
        let fits = count.is_none_or(|count| {
            form.shape.slots.len() - usize::from(starts_optional(draft, form)) <= count
                && count <= form.shape.slots.len()
        });
        let is_same_encoding = nearest.is_none_or(|(near, _)| near.encoding == form.encoding)
            || !draft.reference[form.encoding].lines.is_empty();
        let likeness = strsim::jaro_winkler(draft.instruction(&form.mnemonic), draft.instruction(mnemonic))
            + strsim::normalized_levenshtein(draft.instruction(&form.mnemonic), draft.instruction(mnemonic));
        (fits, ((likeness + if is_same_encoding { 0.4 } else { 0.0 }) * 1e6) as u32)
    };
    let ranked = kin.iter().map(|(form, _)| *form).sorted_by_cached_key(|form| std::cmp::Reverse(score(form)));
    ranked.unique_by(|form| (&form.shape, form.encoding)).take(MODELS_TRIED).cloned().collect()
}

/// Disassembly may lack the operand that a returning atomic starts with.
fn starts_optional(draft: &Draft, form: &Form) -> bool {
    form.shape
        .slots
        .first()
        .is_some_and(|slot| slot.tags.iter().any(|used| draft.reference[used.tag].present_with.is_some()))
}

fn queue(draft: &mut Draft, mnemonic: &str, sample: Option<&Answer>, models: &[Form], is_last: bool) -> Queue {
    let tokens = sample.map(|sample| tokens(&draft.reference, sample));
    let mut queue = Queue::new();
    let mut add = |model: &Form, shape: Shape, is_modelled: bool| {
        queue.push_back((reshaped(model, mnemonic, shape), Source::Guess(is_modelled.then(|| model.mnemonic.clone()))));
    };
    for model in models {
        let mut shape = Shape::clone(&model.shape);
        // The assembler says nothing of types, and the model's may not be this instruction's.
        for slot in &mut shape.slots {
            slot.tags.retain(|used| draft.reference[used.tag].values.is_empty());
        }
        match &tokens {
            Some(tokens) => resized(draft, &shape, tokens).into_iter().for_each(|shape| add(model, shape, true)),
            None => longer(draft, shape).into_iter().for_each(|shape| add(model, shape, true)),
        }
    }
    if let Some((model, tokens)) = models.first().zip(tokens).filter(|_| is_last) {
        let slots = tokens
            .iter()
            .enumerate()
            .map(|(index, token)| invented(draft, index, *token))
            .collect::<Option<Vec<Slot>>>();
        slots
            .into_iter()
            .for_each(|slots| add(model, Shape { slots, modifiers: model.shape.modifiers.clone() }, false));
    }
    queue
}

/// The shape with the sizes of the tokens. Where one operand is not among them, with each likely size.
fn resized(draft: &mut Draft, shape: &Shape, tokens: &[Token]) -> Vec<Shape> {
    let Some(skipped @ 0..=1) = shape.slots.len().checked_sub(tokens.len()) else { return Vec::new() };
    let mut shape = shape.clone();
    for (slot, token) in shape.slots[skipped..].iter_mut().zip(tokens) {
        let Some((kind, bits)) = *token else { continue };
        let operand = &draft.reference[slot.operand];
        if operand.kinds.is_empty() {
            return Vec::new();
        }
        let has_fixed_size = operand.bits.len() == 1
            && operand.cases.iter().all(|case| {
                case.per_bit.is_none() && (case.bits.is_none() || matches!(case.when[..], [Condition::Mode(_)]))
            });
        // A half register may be all that the operand takes.
        let needs_kind = draft.reference[kind].mode.is_some();
        draft.change_operand(slot, |operand| {
            if has_fixed_size && operand.bits != [bits] {
                operand.bits = vec![bits];
                operand.cases.retain(|case| case.bits.is_none());
            }
            operand.kinds.extend(needs_kind.then_some(kind));
        });
    }
    let mut shapes = vec![shape.clone()];
    for bits in tokens
        .iter()
        .flatten()
        .flat_map(|(_, bits)| [*bits, bits / 2])
        .filter(|bits| skipped == 1 && *bits >= 32)
        .unique()
    {
        draft.change_operand(&mut shape.slots[0], |operand| operand.bits = vec![bits]);
        shapes.push(shape.clone());
    }
    // Half registers go together, so they are also tried in place of whole ones.
    let mut halves = shapes[0].clone();
    for (slot, (kind, _)) in
        halves.slots[skipped..].iter_mut().zip(tokens).filter_map(|(slot, token)| Some((slot, (*token)?)))
    {
        if draft.reference[kind].mode.is_some() {
            draft.change_operand(slot, |operand| operand.kinds = vec![kind]);
        }
    }
    shapes.push(halves);
    shapes.into_iter().unique().collect()
}

/// The shape, and the same with the two scales that a prefix adds.
fn longer(draft: &mut Draft, shape: Shape) -> Vec<Shape> {
    let vector = draft.reference.kind_ids().find(|&kind| draft.reference[kind].key == "v");
    let scaled = [32, 64].into_iter().filter_map(|bits| {
        let mut shape = shape.clone();
        for _ in 0..2 {
            shape.slots.push(invented(draft, shape.slots.len().max(1), Some((vector?, bits)))?);
        }
        Some(shape)
    });
    let scaled = scaled.collect_vec();
    [vec![shape], scaled].concat()
}

/// An operand that no model has: the first is taken for the output.
fn invented(draft: &mut Draft, index: usize, token: Token) -> Option<Slot> {
    let is_scalar = token.is_some_and(|(kind, _)| !draft.reference[kind].together);
    let name = match (token, index, is_scalar) {
        (None, ..) => "imm16",
        (_, 0, true) => "sdst",
        (_, 0, false) => "vdst",
        (_, _, true) => "ssrc",
        (_, _, false) => "vsrc",
    };
    let shown = if name.ends_with("src") { format!("{name}{}", index - 1) } else { name.to_owned() };
    let mut slot = Slot { name: shown, operand: draft.usual_operand(name)?, tags: Vec::new() };
    if let Some((kind, bits)) = token {
        draft.change_operand(&mut slot, |operand| {
            (operand.bits, operand.kinds, operand.cases) = (vec![bits], vec![kind], Vec::new())
        });
    }
    Some(slot)
}

fn tokens(reference: &Reference, sample: &Answer) -> Vec<Token> {
    let operands = sample.printed().split_once(' ').map_or("", |(_, operands)| operands);
    let mut depth = 0;
    let is_between = move |c: char| {
        depth += i32::from(c == '[' || c == '(') - i32::from(c == ']' || c == ')');
        c == ',' && depth == 0
    };
    let words = operands
        .split(is_between)
        .filter_map(|operand| operand.trim().split([' ', '/']).next())
        .filter(|word| !word.is_empty());
    // With no operands, the first word is a modifier.
    let words = words.filter(|word| !word.contains(':') || word.contains('['));
    words.map(|word| token(reference, word.trim_matches(['-', '|']))).collect()
}

fn token(reference: &Reference, word: &str) -> Token {
    let unit = reference.settings.unit_bits;
    let numbers: Vec<u32> =
        word.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect();
    let word = word.replace(".h", ".l");
    reference.kind_ids().find_map(|id| match (&reference[id].spelling, &numbers[..]) {
        (Spelling::Registers { single, .. }, [only]) => {
            (single.replace("{n}", &only.to_string()) == word).then_some((id, unit))
        }
        (Spelling::Registers { tuple: Some(tuple), .. }, [first, last]) if first <= last => {
            (tuple.replace("{n}", &first.to_string()).replace("{last}", &last.to_string()) == word)
                .then_some((id, (last - first + 1) * unit))
        }
        (Spelling::Named(named), _) => {
            named.iter().find(|(_, names)| names.contains(&word)).map(|(bits, _)| (id, *bits))
        }
        _ => None,
    })
}
