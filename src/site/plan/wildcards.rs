//! Spells out the lines of `redirects.toml` as one rule for each old path.
//!
//! A wildcard also covers the redirects that other wildcards make, which is how renames chain. The
//! exception is a mirror, a line such as `"latest/*" = "*"` whose right side matches its own left
//! side. Mirrors of one another would make every order of their names, so a path passes only one.

use super::output::{Destination, Outputs, published};
use super::pattern_index::{Pattern, PatternIndex};
use super::redirect_rules::{RedirectLine, Source};
use crate::project::load::ledger::Recorded;
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use crate::text::site_path;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::iter::successors;
use url::Url;

const MOST_RULES: usize = 500_000;
/// Wildcards that overlap cost time without making rules.
const MOST_MATCHES: usize = 5_000_000;

#[derive(Debug, Clone)]
pub struct Rule {
    pub to: Destination,
    /// The index of the line that makes it.
    pub line: usize,
}

pub type Rules = IndexMap<Source, Rule, FxBuildHasher>;

/// A path that a right side may match, and how it came to be.
#[derive(Clone, Copy, Default)]
struct Origin {
    /// The wildcard that made it, and the index of the path that this matched.
    made_by: Option<(usize, usize)>,
    depth: usize,
    is_mirrored: bool,
}

struct Expander<'a> {
    lines: &'a [RedirectLine],
    live: &'a Outputs,
    recorded: &'a Recorded,
    rules: Rules,
    paths: IndexMap<String, Origin, FxBuildHasher>,
    /// How many of the paths have been compared with the right sides.
    done: usize,
    /// For each line that has matched, the least depth at which it did.
    first_depths: Vec<Option<usize>>,
    matches: usize,
}

type Limited<T> = Result<T, Box<Problem>>;

fn is_mirror(line: &RedirectLine) -> bool {
    line.left().zip(line.right()).is_some_and(|(left, right)| left.0.starts_with(right.0) && left.1.ends_with(right.1))
}

/// Whether a right side spells out what `line` changes in a path, and so is meant to lead to it.
fn leads_to(right: Pattern, line: &RedirectLine) -> bool {
    line.left().zip(line.right()).is_some_and(|(from, to)| {
        (from.0 == to.0 || right.0.starts_with(from.0)) && (from.1 == to.1 || right.1.ends_with(from.1))
    })
}

/// One side of the lines for which `side` gives one.
pub fn index<'a>(
    lines: &'a [RedirectLine],
    side: impl Fn(&'a RedirectLine) -> Option<Pattern<'a>>,
) -> PatternIndex<'a> {
    lines.iter().enumerate().filter_map(|(index, line)| Some((side(line)?, index))).collect()
}

fn filled(to: &Destination, middle: &str) -> Destination {
    match to {
        Destination::Site { path, fragment } => {
            Destination::Site { path: path.replace('*', middle), fragment: fragment.clone() }
        }
        Destination::Web(url) => {
            let filled = Url::parse(&url.as_str().replacen('*', &site_path::encode(middle), 1));
            Destination::Web(filled.unwrap_or_else(|_| url.clone()))
        }
    }
}

/// The rules, and the indices of the wildcards that match nothing.
pub fn expand(lines: &[RedirectLine], live: &Outputs, recorded: &Recorded) -> Limited<(Rules, Vec<usize>)> {
    let plain = lines.iter().enumerate().filter(|(_, line)| line.left().is_none());
    let rules: Rules = plain.map(|(line, plain)| (plain.from.clone(), Rule { to: plain.to.clone(), line })).collect();
    if let Some((_, excess)) = rules.get_index(MOST_RULES) {
        return Err(too_many_rules(&lines[excess.line]));
    }
    let paths = published(live).chain(rules.keys().map(|(path, _)| path.as_str()));
    let paths = paths.map(|path| (path.to_owned(), Origin::default()));
    let (paths, first_depths) = (paths.collect(), vec![None; lines.len()]);
    let mut expander = Expander { lines, live, recorded, rules, paths, done: 0, first_depths, matches: 0 };
    let promised = expander.promised_mirrors()?;
    expander.match_right_sides(&promised)?;
    expander.match_gone_urls()?;
    expander.match_right_sides(&promised)?;
    let is_unmatched = |&line: &usize| lines[line].left().is_some() && expander.first_depths[line].is_none();
    let unmatched = (0..lines.len()).filter(is_unmatched).collect();
    Ok((expander.rules, unmatched))
}

/// By path, the mirrors that must apply to it, each with what its `*` stands for.
type Promised = FxHashMap<String, Vec<(usize, String)>>;

