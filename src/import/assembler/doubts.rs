//! What the assembler did not settle, for a person to finish.

use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::BTreeSet;

const NAMES_PER_LINE: usize = 4;

/// Each sentence, with the mnemonics or keys that it is about.
#[derive(Debug, Clone, Default)]
pub struct Doubts(IndexMap<String, BTreeSet<String>>);

impl Doubts {
    pub fn add(&mut self, sentence: impl Into<String>) -> &mut BTreeSet<String> {
        self.0.entry(sentence.into()).or_default()
    }

    pub fn add_about(&mut self, name: &str, sentence: impl Into<String>) {
        self.add(sentence).insert(name.to_owned());
    }

    pub fn paragraphs(&self) -> Vec<String> {
        let paragraph = |(sentence, names): (&String, &BTreeSet<String>)| {
            let rows = names.iter().chunks(NAMES_PER_LINE);
            [sentence.clone()].into_iter().chain(rows.into_iter().map(|mut row| row.join(" "))).join("\n  ")
        };
        self.0.iter().map(paragraph).collect()
    }
}
