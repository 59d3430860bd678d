//! Finds what a merge conflict leaves behind, in files whose syntax would let it pass.

use crate::text::problem::Problem;
use crate::text::source::{Span, line_at};
use std::ops::Range;

const HELP: &str = "resolve the conflict, and remove the markers";

/// The lines that open or close a conflict. The `=======` between them is also valid Markdown.
pub fn merge_markers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = text.match_indices("<<<<<<<").chain(text.match_indices(">>>>>>>")).map(|(start, _)| start);
    let lines = starts.filter(|&start| start == 0 || text[..start].ends_with('\n'));
    let lines = lines.map(|start| start..text[start..].find('\n').map_or(text.len(), |length| start + length));
    lines.filter(|line| text[line.start + 7..line.end].chars().next().is_none_or(char::is_whitespace))
}

/// The line that opens a conflict, if one is opened and closed.
pub fn first_conflict(text: &str) -> Option<Range<usize>> {
    let markers: Vec<_> = merge_markers(text).collect();
    let starts_with = |marker: &&Range<usize>, sign: char| text[marker.start..].starts_with(sign);
    markers
        .iter()
        .find(|marker| starts_with(marker, '>'))
        .and(markers.iter().find(|marker| starts_with(marker, '<')))
        .cloned()
}

pub fn merge_conflict(span: Span) -> Problem {
    Problem::new(span, "this line is left from a merge conflict").advise(HELP)
}

pub fn conflict_in_asset(name: &str, bytes: &[u8]) -> Option<Problem> {
    let marker = first_conflict(std::str::from_utf8(bytes).ok()?)?;
    Some(
        Problem::new(None, format!("{name}:{} is left from a merge conflict", line_at(bytes, marker.start)))
            .advise(HELP),
    )
}
