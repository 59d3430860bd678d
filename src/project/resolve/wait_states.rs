//! Resolves the wait states, and gives each target its rows with their counts.

use super::availability::targets_with;
use super::classes;
use super::names::Names;
use super::scope::Scope;
use crate::model::{
    Action, ClassSet, Count, KindId, MOST_ENDERS, Party, Reference, RowSet, TargetId, Wait, WaitState, WaitStateId,
    names_operand,
};
use crate::project::load::format::{self, Table, Text};
use crate::text::order::Ordered;
use crate::text::source::Span;
use itertools::Itertools;
use rustc_hash::FxHashSet;

pub fn add(names: &Names, reference: &mut Reference) {
    reference.classes = classes::resolve(names, reference);
    for id in classes::in_order(names, &reference.classes) {
        let (span, raw) = names.classes.entries[id.0];
        for target in targets_with(&names.scope(span.file), (raw.targets.as_deref(), &raw.dropped_by), |_| None) {
            reference.targets[target.0].classes.push(id);
        }
    }
    for (key, span, raw) in names.wait_states.iter() {
        let scope = &names.scope(span.file);
        let Some(row) = row(scope, reference, key, span, raw) else { continue };
        let id = WaitStateId(reference.wait_states.len());
        reference.wait_states.push(row);
        let listed = raw.count.keys().chain(&raw.targets).cloned().collect_vec();
        let [counts, compiler] = [&raw.count, &raw.compiler].map(|table| counts(scope, reference, table));
        for target in targets_with(scope, (Some(&listed), &raw.dropped_by), |_| None) {
            let nearest = |all: &[(TargetId, Count)]| {
                names
                    .ancestry(target)
                    .find_map(|id| all.iter().find(|(listed, _)| *listed == id))
                    .map(|found| found.1.clone())
            };
            let count = nearest(&counts).unwrap_or(Count::UntilEnded);
            let compiler = nearest(&compiler).filter(|other| *other != count);
            reference.targets[target.0].waits.push(Wait { id, count, compiler });
        }
    }
    for target in reference.targets.iter_mut().filter(|target| target.waits.len() > RowSet::BITS as usize) {
        let message = format!("{} has more than {} rows of wait states", target.name, RowSet::BITS);
        names.fault(target.span, message, "merge some, or remove some");
        target.waits.clear();
    }
}

fn counts(scope: &Scope, reference: &Reference, table: &Table<format::Count>) -> Vec<(TargetId, Count)> {
    let count = |(target, raw): (&Text, &format::Count)| {
        let of_passes = |(passes, count): (&String, &u8)| {
            let known = passes
                .parse()
                .ok()
                .filter(|number| reference.classes.iter().any(|class| class.passes == Some(*number)));
            if known.is_none() {
                scope.fault(target, format!("no class takes `{passes}` passes"), "write the `passes` of a class");
            }
            Some((known?, u32::from(*count)))
        };
        let count = match raw {
            format::Count::Fixed(count) => Count::Fixed(u32::from(*count)),
            format::Count::ByPasses(counts) => Count::ByPasses(counts.iter().filter_map(of_passes).collect()),
        };
        Some((TargetId(scope.find(&scope.names.targets, target)?), count))
    };
    table.iter().filter_map(count).collect()
}

fn row(scope: &Scope, reference: &Reference, key: &str, span: Span, raw: &format::WaitState) -> Option<WaitState> {
    let lacks = |what: &str, help: &str| scope.names.fault(span, format!("wait state `{key}` has no {what}"), help);
    if raw.first.trim().is_empty() || raw.second.trim().is_empty() {
        lacks("`first` or no `second`", "name a class in each");
        return None;
    }
    if raw.count.is_empty() && raw.targets.is_empty() {
        lacks("`count`", "give one for each target at which it changes, as in `count.gfx9 = 2`");
    } else if !raw.targets.is_empty() && raw.ended_by.is_empty() {
        lacks("`ended_by`", "say what ends it on its `targets`, or give those a `count`");
    }
    if raw.fix.is_none() && (!raw.targets.is_empty() || raw.counted.is_some()) {
        lacks("`fix`", "give the line to add");
    }
    if let Some(extra) = raw.ended_by.keys().nth(MOST_ENDERS) {
        scope.fault(extra, format!("`ended_by` has more than {MOST_ENDERS} entries"), "join some in one class");
    }
    let class = |key: &Option<Text>| key.as_ref().and_then(|key| classes::find(scope, key.trim(), key));
    let enders = raw.ended_by.iter().take(MOST_ENDERS);
    let [first, second] = [&raw.first, &raw.second].map(|text| party(scope, text));
    Some(WaitState {
        key: key.to_owned(),
        kinds: reference.plain_kinds(&scope.find_all(&scope.names.kinds, &raw.kinds, KindId)),
        overlap: raw.overlap,
        is_same_instruction: raw.same_instruction,
        counted: class(&raw.counted),
        ended_by: enders.filter_map(|(text, &times)| Some((party(scope, text)?, times.into()))).collect(),
        across: class(&raw.across),
        only_after: raw.only_after.as_ref().and_then(|text| party(scope, text)),
        is_assumed_in_excerpts: raw.assumed_in_excerpts,
        fix: raw.fix.as_ref().map(|line| line.trim().to_owned()),
        is_compiler_only: raw.compiler_only,
        is_unchecked: raw.unchecked,
        about: scope.prose(&raw.about),
        first: first?,
        second: second?,
        span,
    })
}

