//! Gathers the ids of one page, and resolves its URLs.

use super::locate::{Location, Locator};
use super::page::{KeptLinks, Link, PageLinks, Redirect, Scripts, hash_id};
use super::pieces::{self, Piece, Pieces};
use super::scan::{Visitor, scan, scan_part};
use super::tag::{Attribute, Namespace, Tag};
use super::uses::{Purpose, Use, each_use};
use super::{decode, refresh};
use crate::text::site_path;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use url::Url;

/// A page that waits longer before it refreshes is there to be read, and is no redirect.
const MOST_REDIRECT_SECONDS: u32 = 5;
const MOST_KNOWN_URLS: usize = 50_000;

/// What relative URLs lead to from one folder. Most of a site's links repeat.
pub type Known = FxHashMap<Box<str>, Location>;

/// What a reading does with the links that need a second look.
pub enum Reading<'a> {
    /// Keeps them. What other pages had too is taken from the pieces, if those are given.
    Keep(Option<&'a mut Pieces>),
    /// Hands each over, with its offset.
    Judge(&'a mut dyn FnMut(&Link)),
}

struct Reader<'a> {
    locator: &'a Locator<'a>,
    page: u32,
    url: Option<Url>,
    /// Whether an earlier reading has looked for a `<base>`.
    knows_base: bool,
    known: &'a mut Known,
    judge: Option<&'a mut dyn FnMut(&Link)>,
    kept: KeptLinks,
    /// Whether the piece being scanned has done something that a [`Piece`] cannot repeat on another page.
    is_page_specific: bool,
    found: PageLinks,
    has_refresh: bool,
    script_texts: Vec<Range<usize>>,
    scripts: Scripts,
}

/// A `<base>` also counts for the links above it, so a first reading stops at one, and the page must be read again
/// with what `earlier` found.
pub fn read(
    locator: &Locator,
    page: u32,
    bytes: &[u8],
    earlier: Option<&PageLinks>,
    known: &mut Known,
    reading: Reading,
) -> PageLinks {
    let html = decode::decode(bytes);
    let base = earlier.and_then(|page| page.base.clone());
    let mut reader = Reader {
        locator,
        page,
        url: None,
        knows_base: earlier.is_some(),
        known,
        judge: None,
        kept: KeptLinks::default(),
        is_page_specific: false,
        found: PageLinks { is_garbled: decode::is_garbled(&html), base, ..PageLinks::default() },
        has_refresh: false,
        script_texts: Vec::new(),
        scripts: Scripts::default(),
    };
    match reading {
        Reading::Keep(Some(pieces)) if reader.found.base.is_none() => reader.scan_in_pieces(html.as_bytes(), pieces),
        Reading::Keep(_) => scan(html.as_bytes(), &mut reader),
        Reading::Judge(judge) => {
            reader.judge = Some(judge);
            scan(html.as_bytes(), &mut reader);
        }
    }
    let mut found = PageLinks { links: Some(reader.kept).filter(|kept| !kept.is_full()), ..reader.found };
    found.ids.sort_unstable();
    found.ids.shrink_to_fit();
    if let Some(redirect) = &mut found.redirect {
        redirect.scripts = reader.scripts;
        redirect.scripts.carry_fragment |=
            reader.script_texts.into_iter().any(|text| refresh::carries_fragment(&html.as_bytes()[text]));
    }
    found
}

/// Whether it may set the page's base, or be part of a redirect.
fn affects_whole_page(tag: &Tag) -> bool {
    matches!(tag.name.as_slice(), b"base" | b"body")
        || tag.has(Attribute::HttpEquiv)
        || tag.has(Attribute::DataFragment)
}

fn base_url(tag: &Tag) -> Option<&str> {
    let counts = tag.name == b"base" && tag.namespace == Namespace::Html && !tag.is_in_template && !tag.is_in_noscript;
    counts.then(|| tag.text(Attribute::Href))?
}

/// Drops what the URL standard ignores: blanks at the ends, and tabs and line ends anywhere.
fn clean(written: &str) -> Cow<'_, str> {
    if written.bytes().fold(u8::MAX, u8::min) > b' ' {
        return written.into();
    }
    written.trim_matches(|c: char| c <= ' ').replace(['\t', '\n', '\r'], "").into()
}

fn stays_on_page(url: &str) -> bool {
    url.is_empty() || url.starts_with(['?', '#'])
}

