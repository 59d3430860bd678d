//! Which probes each form gets: all that it claims, and what it may be lacking.
//!
//! A refused line costs the assembler four times as much as an accepted one. So each form is probed
//! only for what its family has elsewhere, and one sample of each sort of form for everything.

use super::knowledge::{Family, FamilyFacts};
use super::probe::{Expect, Probe};
use super::trial::{FormExample, Prober};
use crate::asm::write::Variation;
use crate::model::{Case, Form, KindId, ModifierId, ModifierUse, OperandId, Reference, Role, TagId};
use crate::text::order::Ordered;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Where to look for what a form may lack. A sample is probed for everything, whatever the depth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Depth {
    /// The same mnemonic on other targets.
    Mnemonic,
    Family,
    Target,
}

/// The first form of each sort is a sample.
#[derive(PartialEq, Eq, Hash)]
enum Sort {
    Operand(Family, OperandId, Vec<TagId>),
    Modifiers { family: Family, listed: Vec<ModifierUse>, operands: usize },
    Tuple { kind: KindId, length: u32 },
}

struct Planner<'a, 'e> {
    prober: Prober<'a>,
    target_kinds: &'a BTreeSet<KindId>,
    sampled: &'a mut FxHashSet<Sort>,
    example: &'e FormExample,
    family: Family,
    family_facts: Option<&'a FamilyFacts>,
    depth: Depth,
    probes: Vec<Probe<'e>>,
}

pub fn probes<'e>(prober: Prober, examples: &'e [FormExample], depth: impl Fn(&Form) -> Depth) -> Vec<Probe<'e>> {
    let target_kinds = &prober.reference[prober.speller.target].used_kinds(prober.reference);
    let mut sampled = FxHashSet::default();
    let of_form = |example: &'e FormExample| {
        let (family, depth) = (prober.knowledge.family(prober.reference, &example.form), depth(&example.form));
        let (family_facts, sampled) = (prober.knowledge.families.get(&family), &mut sampled);
        Planner { prober, target_kinds, sampled, example, family, family_facts, depth, probes: Vec::new() }.all()
    };
    // `table_forms` has the lines for the others.
    examples.iter().filter(|example| example.form.table_line.is_none()).flat_map(of_form).collect()
}

