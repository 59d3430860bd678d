//! Takes the targets that a site does not have out of the reference. Its other commands still know them.

use crate::model::{Link, Reference, TargetId};
use itertools::Itertools;
use rustc_hash::FxHashSet;

pub fn keep_published(reference: &mut Reference) {
    let Some(kept) = reference.settings.published.take().map(|own| own.into_iter().sorted().dedup().collect_vec())
    else {
        return;
    };
    let renumbered = |id: TargetId| kept.binary_search(&id).ok().map(TargetId);
    // Targets that are gone still tell which names are one instruction.
    reference.instructions.keep(&kept, &reference.targets);
    reference.facts.take();
    let predecessors = kept.iter().map(|&id| reference.lineage(id).skip(1).find_map(renumbered)).collect_vec();
    let all = std::mem::take(&mut reference.targets).into_iter().enumerate();
    reference.targets = all.filter_map(|(index, target)| renumbered(TargetId(index)).map(|_| target)).collect();
    for (index, (target, predecessor)) in reference.targets.iter_mut().zip(predecessors).enumerate() {
        (target.parent, target.predecessor) = (target.parent.and_then(renumbered), predecessor);
        target.forms.iter_mut().for_each(|form| form.origin = renumbered(form.origin).unwrap_or(TargetId(index)));
    }
    let renumber = |id: &mut TargetId| renumbered(*id).map(|new| *id = new).is_some();
    reference.settings.comparisons.retain_mut(|(old, new)| renumber(old) && renumber(new));
    reference.porting.retain_mut(|note| renumber(&mut note.from) && renumber(&mut note.to));
    reference.rules.iter_mut().for_each(|rule| rule.examples.target = rule.examples.target.and_then(renumbered));
    reference.described.values_mut().for_each(|own| own.retain_mut(|(target, _)| renumber(target)));
    let described: FxHashSet<_> = reference.described.values().flatten().map(|(_, id)| id.0).collect();
    for (_, description) in
        reference.descriptions.iter_mut().enumerate().filter(|(index, _)| !described.contains(index))
    {
        *description = Default::default();
    }
    reference.links.retain(|_, link| if let Link::Target(id) = link { renumber(id) } else { true });
}
