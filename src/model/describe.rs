//! Facts as short phrases, so that pages, `show` and `diff` word them alike.

use super::{
    Case, Condition, Form, Kind, KindId, Operand, OperandFact, Reference, Rule, Settings, Shape, Slot, SlotFacts,
    Spelling, Tag, Target, TargetId, Test, Typing,
};
use crate::text::order::Ordered;
use crate::text::wildcard::Wildcard;
use crate::text::words::{count, or_list};
use itertools::Itertools;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    EachKind,
    Grouped,
}

impl Reference {
    pub fn kinds_text(&self, kinds: &[KindId]) -> String {
        kinds.iter().map(|&kind| &self[kind].name).join(", ")
    }

    /// "with d16 and tfe and on gfx810".
    pub fn conditions_text(&self, conditions: &[Condition]) -> String {
        let words = conditions.iter().enumerate().map(|(index, condition)| match condition {
            Condition::Modifier(word) if index > 0 => word.clone(),
            _ => condition.text(self),
        });
        words.collect_vec().join(" and ")
    }

    /// Kinds in words. Those that share a `grouped_as` are named together.
    fn grouped_kinds(&self, kinds: &[KindId]) -> Vec<String> {
        let kinds = self.plain_kinds(kinds);
        let word = |kind: &Kind| {
            let is_in_group = |other: &&Kind| other.grouped_as == kind.grouped_as;
            let is_whole = kinds.iter().map(|&id| &self[id]).filter(is_in_group).count() > 1
                || self.kinds.iter().filter(is_in_group).count() == 1;
            kind.grouped_as.clone().filter(|_| is_whole).unwrap_or_else(|| kind.title.clone())
        };
        kinds.iter().map(|&kind| word(&self[kind])).unique().collect()
    }

    /// With three or more that follow one another as "gfx9 to gfx950".
    pub fn target_runs(&self, targets: &[TargetId]) -> String {
        let run = |run: &[TargetId]| match run {
            [first, _, .., last] => format!("{} to {}", self[*first].name, self[*last].name),
            _ => self.target_names(run),
        };
        targets.chunk_by(|a, b| a.0 + 1 == b.0).map(run).join(", ")
    }

    pub fn target_names(&self, targets: &[TargetId]) -> String {
        targets.iter().map(|&id| &self[id].name).join(", ")
    }
}

impl Settings {
    /// "1 dword", "1 to 12 dwords", "16 bits".
    pub fn size_text(&self, bits: &[u32]) -> String {
        let whole = bits.iter().all(|bits| bits % self.unit_bits == 0);
        let (unit, each) = if whole { (self.unit.as_str(), self.unit_bits) } else { ("bit", 1) };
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

    /// What a case does.
    pub fn effects_text(&self, [bits, per_bit, add]: [Option<u32>; 3], halve: bool, kinds: String) -> String {
        let effects = [
            bits.map(|bits| self.size_text(&[bits])),
            per_bit.map(|bits| format!("{} for each set bit", self.size_text(&[bits]))),
            halve.then(|| "half the size, rounded up".to_owned()),
            add.map(|bits| format!("{} more", self.size_text(&[bits]))),
            (!kinds.is_empty()).then_some(kinds),
        ];
        effects.into_iter().flatten().join(", ")
    }
}

impl Condition {
    /// A condition as content writes it.
    pub fn word(&self, reference: &Reference) -> String {
        match self {
            Self::Modifier(text) | Self::Gpu(text) => text.clone(),
            Self::Qualifier(choice) => choice.text(reference),
            Self::Mode(mode) => reference[*mode].key.clone(),
            Self::Operand { name, kind, is } => {
                format!("{name}{}{}", if *is { "=" } else { "!=" }, reference[*kind].key)
            }
        }
    }

    pub fn text(&self, reference: &Reference) -> String {
        match self {
            Self::Modifier(text) => format!("with {text}"),
            Self::Qualifier(choice) => format!("with {}", choice.text(reference)),
            Self::Mode(mode) => format!("in {}", reference[*mode].key),
            Self::Gpu(gpu) => format!("on {gpu}"),
            Self::Operand { name, kind, is } => {
                format!("if {name} is {}{}", if *is { "" } else { "not " }, reference[*kind].name)
            }
        }
    }
}

impl Case {
    /// When a case holds, and what then: ("with tfe", "1 dword more").
    pub fn text(&self, reference: &Reference) -> (String, String) {
        let kinds = reference.kinds_text(&self.kinds);
        let effects = reference.settings.effects_text([self.bits, self.per_bit, self.add], self.halve, kinds);
        (if self.when.is_empty() { "always".to_owned() } else { reference.conditions_text(&self.when) }, effects)
    }
}

impl Operand {
    /// An operand's size, kinds, range and cases in one line.
    pub fn text(&self, reference: &Reference) -> String {
        self.text_if(reference, self.kinds.iter().map(|&kind| reference[kind].name.clone()).collect(), |_| true)
    }

