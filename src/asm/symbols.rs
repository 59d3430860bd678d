//! What the names of a program stand for at each of its instructions.
//!
//! Time is counted in instructions: a symbol that is set after the third holds from time 3.

use super::declarations::{Declarations, Declared, Parameter, Signature};
use super::expression::{self, Scope, Value};
use super::gpu_symbols::{GpuVersion, REGISTER_COUNTERS};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// Past so many, a symbol that names one that is set later has no value.
const MOST_FORMULAS: usize = 200_000;
const NEVER: usize = usize::MAX;
/// The linker never sees a symbol whose name starts so.
const LOCAL_PREFIX: &str = ".L";

#[derive(Debug, Default)]
pub struct SymbolTable {
    gpu: Option<GpuVersion>,
    /// Each symbol's definitions, in order.
    symbols: FxHashMap<Box<str>, Vec<Definition>>,
    formulas: Vec<Formula>,
    /// The formulas that wait for a definition, by its symbol and its index.
    waiting: FxHashMap<(Box<str>, usize), Vec<usize>>,
    /// The times of code that was not read, and may have changed any symbol.
    gaps: Vec<usize>,
    /// For each label that is a number, its times.
    numbered_labels: FxHashMap<i64, Vec<usize>>,
    /// Whether a whole file has been read, so that no label is still to come.
    pub is_complete: bool,
    pub declarations: Declarations,
}

#[derive(Debug)]
struct Definition {
    from: usize,
    /// Later than `from` if it names a symbol that is set later.
    known_from: usize,
    /// How many gaps came before it. No gap changes a label or a symbol of the command line.
    gaps: usize,
    /// A label and a symbol of `.equiv` cannot be set again.
    is_final: bool,
    value: Value,
    /// The symbol that it first waited for.
    lacks: Option<Box<str>>,
}

/// An expression that names symbols which are not set yet, as compilers write for a kernel's registers.
#[derive(Debug)]
struct Formula {
    text: Box<str>,
    values: FxHashMap<Box<str>, Value>,
    missing: usize,
    defines: (Box<str>, usize),
}

/// A table at one time.
#[derive(Debug)]
pub struct Symbols<'a> {
    table: &'a SymbolTable,
    time: usize,
    /// Whether a symbol was asked for whose value may be another at other times.
    pub was_variable_read: Cell<bool>,
}

/// A scope whose values come from a function.
struct Lookup<F>(Option<GpuVersion>, F);

/// The number in `1b` or `1f`, and whether it looks backward.
fn numbered_reference(name: &str) -> Option<(i64, bool)> {
    Some((name.strip_suffix(['b', 'f'])?.parse().ok()?, name.ends_with('b')))
}

impl SymbolTable {
    pub fn for_gpu(name: &str) -> Self {
        let mut table = Self { gpu: GpuVersion::of(name), ..Self::default() };
        for (name, number) in table.gpu.iter().flat_map(GpuVersion::symbols).collect::<Vec<_>>() {
            table.predefine(name, number);
            if !REGISTER_COUNTERS.iter().any(|(_, counter)| *counter == name) {
                table.make_final(name);
            }
        }
        table
    }

