//! Compares the forms of one mnemonic with those of its counterpart.

use super::breaks::{Effect, Search};
use super::change::{self, Change, Direction, SlotChange, Topic};
use super::side::Side;
use crate::model::{ConditionFacts, OperandFact};
use itertools::Itertools;

/// A change to one form, and what it does to the form's lines.
#[derive(Debug, Clone)]
pub struct Difference {
    pub change: Change,
    pub operand: Option<String>,
    /// Which of the old mnemonic's forms has it.
    pub form: usize,
    pub effect: Effect,
}

/// What a sentence is about: a topic in one direction, or else one change.
type ChangeTopic<'a> = Result<(Topic, Option<Direction>), &'a Change>;

impl Difference {
    pub fn is_breaking(&self) -> bool {
        match self.effect {
            Effect::Breaks(_) => true,
            Effect::Harmless => false,
            Effect::Unknown => self.change.is_loss(),
        }
    }

    /// Whether something is no longer listed, though its lines stay legal, as a constant that becomes a literal.
    pub fn is_only_unlisted(&self) -> bool {
        self.change.is_loss() && self.effect == Effect::Harmless
    }

    /// Changes with the same key can share a sentence.
    pub fn sentence_key(&self) -> (ChangeTopic<'_>, bool, bool) {
        let topic = self
            .change
            .topic()
            .map(|topic| (topic, self.change.direction().filter(|_| !matches!(topic, Topic::Alignment(..)))));
        (topic.ok_or(&self.change), self.is_breaking(), self.is_only_unlisted())
    }
}

/// Either mnemonic may be missing, where the instruction has other forms on both sides. `name` is the
/// instruction's on the new target. Each line is looked for only when its difference is asked for.
pub fn differences<'a>(
    old: &'a Side<'a>,
    new: &'a Side<'a>,
    (before, after): (Option<&str>, Option<&str>),
    name: &'a str,
) -> impl Iterator<Item = Difference> + use<'a> {
    let forms =
        |side: &Side, mnemonic: Option<&str>| mnemonic.map_or(Vec::new(), |mnemonic| side.mnemonics[mnemonic].clone());
    let olds = forms(old, before);
    pair_forms(old, new, olds.clone(), forms(new, after)).into_iter().flat_map(move |(a, b, changes)| {
        let suffix = a.map_or("", |a| old.reference.full_suffix(&old.target.forms[a]));
        // Where the suffix changes, the bare name leads to the form.
        let is_same = b.is_none_or(|b| new.reference.full_suffix(&new.target.forms[b]) == suffix);
        let search = a
            .filter(|_| !changes.is_empty())
            .map(|a| Search::new(old, new, a, [name, if is_same { suffix } else { "" }].concat()));
        let form = olds.iter().position(|form| Some(*form) == a).unwrap_or(0);
        changes.into_iter().map(move |(change, slot)| {
            let effect = search.as_ref().map_or(Effect::Harmless, |search| search.effect(&change, slot));
            if let Some(change) = with_its_mode(old, new, &change) {
                return Difference { change, operand: None, form, effect };
            }
            // What is gone goes by its old name.
            let (side, index) = if change.direction() == Some(Direction::Gained) { (new, b) } else { (old, a) };
            let operand = slot.zip(index).map(|(slot, index)| side.target.forms[index].shape.slots[slot].name.clone());
            Difference { change, operand, form, effect }
        })
    })
}

/// The cases of a mode that only one target has are one change, whatever their operands.
fn with_its_mode(old: &Side, new: &Side, change: &Change) -> Option<Change> {
    let Change::Case(direction, case) = change else { return None };
    let other = if *direction == Direction::Lost { new } else { old };
    case.when.iter().find_map(|condition| match condition {
        ConditionFacts::Mode(mode) if other.target.modes.iter().all(|&id| other.reference[id].key != mode.name) => {
            Some(Change::CasesOfMode(*direction, mode.name.clone()))
        }
        _ => None,
    })
}

/// Leaves out a lost kind whose lines stay legal, as when a wider kind takes its place, unless nothing else changes.
pub fn without_noise(mut all: Vec<Difference>) -> Vec<Difference> {
    let is_noise = |difference: &Difference| {
        difference.is_only_unlisted() && matches!(difference.change, Change::Fact(_, OperandFact::Kind(_)))
    };
    if !all.iter().all(is_noise) {
        all.retain(|difference| !is_noise(difference));
    }
    all
}

/// The most alike first. A form that is left over is lost or gained.
fn pair_forms(
    old: &Side,
    new: &Side,
    mut olds: Vec<usize>,
    mut news: Vec<usize>,
) -> Vec<(Option<usize>, Option<usize>, Vec<SlotChange>)> {
    let pairs = olds
        .iter()
        .copied()
        .cartesian_product(news.clone())
        .map(|(a, b)| (a, b, change::between(old.facts[a], new.facts[b])));
    let cost = |(a, b, changes): &(usize, usize, Vec<SlotChange>)| {
        (changes.iter().filter(|(_, slot)| slot.is_none()).count(), changes.len(), old.encoding(*a) != new.encoding(*b))
    };
    let mut all = Vec::new();
    for (a, b, changes) in pairs.sorted_by_key(cost) {
        if olds.contains(&a) && news.contains(&b) {
            olds.retain(|other| *other != a);
            news.retain(|other| *other != b);
            all.push((Some(a), Some(b), changes));
        }
    }
    let whole = |direction, encoding: &str| vec![(Change::Form(direction, encoding.to_owned()), None)];
    all.extend(olds.into_iter().map(|form| (Some(form), None, whole(Direction::Lost, old.encoding(form)))));
    all.extend(news.into_iter().map(|form| (None, Some(form), whole(Direction::Gained, new.encoding(form)))));
    all
}
