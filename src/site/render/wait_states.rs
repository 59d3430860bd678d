//! A target's table of wait states, and the rows that an instruction's page shows of it.
//!
//! Thousands of instructions have the same few dozen rows on each target. So a target's rows are written once, in a
//! script that an instruction's page loads, and only the passes are in the page itself.

use super::page::{Anchor, PageContext, nearest};
use super::search::script;
use super::template::Rendered;
use crate::model::{ClassId, Count, InstructionWait, Overview, Passes, Reference, TargetId, Wait};
use crate::site::plan;
use crate::text::prose::slug;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use std::collections::BTreeMap;
use tera::Value;

#[derive(Serialize)]
struct View<'a> {
    target: Anchor<'a>,
    architecture: &'a str,
    /// The other tables.
    targets: Vec<Anchor<'a>>,
    introduction: String,
    generics: Vec<GenericView<'a>>,
    guide: Option<String>,
    /// The HTML of each [`RowView`] that asks for a wait.
    rows: Vec<Value>,
    /// Likewise for those where only the compiler waits.
    unasked_rows: Vec<Value>,
    classes: Vec<ClassView<'a>>,
    passes: Vec<PassesView<'a>>,
}

/// A generic name whose code must keep the table.
#[derive(Serialize)]
struct GenericView<'a> {
    name: &'a str,
    /// The other tables that it must keep.
    others: Vec<Anchor<'a>>,
}

#[derive(Serialize)]
struct RowView<'a> {
    /// Only in the target's table.
    id: Option<String>,
    first: PartyView,
    second: PartyView,
    counts: Vec<Number>,
    /// What the compiler inserts, if that differs.
    compiler: Vec<Number>,
    /// The line to add, if it is not one that idles.
    fix: Option<&'a str>,
    is_unasked: bool,
    is_compiler_only: bool,
    is_unchecked: bool,
    /// On an instruction's page, the forms and lines that it holds for, unless it holds for all.
    only: &'a str,
    conditions: Vec<String>,
    about: String,
}

#[derive(Serialize)]
struct PartyView {
    text: String,
    /// To its class.
    href: String,
}

#[derive(Serialize)]
struct Number {
    count: u32,
    passes: Option<u32>,
}

#[derive(Serialize)]
struct ClassView<'a> {
    id: String,
    title: &'a str,
    members: Vec<MembersView>,
}

#[derive(Serialize)]
struct MembersView {
    only: String,
    text: String,
}

#[derive(Serialize)]
struct PassesView<'a> {
    text: String,
    instructions: Vec<Anchor<'a>>,
}

fn class_id(reference: &Reference, id: ClassId) -> String {
    format!("class-{}", slug(&reference[id].key))
}

/// `only` is set for an instruction's page.
fn row(context: &PageContext, target: TargetId, wait: &Wait, only: Option<&str>) -> Rendered<String> {
    let (reference, row) = (context.reference, &context.reference[wait.id]);
    let table = only.map(|_| context.href(&plan::wait_states_path(&reference[target].name))).unwrap_or_default();
    let party = |text, class| PartyView { text, href: format!("{table}#{}", class_id(reference, class)) };
    let numbers = |count: &Count| count.numbers().into_iter().map(|(count, passes)| Number { count, passes }).collect();
    let kinds = row.kinds_on(&reference[target]);
    let view = RowView {
        id: only.is_none().then(|| format!("row-{}", slug(&row.key))),
        first: party(row.first_text(reference, &kinds), row.first.class),
        second: party(row.second_text(reference, &kinds), row.second.class),
        counts: numbers(&wait.count),
        compiler: wait.compiler.as_ref().map(numbers).unwrap_or_default(),
        fix: row.fix.as_deref(),
        is_unasked: wait.count.is_zero(),
        is_compiler_only: row.is_compiler_only,
        is_unchecked: row.is_unchecked,
        only: only.unwrap_or_default(),
        conditions: wait.conditions(reference, target),
        about: context.phrase(&row.about)?,
    };
    context.fragment("parts/wait_row.html", &view)
}

