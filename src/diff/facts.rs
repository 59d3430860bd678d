//! A target's forms as facts alone, free of keys, digits and the project that they came from.

use crate::model::*;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3Default;

/// One thing that is true of an operand.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fact {
    pub sort: Sort,
    pub text: Arc<str>,
    /// For a case, the modifiers that it is about.
    pub about: Vec<Arc<str>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Size,
    Range,
    Kind,
    Value,
    Wrap,
    Type,
    Rule,
}

#[derive(Debug)]
pub struct SlotFacts {
    /// For messages; not compared.
    pub name: String,
    pub facts: Vec<Fact>,
}

#[derive(Debug)]
pub struct ModifierFacts {
    /// For messages; not compared.
    pub name: String,
    pub keywords: Vec<String>,
    pub syntax: Vec<String>,
}

#[derive(Debug)]
pub struct ShapeFacts {
    pub slots: Vec<SlotFacts>,
    /// Each with whether it is required.
    pub modifiers: Vec<(Arc<ModifierFacts>, bool)>,
    /// Equal for shapes that are the same in fact.
    pub id: u64,
}

pub struct TargetFacts<'a> {
    pub reference: &'a Reference,
    pub target: &'a Target,
    /// One for each form.
    pub shapes: Vec<Arc<ShapeFacts>>,
    /// The indexes of each mnemonic's forms.
    pub mnemonics: BTreeMap<&'a str, Vec<usize>>,
    /// What else the assembler takes for a mnemonic: another suffix, or an alias.
    pub spellings: FxHashMap<String, &'a str>,
}

impl<'a> TargetFacts<'a> {
    pub fn new(reference: &'a Reference, id: TargetId) -> Self {
        let target = &reference[id];
        let mut reader = Reader::new(reference, id);
        let mut known: FxHashMap<*const Shape, Arc<ShapeFacts>> = FxHashMap::default();
        let shapes = target.forms.iter().map(|form| {
            known.entry(Arc::as_ptr(&form.shape)).or_insert_with(|| Arc::new(reader.shape(&form.shape))).clone()
        });
        let mut mnemonics: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, form) in target.forms.iter().enumerate() {
            mnemonics.entry(&form.mnemonic).or_default().push(index);
        }
        let spellings = spellings(reference, target, &mnemonics);
        Self { reference, target, shapes: shapes.collect(), mnemonics, spellings }
    }

    /// The mnemonic that this assembles as.
    pub fn lookup(&self, written: &str) -> Option<&'a str> {
        self.mnemonics.get_key_value(written).map(|(own, _)| *own).or_else(|| self.spellings.get(written).copied())
    }

    /// Equal for mnemonics whose forms are the same in fact.
    pub fn id(&self, mnemonic: &str) -> Vec<u64> {
        self.mnemonics[mnemonic].iter().map(|&index| self.shapes[index].id).sorted().collect()
    }

    pub fn encoding(&self, form: usize) -> &'a str {
        &self.reference[self.target.forms[form].encoding].name
    }
}

/// Equal for shapes that are the same in fact.
pub fn shape_id(reference: &Reference, target: TargetId, shape: &Shape) -> u64 {
    Reader::new(reference, target).shape(shape).id
}

fn spellings<'a>(
    reference: &Reference,
    target: &'a Target,
    own: &BTreeMap<&str, Vec<usize>>,
) -> FxHashMap<String, &'a str> {
    let aliases = target.aliases.iter().map(|(name, alias)| (alias.of.as_str(), name.as_str())).into_group_map();
    let mut spellings: FxHashMap<String, &str> = FxHashMap::default();
    let mut add = |name: &str, suffix: &str, form: &'a Form| {
        let written = [name, suffix].concat();
        if !own.contains_key(written.as_str()) {
            spellings.entry(written).or_insert(&form.mnemonic);
        }
    };
    for form in &target.forms {
        let (instruction, suffix) = reference.split(&form.mnemonic);
        let implied = if suffix.is_empty() { &reference[form.encoding].suffix } else { suffix };
        add(instruction, implied, form);
        for alias in aliases.get(instruction).into_iter().flatten() {
            add(alias, suffix, form);
            add(alias, implied, form);
        }
    }
    // With no suffix, the assembler picks whichever encoding there is.
    for form in target
        .forms
        .iter()
        .filter(|form| !own.contains_key(reference.split(&form.mnemonic).0))
        .sorted_by_key(|form| form.mnemonic.len())
    {
        let instruction = reference.split(&form.mnemonic).0;
        aliases.get(instruction).into_iter().flatten().chain([&instruction]).for_each(|name| add(name, "", form));
    }
    spellings
}

