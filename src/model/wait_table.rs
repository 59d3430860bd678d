//! Which rows of a target's wait states each of its forms can take part in, and through which of its registers.

use super::class::{ClassSet, FormClasses, LineTest};
use super::{
    Access, ClassId, Condition, Form, Implicit, KindId, Memo, Party, Reference, SharedShape, Spelling, TargetId, Wait,
    WaitState, names_operand,
};
use crate::text::order::Ordered;
use itertools::Itertools;
use std::sync::{Arc, OnceLock};

/// One bit for each of a target's rows.
pub type RowSet = u128;

/// As the first instruction, and as the second.
pub type RowSets = [RowSet; 2];

/// It needs the target's descriptions, which have the implicit registers.
pub struct WaitTable<'a> {
    pub reference: &'a Reference,
    pub target: TargetId,
    pub waits: &'a [Wait],
    index: &'a WaitIndex,
}

#[derive(Debug, Default)]
pub(super) struct WaitIndex {
    /// By kind, and last for named values.
    by_kind: Vec<RowSet>,
    /// The rows in which the registers of the first do not matter, and those in which the second's do not.
    for_any_registers: RowSets,
    forms: Vec<OnceLock<Arc<FormWaits>>>,
    /// Most forms are like many others.
    distinct: Memo<FormKey, Arc<FormWaits>>,
}

/// With the implicit reads and writes.
type FormKey = (FormClasses, SharedShape, [Vec<Implicit>; 2]);

#[derive(Debug)]
pub struct FormWaits {
    pub classes: FormClasses,
    /// The classes that depend on the line.
    pub doubtful: Vec<ClassId>,
    pub uses: Vec<RegisterUse>,
    pub idles_up_to: Option<u32>,
}

/// An operand that may be a register, or an implicit register.
#[derive(Debug, PartialEq)]
pub struct RegisterUse {
    pub slot: Option<usize>,
    /// The register if none is written: its kind, its first unit and its number of units.
    pub implied: Option<(KindId, u32, u32)>,
    pub reads: bool,
    pub writes: bool,
    /// Only a line that passes this test, or with `false` fails it, has this use.
    pub only_if: Option<(LineTest, bool)>,
    /// The rows whose action and operands fit, whatever their classes and kinds.
    pub rows: RowSets,
    files: OnceLock<Vec<usize>>,
}

impl<'a> WaitTable<'a> {
    pub(super) fn new(reference: &'a Reference, target: TargetId, index: &'a WaitIndex) -> Self {
        Self { reference, target, waits: &reference[target].waits, index }
    }

    /// It is made from the rows alone.
    pub(super) fn new_index(&self) -> WaitIndex {
        let of_kind = |kind| self.rows(|row| row.kinds.is_empty() || row.kinds.iter().any(|&id| Some(id) == kind));
        WaitIndex {
            by_kind: self.reference.kind_ids().map(Some).chain([None]).map(of_kind).collect(),
            for_any_registers: self.rows_of_parties(|party| party.action.is_none()),
            forms: vec![OnceLock::new(); self.reference[self.target].forms.len()],
            distinct: Memo::default(),
        }
    }

    pub fn for_any_registers(&self) -> RowSets {
        self.index.for_any_registers
    }

