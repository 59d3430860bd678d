//! Takes out of what a target inherits the forms, aliases, modes and exceptions that its `remove` names.

use super::exceptions;
use super::scope::Scope;
use crate::model::{Form, Reference, Target};
use crate::project::load::format::{TargetFile, Text};
use crate::text::problem::Problem;
use crate::text::wildcard::Wildcard;
use crate::text::words::did_you_mean;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// "PATTERN" or "PATTERN in ENCODING".
struct FormEntry<'a> {
    written: &'a Text,
    pattern: Wildcard,
    encoding: Option<String>,
}

pub fn apply(scope: &Scope, reference: &Reference, inherited: &mut Target, raw: &TargetFile) {
    let mut of_forms = Vec::new();
    for written in &raw.remove {
        let words = written.split_whitespace().join(" ");
        match words.split_once(' ') {
            Some(("mode", key)) => {
                if inherited.modes.extract_if(.., |mode| reference[*mode].key == key).count() == 0 {
                    report_unknown(scope, "mode", written, inherited);
                }
            }
            Some(("exception", subject)) => {
                let claims = exceptions::patterns(reference, subject);
                if inherited.exceptions.extract_if(.., |exception| exception.claims == claims).count() == 0 {
                    report_unknown(scope, "exception", written, inherited);
                }
            }
            _ => {
                let (name, encoding) = words.split_once(" in ").map_or((&*words, None), |(name, at)| (name, Some(at)));
                let (pattern, encoding) = (Wildcard::new(&name.to_lowercase()), encoding.map(str::to_owned));
                of_forms.push(FormEntry { written, pattern, encoding });
            }
        }
    }
    let are_used = remove_forms(reference, inherited, &of_forms);
    for (entry, _) in of_forms.iter().zip(are_used).filter(|(_, is_used)| !is_used) {
        match scope.names.forms.entries.keys().find(|key| entry.pattern.matches(key)) {
            Some(key) => scope.fault(
                entry.written,
                format!("`{key}` has a table of forms, which `remove` does not reach"),
                &format!("write that table with `not on {}` in its `since`", *raw.name),
            ),
            None => report_unknown(scope, "form", entry.written, inherited),
        }
    }
}

/// For each entry, whether it is the first to name some form or alias.
fn remove_forms(reference: &Reference, inherited: &mut Target, entries: &[FormEntry]) -> Vec<bool> {
    // A target removes hundreds of names, so those are looked up, and only patterns are tried in turn.
    let (mut by_name, mut patterns, mut are_used) =
        (FxHashMap::<_, Vec<_>>::default(), Vec::new(), vec![false; entries.len()]);
    for (index, FormEntry { pattern, encoding, .. }) in entries.iter().enumerate() {
        let aliases = inherited.aliases.len();
        if !pattern.as_str().contains(['*', '?']) {
            by_name.entry(pattern.as_str()).or_default().push(index);
            inherited.aliases.remove(pattern.as_str());
        } else {
            patterns.push(index);
            inherited.aliases.retain(|alias, _| encoding.is_some() || !pattern.matches(alias));
        }
        are_used[index] = inherited.aliases.len() < aliases;
    }
    let first_naming = |form: &Form| {
        let names_it = |&&index: &&usize| {
            let FormEntry { pattern, encoding, .. } = &entries[index];
            pattern.matches(&form.mnemonic)
                && encoding.as_ref().is_none_or(|name| *name == reference[form.encoding].name)
        };
        by_name.get(&*form.mnemonic).into_iter().flatten().chain(&patterns).filter(names_it).min()
    };
    if !entries.is_empty() {
        inherited.forms.0.retain(|form| first_naming(form).inspect(|&&index| are_used[index] = true).is_none());
    }
    are_used
}

fn report_unknown(scope: &Scope, what: &str, entry: &Text, inherited: &Target) {
    // The project may have removed it already, further up.
    if !scope.names.sources().is_in_base(Some(scope.span(entry))) {
        let problem = Problem::new(scope.span(entry), format!("unknown inherited {what} `{}`", **entry));
        let guess = did_you_mean(entry, inherited.forms.iter().map(|form| &*form.mnemonic));
        let advice = format!("{} has no such thing to remove; take this entry out", inherited.name);
        scope.names.report(problem.advise(&advice).help(guess));
    }
}
