//! Resolves the lane maps, and gives each to the instructions that it names, if it fits them.

use super::availability::targets_with;
use super::definitions::condition;
use super::grammar::patterns;
use super::names::Names;
use super::scope::Scope;
use super::{lane_fit_tables, lane_placement};
use crate::model::{
    Condition, Form, LaneMap, LaneMapId, Length, Operand, Reference, Role, Settings, TargetId, WaveSize, keyword,
    parse_integer,
};
use crate::project::load::format::{self, Text};
use crate::text::order::Order;
use crate::text::problem::Problem;
use crate::text::source::Span;
use crate::text::wildcard::Wildcard;
use crate::text::words::or_list;
use itertools::{Itertools, iproduct};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const HELP_ON_SIZE: &str = "correct `slot` or `element_bits`; a `0` in `slot` stands for unused room";

struct Wave {
    size: WaveSize,
    targets: Vec<TargetId>,
    mnemonics: Vec<Wildcard>,
}

/// By target, and then by instruction.
type Attached<'a> = BTreeMap<(TargetId, &'a str), Vec<LaneMapId>>;

pub fn add(names: &Names, reference: &mut Reference) {
    let waves =
        names.wave_sizes.iter().map(|(key, span, raw)| wave(&names.scope(span.file), key, span, raw)).collect_vec();
    let (mut maps, mut spans, mut attached) = (Vec::<LaneMap>::new(), Vec::new(), Attached::new());
    for (key, span, raw) in names.lane_maps.iter() {
        let scope = &names.scope(span.file);
        let Some(map) = map(scope, &reference.settings, &waves, key, span, raw) else { continue };
        let (mut first_problem, mut of_tables) = (None, lane_fit_tables::Fits::default());
        for (target, name) in instructions(scope, reference, span, raw) {
            let of_table = reference[target]
                .has_tables()
                .then(|| of_tables.check(reference, &map, forms(reference, target, name)));
            if of_table == Some(Ok(false)) {
                continue;
            }
            let of_table =
                of_table.and_then(Result::err).map(|message| Problem::new(span, message).advise(HELP_ON_SIZE));
            let others = attached.entry((target, name)).or_default();
            let place = || format!("{name} on {}", reference[target].name);
            let second = others.iter().find(|other| overlap(&maps[other.0], &map)).map(|other| {
                let problem = Problem::new(span, format!("{} has two maps of {}", place(), map.matrix));
                let help = "keep them apart with `except`, `dropped_by`, `mode`, or `when` and `unless`";
                problem.related(spans[other.0], "the other is here").advise(help)
            });
            // A base's map may not fit what a project has made of the instruction. It is then not shown.
            match second.or(of_table).or_else(|| misfit(scope, reference, &waves, (target, name), (&map, span, raw))) {
                None => others.push(LaneMapId(maps.len())),
                problem => first_problem = first_problem.or(problem),
            }
        }
        let no_line = of_tables
            .has_no_line()
            .then(|| Problem::new(span, "no line meets this map's conditions and has its operand"));
        names.report(first_problem.or(no_line.map(|problem| problem.advise("correct `when`, `unless` or `operand`"))));
        maps.push(map);
        spans.push(span);
    }
    let sorted = attached.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|((target, name), mut ids)| {
        let slots = forms(reference, target, name).flat_map(|form| &form.shape.slots).collect_vec();
        ids.order_by_key(|id| {
            let map = &maps[id.0];
            let place = slots.iter().position(|slot| slot.name == map.operand);
            let is_output = place.is_none_or(|place| reference[slots[place].operand].role == Role::Output);
            let bits = map.placement.as_ref().map(|placement| placement.element_bits);
            let lanes = map.wave.as_ref().map(|wave| wave.lanes);
            (lanes, is_output, place.unwrap_or(usize::MAX), &map.matrix, map.when.len(), Reverse(bits))
        });
        (target, name.to_owned(), ids)
    });
    for (target, name, ids) in sorted.collect_vec() {
        reference.targets[target.0].lane_maps.insert(name, ids);
    }
    reference.lane_maps = maps;
}

fn wave(scope: &Scope, key: &str, span: Span, raw: &format::WaveSize) -> Wave {
    let lanes = raw.lanes.as_ref().map_or(0, |lanes| u32::from(**lanes));
    if !lanes.is_power_of_two() {
        scope.names.fault(span, format!("the wave size `{key}` needs `lanes`, a power of two"), "write `lanes = 32`");
    }
    let targets = targets_with(scope, (raw.targets.as_deref(), &raw.dropped_by), |_| None);
    Wave { size: WaveSize { key: key.to_owned(), lanes }, targets, mnemonics: patterns(&raw.mnemonics) }
}

