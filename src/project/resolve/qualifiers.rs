//! Reads qualifiers as forms and conditions name them: `.sat`, `.scope`, `.type(s32|@floats)` and `.alayout=layout`.

use super::names::Names;
use crate::model::{MOST_VALUES, ModifierId, QualifierChoice, Syntax, Values};
use crate::text::order::Ordered;
use crate::text::source::Span;
use crate::text::words::or_list;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The words of every modifier that is a qualifier.
#[derive(Default)]
pub struct QualifierWords {
    /// By modifier.
    pub words: Vec<Vec<String>>,
    having: FxHashMap<String, Vec<ModifierId>>,
}

/// What a modifier may add to a mnemonic, without the dots.
pub fn words_of(syntax: &Syntax) -> Vec<String> {
    if !syntax.patterns.iter().any(|pattern| pattern.text.starts_with('.')) {
        return Vec::new();
    }
    syntax.spellings().iter().filter_map(|spelling| Some(spelling.strip_prefix('.')?.to_owned())).collect()
}

impl QualifierWords {
    pub fn new(names: &Names, words: Vec<Vec<String>>) -> Self {
        let mut having: FxHashMap<String, Vec<ModifierId>> = FxHashMap::default();
        for (index, ((key, span, _), words)) in names.modifiers.iter().zip(&words).enumerate() {
            if words.len() > MOST_VALUES {
                names.fault(span, format!("`{key}` has more than {MOST_VALUES} values"), "split it into several");
            }
            for word in words.iter().take(MOST_VALUES) {
                having.entry(word.clone()).or_default().push(ModifierId(index));
            }
        }
        Self { words, having }
    }

    pub fn is_used(&self) -> bool {
        !self.having.is_empty()
    }

    /// `text` is without its dot. The choice has a name only if the text gives one that is not the modifier's key.
    pub fn choice(&self, names: &Names, text: &str, span: Span) -> Option<QualifierChoice> {
        let (head, list) = text.split_once('(').map_or((text, None), |(head, list)| (head, Some(list)));
        let (name, word) = head.split_once('=').map_or((None, head), |(name, key)| (Some(name), key));
        let by_key = names.modifiers.index_of(word).filter(|&index| !self.words[index].is_empty()).map(ModifierId);
        let listed = match list.map(|list| list.strip_suffix(')')) {
            Some(Some(list)) => Some(list.split('|').collect_vec()),
            Some(None) => {
                names.fault(span, format!("the `(` of `.{text}` is not closed"), "write values as in `.type(s32|u32)`");
                return None;
            }
            None => by_key.is_none().then(|| vec![word]),
        };
        let name = name.or(Some(word).filter(|word| list.is_some() && by_key.is_none() && !word.is_empty()));
        let Some(listed) = listed else {
            let values = Values::first(self.words[by_key?.0].len());
            return Some(QualifierChoice { name: name.map(Into::into), modifier: by_key?, values });
        };
        let modifier = by_key.or_else(|| self.only_modifier_with(names, &listed, span))?;
        let values = listed.iter().try_fold(0, |all, word| Some(all | self.values(names, modifier, word, span)?.0))?;
        Some(QualifierChoice { name: name.map(Into::into), modifier, values: Values(values) })
    }

    fn only_modifier_with(&self, names: &Names, listed: &[&str], span: Span) -> Option<ModifierId> {
        let having = |word: &str| match word.strip_prefix('@') {
            Some(set) => {
                names.modifiers.iter().positions(|(.., raw)| raw.sets.contains_key(set)).map(ModifierId).collect()
            }
            None => self.having.get(word).cloned().unwrap_or_default(),
        };
        if let Some(word) = listed.iter().find(|word| having(word).is_empty()) {
            let known = self.having.keys().map(String::as_str).ordered().chain(names.modifiers.entries.keys().copied());
            names.unknown("qualifier", word, names.sources().narrow(span, word), known);
            return None;
        }
        let mut candidates = having(listed[0]);
        candidates.retain(|id| listed.iter().all(|word| having(word).contains(id)));
        let keys = || or_list(candidates.iter().filter_map(|id| Some(*names.modifiers.entries.get_index(id.0)?.0)));
        match candidates[..] {
            [only] => return Some(only),
            [] => names.fault(span, "no one modifier has all of these values", "give each its own place"),
            _ => names.fault(span, format!("these are values of {}", keys()), "name one, as in `.KEY(VALUE)`"),
        }
        None
    }

    /// Of one word, or of a set after `@`.
    pub fn values(&self, names: &Names, modifier: ModifierId, word: &str, span: Span) -> Option<Values> {
        let (key, (definition, raw)) = names.modifiers.entries.get_index(modifier.0)?;
        let words = &self.words[modifier.0];
        let value = |word: &str, span: Span| {
            let index = words.iter().take(MOST_VALUES).position(|known| known == word);
            let unknown = (&*format!("value of {key}"), word, names.sources().narrow(span, word));
            names.known(index, unknown, words.iter().map(String::as_str)).map(|index| Values::only(index as u8))
        };
        let Some(set) = word.strip_prefix('@') else { return value(word, span) };
        let set = names.known(raw.sets.get(set), ("set", set, span), raw.sets.keys().map(|key| key.as_str()))?;
        let span = definition.file.span(set.range());
        set.split_whitespace().try_fold(Values::default(), |all, word| Some(Values(all.0 | value(word, span)?.0)))
    }
}
