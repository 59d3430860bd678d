//! PTX's constants, and expressions of them with the operators of C.

use super::scanner::Scan;
use crate::asm::expression::apply_as_in_c;
use crate::model::ConstantSort::{self, Double, Integer, Single};
use crate::text::cursor::Cursor;

pub const WARP_SIZE: (&str, i64) = ("WARP_SZ", 32);
/// Deeper expressions are not read, so that the stack holds.
const MOST_DEPTH: usize = 64;

/// Longer spellings come before those that they start with.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 18] = [
    ("||", 1), ("&&", 2), ("==", 6), ("!=", 6), ("<=", 7), (">=", 7), ("<<", 8), (">>", 8), ("<", 7), (">", 7),
    ("|", 3), ("^", 4), ("&", 5), ("+", 9), ("-", 9), ("*", 10), ("/", 10), ("%", 10),
];

/// No verdict rests on the value of a floating-point number, so only an integer has one.
pub type Constant = (ConstantSort, i64);

/// Moves past an expression, or not at all.
pub fn read(cursor: &mut Cursor) -> Option<Constant> {
    let mut ahead = *cursor;
    let constant = conditional(&mut ahead, 0)?;
    *cursor = ahead;
    Some(constant)
}

pub fn integer(cursor: &mut Cursor) -> Option<i64> {
    read(cursor).filter(|(sort, _)| *sort == Integer).map(|(_, number)| number)
}

/// A size or an alignment, which is one integer and no expression.
pub fn count(cursor: &mut Cursor) -> Option<u64> {
    let mut ahead = *cursor;
    ahead.skip_blanks();
    let (_, number) = literal(&mut ahead).filter(|(sort, _)| *sort == Integer)?;
    *cursor = ahead;
    Some(number as u64)
}

fn conditional(cursor: &mut Cursor, depth: usize) -> Option<Constant> {
    let first = binary(cursor, 1, depth)?;
    if !cursor.eat(b'?') {
        return Some(first);
    }
    let then = conditional(cursor, depth + 1).filter(|_| cursor.eat(b':'))?;
    let otherwise = conditional(cursor, depth + 1)?;
    (first.0 == Integer && then.0 == otherwise.0).then_some(if first.1 != 0 { then } else { otherwise })
}

fn binary(cursor: &mut Cursor, least: u8, depth: usize) -> Option<Constant> {
    let mut left = unary(cursor, depth)?;
    loop {
        let rest = cursor.rest().trim_ascii_start();
        let operator = OPERATORS.iter().find(|(text, _)| rest.starts_with(text)).filter(|(_, rank)| *rank >= least);
        let Some(&(operator, rank)) = operator else { return Some(left) };
        cursor.skip_blanks();
        cursor.at += operator.len();
        left = apply(operator, left, binary(cursor, rank + 1, depth + 1)?)?;
    }
}

fn apply(operator: &str, (sort, a): Constant, (other_sort, b): Constant) -> Option<Constant> {
    match (sort, other_sort, operator) {
        (Double, Double, "+" | "-" | "*" | "/") => Some((Double, 0)),
        (Integer, Integer, _) => Some((Integer, apply_as_in_c(operator, a, b)?)),
        _ => None,
    }
}

fn unary(cursor: &mut Cursor, depth: usize) -> Option<Constant> {
    let first = Some(cursor.peek()).filter(|_| depth < MOST_DEPTH)?;
    if !b"+-!~(".contains(&first) {
        return literal(cursor);
    }
    cursor.at += 1;
    if first == b'(' && !cursor.eat_dotted(".s64") && !cursor.eat_dotted(".u64") {
        return conditional(cursor, depth + 1).filter(|_| cursor.eat(b')'));
    }
    let is_whole = first != b'(' || cursor.eat(b')');
    match (first, unary(cursor, depth + 1).filter(|_| is_whole)?) {
        (b'+' | b'-', (Double, _)) => Some((Double, 0)),
        (b'-', (Integer, number)) => Some((Integer, number.wrapping_neg())),
        (b'!', (Integer, number)) => Some((Integer, i64::from(number == 0))),
        (b'~', (Integer, number)) => Some((Integer, !number)),
        (_, (Integer, number)) => Some((Integer, number)),
        _ => None,
    }
}

fn literal(cursor: &mut Cursor) -> Option<Constant> {
    if let Some(name) = cursor.identifier() {
        return (name == WARP_SIZE.0).then_some((Integer, WARP_SIZE.1));
    }
    let (start, is_part) = (cursor.at, |byte: u8| byte.is_ascii_alphanumeric() || byte == b'.');
    let word = cursor.take_while(is_part);
    let is_hex = |digits: &str, length| digits.len() == length && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (digits, radix) = match word.split_at_checked(2).unwrap_or((word, "")) {
        ("0f" | "0F", digits) => return is_hex(digits, 8).then_some((Single, 0)),
        ("0d" | "0D", digits) => return is_hex(digits, 16).then_some((Double, 0)),
        ("0x" | "0X", digits) => (digits, 16),
        ("0b" | "0B", digits) => (digits, 2),
        _ if word.contains(['.', 'e', 'E']) => {
            if word.ends_with(['e', 'E']) && (cursor.eat(b'-') || cursor.eat(b'+')) {
                cursor.take_while(is_part);
            }
            return cursor.since(start).parse::<f64>().ok().map(|_| (Double, 0));
        }
        _ => (word, if word.starts_with('0') { 8 } else { 10 }),
    };
    // The assembler lets a number wrap, unless its top bit is set before a further digit.
    let append = |number: i64, digit: char| {
        (number >= 0).then_some(number.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
    };
    let digits = Some(digits.strip_suffix('U').unwrap_or(digits)).filter(|digits| !digits.is_empty())?;
    Some((Integer, digits.chars().try_fold(0, append)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_have_the_sorts_and_values_of_c() {
        let whole = |text| {
            let mut cursor = Cursor::new(text);
            read(&mut cursor).filter(|_| cursor.is_done())
        };
        for (text, number) in [("1U+0x1fU+017+0b11", 50), ("1|2+4", 7), ("(.s64)1 > 0 ? WARP_SZ : 2", 32), ("-~0", 1)] {
            assert_eq!(whole(text), Some((Integer, number)), "{text}");
        }
        assert_eq!([whole("0f3F800000"), whole("-1e-3*.5")], [Some((Single, 0)), Some((Double, 0))]);
        for text in ["-0f3F800000", "1.0+1", "1/0", "09", "0f3F", "(1"] {
            assert_eq!(whole(text), None, "{text}");
        }
    }
}
