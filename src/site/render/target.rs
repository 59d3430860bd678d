//! A target's page: every form, by encoding.

use super::page::{Anchor, PageContext, nearest};
use super::rules::{self, RuleRow};
use super::search::names_in;
use super::shape::ShapeParts;
use super::template::Rendered;
use crate::model::{
    Alias, Encoding, Exception, Form, FormFacts, Generic, Gpu, Memo, ModeId, Modifier, Reference, RuleId, Subject,
    Target, TargetId,
};
use crate::site::plan;
use crate::text::order::Ordered;
use crate::text::prose;
use crate::text::wildcard::Wildcard;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cmp::Reverse;
use std::fmt::Write;
use tera::Value;

#[derive(Serialize)]
struct GenericView<'a> {
    generic: &'a Generic,
    /// The target whose instructions it has, if that is another.
    owner: Option<Anchor<'a>>,
    lacks_some: bool,
}

#[derive(Serialize)]
struct View<'a> {
    name: &'a str,
    architecture: &'a str,
    former_names: &'a [String],
    anchors: &'a [String],
    gpus: &'a [Gpu],
    generics: Vec<GenericView<'a>>,
    manual: Option<Anchor<'a>>,
    about: String,
    /// Whether its forms are from tables, so that they have qualifiers and versions, and no encodings.
    has_tables: bool,
    /// The lowest version that knows it, in words.
    since: Option<String>,
    /// If the language has versions, the targets that take its code, in words.
    taken_by: Option<String>,
    parent: Option<Anchor<'a>>,
    /// The targets that extend it, and have all of its forms as they are.
    children: Vec<Anchor<'a>>,
    targets: Vec<Anchor<'a>>,
    json: String,
    /// The URL of its table, if it has one.
    wait_states: Option<String>,
    changes: Vec<Anchor<'a>>,
    instruction_url: String,
    modes: Vec<Described<'a>>,
    resources: Vec<super::hardware::ResourceGroup<'a>>,
    forms: usize,
    /// Those that are new, or have other facts than on the parent.
    own_forms: usize,
    marks_own: bool,
    /// How many of the parent's forms it does not have at all.
    lacked_forms: usize,
    assembler: Option<&'a str>,
    unverified: usize,
    sections: Vec<Section<'a>>,
    aliases: Vec<AliasRow<'a>>,
    exceptions: Vec<ExceptionRow<'a>>,
    rules: Vec<RuleRow<'a>>,
    legend: Vec<LegendRow<'a>>,
}

#[derive(Serialize)]
struct Described<'a> {
    name: &'a str,
    about: String,
}

#[derive(Serialize)]
struct Section<'a> {
    name: &'a str,
    id: &'a str,
    about: String,
    /// The one that its mnemonics may be written with.
    suffix: &'a str,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    mnemonic: &'a str,
    id: &'a str,
    href: Value,
    /// Only in the row of each instruction's plainest form.
    summary: &'a str,
    /// The HTML of its operands and modifiers.
    cells: Value,
    /// For tips: each rule's place in the target's list, and those of the operands that it binds, as in `4:1:2 9:0`.
    rules: String,
    /// For a form from a table, its qualifiers, and the version that it needs if the target does not.
    qualifiers: Vec<String>,
    since: Option<String>,
    /// `own`, `unverified` and `undocumented`.
    marks: Vec<&'static str>,
    /// The number of the first exception that marks it, or 0.
    exception: usize,
}

#[derive(Serialize)]
struct AliasRow<'a> {
    name: &'a str,
    of: Anchor<'a>,
}

#[derive(Serialize)]
pub struct ExceptionRow<'a> {
    mnemonics: &'a [Wildcard],
    /// What the assembler does.
    heading: &'static str,
    /// In words.
    subject: String,
    gpus: &'a [String],
    reason: String,
    example: Option<&'a str>,
    /// Set if the example is for only one target.
    example_target: Option<String>,
}

/// What hovering a link with this `href` shows.
#[derive(Serialize)]
struct LegendRow<'a> {
    link: Anchor<'a>,
    facts: String,
    about: String,
    /// For the filter, the keywords and values that the link's text does not show.
    words: String,
}

