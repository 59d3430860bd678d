//! Syntax patterns, such as `offset:{0..255}`: readers see them, and `verify` spells them out.

use super::{Fit, Matcher, Number, Packing, Prose, Range};
use crate::text::cursor::Cursor;
use crate::text::order::Ordered;
use itertools::Itertools;
use std::collections::BTreeSet;

/// How a modifier or a special operand is written.
#[derive(Debug, Clone, Default)]
pub struct Syntax {
    pub patterns: Vec<Pattern>,
    pub values: Vec<(String, Prose)>,
    pub example: Option<String>,
    pub packing: Packing,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub text: String,
    pub parts: Vec<PatternPart>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum PatternPart {
    Text(String),
    Range(Range),
    Choice(Vec<String>),
    Value,
}

const MOST_VALUES_SHOWN: usize = 3;
const MOST_FLAGS: usize = 8;
const OPERAND: &str = "{operand}";

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        let (mut rest, mut plain) = (text.trim(), String::new());
        while let Some((before, after)) = rest.split_once('{') {
            plain += &before.replace("}}", "}");
            if let Some(after) = after.strip_prefix('{') {
                (plain, rest) = (plain + "{", after);
                continue;
            }
            let (inside, after) =
                after.split_once('}').ok_or("a `{` is not closed; write `{{` for the brace itself")?;
            parts.push(PatternPart::Text(std::mem::take(&mut plain)));
            parts.push(match (inside, inside.split_once("..")) {
                ("value", _) => PatternPart::Value,
                ("operand", _) => PatternPart::Text(OPERAND.to_owned()),
                (_, Some((low, high))) => match (parse_integer(low), parse_integer(high)) {
                    (Some(low), Some(high)) if low <= high => PatternPart::Range([low, high]),
                    _ => return Err(format!("`{{{inside}}}` is not a range from one integer up to another")),
                },
                _ if inside.contains('|') => {
                    PatternPart::Choice(inside.split('|').map(|word| word.trim().into()).collect())
                }
                _ => return Err(format!("`{{{inside}}}` is not a range, a choice, `{{value}}` or `{{operand}}`; write `{{{{` for the brace itself")),
            });
            rest = after;
        }
        parts.push(PatternPart::Text(plain + &rest.replace("}}", "}")));
        Ok(Self { text: text.trim().to_owned(), parts })
    }

    /// A pattern that stands for this text alone.
    pub fn literal(text: &str) -> Self {
        Self { text: text.to_owned(), parts: vec![PatternPart::Text(text.to_owned())] }
    }

    pub fn has_values(&self) -> bool {
        self.parts.contains(&PatternPart::Value)
    }

    /// How many operands its commas make of it.
    pub fn width(&self) -> usize {
        let texts =
            self.parts.iter().filter_map(|part| if let PatternPart::Text(text) = part { Some(text) } else { None });
        let mut depth = 0_usize;
        let is_separator = |&byte: &u8| {
            depth = (depth + usize::from(b"([{".contains(&byte))).saturating_sub(usize::from(b")]}".contains(&byte)));
            byte == b',' && depth == 0
        };
        1 + texts.flat_map(|text| text.bytes()).filter(is_separator).count()
    }

    /// The text before and after `{value}`, if that is all that is open.
    pub fn around_value(&self) -> Option<(&str, &str)> {
        match self.parts.as_slice() {
            [PatternPart::Text(before), PatternPart::Value, PatternPart::Text(after)] => Some((before, after)),
            _ => None,
        }
    }

    /// The pattern with numbers in decimal, so that `{0..0xff}` equals `{0..255}`.
    pub fn canonical(&self) -> String {
        let parts = self.parts.iter().map(|part| match part {
            PatternPart::Text(text) => text.replace(", ", ","),
            PatternPart::Range([low, high]) => format!("{{{low}..{high}}}"),
            PatternPart::Choice(words) => format!("{{{}}}", words.iter().ordered().join("|")),
            PatternPart::Value => "{value}".to_owned(),
        });
        parts.collect()
    }

    /// For each range, a spelling with the first number past it.
    pub fn overruns(&self) -> Vec<String> {
        self.with_each_range(&[], |[_, high]| high.checked_add(1))
    }

    fn with_each_range(&self, values: &[(String, Prose)], number: impl Fn(Range) -> Option<i64>) -> Vec<String> {
        let spellings = self.parts.iter().enumerate().filter_map(|(index, part)| {
            let PatternPart::Range(range) = part else { return None };
            let mut changed = self.clone();
            changed.parts[index] = PatternPart::Text(number(*range)?.to_string());
            changed.spellings(values).into_iter().next()
        });
        spellings.filter(|_| !self.has_values() || !values.is_empty()).collect()
    }

    /// Spellings that between them hold both ends of each range and each word of each choice.
    fn spellings(&self, values: &[(String, Prose)]) -> Vec<String> {
        let options = |part: &PatternPart| match part {
            PatternPart::Text(text) => vec![text.clone()],
            PatternPart::Range([low, high]) => vec![high.to_string(), low.to_string()],
            PatternPart::Choice(words) => words.clone(),
            PatternPart::Value => values.iter().map(|(value, _)| value.clone()).collect(),
        };
        let options: Vec<Vec<String>> = self.parts.iter().map(options).collect();
        let spelling = |turn| options.iter().filter_map(|words| words.iter().cycle().nth(turn)).join("");
        let mut spellings: Vec<String> = (0..options.iter().map(Vec::len).max().unwrap_or(0)).map(spelling).collect();
        // In a list of flags, an instruction may take one alone.
        let flags = self.parts.iter().positions(|part| *part == PatternPart::Range([0, 1])).collect_vec();
        for &set in flags.iter().filter(|_| (2..=MOST_FLAGS).contains(&flags.len())) {
            let word = |(index, words): (usize, &Vec<String>)| {
                if index == set { words.first() } else { words.last() }.cloned()
            };
            spellings.push(options.iter().enumerate().filter_map(word).collect());
        }
        spellings
    }
}

