//! Compares the changed mnemonics, and lists them with the added, the removed and the renamed.

use super::breaks::broken_example;
use super::forms::Difference;
use super::grouped;
use super::pairs::{MnemonicPair, Pairs};
use super::phrases;
use super::result::{Break, Changed, Diff, Filter, LostName, Renamed};
use super::side::{MnemonicForms, Side};
use crate::model::Reference;
use crate::text::order::Order;
use itertools::Itertools;
use rayon::prelude::*;
use std::sync::Arc;

/// Mnemonics whose forms are alike on both sides. Most have the forms of many others, and the first stands for all.
pub struct Group<'a> {
    pub pairs: Vec<MnemonicPair<'a>>,
    pub differences: Vec<Difference>,
}

pub fn groups<'a>(old: &Side<'a>, new: &Side<'a>, changed: &[MnemonicPair<'a>]) -> Vec<Group<'a>> {
    // The encoding has a name for the sentences, which the facts leave out.
    let key = |side: &Side<'a>, forms: &[usize]| {
        forms.iter().map(|&form| (side.identity(form), side.target.forms[form].encoding)).collect_vec()
    };
    let group_key = |pair: &MnemonicPair| {
        let [olds, news] = pair.forms();
        // Without a type, an operand takes the numbers that its instruction's name implies.
        let is_retyped = old.types(olds) != new.types(news);
        (key(old, olds), key(new, news), is_retyped.then(|| [old.number_formats(olds), new.number_formats(news)]))
    };
    let groups = grouped(changed.iter().copied(), group_key);
    let groups = groups.into_values().collect_vec().into_par_iter();
    groups.map(|pairs| Group { differences: pairs[0].differences(old, new), pairs }).collect()
}

/// The diff without its summary.
pub fn list(old: &Side, new: &Side, pairs: &Pairs, groups: &[Group], filter: &Filter) -> Diff {
    let mnemonics = |entries: &[MnemonicForms]| entries.iter().map(|entry| entry.mnemonic.clone()).collect();
    let renamed = pairs.renamed.iter().map(|&[before, after]| Renamed {
        old: before.mnemonic.clone(),
        new: after.mnemonic.clone(),
        old_name_assembles: old_name_assembles(new, [before, after]),
    });
    let described = [(old, &pairs.removed), (new, &pairs.added)].into_iter().flat_map(|(side, entries)| {
        entries.iter().filter_map(|entry| {
            let summary = &side.reference.descriptions.of(side.id, entry.mnemonic.instruction())?.summary;
            (!summary.is_empty()).then(|| (entry.mnemonic.clone(), summary.clone()))
        })
    });
    let renamed_for_good = pairs.renamed.iter().filter(|&&pair| !old_name_assembles(new, pair));
    let lost = pairs.removed.iter().chain(renamed_for_good.map(|[before, _]| before));
    let lost = if filter.is_summary_only { Vec::new() } else { lost.collect() };
    let lost_name = |entry: &MnemonicForms| {
        let shown_by = broken_example(old, new, entry.forms[0], entry.mnemonic.instruction())?;
        Some(LostName { mnemonic: entry.mnemonic.clone(), shown_by })
    };
    let mut changed: Vec<Changed> = groups.par_iter().flat_map_iter(|group| entries(old, new, group, filter)).collect();
    changed.order_by(|a, b| (&a.mnemonic, &a.old, &a.sentences).cmp(&(&b.mnemonic, &b.old, &b.sentences)));
    Diff {
        old: Some(old.name().to_owned()),
        new: Some(new.name().to_owned()),
        added: if filter.is_breaking_only { Vec::new() } else { mnemonics(&pairs.added) },
        removed: mnemonics(&pairs.removed),
        renamed: renamed.filter(|renamed| !(filter.is_breaking_only && renamed.old_name_assembles)).collect(),
        changed,
        breaks: lost.into_par_iter().filter_map(lost_name).collect(),
        descriptions: described.collect(),
        ..Diff::default()
    }
}

pub fn old_name_assembles(new: &Side, [before, after]: [MnemonicForms; 2]) -> bool {
    new.assembles_as(before.mnemonic.instruction()) == Some(after.mnemonic.instruction())
}

/// Each with the differences that it states, the breaking ones first.
pub fn sentences<'d>(
    reference: &Reference,
    differences: impl Iterator<Item = &'d Difference>,
) -> impl Iterator<Item = (String, Vec<&'d Difference>)> {
    let stated = differences.sorted_by_key(|difference| !difference.is_breaking);
    let by_sentence = grouped(stated, |&difference| (difference.sentence_key(), &difference.operand));
    by_sentence
        .into_values()
        .map(|stated| (phrases::sentence(reference, &stated, stated[0].operand.as_slice()), stated))
}

fn entries(old: &Side, new: &Side, group: &Group, filter: &Filter) -> Vec<Changed> {
    let wanted = group.differences.iter().filter(|difference| difference.is_breaking || !filter.is_breaking_only);
    if filter.is_breaking_only && wanted.clone().next().is_none() {
        return Vec::new();
    }
    let (sentences, by_sentence): (Vec<_>, Vec<_>) =
        sentences(new.reference, wanted.filter(|_| !filter.is_summary_only)).unzip();
    let sentences: Arc<[String]> = sentences.into();
    let entry = |pair: &MnemonicPair| {
        let breaks = sentences.iter().zip(&by_sentence).filter_map(|(sentence, stated)| {
            let shown_by = stated.iter().find_map(|difference| difference.line(old, new, pair.before?))?;
            Some(Break { change: sentence.clone(), shown_by })
        });
        let (mnemonic, old) = (pair.mnemonic(), pair.old_mnemonic().cloned());
        Changed { mnemonic, old, sentences: sentences.clone(), breaks: breaks.collect() }
    };
    group.pairs.iter().map(entry).collect()
}
