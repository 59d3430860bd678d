//! Edits to the fields of definitions that bear on verdicts, but are no part of a form's facts. The targets of a project
//! share these fields, so only two revisions can differ in them. No lines are tried.

use super::grouped;
use super::result::{Impact, SummaryLine};
use super::side::Side;
use crate::model::{
    Class, ClassId, Directive, FactsReader, Kind, LineTest, Modifier, NumberType, Operand, Packing, Party, Pattern,
    Reference, Settings, Subject, TypeId, Wait, bits, fingerprint,
};
use crate::text::wildcard::Wildcard;
use crate::text::words::and_list;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::Debug;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Kind,
    Modifier,
    Operand,
    Directive,
    Type,
    Settings,
    Target,
    Class,
    WaitState,
}

struct Definition<'a> {
    sort: Sort,
    key: &'a str,
    /// It pairs the two revisions of one whose key has changed.
    name: &'a str,
    fields: Vec<Field>,
}

#[derive(PartialEq)]
struct Field {
    /// As the content has it.
    name: &'static str,
    /// They hold no id, since the two revisions number things differently.
    values: BTreeSet<String>,
    /// Whether a further value can only make more lines legal.
    lists_what_is_allowed: bool,
}

pub fn lines(old: &Side, new: &Side) -> Vec<SummaryLine> {
    let (before, after) = (definitions(old), definitions(new));
    let (mut unpaired, mut lines) = (FxHashMap::default(), Vec::new());
    unpaired.extend(before.iter().map(|earlier| ((earlier.sort, earlier.key), earlier)));
    let same_key = after.iter().map(|later| unpaired.remove(&(later.sort, later.key))).collect_vec();
    let gone = before.iter().filter(|earlier| unpaired.contains_key(&(earlier.sort, earlier.key)));
    let gone_by_name = grouped(gone.clone(), |earlier| (earlier.sort, earlier.name));
    for (later, earlier) in after.iter().zip(same_key) {
        let renamed = || {
            let all = gone_by_name.get(&(later.sort, later.name))?;
            all.iter().find(|earlier| earlier.fields == later.fields).or(all.first()).copied()
        };
        lines.extend(earlier.or_else(renamed).and_then(|earlier| later.edit_since(earlier)));
    }
    let is_lost_row =
        |row: &&Definition| row.sort == Sort::WaitState && after.iter().all(|later| later.fields != row.fields);
    let lost_rows = gone.filter(is_lost_row).map(|row| row.key).collect_vec();
    lines.extend(SummaryLine::listing(Impact::Harmless, "Removed wait states:", &lost_rows, ", "));
    lines
}

impl Definition<'_> {
    fn edit_since(&self, earlier: &Self) -> Option<SummaryLine> {
        let edited = earlier.fields.iter().zip(&self.fields).filter(|(old, new)| old != new).collect_vec();
        let only_allows =
            |(old, new): &(&Field, &Field)| new.lists_what_is_allowed && old.values.is_subset(&new.values);
        let (impact, effect) = match self.sort {
            _ if edited.is_empty() => return None,
            Sort::Class | Sort::WaitState => (Impact::Harmless, "may change which hazards are found"),
            _ if edited.iter().all(only_allows) => (Impact::Harmless, "may allow more lines"),
            _ => (Impact::Breaks, "may break lines"),
        };
        let sort = match self.sort {
            Sort::Kind => "Kind",
            Sort::Modifier => "Modifier",
            Sort::Operand => "Operand",
            Sort::Directive => "Directive",
            Sort::Type => "Type",
            Sort::Settings => "File",
            Sort::Target => "Target",
            Sort::Class => "Class",
            Sort::WaitState => "Wait state",
        };
        let (noun, names) =
            (if edited.len() == 1 { "field" } else { "fields" }, edited.iter().map(|(_, new)| new.name));
        Some(SummaryLine::new(
            impact,
            format!("{sort} {}: an edit to the {noun} {} {effect}", self.key, and_list(names)),
        ))
    }
}

