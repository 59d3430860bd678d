//! What makes a page a redirect: a `meta` refresh, and a script that takes the fragment along.

use regex::bytes::RegexSet;
use std::sync::LazyLock;

/// The seconds and the URL of `0; url='page.html'`, by the HTML standard's "shared declarative refresh
/// steps". An empty URL stands for the page itself.
pub fn parse(content: &str) -> Option<(u32, &str)> {
    let content = content.trim_ascii_start();
    let rest = content.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_separator = |c: char| c.is_ascii_whitespace() || c == ';' || c == ',';
    if rest.len() == content.len() || !rest.chars().next().is_none_or(is_separator) {
        return None;
    }
    let digits = content.bytes().take_while(u8::is_ascii_digit);
    let seconds = digits.fold(0u32, |sum, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')));
    let rest = rest.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let named = rest.split_once('=').filter(|(word, _)| word.trim_ascii_end().eq_ignore_ascii_case("url"));
    let url = named.map_or(rest, |(_, url)| url.trim_ascii_start());
    match url.chars().next() {
        Some(quote @ ('\'' | '"')) => Some((seconds, url[1..].split(quote).next()?)),
        _ => Some((seconds, url)),
    }
}

/// Scripts are not run. One that reads the fragment and goes elsewhere is taken to carry it there.
pub fn carries_fragment(script: &[u8]) -> bool {
    static SIGNS: LazyLock<RegexSet> = LazyLock::new(|| {
        let reads = r"(?-u)\bhash\b|\blocation\.href\.";
        let leaves = r"(?-u)\blocation(\.href|\.pathname)?\s*=[^=]|\blocation\s*\.(replace|assign)\s*\(";
        RegexSet::new([reads, leaves]).expect("valid patterns")
    });
    SIGNS.matches(script).matched_all()
}
