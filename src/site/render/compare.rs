//! The pages of changes between targets, and the data from which a browser shows any other pair.

use super::page::{Anchor, PageContext};
use super::porting;
use super::search::script;
use super::template::Rendered;
use crate::diff::{Advice, BuiltinLine, Diff, Filter, SummaryLine, Table};
use crate::model::{self, Memo, PortingId, TargetId};
use crate::site::plan;
use crate::text::prose;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use std::collections::BTreeMap;
use tera::Value;

#[derive(Serialize)]
struct ChangesView<'a> {
    old: Anchor<'a>,
    new: Anchor<'a>,
    counts: String,
    side_by_side: String,
    /// The breaking ones first.
    lines: Vec<LineView<'a>>,
    builtins: Vec<BuiltinLine<'a>>,
}

#[derive(Serialize)]
struct LineView<'a> {
    text: &'a str,
    count: usize,
    families: String,
    /// Each is an [`InstructionLink`].
    instructions: Vec<Value>,
    /// Set for the first line under each heading.
    heading: Option<&'static str>,
    /// A line that it breaks, highlighted.
    example: Option<String>,
    /// The HTML of its porting notes.
    notes: Vec<String>,
}

#[derive(Serialize)]
struct InstructionLink<'a> {
    text: &'a str,
    href: String,
    summary: &'a str,
}

#[derive(Serialize)]
struct PairLink {
    text: String,
    href: String,
}

#[derive(Serialize)]
struct ChooserView<'a> {
    targets: Vec<Choice<'a>>,
    shared_data: String,
    pairs: Vec<PairLink>,
    instruction_url: String,
}

#[derive(Serialize)]
struct Choice<'a> {
    text: &'a str,
    href: String,
    /// Its GPUs and former names too.
    names: String,
    /// The URL of its wait states, if it has any.
    wait_states: Option<String>,
}

fn line_view<'a>(
    context: &PageContext,
    link: impl FnMut(&'a model::Mnemonic) -> Value,
    line: &'a SummaryLine,
    heading: Option<&'static str>,
) -> Rendered<LineView<'a>> {
    let instructions = line.mnemonics.iter().unique_by_with_hasher(|mnemonic| mnemonic.instruction(), FxBuildHasher);
    Ok(LineView {
        text: &line.text,
        count: line.mnemonics.len(),
        families: line.families(),
        instructions: instructions.map(link).collect(),
        heading,
        example: line
            .example
            .as_ref()
            .map(|broken| context.renderer.theme.highlighter.html(&broken.text()))
            .transpose()?,
        notes: line.notes.iter().map(|Advice { id, .. }| porting::note(context, *id, true)).try_collect()?,
    })
}

pub fn changes(context: &PageContext, old: TargetId, new: TargetId) -> Rendered<String> {
    let filter = Filter { is_summary_only: true, ..Filter::default() };
    let renderer = context.renderer;
    let diff = &Diff::with_notes(renderer.side(old), renderer.side(new), &renderer.notes(old, new), &filter);
    // An instruction stands under each change that it has.
    let links = Memo::default();
    let link = &|mnemonic: &model::Mnemonic| {
        links.get_or(mnemonic, || {
            let summary = diff.descriptions.get(mnemonic).map_or("", String::as_str);
            Value::from_serializable(&InstructionLink {
                text: mnemonic,
                href: context.instruction_href(mnemonic),
                summary,
            })
        })
    };
    let lines = diff.sections().flat_map(|(impact, lines)| {
        let mut heading = Some(impact.heading());
        lines.iter().map(move |line| line_view(context, link, line, heading.take()))
    });
    let (old, new) = (context.target_link(old), context.target_link(new));
    let side_by_side = format!("{}?old={}&new={}", context.href(plan::COMPARE), old.text, new.text);
    let view = ChangesView {
        old,
        new,
        counts: diff.counts(),
        side_by_side,
        lines: lines.try_collect()?,
        builtins: diff.builtins.lines(),
    };
    context.page(&format!("Changes from {} to {}", view.old.text, view.new.text), &view)
}

pub fn chooser(context: &PageContext) -> Rendered<String> {
    let reference = context.reference;
    let targets = reference.target_ids().map(|id| Choice {
        text: &reference[id].name,
        names: reference[id].names().join(" "),
        wait_states: context.wait_states_link(id).map(|link| link.href),
        href: context.href(&plan::compare_data_path(&reference[id].name)),
    });
    let pairs = plan::comparisons(reference).into_iter().rev().map(|(old, new)| {
        let (old, new) = (&reference[old].name, &reference[new].name);
        PairLink { text: format!("{old} → {new}"), href: context.href(&plan::changes_path(old, new)) }
    });
    let view = ChooserView {
        targets: targets.collect(),
        shared_data: context.href(plan::COMPARE_SHARED),
        pairs: pairs.collect(),
        instruction_url: context.instruction_pattern(),
    };
    context.page("Compare targets", &view)
}

