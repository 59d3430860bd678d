//! Finds a GPU's mnemonics: by disassembling every opcode, and by trying names.

use super::draft::Draft;
use crate::verify::spell::Line;
use crate::verify::{Answer, Machine};
use anyhow::Result;
use itertools::Itertools;

/// The assembler takes these too, though they are not for people.
const INTERNAL_MARKS: [&str; 3] = ["_t16", "_fake16", "_pseudo"];
/// Instructions that are a prefix and another instruction, which no sweep of one opcode reaches.
const PREFIXED: [(&str, &str); 3] =
    [("v_mfma_", "v_mfma_scale_"), ("v_wmma_", "v_wmma_scale_"), ("v_wmma_", "v_wmma_scale16_")];
const MOST_OPCODE_BITS: u32 = 11;
const FILLS_PER_ENCODING: usize = 12;
/// The lowest bit at which the opcode of a long encoding starts.
const MEMORY_OPCODE_LOW: u32 = 12;
const CODE_BYTES: usize = 12;

pub fn find_names(draft: &mut Draft) -> Result<()> {
    let codes = leading_halves().chain(opcode_fields(draft)).unique().collect_vec();
    let reference = &draft.reference;
    let modes = reference[draft.id].modes.iter().map(|&mode| reference[mode].features.clone()).collect_vec();
    // Some instructions exist only in a mode that a kind of operand needs.
    let kind_modes =
        reference.kinds.iter().filter_map(|kind| kind.mode).filter(|mode| reference[draft.id].modes.contains(mode));
    let features = kind_modes.unique().map(|mode| &reference[mode].features).join(",");
    let decoded =
        draft.session.assembler.disassemble(Machine { gpu: draft.session.gpu, features: &features }, &codes)?;
    for answer in decoded.into_iter().flatten() {
        for half in answer.printed().split(" :: ") {
            let mnemonic = half.split(' ').next().unwrap_or(half).to_owned();
            let sample =
                Answer::Accepted { printed: half.to_owned(), bytes: answer.bytes().unwrap_or_default().to_vec() };
            draft.samples.entry(mnemonic).or_default().push(sample);
        }
    }
    draft.samples.retain(|mnemonic, _| is_public(mnemonic));
    draft.names.extend(draft.samples.keys().map(|mnemonic| draft.reference.split(mnemonic).0.to_owned()));

    let prefixed = PREFIXED.iter().flat_map(|(plain, longer)| {
        draft.names.iter().filter_map(move |name| Some(format!("{longer}{}", name.strip_prefix(plain)?)))
    });
    let guessed = prefixed.chain(draft.knowledge.names.keys().cloned()).collect_vec();
    try_names(draft, &guessed, &modes)?;
    let suggested = near_names(draft)?;
    try_names(draft, &suggested, &modes)
}

fn is_public(mnemonic: &str) -> bool {
    !INTERNAL_MARKS.iter().any(|mark| mnemonic.contains(mark))
}

fn try_names(draft: &mut Draft, names: &[String], modes: &[String]) -> Result<()> {
    let names = names.iter().map(String::as_str).filter(|name| is_public(name)).collect_vec();
    let known = draft.session.known_mnemonics(&names, &modes.iter().map(String::as_str).collect_vec())?;
    draft.names.extend(known.into_iter().map(|(line, _)| line.text));
    Ok(())
}

/// No disassembly shows an alias, but the assembler suggests those that are a letter from a name.
fn near_names(draft: &mut Draft) -> Result<Vec<String>> {
    let is_new = |name: &&String| {
        !draft.knowledge.names.contains_key(*name)
            || !draft.forms.iter().any(|settled| *settled.form.mnemonic == ***name)
    };
    let lines = draft
        .names
        .iter()
        .filter(is_new)
        .map(|name| Line { text: format!("{name}q"), features: String::new() })
        .collect_vec();
    let answers = draft.session.ask(&lines.iter().collect_vec())?;
    Ok(answers.iter().flat_map(|answer| answer.suggestions()).map(str::to_owned).unique().collect())
}

