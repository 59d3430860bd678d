//! For a browser that compares any two targets: which changes to a mnemonic's facts break none of its lines.

use super::forms;
use super::side::Side;
use crate::model::fingerprint;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

/// Equal for mnemonics whose forms have the same facts.
pub fn facts_id(side: &Side, mnemonic: &str) -> String {
    short_id(fingerprint(&side.syntaxes(mnemonic)))
}

pub fn short_id(fingerprint: u64) -> String {
    format!("{:x}", fingerprint >> 8)
}

/// The ids before and after each such change. Instructions share their facts, and keep them for generations,
/// so there are few pairs of ids, and one mnemonic stands for each.
pub fn changes(sides: &[&Side]) -> Vec<[String; 2]> {
    let mut versions: IndexMap<_, IndexMap<String, (&Side, &str)>> = IndexMap::new();
    for (&side, &mnemonic) in sides.iter().flat_map(|side| side.mnemonics.keys().map(move |mnemonic| (side, mnemonic)))
    {
        let instruction = side.reference.instructions.id(side.id, side.reference.instruction(mnemonic));
        let by_facts = versions.entry((instruction, side.suffix(mnemonic))).or_default();
        by_facts.entry(facts_id(side, mnemonic)).or_insert((side, mnemonic));
    }
    let pairs =
        versions.values().flat_map(|by_facts| by_facts.iter().permutations(2)).unique_by(|pair| (pair[0].0, pair[1].0));
    let harmless = pairs.collect_vec().into_par_iter().filter(|pair| {
        let (&(old, before), &(new, after)) = (pair[0].1, pair[1].1);
        !forms::differences(old, new, (Some(before), Some(after)), new.reference.instruction(after))
            .any(|difference| difference.is_breaking())
    });
    harmless.map(|pair| [pair[0].0.clone(), pair[1].0.clone()]).collect()
}
