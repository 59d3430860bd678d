//! What the names of a program stand for at each of its lines.

use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Integer(i64),
    Float(f64),
    /// It rests on a label or a relocation, so the linker or a later pass fills it in.
    Address,
    /// It rests on a symbol whose value is not known.
    Unknown,
}

#[derive(Debug, Default)]
pub struct SymbolTable {
    /// Each symbol's values, with the lines that give them, in order.
    assignments: FxHashMap<String, Vec<(usize, Value)>>,
    /// Symbols that a macro or a loop changes.
    pub volatile: FxHashSet<String>,
    /// Names that stand for any text: macros, and what `#define` defines.
    pub macros: FxHashSet<String>,
    /// Whether the program includes files, which may define any name.
    pub has_includes: bool,
}

/// A table as one line sees it.
#[derive(Debug)]
pub struct Symbols<'a> {
    pub table: &'a SymbolTable,
    /// None inside a macro, which may be called from anywhere.
    line: Option<usize>,
    /// Whether a symbol was asked for whose value may be another on other lines.
    pub was_variable_read: Cell<bool>,
}

impl Value {
    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(number) } else { None }
    }
}

impl SymbolTable {
    /// A label holds from line 0, since it may be used before it is defined.
    pub fn assign(&mut self, name: &str, line: usize, value: Value) {
        let values = self.assignments.entry(name.to_owned()).or_default();
        let from = values.last().map_or(line, |(last, _)| line.max(*last));
        values.push((from, value));
    }

    pub fn at(&self, line: impl Into<Option<usize>>) -> Symbols<'_> {
        Symbols { table: self, line: line.into(), was_variable_read: Cell::new(false) }
    }
}

impl Symbols<'_> {
    pub fn value(&self, name: &str) -> Value {
        let values = self.table.assignments.get(name).filter(|_| !self.table.volatile.contains(name));
        if values.is_some_and(|values| !matches!(values[..], [(0, _)])) {
            self.was_variable_read.set(true);
        }
        let found = values.and_then(|values| match self.line {
            Some(line) => values[..values.partition_point(|(from, _)| *from <= line)].last(),
            None => values.first().filter(|_| values.len() == 1),
        });
        found.map_or(Value::Unknown, |(_, value)| *value)
    }

    pub fn has_macros(&self) -> bool {
        !self.table.macros.is_empty()
    }

    pub fn is_macro(&self, name: &str) -> bool {
        self.has_macros() && self.table.macros.contains(name)
    }
}
