//! Gives each GPU its resources, and works out the tables that follow from them.

use super::names::Names;
use crate::model::{Figure, Figures, ModeId, Reference, Resource, ResourceId, Step, TargetId};
use crate::project::load::format::{self, Table};
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use crate::text::source::Span;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::num::NonZeroU32;

/// A longer table fits no page.
const MOST_STEPS: usize = 64;

/// One GPU in one mode.
#[derive(Clone, Copy)]
struct Place<'a> {
    target: TargetId,
    gpu: &'a str,
    mode: Option<&'a str>,
}

pub fn add(names: &Names, reference: &mut Reference) {
    let all = names.resources.iter().ordered_by_key(|(.., raw)| raw.order).collect_vec();
    reference.resources = all.iter().map(|&(key, span, raw)| resource(names, key, span, raw)).collect();
    let numbers = &numbers(names);
    for (index, &(key, span, raw)) in all.iter().enumerate() {
        let mut is_used = false;
        for target in reference.target_ids() {
            let figures = |gpu: &str| {
                let plain = figure(numbers, key, raw, Place { target, gpu, mode: None })?;
                let in_mode = |&mode: &ModeId| {
                    let mode = reference[mode].key.as_str();
                    let figure = figure(numbers, key, raw, Place { target, gpu, mode: Some(mode) })?;
                    (figure != plain).then(|| (mode.to_owned(), figure))
                };
                let in_modes = reference[target].modes.iter().filter_map(in_mode).collect();
                Some(Figures { plain, in_modes })
            };
            let gpus = reference.gpus_of(target).into_iter();
            let on_gpus = gpus.filter_map(|gpu| Some((gpu.to_owned(), figures(gpu)?))).collect_vec();
            let generics = reference[target].generics.iter().map(|generic| generic.name.as_str());
            let on_generics =
                generics.map(|name| has_number_for(names, raw, name).then(|| figures(name))?).collect_vec();
            for (generic, figures) in reference.targets[target.0].generics.iter_mut().zip(on_generics) {
                generic.resources.extend(figures.map(|figures| (ResourceId(index), figures)));
            }
            if !on_gpus.is_empty() {
                is_used = true;
                reference.targets[target.0].resources.insert(ResourceId(index), on_gpus);
            }
        }
        let stated = reference.targets.iter().filter_map(|target| target.resources.get(&ResourceId(index)));
        let mut figures = stated
            .flatten()
            .flat_map(|(_, figures)| figures.in_modes.iter().map(|(_, figure)| figure).chain([&figures.plain]));
        if figures.any(|figure| matches!(figure, Figure::Steps(steps) if steps.len() > MOST_STEPS)) {
            let message = format!("the table `{key}` has more steps than the limit of {MOST_STEPS}");
            names.fault(span, message, "check the resources that `fits` names");
        }
        if !is_used {
            let help = "give it `targets`, or a `fits` whose resources one GPU has";
            names.report(Problem::warning(span, format!("no GPU has `{key}`")).advise(help));
        }
    }
}

/// Whether a resource, or one that its table follows from, names a GPU or generic name.
fn has_number_for(names: &Names, raw: &format::Resource, name: &str) -> bool {
    let inputs =
        raw.fits.iter().flat_map(|fits| [&fits.pool, &fits.granule, &fits.most].into_iter().chain(&fits.largest));
    let inputs = inputs.filter_map(|key| Some(names.resources.entries[names.resources.index_of(key.trim())?].1));
    let tables = inputs.chain([raw]).flat_map(|raw| raw.modes.values().map(|mode| &mode.gpus).chain([&raw.gpus]));
    tables.flat_map(|table| table.keys()).any(|key| key.trim().eq_ignore_ascii_case(name))
}

