//! Holds our verdict against the assembler's: on the examples of rules and exceptions, and on generated lines.

use super::finding::{Disagreement, Finding, Tally};
use super::garbling::smaller_numbers;
use super::trial::{Prober, Trial};
use crate::asm::printed::{split_mnemonic, with_term_replaced};
use crate::asm::write::Line;
use crate::asm::write::near_misses::{LegalLine, Ranged};
use crate::asm::{Fault, Judge, Refusal, Verdict};
use crate::model::{Claim, ClaimSort, Exception, Part, RuleId};
use crate::text::order::Ordered;
use crate::verify::assembler::{Answer, Code};
use anyhow::Result;
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

/// How many lines of each source a target gets, and which.
#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    pub lines: usize,
    pub seed: u64,
}

impl Sampling {
    pub const USUAL_LINES: u32 = 4000;
}

/// How often the verdicts were the same. A line that an exception explains still counts as a disagreement,
/// unless the assembler itself marks it as invalid.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Agreement {
    pub lines: usize,
    pub agreed: usize,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Agreements {
    pub disassembled: Agreement,
    pub near_misses: Agreement,
    pub past_ranges: Agreement,
}

/// The comparisons on one GPU.
pub struct LineTest<'a> {
    pub prober: Prober<'a>,
    pub tally: Tally,
}

