//! A kernel and the functions that it reaches must agree on the `.cta_group` of their `tcgen05` instructions.

use super::module::Reader;
use super::scanner::{Scan, is_word_byte};
use crate::asm::origin::Written;
use crate::asm::source_fault::SourceFault::Expected;
use crate::asm::{Problem, Unjudged};
use crate::text::cursor::Cursor;
use memchr::memmem;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What a function does, as bits.
type Uses = u8;

const GROUPS: [(&str, Uses); 2] = [(".cta_group::2", 1), (".cta_group::1", 2)];
const BOTH_GROUPS: Uses = 3;
const INDIRECT_CALL: Uses = 4;

/// The code of a function, by the indexes of its instructions.
pub struct Body<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    pub code: Range<usize>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn check_cta_groups(&mut self) {
        if !GROUPS.iter().all(|(group, _)| memmem::find(self.text.as_bytes(), group.as_bytes()).is_some()) {
            return;
        }
        let by_function = self.uses_by_function();
        let of_any = by_function.values().fold(0, |all, uses| all | uses);
        for kernel in self.bodies.iter().filter(|body| body.is_kernel) {
            let (mut so_far, mut problem) = (0, None);
            for (index, line) in self.program.instructions.within(kernel.code.clone()) {
                let (uses, functions) = self.uses_of(index, line);
                so_far |= functions.iter().filter_map(|name| by_function.get(name)).fold(uses, |all, uses| all | uses);
                if so_far & BOTH_GROUPS == BOTH_GROUPS {
                    let fault =
                        Expected("one `.cta_group` in all `tcgen05` instructions of a kernel and its functions");
                    problem = Some((line, Problem::Refused(fault)));
                    break;
                } else if so_far & INDIRECT_CALL != 0 && (so_far | of_any) & BOTH_GROUPS == BOTH_GROUPS {
                    problem.get_or_insert((line, Problem::Unjudged(Unjudged::CtaGroups)));
                }
            }
            self.program.problems.extend(problem);
        }
    }

    /// For each `.func`, with all that it reaches.
    fn uses_by_function(&self) -> FxHashMap<&'a str, Uses> {
        let (mut pending, mut callers) = (Vec::new(), FxHashMap::<&str, Vec<&str>>::default());
        for &(alias, function) in &self.aliases {
            callers.entry(function).or_default().push(alias);
        }
        for body in self.bodies.iter().filter(|body| !body.is_kernel) {
            for (index, line) in self.program.instructions.within(body.code.clone()) {
                let (uses, functions) = self.uses_of(index, line);
                pending.extend((uses != 0).then_some((body.name, uses)));
                functions.into_iter().for_each(|name| callers.entry(name).or_default().push(body.name));
            }
        }
        let mut by_function = FxHashMap::<_, Uses>::default();
        while let Some((name, uses)) = pending.pop() {
            let known = by_function.entry(name).or_default();
            if uses & !*known != 0 {
                *known |= uses;
                pending.extend(callers.get(name).into_iter().flatten().map(|&caller| (caller, uses)));
            }
        }
        by_function
    }

    /// What an instruction does itself, and the functions that it names. To take one's address counts as a call.
    fn uses_of(&self, index: usize, line: Written<'a>) -> (Uses, Vec<&'a str>) {
        let mut cursor = Cursor::new(line.text);
        if cursor.eat(b'@') {
            cursor.eat(b'!');
            cursor.identifier();
        }
        match cursor.identifier() {
            Some("tcgen05") => {
                (GROUPS.iter().find(|(group, _)| line.text.contains(group)).map_or(0, |(_, uses)| *uses), Vec::new())
            }
            Some(instruction @ ("call" | "mov")) => {
                let find = self.program.symbols.declarations.at(index);
                let is_function = |name: &&str| {
                    self.functions.contains_key(name) && find(name).is_some_and(|found| found.callees.is_some())
                };
                while cursor.dotted().is_some() {}
                let words =
                    cursor.rest().split(|letter| letter != '%' && !u8::try_from(letter).is_ok_and(is_word_byte));
                let functions: Vec<_> = words.filter(is_function).collect();
                (if instruction == "call" && functions.is_empty() { INDIRECT_CALL } else { 0 }, functions)
            }
            _ => (0, Vec::new()),
        }
    }
}
