//! Judges the lines of assembly files on two targets, and keeps those that need attention.

use super::directive_lines::{self, Finding, Named, Outcome};
use super::notes::{Advice, Notes};
use crate::json::SCHEMA;
use crate::line::directives::Directives;
use crate::line::printed::split_mnemonic;
use crate::line::{DirectiveFault, Judge, Match, Program, Refusal, Statement, Verdict};
use crate::model::{Claim, ClaimSort, PortingId, Reference};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct LineReport {
    schema: u32,
    pub(super) old: String,
    pub(super) new: String,
    /// How many lines need no attention.
    pub(super) fine: usize,
    pub(super) lines: Vec<Entry>,
    /// For each cause, the porting notes with their assembly.
    #[serde(skip)]
    pub(super) advice: FxHashMap<Vec<PortingId>, Vec<Advice>>,
}

#[derive(Debug, Serialize)]
pub(super) struct Entry {
    pub file: String,
    pub line: usize,
    pub text: String,
    pub status: Status,
    pub why: String,
    pub instead: String,
    #[serde(skip)]
    pub cause: Cause,
    /// What to write, where that follows from the facts alone.
    #[serde(skip)]
    pub rewrite: Option<String>,
}

/// Lines with the same status and cause need the same change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Cause {
    pub notes: Vec<PortingId>,
    claim: Option<Claim>,
    directive: Option<DirectiveFault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Invalid,
    Breaks,
    Differs,
    Unjudged,
}

/// The two targets, in the modes of one kernel.
struct Port<'a> {
    reference: &'a Reference,
    old: Judge<'a>,
    new: Option<Judge<'a>>,
    notes: &'a Notes<'a>,
}

impl Entry {
    fn new(line: usize, text: &str, status: Status, why: String, cause: Cause) -> Self {
        Self {
            file: String::new(),
            line,
            text: text.to_owned(),
            status,
            why,
            instead: String::new(),
            cause,
            rewrite: None,
        }
    }
}

impl LineReport {
    /// `files` holds each one's name and program. With no `new`, the lines are only checked.
    pub fn new(old: &Named, new: Option<&Named>, files: &[(String, Program)]) -> Self {
        let (reference, targets) = (old.judge.reference, [old, new.unwrap_or(old)].map(|own| own.judge.target));
        let (notes, mut fine, mut lines) = (&Notes::new(reference, targets[0], targets[1]), 0, Vec::new());
        let mut ports = FxHashMap::default();
        for (name, program) in files {
            let (directives, places) = program.directives(reference);
            let modes = Directives::new(reference, &directives).modes();
            for own in &modes {
                let port = || Port {
                    reference,
                    old: old.judge.in_modes(own),
                    new: new.map(|new| new.judge.in_modes(own)),
                    notes,
                };
                ports.entry(own.clone()).or_insert_with(port);
            }
            // A line is as good as it is in the modes of some kernel of its file.
            let ports = modes.iter().map(|own| &ports[own]).collect_vec();
            let entry = |statement: &Statement| {
                let entries: Option<Vec<Entry>> = ports.iter().map(|port| port.entry(statement)).collect();
                entries?.into_iter().max_by_key(|entry| entry.status)
            };
            let (entries, fine_statements) = program.find(entry);
            let side = |named, is_new| {
                let found = directive_lines::findings(&directives, named, is_new, notes);
                found.into_iter().map(move |finding| (finding, is_new))
            };
            let found = side(old, false).chain(new.into_iter().flat_map(|new| side(new, true)));
            let faulty = found.map(|(Finding { index, outcome, why, rewrite, notes, fault }, is_new)| {
                let status = match outcome {
                    Outcome::Refused if is_new => Status::Breaks,
                    Outcome::Refused => Status::Invalid,
                    Outcome::Unjudged => Status::Unjudged,
                    Outcome::Differs => Status::Differs,
                };
                let cause = Cause { notes, claim: None, directive: fault };
                Entry { rewrite, ..Entry::new(places[index], &directives[index].text, status, why, cause) }
            });
            let faulty = faulty.sorted_by_key(|entry| (entry.line, entry.status));
            let faulty = faulty.dedup_by(|a, b| a.line == b.line).collect_vec();
            fine += fine_statements + directives.len() - faulty.len();
            lines.extend(
                entries
                    .into_iter()
                    .merge_by(faulty, |a, b| a.line < b.line)
                    .map(|own| Entry { file: name.clone(), ..own }),
            );
        }
        let causes = lines.iter().map(|entry| &entry.cause.notes).unique();
        let advice: FxHashMap<_, _> = causes.map(|ids| (ids.clone(), notes.advice(ids.iter().copied()))).collect();
        for entry in &mut lines {
            entry.instead =
                entry.rewrite.iter().cloned().chain(advice[&entry.cause.notes].iter().map(Advice::sentence)).join(" ");
        }
        let [old, new] = targets.map(|id| reference[id].name.clone());
        Self { schema: SCHEMA, old, new, fine, lines, advice }
    }

