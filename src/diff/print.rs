//! A comparison as coloured text, and as Markdown for a pull request.

use super::breaks::BrokenLine;
use super::overrides::Override;
use super::result::{Diff, Impact, SummaryLine};
use crate::model::Mnemonic;
use crate::text::order::Ordered;
use crate::text::style::{BAD, CHANGED, FAINT, GOOD, NAME, STRONG, printable};
use crate::text::words::count;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use std::collections::HashMap;
use std::fmt::Write;

/// GitHub cuts a job's summary at 1 MiB, and a comment at 65,536 characters.
const MOST_MARKDOWN: usize = 62_000;
const MOST_MARKDOWN_DETAILS: usize = 40_000;
const MOST_IN_FULL: usize = 8;
const MOST_NAMED: usize = 5;
const MOST_REWORDED: usize = 30;
const MOST_OVERRIDES: usize = 15;
const OVERRIDES: &str = "Overrides to review";

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub schema: u32,
    pub targets: Vec<Diff>,
    /// With `--since`, the pages whose prose changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reworded: Option<Vec<String>>,
    /// What has started or stopped overriding the base.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<Override>,
}

impl Override {
    fn sentence(&self) -> String {
        let Self { sort, name, file, line, .. } = self;
        let of_target = self.target.as_ref().map(|target| format!(" of {target}")).unwrap_or_default();
        let change = match self.in_base {
            true => "the base now has it too, and yours overrides it",
            false => "the base no longer has it, and yours stays",
        };
        printable(&format!("{file}:{line}: {sort} `{name}`{of_target}: {change}")).to_string()
    }
}

impl Diff {
    /// Each line with its mark: `+`, `-`, `>`, `~`, or a blank for a line of assembly that the one before it breaks.
    /// A whole target that came or went has none.
    fn details(&self) -> Vec<(char, String)> {
        let lost: HashMap<_, _> = self.breaks.iter().map(|lost| (&lost.mnemonic, &lost.shown_by)).collect();
        let broken = |line: &BrokenLine| (' ', format!("  breaks: {}", line.text()));
        let described =
            |name: &Mnemonic| [&**name].into_iter().chain(self.descriptions.get(name).map(String::as_str)).join("  ");
        let mut lines = Vec::new();
        for name in &self.removed {
            lines.push(('-', described(name)));
            lines.extend(lost.get(name).copied().map(broken));
        }
        lines.extend(self.added.iter().map(|name| ('+', described(name))));
        for renamed in &self.renamed {
            let fate = if renamed.old_name_assembles { " (the old name still assembles)" } else { "" };
            lines.push(('>', format!("{} → {}{fate}", renamed.old, renamed.new)));
            lines.extend(lost.get(&renamed.old).copied().map(broken));
        }
        for changed in &self.changed {
            lines.push(('~', format!("{}: {}", changed.mnemonic, changed.sentences.join("; "))));
            lines.extend(changed.breaks.iter().map(|broken| &broken.shown_by).dedup().map(broken));
        }
        lines.extend(self.builtins.details());
        lines.retain(|_| self.old.is_some() && self.new.is_some());
        lines
    }

    /// The summary's lines under their headings.
    pub fn sections(&self) -> impl Iterator<Item = (Impact, &[SummaryLine])> {
        self.summary.chunk_by(|a, b| a.impact == b.impact).map(|lines| (lines[0].impact, lines))
    }
}

impl BrokenLine {
    /// With the features that it needs, as a comment.
    pub fn text(&self) -> String {
        if self.features.is_empty() { self.line.clone() } else { format!("{}  ; -mattr={}", self.line, self.features) }
    }
}

impl SummaryLine {
    /// The mnemonics if they are few, and else their families: `buffer_* (57)`.
    pub fn families(&self) -> String {
        if !self.renames.is_empty() {
            // Each one that breaks is needed for a port.
            let most = if self.impact == Impact::Harmless { MOST_IN_FULL } else { usize::MAX };
            return cut_short(self.renames.iter().map(|names| names.join(" → ")), most, "").join(", ");
        }
        families(&self.mnemonics.iter().map(|mnemonic| &**mnemonic).collect_vec())
    }
}

