//! Judges the lines of assembly files on two targets, and keeps those that need attention.

use crate::json::SCHEMA;
use crate::line::{Judge, Program, Statement, Verdict};
use crate::style::{BAD, CHANGED, FAINT, GOOD, printable};
use crate::words::count;
use itertools::Itertools;
use serde::Serialize;
use std::fmt;

#[derive(Debug, Serialize)]
pub struct LineReport {
    schema: u32,
    old: String,
    new: String,
    /// How many lines need no attention.
    fine: usize,
    lines: Vec<Entry>,
}

#[derive(Debug, Serialize)]
struct Entry {
    file: String,
    line: usize,
    text: String,
    status: Status,
    why: String,
    instead: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Invalid,
    Breaks,
    Unjudged,
}

impl LineReport {
    /// `files` holds each one's name and program. With no `new`, the lines are only checked.
    pub fn new(old: &Judge, new: Option<&Judge>, files: &[(String, Program)]) -> Self {
        let (mut fine, mut lines) = (0, Vec::new());
        for (name, program) in files {
            let entry = |statement: &Statement| {
                let on = |judge: &Judge, if_illegal| match statement.verdict(judge) {
                    Verdict::Legal(_) => None,
                    Verdict::Illegal(refusal) => Some((if_illegal, judge.why(&refusal))),
                    Verdict::NotJudged(hidden) => Some((Status::Unjudged, judge.why_not_judged(hidden))),
                };
                let before = on(old, Status::Invalid);
                let after = new
                    .filter(|_| !matches!(before, Some((Status::Invalid, _))))
                    .and_then(|new| on(new, Status::Breaks));
                let (status, why) = before.into_iter().chain(after).min()?;
                let (file, text) = (name.clone(), statement.text.to_string());
                Some(Entry { file, line: statement.line, text, status, why, instead: String::new() })
            };
            let (entries, own_fine) = program.find(entry);
            fine += own_fine;
            lines.extend(entries);
        }
        let name = |judge: &Judge| judge.reference[judge.target].name.clone();
        Self { schema: SCHEMA, old: name(old), new: name(new.unwrap_or(old)), fine, lines }
    }

    pub fn has_failures(&self) -> bool {
        self.lines.iter().any(|entry| entry.status != Status::Unjudged)
    }
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Breaks => "breaks",
            Self::Unjudged => "not judged",
        }
    }
}

impl fmt::Display for LineReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Entry { file, line, text, status, why, .. } in &self.lines {
            let colour = if *status == Status::Unjudged { CHANGED } else { BAD };
            let [file, text, why] = [file, text, why].map(|text| printable(text));
            writeln!(out, "{file}:{line}: {colour}{}{colour:#}: {why}\n    {FAINT}{text}{FAINT:#}", status.word())?;
        }
        let counts = self.lines.iter().map(|entry| entry.status).counts().into_iter().sorted();
        let counts = counts.map(|(status, number)| format!("; {}: {number}", status.word())).join("");
        write!(out, "{GOOD}{} fine{GOOD:#}{counts}", count(self.fine, "line"))
    }
}
