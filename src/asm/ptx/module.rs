//! Reads a PTX file: its scopes, labels and directives. It leaves the instructions for the judge.

use super::cta_groups::Body;
use super::debug_lines;
use super::functions::Function;
use super::lists::BranchTargets;
use super::scanner::{Scan, depth_after, without_comments};
use super::variables::{ATTRIBUTES, SPACES, Variable};
use crate::asm::Unchecked;
use crate::asm::declarations::Declared;
use crate::asm::instruction_list::InstructionList;
use crate::asm::origin::{Origin, Written};
use crate::asm::source_fault::SourceFault::{self, Expected};
use crate::asm::symbols::SymbolTable;
use crate::asm::{Problem, Program, Unjudged};
use crate::model::{Reference, TargetId, Version};
use crate::text::cursor::Cursor;
use crate::text::style::printable;
use anyhow::{Result, anyhow, bail, ensure};
use bumpalo::Bump;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A name is looked for in every scope around it.
const MOST_DEPTH: usize = 256;
pub const LINKAGES: [&str; 4] = [".visible", ".extern", ".weak", ".common"];
/// These are not judged if `.target` gives them a sampler among their operands.
const SAMPLING: [&str; 2] = ["tex.", "tld4."];

pub type Step = Result<(), SourceFault>;

pub struct Reader<'a, 'r> {
    pub(super) reference: &'r Reference,
    pub(super) cursor: Cursor<'a>,
    pub(super) program: Program<'a>,
    /// As each is first declared, and whether any declaration has defined it.
    pub(super) module_variables: FxHashMap<&'a str, (Variable<'a>, bool)>,
    pub(super) functions: FxHashMap<&'a str, Function<'a>>,
    /// Of the current statement, if that could be read on.
    pub(super) first_fault: Option<SourceFault>,
    pub(super) bodies: Vec<Body<'a>>,
    /// Each with the function that it stands for.
    pub(super) aliases: Vec<(&'a str, &'a str)>,
    pub(super) branch_lists: Vec<BranchTargets<'a>>,
    pub(super) target: TargetId,
    arena: &'a Bump,
    pub(super) text: &'a str,
    /// Where the current statement starts.
    start: usize,
    origin: Origin,
    /// Where each open scope starts.
    scopes: Vec<Origin>,
    pub(super) version_line: Option<Written<'a>>,
    last_directive: &'a str,
    pub(super) has_target: bool,
    pub(super) has_samplers: bool,
}

impl<'a, 'r> Reader<'a, 'r> {
    pub fn new(reference: &'r Reference, target: TargetId, name: &str, text: &'a str, arena: &'a Bump) -> Result<Self> {
        let line_of = |at: usize| text[..at].matches('\n').count() + 1;
        let text = without_comments(text, arena)
            .map_err(|at| anyhow!("{}:{}: this `/*` is not closed", printable(name), line_of(at)))?;
        let instructions = InstructionList::for_file(text);
        let mut program = Program { instructions, digest: Some(super::digest::of_line), ..Program::default() };
        let origin = Origin { file: program.origins.file_id(name), line: 1, call: None };
        let (module_variables, functions, first_fault, branch_lists, scopes, version_line, has_target, has_samplers) =
            Default::default();
        let cursor = Cursor::new(text);
        Ok(Self {
            reference,
            cursor,
            program,
            module_variables,
            functions,
            first_fault,
            bodies: Vec::new(),
            aliases: Vec::new(),
            branch_lists,
            target,
            arena,
            text,
            start: 0,
            origin,
            scopes,
            version_line,
            last_directive: "",
            has_target,
            has_samplers,
        })
    }

