//! English for typed changes and facts. It is made last, and nothing compares it.

use super::change::{Change, Direction, Topic};
use super::forms::Difference;
use crate::model::{
    CaseFacts, ConditionFacts, KindFacts, KindSpelling, ModifierFacts, OperandFact, PortingNote, Reference, RuleWords,
};
use crate::text::order::Ordered;
use crate::text::words::{and_list, or_list};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;
use std::collections::BTreeSet;

/// A fact of an operand, in a few words.
pub fn fact(reference: &Reference, fact: &OperandFact) -> String {
    match fact {
        OperandFact::Output => "output".to_owned(),
        OperandFact::Sizes(bits) => reference.settings.size_text(bits),
        OperandFact::SizeDependsOn(word) => format!("size by {word}"),
        OperandFact::Range([low, high]) => format!("{low} to {high}"),
        OperandFact::Kind(kind) => kind.name.clone(),
        OperandFact::Alignment { kind, multiple, .. } => format!("{} aligned to {multiple}", kind.name),
        OperandFact::Spelling(text) => text.clone(),
        OperandFact::Cases(cases) => cases.iter().map(|facts| case(reference, facts)).join("; "),
        OperandFact::Wrap(modifier) => modifier.name.clone(),
        OperandFact::Type(name) => format!("tag {name}"),
        OperandFact::Remark(remark) => format!("tag {}", remark.name),
        OperandFact::PresentWith(when) => format!("written only {}", condition(when)),
        OperandFact::AbsentWith(when) => format!("left out {}", condition(when)),
        OperandFact::WrittenWith(when) => format!("also an output {}", condition(when)),
        OperandFact::Optional => "optional".to_owned(),
        OperandFact::ReadAndWritten => "both read and written".to_owned(),
        OperandFact::Typing(text) => text.clone(),
        OperandFact::UniqueValues => "no value twice".to_owned(),
        OperandFact::Label => "labels".to_owned(),
        OperandFact::JoinedBy(separator) => {
            format!("fields joined by {}", if separator.is_empty() { "a blank" } else { separator })
        }
    }
}

fn condition(condition: &ConditionFacts) -> String {
    match condition {
        ConditionFacts::Modifier(word) => format!("with {word}"),
        ConditionFacts::Qualifier { values, .. } => {
            format!("with {}", or_list(values.iter().map(|value| format!(".{value}"))))
        }
        ConditionFacts::Mode(mode) => format!("in {}", mode.name),
        ConditionFacts::Gpu(gpu) => format!("on {gpu}"),
        ConditionFacts::Operand { operand, kind, is } => {
            format!("if {} is {}{}", operand.name, if *is { "" } else { "not " }, kind.name)
        }
    }
}

fn case(reference: &Reference, case: &CaseFacts) -> String {
    format!("{} {}", effects(reference, case), conditions(case))
}

fn effects(reference: &Reference, case: &CaseFacts) -> String {
    let kinds = case.kinds.iter().map(|kind| &kind.name).ordered().join(", ");
    let kinds = if kinds.is_empty() { kinds } else { format!("limited to {kinds}") };
    reference.settings.effects_text([case.bits, case.per_bit, case.add], case.halve, kinds)
}

fn conditions(case: &CaseFacts) -> String {
    case.when.iter().map(condition).join(" and ")
}

/// One sentence for one change, or for several of one topic and direction. With no operands, it is about all.
pub fn sentence(reference: &Reference, differences: &[&Difference], operands: &[String]) -> String {
    let first = differences[0];
    let changes = differences.iter().map(|difference| &difference.change);
    let Some(topic) = first.change.topic() else { return alone(reference, &first.change, &and_list(operands)) };
    let is_gained = first.change.direction() == Some(Direction::Gained);
    let changes =
        if differences.len() > 1 { changes.unique_with_hasher(FxBuildHasher).collect() } else { vec![&first.change] };
    let words = changes.iter().filter_map(|change| match change {
        Change::Modifier(_, name) => Some(Cow::from(name)),
        Change::Qualifier(_, _, value) => Some(format!(".{value}").into()),
        Change::Fact(_, OperandFact::Kind(kind)) => Some(Cow::from(&kind.title)),
        Change::Fact(_, changed) => Some(fact(reference, changed).into()),
        Change::Case(_, changed) => Some(case(reference, changed).into()),
        _ => None,
    });
    // Modifiers keep the order of the line.
    let words = match topic {
        Topic::Modifiers | Topic::Qualifiers => words.unique_with_hasher(FxBuildHasher).collect_vec(),
        _ => words.sorted_unstable().dedup().collect_vec(),
    };
    let (subject, verb_ending) = match operands {
        [] => ("Operands".to_owned(), ""),
        [only] => (format!("Operand {only}"), "s"),
        _ => (format!("Operands {}", and_list(operands)), ""),
    };
    match topic {
        Topic::Qualifiers if first.is_only_unlisted() => format!("Lines with {} go by another form", or_list(&words)),
        Topic::Modifiers | Topic::Qualifiers => {
            let fate = if is_gained { "added" } else { "removed" };
            let noun = if topic == Topic::Modifiers { "Modifier" } else { "Qualifier" };
            format!("{noun}{} {} {fate}", if words.len() > 1 { "s" } else { "" }, and_list(&words))
        }
        Topic::Accepted if is_gained => format!("{subject} now take{verb_ending} {}", and_list(&words)),
        Topic::Accepted if first.is_only_unlisted() => {
            format!("{subject} no longer list{verb_ending} {}, but such lines stay legal", or_list(&words))
        }
        Topic::Accepted => format!("{subject} no longer take{verb_ending} {}", or_list(&words)),
        Topic::Types => {
            format!("{subject} {}{verb_ending} {}", if is_gained { "gain" } else { "lose" }, and_list(&words))
        }
        Topic::Rules => {
            let verb = if operands.len() == 1 { "is" } else { "are" };
            format!("{subject} {verb} {} {}", if is_gained { "now" } else { "no longer" }, words.join("; "))
        }
        Topic::Alignment(old, new) => alignment(&changes, &and_list(operands), old, new),
    }
}

