//! Reads `.file`, `.loc` and `.loc_intermediate`, which end with no semicolon.

use super::constants;
use super::module::Step;
use super::scanner::Scan;
use crate::asm::source_fault::SourceFault::Expected;
use crate::text::cursor::Cursor;

fn numbers(cursor: &mut Cursor, count: usize) -> bool {
    (0..count).all(|_| constants::count(cursor).is_some())
}

/// A time and a size may follow the name.
pub fn file(cursor: &mut Cursor) -> Step {
    let mut is_right = numbers(cursor, 1) && cursor.eat(b'"');
    cursor.take_while(|byte| is_right && !b"\"\n".contains(&byte));
    is_right = is_right && cursor.eat(b'"');
    while is_right && cursor.eat(b',') {
        is_right = numbers(cursor, 1);
    }
    let is_ended = cursor.clone().peek() != b'"';
    (is_right && is_ended).then_some(()).ok_or(Expected("a number and one name, as in `.file 1 \"a.cu\"`"))
}

pub fn location(cursor: &mut Cursor) -> Step {
    let mut is_right = numbers(cursor, 3);
    while is_right && cursor.eat(b',') {
        is_right = match cursor.identifier() {
            Some("function_name") => {
                cursor.identifier().or_else(|| cursor.dotted()).is_some() && (!cursor.eat(b'+') || numbers(cursor, 1))
            }
            Some("inlined_at") => numbers(cursor, 3),
            _ => false,
        };
    }
    is_right.then_some(()).ok_or(Expected("a file, a line and a column, as in `.loc 1 20 5`"))
}

pub fn intermediate_location(cursor: &mut Cursor) -> Step {
    numbers(cursor, 3).then_some(()).ok_or(Expected("a file, a line and a column, as in `.loc_intermediate 1 20 5`"))
}
