//! The examples in the prose, with the targets that they are for.

use super::{KindId, Link, Reference, Subject, TargetId, Topic};
use crate::text::prose::{self, Piece};
use crate::text::source::Span;
use itertools::Itertools;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Listing {
    pub code: String,
    pub span: Option<Span>,
    /// The targets that it must assemble on; with none, any one will do.
    pub targets: Vec<TargetId>,
}

pub fn listings(reference: &Reference) -> Vec<Listing> {
    let users = |uses: &dyn Fn(Subject) -> bool| {
        reference.target_ids().filter(|&id| reference[id].subjects.iter().any(|&subject| uses(subject))).collect_vec()
    };
    let mut listings = Vec::new();
    for (topic, text) in reference.all_prose() {
        let mut section_kinds = Vec::new();
        for piece in prose::parse(&text.text) {
            if let Piece::Heading(heading) = &piece {
                let placed = heading.marks.placed.iter().filter_map(|name| reference.pages.links.get(name));
                section_kinds =
                    placed.filter_map(|link| if let Link::Kind(kind) = link { Some(*kind) } else { None }).collect();
            }
            let Piece::Assembly { targets, code } = piece else { continue };
            let targets = match topic {
                _ if !targets.is_empty() => {
                    targets.iter().flat_map(|word| named_targets(reference, word, &section_kinds)).collect()
                }
                // A definition that each target has in a way of its own is checked in those.
                Topic::Subject(topic_subject) if users(&|subject| subject == topic_subject).is_empty() => continue,
                Topic::Subject(topic_subject) => users(&|subject| subject == topic_subject),
                Topic::Note(note) => {
                    users(&|subject| matches!(subject, Subject::Operand(id) if reference[id].notes.contains(&note)))
                }
                Topic::Descriptor(layout) => {
                    reference.target_ids().filter(|&id| reference[id].descriptors.contains(&layout)).collect()
                }
                Topic::Target(id) => vec![id],
                Topic::Porting(id) => vec![reference[id].to],
                Topic::Description(id) => {
                    let described = reference.descriptions.by_name.values().flatten();
                    described.filter(|(_, description)| *description == id).map(|(target, _)| *target).collect()
                }
                _ => Vec::new(),
            };
            listings.push(Listing { code, span: text.span, targets });
        }
    }
    listings.into_iter().unique().collect()
}

/// A run such as `gfx7..gfx950` may gain a new target, which is left out if it lacks what the section is about.
fn named_targets(reference: &Reference, word: &str, section_kinds: &[KindId]) -> Vec<TargetId> {
    let run = reference.find_targets(word).unwrap_or_default();
    let is_end = |id: &TargetId| [run.first(), run.last()].contains(&Some(id));
    let lacks = |id: TargetId| section_kinds.iter().all(|kind| !reference[id].kinds.contains(kind));
    run.iter().copied().filter(|id| is_end(id) || section_kinds.is_empty() || !lacks(*id)).collect()
}

impl Listing {
    /// One that names no target is checked with the last, and tried on all.
    pub fn belongs_to(&self, reference: &Reference, target: TargetId) -> bool {
        self.targets.contains(&target) || self.targets.is_empty() && Some(target) == reference.target_ids().next_back()
    }

    /// Whether it has only instructions, which cannot affect another listing.
    pub fn is_plain(&self) -> bool {
        !self.code.contains('=')
            && self.code.split_whitespace().all(|word| !word.starts_with('.') && !word.ends_with(':'))
    }
}
