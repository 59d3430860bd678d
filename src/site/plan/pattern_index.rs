//! Finds the patterns with one `*` that match a path, without trying each of them.

use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// What stands before and after a `*`.
pub type Pattern<'a> = (&'a str, &'a str);

#[derive(Default)]
pub struct PatternIndex<'a> {
    prefix_lengths: BTreeSet<usize>,
    suffix_lengths: FxHashMap<&'a str, BTreeSet<usize>>,
    lines: FxHashMap<Pattern<'a>, Vec<usize>>,
}

pub struct Match<'a> {
    pub pattern: Pattern<'a>,
    /// What the `*` stands for.
    pub middle: &'a str,
    /// The lines that have this pattern.
    pub lines: &'a [usize],
}

impl<'a> FromIterator<(Pattern<'a>, usize)> for PatternIndex<'a> {
    fn from_iter<I: IntoIterator<Item = (Pattern<'a>, usize)>>(patterns: I) -> Self {
        let mut index = Self::default();
        for ((prefix, suffix), line) in patterns {
            index.prefix_lengths.insert(prefix.len());
            index.suffix_lengths.entry(prefix).or_default().insert(suffix.len());
            index.lines.entry((prefix, suffix)).or_default().push(line);
        }
        index
    }
}

impl PatternIndex<'_> {
    pub fn matches<'p>(&'p self, path: &'p str) -> impl Iterator<Item = Match<'p>> {
        let splits = self.prefix_lengths.range(..=path.len()).filter_map(|&length| path.split_at_checked(length));
        splits.flat_map(move |(prefix, rest)| {
            let lengths = self.suffix_lengths.get(prefix).into_iter().flat_map(|all| all.range(..=rest.len()));
            lengths.filter_map(move |length| {
                let (middle, suffix) = rest.split_at_checked(rest.len() - length)?;
                Some(Match { pattern: (prefix, suffix), middle, lines: self.lines.get(&(prefix, suffix))? })
            })
        })
    }

    /// Each line that matches, with what its `*` stands for.
    pub fn lines<'p>(&'p self, path: &'p str) -> impl Iterator<Item = (usize, &'p str)> {
        self.matches(path).flat_map(|found| found.lines.iter().map(move |&line| (line, found.middle)))
    }
}
