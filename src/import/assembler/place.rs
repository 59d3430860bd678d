//! Puts each form into the section whose machine code starts as its own does.

use super::draft::{Draft, Settled, Source};
use super::reading::shared_bits;
use crate::model::{Encoding, EncodingId};
use crate::verify::knowledge::control;
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// Sections of one family differ within this many leading bits.
const ENOUGH_BITS: u32 = 8;

pub fn into_encodings(draft: &mut Draft) -> Result<()> {
    drop_misplaced_halves(draft);
    let code = |settled: &Settled| settled.example.bytes().unwrap_or_default().to_vec();
    let sort = |settled: &Settled| {
        let suffix = draft.reference.split(&settled.form.mnemonic).1;
        let suffix =
            if draft.reference.encodings.iter().any(|encoding| encoding.suffix == suffix) { "" } else { suffix };
        let control = control(&draft.reference, &settled.form).map(|id| draft.knowledge.first_rivals[id.0]);
        (settled.form.mnemonic.split('_').next().map(str::to_owned), suffix.to_owned(), control)
    };
    let is_pair = |settled: &Settled| !draft.reference[settled.form.encoding].lines.is_empty();
    // An instruction may move between a short and a long encoding, which differ in the first bit.
    let kept = draft.forms.iter().filter(|settled| settled.source == Source::Like && !is_pair(settled));
    let sections = kept
        .into_group_map_by(|settled| (sort(settled), settled.form.encoding))
        .into_iter()
        .sorted_by_key(|(key, _)| key.clone())
        .map(|((sort, encoding), members)| {
            let (short, long): (Vec<Vec<u8>>, Vec<Vec<u8>>) =
                members.into_iter().map(code).partition(|code| shared_bits(code, &[0; 4]) > 0);
            let codes = if short.len() > long.len() { short } else { long };
            let prefix = codes.iter().map(|code| shared_bits(code, &codes[0])).min().unwrap_or(0);
            (sort, (encoding, prefix.min(ENOUGH_BITS), codes))
        });
    let sections = sections.into_group_map();
    let section_of = |settled: &Settled| -> Option<EncodingId> {
        let own = code(settled);
        let fits = sections.get(&sort(settled))?.iter().filter_map(|(encoding, prefix, codes)| {
            let nearest = codes.iter().map(|code| shared_bits(code, &own)).max()?;
            (nearest >= *prefix.max(&1)).then_some((nearest, *encoding == settled.form.encoding, *encoding))
        });
        fits.max().map(|(.., encoding)| encoding)
    };
    let found = draft
        .forms
        .iter()
        .map(|settled| if is_pair(settled) { Some(settled.form.encoding) } else { section_of(settled) })
        .collect_vec();
    let mut taken = FxHashSet::default();
    for (index, encoding) in found.into_iter().enumerate() {
        let Settled { form, source, .. } = draft.forms[index].clone();
        let is_guess = matches!(source, Source::Guess(_));
        if encoding.is_none() && is_guess {
            draft.doubt("No known form has its encoding, so its section is a guess", &form.mnemonic);
        }
        let mut choices = encoding.into_iter().chain((encoding.is_none() || !is_guess).then_some(form.encoding));
        let free = choices.find(|&encoding| taken.insert((form.mnemonic.clone(), encoding)));
        draft.forms[index].form.encoding = free.unwrap_or_else(|| {
            draft.doubt("It has a second form, in a section that needs a better name", &form.mnemonic);
            let section = draft.reference[encoding.unwrap_or(form.encoding)].name.clone();
            let mut sections = (2..).map(|number| section_named(draft, format!("{section} {number}")));
            sections.find(|&encoding| taken.insert((form.mnemonic.clone(), encoding))).unwrap_or(form.encoding)
        });
    }
    Ok(())
}

pub fn section_named(draft: &mut Draft, name: String) -> EncodingId {
    let encodings = &mut draft.reference.encodings;
    EncodingId(encodings.iter().position(|encoding| encoding.name == name).unwrap_or_else(|| {
        encodings.push(Encoding { name, ..Encoding::default() });
        encodings.len() - 1
    }))
}

/// The assembler gives a pair a longer encoding when it must. Such a half is not of the section whose
/// line it was tried in, which its shortest form stands for.
fn drop_misplaced_halves(draft: &mut Draft) {
    let printed = draft.forms.iter().map(|settled| draft.printed_as(settled)).collect_vec();
    let sections = (0..printed.len()).into_group_map_by(|&index| draft.forms[index].form.encoding);
    let length = |index: &&usize| draft.forms[**index].example.bytes().map(<[u8]>::len);
    let (mut placed, mut misplaced) = (FxHashSet::default(), Vec::new());
    for members in sections.values() {
        let own = members.iter().min_by_key(length).and_then(|&index| printed[index].1);
        placed.extend(members.iter().map(|&index| &printed[index]).filter(|(_, half)| *half == own));
        misplaced.extend(members.iter().filter(|&&index| printed[index].1 != own));
    }
    for index in misplaced.into_iter().sorted_by_key(|index: &usize| std::cmp::Reverse(*index)) {
        if placed.contains(&printed[index]) {
            draft.forms.remove(index);
        } else {
            let about = "Its pair is encoded unlike the others of its section; define a section for it";
            draft.doubt(about, &printed[index].0);
        }
    }
}
