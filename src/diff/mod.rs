//! Compares two targets by their resolved facts: not by text, keys, digits, or the names of operands
//! and encodings.

mod change;
mod grammar;
pub mod lines;
pub mod phrases;
pub mod print;
pub mod revision;
mod side;
mod summary;

pub use side::Side;
pub use summary::Line;

use crate::model::FactsReader;
use change::{Change, Direction, Placed};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::BTreeSet;
use std::sync::Arc;
use wildmatch::WildMatch;

#[derive(Debug, Default, Serialize)]
pub struct Diff {
    pub old: Option<String>,
    pub new: Option<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub renamed: Vec<Renamed>,
    pub changed: Vec<Changed>,
    pub summary: Vec<Line>,
}

#[derive(Debug, Serialize)]
pub struct Renamed {
    pub old: String,
    pub new: String,
    pub old_name_assembles: bool,
}

#[derive(Debug, Serialize)]
pub struct Changed {
    pub mnemonic: String,
    /// Its mnemonic on the old target, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<String>,
    #[serde(skip)]
    changes: Arc<Vec<Placed>>,
    #[serde(rename = "changes")]
    pub sentences: Arc<Vec<String>>,
}

/// Keeps a mnemonic if it matches one of the patterns and has one of the encodings; an empty list keeps all.
#[derive(Debug, Default)]
pub struct Filter {
    pub mnemonics: Vec<WildMatch>,
    pub encodings: Vec<String>,
}

impl Filter {
    fn is_open(&self) -> bool {
        self.mnemonics.is_empty() && self.encodings.is_empty()
    }

    fn keeps(&self, side: &Side, mnemonic: &str) -> bool {
        let names = [mnemonic, side.reference.instruction(mnemonic)];
        let mut encodings = side.mnemonics[mnemonic].iter().map(|&form| side.encoding(form));
        (self.mnemonics.is_empty()
            || self.mnemonics.iter().any(|pattern| names.iter().any(|name| pattern.matches(name))))
            && (self.encodings.is_empty()
                || encodings.any(|own| self.encodings.iter().any(|wanted| wanted.eq_ignore_ascii_case(own))))
    }
}

impl Diff {
    pub fn title(&self) -> String {
        [&self.old, &self.new].into_iter().flatten().dedup().join(" → ")
    }

    pub fn counts(&self) -> String {
        format!(
            "{} added, {} removed, {} renamed, {} changed",
            self.added.len(),
            self.removed.len(),
            self.renamed.len(),
            self.changed.len()
        )
    }

    pub fn is_empty(&self) -> bool {
        self.summary.is_empty()
    }

    /// A target that only one side has.
    pub fn of_one(side: &Side, is_new: bool, filter: &Filter) -> Self {
        let name = side.target.name.clone();
        let mnemonics = side
            .mnemonics
            .keys()
            .filter(|mnemonic| filter.keeps(side, mnemonic))
            .map(|mnemonic| (*mnemonic).to_owned())
            .collect_vec();
        let line =
            Line { text: format!("{name} is {}", if is_new { "new" } else { "gone" }), mnemonics: mnemonics.clone() };
        let summary = (filter.is_open() || !mnemonics.is_empty()).then_some(line).into_iter().collect();
        match is_new {
            true => Self { new: Some(name), added: mnemonics, summary, ..Self::default() },
            false => Self { old: Some(name), removed: mnemonics, summary, ..Self::default() },
        }
    }

