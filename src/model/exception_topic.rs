//! What an exception is about, for readers. Its subject is a pattern for findings, with keys and wildcards in it.

use super::{ClaimPattern, ClaimSort, Exception, Form, Modifier, PartPattern, Reference, Role, TargetId, TemplateWord};
use crate::text::order::Ordered;
use crate::text::words::{and_list, or_list};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;

/// A longer list says no more than "an operand" does.
const MOST_NAMES: usize = 4;

impl Exception {
    /// For all the forms of a target that it covers.
    pub(super) fn topic_on(&self, reference: &Reference, target: TargetId) -> String {
        if let Some(title) = &self.title {
            return title.clone();
        }
        let by_mnemonic = reference[target].forms.0.chunk_by(|a, b| a.mnemonic == b.mnemonic);
        let forms = by_mnemonic.filter(|forms| self.covers(&forms[0].mnemonic)).flatten().map(|form| &**form);
        self.topic(reference, &forms.unique_by_with_hasher(|form| &form.shape, FxBuildHasher).collect_vec())
    }

    /// "the size of vdata", in the names that these forms have.
    pub fn topic(&self, reference: &Reference, forms: &[&Form]) -> String {
        let best = || self.claims.iter().min_by_key(|claim| self.looseness(claim));
        let topic = self.title.clone().or_else(|| Some(topic(reference, best()?, forms)));
        topic.unwrap_or_else(|| self.subject.clone())
    }

    /// A subject with wildcards can be read in many ways. The one that was meant has the most of its fixed words
    /// written out, and has swallowed none of them.
    fn looseness(&self, claim: &ClaimPattern) -> (Reverse<usize>, usize, usize) {
        let template =
            ClaimSort::TEMPLATES.iter().filter(|(sort, _)| *sort == claim.sort).flat_map(|(_, words)| *words);
        let fixed_in = |text: &str| {
            let is_there = |fixed: &str| text.split_whitespace().contains(&fixed);
            template.clone().filter(|word| matches!(word, TemplateWord::Fixed(fixed) if is_there(fixed))).count()
        };
        let swallowed =
            |part: &PartPattern| if let PartPattern::Text(text) = part { fixed_in(text.as_str()) } else { 0 };
        let open = claim.parts.iter().filter(|part| **part == PartPattern::Any);
        (Reverse(fixed_in(&self.subject)), claim.parts.iter().map(swallowed).sum(), open.count())
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    let names = names.ordered().dedup().collect_vec();
    if (1..=MOST_NAMES).contains(&names.len()) { or_list(&names) } else { otherwise.to_owned() }
}

fn topic(reference: &Reference, claim: &ClaimPattern, forms: &[&Form]) -> String {
    let part = |index: usize| claim.parts.get(index).unwrap_or(&PartPattern::Any);
    let is_named = |index: usize, name: &str| matches!(part(index), PartPattern::Text(text) if text.matches(name));
    let slots = || {
        // Only a source can be wrapped.
        let slots = forms.iter().flat_map(|form| &form.shape.slots);
        let slots = slots.filter(|slot| claim.sort != ClaimSort::Wrap || reference[slot.operand].role == Role::Input);
        slots.map(|slot| slot.name.as_str())
    };
    let operands = |index: usize| listed(slots().filter(|name| is_named(index, name)), "an operand");
    let modifiers = |index: usize| match part(index) {
        PartPattern::Modifiers(ids) => {
            // Its keyword is what a line has, and several ranges share it.
            let written = |&id| {
                let modifier: &Modifier = &reference[id];
                modifier
                    .syntax
                    .keywords()
                    .dedup()
                    .exactly_one()
                    .ok()
                    .filter(|word| !word.contains(['{', '(']))
                    .unwrap_or(&modifier.name)
            };
            listed(ids.iter().map(written), "a modifier")
        }
        _ => "a modifier".to_owned(),
    };
    let kinds = |index: usize| match part(index) {
        PartPattern::Kinds(ids) => and_list(ids.iter().map(|&id| reference[id].title.as_str()).unique()),
        _ => "some values".to_owned(),
    };
    match claim.sort {
        ClaimSort::Form | ClaimSort::Mnemonic | ClaimSort::Instruction => "its availability".to_owned(),
        ClaimSort::Name | ClaimSort::Alias => "its name".to_owned(),
        ClaimSort::Encoding => match part(0) {
            PartPattern::Text(suffix) if !suffix.as_str().contains(['*', '?']) => {
                format!("the suffix {}", suffix.as_str())
            }
            _ => "a suffix".to_owned(),
        },
        ClaimSort::Layout => "its machine code".to_owned(),
        ClaimSort::Opcode => "its opcode".to_owned(),
        ClaimSort::ProseExample | ClaimSort::Porting => "a sample of code".to_owned(),
        ClaimSort::Kind => format!("{} as {}", kinds(0), operands(1)),
        ClaimSort::KindsInCase => format!("{} as {}", kinds(1), operands(0)),
        ClaimSort::Value => {
            let modifiers = forms.iter().flat_map(|form| form.shape.modifier_ids()).map(|id| &reference[id].name);
            let directives = reference.directives.iter().map(|directive| &directive.name);
            let directives = directives.filter(|name| is_exact(part(1), name));
            let is_of_modifier = matches!(part(0), PartPattern::Text(value) if value.as_str().contains(':'));
            let names = slots().filter(|_| !is_of_modifier).chain(modifiers.chain(directives).map(String::as_str));
            format!("the value of {}", listed(names.filter(|name| is_named(1, name)), "an operand or a modifier"))
        }
        ClaimSort::Size => format!("the size of {}", operands(1)),
        ClaimSort::Case => format!("the size of {}", operands(0)),
        ClaimSort::WithoutOperand => format!("a line without {}", operands(0)),
        ClaimSort::WithoutModifier => format!("a line without {}", modifiers(0)),
        ClaimSort::Unaligned => format!("the alignment of {}", kinds(0)),
        ClaimSort::Wrap => format!("{} on {}", modifiers(0), operands(1)),
        ClaimSort::Modifier => modifiers(0),
        ClaimSort::Order => format!("{} before {}", modifiers(0), modifiers(1)),
        ClaimSort::Rule => {
            let rules = reference.rules.iter().filter(|rule| is_named(0, &rule.key));
            let names = rules.map(|rule| format!("“{}”", rule.name)).collect_vec();
            format!("the rule {}", listed(names.iter().map(String::as_str), "between its operands"))
        }
        ClaimSort::Refusal => "a line that should assemble".to_owned(),
        ClaimSort::Directive => "a directive".to_owned(),
        ClaimSort::OperandCount => "the number of operands".to_owned(),
        ClaimSort::Line => "some lines".to_owned(),
    }
}

/// A pattern for operands, such as `*_mask`, is not about the directives that happen to match it.
fn is_exact(part: &PartPattern, name: &str) -> bool {
    matches!(part, PartPattern::Text(text) if text.as_str() == name)
}
