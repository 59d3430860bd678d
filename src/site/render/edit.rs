//! "Edit this page": the line of the project's own content that a page comes from.

use crate::model::Reference;
use crate::site::plan::Output;
use crate::text::site_path::encode;
use crate::text::source::{Sources, Span};

/// None for a page that only a base, or nothing, makes.
pub fn url(reference: &Reference, sources: &Sources, output: &Output) -> Option<String> {
    let pattern = reference.settings.edit_url.as_ref()?;
    let span = spans(reference, output).into_iter().find(|&span| sources.depth(span) == 0)?;
    Some(pattern.replace("{line}", &sources.line(span).to_string()).replace("{file}", &encode(sources.name(span))))
}

/// The likeliest first.
fn spans(reference: &Reference, output: &Output) -> Vec<Span> {
    match output {
        Output::Home => reference.settings.about.span.into_iter().collect(),
        Output::Page(id) => reference[*id].body.span.into_iter().collect(),
        Output::Target(id) => reference[*id].changed_at.into_iter().chain([reference[*id].span]).collect(),
        Output::WaitStates(id) => reference[*id].waits.iter().map(|wait| reference[wait.id].span).collect(),
        Output::Subject(_, subject) => vec![subject.page_name(reference).span],
        Output::Instruction(name) => {
            let targets =
                reference.target_ids().rev().filter_map(|id| Some((id, reference.instructions.support(id, name)?)));
            let descriptions =
                targets.clone().filter_map(|(id, support)| reference.descriptions.of(id, support.name)?.span);
            let forms =
                targets.flat_map(|(id, support)| support.forms.iter().map(move |&form| reference[id].forms[form].span));
            descriptions.chain(forms).collect()
        }
        _ => Vec::new(),
    }
}
