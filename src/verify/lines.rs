//! Holds our verdict against the assembler's, on lines that nobody chose.

use super::assembler::{Answer, Assembler, Machine};
use super::finding::{Fault, Finding};
use super::knowledge::Knowledge;
use super::near_misses::Sample;
use crate::line::{self, Judge, Refusal, Verdict};
use crate::model::{Claim, ClaimSort, Example, Part, Reference, TargetId};
use anyhow::Result;
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::collections::BTreeMap;

/// How many lines of each source a target gets, and which.
#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    pub lines: usize,
    pub seed: u64,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Agreement {
    pub lines: usize,
    pub agreed: usize,
}

/// How often the verdicts were the same. A line that an exception explains still counts as a disagreement,
/// unless the assembler itself marks it as invalid.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Agreements {
    pub disassembled: Agreement,
    pub near_misses: Agreement,
    pub past_ranges: Agreement,
}

/// Texts by the features that they are for.
type Lines<T = String> = BTreeMap<String, Vec<T>>;

pub struct LineTest<'a> {
    reference: &'a Reference,
    knowledge: &'a Knowledge,
    assembler: &'a Assembler,
    target: TargetId,
    gpu: &'a str,
    findings: Vec<Finding>,
}

impl<'a> LineTest<'a> {
    /// `examples` are legal lines, which the others are made from. The seed also picks the GPU for those.
    pub fn on_target(
        reference: &'a Reference,
        knowledge: &'a Knowledge,
        assembler: &'a Assembler,
        target: TargetId,
        examples: &[&Example],
        sampling: Sampling,
    ) -> Result<(Agreements, Vec<Finding>)> {
        let (mut agreements, mut findings) = (Agreements::default(), Vec::new());
        let processors = &reference[target].processors;
        for (index, gpu) in processors.iter().enumerate() {
            let mut test = Self { reference, knowledge, assembler, target, gpu, findings: Vec::new() };
            test.exception_examples(index == 0)?;
            if index == 0 {
                test.rule_examples()?;
            }
            if sampling.lines > 0 && index as u64 == sampling.seed % processors.len() as u64 {
                agreements = test.random_lines(examples, sampling)?;
            }
            findings.extend(test.findings.into_iter().map(|finding| Finding { gpus: vec![gpu.clone()], ..finding }));
        }
        Ok((agreements, findings))
    }

    fn random_lines(&mut self, examples: &[&Example], sampling: Sampling) -> Result<Agreements> {
        let mut random = Rng::with_seed(sampling.seed.wrapping_add(self.target.0 as u64).wrapping_mul(0x9e37_79b9));
        let by_features = examples.iter().map(|example| (example.features.clone(), example.text.clone()));
        self.compare(&grouped(by_features))?;
        let drawn =
            |random: &mut Rng| (0..sampling.lines).filter_map(|_| random.choice(examples).copied()).collect_vec();
        let disassembled = self.disassembled(&drawn(&mut random), &mut random)?;
        let near_misses = self.changed(&drawn(&mut random), |sample| vec![sample.near_miss(&mut random)]);
        let mut seen = FxHashSet::default();
        let past_ranges = self.changed(examples, |sample| {
            let encoding = sample.judge.form(sample.halves[0].form).encoding;
            sample.past_ranges(|ranged| seen.insert((encoding, ranged)))
        });
        Ok(Agreements {
            disassembled: self.compare(&disassembled)?,
            near_misses: self.compare(&near_misses)?,
            past_ranges: self.compare(&past_ranges)?,
        })
    }

    /// These show that an exception is needed, whatever the seed.
    fn exception_examples(&mut self, is_first_gpu: bool) -> Result<Agreement> {
        let exceptions = self.reference[self.target].exceptions.iter();
        let exceptions = exceptions.filter(|own| own.gpus.first().map_or(is_first_gpu, |gpu| gpu == self.gpu));
        self.compare(&grouped(exceptions.filter_map(|own| Some((String::new(), own.example.clone()?)))))
    }

    fn rule_examples(&mut self) -> Result<()> {
        let reference = self.reference;
        for id in reference.rule_ids().filter(|&id| reference[id].examples.target == Some(self.target)) {
            let (rule, examples) = (&reference[id], &reference[id].examples);
            let features = examples.modes.iter().map(|&mode| &reference[mode].features).join(",");
            let judge = self.judge(&features);
            let answers = self.assembler.assemble(self.machine(&features), &[&examples.passes, &examples.fails])?;
            for ((text, must_pass), answer) in
                [(&examples.passes, true), (&examples.fails, false)].into_iter().zip(answers)
            {
                let (is_as_said, ours) = match judge.judge(text) {
                    Verdict::Illegal(refusal) => (
                        !must_pass && matches!(refusal.fault, line::Fault::Rule(own) if own == id),
                        judge.why(&refusal),
                    ),
                    verdict => (must_pass && matches!(verdict, Verdict::Legal(_)), "it breaks no rule".to_owned()),
                };
                let finding = |words: String| Finding {
                    line: text.clone(),
                    features: features.clone(),
                    words,
                    ..Finding::new(
                        Fault::Example,
                        ClaimSort::Rule.about([Part::Text(rule.key.clone())]),
                        mnemonic_of(text),
                        rule.span,
                    )
                };
                if !is_as_said {
                    self.findings.push(finding(ours));
                } else if answer.bytes().is_some() != must_pass {
                    self.findings.push(finding(answer.words()));
                }
            }
        }
        Ok(())
    }

