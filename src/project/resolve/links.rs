//! Resolves prose: its pages, the labels and definitions that they place, and what each link by key leads to.

use super::names::Names;
use crate::model::{Label, Link, Page, PageId, Pages, Prose, Reference, Subject};
use crate::project::load::MarkdownFile;
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use crate::text::prose::{self, Heading, Piece, slug};
use crate::text::site_path;
use crate::text::source::Span;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub fn body(names: &Names, file: &MarkdownFile) -> Prose {
    Prose { text: names.sources().text(file.body.file)[file.body.range()].to_owned(), span: Some(file.body) }
}

/// Also gives the labels that several pages have, to which no link may lead.
pub fn pages(names: &Names, facts: &Reference) -> (Pages, FxHashSet<String>) {
    let mut pages = Pages { links: keyed_links(facts), ..Pages::default() };
    let mut anchors = Anchors::default();
    let files = names.content.pages.iter().ordered_by_key(|file| (file.head.order, &file.stem)).collect_vec();
    let themes: FxHashSet<String> = names.content.theme.ids(names.sources(), "page.html").map(str::to_owned).collect();
    for (file, pieces) in files.par_iter().map(|file| (file, named_pieces(names, file, &themes))).collect::<Vec<_>>() {
        add_page(names, &mut pages, file, pieces, &mut anchors);
    }
    let ambiguous = name_lone_anchors(&mut pages, anchors).into_keys().collect();
    (pages, ambiguous)
}

/// Labels that are their own id, such as `intro`, with the pages that have them. Unlike other labels,
/// several pages may have one, since imported pages keep their old ids this way.
type Anchors = BTreeMap<String, Vec<(PageId, Label)>>;

/// Makes a label of each anchor that only one page has, and gives the rest.
fn name_lone_anchors(pages: &mut Pages, mut anchors: Anchors) -> Anchors {
    // Sphinx ignores the letter case of labels.
    let taken: FxHashSet<String> = pages.links.keys().map(|link| link.to_lowercase()).collect();
    anchors.retain(|name, owners| {
        let [(page, label)] = &owners[..] else { return true };
        let link = format!("label:{name}");
        if !taken.contains(&link) {
            pages.links.insert(link, Link::Page(*page, Some(name.clone())));
            pages.all[page.0].labels.push(label.clone());
        }
        false
    });
    anchors
}

fn keyed_links(reference: &Reference) -> FxHashMap<String, Link> {
    let mut links = FxHashMap::default();
    links.extend(reference.kind_ids().map(|id| (format!("kind:{}", reference[id].key), Link::Kind(id))));
    links.extend(reference.modifier_ids().map(|id| (format!("modifier:{}", reference[id].key), Link::Modifier(id))));
    links.extend(reference.rule_ids().map(|id| (format!("rule:{}", reference[id].key), Link::Rule(id))));
    for id in reference.target_ids() {
        links.extend(reference[id].names().map(|name| (format!("target:{name}"), Link::Target(id))));
    }
    // A definition that no form uses has no page.
    let operands = reference.targets.iter().flat_map(|target| target.operands.keys().copied().map(Subject::Operand));
    let subjects = reference.targets.iter().flat_map(|target| &target.subjects);
    let tags = subjects.filter(|subject| matches!(subject, Subject::Tag(_)));
    for subject in operands.chain(tags.copied()).unique() {
        let page = subject.page_name(reference);
        let scheme = if matches!(subject, Subject::Tag(_)) { "tag" } else { "operand" };
        let names = page.labels.iter().map(|label| format!("label:{label}")).chain([format!("{scheme}:{}", page.key)]);
        links.extend(names.map(|name| (name, Link::Subject(subject))));
    }
    links
}

