//! Limits on syntax patterns. A line is read by trying each word of each hole, so the time grows with the product
//! of the words that fit.

use crate::model::{Pattern, PatternPart, Prose};
use crate::text::order::Ordered;

const MOST_BYTES: usize = 16 << 10;
const MOST_HOLES: usize = 64;
const MOST_READINGS: usize = 10_000;

/// The limit that the pattern passes, if any.
pub fn fault(pattern: &Pattern, values: &[(String, Prose)]) -> Option<String> {
    if pattern.text.len() > MOST_BYTES {
        return Some(format!("this pattern is longer than the limit of {} KiB", MOST_BYTES >> 10));
    }
    if pattern.parts.iter().filter(|part| !matches!(part, PatternPart::Text(_))).count() > MOST_HOLES {
        return Some(format!("this pattern has more pairs of braces than the limit of {MOST_HOLES}"));
    }
    let readings = pattern.parts.iter().map(|part| match part {
        PatternPart::Text(_) | PatternPart::Range(_) => 1,
        PatternPart::Value => most_fitting(values.iter().map(|(value, _)| value)),
        // A number is read as a word, and then as an expression.
        PatternPart::Choice(words) => {
            most_fitting(words.iter()) + usize::from(words.iter().any(|word| word.parse::<i64>().is_ok()))
        }
    });
    (readings.fold(1, usize::saturating_mul) > MOST_READINGS)
        .then(|| format!("this pattern may read one text in more ways than the limit of {MOST_READINGS}"))
}

/// How many of the words one text can start with.
fn most_fitting<'a>(words: impl Iterator<Item = &'a String>) -> usize {
    let mut prefixes: Vec<String> = Vec::new();
    let mut most = 1;
    for word in words.map(|word| word.to_lowercase().replace(char::is_whitespace, "")).ordered() {
        while prefixes.pop_if(|prefix| !word.starts_with(prefix.as_str())).is_some() {}
        prefixes.push(word);
        most = most.max(prefixes.len());
    }
    most
}
