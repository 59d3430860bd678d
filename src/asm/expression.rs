//! Numbers and expressions, with the operators and precedence of GNU-style assemblers.

use super::gpu_symbols::{GPU_FUNCTIONS, GpuVersion, RELOCATIONS};
use crate::text::cursor::{Cursor, is_name_byte};

/// Deeper expressions are not read, so that the stack holds.
const MOST_DEPTH: usize = 64;

/// Longer spellings come before those that they start with.
#[rustfmt::skip]
const OPERATORS: [(&str, u8); 20] = [
    ("||", 1), ("&&", 2), ("==", 3), ("!=", 3), ("<>", 3), ("<=", 3), (">=", 3), ("<<", 6), (">>", 6), ("<", 3),
    (">", 3), ("+", 4), ("-", 4), ("|", 5), ("^", 5), ("&", 5), ("!", 5), ("*", 6), ("/", 6), ("%", 6),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Integer(i64),
    Float(f64),
    /// It rests on a label, a relocation or a symbol that is set later, so the linker or a later pass fills it in.
    Address,
    /// It rests on a symbol that has no value.
    Unknown,
}

/// Where an expression's names get their values.
pub trait Scope {
    fn value(&self, name: &str) -> Value;
    fn gpu(&self) -> Option<GpuVersion>;

    /// For a numbered label, or the symbol of a relocation.
    fn address(&self, _name: &str) -> Value {
        Value::Address
    }
}

struct Reader<'s> {
    scope: &'s dyn Scope,
    /// Outside an instruction, a floating-point number is its bits, and a division by zero no error yet.
    is_in_directive: bool,
}

impl Value {
    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(number) } else { None }
    }

    /// In brackets or under an operator, the assembler takes a floating-point number for its bits.
    fn with_float_as_bits(self) -> Self {
        let Self::Float(number) = self else { return self };
        let bits = number.abs().to_bits() as i64;
        Self::Integer(if number.is_sign_negative() { -bits } else { bits })
    }
}

/// Reads as much of an operand as makes an expression. The cursor stays if there is none.
pub fn read(cursor: &mut Cursor, scope: &dyn Scope) -> Option<Value> {
    Reader { scope, is_in_directive: false }.read(cursor, 1)
}

/// As [`read`], but a `|` ends it, as it must between the bars of an absolute value.
pub fn read_single(cursor: &mut Cursor, scope: &dyn Scope) -> Option<Value> {
    Reader { scope, is_in_directive: false }.read(cursor, u8::MAX)
}

/// As [`read`], in a directive or a macro's argument.
pub fn read_in_directive(cursor: &mut Cursor, scope: &dyn Scope) -> Option<Value> {
    Reader { scope, is_in_directive: true }.read(cursor, 1)
}

/// The value of a directive's whole argument.
pub fn evaluate(text: &str, scope: &dyn Scope) -> Option<Value> {
    let mut cursor = Cursor::new(text);
    read_in_directive(&mut cursor, scope).filter(|_| cursor.is_done())
}

pub fn is_function(name: &str) -> bool {
    matches!(name, "max" | "or" | "alignto" | "occupancy") || GPU_FUNCTIONS.contains(&name)
}

/// The binary operator that a text starts with, and its precedence.
pub fn operator_at(text: &str) -> Option<(&'static str, u8)> {
    let first = *text.as_bytes().first().filter(|first| b"|&=!<>+-^*/%".contains(first))?;
    OPERATORS.iter().copied().find(|(operator, _)| operator.as_bytes()[0] == first && text.starts_with(operator))
}

