//! Matches the terms of a line with one form: first its modifiers, then its operands.

use super::conditions::PartialLine;
use super::dialect::Opcode;
use super::expression;
use super::judge::{FormDetails, Judge};
use super::operand::OperandReader;
use super::symbols::Symbols;
use super::terms::{Body, Term};
use super::verdict::{Fault, Match, MatchedModifier, OnFault, OperandValue, Refusal};
use super::{calls, qualifiers, syntax};
use crate::model::{Fit, Form, Modifier, ModifierId, Qualified, Reference, Version};
use crate::text::cursor::Cursor;
use itertools::Itertools;
use std::borrow::Cow;

/// A slot, and the terms that are written for it.
type Placed<'l, 't> = (usize, &'t [Term<'l>]);

/// A form that the GPU lacks, or a wrong number of operands, ends the reading whatever `on_fault` says.
pub fn read<'l>(
    judge: &'l Judge<'l>,
    index: usize,
    opcode: &Opcode<'l>,
    terms: &[Term<'l>],
    symbols: &Symbols,
    on_fault: OnFault<'_, 'l>,
) -> Result<Match<'l>, Refusal<'l>> {
    let (reference, form, mnemonic) = (judge.reference, judge.form(index), opcode.mnemonic);
    let refusal = |text, slot, fault| Refusal { form: Some(index), slot, text, fault };
    let details = judge.details(index);
    if details.is_absent {
        return Err(refusal(mnemonic, None, Fault::FormNotOnGpu));
    }
    let (early, others) = modifier_before_last(judge, form, terms, symbols).unzip();
    let terms = others.as_deref().unwrap_or(terms);
    let (mut qualifiers, mut version, mut operand_count) = (Qualified::default(), Version::default(), terms.len());
    if form.table_line.is_some() || !opcode.qualifiers.is_empty() {
        (qualifiers, version) =
            qualifiers::read(reference, &form.shape, opcode).map_err(|(text, fault)| refusal(text, None, fault))?;
        version = version.max(reference[judge.target].since);
    } else {
        operand_count = first_modifier(form, details.ends_in_phrase, terms);
    }
    let (operands, modifiers) = terms.split_at(operand_count);
    let unjudged = operands.iter().find(|term| term.body == Body::Unjudged).map(|term| term.text);
    let mut found = Match {
        form: index,
        operands: Vec::with_capacity(operands.len()),
        modifiers: Vec::new(),
        qualifiers,
        version,
        exception: None,
        unjudged,
    };
    read_modifiers(judge, modifiers, symbols, &mut found, on_fault)?;
    if let Some((written, fit)) = early {
        if found.modifiers.iter().any(|other| other.modifier == written.modifier) {
            on_fault(refusal(written.text, None, Fault::RepeatedModifier(written.modifier)))?;
        }
        match fit {
            Fit::Outside(range) => {
                on_fault(refusal(written.text, None, Fault::ModifierValue(written.modifier, Some(range))))?
            }
            Fit::Unjudged => found.unjudged = found.unjudged.or(Some(written.text)),
            _ => found.modifiers.push(written),
        }
    }
    let is_missing = |modifier: ModifierId| found.modifiers.iter().all(|written| written.modifier != modifier);
    for used in form.shape.modifiers.iter().filter(|used| used.required && is_missing(used.modifier)) {
        on_fault(refusal(mnemonic, None, Fault::MissingModifier(used.modifier)))?;
    }
    let line = PartialLine::read(judge, &found, &|_| None);
    // The sizes and kinds of the operands may depend on the unjudged term, so they cannot be checked.
    if found.unjudged.is_some() {
        return Ok(found);
    }
    let placed = place(reference, &line, operands, details).map_err(|fault| refusal(mnemonic, None, fault))?;
    let kind_in = |slot: usize| match &placed.iter().find(|(placed_slot, _)| *placed_slot == slot)?.1[0].body {
        Body::Registers(registers) => Some(registers.kind),
        body => body.only_name()?.kind,
    };
    let (mut matched, mut unjudged) = (std::mem::take(&mut found.operands), None);
    let line = PartialLine::read(judge, &found, &kind_in);
    for &(slot, terms) in &placed {
        let operand = &reference[form.shape.slots[slot].operand];
        let reader = OperandReader { judge, reference, operand, line: &line, form: index, slot, symbols };
        if terms[0].separator.is_none() && slot > placed[0].0 && judge.dialect.needs_commas() {
            on_fault(refusal(terms[0].text, Some(slot), Fault::Punctuation))?;
        }
        match reader.read(terms) {
            Ok(operand) => {
                unjudged = unjudged.or((operand.holds == OperandValue::Unjudged).then_some(operand.text));
                matched.push(operand);
            }
            Err((text, fault)) => on_fault(refusal(text, Some(slot), fault))?,
        }
    }
    if details.is_call {
        calls::check(reference, operands, symbols).or_else(|(text, fault)| on_fault(refusal(text, None, fault)))?;
    }
    let since = &reference[judge.target].kinds_since;
    let of_kinds = matched.iter().take_while(|_| !since.is_empty()).filter_map(|operand| since.get(&operand.kind?));
    Ok(Match { version: of_kinds.fold(version, |all, since| all.max(*since)), operands: matched, unjudged, ..found })
}