    pub fn has_failures(&self) -> bool {
        self.lines.iter().any(|entry| entry.status <= Status::Breaks)
    }
}

impl Port<'_> {
    fn entry(&self, statement: &Statement) -> Option<Entry> {
        let entry = |status, why, cause| Entry::new(statement.line, &statement.text, status, why, cause);
        let cause = |judge: &Judge, refusal: &Refusal| Cause { claim: Some(judge.claim(refusal)), ..Cause::default() };
        let (halves, hidden) = match statement.verdict(&self.old) {
            Verdict::Illegal(refusal) => {
                return Some(entry(Status::Invalid, self.old.why(&refusal), cause(&self.old, &refusal)));
            }
            Verdict::Legal(halves) => (halves, None),
            Verdict::NotJudged(hidden) => (statement.likely_forms(&self.old), Some(hidden)),
        };
        let after = self.new.as_ref().map(|new| (new, statement.verdict(new)));
        if let Some((new, Verdict::Illegal(refusal))) = &after {
            let notes = self.notes_for_break(new, &halves, refusal);
            // One note may serve for several faults, as for each of the cache bits.
            let cause = if notes.is_empty() { cause(new, refusal) } else { Cause { notes, ..Cause::default() } };
            let rewrite = self.rewrite(new, &halves, &statement.text);
            return Some(Entry { rewrite, ..entry(Status::Breaks, new.why(refusal), cause) });
        }
        let notes = self.notes.for_line(&halves).into_iter().map(|(id, _)| id).filter(|&id| self.reference[id].differs);
        let notes = notes.unique().collect_vec();
        match (after, hidden) {
            (Some((new, _)), _) if !notes.is_empty() => {
                Some(entry(Status::Differs, why_it_differs(new), Cause { notes, ..Cause::default() }))
            }
            (_, Some(hidden)) | (Some((_, Verdict::NotJudged(hidden))), _) => Some(entry(
                Status::Unjudged,
                self.old.why_not_judged(hidden),
                Cause { claim: Some(ClaimSort::Line.into()), ..Cause::default() },
            )),
            _ => None,
        }
    }

    /// The judge stops at the first fault, so a note about another word counts too, unless the new target takes that.
    fn notes_for_break(&self, new: &Judge, halves: &[Match], refusal: &Refusal) -> Vec<PortingId> {
        let forms = refusal.form.map(|index| new.form(index));
        let is_taken = |word: &str| {
            let modifier = forms.and_then(|form| self.reference.modifier_in(&form.shape, word));
            word != refusal.text && modifier.is_some_and(|own| self.reference[own].syntax.spells(word))
        };
        let notes = self
            .notes
            .for_line(halves)
            .into_iter()
            .filter(|(id, word)| !self.reference[*id].differs && !word.is_some_and(is_taken));
        notes.map(|(id, _)| id).sorted().dedup().collect()
    }

    /// For an instruction that the new target has under another name, or only in another encoding.
    fn rewrite(&self, new: &Judge, halves: &[Match], text: &str) -> Option<String> {
        let (reference, written) = (self.reference, split_mnemonic(text).0);
        let [half] = halves else { return None };
        let (own, suffix) = (reference.instruction(&self.old.form(half.form).mnemonic), reference.suffix(written));
        let name = reference.instructions.counterpart(self.old.target, own, new.target)?;
        let is_same_name =
            reference.instructions.assembles_as(reference, new.target, reference.instruction(&written.to_lowercase()))
                == Some(name);
        let lines = [suffix, ""].map(|suffix| [name, suffix, split_mnemonic(text).1].concat());
        match lines.iter().find(|line| matches!(new.judge(line), Verdict::Legal(_))) {
            Some(line) => Some(format!("Write `{line}`.")),
            None => (!is_same_name).then(|| format!("The instruction is `{name}` there.")),
        }
    }
}

fn why_it_differs(new: &Judge) -> String {
    format!("it assembles on {}, but does something else there", new.place())
}