impl Reader<'_> {
    fn read(&self, cursor: &mut Cursor, precedence: u8) -> Option<Value> {
        let mut ahead = *cursor;
        let value = self.binary(&mut ahead, precedence, 0)?;
        *cursor = ahead;
        Some(value)
    }

    fn binary(&self, cursor: &mut Cursor, least: u8, depth: usize) -> Option<Value> {
        let mut left = self.unary(cursor, depth)?;
        // A floating-point number stands alone.
        while !matches!(left, Value::Float(_)) {
            let mut ahead = *cursor;
            ahead.skip_blanks();
            let found = operator_at(ahead.rest()).filter(|(_, precedence)| *precedence >= least);
            let Some((operator, precedence)) = found else { break };
            ahead.at += operator.len();
            left = match (left, self.binary(&mut ahead, precedence + 1, depth + 1)?) {
                (Value::Integer(a), Value::Integer(b)) => {
                    apply(operator, a, b).map(Value::Integer).or(self.is_in_directive.then_some(Value::Address))?
                }
                (left, right) => without_number(&[left, right])?,
            };
            *cursor = ahead;
        }
        Some(left)
    }

    fn unary(&self, cursor: &mut Cursor, depth: usize) -> Option<Value> {
        if depth > MOST_DEPTH {
            return None;
        }
        match cursor.peek() {
            sign @ (b'-' | b'+' | b'~' | b'!') => {
                cursor.at += 1;
                let operand = self.unary(cursor, depth + 1)?;
                Some(match (sign, operand.with_float_as_bits()) {
                    (b'-', _)
                        if let Value::Float(number) = operand
                            && number.is_sign_positive() =>
                    {
                        Value::Float(-number)
                    }
                    (b'-', Value::Integer(number)) => Value::Integer(number.wrapping_neg()),
                    (b'~', Value::Integer(number)) => Value::Integer(!number),
                    (b'!', Value::Integer(number)) => Value::Integer(i64::from(number == 0)),
                    (_, value) => value,
                })
            }
            b'(' => self.enclosed(cursor, b')', depth),
            // At the start of an operand or a modifier's value, a bracket opens a list.
            b'[' if depth > 0 || self.is_in_directive => self.enclosed(cursor, b']', depth),
            b'\'' => character(cursor),
            b'"' => {
                let name = cursor.string().filter(|name| !name.is_empty())?;
                if cursor.byte() == b'@' {
                    self.relocated(name, &cursor.take_while(is_name_byte)[1..])
                } else {
                    self.named(name)
                }
            }
            b'0'..=b'9' => self.number(cursor),
            b'.' if cursor.rest().as_bytes().get(1).is_some_and(u8::is_ascii_digit) => self.number(cursor),
            _ => self.symbol(cursor, depth),
        }
    }

    fn enclosed(&self, cursor: &mut Cursor, end: u8, depth: usize) -> Option<Value> {
        cursor.at += 1;
        let inner = self.binary(cursor, 1, depth + 1)?;
        cursor.eat(end).then_some(inner.with_float_as_bits())
    }

    fn number(&self, cursor: &mut Cursor) -> Option<Value> {
        let start = cursor.at;
        Some(match number(cursor)? {
            Value::Address => self.scope.address(cursor.since(start)),
            value if self.is_in_directive => value.with_float_as_bits(),
            value => value,
        })
    }

    fn symbol(&self, cursor: &mut Cursor, depth: usize) -> Option<Value> {
        let name = cursor.name()?;
        if is_function(name) && cursor.eat(b'(') {
            let mut arguments = vec![self.binary(cursor, 1, depth + 1)?];
            while cursor.eat(b',') {
                arguments.push(self.binary(cursor, 1, depth + 1)?);
            }
            return cursor.eat(b')').then(|| call(name, &arguments, self.scope.gpu()))?;
        }
        self.named(name)
    }

    fn named(&self, name: &str) -> Option<Value> {
        match name.split_once('@') {
            Some((symbol, relocation)) => self.relocated(symbol, relocation),
            None => Some(if name == "." { Value::Address } else { self.scope.value(name) }),
        }
    }

    fn relocated(&self, symbol: &str, relocation: &str) -> Option<Value> {
        let is_known = RELOCATIONS.iter().any(|known| known.eq_ignore_ascii_case(relocation));
        (is_known || self.scope.gpu().is_none()).then(|| self.scope.address(symbol))
    }
}

/// What comes of values that are not all integers.
fn without_number(values: &[Value]) -> Option<Value> {
    if values.iter().any(|value| matches!(value, Value::Float(_))) {
        return None;
    }
    Some(if values.contains(&Value::Unknown) { Value::Unknown } else { Value::Address })
}

fn call(function: &str, arguments: &[Value], gpu: Option<GpuVersion>) -> Option<Value> {
    let numbers: Option<Vec<i64>> = arguments.iter().map(|argument| argument.integer()).collect();
    let Some(numbers) = numbers else { return without_number(arguments) };
    let number = match (function, &numbers[..]) {
        ("max", _) => numbers.iter().copied().max()?,
        ("or", _) => numbers.iter().fold(0, |all, number| all | number),
        ("alignto", &[number, step]) => (number as u64).checked_next_multiple_of(step as u64)? as i64,
        // Compilers write it only into comments, so it is left as a number that some later pass knows.
        ("occupancy", [_, _, _, _, _, _, _]) => return Some(Value::Address),
        _ => gpu?.call(function, &numbers)?,
    };
    Some(Value::Integer(number))
}

/// As in C, but a comparison that holds is -1, `>>` shifts in zeros, and there are two more operators.
fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "==" | "!=" | "<=" | ">=" | "<" | ">" => -apply_as_in_c(operator, a, b)?,
        "<>" => -i64::from(a != b),
        ">>" => (a as u64).wrapping_shr(b as u32) as i64,
        "!" => a | !b,
        _ => apply_as_in_c(operator, a, b)?,
    })
}

