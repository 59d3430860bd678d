//! A target as one side of a comparison: its facts by mnemonic, and what else each may be written as.

use crate::model::{Form, FormFacts, Reference, Target, TargetId};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub struct Side<'a> {
    pub reference: &'a Reference,
    pub id: TargetId,
    pub target: &'a Target,
    /// One for each form.
    pub facts: &'a [FormFacts],
    /// The indexes of each mnemonic's forms.
    pub mnemonics: BTreeMap<&'a str, Vec<usize>>,
    /// What else the assembler takes for a mnemonic: another suffix, or an alias.
    pub spellings: FxHashMap<String, &'a str>,
}

impl<'a> Side<'a> {
    pub fn new(reference: &'a Reference, id: TargetId) -> Self {
        let target = &reference[id];
        let mut mnemonics: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, form) in target.forms.iter().enumerate() {
            mnemonics.entry(&form.mnemonic).or_default().push(index);
        }
        let spellings = spellings(reference, target, &mnemonics);
        Self { reference, id, target, facts: reference.facts(id), mnemonics, spellings }
    }

    /// The mnemonic that this assembles as.
    pub fn lookup(&self, written: &str) -> Option<&'a str> {
        self.mnemonics.get_key_value(written).map(|(own, _)| *own).or_else(|| self.spellings.get(written).copied())
    }

    /// Equal for mnemonics whose forms have the same facts.
    pub fn syntaxes(&self, mnemonic: &str) -> Vec<(u64, u64, u64)> {
        self.mnemonics[mnemonic].iter().map(|&index| self.facts[index].syntax_and_rules()).sorted().collect()
    }

    pub fn encoding(&self, form: usize) -> &'a str {
        &self.reference[self.target.forms[form].encoding].name
    }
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
        .filter(|form| !own.contains_key(reference.instruction(&form.mnemonic)))
        .sorted_by_key(|form| form.mnemonic.len())
    {
        let instruction = reference.instruction(&form.mnemonic);
        aliases.get(instruction).into_iter().flatten().chain([&instruction]).for_each(|name| add(name, "", form));
    }
    spellings
}
