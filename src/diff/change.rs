//! The smallest differences between two forms, and the sentences for sets of them.

use super::facts::{Fact, ModifierFacts, ShapeFacts, SlotFacts, Sort};
use itertools::Itertools;
use std::collections::BTreeSet;

const MOST_WORDS: usize = 8;
const MOST_OPERANDS: usize = 4;

/// What a difference is about. Differences of one topic can share a sentence.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    Modifiers,
    Operand(Sort),
    /// One that is a sentence of its own.
    Whole,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Change {
    pub topic: Topic,
    pub is_gain: bool,
    pub text: String,
}

/// A change, with the operand that has it.
pub type Placed = (Change, Option<String>);

fn whole(text: String) -> Placed {
    (Change { topic: Topic::Whole, is_gain: true, text }, None)
}

pub fn form_came_or_went(encoding: &str, is_gain: bool) -> Placed {
    whole(format!("{} {encoding} form", if is_gain { "Gains a" } else { "Loses its" }))
}

/// Empty only if the two are the same in fact.
pub fn between(old: &ShapeFacts, new: &ShapeFacts) -> Vec<Placed> {
    let mut changes = modifier_changes(old, new);
    if old.slots.len() == new.slots.len() {
        let has = |shape: &ShapeFacts, word: &str| {
            shape.modifiers.iter().any(|(modifier, _)| modifier.keywords.iter().any(|own| own == word))
        };
        // What a modifier does to an operand comes and goes with it.
        let stands_alone = |fact: &Fact| fact.about.iter().all(|word| has(old, word) == has(new, word));
        changes.extend(old.slots.iter().zip(&new.slots).flat_map(|(old, new)| slot_changes(old, new, stands_alone)));
    } else {
        let names = |shape: &ShapeFacts| {
            if shape.slots.is_empty() {
                "none".to_owned()
            } else {
                shape.slots.iter().map(|slot| &slot.name).join(", ")
            }
        };
        changes.push(whole(format!(
            "Operands change from {} ({}) to {} ({})",
            old.slots.len(),
            names(old),
            new.slots.len(),
            names(new)
        )));
    }
    if changes.is_empty() && old.id != new.id {
        changes.push(whole("Modifiers are split in another way".to_owned()));
    }
    changes
}

fn modifier_changes(old: &ShapeFacts, new: &ShapeFacts) -> Vec<Placed> {
    let counterpart = |modifier: &ModifierFacts, among: &'_ ShapeFacts| {
        let rivals = among
            .modifiers
            .iter()
            .filter(|(other, _)| other.keywords.iter().any(|word| modifier.keywords.contains(word)));
        rivals.max_by_key(|(other, _)| other.syntax == modifier.syntax).cloned()
    };
    let moved = |name: &str, is_gain| (Change { topic: Topic::Modifiers, is_gain, text: name.to_owned() }, None);
    let mut changes = old
        .modifiers
        .iter()
        .filter(|(modifier, _)| counterpart(modifier, new).is_none())
        .map(|(modifier, _)| moved(&modifier.name, false))
        .collect_vec();
    for (modifier, required) in &new.modifiers {
        let Some((before, was_required)) = counterpart(modifier, old) else {
            changes.push(moved(&modifier.name, true));
            continue;
        };
        if before.syntax != modifier.syntax {
            let only = |a: &ModifierFacts, b: &ModifierFacts| {
                a.syntax.iter().filter(|text| !b.syntax.contains(text)).cloned().collect_vec()
            };
            changes.push(whole(match (&before.syntax[..], &modifier.syntax[..]) {
                ([old], [new]) => format!("Modifier {old} becomes {new}"),
                _ => exchange(
                    &format!("Modifier {}", modifier.name),
                    false,
                    &only(&before, modifier),
                    &only(modifier, &before),
                ),
            }));
        }
        if was_required != *required {
            changes.push(whole(format!(
                "Modifier {} becomes {}",
                modifier.name,
                if *required { "required" } else { "optional" }
            )));
        }
    }
    changes
}

