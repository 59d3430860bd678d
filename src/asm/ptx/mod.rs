//! NVIDIA's PTX. An instruction is `@guard name.qualifier.qualifier operand, operand;`, and its names are declared.
//!
//! `module` reads a file's statements, `header` its version and target, and `variables`, `functions` and `lists` its
//! declarations.
//! `operands` and `constants` read what follows an opcode. What instructions, qualifiers and types there are, only the project knows.

mod constants;
mod cta_groups;
mod debug_lines;
mod digest;
mod functions;
mod header;
mod lists;
mod module;
mod operands;
mod scanner;
mod variables;

use super::dialect::{Dialect, Opcode};
use super::expand::Options;
use super::judge::Judge;
use super::program::Program;
use super::qualifiers::Qualifier;
use super::symbols::{SymbolTable, Symbols};
use super::terms::Term;
use super::typed::ItemValue;
use super::verdict::{Fault, Refusal};
use crate::model::{Reference, TargetId};
use crate::text::cursor::Cursor;
use anyhow::Result;
use bumpalo::Bump;
use module::Reader;
use scanner::Scan;

/// The type of a guard's register.
const PREDICATE: &str = "pred";
/// More than any form has, so that a hostile line costs little.
const MOST_QUALIFIERS: usize = 64;

pub struct Ptx;

impl Dialect for Ptx {
    fn program<'a>(
        &self,
        name: &str,
        text: &'a str,
        judge: &Judge,
        options: &Options,
        arena: &'a Bump,
    ) -> Result<Program<'a>> {
        let mut program = Reader::new(judge.reference, judge.target, name, text, arena)?.read(options.is_whole_file)?;
        header::check_declared_target(&mut program, judge, arena);
        Ok(program)
    }

    fn opcode<'l>(&self, judge: &'l Judge, text: &'l str, symbols: &Symbols) -> Result<Opcode<'l>, Refusal<'l>> {
        let mut cursor = Cursor::new(text);
        let has_guard = cursor.eat(b'@');
        if has_guard {
            cursor.eat(b'!');
            check_guard(judge, cursor.identifier().unwrap_or(text), symbols)?;
        }
        cursor.skip_blanks();
        let start = cursor.at;
        let mut mnemonic = cursor.identifier().unwrap_or_default();
        let mut qualifiers = Vec::new();
        while let Some(text) = cursor.dotted().filter(|_| qualifiers.len() < MOST_QUALIFIERS) {
            // `cp.async.bulk` is an instruction of its own, and not `cp.async` with a qualifier.
            if judge.vocabulary.dotted_names.contains(cursor.since(start)) {
                (mnemonic, qualifiers) = (cursor.since(start), Vec::new());
            } else {
                let meanings = judge.vocabulary.qualifiers.get(&text[1..]).map_or(&[][..], Vec::as_slice);
                qualifiers.push(Qualifier { text, meanings });
            }
        }
        let opcode = cursor.since(start);
        if !judge.reference.instructions.names.contains_key(mnemonic) {
            // All of it is shown, since it is not known where its name ends.
            let text = if opcode.is_empty() { text.trim() } else { opcode };
            return Err(Refusal { form: None, slot: None, text, fault: Fault::Mnemonic });
        }
        if let Some(text) = has_guard.then(|| call_parameter(judge, cursor.rest(), symbols)).flatten() {
            return Err(Refusal { form: None, slot: None, text, fault: Fault::GuardedParameter });
        }
        Ok(Opcode { text: opcode, mnemonic, qualifiers, rest: cursor.rest().trim_end().trim_end_matches(';') })
    }

    fn terms<'l>(&self, judge: &'l Judge, text: &'l str, symbols: &Symbols) -> Vec<Term<'l>> {
        operands::OperandScanner { vocabulary: &judge.vocabulary, symbols }.terms(text)
    }

    fn example_symbols(&self, reference: &Reference) -> SymbolTable {
        let (arena, [start, _]) = (Bump::new(), &reference.settings.example_program);
        let reader = Reader::new(reference, TargetId(0), "", start, &arena);
        reader.map(Reader::declarations_so_far).unwrap_or_default()
    }

    fn terminator(&self) -> &'static str {
        ";"
    }
}

/// A guess that needs no reference: the first word that is no directive, guard, brace or label.
pub fn first_ptx_opcode(text: &str) -> Option<&str> {
    let statement = text.split([';', '\n']).map(str::trim).find(|statement| !statement.starts_with('.'))?;
    statement.split_whitespace().find(|word| !word.starts_with(['@', '{']) && !word.ends_with(':'))
}

fn check_guard<'l>(judge: &Judge, name: &'l str, symbols: &Symbols) -> Result<(), Refusal<'l>> {
    let fault = match (operands::OperandScanner { vocabulary: &judge.vocabulary, symbols }).value_of(name) {
        ItemValue::Untyped { .. } | ItemValue::Placeholder => return Ok(()),
        ItemValue::Name(declared) if declared.data.is_some_and(|id| judge.reference[id].key == PREDICATE) => {
            return Ok(());
        }
        ItemValue::Undeclared => Fault::Undeclared,
        _ => Fault::Guard,
    };
    Err(Refusal { form: None, slot: None, text: name, fault })
}

/// The name in an address, if it is an argument or a result of a call.
fn call_parameter<'l>(judge: &Judge, operands: &'l str, symbols: &Symbols) -> Option<&'l str> {
    let name = Cursor::new(operands.split_once('[')?.1).identifier()?;
    (judge.reference[symbols.declared(name)?.kind?].declared_with.as_deref() == Some("param")).then_some(name)
}
