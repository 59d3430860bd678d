//! The faults of qualifiers and of typed operands, in a reader's words.

use super::declarations::Parameter;
use super::judge::Judge;
use super::qualifiers::QualifierFault;
use super::verdict::Refusal;
use crate::model::{ConstantSort, Form, TypeId};
use crate::text::words::{count, guess_clause, or_list};
use itertools::Itertools;

/// More values than this are cut short in a sentence.
const MOST_VALUES: usize = 12;

impl Judge<'_> {
    pub(super) fn qualifier_words(
        &self,
        place: &str,
        form: &Form,
        text: &str,
        fault: QualifierFault,
        opcode: &str,
    ) -> String {
        let (reference, name) = (self.reference, form.instruction());
        if let Some(elsewhere) = self.elsewhere(opcode) {
            return format!("{place} has no `{opcode}`; {elsewhere}");
        }
        let near = self.near_forms(opcode);
        let lacking = near.iter().filter_map(|(form, _, fault)| match fault {
            QualifierFault::Missing(index) => Some(form.shape.qualifiers[*index].choice.words(reference)),
            _ => None,
        });
        if let lacking @ [_, ..] = &lacking.flatten().unique().collect_vec()[..] {
            return format!("`{opcode}` needs {}", values_text(lacking));
        }
        // People choose their types on purpose, so another qualifier is likelier to be the mistake.
        let is_type = |word: &str| reference.type_ids().any(|id| reference[id].key == word[1..]);
        let likelier = near.iter().copied().find(|(_, word, _)| is_type(text) && !is_type(word));
        let (form, text, fault) = likelier.unwrap_or((form, text, fault));
        let signature = form.signature();
        let values = |index: usize| values_text(&form.shape.qualifiers[index].choice.words(reference).collect_vec());
        let role = |index: usize| form.shape.qualifiers[index].name();
        match fault {
            QualifierFault::NoPlace(None) => {
                let forms = reference.instructions.forms(self.target, name).iter().map(|&index| self.form(index));
                let known = forms.flat_map(|form| form.shape.qualifier_words(reference));
                format!("{name} has no qualifier `{text}`{}", guess_clause(&text[1..], known))
            }
            QualifierFault::NoPlace(Some(_)) => format!("`{text}` has no place in the nearest form, {signature}"),
            QualifierFault::NotTaken(index) => {
                format!(
                    "the nearest form, {signature}, takes {} as its {}, and not `{text}`",
                    values(index),
                    role(index)
                )
            }
            QualifierFault::Second(index) => {
                format!("`{text}` is one {} too many for the nearest form, {signature}", role(index))
            }
            QualifierFault::Missing(index) => format!("the nearest form, {signature}, needs {}", values(index)),
            QualifierFault::Early(index) => format!("`{text}` must come after {}", values(index)),
            QualifierFault::Late => format!("`{text}` must come right after {name}"),
            QualifierFault::Together => format!("{place} does not take the qualifiers of `{opcode}` together"),
        }
    }

    /// The targets that have an opcode, if any has.
    pub(super) fn elsewhere(&self, opcode: &str) -> Option<String> {
        let targets = self.opcode_matches(opcode)?.iter().map(|found| found.target).dedup().collect_vec();
        (!targets.is_empty()).then(|| format!("it is on {}", self.reference.target_runs(&targets)))
    }

    pub(super) fn parameter_words(&self, Parameter { data, length, array_bytes, align, .. }: Parameter) -> String {
        let what = match (array_bytes, data) {
            (Some(0), _) => "an array".to_owned(),
            (Some(bytes), _) => format!("an array of {}", count(bytes as usize, "byte")),
            (None, Some(data)) => format!("{} of .{}", length_words(length), self.reference[data].name),
            (None, None) => length_words(length),
        };
        format!("{what}, aligned to {align}")
    }

    pub(super) fn type_words(&self, form: &Form, refusal: &Refusal, wanted: TypeId, found: Option<TypeId>) -> String {
        let (reference, slot) = (self.reference, refusal.slot.map(|slot| &form.shape.slots[slot]));
        let holds = &reference[wanted].holds;
        let registers = or_list(holds.registers.iter().map(|&id| format!(".{}", reference[id].name)));
        let takes_wider = !holds.wider.is_empty() && slot.is_some_and(|slot| reference[slot.operand].takes_wider);
        let wider = if takes_wider { ", or a wider one" } else { "" };
        let constants = holds.constants.iter().map(|sort| match sort {
            ConstantSort::Integer => "an integer",
            ConstantSort::Single => "the bits of a 32-bit float",
            ConstantSort::Double => "a floating-point number",
        });
        let (operand, text, name) =
            (slot.map_or("a parameter", |slot| &slot.name), refusal.text, &reference[wanted].name);
        let alone = if text.starts_with('{') { " in a vector with no register" } else { "" };
        let needs = match found {
            Some(found) => {
                format!("takes a register of {registers}{wider}, and `{text}` is .{}", reference[found].name)
            }
            None if holds.constants.is_empty() => format!("takes a register of {registers}, and not `{text}`"),
            None => format!("cannot be `{text}`; a constant{alone} must be {}", or_list(constants)),
        };
        format!("{operand} of {} is of the type {name} here, so it {needs}", form.instruction())
    }
}

fn values_text(words: &[&str]) -> String {
    let more = (words.len() > MOST_VALUES).then(|| format!("{} more", words.len() - MOST_VALUES));
    or_list(words.iter().take(MOST_VALUES).map(|word| format!(".{word}")).chain(more))
}

pub(super) fn length_words(length: Option<u32>) -> String {
    length.map_or("a scalar".to_owned(), |length| format!("a vector of {}", count(length as usize, "item")))
}