impl<'e> Planner<'_, 'e> {
    fn all(mut self) -> Vec<Probe<'e>> {
        let (writer, shape) = (self.prober.writer(&self.example.form), &self.example.form.shape);
        for slot in writer.slots() {
            for variation in Variation::listed_for(writer, &self.example.trial.choice, slot) {
                self.add(variation, Expect::Accepted, false);
            }
            self.alignment(slot);
            self.operand_gaps(slot);
        }
        let (family, listed) = (self.family.clone(), shape.modifiers.clone());
        let is_sample = self.sampled.insert(Sort::Modifiers { family, listed, operands: shape.slots.len() });
        shape.modifiers.iter().for_each(|used| self.listed_modifier(used, is_sample));
        self.missing_modifiers(is_sample);
        self.probes
    }

    fn add(&mut self, variation: Variation, expect: Expect, is_sample: bool) {
        self.probes.push(Probe::new(self.example, variation, expect, is_sample));
    }

    /// Whether to probe for something that the target has on other forms.
    fn reaches(&self, is_in: impl FnOnce(&FamilyFacts) -> bool) -> bool {
        self.depth == Depth::Target || (self.depth == Depth::Family && self.family_facts.is_some_and(is_in))
    }

    fn alignment(&mut self, slot: usize) {
        let (Prober { reference, speller, .. }, FormExample { form, trial, .. }) = (self.prober, self.example);
        let (kind, bits) = speller.kind_of(form, &trial.choice, slot);
        let Some(kind) = kind.filter(|&kind| reference[kind].is_register_file()) else { return };
        let (operand_align, length) =
            (reference[form.shape.slots[slot].operand].align, bits.div_ceil(reference.settings.unit_bits));
        let mut is_probed_tuple =
            || length > 1 && (self.depth == Depth::Target || self.sampled.insert(Sort::Tuple { kind, length }));
        if operand_align.is_some() || is_probed_tuple() {
            let is_free = operand_align.unwrap_or(reference[speller.target].alignment(reference, kind, length)) == 1;
            let expect = if is_free { Expect::Accepted } else { Expect::Refused };
            self.add(Variation::Misaligned { slot, kind }, expect, true);
        }
    }

    fn operand_gaps(&mut self, slot: usize) {
        let (reference, used) = (self.prober.reference, &self.example.form.shape.slots[slot]);
        let operand = &reference[used.operand];
        if operand.listed_kinds().next().is_none() {
            return;
        }
        let replaces_kinds =
            |case: &Case| !case.kinds.is_empty() && !operand.kinds.iter().any(|kind| case.kinds.contains(kind));
        for case in operand.cases.iter().positions(replaces_kinds) {
            self.add(Variation::UsualKindInCase { slot, case }, Expect::Refused, false);
        }
        let tags = used.tags.iter().map(|used| used.tag).filter(|&tag| !reference[tag].wraps.is_empty()).collect();
        let is_sample = self.sampled.insert(Sort::Operand(self.family.clone(), used.operand, tags));
        self.missing_kinds(slot, is_sample);
        self.missing_wraps(slot, is_sample);
    }

    fn missing_kinds(&mut self, slot: usize, is_sample: bool) {
        let (Prober { reference, speller, .. }, FormExample { form, trial, .. }) = (self.prober, self.example);
        let used = &form.shape.slots[slot];
        let (listed_kinds, bits) =
            (reference[used.operand].plain_kinds(reference), speller.size_and_kinds(form, &trial.choice, slot).0);
        for &kind in &self.prober.knowledge.kinds {
            let is_candidate = self.target_kinds.contains(&kind) && self.reaches(|family| family.has_kind(used, kind));
            // One that the content says this GPU lacks must be refused, even where it is listed.
            let gpu_lacks_it = reference[kind].not_on.iter().any(|gpu| gpu == speller.gpu);
            let is_unlisted =
                speller.has_kind(kind) && !listed_kinds.iter().any(|&listed| covers(reference, listed, kind));
            let can_stand_here = speller.spelling_count(kind, bits) > 0
                && !(reference[kind].read_only && reference[used.operand].role == Role::Output);
            if (is_sample || is_candidate) && (gpu_lacks_it || is_unlisted) && can_stand_here {
                self.add(Variation::Kind { slot, kind }, Expect::Refused, is_sample);
            }
        }
    }

    fn missing_wraps(&mut self, slot: usize, is_sample: bool) {
        let (Prober { reference, speller, .. }, FormExample { form, trial, .. }) = (self.prober, self.example);
        let writer = self.prober.writer(form);
        let is_register = speller.kind_of(form, &trial.choice, slot).0.is_some_and(|kind| !reference[kind].read_only);
        let can_wrap = |id: &ModifierId| {
            is_register && writer.operand(slot).role == Role::Input && reference[*id].syntax.wraps_operand()
        };
        for modifier in reference.modifier_ids().filter(can_wrap) {
            let is_candidate = self.reaches(|family| family.wraps.contains(&modifier));
            if (is_sample || is_candidate) && !writer.tags(slot).any(|tag| tag.wraps.contains(&modifier)) {
                self.add(Variation::Wrap { slot, modifier, pattern: 0 }, Expect::Refused, is_sample);
            }
        }
    }

    fn listed_modifier(&mut self, &ModifierUse { modifier, required }: &ModifierUse, is_sample: bool) {
        let (facts, spellings) =
            (&self.prober.reference[modifier], self.prober.knowledge.modifiers.spellings(modifier));
        let spelt = spellings.iter().map(|text| Variation::Modifier { modifier, text: Some(text.clone()) });
        if facts.varies {
            self.add(Variation::Modifier { modifier, text: None }, Expect::Accepted, false);
            spelt.filter(|_| is_sample).for_each(|variation| self.add(variation, Expect::AcceptedSomewhere, true));
        } else {
            let count = if is_sample || facts.syntax.range().is_some() { spellings.len() } else { 1 };
            spelt.take(count).for_each(|variation| self.add(variation, Expect::Accepted, false));
        }
        if required && !facts.required {
            self.add(Variation::WithoutModifier { modifier }, Expect::Refused, true);
        }
    }

    fn missing_modifiers(&mut self, is_sample: bool) {
        let (Prober { reference, speller, knowledge, .. }, form) = (self.prober, &self.example.form);
        let is_candidate = |id: ModifierId| {
            let is_near = self.reaches(|family| family.modifiers.contains_key(&id));
            knowledge.ever_has(&form.mnemonic, id) || is_near && reference[speller.target].modifiers.contains(&id)
        };
        let groups = form.shape.modifier_ids().map(|id| knowledge.modifiers.group(id)).collect_vec();
        let is_new =
            |id: ModifierId| !groups.contains(&knowledge.modifiers.group(id)) && !reference[id].syntax.wraps_operand();
        // Of a group that assembles alike, the first is reported: the instruction's own, else the family's.
        let likelihood = |id| (knowledge.ever_has(form.instruction(), id), knowledge.uses(&self.family, id));
        let missing = reference.modifier_ids().filter(|&id| (is_sample || is_candidate(id)) && is_new(id));
        for modifier in missing.ordered_by_key(|&id| Reverse(likelihood(id))) {
            self.add(Variation::Modifier { modifier, text: None }, Expect::Refused, is_sample);
        }
    }
}

/// Whether an operand that takes `listed` already says that it takes `other`.
fn covers(reference: &Reference, listed: KindId, other: KindId) -> bool {
    match reference[listed].range().or(reference[other].range()) {
        Some(_) => reference[listed].is_number() && reference[other].is_number(),
        None => listed == other || listed.is_part_of(reference, other),
    }
}
