//! Ties the entries of `verified.lock` to today's forms, and back.

use super::first_fingerprints::FirstFingerprints;
use crate::model::{Record, Recorded, Reference, TargetId, fingerprint};
use crate::project::load::record::{Entries, RecordFile};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use std::collections::BTreeSet;

/// Of what a target was checked on. If that changes, none of its forms has been checked.
fn settings_fingerprint(reference: &Reference, id: TargetId) -> u64 {
    let target = &reference[id];
    let modes: BTreeSet<&str> = target.modes.iter().map(|&mode| reference[mode].features.as_str()).collect();
    fingerprint(&(target.example_processors().collect::<BTreeSet<_>>(), modes))
}

pub fn read(reference: &Reference, file: &RecordFile) -> Record {
    let first = LazyCell::new(|| FirstFingerprints::new(reference));
    let recorded = |id: TargetId| {
        let (gpu, entries) = entries_of(reference, file, id)?;
        let mut examples: FxHashMap<u64, _> = entries.examples.iter().cloned().collect();
        if entries.settings != settings_fingerprint(reference, id) {
            let forms = (entries.settings == first.target(id)).then(|| first.forms(id).zip(reference.all_facts(id)))?;
            examples =
                forms.filter_map(|(first, facts)| Some((facts.fingerprint, examples.get(&first)?.clone()))).collect();
        }
        Some(Recorded { assembler: Some(entries.assembler.clone()), gpu: Some(gpu.clone()), examples })
    };
    Record(reference.target_ids().map(|id| recorded(id).unwrap_or_default()).collect())
}

/// A target's entries, with the GPU that their examples are for. The order of its GPUs may have changed since.
pub fn entries_of<'a>(
    reference: &Reference,
    file: &'a RecordFile,
    target: TargetId,
) -> Option<(&'a String, &'a Entries)> {
    reference[target].processors.iter().find_map(|gpu| file.targets.get_key_value(gpu))
}

/// Replaces the entries of the targets that were checked. Those of the others stay as they are, even
/// if an edit has outdated them: it may yet be undone.
pub fn update(reference: &Reference, file: &mut RecordFile, checked: &[(TargetId, Recorded)]) {
    for (id, verified) in checked {
        let Some((gpu, assembler)) = verified.gpu.as_ref().zip(verified.assembler.clone()) else { continue };
        let examples = verified.examples.clone().into_iter().collect();
        file.targets.retain(|other, _| !reference[*id].processors.contains(other));
        file.targets
            .insert(gpu.clone(), Entries { settings: settings_fingerprint(reference, *id), assembler, examples });
    }
    let place = |gpu: &String| reference.targets.iter().position(|target| target.processors.contains(gpu));
    if checked.len() == reference.targets.len() {
        file.targets.retain(|gpu, _| place(gpu).is_some());
    }
    file.targets.sort_by_cached_key(|gpu, _| place(gpu));
}
