//! Rules, wherever pages show them.

use super::page::{Anchor, MOST_TARGETS_LISTED, PageContext};
use super::template::Rendered;
use crate::model::{RuleId, patterns_text};
use crate::site::plan;
use crate::text::order::Ordered;
use itertools::Itertools;
use serde::Serialize;

#[derive(Serialize)]
pub struct RuleRow<'a> {
    link: Anchor<'a>,
    says: String,
    /// What it applies to, or what it comes to for one instruction.
    pub detail: String,
}

#[derive(Serialize)]
struct RuleView<'a> {
    rule: RuleRow<'a>,
    targets: Vec<Anchor<'a>>,
    /// The target and modes that the examples are for.
    examples_on: String,
    passes: String,
    fails: String,
    parts: Vec<PartView<'a>>,
}

/// One part of a size.
#[derive(Serialize)]
struct PartView<'a> {
    name: &'a str,
    mnemonics: String,
    count: String,
}

pub fn row<'a>(context: &PageContext<'a, '_>, id: RuleId) -> Rendered<RuleRow<'a>> {
    let (reference, rule) = (context.reference, &context.reference[id]);
    Ok(RuleRow {
        link: Anchor { text: &rule.name, href: context.href_at(plan::rule_place(reference, id)) },
        says: context.phrase(&rule.says)?,
        detail: rule.scope_text(),
    })
}

/// The box that explains a rule.
pub fn facts(context: &PageContext, id: RuleId) -> Rendered<String> {
    let (reference, highlighter) = (context.reference, &context.renderer.theme.highlighter);
    let (rule, examples) = (&reference[id], &reference[id].examples);
    let targets = reference.target_ids().filter(|&target| reference.binding_rules(target).contains(&id));
    let modes = examples.modes.iter().map(|&mode| &reference[mode].key);
    let parts = rule.parts.iter().map(|part| {
        let counts = part.counts.iter().into_group_map_by(|(_, count)| *count).into_iter().ordered();
        let counts = counts
            .map(|(count, values)| format!("{count} for {}", values.iter().map(|(value, _)| value).join(", ")))
            .join("; ");
        let mnemonics = patterns_text(&part.mnemonics, &part.except);
        PartView { name: &part.name, mnemonics, count: if counts.is_empty() { part.count.to_string() } else { counts } }
    });
    let view = RuleView {
        rule: row(context, id)?,
        targets: targets.tail(MOST_TARGETS_LISTED).map(|target| context.target_link(target)).collect(),
        examples_on: examples.target.iter().map(|&target| &reference[target].name).chain(modes).join(", "),
        passes: highlighter.html(&examples.passes)?,
        fails: highlighter.html(&examples.fails)?,
        parts: parts.collect(),
    };
    context.fragment("parts/rule.html", &view)
}
