//! The lines of files that need attention, by cause: as text, Markdown and GitHub annotations.

use super::lines::{Entry, LineReport, Status};
use super::notes::Advice;
use super::print::{code, escaped};
use crate::github::annotation;
use crate::style::{BAD, CHANGED, FAINT, GOOD, STRONG, printable};
use crate::words::count;
use indexmap::IndexMap;
use itertools::Itertools;
use std::fmt::Write;

/// Markdown lists so many lines of a cause, so that a pull request's comment can hold it.
const MOST_LISTED: usize = 20;

/// The lines with one status and cause, by their reasons.
struct Group<'r> {
    status: Status,
    advice: &'r [Advice],
    by_reason: IndexMap<&'r str, Vec<&'r Entry>>,
}

impl Status {
    fn word(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Breaks => "breaks",
            Self::Differs => "differs",
            Self::Unjudged => "not judged",
        }
    }
}

impl LineReport {
    fn groups(&self) -> Vec<Group<'_>> {
        let mut groups = IndexMap::new();
        for entry in &self.lines {
            let new =
                || Group { status: entry.status, advice: &self.advice[&entry.cause.notes], by_reason: IndexMap::new() };
            groups
                .entry((entry.status, &entry.cause))
                .or_insert_with(new)
                .by_reason
                .entry(&entry.why)
                .or_default()
                .push(entry);
        }
        groups.into_values().sorted_by_key(|group| group.status).collect()
    }

    fn counts(&self) -> String {
        let counts = self.lines.iter().map(|entry| entry.status).counts().into_iter().sorted();
        let counts = counts.map(|(status, number)| format!("; {}: {number}", status.word()));
        format!("{} fine{}", count(self.fine, "line"), counts.format(""))
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for Group { status, advice, by_reason } in self.groups() {
            let colour = if status <= Status::Breaks { BAD } else { CHANGED };
            for (why, entries) in by_reason {
                let _ = writeln!(out, "{colour}{}{colour:#}: {STRONG}{}{STRONG:#}", status.word(), printable(why));
                for Entry { file, line, text, rewrite, .. } in entries {
                    let _ = writeln!(out, "  {FAINT}{}:{line}:{FAINT:#} {}", printable(file), printable(text));
                    out.extend(rewrite.iter().map(|own| format!("    {GOOD}{}{GOOD:#}\n", printable(own))));
                }
            }
            for own in advice {
                let _ = writeln!(out, "  {GOOD}instead{GOOD:#}: {}", own.sentence());
                out.extend(
                    own.before
                        .iter()
                        .filter(|_| !own.after.is_empty())
                        .map(|line| format!("    {BAD}-{BAD:#} {line}\n")),
                );
                out.extend(own.after.iter().map(|line| format!("    {GOOD}+{GOOD:#} {line}\n")));
            }
            out.push('\n');
        }
        out + &self.counts()
    }

    pub fn markdown(&self) -> String {
        let mut out =
            format!("### {}\n\n{}.\n", escaped(&[&self.old, &self.new].iter().dedup().join(" → ")), self.counts());
        for Group { status, advice, by_reason } in self.groups() {
            let entries = by_reason.values().flatten().collect_vec();
            let _ = writeln!(out, "\n**{}** ({})\n", status.word(), count(entries.len(), "line"));
            for Entry { file, line, text, why, rewrite, .. } in entries.iter().take(MOST_LISTED) {
                let words = [why].into_iter().chain(rewrite).map(|own| escaped(own)).join(". ");
                let _ = writeln!(out, "- {}: {}: {words}", code(&format!("{file}:{line}")), code(text));
            }
            out.extend(
                entries
                    .len()
                    .checked_sub(MOST_LISTED)
                    .filter(|more| *more > 0)
                    .map(|more| format!("- and {more} more\n")),
            );
            for own in advice {
                let _ = writeln!(out, "\n{}", escaped(&own.sentence()));
                out.extend((!own.after.is_empty()).then(|| format!("\n    {}\n", own.after.join("\n    "))));
            }
        }
        out
    }

    /// GitHub shows ten annotations of a level for each step, so each cause gets one before any gets a second.
    pub fn annotations(&self) -> String {
        let groups = self.groups();
        let entries = groups.iter().flat_map(|group| group.by_reason.values().flatten().enumerate());
        let lines = entries.sorted_by_key(|(index, _)| *index > 0).map(
            |(_, Entry { file, line, status, why, instead, .. })| {
                let level = if *status <= Status::Breaks { "error" } else { "warning" };
                annotation(
                    level,
                    Some((file, *line)),
                    &printable(format!("{}: {why}. {instead}", status.word()).trim_end()),
                )
            },
        );
        lines.chain([annotation("notice", None, &self.counts())]).collect()
    }
}
