//! The forms of an instruction that has a table of them, and its table of qualifiers by target.

use super::page::{Anchor, PageContext};
use super::template::Rendered;
use crate::model::{
    Group, ModifierId, Overview, QualifierChoice, QualifierRow, QualifierUse, Reference, Since, TargetId, Version,
};
use crate::text::order::Ordered;
use itertools::Itertools;
use serde::Serialize;

/// What a table's form has that others do not.
#[derive(Serialize)]
pub struct TableFormView<'a> {
    id: String,
    /// With the other targets of the same GPUs, so that a reader of one learns that another has it.
    places: String,
    qualifiers: Vec<PlaceView<'a>>,
    takes: String,
    since: String,
    by_gpu: Vec<GpuView<'a>>,
    limits: Vec<LimitView<'a>>,
    undocumented: bool,
}

#[derive(Serialize)]
struct PlaceView<'a> {
    name: &'a str,
    /// As the signature has it.
    text: String,
    href: String,
    /// Empty if the signature lists them.
    values: String,
}

#[derive(Serialize)]
struct LimitView<'a> {
    words: String,
    since: String,
    by_gpu: Vec<GpuView<'a>>,
}

/// The answer for a reader who has chosen one of a GPU's targets.
#[derive(Serialize)]
struct GpuView<'a> {
    places: String,
    /// Each version, or none for "not on", with its targets.
    answers: Vec<(Option<String>, Vec<&'a str>)>,
}

#[derive(Serialize)]
pub struct TableView<'a> {
    columns: Vec<ColumnView>,
    whole: Vec<String>,
    sections: Vec<SectionView<'a>>,
    /// Each version in the table, with its release.
    releases: Vec<(Version, &'a str)>,
}

#[derive(Serialize)]
struct ColumnView {
    /// Each target, or each run of them.
    names: Vec<String>,
    places: String,
}

#[derive(Serialize)]
struct SectionView<'a> {
    id: String,
    link: Anchor<'a>,
    about: String,
    /// A qualifier with one value needs no heading.
    has_heading: bool,
    rows: Vec<RowView>,
}

#[derive(Serialize)]
struct RowView {
    words: String,
    about: String,
    /// A version, a tick, or nothing where the targets lack it.
    cells: Vec<String>,
}

fn section_id(reference: &Reference, modifier: ModifierId) -> String {
    format!("qualifier-{}", reference[modifier].key)
}

fn with_same_gpus(gpus: &[Vec<TargetId>], targets: &[TargetId]) -> String {
    let gpus = gpus.iter().filter(|gpu| gpu.iter().any(|id| targets.contains(id)));
    PageContext::target_places(&gpus.flatten().copied().collect_vec())
}

/// The values of each place, for the page's filter.
pub fn takes<'a>(reference: &Reference, places: impl IntoIterator<Item = &'a QualifierChoice>) -> String {
    places.into_iter().map(|place| place.words(reference).join(" ")).join("|")
}

pub fn form<'a>(context: &PageContext<'_, 'a>, group: &Group<'a>) -> Option<TableFormView<'a>> {
    let (reference, line) = (context.reference, group.form.table_line.as_deref()?);
    let mut gpus = reference.targets_by_gpu();
    gpus.retain(|gpu| gpu.iter().any(|id| group.targets.contains(id)));
    let place = |place: &'a QualifierUse| PlaceView {
        name: place.name(),
        text: place.text(reference),
        href: format!("#{}", section_id(reference, place.choice.modifier)),
        values: if place.is_listed() {
            String::new()
        } else {
            format!(".{}", place.choice.words(reference).join(" ."))
        },
    };
    let whole = group.since(reference, &[]);
    let version_on = |since: &Since, id: TargetId| since[id.0].map(|version| version.max(reference[id].since));
    let on_gpu = |since: &Since, gpu: &Vec<TargetId>| {
        let runs = gpu.chunk_by(|a, b| version_on(since, *a) == version_on(since, *b)).map(|run| {
            let version = version_on(since, run[0]).map(|version| reference.settings.version_text(version));
            (version, run.iter().map(|&id| reference[id].name.as_str()).collect())
        });
        GpuView { places: PageContext::target_places(gpu), answers: runs.collect() }
    };
    let limits = group.limits(reference).into_iter().map(|limit| {
        let differing =
            gpus.iter().filter(|gpu| gpu.iter().any(|&id| version_on(&limit.since, id) != version_on(&whole, id)));
        let by_gpu = differing.map(|gpu| on_gpu(&limit.since, gpu)).collect();
        LimitView { since: reference.since_text(&limit.since), by_gpu, words: limit.words }
    });
    Some(TableFormView {
        id: format!("form-{}", line.number),
        places: with_same_gpus(&gpus, &group.targets),
        qualifiers: line.qualifiers.iter().map(place).collect(),
        takes: takes(reference, line.qualifiers.iter().map(|place| &place.choice)),
        since: reference.since_text(&whole),
        by_gpu: gpus.iter().map(|gpu| on_gpu(&whole, gpu)).collect(),
        limits: limits.collect(),
        undocumented: line.is_undocumented,
    })
}

pub fn qualifiers<'a>(context: &PageContext<'a, '_>, overview: &Overview) -> Rendered<Option<TableView<'a>>> {
    let reference = context.reference;
    let Some(table) = overview.qualifier_table(reference) else { return Ok(None) };
    let (gpus, mut versions) = (reference.targets_by_gpu(), Vec::new());
    let mut cells = |row: &[Option<Version>]| {
        let cell = |(version, targets): (&Option<Version>, &Vec<TargetId>)| {
            let beyond = reference.version_beyond(targets, (*version)?);
            versions.extend(beyond);
            Some(beyond.map_or("✓".to_owned(), |version| version.to_string()))
        };
        row.iter().zip(&table.columns).map(cell).map(Option::unwrap_or_default).collect_vec()
    };
    let (whole, mut sections) = (cells(&table.whole), Vec::new());
    // One with no heading would seem to belong to the heading above it.
    for (&id, rows) in table.rows.iter().ordered_by_key(|(id, _)| reference[**id].words.len() > 1) {
        let modifier = &reference[id];
        let rows = rows.iter().map(|QualifierRow { values, cells: row }| {
            let words = values.iter().map(|value| format!(".{}", modifier.words[usize::from(value)])).join(" ");
            let about = modifier.meaning(*values).map(|about| context.phrase(about)).transpose()?;
            Rendered::Ok(RowView { words, about: about.unwrap_or_default(), cells: cells(row) })
        });
        sections.push(SectionView {
            id: section_id(reference, id),
            link: context.modifier_link(id),
            about: context.phrase(&modifier.about)?,
            has_heading: modifier.words.len() > 1,
            rows: rows.try_collect()?,
        });
    }
    let columns = table.columns.iter().map(|targets| ColumnView {
        names: reference.target_runs(targets).split(", ").map(str::to_owned).collect(),
        places: with_same_gpus(&gpus, targets),
    });
    let releases = versions.into_iter().ordered().dedup();
    let releases = releases.filter_map(|version| Some((version, reference.settings.release_of(version)?)));
    Ok(Some(TableView { columns: columns.collect(), whole, sections, releases: releases.collect() }))
}
