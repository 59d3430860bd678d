//! Resolves prose: its pages, the labels and definitions that they place, and every link by key.

use super::names::Names;
use crate::load::{MarkdownFile, Span};
use crate::model::*;
use crate::problem::Problem;
use crate::prose::{self, MOST_NESTING, Piece, slug};
use crate::site_path;
use itertools::Itertools;
use pulldown_cmark::{Event, Tag as Markup};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const SCHEMES: [&str; 8] = ["operand", "tag", "modifier", "kind", "target", "instruction", "page", "label"];
const WEB_SCHEMES: [&str; 3] = ["http", "https", "mailto"];

pub fn body(names: &Names, file: &MarkdownFile) -> Prose {
    Prose { text: names.sources().text(file.body.file)[file.body.range()].to_owned(), span: Some(file.body) }
}

pub fn resolve(names: &Names, reference: &mut Reference) {
    reference.links = keyed_links(reference);
    for file in names.content.pages.iter().sorted_by_key(|file| (file.head.order, &file.stem)) {
        add_page(names, reference, file);
    }
    let reference = &*reference;
    reference.all_prose().par_iter().for_each(|(_, prose)| check(names, reference, prose));
}

fn keyed_links(reference: &Reference) -> FxHashMap<String, Link> {
    let mut links = FxHashMap::default();
    links.extend(reference.kind_ids().map(|id| (format!("kind:{}", reference[id].key), Link::Kind(id))));
    links.extend(reference.modifier_ids().map(|id| (format!("modifier:{}", reference[id].key), Link::Modifier(id))));
    for id in reference.target_ids() {
        links.extend(reference[id].names().map(|name| (format!("target:{name}"), Link::Target(id))));
    }
    // A definition that no form uses has no page.
    for &subject in reference.targets.iter().flat_map(|target| &target.subjects).unique() {
        let page = reference.page_name(subject);
        let scheme = if matches!(subject, Subject::Tag(_)) { "tag" } else { "operand" };
        let names = page.labels.iter().map(|label| format!("label:{label}")).chain([format!("{scheme}:{}", page.key)]);
        links.extend(names.map(|name| (name, Link::Subject(subject))));
    }
    links
}

fn add_page(names: &Names, reference: &mut Reference, file: &MarkdownFile) {
    let id = PageId(reference.pages.len());
    let scope = names.scope(file.body.file);
    let path = file.head.path.as_ref().map_or(format!("{}.html", file.stem), |path| path.to_string());
    let span = file.head.path.as_ref().map_or(names.sources().whole(scope.file), |path| scope.span(path));
    if let Some(fault) = site_path::page_fault(&path) {
        names.report(
            Problem::new(span, format!("`{path}` {fault}")).advise("write a path such as \"guide/syntax.html\""),
        );
    }
    let title = if file.head.title.is_empty() { &file.stem } else { &file.head.title }.clone();
    let body = body(names, file);
    let mut labels = Vec::new();
    let mut define = |name: String, link: Link, span: Span| {
        if reference.links.insert(name.clone(), link).is_some() {
            names.report(Problem::new(span, format!("`{name}` is defined twice")).advise("rename one"));
        }
    };
    define(format!("page:{}", file.stem), Link::Page(id, None), span);
    let mut section = title.clone();
    let mut placed = Vec::new();
    for piece in prose::parse(&body.text) {
        if let Piece::Heading(heading) = &piece {
            section.clone_from(&heading.title);
            let home = heading.marks.ids().next().or(heading.own_id.clone()).unwrap_or_default();
            placed.extend(heading.marks.placed.iter().map(|name| (name.clone(), home.clone())));
        }
        // A label that is its own id is an anchor of this page alone, and other pages may have it too.
        for name in piece.marks().into_iter().flat_map(|marks| &marks.labels).filter(|name| slug(name) != **name) {
            define(format!("label:{name}"), Link::Page(id, Some(slug(name))), names.sources().narrow(file.body, name));
            labels.push(Label { name: name.clone(), title: section.clone() });
        }
    }
    for (name, anchor) in placed {
        let span = names.sources().narrow(file.body, &name.replacen(':', "=", 1));
        let home = match reference.links.get(&name) {
            Some(Link::Kind(kind)) => &mut reference.kinds[kind.0].home,
            Some(Link::Modifier(modifier)) => &mut reference.modifiers[modifier.0].home,
            _ => {
                unknown(names, reference, &name, span);
                continue;
            }
        };
        if home.replace((id, anchor)).is_some() {
            names.report(
                Problem::new(span, format!("`{name}` is placed twice"))
                    .advise("keep one, and link to it from the other"),
            );
        }
    }
    let anchors = scope.name_all(&file.head.anchors);
    reference.pages.push(Page { key: file.stem.clone(), title, path, anchors, labels, body, span });
}

