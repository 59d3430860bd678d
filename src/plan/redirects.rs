//! Collapses redirect rules to one hop each.

use super::Output;
use super::redirect_rules::{self, Rule, Rules};
use crate::load::{Content, Span};
use crate::problem::{Problem, did_you_mean};
use crate::site_path;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use std::collections::BTreeMap;
use url::Url;

pub const MOST_HOPS: usize = 1000;
const NO_PAGE: &str = "there is no page ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    Site { path: String, fragment: Option<String> },
    Web(Url),
}

/// Everything that one old path does. Each destination is final.
#[derive(Debug, Clone)]
pub struct Redirect {
    pub to: Destination,
    pub span: Option<Span>,
    /// Fragments that go elsewhere.
    pub fragments: BTreeMap<String, (Destination, Span)>,
}

impl Destination {
    /// As a URL on the page at `from`.
    pub fn link(&self, from: &str) -> String {
        match self {
            Self::Web(url) => url.to_string(),
            Self::Site { path, fragment: None } => site_path::link(from, path),
            Self::Site { path, fragment: Some(fragment) } => {
                format!("{}#{}", site_path::link(from, path), site_path::encode(fragment))
            }
        }
    }

    fn with_fragment(&self, fragment: Option<&str>) -> Self {
        let mut changed = self.clone();
        match &mut changed {
            Self::Site { fragment: own, .. } => *own = fragment.map(str::to_owned),
            Self::Web(url) => url.set_fragment(fragment),
        }
        changed
    }

    fn has_fragment(&self) -> bool {
        matches!(self, Self::Site { fragment: Some(_), .. })
            || matches!(self, Self::Web(url) if url.fragment().is_some())
    }
}

struct Map<'a> {
    live: &'a BTreeMap<String, Output>,
    rules: &'a Rules,
    /// The fragments that have rules, by path.
    fragments: IndexMap<&'a str, Vec<&'a str>>,
}

pub fn resolve(
    content: &Content,
    live: &BTreeMap<String, Output>,
    problems: &mut Vec<Problem>,
) -> Vec<(String, Redirect)> {
    let mut rules = redirect_rules::read(content, live, problems);
    // A page with rules for fragments alone goes where the first of them does.
    for ((path, _), rule) in rules.clone().into_iter().filter(|((_, fragment), _)| fragment.is_some()) {
        rules.entry((path, None)).or_insert(Rule { to: rule.to.with_fragment(None), span: rule.span });
    }
    let mut map = Map { live, rules: &rules, fragments: IndexMap::new() };
    for (path, fragment) in rules.keys() {
        map.fragments.entry(path).or_default().extend(fragment.as_deref());
    }
    let mut redirects = Vec::new();
    let mut faulty_lines = IndexSet::new();
    for ((path, _), rule) in rules.iter().filter(|((_, fragment), _)| fragment.is_none()) {
        match map.collapse(path, rule) {
            Ok(redirect) => redirects.push((path.clone(), redirect)),
            // One message a line is enough, though a wildcard may have many faults.
            Err(problem) if faulty_lines.insert(problem.span) => {
                problems.push(map.with_guess(*problem, faulty_lines.len()))
            }
            Err(_) => {}
        }
    }
    redirects
}

/// Whether all that is wrong with a line is that its destination does not exist.
pub fn is_dead_end(problem: &Problem) -> bool {
    problem.message.starts_with(NO_PAGE) || problem.message == redirect_rules::NO_MATCH
}

impl Map<'_> {
    fn collapse(&self, path: &str, rule: &Rule) -> Result<Redirect, Box<Problem>> {
        if self.live.contains_key(path) {
            let problem = Problem::new(rule.span, format!("{path} is a live page, and this redirect would hide it"));
            return Err(problem
                .advise("remove this line; to keep an old fragment, add it to the page's `anchors`")
                .into());
        }
        let (to, passed) = self.follow(path, None)?;
        let is_page = !matches!(&to, Destination::Site { path, .. } if !site_path::is_html(path));
        if is_page && !site_path::is_html(path) {
            let problem = Problem::new(rule.span, format!("{path} is no HTML page, so it cannot lead to one"));
            return Err(problem.advise("a data file can only be redirected to another, and becomes its copy").into());
        }
        let mut fragments = BTreeMap::new();
        for stop in passed {
            for fragment in self.fragments.get(stop.as_str()).into_iter().flatten() {
                let span = self.rules[&(stop.clone(), Some((*fragment).to_owned()))].span;
                let end = self.follow(path, Some(fragment))?.0;
                fragments.entry((*fragment).to_owned()).or_insert((end, span));
            }
        }
        Ok(Redirect { to, span: Some(rule.span), fragments })
    }

    /// The end of the chain, and the paths on it that a reader's own fragment would reach.
    fn follow(&self, start: &str, fragment: Option<&str>) -> Result<(Destination, Vec<String>), Box<Problem>> {
        let mut at = Destination::Site { path: start.to_owned(), fragment: fragment.map(str::to_owned) };
        let mut chain: IndexMap<redirect_rules::Source, Span> = IndexMap::new();
        while let Destination::Site { path, fragment } = &at
            && !self.live.contains_key(path)
        {
            let source = (path.clone(), fragment.clone());
            let own_rule = self.rules.get(&source);
            let Some(rule) = own_rule.or_else(|| self.rules.get(&(path.clone(), None))) else {
                let span = chain.last().map(|(_, span)| *span);
                return Err(Problem::new(span, format!("{NO_PAGE}{path}")).into());
            };
            if let Some(first) = chain.get_index_of(&source) {
                let circle = chain[first..].keys().chain([&source]).map(|(path, _)| path).take(10).join(" -> ");
                let problem =
                    Problem::new(chain[first..].values().min().copied(), format!("these redirects loop: {circle}"));
                return Err(problem.advise("point one of them at a live page").into());
            }
            if chain.len() == MOST_HOPS {
                return Err(Problem::new(
                    rule.span,
                    format!("a chain of redirects is longer than the limit of {MOST_HOPS}"),
                )
                .into());
            }
            // As with a 301, a reader's fragment is kept unless the destination has its own.
            let keeps_fragment = own_rule.is_none() && !rule.to.has_fragment();
            at = if keeps_fragment { rule.to.with_fragment(fragment.as_deref()) } else { rule.to.clone() };
            chain.insert(source, rule.span);
        }
        Ok((at, chain.into_keys().take_while(|(_, fragment)| fragment.is_none()).map(|(path, _)| path).collect()))
    }

    fn with_guess(&self, problem: Problem, number: usize) -> Problem {
        let missing = problem.message.strip_prefix(NO_PAGE).filter(|_| number <= 20);
        let guess = missing.and_then(|path| did_you_mean(path, self.live.keys().map(String::as_str)));
        problem.help(guess)
    }
}
