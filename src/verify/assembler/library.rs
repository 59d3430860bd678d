//! Finds the list of mnemonics that `llvm-mc` or its LLVM library holds. No option prints it.

use crate::text::order::Ordered;
use itertools::Itertools;
use lddtree::DependencyAnalyzer;
use std::path::{Path, PathBuf};

/// How many known mnemonics make a run of names the assembler's table.
const LEAST_KNOWN_IN_TABLE: usize = 10;

pub fn mnemonics(assembler: &Path, is_known: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let program = which::which(assembler).ok()?.canonicalize().ok()?;
    let mut programs = with_libraries(program).filter_map(|path| std::fs::read(path).ok());
    programs.find_map(|program| mnemonic_table(&program, &is_known))
}

/// `llvm-mc`, and the shared libraries of LLVM that it loads.
fn with_libraries(program: PathBuf) -> impl Iterator<Item = PathBuf> {
    let libraries = DependencyAnalyzer::default().analyze(&program).into_iter().flat_map(|tree| tree.libraries);
    let libraries = libraries.filter(|(name, _)| name.contains("LLVM")).filter_map(|(_, library)| library.realpath);
    [program].into_iter().chain(libraries.ordered())
}

/// LLVM keeps the instructions of all GPUs in one string, each name after a byte with its length.
fn mnemonic_table(program: &[u8], is_known: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let name_at = |at: usize| {
        let name = program.get(at + 1..at + 1 + usize::from(*program.get(at)?))?;
        let is_name = name.first()?.is_ascii_lowercase()
            && name.iter().all(|&byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
        is_name.then(|| std::str::from_utf8(name).ok())?
    };
    let mut runs = (0..program.len())
        .filter(|&at| name_at(at).is_some_and(&is_known))
        .map(|mut at| std::iter::from_fn(|| name_at(at).inspect(|name| at += 1 + name.len())).collect_vec());
    let table = runs.find(|run| run.iter().filter(|name| is_known(name)).count() >= LEAST_KNOWN_IN_TABLE)?;
    Some(table.into_iter().map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_the_run_of_names_with_enough_known_ones() {
        let entry = |name: &str| [&[name.len() as u8], name.as_bytes()].concat();
        let names = (0..LEAST_KNOWN_IN_TABLE).map(|n| format!("s_old{n}")).chain(["tensor_new".into()]).collect_vec();
        let table = names.iter().flat_map(|name| entry(name)).collect_vec();
        let program = [b"\x7fELF\xff", &entry("s_old0")[..], b"\0", &table, b"\0\x05other\x09cut"].concat();
        assert_eq!(mnemonic_table(&program, |name| name.starts_with("s_old")), Some(names));
        assert_eq!(mnemonic_table(&program, |name| name == "s_old0"), None);
    }
}
