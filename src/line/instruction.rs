//! Decides whether one instruction is legal, by trying each form of its mnemonic.

use super::cursor::{Cursor, is_name_byte};
use super::judge::Judge;
use super::symbols::Symbols;
use super::terms::{Term, TermReader};
use super::verdict::{Fault, Match, Refusal, Verdict};
use super::{form, rules};
use crate::model::EncodingId;
use itertools::Itertools;

/// A mnemonic with what follows it.
struct Instruction<'a> {
    mnemonic: &'a str,
    forms: &'a [usize],
    terms: Vec<Term<'a>>,
}

impl Judge<'_> {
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
        match self.matches(text, symbols) {
            Ok(matches) => {
                matches.iter().find_map(|own| own.hidden).map_or(Verdict::Legal(matches), Verdict::NotJudged)
            }
            Err(verdict) => verdict,
        }
    }

    /// One form or two, though something in them may be hidden.
    pub(super) fn matches<'l>(&'l self, text: &'l str, symbols: &Symbols) -> Result<Vec<Match<'l>>, Verdict<'l>> {
        let halves = self.joints.iter().find_map(|joint| {
            // Looking for one byte first is much the quicker.
            let mut starts = memchr::memchr_iter(joint.as_bytes()[0], text.as_bytes());
            starts.find_map(|at| Some((text.get(..at)?, text[at..].strip_prefix(joint)?)))
        });
        match halves {
            None => self.instruction(text, symbols).and_then(|own| self.alone(&own, symbols)),
            Some((first, second)) => self
                .instruction(first, symbols)
                .and_then(|first| self.pair(&first, &self.instruction(second, symbols)?, symbols)),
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
