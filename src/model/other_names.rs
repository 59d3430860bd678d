//! What readers who come from elsewhere call an instruction or a part of the reference.

use super::{DirectiveId, ModeId, PageId, Prose, Reference, TargetId};
use crate::text::order::Ordered;
use crate::text::wildcard::Wildcard;
use itertools::Itertools;

#[derive(Debug)]
pub struct OtherNames {
    pub names: Vec<String>,
    /// The best place to start is first.
    pub of: Vec<Named>,
    /// Where the counterpart is not exact.
    pub about: Prose,
}

#[derive(Debug)]
pub enum Named {
    Instructions(Wildcard),
    /// A page, and an id on it unless it is the whole page.
    Section(PageId, Option<String>),
    Mode(ModeId),
    Directive(DirectiveId),
    /// A word of the reference, for which search takes the names too.
    Word(String),
}

impl OtherNames {
    /// In the order of the patterns, and within one the shortest first. An alias has no page, and is left out.
    pub fn instructions<'r>(&self, reference: &'r Reference) -> Vec<&'r str> {
        let all = &reference.instructions;
        let matching = |named: &Named| {
            let Named::Instructions(pattern) = named else { return Vec::new() };
            let names = all.names.keys().filter(|name| pattern.matches(name) && all.stands_for(name).is_none());
            names.map(String::as_str).ordered_by_key(|name| (name.len(), *name)).collect()
        };
        self.of.iter().flat_map(matching).unique().collect()
    }

    /// The instructions that one of `targets` has, each with those that have it.
    pub fn instructions_on<'r>(&self, reference: &'r Reference, targets: &[TargetId]) -> Vec<(&'r str, Vec<TargetId>)> {
        let with_targets = |name| {
            let has_it = |&id: &TargetId| reference.instructions.id(id, name).is_some();
            (name, targets.iter().copied().filter(has_it).collect_vec())
        };
        self.instructions(reference).into_iter().map(with_targets).filter(|(_, targets)| !targets.is_empty()).collect()
    }

    /// The path and id of each section that the site has. A whole page has an empty id.
    pub fn sections<'r>(&self, reference: &'r Reference) -> Vec<(&'r str, String)> {
        let published = |named: &Named| {
            let Named::Section(page, id) = named else { return None };
            let (path, id) = (&reference[*page].path, id.clone().unwrap_or_default());
            (!reference.withheld.ids.contains(&(path.clone(), id.clone()))).then_some((path.as_str(), id))
        };
        self.of.iter().filter_map(published).collect()
    }
}

impl Reference {
    pub fn other_names_of(&self, is_it: impl Fn(&Named) -> bool) -> impl Iterator<Item = &OtherNames> {
        self.other_names.iter().filter(move |group| group.of.iter().any(&is_it))
    }
}

impl Named {
    pub fn is_instruction(&self, name: &str) -> bool {
        matches!(self, Self::Instructions(pattern) if pattern.matches(name))
    }

    /// For a mode or a directive, those of `targets` that have it.
    pub fn targets_among(&self, reference: &Reference, targets: &[TargetId]) -> Vec<TargetId> {
        let has_it = |&id: &TargetId| match self {
            Self::Mode(mode) => reference[id].modes.contains(mode),
            Self::Directive(directive) => reference[id].directives.contains_key(directive),
            Self::Instructions(_) | Self::Section(..) | Self::Word(_) => false,
        };
        targets.iter().copied().filter(has_it).collect()
    }
}
