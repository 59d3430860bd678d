//! Lines of assembly: what each operand and modifier is, or why the line is not legal.

use super::{rule_text, write_page};
use crate::line::{Fault, Held, Judge, Match, MatchedOperand, Program, Refusal, Verdict};
use crate::model::{Access, RuleId, Spelling, Subject, Syntax};
use crate::plan;
use crate::prose::summary;
use crate::style::{BAD, CHANGED, FAINT, GOOD, NAME, STRONG};
use indexmap::IndexMap;
use itertools::Itertools;
use std::fmt::Write;

/// The text, and whether some line is legal for none of the judges.
pub fn text(program: &Program, judges: &[Judge]) -> (String, bool) {
    let (mut out, mut has_illegal) = (String::new(), false);
    for statement in program.statements() {
        let _ = writeln!(out, "{}{STRONG}{}{STRONG:#}", if out.is_empty() { "" } else { "\n" }, statement.text);
        let mut places: IndexMap<String, Vec<&str>> = IndexMap::new();
        let (mut details, mut refusals) = (String::new(), 0);
        for judge in judges {
            let verdict = match statement.verdict(judge) {
                Verdict::Legal(halves) => {
                    halves.iter().filter(|_| judges.len() == 1).for_each(|half| explain(judge, half, &mut details));
                    format!("{GOOD}legal{GOOD:#}")
                }
                Verdict::Illegal(refusal) => {
                    refusals += 1;
                    if judges.len() == 1 {
                        point_to_facts(judge, &refusal, &mut details);
                    }
                    // The same reason on several targets is one line.
                    let why = judge.why_on(if judges.len() == 1 { judge.place() } else { "the GPU" }, &refusal);
                    format!("{BAD}not legal{BAD:#}: {why}")
                }
                Verdict::NotJudged(hidden) => {
                    format!("{CHANGED}not judged{CHANGED:#}: {}", judge.why_not_judged(hidden))
                }
            };
            let place = if judges.len() == 1 { judge.place() } else { &judge.reference[judge.target].name };
            places.entry(verdict).or_default().push(place);
        }
        has_illegal |= refusals == judges.len();
        for (verdict, places) in places {
            let _ = writeln!(out, "  on {}: {verdict}", places.join(", "));
        }
        out += &details;
    }
    (out, has_illegal)
}

fn point_to_facts(judge: &Judge, refusal: &Refusal, out: &mut String) {
    let reference = judge.reference;
    if let Some(exception) = judge.exception(refusal) {
        let _ = writeln!(out, "  exception: {}", summary(&exception.reason.text));
    }
    let Some(form) = refusal.form.map(|index| judge.form(index)) else { return };
    let path = match refusal.slot {
        Some(slot) => plan::subject_path(reference, judge.target, Subject::Operand(form.shape.slots[slot].operand)),
        None => plan::instruction_path(reference, reference.instruction(&form.mnemonic)),
    };
    write_page(
        out,
        "  ",
        if let Fault::Rule(rule) = refusal.fault { plan::rule_place(reference, rule) } else { (&path, String::new()) },
    );
}

fn explain(judge: &Judge, half: &Match, out: &mut String) {
    let (reference, form) = (judge.reference, judge.form(half.form));
    let instruction = reference.instruction(&form.mnemonic);
    let _ = writeln!(out, "\n  {STRONG}{}{STRONG:#} in {}", form.mnemonic, reference[form.encoding].name);
    let operands = half
        .operands
        .iter()
        .map(|own| (own.text, reference.slot_text(&form.shape.slots[own.slot]), operand_meaning(judge, half, own)));
    let modifiers = half.modifiers.iter().map(|own| {
        let modifier = &reference[own.modifier];
        (
            own.text,
            modifier.name.clone(),
            [summary(&modifier.about.text), value_meaning(&modifier.syntax, own.value)].join(" "),
        )
    });
    let rows = operands.chain(modifiers).collect_vec();
    let text_width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let name_width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
    for (text, name, meaning) in rows {
        let _ = writeln!(out, "  {text:text_width$}  {NAME}{name:name_width$}{NAME:#}  {}", meaning.trim());
    }
    let is_unconditional =
        |(rule, _): &(RuleId, _)| reference[*rule].when.is_empty() || !reference[*rule].parts.is_empty();
    for (rule, _) in reference.rules_of(judge.target, form).into_iter().filter(is_unconditional) {
        let _ = writeln!(out, "  {FAINT}rule{FAINT:#} {}", rule_text(reference, rule, form));
    }
    write_page(out, "  ", (&plan::instruction_path(reference, instruction), String::new()));
}

fn operand_meaning(judge: &Judge, half: &Match, written: &MatchedOperand) -> String {
    let reference = judge.reference;
    let slot = &judge.form(half.form).shape.slots[written.slot];
    let operand = &reference[slot.operand];
    // A register file is plain from the register's name.
    let kind =
        written.kind.map(|kind| &reference[kind]).filter(|kind| !matches!(kind.spelling, Spelling::Registers { .. }));
    let kind = kind.map(|kind| summary(&kind.about.text));
    let held = match written.holds {
        Held::Literal(Some(bits)) => format!("Its bits are {bits:#x}."),
        Held::Special(value) => value_meaning(&operand.syntax, value),
        _ => String::new(),
    };
    let wraps = written.wraps.iter().flatten().map(|&modifier| summary(&reference[modifier].about.text));
    let access = match reference.access(slot) {
        Access::Read => "Read.",
        Access::Written => "Written.",
        Access::ReadAndWritten => "Read and written.",
    };
    let is_result_too = slot.tags.iter().filter_map(|used| reference[used.tag].written_with.as_ref());
    let is_result_too = is_result_too.map(|condition| format!("Also written {}.", reference.condition_text(condition)));
    let parts =
        [access.to_owned(), is_result_too.collect(), summary(&operand.about.text), kind.unwrap_or_default(), held]
            .into_iter()
            .chain(wraps);
    parts.filter(|part| !part.is_empty()).join(" ")
}

fn value_meaning(syntax: &Syntax, value: Option<usize>) -> String {
    let named = value.and_then(|index| syntax.values.get(index));
    named.map(|(name, about)| format!("{name}: {}", summary(&about.text))).unwrap_or_default()
}
