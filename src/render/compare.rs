//! The pages of changes between targets, and the data from which a browser shows any other pair.

use super::Rendered;
use super::page::{Anchor, Canvas};
use super::search::script;
use crate::diff::facts::{ShapeFacts, Sort};
use crate::diff::{Diff, Filter};
use crate::model::TargetId;
use crate::plan;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Serialize)]
struct ChangesView<'a> {
    old: Anchor<'a>,
    new: Anchor<'a>,
    counts: String,
    side_by_side: String,
    lines: Vec<LineView<'a>>,
}

#[derive(Serialize)]
struct LineView<'a> {
    text: &'a str,
    count: usize,
    families: String,
    /// Each instruction and its URL.
    instructions: Vec<(&'a str, String)>,
}

#[derive(Serialize)]
struct ChooserView<'a> {
    targets: Vec<Anchor<'a>>,
    pairs: Vec<(String, String)>,
    instruction_url: String,
}

pub fn changes(canvas: &Canvas, old: TargetId, new: TargetId) -> Rendered<String> {
    let reference = canvas.reference;
    let diff = Diff::between(canvas.renderer.facts(old), canvas.renderer.facts(new), &Filter::default());
    let lines = diff.summary.iter().map(|line| {
        let instructions = line.mnemonics.iter().unique_by(|mnemonic| reference.split(mnemonic).0);
        LineView {
            text: &line.text,
            count: line.mnemonics.len(),
            families: line.families(),
            instructions: instructions.map(|mnemonic| (mnemonic.as_str(), canvas.instruction_href(mnemonic))).collect(),
        }
    });
    let (old, new) = (canvas.target_link(old), canvas.target_link(new));
    let side_by_side = format!("{}?old={}&new={}", canvas.href(plan::COMPARE), old.text, new.text);
    canvas.page(
        "changes.html",
        &format!("Changes from {} to {}", old.text, new.text),
        &ChangesView { old, new, counts: diff.counts(), side_by_side, lines: lines.collect() },
    )
}

pub fn chooser(canvas: &Canvas) -> Rendered<String> {
    let reference = canvas.reference;
    let targets = reference.target_ids().map(|id| Anchor {
        text: &reference[id].name,
        href: canvas.href(&plan::compare_data_path(&reference[id].name)),
    });
    let pairs = plan::comparisons(reference).into_iter().rev().map(|(old, new)| {
        let (old, new) = (&reference[old].name, &reference[new].name);
        (format!("{old} → {new}"), canvas.href(&plan::changes_path(old, new)))
    });
    canvas.page(
        "compare.html",
        "Compare targets",
        &ChooserView {
            targets: targets.collect(),
            pairs: pairs.collect(),
            instruction_url: canvas.instruction_pattern(),
        },
    )
}

type Named<'a, T> = Vec<(&'a str, T)>;

/// All that the script needs to line this target up with any other: what each spelling assembles
/// as, and for each mnemonic an id that is equal where the facts are.
#[derive(Serialize)]
struct Data<'a> {
    name: &'a str,
    /// Each mnemonic's instruction, id, and forms as an encoding and an index into `shapes`.
    mnemonics: BTreeMap<&'a str, (usize, String, Named<'a, usize>)>,
    spellings: BTreeMap<&'a str, &'a str>,
    /// Operands as a name and an index into `facts`, then modifiers as a name and an id.
    shapes: Vec<(Named<'a, usize>, Named<'a, String>)>,
    facts: Vec<Vec<String>>,
}

pub fn data(canvas: &Canvas, id: TargetId) -> String {
    let side = canvas.renderer.facts(id);
    let mut shapes: IndexMap<*const ShapeFacts, &ShapeFacts> = IndexMap::new();
    let mnemonics = side.mnemonics.iter().map(|(&mnemonic, forms)| {
        let forms = forms.iter().map(|&form| {
            (side.encoding(form), shapes.insert_full(Arc::as_ptr(&side.shapes[form]), &side.shapes[form]).0)
        });
        let id = side.id(mnemonic).into_iter().fold(0, |all: u64, id| all.rotate_left(7) ^ id);
        (mnemonic, (canvas.reference.split(mnemonic).0.len(), format!("{:x}", id >> 16), forms.collect()))
    });
    let mnemonics = mnemonics.collect();
    let mut facts = indexmap::IndexSet::new();
    let shapes = shapes.values().map(|shape| {
        let slots = shape.slots.iter().map(|slot| (slot.name.as_str(), facts.insert_full(&slot.facts).0));
        let modifiers = shape.modifiers.iter().map(|(modifier, required)| {
            (
                modifier.name.as_str(),
                format!(
                    "{:x}",
                    xxhash_rust::xxh3::xxh3_64_with_seed(modifier.syntax.concat().as_bytes(), u64::from(*required))
                        >> 32
                ),
            )
        });
        (slots.collect(), modifiers.collect())
    });
    let shapes = shapes.collect();
    let facts = facts
        .iter()
        .map(|facts| {
            facts
                .iter()
                .map(|fact| if fact.sort == Sort::Type { format!(":{}", fact.text) } else { fact.text.to_string() })
                .collect()
        })
        .collect();
    let spellings = side.spellings.iter().map(|(written, mnemonic)| (written.as_str(), *mnemonic)).collect();
    script(&Data { name: &side.target.name, mnemonics, spellings, shapes, facts })
}
