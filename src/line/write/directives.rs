//! Writes a directive in its block: at both ends of its range, just past them, and left out.

use super::speller::Speller;
use crate::model::{Claim, ClaimSort, DirectiveId, Part};
use itertools::Itertools;

/// A directive with a value, or left out of its block.
pub struct Case {
    pub directive: DirectiveId,
    pub value: Option<String>,
    pub claim: Claim,
    pub must_assemble: bool,
}

pub fn cases(Speller { reference, target, gpu }: Speller, id: DirectiveId) -> Vec<Case> {
    let (own, facts) = (&reference[id], reference[target].directives.get(&id));
    let case = |value, claim, must_assemble| Case { directive: id, value, claim, must_assemble };
    let number = |number: i64, must_assemble| {
        let claim = ClaimSort::Value.about([number.to_string(), own.name.clone()].map(Part::Text));
        case(Some(number.to_string()), claim, must_assemble)
    };
    // Any value will do to see whether the GPU has it, so it is the lowest that some target takes.
    let elsewhere = reference.targets.iter().find_map(|other| other.directives.get(&id)?.range);
    let lowest = facts.and_then(|own| own.range).or(elsewhere).or(own.usual.range).map_or(0, |[low, _]| low);
    let text = own.text.as_ref().map_or(lowest.to_string(), |text| text.replace("{gpu}", gpu));
    let mut cases =
        Vec::from_iter((!own.opens_block).then(|| case(Some(text), ClaimSort::Directive.into(), facts.is_some())));
    if let Some((facts, [low, high])) = facts.and_then(|facts| Some((facts, facts.range?))) {
        let values =
            [Some(high), high.checked_add(facts.multiple), low.checked_sub(facts.multiple), low.checked_add(1)];
        cases.extend(values.into_iter().flatten().unique().map(|value| number(value, facts.takes(value))));
    }
    cases.extend(
        facts
            .filter(|own| own.required)
            .map(|_| case(None, ClaimSort::WithoutOperand.about([Part::Text(own.name.clone())]), false)),
    );
    cases
}

/// The case in its block, with what else the block needs. A blank line follows, since an error may swallow one.
pub fn program(Speller { reference, target, .. }: Speller, case: &Case, index: usize) -> Vec<String> {
    let own = &reference[case.directive];
    let line = case.value.iter().map(|value| format!("{} {value}", own.name));
    let Some(block) = own.within else { return line.chain([String::new()]).collect() };
    let is_known = |line: &&String| {
        let id = line.split_whitespace().next().and_then(|name| reference.find_directive(name));
        id.is_some_and(|id| id != case.directive && reference[target].directives.contains_key(&id))
    };
    let required = reference[target]
        .directives
        .iter()
        .filter(|(id, facts)| facts.required && reference[**id].within == Some(block));
    let required = required
        .map(|(&id, facts)| format!("{} {}", reference[id].name, facts.range.map_or(0, |[low, _]| low)))
        .collect_vec();
    let others =
        own.beside.iter().chain(&required).filter(is_known).unique_by(|line| line.split_whitespace().next()).cloned();
    let name = &reference[block].name;
    [format!("{name} case{index}")]
        .into_iter()
        .chain(others)
        .chain(line)
        .chain([format!(".end_{}", &name[1..]), String::new()])
        .collect()
}
