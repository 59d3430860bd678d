//! Lists all that the assembler did not settle, for a person to finish.

use super::counterexamples::{self, Counterexample, Gap};
use super::discover::Discoveries;
use super::doubts::Doubts;
use super::draft::Draft;
use super::inferred::{Inferred, InferredForm, Origin};
use crate::asm::printed::{Token, mnemonic_for, split_mnemonic};
use crate::model::{Condition, Form, keyword};
use crate::text::order::Ordered;
use anyhow::Result;
use itertools::Itertools;
use std::collections::BTreeSet;

pub fn doubts(draft: &Draft, found: &Discoveries, inferred: &Inferred) -> Result<Doubts> {
    let (mut doubts, forms) = (found.doubts.clone(), &inferred.forms);
    forms.iter().for_each(|form| of_form(form, &mut doubts));
    other_opcodes(draft, forms, &mut doubts)?;
    unmarked_outputs(draft, &mut doubts);
    unused_variants(draft, &mut doubts)?;
    for name in found.formless_names(inferred) {
        doubts.add_about(&name, "No operands were found, so it has no form");
    }
    let counterexamples = counterexamples::find(draft, found, forms)?.into_iter();
    let gaps = counterexamples.into_group_map_by(|counterexample| gap_words(draft, forms, counterexample));
    for (words, group) in gaps.into_iter().ordered_by(|a, b| a.0.cmp(&b.0)) {
        let mnemonics = group.iter().map(|counterexample| counterexample.sample.printed.mnemonic.to_string());
        doubts.add(format!("{words}, as in `{}`", group[0].sample.answer.printed())).extend(mnemonics);
    }
    if let crashed @ [first, ..] = &draft.gpu.crashed()[..] {
        let sentence = format!("The assembler crashed on lines that then count as refused, such as `{first}`");
        doubts.add(sentence).extend(crashed.iter().map(|line| split_mnemonic(line).0.to_owned()));
    }
    if !draft.gpu.can_disassemble {
        doubts.add("The GPU has no disassembler, so no modifier, value or form was found that no target has");
    }
    doubts.add("The assembler has no list of its aliases, so any that no rule predicts are missing");
    if !inferred.exceptions.is_empty() {
        doubts.add("It has exceptions of the like target, as the assembler takes the same; check their reasons");
    }
    Ok(doubts)
}

fn of_form(inferred: &InferredForm, doubts: &mut Doubts) {
    if let Origin::Guess(_) = inferred.origin {
        let sentence = "The assembler does not tell operands' names, roles and types; check the lines marked `# guess`";
        doubts.add_about(inferred.form.instruction(), sentence);
    }
    let unfinished = (!inferred.is_probed()).then(|| "Its facts did not come to rest".to_owned());
    for sentence in inferred.doubts.iter().chain(&inferred.contradictions).chain(&unfinished) {
        doubts.add_about(&inferred.form.mnemonic, sentence);
    }
}

/// The assembler takes a few forms that the GPU lacks, and emits another instruction's opcode for them.
fn other_opcodes(draft: &Draft, forms: &[InferredForm], doubts: &mut Doubts) -> Result<()> {
    let examples =
        draft.examples(forms, &forms.iter().positions(|inferred| inferred.origin != Origin::Like).collect_vec())?;
    let texts = draft.gpu.read_back(&examples.iter().map(|example| &example.trial.line).collect_vec())?;
    for (form, text) in examples.iter().map(|example| &example.form).zip(texts) {
        let printed = text.as_ref().and_then(|text| mnemonic_for(draft, form, text));
        if printed.is_some_and(|printed| draft.settings.instruction(printed) != form.instruction()) {
            doubts.add_about(&form.mnemonic, "It disassembles as another instruction; check that the GPU has it");
        }
    }
    Ok(())
}

/// The assembler does not show that a modifier makes an operand an output, as `glc` does in an atomic.
fn unmarked_outputs(draft: &Draft, doubts: &mut Doubts) {
    let cause = |form: &&Form| {
        form.shape.slots.iter().flat_map(|slot| &slot.tags).find_map(|used| match &draft[used.tag].written_with {
            Some(Condition::Modifier(wanted)) => Some(keyword(wanted)),
            _ => None,
        })
    };
    // A scalar instruction has one more word before those that tell its sort.
    let sort = |form: &&Form| form.mnemonic.split('_').take(2 + usize::from(form.mnemonic.starts_with("s_"))).join("_");
    for (_, forms) in draft.target().forms.iter().into_group_map_by(sort).into_iter().ordered_by(|a, b| a.0.cmp(&b.0)) {
        let Some(word) = forms.iter().find_map(cause) else { continue };
        let sentence =
            format!("It takes `{word}`, with which similar instructions write an operand; check whether it does");
        for form in forms.iter().filter(|form| cause(form).is_none() && form.shape.modifier_for(draft, word).is_some())
        {
            doubts.add_about(&form.mnemonic, &sentence);
        }
    }
}

/// A variant such as `_sdwa` can be proposed only if some target has a form of it.
fn unused_variants(draft: &Draft, doubts: &mut Doubts) -> Result<()> {
    let (instructions, used): (BTreeSet<&str>, BTreeSet<&str>) =
        draft.target().forms.iter().map(|form| (form.instruction(), form.suffix())).unzip();
    let unused = draft.settings.suffixes.iter().filter(|suffix| !used.contains(suffix.as_str()));
    let names = unused.cartesian_product(&instructions).map(|(suffix, name)| format!("{name}{suffix}"));
    let names = names.filter(|name| !draft.is_plain_suffix(draft.settings.suffix(name))).collect_vec();
    for line in draft.gpu.known_mnemonics(&names, &[])? {
        let sentence = "The assembler knows this variant, and no form of its sort was found to derive it from";
        doubts.add_about(&line.text, sentence);
    }
    Ok(())
}

fn gap_words(draft: &Draft, forms: &[InferredForm], counterexample: &Counterexample) -> String {
    let name = |slot: &usize| counterexample.form.map_or("", |form| &forms[form].form.shape.slots[*slot].name);
    match &counterexample.gap {
        Gap::Form { .. } => "A line assembles that is none of its forms".to_owned(),
        Gap::Modifier { keyword } => format!("It takes `{keyword}`, which its form lacks"),
        Gap::Value { of } => format!("It takes a value of `{of}` that the definition lacks"),
        Gap::Size { slot, .. } => format!("It takes a size of {} that its form lacks", name(slot)),
        Gap::Kind { slot, token } => {
            let what = if *token == Token::Number { "a number" } else { "a list" };
            let what = token.kind().map_or(what.to_owned(), |kind| format!("`{}`", draft[kind].name));
            format!("It takes {what} as {}, which its form lacks", name(slot))
        }
    }
}
