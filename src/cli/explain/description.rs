//! What an instruction does, for a terminal.

use crate::model::{Description, Overview, Reference};
use crate::text::prose::paragraphs;
use crate::text::style::FAINT;
use itertools::Itertools;

/// Each part in each way that the targets have it. Empty if it has no description.
pub fn text(overview: &Overview, reference: &Reference) -> String {
    let unpublished = "It has no published description, so this says only what its syntax shows.";
    let parts: [&dyn Fn(&Description) -> String; 7] = [
        &|own| own.summary.clone(),
        &|own| if own.is_unpublished { unpublished.to_owned() } else { String::new() },
        &|own| own.formula.lines().map(|line| format!("  {line}")).join("\n"),
        &|own| own.operands.iter().map(|(name, text)| format!("  {name}: {text}")).join("\n"),
        &|own| own.effects().iter().map(|(label, text)| format!("  {label}: {text}")).join("\n"),
        &|own| paragraphs(&own.about.text),
        &|own| if own.related.is_empty() { String::new() } else { format!("See also {}.", own.related.join(", ")) },
    ];
    let ways = parts
        .iter()
        .flat_map(|part| overview.described(reference, |own| Some(part(own)).filter(|text| !text.is_empty())));
    let way = |(text, targets): (String, Vec<_>)| match targets.len() == overview.own_targets().count() {
        true => text + "\n",
        false => format!("{text}  {FAINT}(on {}){FAINT:#}\n", reference.target_runs(&targets)),
    };
    ways.map(way).collect()
}
