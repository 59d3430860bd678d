//! The project with the new target in it. It reads as a [`Reference`].

mod modifiers;
mod operands;

use super::inferred::InferredForm;
use super::sample::Sample;
use crate::asm::Judge;
use crate::asm::write::{Line, Speller};
use crate::model::{Encoding, EncodingId, Instructions, Reference, Target, TargetId};
use crate::project::Resolved;
use crate::project::resolve::uses;
use crate::text::order::Ordered;
use crate::verify::assembler::session::Session;
use crate::verify::assembler::{Answer, Assembler, why_unusable};
use crate::verify::knowledge::Knowledge;
use crate::verify::trial::{FormExample, Prober};
use anyhow::{Result, bail};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub struct Request<'a> {
    pub gpu: &'a str,
    pub like: TargetId,
    pub name: &'a str,
    /// Those that the assembler has on any GPU, if they are known.
    pub mnemonics: Option<Vec<String>>,
}

pub struct Draft<'a> {
    /// It ends in the new target, and in the definitions that were added for it.
    pub reference: Reference,
    pub id: TargetId,
    /// The target that the new one is like.
    pub like_id: TargetId,
    pub knowledge: Knowledge,
    pub gpu: Session<'a>,
    /// The like target's first GPU.
    pub like_gpu: Session<'a>,
    pub old_operands: usize,
    pub old_modifiers: usize,
    pub old_tags: usize,
}

impl std::ops::Deref for Draft<'_> {
    type Target = Reference;

    fn deref(&self) -> &Reference {
        &self.reference
    }
}

impl<'a> Draft<'a> {
    pub fn new(project: Resolved, assembler: &'a dyn Assembler, request: &Request) -> Result<Self> {
        let (mut reference, like) = (project.reference, request.like);
        let target = Target {
            name: request.name.to_owned(),
            parent: None,
            gpus: Vec::new(),
            processors: vec![request.gpu.to_owned()],
            modes: reference.mode_ids().collect(),
            forms: Default::default(),
            aliases: BTreeMap::new(),
            renamed: BTreeMap::new(),
            manual: None,
            ..reference[like].clone()
        };
        let sources = &project.content.sources;
        if let Some(reason) = why_unusable(assembler, (&reference, sources), &target.processors, &target.modes)? {
            bail!(reason);
        }
        let like_gpu = Session::new(assembler, reference[like].processors.first().map_or(request.gpu, String::as_str))?;
        let id = TargetId(reference.targets.len());
        reference.targets.push(target);
        let [old_operands, old_modifiers, old_tags] =
            [reference.operands.len(), reference.modifiers.len(), reference.tags.len()];
        let knowledge = Knowledge::new(&reference);
        let gpu = Session::new(assembler, request.gpu)?;
        Ok(Self { reference, id, like_id: like, knowledge, gpu, like_gpu, old_operands, old_modifiers, old_tags })
    }

    pub fn target(&self) -> &Target {
        &self[self.id]
    }

    pub fn target_mut(&mut self) -> &mut Target {
        &mut self.reference.targets[self.id.0]
    }

    pub fn like(&self) -> &Target {
        &self[self.like_id]
    }

    /// The other targets, from the like one outward.
    pub fn neighbours(&self) -> impl Iterator<Item = &Target> + Clone {
        let others = self.target_ids().filter(|&id| id != self.id);
        others.ordered_by_key(|id| (id.0.abs_diff(self.like_id.0), Reverse(*id))).map(|id| &self[id])
    }

    /// Gives the new target these forms, so that lines are judged by them and what they have counts as known.
    pub fn set_forms(&mut self, forms: &[InferredForm]) {
        self.target_mut().forms = forms.iter().map(|inferred| inferred.form.clone()).collect();
        (self.target_mut().subjects, self.target_mut().modifiers) = uses(self, &self.target().forms);
        self.reference.instructions = Instructions::new(&self.targets);
        let used = self[self.id].used_kinds(self);
        self.target_mut().kinds.extend(used);
        self.knowledge = Knowledge::new(self);
    }

    /// Gives the new target a directive as its nearest neighbour has it, or takes it away.
    pub fn set_directive(&mut self, name: &str, has_it: bool) {
        let Some(id) = self.find_directive(name) else { return };
        let facts = self.neighbours().find_map(|other| other.directives.get(&id).copied()).unwrap_or(self[id].usual);
        let directives = &mut self.target_mut().directives;
        directives.remove(&id);
        directives.extend(has_it.then_some((id, facts)));
    }

    pub fn encoding_named(&mut self, name: String) -> EncodingId {
        let encodings = &mut self.reference.encodings;
        EncodingId(encodings.iter().position(|encoding| encoding.name == name).unwrap_or_else(|| {
            encodings.push(Encoding { name, ..Encoding::default() });
            encodings.len() - 1
        }))
    }

    pub fn prober(&self) -> Prober<'_> {
        let speller = Speller { reference: self, target: self.id, gpu: &self.gpu.gpu };
        Prober { reference: self, speller, knowledge: &self.knowledge, session: &self.gpu }
    }

    /// The forms at these indexes that assemble as they stand, each with its index.
    pub fn examples(&self, forms: &[InferredForm], indexes: &[usize]) -> Result<Vec<FormExample>> {
        let chosen = indexes.iter().map(|&index| &forms[index].form).collect_vec();
        let examples = FormExample::among(&chosen, &self.prober().examples(&chosen)?);
        Ok(examples.into_iter().map(|example| FormExample { index: indexes[example.index], ..example }).collect())
    }

    /// The features for disassembly: some instructions exist only in a mode that a kind of operand needs.
    pub fn features(&self) -> String {
        self.features_of(self.target())
    }

    fn features_of(&self, target: &Target) -> String {
        let modes = self.kinds.iter().filter_map(|kind| kind.mode).filter(|mode| target.modes.contains(mode));
        Reference::features(self, modes.unique())
    }

    pub fn judge(&self, target: TargetId) -> Judge<'_> {
        let gpu = self[target].processors.first().unwrap_or(&self.gpu.gpu);
        Judge::new(self, target, gpu, &[]).under(&self.features())
    }

    /// The items whose line of disassembly the assembler takes for what it says.
    pub fn confirmed<T>(&self, items: Vec<T>, sample: impl Fn(&T) -> &Sample) -> Result<Vec<T>> {
        let features = self.features();
        let line = |item: &T| Line::new(sample(item).answer.printed(), &features);
        self.gpu.keep(items, line, |item, answer| confirms(answer, sample(item)))
    }

    /// The items whose line the like target's GPU does not take.
    pub fn new_since_like<T>(&self, items: Vec<T>, sample: impl Fn(&T) -> &Sample) -> Result<Vec<T>> {
        let features = self.features_of(self.like());
        let line = |item: &T| Line::new(sample(item).answer.printed(), &features);
        self.like_gpu.keep(items, line, |item, answer| !confirms(answer, sample(item)))
    }
}

fn confirms(answer: &Answer, sample: &Sample) -> bool {
    answer.printed() == sample.answer.printed() && answer.code().len() == sample.answer.code().len()
}