    pub fn at(&self, time: usize) -> Symbols<'_> {
        Symbols { table: self, time, was_variable_read: Cell::new(false) }
    }

    pub fn predefine(&mut self, name: &str, number: i64) {
        self.define(name, Definition { gaps: NEVER, ..self.definition(0, Value::Integer(number)) });
    }

    pub fn set(&mut self, name: &str, time: usize, value: Value) {
        self.define(name, self.definition(time, value));
    }

    pub fn set_label(&mut self, name: &str, time: usize) {
        self.define(name, Definition { gaps: NEVER, is_final: true, ..self.definition(time, Value::Address) });
    }

    pub fn add_numbered_label(&mut self, number: i64, time: usize) {
        self.numbered_labels.entry(number).or_default().push(time);
    }

    /// Gives a symbol the value of an expression, now or once all its symbols are set. False if the text is none.
    pub fn assign(&mut self, name: &str, time: usize, text: &str) -> bool {
        match expression::evaluate(text, &self.at(time)) {
            None => return false,
            Some(Value::Unknown) if self.formulas.len() < MOST_FORMULAS => self.defer(name, time, text),
            Some(value) => self.set(name, time, value),
        }
        true
    }

    /// How many assignments have had to wait for a symbol. The next that does gets this index.
    pub fn formula_count(&self) -> usize {
        self.formulas.len()
    }

    /// At the end of a file, the formulas that the assembler cannot settle, by index, each with a symbol that it lacks.
    /// The assembler takes only an offset from a symbol of another file, so not a product, or a cycle.
    pub fn unsettled_formulas(&self) -> FxHashMap<usize, &str> {
        let lacking = self.formulas.iter().enumerate().filter(|(_, formula)| formula.missing > 0);
        let lacking = lacking.filter_map(|(index, formula)| Some((index, formula.unknown_names().min()?)));
        let mut unsettled: FxHashMap<usize, &str> = lacking.collect();
        let mut external: Vec<_> = self.waiting.keys().filter(|(name, _)| self.last(name).is_none()).collect();
        while let Some(symbol) = external.pop() {
            for &index in self.waiting.get(symbol).into_iter().flatten() {
                if self.formulas[index].is_offset(self.gpu) && unsettled.remove(&index).is_some() {
                    external.push(&self.formulas[index].defines);
                }
            }
        }
        unsettled
    }

    pub fn add_gap(&mut self, time: usize) {
        self.gaps.push(time);
    }

    pub fn has_gaps(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub fn make_final(&mut self, name: &str) {
        if let Some(last) = self.symbols.get_mut(name).and_then(|definitions| definitions.last_mut()) {
            last.is_final = true;
        }
    }

    pub fn is_final(&self, name: &str) -> bool {
        self.last(name).is_some_and(|definition| definition.is_final)
    }

    /// As `.ifdef` asks. None if code that was not read may have defined it.
    pub fn is_defined(&self, name: &str) -> Option<bool> {
        match self.last(name) {
            Some(Definition { known_from: NEVER, .. }) | None => (!self.has_gaps()).then_some(false),
            Some(definition) => (definition.value != Value::Unknown).then_some(true),
        }
    }

    /// The time of a label.
    pub fn label(&self, name: &str) -> Option<usize> {
        self.last(name)
            .filter(|definition| definition.is_final && definition.value == Value::Address)
            .map(|label| label.from)
    }

    /// The time of the label that `1b` or `1f` means at this time.
    pub fn numbered_label(&self, name: &str, time: usize) -> Option<usize> {
        let (number, is_backward) = numbered_reference(name)?;
        let places = self.numbered_labels.get(&number)?;
        let (before, after) = places.split_at(places.partition_point(|&place| place <= time));
        if is_backward { before.last() } else { after.first() }.copied()
    }

    pub fn final_value(&self, name: &str) -> Value {
        self.last(name).map_or(Value::Unknown, |definition| definition.value)
    }

    fn last(&self, name: &str) -> Option<&Definition> {
        self.symbols.get(name)?.last()
    }

    fn definition(&self, time: usize, value: Value) -> Definition {
        Definition { from: time, known_from: time, gaps: self.gaps.len(), is_final: false, value, lacks: None }
    }

    fn define(&mut self, name: &str, definition: Definition) {
        let (time, value) = (definition.from, definition.value);
        match self.symbols.get_mut(name) {
            Some(definitions) => {
                // No instruction saw that one, and no formula waits for it.
                definitions.pop_if(|last| last.from == time && last.value != Value::Unknown);
                definitions.push(definition);
            }
            None => {
                self.symbols.insert(name.into(), vec![definition]);
                if value != Value::Unknown && !self.waiting.is_empty() {
                    self.resolve_formulas((name.into(), 0), time, value);
                }
            }
        }
    }

    fn defer(&mut self, name: &str, time: usize, text: &str) {
        let (symbols, values) = (self.at(time), RefCell::new(FxHashMap::<Box<str>, Value>::default()));
        let record = |name: &str| *values.borrow_mut().entry(name.into()).or_insert_with(|| symbols.value(name));
        expression::evaluate(text, &Lookup(self.gpu, record));
        let values = values.into_inner();
        let missing: Vec<_> =
            values.iter().filter(|(_, value)| **value == Value::Unknown).map(|(name, _)| name).collect();
        let lacks = missing.iter().min().map(|name| symbols.first_lacking(name).into());
        for &name in &missing {
            let index = self.symbols.get(name).map_or(0, |definitions| definitions.len() - 1);
            self.waiting.entry((name.clone(), index)).or_default().push(self.formulas.len());
        }
        self.define(name, Definition { known_from: NEVER, lacks, ..self.definition(time, Value::Unknown) });
        let defines = (name.into(), self.symbols[name].len() - 1);
        self.formulas.push(Formula { text: text.into(), missing: missing.len(), values, defines });
    }

    fn resolve_formulas(&mut self, defined: (Box<str>, usize), time: usize, value: Value) {
        let mut known = vec![(defined, value)];
        while let Some((defined, value)) = known.pop() {
            for index in self.waiting.remove(&defined).unwrap_or_default() {
                let formula = &mut self.formulas[index];
                formula.values.insert(defined.0.clone(), value);
                formula.missing -= 1;
                if formula.missing > 0 {
                    continue;
                }
                let scope = Lookup(self.gpu, |name: &str| formula.values.get(name).copied().unwrap_or(Value::Unknown));
                let value = expression::evaluate(&formula.text, &scope).unwrap_or(Value::Unknown);
                if let Some(definitions) = self.symbols.get_mut(&formula.defines.0) {
                    let definition = &mut definitions[formula.defines.1];
                    (definition.known_from, definition.value, definition.lacks) = (time, value, None);
                }
                known.push((formula.defines.clone(), value));
            }
        }
    }
}

