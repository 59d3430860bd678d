//! `urls.lock`: every URL ever published, one a line, and the user's comments on them.

use super::conflicts;
use super::content::Content;
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use crate::text::site_path;
use crate::text::source::{FileId, Span, lines_with_ranges};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Each recorded path with its line, in the file's order.
pub type Recorded = IndexMap<String, Span, FxBuildHasher>;

/// A comment that `updated` drops.
const STRUCK_OUT: &str = "# (left from a merge conflict)";

/// This line stands for every URL of the base's ledger, until `updated` writes them out.
pub const AS_IN_BASE: &str = "base:urls.lock";

/// Starts a line with a URL of the starter's made-up site. Nothing guards it, and `updated` drops the line.
const EXAMPLE: &str = "example:";

/// The project's ledger, and those that it stands for.
fn files(content: &Content) -> Vec<FileId> {
    let stands_for_base = |&file: &FileId| {
        !content.base_ledgers.is_empty() && content.sources.text(file).lines().any(|line| line.trim() == AS_IN_BASE)
    };
    let Some(ledger) = &content.ledger else { return Vec::new() };
    let nearest_first = [ledger].into_iter().chain(content.base_ledgers.iter().rev());
    nearest_first.copied().take_while_inclusive(stands_for_base).collect()
}

fn text(content: &Content) -> &str {
    content.ledger.map_or("", |file| content.sources.text(file))
}

fn is_url(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#') && line != AS_IN_BASE && !line.starts_with(EXAMPLE)
}

/// The paths in the text of a ledger.
pub fn urls(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    text.lines().map(str::trim).filter(|line| is_url(line)).map(site_path::decode)
}

/// The ledger of the starter, whose URLs nobody has published.
pub fn of_examples<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    let lines = paths.ordered().map(|path| format!("{EXAMPLE}{}\n", site_path::encode(path))).join("");
    format!("# The published URLs. `isadoc lock` adds today's, and drops lines that start with `{EXAMPLE}`.\n{lines}")
}

pub fn has_examples(text: &str) -> bool {
    text.lines().any(|line| line.trim().starts_with(EXAMPLE))
}

/// The made-up URLs, which need no recording.
pub fn examples(content: &Content) -> FxHashSet<Cow<'_, str>> {
    text(content).lines().filter_map(|line| line.trim().strip_prefix(EXAMPLE)).map(site_path::decode).collect()
}

pub fn read(content: &Content, problems: &mut Vec<Problem>) -> Recorded {
    let mut recorded = Recorded::default();
    files(content).into_iter().for_each(|file| read_file(content, file, &mut recorded, problems));
    recorded
}

fn read_file(content: &Content, file: FileId, recorded: &mut Recorded, problems: &mut Vec<Problem>) {
    for (line, range) in lines_with_ranges(content.sources.text(file)) {
        let (line, span) = (line.trim(), file.span(range));
        if conflicts::marker(line.as_bytes()).is_some() {
            let problem = Problem::new(span, format!("`{line}` is left from a merge conflict"));
            problems.push(problem.advise("run `isadoc lock`, which keeps both sides"));
        } else if is_url(line) {
            let path = site_path::decode(line);
            let help = "each line is a path from the site's root";
            match site_path::fault(&path) {
                Some(fault) => problems.push(Problem::new(span, format!("`{path}` {fault}")).advise(help)),
                None => drop(recorded.entry(path.into_owned()).or_insert(span)),
            }
        }
    }
}

/// The file with both sides of each merge conflict. The lines that go are only struck out, so that
/// messages still give the right line numbers.
pub fn with_both_sides(bytes: &[u8]) -> Vec<u8> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut lines = bytes.split(|byte| *byte == b'\n').collect_vec();
    let mut base_start = None;
    for index in 0..lines.len() {
        let Some(sign) = conflicts::marker(lines[index]) else { continue };
        // `diff3` also shows the common ancestor. A URL that is only there was given up by both sides.
        let start = base_start.filter(|_| sign == b'=').unwrap_or(index);
        lines[start..=index].fill(STRUCK_OUT.as_bytes());
        base_start = (sign == b'|').then_some(index);
    }
    lines.join(&b'\n')
}

/// Today's URLs that are not in the ledger.
pub fn unrecorded<'a>(content: &Content, published: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let recorded: FxHashSet<Cow<str>> =
        files(content).into_iter().flat_map(|file| urls(content.sources.text(file))).collect();
    published.filter(|path| !recorded.contains(*path)).collect()
}

/// The ledger with today's URLs added. A comment stays above the URL that follows it, except that
/// those at the top and at the end of the file stay there.
pub fn updated<'a>(content: &Content, published: impl Iterator<Item = &'a str>) -> String {
    let mut header = None;
    let mut comments: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut block = String::new();
    let is_dropped = |line: &str| line == STRUCK_OUT || line.trim() == AS_IN_BASE || line.trim().starts_with(EXAMPLE);
    for line in text(content).lines().filter(|line| !is_dropped(line)) {
        if !is_url(line.trim()) {
            block.extend([line, "\n"]);
            continue;
        }
        let mut above = std::mem::take(&mut block);
        // A blank line ends the header, and what follows it is about the first URL.
        header.get_or_insert_with(|| {
            let end = above.trim_start().rfind("\n\n").map_or(0, |blank| above.trim_start().len() - blank - 2);
            above.drain(..above.len() - end).collect::<String>()
        });
        comments.entry(site_path::encode(&site_path::decode(line.trim())).into_owned()).or_default().push(above);
    }
    for path in published {
        comments.entry(site_path::encode(path).into_owned()).or_default();
    }
    let header = header.unwrap_or_else(|| std::mem::take(&mut block));
    // After a merge, both sides may have the same comment.
    let is_new = |block: &&String| !block.trim().is_empty() && block.trim() != header.trim();
    let mut text = if header.trim().is_empty() { String::new() } else { header.clone() };
    for (url, blocks) in &comments {
        text.extend(blocks.iter().filter(is_new).unique_by(|block| block.trim()).map(String::as_str));
        text.extend([url, "\n"]);
    }
    if block.trim().is_empty() { text } else { text + &block }
}
