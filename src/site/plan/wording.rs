//! Finds the pages whose prose differs between two revisions of a project.

use super::paths::{
    BUILTINS, DIRECTIVES, HOME, changes_path, instruction_path, kind_place, modifier_place, subject_path_as,
    with_target,
};
use crate::model::{Description, Reference, Subject, TargetId, Topic};
use crate::text::order::Ordered;
use crate::text::prose;
use crate::text::source::Span;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The pages that both revisions have, and word differently.
pub fn reworded(
    old: &Reference,
    new: &Reference,
    pairs: &[(Option<TargetId>, Option<TargetId>)],
    with_shared: bool,
) -> Vec<String> {
    let is_published = |&(before, after): &(TargetId, TargetId)| before.is_published(old) && after.is_published(new);
    let pairs: Vec<(TargetId, TargetId)> =
        pairs.iter().filter_map(|pair| pair.0.zip(pair.1)).filter(is_published).collect();
    let before = wording(old, pairs.iter().map(|&(old, current)| (old, new[current].name.as_str())), with_shared);
    let after = wording(new, pairs.iter().map(|&(_, current)| (current, new[current].name.as_str())), with_shared);
    let changed = after.into_iter().filter(|(path, text)| before.get(path).is_some_and(|earlier| earlier != text));
    changed.map(|(path, _)| path).collect()
}

/// What each page says, by the path that it has under its target's present name.
fn wording<'a>(
    reference: &Reference,
    targets: impl Iterator<Item = (TargetId, &'a str)>,
    with_shared: bool,
) -> BTreeMap<String, String> {
    let mut by_topic: std::collections::HashMap<Topic, String> = Default::default();
    let unpublished = unpublished_prose(reference);
    for (topic, text) in reference.all_prose().into_iter().filter(|(_, text)| !unpublished.contains(&text.span)) {
        by_topic.entry(topic).or_default().push_str(&prose::words(&text.text));
    }
    let of = |topic: Topic| by_topic.get(&topic).map_or("", String::as_str);
    let mut pages: BTreeMap<String, String> = BTreeMap::new();
    let mut add = |path: &str, topic: Topic| pages.entry(path.to_owned()).or_default().push_str(of(topic));
    if with_shared {
        add(HOME, Topic::Site);
        if !reference.builtins.all.is_empty() {
            add(BUILTINS, Topic::Builtins);
        }
        reference.published().directives().for_each(|id| add(DIRECTIVES, Topic::Directive(id)));
        for (id, note) in reference.porting_ids().zip(&reference.porting) {
            if note.from.is_published(reference) && note.to.is_published(reference) {
                add(&changes_path(&reference[note.from].name, &reference[note.to].name), Topic::Porting(id));
            }
        }
        reference.page_ids().for_each(|id| add(&reference[id].path, Topic::Page(id)));
        reference.published().kinds().for_each(|id| add(kind_place(reference, id).0, Topic::Kind(id)));
        reference.published().modifiers().for_each(|id| add(modifier_place(reference, id).0, Topic::Modifier(id)));
    }
    let targets: Vec<_> = targets.collect();
    for &(id, name) in &targets {
        add(&with_target(&reference.settings.target_url, name), Topic::Target(id));
        for &subject in &reference[id].subjects {
            let path = subject_path_as(reference, id, subject, name);
            add(&path, Topic::Subject(subject));
            if let Subject::Operand(operand) = subject {
                reference[operand].notes.iter().for_each(|&note| add(&path, Topic::Note(note)));
                reference[id].descriptors_in(reference, operand).for_each(|id| add(&path, Topic::Descriptor(id)));
            }
        }
    }
    for name in reference.instructions.names.keys() {
        let descriptions = targets.iter().filter_map(|&(id, _)| reference.descriptions.of(id, name));
        let texts = descriptions.map(|description| description_words(reference, description)).ordered().dedup();
        pages.entry(instruction_path(reference, name)).or_default().extend(texts);
    }
    pages
}

/// The prose of the encodings, modes and rules that the site leaves out. Its topic does not tell it from the rest.
fn unpublished_prose(reference: &Reference) -> FxHashSet<Option<Span>> {
    let targets = || reference.published().targets().map(|id| &reference[id]);
    let used: FxHashSet<_> = targets().flat_map(|target| &target.forms).map(|form| form.encoding).collect();
    let encodings = reference.encoding_ids().filter(|id| !used.contains(id)).map(|id| &reference[id].about);
    let modes = reference.mode_ids().filter(|id| targets().all(|target| !target.modes.contains(id)));
    let rules = reference.withheld.rules.iter().map(|&id| &reference[id].says);
    encodings.chain(modes.map(|id| &reference[id].about)).chain(rules).map(|prose| prose.span).collect()
}

fn description_words(reference: &Reference, description: &Description) -> String {
    let Description { summary, formula, about, category, related, operands, is_unpublished, .. } = description;
    let (about, category) = (prose::words(&about.text), category.map(|id| &reference[id].name));
    let effects = description.effects();
    format!("{summary} {formula} {about} {category:?} {related:?} {operands:?} {effects:?} {is_unpublished}")
}
