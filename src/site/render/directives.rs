//! The page of directives: a table for each set of targets that have the same.

use super::other_names;
use super::page::{Anchor, PageContext};
use super::template::Rendered;
use crate::model::{DirectiveFacts, DirectiveId, Named, Prose, TargetId};
use crate::text::order::Ordered;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

#[derive(Serialize)]
struct View<'a> {
    sections: Vec<Section<'a>>,
    has_blocks: bool,
    has_values: bool,
}

#[derive(Serialize)]
struct Section<'a> {
    targets: Vec<Anchor<'a>>,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    is_inner: bool,
    values: String,
    since: Option<String>,
    demands: Vec<String>,
    required: bool,
    about: String,
    /// Highlighted.
    example: Option<String>,
}

pub fn render(context: &PageContext) -> Rendered<String> {
    let reference = context.reference;
    let mut groups: IndexMap<_, Vec<TargetId>> = IndexMap::new();
    for target in context.targets_with(|target| !target.directives.is_empty()).into_iter().rev() {
        let directives = &reference[target].directives;
        let demands = directives.keys().map(|&id| id.demands(reference, target)).collect_vec();
        groups.entry((directives, demands)).or_default().push(target);
    }
    let row = |((&id, facts), demands): ((&DirectiveId, &DirectiveFacts), Vec<String>)| {
        let directive = &reference[id];
        Rendered::Ok(Row {
            name: &directive.name,
            is_inner: directive.within.is_some(),
            values: directive.text.clone().unwrap_or_else(|| facts.values_text()),
            since: facts.since.map(|version| reference.settings.version_text(version)),
            example: directive
                .example
                .as_ref()
                .map(|code| context.renderer.theme.highlighter.html(code))
                .transpose()?,
            demands: demands.into_iter().map(|text| context.phrase(&Prose { text, span: None })).try_collect()?,
            required: facts.required,
            about: context.phrase(&directive.about)?
                + &other_names::html(context, |named| matches!(named, Named::Directive(other) if *other == id))?,
        })
    };
    let sections = groups.into_iter().map(|((directives, demands), targets)| {
        // Each block is followed by what stands in it, the required ones first.
        let rows = directives.iter().zip(demands).ordered_by_key(|&((&id, facts), _)| {
            (reference[id].within.unwrap_or(id), reference[id].within.is_some(), !facts.required)
        });
        let targets = targets.iter().rev().map(|&id| context.target_link(id)).collect();
        Rendered::Ok(Section { targets, rows: rows.map(row).try_collect()? })
    });
    let sections: Vec<Section> = sections.try_collect()?;
    let rows = || sections.iter().flat_map(|section| &section.rows);
    let (has_blocks, has_values) = (rows().any(|row| row.is_inner), rows().any(|row| !row.values.is_empty()));
    context.page("Directives", &View { sections, has_blocks, has_values })
}
