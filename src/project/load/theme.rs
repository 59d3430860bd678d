//! Tells when a file of the theme has changed since a project overrode it.

use super::files::{Files, ORIGINALS, THEME};
use super::{base, embedded};
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use itertools::Itertools;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

/// The theme as the project would have it without its overrides: the built-in one under those of its bases.
pub fn originals(files: &Files) -> Files {
    let of_bases = files.iter().map(|(name, bytes)| (base::split(name), bytes));
    let of_bases = of_bases.filter(|((depth, name), _)| *depth > 0 && name.starts_with(THEME));
    let nearest_last = of_bases.ordered_by_key(|((depth, _), _)| std::cmp::Reverse(*depth));
    let mut theme = embedded::default_theme();
    theme.extend(nearest_last.map(|((_, name), bytes)| (name.to_owned(), bytes.clone())));
    theme
}

/// A checkout may change the line ends.
fn fingerprint(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(&bytes.iter().copied().filter(|byte| *byte != b'\r').collect_vec()))
}

/// By the name of each override, the fingerprint of the original that it was made from.
fn recorded(text: &str) -> BTreeMap<&str, &str> {
    let lines = text.lines().filter_map(|line| line.trim().split_once(' '));
    lines.filter(|(_, name)| name.starts_with(THEME)).map(|(fingerprint, name)| (name, fingerprint)).collect()
}

/// The text of the record, with this as the original of an override.
pub fn with_original(text: &str, name: &str, original: &[u8]) -> String {
    let (fingerprint, mut entries) = (fingerprint(original), recorded(text));
    entries.insert(name, &fingerprint);
    entries.iter().map(|(name, fingerprint)| format!("{fingerprint} {name}\n")).collect()
}

pub(super) fn outdated_overrides(files: &Files) -> Vec<Problem> {
    let overrides = files.iter().filter(|(name, _)| name.starts_with(THEME)).collect_vec();
    if overrides.is_empty() {
        return Vec::new();
    }
    let text = files.get(ORIGINALS).map(|bytes| String::from_utf8_lossy(bytes)).unwrap_or_default();
    let (originals, recorded) = (originals(files), recorded(&text));
    let warning = |(name, bytes): (&String, &Vec<u8>)| {
        let original = fingerprint(originals.get(name)?);
        let message = match recorded.get(name.as_str()) {
            _ if fingerprint(bytes) == original => return None,
            Some(known) if *known == original => return None,
            Some(_) => format!("the original of {name} has changed since it was overridden"),
            None => format!("the original of {name} may have changed: {ORIGINALS} has no record of it"),
        };
        let short = name.strip_prefix(THEME)?;
        let help =
            format!("compare it with `isadoc theme {short} --print`, then run `isadoc theme {short} --reviewed`");
        Some(Problem::warning(None, message).help(help))
    };
    overrides.into_iter().filter_map(warning).collect()
}
