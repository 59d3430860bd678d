//! One instruction across all targets, with identical forms merged: for its page and for a terminal.

use crate::model::*;
use crate::style::{BAD, FAINT, GOOD, NAME, STRONG};
use indexmap::IndexMap;
use itertools::Itertools;
use std::fmt::Write;

pub struct Overview<'a> {
    pub name: &'a str,
    pub targets: Vec<(TargetId, Option<Support<'a>>)>,
    pub groups: Vec<Group<'a>>,
}

/// A form that is the same in fact on some targets.
pub struct Group<'a> {
    /// The form as the last of them has it.
    pub form: &'a Form,
    pub targets: Vec<TargetId>,
    pub encodings: Vec<&'a str>,
    /// Each example and its layout, with the targets that have it; none where it is not verified.
    pub examples: IndexMap<(Option<&'a Example>, Option<LayoutId>), Vec<TargetId>>,
}

pub fn target_names(reference: &Reference, targets: &[TargetId]) -> String {
    targets.iter().map(|&id| &reference[id].name).join(", ")
}

impl<'a> Overview<'a> {
    /// `facts_id` is equal for forms that are the same in fact.
    pub fn new(
        reference: &'a Reference,
        record: &'a Record,
        name: &'a str,
        targets: impl Iterator<Item = TargetId>,
        facts_id: impl Fn(TargetId, usize) -> u64,
    ) -> Self {
        let targets = targets.map(|id| (id, reference.instructions().support(reference, id, name))).collect_vec();
        let mut groups: IndexMap<(&str, &[String], u64), Group> = IndexMap::new();
        for (id, support) in &targets {
            for &index in support.iter().flat_map(|support| support.forms) {
                let (form, example) = (&reference[*id].forms[index], record[*id].examples[index].as_deref());
                let encoding = &reference[form.encoding];
                let group = groups.entry((&form.mnemonic, &encoding.lines, facts_id(*id, index)));
                let group = group.or_insert(Group {
                    form,
                    targets: Vec::new(),
                    encodings: Vec::new(),
                    examples: IndexMap::new(),
                });
                group.form = form;
                group.targets.extend(Some(*id).filter(|id| group.targets.last() != Some(id)));
                group.encodings.extend(Some(encoding.name.as_str()).filter(|name| !group.encodings.contains(name)));
                let layout = example.and_then(|example| reference.layout_of(*id, form, &example.bytes));
                group.examples.entry((example, layout)).or_default().push(*id);
            }
        }
        let order = |group: &Group<'a>| {
            let (instruction, suffix) = reference.split(&group.form.mnemonic);
            (
                instruction != name,
                instruction,
                !suffix.is_empty(),
                suffix.len(),
                std::cmp::Reverse(suffix),
                std::cmp::Reverse(group.targets.last().copied()),
            )
        };
        Self { name, targets, groups: groups.into_values().sorted_by_key(order).collect() }
    }

    /// The names of a target's modifiers, in all its forms of the instruction.
    pub fn modifiers(reference: &'a Reference, target: TargetId, support: &Support) -> Vec<&'a str> {
        let uses = support.forms.iter().flat_map(|&index| &reference[target].forms[index].shape.modifiers);
        uses.map(|used| reference[used.modifier].name.as_str()).unique().collect()
    }

    pub fn text(&self, reference: &'a Reference, sources: &crate::load::Sources) -> String {
        let mut out = format!("{STRONG}{}{STRONG:#}\n\n", self.name);
        let width = self.targets.iter().map(|(id, _)| reference[*id].name.len()).max().unwrap_or(0);
        for (id, support) in &self.targets {
            let target = &reference[*id].name;
            let status = match support {
                None => format!("{BAD}not on {target}{BAD:#}"),
                Some(support) if support.name == self.name => format!("{GOOD}yes{GOOD:#}"),
                Some(support) => format!(
                    "{GOOD}as {}{GOOD:#} ({})",
                    support.name,
                    if support.takes_name { "this name is an alias" } else { "not under this name" }
                ),
            };
            let modifiers = support.iter().flat_map(|support| Self::modifiers(reference, *id, support)).join(" ");
            let _ = writeln!(out, "{}", format!("  {target:width$}  {status}  {modifiers}").trim_end());
        }
        for group in &self.groups {
            group.write(reference, sources, &mut out);
        }
        out
    }
}

impl Group<'_> {
    pub fn newest(&self) -> TargetId {
        self.targets.last().copied().unwrap_or(self.form.origin)
    }

    /// The exceptions that are about this form, on any of its targets.
    pub fn exceptions<'r>(&self, reference: &'r Reference) -> impl Iterator<Item = &'r Exception> {
        let all = self.targets.iter().flat_map(|&id| &reference[id].exceptions);
        all.filter(|exception| exception.covers(&self.form.mnemonic))
            .unique_by(|exception| (&exception.subject, &exception.reason.text))
    }

    fn write(&self, reference: &Reference, sources: &crate::load::Sources, out: &mut String) {
        let shape = &self.form.shape;
        let operands = shape.slots.iter().map(|slot| reference.slot_text(slot)).join(", ");
        let modifiers = shape
            .modifiers
            .iter()
            .map(|used| format!(" {}{}", reference[used.modifier].name, if used.required { "!" } else { "" }))
            .join("");
        let _ = writeln!(out, "\n{STRONG}{}{STRONG:#} {operands}{NAME}{modifiers}{NAME:#}", self.form.mnemonic);
        let _ = writeln!(out, "  {} on {}", self.encodings.join(", "), target_names(reference, &self.targets));
        let width = shape.slots.iter().map(|slot| slot.name.len()).max().unwrap_or(0);
        for slot in &shape.slots {
            let _ = writeln!(out, "  {:width$}  {}", slot.name, reference.slot_facts_text(self.newest(), shape, slot));
        }
        for ((example, layout), targets) in &self.examples {
            let Some(example) = example else {
                let _ = writeln!(out, "  {FAINT}not verified on {}{FAINT:#}", target_names(reference, targets));
                continue;
            };
            let opcode =
                layout.and_then(|id| reference[id].opcode(&example.bytes)).map(|opcode| format!("opcode {opcode}"));
            let notes = [
                Some(example.hex()),
                opcode,
                Some(example.features.clone()).filter(|features| !features.is_empty()),
                (self.examples.len() > 1).then(|| target_names(reference, targets)),
            ];
            let _ = writeln!(
                out,
                "  {GOOD}{}{GOOD:#}  {FAINT}; {}{FAINT:#}",
                example.text,
                notes.into_iter().flatten().join("; ")
            );
        }
        for exception in self.exceptions(reference) {
            let _ =
                writeln!(out, "  exception, {}: {}", exception.subject, crate::prose::summary(&exception.reason.text));
        }
        let newest = &reference[self.newest()].name;
        let inherited =
            if self.form.origin == self.newest() { String::new() } else { format!(", which {newest} inherits") };
        let _ = writeln!(out, "  {FAINT}from {}{inherited}{FAINT:#}", sources.place(self.form.span));
    }
}
