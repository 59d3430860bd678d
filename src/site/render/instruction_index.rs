//! The index of instructions, by category.

use super::page::{Anchor, PageContext};
use super::template::Rendered;
use crate::text::order::Ordered;
use itertools::Itertools;
use serde::Serialize;
use std::collections::HashMap;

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
    aliases: Vec<Alias<'a>>,
}

/// What a row's name stands for on some of its targets.
#[derive(Serialize)]
struct Alias<'a> {
    of: &'a str,
    targets: String,
}

pub fn render(context: &PageContext) -> Rendered<String> {
    let (reference, instructions) = (context.reference, &context.reference.instructions);
    let mut by_category = HashMap::<_, Vec<Row>>::new();
    for name in instructions.names.keys() {
        let meanings = reference.target_ids().filter_map(|id| Some((id, instructions.assembles_as(id, name)?)));
        let ways = meanings.into_group_map_by(|&(id, instruction)| {
            let description = reference.descriptions.of(id, instruction);
            description.map_or((None, ""), |description| (description.category, description.summary.as_str()))
        });
        for (&(category, summary), meanings) in ways.iter().ordered_by_key(|(_, meanings)| meanings[0]) {
            let targets = meanings.iter().map(|(id, _)| *id).collect_vec();
            let aliases = meanings.iter().filter(|(_, of)| of != name).map(|&(id, of)| (of, id)).into_group_map();
            let aliases = aliases.into_iter().ordered_by_key(|(_, targets)| targets[0]);
            by_category.entry(category).or_default().push(Row {
                link: Anchor {
                    text: name,
                    href: context.instruction_href(instructions.stands_for(name).unwrap_or(name)),
                },
                summary,
                places: PageContext::target_places(&targets),
                targets: if ways.len() > 1 { reference.target_runs(&targets) } else { String::new() },
                aliases: aliases.map(|(of, targets)| Alias { of, targets: reference.target_runs(&targets) }).collect(),
            });
        }
    }
    let in_order =
        by_category.into_iter().ordered_by_key(|(id, _)| (id.is_none(), id.map(|id| (reference[id].order, id))));
    let sections = in_order.map(|(id, rows)| {
        let (id, name) = id.map_or(("-other", "Other"), |id| (&reference[id].key, &reference[id].name));
        Section { id, name, rows }
    });
    let view = View {
        about: context.prose(&reference.settings.about_instructions)?,
        targets: reference.targets.iter().map(|target| target.name.as_str()).collect(),
        sections: sections.collect(),
    };
    context.page("Instructions", &view)
}
