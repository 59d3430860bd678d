//! Families of instructions: finds the names that a pattern such as `v_cmp_{test}_{type}` stands for, and fills the
//! words for their parts into texts.

use super::budget::{Budget, Work};
use super::names::Names;
use super::scope::Scope;
use crate::model::{Reference, TargetId};
use crate::project::load::format::{Table, Text};
use crate::text::order::Ordered;
use crate::text::source::Span;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::ops::Range;

const MOST_PARTS: usize = 6;
/// The words for a hole may have holes of their own.
const MOST_DEPTH: usize = 4;
const MOST_HOLES: usize = 10_000;
/// What a text or a word costs besides its length, since an empty one takes time too.
const OVERHEAD_BYTES: usize = 16;

/// One way to write a part of a name.
pub struct Spelling<'a> {
    text: &'a str,
    lower_case: String,
    /// The project's first, and then those of each base.
    words: Vec<(Span, &'a Table<String>)>,
}

/// The spellings of each part, as the families at one depth see them.
pub type Parts<'a> = FxHashMap<&'a str, Vec<Spelling<'a>>>;

/// For each term, its word on each target.
pub type Terms<'a> = IndexMap<&'a str, Vec<Option<(Span, &'a str)>>>;

enum Piece<'a> {
    Fixed(String),
    /// Its name in texts, and its spellings.
    Part(&'a str, &'a [Spelling<'a>]),
}

pub struct NamePattern<'a>(Vec<Piece<'a>>);

/// How one name spells a part.
#[derive(Clone, Copy)]
pub struct Spelt<'a> {
    name: &'a str,
    spelling: &'a Spelling<'a>,
}

/// What is wrong with a text, and where.
pub type PatternError = (Span, String);

/// A base's families also get the spellings that a project adds. A project's families get only those that it lists,
/// or they would describe instructions that it never named.
pub fn parts<'a>(names: &Names<'a>, depth: usize) -> Parts<'a> {
    let spellings = |key: &str| {
        let tables = || names.parts.iter().enumerate().filter_map(|(at, parts)| Some((at, parts.entries.get(key)?)));
        let nearest = tables().map(|(at, _)| at).find(|&at| at >= depth).unwrap_or(depth);
        let listed = tables().filter(|(at, _)| *at <= nearest).flat_map(|(_, (_, table))| table.keys());
        let spelling = |text: &'a Text| {
            let words = tables().filter_map(|(_, &(span, table))| {
                table.get_key_value(text).map(|(written, words)| (span.file.span(written.range()), words))
            });
            Spelling { text, lower_case: text.to_lowercase(), words: words.collect() }
        };
        listed.unique().map(spelling).collect()
    };
    names.parts.iter().flat_map(|parts| parts.entries.keys()).map(|&key| (key, spellings(key))).collect()
}

/// A base's word holds on the targets for which the project has none.
pub fn terms<'a>(names: &Names<'a>, reference: &Reference) -> Terms<'a> {
    let mut terms = Terms::new();
    for (key, span, words) in names.terms.iter().flat_map(|terms| terms.iter()) {
        let scope = names.scope(span.file);
        let listed = words.iter().filter_map(|(name, word)| Some((scope.find(&names.targets, name)?, word.as_str())));
        let listed: FxHashMap<usize, &str> = listed.collect();
        let by_target = terms.entry(key).or_insert_with(|| vec![None; reference.targets.len()]);
        for (target, word) in reference.target_ids().zip(by_target).filter(|(_, word)| word.is_none()) {
            let mut kin = target.with_ancestors(reference).chain(target.lineage(reference));
            *word = kin.find_map(|id| Some((span, *listed.get(&id.0)?)));
        }
    }
    terms
}

/// The text before the first hole, what the hole holds, and the rest. Other braces are text.
fn next_hole(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(start, _)| {
        let after = &text[start + 1..];
        let (hole, rest) = after.split_at(after.find(|c: char| !c.is_ascii_alphanumeric() && !"_.:".contains(c))?);
        let is_hole = hole.starts_with(|c: char| c.is_ascii_alphabetic());
        Some((&text[..start], hole, rest.strip_prefix('}').filter(|_| is_hole)?))
    })
}

