//! A file of assembly as the assembler sees it for one GPU: its instructions in order, and where each is written.

use super::directives::DirectiveLine;
use super::instruction_list::InstructionList;
use super::origin::{Origin, Origins, Written};
use super::source_fault::SourceFault;
use super::statement::Statement;
use super::symbols::SymbolTable;
use super::unjudged::Unjudged;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

/// A thread takes at least so many statements, since it judges a text that it has seen only once.
const LEAST_SHARE: usize = 2048;
/// So many texts are looked up, and later entered, in a row, so that the waits for memory overlap.
const BATCH: usize = 32;

#[derive(Debug, Default)]
pub struct Program<'a> {
    pub(super) instructions: InstructionList<'a>,
    pub(super) symbols: SymbolTable,
    /// The index of the first instruction after a line of the C preprocessor.
    pub(super) preprocessed_from: Option<usize>,
    pub origins: Origins,
    /// Those that the project defines, and all lines in their blocks.
    pub directives: Vec<DirectiveLine>,
    pub directive_origins: Vec<Origin>,
    /// Other lines that the assembler refuses or that were not read. A source line has each problem once.
    pub problems: Vec<(Written<'a>, Problem)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Problem {
    Refused(SourceFault),
    Unjudged(Unjudged),
}

impl<'a> Program<'a> {
    pub fn statement(&self, index: usize) -> Statement<'_> {
        self.statement_of(index, self.instructions.get(index))
    }

    fn statement_of(&self, index: usize, Written { text, origin }: Written<'a>) -> Statement<'_> {
        let follows_preprocessor = self.preprocessed_from.is_some_and(|first| first <= index);
        Statement { text, origin, symbols: self.symbols.at(index), follows_preprocessor }
    }

    pub fn statements(&self) -> impl ExactSizeIterator<Item = Statement<'_>> {
        self.instructions.within(0..self.instructions.count()).map(|(index, written)| self.statement_of(index, written))
    }

    /// What `look` finds, in order, with the index of each statement. Compilers repeat most lines, so each thread
    /// skips a text in which it has found nothing before, unless that has a symbol that may change.
    pub fn find<T: Send>(&self, look: impl Fn(&Statement) -> Option<T> + Sync) -> Vec<(usize, T)> {
        let count = self.instructions.count();
        let share = count.div_ceil(rayon::current_num_threads()).max(LEAST_SHARE);
        let find_from = |start: usize| {
            // About a third of a compiler's lines differ.
            let (mut found, mut plain_texts) =
                (Vec::new(), FxHashSet::with_capacity_and_hasher(share / 3, FxBuildHasher));
            let (mut rest, mut batch) = (self.instructions.within(start..count.min(start + share)), Vec::new());
            while rest.len() > 0 {
                // Comparing with a text that lies far back in the file would wait for memory.
                let hashed =
                    |(index, written): (usize, Written<'a>)| (index, written, xxh3_64(written.text.as_bytes()));
                batch.extend(rest.by_ref().take(BATCH).map(hashed));
                batch.retain(|(.., text)| !plain_texts.contains(text));
                batch.retain(|&(index, written, _)| {
                    let statement = self.statement_of(index, written);
                    let finding = look(&statement).map(|finding| found.push((index, finding)));
                    finding.is_none() && !statement.symbols.was_variable_read.get()
                });
                plain_texts.extend(batch.drain(..).map(|(.., text)| text));
            }
            found
        };
        (0..count).into_par_iter().step_by(share).flat_map_iter(find_from).collect()
    }
}