    fn machine<'m>(&'m self, features: &'m str) -> Machine<'m> {
        Machine { gpu: self.gpu, features }
    }

    fn judge(&self, features: &str) -> Judge<'a> {
        Judge::with_features(self.reference, self.target, self.gpu, features)
    }

    /// What the examples' machine code disassembles as with one to three bits flipped, if that assembles back.
    fn disassembled(&self, examples: &[&Example], random: &mut Rng) -> Result<Lines> {
        let mut lines = Lines::new();
        if !self.assembler.can_disassemble(self.gpu)? {
            return Ok(lines);
        }
        let modes = &self.reference[self.target].modes;
        let codes = grouped(examples.iter().filter(|example| !example.bytes.is_empty()).map(|example| {
            let mut code = example.bytes.clone();
            for _ in 0..random.u8(1..=3) {
                code[random.usize(..example.bytes.len())] ^= 1 << random.u8(..8);
            }
            // In case a flipped bit asks for a literal.
            code.extend([random.u8(..), random.u8(..), 0, 0]);
            let mode = random.choice(modes).filter(|_| random.u8(..4) == 0);
            (mode.map_or(&example.features, |&mode| &self.reference[mode].features).clone(), code)
        }));
        for (features, codes) in codes {
            let starts: FxHashSet<&[u8]> =
                codes.iter().flat_map(|code| (1..=code.len()).map(|end| &code[..end])).collect();
            let mut decoded = self.assembler.disassemble(self.machine(&features), &codes)?;
            decoded.retain(|answer| answer.bytes().is_some_and(|bytes| starts.contains(bytes)));
            let again =
                self.assembler.assemble(self.machine(&features), &decoded.iter().map(Answer::printed).collect_vec())?;
            let stable = decoded.iter().zip(again).filter(|(first, again)| first.bytes() == again.bytes());
            lines.insert(features, stable.map(|(answer, _)| answer.printed().to_owned()).unique().collect());
        }
        Ok(lines)
    }

    /// What `change` makes of each example that we judge legal.
    fn changed(&self, examples: &[&Example], mut change: impl FnMut(&Sample) -> Vec<String>) -> Lines {
        let all = grouped(examples.iter().map(|example| (example.features.clone(), &example.text)));
        let changed = all.into_iter().map(|(features, texts)| {
            let judge = self.judge(&features);
            let lines = texts.into_iter().flat_map(|text| match judge.judge(text) {
                Verdict::Legal(halves) => {
                    change(&Sample { judge: &judge, knowledge: self.knowledge, text, halves: &halves })
                }
                _ => Vec::new(),
            });
            let lines = lines.unique().collect();
            (features, lines)
        });
        changed.collect()
    }

    /// A line that we do not judge is left out.
    fn compare(&mut self, lines: &Lines) -> Result<Agreement> {
        let mut agreement = Agreement::default();
        for (features, texts) in lines {
            let judge = self.judge(features);
            let answers =
                self.assembler.assemble(self.machine(features), &texts.iter().map(String::as_str).collect_vec())?;
            for (text, answer) in texts.iter().zip(answers) {
                let verdict = judge.judge(text);
                let finding = disagreement(&judge, text, &verdict, &answer);
                if !matches!(verdict, Verdict::NotJudged(_)) {
                    agreement.lines += 1;
                    agreement.agreed += usize::from(finding.is_none() || answer.is_marked_invalid());
                }
                self.findings.extend(finding.map(|own| Finding {
                    line: text.clone(),
                    features: features.clone(),
                    ..own
                }));
            }
        }
        Ok(agreement)
    }
}

fn grouped<T>(pairs: impl Iterator<Item = (String, T)>) -> Lines<T> {
    pairs.into_group_map().into_iter().collect()
}

fn mnemonic_of(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or(text)
}

fn disagreement(judge: &Judge, text: &str, verdict: &Verdict, answer: &Answer) -> Option<Finding> {
    let finding = |fault, claim: Claim, form: Option<usize>, words: String| {
        let form = form.map(|index| judge.form(index));
        let mnemonic = form.map_or(mnemonic_of(text), |form| &form.mnemonic);
        Some(Finding { words, ..Finding::new(fault, claim, mnemonic, form.map(|form| form.span)) })
    };
    match (verdict, answer) {
        (Verdict::Legal(halves), Answer::Refused(_) | Answer::Crashed) => {
            let claim = if answer.rejects_mnemonic() {
                ClaimSort::Mnemonic.into()
            } else {
                ClaimSort::Refusal.about([Part::Text(answer.words())])
            };
            let fault = if *answer == Answer::Crashed { Fault::Crash } else { Fault::Refused };
            finding(fault, claim, Some(halves[0].form), answer.words())
        }
        (Verdict::Illegal(refusal), Answer::Accepted { .. }) => {
            let missing = |refusal: &Refusal| {
                let words = format!("{}; but by the definitions, {}", answer.words(), judge.why(refusal));
                finding(Fault::Missing, judge.claim(refusal), refusal.form, words)
            };
            // The printed mnemonic tells which form the assembler chose, and so which claim is at stake.
            let as_printed = text.replacen(mnemonic_of(text), mnemonic_of(answer.printed()), 1);
            match judge.judge(&as_printed) {
                Verdict::Illegal(nearer) if nearer.form.is_some() => missing(&nearer),
                _ => missing(refusal),
            }
        }
        _ => None,
    }
}