impl<'a> NamePattern<'a> {
    pub fn parse(scope: &Scope, parts: &'a Parts<'a>, text: &'a Text) -> Option<Self> {
        let (mut pieces, mut rest) = (Vec::new(), text.trim());
        while let Some((fixed, hole, after)) = next_hole(rest) {
            let (name, key) = hole.split_once(':').unwrap_or((hole, hole));
            let Some(spellings) = parts.get(key) else {
                scope.names.unknown("part", key, scope.span(text), parts.keys().copied().ordered());
                return None;
            };
            pieces.extend([Piece::Fixed(fixed.to_lowercase()), Piece::Part(name, spellings)]);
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

    /// The indexes of the sorted names that it matches, each with the first parts that spell it.
    pub fn among(&self, sorted: &[&str], budget: &Budget, span: Span) -> Vec<(usize, Vec<Spelt<'a>>)> {
        let mut search =
            Search { sorted, budget, span, spelt: Vec::new(), seen: FxHashSet::default(), found: Vec::new() };
        search.go_on(&self.0, (0..sorted.len(), 0));
        search.found
    }
}

struct Search<'a, 's> {
    sorted: &'s [&'s str],
    budget: &'s Budget,
    span: Span,
    spelt: Vec<Spelt<'a>>,
    /// The pieces left, the first name and the bytes matched. Overlapping spellings get there in many ways, and the
    /// first way finds all that follows.
    seen: FxHashSet<(usize, usize, usize)>,
    found: Vec<(usize, Vec<Spelt<'a>>)>,
}

impl<'a> Search<'a, '_> {
    /// The names in `range` share their first `length` bytes, which the earlier pieces have matched.
    fn go_on(&mut self, pieces: &[Piece<'a>], (range, length): (Range<usize>, usize)) {
        if range.is_empty() || !self.seen.insert((pieces.len(), range.start, length)) {
            return;
        }
        let names = &self.sorted[range.clone()];
        let going_on_with = |text: &str| {
            let start = names.partition_point(|name| name.as_bytes()[length..] < *text.as_bytes());
            let count = names[start..].partition_point(|name| name.as_bytes()[length..].starts_with(text.as_bytes()));
            (range.start + start..range.start + start + count, length + text.len())
        };
        match pieces {
            [] if names[0].len() == length && self.budget.spend(Work::Matches, 1, self.span) => {
                self.found.push((range.start, self.spelt.clone()));
            }
            [Piece::Fixed(text), rest @ ..] => self.go_on(rest, going_on_with(text)),
            [Piece::Part(name, spellings), rest @ ..]
                if self.budget.spend(Work::Comparisons, spellings.len(), self.span) =>
            {
                for spelling in *spellings {
                    self.spelt.push(Spelt { name, spelling });
                    self.go_on(rest, going_on_with(&spelling.lower_case));
                    self.spelt.pop();
                }
            }
            _ => {}
        }
    }
}

/// Fills texts for one instruction on one target.
pub struct Filler<'a> {
    pub names: &'a Names<'a>,
    pub terms: &'a Terms<'a>,
    pub budget: &'a Budget,
    pub target: TargetId,
    /// The terms that were needed so far.
    pub used_terms: BTreeSet<usize>,
}

/// One text while it is filled.
struct Filling<'a> {
    parts: &'a [Spelt<'a>],
    text: String,
    holes: usize,
    /// Where a fault is reported: at the text or, for a base's text, at the project's word that went into it.
    span: Span,
}

impl<'a> Filler<'a> {
    pub fn fill(&mut self, text: &str, span: Span, parts: &'a [Spelt<'a>]) -> Result<String, PatternError> {
        let mut filling = Filling { parts, text: String::new(), holes: 0, span };
        self.append(text.trim(), 0, &mut filling).map_err(|message| (filling.span, message))?;
        Ok(filling.text)
    }

    fn append(&mut self, mut text: &str, depth: usize, filling: &mut Filling<'a>) -> Result<(), String> {
        // The budget's owner reports an overrun.
        if !self.budget.spend(Work::Bytes, text.len() + OVERHEAD_BYTES, filling.span) {
            return Ok(());
        }
        while let Some((before, hole, rest)) = next_hole(text) {
            if depth == MOST_DEPTH {
                return Err(format!("`{{{hole}}}` never ends, or nests deeper than the limit of {MOST_DEPTH}"));
            }
            filling.holes += 1;
            if filling.holes > MOST_HOLES {
                return Err(format!("filling this in takes more parts and terms than the limit of {MOST_HOLES}"));
            }
            filling.text.push_str(before);
            let word = self.word(hole, filling)?;
            self.append(word, depth + 1, filling)?;
            text = rest;
        }
        filling.text.push_str(text);
        Ok(())
    }

    fn word(&mut self, hole: &str, filling: &mut Filling<'a>) -> Result<&'a str, String> {
        let sources = self.names.sources();
        let mut note_source = |span: Span| {
            if sources.depth(span) < sources.depth(filling.span) {
                filling.span = span;
            }
        };
        let (name, key) = hole.split_once('.').map_or((hole, None), |(name, key)| (name, Some(key)));
        if let Some(Spelt { spelling, .. }) = filling.parts.iter().find(|part| part.name == name) {
            let Some(key) = key else { return Ok(spelling.text) };
            spelling.words.iter().for_each(|(span, _)| note_source(*span));
            let word = spelling.words.iter().find_map(|(_, words)| words.get(key)).map(String::as_str);
            return word.ok_or_else(|| format!("`{}` in the part `{name}` has no `{key}`", spelling.text));
        }
        let (term, _, words) =
            self.terms.get_full(hole).ok_or_else(|| format!("`{{{hole}}}` is no part of the name, and no term"))?;
        self.used_terms.insert(term);
        let (span, word) = words[self.target.0].ok_or_else(|| {
            let target = self.names.targets.entries.get_index(self.target.0).map_or("", |(name, _)| name);
            format!("the term `{hole}` has no word for {target}, its ancestors or its predecessors")
        })?;
        note_source(span);
        Ok(word)
    }
}
