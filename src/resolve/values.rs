//! The table of values of an operand or a modifier, with those that it takes from another.

use super::names::{Keyed, MOST_ANCESTORS, Names};
use crate::load::format::{self, Table, Text};
use crate::model::Prose;
use crate::wildcard::Wildcard;
use indexmap::IndexMap;

/// The fields that make a table of values.
pub struct Fields<'a> {
    from: &'a Option<Text>,
    remove: &'a [Text],
    own: &'a Table<Text>,
}

impl<'a> From<&'a format::Operand> for Fields<'a> {
    fn from(raw: &'a format::Operand) -> Self {
        Self { from: &raw.values_from, remove: &raw.remove_values, own: &raw.values }
    }
}

impl<'a> From<&'a format::Modifier> for Fields<'a> {
    fn from(raw: &'a format::Modifier) -> Self {
        Self { from: &raw.values_from, remove: &raw.remove_values, own: &raw.values }
    }
}

pub fn resolve<'a, T>(names: &Names, among: &Keyed<'a, T>, key: &str) -> Vec<(String, Prose)>
where
    &'a T: Into<Fields<'a>>,
{
    let source = |&index: &usize| {
        let (span, raw) = among.entries[index];
        names.scope(span.file).find(among, raw.into().from.as_ref()?)
    };
    let chain: Vec<usize> = std::iter::successors(among.index_of(key), source).take(MOST_ANCESTORS + 2).collect();
    let mut values: IndexMap<String, Prose> = IndexMap::new();
    for &index in chain.iter().rev() {
        let (span, raw) = among.entries[index];
        let (scope, Fields { from, remove, own }) = (names.scope(span.file), raw.into());
        if let Some(from) = from.as_ref().filter(|_| chain.len() > MOST_ANCESTORS + 1) {
            let message = format!("`values_from` loops, or goes through more than {MOST_ANCESTORS} definitions");
            scope.fault(from, message, "list the values in one of them");
            break;
        }
        for entry in remove {
            let (pattern, before) = (Wildcard::new(entry.trim()), values.len());
            values.retain(|value, _| !pattern.matches(value));
            if values.len() == before {
                names.unknown("shared value", entry, scope.span(entry), values.keys().map(String::as_str));
            }
        }
        values.extend(own.iter().map(|(value, about)| (value.to_string(), scope.prose(about))));
    }
    values.into_iter().collect()
}