/// Those that the target has.
fn definitions<'a>(side: &Side<'a>) -> Vec<Definition<'a>> {
    let (reference, target, mut all) = (side.reference, side.target, Vec::new());
    let mut add = |sort, key: &'a str, name: &'a str, fields| all.push(Definition { sort, key, name, fields });
    add(Sort::Settings, "site.toml", "", of_settings(&reference.settings));
    add(Sort::Target, &target.name, "", vec![field("since", target.since)]);
    for (kind, since) in target.kinds.iter().map(|id| (&reference[*id], target.kinds_since.get(id))) {
        add(Sort::Kind, &kind.key, &kind.name, of_kind(reference, kind, field("since", since)));
    }
    for modifier in target.modifiers.iter().map(|&id| &reference[id]) {
        add(Sort::Modifier, &modifier.key, &modifier.name, of_modifier(reference, modifier));
    }
    for &subject in &target.subjects {
        let Subject::Operand(id) = subject else { continue };
        add(Sort::Operand, &reference[id].page.key, &reference[id].page.name, of_operand(reference, &reference[id]));
    }
    for (directive, since) in target.directives.iter().map(|(&id, facts)| (&reference[id], facts.since)) {
        add(
            Sort::Directive,
            &directive.name,
            &directive.name,
            of_directive(reference, directive, field("since", since)),
        );
    }
    for number in &reference.types {
        add(Sort::Type, &number.key, &number.name, of_type(reference, number));
    }
    for class in target.classes.iter().map(|&id| &reference[id]) {
        add(Sort::Class, &class.key, &class.title, of_class(side, class));
    }
    for wait in &target.waits {
        add(Sort::WaitState, &reference[wait.id].key, &reference[wait.id].key, of_wait(reference, wait));
    }
    all
}

fn field(name: &'static str, value: impl Debug) -> Field {
    set(name, [value])
}

fn set(name: &'static str, values: impl IntoIterator<Item: Debug>) -> Field {
    let mut field = Field { name, values: BTreeSet::new(), lists_what_is_allowed: false };
    field.values.extend(values.into_iter().map(|value| format!("{value:?}")));
    field
}

fn allowed(name: &'static str, values: impl IntoIterator<Item: Debug>) -> Field {
    Field { lists_what_is_allowed: true, ..set(name, values) }
}

fn type_names<'a>(reference: &'a Reference, ids: &'a [TypeId]) -> impl Iterator<Item = &'a String> {
    ids.iter().map(|&id| &reference[id].name)
}

fn of_settings(settings: &Settings) -> Vec<Field> {
    vec![
        field("dialect", settings.dialect),
        field("unit_bits", settings.unit_bits),
        allowed("default_suffix", Some(&settings.default_suffix).filter(|suffix| !suffix.is_empty())),
        field("partial", settings.is_partial),
    ]
}

fn of_kind(reference: &Reference, kind: &Kind, since: Field) -> Vec<Field> {
    vec![
        field("together", kind.together),
        field("per_lane", kind.per_lane),
        field("part_bits", kind.part_bits),
        field("declared_with", &kind.declared_with),
        set("types", type_names(reference, &kind.types)),
        since,
    ]
}

fn of_modifier(reference: &Reference, modifier: &Modifier) -> Vec<Field> {
    let fields = [
        allowed("before_last", modifier.before_last.iter().map(Pattern::canonical)),
        allowed("off_in", modifier.off_in.iter().map(|(off, mnemonics)| (off, mnemonics.as_str()))),
        allowed("any_order", &modifier.any_order),
        allowed("may_repeat", modifier.may_repeat.then_some(())),
        field("comes_first", modifier.comes_first),
        field("follows", modifier.follows.map(|id| &reference[id].name)),
    ];
    fields.into_iter().chain(of_packing(&modifier.syntax.packing)).collect()
}

