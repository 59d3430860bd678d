//! Assembles the lines of the porting notes.

use super::finding::{Disagreement, Finding, Tally};
use super::trial::Prober;
use crate::asm::printed::split_mnemonic;
use crate::asm::write::Line;
use crate::asm::{Judge, Verdict};
use crate::model::{ClaimSort, Part, PortingNote};
use anyhow::Result;
use itertools::Itertools;

/// `before` must assemble on the note's earlier target, and `after` on its later one. There `before` must be
/// refused, unless the note is about lines that still assemble.
pub fn check(prober: Prober, tally: &mut Tally) -> Result<()> {
    let (reference, target) = (prober.reference, prober.speller.target);
    let lines = |note: &PortingNote, texts: &[String]| {
        let modes = note.modes.iter().filter(|mode| reference[target].modes.contains(mode));
        let features = reference.features(modes.copied());
        texts.iter().map(|text| Line::new(text, &features)).collect_vec()
    };
    let notes = reference.porting.iter().filter(|note| note.from == target || note.to == target).collect_vec();
    prober.session.ask(notes.iter().flat_map(|note| [lines(note, &note.before), lines(note, &note.after)].concat()))?;
    for note in notes {
        let finding = |line: &Line, words: String| {
            let claim = ClaimSort::Porting.about([Part::Text(note.key.clone())]);
            Finding {
                line: line.clone(),
                ..Finding::new(Disagreement::Example, claim, split_mnemonic(&line.text).0, note.span).saying(words)
            }
        };
        let (before, after) = (lines(note, &note.before), lines(note, &note.after));
        let must_assemble = before
            .iter()
            .filter(|_| note.from == target || note.differs)
            .chain(after.iter().filter(|_| note.to == target));
        for (line, answer) in must_assemble.clone().zip(prober.session.ask(must_assemble)?) {
            tally.count((!answer.is_accepted()).then(|| finding(line, answer.words())));
        }
        if let Some(first) = before.first().filter(|_| note.to == target && !note.differs) {
            // The assembler takes some lines that it cannot encode.
            let is_illegal = || {
                let judge = Judge::with_features(reference, target, prober.speller.gpu, &first.features);
                before.iter().any(|line| matches!(judge.judge(&line.text), Verdict::Illegal(_)))
            };
            let breaks = prober.session.ask(&before)?.iter().any(|answer| !answer.is_accepted()) || is_illegal();
            tally.count((!breaks).then(|| {
                let words = "it still assembles; if it does something else, write `differs = true`";
                Finding { is_taken: true, ..finding(first, words.to_owned()) }
            }));
        }
    }
    Ok(())
}
