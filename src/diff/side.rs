//! A target as one side of a comparison: its facts, and the means to write and judge its lines.

use super::breaks::Tried;
use super::change::{Change, SlotChange};
use crate::asm::write::{Choice, ExampleAttempt, FormWriter, Line, ModifierTable, Speller};
use crate::asm::{Judge, Verdict};
use crate::model::{
    FormFacts, InstructionId, Memo, Mnemonic, NumberFormat, OperandFact, Reference, RuleId, SharedShape, Target,
    TargetId,
};
use crate::text::order::Ordered;
use itertools::Itertools;
use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Clone)]
pub struct Side<'a> {
    pub reference: &'a Reference,
    pub id: TargetId,
    pub target: &'a Target,
    /// The one that lines are judged for.
    pub gpu: &'a str,
    /// The same, unless the whole target was asked for.
    named: Option<&'a str>,
    /// One for each form.
    pub facts: Arc<[&'a FormFacts]>,
    /// For each form, its plainest legal line.
    examples: Arc<[OnceLock<Option<Box<Choice>>>]>,
    modifiers: Arc<OnceLock<ModifierTable>>,
    judge: Judge<'a>,
    /// Whether a line is legal as a form, by the line's hash. The same ones are written for each new target.
    legal: Arc<Memo<(usize, u64), bool>>,
    pub(super) known_changes: KnownChanges,
    pub(super) tried: Arc<Memo<Trial, Arc<Mutex<Tried>>>>,
}

/// A form, a change to it, and the slot that has the change.
type Trial = (usize, Change, Option<usize>);

pub type KnownChanges = Arc<Memo<[FormIdentity; 2], Arc<[SlotChange]>>>;

/// A form's facts, with the shape and the rules that have the names for them.
pub type FormIdentity = ((u64, u64, u64), SharedShape, Vec<RuleId>);

/// A mnemonic, with the indexes of its forms on one side.
#[derive(Debug, Clone, Copy)]
pub struct MnemonicForms<'a> {
    pub mnemonic: &'a Mnemonic,
    pub forms: &'a [usize],
}

impl<'a> Side<'a> {
    pub fn new(reference: &'a Reference, id: TargetId) -> Self {
        Self::for_gpu(reference, id, "")
    }

    /// For that GPU of the target, or else for its first.
    pub fn for_gpu(reference: &'a Reference, id: TargetId, gpu: &str) -> Self {
        let judge = Judge::new(reference, id, reference[id].gpu_named(gpu), &[]);
        Self { named: reference[id].gpu_within(gpu), ..Self::sharing(judge, Arc::default()) }
    }

    /// For the sides of one project, so that each distinct pair of forms is compared once for all of them.
    pub fn sharing(judge: Judge<'a>, known_changes: KnownChanges) -> Self {
        let Judge { reference, target: id, gpu, .. } = judge;
        let (target, facts, named) = (&reference[id], reference.all_facts(id).collect(), None);
        let examples = vec![OnceLock::new(); target.forms.len()].into();
        Self {
            reference,
            id,
            target,
            gpu,
            named,
            facts,
            examples,
            modifiers: Arc::default(),
            judge,
            legal: Arc::default(),
            known_changes,
            tried: Arc::default(),
        }
    }

    /// A copy that takes the changes and lines that it tries with it when it is dropped.
    pub(super) fn with_nothing_tried(&self) -> Self {
        Self { known_changes: Arc::default(), tried: Arc::default(), ..self.clone() }
    }

    /// Whether an id means the same on both sides, as it does not between two revisions.
    pub fn is_same_project(&self, other: &Side) -> bool {
        std::ptr::eq(self.reference, other.reference)
    }

