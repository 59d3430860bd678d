//! Lines up the mnemonics of two targets: by the instruction that each is, and by its encoding's suffix.

use super::result::Filter;
use super::side::{MnemonicForms, Side};
use crate::model::Mnemonic;
use crate::text::order::{Order, Ordered};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Pairs<'a> {
    /// The name that each instruction of the old target has on the new, if that has it.
    pub instructions: FxHashMap<&'a str, &'a str>,
    /// The values of that map.
    pub kept: FxHashSet<&'a str>,
    /// These four have what the filter keeps, in alphabetical order. One pair may be both renamed and changed.
    pub changed: Vec<MnemonicPair<'a>>,
    pub renamed: Vec<[MnemonicForms<'a>; 2]>,
    pub removed: Vec<MnemonicForms<'a>>,
    pub added: Vec<MnemonicForms<'a>>,
}

/// A mnemonic on either side or both. One is missing where the instruction has other forms on both sides.
#[derive(Clone, Copy)]
pub struct MnemonicPair<'a> {
    pub before: Option<MnemonicForms<'a>>,
    pub after: Option<MnemonicForms<'a>>,
    /// The instruction's on the new target.
    pub name: &'a str,
}

impl<'a> MnemonicPair<'a> {
    /// The old ones, and the new.
    pub fn forms(self) -> [&'a [usize]; 2] {
        [self.before, self.after].map(|entry| entry.map_or(&[][..], |entry| entry.forms))
    }

    /// For an instruction that both targets have.
    pub fn is_changed(self, old: &Side, new: &Side) -> bool {
        match (self.before, self.after) {
            (Some(MnemonicForms { forms: &[before], .. }), Some(MnemonicForms { forms: &[after], .. })) => {
                old.facts[before].syntax_and_rules() != new.facts[after].syntax_and_rules()
            }
            (Some(before), Some(after)) => old.syntaxes(before) != new.syntaxes(after),
            // A name with no suffix assembles as long as its instruction has any form.
            (before, after) => before.or(after).is_some_and(|entry| entry.mnemonic.suffix().is_empty()),
        }
    }

    pub fn renamed(self) -> Option<[MnemonicForms<'a>; 2]> {
        Some([self.before.filter(|before| before.mnemonic.instruction() != self.name)?, self.after?])
    }

    /// What it goes by: its new mnemonic, or the instruction's name if it has lost its form.
    pub fn text(self) -> &'a str {
        self.after.map_or(self.name, |after| after.mnemonic)
    }

    pub fn mnemonic(self) -> Mnemonic {
        self.after.map_or_else(|| Mnemonic::bare(self.name), |after| after.mnemonic.clone())
    }

    /// Its mnemonic on the old target, if that is another.
    pub fn old_mnemonic(self) -> Option<&'a Mnemonic> {
        self.before.map(|before| before.mnemonic).filter(|before| ***before != *self.text())
    }
}

impl<'a> Pairs<'a> {
    pub fn new(old: &Side<'a>, new: &Side<'a>, filter: &Filter) -> Self {
        let mut instructions = instructions(old, new);
        let is_on_gpu = |side: &Side, name| !side.mnemonics_of(side.forms(name)).all(|entry| side.lacks(&entry));
        instructions.retain(|before, after| is_on_gpu(old, *before) && is_on_gpu(new, *after));
        let mut pairs = Self { kept: instructions.values().copied().collect(), instructions, ..Self::default() };
        for forms in old.instructions() {
            match pairs.instructions.get(old.target.forms[forms[0]].instruction()) {
                Some(name) => pairs.add_instruction(old, new, forms, name),
                None => pairs.removed.extend(old.mnemonics_of(forms)),
            }
        }
        let added = new.instructions().filter(|forms| !pairs.kept.contains(new.target.forms[forms[0]].instruction()));
        pairs.added.extend(added.flat_map(|forms| new.mnemonics_of(forms)));

        let keeps = |before: Option<_>, after: Option<_>| {
            before.is_some_and(|entry| filter.keeps(old, entry)) || after.is_some_and(|entry| filter.keeps(new, entry))
        };
        pairs.changed.retain(|pair| keeps(pair.before, pair.after));
        pairs.changed.order_by_key(|pair| (pair.text(), pair.old_mnemonic()));
        pairs.renamed.retain(|&[before, after]| keeps(Some(before), Some(after)));
        pairs.renamed.order_by_key(|[_, after]| after.mnemonic);
        for (side, entries) in [(old, &mut pairs.removed), (new, &mut pairs.added)] {
            entries.retain(|&entry| filter.keeps(side, entry) && !side.lacks(&entry));
            entries.order_by_key(|entry| entry.mnemonic);
        }
        pairs
    }

    /// `name` is the new target's for the instruction that has these forms on the old.
    fn add_instruction(&mut self, old: &Side<'a>, new: &Side<'a>, forms: &'a [usize], name: &'a str) {
        let on_gpu = |side: &Side<'a>, forms| side.mnemonics_of(forms).filter(|entry| !side.lacks(entry)).collect_vec();
        let (olds, news) = (on_gpu(old, forms), on_gpu(new, new.forms(name)));
        for pair in line_up(old, new, &olds, &news, name) {
            self.renamed.extend(pair.renamed());
            if pair.is_changed(old, new) {
                self.changed.push(pair);
            } else if pair.before.and(pair.after).is_none() {
                self.removed.extend(pair.before);
                self.added.extend(pair.after);
            }
        }
    }
}

/// Pairs the mnemonics of one instruction. Those that are left over come last.
pub fn line_up<'a>(
    old: &Side<'a>,
    new: &Side<'a>,
    olds: &[MnemonicForms<'a>],
    news: &[MnemonicForms<'a>],
    name: &'a str,
) -> Vec<MnemonicPair<'a>> {
    let (mut olds, mut news, mut pairs) = (olds.to_vec(), news.to_vec(), Vec::new());
    // `v_add_f64` may be `v_add_f64_e64` on the other side, where it has a shorter form too.
    let suffixes: [fn(&Side<'a>, MnemonicForms<'a>) -> &'a str; 2] =
        [|side, entry| side.full_suffix(entry), |_, entry| entry.mnemonic.suffix()];
    for suffix in suffixes {
        olds.retain(|&before| {
            let place = news.iter().rposition(|&after| suffix(new, after) == suffix(old, before));
            let Some(after) = place.map(|place| news.remove(place)) else { return true };
            pairs.push(MnemonicPair { before: Some(before), after: Some(after), name });
            false
        });
    }
    pairs.extend(olds.into_iter().map(|before| MnemonicPair { before: Some(before), after: None, name }));
    pairs.extend(news.into_iter().map(|after| MnemonicPair { before: None, after: Some(after), name }));
    pairs
}

fn instructions<'a>(old: &Side<'a>, new: &Side<'a>) -> FxHashMap<&'a str, &'a str> {
    let names =
        |side: &Side<'a>| side.instructions().map(|forms| side.target.forms[forms[0]].instruction()).collect_vec();
    if old.is_same_project(new) {
        let counterpart = |name| Some((name, old.reference.instructions.counterpart(old.id, name, new.id)?));
        return names(old).into_iter().filter_map(counterpart).collect();
    }
    // Two revisions of a project have only names and aliases to go by.
    let forward = names(old).into_iter().filter_map(|name| Some((name, new.assembles_as(name)?)));
    let backward = names(new).into_iter().filter_map(|name| Some((old.assembles_as(name)?, name)));
    let same_first = forward.chain(backward).ordered_by_key(|(before, after)| before != after);
    same_first.unique_by(|(before, _)| *before).unique_by(|(_, after)| *after).collect()
}