    fn text_if(&self, reference: &Reference, mut accepts: Vec<String>, applies: impl Fn(&Case) -> bool) -> String {
        accepts.extend(self.range.map(|[low, high]| format!("{low} to {high}")));
        accepts.extend(self.syntax.patterns.iter().take(3).map(|pattern| self.syntax.brief(pattern)));
        if self.syntax.patterns.len() > 3 {
            accepts.push("…".to_owned());
        }
        let plain = [reference.settings.size_text(&self.bits), accepts.join(", ")];
        let plain = plain.iter().filter(|part| !part.is_empty()).join(": ");
        let cases = self.cases.iter().filter(|case| applies(case)).map(|case| case.text(reference));
        [plain].into_iter().chain(cases.map(|(when, then)| format!("{when}, {then}"))).join("; ")
    }
}

impl Tag {
    /// What a tag says of its operand; nothing for one that only prose explains.
    pub fn facts_text(&self, reference: &Reference) -> Vec<String> {
        let wraps = self.wraps.iter().map(|&modifier| &reference[modifier].name).join(" and ");
        let with = |words: &str, condition: &Option<Condition>| {
            condition.as_ref().map(|condition| format!("{words} {}", condition.text(reference)))
        };
        let facts = [
            (!wraps.is_empty()).then(|| format!("takes {wraps}")),
            with("written only", &self.present_with),
            with("left out", &self.absent_with),
            with("also an output", &self.written_with),
            self.is_optional.then(|| "may be left out".to_owned()),
            self.is_read_and_written.then(|| "both read and written".to_owned()),
        ];
        facts.into_iter().flatten().collect()
    }
}

impl Slot {
    /// `src0:m`.
    pub fn text(&self) -> String {
        [&self.name].into_iter().chain(self.tags.iter().map(|tag| &tag.shown)).join(":")
    }
}

impl Shape {
    /// `d:f32[4], [a], policy:with_hint`.
    pub fn operands_text(&self, reference: &Reference) -> String {
        self.operands_with(|slot, typing| {
            let data = typing.text(reference);
            let words = [&slot.name, &data].into_iter().chain(slot.tags.iter().map(|tag| &tag.shown));
            words.filter(|word| !word.is_empty()).join(":")
        })
    }

    /// The operands with their commas, bars and brackets.
    pub fn operands_with(&self, text: impl Fn(&Slot, &Typing) -> String) -> String {
        let operand = |(index, slot): (usize, &Slot)| {
            let typing = slot.typing.as_deref().cloned().unwrap_or_default();
            [typing.punctuation.before(index == 0), &text(slot, &typing), typing.punctuation.after()].concat()
        };
        self.slots.iter().enumerate().map(operand).collect()
    }

