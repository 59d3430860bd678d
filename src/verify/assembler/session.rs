//! Asks the assembler about one GPU, and never twice about one line.

use super::{Answer, Assembler, Code, Machine, Reason};
use crate::asm::write::Line;
use crate::text::order::Ordered;
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::borrow::Borrow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// One for each line that was asked about.
pub type Answers = Vec<Arc<Answer>>;

pub struct Session<'a> {
    pub assembler: &'a dyn Assembler,
    pub gpu: String,
    pub can_disassemble: bool,
    answers: Mutex<FxHashMap<Line, Arc<Answer>>>,
}

impl<'a> Session<'a> {
    pub fn new(assembler: &'a dyn Assembler, gpu: &str) -> Result<Self> {
        let can_disassemble = assembler.can_disassemble(gpu)?;
        Ok(Self { assembler, gpu: gpu.to_owned(), can_disassemble, answers: Mutex::default() })
    }

    fn answers(&self) -> MutexGuard<'_, FxHashMap<Line, Arc<Answer>>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An answer for each line. Starting the assembler is slow, so callers ask about many lines at once.
    pub fn ask(&self, lines: impl IntoIterator<Item = impl Borrow<Line>>) -> Result<Answers> {
        let lines = lines.into_iter().collect_vec();
        self.answers_for(&lines.iter().map(Borrow::borrow).collect_vec())
    }

    /// Not generic, so that it is compiled once and not for each caller.
    fn answers_for(&self, lines: &[&Line]) -> Result<Answers> {
        let new = lines.iter().copied().filter(|line| !self.answers().contains_key(*line));
        for (features, lines) in new.unique_with_hasher(FxBuildHasher).into_group_map_by(|line| &line.features) {
            let texts = lines.iter().map(|line| line.text.as_str()).collect_vec();
            let answers = self.assembler.assemble(Machine { gpu: &self.gpu, features }, &texts)?;
            self.answers().extend(lines.into_iter().cloned().zip(answers.into_iter().map(Arc::new)));
        }
        let answers = self.answers();
        Ok(lines.iter().map(|line| answers[*line].clone()).collect())
    }

    /// The answers in the same rows as their lines.
    pub fn ask_rows(&self, rows: &[Vec<Line>]) -> Result<Vec<Answers>> {
        let mut answers = self.ask(rows.iter().flatten())?.into_iter();
        Ok(rows.iter().map(|row| answers.by_ref().take(row.len()).collect()).collect())
    }

    /// The items whose line gets an answer that passes a test.
    pub fn keep<T>(
        &self,
        items: Vec<T>,
        line: impl Fn(&T) -> Line,
        test: impl Fn(&T, &Answer) -> bool,
    ) -> Result<Vec<T>> {
        let answers = self.ask(items.iter().map(line))?;
        Ok(items.into_iter().zip(answers).filter_map(|(item, answer)| test(&item, &answer).then_some(item)).collect())
    }

    /// The lines that the assembler crashed on, in order.
    pub fn crashed(&self) -> Vec<String> {
        let answers = self.answers();
        let crashed = answers.iter().filter(|(_, answer)| ***answer == Answer::Crashed);
        crashed.map(|(line, _)| line.text.clone()).ordered().collect()
    }

    pub fn disassemble(&self, features: &str, codes: &[Code]) -> Result<Vec<Answer>> {
        let machine = Machine { gpu: &self.gpu, features };
        if self.can_disassemble { self.assembler.disassemble(machine, codes) } else { Ok(Vec::new()) }
    }

    /// For each line, the text that its machine code disassembles as, if that has the same code.
    pub fn read_back(&self, lines: &[&Line]) -> Result<Vec<Option<String>>> {
        let answers = self.ask(lines.iter().copied())?;
        let codes = lines.iter().zip(&answers).map(|(line, answer)| Some((&line.features, answer.bytes()?.to_vec())));
        let mut texts = FxHashMap::default();
        for (features, codes) in codes.clone().flatten().unique().into_group_map() {
            for back in self.disassemble(features, &codes)? {
                texts.insert((features, back.code().to_vec()), back.printed().to_owned());
            }
        }
        Ok(codes.map(|code| texts.get(&code?).cloned()).collect())
    }

    /// For each mnemonic that the GPU has, plainly or with some of these features, the line that shows it.
    pub fn known_mnemonics(&self, mnemonics: &[impl AsRef<str>], features: &[&str]) -> Result<Vec<Line>> {
        let lines = mnemonics.iter().cartesian_product([""].iter().chain(features));
        let lines = lines.map(|(mnemonic, features)| Line::new(mnemonic.as_ref(), features)).collect();
        let is_known =
            |_: &Line, answer: &Answer| answer.is_accepted() || answer.is_refused_for(Reason::TooFewOperands);
        Ok(self.keep(lines, Line::clone, is_known)?.into_iter().dedup_by(|a, b| a.text == b.text).collect())
    }
}
