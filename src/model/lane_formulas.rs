//! A lane map in plain arithmetic. Division rounds down.

use super::{MapBit, Placement};
use crate::text::order::Ordered;
use crate::text::words::{and_list, count, or_list};
use itertools::Itertools;

#[derive(Debug, serde::Serialize)]
pub struct Formulas {
    /// Such as `A[i][k]`.
    pub element: String,
    /// "32 × 8, 16 bits each".
    pub size: String,
    /// Equations for an element's lane, register and lowest bit.
    pub place: Vec<String>,
    /// Equations for the indexes of the element in a lane's slot.
    pub contents: Vec<String>,
    /// Sentences on copies, and on lanes and slots that hold nothing.
    pub remarks: Vec<String>,
}

/// One bit of a number that a formula reads.
#[derive(Clone, Copy)]
struct Source<'a> {
    name: &'a str,
    bit: u32,
    /// How many bits that number has.
    width: u32,
}

/// The number that has these bits from the lowest up, times a factor. A run of one number's bits is one term.
fn sum(bits: &[Option<Source>], factor: u32) -> String {
    let placed = bits.iter().enumerate().filter_map(|(place, source)| Some((place, (*source)?))).collect_vec();
    let runs = placed
        .chunk_by(|(place, low), (next, high)| (place + 1, low.name, low.bit + 1) == (*next, high.name, high.bit));
    let terms = runs.map(|run| {
        let ((place, Source { name, bit, width }), length) = (run[0], run.len() as u32);
        let divided = if bit == 0 { name.to_owned() } else { format!("{name} / {}", 1 << bit) };
        let field = if bit + length == width { divided } else { format!("{divided} % {}", 1 << length) };
        match factor << place {
            1 => field,
            times if field == name => format!("{times} * {field}"),
            times => format!("{times} * ({field})"),
        }
    });
    Some(terms.collect_vec().join(" + ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "0".to_owned())
}

impl Placement {
    pub fn formulas(&self, matrix: &str) -> Formulas {
        let register_bits = self.register_bits;
        let letters = self.axes.map(|axis| axis.letter.to_string());
        let [rows, columns, blocks] = self.sizes();
        let (of_block, in_blocks) = match blocks {
            1 => Default::default(),
            _ => (format!(" of block {}", letters[2]), format!("{blocks} blocks of ")),
        };
        Formulas {
            element: format!("{matrix}[{}][{}]{of_block}", letters[0], letters[1]),
            size: format!("{in_blocks}{rows} × {columns}, {} each", count(self.element_bits as usize, "bit")),
            place: self.place(&letters, register_bits),
            contents: (0..if blocks == 1 { 2 } else { 3 }).map(|axis| self.index(axis)).collect(),
            remarks: self.remarks(register_bits),
        }
    }

    fn place(&self, letters: &[String; 3], register_bits: u32) -> Vec<String> {
        let source = |bit: &MapBit| match *bit {
            MapBit::Index(axis, bit) => Some(Source { name: &letters[axis], bit, width: self.axes[axis].bits() }),
            MapBit::Clear | MapBit::Either => None,
        };
        let [lane, slot] = [&self.lane, &self.slot].map(|bits| bits.iter().map(source).collect_vec());
        let (size, mut lines) = (self.element_bits, vec![format!("lane = {}", sum(&lane, 1))]);
        if self.is_in_memory {
            lines.push(format!("slot = {}", sum(&slot, 1)));
        } else if size.is_multiple_of(register_bits) {
            lines.push(format!("register = {}", sum(&slot, size / register_bits)));
        } else if register_bits.is_multiple_of(size) && (register_bits / size).is_power_of_two() {
            let (within, register) = slot.split_at(slot.len().min((register_bits / size).ilog2() as usize));
            lines.extend([format!("register = {}", sum(register, 1)), format!("low bit = {}", sum(within, size))]);
        } else {
            lines.push(format!("slot = {}", sum(&slot, 1)));
            lines.push(format!("register = {size} * slot / {register_bits}"));
            lines.push(format!("low bit = {size} * slot % {register_bits}"));
        }
        lines
    }

    fn index(&self, axis: usize) -> String {
        let source = |bit| {
            [("lane", &self.lane), ("slot", &self.slot)].into_iter().find_map(|(name, bits)| {
                let place = bits.iter().position(|other| *other == MapBit::Index(axis, bit))?;
                Some(Source { name, bit: place as u32, width: bits.len() as u32 })
            })
        };
        format!("{} = {}", self.axes[axis].letter, sum(&(0..self.axes[axis].bits()).map(source).collect_vec(), 1))
    }

    fn remarks(&self, register_bits: u32) -> Vec<String> {
        let places = |bits: &[MapBit], wanted| bits.iter().positions(|bit| *bit == wanted).collect_vec();
        let copies = places(&self.lane, MapBit::Either).into_iter().powerset().skip(1);
        let copies = copies.map(|places| places.iter().map(|place| 1 << place).sum::<u32>()).ordered();
        let copies = copies.map(|distance| format!("lane + {distance}")).collect_vec();
        let mut remarks = Vec::new();
        if !copies.is_empty() {
            remarks.push(format!("The same element is also in {}.", and_list(&copies)));
        }
        for (what, bits) in [("lane", &self.lane), ("slot", &self.slot)] {
            match places(bits, MapBit::Clear)[..] {
                [] => {}
                [0, ..] if bits.iter().all(|bit| *bit == MapBit::Clear) => {
                    remarks.push(format!("Only {what} 0 is used."))
                }
                [0] => remarks.push(format!("Only even {what}s are used.")),
                ref clear @ [first, ..] if first + clear.len() == bits.len() => {
                    remarks.push(format!("Only {what}s 0 to {} are used.", (1 << first) - 1));
                }
                ref clear => {
                    remarks.push(format!("A {what} is not used if its number has bit {} set.", or_list(clear)));
                }
            }
        }
        if !self.axes[1].size.is_power_of_two() {
            remarks.push(format!("A lane has only {} slots.", self.bits_per_lane() / self.element_bits));
        }
        if self.is_in_memory {
            remarks.push("Slot 0 is the element at the lane's address, and the others follow it in memory.".to_owned());
        } else if !register_bits.is_multiple_of(self.element_bits) {
            remarks.push("An element that passes the end of its register goes on in the next.".to_owned());
        }
        remarks
    }
}
