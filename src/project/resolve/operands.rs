//! Gives each target its own view of the operands' definitions: without the kinds that it lacks, and
//! without what hangs on modes, GPUs and modifiers that it does not have.

use super::names::Names;
use crate::model::{
    Case, Condition, FactsReader, KindId, Operand, OperandId, Reference, Shape, Spelling, Subject, Target, TargetId,
};
use crate::text::problem::Problem;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub fn resolve(names: &Names, reference: &mut Reference) {
    for_each_target(reference, collect_uses);
    let views: Vec<_> =
        reference.target_ids().collect_vec().into_par_iter().map(|id| views(names, reference, id)).collect();
    // Targets that see a definition alike share one operand, and their pages say so.
    let identity = |definition: OperandId, operand: &Operand| {
        (definition, operand.kinds.clone(), operand.cases.clone(), operand.depends_on.clone())
    };
    let mut known: FxHashMap<_, OperandId> =
        reference.operand_ids().map(|id| (identity(id, &reference[id]), id)).collect();
    for (id, views) in reference.target_ids().zip(views) {
        for View { definitions, operand } in views {
            let digits = reference.digits(id, Subject::Operand(definitions[0])).to_owned();
            let shared = *known.entry(identity(definitions[0], &operand)).or_insert_with(|| {
                reference.operands.push(operand);
                OperandId(reference.operands.len() - 1)
            });
            let target = &mut reference.targets[id.0];
            target.digits.insert(Subject::Operand(shared), digits);
            target.operands.extend(definitions.into_iter().map(|definition| (definition, shared)));
        }
    }
    for_each_target(reference, |reference, target| {
        put_into_forms(target);
        collect_uses(reference, target);
    });
}

fn for_each_target(reference: &mut Reference, change: impl Fn(&Reference, &mut Target) + Sync) {
    let mut targets = std::mem::take(&mut reference.targets);
    targets.par_iter_mut().for_each(|target| change(reference, target));
    reference.targets = targets;
}

/// An operand on one target, with the definitions that all come to it there. It has the key of the first.
struct View {
    definitions: Vec<OperandId>,
    operand: Operand,
}

fn views(names: &Names, reference: &Reference, id: TargetId) -> Vec<View> {
    let target = &reference[id];
    let used = distinct_shapes(target).flat_map(|shape| &shape.slots).map(|slot| slot.operand);
    // The definition with the fewest kinds has the key that fits best.
    let used = used.unique().sorted_by_key(|&id| (reference[id].listed_kinds().count(), id));
    let mut reader = FactsReader::new(reference, id);
    let mut by_page: BTreeMap<(&str, &str), Vec<View>> = BTreeMap::new();
    for definition in used {
        let (written, operand) = (&reference[definition], operand_on(reference, target, &reference[definition]));
        if operand.kinds.is_empty() && !written.kinds.is_empty() {
            let message = format!("{} has none of the kinds of `{}`", target.name, written.page.key);
            let form =
                target.forms.iter().find(|form| form.written.slots.iter().any(|slot| slot.operand == definition));
            let problem = Problem::new(form.map(|form| form.span), message).related(written.page.span, "defined here");
            names.report(problem.advise("remove the form from that target, or give the target one of the kinds"));
        }
        let views =
            by_page.entry((&written.page.name, reference.digits(id, Subject::Operand(definition)))).or_default();
        match views.iter_mut().find(|view| reader.have_same_page(&view.operand, &operand)) {
            Some(view) => view.definitions.push(definition),
            None => views.push(View { definitions: vec![definition], operand }),
        }
    }
    by_page.into_values().flatten().collect()
}

/// A definition as a target has it.
pub fn operand_on(reference: &Reference, target: &Target, definition: &Operand) -> Operand {
    let can_hold = |condition: &Condition| match condition {
        Condition::Mode(mode) => target.modes.contains(mode),
        Condition::Gpu(gpu) => target.processors.contains(gpu),
        Condition::Modifier(_) | Condition::Operand { .. } => true,
    };
    let cases = definition.cases.iter().filter(|case| case.when.iter().all(can_hold));
    let cases = cases.map(|case| Case { kinds: kinds_on(reference, target, &case.kinds), ..case.clone() });
    let depends_on = definition.depends_on.iter().copied().filter(|modifier| target.modifiers.contains(modifier));
    Operand {
        depends_on: depends_on.collect(),
        kinds: kinds_on(reference, target, &definition.kinds),
        cases: cases.collect(),
        ..definition.clone()
    }
}

/// A group that the target has only in part gives way to those members.
fn kinds_on(reference: &Reference, target: &Target, kinds: &[KindId]) -> Vec<KindId> {
    let has = |kind: &&KindId| target.kinds.contains(kind);
    let present = kinds.iter().filter(has).flat_map(|&kind| match &reference[kind].spelling {
        Spelling::Group(members) if !members.iter().all(|member| has(&member)) => {
            members.iter().filter(has).copied().collect()
        }
        _ => vec![kind],
    });
    present.collect()
}

fn put_into_forms(target: &mut Target) {
    let mut shapes: FxHashMap<*const Shape, Arc<Shape>> = FxHashMap::default();
    for form in &mut target.forms {
        let on_target = shapes.entry(Arc::as_ptr(&form.written)).or_insert_with(|| {
            let mut shape = Shape::clone(&form.written);
            shape.slots.iter_mut().for_each(|slot| slot.operand = target.operands[&slot.operand]);
            if shape == *form.written { form.written.clone() } else { Arc::new(shape) }
        });
        form.shape = on_target.clone();
    }
}

fn distinct_shapes(target: &Target) -> impl Iterator<Item = &Arc<Shape>> {
    let mut seen = FxHashSet::default();
    target.forms.iter().map(|form| &form.shape).filter(move |shape| seen.insert(Arc::as_ptr(shape)))
}

/// Lists the operands, tags and modifiers that a target's forms use.
pub fn collect_uses(reference: &Reference, target: &mut Target) {
    let (mut subjects, mut modifiers): (BTreeSet<_>, BTreeSet<_>) = Default::default();
    for shape in distinct_shapes(target) {
        subjects.extend(shape.subjects());
        modifiers.extend(shape.modifiers.iter().map(|used| used.modifier));
        let tags = shape.slots.iter().flat_map(|slot| &slot.tags);
        modifiers.extend(tags.flat_map(|used| &reference[used.tag].wraps));
    }
    (target.subjects, target.modifiers) = (subjects, modifiers);
}
