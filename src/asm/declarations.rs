//! The names that a program declares, in nested scopes. Time is counted in instructions, as it is for symbols.

use crate::model::{KindId, Reference, TypeId};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Debug, Default)]
pub struct Declarations {
    /// The first is the file's own.
    scopes: Vec<Scope>,
    /// Each time at which another scope becomes the innermost, with that scope.
    changes: Vec<(usize, usize)>,
    /// These three have each distinct one once, so that names which are declared alike stay equal.
    pub signatures: IndexSet<Signature, FxBuildHasher>,
    /// The signatures of what a call may reach, by their places. None stands for an item that is no function.
    pub callees: IndexSet<Vec<Option<usize>>, FxBuildHasher>,
    pub parameters: IndexSet<Parameter, FxBuildHasher>,
    /// The text is only a part of a program, so a name that it does not declare may be anything.
    pub allows_undeclared: bool,
}

#[derive(Debug, Default)]
struct Scope {
    parent: Option<usize>,
    /// Each with the time from which it may be used.
    names: FxHashMap<Box<str>, (usize, Declared)>,
    /// By what stands before the number, with how many there are.
    numbered: FxHashMap<Box<str>, (usize, Declared, u32)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Hash)]
pub struct Declared {
    /// None if the project has no kind for such names.
    pub kind: Option<KindId>,
    /// A register's type.
    pub data: Option<TypeId>,
    /// For a register that is a vector.
    pub length: Option<u32>,
    /// For a function, a prototype, or a list or a table of functions, its place in `callees`.
    pub callees: Option<usize>,
    /// For a variable that a call may pass, its place in `parameters`.
    pub parameter: Option<u32>,
    pub is_array: bool,
}

/// A function's parameter or result, or a variable that a call passes for one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub data: Option<TypeId>,
    pub is_register: bool,
    /// For a vector.
    pub length: Option<u32>,
    /// For an array. It is 0 if its size is left open.
    pub array_bytes: Option<u64>,
    pub align: u64,
}

/// A function's results, and its parameters.
pub type Signature = [Vec<Parameter>; 2];

/// A type of plain bits has their number in its name.
pub fn bytes_of(reference: &Reference, id: TypeId) -> u64 {
    let plain = &reference[reference[id].holds.as_bits.unwrap_or(id)];
    let bits: Option<u16> = plain.key.strip_prefix('b').and_then(|bits| bits.parse().ok());
    bits.map_or(1, |bits| bits.div_ceil(8).max(1).into())
}

impl Declarations {
    fn innermost(&mut self) -> &mut Scope {
        if self.scopes.is_empty() {
            self.scopes.push(Scope::default());
        }
        let index = self.current();
        &mut self.scopes[index]
    }

    /// The innermost scope that is open.
    pub fn current(&self) -> usize {
        self.changes.last().map_or(0, |(_, scope)| *scope)
    }

    pub fn open_scope(&mut self, time: usize) {
        self.innermost();
        self.scopes.push(Scope { parent: Some(self.current()), ..Scope::default() });
        self.changes.push((time, self.scopes.len() - 1));
    }

    pub fn close_scope(&mut self, time: usize) {
        let parent = self.innermost().parent.unwrap_or(0);
        self.changes.push((time, parent));
    }

    /// With a count, it declares the name with each number below that. False if the scope has such a name already.
    pub fn declare(&mut self, name: &str, count: Option<u32>, from: usize, declared: Declared) -> bool {
        let scope = self.innermost();
        match count {
            Some(count) => scope.numbered.insert(name.into(), (from, declared, count)).is_none(),
            None => {
                scope.find(name, usize::MAX).is_none() && scope.names.insert(name.into(), (from, declared)).is_none()
            }
        }
    }

    /// One entry for all that these entries of `callees` reach, and then for any item that is no function.
    pub fn join_callees(&mut self, entries: Vec<usize>, has_other_item: bool) -> usize {
        let signatures = entries.into_iter().unique().flat_map(|entry| &self.callees[entry]).copied();
        let signatures = signatures.chain(has_other_item.then_some(None)).collect();
        self.callees.insert_full(signatures).0
    }

    /// For a variable of the innermost scope, which may have been declared before it got its initial values.
    pub fn set_callees(&mut self, name: &str, callees: usize) {
        if let Some((_, declared)) = self.innermost().names.get_mut(name) {
            declared.callees = Some(callees);
        }
    }

    /// Looks up names as the instruction at this time sees them.
    pub fn at(&self, time: usize) -> impl Fn(&str) -> Option<Declared> {
        let last_change = self.changes.partition_point(|(at, _)| *at <= time).checked_sub(1);
        self.seen_from(last_change.map_or(0, |index| self.changes[index].1), time)
    }

    pub fn seen_from(&self, scope: usize, time: usize) -> impl Fn(&str) -> Option<Declared> {
        let innermost = self.scopes.get(scope);
        move |name| {
            let mut scopes = std::iter::successors(innermost, |scope| Some(&self.scopes[scope.parent?]));
            scopes.find_map(|scope| scope.find(name, time))
        }
    }
}

impl Scope {
    fn find(&self, name: &str, time: usize) -> Option<Declared> {
        let (start, digits) =
            name.split_at(name.bytes().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1));
        let numbered =
            self.numbered.get(start).filter(|(.., count)| digits.parse::<u32>().is_ok_and(|number| number < *count));
        let (from, declared) =
            numbered.map(|&(from, declared, _)| (from, declared)).or_else(|| self.names.get(name).copied())?;
        (from <= time).then_some(declared)
    }
}
