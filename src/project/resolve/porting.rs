//! Resolves the porting notes and checks the renamings. Each must be about something that its targets have.

use super::grammar::patterns;
use super::names::Names;
use super::scope::Scope;
use crate::model::{DirectiveId, Form, KindId, ModeId, PortingId, PortingNote, Reference, TargetId, keyword};
use crate::project::load::format::{self, Text};
use crate::text::order::Ordered;
use crate::text::source::Span;
use crate::text::wildcard::Wildcard;
use itertools::Itertools;
use rayon::prelude::*;

pub fn notes(names: &Names, reference: &Reference) -> Vec<PortingNote> {
    let notes =
        names.porting.iter().filter_map(|(key, span, raw)| note(&names.scope(span.file), reference, key, span, raw));
    notes.ordered_by_key(|note| note.to).collect()
}

pub fn check_notes(names: &Names, reference: &Reference) {
    reference.porting_ids().collect_vec().into_par_iter().for_each(|id| check_subjects(names, reference, id));
}

fn note(scope: &Scope, reference: &Reference, key: &str, span: Span, raw: &format::PortingNote) -> Option<PortingNote> {
    let names = scope.names;
    let lacks = |what: &str, help: &str| names.fault(span, format!("porting note `{key}` has no {what}"), help);
    if raw.instead.trim().is_empty() {
        lacks("`instead`", "say what to write, or that there is nothing");
    }
    if [&raw.mnemonics, &raw.modifiers, &raw.values, &raw.kinds, &raw.directives].iter().all(|list| list.is_empty()) {
        lacks("subject", "give it `mnemonics`, `modifiers`, `values`, `kinds` or `directives`");
    }
    if raw.once && !(raw.differs && raw.directives.is_empty()) {
        let message = format!("porting note `{key}` has `once`, but is not about instructions that still assemble");
        names.fault(span, message, "remove `once`, or give it `differs = true` and no `directives`");
    }
    if raw.to.trim().is_empty() {
        lacks("`to`", "name the first target with the change");
        return None;
    }
    let to = TargetId(scope.find(&names.targets, &raw.to)?);
    let from = match &raw.from {
        Some(from) => Some(TargetId(scope.find(&names.targets, from)?)),
        None => reference[to].predecessor,
    };
    let Some(from) = from.filter(|&from| !from.lineage(reference).contains(&to)) else {
        lacks("earlier target", "give it a `from` that does not come after `to`");
        return None;
    };
    let until = raw.until.as_ref().and_then(|name| {
        let until = TargetId(scope.find(&names.targets, name)?);
        if !until.lineage(reference).skip(1).contains(&to) {
            let message = format!("{} does not come after {}", reference[until].name, reference[to].name);
            scope.fault(name, message, "name a target that has `to` among its predecessors");
        }
        Some(until)
    });
    let lines = |text: &Text| text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect();
    Some(PortingNote {
        key: key.to_owned(),
        from,
        to,
        until,
        not_from: scope.find_all(&names.targets, &raw.not_from, TargetId),
        mnemonics: patterns(&raw.mnemonics),
        except: patterns(&raw.except),
        modifiers: raw.modifiers.iter().map(|word| word.trim().to_owned()).collect(),
        values: raw.values.iter().map(|word| Wildcard::new(word.trim())).collect(),
        kinds: reference.plain_kinds(&scope.find_all(&names.kinds, &raw.kinds, KindId)),
        directives: scope.find_all(&names.directives, &raw.directives, DirectiveId),
        differs: raw.differs,
        once: raw.once,
        instead: scope.prose(&raw.instead),
        before: lines(&raw.before),
        after: lines(&raw.after),
        modes: scope.find_all(&names.modes, &raw.modes, ModeId),
        span,
    })
}

/// Each word counts alone, or a slip in one would hide behind the others.
fn check_subjects(names: &Names, reference: &Reference, id: PortingId) {
    let (note, from) = (&reference[id], &reference[reference[id].from]);
    let (raw, scope) = (names.porting.entries[note.key.as_str()].1, names.scope(note.span.file));
    let unmatched = |word: &Text, what: &str| {
        let message = format!("`{}` matches no {what} of {}", word.trim(), from.name);
        scope.fault(word, message, "correct it, or remove it here");
    };
    for (word, pattern) in raw.mnemonics.iter().zip(&note.mnemonics) {
        let matches = |form: &Form| {
            let instruction = form.instruction();
            pattern.matches(instruction) || pattern.matches(&[instruction, form.full_suffix(reference)].concat())
        };
        if !from.forms.iter().any(|form| pattern.may_start_with(&form.mnemonic) && matches(form)) {
            unmatched(word, "instruction");
        }
    }
    for word in &raw.modifiers {
        let is_known = match word.trim().strip_prefix('.') {
            Some(word) => from.forms.iter().any(|form| form.shape.qualifier_words(reference).contains(&word)),
            None => from.modifiers.iter().any(|&id| reference[id].syntax.keywords().contains(&keyword(word.trim()))),
        };
        if !is_known {
            unmatched(word, "modifier");
        }
    }
    for (word, pattern) in raw.values.iter().zip(&note.values) {
        if !from.operands.values().flat_map(|&operand| reference[operand].words()).any(|value| pattern.matches(value)) {
            unmatched(word, "value");
        }
    }
    if !note.is_general()
        && !from.forms.iter().any(|form| reference.notes_covering(&[id], note.from, form).next().is_some())
    {
        let message = format!("porting note `{}` matches no form of {}", note.key, from.name);
        names.fault(note.span, message, "its instructions must have one of its modifiers, values or kinds");
    }
}

pub fn check_renamed(names: &Names, reference: &Reference) {
    for id in reference.target_ids() {
        for (old, new) in &reference[id].renamed {
            let Some(predecessor) = reference[id].predecessor else {
                let message = format!("{} has no predecessor to rename `{old}` from", reference[id].name);
                names.fault(new.span, message, "give it a `predecessor`");
                break;
            };
            for (target, name) in [(predecessor, old), (id, &new.of)] {
                if reference.instructions.id(target, name).is_none() {
                    let known = reference[target].forms.iter().map(|form| form.instruction());
                    names.unknown(&format!("{} instruction", reference[target].name), name, new.span, known);
                }
            }
        }
    }
}
