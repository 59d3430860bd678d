//! Directives of the assembler, such as those that describe a kernel.

use super::{DirectiveId, ModeId, Prose, Range, Reference};
use crate::source::Span;

#[derive(Debug)]
pub struct Directive {
    /// With its dot.
    pub name: String,
    pub about: Prose,
    pub opens_block: bool,
    pub within: Option<DirectiveId>,
    /// What holds on a target that has no range of its own.
    pub usual: DirectiveFacts,
    /// The mode that each of these numbers selects.
    pub selects: Vec<(i64, ModeId)>,
    /// Its text, with `{gpu}` for the GPU's name.
    pub text: Option<String>,
    /// What `verify` needs: another triple, and more lines in the block.
    pub triple: Option<String>,
    pub beside: Vec<String>,
    pub span: Span,
}

/// A directive as one target has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
pub struct DirectiveFacts {
    pub range: Option<Range>,
    pub multiple: i64,
    pub required: bool,
}

impl DirectiveFacts {
    pub fn takes(&self, number: i64) -> bool {
        self.range.is_none_or(|[low, high]| (low..=high).contains(&number)) && number % self.multiple == 0
    }

    pub fn takes_all_of(&self, other: &Self) -> bool {
        let is_step_kept = other.multiple % self.multiple == 0;
        match other.range {
            Some([low, high]) => self.takes(low) && self.takes(high) && (is_step_kept || low == high),
            None => self.range.is_none() && is_step_kept,
        }
    }

    /// "0 or 1", or "4 to 256, a multiple of 4". Empty if it takes any number.
    pub fn values_text(&self) -> String {
        match self.range {
            None if self.multiple > 1 => format!("any multiple of {}", self.multiple),
            None => String::new(),
            Some([low, high]) if low == high => format!("only {low}"),
            Some([low, high]) if high.checked_sub(low) == Some(1) => format!("{low} or {high}"),
            Some([low, high]) if self.multiple > 1 => format!("{low} to {high}, a multiple of {}", self.multiple),
            Some([low, high]) => format!("{low} to {high}"),
        }
    }
}

impl Reference {
    pub fn find_directive(&self, name: &str) -> Option<DirectiveId> {
        self.directives.binary_search_by(|own| own.name.as_str().cmp(name)).ok().map(DirectiveId)
    }
}
