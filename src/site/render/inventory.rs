//! `objects.inv`, through which Sphinx projects link to the site by label or by document.

use super::renderer::Renderer;
use crate::model::{Reference, Subject};
use crate::site::plan::{Destination, Output};
use crate::text::order::Ordered;
use crate::text::prose::slug;
use crate::text::site_path;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::io::Write;

/// The labels of an operand's page: for its name, for each name that it had, and its own.
pub fn labels(renderer: &Renderer, path: &str, subject: Subject) -> Vec<String> {
    let earlier = renderer.earlier_paths.get(path).into_iter().flatten().copied();
    let label = |path| renderer.reference.settings.label.replace("{file}", site_path::stem(path));
    let by_file = [path].into_iter().chain(earlier).map(label);
    by_file.chain(subject.page_name(renderer.reference).labels.iter().cloned()).collect()
}

/// None for what is no page.
fn title(reference: &Reference, output: &Output) -> Option<String> {
    Some(match output {
        Output::Home => reference.settings.title.clone(),
        Output::Page(id) => reference[*id].title.clone(),
        Output::Definitions => "Definitions".to_owned(),
        Output::Builtins => "Builtins".to_owned(),
        Output::Errata => super::errata::TITLE.to_owned(),
        Output::Directives => "Directives".to_owned(),
        Output::Instructions => "Instructions".to_owned(),
        Output::Target(id) => format!("{} instructions", reference[*id].name),
        Output::Subject(id, subject) => format!("{} on {}", subject.page_name(reference).name, reference[*id].name),
        Output::Instruction(name) => name.clone(),
        Output::WaitStates(id) => format!("Wait states on {}", reference[*id].name),
        Output::Changes(old, new) => format!("Changes from {} to {}", reference[*old].name, reference[*new].name),
        Output::Compare => "Compare targets".to_owned(),
        _ => return None,
    })
}

/// A page's name in `:doc:`.
fn document(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(document, _)| document)
}

pub fn render(renderer: &Renderer) -> Vec<u8> {
    let reference = renderer.reference;
    let one_line = |text: &str| text.split_whitespace().join(" ");
    // By role and name, the URL and the title. Where targets share a label, the newest has it.
    let mut entries: BTreeMap<(&str, String), (String, String)> = BTreeMap::new();
    let mut add = |role, name: &str, path: &str, id: Option<String>, title: &str| {
        let url = site_path::encode(path).into_owned()
            + &id.map(|id| format!("#{}", site_path::encode(&id))).unwrap_or_default();
        // Sphinx cannot read a line without a title.
        let title = if title.trim().is_empty() { name } else { title };
        entries.insert((role, one_line(name)), (url, one_line(title)));
    };
    // These come first, so that a live page of the same name replaces one.
    for (path, redirect) in renderer.plan.redirects().filter(|(path, _)| site_path::is_html(path)) {
        match &redirect.to {
            Destination::Site { path: to, fragment } => {
                let title = renderer.plan.outputs.get(to).and_then(|output| title(reference, output));
                add("doc", document(path), to, fragment.clone(), &title.unwrap_or_default());
            }
            // An inventory's URLs lie within the site.
            Destination::Web(_) => add("doc", document(path), path, None, ""),
        }
    }
    let place_in_list = |output: &Output| if let Output::Subject(target, _) = output { target.0 } else { 0 };
    for (path, output) in renderer.plan.outputs.iter().ordered_by_key(|(_, output)| place_in_list(output)) {
        if let Some(title) = title(reference, output) {
            add("doc", document(path), path, None, &title);
        }
        match output {
            Output::Page(id) => {
                for label in &reference[*id].labels {
                    add("label", &label.name.to_lowercase(), path, Some(slug(&label.name)), &label.title);
                }
            }
            Output::Subject(_, subject) => {
                for label in labels(renderer, path, *subject) {
                    add("label", &label.to_lowercase(), path, Some(slug(&label)), &subject.page_name(reference).name);
                }
            }
            _ => {}
        }
    }
    let header = format!(
        "# Sphinx inventory version 2\n# Project: {}\n# Version: \n# The remainder of this file is compressed using zlib.\n",
        one_line(&reference.settings.title)
    );
    let mut lines = entries.iter().map(|((role, name), (url, title))| format!("{name} std:{role} -1 {url} {title}\n"));
    let mut encoder = ZlibEncoder::new(header.into_bytes(), Compression::fast());
    encoder.write_all(lines.join("").as_bytes()).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}
