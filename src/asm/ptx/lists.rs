//! Reads PTX's lists of labels and of functions: `.branchtargets`, `.calltargets`, `.alias` and tables of functions.

use super::constants;
use super::module::{Reader, Step};
use super::scanner::Scan;
use crate::asm::Problem;
use crate::asm::declarations::Declared;
use crate::asm::origin::Written;
use crate::asm::source_fault::SourceFault::{self, Expected};
use crate::text::cursor::Cursor;
use std::borrow::Cow;

const ONLY_LABELS: SourceFault = Expected("only labels in `.branchtargets`");

/// An item of a list. `case<3>` stands for `case0` to `case2`.
#[derive(Clone, Copy)]
struct Names<'a> {
    start: &'a str,
    count: Option<u64>,
}

/// It is checked at the end of the file, since a label may come after its list.
pub struct BranchTargets<'a> {
    line: Written<'a>,
    scope: usize,
    items: Vec<Names<'a>>,
}

impl<'a> Names<'a> {
    /// The count may be huge, so callers stop at the first name that is not declared.
    fn each(self) -> impl Iterator<Item = Cow<'a, str>> {
        let numbered = (0..self.count.unwrap_or(0)).map(move |number| format!("{}{number}", self.start).into());
        self.count.is_none().then_some(self.start.into()).into_iter().chain(numbered)
    }
}

/// The name in `f`, or in `0xff00(f)`, which is one byte of its address.
fn table_item<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    match constants::count(cursor) {
        Some(_) => cursor.eat(b'(').then(|| cursor.identifier())?.filter(|_| cursor.eat(b')')),
        None => cursor.identifier(),
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn branch_targets(&mut self, label: &str) -> Step {
        let items = self.list_of_names()?;
        let is_label = self.is_label();
        // A label further on does not hide what a name means here.
        let has_only_labels =
            items.iter().flat_map(|item| item.each().map_while(|name| self.declared(&name))).all(is_label);
        if has_only_labels {
            let scope = self.program.symbols.declarations.current();
            self.branch_lists.push(BranchTargets { line: self.written(), scope, items });
        } else {
            self.first_fault.get_or_insert(ONLY_LABELS);
        }
        self.declare(
            label,
            None,
            self.time(),
            Declared { kind: self.kind_for(".branchtargets"), ..Declared::default() },
        )
    }

    pub(super) fn check_branch_targets(&mut self) {
        let (is_label, declarations) = (self.is_label(), &self.program.symbols.declarations);
        for BranchTargets { line, scope, items } in self.branch_lists.iter().filter(|_| !declarations.allows_undeclared)
        {
            let find = declarations.seen_from(*scope, usize::MAX);
            let fault = items.iter().flat_map(|item| item.each()).find_map(|name| match find(&name) {
                Some(declared) => (!is_label(declared)).then_some(ONLY_LABELS),
                None => Some(SourceFault::Undeclared(name.into())),
            });
            self.program.problems.extend(fault.map(|fault| (*line, Problem::Refused(fault))));
        }
    }

    pub(super) fn call_targets(&mut self, label: &str) -> Step {
        let (items, mut entries, mut is_empty) = (self.list_of_names()?, Vec::new(), true);
        for item in items {
            for name in item.each() {
                is_empty = false;
                let Some(callees) = self.listed_function(&name) else { break };
                entries.push(callees);
            }
        }
        // Where the assembler checks only one function, it is the last of a list, but the first of a table.
        entries.reverse();
        let callees = (!is_empty).then(|| self.program.symbols.declarations.join_callees(entries, false));
        let declared = Declared { kind: self.kind_for(".calltargets"), callees, ..Declared::default() };
        self.declare(label, None, self.time(), declared)
    }

    pub(super) fn alias(&mut self) -> Step {
        let [Names { start: alias, count: None }, Names { start: function, count: None }] = self.list_of_names()?[..]
        else {
            return Err(Expected("two names after `.alias`"));
        };
        self.listed_function(alias);
        self.listed_function(function);
        self.aliases.push((alias, function));
        Ok(())
    }

    /// The entry of `callees` for the initial values that follow, if the first is a function. The cursor stays.
    pub(super) fn table_of_functions(&mut self) -> Option<usize> {
        let (mut ahead, mut entries, mut count) = (self.cursor, Vec::new(), 0);
        while ahead.eat(if count == 0 { b'{' } else { b',' })
            && let Some(name) = table_item(&mut ahead)
            && let callees = self.function_callees(name)
            && (callees.is_some() || self.may_be_elsewhere(name))
        {
            entries.extend(callees);
            count += 1;
            if ahead.eat(b'}') {
                return Some(self.program.symbols.declarations.join_callees(entries, false));
            }
        }
        (count > 0).then(|| self.program.symbols.declarations.join_callees(entries, true))
    }

    fn declared(&self, name: &str) -> Option<Declared> {
        let declarations = &self.program.symbols.declarations;
        declarations.seen_from(declarations.current(), usize::MAX)(name)
    }

    /// Whether an excerpt may have left out its declaration.
    fn may_be_elsewhere(&self, name: &str) -> bool {
        self.program.symbols.declarations.allows_undeclared && self.declared(name).is_none()
    }

    fn is_label(&self) -> impl Fn(Declared) -> bool + use<> {
        let kinds = ["label", ".branchtargets"].map(|word| self.kind_for(word));
        move |declared| kinds.contains(&declared.kind)
    }

    /// None unless the name means a function here.
    fn function_callees(&self, name: &str) -> Option<usize> {
        self.declared(name)?.callees.filter(|_| self.functions.contains_key(name))
    }

    /// The same, where anything else is a fault.
    fn listed_function(&mut self, name: &str) -> Option<usize> {
        let callees = self.function_callees(name);
        if callees.is_none() && !self.may_be_elsewhere(name) {
            let other = self.declared(name).map(|_| Expected("only functions in this list"));
            self.first_fault.get_or_insert(other.unwrap_or_else(|| SourceFault::Undeclared(name.into())));
        }
        callees
    }

    fn list_of_names(&mut self) -> Result<Vec<Names<'a>>, SourceFault> {
        let mut items = Vec::new();
        while items.is_empty() || self.cursor.eat(b',') {
            let start = self.cursor.identifier().ok_or(Expected("a name in this list"))?;
            let count = self.cursor.eat(b'<').then(|| {
                let count = constants::count(&mut self.cursor).filter(|_| self.cursor.eat(b'>'));
                count.ok_or(Expected("a count, as in `case<3>`"))
            });
            items.push(Names { start, count: count.transpose()? });
        }
        self.end_statement().map(|()| items)
    }
}
