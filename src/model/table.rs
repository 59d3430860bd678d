//! An instruction's table of forms across targets: which of them have each form and qualifier, and from which version.

use super::{Group, ModifierId, Overview, QualifierChoice, Reference, Since, TargetId, Values, Version};
use crate::text::order::Ordered;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Qualifiers that fewer targets have than their form, or that need a later version.
pub struct Limit {
    /// ".v8 or .L2::256B", ".sys with .b128".
    pub words: String,
    pub since: Since,
}

/// Targets that are alike in all the qualifiers of an instruction share a column.
pub struct QualifierTable {
    pub columns: Vec<Vec<TargetId>>,
    /// The instruction as a whole, by column.
    pub whole: Vec<Option<Version>>,
    /// Each modifier's values, by column. Values that are alike and have no meaning of their own share a row.
    pub rows: IndexMap<ModifierId, Vec<QualifierRow>>,
}

pub struct QualifierRow {
    pub values: Values,
    pub cells: Vec<Option<Version>>,
}

impl Group<'_> {
    /// For the lines that have all of these qualifiers.
    pub fn since(&self, reference: &Reference, with: &[QualifierChoice]) -> Since {
        let (mut since, mut known) = (vec![None; reference.targets.len()], FxHashMap::default());
        for (target, form) in self.targets.iter().zip(&self.forms) {
            since[target.0] = *known.entry(&form.shape).or_insert_with(|| form.shape.lowest_version_with(with));
        }
        since
    }

    /// Each value that a place has on some target, as a condition.
    fn values(&self) -> impl Iterator<Item = QualifierChoice> {
        let places = self.form.table_line.iter().flat_map(|line| &line.qualifiers);
        places.flat_map(|place| {
            place
                .choice
                .values
                .iter()
                .map(|value| QualifierChoice { values: Values::only(value), ..place.choice.clone() })
        })
    }

    pub fn limits(&self, reference: &Reference) -> Vec<Limit> {
        let (whole, mut alike) = (self.since(reference, &[]), IndexMap::<Since, Vec<QualifierChoice>>::new());
        for value in self.values() {
            let choices = alike.entry(self.since(reference, std::slice::from_ref(&value))).or_default();
            match choices.last_mut().filter(|last| last.is_about(&value)) {
                Some(last) => last.values.0 |= value.values.0,
                None => choices.push(value),
            }
        }
        let text = |choice: &QualifierChoice| choice.text_in(reference, &self.form.shape);
        let singles =
            alike.into_iter().map(|(since, choices)| Limit { words: choices.iter().map(text).join("; "), since });
        let combinations =
            self.forms.iter().flat_map(|form| &form.shape.requirements).map(|requirement| &requirement.with);
        let combinations = combinations.filter(|with| with.len() > 1).unique();
        let combinations = combinations
            .map(|with| Limit { words: with.iter().map(text).join(" with "), since: self.since(reference, with) });
        singles.chain(combinations).filter(|limit| limit.since != whole).collect()
    }
}

impl Overview<'_> {
    /// None unless its forms are from a table.
    pub fn qualifier_table(&self, reference: &Reference) -> Option<QualifierTable> {
        self.groups.first()?.form.table_line.as_ref()?;
        let lower = |all: &mut Since, more: Since| {
            all.iter_mut().zip(more).for_each(|(known, other)| *known = known.iter().copied().chain(other).min());
        };
        let nowhere = vec![None; reference.targets.len()];
        let (mut whole, mut values) = (nowhere.clone(), IndexMap::<_, IndexMap<_, _>>::new());
        for group in &self.groups {
            lower(&mut whole, group.since(reference, &[]));
            for value in group.values() {
                let row = values.entry(value.modifier).or_default().entry(value.values).or_insert(nowhere.clone());
                lower(row, group.since(reference, &[value]));
            }
        }
        let mut columns = IndexMap::<Vec<_>, Vec<TargetId>>::new();
        for &(target, _) in &self.targets {
            let all = values.values().flat_map(IndexMap::values).chain([&whole]);
            columns.entry(all.map(|since| since[target.0]).collect()).or_default().push(target);
        }
        let columns = columns.into_values().collect_vec();
        let by_column = |since: &Since| columns.iter().map(|targets| since[targets[0].0]).collect_vec();
        let rows = values.into_iter().map(|(modifier, rows)| {
            let mut merged = IndexMap::<_, Values>::new();
            for (value, since) in rows.into_iter().ordered_by_key(|(value, _)| value.0) {
                let meaning = reference[modifier].meaning(value).map(|about| &about.text);
                merged.entry((meaning, by_column(&since))).or_default().0 |= value.0;
            }
            (modifier, merged.into_iter().map(|((_, cells), values)| QualifierRow { values, cells }).collect())
        });
        Some(QualifierTable { whole: by_column(&whole), rows: rows.collect(), columns })
    }
}
