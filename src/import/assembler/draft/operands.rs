//! Gives slots changed operands: a definition that the project has if one fits, or else a new one.

use super::Draft;
use crate::model::{FactsReader, KindId, Operand, OperandId, Role, Slot, Spelling, Subject};
use crate::text::order::Ordered;
use itertools::Itertools;
use std::cmp::Reverse;

impl Draft<'_> {
    pub fn change_operand(&mut self, slot: &mut Slot, change: impl FnOnce(&mut Operand)) {
        let mut operand = self[slot.operand].clone();
        change(&mut operand);
        operand.kinds = self.grouped(&operand.kinds);
        if operand.kinds != self.grouped(&self[slot.operand].kinds) {
            self.rename(slot, &mut operand);
        }
        self.size_to_register_parts(&mut operand);
        if operand.bits.len() < 2 {
            operand.depends_on.clear();
        }
        let mut facts = FactsReader::new(self, self.id);
        let same = self.operand_ids().filter(|&id| facts.have_same_page(&self[id], &operand));
        // Where several would do, the like target's is preferred, so that the page keeps its name.
        let same = same.min_by_key(|&id| !self.like().subjects.contains(&Subject::Operand(id)));
        slot.operand = same.unwrap_or(OperandId(self.operands.len()));
        self.reference.operands.extend(same.is_none().then_some(operand));
    }

    /// The operand of this name that the like target, or else any, uses most.
    pub fn usual_operand(&self, name: &str) -> Option<OperandId> {
        let uses = self.like().forms.iter().flat_map(|form| &form.shape.slots).map(|slot| slot.operand);
        let named = uses.chain(self.operand_ids()).filter(|&id| self[id].page.name == name);
        named.counts().into_iter().max_by_key(|&(id, count)| (count, Reverse(id))).map(|(id, _)| id)
    }

    /// Whether it is named after a register, which is then all that it can be, as the `vcc` of a short encoding is.
    pub fn is_fixed_register(&self, operand: &Operand) -> bool {
        operand.kinds.iter().any(|&kind| self[kind].name == operand.page.name)
    }

    /// The kinds in the order of their definitions, with whole groups under their names.
    fn grouped(&self, kinds: &[KindId]) -> Vec<KindId> {
        let all = self.plain_kinds(kinds);
        let mut kinds =
            all.iter().copied().filter(|&kind| !all.iter().any(|&whole| kind.is_part_of(self, whole))).collect_vec();
        for group in self.kind_ids() {
            if let Spelling::Group(members) = &self[group].spelling
                && members.iter().all(|member| kinds.contains(member))
            {
                kinds.retain(|kind| !members.contains(kind));
                kinds.push(group);
            }
        }
        kinds.into_iter().ordered_by_key(|&kind| self[kind].span).collect()
    }

    /// An operand is as narrow as a part of a register only if no whole one can stand in it.
    fn size_to_register_parts(&self, operand: &mut Operand) {
        let (kinds, unit) = (operand.kinds.iter().map(|&kind| &self[kind]), self.settings.unit_bits);
        let takes_whole = kinds.clone().any(|kind| kind.per_lane && kind.part_bits.is_none());
        let part = kinds.clone().find_map(|kind| kind.part_bits);
        if let Some(part) = part.filter(|&part| operand.bits == [part] || operand.bits == [unit]) {
            operand.bits = vec![if takes_whole { unit } else { part }];
        }
    }

    /// In LLVM's names, a source's first letter tells whether it takes vector registers, scalar values or both.
    fn rename(&self, slot: &mut Slot, operand: &mut Operand) {
        let kinds = || operand.kinds.iter().map(|&kind| &self[kind]);
        let is_source = ["src", "vsrc", "ssrc"].contains(&operand.page.name.as_str());
        let is_freed = self.is_fixed_register(operand) && kinds().any(|kind| kind.is_register_file() && !kind.per_lane);
        let name = match (is_source, is_freed) {
            (true, _) if kinds().all(|kind| !kind.per_lane) => "ssrc",
            (true, _) if kinds().all(|kind| kind.per_lane || kind.is_placeholder()) => "vsrc",
            (true, _) => "src",
            (_, true) if operand.role == Role::Output => "sdst",
            (_, true) => "ssrc",
            _ => return,
        };
        if name != operand.page.name {
            slot.name =
                format!("{name}{}", slot.name.trim_start_matches(|character: char| !character.is_ascii_digit()));
            operand.about = self.usual_operand(name).map_or(&operand.about, |usual| &self[usual].about).clone();
            name.clone_into(&mut operand.page.name);
        }
    }
}