fn add_page(names: &Names, pages: &mut Pages, file: &MarkdownFile, pieces: Vec<Piece>, anchors: &mut Anchors) {
    let id = PageId(pages.all.len());
    let scope = names.scope(file.body.file);
    let path = file.head.path.as_ref().map_or(format!("{}.html", file.stem), |path| path.to_string());
    let span = file.head.path.as_ref().map_or(names.sources().whole(scope.file), |path| scope.span(path));
    if let Some(fault) = site_path::page_fault(&path) {
        names.fault(span, format!("`{path}` {fault}"), "write a path such as \"guide/syntax.html\"");
    }
    let title = if file.head.title.is_empty() { &file.stem } else { &file.head.title }.clone();
    let body = body(names, file);
    let mut labels = Vec::new();
    let mut define = |name: String, link: Link, span: &dyn Fn() -> Span| {
        if pages.links.insert(name.clone(), link).is_some() {
            names.fault(span(), format!("`{name}` is defined twice"), "rename one");
        }
    };
    define(format!("page:{}", file.stem), Link::Page(id, None), &|| span);
    let mut section = title.clone();
    let mut placed = Vec::new();
    for piece in pieces {
        if let Piece::Heading(heading) = &piece {
            section.clone_from(&heading.title);
            let anchor = heading.marks.ids().next().or(heading.own_id.clone()).unwrap_or_default();
            placed.extend(heading.marks.placed.iter().map(|name| (name.clone(), anchor.clone())));
        }
        for name in piece.marks().into_iter().flat_map(|marks| &marks.labels) {
            let label = Label { name: name.clone(), title: section.clone() };
            if slug(name) == *name {
                anchors.entry(name.clone()).or_default().push((id, label));
            } else {
                let span = || names.sources().narrow(file.body, name);
                define(format!("label:{name}"), Link::Page(id, Some(slug(name))), &span);
                labels.push(label);
            }
        }
    }
    for (name, anchor) in placed {
        let span = || names.sources().narrow(file.body, &name.replacen(':', "=", 1));
        // The check of all prose reports one that is unknown.
        let Some(link) = pages.links.get(&name) else { continue };
        if pages.placed.insert(link.clone(), (id, anchor)).is_some() {
            names.fault(span(), format!("`{name}` is placed twice"), "keep one, and link to it from the other");
        }
    }
    let anchors = scope.name_all(&file.head.anchors);
    pages.all.push(Page { key: file.stem.clone(), title, path, anchors, labels, body, span });
}

/// A page's pieces, with ids on its headings that keep clear of the theme's.
fn named_pieces<'a>(names: &Names<'a>, file: &MarkdownFile, themes: &FxHashSet<String>) -> Vec<Piece<'a>> {
    let mut pieces = prose::parse(&names.sources().text(file.body.file)[file.body.range()]);
    prose::name_headings(&mut pieces, &mut themes.clone());
    let span_of = |part: &str| names.sources().narrow(file.body, part);
    let labels =
        pieces.iter().filter_map(Piece::marks).flat_map(|marks| marks.labels.iter().unique_by(|label| slug(label)));
    for label in labels.duplicates_by(|label| slug(label)) {
        let message = format!("two places on this page have the id `{}`", slug(label));
        names.fault(span_of(&format!("#{label}")), message, "links would all lead to the first; rename one label");
    }
    for piece in &pieces {
        let labels = piece.marks().into_iter().flat_map(|marks| &marks.labels);
        for label in labels.filter(|label| themes.contains(&slug(label))) {
            let message = format!("the theme has the id `{}` too", slug(label));
            let advice = "links would lead to the theme's element; choose another label";
            names.fault(span_of(&format!("#{label}")), message, advice);
        }
        if let Piece::Heading(Heading { title, own_id: Some(id), .. }) = piece
            && themes.contains(&slug(title))
        {
            let message = format!("the theme has the id `{}`, so this heading gets `{id}`", slug(title));
            let problem = Problem::warning(span_of(&format!("# {title}")), message);
            names.report(problem.advise("give it a label of its own, as in `{#my_section}`"));
        }
    }
    pieces
}