/// The heading of a note about lines that still assemble.
pub fn differs(reference: &Reference, note: &PortingNote) -> String {
    let kinds = note.kinds.iter().map(|&kind| reference[kind].name.clone());
    let words =
        note.modifiers.iter().cloned().chain(note.values.iter().map(ToString::to_string)).chain(kinds).collect_vec();
    if words.is_empty() { "All lines of".to_owned() } else { format!("Lines with {}", or_list(&words)) }
}

fn exchange(old: &ModifierFacts, new: &ModifierFacts) -> String {
    let [lost, gained] = [(old, new), (new, old)].map(|(a, b)| a.syntax.difference(&b.syntax).cloned().collect_vec());
    let lost = (!lost.is_empty()).then(|| format!("no longer has {}", or_list(&lost)));
    let gained = (!gained.is_empty()).then(|| format!("now has {}", and_list(&gained)));
    lost.iter().chain(&gained).join(", and ")
}

fn alignment(changes: &[&Change], operands: &str, old: u32, new: u32) -> String {
    let aligned = changes.iter().filter_map(|change| match change {
        Change::Fact(_, OperandFact::Alignment { kind, includes_single, .. })
        | Change::FactReplaced { new: OperandFact::Alignment { kind, includes_single, .. }, .. } => {
            Some((&kind.name, *includes_single))
        }
        _ => None,
    });
    let (kinds, singles): (BTreeSet<&String>, Vec<bool>) = aligned.unzip();
    let what = if singles.contains(&true) { "registers" } else { "tuples" };
    let rule = match (old, new) {
        (_, 1) => format!("need no longer start at a multiple of {old}"),
        _ if old == 1 || old == new => format!("must start at a multiple of {new}"),
        _ => format!("must start at a multiple of {new}, not {old}"),
    };
    format!("In {operands}, {what} of {} {rule}", and_list(kinds))
}

