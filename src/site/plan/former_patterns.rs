//! Works out from lost URLs what a pattern under `[urls]` used to be. Nothing records it.

use super::paths::{operand_path, with_target};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// A few pages are enough to propose the pattern, and each costs a pass over the lost URLs.
const SAMPLE_SIZE: usize = 16;
const MOST_OCCURRENCES: usize = 3;
const DIGITS: usize = 6;
const PLACEHOLDERS: [&str; 4] = ["{digits}", "{target}", "{TARGET}", "{name}"];

/// What a pattern's placeholders stand for. Those that it lacks are empty, and a mnemonic is a `name`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Fields<'a> {
    pub target: &'a str,
    pub name: &'a str,
    pub digits: &'a str,
}

impl<'a> Fields<'a> {
    pub fn path(self, pattern: &str) -> String {
        operand_path(pattern, self.target, self.name, self.digits)
    }

    /// Reads the path of an operand's page on this target.
    pub fn read(pattern: &str, target: &'a str, path: &'a str) -> Option<Self> {
        let filled = with_target(pattern, target);
        let length = |text: &str, name: usize| operand_path(text, "", &"x".repeat(name), &"0".repeat(DIGITS)).len();
        let name = path.len().checked_sub(length(&filled, 0))?.checked_div(filled.matches("{name}").count())?;
        let field = |placeholder: &str, size: usize| {
            path.get(length(&filled[..filled.find(placeholder)?], name)..)?.get(..size)
        };
        let fields = Self { target, name: field("{name}", name)?, digits: field("{digits}", DIGITS)? };
        (fields.digits.bytes().all(|byte| byte.is_ascii_hexdigit()) && fields.path(pattern) == path).then_some(fields)
    }

    /// The patterns that would make this path from these fields.
    fn patterns(self, path: &str) -> Vec<String> {
        let capitals = with_target("{TARGET}", self.target);
        // Control characters mark the places, since no path and no later value can have one.
        let marks = ["\u{1}", "\u{2}", "\u{3}", "\u{4}"];
        let mut patterns = vec![path.to_owned()];
        for (value, mark) in [self.digits, self.target, &capitals, self.name].into_iter().zip(marks) {
            if value.is_empty() {
                continue;
            }
            let choices = patterns.iter().flat_map(|text| {
                let places = text.match_indices(value).take(MOST_OCCURRENCES);
                let one = places.map(move |(start, _)| [&text[..start], mark, &text[start + value.len()..]].concat());
                one.chain([text.replace(value, mark), text.clone()])
            });
            patterns = choices.unique().collect();
        }
        patterns.retain(|text| {
            let has = |value: &str, marks: &[&str]| value.is_empty() || marks.iter().any(|mark| text.contains(mark));
            has(self.digits, &marks[..1]) && has(self.target, &marks[1..3]) && has(self.name, &marks[3..])
        });
        let spelt = |text: String| marks.iter().zip(PLACEHOLDERS).fold(text, |text, (mark, to)| text.replace(mark, to));
        patterns.into_iter().map(spelt).collect()
    }
}

/// The pattern that gives lost URLs to the most of these pages, and to how many.
pub fn infer(pages: &[Fields], lost: &FxHashSet<&str>) -> Option<(String, usize)> {
    let sample = pages.iter().step_by(pages.len().div_ceil(SAMPLE_SIZE).max(1));
    let proposals = sample.flat_map(|page| {
        let capitals = with_target("{TARGET}", page.target);
        let has_fields = move |path: &&&str| {
            path.contains(page.digits)
                && path.contains(page.name)
                && (path.contains(page.target) || path.contains(&capitals))
        };
        lost.iter().filter(has_fields).flat_map(|path| page.patterns(path))
    });
    let rank = |(pattern, votes): &(String, usize)| (Reverse(*votes), pattern.len(), pattern.clone());
    let likeliest = proposals.counts().into_iter().sorted_by_cached_key(rank).take(SAMPLE_SIZE);
    let counted = likeliest.map(|(pattern, _)| {
        let explained = pages.iter().filter(|page| lost.contains(page.path(&pattern).as_str())).count();
        (pattern, explained)
    });
    counted.min_by_key(rank)
}
