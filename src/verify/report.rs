//! The report of `verify`: findings by cause, and counts by target.

use super::finding::{Checked, Disagreement, Finding};
use super::lines::{Agreement, Agreements};
use super::target::{TargetResult, Verifier};
use crate::model::{Exception, Quirk, TargetId};
use crate::text::json::SCHEMA;
use crate::text::order::Ordered;
use crate::text::source::Sources;
use crate::text::style::{BAD, CHANGED, FAINT, GOOD, STRONG};
use crate::text::words::count;
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// How many findings of one cause the text shows in full. The rest are only named.
const SHOWN_IN_FULL: usize = 3;
const NAMES_PER_LINE: usize = 4;

#[derive(Debug, Serialize)]
pub struct Report {
    schema: u32,
    assembler: String,
    targets: Vec<TargetReport>,
}

#[derive(Debug, Serialize)]
struct TargetReport {
    name: String,
    gpus: Vec<String>,
    passed: usize,
    failed: usize,
    not_checked: usize,
    excepted: usize,
    /// Why the target could not be checked.
    error: Option<String>,
    verdicts: Agreements,
    causes: Vec<Cause>,
    exceptions: Vec<ExceptionUse>,
}

#[derive(Debug, Serialize)]
struct ExceptionUse {
    subject: String,
    assembler: Quirk,
    file: String,
    line: usize,
    /// How many findings it excused.
    hits: usize,
}

#[derive(Debug, Serialize)]
struct Cause {
    fault: Disagreement,
    subject: String,
    findings: Vec<Instance>,
}

#[derive(Debug, Serialize)]
struct Instance {
    mnemonic: String,
    gpus: Vec<String>,
    file: Option<String>,
    line: Option<usize>,
    content: String,
    assembly: String,
    features: String,
    message: String,
}

impl TargetReport {
    fn new(&Verifier { reference, sources, .. }: &Verifier, id: TargetId, checked: &TargetResult) -> Self {
        let target = &reference[id];
        let (findings, mut causes) = (&checked.tally.findings, BTreeMap::<_, Vec<Instance>>::new());
        for finding in findings.iter().ordered_by_key(|finding| (finding.span, &finding.mnemonic)) {
            let subject = match &finding.subject {
                Checked::Claim(claim) => claim.text(reference),
                Checked::Exception(subject) => subject.clone(),
            };
            causes.entry((finding.fault, subject)).or_default().push(Instance::new(sources, finding));
        }
        let unwritable = findings.iter().filter(|finding| finding.fault == Disagreement::NotChecked).count();
        let exception_use = |(exception, &hits): (&Exception, _)| ExceptionUse {
            subject: exception.subject.clone(),
            assembler: exception.quirk,
            file: sources.name(exception.span).to_owned(),
            line: sources.line(exception.span),
            hits,
        };
        Self {
            name: target.name.clone(),
            gpus: target.processors.clone(),
            passed: checked.tally.passed,
            failed: findings.len() - unwritable,
            not_checked: if checked.error.is_some() { target.forms.len() } else { unwritable },
            excepted: checked.hits.iter().sum(),
            exceptions: target.exceptions().zip(&checked.hits).map(exception_use).collect(),
            error: checked.error.clone(),
            verdicts: checked.agreements,
            causes: causes.into_iter().map(|((fault, subject), findings)| Cause { fault, subject, findings }).collect(),
        }
    }
}

impl Instance {
    fn new(sources: &Sources, finding: &Finding) -> Self {
        let content = finding.span.map(|span| &sources.text(span.file)[sources.first_line_of(span)]);
        Self {
            mnemonic: finding.mnemonic.clone(),
            gpus: finding.gpus.iter().unique().cloned().collect(),
            file: finding.span.map(|span| sources.name(span).to_owned()),
            line: finding.span.map(|span| sources.line(span)),
            content: content.unwrap_or_default().split_whitespace().join(" "),
            assembly: finding.line.text.clone(),
            features: finding.line.features.clone(),
            message: finding.words.clone(),
        }
    }
}

impl Report {
    pub fn new(verifier: &Verifier, all: &BTreeMap<TargetId, TargetResult>) -> Self {
        let targets = all.iter().map(|(&id, checked)| TargetReport::new(verifier, id, checked));
        Self { schema: SCHEMA, assembler: verifier.assembler.version().to_owned(), targets: targets.collect() }
    }

