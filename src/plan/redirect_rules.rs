//! Reads the lines of `redirects.toml` into rules, and spells out the wildcards.

use super::redirects::Destination;
use super::{Output, ledger};
use crate::load::{Content, Span};
use crate::problem::Problem;
use crate::site_path;
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};
use url::Url;

/// Wildcards that feed one another could otherwise fill the memory.
const MOST_RULES: usize = 500_000;
pub const NO_MATCH: &str = "this wildcard matches nothing";

/// A path, and the fragment if the rule is for one alone.
pub type Source = (String, Option<String>);

#[derive(Debug, Clone)]
pub struct Rule {
    pub to: Destination,
    pub span: Span,
}

pub type Rules = IndexMap<Source, Rule>;

pub fn read(content: &Content, live: &BTreeMap<String, Output>, problems: &mut Vec<Problem>) -> Rules {
    let mut rules = Rules::new();
    let mut wildcards = Vec::new();
    let Some(document) = &content.redirects else { return rules };
    for (from, to) in &document.value.redirects {
        let span = document.file.span(from.range());
        let parsed = source(from)
            .map_err(|fault| fault.at(span))
            .and_then(|from| Ok((from, destination(to).map_err(|fault| fault.at(document.file.span(to.range())))?)));
        match parsed {
            Err(problem) => problems.push(problem),
            Ok((from, to)) if from.0.contains('*') => wildcards.push((from, Rule { to, span })),
            Ok((_, Destination::Site { path, .. })) if path.contains('*') => {
                problems
                    .push(Problem::new(span, "only the right side has a `*`").advise("put one on the left side too"));
            }
            Ok((source, to)) => {
                if let Some(earlier) = rules.insert(source, Rule { to, span }) {
                    problems.push(
                        Problem::new(span, format!("`{}` has two redirects", **from))
                            .related(earlier.span, "the first one"),
                    );
                }
            }
        }
    }
    expand(content, live, &wildcards, &mut rules, problems);
    rules
}

/// Tells whether the left side of any line covers a path.
pub fn has_line(content: &Content) -> impl Fn(&str) -> bool {
    let written = content.redirects.iter().flat_map(|document| document.value.redirects.keys());
    let (patterns, paths): (BTreeSet<_>, BTreeSet<_>) =
        written.filter_map(|from| Some(source(from).ok()?.0)).partition(|path| path.contains('*'));
    move |path| paths.contains(path) || patterns.iter().any(|pattern| capture(pattern, path).is_some())
}

struct Fault(String, &'static str);

impl Fault {
    fn at(self, span: Span) -> Problem {
        Problem::new(span, self.0).advise(self.1)
    }
}

fn source(written: &str) -> Result<Source, Fault> {
    let (path, fragment) = site_path::split_fragment(written.trim());
    let mut path = site_path::decode(path.strip_prefix("./").unwrap_or(path)).into_owned();
    if path.is_empty() || path.ends_with('/') {
        path += "index.html";
    }
    if path.starts_with('/') {
        return Err(Fault(
            format!("`{written}` leaves the site: it starts at the server's root"),
            "write it from the site's root, with no leading `/` and none of the base URL's path",
        ));
    }
    if path.matches('*').count() > 1 || fragment.is_some_and(|fragment| fragment.contains('*')) {
        return Err(Fault(format!("`{written}` has a `*` too many"), "a side has at most one, in its path"));
    }
    if let Some(fault) = site_path::fault(&path.replace('*', "x")) {
        return Err(Fault(
            format!("`{written}` {fault}"),
            "write a path from the site's root, such as \"old/page.html\"",
        ));
    }
    // A server answers `old` with `old/index.html`.
    if !path[site_path::folder(&path).len()..].contains(['.', '*']) {
        path += "/index.html";
    }
    let fragment = fragment.filter(|fragment| !fragment.is_empty());
    Ok((path, fragment.map(|fragment| site_path::decode(fragment).into_owned())))
}

fn destination(written: &str) -> Result<Destination, Fault> {
    let neither = || {
        Fault(
            format!("`{written}` is neither a site path nor an http(s) URL"),
            "write \"page.html\" or \"https://example.org/page.html\"",
        )
    };
    match Url::parse(written) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Destination::Web(url)),
        Err(url::ParseError::RelativeUrlWithoutBase)
            if !written.trim().is_empty()
                && !written.trim().starts_with(['#', '\\'])
                && !written.trim().starts_with("//") =>
        {
            source(written).map(|(path, fragment)| Destination::Site { path, fragment })
        }
        _ => Err(neither()),
    }
}

