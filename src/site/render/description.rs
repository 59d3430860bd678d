//! What an instruction does, as its page shows it. A part that differs by target is there in each of its ways.

use super::page::{Anchor, PageContext, TargetList};
use super::template::Rendered;
use crate::model::{Description, Overview, TargetId};
use crate::site::plan;
use crate::text::order::Ordered;
use itertools::Itertools;
use serde::Serialize;
use std::cmp::Reverse;
use tera::Value;

#[derive(Serialize)]
pub struct DescriptionView<'a> {
    /// The one that most targets have is first, as in the other lists.
    summaries: Vec<Way<&'a String>>,
    unpublished: Vec<Way<()>>,
    formulas: Vec<Way<&'a String>>,
    facts: Vec<Fact<'a>>,
    /// HTML.
    abouts: Vec<Way<String>>,
    category: Option<Anchor<'a>>,
    related: Vec<Anchor<'a>>,
    /// For each of those, the targets where it is related and exists; empty if that is all of this one's.
    related_places: Vec<Value>,
    /// Whether it has several summaries or formulas.
    differs: bool,
    note: String,
}

#[derive(Serialize)]
struct Fact<'a> {
    /// It may be an operand's name.
    label: &'a str,
    ways: Vec<Way<String>>,
}

#[derive(Serialize)]
struct Way<T> {
    value: T,
    /// Both are empty if it holds for every target that has the instruction.
    targets: Value,
    places: Value,
}

impl DescriptionView<'_> {
    /// For the page's `meta` element.
    pub fn summary(&self) -> String {
        let text = |way: &Way<&String>| match way.targets.as_str().filter(|targets| !targets.is_empty()) {
            Some(targets) => format!("On {targets}: {}", way.value),
            None => way.value.clone(),
        };
        self.summaries.iter().map(text).join(" ")
    }
}

pub fn view<'a>(context: &PageContext<'a, '_>, overview: &Overview<'a>) -> Rendered<DescriptionView<'a>> {
    let reference = context.reference;
    let text = |part: fn(&'a Description) -> &'a String| {
        ways(context, overview, |description| Some(part(description)).filter(|text| !text.is_empty()))
    };
    let facts_of = |description: &'a Description| {
        description.operands.iter().map(|(name, text)| (name.as_str(), text.clone())).chain(description.effects())
    };
    let descriptions = overview.descriptions.keys().map(|&id| &reference[id]).collect_vec();
    let labels = descriptions.iter().flat_map(|description| facts_of(description)).map(|(label, _)| label).unique();
    let facts = labels.map(|label| {
        let fact = |description| facts_of(description).find(|(other, _)| *other == label).map(|(_, text)| text);
        Fact { label, ways: ways(context, overview, fact) }
    });
    let abouts =
        text(|description| &description.about.text).into_iter().filter_map(|Way { value, targets, places }| {
            let description = descriptions.iter().find(|description| description.about.text == *value)?;
            Some(context.prose(&description.about).map(|value| Way { value, targets, places }))
        });
    let category = descriptions.iter().find_map(|description| description.category).map(|id| Anchor {
        text: &reference[id].name,
        href: context.href_at((plan::INSTRUCTIONS, reference[id].key.clone())),
    });
    let related = descriptions.iter().flat_map(|description| &description.related).unique();
    let related = related.filter(|name| *name != overview.name && reference.instructions.names.contains_key(*name));
    let all_related = related.collect_vec();
    let related = all_related.iter().filter_map(|&name| {
        let has_it = |&target: &TargetId| {
            // Of two names for one instruction, a target's reader needs only the one that it has there.
            let is_listed = |name: &str| all_related.iter().any(|listed| *listed == name);
            let support = reference.instructions.support(target, name);
            support.is_some_and(|support| support.name == name || !is_listed(support.name))
        };
        let relating = overview.descriptions.iter().filter(|(id, _)| reference[**id].related.contains(name));
        let targets = relating.flat_map(|(_, targets)| targets).copied().filter(has_it).ordered().collect_vec();
        let anchor = Anchor { text: name, href: context.instruction_href(name) };
        (!targets.is_empty()).then(|| (anchor, list_unless_all(context, overview, &targets).places))
    });
    let (related, related_places) = related.unzip();
    let (summaries, formulas) = (text(|description| &description.summary), text(|description| &description.formula));
    let note = &reference.settings.about_instructions;
    Ok(DescriptionView {
        differs: summaries.len() > 1 || formulas.len() > 1,
        summaries,
        unpublished: ways(context, overview, |description| description.is_unpublished.then_some(())),
        formulas,
        facts: facts.collect(),
        abouts: abouts.try_collect()?,
        category,
        related,
        related_places,
        note: if descriptions.is_empty() { String::new() } else { context.phrase(note)? },
    })
}

fn list_unless_all(context: &PageContext, overview: &Overview, targets: &[TargetId]) -> TargetList {
    context.target_list(if targets.len() == overview.own_targets().count() { &[] } else { targets })
}

fn ways<'a, T: PartialEq>(
    context: &PageContext<'a, '_>,
    overview: &Overview,
    part: impl Fn(&'a Description) -> Option<T>,
) -> Vec<Way<T>> {
    let way = |(value, targets): (T, Vec<TargetId>)| {
        let list = list_unless_all(context, overview, &targets);
        Way { value, targets: list.text, places: list.places }
    };
    let ways = overview.described(context.reference, part).into_iter();
    ways.ordered_by_key(|(_, targets)| Reverse(targets.len())).map(way).collect()
}
