//! The builtins that a port loses and gains.

use super::print::{escaped, families};
use super::result::Filter;
use super::side::Side;
use crate::model::{Builtin, Lowering};
use crate::text::order::Ordered;
use crate::text::style::{FAINT, NAME, STRONG};
use itertools::Itertools;
use serde::Serialize;
use std::collections::BTreeMap;

const HEADING: &str = "Builtins";

/// Of those that were tried on both targets.
#[derive(Debug, Default, Serialize)]
pub struct BuiltinChanges {
    pub removed: Vec<String>,
    /// Those that now need a mode to be on or off, each with that in words.
    pub restricted: BTreeMap<String, String>,
    pub added: Vec<String>,
    /// Short lists leave these out of names.
    #[serde(skip)]
    prefixes: Vec<String>,
}

/// The builtins that share one change.
#[derive(Serialize)]
pub struct BuiltinLine<'a> {
    pub text: String,
    pub names: Vec<&'a str>,
    pub families: String,
}

/// The builtins that compile on a side, and that were tried on both.
fn compiled<'a>(side: &Side<'a>, other: &Side) -> BTreeMap<&'a str, &'a Lowering> {
    let (ours, theirs) = (&side.reference.builtins, &other.reference.builtins);
    let is_tried = |builtin: &&Builtin| {
        let prefix = &ours.compiler(builtin).prefix;
        // Another revision may lack the builtin itself.
        let by_prefix =
            || theirs.compilers.iter().any(|them| them.prefix == *prefix && them.targets.contains(&other.id));
        theirs.all.get(&builtin.name).map_or_else(by_prefix, |same| theirs.is_tried_on(same, other.id))
    };
    let all = ours.all.values().filter(is_tried);
    all.filter_map(|builtin| Some((builtin.name.as_str(), builtin.on_gpu(side.id, side.gpu)?))).collect()
}

impl BuiltinChanges {
    pub fn between(old: &Side, new: &Side, filter: &Filter) -> Self {
        let (before, after) = (compiled(old, new), compiled(new, old));
        let is_kept = |side: &Side, lowering: &Lowering| {
            let mut mnemonics = lowering.instructions.iter().flat_map(|name| side.mnemonics_of(side.forms(name)));
            filter.keeps_all() || mnemonics.any(|entry| filter.keeps(side, entry))
        };
        let needs = |side: &Side, lowering: &Lowering| {
            lowering.needs.map(|setting| (side.reference[setting.mode].key.clone(), setting.is_on))
        };
        let prefixes = new.reference.builtins.compilers.iter().map(|compiler| compiler.prefix.clone()).collect();
        let mut changes = Self { prefixes, ..Self::default() };
        for (&name, lowering) in before.iter().filter(|(_, lowering)| is_kept(old, lowering)) {
            match after.get(name) {
                None => changes.removed.push(name.to_owned()),
                Some(now) => {
                    let setting = now.needs.filter(|_| needs(new, now) != needs(old, lowering));
                    changes.restricted.extend(setting.map(|setting| (name.to_owned(), setting.text(new.reference))));
                }
            }
        }
        let added = after.iter().filter(|(name, lowering)| !before.contains_key(*name) && is_kept(new, lowering));
        changes.added.extend(added.filter(|_| !filter.is_breaking_only).map(|(&name, _)| name.to_owned()));
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.restricted.is_empty() && self.added.is_empty()
    }

    pub fn lines(&self) -> Vec<BuiltinLine<'_>> {
        let restricted = self.restricted.iter().map(|(name, text)| (text, name.as_str())).into_group_map();
        let restricted = restricted.into_iter().ordered().map(|(text, names)| (format!("Now {text}"), names));
        let [removed, added] = [("No longer compile", &self.removed), ("Now compile", &self.added)]
            .map(|(text, names)| (text.to_owned(), names.iter().map(String::as_str).collect_vec()));
        let all = [removed].into_iter().chain(restricted).chain([added]).filter(|(_, names)| !names.is_empty());
        all.map(|(text, names)| {
            let short = names.iter().map(|name| {
                self.prefixes
                    .iter()
                    .filter_map(|prefix| name.strip_prefix(prefix))
                    .min_by_key(|rest| rest.len())
                    .unwrap_or(name)
            });
            BuiltinLine { text, families: families(&short.collect_vec()), names }
        })
        .collect()
    }

    pub(super) fn details(&self) -> impl Iterator<Item = (char, String)> {
        let restricted = self.restricted.iter().map(|(name, text)| ('~', format!("{name}: now {text}")));
        let removed = self.removed.iter().map(|name| ('-', name.clone()));
        removed.chain(self.added.iter().map(|name| ('+', name.clone()))).chain(restricted)
    }

    pub(super) fn text(&self) -> Option<String> {
        let line = |BuiltinLine { text, names, families }| {
            format!("{NAME}{:>5}{NAME:#}  {text}: {FAINT}{families}{FAINT:#}\n", names.len())
        };
        (!self.is_empty())
            .then(|| format!("{STRONG}{HEADING}{STRONG:#}\n{}\n", self.lines().into_iter().map(line).join("")))
    }

    pub(super) fn markdown(&self) -> Option<String> {
        // Their names hold no backticks.
        let line = |BuiltinLine { text, names, families }| {
            format!("- {} ({}): `{}`\n", escaped(&text), names.len(), families.replace(", ", "`, `"))
        };
        (!self.is_empty()).then(|| format!("\n**{HEADING}**\n\n{}", self.lines().into_iter().map(line).join("")))
    }
}
