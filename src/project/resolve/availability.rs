//! Which targets have a kind, a rule, a directive or a layout. A target has what its parent has, unless something
//! says otherwise.

use super::names::{Keyed, Names};
use super::scope::Scope;
use crate::model::{KindId, Reference, TargetId};
use crate::project::load::format::{Table, TargetFile, Text};

/// The targets that bring something in, and those that drop it.
pub struct Availability {
    targets: Vec<TargetId>,
    dropped_by: Vec<TargetId>,
}

impl Availability {
    pub fn new(scope: &Scope, targets: &[Text], dropped_by: &[Text]) -> Self {
        let [targets, dropped_by] =
            [targets, dropped_by].map(|names| scope.find_all(&scope.names.targets, names, TargetId));
        Self { targets, dropped_by }
    }

    /// What the nearest of a target and its ancestors says, if any does.
    pub fn on(
        &self,
        reference: &Reference,
        target: TargetId,
        overridden: impl Fn(TargetId) -> Option<bool>,
    ) -> Option<bool> {
        reference.with_ancestors(target).find_map(|id| {
            let listed =
                if self.dropped_by.contains(&id) { Some(false) } else { self.targets.contains(&id).then_some(true) };
            overridden(id).or(listed)
        })
    }
}

/// For each definition, the targets that have it. `listed` gives its `targets` and `dropped_by`, and `overrides` the
/// table in which a target's own file says otherwise.
pub fn targets_of_each<T>(
    (names, reference): (&Names, &Reference),
    definitions: &Keyed<T>,
    listed: impl Fn(&T) -> (Option<&[Text]>, &[Text]),
    overrides: fn(&TargetFile) -> &Table<bool>,
) -> Vec<Vec<TargetId>> {
    for (span, file) in names.target_files() {
        for key in overrides(file).keys() {
            names.scope(span.file).find(definitions, key);
        }
    }
    let each = definitions.iter().map(|(key, span, raw)| {
        let (targets, dropped_by) = listed(raw);
        let availability = Availability::new(&names.scope(span.file), targets.unwrap_or_default(), dropped_by);
        let overridden = |id: TargetId| names.files_of(id).find_map(|(_, file)| overrides(file).get(key).copied());
        let has_it = |&id: &TargetId| availability.on(reference, id, overridden).unwrap_or(targets.is_none());
        reference.target_ids().filter(has_it).collect()
    });
    each.collect()
}

pub fn kinds(names: &Names, reference: &mut Reference) {
    let each = targets_of_each(
        (names, reference),
        &names.kinds,
        |raw| (raw.targets.as_deref(), &raw.dropped_by),
        |file| &file.kinds,
    );
    for (index, targets) in each.into_iter().enumerate() {
        reference.kinds[index].is_restricted |= targets.len() < reference.targets.len();
        for id in targets {
            reference.targets[id.0].kinds.insert(KindId(index));
        }
    }
}
