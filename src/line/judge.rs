//! Decides whether an instruction is legal on one GPU in some modes.

use super::cursor::{Cursor, is_name_byte};
use super::symbols::{SymbolTable, Symbols};
use super::syntax::words_of;
use super::terms::{Term, TermReader};
use super::verdict::{Fault, Match, Refusal, Verdict};
use super::vocabulary::Vocabulary;
use super::{form, rules};
use crate::model::{
    ClaimSort, EncodingId, Exception, Form, ModeId, NumberFormat, Operand, Pattern, Reference, RuleId, TargetId,
};
use crate::style::printable;
use anyhow::{Context, Result};
use itertools::Itertools;
use std::sync::OnceLock;

pub struct Judge<'a> {
    pub reference: &'a Reference,
    pub target: TargetId,
    pub gpu: &'a str,
    pub modes: Vec<ModeId>,
    pub(super) vocabulary: Vocabulary<'a>,
    /// What may stand between the halves of a dual instruction.
    joints: Vec<&'a str>,
    /// By encoding, whether its forms are half of a pair.
    halves: Vec<bool>,
    /// By form, made when a line first needs it.
    details: Vec<OnceLock<FormDetails>>,
    pub(super) no_symbols: SymbolTable,
}

/// What is worked out once for a form.
pub(super) struct FormDetails {
    /// Whether an exception says that this GPU of the target lacks the form.
    pub is_absent: bool,
    pub rules: Vec<(RuleId, Vec<usize>)>,
    /// For half of a pair, the slots that the other half's rules would be about.
    pub partner_rules: Vec<(RuleId, Vec<usize>)>,
    /// By slot.
    pub formats: Vec<NumberFormat>,
    /// By slot, a pattern for each word of its syntax.
    pub patterns: Vec<Vec<Pattern>>,
    /// Whether its last operand may be several words, as `vmcnt(0) expcnt(0)` is.
    pub ends_in_phrase: bool,
}

/// A mnemonic with what follows it.
struct Instruction<'a> {
    mnemonic: &'a str,
    forms: &'a [usize],
    terms: Vec<Term<'a>>,
}

impl<'a> Judge<'a> {
    /// The modes are those that are on besides the target's default ones.
    pub fn new(reference: &'a Reference, target: TargetId, gpu: &'a str, modes: &[ModeId]) -> Self {
        let pairs = reference.encodings.iter().filter_map(|encoding| encoding.second_half.as_ref());
        Self {
            reference,
            target,
            gpu,
            modes: reference[target].default_modes.iter().chain(modes).copied().unique().collect(),
            vocabulary: Vocabulary::new(reference, target),
            joints: pairs.map(|(joint, _)| joint.as_str()).unique().collect(),
            halves: reference.encoding_ids().map(|id| reference.is_half_of_pair(id)).collect(),
            details: reference[target].forms.iter().map(|_| OnceLock::new()).collect(),
            no_symbols: SymbolTable::default(),
        }
    }

    /// In the modes that these features of the assembler turn on.
    pub fn with_features(reference: &'a Reference, target: TargetId, gpu: &'a str, features: &str) -> Self {
        let modes = reference[target].modes.iter().filter(|&&mode| features.contains(&reference[mode].features));
        Self::new(reference, target, gpu, &modes.copied().collect_vec())
    }