pub(super) fn families(names: &[&str]) -> String {
    if names.len() <= MOST_IN_FULL {
        return names.join(", ");
    }
    // The finest split that is still short; one letter, as in `v_`, is no family.
    let is_short = |&words: &usize| {
        let prefixes = names.iter().map(|name| first_words(name, words)).dedup().unique_with_hasher(FxBuildHasher);
        prefixes.enumerate().all(|(index, prefix)| index < MOST_NAMED && prefix.len() > 2)
    };
    let words = (1..=3).rev().find(is_short);
    let words_of = |name: &str| words.unwrap_or(if name.find('_') == Some(1) { 2 } else { 1 });
    let families = names.iter().into_group_map_by(|name| first_words(name, words_of(name)));
    let sorted = families.into_iter().ordered_by(|a, b| (b.1.len(), &a.0).cmp(&(a.1.len(), &b.0))).collect_vec();
    let named = sorted.iter().take(MOST_NAMED).map(|(prefix, members)| match members[..] {
        [only] => only.to_string(),
        _ => format!("{prefix}* ({})", members.len()),
    });
    let rest: usize = sorted.iter().skip(MOST_NAMED).map(|(_, members)| members.len()).sum();
    named.chain((rest > 0).then(|| format!("and {rest} more"))).join(", ")
}

/// The first items, and then the number of the others, with `hint` after it.
fn cut_short(items: impl ExactSizeIterator<Item = String>, most: usize, hint: &str) -> Vec<String> {
    let more = (items.len() > most).then(|| format!("and {} more{hint}", items.len() - most));
    items.take(most).chain(more).collect()
}

/// With the underscore after them.
fn first_words(mnemonic: &str, count: usize) -> &str {
    &mnemonic[..mnemonic.split_inclusive('_').take(count).map(str::len).sum()]
}

impl Comparison {
    pub fn has_changes(&self) -> bool {
        self.targets.iter().any(Diff::changes_instructions_or_builtins) || !self.overrides.is_empty()
    }

    fn changed(&self) -> impl Iterator<Item = &Diff> {
        self.targets.iter().filter(|diff| !diff.is_empty())
    }

    fn verdict(&self) -> Option<String> {
        let same = self.targets.iter().filter(|diff| diff.is_empty()).map(Diff::title).join(", ");
        (!same.is_empty()).then(|| format!("No instruction changes: {same}"))
    }

    /// Targets share definitions and lines, so an edit may reach more of them than its author meant.
    fn reach(&self) -> Option<String> {
        let reached = self.changed().map(Diff::title).collect_vec();
        let all = count(self.targets.len(), "target");
        (reached.len() > 1).then(|| format!("The changes reach {} of {all}: {}", reached.len(), reached.join(", ")))
    }

    /// A title, and the lines of a list.
    fn reworded_pages(&self) -> Option<(String, Vec<String>)> {
        let pages = self.reworded.as_ref().filter(|pages| !pages.is_empty())?;
        let shown = cut_short(pages.iter().cloned(), MOST_REWORDED, "; --format json lists all");
        Some((format!("Reworded: {}", count(pages.len(), "page")), shown))
    }

    pub fn text(&self, with_details: bool) -> String {
        let mut out = String::new();
        if !self.overrides.is_empty() {
            let lines = self.overrides.iter().map(Override::sentence).join("\n  ");
            let _ = writeln!(out, "{STRONG}{OVERRIDES}{STRONG:#}\n  {lines}\n");
        }
        out.extend(self.reach().map(|reach| format!("{reach}\n\n")));
        for diff in self.changed() {
            let _ = writeln!(out, "{STRONG}{}{STRONG:#}: {}\n", diff.title(), diff.counts());
            for (impact, lines) in diff.sections() {
                let _ =
                    writeln!(out, "{STRONG}{}{STRONG:#}\n{}", impact.heading(), lines.iter().map(text_line).join(""));
            }
            out.extend(diff.builtins.text());
        }
        out.extend(self.verdict().map(|verdict| verdict + "\n\n"));
        if let Some((title, pages)) = self.reworded_pages() {
            let _ = writeln!(out, "{STRONG}{title}{STRONG:#}\n  {}\n", pages.join("\n  "));
        }
        let detailed = self.changed().filter(|_| with_details).map(|diff| (diff, diff.details()));
        for (diff, details) in detailed.filter(|(_, details)| !details.is_empty()) {
            let _ = writeln!(out, "{STRONG}Details of {}{STRONG:#}", diff.title());
            for (mark, text) in details {
                let colour = match mark {
                    '+' => GOOD,
                    '-' => BAD,
                    _ => CHANGED,
                };
                let _ = writeln!(out, "{colour}{mark}{colour:#} {text}");
            }
            out.push('\n');
        }
        out.trim_end().to_owned()
    }