impl LineTest<'_> {
    /// These show that an exception is needed, whatever the seed.
    pub fn exception_examples(&mut self) -> Result<()> {
        let (target, gpu) = (self.prober.target(), self.prober.speller.gpu);
        let is_first_gpu = |Exception { gpus, .. }: &&Exception| {
            target.processors.iter().find(|gpu| gpus.is_empty() || gpus.contains(gpu)).is_some_and(|first| first == gpu)
        };
        let is_here =
            |exception: &&Exception| exception.example_target.is_none_or(|id| id == self.prober.speller.target);
        let shown = target.exceptions().filter(is_first_gpu).filter(is_here);
        let (shown, lines): (Vec<_>, Vec<_>) =
            shown.filter_map(|exception| Some((exception, Line::new(exception.example.as_ref()?, "")))).unzip();
        for (exception, answer) in shown.into_iter().zip(self.prober.session.ask(&lines)?) {
            let is_untrue = exception.quirk.is_about_manual() && exception.quirk.is_taken() != answer.is_accepted();
            self.tally.findings.extend(is_untrue.then(|| super::exceptions::unneeded(exception)));
        }
        self.compare(lines).map(drop)
    }

    pub fn rule_examples(&mut self) -> Result<()> {
        let Prober { reference, speller, session, .. } = self.prober;
        let lines_of = |id: RuleId| {
            let examples = &reference[id].examples;
            let features = reference.features(examples.modes.iter().copied());
            [&examples.passes, &examples.fails].map(|text| Line::new(text, &features)).to_vec()
        };
        let (rules, mut others): (Vec<_>, Vec<_>) =
            reference.rule_ids().partition(|&id| reference[id].examples.target == Some(speller.target));
        let lines = rules.iter().copied().map(lines_of).collect_vec();
        for (id, answers, lines) in itertools::izip!(rules, session.ask_rows(&lines)?, lines) {
            let (rule, judge) = (&reference[id], self.prober.judge().under(&lines[0].features));
            for (line, answer, must_pass) in itertools::izip!(lines, answers, [true, false]) {
                let by_assembler = (answer.is_accepted() != must_pass).then(|| answer.words());
                let Some(words) = rule_example_fault(&judge, id, &line.text, must_pass).or(by_assembler) else {
                    continue;
                };
                let claim = ClaimSort::Rule.about([Part::Text(rule.key.clone())]);
                let finding = Finding::of_line(Disagreement::Example, claim, &line, Some(rule.span));
                self.tally.findings.push(Finding { is_taken: answer.is_accepted(), ..finding.saying(words) });
            }
        }
        // On other targets, the same lines show a rule that is missing there, or needless.
        others.retain(|&id| reference[id].examples.modes.iter().all(|mode| self.prober.target().modes.contains(mode)));
        self.compare(others.into_iter().flat_map(lines_of).filter(|line| !line.text.is_empty()).collect()).map(drop)
    }

    /// `examples` are legal lines, which the others are made from.
    pub fn random_lines(&mut self, examples: &[&Trial], sampling: Sampling) -> Result<Agreements> {
        let target = self.prober.speller.target.0 as u64;
        let mut random = Rng::with_seed(sampling.seed.wrapping_add(target).wrapping_mul(0x9e37_79b9));
        self.compare(examples.iter().map(|example| example.line.clone()).collect())?;
        let drawn =
            |random: &mut Rng| (0..sampling.lines).filter_map(|_| random.choice(examples).copied()).collect_vec();
        let disassembled = self.disassembled(&drawn(&mut random), &mut random)?;
        let near_misses = self.changed(&drawn(&mut random), |line| vec![line.near_miss(&mut random)]);
        let mut seen = FxHashSet::default();
        let past_ranges = self.changed(examples, |line| {
            // A rule may refuse a modifier's value on the first form, and so hide that others take it.
            let form = line.judge.form(line.halves[0].form);
            line.past_ranges(|ranged| {
                let others = matches!(ranged, Ranged::Modifier(_)).then(|| form.shape.modifiers.clone());
                seen.insert((form.encoding, ranged, others))
            })
        });
        self.ranges_fit_their_fields(examples)?;
        Ok(Agreements {
            disassembled: self.compare(disassembled)?,
            near_misses: self.compare(near_misses)?,
            past_ranges: self.compare(past_ranges)?,
        })
    }

    /// The assembler may take a number that its field cannot hold, so that a range is too wide although it assembles.
    fn ranges_fit_their_fields(&mut self, examples: &[&Trial]) -> Result<()> {
        let (mut seen, mut ends, mut rows) = (FxHashSet::default(), Vec::new(), Vec::new());
        self.each_legal(examples, |legal, features| {
            let encoding = legal.judge.form(legal.halves[0].form).encoding;
            for end in legal.range_ends(|ranged| seen.insert((encoding, ranged))) {
                let smaller = smaller_numbers(&end.value).into_iter();
                let twins = smaller.filter_map(|value| with_term_replaced(&end.line, &end.value, &value));
                let row =
                    [end.line.clone()].into_iter().chain(twins).map(|text| Line::new(text, features)).collect_vec();
                if row.len() > 1 {
                    rows.push(row);
                    ends.push(end);
                }
            }
        });
        let forms = &self.prober.target().forms;
        for (end, answers, row) in itertools::izip!(ends, self.prober.session.ask_rows(&rows)?, rows) {
            let has_same_code = |twin: &usize| answers[0].is_accepted() && answers[*twin].bytes() == answers[0].bytes();
            let Some(twin) = (1..row.len()).find(has_same_code) else { continue };
            let claim = ClaimSort::Value.about([end.value.replace(' ', ""), end.name].map(Part::Text));
            let finding = Finding::new(Disagreement::Refused, claim, &forms[end.form].mnemonic, forms[end.form].span);
            let words = format!("it has the machine code of `{}`", row[twin].text);
            self.tally.findings.push(Finding { line: row[0].clone(), ..finding.saying(words) });
        }
        Ok(())
    }

    /// What the examples' machine code disassembles as with one to three bits flipped, if that assembles back.
    fn disassembled(&self, examples: &[&Trial], random: &mut Rng) -> Result<Vec<Line>> {
        let Prober { reference, speller, session, .. } = self.prober;
        let codes =
            examples.iter().filter(|example| session.can_disassemble && example.answer.is_accepted()).map(|example| {
                let code = with_flipped_bits(example.answer.code(), random);
                let mode = random.choice(&reference[speller.target].modes).filter(|_| random.u8(..4) == 0);
                (mode.map_or(&example.line.features, |&mode| &reference[mode].features), code)
            });
        let mut lines = Vec::new();
        for (features, codes) in codes.into_group_map().into_iter().ordered() {
            let starts: FxHashSet<&[u8]> =
                codes.iter().flat_map(|code| (1..=code.len()).map(|end| &code[..end])).collect();
            let mut decoded = session.disassemble(features, &codes)?;
            decoded.retain(|answer| !answer.has_remark() && answer.bytes().is_some_and(|bytes| starts.contains(bytes)));
            let line = |answer: &Answer| Line::new(answer.printed(), features);
            let confirmed = session.keep(decoded, line, |first, again| first.bytes() == again.bytes())?;
            lines.extend(confirmed.iter().map(line).unique());
        }
        Ok(lines)
    }

    /// What `change` makes of each example that we judge legal.
    fn changed(&self, examples: &[&Trial], mut change: impl FnMut(&LegalLine) -> Vec<String>) -> Vec<Line> {
        let mut lines = Vec::new();
        self.each_legal(examples, |legal, features| {
            lines.extend(change(legal).into_iter().map(|text| Line::new(text, features)));
        });
        lines.into_iter().unique().collect()
    }

    /// Visits each example that we judge legal, with its features.
    fn each_legal(&self, examples: &[&Trial], mut visit: impl FnMut(&LegalLine, &str)) {
        let (judge, modifiers) = (self.prober.judge(), &self.prober.knowledge.modifiers);
        for Line { text, features } in
            examples.iter().map(|example| &example.line).ordered_by_key(|line| &line.features)
        {
            let judge = &judge.under(features);
            if let Verdict::Legal(halves) = judge.judge(text) {
                visit(&LegalLine { judge, modifiers, text, halves: &halves }, features);
            }
        }
    }

    /// A line that we do not judge is left out.
    pub fn compare(&mut self, lines: Vec<Line>) -> Result<Agreement> {
        let (judge, mut agreement) = (self.prober.judge(), Agreement::default());
        for (line, answer) in
            lines.iter().zip(self.prober.session.ask(&lines)?).ordered_by_key(|(line, _)| &line.features)
        {
            let judge = judge.under(&line.features);
            let verdict = judge.judge(&line.text);
            let finding = disagreement(&judge, &line.text, &verdict, &answer);
            if !matches!(verdict, Verdict::Unjudged(_)) {
                agreement.lines += 1;
                agreement.agreed += usize::from(finding.is_none() || answer.is_marked_invalid());
            }
            self.tally.findings.extend(finding.map(|finding| Finding { line: line.clone(), ..finding }));
        }
        Ok(agreement)
    }
}

