//! Reads the lines of builtins: `int sum(int, int) | FIRST..LAST with MODE: INSTRUCTION | not GPU`.

use super::forms::{BlockLine, lines};
use super::names::Names;
use crate::model::{Builtin, Builtins, Compiler, Lowering, ModeId, ModeSetting, Reference, TargetId};
use crate::text::order::{Order, Ordered};
use crate::text::problem::Problem;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub fn resolve(names: &Names, reference: &Reference) -> Builtins {
    let (mut builtins, mut spans) = (Builtins::default(), FxHashMap::default());
    for (key, span, raw) in names.builtins.iter() {
        let scope = names.scope(span.file);
        if raw.compiler.trim().is_empty() || raw.targets.is_empty() {
            let help = "name the compiler, and list the targets on which its builtins were tried";
            names.fault(span, format!("`builtins.{key}` needs both `compiler` and `targets`"), help);
            continue;
        }
        let prefix = raw.prefix.trim();
        if !prefix.is_empty() && !is_identifier(prefix) {
            scope.fault(&raw.prefix, format!("no function's name can start with `{prefix}`"), IDENTIFIER);
        }
        let tried = scope.find_all(&names.targets, &raw.targets, TargetId).into_iter().unique().collect_vec();
        for line in lines(&scope, &raw.list) {
            let reader = Reader { names, reference, tried: &tried, line: &line };
            let Some(builtin) = reader.builtin(prefix, builtins.compilers.len()) else { continue };
            let span = line.span_of(line.text);
            if let Some(earlier) = spans.insert(builtin.name.clone(), span) {
                let problem = Problem::new(span, format!("builtin `{}` is defined twice", builtin.name));
                names.report(problem.related(earlier, "first defined here").advise("remove one"));
            }
            builtins.all.insert(builtin.name.clone(), builtin);
        }
        builtins.compilers.push(Compiler {
            name: raw.compiler.trim().to_owned(),
            prefix: prefix.to_owned(),
            targets: tried.into_iter().ordered().collect(),
            about: scope.prose(&raw.about),
        });
    }
    builtins.all.sort_unstable_keys();
    builtins
}

const IDENTIFIER: &str = "use ASCII letters, digits and `_`, and start with no digit";

fn is_in_identifier(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_in_identifier)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', ',']).filter(|word| !word.is_empty())
}

struct Reader<'a> {
    names: &'a Names<'a>,
    reference: &'a Reference,
    /// As the table lists them, so that a target which a project adds falls into no run.
    tried: &'a [TargetId],
    line: &'a BlockLine<'a>,
}

