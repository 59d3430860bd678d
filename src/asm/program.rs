//! A file of assembly as the assembler sees it for one GPU: its instructions in order, and where each is written.

use super::directives::DirectiveLine;
use super::source_fault::SourceFault;
use super::statement::Statement;
use super::symbols::SymbolTable;
use super::unjudged::Unjudged;
use crate::text::style::printable;
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;
use std::num::NonZeroU32;
use std::sync::Arc;

/// A thread takes at least so many statements, since it judges a text that it has seen only once.
const LEAST_SHARE: usize = 2048;

#[derive(Debug, Default)]
pub struct Program<'a> {
    pub(super) instructions: Vec<Written<'a>>,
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

#[derive(Debug, Clone, Copy)]
pub struct Written<'a> {
    /// Without comments, and with a macro's arguments filled in.
    pub text: &'a str,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Problem {
    Refused(SourceFault),
    Unjudged(Unjudged),
}

/// A source line, and how the assembler got there. It is small, since a library has millions.
#[derive(Debug, Clone, Copy, Default)]
pub struct Origin {
    file: u32,
    line: u32,
    /// One more than the index of the call or include.
    call: Option<NonZeroU32>,
}

#[derive(Debug, Default)]
pub struct Origins {
    files: IndexSet<Arc<str>, FxBuildHasher>,
    calls: Vec<Origin>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct FileLine {
    pub file: Arc<str>,
    /// From 1.
    pub line: u32,
}

impl Origin {
    pub(super) fn new(file: u32, line: u32, call: Option<u32>) -> Self {
        Self { file, line, call: call.and_then(|index| NonZeroU32::new(index + 1)) }
    }

    /// The same for all expansions of a source line, within one program.
    pub fn source_line(self) -> (u32, u32) {
        (self.file, self.line)
    }
}

impl Origins {
    pub(super) fn file_id(&mut self, name: &str) -> u32 {
        self.files.get_index_of(name).unwrap_or_else(|| self.files.insert_full(name.into()).0) as u32
    }

    pub(super) fn add_call(&mut self, origin: Origin) -> u32 {
        self.calls.push(origin);
        self.calls.len() as u32 - 1
    }

    /// The inverse of [`Self::place`], if this program read the file.
    pub fn source_line(&self, place: &FileLine) -> Option<(u32, u32)> {
        Some((self.files.get_index_of(&place.file)? as u32, place.line))
    }

    pub fn place(&self, origin: Origin) -> FileLine {
        FileLine { file: self.files[origin.file as usize].clone(), line: origin.line }
    }

    /// The calls and includes that led there, from the innermost.
    pub fn calls(&self, origin: Origin) -> impl Iterator<Item = FileLine> {
        let caller = |origin: &Origin| Some(self.calls[origin.call?.get() as usize - 1]);
        std::iter::successors(caller(&origin), caller).map(|call| self.place(call))
    }
}

impl std::fmt::Display for FileLine {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", printable(&self.file), self.line)
    }
}

impl<'a> Program<'a> {
    pub fn statement(&self, index: usize) -> Statement<'_> {
        let Written { text, origin } = self.instructions[index];
        let follows_preprocessor = self.preprocessed_from.is_some_and(|first| first <= index);
        Statement { text, origin, symbols: self.symbols.at(index), follows_preprocessor }
    }

    pub fn statements(&self) -> impl ExactSizeIterator<Item = Statement<'_>> {
        (0..self.instructions.len()).map(|index| self.statement(index))
    }

    /// What `look` finds, in order, with the index of each statement. Compilers repeat most lines, so each thread
    /// skips a text in which it has found nothing before, unless that has a symbol that may change.
    pub fn find<T: Send>(&self, look: impl Fn(&Statement) -> Option<T> + Sync) -> Vec<(usize, T)> {
        let count = self.instructions.len();
        let share = count.div_ceil(rayon::current_num_threads()).max(LEAST_SHARE);
        let find_from = |start: usize| {
            let (mut found, mut plain_texts) = (Vec::new(), FxHashSet::default());
            for index in start..count.min(start + share) {
                if !plain_texts.contains(self.instructions[index].text) {
                    let statement = self.statement(index);
                    match look(&statement) {
                        Some(finding) => found.push((index, finding)),
                        None => {
                            plain_texts.extend((!statement.symbols.was_variable_read.get()).then_some(statement.text))
                        }
                    }
                }
            }
            found
        };
        (0..count).into_par_iter().step_by(share).flat_map_iter(find_from).collect()
    }
}
