//! Gives each instruction of each target its description, from the most particular definitions that match it.

mod writer;

use super::availability::targets_with;
use super::budget::{Budget, Work};
use super::families::{self, Filler, NamePattern, Parts, PatternError, Spelt, Terms};
use super::grammar::patterns;
use super::implicit::Known;
use super::names::Names;
use super::wanted::Wanted;
use crate::model::{Category, Description, DescriptionId, Descriptions, Implicit, Reference, TargetId, keyword};
use crate::project::load::format;
use crate::text::order::Order;
use crate::text::problem::Problem;
use crate::text::source::Span;
use itertools::Itertools;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use writer::{Mark, Used, Writer, operand_for};

struct Definition<'a> {
    key: &'a str,
    span: Span,
    raw: &'a format::Instruction,
    /// By target.
    holds_on: Vec<bool>,
}

/// A definition that matches one name.
struct Candidate<'a> {
    definition: &'a Definition<'a>,
    parts: Vec<Spelt<'a>>,
    /// The project's own wins over a base's, then one for some targets over one for all, and then one for a name
    /// over one for a family.
    rank: (Reverse<usize>, bool, bool),
}

struct Describer<'a> {
    names: &'a Names<'a>,
    reference: &'a Reference,
    /// By depth.
    parts: Vec<Parts<'a>>,
    terms: Terms<'a>,
    budget: Budget,
    /// The instructions to describe, with the targets that have them under that name.
    instructions: BTreeMap<&'a str, Vec<TargetId>>,
    /// If it is all, a definition which matches none is a mistake.
    wanted: Wanted<'a>,
    /// By target.
    known: Vec<Known<'a>>,
}

/// An instruction's descriptions, each with the targets that it holds on.
type ByTargets = Vec<(Description, Vec<TargetId>)>;

pub fn resolve(names: &Names, facts: &Reference, wanted: Wanted) -> Descriptions {
    let category = |(key, _, raw): (&str, _, &format::Category)| Category {
        key: key.to_owned(),
        name: raw.name.as_deref().unwrap_or(key).trim().to_owned(),
        order: raw.order,
    };
    let mut resolved =
        Descriptions { categories: names.categories.iter().map(category).collect(), ..Descriptions::default() };
    if names.instructions.iter().all(|definitions| definitions.entries.is_empty()) {
        return resolved;
    }
    for (name, descriptions) in describe_all(names, facts, wanted) {
        let mut by_target = Vec::new();
        for (description, targets) in descriptions {
            by_target.extend(targets.into_iter().map(|target| (target, DescriptionId(resolved.all.len()))));
            resolved.all.push(description);
        }
        resolved.by_name.insert(name, by_target);
    }
    resolved
}

fn describe_all(names: &Names, reference: &Reference, wanted: Wanted) -> Vec<(String, ByTargets)> {
    let earlier_problems = names.take_problems();
    let describer = Describer::new(names, reference, wanted);
    let mut described = describer.all(1);
    if describer.budget.is_overrun() {
        // Where threads pass a limit is chance, so one thread finds the place. What else was found is partial.
        described.clear();
        let describer = Describer::new(names, reference, wanted);
        describer.all(usize::MAX);
        names.take_problems();
        if let Some(problem) = describer.budget.problem() {
            // A problem with a place in a base would count as the base's, and be dropped.
            let span = problem.span.filter(|_| !names.sources().is_in_base(problem.span));
            names.report(Problem { span, ..problem });
        }
    }
    earlier_problems.into_iter().for_each(|problem| names.report(problem));
    described
}

impl<'a> Describer<'a> {
    fn new(names: &'a Names<'a>, reference: &'a Reference, wanted: Wanted<'a>) -> Self {
        Self {
            names,
            reference,
            parts: (0..names.parts.len()).map(|depth| families::parts(names, depth)).collect(),
            terms: families::terms(names, reference),
            budget: Budget::default(),
            instructions: wanted.instructions(reference),
            wanted,
            known: reference.target_ids().map(|id| Known::new(reference, id)).collect(),
        }
    }

