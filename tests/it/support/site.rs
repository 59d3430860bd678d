//! Reads a built site without the product's own link checker.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use url::Url;
use walkdir::WalkDir;

/// Every file of a folder, by its path there.
#[derive(Clone, PartialEq)]
pub struct Tree(pub BTreeMap<String, Vec<u8>>);

impl Tree {
    pub fn read(folder: &Path) -> Self {
        let entries = WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        let files = entries.map(|entry| {
            (entry.relative_path().to_str().unwrap().replace('\\', "/"), std::fs::read(entry.path()).unwrap())
        });
        Self(files.collect())
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    #[track_caller]
    pub fn text(&self, path: &str) -> &str {
        std::str::from_utf8(self.0.get(path).unwrap_or_else(|| panic!("no file {path}"))).unwrap()
    }

    #[track_caller]
    pub fn html(&self, path: &str) -> Html {
        Html::parse(self.text(path))
    }

    pub fn pages(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|path| path.ends_with(".html"))
    }

    /// Where a reader of `url` ends up, as a path from the root or another site's URL. Fails unless
    /// that takes at most one hop.
    #[track_caller]
    pub fn landing(&self, url: &str) -> String {
        const ROOT: &str = "https://site.invalid/docs/";
        let decode = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8().unwrap().into_owned();
        let is_redirect = |path: &str| self.text(path).contains("http-equiv=\"refresh\"");
        let (path, fragment) = url.split_once('#').map_or((url, None), |(path, fragment)| (path, Some(fragment)));
        if !is_redirect(path) {
            return url.to_owned();
        }
        let page = self.html(path);
        let fragment_link = page.elements("a").find(|link| fragment.is_some() && link.get("data-fragment") == fragment);
        let refresh = page.values("meta", "content").find_map(|content| content.strip_prefix("0; url="));
        let href = fragment_link.and_then(|link| link.get("href")).or(refresh).unwrap();
        let mut to = Url::parse(ROOT).unwrap().join(path).unwrap().join(href).unwrap();
        if fragment_link.is_none() && to.fragment().is_none() {
            to.set_fragment(fragment);
        }
        let Some(inside) = to.as_str().strip_prefix(ROOT) else { return to.into() };
        assert!(!is_redirect(&decode(inside.split('#').next().unwrap())), "{url} takes a second hop at {inside}");
        decode(inside)
    }

    /// Names the files that differ, where `assert_eq!` would print them all.
    #[track_caller]
    pub fn assert_same(&self, other: &Self) {
        let paths: BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        let differing: Vec<_> = paths.into_iter().filter(|path| self.0.get(*path) != other.0.get(*path)).collect();
        assert!(differing.is_empty(), "{} files differ: {:?}", differing.len(), &differing[..differing.len().min(10)]);
    }
}

pub struct Element {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
}

impl Element {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }
}

#[derive(Default)]
pub struct Html {
    pub all: Vec<Element>,
    /// Without tags, and with entities decoded.
    pub text: String,
}

impl Html {
    pub fn parse(html: &str) -> Self {
        let string = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut emitter = DefaultEmitter::<()>::default();
        emitter.naively_switch_states(true);
        let mut page = Self::default();
        for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
            match token {
                Token::StartTag(tag) => page.all.push(Element {
                    name: string(&tag.name),
                    attributes: tag.attributes.iter().map(|(name, value)| (string(name), string(value))).collect(),
                }),
                Token::String(text) => page.text += &string(&text),
                _ => {}
            }
        }
        page
    }

    pub fn elements(&self, name: &str) -> impl Iterator<Item = &Element> {
        self.all.iter().filter(move |element| element.name == name)
    }

    pub fn values(&self, name: &str, attribute: &str) -> impl Iterator<Item = &str> {
        self.elements(name).filter_map(move |element| element.get(attribute))
    }

    pub fn ids(&self) -> BTreeSet<&str> {
        self.all.iter().filter_map(|element| element.get("id")).collect()
    }

    pub fn links_to(&self, href: &str) -> bool {
        self.values("a", "href").any(|value| value == href)
    }

    pub fn canonical(&self) -> Option<&str> {
        self.elements("link").find(|link| link.get("rel") == Some("canonical"))?.get("href")
    }
}
