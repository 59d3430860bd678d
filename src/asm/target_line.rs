//! Takes apart the text of a directive that names the GPU, such as `"amdgcn-amd-amdhsa--gfx90a:xnack-"`.

use crate::model::{FeatureSetting, GpuName};
use itertools::Itertools;

/// The place of the operating system among the parts of a triple.
const SYSTEM: usize = 2;

#[derive(Debug, Clone)]
pub struct TargetLine<'a> {
    /// What stands before and after the target ID.
    head: &'a str,
    tail: &'a str,
    pub id: &'a str,
    /// The assembler writes features only for the system of the directive's own text.
    pub takes_features: bool,
}

pub fn system(triple: &str) -> Option<&str> {
    triple.split('-').nth(SYSTEM)
}

impl<'a> TargetLine<'a> {
    /// The directive's own text, which has `{gpu}` for the target ID.
    pub fn usual(pattern: &'a str) -> Self {
        let (head, tail) = pattern.split_once("{gpu}").unwrap_or((pattern, ""));
        Self { head, tail, id: "", takes_features: true }
    }

    /// None unless the text is like the pattern. All of a triple but its architecture is the user's choice.
    pub fn read(pattern: &'a str, text: &'a str) -> Option<Self> {
        let usual = Self::usual(pattern);
        let expected = usual.head.split('-').collect_vec();
        let parts = text.strip_suffix(usual.tail)?.splitn(expected.len(), '-').collect_vec();
        let (last, triple) = parts.split_last().filter(|_| parts.len() == expected.len())?;
        let id = last.strip_prefix(expected.last()?)?;
        let is_word = |part: &&str| part.chars().all(|letter| letter.is_ascii_alphanumeric() || "._".contains(letter));
        let is_triple =
            triple.split_first().is_none_or(|(first, rest)| *first == expected[0] && rest.iter().all(is_word));
        let head = &text[..text.len() - usual.tail.len() - id.len()];
        is_triple.then(|| Self { head, id, takes_features: system(head) == system(usual.head), ..usual })
    }

    /// For a text that is not like the pattern, the target ID that it seems to mean.
    pub fn guess(pattern: &'a str, text: &'a str) -> Self {
        let usual = Self::usual(pattern);
        let features = text.find(':').map_or("", |at| &text[at..]);
        Self { id: features.strip_suffix(usual.tail).unwrap_or(features), ..usual }
    }

    pub fn gpu(&self) -> &'a str {
        self.id.split(':').next().unwrap_or_default()
    }

    pub fn system(&self) -> Option<&'a str> {
        system(self.head)
    }

    /// Those that are well formed.
    pub fn settings(&self) -> Vec<FeatureSetting> {
        self.id.split(':').skip(1).filter_map(FeatureSetting::parse).collect()
    }

    /// The same text for another target ID.
    pub fn with(&self, name: &GpuName) -> String {
        let id = if self.takes_features { name.to_string() } else { name.gpu.to_owned() };
        [self.head, &id, self.tail].concat()
    }
}
