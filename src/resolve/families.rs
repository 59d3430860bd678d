//! Families of instructions: finds the names that a pattern such as `v_cmp_{test}_{type}` stands for, and fills the
//! words for their parts into texts.

use super::names::Names;
use super::scope::Scope;
use crate::load::format::{Table, Text};
use crate::model::{Reference, TargetId};
use crate::source::Span;
use itertools::Itertools;

/// More could make a name match in very many ways.
const MOST_PARTS: usize = 6;
/// The words for a part may have holes of their own, so many deep.
const MOST_DEPTH: usize = 3;
const MOST_FILLED_BYTES: usize = 64 << 10;

enum Piece<'a> {
    Fixed(String),
    /// Its name in texts, and its spellings.
    Part(&'a str, &'a Table<Table<String>>),
}

pub struct NamePattern<'a>(Vec<Piece<'a>>);

/// How one name spells a part.
#[derive(Clone, Copy)]
pub struct Spelt<'a> {
    name: &'a str,
    spelling: &'a str,
    words: &'a Table<String>,
}

/// Fills texts for one instruction on one target.
pub struct Filler<'a> {
    pub names: &'a Names<'a>,
    /// By term and then by target.
    pub terms: &'a [Vec<Option<&'a str>>],
    pub target: TargetId,
    /// The terms that were needed so far.
    pub used_terms: Vec<usize>,
}

/// The text before the first hole, what the hole holds, and the rest. Other braces are text.
fn next_hole(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(start, _)| {
        let after = &text[start + 1..];
        let (hole, rest) =
            after.split_at(after.find(|own: char| !own.is_ascii_alphanumeric() && !"_.:".contains(own))?);
        let is_hole = hole.starts_with(|own: char| own.is_ascii_alphabetic());
        Some((&text[..start], hole, rest.strip_prefix('}').filter(|_| is_hole)?))
    })
}

impl<'a> NamePattern<'a> {
    pub fn parse(scope: &Scope<'a>, text: &'a Text) -> Option<Self> {
        let (mut pieces, mut rest) = (Vec::new(), text.trim());
        while let Some((fixed, hole, after)) = next_hole(rest) {
            let (name, key) = hole.split_once(':').unwrap_or((hole, hole));
            let index = scope.names.find(&scope.names.parts, key, scope.span(text))?;
            pieces.extend([Piece::Fixed(fixed.to_lowercase()), Piece::Part(name, scope.names.parts.entries[index].1)]);
            rest = after;
        }
        if pieces.len() > 2 * MOST_PARTS {
            scope.fault(text, format!("this name has more than {MOST_PARTS} parts"), "split it into several");
            return None;
        }
        pieces.push(Piece::Fixed(rest.to_lowercase()));
        Some(Self(pieces))
    }

    pub fn one_name(name: &str) -> Self {
        Self(vec![Piece::Fixed(name.to_lowercase())])
    }

    pub fn is_one_name(&self) -> bool {
        self.0.len() == 1
    }

    /// The indexes of the sorted names that it matches, each with its parts.
    pub fn among(&self, sorted: &[&str]) -> Vec<(usize, Vec<Spelt<'a>>)> {
        let mut found = Vec::new();
        collect_matches(&self.0, sorted, (0..sorted.len(), 0), &mut Vec::new(), &mut found);
        found.into_iter().unique_by(|(index, _)| *index).collect()
    }
}

/// The names in `range` share their first `length` bytes, which the earlier pieces have matched.
fn collect_matches<'a>(
    pieces: &[Piece<'a>],
    sorted: &[&str],
    (range, length): (std::ops::Range<usize>, usize),
    spelt: &mut Vec<Spelt<'a>>,
    found: &mut Vec<(usize, Vec<Spelt<'a>>)>,
) {
    let names = &sorted[range.clone()];
    let going_on_with = |text: &str| {
        let start = names.partition_point(|name| name.as_bytes()[length..] < *text.as_bytes());
        let count = names[start..].partition_point(|name| name.as_bytes()[length..].starts_with(text.as_bytes()));
        (range.start + start..range.start + start + count, length + text.len())
    };
    match pieces {
        _ if names.is_empty() => {}
        [] => found.extend((names[0].len() == length).then(|| (range.start, spelt.clone()))),
        [Piece::Fixed(text), rest @ ..] => collect_matches(rest, sorted, going_on_with(text), spelt, found),
        [Piece::Part(name, spellings), rest @ ..] => {
            for (spelling, words) in *spellings {
                spelt.push(Spelt { name, spelling, words });
                collect_matches(rest, sorted, going_on_with(&spelling.to_lowercase()), spelt, found);
                spelt.pop();
            }
        }
    }
}

/// For each term, its word on each target.
pub fn terms<'a>(names: &Names<'a>, reference: &Reference) -> Vec<Vec<Option<&'a str>>> {
    let by_target = |(_, span, words): (&str, Span, &'a Table<String>)| {
        let scope = names.scope(span.file);
        let own =
            words.iter().filter_map(|(name, word)| Some((TargetId(scope.find(&names.targets, name)?), word.as_str())));
        let own = own.collect_vec();
        let nearest = |target: TargetId| {
            let mut kin = reference.with_ancestors(target).chain(reference.lineage(target));
            kin.find_map(|id| own.iter().find(|(other, _)| *other == id)).map(|(_, word)| *word)
        };
        reference.target_ids().map(nearest).collect()
    };
    names.terms.iter().map(by_target).collect()
}

impl Filler<'_> {
    /// Fails with what is wrong with a hole.
    pub fn fill(&mut self, text: &str, parts: &[Spelt]) -> Result<String, String> {
        let mut filled = String::new();
        self.append(text.trim(), parts, 0, &mut filled).map(|()| filled)
    }

    fn append(&mut self, mut text: &str, parts: &[Spelt], depth: usize, filled: &mut String) -> Result<(), String> {
        while let Some((before, hole, rest)) = next_hole(text) {
            if depth > MOST_DEPTH || filled.len() > MOST_FILLED_BYTES {
                return Err(format!("`{{{hole}}}` never ends"));
            }
            filled.push_str(before);
            let (name, key) = hole.split_once('.').map_or((hole, None), |(name, key)| (name, Some(key)));
            let word = match (parts.iter().find(|part| part.name == name), key) {
                (Some(part), None) => part.spelling,
                (Some(part), Some(key)) => {
                    let word = part.words.iter().find(|(own, _)| own.as_str() == key);
                    word.ok_or_else(|| format!("`{}` in the part `{name}` has no `{key}`", part.spelling))?.1
                }
                (None, _) => {
                    let term = self
                        .names
                        .terms
                        .index_of(hole)
                        .ok_or_else(|| format!("`{{{hole}}}` is no part of the name, and no term"))?;
                    self.used_terms.push(term);
                    let target = self.names.targets.entries.get_index(self.target.0).map_or("", |(name, _)| name);
                    self.terms[term][self.target.0].ok_or_else(|| {
                        format!("the term `{hole}` has no word for {target}, its ancestors or its predecessors")
                    })?
                }
            };
            self.append(word, parts, depth + 1, filled)?;
            text = rest;
        }
        filled.push_str(text);
        Ok(())
    }
}
