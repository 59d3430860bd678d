//! Completes the layouts that are of operands' values: what their fields mean, and which targets have them.

use super::availability::targets_with;
use super::names::{MOST_ANCESTORS, Names};
use super::scope::Scope;
use crate::model::{Descriptor, Field, FieldUse, LayoutId, Meaning, Prose, Reference};
use crate::project::load::format::{self, Table, Text};
use crate::text::problem::Problem;
use crate::text::source::Span;
use crate::text::wildcard::Wildcard;
use indexmap::IndexMap;
use itertools::Itertools;

/// A layout, the one that it is like, and so on.
type Chain<'a> = [(Scope<'a>, &'a format::Layout)];

pub fn add(names: &Names, reference: &mut Reference) {
    for (id, (key, span, raw)) in reference.layout_ids().zip(names.layouts.iter()) {
        if raw.operands.is_empty() {
            let is_described = !(raw.meanings.is_empty() && raw.values.is_empty() && raw.sections.is_empty());
            if is_described || raw.like.is_some() || !raw.names.is_empty() {
                let help = "list the `operands` that hold it; the layout of an encoding has only bit fields";
                names.fault(span, format!("layout `{key}` is described, but no operand holds it"), help);
            }
            continue;
        }
        check(names, reference, id, raw);
        reference.layouts[id.0].descriptor = descriptor(names, reference, id, &chain(names, span, raw));
        for target in targets_with(&names.scope(span.file), (Some(&raw.targets), &raw.dropped_by), |_| None) {
            if reference[target].holders_of(reference, id).next().is_none() {
                continue;
            }
            let is_namesake = |other: &&LayoutId| reference[**other].anchor() == reference[id].anchor();
            if let Some(&other) = reference[target].descriptors.iter().find(is_namesake) {
                let message = format!("{} has two layouts named `{}`", reference[target].name, reference[id].name);
                let problem = Problem::new(span, message).related(reference[other].span, "the other one");
                names.report(problem.advise("end the earlier one with `dropped_by`, or give one another name"));
                break;
            }
            reference.targets[target.0].descriptors.push(id);
        }
    }
}

fn chain<'a>(names: &'a Names, span: Span, raw: &'a format::Layout) -> Vec<(Scope<'a>, &'a format::Layout)> {
    let next = |(_, raw): &(Span, &format::Layout)| names.layouts.entries.get(raw.like.as_ref()?.trim()).copied();
    let chain = std::iter::successors(Some((span, raw)), next).take(MOST_ANCESTORS + 1).collect_vec();
    if chain.len() > MOST_ANCESTORS {
        let message = format!("`like` leads in a circle, or through more than {MOST_ANCESTORS} layouts");
        names.fault(span, message, "end it at a layout that describes all of its fields");
    }
    chain.into_iter().map(|(span, raw)| (names.scope(span.file), raw)).collect()
}

/// What the layout itself says.
fn check(names: &Names, reference: &Reference, id: LayoutId, raw: &format::Layout) {
    let layout = &reference[id];
    let (scope, key) = (names.scope(layout.span.file), &layout.key);
    scope.find_all(&names.layouts, raw.like.as_slice(), LayoutId);
    let is_of_code = |field: &Field| matches!(field.holds, FieldUse::Opcode { .. } | FieldUse::Register { .. });
    if !raw.encodings.is_empty() || !raw.mnemonics.is_empty() || layout.fields.iter().any(is_of_code) {
        let help = "with `operands`, it has no `encodings` or `mnemonics`, and no field holds an opcode or a register";
        names.fault(layout.span, format!("layout `{key}` is both of an operand and of an encoding"), help);
    }
    for name in layout.fields.iter().map(|field| &field.name).duplicates() {
        scope.fault(&raw.fields, format!("two fields are named {name}"), "give each its own name");
    }
    let needed = layout.fields.last().map_or(0, |field| field.high + 1);
    for operand in &raw.operands {
        let size = scope.find(&names.operands, operand).and_then(|id| reference.operands[id].bits.iter().max());
        if let Some(size) = size.filter(|size| **size < needed) {
            let message = format!("`{}` has {size} bits, and the fields need {needed}", **operand);
            scope.fault(operand, message, "check the bits of the fields, or name another operand");
        }
    }
    let known = || layout.fields.iter().map(|field| field.name.as_str());
    for pattern in raw.meanings.keys().chain(raw.values.keys()) {
        if !known().any(|name| Wildcard::new(pattern).matches(name)) {
            names.unknown("field", pattern, scope.span(pattern), known());
        }
    }
}

/// The entry for a field in the first layout that has one.
fn nearest<'a, T>(
    chain: &'a Chain<'a>,
    table: fn(&format::Layout) -> &Table<T>,
    field: &Field,
) -> Option<(&'a Scope<'a>, &'a T)> {
    chain.iter().find_map(|(scope, raw)| {
        let matching = || table(raw).iter().find(|(pattern, _)| Wildcard::new(pattern).matches(&field.name));
        Some((scope, table(raw).get(field.name.as_str()).or_else(|| Some(matching()?.1))?))
    })
}

fn values(scope: &Scope, field: &Field, values: &Table<Text>) -> Vec<(u64, Prose)> {
    let value = |(text, about): (&Text, &Text)| {
        let number = text.parse::<u64>().ok().filter(|number| u128::from(*number) >> field.width() == 0);
        if number.is_none() {
            let message =
                format!("`{}` is no value of {}, which has the bits {}", **text, field.name, field.bits_text());
            scope.fault(text, message, "write a decimal number that fits the field");
        }
        Some((number?, scope.prose(about)))
    };
    values.iter().filter_map(value).collect()
}

fn descriptor<'a>(names: &Names, reference: &Reference, id: LayoutId, chain: &'a Chain<'a>) -> Descriptor {
    let layout = &reference[id];
    let meaning = |field: &Field| {
        let about = nearest(chain, |raw| &raw.meanings, field).map(|(scope, about)| scope.prose(about));
        if about.is_none() {
            let message = format!("the field {} of `{}` has no meaning", field.name, layout.key);
            names.fault(layout.span, message, "add it to `meanings`");
        }
        let listed = nearest(chain, |raw| &raw.values, field).map(|(scope, table)| values(scope, field, table));
        Meaning { about: about.unwrap_or_default(), values: listed.unwrap_or_default() }
    };
    let sections = chain.iter().rev().flat_map(|(scope, raw)| {
        raw.sections.iter().map(move |(title, text)| (title.trim().to_owned(), scope.prose(text)))
    });
    let sections: IndexMap<_, _> = sections.collect();
    Descriptor {
        operands: chain.iter().take(1).flat_map(|(_, raw)| &raw.operands).map(|key| key.trim().to_owned()).collect(),
        names: chain.iter().rev().flat_map(|(_, raw)| &raw.names).unique().cloned().collect(),
        meanings: layout.fields.iter().map(meaning).collect(),
        sections: sections.into_iter().filter(|(_, text)| !text.text.is_empty()).collect(),
    }
}