impl Reader<'_> {
    fn fault<T>(&self, part: &str, message: impl Into<String>, help: &str) -> Option<T> {
        self.names.fault(self.line.span_of(part), message, help);
        None
    }

    fn builtin(&self, prefix: &str, compiler: usize) -> Option<Builtin> {
        let mut parts = self.line.text.split('|').map(str::trim);
        let signature = parts.next()?;
        let (head, parameters) = signature.split_at(signature.find('(').unwrap_or(0));
        let result = head.trim_end().trim_end_matches(is_in_identifier);
        let name = head[result.len()..].trim_end();
        let whole_name = [prefix, name].concat();
        if !result.ends_with([' ', '*']) || name.is_empty() || !parameters.ends_with(')') || !is_identifier(&whole_name)
        {
            return self.fault(signature, "this is not a function's signature", "write it as in `int sum(int, int)`");
        }
        if !prefix.is_empty() && name.starts_with(prefix) {
            return self.fault(name, format!("`{name}` repeats the `prefix`"), "leave the prefix out");
        }
        let (result, parameters) = (result.to_owned(), parameters.to_owned());
        let mut builtin =
            Builtin { name: whole_name, compiler, result, parameters, lowerings: Vec::new(), not_on: Vec::new() };
        let (excluded, clauses): (Vec<_>, Vec<_>) = parts.partition(|part| part.starts_with("not "));
        for clause in clauses {
            self.add_clause(&mut builtin, clause);
        }
        builtin.lowerings.order_by_key(|lowering| lowering.targets[0]);
        for gpu in excluded.into_iter().flat_map(|part| words(part).skip(1)) {
            let gpus = builtin.targets().into_iter().flat_map(|id| &self.reference[id].processors);
            let found = gpus.into_iter().find(|known| known.eq_ignore_ascii_case(gpu)).cloned();
            let help = "after `not`, name GPUs or generic names of the targets on this line";
            builtin
                .not_on
                .extend(found.or_else(|| self.fault(gpu, format!("`{gpu}` is no GPU of these targets"), help)));
        }
        Some(builtin)
    }

    fn add_clause(&self, builtin: &mut Builtin, clause: &str) -> Option<()> {
        let (place, instructions) = clause.split_once(':').unwrap_or((clause, ""));
        let place = words(place).collect_vec();
        let (runs, needs) = match place[..] {
            [ref runs @ .., word @ ("with" | "without"), key] => {
                let mode = ModeId(self.names.find(&self.names.modes, key, self.line.span_of(key))?);
                (runs, Some(ModeSetting { mode, is_on: word == "with" }))
            }
            ref runs => (runs, None),
        };
        if runs.is_empty() {
            return self.fault(clause, "this part names no target", "write it as in `| FIRST..LAST: INSTRUCTION`");
        }
        let targets = runs.iter().filter_map(|run| self.run(run)).flatten().copied().ordered().collect_vec();
        let instructions = words(instructions).filter_map(|name| self.instruction(name, &targets)).collect_vec();
        for (index, &id) in targets.iter().enumerate() {
            let target = &self.reference[id];
            if builtin.on(id).is_some() {
                return self.fault(clause, format!("this line names {} twice", target.name), "name each target once");
            }
            let has_mode = needs.is_some_and(|setting| target.modes.contains(&setting.mode));
            if let Some(ModeSetting { mode, is_on: true }) = needs.filter(|_| !has_mode) {
                let message = format!("{} has no mode `{}`", target.name, self.reference[mode].key);
                return self.fault(clause, message, "give that target a part of its own, after another `|`");
            }
            let needs = needs.filter(|_| has_mode);
            let here = instructions.iter().filter_map(|by_target| by_target[index]).dedup();
            let is_same = |other: &&mut Lowering| other.needs == needs && other.instructions.iter().eq(here.clone());
            match builtin.lowerings.iter_mut().find(is_same) {
                Some(same) => same.targets.insert(same.targets.partition_point(|other| *other < id), id),
                None => {
                    let instructions = here.map(str::to_owned).collect();
                    builtin.lowerings.push(Lowering { targets: vec![id], instructions, needs });
                }
            }
        }
        Some(())
    }

    fn run(&self, run: &str) -> Option<&[TargetId]> {
        let place = |name: &str| {
            let id = TargetId(self.names.find(&self.names.targets, name, self.line.span_of(name))?);
            let place = self.tried.iter().position(|other| *other == id);
            place.or_else(|| self.fault(name, format!("`{name}` is not among this table's `targets`"), "add it there"))
        };
        let (first, last) = match run.split_once("..") {
            Some((first, last)) => (place(first)?, place(last)?),
            None => place(run).map(|place| (place, place))?,
        };
        if first > last {
            return self.fault(run, "this run is empty", "put its ends in the order of the table's `targets`");
        }
        Some(&self.tried[first..=last])
    }

    /// Its name on each of the targets. It is the instruction that has this name on the first of them that takes it.
    fn instruction(&self, written: &str, targets: &[TargetId]) -> Option<Vec<Option<&str>>> {
        let (all, name) = (&self.reference.instructions, written.to_ascii_lowercase());
        let known = all.names.keys().map(String::as_str);
        self.names.known(all.names.get(&name), ("instruction", written, self.line.span_of(written)), known)?;
        let id = targets.iter().find_map(|&target| all.id_as_written(target, &name));
        let name_on = |&target: &TargetId| {
            Some(self.reference[target].forms[*all.forms_by_id(target, id?).first()?].instruction())
        };
        let by_target = targets.iter().map(name_on).collect_vec();
        if let Some(index) = by_target.iter().position(Option::is_none) {
            let message = format!("{} has no instruction `{name}`", self.reference[targets[index]].name);
            self.fault::<()>(written, message, "give that target a part of its own, after another `|`");
        }
        Some(by_target)
    }
}
