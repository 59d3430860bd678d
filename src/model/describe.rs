//! Facts as short phrases, so that pages, `show` and `diff` word them alike.

use super::{Case, Condition, KindId, Operand, Reference, Shape, Slot, Tag, TargetId};
use crate::problem::count;
use itertools::Itertools;

/// "a", "a or b", "a, b or c".
pub fn or_list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} or {last}", first.join(", ")),
    }
}

impl Reference {
    /// "1 dword", "1 to 12 dwords", "16 bits".
    pub fn size_text(&self, bits: &[u32]) -> String {
        let whole = bits.iter().all(|bits| bits % self.settings.unit_bits == 0);
        let (unit, each) = if whole { (self.settings.unit.as_str(), self.settings.unit_bits) } else { ("bit", 1) };
        let sizes: Vec<u32> = bits.iter().map(|bits| bits / each).collect();
        let mut words = Vec::new();
        for run in sizes.chunk_by(|a, b| a + 1 == *b) {
            match run {
                [first, _, .., last] => words.push(format!("{first} to {last}")),
                _ => words.extend(run.iter().map(u32::to_string)),
            }
        }
        match sizes.as_slice() {
            [] => String::new(),
            [only] => count(*only as usize, unit),
            _ => format!("{} {unit}s", or_list(&words)),
        }
    }

    pub fn kinds_text(&self, kinds: &[KindId]) -> String {
        kinds.iter().map(|&kind| &self[kind].name).join(", ")
    }

    /// A condition as content writes it.
    pub fn condition_word(&self, condition: &Condition) -> String {
        match condition {
            Condition::Modifier(text) | Condition::Gpu(text) => text.clone(),
            Condition::Mode(mode) => self[*mode].key.clone(),
            Condition::Operand { name, kind, is } => {
                format!("{name}{}{}", if *is { "=" } else { "!=" }, self[*kind].key)
            }
        }
    }

    pub fn condition_text(&self, condition: &Condition) -> String {
        match condition {
            Condition::Modifier(text) => format!("with {text}"),
            Condition::Mode(mode) => format!("in {}", self[*mode].key),
            Condition::Gpu(gpu) => format!("on {gpu}"),
            Condition::Operand { name, kind, is } => {
                format!("if {name} is {}{}", if *is { "" } else { "not " }, self[*kind].name)
            }
        }
    }

    /// When a case holds, and what then: ("with tfe", "1 dword more").
    pub fn case_text(&self, case: &Case) -> (String, String) {
        let when = case.when.iter().map(|condition| self.condition_text(condition)).join(" and ");
        let effects = [
            case.bits.map(|bits| self.size_text(&[bits])),
            case.per_bit.map(|bits| format!("{} for each set bit", self.size_text(&[bits]))),
            case.halve.then(|| "half the size, rounded up".to_owned()),
            case.add.map(|bits| format!("{} more", self.size_text(&[bits]))),
            (!case.kinds.is_empty()).then(|| self.kinds_text(&case.kinds)),
        ];
        (when.replace(" and with ", " and "), effects.into_iter().flatten().join(", "))
    }

    /// The cases that can hold on a target.
    pub fn cases_on<'a>(&'a self, target: TargetId, operand: &'a Operand) -> impl Iterator<Item = &'a Case> {
        operand.cases.iter().filter(move |case| {
            case.when.iter().all(|condition| match condition {
                Condition::Mode(mode) => self[target].modes.contains(mode),
                Condition::Gpu(gpu) => self[target].processors.contains(gpu),
                Condition::Modifier(_) | Condition::Operand { .. } => true,
            })
        })
    }

    /// An operand's size, kinds, range and cases in one line.
    pub fn operand_text(&self, target: TargetId, operand: &Operand) -> String {
        self.operand_text_if(target, operand, |_| true)
    }

    fn operand_text_if(&self, target: TargetId, operand: &Operand, applies: impl Fn(&Case) -> bool) -> String {
        let mut accepts: Vec<String> = operand.kinds.iter().map(|&kind| self[kind].name.clone()).collect();
        accepts.extend(operand.range.map(|[low, high]| format!("{low} to {high}")));
        accepts.extend(operand.syntax.patterns.iter().take(3).map(|pattern| pattern.text.clone()));
        if operand.syntax.patterns.len() > 3 {
            accepts.push("…".to_owned());
        }
        let plain = [self.size_text(&operand.bits), accepts.join(", ")];
        let plain = plain.iter().filter(|part| !part.is_empty()).join(": ");
        let cases = self.cases_on(target, operand).filter(|case| applies(case)).map(|case| self.case_text(case));
        [plain].into_iter().chain(cases.map(|(when, then)| format!("{when}, {then}"))).join("; ")
    }

    /// What a tag says of its operand; nothing for one that only prose explains.
    pub fn tag_facts(&self, tag: &Tag) -> Vec<String> {
        let wraps = tag.wraps.iter().map(|&modifier| &self[modifier].name).join(" and ");
        let with = |words: &str, condition: &Option<Condition>| {
            condition.as_ref().map(|condition| format!("{words} {}", self.condition_text(condition)))
        };
        let facts = [
            (!wraps.is_empty()).then(|| format!("takes {wraps}")),
            with("written only", &tag.present_with),
            with("left out", &tag.absent_with),
            with("also an output", &tag.written_with),
        ];
        facts.into_iter().flatten().collect()
    }

    /// `src0:m`.
    pub fn slot_text(&self, slot: &Slot) -> String {
        [&slot.name].into_iter().chain(slot.tags.iter().map(|tag| &tag.shown)).join(":")
    }

    /// An operand's facts in one form: with its tags, and without the cases of modifiers that the form lacks.
    pub fn slot_facts_text(&self, target: TargetId, shape: &Shape, slot: &Slot) -> String {
        let has = |condition: &Condition| match condition {
            Condition::Modifier(wanted) => self.modifier_in(shape, wanted).is_some(),
            _ => true,
        };
        let tags = slot.tags.iter().flat_map(|used| self.tag_facts(&self[used.tag]));
        [self.operand_text_if(target, &self[slot.operand], |case| case.when.iter().all(has))]
            .into_iter()
            .chain(tags)
            .join("; ")
    }
}
