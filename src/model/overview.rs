//! One instruction across all targets, with the forms that have the same facts merged.

use super::{
    Description, DescriptionId, Detail, Example, Exception, Form, FormFacts, LayoutId, Passes, PortingId, Qualified,
    Record, Reference, RuleId, Shape, Support, TargetId,
};
use crate::text::order::Ordered;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;
use std::collections::BTreeMap;

type IndexMap<K, V> = indexmap::IndexMap<K, V, FxBuildHasher>;

pub struct Overview<'a> {
    pub name: &'a str,
    pub targets: Vec<(TargetId, Option<Support<'a>>)>,
    pub groups: Vec<Group<'a>>,
    /// Each with its targets, the newest first.
    pub descriptions: IndexMap<DescriptionId, Vec<TargetId>>,
    /// If it is of one whole opcode, that opcode on each target.
    pub opcode: Vec<(TargetId, &'a Shape, Qualified)>,
}

/// A form that is the same in fact on some targets.
pub struct Group<'a> {
    /// The form as the last of them has it, of those that have all its operands.
    pub form: &'a Form,
    pub facts: &'a FormFacts,
    /// A form from each line of the content that makes it.
    pub lines: Vec<&'a Form>,
    pub targets: Vec<TargetId>,
    /// The form on each of them.
    pub forms: Vec<&'a Form>,
    pub encodings: Vec<&'a str>,
    /// Each rule that binds it, with the targets where it does.
    pub rules: BTreeMap<RuleId, Vec<TargetId>>,
    /// Each example and its layout, with the targets that have it; none where it is not verified.
    pub examples: IndexMap<(Option<&'a Example>, Option<LayoutId>), Vec<TargetId>>,
}

impl<'a> Overview<'a> {
    pub fn new(
        reference: &'a Reference,
        record: &'a Record,
        name: &'a str,
        targets: impl Iterator<Item = TargetId>,
    ) -> Self {
        Self::of_supports(
            reference,
            record,
            name,
            targets.map(|id| (id, reference.instructions.support(id, name))).collect(),
        )
    }

    /// For some of the instruction's forms.
    pub fn of_supports(
        reference: &'a Reference,
        record: &'a Record,
        name: &'a str,
        targets: Vec<(TargetId, Option<Support<'a>>)>,
    ) -> Self {
        let mut overview =
            Self { name, targets, groups: Vec::new(), descriptions: IndexMap::default(), opcode: Vec::new() };
        let mut groups = IndexMap::default();
        for (id, support) in overview.shown() {
            for index in reference[id].forms.by_anchor(support.forms) {
                let (form, facts) = (&reference[id].forms[index], reference.facts(id, index));
                let (encoding, example) = (&reference[form.encoding], record[id].example(facts));
                // A table's line is one form, whatever share of it each target has.
                let identity = form.table_line.as_ref().map_or(facts.shape.fingerprint, |line| line.number as u64);
                let group = groups.entry((&*form.mnemonic, facts.encoding.fingerprint, identity));
                let group = group.or_insert(Group {
                    form,
                    facts,
                    lines: Vec::new(),
                    targets: Vec::new(),
                    forms: Vec::new(),
                    encodings: Vec::new(),
                    rules: BTreeMap::new(),
                    examples: IndexMap::default(),
                });
                if form.shape.slots.len() >= group.form.shape.slots.len() {
                    (group.form, group.facts) = (form, facts);
                }
                group.lines.extend(group.lines.iter().all(|other| other.span != form.span).then_some(form));
                if group.targets.last() != Some(&id) {
                    group.targets.push(id);
                    group.forms.push(form);
                }
                group.encodings.extend(Some(encoding.name.as_str()).filter(|name| !group.encodings.contains(name)));
                for rule in &facts.rules {
                    let targets = group.rules.entry(rule.id).or_default();
                    targets.extend(Some(id).filter(|id| targets.last() != Some(id)));
                }
                let layout = reference.recorded_layout(record, id, index);
                group.examples.entry((example, layout)).or_default().push(id);
            }
        }
        let order = |group: &Group<'a>| {
            let (instruction, suffix) = (group.form.instruction(), group.form.suffix());
            // The empty suffix is the shortest.
            let line = group.form.table_line.as_ref().map(|line| line.number);
            (instruction != name, instruction, line, suffix.len(), Reverse(suffix), Reverse(group.newest()))
        };
        overview.groups = groups.into_values().ordered_by_key(order).collect();
        let described =
            overview.own_targets().rev().filter_map(|(id, name)| Some((id, reference.descriptions.id(id, name)?)));
        for (target, id) in described.collect_vec() {
            overview.descriptions.entry(id).or_default().insert(0, target);
        }
        overview
    }

    pub fn opcode_on(&self, target: TargetId) -> Option<(&'a Shape, Qualified)> {
        self.opcode.iter().find(|(id, ..)| *id == target).map(|&(_, shape, line)| (shape, line))
    }

    /// The passes that it takes, with the targets on which it takes those. Empty for most instructions.
    pub fn passes(&self, reference: &Reference) -> BTreeMap<Vec<Passes>, Vec<TargetId>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (id, support) in self.shown() {
            let passes = reference.wait_table(id).passes_of(support.forms);
            if !passes.is_empty() {
                all.entry(passes).or_default().push(id);
            }
        }
        all
    }

    /// The other names under which some target has it, aliases included.
    pub fn other_names(&self, reference: &'a Reference) -> Vec<&'a str> {
        let instructions = &reference.instructions;
        let names = self.shown().filter(|(_, support)| !support.is_other).flat_map(|(id, Support { name, .. })| {
            let aliases = instructions.names[name].iter().filter(move |alias| {
                instructions.support(id, alias).is_some_and(|support| support.name == name && !support.is_other)
            });
            aliases.map(String::as_str).chain([name])
        });
        names.filter(|name| *name != self.name).ordered().dedup().collect()
    }

    /// Each way that its descriptions have some part, with the targets that have it so. The newest is first, and
    /// with `None` a target has no such part.
    pub fn described<'r, T: PartialEq>(
        &self,
        reference: &'r Reference,
        part: impl Fn(&'r Description) -> Option<T>,
    ) -> Vec<(T, Vec<TargetId>)> {
        let mut ways: Vec<(T, Vec<TargetId>)> = Vec::new();
        for (&id, described) in &self.descriptions {
            let Some(text) = part(&reference[id]) else { continue };
            match ways.iter_mut().find(|(other, _)| *other == text) {
                Some((_, targets)) => *targets = targets.iter().merge(described).copied().collect(),
                None => ways.push((text, described.clone())),
            }
        }
        ways
    }

    /// The targets whose forms it shows. Where an alias leads to another instruction, that one's own page has them.
    fn shown(&self) -> impl DoubleEndedIterator<Item = (TargetId, Support<'a>)> + Clone {
        let supports = self.targets.iter().filter_map(|(id, support)| Some((*id, (*support)?)));
        supports.filter(|(_, support)| !support.is_other || support.name == self.name)
    }

    /// Those targets, with its name there.
    pub fn own_targets(&self) -> impl DoubleEndedIterator<Item = (TargetId, &'a str)> + Clone {
        self.shown().map(|(id, support)| (id, support.name))
    }

    /// The porting notes that can be about one of its lines.
    pub fn notes(&self, reference: &Reference) -> Vec<PortingId> {
        let forms = self.shown().flat_map(|(id, support)| support.forms.iter().map(move |&form| (id, form)));
        forms.flat_map(|(id, form)| reference.notes_on(id, form)).copied().sorted_unstable().dedup().collect()
    }

    /// Whether one of those notes is for the reader of a target: it leads to or from it or, if the target lacks the
    /// instruction, says what took its place on the way there.
    pub fn is_note_for(&self, reference: &Reference, id: PortingId, target: TargetId) -> bool {
        let note = &reference[id];
        match self.shown().any(|(other, _)| other == target) {
            true => note.touches(target),
            false => note.is_general() && !note.differs && note.ends_at(reference, target),
        }
    }

    /// The names of a target's modifiers, in all its forms of the instruction.
    pub fn modifiers(reference: &'a Reference, target: TargetId, support: &Support) -> Vec<&'a str> {
        let forms = &reference[target].forms;
        let modifiers = forms.by_anchor(support.forms).flat_map(|index| forms[index].shape.modifier_ids());
        modifiers.map(|id| reference[id].name.as_str()).unique().collect()
    }
}

impl Group<'_> {
    pub fn newest(&self) -> TargetId {
        self.targets.last().copied().unwrap_or(self.form.origin)
    }

    /// Each operand's name, and its facts in words.
    pub fn operands(&self, reference: &Reference, detail: Detail) -> impl Iterator<Item = (&str, String)> {
        let slots = self.form.shape.slots.iter().zip(&self.facts.shape.slots);
        slots.map(move |(slot, facts)| (slot.name.as_str(), self.form.shape.slot_text(reference, slot, facts, detail)))
    }

    /// The exceptions that are about this form, on any of its targets.
    pub fn exceptions<'r>(&self, reference: &'r Reference) -> impl Iterator<Item = &'r Exception> {
        let all = self.targets.iter().flat_map(|&id| reference[id].exceptions());
        all.filter(|exception| exception.marks(&self.form.mnemonic))
            .unique_by(|exception| (&exception.subject, &exception.reason.text))
    }
}
