//! The operands, modifiers and tags that the inferred target uses and the project lacks.

use crate::import::assembler::draft::Draft;
use crate::import::keys::operand_keys;
use crate::import::unresolve;
use crate::model::{FactsReader, Form, OperandId, Shape, Subject, Target};
use crate::project::load::format::{self, DefinitionsFile, Table, Text};
use crate::project::resolve::{hashed_digits, operand_on};
use crate::text::order::Ordered;
use itertools::Itertools;
use std::collections::{BTreeMap, BTreeSet};

/// The definitions that the target's lines name.
pub fn named_subjects(target: &Target) -> BTreeSet<Subject> {
    target.forms.iter().flat_map(|form| form.written.subjects()).collect()
}

/// Decides which kinds the target has and which definitions its lines name, and gives those that are new.
pub fn add_new(draft: &mut Draft) -> DefinitionsFile {
    let (reference, used) = (&draft.reference, draft.reference[draft.id].used_kinds(&draft.reference));
    let kinds = reference.kind_ids().filter(|kind| !reference[*kind].is_restricted || used.contains(kind)).collect();
    let target = draft.target_mut();
    target.kinds = kinds;
    target.align.retain(|kind, _| used.contains(kind));
    let definitions = definitions_by_operand(draft);
    name_in_lines(draft, &definitions);
    let operands = give_keys(draft);
    let (reference, target) = (&draft.reference, draft.target());
    let modifiers = target.modifiers.iter().filter(|id| id.0 >= draft.old_modifiers).map(|&id| &reference[id]);
    let modifiers = modifiers.map(|modifier| (modifier.key.as_str().into(), unresolve::modifier(modifier))).collect();
    let tags = reference.tag_ids().skip(draft.old_tags).filter(|&id| target.subjects.contains(&Subject::Tag(id)));
    let tags = tags.map(|id| (reference[id].page.key.as_str().into(), unresolve::tag(reference, &reference[id])));
    DefinitionsFile { operands, modifiers, tags: tags.collect(), ..DefinitionsFile::default() }
}

/// For each operand of the target, the definitions that resolve to it on this target, best first.
fn definitions_by_operand(draft: &mut Draft) -> BTreeMap<OperandId, Vec<OperandId>> {
    let (reference, target, like) = (&draft.reference, draft.target(), draft.like());
    // A target's copy of a definition has the same key and a later id, so the first with each key is the original.
    let old = reference.operand_ids().take(draft.old_operands).unique_by(|&id| &reference[id].page.key);
    let old = old.ordered_by_key(|id| (!like.operands.contains_key(id), reference[*id].listed_kinds().count()));
    let views = old.map(|id| (id, operand_on(reference, target, id))).collect_vec();
    let mut facts = FactsReader::new(reference, draft.id);
    let used = target.forms.iter().flat_map(|form| &form.shape.slots).map(|slot| slot.operand).unique();
    let matching = |operand| {
        views.iter().filter(|(_, view)| facts.have_same_page(view, &reference[operand])).map(|(id, _)| *id).collect()
    };
    let mut definitions: BTreeMap<OperandId, Vec<OperandId>> = used.clone().zip(used.map(matching)).collect();
    // An operand that no definition gives here needs one of its own, even if another target has it.
    for (&id, matching) in definitions.iter_mut().filter(|(_, matching)| matching.is_empty()) {
        matching.push(OperandId(draft.reference.operands.len()));
        draft.reference.operands.push(draft.reference[id].clone());
    }
    definitions
}

/// A form that the like target's line gives as it is keeps that line.
fn name_in_lines(draft: &mut Draft, definitions: &BTreeMap<OperandId, Vec<OperandId>>) {
    let forms = draft.target().forms.iter().map(|form| {
        let on_like = draft.like().form(form.encoding, &form.mnemonic);
        let mut written = Shape::clone(&form.shape);
        for (index, slot) in written.slots.iter_mut().enumerate() {
            let matching = &definitions[&slot.operand];
            let named = on_like.and_then(|like_form| Some(like_form.written.slots.get(index)?.operand));
            slot.operand = named.filter(|operand| matching.contains(operand)).unwrap_or(matching[0]);
        }
        Form { written: written.into(), ..form.clone() }
    });
    draft.target_mut().forms = forms.collect();
}

fn give_keys(Draft { reference, id, old_operands, .. }: &mut Draft) -> Table<format::Operand> {
    let (target, used) = (&reference[*id], named_subjects(&reference[*id]));
    let new = reference.operand_ids().skip(*old_operands).filter(|&id| used.contains(&Subject::Operand(id)));
    let new = new.map(|id| (id, unresolve::operand(reference, &reference[id]))).collect_vec();
    let old = reference.operands[..*old_operands].iter();
    let old = old.map(|operand| (operand.page.key.as_str(), unresolve::operand(reference, operand))).collect_vec();
    let keys = operand_keys(&new.iter().map(|(_, operand)| (operand, target.name.as_str())).collect_vec(), &old);
    let mut operands = BTreeMap::new();
    for ((id, operand), key) in new.into_iter().zip(keys) {
        let page = &mut reference.operands[id.0].page;
        (page.digits, page.key) = (hashed_digits(&key), key.clone());
        operands.insert(Text::from(key), operand);
    }
    operands.into_iter().collect()
}
