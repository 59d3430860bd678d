//! The fingerprints that isadoc 0.1 wrote into `verified.lock`, so that stored records stay valid until
//! `verify` rewrites them. Nothing here may change, and nothing else may use it.

use crate::model::{Condition, Form, KindId, Operand, Reference, Shape, Spelling, Syntax, Tag, TargetId};
use crate::text::order::Ordered;
use itertools::Itertools;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub struct FirstFingerprints<'a> {
    reference: &'a Reference,
    operands: Vec<u64>,
    modifiers: Vec<u64>,
    tags: Vec<u64>,
    encodings: Vec<u64>,
}

const FORTY_EIGHT_BITS: u64 = (1 << 48) - 1;

fn hash(parts: &[String]) -> u64 {
    xxh3_64(parts.join("\n").as_bytes())
}

fn numbers<T: ToString>(numbers: impl IntoIterator<Item = T>) -> String {
    numbers.into_iter().map(|number| number.to_string()).join(" ")
}

fn syntax_facts(syntax: &Syntax) -> String {
    let patterns = syntax.patterns.iter().map(|pattern| pattern.canonical().replace(' ', "")).ordered();
    let values = syntax.values.iter().map(|(value, _)| value.clone()).ordered();
    patterns.chain(values).chain(syntax.example.clone()).join(" ")
}

impl<'a> FirstFingerprints<'a> {
    pub fn new(reference: &'a Reference) -> Self {
        let modifiers = reference.modifiers.iter().map(|modifier| hash(&[syntax_facts(&modifier.syntax)]));
        let encodings =
            reference.encodings.iter().map(|encoding| hash(&[encoding.suffix.clone(), encoding.lines.join("\n")]));
        let mut prints = Self {
            reference,
            operands: Vec::new(),
            modifiers: modifiers.collect(),
            tags: Vec::new(),
            encodings: encodings.collect(),
        };
        let kinds: Vec<u64> = reference.kind_ids().map(|kind| prints.kind(kind)).collect();
        prints.operands = reference.operands.iter().map(|operand| prints.operand(operand, &kinds)).collect();
        prints.tags = reference.tags.iter().map(|tag| prints.tag(tag)).collect();
        prints
    }

    fn kind(&self, id: KindId) -> u64 {
        let kind = &self.reference[id];
        let spelling = match &kind.spelling {
            Spelling::Registers { single, tuple, align } => format!("{single} {} {align}", tuple.iter().join("")),
            Spelling::Named(named) => named.iter().map(|(bits, names)| format!("{bits} {}", names.join(" "))).join(" "),
            Spelling::Samples(samples) => samples.join(" "),
            Spelling::Range(range) => numbers(range),
            Spelling::Group(_) => String::new(),
        };
        let features = kind.mode.iter().map(|&mode| &self.reference[mode].features).join("");
        hash(&[spelling, features, kind.not_on.join(" "), numbers([kind.extra_bytes, kind.read_only])])
    }

    fn conditions<'b>(&self, conditions: impl IntoIterator<Item = &'b Condition>) -> String {
        conditions.into_iter().map(|condition| condition.word(self.reference)).join(" ")
    }

    fn operand(&self, operand: &Operand, kinds: &[u64]) -> u64 {
        let listed =
            |list: &[KindId]| numbers(self.reference.plain_kinds(list).iter().map(|kind| kinds[kind.0]).ordered());
        let mut parts = vec![
            numbers([operand.role as u8]),
            numbers(&operand.bits),
            numbers(operand.align),
            listed(&operand.kinds),
            numbers(operand.range.iter().flatten()),
            syntax_facts(&operand.syntax),
        ];
        for case in &operand.cases {
            let effects = [case.bits, case.per_bit, case.add, Some(case.halve.into())].map(Option::unwrap_or_default);
            parts.extend([self.conditions(&case.when), numbers(effects), listed(&case.kinds)]);
        }
        hash(&parts)
    }

    fn tag(&self, tag: &Tag) -> u64 {
        let wraps = numbers(tag.wraps.iter().map(|modifier| self.modifiers[modifier.0]));
        hash(&[wraps, self.conditions(&tag.present_with), self.conditions(&tag.absent_with)])
    }

    pub fn target(&self, id: TargetId) -> u64 {
        let target = &self.reference[id];
        let modes = target.modes.iter().map(|&mode| &self.reference[mode].features).ordered().join(" ");
        let align = target.align.iter().map(|(&kind, align)| format!("{} {align}", self.reference[kind].key)).join(" ");
        hash(&[target.example_processors().join(" "), modes, align]) & FORTY_EIGHT_BITS
    }

    fn shape(&self, shape: &Shape) -> u64 {
        let slots = shape.slots.iter().flat_map(|slot| {
            [self.operands[slot.operand.0]].into_iter().chain(slot.tags.iter().map(|used| self.tags[used.tag.0]))
        });
        let modifiers = shape.modifiers.iter().map(|used| self.modifiers[used.modifier.0] ^ u64::from(used.required));
        slots.chain(modifiers).fold(0, |all, part| xxh3_64_with_seed(&part.to_le_bytes(), all))
    }

    pub fn forms(&self, id: TargetId) -> impl Iterator<Item = u64> {
        self.reference[id].forms.iter().map(|form: &Form| {
            let seed = self.shape(&form.written) ^ self.encodings[form.encoding.0];
            xxh3_64_with_seed(form.mnemonic.as_bytes(), seed) & FORTY_EIGHT_BITS
        })
    }
}
