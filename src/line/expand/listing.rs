//! Finds the assembly in what `llvm-objdump -dr`, rocgdb and Compiler Explorer print.

use crate::line::cursor::{Cursor, is_name_byte};
use memchr::memmem;
use std::borrow::Cow;

#[derive(Debug)]
pub struct Listing {
    /// In the debugger's dump, a line without an address is source code.
    is_in_dump: bool,
    may_have_demangled_names: bool,
}

impl Listing {
    pub fn new(text: &str) -> Self {
        let has = |ending: &[u8]| memmem::find(text.as_bytes(), ending).is_some();
        Self { is_in_dump: false, may_have_demangled_names: has(b")@") || has(b").") || has(b" const@") }
    }

    /// What a statement holds for the assembler, if anything.
    pub fn assembly<'a>(&mut self, line: Cow<'a, str>) -> Option<Cow<'a, str>> {
        // Nearly every line of a program passes here, and these few bytes tell it from a listing's.
        let is_plain = line.starts_with(|first: char| first.is_ascii_lowercase() || first == '.')
            && !line.ends_with(':')
            && !line.ends_with("-amdgpu")
            && line != "...";
        let line = match line {
            line if is_plain && !self.is_in_dump => line,
            Cow::Borrowed(line) => self.without_listing(line)?.into(),
            Cow::Owned(line) => self.without_listing(&line)?.to_owned().into(),
        };
        Some(if self.may_have_demangled_names { with_plain_names(line) } else { line })
    }

    fn without_listing<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        if let Some(instruction) = after_address(line) {
            return Some(instruction);
        }
        let was_in_dump = self.is_in_dump;
        self.is_in_dump = line.starts_with("Dump of assembler code") || was_in_dump && line != "End of assembler dump.";
        (!was_in_dump && !self.is_in_dump && !is_heading(line) && !is_relocation(line)).then_some(line)
    }
}

/// The instruction of `=> 0x7f00 <name+8>:`, after any bytes and before the debugger's own comment.
fn after_address(line: &str) -> Option<&str> {
    let digits = line.trim_start_matches("=>").trim_start().strip_prefix("0x")?;
    let rest = digits.trim_start_matches(|digit: char| digit.is_ascii_hexdigit());
    let rest = if rest.trim_start().starts_with('<') { rest.split_once(">:")?.1 } else { rest.strip_prefix(':')? };
    let mut cursor = Cursor::new(rest.split_once(" #").map_or(rest, |(instruction, _)| instruction));
    loop {
        cursor.skip_blanks();
        let instruction = cursor.rest();
        let word = cursor.take_while(|byte| !byte.is_ascii_whitespace());
        if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Some(instruction.trim_end());
        }
    }
}

fn is_heading(line: &str) -> bool {
    let names_function = [">:", "):", ") const:"].iter().any(|ending| line.ends_with(ending)) && !line.contains('\\');
    let names_format = line.contains("file format ") && line.ends_with("-amdgpu");
    let is_prompt = line.starts_with("(gdb)") || line.starts_with("(rocgdb)");
    names_function || names_format || is_prompt || line.starts_with("Disassembly of section ") || line == "..."
}

/// `0000000000000008:  R_AMDGPU_REL32_LO  table+0x4`
fn is_relocation(line: &str) -> bool {
    let after_digits = line.trim_start_matches(|digit: char| digit.is_ascii_hexdigit());
    after_digits.strip_prefix(':').is_some_and(|rest| rest.trim_start().starts_with("R_AMDGPU_"))
}

/// Makes a symbol of each `scale(float*, int)` that stands before `@rel32` or `.num_vgpr`.
fn with_plain_names(line: Cow<'_, str>) -> Cow<'_, str> {
    if !line.contains(')') || line.contains(['"', '\\']) {
        return line;
    }
    let mut bytes = line.as_bytes().to_vec();
    let first_word = line.find(char::is_whitespace).map_or(line.len(), |end| end + 1);
    let mut end = line.len();
    while end > first_word {
        end -= 1;
        let before = bytes[first_word..end].strip_suffix(b" const").unwrap_or(&bytes[first_word..end]);
        if matches!(bytes[end], b'@' | b'.') && before.ends_with(b")") {
            let start = first_word + name_start(before);
            let start = start + bytes[start..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
            bytes[start.min(end)..end].iter_mut().filter(|byte| !is_name_byte(**byte)).for_each(|byte| *byte = b'_');
            end = start.min(end);
        }
    }
    String::from_utf8(bytes).map_or(line, Cow::Owned)
}

/// Where the signature starts that a text ends in: after the comma, bracket or plus that is outside it.
fn name_start(text: &[u8]) -> usize {
    let mut depth = 0_usize;
    let is_outside = |byte: &u8| {
        let is_outside = depth == 0 && matches!(byte, b',' | b'(' | b'+' | b'=');
        depth =
            (depth + usize::from(matches!(byte, b')' | b'>'))).saturating_sub(usize::from(matches!(byte, b'(' | b'<')));
        is_outside
    };
    text.iter().rposition(is_outside).map_or(0, |at| at + 1)
}