    /// An operand's facts in one form: with its tags, and without the cases that cannot arise there.
    pub fn slot_text(&self, reference: &Reference, slot: &Slot, facts: &SlotFacts, detail: Detail) -> String {
        let applies = |case: &Case| case.when.iter().all(|condition| self.can_meet(reference, condition));
        let (mut aligned, mut lacking) = (Vec::new(), Vec::new());
        for fact in facts.all() {
            match fact {
                OperandFact::Alignment { kind, multiple, .. } => aligned.push((*multiple, kind.name.as_str())),
                OperandFact::Kind(kind) if !kind.not_on.is_empty() && detail == Detail::EachKind => {
                    lacking.push(format!("no {} on {}", kind.name, kind.not_on.iter().join(", ")));
                }
                _ => {}
            }
        }
        let operand = &reference[slot.operand];
        let tuples = if operand.aligns_only_tuples(reference) { " tuples" } else { "" };
        let aligned = aligned.into_iter().ordered().chunk_by(|(multiple, _)| *multiple);
        let aligned = aligned.into_iter().map(|(multiple, kinds)| {
            format!("{}{tuples} aligned to {multiple}", kinds.map(|(_, name)| name).join(", "))
        });
        let tags = slot.tags.iter().flat_map(|used| reference[used.tag].facts_text(reference));
        let kinds = match detail {
            Detail::EachKind => operand.kinds.iter().map(|&kind| reference[kind].name.clone()).collect(),
            Detail::Grouped => reference.grouped_kinds(&operand.kinds),
        };
        let typing =
            slot.typing.as_ref().and_then(|typing| typing.words(reference, &self.qualifiers, operand.takes_wider));
        let facts = typing.into_iter().chain([operand.text_if(reference, kinds, applies)]);
        facts.chain(aligned).chain(lacking).chain(tags).join("; ")
    }
}

impl Rule {
    /// For a rule of sizes, the parts of this form's operand, and the sums that the operand has room for.
    pub fn sizes_text(&self, reference: &Reference, form: &Form) -> String {
        let instruction = form.instruction();
        let Test::Size { by, packed_with, .. } = &self.test else { return String::new() };
        let slots = self.slots(reference, form).unwrap_or_default();
        let bits = slots.iter().flat_map(|&slot| &reference[form.shape.slots[slot].operand].bits);
        let most = bits.max().map_or(u32::MAX, |bits| bits / reference.settings.unit_bits);
        let sizes = self.sizes(instruction);
        let list = |index: usize| {
            let possible = sizes.iter().filter(|(_, sizes)| sizes[index] <= most);
            let groups = possible.map(|(value, sizes)| (sizes[index], value)).into_group_map().into_iter().ordered();
            groups.map(|(size, values)| format!("{size} for {}", values.iter().join(", "))).join("; ")
        };
        let parts = self.parts_of(instruction).map(|part| &part.name).join(", ");
        let packed = (list(0) != list(1)).then(|| format!(". With {packed_with}: {}", list(1)));
        format!("It holds: {parts}. Registers by {by}: {}{}", list(0), packed.unwrap_or_default())
    }

    /// The encodings and mnemonics that a rule names; nothing if it names none.
    pub fn scope_text(&self) -> String {
        let encodings = self.encoding_patterns.join(", ");
        let has_patterns = !self.mnemonics.is_empty() || !self.except.is_empty();
        let mnemonics = if has_patterns { patterns_text(&self.mnemonics, &self.except) } else { String::new() };
        [encodings, mnemonics].iter().filter(|part| !part.is_empty()).join(": ")
    }
}

impl Target {
    /// All that a kind stands for on a target: "v0 to v255", "v[{n}:{last}]", "-16 to 64".
    pub fn spellings_of(&self, reference: &Reference, kind: KindId) -> Vec<String> {
        let grammar = self.grammar_of(reference, kind);
        let range = |[low, high]: [i64; 2]| format!("{low} to {high}");
        let mut words = match &reference[kind].spelling {
            Spelling::Registers { single, tuple, .. } => {
                let register = |number: u32| single.replace("{n}", &number.to_string());
                let run =
                    grammar.count.map(|count| format!("{} to {}", register(0), register(count.saturating_sub(1))));
                [run.unwrap_or(single.clone())].into_iter().chain(tuple.clone()).collect()
            }
            _ if grammar.has_numbers() => Vec::new(),
            Spelling::Named(named) => named.values().rev().flatten().cloned().collect(),
            Spelling::Samples(samples) => samples.clone(),
            Spelling::Range(bounds) => vec![range(*bounds)],
            Spelling::Group(members) => members.iter().map(|&member| reference[member].name.clone()).collect(),
        };
        words.extend(grammar.integers.map(range));
        words.extend(grammar.floats.iter().map(|float| format!("{float:?}")));
        words.extend(grammar.literal_bits.map(|bits| format!("any number of {bits} bits")));
        words.extend(grammar.also.iter().cloned());
        words
    }
}

/// "v_mfma_*, but not *_f64".
pub fn patterns_text(patterns: &[Wildcard], except: &[Wildcard]) -> String {
    match (patterns, except) {
        ([], []) => "all".to_owned(),
        (_, []) => patterns.iter().join(", "),
        ([], _) => format!("all but {}", except.iter().join(", ")),
        _ => format!("{}, but not {}", patterns.iter().join(", "), except.iter().join(", ")),
    }
}
