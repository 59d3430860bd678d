//! What a user may choose about a check.

use crate::text::site_path;
use crate::text::wildcard::Wildcard;
use url::Url;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub base_url: Option<Url>,
    /// Whether other hosts are asked.
    pub external: bool,
    /// Whether `page` stands for `page.html`.
    pub clean_urls: bool,
    /// Patterns of destinations that are not checked.
    pub exclude: Vec<String>,
}

pub struct Exclusions(Vec<Wildcard>);

impl Exclusions {
    pub fn new(options: &Options) -> Self {
        // A report names a file by its decoded path from the site's root, but a user may paste its URL.
        let spellings = options.exclude.iter().flat_map(|pattern| {
            let roots = options.base_url.iter().flat_map(|url| [url.as_str(), url.path()]).chain(["/", "./"]);
            let path = roots.filter_map(|root| pattern.strip_prefix(root)).next().unwrap_or(pattern);
            [Wildcard::new(pattern), Wildcard::new(&site_path::decode(path))]
        });
        Self(spellings.collect())
    }

    /// A pattern that matches a page also covers its fragments.
    pub fn cover(&self, destination: &str) -> bool {
        let (page, _) = site_path::split_fragment(destination);
        self.0.iter().any(|pattern| pattern.matches(destination) || pattern.matches(page))
    }
}