struct Reader<'a> {
    reference: &'a Reference,
    target: TargetId,
    operands: FxHashMap<OperandId, Vec<Fact>>,
    modifiers: FxHashMap<ModifierId, Arc<ModifierFacts>>,
}

fn fact(sort: Sort, text: impl AsRef<str>) -> Fact {
    Fact { sort, text: text.as_ref().into(), about: Vec::new() }
}

impl<'a> Reader<'a> {
    fn new(reference: &'a Reference, target: TargetId) -> Self {
        Self { reference, target, operands: FxHashMap::default(), modifiers: FxHashMap::default() }
    }

    fn shape(&mut self, shape: &Shape) -> ShapeFacts {
        let modifiers = shape.modifiers.iter().map(|used| (self.modifier(used.modifier), used.required)).collect_vec();
        let has =
            |word: &Arc<str>| modifiers.iter().any(|(modifier, _)| modifier.keywords.iter().any(|own| **own == **word));
        let slots = shape.slots.iter().map(|slot| {
            let mut facts =
                self.operand(slot.operand).iter().filter(|fact| fact.about.iter().all(has)).cloned().collect_vec();
            facts.extend(slot.tags.iter().flat_map(|used| tag_facts(self.reference, used)));
            SlotFacts { name: slot.name.clone(), facts }
        });
        let slots = slots.collect_vec();
        let mut hasher = Xxh3Default::new();
        for slot in &slots {
            let sum = slot
                .facts
                .iter()
                .map(|fact| xxhash_rust::xxh3::xxh3_64_with_seed(fact.text.as_bytes(), fact.sort as u64))
                .fold(0, u64::wrapping_add);
            hasher.update(&sum.to_le_bytes());
        }
        for (syntax, required) in
            modifiers.iter().map(|(modifier, required)| (&modifier.syntax, *required)).sorted().dedup()
        {
            hasher.update(&[b'|', u8::from(required)]);
            syntax.iter().for_each(|pattern| hasher.update(pattern.as_bytes()));
        }
        ShapeFacts { slots, modifiers, id: hasher.digest() }
    }

    fn modifier(&mut self, id: ModifierId) -> Arc<ModifierFacts> {
        let modifier = &self.reference[id];
        let facts = self.modifiers.entry(id).or_insert_with(|| {
            let keywords = modifier.syntax.keywords().map(str::to_owned).sorted().dedup().collect_vec();
            // Where each instruction takes its own few values, the list of all says nothing of it.
            let syntax = if modifier.varies { keywords.clone() } else { modifier.syntax.alternatives() };
            Arc::new(ModifierFacts { name: modifier.name.clone(), keywords, syntax })
        });
        facts.clone()
    }

    fn operand(&mut self, id: OperandId) -> &[Fact] {
        let (reference, target) = (self.reference, self.target);
        self.operands.entry(id).or_insert_with(|| {
            let operand = &reference[id];
            let mut facts = Vec::new();
            facts.extend((!operand.bits.is_empty()).then(|| fact(Sort::Size, reference.size_text(&operand.bits))));
            facts.extend(operand.range.map(|[low, high]| fact(Sort::Range, format!("{low} to {high}"))));
            facts.extend(
                reference.plain_kinds(&operand.kinds).into_iter().map(|kind| fact(Sort::Kind, &reference[kind].name)),
            );
            facts.extend(operand.syntax.canonical().into_iter().map(|text| fact(Sort::Value, text)));
            facts.extend(operand.align.map(|align| fact(Sort::Rule, format!("starts at a multiple of {align}"))));
            for case in reference.cases_on(target, operand) {
                let (when, then) = reference.case_text(case);
                let about = case.when.iter().filter_map(|condition| {
                    if let Condition::Modifier(word) = condition { Some(keyword(word).into()) } else { None }
                });
                facts.push(Fact { about: about.collect(), ..fact(Sort::Rule, format!("{then} {when}")) });
            }
            facts.into_iter().unique().collect()
        })
    }
}

fn tag_facts(reference: &Reference, used: &TagUse) -> Vec<Fact> {
    let tag = &reference[used.tag];
    if !tag.wraps.is_empty() {
        return tag.wraps.iter().map(|&modifier| fact(Sort::Wrap, &reference[modifier].name)).collect();
    }
    let about = [&tag.present_with, &tag.absent_with, &tag.written_with].into_iter().flatten();
    let about = about
        .filter_map(
            |condition| if let Condition::Modifier(word) = condition { Some(keyword(word).into()) } else { None },
        )
        .collect_vec();
    let rules = reference
        .tag_facts(tag)
        .into_iter()
        .map(|text| Fact { about: about.clone(), ..fact(Sort::Rule, text) })
        .collect_vec();
    if rules.is_empty() { vec![fact(Sort::Type, &used.shown)] } else { rules }
}