fn with_flipped_bits(bytes: &[u8], random: &mut Rng) -> Code {
    let mut code = bytes.to_vec();
    for _ in 0..random.u8(1..=3) {
        code[random.usize(..bytes.len())] ^= 1 << random.u8(..8);
    }
    // In case a flipped bit asks for a literal.
    code.extend([random.u8(..), random.u8(..), 0, 0]);
    code
}

/// Our verdict in words, if it is not what the rule says of its example.
fn rule_example_fault(judge: &Judge, rule: RuleId, text: &str, must_pass: bool) -> Option<String> {
    match judge.judge(text) {
        Verdict::Legal(_) if must_pass => None,
        Verdict::Illegal(Refusal { fault: Fault::Rule(broken), .. }) if !must_pass && broken == rule => None,
        Verdict::Illegal(refusal) => Some(judge.why(&refusal)),
        _ => Some("it breaks no rule".to_owned()),
    }
}

fn disagreement(judge: &Judge, text: &str, verdict: &Verdict, answer: &Answer) -> Option<Finding> {
    let (mnemonic, rest) = split_mnemonic(text);
    let finding = |fault, claim: Claim, form: Option<usize>| {
        let form = form.map(|index| judge.form(index));
        Finding::new(fault, claim, form.map_or(mnemonic, |form| &form.mnemonic), form.map(|form| form.span))
    };
    match verdict {
        Verdict::Legal(halves) if !answer.is_accepted() => {
            let by_message = ClaimSort::Refusal.about([Part::Text(answer.words())]);
            let claim = if answer.rejects_mnemonic() { ClaimSort::Mnemonic.into() } else { by_message };
            let fault = if *answer == Answer::Crashed { Disagreement::Crash } else { Disagreement::Refused };
            Some(finding(fault, claim, Some(halves[0].form)).saying(answer.words()))
        }
        Verdict::Illegal(refusal) if answer.is_accepted() => {
            // The printed mnemonic tells which form the assembler chose, and so which claim is at stake.
            let as_printed = [split_mnemonic(answer.printed()).0, rest].concat();
            let refusal = match judge.judge(&as_printed) {
                Verdict::Illegal(nearer) if nearer.form.is_some() => nearer,
                _ => refusal.clone(),
            };
            let words = format!("{}; but by the definitions, {}", answer.words(), judge.why(&refusal));
            Some(finding(Disagreement::Missing, judge.claim(&refusal), refusal.form).saying(words))
        }
        _ => None,
    }
}