/// A change that shares its sentence with no other.
fn alone(reference: &Reference, change: &Change, operands: &str) -> String {
    use Direction::{Gained, Lost};
    let or_none = |text: String| if text.is_empty() { "none".to_owned() } else { text };
    let from_to = |sort: &OperandFact, old: String, new: String| {
        let what = match sort {
            OperandFact::Sizes(_) => "Size",
            OperandFact::Typing(_) => "Type",
            _ => "Range",
        };
        format!("{what} of {operands} was {}, and is now {}", or_none(old), or_none(new))
    };
    match change {
        Change::Combination(direction, with) => {
            format!(
                "Lines {} are {} legal",
                with.iter().map(condition).join(" and "),
                if *direction == Gained { "now" } else { "no longer" }
            )
        }
        Change::Version { with, old, new } => {
            let with: String = with.iter().map(|with| format!(" {}", condition(with))).join(" and");
            format!("Lines{with} need version {new}, not {old}")
        }
        Change::Form(direction, signature) if reference.settings.dialect.has_qualifiers() => {
            format!("{} the form {signature}", if *direction == Gained { "Gains" } else { "Loses" })
        }
        Change::Form(Gained, encoding) => format!("Gains a {encoding} form"),
        Change::Form(Lost, encoding) => format!("Loses its {encoding} form"),
        Change::Suffix { old, new } => {
            format!("Suffix changes from {} to {}", or_none(old.clone()), or_none(new.clone()))
        }
        Change::Lines => "What stands beside it on a line changes".to_owned(),
        Change::Operands { old, new } => {
            let listed = |names: &[String]| format!("{} ({})", names.len(), or_none(names.join(", ")));
            format!("Operands change from {} to {}", listed(old), listed(new))
        }
        Change::ModifierRedefined { old, new } => modifier_redefined(old, new),
        Change::ModifierRequired { name, is_required } => {
            format!("Modifier {name} becomes {}", if *is_required { "required" } else { "optional" })
        }
        Change::ModifierOrder(first, second) => format!("Modifier {first} is now listed before {second}"),
        Change::ModifiersRegrouped => "Modifiers are split in another way".to_owned(),
        Change::Fact(Gained, OperandFact::Output) => format!("The role of {operands} changes from input to output"),
        Change::Fact(Lost, OperandFact::Output) => format!("The role of {operands} changes from output to input"),
        Change::Fact(direction, OperandFact::SizeDependsOn(word)) => {
            format!("Size of {operands} {} depends on {word}", if *direction == Gained { "now" } else { "no longer" })
        }
        Change::FactReplaced { old: OperandFact::Kind(old), new: OperandFact::Kind(new) } => {
            format!("In {operands}, {} {}", new.name, kind_redefined(old, new))
        }
        Change::FactReplaced { old: OperandFact::Wrap(old), new: OperandFact::Wrap(new) } => {
            modifier_redefined(old, new)
        }
        Change::FactReplaced { old, new } => from_to(old, fact(reference, old), fact(reference, new)),
        Change::Fact(Lost, old) => from_to(old, fact(reference, old), String::new()),
        Change::Fact(Gained, new) => from_to(new, String::new(), fact(reference, new)),
        Change::CaseReplaced { old, new } => {
            let (before, after) = (effects(reference, old), effects(reference, new));
            format!("Operand {operands} was {before}, and is now {after}, {}", conditions(new))
        }
        Change::CasesOfMode(Gained, mode) => format!("Operands can be written another way in {mode}"),
        Change::CasesOfMode(Lost, mode) => format!("Operands no longer depend on the mode {mode}"),
        Change::CaseOrder => format!("The conditions on {operands} apply in another order"),
        Change::Rule(Gained, rule) => format!("Now under the rule \"{}\"", says(&rule.words)),
        Change::Rule(Lost, rule) => format!("No longer under the rule \"{}\"", says(&rule.words)),
        Change::RuleReplaced(rule) => format!("Rule \"{}\" becomes \"{}\"", rule.words.name, says(&rule.words)),
        // These always have a topic.
        Change::Modifier(..) | Change::Qualifier(..) | Change::Case(..) => String::new(),
    }
}

fn says(rule: &RuleWords) -> &str {
    rule.says.trim_end_matches('.')
}

fn modifier_redefined(old: &ModifierFacts, new: &ModifierFacts) -> String {
    let name = &new.name;
    match (old.syntax.iter().exactly_one(), new.syntax.iter().exactly_one()) {
        _ if old.syntax == new.syntax && old.varies == new.varies => {
            format!("Modifier {name} {} a fixed place", if new.has_fixed_place { "now has" } else { "no longer has" })
        }
        _ if old.syntax == new.syntax && new.varies => format!("Modifier {name} may now take only some of its values"),
        _ if old.syntax == new.syntax => format!("Modifier {name} now takes all of its values"),
        (Ok(old), Ok(new)) => format!("Modifier {old} becomes {new}"),
        // Each instruction takes its own few, so no one value can be said to come or go.
        _ if old.varies && new.varies => format!("The list of values of {name} {}", exchange(old, new)),
        _ => format!("Modifier {name} {}", exchange(old, new)),
    }
}

fn kind_redefined(old: &KindFacts, new: &KindFacts) -> String {
    let spelling = |kind: &KindFacts| match &kind.spelling {
        KindSpelling::Registers { single, tuple } => [single].into_iter().chain(tuple).join(", "),
        KindSpelling::Named(named) => named.values().flatten().join(", "),
        KindSpelling::Samples(samples) => samples.iter().join(", "),
        KindSpelling::Range([low, high]) => format!("{low} to {high}"),
        KindSpelling::Unknown(name) => name.clone(),
    };
    let now = |holds: bool| if holds { "now" } else { "no longer" };
    let clauses = [
        (old.spelling != new.spelling).then(|| format!("changes from {} to {}", spelling(old), spelling(new))),
        (old.read_only != new.read_only).then(|| format!("is {} read-only", now(new.read_only))),
        (old.extra_bytes != new.extra_bytes).then(|| format!("{} lengthens the instruction", now(new.extra_bytes))),
        (old.mode != new.mode)
            .then(|| new.mode.as_ref().map_or("needs no mode".to_owned(), |mode| format!("needs {}", mode.name))),
        (old.not_on != new.not_on).then(|| match new.not_on.is_empty() {
            true => "is on every GPU of the target".to_owned(),
            false => format!("is not on {}", new.not_on.iter().join(", ")),
        }),
    ];
    clauses.into_iter().flatten().join(", and ")
}
