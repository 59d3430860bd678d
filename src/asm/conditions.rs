//! When the conditions of cases, tags and rules hold, for a line that is being read or written.

use crate::model::{Case, Condition, KindId, Tag, keyword, parse_integer};
use crate::text::wildcard::Wildcard;

/// The integer after a modifier's colon.
pub fn value(word: &str) -> Option<i64> {
    parse_integer(word.split_once(':')?.1)
}

/// Whether a modifier as written meets a condition such as `dmask`, `dmask:0x3` or `th:*RETURN`.
pub fn meets(word: &str, wanted: &str) -> bool {
    keyword(word) == keyword(wanted)
        && (!wanted.contains(':')
            || value(wanted).map_or_else(|| Wildcard::new(wanted).matches(word), |number| value(word) == Some(number)))
}

/// What a line has, as far as conditions ask.
pub trait Circumstances {
    fn holds(&self, condition: &Condition) -> bool;

    /// The number in the modifier that meets a condition.
    fn number(&self, wanted: &str) -> Option<i64>;

    /// Whether the line has the operand with these tags.
    fn has_operand<'t>(&self, mut tags: impl Iterator<Item = &'t Tag>) -> bool {
        tags.all(|tag| {
            tag.present_with.iter().all(|condition| self.holds(condition))
                && !tag.absent_with.iter().any(|condition| self.holds(condition))
        })
    }

    /// An operand's size and kinds once its cases have applied.
    fn apply<'k>(
        &self,
        cases: impl Iterator<Item = &'k Case>,
        unit: u32,
        mut bits: u32,
        mut kinds: &'k [KindId],
    ) -> (u32, &'k [KindId]) {
        for case in cases.filter(|case| case.when.iter().all(|condition| self.holds(condition))) {
            let set_bits = || {
                let numbers = case.when.iter().filter_map(|condition| match condition {
                    Condition::Modifier(wanted) => self.number(wanted),
                    _ => None,
                });
                numbers.map(|number| number.count_ones().max(1)).next().unwrap_or(1)
            };
            bits = case.per_bit.map(|each| each * set_bits()).or(case.bits).unwrap_or(bits);
            bits = if case.halve { bits.div_ceil(2).next_multiple_of(unit) } else { bits };
            bits = bits.saturating_add(case.add.unwrap_or(0));
            kinds = if case.kinds.is_empty() { kinds } else { &case.kinds };
        }
        (bits, kinds)
    }
}
