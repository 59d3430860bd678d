//! Checks what only the whole reference can tell: names that nothing has, and things that nothing uses.

use super::names::{Keyed, Names};
use crate::model::{Condition, Form, KindId, NoteId, Operand, Reference, RuleId, Subject, keyword};
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use crate::text::source::{FileId, Span};
use crate::text::wildcard::Wildcard;
use crate::text::words::did_you_mean;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn check_unused(names: &Names, reference: &Reference) {
    unused_notes(names, reference);
    unused_lists(names);
    super::layouts::check_opcodes(names, reference);
    unused_definitions(names, reference);
}

fn unused_notes(names: &Names, reference: &Reference) {
    let used: FxHashSet<NoteId> = reference.operands.iter().flat_map(|operand| &operand.notes).copied().collect();
    for note in reference.note_ids().filter(|id| !used.contains(id)).map(|id| &reference[id]) {
        let problem = Problem::warning(note.body.span, format!("no operand shows the note `{}`", note.key));
        names.report(problem.advise("list it in an operand's `notes`, or delete it"));
    }
}

fn unused_definitions(names: &Names, reference: &Reference) {
    let targets = &reference.targets;
    let operands = targets.iter().flat_map(|target| target.operands.keys()).map(|id| id.0).collect();
    let subjects: FxHashSet<Subject> = targets.iter().flat_map(|target| &target.subjects).copied().collect();
    let tags = reference.tag_ids().filter(|&id| subjects.contains(&Subject::Tag(id))).map(|id| id.0).collect();
    let listed = reference.operands.iter().flat_map(Operand::listed_kinds);
    let of_rules =
        names.rules.iter().flat_map(|(.., rule)| &rule.kinds).filter_map(|key| names.kinds.index_of(key).map(KindId));
    let listed = listed.chain(of_rules).unique().collect_vec();
    let kinds = reference.plain_kinds(&listed).into_iter().chain(listed).map(|id| id.0).collect();
    let modifiers = targets.iter().flat_map(|target| &target.modifiers).map(|id| id.0).collect();
    let sections = names.target_files().flat_map(|(_, target)| target.forms.keys());
    let sections = sections.chain(names.forms.iter().map(|(.., raw)| &raw.section));
    let encodings = sections.filter_map(|name| names.encodings.index_of(name)).collect();
    warn_of_unused(names, &names.operands, "no form has the operand", operands);
    warn_of_unused(names, &names.tags, "no form has the tag", tags);
    warn_of_unused(names, &names.kinds, "no operand takes the kind", kinds);
    warn_of_unused(names, &names.modifiers, "no form has the modifier", modifiers);
    warn_of_unused(names, &names.encodings, "no target has the encoding", encodings);
    let is_binding = |&id: &RuleId| {
        let mut owners = reference.target_ids().filter(|&target| reference[target].rules.contains(&id));
        let binds = |form: &Form| {
            reference[id].names(form.encoding, form.instruction()) && reference[id].slots(reference, form).is_some()
        };
        owners.any(|target| reference[target].forms.iter().any(binds))
    };
    let rules = reference.rule_ids().collect_vec().into_par_iter().filter(is_binding).map(|id| id.0).collect();
    warn_of_unused(names, &names.rules, "no form can break the rule", rules);
    let modes = targets.iter().flat_map(|target| &target.modes).map(|id| id.0).collect();
    warn_of_unused(names, &names.modes, "no target has the mode", modes);
    let layouts =
        targets.iter().flat_map(|target| target.layouts.iter().chain(&target.descriptors)).map(|id| id.0).collect();
    warn_of_unused(names, &names.layouts, "no target has the layout", layouts);
}

/// `used` holds indexes of the definitions.
fn warn_of_unused<T>(names: &Names, defined: &Keyed<T>, message: &str, used: FxHashSet<usize>) {
    for (_, (key, span, _)) in defined.iter().enumerate().filter(|(index, _)| !used.contains(index)) {
        let message = format!("{message} `{key}`");
        // It may have replaced one that the base has since renamed, and then the change would be lost.
        names.report(match names.content.settings.len() {
            1 => Problem::warning(span, message).advise("use it, or delete it"),
            _ => Problem::new(span, message)
                .advise("use it, or delete it; to replace one of the base's, give it that key"),
        });
    }
}

