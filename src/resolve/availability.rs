//! Which targets have a kind or a layout. A target has what its parent has, unless something says otherwise.

use super::names::{Names, Scope};
use crate::load::format::Text;
use crate::model::{KindId, Reference, TargetId};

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
        own_word: impl Fn(TargetId) -> Option<bool>,
    ) -> Option<bool> {
        std::iter::successors(Some(target), |&id| reference[id].parent).find_map(|id| {
            let listed =
                if self.dropped_by.contains(&id) { Some(false) } else { self.targets.contains(&id).then_some(true) };
            own_word(id).or(listed)
        })
    }
}

pub fn kinds(names: &Names, reference: &mut Reference) {
    for (span, raw) in names.target_files() {
        for key in raw.kinds.keys() {
            names.scope(span.file).find(&names.kinds, key);
        }
    }
    for (index, (key, span, raw)) in names.kinds.iter().enumerate() {
        let availability =
            Availability::new(&names.scope(span.file), raw.targets.as_deref().unwrap_or_default(), &raw.dropped_by);
        let own_word = |id: TargetId| names.files_of(id).find_map(|(_, own)| own.kinds.get(key).copied());
        for id in reference.target_ids() {
            if availability.on(reference, id, own_word).unwrap_or(raw.targets.is_none()) {
                reference.targets[id.0].kinds.insert(KindId(index));
            } else {
                reference.kinds[index].is_restricted = true;
            }
        }
    }
}
