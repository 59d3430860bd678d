//! The home page, which leads from a product or a GPU to its target.

use super::page::{Anchor, PageContext};
use super::template::Rendered;
use crate::model::Gpu;
use crate::site::plan;
use crate::text::order::Ordered;
use itertools::Itertools;
use serde::Serialize;

#[derive(Serialize)]
struct View<'a> {
    about: String,
    targets: Vec<Card<'a>>,
    /// The family of each card, once.
    families: Vec<&'a str>,
    /// The index of instructions, if the site has one.
    instructions: Option<String>,
    /// Every prose page, if the menu does not have them all.
    pages: Vec<Anchor<'a>>,
}

#[derive(Serialize)]
struct Card<'a> {
    link: Anchor<'a>,
    architecture: &'a str,
    family: &'a str,
    former_names: &'a [String],
    gpus: &'a [Gpu],
    /// The targets that extend it, and have all of its forms as they are.
    extended_by: Vec<&'a str>,
    forms: usize,
    /// The lowest version that knows it, in words.
    since: Option<String>,
}

pub fn render(context: &PageContext) -> Rendered<String> {
    let reference = context.reference;
    let cards = reference.target_ids().rev().map(|id| {
        let target = &reference[id];
        Card {
            link: context.target_link(id),
            architecture: &target.architecture,
            family: &target.family,
            former_names: &target.former_names,
            gpus: &target.gpus,
            since: (!target.since.is_any()).then(|| reference.settings.version_text(target.since)),
            extended_by: id
                .supersets(reference)
                .filter(|_| target.since.is_any())
                .map(|child| reference[child].name.as_str())
                .collect(),
            forms: target.forms.len(),
        }
    });
    // The newest first, but a family of one target must not push the large ones down.
    let families = reference.targets.iter().rev().map(|target| target.family.as_str());
    let sizes = families.clone().counts();
    let view = View {
        about: context.prose(&reference.settings.about)?,
        targets: cards.collect(),
        families: families.unique().ordered_by_key(|family| sizes[family] == 1).collect(),
        instructions: (!reference.descriptions.by_name.is_empty()).then(|| context.href(plan::INSTRUCTIONS)),
        pages: context.pages_past_the_menu(),
    };
    context.page("", &view)
}
