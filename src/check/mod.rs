//! Stage 5: checks the links of any set of HTML files, as a browser would follow them.

mod blame;
mod external;
pub mod folder;
mod locate;
pub mod report;
mod scan;

pub use blame::Blame;
pub use external::check_external;

use crate::site_path;
use indexmap::IndexSet;
use itertools::Itertools;
use locate::{Location, Locator};
use rustc_hash::FxHashMap;
use scan::{Purpose, Use, Visitor};
use std::collections::BTreeMap;
use std::sync::Mutex;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

/// Browsers give up about here.
const MOST_HOPS: usize = 20;

/// A link that needs a second look once every page is read.
#[derive(Debug, Clone)]
struct Link {
    to: Location,
    fragment: Option<Box<str>>,
    offset: usize,
}

/// What one page defines and uses.
#[derive(Debug, Default)]
pub struct PageLinks {
    /// Hashes, sorted.
    ids: Vec<u64>,
    links: Vec<Link>,
    refresh: Option<Link>,
    fragment_redirects: Vec<(Box<str>, Link)>,
    count: usize,
}

/// A place that points at a broken destination.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    /// An index into the checker's paths.
    pub page: usize,
    pub offset: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Broken {
    pub destination: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub broken: BTreeMap<Broken, Vec<Mention>>,
    /// Links to other sites, which are not yet checked.
    pub external: BTreeMap<String, Vec<Mention>>,
    pub links: usize,
}

/// What relative URLs lead to, by the folder of the page. Most of a site's links repeat.
type Memo = FxHashMap<Box<str>, FxHashMap<Box<str>, Location>>;

pub struct Checker<'a> {
    locator: Locator<'a>,
    /// One for each thread.
    memos: Vec<Mutex<Memo>>,
}

impl<'a> Checker<'a> {
    /// `paths` are all the site's files.
    pub fn new(paths: &'a [String], base_url: Option<&Url>) -> Self {
        let memos = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Self { locator: Locator::new(paths, base_url), memos }
    }

    /// Reads the file with this index; one that is no HTML has no links.
    pub fn read(&self, page: usize, html: &[u8]) -> Option<PageLinks> {
        let path = &self.locator.paths[page];
        if !site_path::is_html(path) {
            return None;
        }
        let memo = &self.memos[rayon::current_thread_index().unwrap_or(0) % self.memos.len()];
        let mut memo = memo.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let known = memo.entry(site_path::folder(path).into()).or_default();
        let mut reader =
            Reader { locator: &self.locator, page, base: None, found_base: None, known, found: PageLinks::default() };
        scan::scan(html, &mut reader);
        // A `base` counts for the whole page, also for links above it.
        if let Some(base) = reader.found_base.take() {
            let known = &mut FxHashMap::default();
            let mut reader = Reader { base: Some(base), known, found: PageLinks::default(), ..reader };
            scan::scan(html, &mut reader);
            return Some(reader.finish());
        }
        Some(reader.finish())
    }

    /// `pages` has what [`Self::read`] gave for each path.
    pub fn findings(&self, pages: &[Option<PageLinks>]) -> Findings {
        let mut findings = Findings::default();
        for (page, read) in pages.iter().enumerate().filter_map(|(index, page)| Some((index, page.as_ref()?))) {
            findings.links += read.count;
            for link in &read.links {
                let mention = Mention { page, offset: link.offset };
                match (&link.to, self.follow(pages, link)) {
                    (Location::Web(url), _) => findings.external.entry(url.to_string()).or_default().push(mention),
                    (_, Some(broken)) => findings.broken.entry(broken).or_default().push(mention),
                    (_, None) => {}
                }
            }
        }
        findings.broken = self.with_other_cases(findings.broken);
        findings
    }

