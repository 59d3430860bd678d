//! Reads a list of mnemonics: the first word of each line, where `#` starts a comment.

use super::files::MOST_FILE_BYTES;
use crate::text::file::read_limited;
use crate::text::style::printable;
use anyhow::{Result, ensure};
use std::path::Path;

pub fn read(path: &Path) -> Result<Vec<String>> {
    let (bytes, file) = (read_limited(path, MOST_FILE_BYTES)?, path.display());
    let (text, mut names) = (encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"), Vec::new());
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        let Some(word) = line.split('#').next().and_then(|code| code.split_whitespace().next()) else { continue };
        let is_name = word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.'));
        ensure!(is_name, "{file}:{number}: `{}` is not a mnemonic; write one on each line", printable(word));
        names.push(word.to_ascii_lowercase());
    }
    ensure!(!names.is_empty(), "{file} lists no mnemonic");
    Ok(names)
}
