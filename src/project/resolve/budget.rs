//! Bounds the work of describing instructions. Families, parts and terms multiply each other, so a small file can
//! ask for any amount of it.

use crate::text::problem::Problem;
use crate::text::source::Span;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

const MOST_COMPARISONS: usize = 10_000_000;
const MOST_MATCHES: usize = 500_000;
const MOST_MIB: usize = 64;

#[derive(Clone, Copy)]
pub enum Work {
    /// Of names with a spelling, or with a pattern of `except`.
    Comparisons,
    /// Of a name by a definition.
    Matches,
    /// Of texts that are filled in.
    Bytes,
}

#[derive(Default)]
pub struct Budget {
    spent: [AtomicUsize; 3],
    overrun: OnceLock<(Work, Span)>,
}

impl Budget {
    /// False once any limit is passed.
    pub fn spend(&self, work: Work, amount: usize, span: Span) -> bool {
        let most = match work {
            Work::Comparisons => MOST_COMPARISONS,
            Work::Matches => MOST_MATCHES,
            Work::Bytes => MOST_MIB << 20,
        };
        if self.spent[work as usize].fetch_add(amount, Ordering::Relaxed).saturating_add(amount) > most {
            self.overrun.get_or_init(|| (work, span));
        }
        !self.is_overrun()
    }

    pub fn is_overrun(&self) -> bool {
        self.overrun.get().is_some()
    }

    /// At the place where a limit was passed.
    pub fn problem(&self) -> Option<Problem> {
        let &(work, span) = self.overrun.get()?;
        let (message, help) = match work {
            Work::Comparisons => (
                format!("finding the members of families takes more comparisons than the limit of {MOST_COMPARISONS}"),
                "give the parts fewer spellings, or put fixed text between them",
            ),
            Work::Matches => (
                format!("descriptions match instructions more often than the limit of {MOST_MATCHES}"),
                "merge the definitions that are for the same instructions",
            ),
            Work::Bytes => (
                format!("the descriptions, once filled in, are larger than the limit of {MOST_MIB} MiB"),
                "put a long text that many instructions share on a page, and link to it",
            ),
        };
        Some(Problem::new(span, message).advise(help))
    }
}