    /// Each exception once, with its hits on all targets.
    fn write_exceptions(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut totals: BTreeMap<_, usize> = BTreeMap::new();
        for used in self.targets.iter().flat_map(|target| &target.exceptions) {
            let quirk = fmt::from_fn(|out| used.assembler.serialize(out)).to_string();
            *totals.entry((&used.file, used.line, &used.subject, quirk)).or_default() += used.hits;
        }
        if totals.is_empty() {
            return Ok(());
        }
        writeln!(out, "{STRONG}{:>6}  {:9}  exception{STRONG:#}", "hits", "assembler")?;
        for ((file, line, subject, quirk), hits) in totals {
            writeln!(out, "{hits:>6}  {quirk:9}  {subject} {FAINT}({file}:{line}){FAINT:#}")?;
        }
        writeln!(out)
    }

    fn write_agreements(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sampled = self.targets.iter().filter(|target| target.verdicts.near_misses.lines > 0).collect_vec();
        if !sampled.is_empty() {
            let [first, second, third] = ["disassembled", "near misses", "past a range"];
            writeln!(out, "\n{STRONG}{:12} {first:>16} {second:>16} {third:>16}{STRONG:#}", "same verdict")?;
        }
        for TargetReport { name, verdicts: Agreements { disassembled, near_misses, past_ranges }, .. } in sampled {
            let cell = |Agreement { lines, agreed }: &Agreement| format!("{:>16}", format!("{agreed} of {lines}"));
            writeln!(out, "{name:12} {}", [disassembled, near_misses, past_ranges].map(cell).join(" "))?;
        }
        Ok(())
    }

    /// What could not be checked has not passed.
    pub fn has_passed(&self) -> bool {
        self.targets.iter().all(|target| target.failed + target.not_checked == 0 && target.error.is_none())
    }
}

impl Cause {
    fn write(&self, out: &mut fmt::Formatter<'_>, target: &TargetReport) -> fmt::Result {
        let colour = if self.fault == Disagreement::NotChecked { CHANGED } else { BAD };
        let times = count(self.findings.len(), "finding");
        let (name, subject, fault) = (&target.name, &self.subject, self.fault.words());
        writeln!(out, "{colour}{name}:{colour:#} {STRONG}{subject}{STRONG:#} {fault} ({times})")?;
        for found in self.findings.iter().take(SHOWN_IN_FULL) {
            if let Some((file, line)) = found.file.as_ref().zip(found.line) {
                writeln!(out, "  {file}:{line}: {FAINT}{}{FAINT:#}", found.content)?;
            }
            let is_partial = !found.gpus.is_empty() && found.gpus.len() < target.gpus.len();
            let gpus = if is_partial { format!(" (on {})", found.gpus.join(", ")) } else { String::new() };
            if !found.assembly.is_empty() {
                let features =
                    if found.features.is_empty() { String::new() } else { format!("  ; {}", found.features) };
                writeln!(out, "    {}{features}", found.assembly)?;
            }
            if !found.message.is_empty() {
                writeln!(out, "    {colour}{}{colour:#}{gpus}", found.message)?;
            }
        }
        let rows = self.findings.get(SHOWN_IN_FULL..).unwrap_or_default().chunks(NAMES_PER_LINE);
        for (index, row) in rows.enumerate() {
            let lead = if index == 0 { "also" } else { "" };
            writeln!(out, "  {lead:4} {}", row.iter().map(|found| &found.mnemonic).join(" "))?;
        }
        writeln!(out)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for target in &self.targets {
            target.causes.iter().try_for_each(|cause| cause.write(out, target))?;
            if let Some(error) = &target.error {
                writeln!(out, "{BAD}{}:{BAD:#} not checked: {error}\n", target.name)?;
            }
        }
        self.write_exceptions(out)?;
        writeln!(out, "{STRONG}target       GPUs    passed  failed not checked excepted{STRONG:#}")?;
        for TargetReport { name, gpus, passed, failed, not_checked, excepted, .. } in &self.targets {
            writeln!(out, "{name:12} {:>4} {passed:>9} {failed:>7} {not_checked:>11} {excepted:>8}", gpus.len())?;
        }
        self.write_agreements(out)?;
        match self.has_passed() {
            true => write!(out, "{GOOD}The definitions agree with {}{GOOD:#}", self.assembler),
            false => write!(out, "{BAD}The definitions are not verified by {}{BAD:#}", self.assembler),
        }
    }
}
