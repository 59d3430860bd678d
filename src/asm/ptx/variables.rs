//! Reads PTX's declarations of registers and variables.

use super::constants;
use super::module::{Reader, Step};
use super::scanner::{Scan, depth_after};
use crate::asm::Unchecked;
use crate::asm::declarations::{Declared, Parameter, bytes_of};
use crate::asm::source_fault::SourceFault::{self, Expected};
use crate::model::{KindId, TypeId};

/// The state spaces that a declaration may start with.
pub const SPACES: [&str; 7] = [".reg", ".param", ".global", ".shared", ".const", ".local", ".tex"];
/// These may stand before or after the state space.
pub const ATTRIBUTES: [&str; 2] = [".align", ".attribute"];
/// A variable of one of these types is known by its type, and not by its state space.
pub const OPAQUE_TYPES: [&str; 3] = [".texref", ".samplerref", ".surfref"];
/// An array of one of these may list the functions of an indirect call.
const TABLE_TYPES: [&str; 3] = ["u8", "u32", "u64"];
const OPAQUE_BYTES: u64 = 8;
const MOST_VECTOR_BYTES: u64 = 16;

/// What stands before the names of a declaration.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub space: &'a str,
    pub opaque_type: Option<&'a str>,
    data: Option<TypeId>,
    /// For a vector.
    length: Option<u32>,
    /// Of one value.
    bytes: u64,
    align: u64,
}

/// One name of a declaration, with what follows it.
pub struct Variable<'a> {
    pub name: &'a str,
    pub head: Head<'a>,
    /// As in `%r<8>`.
    pub count: Option<u32>,
    /// For an array. It is 0 if its size is left open.
    items: Option<u64>,
}

impl Variable<'_> {
    pub fn is_open_array(&self) -> bool {
        self.items == Some(0)
    }

    pub fn bytes(&self) -> u64 {
        self.head.bytes.saturating_mul(self.items.unwrap_or(1))
    }

    pub fn as_parameter(&self) -> Parameter {
        let Head { space, data, length, align, .. } = self.head;
        Parameter { data, is_register: space == ".reg", length, array_bytes: self.items.map(|_| self.bytes()), align }
    }
}

