//! The bit fields of an encoding, and how they decode machine code.

use super::{EncodingId, KindId, LayoutId, Reference, TargetId};
use crate::load::Span;

#[derive(Debug)]
pub struct Layout {
    pub key: String,
    pub name: String,
    pub bits: u32,
    /// Any, if empty.
    pub encodings: Vec<EncodingId>,
    /// From the lowest bit up.
    pub fields: Vec<Field>,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Field {
    pub name: String,
    pub high: u32,
    pub low: u32,
    pub holds: FieldUse,
}

#[derive(Debug, Clone, PartialEq)]
pub enum FieldUse {
    /// Bits that mark the encoding: one of these values.
    Fixed(Vec<u64>),
    /// Bits of the opcode, from this one up.
    Opcode {
        shift: u32,
    },
    /// Register `n` of a kind is stored as `n / scale + offset`, in an operand with one of these names.
    Register {
        operands: Vec<String>,
        codes: Vec<(KindId, u64, u64)>,
    },
    Other,
}

impl Field {
    pub fn width(&self) -> u32 {
        self.high - self.low + 1
    }

    /// Its value in little-endian machine code.
    pub fn read(&self, bytes: &[u8]) -> u64 {
        let bit = |index: u32| bytes.get(index as usize / 8).map_or(0, |byte| u64::from(byte >> (index % 8) & 1));
        (self.low..=self.high).rev().fold(0, |value, index| value << 1 | bit(index))
    }
}

impl Layout {
    /// How many fixed bits agree with the machine code; none if any disagrees.
    fn fit(&self, bytes: &[u8]) -> Option<u32> {
        let mut agreeing = 0;
        for field in &self.fields {
            if let FieldUse::Fixed(values) = &field.holds {
                agreeing += values.contains(&field.read(bytes)).then_some(field.width())?;
            }
        }
        (self.bits as usize <= bytes.len() * 8).then_some(agreeing)
    }

    pub fn opcode(&self, bytes: &[u8]) -> Option<u64> {
        let parts = self.fields.iter().filter_map(|field| match field.holds {
            FieldUse::Opcode { shift } => Some(field.read(bytes) << shift),
            _ => None,
        });
        parts.reduce(|all, part| all | part)
    }
}

impl Reference {
    /// The target's layout with the most fixed bits that agree with the machine code.
    pub fn layout_of(&self, target: TargetId, encoding: EncodingId, bytes: &[u8]) -> Option<LayoutId> {
        let open = self[target]
            .layouts
            .iter()
            .filter(|&&id| self[id].encodings.is_empty() || self[id].encodings.contains(&encoding));
        let fits = open.filter_map(|&id| Some((self[id].fit(bytes)?, self[id].bits, id)));
        fits.max().map(|(.., id)| id)
    }
}
