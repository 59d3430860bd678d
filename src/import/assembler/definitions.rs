//! The operands, modifiers and tags that the inferred target uses and the project lacks, as content.

use super::draft::Draft;
use crate::import::keys::operand_keys;
use crate::load::At;
use crate::load::format::{self, DefinitionsFile, Table, Text};
use crate::model::*;
use crate::resolve::hashed_digits;
use itertools::Itertools;
use std::collections::BTreeMap;

/// Gives the new operands their keys.
pub fn new_definitions(draft: &mut Draft, target: &str) -> DefinitionsFile {
    let operands = name_new_operands(draft, target);
    let (reference, target) = (&draft.reference, &draft.reference[draft.id]);
    let modifiers = target.modifiers.iter().filter(|id| id.0 >= draft.known.modifiers).map(|&id| {
        let Modifier { key, name, syntax, varies, required, .. } = &reference[id];
        let modifier = format::Modifier {
            name: (name != key).then(|| name.clone()),
            syntax: patterns(syntax).into_iter().filter(|pattern| pattern.as_str() != name).collect(),
            varies: *varies,
            required: *required,
            values: values(syntax),
            ..format::Modifier::default()
        };
        (key.as_str().into(), modifier)
    });
    let tags =
        reference.tag_ids().skip(draft.known.tags).filter(|&id| target.subjects.contains(&Subject::Tag(id))).map(
            |id| {
                let Tag { page, shown, present_with, written_with, .. } = &reference[id];
                let word =
                    |condition: &Option<Condition>| condition.as_ref().map(|own| reference.condition_word(own).into());
                let tag = format::Tag {
                    name: Some(page.name.as_str().into()),
                    shown: Some(shown.clone()),
                    present_with: word(present_with),
                    written_with: word(written_with),
                    ..format::Tag::default()
                };
                (page.key.as_str().into(), tag)
            },
        );
    DefinitionsFile { operands, modifiers: modifiers.collect(), tags: tags.collect(), ..DefinitionsFile::default() }
}

fn name_new_operands(draft: &mut Draft, target: &str) -> Table<format::Operand> {
    let reference = &draft.reference;
    let used = reference[draft.id]
        .subjects
        .iter()
        .filter_map(|subject| if let Subject::Operand(id) = subject { Some(*id) } else { None });
    let new =
        used.filter(|id| id.0 >= draft.known.operands).map(|id| (id, written(reference, &reference[id]))).collect_vec();
    let known = reference.operands[..draft.known.operands]
        .iter()
        .map(|operand| (operand.page.key.as_str(), written(reference, operand)))
        .collect_vec();
    let keys = operand_keys(
        &new.iter().map(|(_, operand)| (operand, target)).collect_vec(),
        &known.iter().map(|(key, operand)| (*key, operand)).collect_vec(),
    );
    let mut operands = BTreeMap::new();
    for ((id, operand), key) in new.into_iter().zip(keys) {
        let page = &mut draft.reference.operands[id.0].page;
        (page.digits, page.key) = (hashed_digits(&key), key.clone());
        operands.insert(Text::from(key), operand);
    }
    operands.into_iter().collect()
}

fn written(reference: &Reference, operand: &Operand) -> format::Operand {
    let bits = |bits: u32| At::from(bits as u16);
    let kinds = |kinds: &[KindId]| kinds.iter().map(|&kind| reference[kind].key.as_str().into()).collect();
    let cases = operand.cases.iter().map(|case| format::Case {
        when: case.when.iter().map(|condition| reference.condition_word(condition)).join(" ").into(),
        bits: case.bits.map(bits),
        per_bit: case.per_bit.map(bits),
        halve: case.halve,
        add: case.add.map(bits),
        kinds: kinds(&case.kinds),
    });
    format::Operand {
        name: Some(operand.page.name.as_str().into()),
        role: Some(operand.role).filter(|role| *role != Role::default()),
        bits: operand.bits.iter().copied().map(bits).collect(),
        depends_on: operand.depends_on.iter().map(|&id| reference[id].key.as_str().into()).collect(),
        align: operand.align.map(bits),
        kinds: kinds(&operand.kinds),
        cases: cases.collect(),
        range: operand.range.map(At::from),
        syntax: patterns(&operand.syntax),
        example: operand.syntax.example.clone(),
        notes: operand.notes.iter().map(|&note| reference[note].key.as_str().into()).collect(),
        about: operand.about.text.as_str().into(),
        values: values(&operand.syntax),
        ..format::Operand::default()
    }
}

fn patterns(syntax: &Syntax) -> Vec<Text> {
    syntax.patterns.iter().map(|pattern| pattern.text.as_str().into()).collect()
}

fn values(syntax: &Syntax) -> Table<Text> {
    syntax.values.iter().map(|(value, about)| (value.as_str().into(), about.text.as_str().into())).collect()
}
