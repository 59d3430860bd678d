//! Finds the images and other files that prose and the settings link to. Only those are published, so that a draft
//! which lies among the content stays private.

use super::names::Names;
use super::settings::nearest;
use crate::load::base;
use crate::load::format::Text;
use crate::model::{LinkedFiles, Reference};
use crate::problem::Problem;
use crate::prose;
use crate::site_path;
use crate::source::Span;
use pulldown_cmark::{Event, Tag};

pub fn resolve(names: &Names, reference: &mut Reference) {
    let mut files = LinkedFiles::default();
    let all_prose = if names.content.other_files.is_empty() { Vec::new() } else { reference.all_prose() };
    for (span, text) in all_prose.into_iter().filter_map(|(_, own)| Some((own.span?, &own.text))) {
        for event in prose::parse(text).iter().flat_map(prose::Piece::events) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let link = dest_url.split(['#', '?']).next().unwrap_or_default();
            if let Some(path) = publish(names, &mut files, span, &site_path::decode(link)) {
                files.by_link.insert((span.file, link.to_owned()), path);
            }
        }
    }
    let setting = |files: &mut LinkedFiles, span: Span, text: &Text| {
        let path = publish(names, files, span, text.trim());
        if path.is_none() {
            let known = names.content.other_files.keys().filter_map(|name| name.strip_prefix("content/"));
            names.unknown("file in content/", text.trim(), span, known);
        }
        path
    };
    files.logo =
        nearest(names, |site| site.logo.as_ref()).and_then(|(scope, own)| setting(&mut files, scope.span(own), own));
    files.icon =
        nearest(names, |site| site.icon.as_ref()).and_then(|(scope, own)| setting(&mut files, scope.span(own), own));
    if let Some((scope, sheets)) = nearest(names, |site| site.stylesheets.as_ref()) {
        files.stylesheets = sheets.iter().filter_map(|own| setting(&mut files, scope.span(own), own)).collect();
    }
    let unused = names.content.other_files.iter().filter(|(name, _)| !files.all.contains_key(path_in_site(name)));
    unused.filter_map(|(_, own)| own.if_unused.clone()).for_each(|problem| names.report(problem));
    reference.files = files;
}

/// A file beside the pages keeps its place beside them.
fn path_in_site(name: &str) -> &str {
    name.strip_prefix("content/pages/").or(name.strip_prefix("content/")).unwrap_or(name)
}

/// The path in the site of the file that a link names, seen from the file that has the link.
fn publish(names: &Names, files: &mut LinkedFiles, from: Span, link: &str) -> Option<String> {
    let mut parts: Vec<&str> = base::split(names.sources().name(from)).1.split('/').collect();
    parts.pop();
    for part in link.split('/').filter(|part| *part != ".") {
        if part == ".." { parts.pop().map(drop)? } else { parts.push(part) }
    }
    let name = Some(parts.join("/"))
        .filter(|name| name.starts_with("content/") && names.content.other_files.contains_key(name))?;
    let path = path_in_site(&name).to_owned();
    if let Some(other) = files.all.insert(path.clone(), name.clone()).filter(|other| *other != name) {
        let problem = Problem::new(from, format!("{name} and {other} would both be published as {path}"));
        names.report(problem.advise("rename one"));
    }
    Some(path)
}
