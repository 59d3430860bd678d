//! Assembles the examples in the prose.

use super::finding::{Fault, Finding, Tally};
use crate::assembler::{Assembler, Machine};
use crate::line::printed::split_mnemonic;
use crate::line::write::Line;
use crate::model::{ClaimSort, Reference, Subject, TargetId, Topic};
use crate::prose::{self, Piece};
use crate::source::{Sources, Span};
use anyhow::Result;
use itertools::Itertools;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Listing {
    code: String,
    span: Option<Span>,
    /// The targets that it must assemble on; with none, any one will do.
    targets: Vec<TargetId>,
}

pub fn listings(reference: &Reference) -> Vec<Listing> {
    let users = |uses: &dyn Fn(Subject) -> bool| {
        reference.target_ids().filter(|&id| reference[id].subjects.iter().any(|&subject| uses(subject))).collect_vec()
    };
    let mut listings = Vec::new();
    for (topic, text) in reference.all_prose() {
        for piece in prose::parse(&text.text) {
            let Piece::Assembly { targets, code } = piece else { continue };
            let targets = match topic {
                _ if !targets.is_empty() => targets.iter().filter_map(|name| reference.find_target(name)).collect(),
                // A definition that each target has in a way of its own is checked in those.
                Topic::Subject(own) if users(&|subject| subject == own).is_empty() => continue,
                Topic::Subject(own) => users(&|subject| subject == own),
                Topic::Note(note) => {
                    users(&|subject| matches!(subject, Subject::Operand(id) if reference[id].notes.contains(&note)))
                }
                Topic::Target(id) => vec![id],
                Topic::Porting(id) => vec![reference[id].to],
                _ => Vec::new(),
            };
            listings.push(Listing { code, span: text.span, targets });
        }
    }
    listings.into_iter().unique().collect()
}

impl Listing {
    /// One that names no target is checked with the last, and tried on all.
    pub fn belongs_to(&self, reference: &Reference, target: TargetId) -> bool {
        self.targets.contains(&target) || self.targets.is_empty() && Some(target) == reference.target_ids().next_back()
    }

    pub fn check(
        &self,
        (reference, sources): (&Reference, &Sources),
        assembler: &dyn Assembler,
        target: TargetId,
        tally: &mut Tally,
    ) -> Result<()> {
        let machine = |gpu| Machine { gpu, features: "" };
        let any_gpu = reference.targets.iter().rev().filter_map(|other| other.processors.first());
        for machine in any_gpu.filter(|_| self.targets.is_empty()).map(|gpu| machine(gpu)) {
            if assembler.why_unsupported(machine)?.is_none() && assembler.errors(machine, None, &self.code)?.is_empty()
            {
                tally.count(None);
                return Ok(());
            }
        }
        for gpu in &reference[target].processors {
            tally.count(assembler.errors(machine(gpu), None, &self.code)?.into_iter().next().map(|(index, answer)| {
                let line = self.code.lines().nth(index).unwrap_or_default().trim();
                let span = self.span.map(|span| sources.narrow(span, line));
                let finding = Finding::new(Fault::Refused, ClaimSort::ProseExample, split_mnemonic(line).0, span);
                Finding { line: Line::new(line, ""), gpus: vec![gpu.clone()], ..finding.saying(answer.words()) }
            }));
        }
        Ok(())
    }
}