    fn follow(&self, pages: &[Option<PageLinks>], link: &Link) -> Option<Broken> {
        let name = |index: u32| &self.locator.paths[index as usize];
        let (mut at, mut fragment) = (&link.to, link.fragment.as_deref());
        let mut passed: IndexSet<(u32, Option<&str>)> = IndexSet::new();
        loop {
            let broken = |destination: String, reason: &str| Some(Broken { destination, reason: reason.to_owned() });
            let index = match at {
                Location::File(index) => *index,
                // Past the first hop, the redirect page's own link reports it.
                Location::Missing(path) if passed.is_empty() => return broken(path.to_string(), NO_FILE),
                Location::Outside(url) if passed.is_empty() => {
                    return broken(url.to_string(), "not a URL within the site");
                }
                _ => return None,
            };
            let page = pages[index as usize].as_ref()?;
            let Some(refresh) = &page.refresh else {
                let fragment = fragment.filter(|fragment| !page.has_id(fragment))?;
                let through = passed.first().map(|(first, _)| format!(", to which {} redirects", name(*first)));
                return broken(
                    format!("{}#{fragment}", name(index)),
                    &format!("no such id on the page{}", through.unwrap_or_default()),
                );
            };
            if let (first, false) = passed.insert_full((index, fragment)) {
                let circle = passed[first..].iter().map(|(index, _)| name(*index)).sorted().dedup().collect_vec();
                return broken(circle[0].clone(), &format!("redirects loop through {}", circle.iter().join(", ")));
            }
            if passed.len() > MOST_HOPS {
                return broken(name(passed[0].0).clone(), &format!("more than {MOST_HOPS} redirects in a row"));
            }
            let own = page
                .fragment_redirects
                .iter()
                .find(|(from, _)| Some(&**from) == fragment.map(site_path::decode).as_deref());
            (at, fragment) = match own {
                Some((_, link)) => (&link.to, link.fragment.as_deref()),
                None => (&refresh.to, refresh.fragment.as_deref().or(fragment)),
            };
        }
    }

    /// Says so where a missing file is there in another letter case.
    fn with_other_cases(&self, broken: BTreeMap<Broken, Vec<Mention>>) -> BTreeMap<Broken, Vec<Mention>> {
        let paths = self.locator.paths.iter().filter(|_| !broken.is_empty());
        let lower: FxHashMap<String, &String> = paths.map(|path| (path.to_lowercase(), path)).collect();
        let explained = broken.into_iter().map(|(mut broken, mentions)| {
            if let Some(path) = lower.get(&broken.destination.to_lowercase()).filter(|_| broken.reason == NO_FILE) {
                broken.reason = format!("{NO_FILE}; {path} differs in letter case");
            }
            (broken, mentions)
        });
        explained.collect()
    }
}

const NO_FILE: &str = "no such file";

impl PageLinks {
    fn has_id(&self, fragment: &str) -> bool {
        // What follows `:~:` is for the browser, and `#top` needs no element.
        let fragment = fragment.split(":~:").next().unwrap_or(fragment);
        let has = |id: &str| self.ids.binary_search(&xxh3_64(id.as_bytes())).is_ok();
        has(fragment)
            || fragment.is_empty()
            || fragment.eq_ignore_ascii_case("top")
            || has(&site_path::decode(fragment))
    }
}

struct Reader<'a> {
    locator: &'a Locator<'a>,
    page: usize,
    base: Option<Url>,
    found_base: Option<Url>,
    known: &'a mut FxHashMap<Box<str>, Location>,
    found: PageLinks,
}

impl Reader<'_> {
    fn own_url(&self) -> Url {
        self.locator.url_of(&self.locator.paths[self.page])
    }

    fn locate(&mut self, url: &str) -> Location {
        if self.base.is_none() && (url.is_empty() || url.starts_with('?')) {
            return Location::File(self.page as u32);
        }
        if let Some(location) = self.known.get(url) {
            return location.clone();
        }
        let location = self.locator.locate(&self.base.clone().unwrap_or_else(|| self.own_url()), url);
        self.known.insert(url.into(), location.clone());
        location
    }

    fn finish(mut self) -> PageLinks {
        self.found.ids.sort_unstable();
        self.found
    }
}

impl Visitor for Reader<'_> {
    fn id(&mut self, id: &str) {
        self.found.ids.push(xxh3_64(id.as_bytes()));
    }

    fn url(&mut self, found: Use<'_>) {
        let written = found.url.trim_matches(|c: char| c <= ' ');
        if matches!(found.purpose, Purpose::Base) {
            self.found_base = self.found_base.take().or_else(|| self.locator.join(&self.own_url(), written));
            return;
        }
        self.found.count += 1;
        let (url, fragment) = site_path::split_fragment(written);
        let to = self.locate(url);
        let is_settled = fragment.is_none() && matches!(to, Location::File(_));
        if matches!(found.purpose, Purpose::Link) && (is_settled || to == Location::Other) {
            return;
        }
        let link = Link { to, fragment: fragment.map(Box::from), offset: found.offset };
        match found.purpose {
            Purpose::Refresh if self.found.refresh.is_none() => self.found.refresh = Some(link.clone()),
            Purpose::FragmentRedirect(from) => self.found.fragment_redirects.push((from.into(), link.clone())),
            Purpose::Link | Purpose::Base | Purpose::Refresh => {}
        }
        self.found.links.push(link);
    }
}