/// None once a problem is reported.
fn map(
    scope: &Scope,
    settings: &Settings,
    waves: &[Wave],
    key: &str,
    span: Span,
    raw: &format::LaneMap,
) -> Option<LaneMap> {
    let is_conditional = !raw.when.is_empty() || !raw.unless.is_empty();
    let fault = match () {
        () if raw.mnemonics.is_empty() => Some(("has no `mnemonics`", "list the instructions that have it")),
        () if raw.matrix.is_empty() => Some(("has no `matrix`", "name it, as in `matrix = \"A\"`")),
        () if raw.operand.is_empty() && !raw.unknown => Some(("has no `operand`", "name the operand that holds it")),
        () if is_conditional == raw.case.trim().is_empty() => Some((
            "needs both a `case` and conditions, or neither",
            "`case` says in words what `when` and `unless` select",
        )),
        () if raw.unknown && !(raw.lane.is_empty() && raw.slot.is_empty()) => {
            Some(("is unknown, and yet has bits", "remove `unknown`, or `lane` and `slot`"))
        }
        () => None,
    };
    if let Some((fault, help)) = fault {
        scope.names.fault(span, format!("the lane map `{key}` {fault}"), help);
        return None;
    }
    // A qualifier lists its alternatives in its own brackets.
    let alternatives = |text: &Text| {
        text.split(|found| found == '|' && !text.contains('('))
            .map(|word| condition(scope, word.trim(), text))
            .collect()
    };
    let columns = raw.columns.as_ref().map(|text| {
        let (place, letter) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
        Length::Of { place: place.into(), letter: letter.chars().next(), times: 1, over: 1 }
    });
    let conditions = |texts: &[Text]| texts.iter().map(alternatives).collect::<Option<Vec<Vec<Condition>>>>();
    let wave = match &raw.mode {
        Some(mode) => Some(waves[scope.find(&scope.names.wave_sizes, mode)?].size.clone()),
        None => None,
    };
    Some(LaneMap {
        key: key.to_owned(),
        matrix: scope.name(&raw.matrix),
        wave,
        when: conditions(&raw.when)?,
        unless: conditions(&raw.unless)?.concat(),
        case: raw.case.trim().to_owned(),
        operand: raw.operand.trim().to_owned(),
        placement: if raw.unknown { None } else { Some(lane_placement::resolve(scope, settings, span, raw)?) },
        columns,
        about: scope.prose(&raw.about),
    })
}

/// Those that it names on its targets, under their own names there.
fn instructions<'r>(
    scope: &Scope,
    reference: &'r Reference,
    span: Span,
    raw: &format::LaneMap,
) -> Vec<(TargetId, &'r str)> {
    let targets = targets_with(scope, (raw.targets.as_deref(), &raw.dropped_by), |_| None);
    let (all, mut found) = (&reference.instructions, Vec::new());
    let unmatched = |word: &Text, among: &str| {
        scope.fault(word, format!("`{}` matches no instruction {among}", word.trim()), "correct it, or remove it here");
    };
    for (word, pattern) in raw.mnemonics.iter().zip(patterns(&raw.mnemonics)) {
        // The names are sorted, so only those with the pattern's plain start are tried.
        let start = pattern.as_str().split(['*', '?']).next().unwrap_or_default();
        let later = all.names[all.names.partition_point(|name, _| name.as_str() < start)..].keys();
        let named = later.take_while(|name| name.starts_with(start)).filter(|name| pattern.matches(name));
        let before = found.len();
        let on_targets = named.flat_map(|name| targets.iter().map(move |&target| (target, name.as_str())));
        found.extend(on_targets.filter(|&(target, name)| all.id(target, name).is_some()));
        if found.len() == before {
            unmatched(word, "on this map's targets");
        }
    }
    let (except, has_any) = (patterns(&raw.except), !found.is_empty());
    for (word, _) in
        raw.except.iter().zip(&except).filter(|(_, pattern)| !found.iter().any(|(_, name)| pattern.matches(name)))
    {
        unmatched(word, "that this map has");
    }
    found.retain(|(_, name)| !except.iter().any(|pattern| pattern.matches(name)));
    if has_any && found.is_empty() {
        scope.names.fault(span, "`except` leaves this map no instruction", "correct it, or remove the map");
    }
    found.into_iter().sorted_unstable().dedup().collect()
}

fn forms<'r>(reference: &'r Reference, target: TargetId, name: &str) -> impl Iterator<Item = &'r Form> + use<'r> {
    reference.instructions.forms(target, name).iter().map(move |&index| &reference[target].forms[index])
}

/// Whether some line could have both.
fn overlap(a: &LaneMap, b: &LaneMap) -> bool {
    let excludes = |a: &LaneMap, b: &LaneMap| a.when.iter().any(|any| any.iter().all(|one| b.unless.contains(one)));
    let are_rivals = iproduct!(&a.when, &b.when).any(|(a, b)| iproduct!(a, b).all(|(a, b)| are_other_values(a, b)));
    let share_a_wave = a.wave.as_ref().zip(b.wave.as_ref()).is_none_or(|(a, b)| a == b);
    a.matrix == b.matrix && share_a_wave && !(are_rivals || excludes(a, b) || excludes(b, a))
}

