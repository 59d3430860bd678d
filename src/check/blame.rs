//! Traces a broken link on a rendered page back to the line of content or template that made it.

use super::report::Occurrence;
use crate::load::{Content, Span};
use crate::model::{Reference, Topic};
use crate::plan::Output;
use crate::render::template_of;
use crate::site_path;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// What may follow a URL in Markdown or HTML.
const ENDS: [&str; 7] = [")", "\"", ">", "\n", " ", "?", "#"];

pub struct Blame<'a> {
    content: &'a Content,
    reference: &'a Reference,
    /// By the URL as a page has it, the places that could have written it.
    suspects: RefCell<FxHashMap<String, Vec<(Topic, Span)>>>,
}

impl<'a> Blame<'a> {
    pub fn new(content: &'a Content, reference: &'a Reference) -> Self {
        Self { content, reference, suspects: RefCell::default() }
    }

    pub fn place(&self, page: &str, output: &Output, destination: &str) -> Occurrence {
        let sources = &self.content.sources;
        let span = if let Output::Redirect(redirect) = output {
            let mut rules = redirect.fragments.values();
            let own = rules.find(|(to, _)| site_path::decode(&to.link("")) == site_path::decode(destination));
            own.map(|(_, span)| *span).or(redirect.span)
        } else {
            let (path, _) = site_path::split_fragment(destination);
            let mut known = self.suspects.borrow_mut();
            let written = site_path::link(page, path) + &destination[path.len()..];
            let suspects = known.entry(written).or_insert_with_key(|written| self.search(written, destination));
            let own = suspects.iter().find(|(topic, _)| output.is_about(self.reference, *topic));
            own.or(suspects.first()).map(|(_, span)| *span)
        };
        let template = self.content.theme.templates.get(template_of(output)).map(|&file| sources.whole(file));
        match span.or(template) {
            Some(span) => Occurrence {
                file: sources.name(span).to_owned(),
                line: sources.line(span),
                page: Some(page.to_owned()),
            },
            None => Occurrence { file: page.to_owned(), line: 1, page: None },
        }
    }

    /// Looks for the whole URL, then for less and less of its end.
    fn search(&self, written: &str, destination: &str) -> Vec<(Topic, Span)> {
        let sources = &self.content.sources;
        let prose = self.reference.all_prose().into_iter().filter_map(|(topic, prose)| Some((topic, prose.span?)));
        let templates = self.content.theme.templates.values().map(|&file| (Topic::Site, sources.whole(file)));
        let texts = prose.chain(templates).collect_vec();
        let (path, _) = site_path::split_fragment(destination);
        let name = &destination[site_path::folder(path).len()..];
        let endings = [written, name, &site_path::encode(name), &destination[path.len()..]].map(str::to_owned);
        let found = endings.iter().filter(|ending| !ending.is_empty()).flat_map(|ending| {
            texts.iter().filter_map(move |&(topic, span)| {
                Some((topic, ENDS.iter().find_map(|end| sources.find(span, &format!("{ending}{end}")))?))
            })
        });
        found.collect()
    }
}
