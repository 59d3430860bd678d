//! A file of assembly as the assembler sees it for one GPU: its instructions in order, and where each is written.

use super::addresses::listed_destination;
use super::declarations::Declarations;
use super::directives::{DirectiveLine, KernelModes};
use super::instruction_list::InstructionList;
use super::origin::{Origin, Origins, Written};
use super::printed::split_mnemonic;
use super::source_fault::SourceFault;
use super::statement::Statement;
use super::symbols::SymbolTable;
use super::unchecked::Unchecked;
use super::unjudged::Unjudged;
use crate::model::{TargetId, Version};
use crate::text::cursor::is_name_byte;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::xxh3_64;

/// A thread takes at least so many statements, since it judges a text that it has seen only once.
const LEAST_SHARE: usize = 2048;
/// So many texts are looked up, and later entered, in a row, so that the waits for memory overlap.
const BATCH: usize = 32;
/// An offset from the program counter is added within so many instructions of reading that.
const NEAR_INSTRUCTIONS: usize = 4;

/// For an instruction and its index, a hash that is equal for lines which must get the same verdict.
type Digest = fn(&str, &Declarations, usize) -> u64;

#[derive(Debug, Default)]
pub struct Program<'a> {
    pub(super) instructions: InstructionList<'a>,
    pub(super) symbols: SymbolTable,
    /// The index of the first instruction after a line of the C preprocessor.
    pub(super) preprocessed_from: Option<usize>,
    /// For an instruction after which the file leaves its section, the next one in that section, if any.
    pub(super) continuations: BTreeMap<usize, Option<usize>>,
    pub unchecked: BTreeSet<Unchecked>,
    /// Where names are declared, it stands in for the hash of a line's text.
    pub(super) digest: Option<Digest>,
    /// Whether it is what a disassembler printed.
    pub(super) is_listing: bool,
    /// The version of the language that it says it is in.
    pub version: Option<Version>,
    /// The target that it says it is for, if its lines can be judged by that.
    pub(super) declared_target: Option<TargetId>,
    /// A target with more than the one that was asked for, if the assembler then compiles the program as that.
    pub judged_for: Option<TargetId>,
    pub origins: Origins,
    /// Those that the project defines, and all lines in their blocks.
    pub directives: Vec<DirectiveLine>,
    pub directive_origins: Vec<Origin>,
    pub modes: KernelModes,
    /// Other lines that the assembler refuses or that were not read. A source line has each problem once.
    pub problems: Vec<(Written<'a>, Problem)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Problem {
    Refused(SourceFault),
    Unjudged(Unjudged),
}

/// A small value for each instruction of a program, with what the thread that made it has gathered.
pub struct Marks<S, M> {
    share: usize,
    parts: Vec<(S, Vec<M>)>,
}

impl<S, M: Copy> Marks<S, M> {
    pub(super) fn of(&self, mut index: usize) -> (&S, M) {
        // There are few parts, and a division takes longer.
        let mut part = 0;
        while index >= self.share {
            (part, index) = (part + 1, index - self.share);
        }
        (&self.parts[part].0, self.parts[part].1[index])
    }
}