    /// A text that is no whole file needs no header and no declarations, unless it starts with a header.
    pub fn read(mut self, is_whole_file: bool) -> Result<Program<'a>> {
        let has_header = self.cursor.clone().eat_dotted(".version");
        self.program.symbols.declarations.allows_undeclared = !has_header;
        while !self.cursor.is_done() {
            let step = self.statement();
            let step = self.first_fault.take().map_or(step, Err);
            if is_whole_file && !has_header && self.program.problems.is_empty() {
                self.report(Problem::Refused(Expected("a file to start with `.version` and `.target`")));
            }
            step.unwrap_or_else(|fault| self.report(Problem::Refused(fault)));
            ensure!(
                self.scopes.len() <= MOST_DEPTH,
                "{}: blocks nest more than {MOST_DEPTH} deep",
                self.place(self.origin)
            );
        }
        if let Some(&open) = self.scopes.last() {
            bail!("{}: this block has no `}}`", self.place(open));
        }
        self.check_branch_targets();
        self.check_cta_groups();
        self.program.unchecked.insert(Unchecked::CodeGeneration);
        let without_target = self.version_line.filter(|_| !self.has_target);
        self.program
            .problems
            .extend(without_target.map(|line| (line, Problem::Refused(Expected("a `.target` after this line")))));
        Ok(self.program)
    }

    /// For the start of a program, whose scopes stay open. With no program, any name will do.
    pub fn declarations_so_far(mut self) -> SymbolTable {
        self.program.symbols.declarations.allows_undeclared = self.cursor.is_done();
        while !self.cursor.is_done() && self.scopes.len() <= MOST_DEPTH {
            _ = self.statement();
        }
        self.program.symbols
    }

    fn place(&self, origin: Origin) -> crate::asm::FileLine {
        self.program.origins.place(origin)
    }

    pub(super) fn time(&self) -> usize {
        self.program.instructions.count()
    }

    /// The statement so far, on one line.
    pub(super) fn written(&self) -> Written<'a> {
        let text = self.cursor.since(self.start).trim_end();
        let text =
            if text.contains('\n') { self.arena.alloc_str(&text.split_ascii_whitespace().join(" ")) } else { text };
        Written { text, origin: self.origin }
    }

    pub(super) fn report(&mut self, problem: Problem) {
        self.program.problems.push((self.written(), problem));
    }

    /// For a fault after which the statement is read all the same, so that what it declares is known.
    pub(super) fn expect(&mut self, holds: bool, what: &'static str) {
        if !holds {
            self.first_fault.get_or_insert(Expected(what));
        }
    }

    pub(super) fn is_in_function(&self) -> bool {
        !self.scopes.is_empty()
    }

    /// An excerpt may be from a function's body.
    pub(super) fn may_have_code(&self) -> bool {
        self.is_in_function() || self.program.symbols.declarations.allows_undeclared
    }

    fn statement(&mut self) -> Step {
        let passed = &self.text.as_bytes()[self.start..self.cursor.at];
        self.origin.line += memchr::memchr_iter(b'\n', passed).count() as u32;
        self.start = self.cursor.at;
        let mut ahead = self.cursor;
        if self.cursor.eat(b'{') {
            self.expect(self.may_have_code(), "a block only in a function, or right after its header with no `;`");
            self.open_scope();
        } else if self.cursor.eat(b'}') {
            (!self.scopes.is_empty()).then(|| self.close_scope()).ok_or(SourceFault::Unmatched("}", "{"))?;
        } else if self.cursor.eat(b'#') {
            self.rest_of_line();
            self.report(Problem::Unjudged(Unjudged::Preprocessor));
        } else if let Some(label) = ahead.identifier().filter(|_| ahead.eat(b':')) {
            self.cursor = ahead;
            self.expect(self.may_have_code(), "a label to stand in a function");
            return self.label(label);
        } else if self.cursor.clone().dotted().is_some() {
            let is_ended = |reader: &Self| reader.cursor.since(reader.start).ends_with([';', '{', '\n']);
            return self.directive().inspect_err(|_| _ = (!is_ended(self)).then(|| self.rest_of_line()));
        } else {
            return self.instruction();
        }
        Ok(())
    }

    pub(super) fn open_scope(&mut self) {
        self.scopes.push(self.origin);
        self.program.symbols.declarations.open_scope(self.program.instructions.count());
    }

    pub(super) fn close_scope(&mut self) {
        self.scopes.pop();
        if let Some(body) = self.bodies.last_mut().filter(|_| self.scopes.is_empty()) {
            body.code.end = self.program.instructions.count();
        }
        self.program.symbols.declarations.close_scope(self.program.instructions.count());
    }

    fn rest_of_line(&mut self) -> &'a str {
        self.cursor.take_while(|byte| byte != b'\n')
    }

    /// A brace that the statement did not open ends it too, so that a missing semicolon leaves the scopes as they are.
    fn skip_statement(&mut self) -> Step {
        let (mut depth, mut is_quoted) = (0_usize, false);
        let rest = self.cursor.rest().as_bytes();
        // Most have no brace or quote, and so end at the first semicolon.
        self.cursor.at += memchr::memchr3(b';', b'}', b'"', rest).filter(|&end| rest[end] == b';').unwrap_or(0);
        self.cursor.take_while(|byte| {
            is_quoted = (is_quoted ^ (byte == b'"')) && byte != b'\n';
            let is_end = !is_quoted && (byte == b';' || (byte == b'}' && depth == 0));
            depth = depth_after(depth, byte, b"{", b"}");
            !is_end
        });
        self.end_statement()
    }

    pub(super) fn end_statement(&mut self) -> Step {
        let may_end_here = self.program.symbols.declarations.allows_undeclared && self.cursor.clone().is_done();
        if self.cursor.eat(b';') || may_end_here { Ok(()) } else { Err(Expected("a `;` at the end of this statement")) }
    }

    pub(super) fn skip_enclosed(&mut self, opener: u8, closer: u8) {
        let mut depth = usize::from(self.cursor.eat(opener));
        self.cursor.take_while(|byte| {
            let is_inside = depth > 0;
            depth = depth_after(depth, byte, &[opener], &[closer]);
            is_inside
        });
    }

    fn instruction(&mut self) -> Step {
        let ending = self.skip_statement();
        let mut line = Written { text: self.cursor.since(self.start).trim_end(), origin: self.origin };
        if line.text.contains('\n') {
            if let Some(length) = self.length_before_next_instruction() {
                self.cursor.at = self.start + length;
                return Err(Expected("a `;` at the end of this statement"));
            }
            line = self.written();
        }
        ending?;
        if !line.text.is_ascii() {
            return Err(SourceFault::NotAscii(line.text.chars().find(|letter| !letter.is_ascii()).unwrap_or_default()));
        } else if !self.may_have_code() {
            return Err(Expected("an instruction to stand in a function"));
        } else if line.text == ";" {
            return Err(Expected("a statement before this `;`"));
        }
        let is_sampling = |word: &str| SAMPLING.iter().any(|name| word.starts_with(name));
        if self.has_samplers && line.text.split_whitespace().any(is_sampling) {
            self.report(Problem::Unjudged(Unjudged::Sampler));
        } else {
            self.program.instructions.push(line);
        }
        Ok(())
    }

    /// For a statement that lacks its semicolon, and so has run on into a later line's instruction.
    fn length_before_next_instruction(&self) -> Option<usize> {
        let text = self.cursor.since(self.start);
        // The ends of blank lines give the same answer as the line before them.
        let ends_text = |&at: &usize| {
            text[..at].bytes().rev().take_while(|&byte| byte != b'\n').any(|byte| !byte.is_ascii_whitespace())
        };
        memchr::memchr_iter(b'\n', text.as_bytes()).filter(ends_text).find(|&at| {
            let (before, mut next) = (text[..at].trim_end(), Cursor::new(&text[at..]));
            let is_instruction = |name| self.reference.instructions.names.contains_key(name);
            // Right after a guard or an opcode, a word is no other instruction.
            before.split_whitespace().nth(1 + usize::from(before.starts_with('@'))).is_some()
                && !before.ends_with([',', '(', '{', '[', '|'])
                && (next.eat(b'@') || next.identifier().is_some_and(is_instruction) && b".;".contains(&next.peek()))
        })
    }

    /// A plain label holds in all of its block, even before its line.
    fn label(&mut self, name: &'a str) -> Step {
        if self.cursor.eat_dotted(".callprototype") {
            self.prototype(name)
        } else if self.cursor.eat_dotted(".branchtargets") {
            self.branch_targets(name)
        } else if self.cursor.eat_dotted(".calltargets") {
            self.call_targets(name)
        } else {
            self.declare(name, None, 0, Declared { kind: self.kind_for("label"), ..Declared::default() })
        }
    }

    fn pragma(&mut self) -> Step {
        let start = self.cursor.at;
        self.skip_statement()?;
        let texts = self.cursor.since(start).trim_end_matches(';').trim();
        self.expect(texts.starts_with('"'), "a pragma to stand in quotes");
        self.program.unchecked.extend((texts != "\"nounroll\"").then_some(Unchecked::Pragmas));
        Ok(())
    }

    fn directive(&mut self) -> Step {
        let linkage = LINKAGES.into_iter().find(|linkage| self.cursor.eat_dotted(linkage));
        let start = self.cursor;
        let directive = self.cursor.dotted().filter(|directive| !LINKAGES.contains(directive));
        let directive = directive.ok_or(Expected("a declaration after this directive"))?;
        self.check_directive(directive, None)?;
        let previous = std::mem::replace(&mut self.last_directive, directive);
        let is_in_order = match directive {
            ".target" => previous == ".version" || previous == ".target",
            ".address_size" => previous == ".target",
            _ => true,
        };
        let is_excerpt = self.program.symbols.declarations.allows_undeclared;
        self.expect(is_in_order || is_excerpt, "`.version`, `.target` and `.address_size` first, and in that order");
        match directive {
            ".version" => return self.version(),
            ".target" => return self.target(),
            ".address_size" if ["32", "64"].contains(&self.word()) => {}
            ".address_size" => return Err(Expected("an address size of 32 or 64")),
            ".entry" | ".func" => return self.function(directive, linkage),
            ".pragma" => return self.pragma(),
            ".alias" => return self.alias(),
            ".file" => return debug_lines::file(&mut self.cursor),
            ".loc" | ".loc_intermediate" if !self.may_have_code() => {
                return Err(Expected("a source location to stand in a function"));
            }
            ".loc" => return debug_lines::location(&mut self.cursor),
            ".loc_intermediate" => return debug_lines::intermediate_location(&mut self.cursor),
            ".section" => {
                self.program.unchecked.insert(Unchecked::DebugSections);
                self.cursor.dotted().ok_or(Expected("the name of a section"))?;
                self.skip_enclosed(b'{', b'}');
            }
            ".nv_intermediate_source_section" => self.skip_source_section()?,
            _ if SPACES.contains(&directive) || ATTRIBUTES.contains(&directive) => {
                self.cursor = start;
                return self.variables(linkage);
            }
            _ => return Err(SourceFault::UnknownDirective(directive.into())),
        }
        Ok(())
    }

    /// Holds a directive against what the project says of it, if anything. `header` is the one that it follows.
    pub(super) fn check_directive(&mut self, name: &str, header: Option<&str>) -> Step {
        let (reference, target) =
            (self.reference, &self.reference[self.program.declared_target.unwrap_or(self.target)]);
        let Some(id) = reference.find_directive(name) else {
            let is_unknown = header.is_some() && !reference.directives.is_empty() && !reference.settings.is_partial;
            return if is_unknown { Err(SourceFault::UnknownDirective(name.into())) } else { Ok(()) };
        };
        let after = &reference[id].after;
        let may_stand_alone = after.is_empty() || name == ".pragma";
        if !header.map_or(may_stand_alone, |header| after.iter().any(|word| *word == header[1..])) {
            return Err(SourceFault::MisplacedDirective(name.into(), header.map(Into::into)));
        }
        // The statement is read all the same, so that what it declares or opens is known.
        match target.directives.get(&id) {
            Some(facts) => self.check_version(name, facts.since),
            None => self.report_at(
                name,
                SourceFault::DirectiveNotOn { name: name.into(), target: target.name.as_str().into() },
            ),
        }
        Ok(())
    }

    pub(super) fn check_version(&mut self, word: &str, since: Option<Version>) {
        if let Some(since) = since.filter(|since| self.program.version.is_some_and(|version| version < *since)) {
            self.report_at(word, SourceFault::OldVersion { name: format!("`{word}`").into(), since });
        }
    }

    /// For the word that has just been read, which may be lines below the start of its statement.
    pub(super) fn report_at(&mut self, word: &str, fault: SourceFault) {
        let lines = memchr::memchr_iter(b'\n', self.cursor.since(self.start).as_bytes()).count() as u32;
        let (text, origin) = (&*self.arena.alloc_str(word), Origin { line: self.origin.line + lines, ..self.origin });
        self.program.problems.push((Written { text, origin }, Problem::Refused(fault)));
    }

    /// It quotes another language, whose braces need not match.
    fn skip_source_section(&mut self) -> Step {
        let mut depth = 0_usize;
        loop {
            if self.cursor.eat_dotted(".source_begin") {
                self.cursor.at += self.cursor.rest().find(".source_end").ok_or(Expected("a `.source_end`"))?;
            }
            let next = self.cursor.rest().chars().next().ok_or(Expected("a `}` at the end of this section"))?;
            self.cursor.at += next.len_utf8();
            depth = (depth + usize::from(next == '{')).saturating_sub(usize::from(next == '}'));
            if next == '}' && depth == 0 {
                return Ok(());
            }
        }
    }
}
