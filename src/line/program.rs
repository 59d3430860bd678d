//! Finds the instructions in a file of assembly or a disassembler's listing, and follows its symbols.

use super::comments::Lines;
use super::cursor::{Cursor, is_name_byte};
use super::directives::DirectiveLine;
use super::expression;
use super::statement::{LineHead, Statement};
use super::symbols::{SymbolTable, Value};
use crate::model::Reference;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

const END: &str = ".end_";
/// Threads share the work by passages.
const MOST_PASSAGE_LINES: usize = 32_768;

/// It keeps where its statements are, and not each one, since a library has millions.
#[derive(Debug, Default)]
pub struct Program<'a> {
    passages: Vec<Passage<'a>>,
    table: SymbolTable,
    /// Those that open a block or stand in one, and of the others the first of each name.
    directives: Vec<DirectiveLine>,
    directive_places: Vec<usize>,
}

/// Lines that follow each other in the same surroundings.
#[derive(Debug)]
struct Passage<'a> {
    /// From its first line on.
    lines: Lines<'a>,
    numbers: std::ops::Range<usize>,
    surroundings: Surroundings,
}

/// A block that a directive opens.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Block {
    Macro,
    Loop,
    /// A branch of an `.if`, and whether an earlier one was taken. None where that is not known.
    Branch {
        is_taken: Option<bool>,
        was_taken: Option<bool>,
    },
}

/// What the open blocks come to.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Surroundings {
    is_in_macro: bool,
    is_repeated: bool,
    is_conditional: bool,
    is_skipped: bool,
}

#[derive(Default)]
struct Reader<'a> {
    program: Program<'a>,
    blocks: Vec<(Block, Surroundings)>,
}

impl<'a> Program<'a> {
    pub fn read(text: &'a str) -> Self {
        // Between `.NAME` and `.end_NAME` stand no instructions, but settings or metadata in another language.
        let ends = memchr::memmem::find_iter(text.as_bytes(), END);
        let mut ends_left = ends.map(|at| Cursor::new(&text[at + END.len()..]).take_while(is_name_byte)).counts();
        let (mut reader, mut metadata, mut lines) = (Reader::default(), None::<(String, usize)>, Lines::new(text));
        for number in 1.. {
            let from_here = lines.clone();
            let Some(line) = lines.next() else { break };
            let directive = line.strip_prefix('.').map(|rest| Cursor::new(rest).take_while(is_name_byte));
            if let Some(name) = directive.and_then(|name| name.strip_prefix(&END[1..])) {
                ends_left.get_mut(name).into_iter().for_each(|left| *left = left.saturating_sub(1));
                metadata.take_if(|(open, _)| open == name);
            } else if let Some((_, start)) = metadata {
                if start < usize::MAX && !line.is_empty() {
                    reader.add_directive(number, &line, Some(start));
                }
            } else {
                let opened = directive.filter(|name| ends_left.get(*name).is_some_and(|left| *left > 0));
                let start = if reader.surroundings().is_skipped { usize::MAX } else { reader.program.directives.len() };
                metadata = opened.map(|name| (name.to_owned(), start));
                if directive.is_some() {
                    reader.add_directive(number, &line, None);
                }
                reader.add_to_passage(number, from_here);
                reader.line(number, &line);
            }
        }
        reader.program
    }

    /// The project's directives and the lines in their blocks, and the number of each line.
    pub fn directives(&self, reference: &Reference) -> (Vec<DirectiveLine>, Vec<usize>) {
        let (mut lines, mut places, mut opener) = (Vec::new(), Vec::new(), None);
        for (line, &place) in self.directives.iter().zip(&self.directive_places) {
            if line.block.is_none() {
                opener = reference.find_directive(&line.name).map(|_| lines.len());
            }
            if opener.is_some() {
                lines.push(DirectiveLine { block: line.block.and(opener), ..line.clone() });
                places.push(place);
            }
        }
        (lines, places)
    }

    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        self.passages.iter().flat_map(|passage| self.statements_in(passage))
    }

    /// What `look` finds in the statements, in order, and in how many it finds nothing. Compilers repeat most
    /// lines, so each thread skips a text that it has found fine before, unless that has a symbol that changes.
    pub fn find<T: Send>(&self, look: impl Fn(&Statement) -> Option<T> + Sync) -> (Vec<T>, usize) {
        let passages = self.passages.par_iter().map_init(FxHashSet::default, |fine_texts, passage| {
            let (mut found, mut fine) = (Vec::new(), 0);
            for statement in self.statements_in(passage) {
                if fine_texts.contains(&statement.text) {
                    fine += 1;
                } else if let Some(finding) = look(&statement) {
                    found.push(finding);
                } else {
                    fine += 1;
                    fine_texts.extend((!statement.symbols.was_variable_read.get()).then_some(statement.text));
                }
            }
            (found, fine)
        });
        let (found, fine): (Vec<Vec<T>>, Vec<usize>) = passages.unzip();
        (found.into_iter().flatten().collect(), fine.iter().sum())
    }

    fn statements_in<'p>(&'p self, passage: &'p Passage) -> impl Iterator<Item = Statement<'p>> {
        let Surroundings { is_in_macro, is_conditional, .. } = passage.surroundings;
        passage.numbers.clone().zip(passage.lines.clone()).filter_map(move |(number, line)| {
            Statement::new(number, line, self.table.at((!is_in_macro).then_some(number)), is_conditional)
        })
    }
}

