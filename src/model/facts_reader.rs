//! Reads the values of `facts.rs` off a target's forms and definitions.

use super::facts::{
    CaseFacts, ConditionFacts, EncodingFacts, FormFacts, KindFacts, KindSpelling, ModeFacts, ModifierFacts,
    OperandFact, Position, QualifierFacts, Remark, RequirementFacts, RuleFacts, RuleWords, ShapeFacts, SlotFacts,
};
use super::fingerprint::{Fingerprinted, fingerprint};
use super::{
    Case, Condition, EncodingId, Form, KindId, Mnemonic, ModeId, ModifierId, Operand, OperandId, Pattern,
    QualifierChoice, Reference, Role, RuleId, Shape, SharedShape, Slot, Spelling, Target, TargetId, keyword,
    parse_integer,
};
use crate::text::order::Ordered;
use crate::text::prose::summary;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

/// Makes the facts of one target, each shared part once.
pub struct FactsReader<'a> {
    pub(super) reference: &'a Reference,
    pub(super) target: &'a Target,
    pub(super) shared: SharedFacts,
}

#[derive(Debug, Default)]
pub(super) struct SharedFacts {
    kinds: FxHashMap<KindId, Fingerprinted<KindFacts>>,
    modifiers: FxHashMap<ModifierId, Fingerprinted<ModifierFacts>>,
    /// Each with which of its cases and modifiers can arise in a form.
    operands: FxHashMap<(OperandId, Vec<bool>), Fingerprinted<BTreeSet<OperandFact>>>,
    encodings: FxHashMap<(String, EncodingId), Fingerprinted<EncodingFacts>>,
    shapes: FxHashMap<SharedShape, Fingerprinted<ShapeFacts>>,
    /// But for sizes, a rule binds all forms of one encoding and shape alike.
    rules: FxHashMap<(RuleId, EncodingId, SharedShape), Option<Fingerprinted<RuleFacts>>>,
    rule_words: FxHashMap<RuleId, Arc<RuleWords>>,
    /// Each with the rules that name it.
    forms: FxHashMap<(Mnemonic, EncodingId, SharedShape, Vec<RuleId>), Arc<FormFacts>>,
}

impl<'a> FactsReader<'a> {
    pub fn new(reference: &'a Reference, target: TargetId) -> Self {
        Self::for_target(reference, &reference[target])
    }

    /// For one that the reference does not have yet.
    pub fn for_target(reference: &'a Reference, target: &'a Target) -> Self {
        Self { reference, target, shared: SharedFacts::default() }
    }

    pub fn form(&mut self, form: &Form) -> Arc<FormFacts> {
        let rules = self.target.rules_naming(self.reference, form);
        let key = (form.mnemonic.clone(), form.encoding, form.shape.clone(), rules);
        if let Some(known) = self.shared.forms.get(&key) {
            return known.clone();
        }
        let (encoding, suffix) = (&self.reference[form.encoding], form.full_suffix(self.reference));
        let encoding = self.shared.encodings.entry((suffix.to_owned(), form.encoding)).or_insert_with(|| {
            let separator = encoding.second_half.as_ref().map(|(separator, _)| separator.clone());
            EncodingFacts { suffix: suffix.to_owned(), lines: encoding.lines.clone(), separator }.into()
        });
        let encoding = encoding.clone();
        let shape = self.shared.shapes.get(&form.shape).cloned().unwrap_or_else(|| self.shape(&form.shape));
        self.shared.shapes.insert(form.shape.clone(), shape.clone());
        let rules = self.bound_rules(form, &key.3);
        let facts = FormFacts { instruction: form.instruction().to_owned(), encoding, shape, rules, fingerprint: 0 };
        let facts = Arc::new(FormFacts { fingerprint: fingerprint(&facts), ..facts });
        self.shared.forms.entry(key).or_insert(facts).clone()
    }