/// A modifier that stands before the last operand, as `dfmt:4, nfmt:7` does, and the line's other terms.
fn modifier_before_last<'l>(
    judge: &Judge,
    form: &Form,
    terms: &[Term<'l>],
    symbols: &Symbols,
) -> Option<((MatchedModifier<'l>, Fit), Vec<Term<'l>>)> {
    let (before, rest) = terms.split_at_checked(form.shape.slots.len().checked_sub(1)?)?;
    let length = rest.iter().position(|term| term.body != Body::Setting).filter(|&length| length > 0)?;
    let text = Term::text_of(&rest[..length]);
    form.shape.modifier_ids().find_map(|modifier| {
        let Modifier { syntax, before_last, .. } = &judge.reference[modifier];
        let fit = Some(syntax::fit(judge, symbols, syntax, before_last, text)).filter(|fit| *fit != Fit::No)?;
        let written = MatchedModifier { modifier, text, plain: plain_text(text, symbols), value: None };
        Some(((written, fit), [before, &rest[length..]].concat()))
    })
}

/// A word such as `done` or `scc` may also be a label or a register, so its place decides.
fn first_modifier(form: &Form, ends_in_phrase: bool, terms: &[Term]) -> usize {
    let is_modifier = |(index, term): (usize, &Term)| {
        // An operand of several words takes all that follow it.
        let is_past_operands = index >= form.shape.slots.len() && !ends_in_phrase;
        term.body == Body::Setting
            || (is_past_operands && may_be_modifier(term))
            || (names_modifier_of(form, term) && !is_register_operand(form, index, term))
    };
    terms.iter().enumerate().position(is_modifier).unwrap_or(terms.len())
}

/// An unknown word with no comma before it is reported as a modifier, and not as one operand too many.
fn may_be_modifier(term: &Term) -> bool {
    let is_word = !matches!(term.body, Body::Registers(_) | Body::List(_) | Body::Unjudged);
    !term.modifiers.is_empty() || (is_word && term.separator.is_none())
}

fn names_modifier_of(form: &Form, term: &Term) -> bool {
    term.modifiers.iter().any(|&modifier| form.shape.modifiers.iter().any(|used| used.modifier == modifier))
}

/// Where an operand may stand, a word that names both a register and a modifier is the register.
fn is_register_operand(form: &Form, index: usize, term: &Term) -> bool {
    let starts_operand = index == 0 || term.separator == Some(',');
    matches!(term.body, Body::Registers(_)) && starts_operand && index < form.shape.slots.len()
}

fn read_modifiers<'l>(
    judge: &'l Judge<'l>,
    terms: &[Term<'l>],
    symbols: &Symbols,
    found: &mut Match<'l>,
    on_fault: OnFault<'_, 'l>,
) -> Result<(), Refusal<'l>> {
    let (reference, listed, form) = (judge.reference, &judge.form(found.form).shape.modifiers, Some(found.form));
    let mut refuse = |term: &Term<'l>, fault| on_fault(Refusal { form, slot: None, text: term.text, fault });
    let places = |term: &'_ Term<'l>| {
        let candidates = term.modifiers;
        (0..listed.len()).filter(move |&place| candidates.contains(&listed[place].modifier))
    };
    for term in terms.iter().filter(|term| places(term).next().is_none()) {
        refuse(term, Fault::UnknownModifier(term.modifiers.first().copied()))?;
    }
    let (mnemonic, mut taken) = (&judge.form(found.form).mnemonic, Vec::<usize>::new());
    for term in terms {
        let plain = plain_text(term.text, symbols);
        let fit = |place: usize| {
            let modifier = &reference[listed[place].modifier];
            let is_off = modifier.off.iter().any(|off| *off == plain)
                || modifier.off_in.iter().any(|(off, mnemonics)| *off == plain && mnemonics.matches(mnemonic));
            let patterns = &judge.vocabulary.patterns[listed[place].modifier.0];
            let by_syntax = || syntax::fit(judge, symbols, &modifier.syntax, patterns, term.text);
            (if is_off { Fit::Yes(None) } else { by_syntax() }, place, is_off)
        };
        let Some((fit, place, is_off)) = places(term).map(fit).max() else { continue };
        let modifier = listed[place].modifier;
        let value = match fit {
            Fit::No | Fit::Outside(_) => {
                let range = if let Fit::Outside(range) = fit { Some(range) } else { None };
                refuse(term, Fault::ModifierValue(modifier, range))?;
                continue;
            }
            Fit::Yes(value) => value,
            Fit::Unjudged => {
                found.unjudged = found.unjudged.or(Some(term.text));
                None
            }
        };
        let may_swap = |other: usize| {
            reference[modifier].any_order.is_some()
                && reference[modifier].any_order == reference[listed[other].modifier].any_order
        };
        if taken.contains(&place) {
            refuse(term, Fault::RepeatedModifier(modifier))?;
        } else if let Some(&later) = taken.iter().find(|&&other| other > place && !may_swap(other)) {
            refuse(term, Fault::ModifierOrder(modifier, listed[later].modifier))?;
        }
        taken.push(place);
        found.modifiers.extend((!is_off).then_some(MatchedModifier { modifier, text: term.text, plain, value }));
    }
    Ok(())
}

