//! Ways to write a form that may break a rule. They go by its facts, so the rule may be another target's.

use super::speller::{Choice, register_text};
use super::variation::Variation;
use super::writer::FormWriter;
use crate::model::{Condition, ConditionFacts, KindId, RuleFacts, Spelling, Test};
use crate::text::order::Ordered;
use itertools::Itertools;
use std::collections::BTreeSet;

/// Of a rule's kinds, so many are tried in each pair of operands.
const MOST_KINDS: usize = 4;
const MOST_SLOTS: usize = 4;
/// Between them, these are in each bank and beside the registers of a pair's other half.
const REGISTER_NUMBERS: [u32; 8] = [0, 1, 2, 3, 20, 21, 22, 23];
const FIRST_IN_LIST: u32 = 10;
const SECOND_LITERAL: &str = "0x5678";

impl FormWriter<'_> {
    pub fn against_rule(&self, example: &Choice, rule: &RuleFacts) -> Vec<Choice> {
        let [when, _, tested] = &rule.conditions;
        let bound = self.with_modifiers_of(example, when).pop().unwrap_or_else(|| example.clone());
        let mut starts = self.with_modifiers_of(&bound, tested);
        starts.extend(self.other_values(&bound, None));
        starts.insert(0, bound);
        let slots =
            rule.slots.iter().copied().filter(|slot| self.slots().contains(slot)).take(MOST_SLOTS).collect_vec();
        let with_operands = self.with_operands_for(&starts[0], rule, &slots);
        [self.in_all_sizes(starts), with_operands].concat()
    }

    /// The choice with one more of the conditions met at each step, as far as they are about its modifiers.
    fn with_modifiers_of(&self, choice: &Choice, conditions: &BTreeSet<ConditionFacts>) -> Vec<Choice> {
        let mut choices: Vec<Choice> = Vec::new();
        for condition in conditions {
            choices.extend(self.meeting_facts(choices.last().unwrap_or(choice).clone(), condition));
        }
        choices
    }

    /// Makes a condition on a modifier or a qualifier hold, though it may be another target's.
    pub fn meeting_facts(&self, choice: Choice, condition: &ConditionFacts) -> Option<Choice> {
        match condition {
            ConditionFacts::Modifier(word) => self.meeting(choice, &Condition::Modifier(word.clone())),
            ConditionFacts::Qualifier { name, values } => {
                let places = &self.form.shape.qualifiers;
                Variation::qualifiers_of(self.reference(), self.form).find_map(|(variation, word)| {
                    let Variation::Qualifier { place, value } = variation else { return None };
                    let is_wanted =
                        values.contains(word) && name.as_ref().is_none_or(|name| name == places[place].name());
                    is_wanted.then(|| choice.with_value(place, Some(value)))
                })
            }
            _ => None,
        }
    }

    fn with_operands_for(&self, choice: &Choice, rule: &RuleFacts, slots: &[usize]) -> Vec<Choice> {
        let reference = self.reference();
        let is_bound = |kind: &KindId| rule.kinds.iter().any(|bound| bound.name == reference[*kind].name);
        let kinds = |slot: usize| {
            let bound_kinds = self.operand(slot).plain_kinds(reference).into_iter().filter(is_bound);
            bound_kinds
                .ordered_by_key(|&kind| !reference[kind].is_register_file() && !reference[kind].extra_bytes)
                .take(MOST_KINDS)
        };
        let mut choices = Vec::new();
        let places = slots.iter().flat_map(|&slot| kinds(slot).map(move |kind| (slot, kind))).collect_vec();
        for &(slot, kind) in &places {
            let one = choice.with_kind(slot, kind);
            let alike = slots.iter().filter(|&&other| kinds(other).contains(&kind));
            choices.push(alike.fold(one.clone(), |all, &other| all.with_kind(other, kind)));
            for &(other, other_kind) in places.iter().filter(|(other, _)| *other > slot) {
                let text = reference[other_kind].extra_bytes.then(|| SECOND_LITERAL.to_owned());
                choices.push(one.with_kind(other, other_kind).with_text(other, text));
            }
            choices.extend(self.other_values(&one, None));
            choices.push(one);
        }
        let numbers = match rule.test {
            Test::Highest { most } => vec![most + 1],
            Test::Lowest { least } => vec![least.saturating_sub(1)],
            Test::Banks { .. } | Test::NoOverlap { .. } => REGISTER_NUMBERS.to_vec(),
            _ => Vec::new(),
        };
        let registers = slots.iter().cartesian_product(numbers);
        choices.extend(registers.filter_map(|(&slot, number)| self.with_register(choice, slot, number)));
        choices
    }

    /// With an operand of this kind, in each size that it can have.
    pub fn in_each_size(&self, example: &Choice, slot: usize, kind: KindId) -> Vec<Choice> {
        let cases = self.operand(slot).cases.iter().filter_map(|case| self.in_case(example, case));
        let choices = [example.clone()].into_iter().chain(cases).chain(self.other_values(example, None));
        self.in_all_sizes(choices).into_iter().rev().map(|choice| choice.with_kind(slot, kind)).collect()
    }

    /// A list of single registers, which may be longer than any that its kind spells. They are apart, or they would be a tuple.
    pub fn list_text(&self, kind: KindId, bits: u32) -> Option<String> {
        let reference = self.reference();
        let list = reference[self.speller.target].grammar_of(reference, kind).list?;
        let Spelling::Registers { single, .. } = &reference[list.of].spelling else { return None };
        let numbers = (0..bits / reference.settings.unit_bits).map(|item| FIRST_IN_LIST + 2 * item);
        Some(format!("[{}]", numbers.filter_map(|number| register_text(single, None, number, 1)).join(", ")))
    }

    /// With an operand's registers from this number on.
    pub fn with_register(&self, choice: &Choice, slot: usize, number: u32) -> Option<Choice> {
        let (kind, bits) = self.speller.kind_of(self.form, choice, slot);
        let Spelling::Registers { single, tuple, .. } = &self.reference()[kind?].spelling else { return None };
        let text = register_text(single, tuple.as_deref(), number, bits.div_ceil(self.reference().settings.unit_bits))?;
        Some(choice.with_text(slot, text))
    }
}
