//! Takes the comments out of assembly: `;` and `//` to the end of the line, and `/* */`.

use memchr::memchr2;
use std::borrow::Cow;

/// Gives each line of a text without its comments and outer blanks.
#[derive(Debug, Clone)]
pub struct Lines<'a> {
    rest: &'a str,
    is_in_block: bool,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.strip_prefix('\u{feff}').unwrap_or(text), is_in_block: false }
    }

    fn without_comments(&mut self, mut rest: &'a str) -> Cow<'a, str> {
        let mut kept = Cow::Borrowed("");
        loop {
            if self.is_in_block {
                let Some((_, after)) = rest.split_once("*/") else { return kept };
                rest = after;
            }
            let (code, after) = rest.split_at(comment_start(rest));
            kept = if kept.is_empty() {
                code.trim().into()
            } else {
                format!("{kept} {}", code.trim()).trim_end().to_owned().into()
            };
            self.is_in_block = after.starts_with("/*");
            if !self.is_in_block {
                return kept;
            }
            rest = &after[2..];
        }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = Some(self.rest.as_bytes()).filter(|bytes| !bytes.is_empty())?;
        let (line, after) = self.rest.split_at(memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()));
        self.rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default();
        Some(self.without_comments(line))
    }
}

/// The length of the line if it has none.
fn comment_start(line: &str) -> usize {
    let bytes = line.as_bytes();
    if memchr2(b';', b'/', bytes).is_none() {
        return line.len();
    }
    let (mut at, mut is_quoted) = (0, false);
    while let Some(ahead) =
        bytes.get(at..).and_then(|rest| rest.iter().position(|byte| matches!(byte, b';' | b'/' | b'"' | b'\\' | b'\'')))
    {
        at += ahead;
        match bytes[at..] {
            [b'\\', ..] if is_quoted => at += 1,
            [b'"', ..] => is_quoted = !is_quoted,
            _ if is_quoted => {}
            [b'\'', _, b'\'', ..] => at += 2,
            [b';', ..] | [b'/', b'/' | b'*', ..] => return at,
            _ => {}
        }
        at += 1;
    }
    line.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_go_and_strings_stay() {
        let text = "\u{feff}a ; b\r\nc /* d */ e // f\n/* g\nh */ i\n.ascii \"/*;\" ; j\nk ';'";
        assert_eq!(super::Lines::new(text).collect::<Vec<_>>(), ["a", "c e", "", "i", ".ascii \"/*;\"", "k ';'"]);
    }
}
