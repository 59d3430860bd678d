//! Matches an operand whose names are declared with its slot: its punctuation, its length, and each item's kind and type.

use super::declarations::Declared;
use super::operand::OperandReader;
use super::terms::{Body, Term};
use super::verdict::{Fault, OperandValue};
use crate::model::{ConstantSort, Holds, KindId, Length, ModifierId, Punctuation, TypeId, Typing};
use itertools::Itertools;
use std::ops::Range;

/// No register is a longer vector.
pub(super) const LONGEST_REGISTER: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Enclosure {
    None,
    /// A vector.
    Braces,
    /// A list.
    Parentheses,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// Where it stands in its term's text.
    pub place: Range<usize>,
    pub value: ItemValue,
    /// Whether a number is added to it.
    pub has_offset: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ItemValue {
    /// One that the program declares, or that a kind lists.
    Name(Declared),
    /// With its value, if it is an integer.
    Constant(ConstantSort, i64),
    /// A name in a text that need not declare it.
    Untyped {
        may_be_vector: bool,
    },
    /// An operand of inline assembly, such as `%0`, for which the compiler writes a register or a constant.
    Placeholder,
    Undeclared,
}

pub(super) type Faulty<'l> = (&'l str, Fault<'l>);

impl Body {
    pub(super) fn only_name(&self) -> Option<Declared> {
        let Self::Items(Enclosure::None, items) = self else { return None };
        if let ItemValue::Name(declared) = items.first()?.value { Some(declared) } else { None }
    }
}

impl<'l> OperandReader<'l, '_> {
    pub(super) fn typed(&self, typing: &Typing, term: &Term<'l>) -> Result<(Option<KindId>, OperandValue), Faulty<'l>> {
        let whole = |fault| (term.text, fault);
        let Body::Items(enclosure, items) = &term.body else { return Err(whole(Fault::Unreadable)) };
        // `name[index]` may also stand for the address itself, where a variable may.
        let is_element = term.brackets[0] && !term.text.starts_with('[');
        let [opens_bracket, closes_bracket] =
            if is_element && !typing.punctuation.opens_bracket { [false; 2] } else { term.brackets };
        if typing.punctuation
            != (Punctuation { follows_bar: term.separator == Some('|'), opens_bracket, closes_bracket })
        {
            return Err(whole(Fault::Punctuation));
        }
        // An address that shares its brackets, as with coordinates, takes no offset.
        if opens_bracket && !closes_bracket && items.iter().any(|item| item.has_offset) {
            return Err(whole(Fault::Punctuation));
        }
        self.check_wraps(term).or_else(|_| self.check_wraps(&self.with_own_ending(term))).map_err(whole)?;
        let (reference, line) = (self.reference, self.line);
        let (_, kinds) = line.apply(self.operand.cases.iter(), 1, 0, &self.operand.kinds);
        let text = |item: &Item| &term.text[item.place.clone()];
        let kind_of = |item: &Item| {
            self.item_kind(item, kinds, (opens_bracket || is_element, *enclosure)).map_err(|fault| (text(item), fault))
        };
        let found: Vec<Option<KindId>> = items.iter().map(kind_of).try_collect()?;
        if items.iter().any(|item| matches!(item.value, ItemValue::Name(Declared { kind: None, .. }))) {
            return Ok((None, OperandValue::Unjudged));
        }
        let is_vector = *enclosure == Enclosure::Braces;
        // An exception may let a wrong length pass, so the types come first, unless no vector belongs here at all.
        let length = check_length(typing, typing.items(reference, line.places, line.qualifiers), *enclosure, items);
        let has_types = length.is_ok() || typing.length.is_some();
        if let Some(data) = typing.data_type(reference, line.places, line.qualifiers).filter(|_| has_types) {
            let wrong = if is_vector {
                self.misfit_in_vector(data, items).map_err(whole)?
            } else {
                self.misfit(data, items, false)
            };
            if let Some(item) = wrong {
                let found = if let ItemValue::Name(declared) = item.value { declared.data } else { None };
                // A constant misfits a vector only if all its items are constants.
                let is_whole = is_vector && matches!(item.value, ItemValue::Constant(..));
                return Err((if is_whole { term.text } else { text(item) }, Fault::Type { wanted: data, found }));
            }
        }
        length.map_err(whole)?;
        Ok(match &items[..] {
            [Item { value: ItemValue::Constant(..), .. }] if !is_vector => (found[0], OperandValue::Number),
            [_] if *enclosure == Enclosure::None => (found[0], OperandValue::Special(None)),
            _ => (None, OperandValue::List(items.len() as u32)),
        })
    }

    /// Several modifiers may have an ending such as `.b0`, and the slot's own is meant.
    fn with_own_ending(&self, term: &Term<'l>) -> Term<'l> {
        let (reference, ending) = (self.reference, &term.text[term.text.rfind('.').unwrap_or_default()..]);
        let has_it = |id: &ModifierId| reference[*id].syntax.ends_operand_in(ending);
        let of_slot = self.line.slots[self.slot].wraps(reference).copied().find(has_it);
        Term { wraps: term.wraps.map(|wrap| wrap.filter(has_it).and(of_slot).or(wrap)), ..term.clone() }
    }

    fn item_kind(
        &self,
        item: &Item,
        takes: &'l [KindId],
        (is_address, enclosure): (bool, Enclosure),
    ) -> Result<Option<KindId>, Fault<'l>> {
        let (reference, operand) = (self.reference, self.operand);
        let mut kinds = takes.iter().flat_map(|kind| reference.members(kind)).copied();
        let is_here = |kind: KindId| reference[self.judge.target].kinds.contains(&kind);
        let is_sum = item.has_offset && !is_address;
        let is_any_constant = |kind: KindId| reference[kind].is_number() && reference[kind].range().is_none();
        match item.value {
            ItemValue::Undeclared => Err(Fault::Undeclared),
            ItemValue::Name(Declared { kind: None, .. }) => Ok(None),
            // A name with a number added is a value that the assembler works out, so it stands where any constant may.
            ItemValue::Name(Declared { kind: Some(kind), .. }) if is_sum && kinds.clone().any(is_any_constant) => {
                Ok(Some(kind))
            }
            ItemValue::Name(Declared { kind: Some(kind), data, .. }) => match kinds.contains(&kind) {
                true if is_sum && data.is_some() => Err(Fault::Value(None)),
                true => Ok(Some(kind)),
                false if enclosure == Enclosure::Braces && is_here(kind) => Err(Fault::NotInVector(kind)),
                false if is_here(kind) => Err(Fault::Kind { found: Some(kind), takes }),
                false => Err(Fault::NotOnGpu(kind)),
            },
            ItemValue::Placeholder => Ok(None),
            ItemValue::Untyped { .. } => kinds
                .any(|kind| reference[kind].declared_with.is_some())
                .then_some(None)
                .ok_or(Fault::Kind { found: None, takes }),
            ItemValue::Constant(sort, number) => {
                let is_aligned = operand.align.is_none_or(|multiple| number % i64::from(multiple) == 0);
                let is_within = |[low, high]: [i64; 2]| sort == ConstantSort::Integer && (low..=high).contains(&number);
                if !is_aligned {
                    return Err(Fault::Value(None));
                }
                let is_spelt = || sort == ConstantSort::Integer && operand.syntax.spells(&number.to_string());
                let numbers = kinds.filter(|&kind| reference[kind].is_number());
                let kind = numbers.clone().find(|&kind| reference[kind].range().is_none_or(is_within));
                let range = operand.range.or(numbers.filter_map(|kind| reference[kind].range()).last());
                match kind {
                    _ if kind.is_some() || operand.range.is_some_and(is_within) || is_spelt() => Ok(kind),
                    _ if range.is_some() || operand.is_special() => Err(Fault::Value(range)),
                    _ => Err(Fault::Kind { found: None, takes }),
                }
            }
        }
    }

    /// The first item that an operand of this type cannot hold.
    fn misfit<'i>(&self, data: TypeId, items: &'i [Item], is_vector: bool) -> Option<&'i Item> {
        let Holds { registers, wider, in_vectors, constants, .. } = &self.reference[data].holds;
        let takes = |found: &TypeId| {
            registers.contains(found)
                || (self.operand.takes_wider && wider.contains(found))
                || (is_vector && in_vectors.contains(found))
        };
        items.iter().find(|item| match item.value {
            ItemValue::Constant(sort, _) => !constants.contains(&sort),
            ItemValue::Name(Declared { data: Some(found), .. }) => !takes(&found),
            ItemValue::Name(Declared { kind: Some(kind), .. }) => {
                let types = &self.reference[kind].types;
                !types.is_empty() && !types.iter().any(takes)
            }
            _ => false,
        })
    }

    /// Neighbours must be of one sort, and all registers of one size. If their types differ, the vector is plain bits.
    fn misfit_in_vector<'i>(&self, data: TypeId, items: &'i [Item]) -> Result<Option<&'i Item>, Fault<'l>> {
        let reference = self.reference;
        let as_bits = |id: TypeId| reference[id].holds.as_bits.unwrap_or(id);
        let type_of = |item: &Item| match item.value {
            ItemValue::Name(Declared { data: Some(data), .. }) => Some(data),
            ItemValue::Name(Declared { kind: Some(kind), .. }) => reference[kind].types.first().copied().map(as_bits),
            _ => None,
        };
        let sort_of = |item: &Item| match item.value {
            ItemValue::Constant(sort, _) => Some(sort.word()),
            _ => reference[type_of(item)?].holds.sort.as_deref(),
        };
        let is_placeholder = |item: &Item| matches!(item.value, ItemValue::Name(_)) && type_of(item).is_none();
        let mut neighbours = items.iter().map(sort_of).tuple_windows().filter_map(|(a, b)| a.zip(b));
        let types = items.iter().filter_map(type_of);
        if items.iter().all(is_placeholder)
            || neighbours.any(|(a, b)| a != b)
            || !types.clone().map(as_bits).all_equal()
        {
            return Err(Fault::MixedVector);
        }
        let Some((register, found)) = items.iter().find_map(|item| Some((item, type_of(item)?))) else {
            return Ok(self.misfit(data, items, true));
        };
        // A name that is not declared may be what makes the types differ.
        let is_uniform = items.iter().all(|item| type_of(item) == Some(found) || is_placeholder(item));
        let whole = ItemValue::Name(Declared {
            data: Some(if is_uniform { found } else { as_bits(found) }),
            ..Declared::default()
        });
        let is_misfit = self.misfit(data, &[Item { value: whole, ..register.clone() }], true).is_some();
        Ok(is_misfit.then_some(register))
    }
}