    pub fn row(&self, index: usize) -> &'a WaitState {
        &self.reference[self.waits[index].id]
    }

    pub fn rows(&self, is_wanted: impl Fn(&WaitState) -> bool) -> RowSet {
        (0..self.waits.len()).filter(|&index| is_wanted(self.row(index))).map(|index| 1 << index).sum()
    }

    fn rows_of_parties(&self, is_wanted: impl Fn(&Party) -> bool) -> RowSets {
        [self.rows(|row| is_wanted(&row.first)), self.rows(|row| is_wanted(&row.second))]
    }

    pub fn rows_of_classes(&self, classes: ClassSet) -> RowSets {
        self.rows_of_parties(|party| classes & party.class.bit() != 0)
    }

    /// The index that stands for a kind of register or, with none, for the named values of an operand.
    pub fn file(&self, kind: Option<KindId>) -> usize {
        kind.map_or(self.index.by_kind.len() - 1, |kind| kind.0)
    }

    pub fn rows_of_file(&self, file: usize) -> RowSet {
        self.index.by_kind[file]
    }

    /// Each number of passes that one of these classes has.
    pub fn passes(&self, classes: ClassSet) -> Vec<u32> {
        self.reference.classes_in(classes).filter_map(|class| class.passes).ordered().dedup().collect()
    }

    /// A target with no classes is spared the work on its forms' registers.
    pub fn classes(&self, index: usize) -> FormClasses {
        if self.reference[self.target].classes.is_empty() { FormClasses::default() } else { self.form(index).classes }
    }

    pub fn form(&self, index: usize) -> &'a FormWaits {
        self.index.forms[index].get_or_init(|| {
            let (reference, target) = (self.reference, &self.reference[self.target]);
            let form = &target.forms[index];
            let classes = FormClasses::of(reference, target, form);
            let description = reference.descriptions.of(self.target, form.instruction());
            let implicit = description.map(|found| [found.implicit_reads.clone(), found.implicit_writes.clone()]);
            let key = (classes, form.shape.clone(), implicit.unwrap_or_default());
            self.index.distinct.get_or(&key, || {
                let of_slots = (0..form.shape.slots.len()).flat_map(|slot| self.uses_of_slot(form, classes, slot));
                let implicit = key.2.iter().zip([false, true]).flat_map(|(registers, writes)| {
                    registers.iter().filter_map(move |register| self.implicit_use(form, register, writes))
                });
                Arc::new(FormWaits {
                    classes,
                    doubtful: classes.doubtful(target),
                    uses: of_slots.chain(implicit).collect(),
                    idles_up_to: reference.classes_in(classes.certain).find_map(|class| class.idles_up_to),
                })
            })
        })
    }

    /// The files that a use may be in.
    pub fn files_of<'u>(&self, form: usize, used: &'u RegisterUse) -> &'u [usize] {
        used.files.get_or_init(|| self.find_files(form, used))
    }

    fn find_files(&self, form: usize, used: &RegisterUse) -> Vec<usize> {
        let reference = self.reference;
        let Some(slot) = used.slot else { return Vec::from_iter(used.implied.map(|(kind, ..)| kind.0)) };
        let operand = &reference[reference[self.target].forms[form].shape.slots[slot].operand];
        let listed = operand.listed_kinds().collect_vec();
        let kinds = listed.iter().flat_map(|kind| reference.members(kind)).copied().map(Some);
        let values = (operand.syntax.packing.named_mask() != 0).then_some(None);
        kinds.chain(values).map(|kind| self.file(kind)).collect()
    }

    fn uses_of_slot(&self, form: &Form, classes: FormClasses, index: usize) -> Vec<RegisterUse> {
        let (reference, slot) = (self.reference, &form.shape.slots[index]);
        let (operand, tags) = (&reference[slot.operand], slot.tags.iter().map(|used| &reference[used.tag]));
        let is_named = |name: &String| {
            let roles = reference.classes_in(classes.possible).flat_map(|class| &class.operands);
            let mut of_role = roles.filter(|(role, _)| role == name).flat_map(|(_, operands)| operands);
            names_operand(name, &slot.name) || of_role.any(|word| names_operand(word, &slot.name))
        };
        // An operand that may be left out, and can only be one register, is that register.
        let only_kind = operand.kinds.iter().exactly_one().ok().filter(|_| tags.clone().any(|tag| tag.is_optional));
        let implied = only_kind.filter(|kind| matches!(reference[**kind].spelling, Spelling::Named(_)));
        let units = operand.bits.first().map_or(1, |bits| bits.div_ceil(reference.settings.unit_bits));
        let register_use = |reads, writes, only_if| {
            let rows = self.rows_of_parties(|party| {
                party.action.is_some_and(|action| action.covers(reads, writes))
                    && (party.operands.is_empty() || party.operands.iter().any(is_named) != party.excludes_operands)
            });
            let implied = implied.map(|&kind| (kind, 0, units));
            RegisterUse { slot: Some(index), implied, reads, writes, only_if, rows, files: OnceLock::new() }
        };
        let access = slot.access(reference);
        let written_with = tags.clone().filter_map(|tag| tag.written_with.clone());
        let sometimes = written_with.map(|when| register_use(false, true, Some((LineTest::Condition(when), true))));
        [register_use(access != Access::Written, access != Access::Read, None)].into_iter().chain(sometimes).collect()
    }

    /// None for what is no named register, as the mode register is not.
    fn implicit_use(&self, form: &Form, register: &Implicit, writes: bool) -> Option<RegisterUse> {
        let reference = self.reference;
        let implied = reference[self.target].kinds.iter().find_map(|&kind| {
            let Spelling::Named(sizes) = &reference[kind].spelling else { return None };
            sizes.iter().find_map(|(bits, names)| {
                let units = bits.div_ceil(reference.settings.unit_bits);
                Some((kind, names.iter().position(|name| *name == register.name)? as u32 * units, units))
            })
        })?;
        let test = |word: &String| match form.shape.slots.iter().any(|slot| slot.name == *word) {
            true => LineTest::Operand(word.clone()),
            false => LineTest::Condition(Condition::Modifier(word.clone())),
        };
        let only_if = register.with.as_ref().map(|word| (test(word), true));
        let only_if = only_if.or_else(|| register.without.as_ref().map(|word| (test(word), false)));
        let rows = self.rows_of_parties(|party| {
            party.action.is_some_and(|action| action.covers(!writes, writes))
                && (party.operands.is_empty() || party.excludes_operands)
        });
        let files = OnceLock::new();
        Some(RegisterUse { slot: None, implied: Some(implied), reads: !writes, writes, only_if, rows, files })
    }
}