    /// A judge for each target or GPU that a user named, in those of the modes that it has.
    pub fn for_names(reference: &'a Reference, names: &[&String], modes: &[String]) -> Result<Vec<Self>> {
        let targets: Vec<TargetId> = names.iter().map(|name| reference.target(name)).try_collect()?;
        let known = targets.iter().flat_map(|&id| &reference[id].modes).copied().unique().collect_vec();
        let mode = |typed: &String| {
            known.iter().copied().find(|&id| reference[id].key.eq_ignore_ascii_case(typed.trim())).with_context(|| {
                let keys = known.iter().map(|&id| &reference[id].key).join(", ");
                let (targets, keys) = (reference.target_names(&targets), if keys.is_empty() { "none" } else { &keys });
                format!("there is no mode `{}` on {targets}; the modes are: {keys}", printable(typed))
            })
        };
        let modes: Vec<ModeId> = modes.iter().map(mode).try_collect()?;
        let judge = |(name, &id): (&&String, &TargetId)| {
            let processors = &reference[id].processors;
            let gpu = processors.iter().find(|gpu| gpu.eq_ignore_ascii_case(name.trim())).or(processors.first());
            let own = modes.iter().copied().filter(|mode| reference[id].modes.contains(mode)).collect_vec();
            Self::new(reference, id, gpu.map_or("", String::as_str), &own)
        };
        Ok(names.iter().zip(&targets).map(judge).collect())
    }

    pub(super) fn is_mnemonic_anywhere(&self, text: &str) -> bool {
        self.reference.instructions().names.contains_key(self.reference.split(&text.to_ascii_lowercase()).0)
    }

