//! Reads the bit fields of layouts.

use super::forms::{BlockLine, lines};
use super::names::Names;
use crate::model::{EncodingId, Field, FieldUse, KindId, Layout, Reference, RegisterCode};
use crate::text::order::{Order, Ordered};
use crate::text::problem::Problem;
use crate::text::wildcard::Wildcard;
use itertools::Itertools;
use rustc_hash::FxHashSet;

const MOST_BITS: u32 = 256;
const MOST_FIELD_BITS: u32 = 32;
/// A field of a descriptor may hold an address.
const MOST_DESCRIPTOR_FIELD_BITS: u32 = 64;
const FIELD_HELP: &str = "a field looks like `OP 30:25 opcode`, `ENC 31 = 0`, `SRC0 8:0 src0 s v+256` or `GLC 14`";

pub fn resolve(names: &Names, reference: &Reference) -> Vec<Layout> {
    let layouts = names.layouts.iter().map(|(key, span, raw)| {
        let scope = names.scope(span.file);
        let mut fields: Vec<Field> = Vec::new();
        let widest = if raw.operands.is_empty() { MOST_FIELD_BITS } else { MOST_DESCRIPTOR_FIELD_BITS };
        for line in lines(&scope, &raw.fields) {
            let fault = |message: String| Problem::new(line.span_of(line.text), message);
            let Some(field) = field(names, &line, widest) else {
                names.report(fault(format!("`{}` is not a field", line.text)).advise(FIELD_HELP));
                continue;
            };
            match fields.iter().find(|other| other.low <= field.high && field.low <= other.high) {
                Some(other) => names.report(fault(format!("{} shares bits with {}", field.name, other.name))),
                None => fields.push(field),
            }
        }
        fields.order_by_key(|field| field.low);
        let unit = reference.settings.unit_bits;
        let bits = fields.last().map_or(0, |field| field.high + 1).next_multiple_of(unit);
        let known = || reference.encodings.iter().map(|encoding| encoding.name.as_str());
        let encodings = raw.encodings.iter().filter_map(|name| {
            let index = known().position(|known| known == name.as_str());
            names.known(index, ("encoding", name, scope.span(name)), known()).map(EncodingId)
        });
        let encodings = encodings.collect();
        let mnemonics = raw.mnemonics.iter().map(|pattern| Wildcard::new(&pattern.to_lowercase())).collect();
        let name = if raw.name.is_empty() { key } else { &raw.name }.to_owned();
        let opcodes = raw.opcodes.iter().map(|(mnemonic, &opcode)| {
            if opcode & !opcode_mask(&fields) != 0 {
                let message = format!("the opcode of {} does not fit the layout", **mnemonic);
                names.fault(scope.span(mnemonic), message, "correct it, or mark its field as in `OP 30:25 opcode`");
            }
            (mnemonic.trim().to_lowercase(), opcode)
        });
        let opcodes = opcodes.collect();
        Layout {
            key: key.to_owned(),
            name,
            bits,
            encodings,
            mnemonics,
            opcodes,
            fields,
            descriptor: Default::default(),
            span,
        }
    });
    layouts.collect()
}

fn opcode_mask(fields: &[Field]) -> u64 {
    let mask = |field: &Field| {
        if let FieldUse::Opcode { shift } = field.holds { (u64::MAX >> (64 - field.width())) << shift } else { 0 }
    };
    fields.iter().fold(0, |all, field| all | mask(field))
}

/// Each opcode must be for a form of the layout's targets.
pub fn check_opcodes(names: &Names, reference: &Reference) {
    for (id, (_, span, raw)) in
        reference.layout_ids().zip(names.layouts.iter()).filter(|(_, (.., raw))| !raw.opcodes.is_empty())
    {
        let targets = reference.targets.iter().filter(|target| target.layouts.contains(&id));
        let known: FxHashSet<&str> =
            targets.flat_map(|target| target.forms.iter()).map(|form| &*form.mnemonic).collect();
        for mnemonic in raw.opcodes.keys().filter(|mnemonic| !known.contains(&*mnemonic.trim().to_lowercase())) {
            names.unknown("mnemonic", mnemonic, span.file.span(mnemonic.range()), known.iter().copied().ordered());
        }
    }
}

fn field(names: &Names, line: &BlockLine, widest: u32) -> Option<Field> {
    let words: Vec<&str> = line.text.split_whitespace().collect();
    let [name, bits, rest @ ..] = words.as_slice() else { return None };
    let (high, low) = bits.split_once(':').unwrap_or((bits, bits));
    let (high, low): (u32, u32) = (high.parse().ok()?, low.parse().ok()?);
    if low > high || high >= MOST_BITS || high - low >= widest {
        return None;
    }
    let holds = match rest {
        [] => FieldUse::Other,
        ["=", values @ ..] if !values.is_empty() => {
            FieldUse::Fixed(values.iter().map(|value| u64::from_str_radix(value, 2)).try_collect().ok()?)
        }
        ["opcode"] => FieldUse::Opcode { shift: 0 },
        ["opcode", shift] => FieldUse::Opcode { shift: shift.parse().ok().filter(|shift| *shift < MOST_FIELD_BITS)? },
        [operands, codes @ ..] if !codes.is_empty() => FieldUse::Register {
            operands: operands.split(',').map(str::to_owned).collect(),
            codes: codes.iter().map(|word| code(names, line, word)).collect::<Option<_>>()?,
        },
        _ => return None,
    };
    Some(Field { name: (*name).to_owned(), high, low, holds })
}

/// `v`, `v+256` or `s/4`.
fn code(names: &Names, line: &BlockLine, word: &str) -> Option<RegisterCode> {
    let (scaled, offset) = word.split_once('+').unwrap_or((word, "0"));
    let (kind, scale) = scaled.split_once('/').unwrap_or((scaled, "1"));
    let kind = KindId(names.find(&names.kinds, kind, line.span_of(kind))?);
    let scale = scale.parse().ok().filter(|scale| *scale > 0)?;
    Some(RegisterCode { kind, scale, offset: offset.parse::<u32>().ok()?.into() })
}
