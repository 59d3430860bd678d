//! All of the new target's file but its forms.

use super::definitions::named_subjects;
use crate::import::assembler::draft::Draft;
use crate::import::unresolve;
use crate::model::{FactsReader, Subject};
use crate::project::load::format::{Table, TargetFile, Text};
use crate::project::resolve::{hashed_digits, operand_on};
use crate::text::order::Ordered;
use crate::text::source::Span;
use itertools::Itertools;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The GPU, and the other target that lists it if one does.
pub fn owner_of_gpu<'d>(Draft { reference, id, .. }: &'d Draft) -> (&'d str, Option<&'d str>) {
    let gpu = &reference[*id].processors[0];
    (gpu, reference.find_target(gpu).filter(|owner| owner != id).map(|owner| reference[owner].name.as_str()))
}

/// It states everything, with the rules and grammar of the like target.
pub fn standing_alone(draft: &Draft, aliases: Table<Text>, exceptions: &BTreeSet<Span>) -> TargetFile {
    let (reference, like) = (&draft.reference, draft.like());
    let needed = like.exceptions().filter(|exception| exceptions.contains(&exception.span));
    TargetFile {
        predecessor: Some(like.name.as_str().into()),
        digits: digits(draft, |subject| &subject.page_name(reference).digits),
        aliases,
        exceptions: needed.map(unresolve::exception).collect(),
        ..with_name_and_gpu(draft, unresolve::settings(reference, draft.id))
    }
}

/// It states what differs from the like target.
pub fn extending(draft: &Draft, mut aliases: Table<Text>, exceptions: &BTreeSet<Span>) -> TargetFile {
    let (reference, target, like) = (&draft.reference, draft.target(), draft.like());
    let [mut ours, theirs] = [draft.id, draft.like_id].map(|id| unresolve::settings(reference, id));
    let lost_modes = theirs.modes.iter().filter(|key| !ours.modes.contains(key)).map(|key| format!("mode {}", **key));
    let lost_exceptions = like.exceptions().filter(|exception| !exceptions.contains(&exception.span));
    let remove = lost_forms(draft)
        .chain(lost_modes)
        .chain(lost_exceptions.map(|exception| format!("exception {}", exception.subject)).unique())
        .chain(like.aliases.keys().filter(|name| !aliases.contains_key(name.as_str())).cloned());
    let remove = remove.map(Text::from).collect();
    let no_longer_aligned =
        like.align.keys().filter(|kind| !target.align.contains_key(kind) && target.kinds.contains(kind));
    ours.align.retain(|key, align| theirs.align.get(key) != Some(align));
    ours.align.extend(no_longer_aligned.map(|&kind| (reference[kind].key.as_str().into(), 1)));
    ours.modes.retain(|key| !theirs.modes.contains(key));
    ours.kinds.retain(|key, has| theirs.kinds.get(key) != Some(has));
    ours.directives.retain(|key, has| theirs.directives.get(key) != Some(has));
    aliases.retain(|name, of| like.aliases.get(name.as_str()).is_none_or(|alias| alias.of != **of));
    let differences = TargetFile {
        extends: Some(like.name.as_str().into()),
        remove,
        modes: ours.modes,
        align: ours.align,
        kinds: ours.kinds,
        directives: ours.directives,
        digits: digits(draft, |subject| like.digits(reference, subject)),
        aliases,
        ..TargetFile::default()
    };
    with_name_and_gpu(draft, differences)
}

fn with_name_and_gpu(draft: &Draft, rest: TargetFile) -> TargetFile {
    let (target, (gpu, owner)) = (draft.target(), owner_of_gpu(draft));
    TargetFile {
        name: target.name.as_str().into(),
        order: target.order + 1,
        gpus: owner.is_none().then(|| (gpu.into(), Vec::new())).into_iter().collect(),
        checked_on: owner.map(|_| gpu.into()).into_iter().collect(),
        ..rest
    }
}

/// The like target's forms that the new one lacks, as `remove` names them.
fn lost_forms(draft: &Draft) -> impl Iterator<Item = String> {
    let kept: HashSet<_> = draft.target().forms.iter().map(|form| (&form.mnemonic, form.encoding)).collect();
    let counts = draft.like().forms.iter().counts_by(|form| &form.mnemonic);
    let lost = draft.like().forms.iter().filter(move |form| !kept.contains(&(&form.mnemonic, form.encoding)));
    lost.map(move |form| match counts[&form.mnemonic] {
        1 => form.mnemonic.to_string(),
        _ => format!("{} in {}", form.mnemonic, draft[form.encoding].name),
    })
}

/// Pages get the digits that they have on the like target, where those are not what `implied` gives anyway.
/// Definitions from several targets may have been pinned to the same digits, and then the later one gets its own.
fn digits<'p>(draft: &'p Draft, implied: impl Fn(Subject) -> &'p str) -> Table<Text> {
    let (reference, target, like) = (&draft.reference, draft.target(), draft.like());
    let (mut facts, mut owners) = (FactsReader::new(reference, draft.id), HashMap::new());
    let mut share_page = |a: Subject, b: Subject| match (a, b) {
        (Subject::Operand(a), Subject::Operand(b)) => {
            let [a, b] = [a, b].map(|id| operand_on(reference, target, id));
            facts.have_same_page(&a, &b)
        }
        _ => a == b,
    };
    let subjects = named_subjects(target).into_iter().ordered_by_key(|&subject| like.subject_for(subject).is_none());
    let digits = subjects.filter_map(|subject| {
        let (page, on_like) = (subject.page_name(reference), like.digits(reference, subject));
        let is_free = share_page(*owners.entry((&page.name, on_like)).or_insert(subject), subject);
        let digits = if is_free { on_like.to_owned() } else { hashed_digits(&format!("{} {}", page.key, target.name)) };
        (digits != implied(subject)).then(|| (page.key.as_str().into(), digits.into()))
    });
    digits.collect()
}
