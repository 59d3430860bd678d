//! Tries each directive of the project on a GPU.

use super::finding::{Disagreement, Finding, Tally};
use super::trial::Prober;
use crate::asm::write::Line;
use crate::asm::write::directives::{Case, cases, program};
use crate::model::{ClaimSort, Directive, DirectiveId};
use crate::text::order::Ordered;
use crate::verify::assembler::Machine;
use anyhow::Result;
use itertools::Itertools;

pub fn check(prober: Prober, tally: &mut Tally) -> Result<()> {
    let Prober { reference, speller, session, .. } = prober;
    let options = |case: &Case| {
        let features = case.settings.iter().map(|setting| format!("{}{}", setting.sign(), setting.feature)).join(",");
        (reference[reference[case.directive].within.unwrap_or(case.directive)].triple.as_deref(), features)
    };
    let (with_example, others): (Vec<_>, Vec<_>) =
        reference.directive_ids().partition(|&id| reference[id].example.is_some());
    for id in with_example {
        check_example(prober, id, tally)?;
    }
    let cases = others.into_iter().flat_map(|id| cases(speller, id));
    for ((triple, features), cases) in cases.into_group_map_by(options).into_iter().ordered_by(|a, b| a.0.cmp(&b.0)) {
        let programs = cases.iter().enumerate().map(|(index, case)| program(speller, case, index)).collect_vec();
        let machine = Machine { gpu: speller.gpu, features: &features };
        let errors = session.assembler.errors(machine, triple, &programs.concat().join("\n"))?;
        let mut start = 0;
        for (case, lines) in cases.into_iter().zip(programs) {
            let error = errors.iter().find(|(line, _)| (start..start + lines.len()).contains(line));
            start += lines.len();
            let fault = if case.must_assemble { Disagreement::Refused } else { Disagreement::Missing };
            let Directive { name, span, .. } = &reference[case.directive];
            let mut text = case.value.map_or(format!("(no {name})"), |value| format!("{name} {value}"));
            if !case.others.is_empty() {
                text += &format!(" (with {})", case.others.join(", "));
            }
            let line = Line::new(text, features.as_str());
            let finding = Finding { line, ..Finding::new(fault, case.claim, name, *span) };
            let words = error.map_or("the assembler takes it".to_owned(), |(_, answer)| answer.words());
            tally.count((error.is_none() != case.must_assemble).then(|| finding.saying(words)));
        }
    }
    Ok(())
}

/// In the lowest version that should take it and in the one before or, if the target should lack it, in the newest.
fn check_example(prober: Prober, id: DirectiveId, tally: &mut Tally) -> Result<()> {
    let (settings, target) = (&prober.reference.settings, prober.target());
    let Directive { name, span, example, .. } = &prober.reference[id];
    let facts = target.directives.get(&id);
    let lowest = facts.map(|facts| facts.since.unwrap_or(target.since)).filter(|version| !version.is_any());
    let earlier = facts.and_then(|facts| settings.version_before(facts.since?));
    for (version, must_assemble) in [(lowest, facts.is_some())].into_iter().chain(earlier.map(|_| (earlier, false))) {
        let features = version.map(|version| version.to_string()).unwrap_or_default();
        let machine = Machine { gpu: prober.speller.gpu, features: &features };
        let errors = prober.session.assembler.errors(machine, None, example.as_deref().unwrap_or_default())?;
        let fault = if must_assemble { Disagreement::Refused } else { Disagreement::Missing };
        let finding =
            Finding { line: Line::new(name, &features), ..Finding::new(fault, ClaimSort::Directive, name, *span) };
        let words = errors.first().map_or("the assembler takes it".to_owned(), |(_, answer)| answer.words());
        tally.count((errors.is_empty() != must_assemble).then(|| finding.saying(words)));
    }
    Ok(())
}