/// Whether they ask for two values of one modifier.
fn are_other_values(a: &Condition, b: &Condition) -> bool {
    fn value(word: &str) -> Option<Result<i64, &str>> {
        let value = word.split_once(':').filter(|_| !word.contains(['*', '?']))?.1;
        Some(parse_integer(value).ok_or(value))
    }
    match (a, b) {
        (Condition::Modifier(a), Condition::Modifier(b)) => {
            keyword(a) == keyword(b) && value(a).zip(value(b)).is_some_and(|(a, b)| a != b)
        }
        (Condition::Qualifier(a), Condition::Qualifier(b)) if a.modifier == b.modifier => {
            a.name == b.name && !a.values.meets(b.values)
        }
        (Condition::Qualifier(a), Condition::Qualifier(b)) => a.name.is_some() && a.name == b.name,
        _ => false,
    }
}

/// How a map fails to fit an instruction's wave, its modifiers or the size of its operand.
fn misfit(
    scope: &Scope,
    reference: &Reference,
    waves: &[Wave],
    (target, name): (TargetId, &str),
    (map, span, raw): (&LaneMap, Span, &format::LaneMap),
) -> Option<Problem> {
    let place = || format!("{name} on {}", reference[target].name);
    let problem = |span, message: String, help: &str| Some(Problem::new(span, message).advise(help));
    let here = waves.iter().filter(|wave| wave.targets.contains(&target));
    let mut waves =
        here.clone().filter(|wave| wave.mnemonics.iter().any(|pattern| pattern.matches(name))).collect_vec();
    if waves.is_empty() {
        waves = here.filter(|wave| wave.mnemonics.is_empty()).collect();
    }
    waves.retain(|wave| map.wave.as_ref().is_none_or(|wanted| *wanted == wave.size));
    if waves.is_empty() {
        let wanted = map.wave.as_ref().map_or("any wave size", |wave| &wave.key);
        return problem(
            span,
            format!("{} does not run in {wanted}", place()),
            "say in `[wave_sizes.KEY]` how many `lanes` its waves have",
        );
    }
    let placement = map.placement.as_ref()?;
    if let Some(Wave { size, .. }) = waves.iter().find(|wave| wave.size.lanes != placement.lanes()) {
        let message =
            format!("this map has {} lanes, but {} has {} in {}", placement.lanes(), place(), size.lanes, size.key);
        return problem(scope.span(&raw.lane), message, "give `lane` each bit of a lane's number, or the map a `mode`");
    }
    for form in forms(reference, target, name).filter(|form| form.table_line.is_none()) {
        if let Some(unmet) = map
            .when
            .iter()
            .flatten()
            .find(|one| !reference[target].can_meet(one) || !form.shape.can_meet(reference, one))
        {
            return problem(span, format!("no line of {} has `{}`", place(), unmet.word(reference)), "correct `when`");
        }
        let Some(slot) = form.shape.slots.iter().find(|slot| slot.name == map.operand) else {
            let known = form.shape.slots.iter().map(|slot| &slot.name).join(", ");
            let message = format!("{} has no operand `{}`", place(), map.operand);
            return problem(scope.span(&raw.operand), message, &format!("its operands are {known}"));
        };
        for (wave, met) in iproduct!(&waves, map.when.iter().multi_cartesian_product()) {
            let is_met = |condition: &Condition| {
                met.contains(&condition)
                    || matches!(condition, Condition::Mode(mode) if reference[*mode].key == wave.size.key)
            };
            let sizes = sizes_under(&reference[slot.operand], is_met);
            if !placement.is_in_memory && !sizes.contains(&placement.bits_per_lane()) {
                let sizes = if sizes.is_empty() { "no".to_owned() } else { or_list(&sizes) };
                let (bits, operand) = (placement.bits_per_lane(), &map.operand);
                let message =
                    format!("this map gives a lane {bits} bits, but `{operand}` of {} has {sizes} bits", place());
                return problem(span, message, HELP_ON_SIZE);
            }
        }
    }
    None
}

/// An operand's sizes with only the cases that the map itself names.
fn sizes_under(operand: &Operand, is_met: impl Fn(&Condition) -> bool) -> Vec<u32> {
    let cases = operand.cases.iter().filter(|case| case.when.iter().all(&is_met));
    cases.fold(operand.bits.clone(), |sizes, case| {
        let sizes = case.bits.map_or(sizes, |bits| vec![bits]).into_iter();
        sizes.map(|bits| (if case.halve { bits / 2 } else { bits }).saturating_add(case.add.unwrap_or(0))).collect()
    })
}
