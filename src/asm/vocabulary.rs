//! The words of one target: how its registers, wrappers and modifiers are spelt.

use super::syntax::words_of;
use super::terms::{Registers, Size};
use crate::model::{Grammar, KindId, MOST_VALUES, ModifierId, Pattern, Reference, Spelling, Syntax, TargetId, keyword};
use crate::text::order::Ordered;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// What may start a register's name, though it starts no other name.
const SIGILS: &[u8] = b"%@#&^`";

/// A spelling with numbers, such as `v[{n}:{last}]`, as the texts around them.
pub struct NumberedSpelling<'a> {
    pub kind: KindId,
    pub before: &'a str,
    /// Between `{n}` and `{last}`, if it has both.
    pub between: Option<&'a str>,
    pub after: &'a str,
}

pub struct Wrapper<'a> {
    pub modifier: ModifierId,
    pub before: &'a str,
    pub after: &'a str,
}

pub struct Vocabulary<'a> {
    /// By kind.
    pub grammars: Vec<&'a Grammar>,
    /// Those of every target, so that one which this target lacks is not taken for a symbol.
    pub named: FxHashMap<&'a str, Registers>,
    pub numbered: Vec<NumberedSpelling<'a>>,
    /// The signs that registers start with, as `%` does in `%r1`.
    pub sigils: Vec<u8>,
    pub wrappers: Vec<Wrapper<'a>>,
    /// The modifiers of the project that start with each keyword.
    pub keywords: FxHashMap<&'a str, Vec<ModifierId>>,
    /// The named values of every target, which are not taken for symbols either.
    pub values: FxHashSet<&'a str>,
    /// By modifier, the patterns of its first word.
    pub patterns: Vec<Vec<Pattern>>,
    /// For each word that may follow a dot in a mnemonic, the modifiers that have it, with its index there.
    pub qualifiers: FxHashMap<&'a str, Vec<(ModifierId, u8)>>,
    /// The modifiers that only follow an operand, as in `{operand}.unified`.
    pub endings: Vec<(ModifierId, &'a Syntax)>,
    /// The instructions whose own names have a dot, if the project has qualifiers.
    pub dotted_names: FxHashSet<&'a str>,
}

impl<'a> Vocabulary<'a> {
    pub fn new(reference: &'a Reference, target: TargetId) -> Self {
        let grammars = reference.kind_ids().map(|kind| reference[target].grammar_of(reference, kind)).collect_vec();
        let mut keywords: FxHashMap<&str, Vec<ModifierId>> = FxHashMap::default();
        let mut wrappers = Vec::new();
        for id in reference.modifier_ids() {
            let texts = reference[id].syntax.patterns.iter().map(|pattern| &pattern.text).chain(&reference[id].off);
            for text in texts.chain(reference[id].off_in.iter().map(|(off, _)| off)) {
                match text.split_once("{operand}") {
                    Some((before, after)) => wrappers.push(Wrapper { modifier: id, before, after }),
                    None => keywords.entry(keyword(text)).or_default().push(id),
                }
            }
        }
        let endings = wrappers.iter().filter(|wrapper| wrapper.before.is_empty());
        let endings = endings.map(|wrapper| wrapper.modifier).dedup().map(|id| (id, &reference[id].syntax)).collect();
        wrappers.retain(|wrapper| !wrapper.before.trim().is_empty());
        let mut qualifiers: FxHashMap<&str, Vec<_>> = FxHashMap::default();
        for id in reference.modifier_ids() {
            let words = reference[id].words.iter().take(MOST_VALUES).zip(0..);
            words.for_each(|(word, value)| qualifiers.entry(word).or_default().push((id, value)));
        }
        let names = reference.instructions.names.keys().take_while(|_| !qualifiers.is_empty());
        let dotted_names = names.filter(|name| name.contains('.')).map(String::as_str).collect();
        let first_words = |id: ModifierId| {
            let patterns = reference[id].syntax.patterns.iter().chain(&reference[id].also);
            patterns.filter_map(|pattern| words_of(pattern).into_iter().next()).collect()
        };
        let of_operands = reference.operands.iter().flat_map(|operand| &operand.syntax.values);
        let values = of_operands.chain(reference.modifiers.iter().flat_map(|modifier| &modifier.syntax.values));
        let (named, numbered) = (named(reference, &grammars), numbered(reference, &grammars));
        let starts = numbered.iter().map(|spelling| spelling.before).chain(named.keys().copied());
        Self {
            sigils: starts.map(|start| start.as_bytes()[0]).filter(|byte| SIGILS.contains(byte)).unique().collect(),
            values: values.flat_map(|(value, _)| value.split(',')).map(str::trim).collect(),
            named,
            numbered,
            patterns: reference.modifier_ids().map(first_words).collect(),
            grammars,
            wrappers,
            keywords,
            qualifiers,
            endings,
            dotted_names,
        }
    }
}

fn is_name(spelling: &str) -> bool {
    let is_start = |first: u8| first.is_ascii_alphabetic() || b"_$".contains(&first) || SIGILS.contains(&first);
    spelling.bytes().next().is_some_and(is_start) && !spelling.contains('{')
}

fn named<'a>(reference: &'a Reference, grammars: &[&'a Grammar]) -> FxHashMap<&'a str, Registers> {
    let mut named = FxHashMap::default();
    let elsewhere = reference.targets.iter().flat_map(|target| &target.grammar).map(|(kind, grammar)| (*kind, grammar));
    let elsewhere = reference.kind_ids().map(|kind| (kind, &reference[kind].grammar)).chain(elsewhere);
    let here = reference.kind_ids().map(|kind| ((kind, grammars[kind.0]), true));
    for ((kind, grammar), is_spelt_here) in elsewhere.map(|pair| (pair, false)).chain(here) {
        let mut add = |names: &'a [String], size: Size| {
            for (first, name) in (0..).zip(names).filter(|(_, name)| is_name(name)) {
                named.insert(name.as_str(), Registers { kind, first, size, is_spelt_here });
            }
        };
        match &reference[kind].spelling {
            Spelling::Named(sizes) => {
                sizes.iter().for_each(|(bits, names)| add(names, Size::Bits(*bits)));
                add(&grammar.also, sizes.keys().next().copied().map_or(Size::Any, Size::Bits));
            }
            Spelling::Samples(_) if reference[kind].declared_with.is_some() => {}
            Spelling::Samples(samples) => {
                add(samples, Size::Any);
                add(&grammar.also, Size::Any);
            }
            Spelling::Registers { .. } | Spelling::Range(_) | Spelling::Group(_) => {}
        }
    }
    named
}

fn numbered<'a>(reference: &'a Reference, grammars: &[&'a Grammar]) -> Vec<NumberedSpelling<'a>> {
    let spellings = reference.kind_ids().flat_map(|kind| {
        let patterns = match &reference[kind].spelling {
            Spelling::Registers { single, tuple, .. } => [Some(single), tuple.as_ref()],
            _ => [None, None],
        };
        patterns.into_iter().flatten().chain(&grammars[kind.0].also).filter_map(move |text| {
            let (before, rest) = text.split_once("{n}").filter(|(before, _)| !before.is_empty())?;
            let (between, after) = rest.split_once("{last}").map_or((None, rest), |(a, b)| (Some(a), b));
            Some(NumberedSpelling { kind, before, between, after })
        })
    });
    // The commonest are the shortest.
    spellings.ordered_by_key(|spelling| spelling.before.len() + spelling.after.len()).collect()
}
