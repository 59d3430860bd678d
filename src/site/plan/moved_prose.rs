//! Pairs lost URLs with the prose pages that are new at their paths.

use crate::model::Page;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// Past this many pairs, pages are paired only by equal names.
const MOST_COMPARISONS: usize = 10_000;
const LEAST_LIKENESS: f64 = 0.3;

pub struct Move<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// Whether the two share a name, and are not merely alike.
    pub is_named: bool,
}

/// `guide/start` for both `guide/start.html` and `guide/start/index.html`.
fn bare(path: &str) -> &str {
    let path = path.rsplit_once('.').map_or(path, |(path, _)| path);
    path.strip_suffix("/index").unwrap_or(path)
}

/// The path, and then what is left of it without each of its folders.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(bare(path)), |tail| Some(tail.split_once('/')?.1))
}

fn likeness(lost: &str, page: &Page) -> f64 {
    let name = |path| tails(path).last().unwrap_or(path);
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let lost = letters(name(lost));
    [&page.key, &page.title, name(&page.path)]
        .into_iter()
        .map(|name| strsim::sorensen_dice(&lost, &letters(name)))
        .fold(0.0, f64::max)
}

pub fn pair<'a>(lost: &[&'a str], new: &[&'a Page]) -> Vec<Move<'a>> {
    let mut by_name: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for page in new {
        // A page without a `path` is named after its key.
        for name in tails(&page.path).chain([page.key.as_str()]).unique() {
            by_name.entry(name).or_default().push(&page.path);
        }
    }
    let mut moves = Vec::new();
    let mut paired = FxHashSet::default();
    let mut add = |from: &'a str, to: &'a str, is_named: bool, paired: &mut FxHashSet<&'a str>| {
        if !paired.contains(from) && paired.insert(to) {
            paired.insert(from);
            moves.push(Move { from, to, is_named });
        }
    };
    let named = lost.iter().filter_map(|&from| {
        tails(from).find_map(|name| Some((name, from, *by_name.get(name)?.iter().exactly_one().ok()?)))
    });
    for (_, from, to) in named.sorted_by_key(|(name, ..)| std::cmp::Reverse(name.len())) {
        add(from, to, true, &mut paired);
    }
    let lost = lost.iter().copied().filter(|path| !paired.contains(path)).collect_vec();
    let new = new.iter().copied().filter(|page| !paired.contains(page.path.as_str())).collect_vec();
    if lost.len() * new.len() <= MOST_COMPARISONS {
        let pairs = lost.iter().cartesian_product(&new).map(|(&from, &page)| (likeness(from, page), from, page));
        for (_, from, page) in pairs.filter(|pair| pair.0 >= LEAST_LIKENESS).sorted_by(|a, b| b.0.total_cmp(&a.0)) {
            add(from, &page.path, false, &mut paired);
        }
    }
    let last_lost = lost.iter().filter(|path| !paired.contains(*path)).exactly_one().ok();
    let last_new = new.iter().filter(|page| !paired.contains(page.path.as_str())).exactly_one().ok();
    if let Some((from, page)) = last_lost.zip(last_new) {
        add(from, &page.path, false, &mut paired);
    }
    moves
}
