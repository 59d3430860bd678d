//! Writes the lines of `redirects.toml` that send lost URLs to their replacements. Wildcards are tried
//! beside the user's own lines, and a URL that none gets right has a line to itself.

use super::output::{Destination, Outputs};
use super::pattern_index::Pattern;
use super::redirect_rules::RedirectLine;
use super::replacements::{Basis, Replacements};
use super::table::Table;
use super::wildcards::{self, Rules};
use crate::project::load::ledger::Recorded;
use crate::text::site_path;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// Each trial spells out every redirect. A wildcard that fails one gives way to narrower ones.
const MOST_TRIALS: usize = 4;
/// How many words at the end of a path a `*` may start or end at.
const MOST_WORDS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Wildcard<'a> {
    basis: Basis<'a>,
    from: Pattern<'a>,
    to: Pattern<'a>,
}

impl Wildcard<'_> {
    /// How many URLs it may make that were never published, since `lock` then records them for ever.
    fn most_invented(&self, published: usize) -> usize {
        match self.basis {
            // The replacement has operands and old redirects of its own, which no wildcard can leave out.
            Basis::OtherTarget { .. } => published * 2,
            _ => published / 4,
        }
    }

    fn sides(&self) -> (String, String) {
        (format!("{}*{}", self.from.0, self.from.1), format!("{}*{}", self.to.0, self.to.1))
    }
}

pub struct Advisor<'a> {
    pub table: &'a Table<'a>,
    /// The outputs without the redirects of `lines`.
    pub live: &'a Outputs,
    pub lines: &'a [RedirectLine],
    pub recorded: &'a Recorded,
    pub replacements: &'a Replacements<'a>,
}

/// The wildcards that lead from one path to the other, with a `*` for whole words or for a number.
fn candidates<'a>(from: &'a str, to: &'a str, basis: Basis<'a>) -> impl Iterator<Item = Wildcard<'a>> {
    let bytes = from.as_bytes();
    let last = from.rfind('.').filter(|_| !matches!(basis, Basis::OtherDigits | Basis::Gone)).unwrap_or(0);
    let is_separator = move |index: usize| b"/_-.".contains(&bytes[index]);
    let starts_number = move |index: usize| bytes[index].is_ascii_digit() && bytes[index - 1].is_ascii_uppercase();
    let starts = (0..last).rev().filter(move |&start| start == 0 || is_separator(start - 1) || starts_number(start));
    starts.take(MOST_WORDS).flat_map(move |start| {
        let ends = (start + 1..=last).rev().filter(move |&end| is_separator(end));
        ends.take(MOST_WORDS).filter_map(move |end| {
            Some(Wildcard { basis, from: (&from[..start], &from[end..]), to: to.rsplit_once(&from[start..end])? })
        })
    })
}

fn heading(basis: Basis) -> Option<String> {
    let guess = match basis {
        Basis::SamePage => return None,
        Basis::LikelyMove => "these pages seem to have moved".to_owned(),
        Basis::OtherTarget { removed, replacement } => {
            format!("{removed} is gone, and {replacement} is the nearest target")
        }
        Basis::OtherDigits => "other digits mean another operand; if only its key changed, pin `digits`".to_owned(),
        Basis::Gone => "these pages are gone, and none takes their place".to_owned(),
    };
    Some(format!("# A guess, to be checked: {guess}."))
}

/// One side of a line, such that it is read back as this path and fragment.
fn quoted(path: &str, fragment: Option<&str>) -> String {
    // What a terminal would not show as it is, or an editor might normalise, must survive a paste.
    let escaped = |text: &str| match text.is_ascii() && text.trim() == text && !text.contains('%') {
        true => text.to_owned(),
        false => text.split('*').map(site_path::encode).join("*"),
    };
    let text = escaped(path) + &fragment.map(|fragment| format!("#{}", escaped(fragment))).unwrap_or_default();
    toml::Value::from(text).to_string()
}

impl<'a> Advisor<'a> {
    pub fn advice(&self) -> String {
        let (wildcards, rules) = self.fitting_wildcards();
        let mut lines = Vec::new();
        let mut used = FxHashSet::default();
        for (&from, replacement) in self.replacements {
            let rule = rules.get(&(from.to_owned(), None));
            let rule =
                rule.filter(|rule| matches!(&rule.to, Destination::Site { path, .. } if *path == replacement.path));
            match rule.and_then(|rule| wildcards.get(rule.line.checked_sub(self.lines.len())?)) {
                Some(wildcard) if wildcard.basis == replacement.basis => drop(used.insert(wildcard)),
                _ => lines.push((replacement.basis, quoted(from, None), quoted(&replacement.path, None))),
            }
        }
        lines.extend(self.fragment_lines());
        lines.sort();
        let wildcards = wildcards.iter().filter(|wildcard| used.contains(wildcard)).map(|wildcard| {
            let (from, to) = wildcard.sides();
            (wildcard.basis, quoted(&from, None), quoted(&to, None))
        });
        let lines = wildcards.chain(lines).sorted_by_key(|(basis, ..)| *basis).chunk_by(|(basis, ..)| *basis);
        let sections = lines.into_iter().map(|(basis, lines)| {
            heading(basis).into_iter().chain(lines.map(|(_, from, to)| format!("{from} = {to}"))).join("\n")
        });
        sections.collect_vec().join("\n")
    }

