//! Assembles the examples in the prose.

use super::finding::{Disagreement, Finding, Tally};
use super::target::Verifier;
use crate::asm::write::Line;
use crate::model::{ClaimSort, Listing, Reference, TargetId};
use crate::verify::assembler::{Assembler, Machine};
use anyhow::Result;
use itertools::Itertools;

pub fn check(verifier: &Verifier, target: TargetId, tally: &mut Tally) -> Result<()> {
    let &Verifier { reference, sources, assembler, ref listings, .. } = verifier;
    let mut pending = Vec::new();
    for listing in listings.iter().filter(|listing| listing.belongs_to(reference, target)) {
        let is_done = listing.targets.is_empty() && assembles_anywhere(listing, reference, assembler)?;
        if is_done { tally.count(None) } else { pending.push(listing) }
    }
    let together = pending.iter().filter(|listing| listing.is_plain()).map(|listing| &listing.code).join("\n");
    for gpu in reference[target].example_processors() {
        let errors = |code| assembler.errors(Machine { gpu, features: "" }, None, code);
        // Starting the assembler is slow, so the plain ones are tried together first.
        let are_fine = errors(&together)?.is_empty();
        for listing in &pending {
            let refusals = if are_fine && listing.is_plain() { Vec::new() } else { errors(&listing.code)? };
            tally.count(refusals.into_iter().next().map(|(index, answer)| {
                let line = Line::new(listing.code.lines().nth(index).unwrap_or_default().trim(), "");
                let span = listing.span.map(|span| sources.narrow(span, &line.text));
                let finding = Finding::of_line(Disagreement::Refused, ClaimSort::ProseExample.into(), &line, span);
                Finding { gpus: vec![gpu.clone()], ..finding.saying(answer.words()) }
            }));
        }
    }
    Ok(())
}

fn assembles_anywhere(listing: &Listing, reference: &Reference, assembler: &dyn Assembler) -> Result<bool> {
    for gpu in reference.targets.iter().rev().filter_map(|other| other.processors.first()) {
        let machine = Machine { gpu, features: "" };
        if assembler.why_unsupported(machine)?.is_none() && assembler.errors(machine, None, &listing.code)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