    /// A thread gets at least `batch` definitions or instructions at a time.
    fn all(&self, batch: usize) -> Vec<(String, ByTargets)> {
        let written = self.names.instructions.iter().flat_map(|definitions| definitions.iter());
        let definitions = written.map(|(key, span, raw)| self.definition(key, span, raw)).collect_vec();
        let sorted = self.instructions.keys().copied().collect_vec();
        let mut candidates = sorted.iter().map(|_| Vec::new()).collect_vec();
        let batches = definitions.par_iter().with_min_len(batch);
        let matches: Vec<_> = batches.flat_map_iter(|definition| self.matches(definition, &sorted)).collect();
        matches.into_iter().for_each(|(index, candidate)| candidates[index].push(candidate));
        let is_shown = self.wanted.is_shown(self.reference);
        let has_implicit = |Candidate { definition: Definition { raw, .. }, .. }: &Candidate| {
            raw.reads.is_some() || raw.writes.is_some()
        };
        let all = sorted.into_par_iter().zip(candidates).with_min_len(batch);
        let described = all.filter(|(name, candidates)| candidates.iter().any(has_implicit) || is_shown(name)).map(
            |(name, mut candidates)| {
                let mut errors = Vec::new();
                candidates
                    .order_by_key(|candidate| (Reverse(candidate.rank), !candidate.definition.raw.summary.is_empty()));
                ((name.to_owned(), self.describe(name, &candidates, is_shown(name), &mut errors)), errors)
            },
        );
        let (described, errors): (Vec<_>, Vec<Vec<PatternError>>) = described.unzip();
        // A family would otherwise report a fault for each of its members.
        for (span, message) in errors.into_iter().flatten().unique_by(|(span, _)| *span) {
            self.names.report(Problem::new(span, message));
        }
        described
    }