fn unused_lists(names: &Names) {
    let mut used: FxHashSet<(FileId, &str)> = FxHashSet::default();
    for (id, (_, target)) in names.target_ids().flat_map(|id| names.files_of(id).map(move |file| (id, file))) {
        let ancestors = names.with_ancestors(id);
        let words =
            target.forms.values().chain(target.modifier_lists.values()).flat_map(|text| text.split('@').skip(1));
        for name in words.filter_map(|word| word.split([' ', '\t', '\n', ',', '#']).next()).unique() {
            let owner = ancestors.iter().find(|(_, file)| file.modifier_lists.contains_key(name));
            used.extend(owner.map(|(span, _)| (span.file, name)));
        }
    }
    for (span, target) in names.target_files() {
        for name in target.modifier_lists.keys().filter(|name| !used.contains(&(span.file, name.as_str()))) {
            let problem = Problem::warning(span.file.span(name.range()), format!("no form has the list `@{}`", **name));
            names.report(problem.advise("use it, or delete it"));
        }
    }
}

/// A condition that can never hold leaves out the fact that it was meant to state.
pub fn check_conditions(names: &Names, reference: &Reference) {
    let of_operands = reference.operand_ids().flat_map(|id| {
        reference[id].cases.iter().flat_map(|case| &case.when).map(move |condition| (Subject::Operand(id), condition))
    });
    let of_tags = reference
        .tag_ids()
        .flat_map(|id| reference[id].conditions().map(move |condition| (Subject::Tag(id), condition)));
    let conditions = of_operands.chain(of_tags).collect_vec();
    let about_operands = conditions.iter().filter(|(_, condition)| matches!(condition, Condition::Operand { .. }));
    let asking: FxHashSet<Subject> = about_operands.map(|(subject, _)| *subject).collect();
    let neighbours = operands_beside(reference, &asking);
    for (subject, condition) in conditions {
        let page = subject.page_name(reference);
        let span = || condition_span(names, page.span, &condition.word(reference));
        match condition {
            Condition::Operand { name, .. } => {
                let Some(beside) = neighbours.get(&subject).filter(|beside| !beside.contains(name.as_str())) else {
                    continue;
                };
                let problem =
                    Problem::new(span(), format!("no form with `{}` has an operand named `{name}`", page.key));
                let mut forms = reference.targets.iter().flat_map(|target| &target.forms);
                let is_warning = forms.any(|form| form.written.slots.iter().any(|slot| slot.name == *name));
                let help = format!("those forms have {}", beside.iter().ordered().join(", "));
                let guess = did_you_mean(name, beside.iter().copied());
                names.report(Problem { is_warning, ..problem }.help(help).help(guess));
            }
            Condition::Modifier(word) if word.contains(':') && !can_be_written(reference, word) => {
                let problem = Problem::warning(span(), format!("no modifier can be written as `{word}`"));
                names.report(problem.advise("correct the value, or add it to the modifier's `syntax`"));
            }
            _ => {}
        }
    }
}

/// For each of some operands and tags, the names of the operands in the forms that have it.
fn operands_beside<'a>(
    reference: &'a Reference,
    subjects: &FxHashSet<Subject>,
) -> FxHashMap<Subject, FxHashSet<&'a str>> {
    let mut beside: FxHashMap<Subject, FxHashSet<&str>> = FxHashMap::default();
    let shapes = reference.targets.iter().flat_map(|target| &target.forms).map(|form| &form.written);
    for shape in shapes.collect::<FxHashSet<_>>() {
        for subject in shape.subjects().filter(|subject| subjects.contains(subject)) {
            beside.entry(subject).or_default().extend(shape.slots.iter().map(|slot| slot.name.as_str()));
        }
    }
    beside
}

fn can_be_written(reference: &Reference, word: &str) -> bool {
    let syntaxes = reference.modifiers.iter().map(|modifier| &modifier.syntax);
    let pattern = Wildcard::new(word);
    syntaxes
        .filter(|syntax| syntax.keywords().contains(&keyword(word)))
        .any(|syntax| syntax.spells(word) || syntax.spellings().iter().any(|spelling| pattern.matches(spelling)))
}

/// The first place after a definition's key that has this word.
fn condition_span(names: &Names, key: Span, word: &str) -> Span {
    let rest = key.file.span(key.range().start..names.sources().text(key.file).len());
    names.sources().find(rest, word).unwrap_or(key)
}
