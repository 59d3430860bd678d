//! Holds a call's lists against those of the function, the prototype or all the listed functions that it names last.

use super::declarations::{Declared, Parameter, Signature, bytes_of};
use super::symbols::Symbols;
use super::terms::{Body, Term};
use super::typed::{Enclosure, Faulty, ItemValue};
use super::verdict::Fault;
use crate::model::{Reference, TypeId};
use itertools::Itertools;

pub fn check<'l>(reference: &Reference, terms: &[Term<'l>], symbols: &Symbols) -> Result<(), Faulty<'l>> {
    let is_list = |term: &Term| matches!(term.body, Body::Items(Enclosure::Parentheses, _));
    let callee = terms.iter().rev().find(|term| !is_list(term));
    let Some((callee, declared)) = callee.and_then(|term| Some((term, term.body.only_name()?))) else { return Ok(()) };
    let Some(signatures) = symbols.signatures(declared) else {
        // A register here is a fault of its operand.
        return if declared.data.is_some() { Ok(()) } else { Err((callee.text, Fault::NoCallees)) };
    };
    let list = |term: &Term<'l>| {
        let Body::Items(Enclosure::Parentheses, items) = &term.body else { return None };
        Some(items.iter().map(|item| (&term.text[item.place.clone()], item.value)).collect_vec())
    };
    let lists = [terms.first().and_then(list), terms.iter().skip(1).find_map(list)].map(Option::unwrap_or_default);
    // The assembler holds a call that has no brackets against only one function.
    let has_lists = terms.iter().any(is_list);
    signatures.take(if has_lists { usize::MAX } else { 1 }).try_for_each(|signature| {
        check_lists(reference, callee.text, signature.ok_or((callee.text, Fault::NoCallees))?, &lists, symbols)
    })
}

fn check_lists<'l>(
    reference: &Reference,
    callee: &'l str,
    signature: &Signature,
    lists: &[Vec<(&'l str, ItemValue)>; 2],
    symbols: &Symbols,
) -> Result<(), Faulty<'l>> {
    let (wanted, found) = (signature.each_ref().map(Vec::len), lists.each_ref().map(Vec::len));
    // An array of open size, for a varying number of arguments, may be left out.
    let may_omit_last = signature[1].last().is_some_and(|last| last.array_bytes == Some(0));
    if found != wanted && !(may_omit_last && [found[0], found[1] + 1] == wanted) {
        return Err((callee, Fault::Arguments { wanted, found }));
    }
    let mut pairs = signature.iter().flatten().zip(lists.concat());
    pairs.try_for_each(|(&wanted, (text, value))| {
        argument(reference, wanted, value, symbols).map_err(|fault| (text, fault))
    })
}

fn argument<'l>(
    reference: &Reference,
    wanted: Parameter,
    value: ItemValue,
    symbols: &Symbols,
) -> Result<(), Fault<'l>> {
    let takes = |found: Option<TypeId>| {
        wanted.data.zip(found).is_none_or(|(wanted, found)| reference[wanted].holds.registers.contains(&found))
    };
    let fits = match (value, wanted.array_bytes) {
        // A vector goes by its size alone.
        (ItemValue::Name(Declared { data: Some(found), length, .. }), None) if length.or(wanted.length).is_some() => {
            let bytes = |data: TypeId, length: Option<u32>| bytes_of(reference, data) * u64::from(length.unwrap_or(1));
            wanted.data.is_none_or(|data| bytes(data, wanted.length) == bytes(found, length))
        }
        (ItemValue::Name(Declared { data: found @ Some(_), .. }), None) => match wanted.data {
            Some(wanted) if !takes(found) => return Err(Fault::Type { wanted, found }),
            _ => true,
        },
        (ItemValue::Constant(sort, _), None) => {
            wanted.data.and_then(|data| reference[data].holds.sort.as_ref()).is_none_or(|wanted| wanted == sort.word())
        }
        (ItemValue::Name(Declared { data: Some(_), .. }) | ItemValue::Constant(..), Some(_)) => false,
        (ItemValue::Name(variable), _) => symbols.parameter(variable).is_none_or(|found| {
            let is_alike = match (wanted.array_bytes, found.array_bytes) {
                (Some(wanted), Some(found)) => wanted == 0 || wanted == found,
                (None, None) => takes(found.data),
                _ => false,
            };
            is_alike && found.align == wanted.align
        }),
        _ => true,
    };
    if fits { Ok(()) } else { Err(Fault::Argument(wanted)) }
}
