//! Holds text against the syntax patterns of a modifier or a special operand.

use super::cursor::{Cursor, is_name_byte};
use super::expression::{self, Value};
use super::symbols::Symbols;
use crate::model::{Pattern, PatternPart, Prose, Range};
use rustc_hash::FxHashSet;

/// How near a text comes to a syntax, from the farthest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It has the shape of a pattern, but a number is outside this range.
    Outside(Range),
    /// It has the shape of a pattern, and a number in it has no value.
    Unjudged,
    /// With the index of the named value that it has.
    Yes(Option<usize>),
}

pub struct Matcher<'a> {
    pub values: &'a [(String, Prose)],
    pub symbols: &'a Symbols<'a>,
    /// Names that are no symbols, unless the program defines them.
    pub reserved: &'a FxHashSet<&'a str>,
}

impl Matcher<'_> {
    /// The best fit of the whole text.
    pub fn whole<'p>(&self, patterns: impl IntoIterator<Item = &'p Pattern>, text: &str) -> Fit {
        let mut best = Fit::No;
        for pattern in patterns {
            best = best.max(self.parts(&pattern.parts, Cursor::new(text), Fit::Yes(None)));
            if matches!(best, Fit::Yes(_)) {
                break;
            }
        }
        best
    }

    fn parts(&self, parts: &[PatternPart], mut cursor: Cursor, so_far: Fit) -> Fit {
        let Some((first, rest)) = parts.split_first() else { return if cursor.is_done() { so_far } else { Fit::No } };
        let after = |word: &str, so_far: Fit| {
            let mut cursor = cursor;
            if cursor.eat_text(word) { self.parts(rest, cursor, so_far) } else { Fit::No }
        };
        match first {
            PatternPart::Text(word) => after(word, so_far),
            PatternPart::Value => {
                let named = |index| if matches!(so_far, Fit::Yes(_)) { Fit::Yes(Some(index)) } else { so_far };
                let fits = self.values.iter().enumerate().map(|(index, (value, _))| after(value, named(index)));
                fits.max().unwrap_or(Fit::No)
            }
            PatternPart::Choice(words) => {
                let spelt = words.iter().map(|word| after(word, so_far)).max().unwrap_or(Fit::No);
                let mut numbers = words.iter().filter_map(|word| word.parse::<i64>().ok()).peekable();
                let is_numeric = spelt == Fit::No && numbers.peek().is_some();
                match self.number(&mut cursor).filter(|_| is_numeric) {
                    Some(Value::Integer(written)) if numbers.any(|number| number == written) => {
                        self.parts(rest, cursor, so_far)
                    }
                    Some(Value::Unknown) => self.parts(rest, cursor, so_far.min(Fit::Unjudged)),
                    _ => spelt,
                }
            }
            PatternPart::Range(range @ [low, high]) => {
                let fit = match self.number(&mut cursor) {
                    Some(Value::Integer(number)) if (*low..=*high).contains(&number) => so_far,
                    Some(Value::Integer(_)) => so_far.min(Fit::Outside(*range)),
                    Some(Value::Unknown | Value::Address) => so_far.min(Fit::Unjudged),
                    Some(Value::Float(_)) | None => return Fit::No,
                };
                self.parts(rest, cursor, fit)
            }
        }
    }

    /// Inside a name, as in `attr3.x`, only digits make a number.
    fn number(&self, cursor: &mut Cursor) -> Option<Value> {
        if cursor.since(0).bytes().next_back().is_some_and(is_name_byte) {
            return cursor.take_while(|byte| byte.is_ascii_digit()).parse().ok().map(Value::Integer);
        }
        let start = cursor.at;
        let value = expression::read(cursor, self.symbols)?;
        (value != Value::Unknown || !self.reserved.contains(cursor.since(start).trim())).then_some(value)
    }
}

/// A pattern of several words, such as `a({0..3}) b({0..7})`, as one for each.
pub fn words_of(pattern: &Pattern) -> Vec<Pattern> {
    let mut depth = 0_usize;
    let is_break = |c: char| {
        depth = (depth + usize::from("([{".contains(c))).saturating_sub(usize::from(")]}".contains(c)));
        c == ' ' && depth == 0
    };
    let words: Vec<&str> = pattern.text.split(is_break).filter(|word| !word.is_empty()).collect();
    if words.len() < 2 {
        vec![pattern.clone()]
    } else {
        words.iter().filter_map(|word| Pattern::parse(word).ok()).collect()
    }
}
