//! Asks the assembler about one GPU, and never twice about one line.

use super::assembler::{Answer, Assembler, Machine};
use super::spell::Line;
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Session<'a> {
    pub assembler: &'a Assembler,
    pub gpu: &'a str,
    answers: FxHashMap<Line, Arc<Answer>>,
}

impl<'a> Session<'a> {
    pub fn new(assembler: &'a Assembler, gpu: &'a str) -> Self {
        Self { assembler, gpu, answers: FxHashMap::default() }
    }

    pub fn ask(&mut self, lines: &[&Line]) -> Result<Vec<Arc<Answer>>> {
        let new = lines
            .iter()
            .filter(|line| !self.answers.contains_key(**line))
            .unique_with_hasher(rustc_hash::FxBuildHasher);
        for (features, lines) in new.into_group_map_by(|line| &line.features) {
            let texts = lines.iter().map(|line| line.text.as_str()).collect_vec();
            let answers = self.assembler.assemble(Machine { gpu: self.gpu, features }, &texts)?;
            self.answers
                .extend(lines.into_iter().zip(answers).map(|(line, answer)| (Line::clone(line), Arc::new(answer))));
        }
        Ok(lines.iter().map(|line| self.answers[*line].clone()).collect())
    }

    /// For each mnemonic that the GPU has in some mode, the line that shows it.
    pub fn known_mnemonics(&mut self, mnemonics: &[&str], modes: &[&str]) -> Result<Vec<(Line, Arc<Answer>)>> {
        let lines = mnemonics.iter().cartesian_product([""].iter().chain(modes));
        let lines = lines
            .map(|(mnemonic, features)| Line { text: (*mnemonic).to_owned(), features: (*features).to_owned() })
            .collect_vec();
        let answers = self.ask(&lines.iter().collect_vec())?;
        let known = lines.into_iter().zip(answers).filter(|(_, answer)| answer.knows_mnemonic());
        Ok(known.dedup_by(|a, b| a.0.text == b.0.text).collect())
    }
}
