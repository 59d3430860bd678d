//! Compares two revisions of a project: each target with what it was.

use super::definitions;
use super::result::{Diff, Filter, Impact, SummaryLine};
use super::side::Side;
use crate::model::{Mnemonic, Reference, TargetId};
use crate::text::order::Order;
use itertools::Itertools;
use rayon::prelude::*;

/// Each target of either revision, with its counterpart.
pub fn pair_targets(old: &Reference, new: &Reference) -> Vec<(Option<TargetId>, Option<TargetId>)> {
    let named = |name: &str| old.target_ids().find(|&id| old[id].name.eq_ignore_ascii_case(name));
    let mut pairs: Vec<_> = new.target_ids().map(|id| (named(&new[id].name), Some(id))).collect();
    for index in 0..pairs.len() {
        let is_free = |id: &TargetId| pairs.iter().all(|(taken, _)| *taken != Some(*id));
        let target = &new.targets[index];
        // Either revision may be the one that knows of the renaming.
        let knows = |id: &TargetId| old[*id].former_names.contains(&target.name);
        let former = target.former_names.iter().filter_map(|name| named(name));
        let earlier = former.chain(old.target_ids().filter(knows)).find(is_free);
        pairs[index].0 = pairs[index].0.or(earlier);
    }
    let gone = old.target_ids().filter(|id| pairs.iter().all(|(taken, _)| *taken != Some(*id)));
    pairs.iter().copied().chain(gone.map(|id| (Some(id), None))).collect()
}

pub fn compare(
    old: &Reference,
    new: &Reference,
    pairs: &[(Option<TargetId>, Option<TargetId>)],
    filter: &Filter,
) -> Vec<Diff> {
    let diffs = pairs.par_iter().filter_map(|pair| {
        match (pair.0.map(|id| Side::new(old, id)), pair.1.map(|id| Side::new(new, id))) {
            (Some(old), Some(new)) => {
                let mut diff = Diff::between(&old, &new, filter);
                let became = format!("{} became {}", old.target.name, new.target.name);
                let became = (old.target.name != new.target.name).then(|| SummaryLine::harmless(became));
                let of_whole =
                    || gpu_lines(&old, &new).chain(lacking_lines(&old, &new)).chain(definitions::lines(&old, &new));
                let lines = became.into_iter().chain(filter.keeps_all().then(of_whole).into_iter().flatten());
                diff.summary
                    .splice(..0, lines.filter(|line| !filter.is_breaking_only || line.impact != Impact::Harmless));
                diff.summary.order_by_key(|line| line.impact);
                Some(diff)
            }
            (Some(old), None) => Some(Diff::of_one(&old, false, filter)),
            (None, new) => new.map(|new| Diff::of_one(&new, true, filter)),
        }
    });
    diffs.collect()
}

/// A target's examples hold for the GPUs that it had, so a change to those is reported.
fn gpu_lines<'a>(old: &'a Side<'a>, new: &'a Side<'a>) -> impl Iterator<Item = SummaryLine> {
    let only = |side: &'a Side, other: &Side| {
        side.target.processors.iter().filter(|gpu| !other.target.processors.contains(gpu)).collect_vec()
    };
    let removed = SummaryLine::listing(Impact::Breaks, "Removed GPUs:", &only(old, new), ", ");
    removed.into_iter().chain(SummaryLine::listing(Impact::Harmless, "New GPUs:", &only(new, old), ", "))
}

/// The mnemonics that exceptions now take from one of the target's GPUs, or no longer do.
fn lacking_lines(old: &Side, new: &Side) -> Vec<SummaryLine> {
    let [before, after] = [old, new].map(|side| {
        let for_some = side.target.exceptions().filter(|exception| !exception.gpus.is_empty());
        for_some.map(|exception| (&exception.gpus, &exception.mnemonics, &exception.subject)).collect_vec()
    });
    if before == after {
        return Vec::new();
    }
    let kept = new.mnemonics().map(|entry| entry.mnemonic).filter(|name| !old.forms(name.instruction()).is_empty());
    let (kept, mut lines) = (kept.collect_vec(), Vec::new());
    for gpu in new.target.processors.iter().filter(|gpu| old.target.processors.contains(gpu)) {
        for (impact, words, having, lacking) in
            [(Impact::Breaks, "No longer", old, new), (Impact::Harmless, "Now", new, old)]
        {
            let differs =
                |name: &&Mnemonic| lacking.target.is_absent_on(gpu, name) && !having.target.is_absent_on(gpu, name);
            let mnemonics = kept.iter().copied().filter(differs).cloned().collect_vec();
            let line = SummaryLine::new(impact, format!("{words} on {gpu}"));
            lines.extend((!mnemonics.is_empty()).then_some(SummaryLine { mnemonics, ..line }));
        }
    }
    lines
}
