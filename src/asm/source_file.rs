//! Reads a file of assembly, and turns away what is none.

use anyhow::{Result, bail, ensure};
use std::io::Read;
use std::path::Path;

const MOST_BYTES: u64 = 1 << 30;
const HIGH_LEVEL_EXTENSIONS: [&str; 11] = ["c", "cc", "cpp", "cxx", "cu", "hip", "cl", "h", "hpp", "ll", "bc"];

pub const COMPILE_FIRST: &str =
    "this is source for a compiler; pass the assembly that `clang -S` or `hipcc -S --cuda-device-only` writes";

/// `-` is standard input.
pub fn read(path: &Path) -> Result<String> {
    if path == Path::new("-") {
        return text_of(std::io::stdin(), 0);
    }
    let extension = path.extension().unwrap_or_default();
    let file = std::fs::File::open(path)?;
    ensure!(!HIGH_LEVEL_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)), COMPILE_FIRST);
    text_of(&file, file.metadata()?.len())
}

/// A file that `.include` names may have any extension.
pub fn read_included(path: &Path) -> Result<String> {
    let file = std::fs::File::open(path)?;
    text_of(&file, file.metadata()?.len())
}

fn text_of(source: impl Read, expected_bytes: u64) -> Result<String> {
    let too_large = || format!("it is larger than {} GiB", MOST_BYTES >> 30);
    ensure!(expected_bytes <= MOST_BYTES, too_large());
    let mut bytes = Vec::with_capacity(expected_bytes as usize + 1);
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, too_large());
    if [&b"\x7fELF"[..], b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"!<arch>"].iter().any(|magic| bytes.starts_with(magic))
    {
        bail!("this is a code object; pass what `llvm-objdump -d` prints for it");
    }
    // Nearly every file is plain UTF-8 already, and a large one is not worth copying.
    let text = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        other => {
            encoding_rs::UTF_8.decode(&other.map_or_else(|error| error.into_bytes(), String::into_bytes)).0.into_owned()
        }
    };
    ensure!(!text.bytes().take(1024).any(|byte| byte == 0), "it is not text in UTF-8, since it has NUL bytes");
    Ok(text)
}