fn of_operand(reference: &Reference, operand: &Operand) -> Vec<Field> {
    // The facts have the alignment of registers, but not that of a number.
    let has_registers = operand.plain_kinds(reference).into_iter().any(|kind| reference[kind].is_register_file());
    let fields = [
        allowed("also", operand.also.iter().map(Pattern::canonical)),
        allowed("takes_wider", operand.takes_wider.then_some(())),
        field("align", operand.align.filter(|_| !has_registers)),
    ];
    fields.into_iter().chain(of_packing(&operand.syntax.packing)).collect()
}

fn of_packing(packing: &Packing) -> [Field; 2] {
    let numbers = packing.values.iter().map(|value| (&value.name, value.number, &value.identity));
    [field("fields", &packing.fields), allowed("numbers", numbers)]
}

fn of_directive(reference: &Reference, directive: &Directive, since: Field) -> Vec<Field> {
    let features = directive.features.iter().flat_map(|feature| feature.gpus.iter().map(|gpu| (&feature.name, gpu)));
    vec![
        set("after", &directive.after),
        field("opens_block", directive.opens_block),
        field("unique", directive.is_unique),
        field("absolute", directive.is_absolute),
        field("within", directive.within.map(|id| &reference[id].name)),
        field("default", directive.default),
        field("follows", &directive.follows),
        set("selects", directive.selects.iter().map(|&(number, mode)| (number, &reference[mode].features))),
        field("text", &directive.text),
        allowed("features", features),
        since,
    ]
}

fn of_type(reference: &Reference, NumberType { holds, .. }: &NumberType) -> Vec<Field> {
    vec![
        allowed("registers", type_names(reference, &holds.registers)),
        allowed("wider", type_names(reference, &holds.wider)),
        allowed("in_vectors", type_names(reference, &holds.in_vectors)),
        allowed("constants", &holds.constants),
        field("sort", &holds.sort),
        field("as_bits", holds.as_bits.map(|id| &reference[id].name)),
        field("since", holds.since),
    ]
}

fn of_class(side: &Side, class: &Class) -> Vec<Field> {
    let reference = side.reference;
    let keys = |classes| bits(classes).map(|index| &reference[ClassId(index)].key);
    let test = |test: &LineTest| match test {
        LineTest::Condition(condition) => {
            fingerprint(&FactsReader::new(reference, side.id).condition(condition, None)).to_string()
        }
        _ => format!("{test:?}"),
    };
    vec![
        set("encodings", class.encodings.iter().map(|&id| &reference[id].name)),
        set("mnemonics", class.mnemonics.iter().map(Wildcard::as_str)),
        set("except", class.except.iter().map(Wildcard::as_str)),
        set("includes", keys(class.includes)),
        set("excludes", keys(class.excludes)),
        set("when", class.when.iter().map(|choice| choice.iter().map(test).collect_vec())),
        set("unless", class.unless.iter().map(test)),
        set("operands", &class.operands),
        field("passes", class.passes),
        field("idles_up_to", class.idles_up_to),
        field("ends_flow", class.ends_flow),
        field("indirect", class.is_indirect),
    ]
}

fn of_wait(reference: &Reference, wait: &Wait) -> Vec<Field> {
    let (row, key) = (&reference[wait.id], |id: ClassId| &reference[id].key);
    let party = |party: &Party| (key(party.class), party.action, party.operands.clone(), party.excludes_operands);
    vec![
        field("first", party(&row.first)),
        field("second", party(&row.second)),
        set("kinds", row.kinds.iter().map(|&id| &reference[id].name)),
        field("overlap", row.overlap),
        field("same_instruction", row.is_same_instruction),
        field("count", &wait.count),
        field("compiler", &wait.compiler),
        field("counted", row.counted.map(key)),
        set("ended_by", row.ended_by.iter().map(|(ender, count)| (party(ender), count))),
        field("across", row.across.map(key)),
        field("only_after", row.only_after.as_ref().map(party)),
        field("assumed_in_excerpts", row.is_assumed_in_excerpts),
        field("unchecked", row.is_unchecked),
    ]
}
