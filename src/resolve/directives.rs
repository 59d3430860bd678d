//! Resolves the directives, and gives each target its own.

use super::availability::targets_of_each;
use super::names::Names;
use super::scope::Scope;
use crate::load::format;
use crate::model::{Directive, DirectiveFacts, DirectiveId, ModeId, Reference, TargetId, parse_integer};
use crate::source::Span;

pub fn resolve(names: &Names, reference: &mut Reference) {
    let each = targets_of_each(
        (names, reference),
        &names.directives,
        |raw| (raw.targets.as_deref(), &raw.dropped_by),
        |file| &file.directives,
    );
    for (index, ((key, span, raw), targets)) in names.directives.iter().zip(each).enumerate() {
        let scope = names.scope(span.file);
        reference.directives.push(directive(&scope, key, span, raw));
        let ranges = raw
            .ranges
            .iter()
            .filter_map(|(name, range)| Some((TargetId(scope.find(&names.targets, name)?), scope.range(range))));
        let (ranges, usual): (Vec<_>, _) = (ranges.collect(), reference.directives[index].usual);
        for id in targets {
            let own = reference.with_ancestors(id).find_map(|own| ranges.iter().find(|(target, _)| *target == own));
            let facts = DirectiveFacts { range: own.map(|(_, range)| *range).or(usual.range), ..usual };
            reference.targets[id.0].directives.insert(DirectiveId(index), facts);
        }
    }
    // Without its block, there is nowhere to write a directive.
    for target in &mut reference.targets {
        let own = target.directives.clone();
        target
            .directives
            .retain(|id, _| reference.directives[id.0].within.is_none_or(|block| own.contains_key(&block)));
    }
}

fn directive(scope: &Scope, key: &str, span: Span, raw: &format::Directive) -> Directive {
    let names = scope.names;
    let within = raw.within.as_ref().and_then(|block| {
        let index = scope.find(&names.directives, block)?;
        if !names.directives.entries[index].1.opens_block {
            scope.fault(block, format!("`{}` opens no block", **block), "give it `opens_block = true`");
        }
        Some(DirectiveId(index))
    });
    let selects = raw.selects.iter().filter_map(|(number, mode)| {
        let parsed = parse_integer(number);
        if parsed.is_none() {
            scope.fault(
                number,
                format!("`{}` is not an integer", **number),
                "write it as in `selects = { 0 = \"wave64\" }`",
            );
        }
        Some((parsed?, ModeId(scope.find(&names.modes, mode)?)))
    });
    if let Some(text) = raw.text.as_ref().filter(|text| !text.contains("{gpu}")) {
        scope.fault(text, "this text has no place for the GPU", "put `{gpu}` in it");
    }
    Directive {
        name: format!(".{key}"),
        about: scope.prose(&raw.about),
        opens_block: raw.opens_block,
        within,
        usual: DirectiveFacts {
            range: raw.range.as_ref().map(|range| scope.range(range)),
            multiple: raw.multiple.unwrap_or(1).max(1).into(),
            required: raw.required,
        },
        selects: selects.collect(),
        text: raw.text.as_ref().map(|text| text.trim().to_owned()),
        triple: raw.triple.clone(),
        beside: raw.beside.clone(),
        span,
    }
}
