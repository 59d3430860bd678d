//! Changes one form's facts to match the outcomes of its probes.

use crate::asm::write::Variation;
use crate::import::assembler::draft::Draft;
use crate::model::{Condition, KindId, ModifierId, Operand, Role, Shape, Tag, TagId, TagUse};
use crate::text::order::{Order, Ordered};
use crate::verify::probe::{Expect, Probe};
use crate::verify::trial::{FormExample, Outcome, Trial};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The corrected shape, and the results that the facts cannot express.
pub fn corrected(draft: &mut Draft, example: &FormExample, probes: &[&Probe]) -> (Shape, Vec<String>) {
    let needed = draft.prober().writer(&example.form).undeclared_required_modifiers(&example.trial.choice);
    let mut corrector =
        Corrector { draft, shape: Shape::clone(&example.form.shape), probes, contradictions: Vec::new() };
    needed.into_iter().for_each(|modifier| corrector.set_required(modifier, true));
    for slot in 0..corrector.shape.slots.len() {
        corrector.correct_operand(slot);
        corrector.correct_wraps(slot);
    }
    probes.iter().for_each(|probe| corrector.correct_form(probe));
    for slot in 0..corrector.shape.slots.len() {
        corrector.drop_impossible_tags(slot);
        corrector.drop_impossible_cases(slot);
    }
    (corrector.shape, corrector.contradictions)
}

struct Corrector<'c, 'a> {
    draft: &'c mut Draft<'a>,
    shape: Shape,
    probes: &'c [&'c Probe<'c>],
    contradictions: Vec<String>,
}

impl Corrector<'_, '_> {
    fn correct_form(&mut self, probe: &Probe) {
        match (&probe.variation, probe.expect, &probe.outcome) {
            (&Variation::Modifier { modifier, .. }, Expect::Refused, Outcome::Accepted(trial)) => {
                self.add_modifier(modifier, trial)
            }
            (&Variation::Modifier { modifier, .. }, Expect::Accepted, Outcome::Refused(_)) => {
                self.drop_modifier(modifier, probe)
            }
            (&Variation::WithoutModifier { modifier }, _, Outcome::Accepted(_)) => self.set_required(modifier, false),
            (&Variation::WithoutOperand { slot }, _, Outcome::Refused(_)) => self.make_always_present(slot),
            (&Variation::Misaligned { slot, .. }, expect, _)
                if (expect == Expect::Accepted) != probe.was_accepted() =>
            {
                let align = if probe.was_accepted() { 1 } else { 2 };
                self.draft.change_operand(&mut self.shape.slots[slot], |operand| {
                    operand.align = operand.align.xor(Some(align))
                });
            }
            (Variation::Value { kind: None, .. }, _, Outcome::Refused(_)) => self.note_refusal(probe),
            _ => {}
        }
    }

    fn note_refusal(&mut self, probe: &Probe) {
        self.contradictions.push(format!("The assembler refuses {}", probe.claim(self.draft).text(self.draft)));
    }

    fn correct_operand(&mut self, slot: usize) {
        let old = &self.draft[self.shape.slots[slot].operand];
        let Some(mut new) = self.as_probed(slot, old) else { return };
        let lost_all_kinds = new.kinds.is_empty() && !old.kinds.is_empty();
        let lost_all_sizes = new.bits.is_empty() && !old.bits.is_empty();
        if lost_all_kinds || lost_all_sizes {
            let name = &self.shape.slots[slot].name;
            return self.contradictions.push(format!("The assembler takes no kind or size of {name}"));
        }
        // One definition serves for a fixed register that is read and for one that is written, as a carry is.
        let is_before_sources = slot < 2 && slot + 1 < self.shape.slots.len();
        if self.draft.is_fixed_register(old) && is_before_sources {
            new.kinds.retain(|&kind| !self.draft[kind].read_only);
            new.role = if new.kinds.len() > 1 { Role::Output } else { new.role };
        }
        self.draft.change_operand(&mut self.shape.slots[slot], |operand| *operand = new);
    }