    fn definition(&self, key: &'a str, span: Span, raw: &'a format::Instruction) -> Definition<'a> {
        let targets = targets_with(&self.names.scope(span.file), (raw.targets.as_deref(), &raw.dropped_by), |_| None);
        let holds_on = |id| targets.binary_search(&id).is_ok();
        Definition { key, span, raw, holds_on: self.reference.target_ids().map(holds_on).collect() }
    }

    /// Each pattern counts alone, or a slip in one would hide behind the others.
    fn matches(&'a self, definition: &'a Definition<'a>, sorted: &[&str]) -> Vec<(usize, Candidate<'a>)> {
        let (Definition { key, span, raw, holds_on }, scope) = (definition, self.names.scope(definition.span.file));
        let (except, is_for_some) = (patterns(&raw.except), raw.targets.is_some() || !raw.dropped_by.is_empty());
        let depth = self.names.sources().depth(*span);
        let patterns = raw.mnemonics.iter().filter_map(|text| {
            Some((NamePattern::parse(&scope, &self.parts[depth], text)?, text.trim(), scope.span(text)))
        });
        let by_key = raw.mnemonics.is_empty().then(|| (NamePattern::one_name(key), *key, *span));
        let mut all = Vec::new();
        for (pattern, text, span) in patterns.chain(by_key) {
            let mut found = pattern.among(sorted, &self.budget, span);
            if !self.budget.spend(Work::Comparisons, found.len() * except.len(), span) {
                return Vec::new();
            }
            found.retain(|(index, _)| {
                self.instructions[sorted[*index]].iter().any(|id| holds_on[id.0])
                    && !except.iter().any(|exception| exception.matches(sorted[*index]))
            });
            if found.is_empty() && (self.wanted == Wanted::All) {
                let message =
                    format!("`{text}` matches no instruction{}", if is_for_some { " of these targets" } else { "" });
                self.names.fault(span, message, "write an instruction's own name, without a suffix");
            }
            let rank = (Reverse(depth), is_for_some, pattern.is_one_name());
            all.extend(found.into_iter().map(|(index, parts)| (index, Candidate { definition, parts, rank })));
        }
        if self.wanted == Wanted::All {
            self.check_related(definition, &all);
        }
        all.into_iter().unique_by(|(index, _)| *index).collect()
    }

    fn filler(&self, target: TargetId) -> Filler<'_> {
        Filler { names: self.names, terms: &self.terms, budget: &self.budget, target, used_terms: BTreeSet::new() }
    }

    fn is_name(&self, name: &str) -> bool {
        self.reference.instructions.names.contains_key(name)
    }

    fn check_related(&self, definition: &Definition, matches: &[(usize, Candidate)]) {
        let related = definition.raw.related.iter().flatten();
        for text in related.take_while(|_| !matches.is_empty() && !self.budget.is_overrun()) {
            let span = definition.span.file.span(text.range());
            let mut filled =
                matches.iter().map(|(_, candidate)| self.filler(TargetId(0)).fill(text, span, &candidate.parts));
            // A hole that cannot be filled is reported with the other texts.
            if !filled.any(|name| name.is_err() || name.is_ok_and(|name| self.is_name(&name.to_lowercase()))) {
                self.names.unknown("instruction", text.trim(), span, self.instructions.keys().copied());
            }
        }
    }

    /// Targets share a description if they have the same definitions, and the same words for its terms and operands.
    fn describe(
        &self,
        name: &str,
        candidates: &[Candidate],
        is_shown: bool,
        errors: &mut Vec<PatternError>,
    ) -> ByTargets {
        let mut all: Vec<(Description, Vec<TargetId>, Used)> = Vec::new();
        for &target in self.instructions[name].iter().take_while(|_| !self.budget.is_overrun()) {
            let holds = |candidate: &Candidate, target: TargetId| candidate.definition.holds_on[target.0];
            if !candidates.iter().any(|candidate| holds(candidate, target)) {
                continue;
            }
            let operands = self.reference.operand_names(target, name).collect_vec();
            let word = |term: usize, target: TargetId| self.terms[term][target.0].map(|(_, word)| word);
            let is_alike = |other: TargetId, used: &Used| {
                candidates.iter().all(|candidate| holds(candidate, other) == holds(candidate, target))
                    && used.terms.iter().all(|&term| word(term, other) == word(term, target))
                    && used.operands.iter().all(|(word, operand)| operand_for(word, &operands) == operand.as_deref())
            };
            let index = all.iter().position(|(_, targets, used)| is_alike(targets[0], used)).unwrap_or_else(|| {
                let holding = candidates.iter().filter(|candidate| holds(candidate, target)).collect_vec();
                let (filler, layers) = (self.filler(target), layers(name, &holding, errors));
                let mut writer = Writer { filler, layers, operands: &operands, used: Used::default(), errors };
                let description = if is_shown { writer.description(name, self.reference) } else { writer.effects() };
                all.push((description, Vec::new(), Used { terms: writer.filler.used_terms, ..writer.used }));
                all.len() - 1
            });
            let (_, targets, used) = &mut all[index];
            targets.push(target);
            errors.extend(used.marks.iter().filter_map(|mark| Some((mark.span, self.fault(mark, target, &operands)?))));
        }
        all.into_iter().map(|(description, targets, _)| (description, targets)).collect()
    }

    /// What is wrong with a mark on a target, if anything is.
    fn fault(&self, mark: &Mark, target: TargetId, operands: &[&str]) -> Option<String> {
        let known = &self.known[target.0];
        let Implicit { name, with, without } = &mark.implicit;
        let (sort, is_known) =
            if mark.is_counter { ("counter", known.is_counter(name)) } else { ("register", known.is_register(name)) };
        if !is_known {
            return Some(format!("{} has no {sort} `{name}`", self.reference[target].name));
        }
        let word = with.as_ref().or(without.as_ref())?;
        (!self.names.keywords.contains(keyword(word)) && !operands.contains(&word.as_str()))
            .then(|| format!("`{word}` is no modifier, and no operand of the instruction"))
    }
}

/// The definitions that count, the most particular first. From the project and then from each base, they are those
/// that only add, and the first with a summary.
fn layers<'c>(name: &str, holding: &[&'c Candidate<'c>], errors: &mut Vec<PatternError>) -> Vec<&'c Candidate<'c>> {
    let has_summary = |candidate: &&Candidate| !candidate.definition.raw.summary.is_empty();
    if !holding.iter().any(has_summary) {
        errors.push((holding[0].definition.span, format!("no definition gives {name} a `summary`")));
    }
    let mut layers = Vec::new();
    for of_one_depth in holding.chunk_by(|a, b| a.rank.0 == b.rank.0) {
        let (whole, adding): (Vec<&Candidate>, Vec<_>) = of_one_depth.iter().copied().partition(has_summary);
        if let [first, second, ..] = whole[..]
            && first.rank == second.rank
        {
            let message = format!(
                "both `{}` and `{}` describe {name}; narrow one with `except` or `targets`",
                first.definition.key, second.definition.key
            );
            errors.push((second.definition.span, message));
        }
        layers.extend(adding.into_iter().chain(whole.first().copied()));
    }
    layers
}
