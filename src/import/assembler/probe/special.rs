//! Finds which values of special operands, such as hardware registers and messages, this GPU has.

use crate::asm::printed::Token;
use crate::import::assembler::discover::Discoveries;
use crate::import::assembler::draft::Draft;
use crate::import::assembler::inferred::InferredForm;
use crate::import::assembler::sample::Sample;
use crate::model::{Form, OperandId, Pattern, Prose, Syntax};
use crate::text::order::Ordered;
use crate::verify::assembler::session::Session;
use crate::verify::trial::FormExample;
use anyhow::Result;
use itertools::Itertools;
use std::collections::BTreeSet;

/// A special operand in a line that assembles.
struct Special<'e> {
    example: &'e FormExample,
    slot: usize,
}

pub fn correct_tables(draft: &mut Draft, found: &Discoveries, forms: &mut [InferredForm]) -> Result<()> {
    let specials = |draft: &Draft, form: &Form| {
        form.shape.slots.iter().positions(|slot| draft[slot.operand].is_special()).collect_vec()
    };
    let open = forms.iter().positions(|new| new.probed.is_none() && !specials(draft, &new.form).is_empty());
    for example in &draft.examples(forms, &open.collect_vec())? {
        for slot in specials(draft, &example.form) {
            let (special, inferred) = (Special { example, slot }, &mut forms[example.index]);
            let used = &mut inferred.shape_mut().slots[slot];
            used.operand = special.best_definition(draft)?;
            let syntax = special.corrected_syntax(draft, found, &draft[used.operand].syntax)?;
            if !syntax.patterns.is_empty() && syntax.alternatives() != draft[used.operand].syntax.alternatives() {
                draft.change_operand(used, |operand| operand.syntax = syntax);
            }
            if let Some(text) = special.past_range(draft, &draft[used.operand].syntax)? {
                inferred.doubts.insert(format!("It takes a number past its operand's range, as in `{text}`"));
            }
        }
    }
    Ok(())
}

impl Special<'_> {
    /// Those of the texts that a GPU takes for the operand.
    fn taken(&self, draft: &Draft, gpu: &Session, texts: impl IntoIterator<Item = String>) -> Result<BTreeSet<String>> {
        let line = |text: &String| {
            let choice = self.example.trial.choice.with_pick(self.slot, |pick| pick.text = Some(text.clone()));
            draft.prober().line(&self.example.form, &choice).unwrap_or_default()
        };
        Ok(gpu.keep(texts.into_iter().collect(), line, |_, answer| answer.is_accepted())?.into_iter().collect())
    }

    /// Of the project's operands with this name, the largest whose spellings all assemble and include those of
    /// the current one that do. Else the current one.
    fn best_definition(&self, draft: &Draft) -> Result<OperandId> {
        let current = self.example.form.shape.slots[self.slot].operand;
        let texts = |id: OperandId| BTreeSet::from_iter(draft[id].syntax.spellings());
        let namesakes =
            draft.operand_ids().filter(|&id| draft[id].page.name == draft[current].page.name && draft[id].is_special());
        let taken = self.taken(draft, &draft.gpu, namesakes.clone().flat_map(texts))?;
        let still_taken = &texts(current) & &taken;
        let fitting = namesakes.filter(|&id| texts(id).is_subset(&taken) && still_taken.is_subset(&texts(id)));
        Ok(fitting.max_by_key(|&id| (texts(id).len(), id == current)).unwrap_or(current))
    }

    /// With the values that disassembly shows, and without the values and patterns that the assembler refuses.
    fn corrected_syntax(&self, draft: &Draft, found: &Discoveries, old: &Syntax) -> Result<Syntax> {
        let mut syntax = old.clone();
        if let Some((before, after)) = old.patterns.iter().find_map(Pattern::around_value) {
            let samples = found.samples_of(&self.example.form.mnemonic).iter();
            let shown = samples.filter_map(|sample| Some((self.value_in(sample, before, after)?, sample)));
            let is_new = |value: &str| !old.spells(&format!("{before}{value}{after}"));
            let new = shown.unique_by(|(value, _)| value.clone()).filter(|(value, _)| is_new(value));
            let new = draft.new_since_like(new.collect(), |(_, sample)| sample)?.into_iter().map(|(value, _)| value);
            syntax.values.extend(new.ordered().map(|value| (value, Prose::default())));
        }
        Ok(syntax.within(&self.taken(draft, &draft.gpu, syntax.spellings())?))
    }

    /// The names in the operand, without the numbers that follow them.
    fn value_in(&self, sample: &Sample, before: &str, after: &str) -> Option<String> {
        let (_, text) = sample.printed.operands.get(self.slot).filter(|(token, _)| *token == Token::Other)?;
        let inside = text.strip_prefix(before)?.strip_suffix(after)?;
        let names = inside.split(", ").take_while(|word| word.starts_with(char::is_alphabetic)).join(", ");
        Some(names).filter(|names| !names.is_empty() && !names.contains(['|', '(']))
    }

    /// A spelling with a number past one of its ranges, which this GPU takes and the like target's does not.
    fn past_range(&self, draft: &Draft, syntax: &Syntax) -> Result<Option<String>> {
        let taken = self.taken(draft, &draft.gpu, syntax.patterns.iter().flat_map(Pattern::overruns))?;
        Ok(taken.difference(&self.taken(draft, &draft.like_gpu, taken.clone())?).next().cloned())
    }
}
