//! Defines the modifiers that disassembly shows and the project lacks.

use super::found::Discoveries;
use super::ranges;
use crate::asm::value;
use crate::asm::write::Line;
use crate::import::assembler::draft::Draft;
use crate::import::assembler::inferred::InferredForm;
use crate::import::assembler::sample::{Sample, needed_for_longest};
use crate::model::{Condition, ModifierId, Pattern, Prose, Syntax, keyword};
use crate::text::order::Ordered;
use crate::verify::assembler::session::Answers;
use anyhow::Result;
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A sample, and a word of it that no modifier spells.
#[derive(Clone, Copy)]
struct UnknownWord<'s> {
    sample: &'s Sample,
    word: &'s str,
}

pub fn define_new(draft: &mut Draft, forms: &[InferredForm], found: &Discoveries) -> Result<()> {
    let by_keyword = unknown_words(draft, found)?.into_iter().into_group_map_by(|unknown| keyword(unknown.word));
    for (name, unknowns) in by_keyword.into_iter().ordered_by_key(|(name, _)| *name) {
        let is_control = unknowns.iter().any(|unknown| lacks_control(draft, unknown.sample));
        for (syntax, varies) in definitions(draft, name, &unknowns)? {
            let same = draft.new_modifiers().find(|&id| draft[id].syntax.patterns == syntax.patterns);
            if is_control {
                define_control(draft, name, syntax, control_beside(draft, forms, &unknowns));
            } else if let Some(same) = same {
                // Later lines may show more values of a modifier that is itself new.
                draft.modifier_mut(same).syntax.values.extend(syntax.values);
            } else {
                draft.define_modifier(name, syntax, varies);
            }
        }
    }
    define_tags(draft, found);
    draft.set_forms(forms);
    Ok(())
}

/// Only in lines that assemble here, and not on the like target's GPU: what that target leaves out stays out.
fn unknown_words<'f>(draft: &Draft, found: &'f Discoveries) -> Result<Vec<UnknownWord<'f>>> {
    let samples = found.samples.values().flatten();
    let all = samples.flat_map(|sample| sample.printed.modifiers.iter().map(move |word| UnknownWord { sample, word }));
    let is_unknown = |word: &&str| !draft.modifiers.iter().any(|modifier| modifier.syntax.spells(word));
    let unknown: BTreeSet<&str> = all.clone().map(|used| used.word).unique().filter(is_unknown).collect();
    let confirmed = draft.confirmed(all.filter(|used| unknown.contains(used.word)).collect(), |used| used.sample)?;
    draft.new_since_like(confirmed, |used| used.sample)
}

/// What stands for the words of one keyword: a range, a flag, a list of numbers, or named values.
/// Each comes with whether its values vary by instruction.
fn definitions(draft: &Draft, name: &str, unknowns: &[UnknownWord]) -> Result<Vec<(Syntax, bool)>> {
    let words = unknowns.iter().map(|unknown| unknown.word).ordered().dedup().collect_vec();
    let old = draft.modifier_ids().filter(|id| !draft.new_modifiers().contains(id)).map(|id| &draft[id]);
    let namesakes = old.filter(|modifier| modifier.syntax.keywords().contains(&name)).collect_vec();
    let is_known_range = namesakes.iter().any(|modifier| modifier.syntax.range().is_some() && !modifier.required);
    let is_new_range = namesakes.is_empty() && words.iter().all(|word| value(word).is_some());
    Ok(if is_known_range || is_new_range {
        let numbered = unknowns.iter().copied().filter(|unknown| value(unknown.word).is_some()).collect_vec();
        let rows = try_words(draft, &numbered, &ranges::spellings(name))?;
        let syntaxes = rows.iter().filter_map(|row| ranges::syntax(name, row)).unique_by(Syntax::range);
        syntaxes.ordered_by_key(Syntax::range).map(|syntax| (syntax, false)).collect()
    } else if words == [name] {
        vec![(syntax_of([name.to_owned()]), false)]
    } else if let Some(list) = as_list(name, &words) {
        vec![list]
    } else if namesakes.is_empty() {
        let values = words.iter().filter_map(|word| Some((word.split_once(':')?.1.to_owned(), Prose::default())));
        let varies = try_words(draft, unknowns, &words)?.iter().flatten().any(|answer| !answer.is_accepted());
        let syntax = Syntax { values: values.collect(), ..syntax_of([format!("{name}:{{value}}")]) };
        vec![(syntax, varies)]
    } else {
        // More values of a known modifier are for a person to place.
        Vec::new()
    })
}

fn syntax_of(patterns: impl IntoIterator<Item = String>) -> Syntax {
    let patterns = patterns.into_iter().filter_map(|text| Pattern::parse(&text).ok()).collect();
    Syntax { patterns, ..Syntax::default() }
}

