//! Follows a link through redirect pages to its end, and says what is wrong with it.

use super::findings::Broken;
use super::locate::{Location, Locator};
use super::page::{Link, PageLinks, Redirect, needs_id};
use crate::text::order::Ordered;
use crate::text::site_path;
use crate::text::style::printable;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;

/// Browsers give up about here.
const MOST_HOPS: usize = 20;

pub struct Follower<'a> {
    locator: &'a Locator<'a>,
    pages: &'a [Option<PageLinks>],
    /// The redirect pages whose scripts take a fragment along.
    keeping_fragments: FxHashSet<u32>,
    by_lower_case: OnceLock<FxHashMap<String, u32>>,
}

impl<'a> Follower<'a> {
    pub fn new(locator: &'a Locator<'a>, pages: &'a [Option<PageLinks>], keeping_fragments: FxHashSet<u32>) -> Self {
        Self { locator, pages, keeping_fragments, by_lower_case: OnceLock::new() }
    }

    /// `from` is the page that has the link.
    pub fn follow(&self, from: u32, link: &Link) -> Option<Broken> {
        let (destination, reason) = match &link.to {
            Location::File(file) => return self.enter(*file, link, *file == from && link.fragment.is_some()),
            Location::Missing(path) => (path, self.why_missing(path)),
            Location::Outside(url) => (url, "not a URL within the site".to_owned()),
            Location::Disk(url) => (url, "a path on a local disk, which readers do not have".to_owned()),
            Location::Web(_) | Location::Other => return None,
        };
        Some(Broken { destination: destination.to_string(), reason })
    }

    /// A jump within a page does not load it again, and so sets off no redirect.
    fn enter(&self, mut file: u32, link: &Link, is_jump: bool) -> Option<Broken> {
        let name = |file| self.locator.name(file);
        let broken = |destination, reason| Some(Broken { destination, reason });
        let mut fragment = link.fragment.as_deref();
        let mut passed: Vec<(u32, Option<&str>)> = Vec::new();
        loop {
            let page = self.pages[file as usize].as_ref()?;
            let wanted = fragment.filter(|fragment| needs_id(fragment));
            let missing = wanted.filter(|fragment| !page.has_id(fragment, link.is_in_noscript));
            let carries = || self.keeping_fragments.contains(&file);
            // Where the refresh is slow or only for readers without scripts, a script may still redirect.
            let redirect =
                page.redirect.as_ref().filter(|redirect| redirect.is_prompt || missing.is_some() && carries());
            let Some(redirect) = redirect.filter(|_| !(is_jump && passed.is_empty() && missing.is_none())) else {
                let destination = missing.map(|fragment| format!("{}#{fragment}", name(file)))?;
                let through = passed.first().map(|(first, _)| format!(", to which {} redirects", self.shown(*first)));
                return broken(destination, format!("no such id on the page{}", through.unwrap_or_default()));
            };
            if let Some(first) = passed.iter().position(|stop| *stop == (file, fragment)) {
                let circle = passed[first..].iter().map(|(file, _)| name(*file)).ordered().dedup().collect_vec();
                return broken(circle[0].clone(), format!("redirects loop through {}", printable(&circle.join(", "))));
            }
            passed.push((file, fragment));
            if passed.len() > MOST_HOPS {
                return broken(name(passed[0].0), format!("more than {MOST_HOPS} redirects in a row"));
            }
            let to;
            (to, fragment) = next_stop(redirect, fragment.filter(|_| carries()));
            match (to, wanted) {
                (Location::File(_) | Location::Web(_), Some(lost)) if !carries() && fragment.is_none() => {
                    let reason = "the page redirects, and has no script that takes the fragment along";
                    return broken(format!("{}#{lost}", name(file)), reason.to_owned());
                }
                (Location::File(next), _) => file = *next,
                // The redirect page's own link reports what is wrong with it.
                _ => return None,
            }
        }
    }

    fn shown(&self, file: u32) -> String {
        printable(&self.locator.name(file))
    }

    fn why_missing(&self, path: &str) -> String {
        let files = (0..self.locator.paths.len() as u32).map(|file| (self.locator.name(file).to_lowercase(), file));
        match self.by_lower_case.get_or_init(|| files.collect()).get(&path.to_lowercase()) {
            Some(file) => format!("no such file; {} differs in letter case", self.shown(*file)),
            None => "no such file".to_owned(),
        }
    }
}

/// As with a 301, a fragment that is carried stays, unless the destination has its own.
fn next_stop<'a>(redirect: &'a Redirect, carried: Option<&'a str>) -> (&'a Location, Option<&'a str>) {
    match carried.and_then(|fragment| redirect.scripts.fragments.get(&*site_path::decode(fragment))) {
        Some(link) => (&link.to, link.fragment.as_deref()),
        None => (&redirect.link.to, redirect.link.fragment.as_deref().or(carried)),
    }
}
