//! `objects.inv`, through which Sphinx projects link to the site by label.

use super::Renderer;
use crate::model::Subject;
use crate::plan::{Destination, Output};
use crate::prose::slug;
use crate::site_path;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use itertools::Itertools;
use std::collections::BTreeMap;
use std::io::Write;

/// The labels of an operand's page: for its name, for each name that it had, and its own.
pub fn labels(renderer: &Renderer, path: &str, subject: Subject) -> Vec<String> {
    let earlier = renderer.earlier_paths.get(path).into_iter().flatten().copied();
    let by_file = [path]
        .into_iter()
        .chain(earlier)
        .map(|path| renderer.reference.settings.label.replace("{file}", site_path::stem(path)));
    by_file.chain(renderer.reference.page_name(subject).labels.iter().cloned()).collect()
}

pub fn render(renderer: &Renderer) -> Vec<u8> {
    let reference = renderer.reference;
    let one_line = |text: &str| text.split_whitespace().join(" ");
    // By role and name, the URL and the title. Where targets share a label, the newest has it.
    let mut entries: BTreeMap<(&str, String), (String, String)> = BTreeMap::new();
    let mut add = |role, name: &str, path: &str, id: Option<String>, title: &str| {
        let url = site_path::encode(path).into_owned()
            + &id.map(|id| format!("#{}", site_path::encode(&id))).unwrap_or_default();
        entries.insert((role, one_line(name)), (url, one_line(title)));
    };
    let place_in_list = |output: &Output| if let Output::Subject(target, _) = output { target.0 } else { 0 };
    for (path, output) in renderer.plan.outputs.iter().sorted_by_key(|(_, output)| place_in_list(output)) {
        let document = path.rsplit_once('.').map_or(path.as_str(), |(document, _)| document);
        match output {
            Output::Page(id) => {
                add("doc", document, path, None, &reference[*id].title);
                for label in &reference[*id].labels {
                    add("label", &label.name.to_lowercase(), path, Some(slug(&label.name)), &label.title);
                }
            }
            Output::Target(id) => add("doc", document, path, None, &format!("{} instructions", reference[*id].name)),
            Output::Subject(_, subject) => {
                for label in labels(renderer, path, *subject) {
                    add("label", &label.to_lowercase(), path, Some(slug(&label)), &reference.page_name(*subject).name);
                }
            }
            Output::Redirect(redirect) => {
                if let Destination::Site { path: to, .. } = &redirect.to
                    && let Some(Output::Target(id)) = renderer.plan.outputs.get(to)
                {
                    add("doc", document, to, None, &format!("{} instructions", reference[*id].name));
                }
            }
            _ => {}
        }
    }
    let header = format!(
        "# Sphinx inventory version 2\n# Project: {}\n# Version: \n# The remainder of this file is compressed using zlib.\n",
        one_line(&reference.settings.title)
    );
    let lines = entries.iter().map(|((role, name), (url, title))| format!("{name} std:{role} -1 {url} {title}\n"));
    let mut encoder = ZlibEncoder::new(header.into_bytes(), Compression::fast());
    encoder
        .write_all(lines.collect::<String>().as_bytes())
        .and_then(|()| encoder.finish())
        .expect("writing to memory cannot fail")
}