impl Reader<'_> {
    fn scan_in_pieces(&mut self, html: &[u8], pieces: &mut Pieces) {
        let (mut tag, mut offset) = (Tag::default(), 0);
        while let Some(part) = pieces::next(html, offset) {
            let key = pieces::key(&html[part.clone()]).filter(|_| !self.kept.is_full());
            if let Some(piece) = key.and_then(|key| pieces.get(key)) {
                self.found.ids.extend(&piece.ids);
                self.found.count += piece.count;
                self.scripts.files.extend(&piece.script_files);
                self.kept.to_ids.extend(&piece.to_ids);
                offset = part.end;
                continue;
            }
            let (ids, count, scripts) = (self.found.ids.len(), self.found.count, self.scripts.files.len());
            let (to_ids, others) = (self.kept.to_ids.len(), self.kept.others.len());
            self.is_page_specific = false;
            let Some(end) = scan_part(html, part.clone(), &mut tag, self) else { return };
            // Other links, broken ones among them, are reported at their offsets on each page.
            let has_only_plain_links = self.kept.others.len() == others && !self.kept.is_full();
            if let Some(key) = key.filter(|_| end == part.end && has_only_plain_links && !self.is_page_specific) {
                let (ids, to_ids) = (self.found.ids[ids..].into(), self.kept.to_ids[to_ids..].into());
                let script_files = self.scripts.files[scripts..].into();
                pieces.insert(key, Piece { ids, to_ids, script_files, count: self.found.count - count });
            }
            offset = end;
        }
    }

    fn base_for(&self, found: &Use) -> Option<&Url> {
        let (base, offset) = self.found.base.as_deref()?;
        match found.purpose {
            Purpose::OwnElement => None,
            Purpose::Refresh { .. } if found.url.is_empty() => None,
            Purpose::Include | Purpose::Refresh { .. } if found.offset < *offset => None,
            _ => Some(base),
        }
    }

    /// `url` ends before its fragment. It keeps the `#`, so that blanks before that stay in the path.
    fn locate(&mut self, found: &Use, url: &str) -> Location {
        if let Some(base) = self.base_for(found) {
            return self.locator.locate(base, url);
        }
        if stays_on_page(url) {
            self.is_page_specific |= found.purpose != Purpose::Hyperlink;
            return Location::File(self.page);
        }
        if let Some(location) = self.known.get(url) {
            return location.clone();
        }
        let page_url = self.url.get_or_insert_with(|| self.locator.url_of(self.page));
        let location = self.locator.locate(page_url, url);
        if self.known.len() < MOST_KNOWN_URLS {
            self.known.insert(url.into(), location.clone());
        }
        location
    }

    fn url(&mut self, tag: &Tag, found: &Use) {
        let written = clean(found.url);
        match found.purpose {
            // Nothing is fetched for an empty `src`.
            Purpose::Media | Purpose::Include if written.is_empty() => return,
            _ => self.found.count += usize::from(!written.is_empty()),
        }
        let (url, fragment) = site_path::split_fragment(&written);
        let to = self.locate(found, &written[..url.len() + usize::from(fragment.is_some())]);
        let link = |to| Link {
            to,
            // A shadow tree has ids of its own.
            fragment: fragment.filter(|_| !(tag.is_in_template && found.purpose == Purpose::OwnElement)),
            // The limit on a page's size keeps offsets below 2^32.
            offset: found.offset as u32,
            is_in_noscript: tag.is_in_noscript,
        };
        match (found.purpose, &to) {
            (_, Location::Other) => return,
            (Purpose::Refresh { seconds }, _) if !tag.is_in_template => self.refresh(seconds, link(to.clone()).owned()),
            (Purpose::FragmentRedirect(from), _) => {
                self.scripts.fragments.entry(from.into()).or_insert_with(|| link(to.clone()).owned());
            }
            (_, Location::File(file)) if tag.is_running_script() => return self.scripts.files.push(*file),
            (_, Location::File(_)) if fragment.is_none() => return,
            _ => {}
        }
        match &mut self.judge {
            Some(judge) => judge(&link(to).owned()),
            None if self.kept.is_full() => {}
            None => self.kept.add(link(to), self.found.base.is_none() && stays_on_page(url)),
        }
    }

    /// The first refresh counts.
    fn refresh(&mut self, seconds: u32, link: Link) {
        if self.has_refresh {
            return;
        }
        self.has_refresh = !link.is_in_noscript;
        // A page may reload itself or jump to its own fragment. Only a reload at once never ends.
        if link.to != Location::File(self.page) || seconds == 0 && link.fragment.is_none() {
            let is_prompt = seconds <= MOST_REDIRECT_SECONDS && !link.is_in_noscript;
            self.found.redirect = Some(Box::new(Redirect { link, is_prompt, scripts: Scripts::default() }));
        }
    }
}

impl Visitor for Reader<'_> {
    fn tag(&mut self, tag: &Tag) -> ControlFlow<()> {
        self.is_page_specific |= affects_whole_page(tag);
        if !tag.has_attributes() || tag.is_inert {
            return ControlFlow::Continue(());
        }
        if !self.knows_base
            && let Some(written) = base_url(tag)
        {
            self.knows_base = true;
            let url = self.locator.join(&self.locator.url_of(self.page), &clean(written));
            if let Some(url) = url.filter(|url| !matches!(url.scheme(), "data" | "javascript")) {
                self.found.base = Some(Box::new((url, tag.start)));
                return ControlFlow::Break(());
            }
        }
        if !tag.is_in_template {
            let name = tag.bytes(Attribute::Name).filter(|_| tag.name == b"a" && tag.namespace == Namespace::Html);
            let ids = tag.bytes(Attribute::Id).into_iter().chain(name);
            self.found.ids.extend(ids.map(|id| hash_id(id, tag.is_in_noscript)));
        }
        if let Some(handler) = tag.bytes(Attribute::OnLoad).filter(|_| tag.name == b"body") {
            self.scripts.carry_fragment |= refresh::carries_fragment(handler);
        }
        each_use(tag, |found| self.url(tag, &found));
        ControlFlow::Continue(())
    }

    fn script(&mut self, text: Range<usize>) {
        // One with only a `src` has nothing but its end tag here.
        if text.len() > "</script>".len() {
            self.is_page_specific = true;
            self.script_texts.push(text);
        }
    }
}
