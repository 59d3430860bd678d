//! The page of directives: a table for each set of targets that have the same.

use super::page::{Anchor, Canvas};
use super::template::Rendered;
use crate::model::{DirectiveFacts, DirectiveId, TargetId};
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
    required: bool,
    about: String,
}

pub fn render(canvas: &Canvas) -> Rendered<String> {
    let reference = canvas.reference;
    let mut groups: IndexMap<_, Vec<TargetId>> = IndexMap::new();
    reference.target_ids().rev().for_each(|id| groups.entry(&reference[id].directives).or_default().push(id));
    let row = |(&id, facts): (&DirectiveId, &DirectiveFacts)| {
        let own = &reference[id];
        let values = own.text.clone().unwrap_or_else(|| facts.values_text());
        Rendered::Ok(Row {
            name: &own.name,
            is_inner: own.within.is_some(),
            values,
            required: facts.required,
            about: canvas.phrase(&own.about)?,
        })
    };
    let sections = groups.into_iter().filter(|(directives, _)| !directives.is_empty()).map(|(directives, targets)| {
        // Each block is followed by what stands in it, the required ones first.
        let order = |(id, facts): &(&DirectiveId, &DirectiveFacts)| {
            (reference[**id].within.unwrap_or(**id), reference[**id].within.is_some(), !facts.required)
        };
        let rows = directives.iter().sorted_by_key(order).map(row).try_collect()?;
        Rendered::Ok(Section { targets: targets.iter().rev().map(|&id| canvas.target_link(id)).collect(), rows })
    });
    canvas.page("directives.html", "Directives", &View { sections: sections.try_collect()? })
}
