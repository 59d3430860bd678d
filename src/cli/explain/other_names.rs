//! What a name from elsewhere, such as an intrinsic, stands for here.

use super::write_page;
use crate::model::{Named, OtherNames, Reference, TargetId};
use crate::text::prose::paragraphs;
use crate::text::style::{FAINT, STRONG};
use itertools::Itertools;
use std::fmt::Write;

/// A family can have a hundred members.
const MOST_INSTRUCTIONS: usize = 12;

/// Case, underscores and blanks make no difference, nor do the arguments of a call.
pub(super) fn plain(name: &str) -> String {
    name.chars()
        .take_while(|&letter| letter != '(')
        .filter(|letter| letter.is_alphanumeric())
        .collect::<String>()
        .to_lowercase()
}

/// Each group that has the name and stands for something on these targets, with its text.
pub fn find<'a>(reference: &'a Reference, targets: &[TargetId], typed: &str) -> Vec<(&'a OtherNames, String)> {
    let typed = plain(typed);
    let described = |group: &OtherNames| {
        let name = group.names.iter().find(|name| plain(name) == typed)?;
        let places = Some(places(reference, targets, group)).filter(|places| !places.is_empty())?;
        let about = paragraphs(&group.about.text).lines().map(|line| format!("  {line}\n")).join("");
        Some(format!("{STRONG}{name}{STRONG:#}  has its counterpart in\n{places}{about}"))
    };
    reference.other_names.iter().filter_map(|group| Some((group, described(group)?))).collect()
}

/// For an instruction's own answer.
pub fn of_instruction(reference: &Reference, name: &str) -> String {
    let line = |group: &OtherNames| {
        let line = format!("Counterpart of {}. {}", group.names.join(", "), paragraphs(&group.about.text));
        format!("{}\n", line.trim_end())
    };
    reference.other_names_of(|named| named.is_instruction(name)).map(line).collect()
}

fn places(reference: &Reference, targets: &[TargetId], group: &OtherNames) -> String {
    let on = |has: &dyn Fn(TargetId) -> bool| targets.iter().copied().filter(|&id| has(id)).collect_vec();
    let instructions = group.instructions(reference).into_iter();
    let instructions = instructions.map(|name| (name, on(&|id| reference.instructions.id(id, name).is_some())));
    let others = group.of.iter().filter_map(|named| match named {
        Named::Mode(mode) => Some((reference[*mode].key.as_str(), on(&|id| reference[id].modes.contains(mode)))),
        Named::Directive(directive) => {
            Some((reference[*directive].name.as_str(), on(&|id| reference[id].directives.contains_key(directive))))
        }
        Named::Instructions(_) | Named::Section(..) | Named::Word(_) => None,
    });
    let rows = instructions.chain(others).filter(|(_, targets)| !targets.is_empty()).collect_vec();
    let (shown, more) = rows.split_at(rows.len().min(MOST_INSTRUCTIONS));
    let (mut out, width) = (String::new(), shown.iter().map(|(name, _)| name.len()).max().unwrap_or(0));
    for (name, targets) in shown {
        let _ = writeln!(out, "  {name:width$}  {FAINT}on {}{FAINT:#}", reference.target_runs(targets));
    }
    if !more.is_empty() {
        let _ = writeln!(out, "  and {} more", more.len());
    }
    for named in &group.of {
        let Named::Section(page, id) = named else { continue };
        let place = (reference[*page].path.clone(), id.clone().unwrap_or_default());
        if !reference.withheld.ids.contains(&place) {
            write_page(&mut out, "  ", (&place.0, place.1));
        }
    }
    out
}
