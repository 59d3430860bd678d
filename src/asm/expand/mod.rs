//! Reads a file as the assembler does for one GPU: it follows macros, loops, conditions, includes and symbols, and
//! leaves the instructions for the judge. What it cannot follow, it reports as unjudged, and never guesses.
//!
//! `input` gives one statement at a time. This file tells what a statement is, and hands each family of directives to
//! a file of its own.

mod arguments;
mod blocks;
mod comments;
mod conditions;
mod includes;
mod input;
mod listing;
mod macros;
mod preprocessor;
mod sections;

use super::directives::KernelModes;
use super::expression::{self, Scope, Value};
use super::gpu_symbols::REGISTER_COUNTERS;
use super::instruction_list::InstructionList;
use super::judge::Judge;
use super::origin::{Origin, Written};
use super::program::{Problem, Program};
use super::source_fault::SourceFault;
use super::source_file::COMPILE_FIRST;
use super::symbols::{SymbolTable, Symbols};
use super::terms::{Body, Registers, Size};
use super::unchecked::Unchecked;
use super::unjudged::Unjudged;
use crate::text::cursor::{Cursor, is_name_byte};
use anyhow::Result;
use bumpalo::Bump;
use conditions::{Branch, Condition};
use input::Input;
use listing::Listing;
use macros::Macro;
use rustc_hash::{FxHashMap, FxHashSet};
use sections::{Effect, Sections};
use std::borrow::Cow;
use std::path::PathBuf;
use std::rc::Rc;

/// What the assembler's command line would give.
#[derive(Debug, Default)]
pub struct Options {
    pub include_folders: Vec<PathBuf>,
    pub symbols: Vec<(String, i64)>,
    /// Whether the text must have all that the assembler needs of a file, such as a header.
    pub is_whole_file: bool,
}

/// Why a statement was not carried out.
enum Failure {
    Problem(Problem),
    /// The rest of the file cannot be read.
    Fatal(anyhow::Error),
}

type Step = Result<(), Failure>;

struct Expander<'a, 'j> {
    judge: &'j Judge<'j>,
    options: &'j Options,
    input: Input<'a>,
    /// Of the current statement.
    origin: Origin,
    program: Program<'a>,
    reported: FxHashSet<((u32, u32), Problem)>,
    conditions: Vec<Condition>,
    /// Each with the number of its calls so far.
    macros: FxHashMap<&'a str, (Rc<Macro<'a>>, usize)>,
    macro_calls: usize,
    calls_macros: bool,
    is_alternate: bool,
    /// By the name in `.include`, the file's path and text.
    included: FxHashMap<&'a str, (&'a str, &'a str)>,
    /// The assignments that had to wait for a symbol, each after the index of its formula.
    deferred: Vec<(usize, Written<'a>)>,
    sections: Sections,
    /// Bytes that are raw words if an instruction follows them.
    padding: Option<Written<'a>>,
    /// The times at which a function may start or end.
    function_edges: Vec<usize>,
    /// The time of the last raw words.
    raw_words_at: Option<usize>,
    /// It means reading each instruction twice, so it is done only for a file that names a counter.
    counts_registers: bool,
}

impl From<SourceFault> for Failure {
    fn from(fault: SourceFault) -> Self {
        Self::Problem(Problem::Refused(fault))
    }
}

impl From<Unjudged> for Failure {
    fn from(reason: Unjudged) -> Self {
        Self::Problem(Problem::Unjudged(reason))
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Fatal(error)
    }
}

pub fn program<'a>(
    name: &str,
    text: &'a str,
    judge: &Judge,
    options: &Options,
    arena: &'a Bump,
) -> Result<Program<'a>> {
    let mut symbols = SymbolTable::for_gpu(judge.gpu);
    options.symbols.iter().for_each(|(name, number)| symbols.predefine(name, *number));
    let instructions = InstructionList::for_file(text);
    // Each of these searches the whole file.
    let searches = || (Sections::new(text), names_counter(text));
    let (listing, (sections, counts_registers)) = rayon::join(|| Listing::new(text), searches);
    let expander = Expander {
        judge,
        options,
        input: Input::new(arena, name, text, listing, judge.reference.settings.dialect.comment() == "#"),
        origin: Origin::default(),
        program: Program { symbols, instructions, ..Program::default() },
        reported: FxHashSet::default(),
        conditions: Vec::new(),
        macros: FxHashMap::default(),
        macro_calls: 0,
        calls_macros: true,
        is_alternate: false,
        included: FxHashMap::default(),
        deferred: Vec::new(),
        sections,
        padding: None,
        function_edges: Vec::new(),
        raw_words_at: None,
        counts_registers,
    };
    expander.run()
}