    pub fn between(old: &Side, new: &Side, filter: &Filter) -> Self {
        let forward = old.mnemonics.keys().filter_map(|&mnemonic| Some((new.lookup(mnemonic)?, mnemonic)));
        let backward = new.mnemonics.keys().filter_map(|&mnemonic| Some((mnemonic, old.lookup(mnemonic)?)));
        let pairs: BTreeSet<(&str, &str)> = forward.chain(backward).collect();
        let unpaired = |side: &Side, paired: BTreeSet<&str>| {
            side.mnemonics
                .keys()
                .filter(|mnemonic| !paired.contains(*mnemonic) && filter.keeps(side, mnemonic))
                .map(|mnemonic| (*mnemonic).to_owned())
                .collect()
        };
        let mut diff = Self {
            old: Some(old.target.name.clone()),
            new: Some(new.target.name.clone()),
            added: unpaired(new, pairs.iter().map(|pair| pair.0).collect()),
            removed: unpaired(old, pairs.iter().map(|pair| pair.1).collect()),
            ..Self::default()
        };
        let mut known = FxHashMap::default();
        for (after, before) in
            pairs.into_iter().filter(|(after, before)| filter.keeps(old, before) || filter.keeps(new, after))
        {
            if old.reference.instruction(before) != new.reference.instruction(after) {
                diff.renamed.push(Renamed {
                    old: before.to_owned(),
                    new: after.to_owned(),
                    old_name_assembles: new.lookup(before) == Some(after),
                });
            }
            if old.syntaxes(before) != new.syntaxes(after) {
                let key = |side: &Side, mnemonic: &str| {
                    let forms = side.mnemonics[mnemonic].iter().map(|&form| {
                        (
                            Arc::as_ptr(&side.target.forms[form].shape),
                            side.facts[form].syntax_and_rules(),
                            side.target.forms[form].encoding,
                        )
                    });
                    forms.collect_vec()
                };
                let (changes, sentences) = known.entry((key(old, before), key(new, after))).or_insert_with(|| {
                    let changes = changes(old, before, new, after);
                    let sentences = phrases::sentences(new.reference, &changes);
                    (Arc::new(changes), Arc::new(sentences))
                });
                diff.changed.push(Changed {
                    mnemonic: after.to_owned(),
                    old: (before != after).then(|| before.to_owned()),
                    changes: changes.clone(),
                    sentences: sentences.clone(),
                });
            }
        }
        if filter.is_open() {
            diff.summary = target_lines(old, new);
            diff.summary.extend(grammar::changes(old, new).map(|text| Line { text, mnemonics: Vec::new() }));
        }
        diff.summary.extend(diff.mnemonic_lines(old, new));
        diff.summary.extend(summary::summarise(
            new.reference,
            diff.changed.iter().map(|changed| (changed.mnemonic.as_str(), &changed.changes[..])),
        ));
        diff.summary.extend(alias_lines(old, new, filter));
        diff
    }

    fn mnemonic_lines(&self, old: &Side, new: &Side) -> Vec<Line> {
        let mut lines = Vec::new();
        for (mnemonics, own, other, word) in [(&self.removed, old, new, "Removed"), (&self.added, new, old, "New")] {
            // A form of an instruction that both have is told by its encoding.
            let encoding = |mnemonic: &&String| {
                let (instruction, _) = own.reference.split(mnemonic);
                let is_shared = other.lookup(instruction).is_some();
                is_shared.then(|| own.mnemonics[mnemonic.as_str()].iter().map(|&form| own.encoding(form)).join(" and "))
            };
            for (encoding, members) in mnemonics.iter().into_group_map_by(encoding).into_iter().sorted() {
                let text =
                    encoding.map_or(format!("{word} instructions"), |encoding| format!("{word} forms in {encoding}"));
                lines.push(Line { text, mnemonics: members.into_iter().cloned().collect() });
            }
        }
        for (assembles, members) in self
            .renamed
            .iter()
            .into_group_map_by(|renamed| renamed.old_name_assembles)
            .into_iter()
            .sorted_by_key(|(assembles, _)| *assembles)
        {
            let (Renamed { old, new, .. }, fate) =
                (members[0], if assembles { "still assemble" } else { "do not assemble" });
            lines.push(Line {
                text: format!("Renamed, as {old} to {new}; the old names {fate}"),
                mnemonics: members.iter().map(|renamed| renamed.new.clone()).dedup().collect(),
            });
        }
        lines
    }
}