fn unknown(names: &Names, reference: &Reference, link: &str, span: Span) {
    let (scheme, key) = link.split_once(':').unwrap_or_default();
    let is_unused = match scheme {
        "operand" => names.operands.entries.contains_key(key),
        _ => scheme == "tag" && names.tags.entries.contains_key(key),
    };
    if is_unused {
        return names
            .report(Problem::new(span, format!("no form uses {scheme} `{key}`, so it has no page to link to")));
    }
    let known = reference.links.keys().filter_map(|link| link.strip_prefix(scheme)?.strip_prefix(':'));
    names.unknown(scheme, key, span, known);
}

fn check(names: &Names, reference: &Reference, prose: &Prose) {
    let Some(whole) = prose.span else { return };
    let mut depth = 0;
    for piece in prose::parse(&prose.text) {
        if let Piece::Assembly { targets, .. } = &piece {
            for name in targets.iter().filter(|name| reference.find_target(name).is_none()) {
                unknown(names, reference, &format!("target:{name}"), names.sources().narrow(whole, name));
            }
        }
        for event in piece.events() {
            match event {
                Event::Start(_) if depth == MOST_NESTING => {
                    return names.report(Problem::new(
                        whole,
                        format!("this prose nests deeper than the limit of {MOST_NESTING}"),
                    ));
                }
                Event::Start(markup) => {
                    depth += 1;
                    if let Markup::Link { dest_url, .. } | Markup::Image { dest_url, .. } = markup {
                        check_link(names, reference, dest_url, whole);
                    }
                }
                Event::End(_) => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}

/// Paths and fragments are left to the link check, which sees the rendered pages.
fn check_link(names: &Names, reference: &Reference, link: &str, within: Span) {
    let span = || names.sources().narrow(within, link);
    let first_part = link.split(['/', '#', '?']).next().unwrap_or(link);
    match first_part.split_once(':') {
        _ if reference.links.contains_key(link) => {}
        None if link.starts_with(['/', '\\']) => {
            let problem = Problem::new(span(), format!("`{link}` would break under a path prefix and from file://"));
            names.report(problem.advise("write it relative to the page, or as a whole URL"));
        }
        None => {}
        Some(("instruction", name)) => {
            let mnemonics = || reference.targets.iter().flat_map(|target| &target.forms).map(|form| &*form.mnemonic);
            let aliases = reference.targets.iter().flat_map(|target| target.aliases.keys()).map(String::as_str);
            let wanted = name.to_lowercase();
            if !mnemonics().chain(aliases).any(|known| reference.split(known).0 == reference.split(&wanted).0) {
                names.unknown("instruction", name, span(), mnemonics());
            }
        }
        Some((scheme, _)) if SCHEMES.contains(&scheme) => unknown(names, reference, link, span()),
        Some((scheme, _)) if WEB_SCHEMES.contains(&scheme.to_lowercase().as_str()) => {}
        Some((scheme, _)) => {
            let help = format!(
                "links may start with {}",
                SCHEMES.iter().chain(&WEB_SCHEMES).map(|scheme| format!("`{scheme}:`")).join(", ")
            );
            names.report(Problem::new(span(), format!("`{scheme}:` links are not allowed")).help(help));
        }
    }
}
