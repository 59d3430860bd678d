//! Finds the porting notes for a change or for a line, and follows them through later generations.

use super::change::Change;
use super::relevance::Relevance;
use crate::asm::{Fault, Match, MatchedOperand, Refusal, Verdict, meets};
use crate::model::{DirectiveId, KindId, PortingId, PortingNote, Reference, TargetId};
use crate::text::order::Ordered;
use crate::text::prose;
use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;
use std::iter::repeat;
use std::sync::{Arc, OnceLock};

/// The notes on the way from one target to another.
pub struct Notes<'a> {
    reference: &'a Reference,
    old: TargetId,
    new: TargetId,
    between: Vec<PortingId>,
    /// For each form of the old target, those that can be about it.
    by_form: Vec<OnceLock<Vec<PortingId>>>,
    /// By note, those of later generations that are about what it says to write.
    followers: Vec<OnceLock<Vec<PortingId>>>,
    /// By target, the notes on the rest of the way from it.
    later: Vec<OnceLock<Box<Notes<'a>>>>,
    relevance: Arc<Relevance<'a>>,
}

/// A note as a diff gives it.
#[derive(Debug, Clone, Serialize)]
pub struct Advice {
    #[serde(skip)]
    pub id: PortingId,
    pub key: String,
    /// The first target with the change.
    pub to: String,
    /// Plain text.
    pub instead: String,
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// Whether it holds for an earlier generation than the new target's.
    #[serde(skip)]
    pub is_earlier: bool,
}

impl Advice {
    pub fn sentence(&self) -> String {
        if self.is_earlier { format!("From {}: {}", self.to, self.instead) } else { self.instead.clone() }
    }
}

impl<'a> Notes<'a> {
    pub fn new(reference: &'a Reference, old: TargetId, new: TargetId) -> Self {
        Self::sharing(reference, old, new, Arc::new(Relevance::new(reference)))
    }

    pub fn sharing(reference: &'a Reference, old: TargetId, new: TargetId, relevance: Arc<Relevance<'a>>) -> Self {
        let locks = |count: usize| (0..count).map(|_| OnceLock::new()).collect();
        let (by_form, followers) = (locks(reference[old].forms.len()), locks(reference.porting.len()));
        let later = reference.targets.iter().map(|_| OnceLock::new()).collect();
        Self { reference, old, new, between: old.notes_up_to(reference, new), by_form, followers, later, relevance }
    }

    /// All notes, and none that follows another, for what is about no form. The caller finds out which hold.
    pub fn for_any_targets(reference: &'a Reference, relevance: Arc<Relevance<'a>>) -> Self {
        let (old, new) = (TargetId(0), TargetId(0));
        let followers = reference.porting.iter().map(|_| Vec::new().into()).collect();
        Self {
            reference,
            old,
            new,
            between: reference.porting_ids().collect(),
            by_form: Vec::new(),
            followers,
            later: Vec::new(),
            relevance,
        }
    }

    /// Those that can be about a form of the old target.
    pub fn for_form(&self, form: usize) -> &[PortingId] {
        self.by_form[form].get_or_init(|| self.covering(&self.between, form).collect())
    }

    /// Whether a note on lines that still assemble is true of a form.
    pub fn differs(&self, id: PortingId, form: usize) -> bool {
        self.covering(&[id], form).next().is_some()
            && self.relevance.still_assembles(id, &self.reference[self.old].forms[form], self.new)
    }

