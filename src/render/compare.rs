//! The pages of changes between targets, and the data from which a browser shows any other pair.

use super::Rendered;
use super::page::{Anchor, Canvas};
use super::search::script;
use crate::diff::{Diff, Filter, phrases};
use crate::model::{ShapeFacts, TargetId, fingerprint};
use crate::plan;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;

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
    let diff = Diff::between(canvas.renderer.side(old), canvas.renderer.side(new), &Filter::default());
    let lines = diff.summary.iter().map(|line| {
        let instructions = line.mnemonics.iter().unique_by(|mnemonic| reference.instruction(mnemonic));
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
    /// Operands as a name and an index into `operands`, then modifiers as a name and an id.
    shapes: Vec<(Named<'a, usize>, Named<'a, String>)>,
    /// Each a list of indexes into `facts`.
    operands: Vec<Vec<usize>>,
    /// Each with its id and its words.
    facts: Vec<(String, String)>,
}

pub fn data(canvas: &Canvas, id: TargetId) -> String {
    let side = canvas.renderer.side(id);
    let reference = canvas.reference;
    let short_id = |fingerprint: u64| format!("{:x}", fingerprint >> 8);
    let mut shapes: IndexMap<*const ShapeFacts, &ShapeFacts> = IndexMap::new();
    let mnemonics = side.mnemonics.iter().map(|(&mnemonic, forms)| {
        let forms = forms.iter().map(|&form| {
            let shape: &ShapeFacts = &side.facts[form].shape;
            (side.encoding(form), shapes.insert_full(shape, shape).0)
        });
        (
            mnemonic,
            (reference.instruction(mnemonic).len(), short_id(fingerprint(&side.syntaxes(mnemonic))), forms.collect()),
        )
    });
    let mnemonics = mnemonics.collect();
    let (mut operands, mut facts) = (IndexMap::new(), IndexSet::new());
    let shapes = shapes.values().map(|shape| {
        let slots = shape.slots.iter().map(|slot| {
            let entry = operands.entry((&slot.operand, &slot.tags));
            let index = entry.index();
            entry.or_insert_with(|| slot.all().map(|fact| facts.insert_full(fact).0).collect());
            (slot.name.as_str(), index)
        });
        let modifiers = shape.modifiers.iter().map(|used| (used.0.name.as_str(), short_id(fingerprint(used))));
        (slots.collect(), modifiers.collect())
    });
    let shapes = shapes.collect();
    let facts = facts.iter().map(|fact| (short_id(fingerprint(fact)), phrases::fact(reference, fact))).collect();
    let spellings = side.spellings.iter().map(|(written, mnemonic)| (written.as_str(), *mnemonic)).collect();
    script(&Data {
        name: &side.target.name,
        mnemonics,
        spellings,
        shapes,
        operands: operands.into_values().collect(),
        facts,
    })
}