impl Expander<'_> {
    /// A mirror of a mirror is made after all where the ledger records it or a plain line leads to it.
    fn promised_mirrors(&mut self) -> Limited<Promised> {
        let lines = self.lines;
        let mirrors = index(lines, |line| line.left().filter(|_| is_mirror(line)));
        let destinations = lines.iter().filter(|line| line.right().is_none()).filter_map(|line| line.to.path());
        let wanted = self.recorded.keys().map(String::as_str).chain(destinations);
        let wanted = wanted.filter(|path| mirrors.matches(path).next().is_some());
        let mut wanted = wanted.filter(|path| !self.live.contains_key(*path)).map(str::to_owned).collect_vec();
        let (mut promised, mut seen) = (Promised::default(), FxHashSet::default());
        while let Some(path) = wanted.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            for (line, middle) in mirrors.lines(&path) {
                self.count(line, 1)?;
                let Destination::Site { path: to, .. } = filled(&lines[line].to, middle) else { continue };
                promised.entry(to.clone()).or_default().push((line, middle.to_owned()));
                wanted.push(to);
            }
        }
        Ok(promised)
    }

    /// With `*` in a site path on the right, a line stands for each page or redirect that matches there.
    fn match_right_sides(&mut self, promised: &Promised) -> Limited<()> {
        let lines = self.lines;
        let mirrors = index(lines, |line| line.right().filter(|_| is_mirror(line)));
        let renames = index(lines, |line| line.right().filter(|_| !is_mirror(line)));
        while let Some((path, &origin)) = self.paths.get_index(self.done) {
            let (path, parent) = (path.clone(), self.done);
            self.done += 1;
            let allowed = mirrors.matches(&path).filter(|found| {
                !origin.is_mirrored || origin.made_by.is_some_and(|(line, _)| leads_to(found.pattern, &lines[line]))
            });
            let allowed = allowed.flat_map(|found| found.lines.iter().map(move |&line| (line, found.middle)));
            for (line, middle) in renames.lines(&path).chain(allowed).ordered() {
                if !self.has_passed(parent, line)? {
                    self.derive(parent, line, middle)?;
                }
            }
            for (line, middle) in promised.get(&path).into_iter().flatten() {
                self.derive(parent, *line, middle)?;
            }
        }
        Ok(())
    }

    /// Any other wildcard stands for each recorded URL that is gone and that its left side matches.
    fn match_gone_urls(&mut self) -> Limited<()> {
        let (lines, live) = (self.lines, self.live);
        let catch_alls = index(lines, |line| line.left().filter(|_| line.right().is_none()));
        let mirrors = index(lines, |line| line.left().filter(|_| is_mirror(line)));
        for path in self.recorded.keys().filter(|path| !live.contains_key(*path)) {
            for (line, middle) in catch_alls.lines(path).ordered() {
                self.count(line, 1)?;
                self.first_depths[line] = Some(0);
                let rule = || Rule { to: filled(&lines[line].to, middle), line };
                self.rules.entry((path.clone(), lines[line].from.1.clone())).or_insert_with(rule);
                let is_mirrored = mirrors.matches(path).next().is_some();
                self.paths.entry(path.clone()).or_insert(Origin { is_mirrored, ..Origin::default() });
            }
        }
        Ok(())
    }

    /// The path at this index, and those that it was made from.
    fn ancestry(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(Some(index), |&index| self.paths[index].made_by.map(|(_, parent)| parent))
    }

    /// Whether the line had a part in making this path. Applying it again might never end.
    fn has_passed(&mut self, index: usize, line: usize) -> Limited<bool> {
        let depth = self.paths[index].depth;
        if self.first_depths[line].is_none_or(|first| first >= depth) {
            return Ok(false);
        }
        self.count(line, depth)?;
        Ok(self.ancestry(index).any(|index| self.paths[index].made_by.is_some_and(|(maker, _)| maker == line)))
    }

    /// Makes the rule that leads to the path at `parent`.
    fn derive(&mut self, parent: usize, line: usize, middle: &str) -> Limited<()> {
        let (wildcard, origin) = (&self.lines[line], self.paths[parent]);
        self.count(line, 1)?;
        self.first_depths[line] = Some(self.first_depths[line].map_or(origin.depth, |first| first.min(origin.depth)));
        let source = (wildcard.from.0.replace('*', middle), wildcard.from.1.clone());
        // A line for one path comes before a wildcard, and an earlier wildcard before a later one.
        if self.rules.get(&source).is_some_and(|rule| rule.line <= line || self.lines[rule.line].left().is_none()) {
            return Ok(());
        }
        // A page that has moved away and back again needs no redirect to itself.
        if let Some(known) = self.paths.get_index_of(&source.0).filter(|&known| known != parent) {
            self.count(line, origin.depth)?;
            if self.ancestry(parent).contains(&known) {
                return Ok(());
            }
        }
        // A published name that Windows cannot hold may stay, but gets no new copies.
        let is_unfit = |path: &str| site_path::windows_fault(path).is_some();
        if is_unfit(&source.0)
            && !self.recorded.contains_key(&source.0)
            && self.paths.get_index(parent).is_some_and(|(path, _)| is_unfit(path))
        {
            return Ok(());
        }
        let is_mirrored = origin.is_mirrored || is_mirror(wildcard);
        let made = Origin { made_by: Some((line, parent)), depth: origin.depth + 1, is_mirrored };
        self.paths.entry(source.0.clone()).or_insert(made);
        self.rules.insert(source, Rule { to: filled(&wildcard.to, middle), line });
        Ok(())
    }

    /// Counts work that a line causes, and fails past the limits.
    fn count(&mut self, line: usize, matches: usize) -> Limited<()> {
        self.matches += matches;
        let line = &self.lines[line];
        if self.rules.len() > MOST_RULES {
            Err(too_many_rules(line))
        } else if self.matches > MOST_MATCHES {
            let message = format!("wildcards match paths more often than the limit of {MOST_MATCHES}");
            Err(Problem::new(line.span, message).advise("use fewer or narrower wildcards").into())
        } else {
            Ok(())
        }
    }
}

fn too_many_rules(line: &RedirectLine) -> Box<Problem> {
    Problem::new(line.span, format!("there are more redirects than the limit of {MOST_RULES}")).into()
}
