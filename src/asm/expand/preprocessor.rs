//! Tells the lines of the C preprocessor from comments. To the assembler, any line that starts with `#` is a comment.

use crate::text::cursor::{Cursor, is_name_byte};

#[derive(Debug, PartialEq)]
pub enum PreprocessorLine {
    If,
    EndIf,
    /// `#include`, `#define` and their like.
    Other,
}

impl PreprocessorLine {
    /// After a blank, as in `# if it is odd, add one`, the word counts only if no sentence follows.
    pub fn read(line: &str) -> Option<Self> {
        let mut cursor = Cursor::new(line.strip_prefix('#')?);
        let may_be_sentence = cursor.byte().is_ascii_whitespace();
        cursor.skip_blanks();
        let word = cursor.take_while(is_name_byte);
        let is_prose = |(name, _): (&str, u8)| name != "defined" && name.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_argument = match word {
            "include" => matches!(cursor.peek(), b'"' | b'<'),
            "else" | "endif" => cursor.is_done(),
            _ => word != "error" && cursor.names().next().is_some() && !cursor.names().any(is_prose),
        };
        match word {
            _ if may_be_sentence && !is_argument => None,
            "if" | "ifdef" | "ifndef" => Some(Self::If),
            "endif" => Some(Self::EndIf),
            "include" | "define" | "undef" | "else" | "elif" | "error" => Some(Self::Other),
            _ => None,
        }
    }
}

/// `# 12 "kernel.S"`, which the preprocessor leaves to say where the next line came from.
pub fn line_marker(line: &str) -> Option<(u32, &str)> {
    let mut cursor = Cursor::new(line.strip_prefix("# ")?);
    let number = cursor.take_while(|byte| byte.is_ascii_digit()).parse().ok()?;
    cursor.skip_blanks();
    Some((number, cursor.string()?))
}