    /// Where a line of the user's leads to an id on a page that is gone, the replacement may lack that id.
    fn fragment_lines(&self) -> impl Iterator<Item = (Basis<'a>, String, String)> {
        let places = self.lines.iter().filter_map(|line| match &line.to {
            Destination::Site { path, fragment } => Some((path.as_str(), fragment.as_deref()?)),
            Destination::Web(_) => None,
        });
        places.unique().filter_map(|(path, fragment)| {
            let replacement = self
                .replacements
                .get(path)
                .filter(|replacement| !matches!(replacement.basis, Basis::SamePage | Basis::LikelyMove))?;
            site_path::is_html(path)
                .then(|| (replacement.basis, quoted(path, Some(fragment)), quoted(&replacement.path, None)))
        })
    }

    /// Wildcards that do no harm, and the rules that hold once they are added.
    fn fitting_wildcards(&self) -> (Vec<Wildcard<'a>>, Rules) {
        let mut coverage: FxHashMap<Wildcard, usize> = FxHashMap::default();
        for wildcard in self
            .replacements
            .iter()
            .flat_map(|(from, replacement)| candidates(from, &replacement.path, replacement.basis))
        {
            *coverage.entry(wildcard).or_default() += 1;
        }
        // TOML allows a key only once.
        let written: FxHashSet<Pattern> = self.lines.iter().filter_map(RedirectLine::left).collect();
        coverage.retain(|wildcard, covered| *covered > 1 && !written.contains(&wildcard.from));
        for trial in 1..=MOST_TRIALS {
            // Of those that cover as much, the one with the most text is the least likely to match more.
            let rank = |wildcard: &Wildcard<'a>| {
                (Reverse(coverage[wildcard]), Reverse(wildcard.from.0.len() + wildcard.from.1.len()), *wildcard)
            };
            let best = self.replacements.iter().filter_map(|(from, replacement)| {
                candidates(from, &replacement.path, replacement.basis)
                    .filter(|found| coverage.contains_key(found))
                    .min_by_key(rank)
            });
            let chosen = best.unique().sorted_by_key(|wildcard| (wildcard.basis, rank(wildcard)));
            let chosen = chosen.unique_by(|wildcard| wildcard.from).collect_vec();
            let Some(rules) = self.rules_with(&chosen) else { break };
            let harmful = self.harmful(&chosen, &rules);
            if harmful.is_empty() {
                return (chosen, rules);
            }
            if trial + 1 == MOST_TRIALS {
                // The last trial is for those that have passed.
                let chosen: FxHashSet<_> = chosen.iter().collect();
                coverage.retain(|wildcard, _| chosen.contains(wildcard));
            }
            for index in harmful {
                coverage.remove(&chosen[index]);
            }
        }
        Default::default()
    }

    fn rules_with(&self, chosen: &[Wildcard]) -> Option<Rules> {
        let span = *self.recorded.first().filter(|_| !chosen.is_empty())?.1;
        let added = chosen.iter().map(Wildcard::sides).map(|(from, path)| RedirectLine {
            from: (from, None),
            to: Destination::Site { path, fragment: None },
            span,
        });
        let lines = self.lines.iter().cloned().chain(added).collect_vec();
        Some(wildcards::expand(&lines, self.live, self.recorded).ok()?.rules)
    }

    /// The indices of the wildcards that take a path which is in use, or that invent too many.
    fn harmful(&self, chosen: &[Wildcard], rules: &Rules) -> Vec<usize> {
        let (mut published, mut invented) = (vec![0; chosen.len()], vec![0; chosen.len()]);
        let mut harmful = Vec::new();
        for ((path, _), rule) in rules {
            let Some(index) = rule.line.checked_sub(self.lines.len()) else { continue };
            if !self.table.is_free(path) {
                harmful.push(index);
            }
            let counts = if self.recorded.contains_key(path) { &mut published } else { &mut invented };
            counts[index] += 1;
        }
        harmful
            .extend((0..chosen.len()).filter(|&index| invented[index] > chosen[index].most_invented(published[index])));
        harmful
    }
}