/// `mfma reads !C`
fn party(scope: &Scope, text: &Text) -> Option<Party> {
    let (head, excluded) = text.split_once('!').map_or((text.as_str(), None), |(head, rest)| (head, Some(rest)));
    let mut words = head.split_whitespace();
    let class = classes::find(scope, words.next().unwrap_or_default(), text)?;
    let action = match words.next().map(str::to_lowercase).as_deref() {
        None if excluded.is_none() => None,
        Some("reads") => Some(Action::Reads),
        Some("writes") => Some(Action::Writes),
        Some("uses") => Some(Action::Uses),
        _ => {
            scope.fault(text, "this class is not followed by an action", "write `reads`, `writes` or `uses` after it");
            return None;
        }
    };
    let mut operands = words.map(str::to_owned).collect_vec();
    if excluded.is_some() && !operands.is_empty() {
        scope.fault(text, "only some of these operands have a `!` before them", "put one `!` before the first");
    }
    operands.extend(excluded.iter().flat_map(|names| names.split_whitespace()).map(str::to_owned));
    Some(Party { class, action, operands, excludes_operands: excluded.is_some() })
}

/// A slip in a name would leave a row unchecked, with no sign of it.
pub fn check(names: &Names, reference: &Reference) {
    let slots = reference.distinct_forms().flat_map(|form| &form.shape.slots);
    let slots: FxHashSet<&str> = slots.map(|slot| slot.name.as_str()).collect();
    let roles = reference.classes.iter().flat_map(|class| &class.operands).map(|(role, _)| role.as_str()).collect_vec();
    let check_operand = |name: &str, span: Span| {
        if !roles.contains(&name) && !slots.iter().any(|slot| names_operand(name, slot)) {
            names.unknown("operand", name, span, slots.iter().chain(&roles).copied().ordered());
        }
    };
    let mut used: ClassSet = 0;
    for row in &reference.wait_states {
        let parties = [&row.first, &row.second].into_iter().chain(&row.only_after);
        let parties = parties.chain(row.ended_by.iter().map(|(party, _)| party));
        parties.clone().flat_map(|party| &party.operands).for_each(|name| check_operand(name, row.span));
        used =
            parties.map(|party| party.class).chain(row.counted).chain(row.across).fold(used, |set, id| set | id.bit());
    }
    used = reference.classes.iter().fold(used, |set, class| set | class.includes | class.excludes);
    for (id, (_, span, raw)) in reference.class_ids().zip(names.classes.iter()) {
        let class = &reference[id];
        class.operands.iter().flat_map(|(_, operands)| operands).for_each(|name| check_operand(name, span));
        for (word, pattern) in raw.mnemonics.iter().zip(&class.mnemonics) {
            let mut forms = reference.targets.iter().rev().flat_map(|target| &target.forms);
            let is_name = reference.instructions.names.keys().any(|name| pattern.matches(name));
            if !is_name && !forms.any(|form| pattern.matches(&form.mnemonic)) {
                let message = format!("`{}` matches no instruction", word.trim());
                names.scope(span.file).fault(word, message, "correct it, or remove it here");
            }
        }
        let has_effect = class.passes.or(class.idles_up_to).is_some()
            || class.ends_flow
            || class.is_indirect
            || !class.operands.is_empty();
        if used & id.bit() == 0 && !has_effect {
            names.fault(span, format!("no wait state uses the class `{}`", class.key), "use it, or remove it");
        }
    }
}
