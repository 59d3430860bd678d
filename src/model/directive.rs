//! Directives of the assembler, such as those that describe a kernel.

use super::{DirectiveId, Feature, ModeId, Prose, Range, Reference, TargetId, Version};
use crate::text::source::Span;
use crate::text::words::{and_list, or_list};
use itertools::Itertools;

#[derive(Debug)]
pub struct Directive {
    /// With its dot.
    pub name: String,
    pub about: Prose,
    /// The directives, without their dots, in whose headers it stands.
    pub after: Vec<String>,
    pub example: Option<String>,
    pub opens_block: bool,
    /// Its block has a name that no other has, and holds each directive at most once.
    pub is_unique: bool,
    /// Its number may not rest on a symbol that is set later.
    pub is_absolute: bool,
    pub within: Option<DirectiveId>,
    /// What holds on a target that has no range of its own.
    pub usual: DirectiveFacts,
    /// The targets that have one, for their descendants too.
    pub ranges: Vec<(TargetId, Range)>,
    pub limits: Vec<Limit>,
    /// What limits count it as in a block that leaves it out.
    pub default: i64,
    /// It is 1 if the GPU has this feature and the target ID does not turn that off, and otherwise 0.
    pub follows: Option<String>,
    /// The mode that each of these numbers selects.
    pub selects: Vec<(i64, ModeId)>,
    /// Its text, with `{gpu}` for the GPU's name.
    pub text: Option<String>,
    /// What may follow the GPU's name in its text, in that order.
    pub features: Vec<Feature>,
    /// The triple that it and its block need.
    pub triple: Option<String>,
    /// More lines that `verify` needs in the block.
    pub beside: Vec<String>,
    pub span: Span,
}

/// A bound on a directive's number: a constant, plus multiples of other numbers of its block.
#[derive(Debug)]
pub struct Limit {
    pub is_upper: bool,
    pub constant: i64,
    pub plus: Vec<(DirectiveId, i64)>,
    /// It binds only a block that gives all of these numbers.
    pub when: Vec<(DirectiveId, i64)>,
    /// It does not bind a block that has one of these numbers, if only by default.
    pub unless: Vec<(DirectiveId, i64)>,
    pub gpus: Vec<String>,
}

impl Limit {
    /// None if a number is not known.
    pub fn bound(&self, number_of: impl Fn(DirectiveId) -> Option<i64>) -> Option<i64> {
        let add = |sum: i64, &(id, factor): &(_, i64)| Some(sum.saturating_add(number_of(id)?.saturating_mul(factor)));
        self.plus.iter().try_fold(self.constant, add)
    }

    pub fn allows(&self, number: i64, bound: i64) -> bool {
        if self.is_upper { number <= bound } else { number >= bound }
    }

    pub fn is_on(&self, gpu: &str) -> bool {
        self.gpus.iter().any(|name| name == gpu)
    }
}

/// A directive as one target has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
pub struct DirectiveFacts {
    pub range: Option<Range>,
    pub multiple: i64,
    pub required: bool,
    /// Set if it needs a later version than the target does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Version>,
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
        self.directives.binary_search_by(|directive| directive.name.as_str().cmp(name)).ok().map(DirectiveId)
    }
}

impl Directive {
    /// The limits of a directive that can bind a block on some GPU of a target.
    pub fn limits_on(&self, reference: &Reference, target: TargetId) -> impl Iterator<Item = &Limit> {
        let has = move |other: &DirectiveId| reference[target].directives.contains_key(other);
        self.limits.iter().filter(move |limit| {
            let is_on_target = reference[target].processors.iter().any(|gpu| limit.is_on(gpu));
            let is_always_excused = limit.unless.iter().any(|(other, number)| !has(other) && *number == 0);
            is_on_target && !is_always_excused && limit.when.iter().all(|(other, _)| has(other))
        })
    }
}

impl DirectiveId {
    /// "at most 104 - 2 * `.reserve_vcc`", without the directives that the target lacks.
    pub fn limit_text(self, reference: &Reference, limit: &Limit, target: TargetId) -> String {
        let has = |(other, _): &&(DirectiveId, i64)| reference[target].directives.contains_key(other);
        let terms = limit.plus.iter().filter(has).map(|&(other, factor)| {
            let times = if factor.abs() == 1 { String::new() } else { format!("{} * ", factor.abs()) };
            format!(" {} {times}`{}`", if factor < 0 { '-' } else { '+' }, reference[other].name)
        });
        let sum = format!("{}{}", limit.constant, terms.format(""));
        let direction = if limit.is_upper { "at most" } else { "at least" };
        let mut text = format!("{direction} {}", sum.strip_prefix("0 + ").unwrap_or(&sum));
        let test = |&(other, number): &(DirectiveId, i64)| {
            if other == self { format!("it is {number}") } else { format!("`{}` is {number}", reference[other].name) }
        };
        if !limit.when.is_empty() {
            text += &format!(", if {}", and_list(limit.when.iter().map(test)));
        }
        if !limit.unless.is_empty() {
            text += &format!(", unless {}", or_list(limit.unless.iter().map(test)));
        }
        text
    }

    /// What a target asks of a directive besides its range, as phrases in Markdown.
    pub fn demands(self, reference: &Reference, target: TargetId) -> Vec<String> {
        let (directive, all) = (&reference[self], &reference[target].processors);
        let place = |gpus: &[String]| match all.iter().filter(|gpu| gpus.contains(gpu)).cloned().collect_vec() {
            some if some.is_empty() => None,
            some if some.len() == all.len() => Some(String::new()),
            some => Some(format!("on {}, ", and_list(&some))),
        };
        let limits = directive.limits_on(reference, target);
        let limits = limits.filter_map(|limit| Some(place(&limit.gpus)? + &self.limit_text(reference, limit, target)));
        let features = directive.features.iter().filter_map(|Feature { name, gpus }| {
            Some(format!("{}the GPU may have `:{name}+` or `:{name}-` after it", place(gpus)?))
        });
        let followed = reference.gpu_features().filter(|feature| directive.follows.as_ref() == Some(&feature.name));
        let follows = followed.flat_map(|Feature { name, gpus }| {
            let others = all.iter().filter(|gpu| !gpus.contains(gpu)).cloned().collect_vec();
            let with = place(gpus).map(|place| format!("{place}0 if the target ID has `:{name}-`, and otherwise 1"));
            with.into_iter().chain(place(&others).map(|place| format!("{place}0, for lack of `{name}`")))
        });
        let unique = directive.is_unique.then(|| "a name that no other block has, and no directive twice".to_owned());
        limits.chain(features).chain(follows).chain(unique).collect()
    }
}
