//! Finds a first line for a mnemonic that has no disassembly, one operand at a time: the assembler
//! says "too few operands" for as long as those so far are right.

use super::found::Discoveries;
use super::sweep;
use crate::asm::printed::split_mnemonic;
use crate::asm::write::{Line, register_text};
use crate::import::assembler::draft::Draft;
use crate::import::assembler::inferred::Inferred;
use crate::model::{Reference, Spelling};
use crate::text::order::Ordered;
use crate::verify::assembler::{Answer, Reason};
use anyhow::Result;
use itertools::Itertools;
use std::sync::Arc;

const MOST_OPERANDS: u32 = 7;
/// How many starts of a line are followed up.
const MOST_STARTS: usize = 12;
/// Operands lie this many registers apart, so that none overlap or are misaligned.
const STRIDE: u32 = 16;

pub fn first_lines(draft: &Draft, inferred: &Inferred, found: &mut Discoveries) -> Result<()> {
    let mut names = found.formless_names(inferred);
    let samples = found.samples.iter().filter(|(mnemonic, _)| names.contains(mnemonic.instruction()));
    for sample in draft.confirmed(samples.flat_map(|(_, samples)| samples).collect(), |sample| sample)? {
        names.remove(sample.printed.mnemonic.instruction());
    }
    let lines = search(draft, names.into_iter().collect())?;
    for (name, answer) in &lines {
        let printed = draft.settings.instruction(split_mnemonic(answer.printed()).0);
        found.aliases.extend((printed != name).then(|| (name.clone(), printed.to_owned())));
    }
    sweep::around_lines(draft, lines.into_iter().map(|(_, answer)| answer).collect(), found)
}

fn search(draft: &Draft, names: Vec<String>) -> Result<Vec<(String, Arc<Answer>)>> {
    let mut open = names.into_iter().map(|name| (name.clone(), vec![name])).collect_vec();
    let (features, mut lines) = (draft.features(), Vec::new());
    for count in 0..=MOST_OPERANDS {
        let (ranks, words) =
            if count == 0 { (vec![0], vec![String::new()]) } else { words(draft, (count - 1) * STRIDE) };
        let (separator, width) = (["", " "].get(count as usize).unwrap_or(&", "), words.len().max(1));
        let longer = |(start, word): (&String, &String)| Line::new(format!("{start}{separator}{word}"), &features);
        let rows =
            open.iter().map(|(_, starts)| starts.iter().cartesian_product(&words).map(longer).collect()).collect_vec();
        for ((name, starts), answers, row) in itertools::izip!(&mut open, draft.gpu.ask_rows(&rows)?, rows) {
            let whole = answers.iter().find(|answer| answer.is_accepted());
            lines.extend(whole.map(|answer| (name.clone(), answer.clone())));
            // One kind of operand is enough, but its size may have to suit the operands to come.
            let unfinished = row.chunks(width).zip(answers.chunks(width)).flat_map(|(lines, answers)| {
                let fitting = (0..words.len()).filter(|&index| answers[index].is_refused_for(Reason::TooFewOperands));
                fitting.min_set_by_key(|&index| ranks[index]).into_iter().map(|index| lines[index].text.clone())
            });
            *starts = unfinished.filter(|_| whole.is_none()).take(MOST_STARTS).collect();
        }
    }
    Ok(lines)
}

/// One of everything that an operand can be: registers from this number on, then words, then the rest.
/// Each has the rank of its kind, which is lower for those that are preferred.
fn words(reference: &Reference, first: u32) -> (Vec<usize>, Vec<String>) {
    let sizes = reference.operands.iter().flat_map(|operand| &operand.bits);
    let lengths = sizes.map(|bits| bits.div_ceil(reference.settings.unit_bits)).ordered().dedup().collect_vec();
    let (mut files, mut samples, mut named) = (Vec::new(), Vec::new(), Vec::new());
    for kind in &reference.kinds {
        match &kind.spelling {
            Spelling::Registers { single, tuple, .. } => {
                let text = |&length| register_text(single, tuple.as_deref(), first, length);
                files.push(lengths.iter().filter_map(text).collect());
            }
            Spelling::Samples(texts) => samples.push(texts.clone()),
            Spelling::Named(by_size) => {
                named.push(by_size.values().filter_map(|names| names.first().cloned()).collect())
            }
            Spelling::Range(_) | Spelling::Group(_) => {}
        }
    }
    let specials = reference.operands.iter().map(|operand| operand.syntax.spellings().into_iter().take(1).collect());
    let kinds = [files, samples, named, specials.collect()].concat().into_iter().enumerate();
    let words = kinds.flat_map(|(rank, texts)| texts.into_iter().map(move |text| (rank, text)));
    words.unique_by(|(_, text)| text.clone()).unzip()
}
