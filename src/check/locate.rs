//! Turns a URL on a page into the file that a browser would ask for.

use crate::site_path;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use url::Url;

/// Where a site with no base URL is taken to be. The folder tells when `..` climbs out of it.
const NOWHERE: &str = "https://site.invalid/.root/";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    File(u32),
    Missing(Arc<str>),
    /// Above the site's root, or no URL at all.
    Outside(Arc<str>),
    Web(Arc<str>),
    /// `mailto:` and the like.
    Other,
}

pub struct Locator<'a> {
    pub paths: &'a [String],
    indexes: FxHashMap<&'a str, u32>,
    root: Url,
    root_path: String,
    has_base_url: bool,
}

impl<'a> Locator<'a> {
    pub fn new(paths: &'a [String], base_url: Option<&Url>) -> Self {
        let root = base_url.cloned().unwrap_or_else(|| Url::parse(NOWHERE).expect("a valid URL"));
        let indexes = paths.iter().zip(0..).map(|(path, index)| (path.as_str(), index)).collect();
        Self {
            paths,
            indexes,
            root_path: site_path::decode(root.path()).into_owned(),
            root,
            has_base_url: base_url.is_some(),
        }
    }

    pub fn url_of(&self, path: &str) -> Url {
        self.root.join(&site_path::encode(path)).unwrap_or_else(|_| self.root.clone())
    }

    pub fn join(&self, base: &Url, written: &str) -> Option<Url> {
        match written.strip_prefix(['/', '\\']) {
            // With no base URL, the folder stands for the server's root.
            Some(rest) if !self.has_base_url && !rest.starts_with(['/', '\\']) && base.host() == self.root.host() => {
                self.root.join(&format!("./{rest}")).ok()
            }
            _ => base.join(written).ok(),
        }
    }

    /// Locates a URL that has no fragment.
    pub fn locate(&self, base: &Url, written: &str) -> Location {
        let Some(url) = self.join(base, written) else { return Location::Outside(written.into()) };
        if !matches!(url.scheme(), "http" | "https") {
            return Location::Other;
        }
        let is_our_host = url.host() == self.root.host() && url.port() == self.root.port();
        let path = site_path::decode(url.path());
        let inside =
            path.strip_prefix(&self.root_path).or((Some(&*path) == self.root_path.strip_suffix('/')).then_some(""));
        match inside.filter(|_| is_our_host) {
            Some(path) => self.file(path),
            None if is_our_host
                && (!self.has_base_url || Url::parse(written).is_err() && !written.starts_with("//")) =>
            {
                Location::Outside(written.into())
            }
            None => Location::Web(url.as_str().into()),
        }
    }

    fn file(&self, path: &str) -> Location {
        let folder = if path.is_empty() || path.ends_with('/') { path.to_owned() } else { format!("{path}/") };
        let index = self.indexes.get(path).or_else(|| {
            ["index.html", "index.htm"].iter().find_map(|name| self.indexes.get(format!("{folder}{name}").as_str()))
        });
        index.map_or_else(|| Location::Missing(path.into()), |&index| Location::File(index))
    }
}