/// For words such as `op_sel:[0,1,0]`.
fn as_list(name: &str, words: &[&str]) -> Option<(Syntax, bool)> {
    let numbers = |word: &&str| -> Option<Vec<u16>> {
        word[name.len()..].strip_prefix(":[")?.strip_suffix(']')?.split(',').map(|digits| digits.parse().ok()).collect()
    };
    let lists: Vec<Vec<u16>> = words.iter().map(numbers).collect::<Option<_>>()?;
    let highest = lists.iter().flatten().fold(1, |highest, &number| u32::from(number).max(highest));
    let top = (highest + 1).next_power_of_two() - 1;
    let pattern = |length| format!("{name}:[{}]", vec![format!("{{0..{top}}}"); length].join(","));
    // An instruction takes a flag only for the operands that it suits.
    Some((syntax_of(lists.iter().map(Vec::len).ordered().dedup().map(pattern)), top == 1))
}

/// For one sample of each mnemonic, the answers with each of `words` in place of the unknown word.
fn try_words(draft: &Draft, unknowns: &[UnknownWord], words: &[impl AsRef<str>]) -> Result<Vec<Answers>> {
    let features = draft.features();
    let distinct = unknowns.iter().unique_by(|unknown| &unknown.sample.printed.mnemonic);
    let row = |unknown: &UnknownWord| {
        words.iter().map(|word| Line::new(unknown.sample.replacing(unknown.word, word.as_ref()), &features)).collect()
    };
    draft.gpu.ask_rows(&distinct.map(row).collect_vec())
}

/// Whether the line is of a variant that needs a control, such as `quad_perm`, and has no known one.
fn lacks_control(draft: &Draft, Sample { printed, .. }: &Sample) -> bool {
    let forms = draft.targets.iter().flat_map(|target| &target.forms);
    let mut of_variant = forms.filter(|form| form.suffix() == printed.mnemonic.suffix());
    let is_control =
        |word: &String| draft.modifiers.iter().any(|modifier| modifier.required && modifier.syntax.spells(word));
    !draft.is_plain_suffix(printed.mnemonic.suffix())
        && !printed.modifiers.iter().any(is_control)
        && of_variant.next().is_some_and(|form| form.control(draft).is_some())
}

/// The commonest control such that each sample has a modifier that goes with it, such as `row_mask`.
fn control_beside(draft: &Draft, forms: &[InferredForm], unknowns: &[UnknownWord]) -> Option<ModifierId> {
    let has_related_modifier = |control: ModifierId, sample: &Sample| {
        let related = draft.modifier_ids().filter(|&id| draft.knowledge.modifiers.times_together(control, id) > 0);
        related.cartesian_product(&sample.printed.modifiers).any(|(id, word)| draft[id].syntax.spells(word))
    };
    let counts = forms.iter().filter_map(|inferred| inferred.form.control(draft)).counts();
    let mut controls = counts.into_iter().ordered_by_key(|&(id, count)| (Reverse(count), id)).map(|(id, _)| id);
    controls.find(|&control| unknowns.iter().all(|unknown| has_related_modifier(control, unknown.sample)))
}

/// A word that comes with the modifiers of a known control is one more way to write that control.
fn define_control(draft: &mut Draft, name: &str, mut syntax: Syntax, extended: Option<ModifierId>) {
    if let Some(old) = extended {
        // An earlier word may have extended it already.
        let newer =
            draft.new_modifiers().rfind(|&id| draft[id].syntax.patterns.starts_with(&draft[old].syntax.patterns));
        let base = &draft[newer.unwrap_or(old)].syntax;
        let (patterns, values) =
            ([&base.patterns[..], &syntax.patterns].concat(), [&base.values[..], &syntax.values].concat());
        syntax = Syntax { patterns, values, ..base.clone() };
    }
    let name = extended.map_or(name, |old| &draft[old].name).to_owned();
    let id = draft.define_modifier(&name, syntax, false);
    draft.modifier_mut(id).required = true;
}

/// Where a new modifier brings an operand with it, copies the tags of the modifier that did so before.
fn define_tags(draft: &mut Draft, found: &Discoveries) {
    let is_new = |wanted: &String| {
        draft.new_modifiers().any(|id| draft[id].name == keyword(wanted))
            && draft.tags.iter().all(|tag| tag.present_with != Some(Condition::Modifier(wanted.clone())))
    };
    let needed = found.samples.values().flat_map(|samples| needed_for_longest(samples.iter())).filter(is_new);
    let commonest = needed.counts().into_iter().map(|(wanted, count)| (count, wanted)).max();
    if let Some((old, (_, new))) = draft.tags.iter().find_map(|tag| tag.present_with.clone()).zip(commonest) {
        draft.copy_tags(&old, &new);
    }
}