impl<'a> Reader<'a> {
    fn surroundings(&self) -> Surroundings {
        self.blocks.last().map(|(_, surroundings)| *surroundings).unwrap_or_default()
    }

    fn open(&mut self, block: Block) {
        let mut own = self.surroundings();
        match block {
            Block::Macro => (own.is_in_macro, own.is_repeated) = (true, true),
            Block::Loop => own.is_repeated = true,
            Block::Branch { is_taken: None, .. } => own.is_conditional = true,
            Block::Branch { is_taken: Some(is_taken), .. } => own.is_skipped |= !is_taken,
        }
        self.blocks.push((block, own));
    }

    /// `block` is the line that opens the block that it stands in.
    fn add_directive(&mut self, number: usize, text: &str, block: Option<usize>) {
        let (Surroundings { is_skipped, .. }, mut cursor) = (self.surroundings(), Cursor::new(text));
        let name = cursor.take_while(is_name_byte).to_owned();
        if !is_skipped {
            let value = expression::read(&mut cursor, &self.program.table.at(number)).filter(|_| cursor.is_done());
            self.program.directives.push(DirectiveLine { text: text.to_owned(), name, value, block });
            self.program.directive_places.push(number);
        }
    }

    fn add_to_passage(&mut self, number: usize, lines: Lines<'a>) {
        let (surroundings, passages) = (self.surroundings(), &mut self.program.passages);
        let goes_on = |last: &&mut Passage| {
            last.numbers.end == number && last.numbers.len() < MOST_PASSAGE_LINES && last.surroundings == surroundings
        };
        match passages.last_mut().filter(goes_on) {
            Some(last) => last.numbers.end += 1,
            None if surroundings.is_skipped => {}
            None => passages.push(Passage { lines, numbers: number..number + 1, surroundings }),
        }
    }

    fn line(&mut self, number: usize, line: &str) {
        match LineHead::read(line, |label| self.program.table.assign(label, 0, Value::Address)) {
            LineHead::Assignment(name, cursor) => self.assign(name, number, cursor),
            LineHead::Directive(name, cursor) => self.directive(&name.to_ascii_lowercase(), number, cursor),
            LineHead::Preprocessor(cursor) => self.preprocessor(cursor),
            LineHead::Instruction { .. } | LineHead::Nothing => {}
        }
    }

    fn value(&self, number: usize, mut cursor: Cursor) -> Value {
        let is_known = !self.surroundings().is_repeated;
        let value =
            expression::read(&mut cursor, &self.program.table.at(number)).filter(|_| is_known && cursor.is_done());
        value.filter(|value| !matches!(value, Value::Float(_))).unwrap_or(Value::Unknown)
    }

    fn assign(&mut self, name: &str, number: usize, cursor: Cursor) {
        let own = self.surroundings();
        if own.is_repeated {
            self.program.table.volatile.insert(name.to_owned());
        } else if !own.is_skipped {
            let value = if own.is_conditional { Value::Unknown } else { self.value(number, cursor) };
            self.program.table.assign(name, number, value);
        }
    }

    fn directive(&mut self, name: &str, number: usize, mut cursor: Cursor) {
        cursor.skip_blanks();
        let truth = |reader: &Self| reader.value(number, cursor).integer().map(|number| number != 0);
        match name {
            ".set" | ".equ" | ".equiv" => {
                let symbol = cursor.take_while(is_name_byte);
                cursor.eat(b',');
                self.assign(symbol, number, cursor);
            }
            ".macro" => {
                self.program.table.macros.insert(cursor.take_while(is_name_byte).to_owned());
                self.open(Block::Macro);
            }
            ".include" => self.program.table.has_includes = true,
            ".end" => self.open(Block::Branch { is_taken: Some(false), was_taken: Some(true) }),
            ".rept" | ".rep" if truth(self) == Some(false) => {
                self.open(Block::Branch { is_taken: Some(false), was_taken: Some(true) })
            }
            ".rept" | ".rep" | ".irp" | ".irpc" => self.open(Block::Loop),
            ".endm" | ".endmacro" | ".endr" | ".endif" => drop(self.blocks.pop()),
            ".if" | ".ifne" => self.open(Block::Branch { is_taken: truth(self), was_taken: Some(false) }),
            ".else" => self.next_branch(Some(true)),
            ".elseif" => self.next_branch(truth(self)),
            _ if name.starts_with(".if") => self.open(Block::Branch { is_taken: None, was_taken: Some(false) }),
            _ => {}
        }
    }

    fn next_branch(&mut self, holds: Option<bool>) {
        let Some(&(Block::Branch { is_taken, was_taken }, _)) = self.blocks.last() else { return };
        self.blocks.pop();
        let was_taken = if [is_taken, was_taken].contains(&Some(true)) { Some(true) } else { is_taken.and(was_taken) };
        let is_taken = if was_taken == Some(true) || holds == Some(false) { Some(false) } else { was_taken.and(holds) };
        self.open(Block::Branch { is_taken, was_taken });
    }

    /// A line of the C preprocessor. To the assembler itself, any line that starts with `#` is a comment.
    fn preprocessor(&mut self, mut cursor: Cursor) {
        match cursor.take_while(is_name_byte) {
            "define" => {
                cursor.skip_blanks();
                self.program.table.macros.insert(cursor.take_while(is_name_byte).to_owned());
            }
            "include" => self.program.table.has_includes = true,
            "if" | "ifdef" | "ifndef" => self.open(Block::Branch { is_taken: None, was_taken: None }),
            "endif" => drop(self.blocks.pop()),
            _ => {}
        }
    }
}
