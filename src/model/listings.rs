//! The examples in the prose, with the targets that they are for.

use super::{Reference, Subject, TargetId, Topic};
use crate::prose::{self, Piece};
use crate::source::Span;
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
        for piece in prose::parse(&text.text) {
            let Piece::Assembly { targets, code } = piece else { continue };
            let targets = match topic {
                _ if !targets.is_empty() => {
                    targets.iter().filter_map(|word| reference.find_targets(word)).flatten().collect()
                }
                // A definition that each target has in a way of its own is checked in those.
                Topic::Subject(own) if users(&|subject| subject == own).is_empty() => continue,
                Topic::Subject(own) => users(&|subject| subject == own),
                Topic::Note(note) => {
                    users(&|subject| matches!(subject, Subject::Operand(id) if reference[id].notes.contains(&note)))
                }
                Topic::Target(id) => vec![id],
                Topic::Porting(id) => vec![reference[id].to],
                Topic::Description(id) => {
                    reference.described.values().flatten().filter(|own| own.1 == id).map(|own| own.0).collect()
                }
                _ => Vec::new(),
            };
            listings.push(Listing { code, span: text.span, targets });
        }
    }
    listings.into_iter().unique().collect()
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