    /// The operand with the kinds, sizes and cases that the probes showed, if those differ.
    fn as_probed(&self, index: usize, old: &Operand) -> Option<Operand> {
        let mut new = Operand { kinds: self.draft.plain_kinds(&old.kinds), ..old.clone() };
        // A kind that some GPU of the like target lacks too may stay, so that their operands are one.
        let is_shared =
            |kind: KindId| self.draft.like().processors.iter().any(|gpu| self.draft[kind].not_on.contains(gpu));
        let is_lost = |kind: &mut KindId| !self.draft.prober().speller.has_kind(*kind) && !is_shared(*kind);
        let mut is_changed = new.kinds.extract_if(.., is_lost).count() > 0;
        for probe in self.probes.iter().filter(|probe| (probe.expect == Expect::Accepted) != probe.was_accepted()) {
            match probe.variation {
                Variation::Kind { slot, kind } if slot == index && probe.was_accepted() => new.kinds.push(kind),
                Variation::Kind { slot, kind } | Variation::Value { slot, kind: Some(kind), .. } if slot == index => {
                    new.kinds.retain(|other| *other != kind);
                }
                Variation::Size { slot, bits } if slot == index => new.bits.retain(|other| *other != bits),
                Variation::Case { slot, case } if slot == index => new.cases.retain(|other| *other != old.cases[case]),
                Variation::UsualKindInCase { slot, case } if slot == index => {
                    new.kinds.extend(&old.cases[case].kinds);
                    new.cases.retain(|other| *other != old.cases[case]);
                }
                _ => continue,
            }
            is_changed = true;
        }
        self.drop_needless_ranges(&mut new.kinds, old);
        is_changed.then_some(new)
    }

    /// A small number fits every range. So only the widest new one stays, and none beside constants or a literal.
    fn drop_needless_ranges(&self, kinds: &mut Vec<KindId>, old: &Operand) {
        let width = |kind: KindId| self.draft[kind].range().map(|[low, high]| high.saturating_sub(low));
        let is_new_range = |kind: &KindId| width(*kind).is_some() && !old.kinds.contains(kind);
        let is_literal = |kind: KindId| self.draft[kind].extra_bytes && self.draft[kind].range().is_none();
        let is_constant = |kind: KindId| !self.draft[kind].grammar.floats.is_empty();
        let takes_any_number = kinds.iter().any(|&kind| is_literal(kind) || is_constant(kind));
        let widest = kinds.iter().copied().filter(is_new_range).max_by_key(|&kind| (width(kind), kind));
        kinds.retain(|kind| !is_new_range(kind) || !takes_any_number && Some(*kind) == widest);
    }

    fn correct_wraps(&mut self, index: usize) {
        let outcomes = self.probes.iter().filter_map(|probe| match probe.variation {
            Variation::Wrap { slot, modifier, .. } if slot == index => Some((modifier, probe.was_accepted())),
            _ => None,
        });
        let taken = outcomes.into_group_map().into_iter().filter(|(_, accepted)| !accepted.contains(&false));
        let mut wraps: BTreeSet<ModifierId> = taken.map(|(modifier, _)| modifier).collect();
        let (draft, slot) = (&self.draft, &mut self.shape.slots[index]);
        if slot.tags.iter().flat_map(|used| &draft[used.tag].wraps).copied().collect::<BTreeSet<_>>() == wraps {
            return;
        }
        slot.tags.retain(|used| draft[used.tag].wraps.is_empty());
        let wrapping = draft.tag_ids().filter(|&id| !draft[id].wraps.is_empty());
        for tag in wrapping.ordered_by_key(|&id| Reverse(draft[id].wraps.len())) {
            if draft[tag].wraps.iter().all(|modifier| wraps.contains(modifier)) {
                wraps.retain(|modifier| !draft[tag].wraps.contains(modifier));
                slot.tags.insert(0, TagUse { tag, shown: draft[tag].shown.clone() });
            }
        }
        let untagged = wraps.iter().map(|&id| format!("No tag says that {} takes {} alone", slot.name, draft[id].name));
        self.contradictions.extend(untagged);
    }