    fn covering<'s>(&'s self, ids: &'s [PortingId], form: usize) -> impl Iterator<Item = PortingId> {
        self.reference.notes_covering(ids, self.old, &self.reference[self.old].forms[form])
    }

    /// Those about lines that still assemble.
    pub fn for_differences(&self) -> Vec<PortingId> {
        self.matching(|note| note.differs && note.directives.is_empty())
    }

    /// For a breaking change to a form, or with none, for the loss of the form or its name.
    pub fn for_change(&self, form: usize, change: Option<&Change>) -> Vec<PortingId> {
        let (relevance, old_form) = (&self.relevance, &self.reference[self.old].forms[form]);
        let is_about = |&id: &PortingId| match change.filter(|change| !change.is_loss_of_form()) {
            Some(change) => relevance.is_about(id, old_form, change),
            None => relevance.is_about_loss(id, self.old, old_form),
        };
        self.for_form(form).iter().copied().filter(is_about).collect()
    }

    /// For a line that the new target refuses. A note about a word counts if that word is among the faults, or if
    /// there are none because the target does not get as far as reading it.
    pub fn for_refusal<'l>(&self, halves: &[Match<'l>], faults: Option<&[Refusal]>) -> Vec<PortingId> {
        let is_operand = |word: &str| halves.iter().flat_map(|half| &half.operands).any(|operand| operand.text == word);
        let is_about = |word: &str, refusal: &Refusal| match refusal.fault {
            Fault::OperandCount { .. } | Fault::FormNotOnGpu => is_operand(word),
            _ => !refusal.text.is_empty() && word.contains(refusal.text),
        };
        let is_refused = |word: &str| faults.is_none_or(|faults| faults.iter().any(|fault| is_about(word, fault)));
        let faults = faults.unwrap_or_default();
        let of_half = |half: &Match<'l>| {
            let form = &self.reference[self.old].forms[half.form];
            let counts = |&(id, word): &(PortingId, Option<&'l str>)| {
                !self.reference[id].differs
                    && word.map_or_else(|| self.relevance.explains(id, self.old, form, faults), is_refused)
            };
            self.for_line(std::slice::from_ref(half)).into_iter().filter(counts).map(|(id, _)| id).collect_vec()
        };
        halves.iter().flat_map(of_half).ordered().dedup().collect()
    }

    /// For directives that break, or with `differs`, for those that now do something else.
    pub fn for_directives(&self, directives: &[DirectiveId], differs: bool) -> Vec<PortingId> {
        self.matching(|note| note.differs == differs && note.directives.iter().any(|id| directives.contains(id)))
    }

    /// For a change to what a kind stands for.
    pub fn for_kind(&self, kind: KindId) -> Vec<PortingId> {
        // A note on several kinds in some instructions is about those instructions.
        let is_about_kind = |note: &PortingNote| note.mnemonics.is_empty() || note.kinds.len() == 1;
        self.matching(|note| !note.differs && note.kinds.contains(&kind) && is_about_kind(note))
    }

    fn matching(&self, is_about: impl Fn(&PortingNote) -> bool) -> Vec<PortingId> {
        self.between.iter().copied().filter(|&id| is_about(&self.reference[id])).collect()
    }

    /// For a line that is legal on the old target. Each comes with the word of the line that it is about, if one.
    pub fn for_line<'l>(&self, halves: &[Match<'l>]) -> Vec<(PortingId, Option<&'l str>)> {
        let all = halves.iter().flat_map(|half| self.for_form(half.form).iter().map(move |&id| (id, half)));
        all.flat_map(|(id, half)| repeat(id).zip(self.words_for(id, half))).collect()
    }

    /// The notes, and those of later generations for what they say to write.
    pub fn with_followers(&self, ids: impl IntoIterator<Item = PortingId>) -> Vec<PortingId> {
        let mut all: IndexSet<_> = ids.into_iter().collect();
        for index in 0.. {
            let Some(&id) = all.get_index(index) else { break };
            all.extend(self.followers[id.0].get_or_init(|| self.following(id)));
        }
        all.into_iter().ordered().collect()
    }

    pub fn advice(&self, ids: impl IntoIterator<Item = PortingId>) -> Vec<Advice> {
        let advice = self.with_followers(ids).into_iter().map(|id| {
            let note = &self.reference[id];
            Advice {
                id,
                key: note.key.clone(),
                to: self.reference[note.to].name.clone(),
                instead: prose::words(&note.instead.text).trim().to_owned(),
                before: note.before.clone(),
                after: note.after.clone(),
                is_earlier: !self.reference[note.to].is_of_generation_of(&self.reference[self.new]),
            }
        });
        advice.collect()
    }

    fn following(&self, id: PortingId) -> Vec<PortingId> {
        let (reference, note) = (self.reference, &self.reference[id]);
        if note.after.is_empty() || note.to == self.new {
            return Vec::new();
        }
        let later = self.later[note.to.0]
            .get_or_init(|| Box::new(Notes::sharing(reference, note.to, self.new, self.relevance.clone())));
        let [first, last] = [note.to, self.new].map(|target| self.relevance.judge(target, id));
        let of_line = |line: &String| {
            let Verdict::Legal(halves) = first.judge(line) else { return Vec::new() };
            match last.judge(line) {
                Verdict::Illegal(refusal) => {
                    let faults = refusal.form.map(|form| last.faults(form, line));
                    later.for_refusal(&halves, faults.as_deref())
                }
                _ => {
                    later.for_line(&halves).into_iter().map(|(id, _)| id).filter(|&id| reference[id].differs).collect()
                }
            }
        };
        note.after.iter().flat_map(of_line).collect()
    }

    /// The words of a line that a note is about. A general note, or one on a qualifier, is about the whole line.
    fn words_for<'l>(&self, id: PortingId, half: &Match<'l>) -> Vec<Option<&'l str>> {
        let reference = self.reference;
        let (note, form) = (&reference[id], &reference[self.old].forms[half.form]);
        let modifiers =
            half.modifiers.iter().filter(|modifier| note.modifiers.iter().any(|wanted| meets(&modifier.plain, wanted)));
        let packing = |operand: &MatchedOperand| &reference[form.shape.slots[operand.slot].operand].syntax.packing;
        let is_about = |operand: &&MatchedOperand| {
            // `hwreg(1)` is the register that a note knows by name.
            let named = operand.number.and_then(|number| packing(operand).value(number as u32));
            operand.kind.is_some_and(|kind| note.kinds.contains(&kind))
                || note.has_value_in(operand.text)
                || named.is_some_and(|value| note.has_value_in(&value.name))
        };
        let operands = half.operands.iter().filter(is_about);
        let words = modifiers.map(|modifier| modifier.text).chain(operands.map(|operand| operand.text));
        let mut qualifiers = half.qualifiers.written(reference, &form.shape.qualifiers);
        // `s_waitcnt 0` waits for each counter, though it names none.
        let awaits_its_counter = |operand: &MatchedOperand| {
            let mut counters = operand.number.into_iter().flat_map(|number| packing(operand).awaited(number as u32));
            counters.any(|counter| note.has_value_in(counter))
        };
        let is_about_line = note.is_general()
            || qualifiers.any(|(.., word)| note.names_qualifier(word))
            || half.operands.iter().any(awaits_its_counter);
        words.map(Some).chain(is_about_line.then_some(None)).collect()
    }
}
