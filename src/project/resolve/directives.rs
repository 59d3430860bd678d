//! Resolves the directives, and gives each target its own.

use super::availability::{self, Available};
use super::names::Names;
use super::scope::Scope;
use crate::model::{
    Directive, DirectiveFacts, DirectiveId, Feature, Limit, ModeId, Reference, TargetId, Version, parse_integer,
};
use crate::project::load::format::{self, Table, Text};
use crate::text::source::Span;
use itertools::Itertools;
use std::collections::BTreeMap;

pub fn resolve(names: &Names) -> Vec<Directive> {
    names.directives.iter().map(|(key, span, raw)| directive(&names.scope(span.file), key, span, raw)).collect()
}

/// A target's directives, each with the range that the nearest of it and its ancestors gives.
pub fn on_target(
    names: &Names,
    definitions: &Reference,
    available: &Available,
    (target, first_version): (TargetId, Version),
) -> BTreeMap<DirectiveId, DirectiveFacts> {
    let listed = availability::on_target(&available.directives, target).map(DirectiveId).collect_vec();
    // Without its block, there is nowhere to write a directive.
    let usable = listed.iter().filter(|&&id| definitions[id].within.is_none_or(|block| listed.contains(&block)));
    let facts = |id: DirectiveId| {
        let Directive { ranges, usual, .. } = &definitions[id];
        let since = available.directives_since[id.0][target.0].filter(|since| *since > first_version);
        let nearest = names.ancestry(target).find_map(|ancestor| ranges.iter().find(|(id, _)| *id == ancestor));
        DirectiveFacts { range: nearest.map(|(_, range)| *range).or(usual.range), since, ..*usual }
    };
    usable.map(|&id| (id, facts(id))).collect()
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
            let help = "write it as in `selects = { 0 = \"wave64\" }`";
            scope.fault(number, format!("`{}` is not an integer", **number), help);
        }
        Some((parsed?, ModeId(scope.find(&names.modes, mode)?)))
    });
    if let Some(text) = raw.text.as_ref().filter(|text| !text.contains("{gpu}")) {
        scope.fault(text, "this text has no place for the GPU", "put `{gpu}` in it");
    }
    let is_feature =
        |name: &Text| names.directives.iter().any(|(.., other)| other.features.contains_key(name.as_str()));
    if let Some(name) = raw.follows.as_ref().filter(|name| !is_feature(name)) {
        scope.fault(name, format!("unknown feature `{}`", **name), "name one of the `features` of a directive");
    }
    let features = raw.features.iter().map(|(name, feature)| {
        if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-')) {
            scope.fault(name, format!("`{}` cannot name a feature", **name), "use lower-case letters and digits");
        }
        let gpus = gpus(scope, feature.targets.as_deref(), &feature.dropped_by, &feature.gpus);
        Feature { name: name.to_string(), gpus }
    });
    let range_on = |(name, range): (&Text, _)| Some((TargetId(scope.find(&names.targets, name)?), scope.range(range)));
    Directive {
        ranges: raw.ranges.iter().filter_map(range_on).collect(),
        name: format!(".{key}"),
        about: scope.prose(&raw.about),
        after: raw.after.iter().map(|word| word.trim().trim_start_matches('.').to_owned()).collect(),
        example: raw.example.as_ref().map(|text| text.trim().to_owned()),
        opens_block: raw.opens_block,
        is_unique: raw.unique,
        is_absolute: raw.absolute,
        within,
        limits: raw.limits.iter().flat_map(|limit| limits(scope, (span, raw), limit)).collect(),
        default: raw.default,
        follows: raw.follows.as_ref().map(|name| name.to_string()),
        features: features.collect(),
        usual: DirectiveFacts {
            range: raw.range.as_ref().map(|range| scope.range(range)),
            multiple: raw.multiple.unwrap_or(1).max(1).into(),
            required: raw.required,
            since: None,
        },
        selects: selects.collect(),
        text: raw.text.as_ref().map(|text| text.trim().to_owned()),
        triple: raw.triple.clone(),
        beside: raw.beside.clone(),
        span,
    }
}

/// One for each end that `raw` bounds.
fn limits(scope: &Scope, (span, directive): (Span, &format::Directive), raw: &format::Limit) -> Vec<Limit> {
    if raw.at_least.is_none() && raw.at_most.is_none() {
        scope.names.fault(span, "a limit has no bound", "give it `at_least` or `at_most`");
    }
    let plus = numbers(scope, directive, &raw.plus);
    let [when, unless] = [&raw.when, &raw.unless].map(|table| numbers(scope, directive, table));
    let gpus = gpus(scope, raw.targets.as_deref(), &raw.dropped_by, &raw.gpus);
    let limit = |(is_upper, constant): (bool, Option<i64>)| {
        let (plus, when, unless, gpus) = (plus.clone(), when.clone(), unless.clone(), gpus.clone());
        Some(Limit { is_upper, constant: constant?, plus, when, unless, gpus })
    };
    [(false, raw.at_least), (true, raw.at_most)].into_iter().filter_map(limit).collect()
}

/// Numbers for directives of the same block as `directive`.
fn numbers<T: Copy + Into<i64>>(
    scope: &Scope,
    directive: &format::Directive,
    table: &Table<T>,
) -> Vec<(DirectiveId, i64)> {
    let block = |raw: &format::Directive| raw.within.as_ref().map(|key| key.trim().to_owned());
    let number = |(key, number): (&Text, &T)| {
        let index = scope.find(&scope.names.directives, key)?;
        if directive.within.is_none() || block(scope.names.directives.entries[index].1) != block(directive) {
            scope.fault(key, format!("`{}` is not of this directive's block", **key), "give both the same `within`");
        }
        Some((DirectiveId(index), (*number).into()))
    };
    table.iter().filter_map(number).collect()
}

/// The GPUs of these targets, and `more`.
fn gpus(scope: &Scope, targets: Option<&[Text]>, dropped_by: &[Text], more: &[Text]) -> Vec<String> {
    let targets = targets.or((!more.is_empty()).then_some(&[]));
    let targets = availability::targets_with(scope, (targets, dropped_by), |_| None);
    let of_targets = targets.into_iter().flat_map(|id| processors(scope.names, id));
    of_targets.chain(scope.gpus(more)).unique().collect()
}

fn processors(names: &Names, target: TargetId) -> Vec<String> {
    let files = names.files_of(target).collect_vec().into_iter().rev();
    files.flat_map(|(_, file)| file.processors()).map(|gpu| gpu.trim().to_owned()).collect()
}