impl<'a> Reader<'a, '_> {
    /// The kind of the names that are declared with a directive.
    pub fn kind_for(&self, directive: &str) -> Option<KindId> {
        let word = directive.trim_start_matches('.');
        self.reference.kind_ids().find(|&id| self.reference[id].declared_with.as_deref() == Some(word))
    }

    pub fn declare(&mut self, name: &str, count: Option<u32>, from: usize, declared: Declared) -> Step {
        let is_new = self.program.symbols.declarations.declare(name, count, from, declared);
        if is_new { Ok(()) } else { Err(SourceFault::Redefined(name.into())) }
    }

    /// `kind` stands in for that of its state space.
    pub fn declare_variable(&mut self, variable: &Variable, kind: Option<KindId>) -> Step {
        let Head { space, opaque_type, data, length, .. } = variable.head;
        let parameters = &mut self.program.symbols.declarations.parameters;
        let parameter = (space == ".param").then(|| parameters.insert_full(variable.as_parameter()).0 as u32);
        let declared = Declared {
            kind: kind.filter(|_| opaque_type.is_none()).or_else(|| self.kind_for(opaque_type.unwrap_or(space))),
            data: data.filter(|_| space == ".reg"),
            length: length.filter(|_| space == ".reg"),
            callees: None,
            parameter,
            is_array: variable.items.is_some(),
        };
        self.declare(variable.name, variable.count, self.time(), declared)
    }

    /// What follows any linkage, up to the semicolon.
    pub fn variables(&mut self, linkage: Option<&str>) -> Step {
        let (head, is_external) = (self.head()?, linkage == Some(".extern"));
        self.check_place(head, linkage);
        loop {
            let start = self.cursor.at;
            let variable = self.variable(head)?;
            let has_initializer = self.cursor.eat(b'=');
            let may_be_table = has_initializer
                && head.data.is_some_and(|id| TABLE_TYPES.contains(&self.reference[id].key.as_str()))
                && self.cursor.since(start).matches('[').count() == 1;
            let callees = may_be_table.then(|| self.table_of_functions()).flatten();
            if has_initializer {
                let may_have_one = [".global", ".const"].contains(&head.space) && !is_external;
                self.expect(may_have_one, "an initial value only in `.global` or `.const`, and not with `.extern`");
                self.skip_initializer();
            }
            self.expect(
                !variable.is_open_array() || is_external || has_initializer,
                "an array to have a size, unless it is `.extern` or has initial values",
            );
            self.expect(variable.name != "_", "a name in this declaration");
            let is_new = self.declare_variable(&variable, None);
            if let Some(callees) = callees {
                self.program.symbols.declarations.set_callees(variable.name, callees);
            }
            if self.is_in_function() { is_new } else { self.add_to_module(variable, linkage, is_new) }?;
            if !self.cursor.eat(b',') {
                return self.end_statement();
            }
        }
    }

    /// `.extern` may declare a variable again, or before its definition.
    fn add_to_module(&mut self, variable: Variable<'a>, linkage: Option<&str>, is_new: Step) -> Step {
        let defines = linkage != Some(".extern");
        let Some((earlier, is_defined)) = self.module_variables.get_mut(variable.name) else {
            self.module_variables.insert(variable.name, (variable, defines));
            return is_new;
        };
        let has_same_size = earlier.items == variable.items || earlier.is_open_array() || variable.is_open_array();
        let has_same_type =
            earlier.head.data == variable.head.data && earlier.items.is_some() == variable.items.is_some();
        if defines && std::mem::replace(is_defined, true) {
            is_new
        } else if !(has_same_size && has_same_type) {
            Err(Expected("the same type and size as in the earlier declaration"))
        } else {
            linkage.map(drop).ok_or(Expected("`.visible` or `.weak`, since the earlier declaration is `.extern`"))
        }
    }

    fn check_place(&mut self, Head { space, opaque_type, .. }: Head, linkage: Option<&str>) {
        if self.is_in_function() {
            self.expect(linkage.is_none(), "a variable with `.extern` or another linkage to stand outside functions");
        }
        let is_of_function = [".reg", ".local", ".param"].contains(&space);
        self.expect(!is_of_function || self.may_have_code(), "`.reg`, `.local` and `.param` only in a function");
        self.expect(linkage != Some(".common") || space == ".global", "`.common` only before `.global`");
        let is_global = space == ".global" && !self.is_in_function();
        self.expect(
            opaque_type.is_none() || is_global,
            "a texture, a sampler or a surface in `.global`, outside functions",
        );
        self.expect(space != ".tex", "`.global .texref` in place of `.tex`");
    }

    /// Up to and with the type.
    pub fn head(&mut self) -> Result<Head<'a>, SourceFault> {
        let (mut space, mut align) = (None, None);
        let mut word = loop {
            match self.cursor.dotted().ok_or(Expected("a type in this declaration"))? {
                ".align" => align = Some(self.alignment()?),
                ".attribute" => self.skip_enclosed(b'(', b')'),
                word if SPACES.contains(&word) && space.is_none() => space = Some(word),
                word => break word,
            }
        };
        let space = space.ok_or(Expected("a state space, such as `.param`, before the type"))?;
        let length = [(".v2", 2), (".v4", 4)].into_iter().find(|(name, _)| *name == word).map(|(_, length)| length);
        if length.is_some() {
            word = self.cursor.dotted().ok_or(Expected("a type in this declaration"))?;
        }
        let opaque_type = Some(word).filter(|word| OPAQUE_TYPES.contains(word));
        let data = if opaque_type.is_some() { None } else { Some(self.declarable_type(word)?) };
        let bytes = data.map_or(OPAQUE_BYTES, |id| bytes_of(self.reference, id)) * u64::from(length.unwrap_or(1));
        let may_sample = self.has_samplers || self.program.symbols.declarations.allows_undeclared;
        self.expect(word != ".samplerref" || may_sample, "`texmode_independent` in `.target`, for a `.samplerref`");
        self.expect(word != ".pred" || space == ".reg" && length.is_none(), "a predicate to be a scalar in `.reg`");
        self.expect(length.is_none() || bytes <= MOST_VECTOR_BYTES, "a vector to have at most 128 bits");
        self.expect(word != ".f16x2" || space != ".param", "`.b32` in `.param`, and not `.f16x2`");
        self.expect(length.is_none() || space != ".param", "an array in `.param`, and no vector");
        Ok(Head { space, opaque_type, data, length, bytes, align: align.unwrap_or(1).max(bytes) })
    }

    /// What follows `.align`.
    pub fn alignment(&mut self) -> Result<u64, SourceFault> {
        let align = constants::count(&mut self.cursor).ok_or(Expected("a number after `.align`"))?;
        self.expect(align.is_power_of_two(), "a power of two after `.align`");
        Ok(align.max(1))
    }

    fn declarable_type(&mut self, word: &str) -> Result<TypeId, SourceFault> {
        let reference = self.reference;
        let is_it = |&id: &TypeId| reference[id].key == word[1..] && reference[id].holds.example.is_some();
        let id = reference.type_ids().find(is_it).ok_or_else(|| SourceFault::NotDeclarable(word.into()))?;
        self.check_version(word, reference[id].holds.since);
        Ok(id)
    }

    pub fn variable(&mut self, head: Head<'a>) -> Result<Variable<'a>, SourceFault> {
        let is_misplaced = self.cursor.clone().dotted().is_some_and(|word| ATTRIBUTES.contains(&word));
        let wanted =
            if is_misplaced { "`.align` and `.attribute` before the type" } else { "a name in this declaration" };
        let name = self.cursor.identifier().ok_or(Expected(wanted))?;
        let mut variable = Variable { name, head, count: None, items: None };
        if self.cursor.eat(b'<') {
            let count = constants::count(&mut self.cursor).and_then(|count| u32::try_from(count).ok());
            variable.count = Some(count.filter(|_| self.cursor.eat(b'>')).ok_or(Expected("a count, as in `%r<8>`"))?);
            return Ok(variable);
        }
        while self.cursor.eat(b'[') {
            // Only the first size may be left open.
            let size = constants::count(&mut self.cursor).or(variable.items.is_none().then_some(0));
            let size = size.filter(|_| self.cursor.eat(b']')).ok_or(Expected("one number as a size, as in `[16]`"))?;
            variable.items = Some(variable.items.unwrap_or(1).saturating_mul(size));
        }
        self.expect(variable.items.is_none() || head.space != ".reg", "registers as in `%r<4>`, and no array of them");
        Ok(variable)
    }

    fn skip_initializer(&mut self) {
        self.program.unchecked.insert(Unchecked::Initializers);
        let mut depth = 0_usize;
        self.cursor.take_while(|byte| {
            depth = depth_after(depth, byte, b"({", b")}");
            byte != b';' && (byte != b',' || depth > 0)
        });
    }
}