fn check_length<'l>(
    typing: &Typing,
    wanted: Option<u32>,
    enclosure: Enclosure,
    items: &[Item],
) -> Result<(), Fault<'l>> {
    let found = match (enclosure, items.first().map(|item| item.value)) {
        _ if typing.length == Some(Length::List) => {
            return if enclosure == Enclosure::Parentheses { Ok(()) } else { Err(Fault::Punctuation) };
        }
        (Enclosure::Parentheses, Some(ItemValue::Constant(..))) if items.len() == 1 => None,
        (Enclosure::Parentheses, _) => return Err(Fault::Punctuation),
        // Where a qualifier could have made it a vector, a scalar may stand in braces.
        (Enclosure::Braces, _) if items.len() == 1 && wanted.is_none() && typing.length.is_some() => None,
        (Enclosure::Braces, _) => Some(items.len() as u32),
        // Coordinates, which follow something in their brackets, are a vector or a register.
        (Enclosure::None, Some(ItemValue::Constant(..)))
            if typing.length.is_some() && typing.punctuation.closes_bracket =>
        {
            return Err(Fault::Punctuation);
        }
        (Enclosure::None, Some(ItemValue::Name(declared))) => declared.length,
        (Enclosure::None, Some(ItemValue::Untyped { may_be_vector: true })) => {
            wanted.filter(|count| (2..=LONGEST_REGISTER).contains(count))
        }
        (Enclosure::None, _) => None,
    };
    if found == wanted { Ok(()) } else { Err(Fault::Length { wanted, found }) }
}