/// None for a division that has no result.
pub fn apply_as_in_c(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "||" => i64::from(a != 0 || b != 0),
        "&&" => i64::from(a != 0 && b != 0),
        "==" => i64::from(a == b),
        "!=" => i64::from(a != b),
        "<=" => i64::from(a <= b),
        ">=" => i64::from(a >= b),
        "<" => i64::from(a < b),
        ">" => i64::from(a > b),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    })
}

fn character(cursor: &mut Cursor) -> Option<Value> {
    let (length, value) = match cursor.rest().as_bytes() {
        [_, b'\\', b'n', b'\'', ..] => (4, b'\n'),
        [_, b'\\', b't', b'\'', ..] => (4, b'\t'),
        [_, b'\\', byte, b'\'', ..] => (4, *byte),
        [_, byte, b'\'', ..] => (3, *byte),
        _ => return None,
    };
    cursor.at += length;
    Some(Value::Integer(value.into()))
}

fn number(cursor: &mut Cursor) -> Option<Value> {
    let start = cursor.at;
    let word = cursor.take_while(is_name_byte);
    let integer = |digits: &str, radix| {
        let digits = digits.trim_end_matches(['u', 'U', 'l', 'L']);
        u64::from_str_radix(digits, radix).ok().map(|number| Value::Integer(number as i64))
    };
    match word.as_bytes() {
        [b'0', b'x' | b'X', ..] if word.contains(['p', 'P']) => {
            take_signed_exponent(cursor, word, ['p', 'P']);
            hexadecimal_float(&cursor.since(start)[2..]).map(Value::Float)
        }
        [b'0', b'x' | b'X', ..] => integer(&word[2..], 16),
        [b'0', b'b' | b'B', _, ..] => integer(&word[2..], 2),
        // A numbered label, before or after this line.
        [digits @ .., b'b' | b'f'] if digits.iter().all(u8::is_ascii_digit) => Some(Value::Address),
        bytes if bytes.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => {
            take_signed_exponent(cursor, word, ['e', 'E']);
            cursor.since(start).parse().ok().map(Value::Float)
        }
        [b'0', _, ..] => integer(word, 8),
        _ => integer(word, 10),
    }
}

/// A sign ends a word, but belongs to the number if it follows the exponent's letter.
fn take_signed_exponent(cursor: &mut Cursor, word: &str, letters: [char; 2]) {
    if word.ends_with(letters) && matches!(cursor.byte(), b'+' | b'-') {
        cursor.at += 1;
        cursor.take_while(|byte| byte.is_ascii_digit());
    }
}

/// Such as `1.8p1`, which is 3.
fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()? as f64;
    Some(mantissa / 16_f64.powf(fraction.len() as f64) * 2_f64.powi(exponent.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Option<Value> {
        let mut table = super::super::symbols::SymbolTable::default();
        table.set("base", 1, Value::Integer(4));
        table.set_label("loop", 0);
        let mut cursor = Cursor::new(text);
        read(&mut cursor, &table.at(2)).filter(|_| cursor.is_done())
    }

    #[test]
    fn integers_follow_the_assembler_s_precedence() {
        #[rustfmt::skip]
        let cases = [
            ("1 + 2 * 3", 7), ("1 + 2 << 3", 17), ("2 + 1 | 1", 3), ("-(base + 1)", -5), ("010", 8), ("0b101", 5),
            ("0xffffffffffffffff", -1), ("'a'", 97), ("1 < 2", -1), ("max(1, base, 2)", 4), ("~0 >> 60", 15),
            ("alignto(base + 1, 4)", 8), ("2 * [1 + 2]", 6),
        ];
        for (text, number) in cases {
            assert_eq!(value(text), Some(Value::Integer(number)), "{text}");
        }
    }

    #[test]
    fn other_values_keep_their_sort() {
        assert_eq!(value("-1.5e-1"), Some(Value::Float(-0.15)));
        assert_eq!(value("0x1.8p1"), Some(Value::Float(3.0)));
        assert_eq!(value("-0x.8P-1"), Some(Value::Float(-0.25)));
        assert_eq!(value("f@rel32@lo+4"), Some(Value::Address));
        assert_eq!(value("(loop - .) & 0xff"), Some(Value::Address));
        assert_eq!(value("loop + nowhere"), Some(Value::Unknown));
        for text in ["1 +", "1/0", "09", "0ah", "(1", "1 + 2.0", &"(".repeat(100_000)] {
            assert_eq!(value(text), None, "{text}");
        }
    }
}
