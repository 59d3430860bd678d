//! The page of all exceptions, by what the vendor's manual, the assembler and the reference each say.

use super::page::{Anchor, PageContext};
use super::target::{ExceptionRow, exception_row};
use super::template::Rendered;
use crate::model::{Exception, Quirk, TargetId};
use crate::site::plan;
use crate::text::order::Ordered;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

pub const TITLE: &str = "Errata";

#[derive(Serialize)]
struct View<'a> {
    stricter: Vec<Row<'a>>,
    looser: Vec<Row<'a>>,
    taken: Vec<Row<'a>>,
    refused: Vec<Row<'a>>,
    /// The instructions that have forms which no manual describes.
    undocumented: Vec<Anchor<'a>>,
    assemblers: Vec<&'a str>,
}

#[derive(Serialize)]
struct Row<'a> {
    /// None if it is about several.
    instruction: Option<Anchor<'a>>,
    /// Empty if all have it.
    targets: String,
    exception: ExceptionRow<'a>,
}

pub fn render(context: &PageContext) -> Rendered<String> {
    let reference = context.reference;
    let mut all = IndexMap::<_, (&Exception, Vec<TargetId>)>::new();
    for id in reference.target_ids() {
        for exception in reference[id].exceptions() {
            all.entry(exception.span).or_insert((exception, Vec::new())).1.push(id);
        }
    }
    all.sort_by_cached_key(|_, (exception, _)| exception.mnemonics.iter().join(" "));
    let link = |name: &str| {
        let (name, _) = reference.instructions.names.get_key_value(name)?;
        Some(Anchor { text: name, href: context.href(&plan::instruction_path(reference, name)) })
    };
    let rows = |quirks: &[Quirk]| -> Rendered<Vec<Row>> {
        let chosen = all.values().filter(|(exception, _)| quirks.contains(&exception.quirk));
        let rows = chosen.map(|(exception, targets)| {
            let is_everywhere = targets.len() == reference.targets.len();
            Ok(Row {
                instruction: exception.mnemonics.iter().exactly_one().ok().and_then(|name| link(name.as_str())),
                targets: if is_everywhere { String::new() } else { reference.target_runs(targets) },
                exception: exception_row(context, exception, exception.topic(reference, &[]))?,
            })
        });
        rows.collect()
    };
    let forms = reference.targets.iter().flat_map(|target| target.forms.iter());
    let undocumented = forms.filter(|form| form.table_line.as_ref().is_some_and(|line| line.is_undocumented));
    let assemblers = reference.target_ids().filter_map(|id| context.renderer.record[id].assembler.as_deref());
    let view = View {
        stricter: rows(&[Quirk::Stricter])?,
        looser: rows(&[Quirk::Looser])?,
        taken: rows(&[Quirk::Takes, Quirk::Garbles])?,
        refused: rows(&[Quirk::Refuses])?,
        undocumented: undocumented.map(|form| form.instruction()).ordered().dedup().filter_map(link).collect(),
        assemblers: assemblers.unique().collect(),
    };
    context.page(TITLE, &view)
}
