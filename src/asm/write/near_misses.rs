//! Makes lines that are one or two slips away from a legal one, and lines with a value just past a range.

use super::modifiers::ModifierTable;
use super::speller::register_text;
use crate::asm::judge::Judge;
use crate::asm::terms::{Registers, Size};
use crate::asm::verdict::{Match, MatchedOperand, OperandValue};
use crate::model::{KindId, ModifierId, Operand, OperandId, Role, Spelling};
use crate::text::order::Ordered;
use fastrand::Rng;
use itertools::Itertools;
use std::ops::Range;

/// Literals of each width, and numbers that are just outside the usual inline constants.
const NUMBERS: [&str; 10] = ["65", "-17", "0x1234", "0x5678", "0x12345678", "-1000", "1.5", "100.25", "0", "-1"];
/// Most register numbers are drawn from the first few, so that operands meet.
const FEW_REGISTERS: u32 = 24;
/// In registers.
const LONGEST_TRIED: u32 = 16;
/// It suits every alignment, and lies beyond the registers of most examples.
const FAR_REGISTER: u32 = 64;

/// A part of a line, and what to write in its place.
type Edit = (Range<usize>, String);

/// What may have a range.
#[derive(PartialEq, Eq, Hash)]
pub enum Ranged {
    Operand(OperandId),
    Modifier(ModifierId),
}

/// A line in which an operand or a modifier has a value at the end of its range.
pub struct RangeEnd {
    pub form: usize,
    /// Of the operand or the modifier.
    pub name: String,
    pub value: String,
    pub line: String,
}

/// A legal line, as the judge has read it.
pub struct LegalLine<'a> {
    pub judge: &'a Judge<'a>,
    pub modifiers: &'a ModifierTable,
    pub text: &'a str,
    pub halves: &'a [Match<'a>],
}

impl<'a> LegalLine<'a> {
    fn place(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr() as usize - self.text.as_ptr() as usize;
        start..start + part.len()
    }

