//! The diagram of a layout's bit fields.

use super::page::PageContext;
use crate::model::{Field, FieldUse, Layout, LayoutId};
use crate::text::prose;
use itertools::Itertools;
use serde::Serialize;

#[derive(Serialize)]
pub struct LayoutView<'a> {
    id: String,
    name: &'a str,
    targets: String,
    is_descriptor: bool,
    /// A row for each word, with its fields from the highest bit down.
    words: Vec<Vec<Cell<'a>>>,
}

#[derive(Serialize)]
struct Cell<'a> {
    name: &'a str,
    high: u32,
    low: u32,
    /// `fixed`, `opcode`, `register`, `other` or `unused`.
    role: &'static str,
    value: String,
}

pub fn id(layout: &Layout) -> String {
    format!("layout-{}", prose::slug(&layout.key))
}

pub fn view<'r>(context: &PageContext<'_, 'r>, id: LayoutId) -> LayoutView<'r> {
    let (reference, layout) = (context.reference, &context.reference[id]);
    let unit = reference.settings.unit_bits;
    let is_descriptor = !layout.descriptor.operands.is_empty();
    let field_at = |bit: &u32| layout.fields.iter().position(|field| (field.low..=field.high).contains(bit));
    let words = (0..layout.bits / unit).map(|word| {
        let runs = (word * unit..(word + 1) * unit).rev().chunk_by(field_at);
        let cells = runs.into_iter().map(|(field, bits)| {
            let (low, high) = bits.minmax().into_option().unwrap_or_default();
            let field = field.map(|index| &layout.fields[index]);
            let (role, value) = match field.map(|field| (&field.holds, field.width() as usize)) {
                None => ("unused", String::new()),
                // A descriptor's reader looks a field up by its name.
                Some((FieldUse::Fixed(_), _)) if is_descriptor => {
                    ("fixed", field.map(Field::label).unwrap_or_default())
                }
                Some((FieldUse::Fixed(values), width)) => {
                    ("fixed", values.iter().map(|value| format!("{value:0width$b}")).join(" or "))
                }
                Some((FieldUse::Opcode { .. }, _)) => ("opcode", String::new()),
                Some((FieldUse::Register { .. }, _)) => ("register", String::new()),
                Some((FieldUse::Other, _)) => ("other", String::new()),
            };
            Cell { name: field.map_or("", |field| &field.name), high, low, role, value }
        });
        cells.collect()
    });
    let targets = context.targets_with(|target| target.layouts.contains(&id) || target.descriptors.contains(&id));
    let targets = reference.target_runs(&targets);
    LayoutView { id: self::id(layout), name: &layout.name, targets, is_descriptor, words: words.collect() }
}