impl Syntax {
    /// The example, then the spellings of each pattern.
    pub fn spellings(&self) -> Vec<String> {
        let spelt = self.patterns.iter().flat_map(|pattern| pattern.spellings(&self.values));
        self.example.iter().cloned().chain(spelt).unique().collect()
    }

    /// For each range, spellings with the numbers just outside it.
    pub fn past_ends(&self) -> Vec<String> {
        let ends: [fn(Range) -> Option<i64>; 2] = [|[low, _]| low.checked_sub(1), |[_, high]| high.checked_add(1)];
        let each = self.patterns.iter().cartesian_product(ends);
        each.flat_map(|(pattern, end)| pattern.with_each_range(&self.values, end)).collect()
    }

    /// The values and patterns of which some spelling is among these.
    pub fn within(&self, taken: &BTreeSet<String>) -> Self {
        let is_taken =
            |pattern: &Pattern, values: &[_]| pattern.spellings(values).iter().any(|text| taken.contains(text));
        let is_listed = |value: &&(String, Prose)| {
            let mut users = self.patterns.iter().filter(|pattern| pattern.has_values()).peekable();
            // Some tables only explain the words of the patterns.
            users.peek().is_none() || users.any(|pattern| is_taken(pattern, std::slice::from_ref(value)))
        };
        let values = self.values.iter().filter(is_listed).cloned().collect_vec();
        let patterns = self.patterns.iter().filter(|pattern| is_taken(pattern, &values)).cloned().collect();
        let example = self.example.clone().filter(|text| taken.contains(text));
        Self { patterns, values, example, packing: self.packing.clone() }
    }

    /// Whether some pattern stands for this text, spaces aside.
    pub fn spells(&self, text: &str) -> bool {
        let read_number = |cursor: &mut Cursor| {
            let digits = cursor.take_while(|byte| byte.is_ascii_hexdigit() || b"x-".contains(&byte));
            parse_integer(digits).map(Number::Integer)
        };
        let matcher = Matcher { values: &self.values, read_number };
        matches!(matcher.whole(&self.patterns, &text.replace(' ', "")), Fit::Yes(_))
    }

    /// A pattern with its first few values in place of `{value}`.
    pub fn brief(&self, pattern: &Pattern) -> String {
        let first = self.values.iter().take(MOST_VALUES_SHOWN).map(|(value, _)| value.as_str());
        let more = (self.values.len() > MOST_VALUES_SHOWN).then_some("…");
        pattern.text.replace("{value}", &format!("{{{}}}", first.chain(more).join("|")))
    }

    /// The patterns, with one for each value where `{value}` is all that is open.
    pub fn spelt_out(&self) -> Vec<String> {
        let spell = |pattern: &Pattern| match pattern.around_value() {
            Some(_) => pattern.spellings(&self.values),
            None => vec![self.brief(pattern)],
        };
        self.patterns.iter().flat_map(spell).collect()
    }

