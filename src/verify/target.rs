//! Checks one target: its forms on each GPU, its prose and our verdicts. Then its exceptions are applied.

use super::finding::Tally;
use super::knowledge::Knowledge;
use super::lines::{Agreements, LineTest, Sampling};
use super::trial::{FormExample, Prober};
use super::{directives, exceptions, gpu, porting, prose};
use crate::asm::write::{Line, Speller};
use crate::model::{Condition, Example, Listing, Recorded, Reference, TargetId};
use crate::text::order::Order;
use crate::text::source::Sources;
use crate::verify::assembler::session::Session;
use crate::verify::assembler::{Assembler, why_unusable};
use anyhow::Result;
use indexmap::IndexMap;
use indicatif::ProgressBar;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// What all targets share.
pub struct Verifier<'a> {
    pub reference: &'a Reference,
    pub sources: &'a Sources,
    pub assembler: &'a dyn Assembler,
    pub knowledge: Knowledge,
    pub listings: Vec<Listing>,
    /// Lines of the tables of forms, which every target is tried on.
    pub shared_lines: Vec<Line>,
    pub sampling: Sampling,
    pub progress: &'a ProgressBar,
}

/// What became of one target.
#[derive(Default)]
pub struct TargetResult {
    /// Why nothing could be checked, if so.
    pub error: Option<String>,
    pub tally: Tally,
    /// For each exception, how many findings it was the first to excuse.
    pub hits: Vec<usize>,
    pub agreements: Agreements,
    pub verified: Recorded,
}

impl Verifier<'_> {
    pub fn check(&self, id: TargetId) -> Result<TargetResult> {
        let (target, project) = (&self.reference[id], (self.reference, self.sources));
        if let error @ Some(_) = why_unusable(self.assembler, project, &target.processors, &target.modes)? {
            return Ok(TargetResult { error, ..TargetResult::default() });
        }
        let mut tally = Tally::default();
        let mut examples = self.check_forms(id, &mut tally)?;
        examples.order_by_key(|example| example.form.table_line.is_none());
        prose::check(self, id, &mut tally)?;
        let agreements = self.check_lines(id, &examples, &mut tally)?;
        for (gpu, suspects) in exceptions::to_prove(target, &mut tally.findings) {
            self.on_gpu(id, &gpu, |prober| prober.mark_garbled(suspects))?;
        }
        let hits = exceptions::apply((id, target), &mut tally.findings);
        tally.merge_gpus();
        let (assembler, gpu) = (Some(self.assembler.version().to_owned()), target.processors.first().cloned());
        let verified = Recorded { assembler, gpu, examples: self.sound_examples(id, examples, &tally) };
        Ok(TargetResult { error: None, tally, hits, agreements, verified })
    }

    fn on_gpu<T>(&self, target: TargetId, gpu: &str, work: impl FnOnce(Prober) -> Result<T>) -> Result<T> {
        let (reference, session) = (self.reference, &Session::new(self.assembler, gpu)?);
        work(Prober { reference, speller: Speller { reference, target, gpu }, knowledge: &self.knowledge, session })
    }

    /// Gives the first GPU's examples.
    fn check_forms(&self, id: TargetId, tally: &mut Tally) -> Result<Vec<FormExample>> {
        let mut examples = None;
        for gpus in self.alike_gpus(id) {
            let first = self.on_gpu(id, gpus[0], gpu::check)?;
            let like_first = |gpu: &&str| self.on_gpu(id, gpu, |prober| gpu::check_like(prober, &first));
            let others: Vec<Tally> = gpus[1..].par_iter().map(like_first).collect::<Result<_>>()?;
            [first.tally].into_iter().chain(others).zip(&gpus).for_each(|(gpu_tally, gpu)| tally.add(gpu_tally, gpu));
            examples.get_or_insert(first.examples);
            self.progress.inc(gpus.len() as u64);
        }
        Ok(examples.unwrap_or_default())
    }

    /// A target's GPUs, grouped so that those in a group have the same facts.
    fn alike_gpus(&self, id: TargetId) -> Vec<Vec<&str>> {
        let conditions = self.reference.operands.iter().flat_map(|operand| &operand.cases).flat_map(|case| &case.when);
        let mut groups: IndexMap<_, Vec<&str>> = IndexMap::new();
        for gpu in &self.reference[id].processors {
            let lacking = self.reference.kind_ids().filter(|&kind| self.reference[kind].not_on.contains(gpu));
            let is_named_by_case = conditions.clone().contains(&Condition::Gpu(gpu.clone()));
            groups.entry((lacking.collect_vec(), is_named_by_case.then_some(gpu))).or_default().push(gpu);
        }
        groups.into_values().collect()
    }

    /// Tries directives, porting notes and our verdicts. The seed also picks the GPU that gets the random lines.
    fn check_lines(&self, id: TargetId, examples: &[FormExample], tally: &mut Tally) -> Result<Agreements> {
        let (gpus, mut agreements) = (&self.reference[id].processors, Agreements::default());
        let (of_tables, examples) =
            examples.split_at(examples.partition_point(|example| example.form.table_line.is_some()));
        let legal = examples.iter().map(|example| &example.trial).collect_vec();
        for (index, gpu) in gpus.iter().enumerate() {
            let gpu_tally = self.on_gpu(id, gpu, |prober| {
                let mut test = LineTest { prober, tally: Tally::default() };
                directives::check(prober, &mut test.tally)?;
                if self.reference[id].example_processors().contains(gpu) {
                    porting::check(prober, &mut test.tally)?;
                }
                test.exception_examples()?;
                if index == 0 {
                    test.rule_examples()?;
                }
                if self.sampling.lines > 0 && index as u64 == self.sampling.seed % gpus.len() as u64 {
                    agreements = test.random_lines(&legal, self.sampling)?;
                    test.compare([prober.near_rules(examples), prober.in_other_halves(examples)].concat())?;
                }
                if index == 0 && !self.shared_lines.is_empty() {
                    agreements = test.table_forms(of_tables, &self.shared_lines, self.sampling)?;
                }
                Ok(test.tally)
            })?;
            tally.add(gpu_tally, gpu);
        }
        Ok(agreements)
    }

    /// The examples of the forms that nothing is wrong with, by the fingerprints of their facts.
    fn sound_examples(&self, id: TargetId, examples: Vec<FormExample>, tally: &Tally) -> FxHashMap<u64, Arc<Example>> {
        let faulty: FxHashSet<usize> = tally.findings.iter().filter_map(|finding| finding.form).collect();
        let entry = |FormExample { index, trial, .. }| {
            let (Line { text, features }, bytes) = (trial.line, trial.answer.code().to_vec());
            (self.reference.facts(id, index).fingerprint, Arc::new(Example { text, features, bytes }))
        };
        examples.into_iter().filter(|example| !faulty.contains(&example.index)).map(entry).collect()
    }
}
