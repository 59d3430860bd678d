//! Matches text with the syntax patterns of a modifier or a special operand.

use super::{Pattern, PatternPart, Prose, Range};
use crate::text::cursor::Cursor;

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

/// What stands where a pattern has a number.
pub enum Number {
    Integer(i64),
    /// The linker or a later pass fills it in.
    Address,
    /// It names a symbol that has no value.
    Unknown,
}

pub struct Matcher<'a, R> {
    pub values: &'a [(String, Prose)],
    /// Moves past a number, which in a program may be an expression.
    pub read_number: R,
}

impl<R: Fn(&mut Cursor) -> Option<Number>> Matcher<'_, R> {
    /// The best fit of the whole text.
    pub fn whole(&self, patterns: &[Pattern], text: &str) -> Fit {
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
                match (self.read_number)(&mut cursor).filter(|_| is_numeric) {
                    Some(Number::Integer(written)) if numbers.any(|number| number == written) => {
                        self.parts(rest, cursor, so_far)
                    }
                    Some(Number::Unknown) => self.parts(rest, cursor, so_far.min(Fit::Unjudged)),
                    _ => spelt,
                }
            }
            PatternPart::Range(range @ [low, high]) => {
                let fit = match (self.read_number)(&mut cursor) {
                    Some(Number::Integer(number)) if (*low..=*high).contains(&number) => so_far,
                    Some(Number::Integer(_)) => so_far.min(Fit::Outside(*range)),
                    Some(Number::Unknown | Number::Address) => so_far.min(Fit::Unjudged),
                    None => return Fit::No,
                };
                self.parts(rest, cursor, fit)
            }
        }
    }
}
