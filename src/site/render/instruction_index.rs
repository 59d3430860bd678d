//! The index of instructions, by category.

use super::page::{Anchor, PageContext};
use super::template::Rendered;
use crate::model::{CategoryId, TargetId};
use itertools::Itertools;
use serde::Serialize;

#[derive(Serialize)]
struct View<'a> {
    about: String,
    targets: Vec<&'a str>,
    sections: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct Section<'a> {
    id: &'a str,
    name: &'a str,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    link: Anchor<'a>,
    summary: &'a str,
    places: String,
    /// Set if the name has another summary on other targets.
    targets: String,
}

pub fn render(context: &PageContext) -> Rendered<String> {
    let (reference, instructions) = (context.reference, &context.reference.instructions);
    let rows = instructions.names.keys().flat_map(|name| {
        let targets = reference.target_ids().filter(|&id| instructions.id(id, name).is_some());
        let ways = targets.into_group_map_by(|&id| {
            reference
                .description(id, name)
                .map_or((None, ""), |description| (description.category, description.summary.as_str()))
        });
        let differs = ways.len() > 1;
        let row = move |((category, summary), targets): ((Option<CategoryId>, _), Vec<TargetId>)| {
            let (link, places) =
                (Anchor { text: name, href: context.instruction_href(name) }, PageContext::target_places(&targets));
            (
                category,
                Row {
                    link,
                    summary,
                    places,
                    targets: if differs { reference.target_runs(&targets) } else { String::new() },
                },
            )
        };
        ways.into_iter().sorted_by_key(|(_, targets)| targets[0]).map(row)
    });
    let by_category = rows
        .into_group_map()
        .into_iter()
        .sorted_by_key(|(id, _)| (id.is_none(), id.map(|id| (reference[id].order, id))));
    let sections = by_category.map(|(id, rows)| {
        let (id, name) = id.map_or(("-other", "Other"), |id| (&reference[id].key, &reference[id].name));
        Section { id, name, rows }
    });
    let targets = reference.targets.iter().map(|target| target.name.as_str());
    let view = View {
        about: context.prose(&reference.settings.about_instructions)?,
        targets: targets.collect(),
        sections: sections.collect(),
    };
    context.page("instructions.html", "Instructions", &view)
}