    fn operand(&self, half: &Match, written: &MatchedOperand) -> &'a Operand {
        &self.judge.reference[self.judge.form(half.form).shape.slots[written.slot].operand]
    }

    fn edited(&self, edits: Vec<Edit>) -> String {
        let mut text = self.text.to_owned();
        let last_first =
            edits.into_iter().unique_by(|(place, _)| place.start).ordered_by_key(|(place, _)| place.start).rev();
        last_first.for_each(|(place, new)| text.replace_range(place, &new));
        text
    }

    /// One to three operands swapped, and one time in three a modifier added.
    pub fn near_miss(&self, random: &mut Rng) -> String {
        let operands =
            self.halves.iter().flat_map(|half| half.operands.iter().map(move |operand| (half, operand))).collect_vec();
        let adds_modifier = operands.is_empty() || random.u8(..3) == 0;
        let swaps = if adds_modifier { random.usize(0..=1) } else { [1, 1, 2, 2, 3][random.usize(..5)] };
        let mut edits = Vec::new();
        for _ in 0..swaps {
            let Some(&(half, written)) = random.choice(&operands) else { break };
            let other =
                random.choice(&operands).map(|(_, other)| other.text.to_owned()).filter(|_| random.u8(..12) == 0);
            let new = other.or_else(|| self.other_operand(half, written, random));
            edits.extend(new.map(|new| (self.place(written.text), new)));
        }
        edits.extend(adds_modifier.then(|| self.other_modifier(random)).flatten());
        self.edited(edits)
    }

    fn other_operand(&self, half: &Match, written: &MatchedOperand, random: &mut Rng) -> Option<String> {
        let (reference, operand) = (self.judge.reference, self.operand(half, written));
        let target = &reference[self.judge.target];
        let length = match written.holds {
            OperandValue::Registers(Registers { size: Size::Count(count), .. }) => count as u32,
            OperandValue::List(count) => count,
            OperandValue::Special(_) if random.bool() => return random.choice(operand.syntax.spellings()),
            _ => operand.bits.first().map_or(1, |bits| bits.div_ceil(reference.settings.unit_bits)),
        };
        let length = if random.u8(..10) == 0 { (length + random.u32(..3)).saturating_sub(1).max(1) } else { length };
        // Half of the swaps stay within the operand's kinds, since rules only show among legal operands.
        let kinds =
            if random.bool() { reference.plain_kinds(&operand.kinds) } else { target.kinds.iter().copied().collect() };
        // Nobody writes a result to a flag, and the assembler would garble each such line.
        let is_flag = |&kind: &KindId| reference[kind].read_only && !target.grammar_of(reference, kind).has_numbers();
        let kinds = kinds.into_iter().filter(|kind| operand.role == Role::Input || !is_flag(kind));
        let is_file = |kind: KindId| reference[kind].is_register_file();
        // Real lines have many registers and few flags.
        let weight = |kind: KindId| match kind {
            _ if is_file(kind) => 8,
            _ if is_flag(&kind) => 1,
            _ => 2,
        };
        let kinds = kinds.flat_map(|kind| std::iter::repeat_n(kind, weight(kind))).collect_vec();
        let kind = random.choice(kinds)?;
        let text = self.spell(kind, length, random)?;
        let wrappers = target.modifiers.iter().filter(|&&id| reference[id].syntax.wraps_operand()).collect_vec();
        match random.choice(wrappers).filter(|_| is_file(kind) && random.u8(..8) == 0) {
            Some(&wrapper) => random.choice(reference[wrapper].syntax.wrapping(&text)),
            None => Some(text),
        }
    }

    fn spell(&self, kind: KindId, length: u32, random: &mut Rng) -> Option<String> {
        let reference = self.judge.reference;
        let grammar = reference[self.judge.target].grammar_of(reference, kind);
        match &reference[kind].spelling {
            Spelling::Registers { single, tuple, .. } => {
                let end = if random.u8(..4) == 0 { grammar.count.unwrap_or(FEW_REGISTERS) + 2 } else { FEW_REGISTERS };
                let step = if random.u8(..4) == 0 { 1 } else { length.next_power_of_two().min(4) };
                let first = random.u32(..end) / step * step;
                let patterns = [single].into_iter().chain(&grammar.also);
                let singles = patterns.filter(|pattern| !pattern.contains("{last}")).collect_vec();
                let single = if random.u8(..3) == 0 { random.choice(singles)? } else { single };
                register_text(single, tuple.as_deref(), first, length)
            }
            _ if grammar.literal_bits.is_some() => random.choice(NUMBERS).map(str::to_owned),
            _ if !grammar.floats.is_empty() => random.choice(&grammar.floats).map(|float| format!("{float:?}")),
            _ if grammar.has_numbers() => grammar.integers.map(|[low, high]| random.i64(low..=high).to_string()),
            Spelling::Range([low, high]) => Some(random.i64(*low..=*high).to_string()),
            Spelling::Named(named) => random.choice(named.get(&(length * reference.settings.unit_bits))?).cloned(),
            Spelling::Samples(samples) => random.choice(samples.iter().chain(&grammar.also).collect_vec()).cloned(),
            Spelling::Group(_) => None,
        }
    }

    /// Adds or replaces a modifier, usually one that the form lists.
    fn other_modifier(&self, random: &mut Rng) -> Option<Edit> {
        let (reference, half) = (self.judge.reference, random.choice(self.halves)?);
        let listed = self.judge.form(half.form).shape.modifier_ids().collect_vec();
        let all = reference[self.judge.target].modifiers.iter().copied();
        let all = || all.filter(|&id| !reference[id].syntax.wraps_operand()).collect_vec();
        let among = if listed.is_empty() || random.u8(..4) == 0 { all() } else { listed };
        let modifier = random.choice(among)?;
        self.setting(half, modifier, random.choice(self.modifiers.spellings(modifier))?)
    }

    /// Writes a modifier in its place among those of the line.
    fn setting(&self, half: &Match, modifier: ModifierId, text: &str) -> Option<Edit> {
        let listed = &self.judge.form(half.form).shape.modifiers;
        let rank = |id: ModifierId| listed.iter().position(|used| used.modifier == id).unwrap_or(listed.len());
        match half.modifiers.iter().find(|written| rank(written.modifier) >= rank(modifier)) {
            Some(same) if same.modifier == modifier => Some((self.place(same.text), text.to_owned())),
            Some(next) => Some((self.place(&next.text[..0]), format!("{text} "))),
            None => {
                let last = half.modifiers.last().map(|word| word.text).or(half.operands.last().map(|word| word.text));
                let end = last.map_or(self.text.len(), |last| self.place(last).end);
                Some((end..end, format!(" {text}")))
            }
        }
    }

    /// A line for each end of each range of the operands and modifiers that `is_new` lets through, and for each of
    /// those operands some lines with other sizes and one without it.
    pub fn past_ranges(&self, mut is_new: impl FnMut(Ranged) -> bool) -> Vec<String> {
        let reference = self.judge.reference;
        let mut edits = Vec::new();
        for half in self.halves {
            let shape = &self.judge.form(half.form).shape;
            let ranged = |written: &MatchedOperand| Ranged::Operand(shape.slots[written.slot].operand);
            for written in half.operands.iter().filter(|written| is_new(ranged(written))) {
                let values = self.values_past(self.operand(half, written), written);
                edits.extend(values.into_iter().map(|value| (self.place(written.text), value)));
                edits.push(self.dropping(written));
            }
            for modifier in shape.modifier_ids().filter(|&id| is_new(Ranged::Modifier(id))) {
                let texts = reference[modifier].syntax.past_ends().into_iter();
                edits.extend(texts.filter_map(|text| self.setting(half, modifier, &text)));
            }
        }
        edits.into_iter().map(|edit| self.edited(vec![edit])).collect()
    }

    fn dropping(&self, written: &MatchedOperand) -> Edit {
        let Range { start, end } = self.place(written.text);
        let with_comma = if self.text[end..].starts_with(',') {
            start..end + 1
        } else {
            self.text[..start].trim_end_matches([',', ' ']).len()..end
        };
        (with_comma, String::new())
    }

    fn values_past(&self, operand: &Operand, written: &MatchedOperand) -> Vec<String> {
        let reference = self.judge.reference;
        let (mut ranges, mut values) = (Vec::from_iter(operand.range), Vec::new());
        let is_single = matches!(written.holds, OperandValue::Registers(Registers { size: Size::Count(1), .. }));
        for kind in reference.plain_kinds(&operand.kinds) {
            let grammar = reference[self.judge.target].grammar_of(reference, kind);
            ranges.extend(grammar.integers.into_iter().chain(reference[kind].range()));
            if let Spelling::Registers { single, .. } = &reference[kind].spelling {
                let ends =
                    grammar.count.into_iter().filter(|_| is_single).flat_map(|count| [count.saturating_sub(1), count]);
                values.extend(ends.map(|number| single.replace("{n}", &number.to_string())));
            }
        }
        let past = ranges.into_iter().flat_map(|[low, high]| [low.checked_sub(1), high.checked_add(1)]).flatten();
        values.extend(past.map(|number| number.to_string()));
        values.extend(operand.syntax.past_ends());
        values.extend(self.other_lengths(operand, written));
        values
    }

    /// The operand's registers in the sizes that it is most likely to have been given by mistake, or to lack.
    fn other_lengths(&self, operand: &Operand, written: &MatchedOperand) -> Vec<String> {
        let OperandValue::Registers(Registers { kind, size: Size::Count(count), .. }) = written.holds else {
            return Vec::new();
        };
        let Spelling::Registers { single, tuple, .. } = &self.judge.reference[kind].spelling else { return Vec::new() };
        let count = count as u32;
        let is_fixed = operand.bits.len() < 2 && operand.depends_on.is_empty();
        let lengths =
            if is_fixed { vec![count - 1, count + 1, count / 2, count * 2] } else { (1..=LONGEST_TRIED).collect() };
        let lengths = lengths.into_iter().filter(|length| ![0, count].contains(length)).unique();
        lengths.filter_map(|length| register_text(single, tuple.as_deref(), FAR_REGISTER, length)).collect()
    }

    /// A line for each end of each range of the operands and modifiers that `is_new` lets through.
    pub fn range_ends(&self, mut is_new: impl FnMut(Ranged) -> bool) -> Vec<RangeEnd> {
        let (reference, mut ends) = (self.judge.reference, Vec::new());
        for half in self.halves {
            let form = self.judge.form(half.form);
            let mut add = |name: &str, value: String, edit: Edit| {
                ends.push(RangeEnd { form: half.form, name: name.to_owned(), value, line: self.edited(vec![edit]) });
            };
            for written in &half.operands {
                let (slot, operand) = (&form.shape.slots[written.slot], self.operand(half, written));
                if is_new(Ranged::Operand(slot.operand)) {
                    let of_kinds =
                        reference.plain_kinds(&operand.kinds).into_iter().filter_map(|kind| reference[kind].range());
                    let numbers = of_kinds.chain(operand.range).flatten().map(|number| number.to_string());
                    for value in numbers.chain(operand.syntax.spellings()) {
                        add(&slot.name, value.clone(), (self.place(written.text), value));
                    }
                }
            }
            for modifier in form.shape.modifier_ids().filter(|&id| is_new(Ranged::Modifier(id))) {
                for value in self.modifiers.spellings(modifier) {
                    if let Some(edit) = self.setting(half, modifier, value) {
                        add(&reference[modifier].name, value.clone(), edit);
                    }
                }
            }
        }
        ends
    }
}
