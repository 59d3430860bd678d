//! The directives that take the lines after them: macros, loops, kernel descriptors and metadata.

use super::arguments::ArgumentReader;
use super::macros::{self, Expansion, Macro, Parameter};
use super::{Expander, Failure, Step, first_word, nothing_more};
use crate::asm::Unchecked;
use crate::asm::directives::DirectiveLine;
use crate::asm::expression::{self, Value};
use crate::asm::origin::Written;
use crate::asm::program::Problem;
use crate::asm::source_fault::SourceFault;
use crate::text::cursor::Cursor;
use anyhow::Result;
use std::borrow::Cow;
use std::rc::Rc;

const LOOPS: [&str; 4] = [".rept", ".rep", ".irp", ".irpc"];

impl<'a> Expander<'a, '_> {
    /// The lines up to the end that matches the current line. Blocks of the same sort may stand among them.
    pub(super) fn body(&mut self, openers: &[&str], ends: &[&str]) -> Result<Vec<Written<'a>>> {
        let (mut body, mut depth) = (Vec::new(), 0_usize);
        while let Some(line) = self.input.next_in_frame()? {
            let (word, rest) = first_word(line.text);
            if ends.contains(&word) && depth == 0 {
                self.report(line, nothing_more(rest))?;
                return Ok(body);
            }
            depth -= usize::from(ends.contains(&word));
            depth += usize::from(openers.contains(&word));
            body.push(line);
        }
        Err(self.input.error(self.origin, format!("this block has no `{}`", ends[0])))
    }

    /// The lines between `.NAME` and `.end_NAME`.
    pub(super) fn named_block(&mut self, directive: &str) -> Result<Vec<Written<'a>>> {
        self.body(&[], &[&format!(".end_{}", &directive[1..])])
    }

    pub(super) fn define_macro(&mut self, mut cursor: Cursor<'a>) -> Step {
        let body = self.body(&[".macro"], &[".endm", ".endmacro"])?;
        let name = cursor.symbol().ok_or(SourceFault::Expected("the name of a macro"))?;
        let parameters = macros::parameters(cursor, |default| self.input.keep(default))?;
        if self.macros.contains_key(name) {
            return Err(self.unless_after_gap(SourceFault::Redefined(name.into())));
        }
        self.macros.insert(name, (Rc::new(Macro { parameters, body }), 0));
        Ok(())
    }

    /// Nothing if there is no such macro.
    pub(super) fn call_macro(&mut self, name: &str, cursor: Cursor<'a>) -> Option<Step> {
        let definition = self.macros.get(name).filter(|_| self.calls_macros)?.0.clone();
        let values = match self.arguments(cursor).call(name, &definition.parameters) {
            Ok(values) => values,
            Err(error) => return Some(Err(self.noting_gap(error))),
        };
        let calls = &mut self.macros.get_mut(name)?.1;
        *calls += 1;
        let expansion = Expansion { earlier_calls: *calls - 1, ..self.expansion(definition, values, 1) };
        self.macro_calls += 1;
        Some(self.input.call(self.origin, expansion, self.conditions.len()).map_err(Failure::Fatal))
    }

    /// `directive` is one of the loops.
    pub(super) fn repeat(&mut self, directive: &str, mut cursor: Cursor<'a>) -> Step {
        let body = self.body(&LOOPS, &[".endr"])?;
        let (parameters, rounds) = match directive {
            ".rept" | ".rep" => (Vec::new(), self.count(cursor.rest()).map(|count| (count, Vec::new()))),
            _ => {
                let name = cursor.symbol().filter(|_| cursor.eat(b','));
                let name = name.ok_or(SourceFault::Expected("a parameter's name and a comma"))?;
                let values = self.loop_values(directive == ".irpc", cursor);
                (vec![Parameter { name, ..Parameter::default() }], values.map(|values| (values.len(), values)))
            }
        };
        if matches!(rounds, Err(Failure::Problem(Problem::Unjudged(_)))) {
            body.iter().for_each(|line| self.pass_over(line.text));
        }
        let ((count, values), serial) = (rounds?, (!parameters.is_empty()).then_some(self.macro_calls));
        let expansion = Expansion { serial, ..self.expansion(Rc::new(Macro { parameters, body }), values, count) };
        Ok(self.input.repeat(self.origin, expansion, self.conditions.len())?)
    }

    fn count(&self, text: &str) -> Result<usize, Failure> {
        Ok(usize::try_from(self.number(text)?).or(Err(SourceFault::Expected("a count that is not negative")))?)
    }

    fn loop_values(&mut self, by_character: bool, cursor: Cursor<'a>) -> Result<Vec<Cow<'a, str>>, Failure> {
        let values = self.arguments(cursor).list().map_err(|error| self.noting_gap(error))?;
        match &values[..] {
            _ if !by_character => Ok(values.into_iter().map(Option::unwrap_or_default).collect()),
            [Some(word)] => Ok(word.chars().map(|character| character.to_string().into()).collect()),
            _ => Err(SourceFault::Expected("one word or string").into()),
        }
    }

    fn arguments(&self, cursor: Cursor<'a>) -> ArgumentReader<'a, '_> {
        ArgumentReader { cursor, alternate: self.is_alternate.then(|| self.symbols()), may_have_angle_string: true }
    }

    /// Lines whose arguments have no value are not read.
    fn noting_gap(&mut self, failure: Failure) -> Failure {
        if matches!(failure, Failure::Problem(Problem::Unjudged(_))) {
            self.add_gap();
        }
        failure
    }

    fn expansion(&self, definition: Rc<Macro<'a>>, values: Vec<Cow<'a, str>>, rounds: usize) -> Expansion<'a> {
        let (serial, is_alternate) = (Some(self.macro_calls), self.is_alternate);
        Expansion { definition, values, rounds, serial, earlier_calls: 0, is_alternate, lines_given: 0 }
    }

    /// A directive of the project, with its block. The assembler reads a block as it is, with no macro or condition.
    pub(super) fn project_directive(&mut self, line: Written<'a>, opens_block: bool) -> Step {
        let opener = self.program.directives.len();
        self.add_directive(line, None);
        self.program.unchecked.extend(opens_block.then_some(Unchecked::KernelResources));
        for inner in if opens_block { self.named_block(first_word(line.text).0)? } else { Vec::new() } {
            let mut rest = if inner.text.starts_with('#') { "" } else { inner.text };
            while !rest.is_empty() {
                let (text, next) = rest.split_at(self.next_directive(rest));
                self.add_directive(Written { text: text.trim_end(), ..inner }, Some(opener));
                rest = next;
            }
        }
        Ok(())
    }

    /// Where a second directive starts on a line of a block, or else the line's length.
    fn next_directive(&self, text: &str) -> usize {
        let starts = text.match_indices([' ', '\t']).map(|(at, _)| at + 1);
        let is_directive = |at: &usize| self.judge.reference.find_directive(first_word(&text[*at..]).0).is_some();
        starts.filter(|&at| text[at..].starts_with('.')).find(is_directive).unwrap_or(text.len())
    }

    fn add_directive(&mut self, line: Written<'a>, block: Option<usize>) {
        let ((name, cursor), time) = (first_word(line.text), self.time());
        let value = expression::evaluate(cursor.rest(), &self.symbols());
        if value == Some(Value::Unknown) {
            self.program.symbols.assign(&symbol_for_directive(self.program.directives.len()), time, cursor.rest());
        }
        self.program.directives.push(DirectiveLine { text: line.text.to_owned(), name: name.to_owned(), value, block });
        self.program.directive_origins.push(line.origin);
    }

    /// Compilers set the symbols of a kernel's descriptor after it, though not every directive can wait for them.
    pub(super) fn settle_directives(&mut self) -> Result<()> {
        let reference = self.judge.reference;
        for index in 0..self.program.directives.len() {
            let line = &mut self.program.directives[index];
            if line.value != Some(Value::Unknown) {
                continue;
            }
            line.value = Some(self.program.symbols.final_value(&symbol_for_directive(index)));
            let directive = reference.find_directive(&line.name).map(|id| &reference[id]);
            let Some((directive, number)) = directive.zip(line.number()) else { continue };
            // Against a feature, the assembler takes a number that it does not know yet for 0.
            if directive.is_absolute && (directive.follows.is_none() || number != 0) {
                let text = self.input.keep(line.text.clone().into());
                let line = Written { text, origin: self.program.directive_origins[index] };
                self.report(line, Err(SourceFault::SetLater(directive.name.as_str().into()).into()))?;
            }
        }
        Ok(())
    }
}

/// No file can name it, since no symbol has a line break.
fn symbol_for_directive(index: usize) -> String {
    format!("\n{index}")
}