    /// Lists the modifier where the accepted line had it, and adds the tags and cases that the line needed.
    fn add_modifier(&mut self, modifier: ModifierId, trial: &Trial) {
        if self.shape.modifier_ids().any(|listed| self.draft.knowledge.modifiers.are_exclusive(listed, modifier)) {
            return;
        }
        let next = trial.choice.modifiers.iter().map(|(id, _)| *id).skip_while(|id| *id != modifier).nth(1);
        self.draft.list_modifier(&mut self.shape, modifier, |id| Some(id) == next);
        for (slot, pick) in self.shape.slots.iter_mut().zip(&trial.choice.picks) {
            slot.tags.extend(pick.extra_tag.map(|tag| TagUse { tag, shown: self.draft[tag].shown.clone() }));
            if let Some(case) = &pick.extra_case {
                // What adds to a size comes after what divides it.
                self.draft.change_operand(slot, |operand| {
                    operand.cases.push(case.clone());
                    operand.cases.order_by_key(|case| case.add.is_some());
                });
            }
        }
    }

    /// If the modifier's first spelling assembles, it stays, and the refusal is noted.
    fn drop_modifier(&mut self, modifier: ModifierId, failed: &Probe) {
        let is_about_it =
            |probe: &&&Probe| matches!(probe.variation, Variation::Modifier { modifier: id, .. } if id == modifier);
        if self.probes.iter().find(is_about_it).is_some_and(|first| first.was_accepted()) {
            self.note_refusal(failed);
        } else {
            self.shape.modifiers.retain(|used| used.modifier != modifier);
        }
    }

    fn set_required(&mut self, modifier: ModifierId, required: bool) {
        for used in self.shape.modifiers.iter_mut().filter(|used| used.modifier == modifier) {
            used.required = required;
        }
    }

    /// An instruction that always returns a value always needs the modifier that asks for it.
    fn make_always_present(&mut self, slot: usize) {
        let may_be_absent = |tag: &Tag| tag.present_with.is_some() || tag.is_optional;
        let tags = self.shape.slots[slot].tags.extract_if(.., |used| may_be_absent(&self.draft[used.tag]));
        for used in tags.collect_vec() {
            if let Some(Condition::Modifier(wanted)) = &self.draft[used.tag].present_with
                && let Some(modifier) = self.shape.modifier_for(self.draft, wanted)
            {
                self.set_required(modifier, true);
            }
        }
    }

    /// A case about a modifier stays, so that the operand can be shared with forms that have it.
    fn drop_impossible_cases(&mut self, slot: usize) {
        let is_impossible = |condition: &Condition| match condition {
            Condition::Operand { is: true, .. } => !self.shape.can_meet(self.draft, condition),
            Condition::Mode(mode) => !self.draft.target().modes.contains(mode),
            _ => false,
        };
        let mut cases = self.draft[self.shape.slots[slot].operand].cases.clone();
        if cases.extract_if(.., |case| case.when.iter().any(is_impossible)).count() > 0 {
            self.draft.change_operand(&mut self.shape.slots[slot], |operand| operand.cases = cases);
        }
    }

    /// Replaces a tag about a modifier that the form lacks with a similar tag about one that it has, or drops it.
    fn drop_impossible_tags(&mut self, slot: usize) {
        let draft = &self.draft;
        let sort = |tag: TagId| {
            [&draft[tag].present_with, &draft[tag].absent_with, &draft[tag].written_with].map(Option::is_some)
        };
        let is_possible = |tag: &TagId| draft[*tag].conditions().all(|condition| self.shape.can_meet(draft, condition));
        let tags = self.shape.slots[slot].tags.iter().filter_map(|used| {
            let alike = draft.tag_ids().filter(|&other| sort(other) == sort(used.tag));
            Some(TagUse { tag: [used.tag].into_iter().chain(alike).find(is_possible)?, ..used.clone() })
        });
        self.shape.slots[slot].tags = tags.collect();
    }
}