    /// The words before the colon.
    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(|pattern| keyword(&pattern.text))
    }

    /// The range, if this is one keyword with one integer.
    pub fn range(&self) -> Option<Range> {
        match self.patterns.iter().exactly_one().ok()?.parts.as_slice() {
            [PatternPart::Text(_), PatternPart::Range(range), PatternPart::Text(end)] if end.is_empty() => Some(*range),
            _ => None,
        }
    }

    pub fn wraps_operand(&self) -> bool {
        self.patterns.iter().any(|pattern| pattern.text.contains(OPERAND))
    }

    /// Whether it may follow an operand as this text.
    pub fn ends_operand_in(&self, ending: &str) -> bool {
        // `.b01` is not `.b1`, so no number is worked out.
        let matcher = Matcher { values: &self.values, read_number: |_: &mut Cursor| None };
        matches!(matcher.whole(&self.patterns, &[OPERAND, ending].concat()), Fit::Yes(_))
    }

    /// Each way to write this modifier around an operand.
    pub fn wrapping(&self, operand: &str) -> Vec<String> {
        let first_spelling = |pattern: &Pattern| pattern.spellings(&self.values).into_iter().next();
        self.patterns.iter().filter_map(first_spelling).map(|spelling| spelling.replace(OPERAND, operand)).collect()
    }

    /// Texts that between them show one of its [`Self::alternatives`].
    pub fn spellings_of(&self, alternative: &str) -> Vec<String> {
        let value = [(alternative.to_owned(), Prose::default())];
        let is_name = alternative.chars().all(|c| c.is_alphanumeric() || "_, ".contains(c));
        let users = self.patterns.iter().filter(|pattern| is_name && pattern.has_values());
        let as_value = users.flat_map(|pattern| pattern.spellings(&value));
        let as_pattern = Pattern::parse(alternative).into_iter().flat_map(|pattern| pattern.spellings(&self.values));
        as_value.chain(as_pattern).collect()
    }

    /// What a further pattern adds to the alternatives. One that is a pattern of this syntax with other names for `{value}`
    /// adds those names, so that a value counts as kept whether it is listed or only still read.
    pub fn alternatives_in(&self, other: &Pattern) -> Vec<String> {
        let names = |pattern: &Pattern| {
            let (before, after) = pattern.text.split_once("{value}")?;
            let names = other.text.strip_prefix(before)?.strip_suffix(after)?.trim_matches(['{', '}']).split('|');
            let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
            names.map(|name| is_name(name).then(|| name.to_owned())).collect::<Option<Vec<_>>>()
        };
        self.patterns.iter().find_map(names).unwrap_or_else(|| vec![other.canonical()])
    }

    /// What may be written, in a form to compare: `mul:{2|4}` equals the two patterns `mul:2` and `mul:4`.
    /// The example and the descriptions play no part.
    pub fn alternatives(&self) -> BTreeSet<String> {
        let is_choice = |pattern: &&Pattern| {
            let mut open = pattern.parts.iter().filter(|part| !matches!(part, PatternPart::Text(_)));
            matches!((open.next(), open.next()), (Some(PatternPart::Choice(_) | PatternPart::Value), None))
        };
        let has_open_values = self.patterns.iter().any(|pattern| pattern.has_values() && !is_choice(&pattern));
        let (choices, others): (Vec<_>, Vec<_>) =
            self.patterns.iter().partition(|pattern| is_choice(pattern) && !(has_open_values && pattern.has_values()));
        let spelt =
            choices.iter().flat_map(|pattern| pattern.spellings(&self.values)).map(|text| text.replace(", ", ","));
        let values = self.values.iter().filter(|_| has_open_values).map(|(value, _)| value.clone());
        spelt.chain(others.iter().map(|pattern| pattern.canonical())).chain(values).collect()
    }
}

/// The runs of letters, digits and underscores.
pub fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The word before a modifier's colon.
pub fn keyword(spelling: &str) -> &str {
    &spelling[..spelling.bytes().position(|byte| byte == b':').unwrap_or(spelling.len())]
}

/// A decimal, `0x` or `0b` integer with an optional sign.
pub fn parse_integer(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let value = match digits.split_at_checked(2) {
        Some(("0x" | "0X", hex)) => i64::from_str_radix(hex, 16),
        Some(("0b" | "0B", binary)) => i64::from_str_radix(binary, 2),
        _ => digits.parse(),
    };
    value.ok()?.checked_mul(sign)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn syntax(patterns: &[&str], values: &[&str]) -> Syntax {
        Syntax {
            patterns: patterns.iter().map(|text| Pattern::parse(text).unwrap()).collect(),
            values: values.iter().map(|value| (value.to_string(), Prose::default())).collect(),
            ..Syntax::default()
        }
    }

    #[test]
    fn a_syntax_spells_only_what_its_patterns_stand_for() {
        let syntax = syntax(&["offset:{-4..255}", "offset:swap({1|16}, {value})"], &["A", "AB"]);
        for text in ["offset:-4", "offset:0xff", "offset:swap(16,AB)", "offset:swap(1, A)", "offset:swap(0x10,A)"] {
            assert!(syntax.spells(text), "{text}");
        }
        for text in ["offset:-5", "offset:256", "offset:", "offset:1x", "offset:swap(2,A)", "offset:swap(1,B)"] {
            assert!(!syntax.spells(text), "{text}");
        }
    }

    #[test]
    fn doubled_braces_stand_for_themselves() {
        let syntax = syntax(&["{{r{0..3}, r{4..7}}}"], &[]);
        assert_eq!(syntax.spellings(), ["{r3, r7}", "{r0, r4}"]);
        assert_eq!(syntax.patterns[0].width(), 1);
    }

    #[test]
    fn within_keeps_the_patterns_and_values_that_are_taken() {
        let taken = ["row:15", "th:B"].map(str::to_owned).into();
        let kept = syntax(&["row:{1..15}", "wave:1", "th:{value}"], &["A", "B"]).within(&taken);
        assert_eq!(kept.alternatives(), syntax(&["row:{1..15}", "th:{value}"], &["B"]).alternatives());
    }

    #[test]
    fn each_overrun_passes_one_range() {
        assert_eq!(Pattern::parse("a({0..3}) b({0..7})").unwrap().overruns(), ["a(4) b(7)", "a(3) b(8)"]);
        assert_eq!(Pattern::parse("a({0..9223372036854775807})").unwrap().overruns(), [""; 0]);
    }
}
