//! The page of builtins, those of one instruction, and what search and the side-by-side page know of them.

use super::page::{Anchor, PageContext};
use super::template::Rendered;
use crate::diff::Side;
use crate::model::{Builtin, Lowering, Overview, Reference, TargetId};
use crate::site::plan;
use crate::text::order::Ordered;
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;
use tera::Value;

#[derive(Serialize)]
struct View<'a> {
    targets: Vec<&'a str>,
    compilers: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct Section<'a> {
    name: &'a str,
    /// HTML.
    about: String,
    /// The targets of which nothing is known.
    untried: String,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    result: &'a str,
    parameters: &'a str,
    places: String,
    lowerings: Vec<LoweringView<'a>>,
    limits: Vec<Limit>,
}

#[derive(Serialize)]
struct LoweringView<'a> {
    targets: Value,
    places: Value,
    instructions: Vec<Anchor<'a>>,
}

#[derive(Serialize)]
struct Limit {
    text: String,
    places: String,
}

/// A builtin on the page of its instruction.
#[derive(Serialize)]
pub struct BuiltinView<'a> {
    link: Anchor<'a>,
    result: &'a str,
    parameters: &'a str,
    targets: Value,
    places: Value,
    limits: Vec<Limit>,
}

fn limits(reference: &Reference, builtin: &Builtin, targets: &[TargetId]) -> Vec<Limit> {
    let limit = |(text, targets): (_, Vec<_>)| Limit { text, places: PageContext::target_places(&targets) };
    builtin.limits(reference, targets).into_iter().map(limit).collect()
}

/// The targets that are not known to lack it. Scripts take an empty list for all, so a place past the last stands for none.
fn places(reference: &Reference, builtin: &Builtin) -> String {
    let may_have = |&id: &TargetId| builtin.on(id).is_some() || !reference.builtins.is_tried_on(builtin, id);
    let targets = reference.target_ids().filter(may_have).collect_vec();
    if targets.is_empty() { reference.targets.len().to_string() } else { PageContext::target_places(&targets) }
}

/// Each compiler's builtins, unless it has none on this site.
fn by_compiler(reference: &Reference) -> impl Iterator<Item = (usize, Vec<&Builtin>)> {
    let all = reference.builtins.all.values().into_group_map_by(|builtin| builtin.compiler);
    all.into_iter().ordered_by_key(|(compiler, _)| *compiler)
}

fn row<'a>(context: &PageContext<'_, 'a>, builtin: &'a Builtin) -> Row<'a> {
    let lowering = |Lowering { targets, instructions, .. }: &'a Lowering| {
        let list = context.target_list(targets);
        let instructions = instructions.iter().map(|text| Anchor { text, href: context.instruction_href(text) });
        LoweringView { targets: list.text, places: list.places, instructions: instructions.collect() }
    };
    Row {
        name: &builtin.name,
        result: &builtin.result,
        parameters: &builtin.parameters,
        places: places(context.reference, builtin),
        lowerings: builtin.lowerings.iter().map(lowering).collect(),
        limits: limits(context.reference, builtin, &builtin.targets()),
    }
}

pub fn render(context: &PageContext) -> Rendered<String> {
    let reference = context.reference;
    let compilers = by_compiler(reference).map(|(compiler, builtins)| {
        let compiler = &reference.builtins.compilers[compiler];
        let untried = reference.target_ids().filter(|id| !compiler.targets.contains(id)).collect_vec();
        Rendered::Ok(Section {
            name: &compiler.name,
            about: context.prose(&compiler.about)?,
            untried: reference.target_runs(&untried),
            rows: builtins.into_iter().map(|builtin| row(context, builtin)).collect(),
        })
    });
    let targets = reference.targets.iter().map(|target| target.name.as_str()).collect();
    context.page("Builtins", &View { targets, compilers: compilers.try_collect()? })
}

pub fn of_instruction<'a>(context: &PageContext<'_, 'a>, overview: &Overview) -> Vec<BuiltinView<'a>> {
    let view = |(builtin, targets): (&'a Builtin, Vec<TargetId>)| {
        let list = context.target_list(&targets);
        BuiltinView {
            link: Anchor { text: &builtin.name, href: context.href_at(plan::builtin_place(builtin)) },
            result: &builtin.result,
            parameters: &builtin.parameters,
            targets: list.text,
            places: list.places,
            limits: limits(context.reference, builtin, &targets),
        }
    };
    overview.builtins(context.reference).into_iter().map(view).collect()
}

/// A compiler's builtins in the search index.
#[derive(Serialize)]
pub struct SearchList<'a> {
    url: String,
    prefix: &'a str,
    all: Vec<SearchEntry<'a>>,
}

/// Its name without the prefix, its places, where it compiles in words, and its instructions.
#[derive(Serialize)]
struct SearchEntry<'a>(&'a str, String, String, Vec<&'a String>);

pub fn for_search<'a>(context: &PageContext<'_, 'a>) -> Vec<SearchList<'a>> {
    let reference = context.reference;
    let entry = |builtin: &'a Builtin| {
        let targets = builtin.targets();
        let place = if targets.is_empty() { "no target".to_owned() } else { reference.target_runs(&targets) };
        let limits = builtin.limits(reference, &targets).into_iter().map(|(sentence, _)| sentence);
        let detail = [format!("Compiles on {place}.")].into_iter().chain(limits).join(" ");
        let instructions = builtin.lowerings.iter().rev().flat_map(|lowering| &lowering.instructions).unique();
        SearchEntry(reference.builtins.short_name(builtin), places(reference, builtin), detail, instructions.collect())
    };
    let list = |(compiler, builtins): (usize, Vec<_>)| SearchList {
        url: context.href(plan::BUILTINS),
        prefix: &reference.builtins.compilers[compiler].prefix,
        all: builtins.into_iter().map(entry).collect(),
    };
    by_compiler(reference).map(list).collect()
}

/// By prefix, the builtins that compile on a target, each with the mode that it needs in words.
pub type Compiled<'a> = BTreeMap<&'a str, BTreeMap<&'a str, String>>;

/// It has only the compilers that were tried on the target.
pub fn for_comparison<'a>(side: &Side<'a>) -> Compiled<'a> {
    let (reference, mut all) = (side.reference, Compiled::new());
    for builtin in reference.builtins.all.values().filter(|builtin| reference.builtins.is_tried_on(builtin, side.id)) {
        let needs = |lowering: &Lowering| lowering.needs.map(|setting| setting.text(reference)).unwrap_or_default();
        let entry =
            builtin.on_gpu(side.id, side.gpu).map(|lowering| (reference.builtins.short_name(builtin), needs(lowering)));
        all.entry(&reference.builtins.compiler(builtin).prefix).or_default().extend(entry);
    }
    all
}