/// What the `*` of a pattern stands for in a path.
fn capture<'a>(pattern: &str, path: &'a str) -> Option<&'a str> {
    let (before, after) = pattern.split_once('*')?;
    path.strip_prefix(before)?.strip_suffix(after)
}

/// A wildcard stands for each page or redirect that its right side matches. With no `*` in a site
/// path on the right, it stands for each recorded URL that its left side matches and that is gone.
fn expand(
    content: &Content,
    live: &BTreeMap<String, Output>,
    wildcards: &[(Source, Rule)],
    rules: &mut Rules,
    problems: &mut Vec<Problem>,
) {
    let published = live.iter().filter(|(_, output)| output.is_published()).map(|(path, _)| path);
    // Each path with the wildcards that made it, none of which may apply to it again.
    let mut paths: Vec<(String, Vec<usize>)> =
        published.chain(rules.keys().map(|(path, _)| path)).map(|path| (path.clone(), Vec::new())).collect();
    let mut has_matched = vec![false; wildcards.len()];
    let mut add = |index: usize, captured: &str, rules: &mut Rules| {
        let ((pattern, fragment), rule) = &wildcards[index];
        let to = match &rule.to {
            Destination::Site { path, fragment } => {
                Destination::Site { path: path.replace('*', captured), fragment: fragment.clone() }
            }
            Destination::Web(url) => {
                let filled = Url::parse(&url.as_str().replacen('*', &site_path::encode(captured), 1));
                Destination::Web(filled.unwrap_or_else(|_| url.clone()))
            }
        };
        has_matched[index] = true;
        let source = (pattern.replace('*', captured), fragment.clone());
        // A line for one path comes before a wildcard, and an earlier wildcard before a later one.
        let is_new = !rules.contains_key(&source);
        is_new.then(|| {
            rules.insert(source.clone(), Rule { to, span: rule.span });
            source.0
        })
    };
    let right_side = |index: usize| match &wildcards[index].1.to {
        Destination::Site { path, .. } if path.contains('*') => Some(path.as_str()),
        _ => None,
    };
    let mut follow = |paths: &mut Vec<(String, Vec<usize>)>, rules: &mut Rules, from_ledger: bool| {
        let gone = ledger::recorded(content).filter(|(path, _)| from_ledger && !live.contains_key(path.as_ref()));
        for (path, _) in gone {
            for index in (0..wildcards.len()).filter(|&index| right_side(index).is_none()) {
                let captured = capture(&wildcards[index].0.0, &path);
                paths.extend(captured.and_then(|captured| add(index, captured, rules)).map(|path| (path, vec![index])));
            }
        }
        while let Some((path, made_by)) = paths.pop().filter(|_| rules.len() <= MOST_RULES) {
            for index in (0..wildcards.len()).filter(|index| !made_by.contains(index)) {
                let captured = right_side(index).and_then(|pattern| capture(pattern, &path));
                let made = captured.and_then(|captured| add(index, captured, rules));
                paths.extend(made.map(|path| (path, [&made_by[..], &[index]].concat())));
            }
        }
    };
    follow(&mut paths, rules, false);
    follow(&mut paths, rules, true);
    if let Some((_, last)) = rules.last().filter(|_| rules.len() > MOST_RULES) {
        problems.push(Problem::new(last.span, format!("there are more redirects than the limit of {MOST_RULES}")));
        return rules.clear();
    }
    for (index, (_, rule)) in wildcards.iter().enumerate().filter(|(index, _)| !has_matched[*index]) {
        let help = match right_side(index) {
            Some(pattern) => format!("no page or redirect matches `{pattern}`"),
            None => "with no `*` in a site path on the right, the left side must match a URL in urls.lock that is gone"
                .to_owned(),
        };
        problems.push(Problem::new(rule.span, NO_MATCH).help(help));
    }
}