pub fn exception_row<'a>(
    context: &PageContext,
    exception: &'a Exception,
    subject: String,
) -> Rendered<ExceptionRow<'a>> {
    let Exception { mnemonics, gpus, reason, example, .. } = exception;
    let example_target = exception.example_target.map(|id| context.reference[id].name.clone());
    Ok(ExceptionRow {
        heading: exception.quirk.heading(),
        mnemonics,
        subject,
        gpus,
        reason: context.phrase(reason)?,
        example: example.as_deref(),
        example_target,
    })
}

pub fn render(context: &PageContext, id: TargetId) -> Rendered<String> {
    let reference = context.reference;
    let target = &reference[id];
    let verified = &context.renderer.record[id];
    let links = |ids: &mut dyn Iterator<Item = TargetId>| ids.map(|other| context.target_link(other)).collect();
    let mode = |&mode: &ModeId| -> Rendered<_> {
        let other_names =
            super::other_names::html(context, |named| matches!(named, crate::model::Named::Mode(id) if *id == mode))?;
        Ok(Described { name: &reference[mode].key, about: context.phrase(&reference[mode].about)? + &other_names })
    };
    let own_forms = (0..target.forms.len()).filter(|&index| !id.has_form_of_parent(reference, index)).count();
    // A mark on most rows would tell a reader nothing.
    let marks_own = target.parent.is_some() && own_forms * 2 <= target.forms.len();
    let changes = plan::comparisons(reference).into_iter().filter(|(_, new)| *new == id).map(|(old, _)| {
        let text = &reference[old].name;
        Anchor { text, href: context.href(&plan::changes_path(text, &target.name)) }
    });
    let generics = reference.generics_for(id).map(|(owner, generic)| GenericView {
        generic,
        owner: (owner != id).then(|| context.target_link(owner)),
        lacks_some: reference[owner]
            .forms
            .iter()
            .any(|form| reference[owner].is_absent_on(&generic.name, &form.mnemonic)),
    });
    let parent_forms = target.parent.iter().flat_map(|&parent| reference[parent].forms.iter());
    let has_versions = !target.since.is_any();
    let view = View {
        name: &target.name,
        architecture: &target.architecture,
        former_names: &target.former_names,
        anchors: &target.anchors,
        gpus: &target.gpus,
        generics: generics.collect(),
        manual: target.manual.as_ref().map(|(title, url)| Anchor { text: title, href: url.clone() }),
        about: context.prose(&target.about)?,
        has_tables: target.has_tables(),
        since: has_versions.then(|| reference.settings.version_text(target.since)),
        taken_by: has_versions.then(|| reference.target_runs(&id.taken_by(reference))),
        parent: target.parent.map(|parent| context.target_link(parent)),
        children: links(&mut id.supersets(reference)),
        targets: links(&mut nearest(&reference.target_ids().collect_vec(), id).iter().copied()),
        json: context.href(&plan::api_path(&target.name)),
        wait_states: context.wait_states_link(id).map(|link| link.href),
        changes: changes.collect(),
        instruction_url: context.instruction_pattern(),
        modes: target.modes.iter().map(mode).try_collect()?,
        resources: super::hardware::resources(context, id)?,
        forms: target.forms.len(),
        own_forms,
        marks_own,
        lacked_forms: parent_forms.filter(|form| target.form_like(form).is_none()).count(),
        assembler: verified.assembler.as_deref(),
        unverified: reference.all_facts(id).filter(|facts| verified.example(facts).is_none()).count(),
        sections: sections(context, id, marks_own)?,
        aliases: aliases(target),
        exceptions: reference
            .exceptions_on(id)
            .map(|(exception, topic)| exception_row(context, exception, topic.to_owned()))
            .try_collect()?,
        rules: reference.binding_rules(id).iter().map(|&rule| rules::row(context, rule)).try_collect()?,
        legend: legend(context, id),
    };
    context.page(&format!("{} instructions", target.name), &view)
}