    pub fn markdown(&self, with_details: bool) -> String {
        let mut out = String::new();
        if !self.overrides.is_empty() {
            let entries = self.overrides.iter().map(|entry| escaped(&entry.sentence()));
            let shown = cut_short(entries, MOST_OVERRIDES, "; `isadoc diff` prints all");
            let _ = writeln!(out, "### {OVERRIDES}\n\n- {}\n", shown.join("\n- "));
        }
        out.extend(self.reach().map(|reach| format!("{}.\n\n", escaped(&reach))));
        let summary = |diff: &Diff, with_advice: bool| {
            let bullets = |lines: &[SummaryLine]| lines.iter().map(|line| bullet(line, with_advice)).join("");
            let sections =
                diff.sections().map(|(impact, lines)| format!("\n**{}**\n\n{}", impact.heading(), bullets(lines)));
            let sections = sections.chain(diff.builtins.markdown());
            format!("### {}\n\n{}.\n{}", escaped(&diff.title()), diff.counts(), sections.format(""))
        };
        let with_advice = self.changed().map(|diff| summary(diff, true).len()).sum::<usize>() <= MOST_MARKDOWN;
        let summaries = self.changed().map(|diff| summary(diff, with_advice)).collect_vec();
        let mut room = MOST_MARKDOWN_DETAILS.min(MOST_MARKDOWN.saturating_sub(summaries.iter().map(String::len).sum()));
        for (diff, summary) in self.changed().zip(summaries) {
            out += &summary;
            let details = if with_details { diff.details() } else { Vec::new() };
            let lines = details.iter().map(|(mark, text)| format!("    {mark} {}\n", text.replace('\n', " ")));
            let fitting =
                lines.take_while(|line| room.checked_sub(line.len()).map(|left| room = left).is_some()).collect_vec();
            if !fitting.is_empty() {
                let left_out = details.len() - fitting.len();
                let _ = write!(out, "\n<details><summary>Details</summary>\n\n{}", fitting.concat());
                out.extend((left_out > 0).then(|| format!("\n{left_out} more; `isadoc diff` prints all.\n")));
                out += "\n</details>\n";
            }
            out.push('\n');
        }
        out.extend(self.verdict().map(|verdict| escaped(&verdict) + ".\n\n"));
        if let Some((title, pages)) = self.reworded_pages() {
            let _ = writeln!(out, "### {title}\n\n- {}", pages.iter().map(|page| escaped(page)).join("\n- "));
        }
        out.trim_end().to_owned()
    }
}

fn text_line(line: &SummaryLine) -> String {
    let mut text = match line.mnemonics.len() {
        0 => format!("{:7}{}\n", "", line.text),
        number => format!("{NAME}{number:>5}{NAME:#}  {}: {FAINT}{}{FAINT:#}\n", line.text, line.families()),
    };
    text.extend(line.example.iter().map(|broken| format!("{:9}{BAD}breaks{BAD:#}   {}\n", "", broken.text())));
    text.extend(line.notes.iter().map(|note| format!("{:9}{GOOD}instead{GOOD:#}  {}\n", "", note.sentence())));
    text
}

fn bullet(line: &SummaryLine, with_advice: bool) -> String {
    let mut text = match line.mnemonics.len() {
        0 => format!("- {}\n", escaped(&line.text)),
        // Mnemonics hold no backticks.
        number => format!("- {} ({number}): `{}`\n", escaped(&line.text), line.families().replace(", ", "`, `")),
    };
    if with_advice {
        text.extend(line.example.iter().map(|broken| format!("  - Breaks {}\n", code(&broken.text()))));
        text.extend(line.notes.iter().map(|note| format!("  - {}\n", escaped(&note.sentence()))));
    }
    text
}

/// A code span that nothing in the text can end.
pub(super) fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", text.split_whitespace().join(" "))
}

/// Names from the content stay text. An underscore inside a word is text already.
pub(super) fn escaped(text: &str) -> String {
    let words = text.split_whitespace().map(|word| {
        let is_special = |(index, c): (usize, char)| {
            let may_start_emphasis = c == '_' && !word[..index].ends_with(char::is_alphanumeric);
            may_start_emphasis || "\\`*[]<>&|~#!@$".contains(c)
        };
        word.char_indices().flat_map(|at| is_special(at).then_some('\\').into_iter().chain([at.1])).collect::<String>()
    });
    words.collect_vec().join(" ")
}