fn plain_text<'l>(text: &'l str, symbols: &Symbols) -> Cow<'l, str> {
    let Some((keyword, rest)) = text.split_once(':').filter(|(_, rest)| !is_plain_number(rest)) else {
        return if text.contains(' ') { text.replace(' ', "").into() } else { text.into() };
    };
    if let Some(flags) = plain_list(rest, symbols) {
        return format!("{}:[{flags}]", keyword.trim_end()).into();
    }
    let mut cursor = Cursor::new(rest);
    match expression::read(&mut cursor, symbols).and_then(|value| value.integer()).filter(|_| cursor.is_done()) {
        Some(number) => format!("{}:{number}", keyword.trim_end()).into(),
        None if text.contains(char::is_whitespace) => text.replace(char::is_whitespace, "").into(),
        None => text.into(),
    }
}

/// The numbers of a list in brackets that has more than digits and commas.
fn plain_list(text: &str, symbols: &Symbols) -> Option<String> {
    let items = text.trim().strip_prefix('[')?.strip_suffix(']')?;
    let items = Some(items).filter(|items| items.split(',').any(|item| item.len() != 1 || !is_plain_number(item)))?;
    let numbers: Option<Vec<_>> = items.split(',').map(|item| expression::evaluate(item, symbols)?.integer()).collect();
    Some(numbers?.iter().join(","))
}

/// Decimal or hexadecimal, which conditions read as they are.
fn is_plain_number(text: &str) -> bool {
    let digits = text.strip_prefix("0x").or((!text.starts_with('0') || text == "0").then_some(text));
    digits.is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Shares out the terms among the slots that this line has.
fn place<'l, 't>(
    reference: &Reference,
    line: &PartialLine,
    terms: &'t [Term<'l>],
    details: &FormDetails,
) -> Result<Vec<Placed<'l, 't>>, Fault<'l>> {
    let slots = line.slots;
    let tags = |slot: usize| slots[slot].tags.iter().map(|used| &reference[used.tag]);
    let is_optional = |slot| tags(slot).any(|tag| tag.is_optional);
    let is_present = |slot| line.has_operand(tags(slot));
    let wanted = (0..slots.len()).filter(|&slot| is_present(slot)).count();
    // Optional operands are either all written or all left out.
    let present = (0..slots.len()).filter(|&slot| is_present(slot) && !(terms.len() < wanted && is_optional(slot)));
    let mut placed = Vec::with_capacity(slots.len());
    let (mut rest, wrong_count) = (terms, || Fault::OperandCount { wanted, found: terms.len() });
    for index in present.clone() {
        let is_last = index + 1 == slots.len();
        // A pattern with commas takes as many terms as the later slots can spare.
        let spare = || rest.len().saturating_sub(present.clone().filter(|later| *later > index).count());
        let width = details.widths.get(index).and_then(|widths| widths.iter().copied().find(|width| *width <= spare()));
        let length = if is_last && rest.len() > 1 && details.ends_in_phrase { rest.len() } else { width.unwrap_or(1) };
        let (written, others) = rest.split_at_checked(length).ok_or_else(wrong_count)?;
        placed.push((index, written));
        rest = others;
    }
    if rest.is_empty() { Ok(placed) } else { Err(wrong_count()) }
}
