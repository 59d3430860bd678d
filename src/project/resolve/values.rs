//! The table of values of an operand or a modifier, with those that it takes from another.

use super::names::{Keyed, MOST_ANCESTORS, Names};
use crate::model::Prose;
use crate::project::load::format::{self, Table, Text};
use crate::text::wildcard::Wildcard;
use indexmap::IndexMap;

/// The fields that make a table of values.
pub struct Fields<'a> {
    from: &'a Option<Text>,
    pub remove: &'a [Text],
    pub values: &'a Table<Text>,
    pub fields: &'a [format::NumberField],
    pub numbers: &'a Table<u32>,
    pub same_as: &'a Table<Text>,
}

impl<'a> From<&'a format::Operand> for Fields<'a> {
    fn from(raw: &'a format::Operand) -> Self {
        Self {
            from: &raw.values_from,
            remove: &raw.remove_values,
            values: &raw.values,
            fields: &raw.fields,
            numbers: &raw.numbers,
            same_as: &raw.same_as,
        }
    }
}

impl<'a> From<&'a format::Modifier> for Fields<'a> {
    fn from(raw: &'a format::Modifier) -> Self {
        Self {
            from: &raw.values_from,
            remove: &raw.remove_values,
            values: &raw.values,
            fields: &raw.fields,
            numbers: &raw.numbers,
            same_as: &raw.same_as,
        }
    }
}

/// A definition, and then those that it takes its values from.
pub fn ancestry<'a, T>(names: &Names, among: &Keyed<'a, T>, key: &str) -> Vec<usize>
where
    &'a T: Into<Fields<'a>>,
{
    let source = |&index: &usize| {
        let (span, raw) = among.entries[index];
        names.scope(span.file).find(among, raw.into().from.as_ref()?)
    };
    std::iter::successors(among.index_of(key), source).take(MOST_ANCESTORS + 2).collect()
}

pub fn resolve<'a, T>(names: &Names, among: &Keyed<'a, T>, key: &str) -> Vec<(String, Prose)>
where
    &'a T: Into<Fields<'a>>,
{
    let chain = ancestry(names, among, key);
    let mut values: IndexMap<String, Prose> = IndexMap::new();
    for &index in chain.iter().rev() {
        let (span, raw) = among.entries[index];
        let (scope, Fields { from, remove, values: added, .. }) = (names.scope(span.file), raw.into());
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
        values.extend(added.iter().map(|(value, about)| (value.to_string(), scope.prose(about))));
    }
    values.into_iter().collect()
}