impl Formula {
    fn unknown_names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter(|(_, value)| **value == Value::Unknown).map(|(name, _)| &**name)
    }

    /// Whether it only adds a constant to the one symbol that it lacks.
    fn is_offset(&self, gpu: Option<GpuVersion>) -> bool {
        const FAR: i64 = (1 << 40) + 1;
        let offset_at = |address: i64| {
            let known = |name: &str| self.values.get(name).copied().filter(|value| *value != Value::Unknown);
            let scope = Lookup(gpu, |name: &str| known(name).unwrap_or(Value::Integer(address)));
            Some(expression::evaluate(&self.text, &scope)?.integer()?.wrapping_sub(address))
        };
        self.missing == 1 && offset_at(FAR).is_some_and(|offset| offset_at(-FAR) == Some(offset))
    }
}

impl<'a> Symbols<'a> {
    pub fn declared(&self, name: &str) -> Option<Declared> {
        self.table.declarations.at(self.time)(name)
    }

    /// Of all that a call may reach through a name.
    pub fn signatures(&self, callee: Declared) -> Option<impl Iterator<Item = Option<&Signature>>> {
        let Declarations { signatures, callees, .. } = &self.table.declarations;
        Some(callees.get_index(callee.callees?)?.iter().map(|&index| signatures.get_index(index?)))
    }

    pub fn parameter(&self, variable: Declared) -> Option<Parameter> {
        self.table.declarations.parameters.get_index(variable.parameter? as usize).copied()
    }

    /// Whether names need no declaration.
    pub fn allows_undeclared(&self) -> bool {
        self.table.declarations.allows_undeclared
    }

    /// The definition in force or, if there is none yet, the first.
    fn definition(&self, name: &str) -> Option<&'a Definition> {
        let definitions = self.table.symbols.get(name)?;
        Some(&definitions[definitions.partition_point(|definition| definition.from <= self.time).saturating_sub(1)])
    }

    fn is_outdated(&self, definition: &Definition) -> bool {
        self.table.gaps.get(definition.gaps).is_some_and(|gap| *gap <= self.time)
    }

    /// The symbol to give a value, so that this one gets one.
    pub fn first_lacking<'n>(&'n self, name: &'n str) -> &'n str {
        self.definition(name).and_then(|definition| definition.lacks.as_deref()).unwrap_or(name)
    }

    /// The label that a name stands for, if only the file itself could define that, and does not.
    pub fn lacking_label<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        let (table, label) = (self.table, self.first_lacking(name));
        let is_lacking = if numbered_reference(name).is_some() {
            self.was_variable_read.set(true);
            table.numbered_label(name, self.time).is_none()
        } else {
            label.starts_with(LOCAL_PREFIX) && table.last(label).is_none()
        };
        (table.is_complete && is_lacking).then_some(label)
    }

    /// Whether the symbol's lack of a value may be due to code that was not read.
    pub fn rests_on_gap(&self, name: &str) -> bool {
        match self.definition(name).filter(|definition| definition.from <= self.time) {
            Some(definition) => definition.known_from != NEVER,
            None => self.table.gaps.first().is_some_and(|gap| *gap <= self.time),
        }
    }
}

impl Scope for Symbols<'_> {
    fn value(&self, name: &str) -> Value {
        let Some(definition) = self.definition(name) else {
            return self.table.gpu.and_then(|gpu| gpu.symbol_outside_hsa(name)).map_or(Value::Unknown, Value::Integer);
        };
        if definition.value != Value::Address || !definition.is_final {
            self.was_variable_read.set(true);
        }
        match definition.value {
            _ if self.is_outdated(definition) => Value::Unknown,
            value if definition.known_from <= self.time => value,
            Value::Unknown => Value::Unknown,
            // The assembler leaves room for it, as for a label.
            _ => Value::Address,
        }
    }

    fn gpu(&self) -> Option<GpuVersion> {
        self.table.gpu
    }

    fn address(&self, name: &str) -> Value {
        if self.lacking_label(name).is_some() { Value::Unknown } else { Value::Address }
    }
}

impl<F: Fn(&str) -> Value> Scope for Lookup<F> {
    fn value(&self, name: &str) -> Value {
        self.1(name)
    }

    fn gpu(&self) -> Option<GpuVersion> {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_keeps_what_it_knew_and_takes_the_first_value_of_the_rest() {
        let mut table = SymbolTable::default();
        for (time, name, text) in
            [(0, "a", "1"), (0, "b", "a + c"), (1, "d", "b * 2"), (2, "a", "9"), (3, "c", "4"), (3, "c", "7")]
        {
            assert!(table.assign(name, time, text));
        }
        assert_eq!([2, 3].map(|time| table.at(time).value("d")), [Value::Address, Value::Integer(10)]);
    }

    #[test]
    fn a_value_that_never_comes_is_traced_to_its_symbol() {
        let mut table = SymbolTable::default();
        table.assign("b", 0, "size + 1");
        table.assign("c", 0, "b + c");
        assert_eq!((table.at(0).value("c"), table.at(0).first_lacking("c")), (Value::Unknown, "size"));
    }
}
