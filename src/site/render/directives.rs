//! The page of directives: a table for each set of targets that have the same.

use super::page::{Anchor, PageContext};
use super::template::Rendered;
use crate::model::{DirectiveFacts, DirectiveId, Prose, TargetId};
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

#[derive(Serialize)]
struct View<'a> {
    sections: Vec<Section<'a>>,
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
    demands: Vec<String>,
    required: bool,
    about: String,
}

pub fn render(context: &PageContext) -> Rendered<String> {
    let reference = context.reference;
    let mut groups: IndexMap<_, Vec<TargetId>> = IndexMap::new();
    for target in reference.target_ids().rev() {
        let directives = &reference[target].directives;
        let demands = directives.keys().map(|&id| reference.directive_demands(id, target)).collect_vec();
        groups.entry((directives, demands)).or_default().push(target);
    }
    let row = |target, (&id, facts): (&DirectiveId, &DirectiveFacts)| {
        let demands = reference.directive_demands(id, target).into_iter();
        let directive = &reference[id];
        let values = directive.text.clone().unwrap_or_else(|| facts.values_text());
        Rendered::Ok(Row {
            name: &directive.name,
            is_inner: directive.within.is_some(),
            values,
            demands: demands.map(|text| context.phrase(&Prose { text, span: None })).try_collect()?,
            required: facts.required,
            about: context.phrase(&directive.about)?,
        })
    };
    let sections =
        groups.into_iter().filter(|((directives, _), _)| !directives.is_empty()).map(|((directives, _), targets)| {
            // Each block is followed by what stands in it, the required ones first.
            let order = |(id, facts): &(&DirectiveId, &DirectiveFacts)| {
                (reference[**id].within.unwrap_or(**id), reference[**id].within.is_some(), !facts.required)
            };
            let rows = directives.iter().sorted_by_key(order).map(|entry| row(targets[0], entry)).try_collect()?;
            Rendered::Ok(Section { targets: targets.iter().rev().map(|&id| context.target_link(id)).collect(), rows })
        });
    context.page("directives.html", "Directives", &View { sections: sections.try_collect()? })
}
