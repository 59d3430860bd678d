//! Tries each directive of the project on a GPU.

use super::finding::{Fault, Finding, Tally};
use crate::assembler::{Assembler, Machine};
use crate::line::write::directives::{Case, cases, program};
use crate::line::write::{Line, Speller};
use anyhow::Result;
use itertools::Itertools;

pub fn check(speller: Speller, assembler: &dyn Assembler, tally: &mut Tally) -> Result<()> {
    let reference = speller.reference;
    let triple = |case: &Case| reference[reference[case.directive].within.unwrap_or(case.directive)].triple.as_deref();
    let cases = reference.directive_ids().flat_map(|id| cases(speller, id));
    for (triple, cases) in cases.into_group_map_by(triple).into_iter().sorted_by_key(|(triple, _)| *triple) {
        let programs = cases.iter().enumerate().map(|(index, case)| program(speller, case, index)).collect_vec();
        let errors =
            assembler.errors(Machine { gpu: speller.gpu, features: "" }, triple, &programs.concat().join("\n"))?;
        let mut start = 0;
        for (case, lines) in cases.into_iter().zip(programs) {
            let error = errors.iter().find(|(line, _)| (start..start + lines.len()).contains(line));
            start += lines.len();
            let (own, fault) =
                (&reference[case.directive], if case.must_assemble { Fault::Refused } else { Fault::Missing });
            let line =
                Line::new(case.value.map_or(format!("(no {})", own.name), |value| format!("{} {value}", own.name)), "");
            let finding = Finding { line, ..Finding::new(fault, case.claim, &own.name, own.span) };
            let words = error.map_or("the assembler takes it".to_owned(), |(_, answer)| answer.words());
            tally.count((error.is_none() != case.must_assemble).then(|| finding.saying(words)));
        }
    }
    Ok(())
}
