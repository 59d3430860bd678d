//! Versions of an assembly language, such as PTX's `.version 8.6`, and what needs which.

use super::{QualifierChoice, Reference, Settings, TargetId};
use crate::text::order::Ordered;
use itertools::Itertools;
use serde::{Serialize, Serializer};
use std::fmt;

/// The default is below every real one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(with = "String"))]
pub struct Version(u8, u8);

/// By target, the lowest version that something needs there, besides the target's own. None where the target lacks it.
pub type Since = Vec<Option<Version>>;

/// What the lines of a form need on one target, if they have all of some qualifiers.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Requirement {
    /// Empty for every line of the form.
    pub with: Vec<QualifierChoice>,
    /// None if the target takes no such line.
    pub version: Option<Version>,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let (major, minor) = text.split_once('.')?;
        Some(Self(major.parse().ok()?, minor.parse().ok()?))
    }

    /// Higher for a later one.
    pub fn rank(self) -> usize {
        usize::from(u16::from_be_bytes([self.0, self.1]))
    }

    pub fn is_any(self) -> bool {
        self == Self::default()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}", self.0, self.1)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Settings {
    /// The first release that takes a version, such as "CUDA 12.8".
    pub fn release_of(&self, version: Version) -> Option<&str> {
        self.versions.get(&version).map(String::as_str)
    }

    pub fn version_before(&self, version: Version) -> Option<Version> {
        self.versions.range(..version).next_back().map(|(earlier, _)| *earlier)
    }

    /// ".version 8.7 (CUDA 12.8)".
    pub fn version_text(&self, version: Version) -> String {
        let release = self.release_of(version).map(|release| format!(" ({release})")).unwrap_or_default();
        format!(".version {version}{release}")
    }
}

impl Reference {
    /// None if each of these targets needs as much anyway.
    pub fn version_beyond(&self, targets: &[TargetId], version: Version) -> Option<Version> {
        targets.iter().any(|&id| self[id].since < version).then_some(version)
    }

    /// "on sm_89 from .version 8.1 (CUDA 12.1); on sm_90 to sm_121a".
    pub fn since_text(&self, since: &Since) -> String {
        let mut by_version = indexmap::IndexMap::<Version, Vec<TargetId>>::new();
        for (id, version) in self.target_ids().filter_map(|id| Some((id, since[id.0]?))) {
            by_version.entry(version).or_default().push(id);
        }
        let by_version =
            by_version.into_iter().map(|(version, targets)| (self.version_beyond(&targets, version), targets));
        let merged = by_version.into_grouping_map().reduce(|all, _, more| all.into_iter().merge(more).collect());
        let clauses = merged.into_iter().ordered_by(|(_, a), (_, b)| a.cmp(b)).map(|(version, targets)| {
            let names =
                if targets.len() == self.targets.len() { "all targets".into() } else { self.target_runs(&targets) };
            let from = version.map(|version| format!(" from {}", self.settings.version_text(version)));
            format!("on {names}{}", from.unwrap_or_default())
        });
        Some(clauses.format("; ").to_string()).filter(|text| !text.is_empty()).unwrap_or("on no target".to_owned())
    }

    /// Runs of targets that name the same products, as sm_90 and sm_90a do.
    pub fn targets_by_gpu(&self) -> Vec<Vec<TargetId>> {
        let products = |id: &TargetId| self[*id].gpus.iter().flat_map(|gpu| &gpu.products).collect_vec();
        let is_same_gpu = |a: &TargetId, b: &TargetId| !products(a).is_empty() && products(a) == products(b);
        self.target_ids().collect_vec().chunk_by(is_same_gpu).map(<[TargetId]>::to_vec).collect()
    }
}

impl TargetId {
    /// Those that take a file for this target.
    pub fn taken_by(self, reference: &Reference) -> Vec<TargetId> {
        reference.target_ids().filter(|other| other.with_included(reference).contains(&self)).collect()
    }

    /// This target and all those whose instructions it has, each once.
    pub fn with_included(self, reference: &Reference) -> Vec<TargetId> {
        with_included(self, |id| reference[id].parent.into_iter().chain(reference[id].includes.clone()).collect())
    }
}

/// The same, for targets that are not resolved yet.
pub fn with_included(target: TargetId, directly: impl Fn(TargetId) -> Vec<TargetId>) -> Vec<TargetId> {
    let (mut all, mut next) = (indexmap::IndexSet::from([target]), 0);
    while let Some(&id) = all.get_index(next) {
        all.extend(directly(id));
        next += 1;
    }
    all.into_iter().collect()
}