/// Reports what is wrong with it, so that the lookups for each GPU need not.
fn resource(names: &Names, key: &str, span: Span, raw: &format::Resource) -> Resource {
    let scope = names.scope(span.file);
    if raw.title.trim().is_empty() {
        names.fault(span, format!("resource `{key}` has no title"), "add `title = \"...\"`");
    }
    let in_modes = raw.modes.values().map(|numbers| (&numbers.targets, &numbers.gpus));
    for (targets, gpus) in in_modes.chain([(&raw.targets, &raw.gpus)]) {
        scope.find_all(&names.targets, &targets.keys().cloned().collect_vec(), TargetId);
        scope.gpus(&gpus.keys().cloned().collect_vec());
    }
    scope.find_all(&names.targets, &raw.dropped_by, TargetId);
    scope.find_all(&names.modes, &raw.modes.keys().cloned().collect_vec(), ModeId);
    if let Some(fits) = &raw.fits {
        if !(raw.targets.is_empty() && raw.gpus.is_empty() && raw.modes.is_empty() && raw.dropped_by.is_empty()) {
            let help = "remove `targets`, `gpus`, `modes` and `dropped_by`, or `fits`";
            names.fault(span, format!("resource `{key}` has both numbers and `fits`"), help);
        }
        let inputs = [&fits.pool, &fits.granule, &fits.most];
        if inputs.iter().any(|input| input.is_empty()) || fits.largest.is_empty() {
            let help = "it needs `pool`, `granule`, `most` and `largest`";
            names.fault(span, format!("the `fits` of `{key}` is not whole"), help);
        }
        for input in inputs.into_iter().chain(&fits.largest).filter(|input| !input.is_empty()) {
            if scope.find(&names.resources, input).is_some_and(|id| names.resources.entries[id].1.fits.is_some()) {
                scope.fault(input, format!("`{}` is a table", **input), "name a resource that has numbers");
            }
        }
    }
    Resource {
        key: key.to_owned(),
        title: raw.title.trim().to_owned(),
        unit: raw.unit.clone(),
        size_unit: raw.fits.as_ref().map(|fits| fits.unit.clone()).unwrap_or_default(),
        names: raw.names.clone(),
        about: scope.prose(&raw.about),
        source: raw.source.clone(),
    }
}

fn figure(numbers: &NumbersByKey, key: &str, raw: &format::Resource, place: Place) -> Option<Figure> {
    // A mode's number comes before the plain one.
    let number = |key: &str| {
        let in_mode = |mode| numbers.get(&(key.trim(), mode))?.at(place);
        in_mode(place.mode).or_else(|| in_mode(None))
    };
    let Some(fits) = &raw.fits else { return number(key).map(Figure::Number) };
    let largest = fits.largest.iter().find_map(|key| number(key))?;
    let steps = Step::all(number(&fits.pool)?, number(&fits.granule)?, number(&fits.most)?, largest);
    Some(Figure::Steps(steps.take(MOST_STEPS + 1).collect()))
}

/// By a resource's key and a mode.
type NumbersByKey<'a> = FxHashMap<(&'a str, Option<&'a str>), Numbers<'a>>;

struct Numbers<'a> {
    /// With what each inherits.
    by_target: Vec<Option<u32>>,
    gpus: &'a Table<NonZeroU32>,
}

impl Numbers<'_> {
    fn at(&self, place: Place) -> Option<u32> {
        let of_gpu = self.gpus.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(place.gpu));
        of_gpu.map(|(_, number)| number.get()).or(self.by_target[place.target.0])
    }
}

fn numbers<'a>(names: &Names<'a>) -> NumbersByKey<'a> {
    let mut all = NumbersByKey::default();
    for (key, _, raw) in names.resources.iter() {
        let in_modes = raw.modes.iter().map(|(mode, numbers)| (Some(mode.trim()), &numbers.targets, &numbers.gpus));
        for (mode, targets, gpus) in in_modes.chain([(None, &raw.targets, &raw.gpus)]) {
            let stated = targets.iter().map(|(name, number)| (name, Some(number.get())));
            let stated = stated.chain(raw.dropped_by.iter().map(|name| (name, None)));
            let stated: FxHashMap<_, _> =
                stated.filter_map(|(name, number)| Some((names.targets.index_of(name.trim())?, number))).collect();
            let nearest = |target| *names.ancestry(target).find_map(|id| stated.get(&id.0))?;
            all.insert((key, mode), Numbers { by_target: names.target_ids().map(nearest).collect(), gpus });
        }
    }
    all
}