    /// Rules that come to the same for this form count as one.
    pub(super) fn bound_rules(&mut self, form: &Form, naming: &[RuleId]) -> Box<[Fingerprinted<RuleFacts>]> {
        let rules = naming.iter().filter_map(|&id| {
            let key = (id, form.encoding, form.shape.clone());
            let known = self.shared.rules.get(&key).filter(|_| self.reference[id].parts.is_empty()).cloned();
            known.unwrap_or_else(|| {
                let facts = self.rule(id, form, form.instruction()).map(Fingerprinted::from);
                self.shared.rules.insert(key, facts.clone());
                facts
            })
        });
        BTreeSet::from_iter(rules).into_iter().collect()
    }

    /// What a rule comes to on a form, whether or not it names the form. None if no line of it can break the rule.
    pub fn rule(&mut self, id: RuleId, form: &Form, instruction: &str) -> Option<RuleFacts> {
        let reference = self.reference;
        let (rule, slots) = (&reference[id], reference[id].slots(reference, form)?);
        let is_taken = |kind: &KindId| slots.iter().any(|&index| form.shape.slots[index].may_be(reference, *kind));
        let conditions = [&rule.when, &rule.unless, &rule.conditions].map(|conditions| {
            let possible = conditions.iter().filter(|condition| form.shape.can_meet(reference, condition));
            possible.map(|condition| self.condition(condition, Some(&form.shape))).collect()
        });
        let words = || Arc::new(RuleWords { name: rule.name.clone(), says: summary(&rule.says.text) });
        Some(RuleFacts {
            id,
            words: self.shared.rule_words.entry(id).or_insert_with(words).clone(),
            test: rule.test.clone(),
            kinds: self.kinds(&rule.kinds.iter().copied().filter(is_taken).collect_vec()),
            slots,
            conditions,
            sizes: rule.sizes(instruction),
        })
    }

    pub fn shape(&mut self, shape: &Shape) -> Fingerprinted<ShapeFacts> {
        let slots = shape.slots.iter().map(|slot| self.slot(shape, slot)).collect();
        let modifiers = shape.modifiers.iter().map(|used| (self.modifier(used.modifier), used.required));
        let modifiers = modifiers.collect();
        let qualifiers = shape.qualifiers.iter().map(|place| QualifierFacts {
            name: place.name().to_owned(),
            values: place.choice.words(self.reference).map(str::to_owned).collect(),
            required: place.required,
        });
        let requirements = shape.requirements.iter().map(|requirement| RequirementFacts {
            with: requirement.with.iter().map(|choice| self.qualifier(choice)).collect(),
            version: requirement.version,
        });
        ShapeFacts { slots, modifiers, qualifiers: qualifiers.collect(), requirements: requirements.collect() }.into()
    }

    fn qualifier(&self, choice: &QualifierChoice) -> ConditionFacts {
        let values = choice.words(self.reference).map(str::to_owned).collect();
        ConditionFacts::Qualifier { name: choice.name.as_deref().map(str::to_owned), values }
    }

    fn slot(&mut self, shape: &Shape, slot: &Slot) -> SlotFacts {
        let reference = self.reference;
        let operand = self.operand_in(shape, slot.operand);
        let mut tags = BTreeSet::new();
        for (used, tag) in slot.tags.iter().map(|used| (used, &reference[used.tag])) {
            tags.extend(tag.wraps.iter().map(|&modifier| OperandFact::Wrap(self.modifier(modifier))));
            let mut when = |condition: &Option<Condition>| Some(self.condition(condition.as_ref()?, Some(shape)));
            tags.extend(when(&tag.present_with).map(OperandFact::PresentWith));
            tags.extend(when(&tag.absent_with).map(OperandFact::AbsentWith));
            tags.extend(when(&tag.written_with).map(OperandFact::WrittenWith));
            tags.extend(tag.is_optional.then_some(OperandFact::Optional));
            tags.extend(tag.is_read_and_written.then_some(OperandFact::ReadAndWritten));
            let has_condition = tag.conditions().next().is_some();
            if !tag.values.is_empty() {
                tags.insert(OperandFact::Type(used.shown.clone()));
            } else if tag.wraps.is_empty() && !has_condition && !tag.is_optional && !tag.is_read_and_written {
                tags.insert(OperandFact::Remark(Remark { name: used.shown.clone() }.into()));
            }
        }
        tags.extend(slot.typing.as_ref().map(|typing| {
            let punctuation = typing.punctuation;
            OperandFact::Typing([punctuation.before(true), &typing.text(reference), punctuation.after()].concat())
        }));
        SlotFacts { name: slot.name.clone(), operand, tags: tags.into_iter().collect() }
    }

