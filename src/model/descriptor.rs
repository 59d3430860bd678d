//! What a layout has if it is of a value that operands hold, such as a buffer's descriptor, and not of an encoding.

use super::{Field, FieldUse, Layout, LayoutId, OperandId, Prose, Reference, Settings, Target};
use crate::text::prose::slug;
use itertools::Itertools;

#[derive(Debug, Default)]
pub struct Descriptor {
    /// The keys of the operands that hold it.
    pub operands: Vec<String>,
    /// What else readers look for it by.
    pub names: Vec<String>,
    /// One for each field of the layout.
    pub meanings: Vec<Meaning>,
    /// Each with its title.
    pub sections: Vec<(String, Prose)>,
}

#[derive(Debug, Default)]
pub struct Meaning {
    pub about: Prose,
    pub values: Vec<(u64, Prose)>,
}

impl Descriptor {
    pub fn prose(&self) -> impl Iterator<Item = &Prose> {
        let meanings = self
            .meanings
            .iter()
            .flat_map(|meaning| [&meaning.about].into_iter().chain(meaning.values.iter().map(|(_, about)| about)));
        meanings.chain(self.sections.iter().map(|(_, text)| text))
    }

    pub fn prose_mut(&mut self) -> impl Iterator<Item = &mut Prose> {
        let meanings = self.meanings.iter_mut().flat_map(|meaning| {
            [&mut meaning.about].into_iter().chain(meaning.values.iter_mut().map(|(_, about)| about))
        });
        meanings.chain(self.sections.iter_mut().map(|(_, text)| text))
    }
}

impl Layout {
    /// The id of a descriptor's heading on an operand's page.
    pub fn anchor(&self) -> String {
        format!("fields-of-{}", slug(&self.name))
    }

    /// The runs of fields that mean the same, such as one for each component, from the lowest bit up.
    pub fn fields_by_meaning(&self) -> Vec<(Vec<&Field>, &Meaning)> {
        let described = self.fields.iter().zip(&self.descriptor.meanings).collect_vec();
        // Those are the fields that one entry of the content describes.
        let runs = described.chunk_by(|(_, a), (_, b)| {
            let spans = |meaning: &Meaning| meaning.values.iter().map(|(_, about)| about.span).collect_vec();
            a.about.span == b.about.span && spans(a) == spans(b)
        });
        runs.map(|run| (run.iter().map(|(field, _)| *field).collect(), run[0].1)).collect()
    }
}

fn bits_text(high: u32, low: u32) -> String {
    [high, low].iter().dedup().join(":")
}

impl Field {
    /// "61:48", or "62".
    pub fn bits_text(&self) -> String {
        bits_text(self.high, self.low)
    }

    /// Where it lies in each register, as in "dword0, dword1[15:0]".
    pub fn place_text(&self, settings: &Settings) -> String {
        let (unit, size) = (&settings.unit, settings.unit_bits);
        let part = |word: u32| {
            let (high, low) = ((self.high - word * size).min(size - 1), self.low.saturating_sub(word * size));
            let is_whole = high - low + 1 == size;
            if is_whole { format!("{unit}{word}") } else { format!("{unit}{word}[{}]", bits_text(high, low)) }
        };
        (self.low / size..=self.high / size).map(part).join(", ")
    }

    /// Its name, with the values that it must have, as in "TYPE = 0".
    pub fn label(&self) -> String {
        match &self.holds {
            FieldUse::Fixed(values) => format!("{} = {}", self.name, values.iter().format(" or ")),
            _ => self.name.clone(),
        }
    }
}

impl Target {
    /// The descriptors that an operand holds here.
    pub fn descriptors_in(&self, reference: &Reference, operand: OperandId) -> impl Iterator<Item = LayoutId> {
        let key = &reference[operand].page.key;
        self.descriptors.iter().copied().filter(move |&id| reference[id].descriptor.operands.contains(key))
    }

    /// The operands that hold a descriptor here, in the order that it lists them.
    pub fn holders_of(&self, reference: &Reference, id: LayoutId) -> impl Iterator<Item = OperandId> {
        let used = |key: &String| self.operands.values().copied().find(|&operand| reference[operand].page.key == *key);
        reference[id].descriptor.operands.iter().filter_map(used)
    }
}