impl<'a> Program<'a> {
    pub fn statement(&self, index: usize) -> Statement<'_> {
        self.statement_of(index, self.instructions.get(index))
    }

    /// Whether this instruction or one just after it has an offset from the program counter, which the file works out.
    pub fn has_relative_offset_from(&self, index: usize) -> bool {
        let mut near = (index..self.instructions.count()).take(NEAR_INSTRUCTIONS);
        near.any(|index| self.instructions.get(index).text.to_ascii_lowercase().contains("rel32@"))
    }

    fn statement_of(&self, index: usize, Written { text, origin }: Written<'a>) -> Statement<'_> {
        let follows_preprocessor = self.preprocessed_from.is_some_and(|first| first <= index);
        Statement {
            text,
            origin,
            mode_set: self.modes.of(index),
            symbols: self.symbols.at(index),
            follows_preprocessor,
        }
    }

    pub fn statements(&self) -> impl ExactSizeIterator<Item = Statement<'_>> {
        self.instructions.within(0..self.instructions.count()).map(|(index, written)| self.statement_of(index, written))
    }

    /// The instruction that runs next unless this one branches. It is past the last if there is none.
    pub(super) fn successor(&self, index: usize) -> usize {
        self.continuations.get(&index).map_or(index + 1, |next| next.unwrap_or(self.instructions.count()))
    }

    fn branch_operand(&self, branch: usize) -> Option<&str> {
        Some(split_mnemonic(self.instructions.get(branch).text).1.rsplit(',').next()?.trim().trim_matches('"'))
    }

    /// Whether a branch names a label that the file never defines.
    pub(super) fn lacks_label(&self, branch: usize) -> bool {
        let Some(name) = self.branch_operand(branch).filter(|_| !self.is_listing) else { return false };
        if name.strip_suffix(['b', 'f']).is_some_and(|number| number.parse::<u32>().is_ok()) {
            return self.destination(branch).is_none();
        }
        let is_name = name.bytes().all(is_name_byte) && !name.starts_with(|first: char| first.is_ascii_digit());
        is_name && !["", "."].contains(&name) && self.symbols.is_defined(name) == Some(false)
    }

    /// The instruction that a branch leads to, if its last operand is a label of the program or a listing tells.
    pub(super) fn destination(&self, branch: usize) -> Option<usize> {
        let name = self.branch_operand(branch)?;
        self.symbols
            .label(name)
            .or_else(|| self.symbols.numbered_label(name, branch))
            .or_else(|| listed_destination(&self.instructions, branch))
    }

    /// The first instruction after each label that a block of directives describes.
    pub(super) fn kernel_starts(&self) -> impl Iterator<Item = usize> {
        self.directives.iter().filter_map(|line| self.symbols.label(line.block_name()?))
    }

    /// What `look` finds, in order, with the index of each statement.
    pub fn find<T: Send>(&self, look: impl Fn(&Statement) -> Option<T> + Sync) -> Vec<(usize, T)> {
        self.find_and_mark(|| (), |statement, ()| (look(statement), ())).0
    }

    /// The same, where `look` also gives a mark. Compilers repeat most lines, so each thread skips a text in which it
    /// has found nothing before, unless that has a symbol that may change.
    pub fn find_and_mark<T: Send, S: Send, M: Copy + Default + Send>(
        &self,
        new_state: impl Fn() -> S + Sync,
        look: impl Fn(&Statement, &mut S) -> (Option<T>, M) + Sync,
    ) -> (Vec<(usize, T)>, Marks<S, M>) {
        let count = self.instructions.count();
        let share = count.div_ceil(rayon::current_num_threads()).max(LEAST_SHARE);
        let find_from = |start: usize| {
            let mut rest = self.instructions.within(start..count.min(start + share));
            // About a third of a compiler's lines differ.
            let mut plain_texts = FxHashMap::with_capacity_and_hasher(rest.len() / 3, FxBuildHasher);
            let (mut found, mut state, mut marks) = (Vec::new(), new_state(), Vec::with_capacity(rest.len()));
            let mut batch = Vec::new();
            while rest.len() > 0 {
                // Comparing with a text that lies far back in the file would wait for memory.
                let hashed = |(index, written): (usize, Written<'a>)| match self.digest {
                    Some(digest) => (index, written, digest(written.text, &self.symbols.declarations, index)),
                    None => {
                        let mode_set = self.modes.of(index).map_or(0, |set| set as u64 + 1);
                        (index, written, xxh3_64(written.text.as_bytes()) ^ mode_set)
                    }
                };
                batch.extend(rest.by_ref().take(BATCH).map(hashed));
                batch.retain(|(.., text)| {
                    let known = plain_texts.get(text).copied();
                    marks.push(known.unwrap_or_default());
                    known.is_none()
                });
                batch.retain(|&(index, written, _)| {
                    let statement = self.statement_of(index, written);
                    let (finding, mark) = look(&statement, &mut state);
                    let is_plain = finding.is_none() && !statement.symbols.was_variable_read.get();
                    marks[index - start] = mark;
                    found.extend(finding.map(|finding| (index, finding)));
                    is_plain
                });
                plain_texts.extend(batch.drain(..).map(|(index, _, text)| (text, marks[index - start])));
            }
            (found, (state, marks))
        };
        let (found, parts): (Vec<_>, Vec<_>) = (0..count).into_par_iter().step_by(share).map(find_from).unzip();
        (found.into_iter().flatten().collect(), Marks { share, parts })
    }
}
