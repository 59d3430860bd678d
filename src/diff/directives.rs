//! What differs in the directives of two targets.

use super::notes::Notes;
use super::result::{Impact, SummaryLine};
use super::side::Side;
use crate::model::{DirectiveFacts, DirectiveId, Limit};
use crate::text::order::Ordered;
use itertools::Itertools;
use std::collections::BTreeMap;

pub fn lines(old: &Side, new: &Side, notes: &Notes) -> Vec<SummaryLine> {
    let by_name = |side: &Side| -> BTreeMap<String, (DirectiveId, DirectiveFacts)> {
        side.target.directives.iter().map(|(&id, &facts)| (side.reference[id].name.clone(), (id, facts))).collect()
    };
    let (before, after) = (by_name(old), by_name(new));
    let line = |impact, text, ids: &[DirectiveId]| SummaryLine {
        notes: notes.advice(notes.for_directives(ids, impact == Impact::Differs)),
        ..SummaryLine::new(impact, text)
    };
    let (removed, ids): (Vec<String>, Vec<_>) =
        before.iter().filter(|(name, _)| !after.contains_key(*name)).map(|(name, (id, _))| (name.clone(), *id)).unzip();
    let mut lines = Vec::from_iter(
        (!ids.is_empty()).then(|| line(Impact::Breaks, format!("Removed directives: {}", removed.join(", ")), &ids)),
    );
    let mut added = Vec::new();
    for (name, &(id, facts)) in &after {
        let earlier = before.get(name).map(|(_, facts)| facts);
        match (earlier.map(|facts| facts.required), facts.required) {
            (None | Some(false), true) => {
                lines.push(line(Impact::Breaks, format!("Directive {name} is now required"), &[id]));
            }
            (Some(true), false) => {
                lines.push(SummaryLine::harmless(format!("Directive {name} is no longer required")));
            }
            (None, false) => added.push(name),
            _ => {}
        }
        let differs = line(Impact::Differs, format!("Directive {name}"), &[id]);
        lines.extend((!differs.notes.is_empty()).then_some(differs));
        let Some(earlier) = earlier else { continue };
        if (earlier.range, earlier.multiple) != (facts.range, facts.multiple) {
            let text = format!("Directive {name} now takes {}, and took {}", values(&facts), values(earlier));
            let keeps_all = facts.takes_all_of(earlier);
            lines.push(if keeps_all { SummaryLine::harmless(text) } else { line(Impact::Breaks, text, &[id]) });
        }
        lines.extend(limit_lines(name, (old, before[name].0), (new, id)));
    }
    lines.extend(SummaryLine::listing(Impact::Harmless, "New directives:", &added, ", "));
    lines
}

fn values(facts: &DirectiveFacts) -> String {
    let text = facts.values_text();
    if text.is_empty() { "any number".to_owned() } else { text }
}

/// The limits of a directive that only one side has.
fn limit_lines(name: &str, old: (&Side, DirectiveId), new: (&Side, DirectiveId)) -> Vec<SummaryLine> {
    let only = |(side, id): (&Side, DirectiveId), (other, other_id): (&Side, DirectiveId)| {
        let theirs = other.reference[other_id].limits.iter().filter(|limit| limit.is_on(other.gpu));
        let is_new = |limit: &&Limit| !theirs.clone().any(|known| implies((other, known), (side, limit)));
        let limits = side.reference[id].limits_on(side.reference, side.id).filter(|limit| limit.is_on(side.gpu));
        let text = |limit| id.limit_text(side.reference, limit, side.id).replace('`', "");
        limits.filter(is_new).map(text).collect_vec()
    };
    let gained = SummaryLine::listing(Impact::Breaks, &format!("Directive {name} must now be"), &only(new, old), "; ");
    let lost =
        SummaryLine::listing(Impact::Harmless, &format!("Directive {name} need no longer be"), &only(old, new), "; ");
    gained.into_iter().chain(lost).collect()
}

/// Whether a number that keeps the first limit always keeps the second.
fn implies((side, limit): (&Side, &Limit), (other_side, other): (&Side, &Limit)) -> bool {
    let terms = |side: &Side, limit: &Limit| {
        let named = |&(id, number): &(DirectiveId, i64)| (side.reference[id].name.clone(), number);
        [&limit.plus, &limit.when, &limit.unless].map(|pairs| pairs.iter().map(named).ordered().collect_vec())
    };
    let is_as_strict = limit.is_upper == other.is_upper && other.allows(limit.constant, other.constant);
    is_as_strict && terms(side, limit) == terms(other_side, other)
}
