//! A descriptor on the pages of its operands, and the resources on a target's page.

use super::diagram;
use super::page::PageContext;
use super::template::Rendered;
use crate::model::{Field, Figure, LayoutId, Meaning, Prose, Reading, Resource, Step, TargetId};
use crate::text::order::Ordered;
use crate::text::prose::slug;
use itertools::Itertools;
use serde::Serialize;
use tera::Value;

#[derive(Serialize)]
struct DescriptorView<'a> {
    id: String,
    name: &'a str,
    diagram: String,
    rows: Vec<MeaningRow>,
    sections: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct MeaningRow {
    fields: Vec<FieldView>,
    about: String,
    values: Vec<ValueRow>,
}

#[derive(Serialize)]
struct FieldView {
    label: String,
    bits: String,
    place: String,
}

#[derive(Serialize)]
struct ValueRow {
    value: u64,
    about: String,
}

#[derive(Serialize)]
struct Section<'a> {
    id: String,
    title: &'a str,
    html: String,
}

#[derive(Serialize)]
pub struct ResourceGroup<'a> {
    source: &'a str,
    rows: Vec<ResourceRow<'a>>,
}

#[derive(Serialize)]
struct ResourceRow<'a> {
    title: &'a str,
    /// One for each group of GPUs that differs. A table has none.
    numbers: Vec<String>,
    table: Option<StepTable<'a>>,
    about: String,
}

#[derive(Serialize)]
struct StepTable<'a> {
    unit: &'a str,
    size_unit: &'a str,
    /// For each column, its GPUs and its mode.
    labels: Vec<String>,
    rows: Vec<StepRow>,
}

#[derive(Serialize)]
struct StepRow {
    count: u32,
    /// For each column, the largest size with which exactly so many fit, or 0 if there is none.
    sizes: Vec<u32>,
}

pub fn descriptor(context: &PageContext, id: LayoutId) -> Rendered<Value> {
    let (layout, settings) = (&context.reference[id], &context.reference.settings);
    let field =
        |field: &Field| FieldView { label: field.label(), bits: field.bits_text(), place: field.place_text(settings) };
    let value = |(value, about): &(u64, Prose)| context.phrase(about).map(|about| ValueRow { value: *value, about });
    let row = |(fields, meaning): (Vec<&Field>, &Meaning)| {
        Rendered::Ok(MeaningRow {
            fields: fields.into_iter().map(field).collect(),
            about: context.phrase(&meaning.about)?,
            values: meaning.values.iter().map(value).try_collect()?,
        })
    };
    let sections = layout.descriptor.sections.iter().enumerate().map(|(index, (title, text))| {
        let is_taken = layout.descriptor.sections[..index].iter().any(|(earlier, _)| slug(earlier) == slug(title));
        let id = format!("{}-{}", layout.anchor(), if is_taken { index.to_string() } else { slug(title) });
        context.prose(text).map(|html| Section { id, title, html })
    });
    let view = DescriptorView {
        id: layout.anchor(),
        name: &layout.name,
        diagram: context.fragment("parts/layout.html", &diagram::view(context, id))?,
        rows: layout.fields_by_meaning().into_iter().map(row).try_collect()?,
        sections: sections.try_collect()?,
    };
    context.part("parts/descriptor.html", &view)
}

pub fn resources<'a>(context: &PageContext<'a, '_>, target: TargetId) -> Rendered<Vec<ResourceGroup<'a>>> {
    let reference = context.reference;
    let row = |(resource, readings): (&'a Resource, Vec<Reading>)| {
        let table = step_table(resource, &readings);
        Rendered::Ok(ResourceRow {
            title: &resource.title,
            numbers: readings.iter().filter(|_| table.is_none()).map(|each| resource.reading_text(each)).collect(),
            table,
            about: context.phrase(&resource.about)?,
        })
    };
    let groups = reference.resources_by_source(target, None).into_iter();
    groups.map(|(source, all)| Ok(ResourceGroup { source, rows: all.into_iter().map(&row).try_collect()? })).collect()
}

fn step_table<'a>(resource: &'a Resource, readings: &[Reading]) -> Option<StepTable<'a>> {
    let figures =
        readings.iter().flat_map(|reading| reading.by_mode().map(|(mode, figure)| (reading.label(mode), figure)));
    let labelled =
        figures.map(|(label, figure)| if let Figure::Steps(steps) = figure { Some((label, steps)) } else { None });
    let labelled: Vec<_> = labelled.collect::<Option<_>>()?;
    let counts = labelled.iter().flat_map(|(_, steps)| *steps).map(|step| step.count).ordered().rev().dedup();
    let row = |count: u32| {
        let size = |steps: &[Step]| steps.iter().find(|step| step.count == count).map_or(0, |step| step.up_to);
        StepRow { count, sizes: labelled.iter().map(|(_, steps)| size(steps)).collect() }
    };
    let (rows, labels) = (counts.map(row).collect(), labelled.iter().map(|(label, _)| label.clone()).collect());
    Some(StepTable { unit: &resource.unit, size_unit: &resource.size_unit, labels, rows })
}
