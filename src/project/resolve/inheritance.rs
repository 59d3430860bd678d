//! Gives each target what its parent has, then checks the whole of it.

use super::names::{MOST_ANCESTORS, Names};
use super::removal;
use super::scope::Scope;
use crate::model::{Reference, Target, TargetId};
use crate::project::load::format::TargetFile;
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// `changes` has, by target, what each file that changes it says.
pub fn apply(
    names: &Names,
    reference: &Reference,
    mut targets: Vec<Target>,
    mut changes: Vec<Vec<Target>>,
) -> Vec<Target> {
    let of_files = targets.par_iter_mut().chain(changes.par_iter_mut().flatten());
    of_files.for_each(|target| sort_own_forms(names, reference, target));
    let depths: Vec<Option<usize>> = (0..targets.len()).map(|index| depth(names, &targets, TargetId(index))).collect();
    for index in (0..targets.len()).ordered_by_key(|&index| depths[index]) {
        let (span, raw) = names.targets.entries[index];
        let scope = names.scope(span.file);
        match (depths[index], targets[index].parent) {
            (None, _) => targets[index].parent = None,
            (Some(_), Some(parent)) => {
                let mut inherited = targets[parent.0].clone();
                removal::apply(&scope, reference, &mut inherited, raw);
                inherit(&mut targets[index], inherited);
            }
            (Some(_), None) => {
                if let Some(entry) = raw.remove.first().filter(|_| raw.extends.is_none()) {
                    scope.fault(entry, "there is nothing to remove", "only a target with `extends` inherits forms");
                }
            }
        }
        for (change, (span, raw)) in std::mem::take(&mut changes[index]).into_iter().zip(&names.changes[index]) {
            apply_change(&names.scope(span.file), reference, &mut targets[index], change, raw);
        }
    }
    targets.par_iter_mut().filter(|target| !target.aliases.is_empty()).for_each(|target| check_aliases(names, target));
    targets
}

/// A project's change to a target of its base. It reaches the targets that extend this one, as an edit would.
fn apply_change(scope: &Scope, reference: &Reference, target: &mut Target, mut change: Target, raw: &TargetFile) {
    if let Some(fixed) = raw.extends.iter().chain(&raw.predecessor).chain(&raw.former_names).next() {
        let message = format!("{} is the base's, and keeps its place among the targets", target.name);
        scope.fault(fixed, message, "take this out, or give your target a new name");
    }
    removal::apply(scope, reference, target, raw);
    inherit(&mut change, target.clone());
    (target.forms, target.modes, target.align, target.digits) =
        (change.forms, change.modes, change.align, change.digits);
    (target.aliases, target.exceptions) = (change.aliases, change.exceptions);
    target.manual = change.manual.or(target.manual.take());
    for gpu in change.gpus {
        match target.gpus.iter_mut().find(|inherited| inherited.name == gpu.name) {
            Some(inherited) => *inherited = gpu,
            None => target.gpus.push(gpu),
        }
    }
    target.generics.retain(|inherited| change.generics.iter().all(|generic| generic.name != inherited.name));
    target.generics.extend(change.generics);
    target.processors = target.processors.drain(..).chain(change.processors).unique().collect();
    target.renamed.extend(change.renamed);
    target.anchors.extend(change.anchors);
    target.includes.extend(change.includes);
    if raw.since.is_some() {
        target.since = change.since;
    }
    if raw.architecture.if_written().is_some() {
        target.architecture = change.architecture;
    }
    if raw.family.if_written().is_some() {
        target.family = change.family;
    }
    if raw.about.if_written().is_some() {
        target.about = change.about;
    }
    target.changed_at = Some(change.span);
}

fn sort_own_forms(names: &Names, reference: &Reference, target: &mut Target) {
    target.forms.0.sort_by(|a, b| a.key().cmp(&b.key()));
    target.forms.0.dedup_by(|later, first| {
        let is_duplicate = later.key() == first.key();
        if is_duplicate {
            let message =
                format!("{} has `{}` twice in {}", target.name, later.mnemonic, reference[later.encoding].name);
            let problem = Problem::new(later.span, message).related(first.span, "first listed here");
            names.report(problem.advise("remove one line, or move it to its own encoding"));
        }
        is_duplicate
    });
}

/// How many ancestors a target has; none if they loop or are too many.
fn depth(names: &Names, targets: &[Target], start: TargetId) -> Option<usize> {
    let line: Vec<TargetId> =
        std::iter::successors(Some(start), |id| targets[id.0].parent).take(MOST_ANCESTORS + 2).collect();
    if line.len() <= MOST_ANCESTORS + 1 {
        return Some(line.len() - 1);
    }
    let (span, raw) = names.targets.entries[start.0];
    let (scope, extends) = (names.scope(span.file), raw.extends.as_ref()?);
    match line[1..].iter().position(|id| *id == start) {
        Some(last) if line.iter().min() == Some(&start) => {
            let circle = line[..last + 2].iter().map(|id| &targets[id.0].name).join(" extends ");
            scope.fault(extends, format!("inheritance cycle: {circle}"), "remove one `extends`");
        }
        None if line.iter().all_unique() => {
            let message = format!("{} has more than {MOST_ANCESTORS} ancestors, which is the limit", *raw.name);
            scope.fault(extends, message, "extend a target nearer the root");
        }
        // Another member of the cycle reports it.
        _ => {}
    }
    None
}

fn inherit(target: &mut Target, parent: Target) {
    let listed = std::mem::take(&mut target.forms.0);
    let merged = listed.into_iter().merge_join_by(parent.forms.0, |form, inherited| form.key().cmp(&inherited.key()));
    target.forms.0 = merged.map(|either| either.reduce(|overriding, _| overriding)).collect();
    target.modes = parent.modes.into_iter().chain(target.modes.clone()).unique().collect();
    target.align = parent.align.into_iter().chain(target.align.clone()).collect();
    target.digits = parent.digits.into_iter().chain(target.digits.clone()).collect();
    let listed = std::mem::replace(&mut target.aliases, parent.aliases);
    target.aliases.extend(listed);
    target.exceptions.extend(parent.exceptions);
}

fn check_aliases(names: &Names, target: &mut Target) {
    let instructions: FxHashSet<&str> = target.forms.iter().map(|form| form.instruction()).collect();
    // A base's alias goes with an instruction that the project removes.
    let is_in_base = |span| names.sources().is_in_base(Some(span));
    target.aliases.retain(|_, alias| instructions.contains(alias.of.as_str()) || !is_in_base(alias.span));
    for (name, alias) in &target.aliases {
        let has_instruction = instructions.contains(alias.of.as_str());
        if !has_instruction && names.forms.entries.contains_key(alias.of.as_str()) {
            let message = format!("`{}` has a table of forms, and such an instruction can have no alias", alias.of);
            names.fault(alias.span, message, "give the other name a table of its own");
        } else if !has_instruction {
            names.unknown(&format!("{} instruction", target.name), &alias.of, alias.span, instructions.iter().copied());
        } else if instructions.contains(name.as_str()) {
            let message = format!("`{name}` is both an alias and an instruction of {}", target.name);
            names.fault(alias.span, message, "remove the alias, or the instruction's forms");
        }
    }
}
