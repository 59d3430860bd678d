//! Groups an instruction's lane maps into the sets that hold together: on some targets and, in a table, on some opcodes.

use super::{ACCUMULATOR, LaneMapId, Overview, Qualified, QualifierChoice, RESULT, Reference, Shape, TargetId, Values};
use crate::text::order::Ordered;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct LaneMapSet<'a> {
    pub maps: Vec<LaneMapId>,
    pub targets: Vec<TargetId>,
    /// For a table, a line of each form that has the set.
    pub lines: Vec<(&'a Shape, Qualified)>,
}

impl LaneMapSet<'_> {
    /// In words, what tells it from the other sets of a table. Empty for any other.
    pub fn case(&self, reference: &Reference) -> String {
        let cases = self.maps.iter().filter(|_| !self.lines.is_empty()).map(|&id| reference[id].case.as_str());
        cases.flat_map(|case| case.split(", ")).filter(|part| !part.is_empty()).unique().join(", ")
    }

    /// For each of its lines, the places of the form with the values that keep to this set.
    pub fn opcodes(&self, reference: &Reference) -> Vec<Vec<QualifierChoice>> {
        let narrowed = |&(shape, line): &(&Shape, Qualified)| {
            let places = shape.qualifiers.iter().enumerate().map(|(index, place)| {
                let keeps = |value: &u8| {
                    self.maps.iter().all(|&id| reference[id].holds_on(shape, line.with(index, Some(*value))))
                };
                let values = place.choice.values.iter().filter(keeps).fold(0, |all, value| all | Values::only(value).0);
                QualifierChoice { values: Values(values), ..place.choice.clone() }
            });
            places.collect_vec()
        };
        self.lines.iter().map(narrowed).unique().collect()
    }

    /// Whether a product has an accumulator that goes by the map of its result.
    pub fn implies_accumulator(&self, reference: &Reference) -> bool {
        let mut maps = self.maps.iter().map(|&id| &reference[id]);
        let has = |matrix: &str| maps.clone().any(|map| map.matrix == matrix && map.placement.is_some());
        has("B") && has(RESULT) && !maps.any(|map| map.matrix == ACCUMULATOR)
    }
}

impl Shape {
    /// The lines of a table's form that differ in their maps, each with those.
    pub fn lines_by_map(&self, reference: &Reference, maps: &[LaneMapId]) -> Vec<(Qualified, Vec<LaneMapId>)> {
        let conditions = maps.iter().flat_map(|&id| reference[id].qualifier_conditions());
        let lines =
            self.unlike_lines(conditions.clone(), |place| conditions.clone().any(|one| one.is_about(&place.choice)));
        let lines = lines.filter(|&line| self.version_for(line).is_some());
        lines.map(|line| (line, self.maps_on(reference, maps, line))).collect()
    }

    pub fn maps_on(&self, reference: &Reference, maps: &[LaneMapId], line: Qualified) -> Vec<LaneMapId> {
        maps.iter().copied().filter(|&id| reference[id].holds_on(self, line)).collect()
    }
}

impl<'a> Overview<'a> {
    /// The newest is first, and those of unknown maps are last. A table's are in the order of its forms.
    pub fn lane_maps(&self, reference: &'a Reference) -> Vec<LaneMapSet<'a>> {
        let (mut sets, mut known) = (IndexMap::<Vec<LaneMapId>, LaneMapSet>::new(), FxHashMap::default());
        let mut add = |maps: &[LaneMapId], target, line: Option<(&'a Shape, Qualified)>| {
            let set = sets
                .entry(maps.to_vec())
                .or_insert_with(|| LaneMapSet { maps: maps.to_vec(), ..LaneMapSet::default() });
            if let Err(place) = set.targets.binary_search(&target) {
                set.targets.insert(place, target);
            }
            set.lines.extend(line.filter(|(shape, line)| {
                !set.lines.iter().any(|known| std::ptr::eq(known.0, *shape) && known.1 == *line)
            }));
        };
        let tables = self.groups.iter().filter(|group| group.form.table_line.is_some());
        for (&target, form) in tables.clone().flat_map(|group| group.targets.iter().zip(&group.forms)) {
            let maps = reference.lane_maps_of(target, self.name);
            if let Some((shape, line)) = self.opcode_on(target) {
                add(&shape.maps_on(reference, maps, line), target, Some((shape, line)));
            } else if !maps.is_empty() {
                let lines =
                    known.entry((&form.shape, maps)).or_insert_with(|| form.shape.lines_by_map(reference, maps));
                lines.iter().for_each(|(line, maps)| add(maps, target, Some((&form.shape, *line))));
            }
        }
        if tables.count() == 0 {
            self.own_targets().rev().for_each(|(target, name)| add(reference.lane_maps_of(target, name), target, None));
        }
        let sets = sets.into_values().filter(|set| !set.maps.is_empty());
        sets.ordered_by_key(|set| set.maps.iter().all(|&id| reference[id].placement.is_none())).collect()
    }
}