    fn operand_in(&mut self, shape: &Shape, id: OperandId) -> Fingerprinted<BTreeSet<OperandFact>> {
        let (reference, operand) = (self.reference, &self.reference[id]);
        let conditions = operand.cases.iter().flat_map(|case| &case.when);
        // Such a condition goes by the other operand's place in the form.
        if conditions.clone().any(|condition| matches!(condition, Condition::Operand { .. })) {
            return self.operand(operand, Some(shape)).into();
        }
        let keywords = operand.depends_on.iter().flat_map(|&id| reference[id].syntax.keywords());
        let arising = conditions.map(|condition| shape.can_meet(reference, condition));
        let key = (id, arising.chain(keywords.map(|word| shape.modifier_for(reference, word).is_some())).collect());
        let facts =
            self.shared.operands.get(&key).cloned().unwrap_or_else(|| self.operand(operand, Some(shape)).into());
        self.shared.operands.entry(key).or_insert(facts).clone()
    }

    /// With a shape, it leaves out what cannot arise in a form of that shape.
    pub fn operand(&mut self, operand: &Operand, shape: Option<&Shape>) -> BTreeSet<OperandFact> {
        let reference = self.reference;
        let can_hold = |condition: &Condition| shape.is_none_or(|shape| shape.can_meet(reference, condition));
        let cases = operand.cases.iter().filter(|case| case.when.iter().all(can_hold)).cloned().collect_vec();
        let operand = &Operand { cases, ..operand.clone() };
        let mut facts = BTreeSet::new();
        facts.extend((operand.role == Role::Output).then_some(OperandFact::Output));
        facts.extend((!operand.bits.is_empty()).then(|| OperandFact::Sizes(operand.bits.clone())));
        let keywords = operand.depends_on.iter().flat_map(|&id| reference[id].syntax.keywords());
        let keywords = keywords.filter(|word| shape.is_none_or(|shape| shape.modifier_for(reference, word).is_some()));
        facts.extend(keywords.map(|word| OperandFact::SizeDependsOn(word.to_owned())));
        facts.extend(operand.range.map(OperandFact::Range));
        facts.extend(self.kinds(&operand.kinds).into_iter().map(OperandFact::Kind));
        let includes_single = operand.align.is_some();
        for kind in operand.plain_kinds(reference) {
            let multiple = self.target.operand_alignment(reference, operand, kind);
            if multiple > 1 {
                facts.insert(OperandFact::Alignment { kind: self.kind(kind), multiple, includes_single });
            }
        }
        let others = operand.also.iter().flat_map(|pattern| operand.syntax.alternatives_in(pattern));
        facts.extend(operand.syntax.alternatives().into_iter().chain(others).map(OperandFact::Spelling));
        facts.extend(operand.joined_by.iter().cloned().map(OperandFact::JoinedBy));
        facts.extend(operand.has_unique_values.then_some(OperandFact::UniqueValues));
        facts.extend(operand.takes_label.then_some(OperandFact::Label));
        let cases = operand.cases.iter().map(|case| self.case(case, shape)).collect_vec();
        facts.extend((!cases.is_empty()).then_some(OperandFact::Cases(cases)));
        facts
    }