fn slot_changes(old: &SlotFacts, new: &SlotFacts, stands_alone: impl Fn(&Fact) -> bool) -> Vec<Placed> {
    let only = |a: &'_ SlotFacts, b: &'_ SlotFacts| {
        a.facts.iter().filter(|fact| !b.facts.contains(fact) && stands_alone(fact)).cloned().collect_vec()
    };
    let all =
        only(old, new).into_iter().map(|fact| (fact, false)).chain(only(new, old).into_iter().map(|fact| (fact, true)));
    let mut changes = Vec::new();
    for (sort, facts) in all.into_group_map_by(|(fact, _)| fact.sort).into_iter().sorted_by_key(|(sort, _)| *sort) {
        let topic = Topic::Operand(sort);
        let side =
            |wanted: bool| facts.iter().find(|(_, is_gain)| *is_gain == wanted).map_or("none", |(fact, _)| &fact.text);
        match sort {
            // An operand has one of these, so the old and the new belong together.
            Sort::Size | Sort::Range => {
                changes.push(Change { topic, is_gain: true, text: format!("from {} to {}", side(false), side(true)) })
            }
            _ => changes.extend(facts.iter().map(|(fact, is_gain)| Change {
                topic: topic.clone(),
                is_gain: *is_gain,
                text: fact.text.to_string(),
            })),
        }
    }
    changes.into_iter().map(|change| (change, Some(new.name.clone()))).collect()
}

impl Topic {
    /// Whether several changes of it can be one sentence.
    pub fn merges(&self) -> bool {
        !matches!(self, Self::Whole | Self::Operand(Sort::Size | Sort::Range))
    }
}

fn listed(words: &[String]) -> String {
    match words.len().checked_sub(MOST_WORDS) {
        Some(more @ 2..) => format!("{} and {more} more", words[..MOST_WORDS].join(", ")),
        _ => words.join(", "),
    }
}

fn exchange(subject: &str, is_plural: bool, lost: &[String], gained: &[String]) -> String {
    let ending = if is_plural { "" } else { "s" };
    let verbs = [("lose", lost), ("gain", gained)].into_iter().filter(|(_, words)| !words.is_empty());
    format!("{subject} {}", verbs.map(|(verb, words)| format!("{verb}{ending} {}", listed(words))).join(", and "))
}

/// One sentence for changes of one topic.
pub fn sentence(changes: &[&Change], operands: &BTreeSet<&str>) -> String {
    let Some(first) = changes.first() else { return String::new() };
    let words = |is_gain: bool| {
        changes.iter().filter(|change| change.is_gain == is_gain).map(|change| change.text.clone()).collect_vec()
    };
    let (lost, gained) = (words(false), words(true));
    let names = if operands.len() > MOST_OPERANDS { "operands".to_owned() } else { operands.iter().join(", ") };
    let subject = match operands.len() {
        1 => format!("Operand {names}"),
        ..=MOST_OPERANDS => format!("Operands {names}"),
        _ => "Operands".to_owned(),
    };
    let with_noun = |noun: &str, words: &[String]| words.iter().map(|word| noun.replace('_', word)).collect_vec();
    let modifiers =
        |words: &[String]| format!("Modifier{} {}", if words.len() > 1 { "s" } else { "" }, words.join(", "));
    match first.topic {
        Topic::Whole => first.text.clone(),
        Topic::Modifiers if lost.is_empty() => format!("{} added", modifiers(&gained)),
        Topic::Modifiers if gained.is_empty() => format!("{} removed", modifiers(&lost)),
        Topic::Modifiers => format!("{} replaced by {}", modifiers(&lost), gained.join(", ")),
        Topic::Operand(Sort::Size) => format!("Size of {names} changes {}", first.text),
        Topic::Operand(Sort::Range) => format!("Range of {names} changes {}", first.text),
        Topic::Operand(Sort::Type) => {
            exchange(&subject, operands.len() > 1, &with_noun("tag _", &lost), &with_noun("tag _", &gained))
        }
        Topic::Operand(Sort::Rule) => {
            exchange(&subject, operands.len() > 1, &with_noun("\"_\"", &lost), &with_noun("\"_\"", &gained))
        }
        Topic::Operand(Sort::Kind | Sort::Value | Sort::Wrap) => exchange(&subject, operands.len() > 1, &lost, &gained),
    }
}

/// The changes of one mnemonic, as sentences.
pub fn sentences(changes: &[Placed]) -> Vec<String> {
    let mut groups: indexmap::IndexMap<_, Vec<&Change>> = indexmap::IndexMap::new();
    for (change, operand) in changes.iter().unique() {
        groups
            .entry((&change.topic, operand, (!change.topic.merges()).then_some(&change.text)))
            .or_default()
            .push(change);
    }
    groups
        .iter()
        .map(|((_, operand, _), changes)| sentence(changes, &operand.as_deref().into_iter().collect()))
        .collect()
}
