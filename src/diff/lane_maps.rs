//! The matrices whose elements lie in other lanes or registers on the new target.

use super::grouped;
use super::pairs::Pairs;
use super::result::{Filter, Impact, SummaryLine};
use super::side::Side;
use crate::model::{ACCUMULATOR, LaneMap, Mnemonic, Placement, RESULT};
use crate::text::order::Ordered;
use crate::text::words::and_list;
use itertools::{Itertools, iproduct};

pub fn lines(old: &Side, new: &Side, pairs: &Pairs, filter: &Filter) -> Vec<SummaryLine> {
    let is_kept = |side: &Side, name: &str| side.mnemonics_of(side.forms(name)).any(|entry| filter.keeps(side, entry));
    let kept =
        old.target.lane_maps.keys().filter_map(|name| Some([name.as_str(), pairs.instructions.get(name.as_str())?]));
    let kept = kept.filter(|[before, after]| is_kept(old, before) || is_kept(new, after));
    let said = kept.flat_map(|names| sentences(old, new, names).into_iter().map(move |text| (text, names[1])));
    let lines = grouped(said, |(text, _)| text.clone()).into_iter().map(|(text, said)| {
        let mnemonics = said.iter().map(|(_, name)| Mnemonic::bare(name)).ordered().collect();
        SummaryLine { mnemonics, ..SummaryLine::new(Impact::Differs, text) }
    });
    lines.collect()
}

/// For one instruction, by its name on each side: what changes, and what cannot be compared.
pub fn sentences(old: &Side, new: &Side, [before, after]: [&str; 2]) -> Vec<String> {
    let ids = [(old, before), (new, after)].map(|(side, name)| (side, side.reference.lane_maps_of(side.id, name)));
    if old.is_same_project(new) && ids[0].1 == ids[1].1 {
        return Vec::new();
    }
    let [olds, news] = ids.map(|(side, ids)| ids.iter().map(|&id| &side.reference[id]).collect_vec());
    // None if it cannot be told. A map that is inherited stays as it is, and so does the GPU between two revisions.
    let is_same = |(a, b): &(&LaneMap, &LaneMap)| match a.placement.as_ref().zip(b.placement.as_ref()) {
        Some((a, b)) => Some(a.is_same(b)),
        None => (a.key == b.key || !old.is_same_project(new)).then_some(true),
    };
    let (mut changed, mut unknown) = (Vec::new(), Vec::new());
    for matrix in olds.iter().chain(&news).map(|map| map.matrix.as_str()).unique() {
        let pairs = iproduct!(of_matrix(&olds, matrix), of_matrix(&news, matrix));
        let pairs = pairs.filter(|&(a, b)| are_counterparts((old, a), (new, b))).collect_vec();
        for (found, verdict) in [(&mut changed, Some(false)), (&mut unknown, None)] {
            let some = pairs.iter().filter(|pair| is_same(pair) == verdict).collect_vec();
            if some.len() < pairs.len() {
                found.extend(some.iter().map(|(a, _)| format!("{matrix} in {}", a.scope_text(old.reference))));
            } else if !some.is_empty() {
                found.push(matrix.to_owned());
            }
        }
    }
    let changed = match &changed[..] {
        [] => None,
        [only] => Some(format!("The lane map of {only} changes, so its elements are in other lanes or registers")),
        _ => Some(format!(
            "The lane maps of {} change, so their elements are in other lanes or registers",
            and_list(&changed)
        )),
    };
    let unknown = (!unknown.is_empty()).then(|| {
        format!("The lane maps may change: for {}, no source gives those of both targets", and_list(&unknown))
    });
    changed.into_iter().chain(unknown).collect()
}

fn of_matrix<'a>(maps: &[&'a LaneMap], matrix: &str) -> Vec<&'a LaneMap> {
    let found = maps.iter().copied().filter(|map| map.matrix == matrix).collect_vec();
    if found.is_empty() && matrix == ACCUMULATOR { of_matrix(maps, RESULT) } else { found }
}

/// Whether they are for the same lines in waves of the same size.
fn are_counterparts(a: (&Side, &LaneMap), b: (&Side, &LaneMap)) -> bool {
    let lanes =
        |map: &LaneMap| map.placement.as_ref().map(Placement::lanes).or(map.wave.as_ref().map(|wave| wave.lanes));
    let when = |(side, map): (&Side, &LaneMap)| {
        map.when.iter().flatten().map(|condition| condition.word(side.reference)).collect_vec()
    };
    let (of_a, of_b) = (when(a), when(b));
    // Each of a table's maps has its own lines, though it shares some of its conditions.
    let share_a_line = match a.1.qualifier_conditions().next() {
        Some(_) => of_a == of_b && a.1.unless.len() == b.1.unless.len(),
        None => of_a == of_b || of_a.iter().any(|word| of_b.contains(word)),
    };
    share_a_line && lanes(a.1).zip(lanes(b.1)).is_none_or(|(a, b)| a == b)
}
