//! `targets.js`: what scripts need to keep the reader on a target.

use super::search::script;
use crate::model::{Reference, Subject};
use crate::site::plan;
use crate::text::site_path;
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Data<'a> {
    /// The names of each, its own first.
    targets: Vec<Vec<&'a str>>,
    suffixes: &'a [String],
    /// Each target's page. Like those below, it is a URL from the site's root.
    pages: Vec<String>,
    /// For each definition of an operand or a tag, and for wait states, its pages by the places of their targets.
    subjects: Vec<BTreeMap<usize, String>>,
    /// By the places of their targets, the scripts with each instruction's wait states.
    waits: BTreeMap<usize, String>,
}

/// What an operand or a tag is on all targets, though some may have it with fewer kinds.
pub fn definition(reference: &Reference, subject: Subject) -> (bool, &str) {
    (matches!(subject, Subject::Tag(_)), &subject.page_name(reference).key)
}

pub fn render(reference: &Reference) -> String {
    let mut subjects = BTreeMap::<_, BTreeMap<_, _>>::new();
    for id in reference.target_ids() {
        for &subject in &reference[id].subjects {
            let page = site_path::encode(&plan::subject_path(reference, id, subject)).to_string();
            subjects.entry(definition(reference, subject)).or_default().insert(id.0, page);
        }
    }
    let page = |id| site_path::encode(&plan::target_path(reference, id)).to_string();
    let with_waits = |path: fn(&str) -> String| {
        reference
            .targets_with_waits()
            .map(|id| (id.0, site_path::encode(&path(&reference[id].name)).to_string()))
            .collect()
    };
    let subjects = subjects.into_values().chain([with_waits(plan::wait_states_path)]);
    script(&Data {
        targets: reference.targets.iter().map(|target| target.names().unique().collect()).collect(),
        suffixes: &reference.settings.suffixes,
        pages: reference.target_ids().map(page).collect(),
        subjects: subjects.filter(|pages| pages.len() > 1).collect(),
        waits: with_waits(plan::wait_data_path),
    })
}