/// Whether a text may come to an instruction that it does not name, through a macro's argument or another file.
pub fn may_hide_mnemonics(text: &str) -> bool {
    ["\\", ".altmacro", ".include"].iter().any(|word| text.contains(word))
}

/// `NAME=VALUE`, as `--defsym` takes it.
pub fn symbol_definition(text: &str) -> Option<(String, i64)> {
    let (name, value) = text.split_once('=')?;
    let number = expression::evaluate(value, &SymbolTable::default().at(0))?.integer()?;
    Some((name.trim().to_owned(), number)).filter(|(name, _)| !name.is_empty())
}

/// The name that a text starts with, if any, and the place after it.
fn first_word(text: &str) -> (&str, Cursor<'_>) {
    let mut cursor = Cursor::new(text);
    (cursor.string().unwrap_or_else(|| cursor.take_while(is_name_byte)), cursor)
}

/// For a directive that takes no argument.
fn nothing_more(mut cursor: Cursor) -> Step {
    if cursor.is_done() { Ok(()) } else { Err(SourceFault::Expected("the line to end after this directive").into()) }
}

/// Whether an operand or a modifier's value is one of inline assembly, such as `%0` or `%[sum]`.
fn has_placeholder(operands: &str) -> bool {
    let mut starts = operands.split([',', ':', '(']).map(|part| part.trim_start_matches([' ', '\t', '-', '|']));
    starts.any(|start| matches!(start.as_bytes(), [b'%', b'0'..=b'9' | b'[', ..]))
}

fn names_counter(text: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), b".next_free_").is_some()
}

fn lower_case(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) { word.to_ascii_lowercase().into() } else { word.into() }
}