/// What a target has. Its versions lead into the shared table.
#[derive(Serialize)]
struct Data<'a> {
    name: &'a str,
    /// By instruction, and then in the order that rows count them.
    mnemonics: IndexMap<&'a str, Mnemonic<'a>, FxBuildHasher>,
    aliases: BTreeMap<&'a str, &'a str>,
    /// By instruction.
    summaries: IndexMap<&'a str, &'a str, FxBuildHasher>,
    /// Each an encoding, the names of operands, and those of modifiers.
    forms: IndexSet<(&'a str, Vec<&'a str>, Vec<&'a str>), FxBuildHasher>,
    /// By the place of each of the project's instructions.
    versions: Vec<usize>,
    settings: usize,
    directives: usize,
    builtins: super::builtins::Compiled<'a>,
    hardware: usize,
    /// By note, those of later generations that a port to this target needs with it.
    followers: BTreeMap<usize, Vec<usize>>,
}

/// The length of its instruction's name, that instruction's place, its full suffix, and places in `forms`.
#[derive(Serialize)]
struct Mnemonic<'a>(usize, Option<usize>, &'a str, Vec<usize>);

#[derive(Serialize)]
struct SharedData {
    #[serde(flatten)]
    table: Table,
    notes: Vec<NoteData>,
}

#[derive(Serialize)]
struct NoteData {
    /// It holds from any of the first targets to any of the second.
    ports: Vec<[String; 2]>,
    text: String,
    html: String,
}

fn note_data(context: &PageContext, id: PortingId) -> Rendered<NoteData> {
    let (reference, note) = (context.reference, &context.reference[id]);
    let olds = reference.target_ids().filter(|&old| note.starts_at(reference, old)).collect_vec();
    let news = reference.target_ids().filter(|&new| note.ends_at(reference, new)).collect_vec();
    let after_it = |all: &[TargetId]| all.iter().copied().filter(|&id| note.is_on_the_way_to(reference, id)).collect();
    let ports: [[Vec<_>; 2]; 2] = [[after_it(&olds), news.clone()], [olds, after_it(&news)]];
    let ports = ports.into_iter().filter(|ends| ends.iter().all(|targets| !targets.is_empty()));
    Ok(NoteData {
        ports: ports.map(|ends| ends.map(|targets| PageContext::target_places(&targets))).collect(),
        text: prose::words(&note.instead.text).trim().to_owned(),
        html: porting::note(&context.at(plan::COMPARE), id, true)?,
    })
}

pub fn shared_data(context: &PageContext) -> Rendered<String> {
    let (reference, renderer) = (context.reference, context.renderer);
    let notes = reference.porting_ids().map(|id| note_data(context, id)).try_collect()?;
    Ok(script(&SharedData {
        table: Table::new(reference, &renderer.sides(), renderer.versions(), &renderer.relevance),
        notes,
    }))
}

pub fn data(context: &PageContext, id: TargetId) -> String {
    let (reference, side, versions) = (context.reference, context.renderer.side(id), context.renderer.versions());
    let (mut forms, mut by_shape) = (IndexSet::default(), IndexMap::with_hasher(FxBuildHasher));
    let mnemonics = side.mnemonics_of(reference.instructions.all_forms(id)).map(|entry| {
        let places = entry.forms.iter().map(|&form| {
            *by_shape.entry((side.encoding(form), &side.target.forms[form].shape)).or_insert_with(|| {
                let shape = &side.facts[form].shape;
                let operands = shape.slots.iter().map(|slot| slot.name.as_str()).collect();
                let modifiers = shape.modifiers.iter().map(|(modifier, _)| modifier.name.as_str()).collect();
                forms.insert_full((side.encoding(form), operands, modifiers)).0
            })
        });
        let name = entry.mnemonic.instruction();
        (&**entry.mnemonic, Mnemonic(name.len(), versions.place(side, name), side.full_suffix(entry), places.collect()))
    });
    let mnemonics = mnemonics.collect();
    let names = side.instructions().map(|forms| side.target.forms[forms[0]].instruction());
    let notes = context.renderer.notes(id, id);
    let followers = reference.porting_ids().filter(|&note| reference[note].ends_at(reference, id)).map(|note| {
        let later = notes.with_followers([note]).into_iter().filter(|&later| later != note);
        (note.0, later.map(|later| later.0).collect_vec())
    });
    script(&Data {
        name: &side.target.name,
        mnemonics,
        summaries: names.map(|name| (name, reference.descriptions.summary(id, name))).collect(),
        aliases: side.target.aliases.iter().map(|(name, alias)| (name.as_str(), alias.of.as_str())).collect(),
        forms,
        versions: versions.instructions.iter().map(|instruction| instruction.partition.version_of[id.0]).collect(),
        settings: versions.settings.version_of[id.0],
        directives: versions.directives.version_of[id.0],
        builtins: super::builtins::for_comparison(side),
        hardware: versions.hardware.version_of[id.0],
        followers: followers.filter(|(_, later)| !later.is_empty()).collect(),
    })
}
