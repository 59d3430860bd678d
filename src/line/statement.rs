//! Tells what a line holds after its labels, and gives the verdict on one that holds an instruction.

use super::cursor::{Cursor, is_name_byte};
use super::judge::Judge;
use super::symbols::Symbols;
use super::verdict::{Fault, Match, Refusal, Verdict};
use std::borrow::Cow;

/// How a line starts, each with the place after that.
pub enum LineHead<'a> {
    Assignment(&'a str, Cursor<'a>),
    Directive(&'a str, Cursor<'a>),
    Preprocessor(Cursor<'a>),
    Instruction { start: usize },
    Nothing,
}

/// An instruction, or a call of a macro.
#[derive(Debug)]
pub struct Statement<'a> {
    /// From 1.
    pub line: usize,
    /// Without labels and comments.
    pub text: Cow<'a, str>,
    pub(super) symbols: Symbols<'a>,
    /// Whether it stands under a condition that a symbol or a macro hides.
    is_conditional: bool,
}

impl<'a> LineHead<'a> {
    pub fn read(line: &'a str, mut on_label: impl FnMut(&'a str)) -> Self {
        let mut cursor = Cursor::new(line);
        let word = loop {
            cursor.skip_blanks();
            let mut ahead = cursor;
            let word = ahead.take_while(|byte| is_name_byte(byte) || byte == b'\\');
            if word.is_empty() || ahead.peek() != b':' || ahead.rest().starts_with("::") {
                break word;
            }
            on_label(word);
            cursor.at = ahead.at + 1;
        };
        let start = cursor.at;
        cursor.at += word.len();
        if !word.is_empty() && cursor.eat(b'=') {
            Self::Assignment(word, cursor)
        } else if word.starts_with('.') {
            Self::Directive(word, cursor)
        } else if word.is_empty() && cursor.eat(b'#') {
            Self::Preprocessor(cursor)
        } else if start < line.len() && !is_listing_heading(line, word, cursor) {
            Self::Instruction { start }
        } else {
            Self::Nothing
        }
    }
}

impl<'a> Statement<'a> {
    /// Nothing if the line holds no instruction.
    pub(super) fn new(number: usize, line: Cow<'a, str>, symbols: Symbols<'a>, is_conditional: bool) -> Option<Self> {
        let LineHead::Instruction { start } = LineHead::read(&line, |_| ()) else { return None };
        let text = match line {
            Cow::Borrowed(line) => Cow::Borrowed(&line[start..]),
            Cow::Owned(line) => Cow::Owned(line[start..].to_owned()),
        };
        Some(Self { line: number, text, symbols, is_conditional })
    }

    /// What a line that is not judged matches, as far as can be told.
    pub fn likely_forms<'s>(&'s self, judge: &'s Judge) -> Vec<Match<'s>> {
        judge.matches(&self.text, &self.symbols).unwrap_or_default()
    }

    pub fn verdict<'s>(&'s self, judge: &'s Judge) -> Verdict<'s> {
        match judge.judge_with(&self.text, &self.symbols) {
            // It may be there for another GPU.
            Verdict::Illegal(_) if self.is_conditional => Verdict::NotJudged(".if"),
            Verdict::Illegal(Refusal { fault: Fault::Mnemonic, text, .. })
                if self.symbols.table.has_includes && !judge.is_mnemonic_anywhere(text) =>
            {
                Verdict::NotJudged(text)
            }
            verdict => verdict,
        }
    }
}

/// What a disassembler prints between instructions: the file's format, a section, or `0010 <name>:`.
fn is_listing_heading(line: &str, first_word: &str, after_it: Cursor) -> bool {
    let may_name_file = first_word == "file" || !after_it.byte().is_ascii_whitespace();
    line.ends_with(':') && (line.ends_with(">:") || line.starts_with("Disassembly of "))
        || may_name_file && line.contains("file format ")
}