impl<'a> Expander<'a, '_> {
    fn run(mut self) -> Result<Program<'a>> {
        while let Some(mut line) = self.input.next()? {
            self.origin = line.origin;
            // Labels may stand before any statement.
            while let Some(rest) = self.statement(line)? {
                line.text = rest;
            }
        }
        if let Some(open) = self.conditions.last() {
            return Err(self.input.error(open.origin, "this block has no `.endif`"));
        }
        self.settle_assignments()?;
        self.settle_directives()?;
        self.program.symbols.is_complete = self.options.is_whole_file;
        let modes = KernelModes::new(
            self.judge.reference,
            &self.program.directives,
            &self.program.symbols,
            &self.function_edges,
        );
        Ok(Program { origins: self.input.origins, is_listing: self.input.is_listing, modes, ..self.program })
    }

    /// Carries out a statement or, if it starts with a label, gives what follows that.
    fn statement(&mut self, line: Written<'a>) -> Result<Option<&'a str>> {
        let (word, mut cursor) = first_word(line.text);
        let directive = if word.starts_with('.') { lower_case(word) } else { Cow::Borrowed("") };
        let mut rest = None;
        let step = if !directive.is_empty()
            && let Some(step) = self.conditional(&directive, cursor)
        {
            step
        } else if line.text.starts_with('#') {
            self.hash_line(line.text)
        } else if self.branch() != Branch::Taken {
            if self.branch() == Branch::Unjudged {
                self.pass_over(line.text);
            }
            Ok(())
        } else if line.text.is_empty() {
            Ok(())
        } else if !word.is_empty() && cursor.peek() == b':' && !cursor.rest().starts_with("::") {
            rest = Some(cursor.rest()[1..].trim_ascii_start());
            self.label(word)
        } else if !word.is_empty() && cursor.eat(b'=') {
            self.assign(line, word, cursor)
        } else if let Some(step) = self.call_macro(word, cursor) {
            step
        } else if directive.is_empty() {
            self.instruction(line, word, cursor)
        } else {
            self.directive(line, &directive, cursor)
        };
        self.report(line, step)?;
        Ok(rest)
    }

    fn report(&mut self, line: Written<'a>, step: Step) -> Result<()> {
        let problem = match step {
            Ok(()) => return Ok(()),
            Err(Failure::Fatal(error)) => return Err(error),
            Err(Failure::Problem(problem)) => problem,
        };
        if self.reported.insert((line.origin.source_line(), problem.clone())) {
            self.program.problems.push((line, problem));
        }
        Ok(())
    }

    fn time(&self) -> usize {
        self.program.instructions.count()
    }

    fn symbols(&self) -> Symbols<'_> {
        self.program.symbols.at(self.time())
    }

    fn number(&self, text: &str) -> Result<i64, Failure> {
        match expression::evaluate(text, &self.symbols()) {
            Some(Value::Integer(number)) => Ok(number),
            Some(_) => Err(Unjudged::of_expression(text, &self.symbols()).into()),
            None => Err(self.not_an_expression()),
        }
    }

    fn not_an_expression(&self) -> Failure {
        // It may call a macro of the preprocessor.
        let is_preprocessed = self.program.preprocessed_from.is_some();
        if is_preprocessed { Unjudged::Preprocessor.into() } else { SourceFault::Expected("an expression").into() }
    }

    fn check_settable(&self, name: &str) -> Step {
        if self.program.symbols.is_final(name) { Err(SourceFault::Redefined(name.into()).into()) } else { Ok(()) }
    }

    fn label(&mut self, name: &str) -> Step {
        self.check_settable(name)?;
        // A numbered label may be used again.
        if !name.starts_with(|first: char| first.is_ascii_digit()) {
            self.program.symbols.set_label(name, self.time());
        } else {
            let number = name.parse().ok().or_else(|| self.number(name).ok());
            let number = number.ok_or(SourceFault::Expected("a label that starts with a digit to be a number"))?;
            self.program.symbols.add_numbered_label(number, self.time());
        }
        Ok(())
    }

    fn assign(&mut self, line: Written<'a>, name: &str, cursor: Cursor) -> Step {
        self.check_settable(name)?;
        let (time, formula) = (self.time(), self.program.symbols.formula_count());
        if !self.program.symbols.assign(name, time, cursor.rest()) {
            return Err(self.not_an_expression());
        }
        self.deferred.extend((self.program.symbols.formula_count() > formula).then_some((formula, line)));
        Ok(())
    }

    /// The assembler refuses an assignment that it can never work out, even if nothing uses the symbol.
    fn settle_assignments(&mut self) -> Result<()> {
        // What was not read may set the symbols, and has a finding of its own.
        let is_read = self.program.problems.iter().all(|(_, problem)| matches!(problem, Problem::Refused(_)));
        if !is_read || !self.options.is_whole_file {
            return Ok(());
        }
        let unsettled = self.program.symbols.unsettled_formulas();
        let reason = |&(formula, line): &(usize, _)| Some((line, Unjudged::Symbol((*unsettled.get(&formula)?).into())));
        let reasons: Vec<_> = self.deferred.iter().filter_map(reason).collect();
        reasons.into_iter().try_for_each(|(line, reason)| self.report(line, Err(reason.into())))
    }

    fn instruction(&mut self, line: Written<'a>, mnemonic: &str, operands: Cursor<'a>) -> Step {
        if line.text.ends_with('{') {
            return Err(self.input.error(self.origin, COMPILE_FIRST).into());
        } else if self.program.symbols.has_gaps() && !self.judge.is_mnemonic_anywhere(mnemonic) {
            return Err(Unjudged::AfterGap.into());
        } else if !self.options.is_whole_file && has_placeholder(operands.rest()) {
            return Err(Unjudged::Placeholder.into());
        }
        if !line.text.is_ascii() {
            let character = line.text.chars().find(|character| !character.is_ascii()).unwrap_or_default();
            return Err(SourceFault::NotAscii(character).into());
        } else if let Some(padding) = self.padding.take() {
            self.report(padding, Err(Unjudged::RawWords.into()))?;
        }
        let index = self.time();
        let before = self.sections.note_instruction(index)?;
        if before != index.checked_sub(1) {
            self.program.continuations.insert(index - 1, None);
            self.program.continuations.extend(before.map(|before| (before, Some(index))));
        }
        self.program.instructions.push(line);
        if self.counts_registers {
            self.count_registers(operands.rest());
        }
        Ok(())
    }

    fn count_registers(&mut self, operands: &str) {
        let terms = self.judge.reader(&self.symbols()).read(operands);
        let all = terms.iter().flat_map(|term| match &term.body {
            Body::Registers(registers) => std::slice::from_ref(registers),
            Body::List(items) => items,
            _ => &[],
        });
        for &Registers { kind, first, size, .. } in all {
            let counter = REGISTER_COUNTERS.iter().find(|(key, _)| *key == self.judge.reference[kind].key);
            if let (Some((_, counter)), Size::Count(count)) = (counter, size)
                && let Value::Integer(so_far) = self.symbols().value(counter)
            {
                self.program.symbols.set(counter, self.time(), Value::Integer(so_far.max(first.saturating_add(count))));
            }
        }
    }

    /// `directive` is in lower case.
    fn directive(&mut self, line: Written<'a>, directive: &str, mut cursor: Cursor<'a>) -> Step {
        match directive {
            ".set" | ".equ" | ".equiv" => {
                let name = cursor.symbol().filter(|_| cursor.eat(b','));
                let name = name.ok_or(SourceFault::Expected("a symbol and a comma"))?;
                if directive == ".equiv" && self.program.symbols.is_defined(name).ok_or(Unjudged::AfterGap)? {
                    return Err(SourceFault::Redefined(name.into()).into());
                }
                self.assign(line, name, cursor)?;
                if directive == ".equiv" {
                    self.program.symbols.make_final(name);
                }
            }
            ".macro" => self.define_macro(cursor)?,
            ".purgem" => {
                let name = cursor.symbol().ok_or(SourceFault::Expected("the name of a macro"))?;
                if self.macros.remove(name).is_none() {
                    return Err(self.unless_after_gap(SourceFault::UnknownMacro(name.into())));
                }
            }
            ".exitm" => {
                let open_before = self.input.exit_expansion().ok_or(SourceFault::Unmatched(".exitm", ".macro"))?;
                self.conditions.truncate(open_before);
                nothing_more(cursor)?;
            }
            ".endm" | ".endmacro" => return Err(SourceFault::Unmatched(".endm", ".macro").into()),
            ".macros_on" | ".macros_off" => self.calls_macros = directive == ".macros_on",
            ".altmacro" | ".noaltmacro" => self.is_alternate = directive == ".altmacro",
            ".rept" | ".rep" | ".irp" | ".irpc" => self.repeat(directive, cursor)?,
            ".endr" => return Err(SourceFault::Unmatched(".endr", ".rept").into()),
            ".include" => self.include(cursor)?,
            ".error" | ".err" | ".abort" => {
                if directive == ".abort" {
                    self.stop();
                }
                return Err(SourceFault::Raised(cursor.rest().trim().trim_matches('"').into()).into());
            }
            ".end" => {
                // After an `.error`, it is how a file stops further errors.
                let is_fault = !self.conditions.is_empty() && self.program.problems.is_empty();
                self.stop();
                if is_fault {
                    return Err(SourceFault::Expected("an `.endif` for each `.if` before `.end`").into());
                }
                nothing_more(cursor)?;
            }
            _ => self.other_directive(line, directive, cursor)?,
        }
        Ok(())
    }

    fn stop(&mut self) {
        self.input.stop();
        self.conditions.clear();
    }

    fn other_directive(&mut self, line: Written<'a>, directive: &str, cursor: Cursor<'a>) -> Step {
        let (reference, written) = (self.judge.reference, first_word(line.text).0);
        if let Some(id) = reference.find_directive(written) {
            return self.project_directive(line, reference[id].opens_block);
        }
        let effect =
            self.sections.directive(written, directive, cursor).map_err(|fault| self.unless_after_gap(fault))?;
        if !cursor.clone().is_done() && !matches!(effect, Effect::Metadata | Effect::Removed | Effect::RemovedBlock) {
            self.program.unchecked.insert(Unchecked::DirectiveArguments);
        }
        match effect {
            Effect::None => {}
            Effect::FunctionEdge => self.function_edges.push(self.time()),
            Effect::NewSection => self.padding = None,
            // Some kernels are nothing else, so a run of them is one finding.
            Effect::RawWords if self.raw_words_at == Some(self.time()) => {}
            Effect::RawWords => {
                self.raw_words_at = Some(self.time());
                return Err(Unjudged::RawWords.into());
            }
            Effect::Padding => self.padding = Some(line),
            Effect::Metadata => {
                self.program.unchecked.insert(Unchecked::Metadata);
                self.named_block(written)?;
            }
            Effect::RemovedBlock => {
                self.named_block(written)?;
                return Err(SourceFault::RemovedDirective(written.into()).into());
            }
            Effect::Removed => return Err(SourceFault::RemovedDirective(written.into()).into()),
        }
        Ok(())
    }
}
