//! Findings with files and lines, as text, JSON and GitHub annotations.

use super::findings::{Broken, Findings};
use crate::text::github::Annotations;
use crate::text::json::SCHEMA;
use crate::text::order::Ordered;
use crate::text::style::{BAD, STRONG, printable};
use crate::text::words::count;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

const MOST_PLACES_AS_TEXT: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Occurrence {
    pub file: String,
    pub line: usize,
    /// For a project, a page that has the link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub destination: String,
    pub reason: String,
    pub occurrences: Vec<Occurrence>,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    schema: u32,
    pub pages: usize,
    pub links: usize,
    /// Distinct URLs of other sites that were not asked for.
    pub external_unchecked: usize,
    pub findings: Vec<Finding>,
    /// Broken links past the limit of what is listed.
    #[serde(skip_serializing_if = "is_zero")]
    pub unlisted: usize,
    /// What a finding is called in a total.
    #[serde(skip)]
    noun: &'static str,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Report {
    /// `open` gives, for a page, a function from an offset and the broken destination to the place
    /// at fault. That is called with rising offsets.
    pub fn new<P>(findings: Findings, pages: usize, open: impl Fn(usize) -> Result<P> + Sync) -> Result<Self>
    where
        P: FnMut(usize, &str) -> Occurrence,
    {
        let mentions =
            findings.broken.iter().flat_map(|(broken, mentions)| mentions.iter().map(move |at| (at, broken)));
        let mentions = mentions.sorted().collect_vec();
        let by_page = mentions.chunk_by(|(a, _), (b, _)| a.page == b.page).collect_vec();
        let located = by_page.par_iter().map(|mentions| -> Result<Vec<_>> {
            let mut place = open(mentions[0].0.page)?;
            Ok(mentions.iter().map(|&(at, broken)| (broken, place(at.offset, &broken.destination))).collect())
        });
        let mut places: BTreeMap<&Broken, Vec<Occurrence>> = BTreeMap::new();
        for of_page in located.collect::<Vec<_>>() {
            of_page?.into_iter().for_each(|(broken, place)| places.entry(broken).or_default().push(place));
        }
        let grouped = places.into_iter().map(|(broken, places)| Finding {
            destination: broken.destination.clone(),
            reason: broken.reason.clone(),
            occurrences: places.into_iter().ordered().dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line)).collect(),
        });
        Ok(Self {
            schema: SCHEMA,
            pages,
            links: findings.links,
            external_unchecked: findings.external_unchecked,
            findings: grouped.collect(),
            unlisted: findings.unlisted,
            noun: "broken destination",
        })
    }

    /// Problems in a project's files, which keep its links from being checked.
    pub fn of_problems(report: &crate::text::problem::Report) -> Self {
        let occurrence = |(file, line)| Occurrence { file, line, page: None };
        let findings = report.entries.iter().map(|entry| Finding {
            destination: "project".to_owned(),
            reason: entry.message.clone(),
            occurrences: entry.place.iter().cloned().map(occurrence).collect(),
        });
        Self { schema: SCHEMA, findings: findings.collect(), noun: "problem", ..Self::default() }
    }

    /// GitHub shows ten errors a step, so each finding gets one before any gets a second. Notices
    /// have their own ten, so the total is always shown.
    pub fn annotations(&self) -> String {
        let mut annotations = Annotations::default();
        let firsts = self.findings.iter().map(|finding| (finding, 0));
        let others =
            self.findings.iter().flat_map(|finding| (1..finding.occurrences.len()).map(move |index| (finding, index)));
        for (finding, index) in firsts.chain(others) {
            let place = finding.occurrences.get(index).map(|at| (at.file.as_str(), at.line));
            annotations.add("error", place, &format!("{}: {}", printable(&finding.destination), finding.reason));
        }
        if !self.findings.is_empty() {
            let places = self.findings.iter().map(|finding| finding.occurrences.len()).sum();
            annotations.add("notice", None, &format!("In total: {}, at {}", self.total(), count(places, "place")));
        }
        annotations.text
    }

    fn total(&self) -> String {
        let listed = count(self.findings.len(), self.noun);
        match self.unlisted {
            0 => listed,
            unlisted => format!("{listed} (and {} not listed)", count(unlisted, "more broken link")),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            let destination = printable(&finding.destination);
            writeln!(out, "{BAD}broken:{BAD:#} {STRONG}{destination}{STRONG:#}: {}", finding.reason)?;
            for Occurrence { file, line, page } in finding.occurrences.iter().take(MOST_PLACES_AS_TEXT) {
                let page = page.iter().map(|page| format!(" (on {page})")).join("");
                writeln!(out, "  {}", printable(&format!("{file}:{line}{page}")))?;
            }
            if let Some(more @ 1..) = finding.occurrences.len().checked_sub(MOST_PLACES_AS_TEXT) {
                writeln!(out, "  and {more} more; --format json lists all")?;
            }
        }
        let broken = self.total();
        write!(out, "{} on {}: {broken}", count(self.links, "link"), count(self.pages, "page"))?;
        match self.external_unchecked {
            0 => Ok(()),
            unchecked => write!(out, "; {} not checked (--external)", count(unchecked, "external URL")),
        }
    }
}

impl std::error::Error for Report {}