    /// Whether one page would do for both: they have the same facts, name and prose.
    pub fn have_same_page(&mut self, a: &Operand, b: &Operand) -> bool {
        let words = |operand: &'_ Operand| {
            let values = operand.syntax.values.iter().map(|(value, about)| (value.clone(), about.text.clone()));
            (operand.notes.clone(), values.ordered().collect_vec())
        };
        (&a.page.name, &a.bits, &a.about.text) == (&b.page.name, &b.bits, &b.about.text)
            && self.operand(a, None) == self.operand(b, None)
            && words(a) == words(b)
    }

    fn case(&mut self, case: &Case, shape: Option<&Shape>) -> CaseFacts {
        let Case { bits, per_bit, halve, add, .. } = *case;
        let when = case.when.iter().map(|condition| self.condition(condition, shape)).collect();
        CaseFacts { when, bits, per_bit, halve, add, kinds: self.kinds(&case.kinds) }
    }

    pub fn condition(&mut self, condition: &Condition, shape: Option<&Shape>) -> ConditionFacts {
        match condition {
            Condition::Modifier(word) => match word.split_once(':').and_then(|(_, value)| parse_integer(value)) {
                Some(number) => ConditionFacts::Modifier(format!("{}:{number}", keyword(word))),
                None => ConditionFacts::Modifier(word.clone()),
            },
            Condition::Qualifier(choice) => self.qualifier(choice),
            Condition::Mode(mode) => ConditionFacts::Mode(self.mode(*mode)),
            Condition::Gpu(gpu) => ConditionFacts::Gpu(gpu.clone()),
            Condition::Operand { name, kind, is } => {
                let index = shape.and_then(|shape| shape.slots.iter().position(|slot| slot.name == *name));
                let operand = Position { name: name.clone(), index }.into();
                ConditionFacts::Operand { operand, kind: self.kind(*kind), is: *is }
            }
        }
    }

    pub fn mode(&self, id: ModeId) -> Fingerprinted<ModeFacts> {
        let mode = &self.reference[id];
        let identity = if mode.features.is_empty() { &mode.key } else { &mode.features }.clone();
        ModeFacts { name: mode.key.clone(), identity }.into()
    }

    fn kinds(&mut self, kinds: &[KindId]) -> BTreeSet<Fingerprinted<KindFacts>> {
        self.reference.plain_kinds(kinds).into_iter().map(|kind| self.kind(kind)).collect()
    }

    pub fn kind(&mut self, id: KindId) -> Fingerprinted<KindFacts> {
        if let Some(known) = self.shared.kinds.get(&id) {
            return known.clone();
        }
        let kind = &self.reference[id];
        let set = |words: &[String]| words.iter().cloned().collect();
        let spelling = match &kind.spelling {
            Spelling::Registers { single, tuple, .. } => {
                KindSpelling::Registers { single: single.clone(), tuple: tuple.clone() }
            }
            Spelling::Named(named) => {
                KindSpelling::Named(named.iter().map(|(bits, names)| (*bits, set(names))).collect())
            }
            Spelling::Samples(samples) if !samples.is_empty() => KindSpelling::Samples(set(samples)),
            Spelling::Range(range) => KindSpelling::Range(*range),
            Spelling::Samples(_) | Spelling::Group(_) => KindSpelling::Unknown(kind.name.clone()),
        };
        let facts = KindFacts {
            name: kind.name.clone(),
            title: kind.title.clone(),
            text_bits: spelling.texts().fold(0, |bits, text| bits | 1 << (xxh3_64(text.as_bytes()) % 128)),
            spelling,
            read_only: kind.read_only,
            extra_bytes: kind.extra_bytes,
            mode: kind.mode.map(|mode| self.mode(mode)),
            not_on: kind.lacking_gpus(self.target).cloned().collect(),
        };
        self.shared.kinds.entry(id).or_insert(facts.into()).clone()
    }

    fn modifier(&mut self, id: ModifierId) -> Fingerprinted<ModifierFacts> {
        let modifier = &self.reference[id];
        let others = modifier.off.iter().cloned().chain(modifier.also.iter().map(Pattern::canonical));
        let facts = || ModifierFacts {
            name: modifier.name.clone(),
            keywords: modifier.syntax.keywords().map(str::to_owned).collect(),
            syntax: modifier.syntax.alternatives().into_iter().chain(others).collect(),
            varies: modifier.varies,
            has_fixed_place: modifier.any_order.is_none(),
        };
        self.shared.modifiers.entry(id).or_insert_with(|| facts().into()).clone()
    }
}