pub fn render(context: &PageContext, id: TargetId) -> Rendered<String> {
    let (reference, table) = (context.reference, context.reference.wait_table(id));
    let [rows, unasked_rows] = table.needed_and_unasked().map(|waits| {
        waits.iter().map(|wait| Ok(Value::safe_string(&row(context, id, wait, None)?))).collect::<Rendered<_>>()
    });
    let classes = table.members().into_iter().map(|(class, members)| ClassView {
        id: class_id(reference, class),
        title: &reference[class].title,
        members: members.into_iter().map(|members| MembersView { text: members.text(), only: members.only }).collect(),
    });
    let passes = table.instructions_by_passes().into_iter().map(|(passes, names)| PassesView {
        text: passes.text(),
        instructions: names.into_iter().map(|text| Anchor { text, href: context.instruction_href(text) }).collect(),
    });
    let generics = reference.generics_for(id).map(|(owner, generic)| {
        let others = [owner].into_iter().chain(reference.other_waits_for(owner, &generic.name));
        let others = others.filter(|&other| other != id).filter_map(|other| context.wait_states_link(other));
        GenericView { name: &generic.name, others: others.collect() }
    });
    let others = reference.targets_with_waits().collect_vec();
    let view = View {
        generics: generics.collect(),
        target: context.target_link(id),
        architecture: &reference[id].architecture,
        targets: nearest(&others, id).iter().filter_map(|&other| context.wait_states_link(other)).collect(),
        introduction: context.prose(&reference.wait_introduction())?,
        guide: reference.wait_guide().map(|page| context.href(&reference[page].path)),
        rows: rows?,
        unasked_rows: unasked_rows?,
        classes: classes.collect(),
        passes: passes.collect(),
    };
    context.page(&format!("Wait states on {}", reference[id].name), &view)
}

#[derive(Serialize)]
struct Data<'a> {
    /// The HTML of the table that rows go into, and of each row.
    table: String,
    rows: Vec<String>,
    /// The URL of the target's own table, from an instruction's page.
    href: String,
    lists: Vec<List<'a>>,
}

/// The instructions that have the same rows.
#[derive(Serialize)]
struct List<'a> {
    /// Places in `rows`: those in which it is the first of the two, and those in which it is the second.
    sides: [Vec<usize>; 2],
    names: Vec<&'a str>,
}

pub fn data(context: &PageContext, id: TargetId) -> Rendered<String> {
    let (reference, table) = (context.reference, context.reference.wait_table(id));
    let any_page = plan::instruction_path(reference, "*");
    let context = &context.at(&any_page);
    let mut rows = IndexSet::<_, FxBuildHasher>::default();
    let (mut lists, mut known) = (IndexMap::<_, Vec<&str>, FxBuildHasher>::default(), FxHashMap::default());
    let is_same_instruction =
        |a: &usize, b: &usize| reference[id].forms[*a].instruction() == reference[id].forms[*b].instruction();
    for forms in reference.instructions.all_forms(id).chunk_by(is_same_instruction) {
        let name = reference[id].forms[forms[0]].instruction();
        // All that the rows depend on.
        let alike = forms.iter().map(|&index| {
            let form = &reference[id].forms[index];
            (table.classes(index), &form.shape, form.encoding, form.suffix())
        });
        let implicit = reference.descriptions.of(id, name).map(|found| (&found.implicit_reads, &found.implicit_writes));
        let list = *known.entry((alike.collect_vec(), implicit)).or_insert_with(|| {
            let mut sides = [Vec::new(), Vec::new()];
            for InstructionWait { wait, is_first, only } in table.waits_of(forms) {
                sides[usize::from(!is_first)].push(rows.insert_full((wait, only)).0);
            }
            let entry = lists.entry(sides);
            let place = entry.index();
            entry.or_default();
            place
        });
        lists[list].push(name);
    }
    Ok(script(&Data {
        table: context.fragment("parts/wait_table.html", &serde_json::json!({ "rows": [] }))?,
        rows: rows.iter().map(|(wait, only)| row(context, id, wait, Some(only))).try_collect()?,
        href: context.href(&plan::wait_states_path(&reference[id].name)),
        lists: lists.into_iter().map(|(sides, names)| List { sides, names }).collect(),
    }))
}

/// All that the section on an instruction's page depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SectionKey {
    /// The last of its targets that has a table.
    newest: TargetId,
    passes: BTreeMap<Vec<Passes>, Vec<TargetId>>,
}

#[derive(Serialize)]
struct SectionView {
    /// To the page that explains wait states or, without one, to a table.
    href: String,
    passes: Vec<PassesWay>,
}

#[derive(Serialize)]
struct PassesWay {
    value: String,
    targets: Value,
    places: Value,
}

impl SectionKey {
    /// None if no target that has the instruction has wait states.
    pub fn new(reference: &Reference, overview: &Overview) -> Option<Self> {
        let (newest, _) = overview.own_targets().rfind(|(id, _)| !reference[*id].waits.is_empty())?;
        Some(Self { newest, passes: overview.passes(reference) })
    }
}

pub fn section(context: &PageContext, key: &SectionKey) -> Rendered<Value> {
    let reference = context.reference;
    let guide = reference.wait_guide().map(|page| reference[page].path.clone());
    let passes = key.passes.iter().map(|(passes, targets)| {
        let list = context.target_list(targets);
        PassesWay { value: passes.iter().map(Passes::text).join("; "), targets: list.text, places: list.places }
    });
    let href = context.href(&guide.unwrap_or_else(|| plan::wait_states_path(&reference[key.newest].name)));
    context.part("parts/waits.html", &SectionView { href, passes: passes.collect() })
}