fn sections<'a>(context: &PageContext<'a, '_>, id: TargetId, marks_own: bool) -> Rendered<Vec<Section<'a>>> {
    let reference = context.reference;
    let target = &reference[id];
    let verified = &context.renderer.record[id];
    let (parts, cells) = (ShapeParts::default(), Memo::default());
    let (mut sections, mut hrefs) = (Vec::new(), FxHashMap::<&str, Value>::default());
    let numbered = target.forms.iter().zip(reference.all_facts(id)).enumerate();
    for (encoding, forms) in &numbered.chunk_by(|(_, (form, _))| form.encoding) {
        let mut rows = Vec::new();
        for (index, (form, facts)) in forms {
            let marks = [
                (marks_own && !id.has_form_of_parent(reference, index)).then_some("own"),
                (verified.assembler.is_some() && verified.example(facts).is_none()).then_some("unverified"),
                form.table_line.as_ref().is_some_and(|line| line.is_undocumented).then_some("undocumented"),
            ];
            let is_plainest = reference.instructions.forms(id, form.instruction()).first() == Some(&index);
            let summary = if is_plainest { reference.descriptions.summary(id, form.instruction()) } else { "" };
            let href =
                hrefs.entry(form.instruction()).or_insert_with(|| context.instruction_href(&form.mnemonic).into());
            let is_marked = is_plainest || form.table_line.is_none();
            let exception = target.exceptions().position(|exception| is_marked && exception.marks(&form.mnemonic));
            rows.push(Row {
                mnemonic: &form.mnemonic,
                id: &form.anchor,
                qualifiers: form.shape.qualifiers.iter().map(|place| place.text(reference)).collect(),
                since: form.table_line.as_ref().and_then(|_| since(reference, id, form)),
                href: href.clone(),
                summary,
                cells: cells
                    .get(&form.shape, || context.part("parts/cells.html", &parts.view(context, id, &form.shape)?))?,
                rules: bound_rules(reference.binding_rules(id), facts),
                exception: exception.map_or(0, |index| index + 1),
                marks: marks.into_iter().flatten().collect(),
            });
        }
        let Encoding { name, anchor, about, suffix, .. } = &reference[encoding];
        sections.push(Section { name, id: anchor, about: context.phrase(about)?, suffix, rows });
    }
    Ok(sections)
}

/// "8.7 (CUDA 12.8)".
fn since(reference: &Reference, id: TargetId, form: &Form) -> Option<String> {
    let version = reference.version_beyond(&[id], form.shape.lowest_version_with(&[])?)?;
    Some(reference.settings.release_of(version).map_or(version.to_string(), |release| format!("{version} ({release})")))
}

/// See [`Row::rules`].
fn bound_rules(listed: &[RuleId], facts: &FormFacts) -> String {
    let mut text = String::new();
    for rule in facts.rules.iter().filter(|rule| !rule.slots.is_empty()).sorted_by_key(|rule| rule.id) {
        let place = listed.partition_point(|other| *other < rule.id);
        let gap = if text.is_empty() { "" } else { " " };
        let _ = write!(text, "{gap}{place}:{}", rule.slots.iter().format(":"));
    }
    text
}

fn aliases<'a>(target: &'a Target) -> Vec<AliasRow<'a>> {
    let forms =
        target.forms.iter().filter(|_| !target.aliases.is_empty()).ordered_by_key(|form| Reverse(form.anchor.len()));
    // The shortest anchor of each instruction comes last, and stays.
    let anchors: FxHashMap<&str, &str> = forms.map(|form| (form.instruction(), &*form.anchor)).collect();
    let row = |(name, alias): (&'a String, &'a Alias)| AliasRow {
        name,
        of: Anchor { text: &alias.of, href: format!("#{}", anchors[alias.of.as_str()]) },
    };
    target.aliases.iter().map(row).collect()
}

fn legend<'a>(context: &PageContext<'a, '_>, id: TargetId) -> Vec<LegendRow<'a>> {
    let reference = context.reference;
    let subjects = reference[id].subjects.iter().map(|&subject| {
        let (facts, about) = match subject {
            Subject::Operand(operand) => (reference[operand].text(reference), &reference[operand].about),
            Subject::Tag(tag) => (reference[tag].facts_text(reference).join("; "), &reference[tag].about),
        };
        let link = Anchor { text: &subject.page_name(reference).name, href: context.subject_href(id, subject) };
        let words =
            if let Subject::Operand(id) = subject { reference[id].words().unique().join(" ") } else { String::new() };
        LegendRow { link, facts, about: prose::summary(&about.text), words }
    });
    let modifiers = reference[id].modifiers.iter().map(|&modifier| {
        let Modifier { syntax, about, .. } = &reference[modifier];
        LegendRow {
            link: context.modifier_link(modifier),
            facts: syntax.patterns.iter().map(|pattern| syntax.brief(pattern)).join(", "),
            words: names_in(syntax).unique().join(" "),
            about: prose::summary(&about.text),
        }
    });
    subjects.ordered_by_key(|row| row.link.text).chain(modifiers).collect()
}