    /// The target's name, or the generic name that was asked for.
    pub fn name(&self) -> &'a str {
        self.target.name_for(self.named)
    }

    /// Whether the GPU that was asked for lacks a mnemonic of its target.
    pub fn lacks(&self, entry: &MnemonicForms) -> bool {
        self.target.lacks(self.named, entry.forms)
    }

    /// The instruction that a name without a suffix assembles as.
    pub fn assembles_as(&self, name: &str) -> Option<&'a str> {
        self.reference.instructions.assembles_as(self.id, name)
    }

    /// The forms of the instruction that a name assembles as.
    pub fn forms(&self, name: &str) -> &'a [usize] {
        self.reference.instructions.forms(self.id, name)
    }

    /// Of the instruction that a name assembles as.
    pub fn instruction_id(&self, name: &str) -> Option<InstructionId> {
        self.reference.instructions.id_as_written(self.id, name)
    }

    /// An instruction's, whatever its name is here.
    pub fn mnemonics_for(&self, id: InstructionId) -> Vec<MnemonicForms<'a>> {
        self.mnemonics_of(self.reference.instructions.forms_by_id(self.id, id)).collect()
    }

    /// The summary and the formula of an instruction.
    pub fn description(&self, name: &str) -> [&'a str; 2] {
        self.reference.descriptions.of(self.id, name).map_or([""; 2], |found| [&found.summary, &found.formula])
    }

    /// The type tags of some forms, each with its slot.
    pub fn types(&self, forms: &[usize]) -> Vec<(usize, &'a OperandFact)> {
        let slots = forms.iter().flat_map(|&form| self.facts[form].shape.slots.iter().enumerate());
        let tags = slots.flat_map(|(index, slot)| slot.tags.iter().map(move |tag| (index, tag)));
        tags.filter(|(_, tag)| matches!(tag, OperandFact::Type(_))).collect()
    }

    pub fn number_formats(&self, forms: &[usize]) -> Vec<NumberFormat> {
        let forms = forms.iter().map(|&form| &self.target.forms[form]);
        forms.flat_map(|form| form.shape.slots.iter().map(|slot| form.number_format(self.reference, slot))).collect()
    }

    /// The forms of each instruction.
    pub fn instructions(&self) -> impl Iterator<Item = &'a [usize]> + use<'a> {
        let (all, forms) = (self.reference.instructions.all_forms(self.id), &self.target.forms);
        all.chunk_by(|&a, &b| forms[a].instruction() == forms[b].instruction())
    }

    /// Those of some forms from the index, which keeps a mnemonic's together.
    pub fn mnemonics_of(&self, indexes: &'a [usize]) -> impl Iterator<Item = MnemonicForms<'a>> + use<'a> {
        let all = &self.target.forms;
        let chunks = indexes.chunk_by(|&a, &b| all[a].mnemonic == all[b].mnemonic);
        chunks.map(|forms| MnemonicForms { mnemonic: &all[forms[0]].mnemonic, forms })
    }

    /// In alphabetical order.
    pub fn mnemonics(&self) -> impl Iterator<Item = MnemonicForms<'a>> + use<'a> {
        self.mnemonics_of(self.reference.instructions.all_forms(self.id)).ordered_by_key(|entry| entry.mnemonic)
    }

    /// The mnemonic's own, or the one that its encoding implies.
    pub fn full_suffix(&self, entry: MnemonicForms) -> &'a str {
        self.target.forms[entry.forms[0]].full_suffix(self.reference)
    }

    /// Every way to name a mnemonic: by its instruction or an alias, with or without the suffix.
    pub fn spellings(&self, entry: MnemonicForms) -> Vec<String> {
        let (instruction, suffix) = (entry.mnemonic.instruction(), self.full_suffix(entry));
        let tied = self.reference.instructions.names[instruction].iter().map(String::as_str);
        let names = tied.filter(|name| self.assembles_as(name) == Some(instruction)).chain([instruction]);
        names.flat_map(|name| [name.to_owned(), [name, suffix].concat()]).collect()
    }

    /// Equal for mnemonics whose forms have the same facts.
    pub fn syntaxes(&self, entry: MnemonicForms) -> Vec<(u64, u64, u64)> {
        entry.forms.iter().map(|&index| self.facts[index].syntax_and_rules()).sorted().collect()
    }

    pub fn identity(&self, form: usize) -> FormIdentity {
        let facts = self.facts[form];
        (
            facts.syntax_and_rules(),
            self.target.forms[form].shape.clone(),
            facts.rules.iter().map(|rule| rule.id).collect(),
        )
    }

    /// What tells a form from the others of its mnemonic: its signature or, if it has none, its encoding.
    pub fn encoding(&self, form: usize) -> &'a str {
        let form = &self.target.forms[form];
        form.table_line.as_ref().map_or(&self.reference[form.encoding].name, |line| &line.signature)
    }

    pub fn writer(&self, form: usize) -> FormWriter<'_> {
        let speller = Speller { reference: self.reference, target: self.id, gpu: self.gpu };
        let modifiers = self.modifiers.get_or_init(|| ModifierTable::of_forms(self.reference, []));
        FormWriter { speller, modifiers, form: &self.target.forms[form] }
    }

    pub fn example(&self, form: usize) -> Option<&Choice> {
        let find = || {
            let writer = self.writer(form);
            let mut choices = ExampleAttempt::ALL.into_iter().flat_map(|attempt| writer.examples(attempt));
            choices.find(|choice| self.legal_line(form, choice).is_some()).map(Box::new)
        };
        self.examples[form].get_or_init(find).as_deref()
    }

    /// The choice's line, if it is legal as that form.
    pub fn legal_line(&self, form: usize, choice: &Choice) -> Option<Line> {
        let writer = self.writer(form);
        let line = writer.speller.spell(writer.form, choice)?.line;
        let is_legal = || match self.judge(&line.features).judge(&line.text) {
            Verdict::Legal(halves) => halves.iter().any(|half| half.form == form),
            _ => false,
        };
        let hash = xxh3_64_with_seed(line.text.as_bytes(), xxh3_64(line.features.as_bytes()));
        self.legal.get_or(&(form, hash), is_legal).then_some(line)
    }

    pub fn judge(&self, features: &str) -> Cow<'_, Judge<'a>> {
        if features.is_empty() { Cow::Borrowed(&self.judge) } else { Cow::Owned(self.judge.under(features)) }
    }
}
