//! What a comparison gives, as the JSON has it, and what narrows one.

use super::breaks::BrokenLine;
use super::builtins::BuiltinChanges;
use super::notes::Advice;
use super::side::{MnemonicForms, Side};
use crate::model::Mnemonic;
use crate::text::wildcard::Wildcard;
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

#[derive(Debug, Default, Serialize)]
pub struct Diff {
    pub old: Option<String>,
    pub new: Option<String>,
    pub added: Vec<Mnemonic>,
    pub removed: Vec<Mnemonic>,
    pub renamed: Vec<Renamed>,
    pub changed: Vec<Changed>,
    /// For the mnemonics that are removed, or renamed for good.
    pub breaks: Vec<LostName>,
    /// What each added and removed mnemonic does, if the project says.
    pub descriptions: BTreeMap<Mnemonic, String>,
    pub summary: Vec<SummaryLine>,
    pub builtins: BuiltinChanges,
}

#[derive(Debug, Serialize)]
pub struct Renamed {
    pub old: Mnemonic,
    pub new: Mnemonic,
    pub old_name_assembles: bool,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    pub mnemonic: Mnemonic,
    /// Its mnemonic on the old target, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Mnemonic>,
    #[serde(rename = "changes")]
    pub sentences: Arc<[String]>,
    pub breaks: Vec<Break>,
}

#[derive(Debug, Serialize)]
pub struct Break {
    pub change: String,
    #[serde(flatten)]
    pub shown_by: BrokenLine,
}

#[derive(Debug, Serialize)]
pub struct LostName {
    pub mnemonic: Mnemonic,
    #[serde(flatten)]
    pub shown_by: BrokenLine,
}

/// What a change does to the old target's lines, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Breaks,
    /// They assemble, but do something else.
    Differs,
    #[serde(rename = "none")]
    Harmless,
}

/// A line of the summary.
#[derive(Debug, Clone, Serialize)]
pub struct SummaryLine {
    pub text: String,
    pub mnemonics: Vec<Mnemonic>,
    pub impact: Impact,
    /// For a renaming, the old name and the new of each instruction.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renames: Vec<[String; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<BrokenLine>,
    pub notes: Vec<Advice>,
    /// It is about a resource or a descriptor, and so is no change to an instruction.
    #[serde(skip)]
    pub is_about_hardware: bool,
}

/// Keeps a mnemonic if it matches one of the patterns and has one of the encodings; an empty list keeps all.
#[derive(Debug, Default)]
pub struct Filter {
    pub mnemonics: Vec<Wildcard>,
    pub encodings: Vec<String>,
    pub is_breaking_only: bool,
    /// Leaves out the sentences and broken lines of single mnemonics, which take the longest to find.
    pub is_summary_only: bool,
}

impl Impact {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Breaks => "Breaking changes",
            Self::Differs => "Still assembles, but does something else",
            Self::Harmless => "Other changes",
        }
    }
}

impl SummaryLine {
    pub fn new(impact: Impact, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            mnemonics: Vec::new(),
            impact,
            renames: Vec::new(),
            example: None,
            notes: Vec::new(),
            is_about_hardware: false,
        }
    }

    pub(super) fn harmless(text: impl Into<String>) -> Self {
        Self::new(Impact::Harmless, text)
    }

    /// Nothing if there is nothing to list.
    pub(super) fn listing(impact: Impact, heading: &str, items: &[impl Display], separator: &str) -> Option<Self> {
        (!items.is_empty()).then(|| Self::new(impact, format!("{heading} {}", items.iter().format(separator))))
    }
}

impl Changed {
    pub fn old_mnemonic(&self) -> &str {
        self.old.as_ref().unwrap_or(&self.mnemonic)
    }
}

impl Filter {
    pub(super) fn keeps_all(&self) -> bool {
        self.mnemonics.is_empty() && self.encodings.is_empty()
    }

    pub fn keeps(&self, side: &Side, entry: MnemonicForms) -> bool {
        let is_named =
            || side.spellings(entry).iter().any(|name| self.mnemonics.iter().any(|pattern| pattern.matches(name)));
        let is_wanted =
            |&form: &usize| self.encodings.iter().any(|wanted| wanted.eq_ignore_ascii_case(side.encoding(form)));
        (self.mnemonics.is_empty() || is_named()) && (self.encodings.is_empty() || entry.forms.iter().any(is_wanted))
    }
}

impl Diff {
    pub fn title(&self) -> String {
        [&self.old, &self.new].into_iter().flatten().dedup().join(" → ")
    }

    pub fn counts(&self) -> String {
        let [added, removed, renamed, changed] =
            [self.added.len(), self.removed.len(), self.renamed.len(), self.changed.len()];
        format!("{added} added, {removed} removed, {renamed} renamed, {changed} changed")
    }

    pub fn changes_instructions_or_builtins(&self) -> bool {
        !self.changed.is_empty() || !self.builtins.is_empty() || self.summary.iter().any(|line| !line.is_about_hardware)
    }

    pub fn is_empty(&self) -> bool {
        self.summary.is_empty() && self.changed.is_empty() && self.builtins.is_empty()
    }
}