    pub fn form(&self, index: usize) -> &'a Form {
        &self.reference[self.target].forms[index]
    }

    pub(super) fn details(&self, index: usize) -> &FormDetails {
        self.details[index].get_or_init(|| {
            let (reference, form) = (self.reference, self.form(index));
            let operands = form.shape.slots.iter().map(|slot| &reference[slot.operand]);
            let patterns = operands.map(|own| own.syntax.patterns.iter().chain(&own.also).flat_map(words_of).collect());
            let of_partners = reference[self.target].rules.iter().filter(|_| self.halves[form.encoding.0]);
            let lacks = |own: &Exception| {
                own.gpus.iter().any(|gpu| gpu == self.gpu) && own.explains(&form.mnemonic, &ClaimSort::Mnemonic.into())
            };
            let is_phrase = |operand: &Operand| {
                !operand.joined_by.is_empty() || operand.syntax.patterns.iter().any(|own| words_of(own).len() > 1)
            };
            FormDetails {
                ends_in_phrase: form.shape.slots.last().is_some_and(|slot| is_phrase(&reference[slot.operand])),
                is_absent: reference[self.target].exceptions.iter().any(lacks),
                partner_rules: of_partners.filter_map(|&id| Some((id, reference.rule_slots(id, form)?))).collect(),
                rules: reference.rules_of(self.target, form),
                formats: form.shape.slots.iter().map(|slot| reference.number_format(form, slot)).collect(),
                patterns: patterns.collect(),
            }
        })
    }

    /// The verdict on one instruction that has no label, comment or symbol.
    pub fn judge<'l>(&'l self, text: &'l str) -> Verdict<'l> {
        self.judge_with(text, &self.no_symbols.at(None))
    }

    /// Holds what follows a mnemonic against one form, with no regard to rules or to another half.
    pub fn against<'l>(&'l self, form: usize, rest: &'l str) -> Result<Match<'l>, Refusal<'l>> {
        let symbols = self.no_symbols.at(None);
        let terms = TermReader { vocabulary: &self.vocabulary, symbols: &symbols }.read(rest);
        form::read(self, form, &self.form(form).mnemonic, &terms, &symbols)
    }

    pub(super) fn judge_with<'l>(&'l self, text: &'l str, symbols: &Symbols) -> Verdict<'l> {
        let halves = self.joints.iter().find_map(|joint| {
            // Looking for one byte first is much the quicker.
            memchr::memchr(joint.as_bytes()[0], text.as_bytes()).and_then(|_| text.split_once(joint))
        });
        let outcome = match halves {
            None => self.instruction(text, symbols).and_then(|own| self.alone(&own, symbols)),
            Some((first, second)) => self
                .instruction(first, symbols)
                .and_then(|first| self.pair(&first, &self.instruction(second, symbols)?, symbols)),
        };
        match outcome {
            Ok(matches) => {
                matches.iter().find_map(|own| own.hidden).map_or(Verdict::Legal(matches), Verdict::NotJudged)
            }
            Err(verdict) => verdict,
        }
    }

    fn instruction<'l>(&'l self, text: &'l str, symbols: &Symbols) -> Result<Instruction<'l>, Verdict<'l>> {
        let mut cursor = Cursor::new(text);
        cursor.skip_blanks();
        let mnemonic = cursor.take_while(is_name_byte);
        if symbols.is_macro(mnemonic) || cursor.byte() == b'\\' {
            return Err(Verdict::NotJudged(text.split_whitespace().next().unwrap_or(text)));
        }
        let known = &self.vocabulary.mnemonics;
        let Some(forms) = known.get(mnemonic).or_else(|| known.get(&mnemonic.to_ascii_lowercase())) else {
            let text = if mnemonic.is_empty() { text.trim() } else { mnemonic };
            return Err(Verdict::Illegal(Refusal { form: None, slot: None, text, fault: Fault::Mnemonic }));
        };
        let terms = TermReader { vocabulary: &self.vocabulary, symbols }.read(cursor.rest());
        Ok(Instruction { mnemonic, forms, terms })
    }

    fn alone<'l>(&'l self, instruction: &Instruction<'l>, symbols: &Symbols) -> Result<Vec<Match<'l>>, Verdict<'l>> {
        first_that_fits(instruction.forms.iter().map(|&index| {
            let encoding = self.form(index).encoding;
            if self.halves[encoding.0] {
                return Err(self.without_partner(instruction, index));
            }
            let mut found = form::read(self, index, instruction.mnemonic, &instruction.terms, symbols)?;
            // The content says that something stands beside the form, and not how to read it.
            if !self.reference[encoding].lines.is_empty() {
                found.hidden = Some(instruction.mnemonic);
            }
            rules::check(self, vec![found])
        }))
    }

    fn pair<'l>(
        &'l self,
        first: &Instruction<'l>,
        second: &Instruction<'l>,
        symbols: &Symbols,
    ) -> Result<Vec<Match<'l>>, Verdict<'l>> {
        let partner = |index: usize| -> Option<EncodingId> {
            self.reference[self.form(index).encoding].second_half.as_ref().map(|(_, encoding)| *encoding)
        };
        first_that_fits(first.forms.iter().cartesian_product(second.forms).map(|(&a, &b)| match partner(a) {
            None => Err(self.without_partner(first, a)),
            Some(wanted) if wanted != self.form(b).encoding => Err(self.without_partner(second, b)),
            Some(_) => {
                let read = |index, own: &Instruction<'l>| form::read(self, index, own.mnemonic, &own.terms, symbols);
                rules::check(self, vec![read(a, first)?, read(b, second)?])
            }
        }))
    }

    fn without_partner<'l>(&self, instruction: &Instruction<'l>, index: usize) -> Refusal<'l> {
        Refusal {
            form: Some(index),
            slot: None,
            text: instruction.mnemonic,
            fault: Fault::Partner(self.form(index).encoding),
        }
    }
}

/// The first attempt that is legal for certain, or else one that may be, or else the refusal that got farthest.
fn first_that_fits<'l>(
    attempts: impl Iterator<Item = Result<Vec<Match<'l>>, Refusal<'l>>>,
) -> Result<Vec<Match<'l>>, Verdict<'l>> {
    let (mut unsure, mut nearest) = (None, None::<Refusal>);
    for attempt in attempts {
        match attempt {
            Ok(matches) if matches.iter().all(|own| own.hidden.is_none()) => return Ok(matches),
            Ok(matches) => unsure = unsure.or(Some(matches)),
            Err(refusal) if nearest.as_ref().is_some_and(|best| best.progress() >= refusal.progress()) => {}
            Err(refusal) => nearest = Some(refusal),
        }
    }
    unsure.ok_or_else(|| nearest.map_or(Verdict::NotJudged(""), Verdict::Illegal))
}