/// Every upper half of the first word, which reaches encodings that no known form has.
fn leading_halves() -> impl Iterator<Item = Vec<u8>> {
    // Where the first bit is clear, the opcode ends above bit 17.
    let halves = (0..=u16::MAX).filter(|half| half >> 15 == 1 || half % 2 == 0);
    halves.map(|half| padded(&(u32::from(half) << 16).to_le_bytes()))
}

fn padded(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().chain(std::iter::repeat(0)).take(CODE_BYTES.max(bytes.len())).collect()
}

fn first_word(bytes: &[u8]) -> u32 {
    bytes.first_chunk().map_or(0, |word| u32::from_le_bytes(*word))
}

/// Every value of each known encoding's opcode field, with the other fields as its examples fill
/// them. The field is where examples with the same operands differ.
fn opcode_fields(draft: &Draft) -> Vec<Vec<u8>> {
    let plain =
        draft.forms.iter().filter(|settled| ["", "_e64"].contains(&draft.reference.split(&settled.form.mnemonic).1));
    let mut codes = Vec::new();
    for (_, forms) in
        plain.into_group_map_by(|settled| settled.form.encoding).into_iter().sorted_by_key(|(encoding, _)| *encoding)
    {
        let examples = forms.iter().filter_map(|settled| {
            let (mnemonic, operands) =
                settled.example.printed().split_once(' ').unwrap_or((settled.example.printed(), ""));
            Some(((mnemonic.split('_').next(), operands), settled.example.bytes()?))
        });
        let alike = examples
            .into_group_map()
            .into_iter()
            .sorted_by_key(|(text, codes)| (std::cmp::Reverse(codes.len()), *text))
            .collect_vec();
        let differences =
            alike.iter().flat_map(|(_, codes)| codes.iter().map(|code| first_word(code) ^ first_word(codes[0])));
        let varying = differences
            .filter(|bits| bits.checked_shr(bits.trailing_zeros()).is_some_and(|bits| bits >> MOST_OPCODE_BITS == 0))
            .fold(0, |all, bits| all | bits);
        if varying == 0 {
            continue;
        }
        let low = varying.trailing_zeros();
        // New opcodes may use a bit that no known one does.
        let width = (33 - varying.leading_zeros() - low).clamp(8, MOST_OPCODE_BITS).min(32 - low);
        let by_length = alike
            .iter()
            .unique_by(|((family, operands), _)| (*family, operands.matches(',').count(), operands.is_empty()));
        let fills =
            by_length.chain(&alike).map(|(_, examples)| examples[0]).unique().take(FILLS_PER_ENCODING).collect_vec();
        codes.extend(sweep_field(&fills, low, width));
        // Few examples may have the same operands, and then the field's low bits do not show.
        if (MEMORY_OPCODE_LOW + 1..17).contains(&low) {
            codes.extend(sweep_field(&fills[..fills.len().min(2)], MEMORY_OPCODE_LOW, 9));
        }
    }
    codes
}

/// How many leading bits of the first word two pieces of machine code share.
pub fn shared_bits(a: &[u8], b: &[u8]) -> u32 {
    (first_word(a) ^ first_word(b)).leading_zeros()
}

fn sweep_field(fills: &[&[u8]], low: u32, width: u32) -> Vec<Vec<u8>> {
    let mask: u32 = ((1 << width) - 1) << low;
    // An operand that an instruction lacks must be zero, in the first word or after it.
    let bases = fills.iter().flat_map(|fill| {
        let word = first_word(fill) & !mask;
        [(word, padded(fill)), (word, padded(&[])), (word >> low << low, padded(&[]))]
    });
    let codes = bases.unique().cartesian_product(0..1 << width);
    codes.map(|((word, rest), opcode)| [&(word | opcode << low).to_le_bytes(), &rest[4..]].concat()).collect()
}