/// Pairs the forms of two mnemonics, the most alike first.
fn changes(old: &Side, before: &str, new: &Side, after: &str) -> Vec<Placed> {
    let (mut olds, mut news) = (old.mnemonics[before].clone(), new.mnemonics[after].clone());
    let pairs = olds
        .iter()
        .copied()
        .cartesian_product(news.clone())
        .map(|(a, b)| (a, b, change::between(&old.facts[a], &new.facts[b])));
    let cost = |a: usize, b: usize, changes: &[Placed]| {
        (
            changes.iter().filter(|(_, operand)| operand.is_none()).count(),
            changes.len(),
            old.encoding(a) != new.encoding(b),
        )
    };
    let mut all = Vec::new();
    for (a, b, changes) in pairs.sorted_by_key(|(a, b, changes)| cost(*a, *b, changes)) {
        if olds.contains(&a) && news.contains(&b) {
            olds.retain(|other| *other != a);
            news.retain(|other| *other != b);
            all.extend(changes);
        }
    }
    all.extend(olds.into_iter().map(|form| (Change::Form(Direction::Lost, old.encoding(form).to_owned()), None)));
    all.extend(news.into_iter().map(|form| (Change::Form(Direction::Gained, new.encoding(form).to_owned()), None)));
    all
}

/// The modes that come or go.
fn target_lines(old: &Side, new: &Side) -> Vec<Line> {
    let modes = |side: &Side| -> BTreeSet<_> {
        let facts = FactsReader::new(side.reference, side.id);
        side.target.modes.iter().map(|&mode| facts.mode(mode)).collect()
    };
    let (before, after) = (modes(old), modes(new));
    let (lost, gained) = (before.difference(&after).collect_vec(), after.difference(&before).collect_vec());
    let changed = lost.iter().map(|old| match gained.iter().find(|new| new.name == old.name) {
        Some(new) => format!("Mode {} is selected by {}, and no longer by {}", old.name, new.identity, old.identity),
        None => format!("No longer true: there is a {} mode", old.name),
    });
    let added = gained.iter().filter(|new| lost.iter().all(|old| old.name != new.name));
    let added = added.map(|mode| format!("New rule: there is a {} mode", mode.name));
    changed.chain(added).map(|text| Line { text, mnemonics: Vec::new() }).collect()
}

/// Aliases that come or go while their instruction stays, and those that now stand for another.
fn alias_lines(old: &Side, new: &Side, filter: &Filter) -> Vec<Line> {
    let is_kept = |side: &Side, name: &str, of: &str| {
        filter.is_open()
            || filter.encodings.is_empty() && filter.mnemonics.iter().any(|pattern| pattern.matches(name))
            || side.lookup(of).is_some_and(|mnemonic| filter.keeps(side, mnemonic))
    };
    let sides = [(old, new, "Removed aliases"), (new, old, "New aliases")].into_iter().map(|(own, other, text)| {
        let is_alone = |name: &str, of: &str| other.lookup(name).is_none() && other.lookup(of).is_some();
        let names = own
            .target
            .aliases
            .iter()
            .filter(|(name, alias)| is_alone(name, &alias.of) && is_kept(own, name, &alias.of));
        Line { text: text.to_owned(), mnemonics: names.map(|(name, _)| name.clone()).collect() }
    });
    let moved = new.target.aliases.iter().filter_map(|(name, alias)| {
        let before = &old.target.aliases.get(name)?.of;
        // An alias that follows its instruction through a renaming has not moved.
        let has_moved = new.lookup(before) != new.lookup(&alias.of) && old.lookup(before) != old.lookup(&alias.of);
        (has_moved && (is_kept(old, name, before) || is_kept(new, name, &alias.of))).then(|| Line {
            text: format!("An alias stands for {}, and no longer for {before}", alias.of),
            mnemonics: vec![name.clone()],
        })
    });
    sides.filter(|line| !line.mnemonics.is_empty()).chain(moved).collect()
}
