//! Ties a refusal to the claim of the content that it rests on, and to the exception that names that claim.

use super::judge::Judge;
use super::verdict::{Fault, Refusal};
use crate::model::{Claim, ClaimSort, Exception, Part};

impl<'a> Judge<'a> {
    /// The claim of the content that refuses a line.
    pub fn claim(&self, refusal: &Refusal) -> Claim {
        let slot = refusal.form.zip(refusal.slot).map(|(form, slot)| &self.form(form).shape.slots[slot]);
        let name = Part::Text(slot.map(|slot| slot.name.clone()).unwrap_or_default());
        let text = Part::Text(refusal.text.replace(' ', ""));
        match refusal.fault {
            Fault::Mnemonic | Fault::FormNotOnGpu => ClaimSort::Instruction.into(),
            Fault::Kind { found: Some(kind), .. }
            | Fault::NotOnGpu(kind)
            | Fault::NeedsMode(kind, _)
            | Fault::ListShape(kind) => ClaimSort::Kind.about([Part::Kinds(vec![kind]), name]),
            Fault::Kind { .. } | Fault::Value(_) | Fault::NoSuchRegister { .. } => ClaimSort::Value.about([text, name]),
            Fault::Size { found, .. } => ClaimSort::Size.about([Part::Size(found), name]),
            Fault::Alignment { kind, .. } => ClaimSort::Unaligned.about([Part::Kinds(vec![kind])]),
            Fault::Wrap(modifier) | Fault::WrapOrder(_, modifier) => {
                ClaimSort::Wrap.about([Part::Modifier(modifier), name])
            }
            Fault::UnknownModifier(Some(modifier)) | Fault::RepeatedModifier(modifier) => {
                ClaimSort::Modifier.about([Part::Modifier(modifier)])
            }
            Fault::ModifierValue(modifier, _) => {
                ClaimSort::Value.about([text, Part::Text(self.reference[modifier].name.clone())])
            }
            Fault::ModifierOrder(first, second) => ClaimSort::Order.about([second, first].map(Part::Modifier)),
            Fault::MissingModifier(modifier) => ClaimSort::WithoutModifier.about([Part::Modifier(modifier)]),
            Fault::Rule(rule) => ClaimSort::Rule.about([Part::Text(self.reference[rule].key.clone())]),
            Fault::OperandCount { found, .. } => ClaimSort::OperandCount.about([Part::Text(found.to_string())]),
            Fault::Partner(_) | Fault::UnknownModifier(None) => ClaimSort::Line.into(),
        }
    }

    /// The exception that says why the assembler may take the line all the same.
    pub fn exception(&self, refusal: &Refusal) -> Option<&'a Exception> {
        let (form, claim) = (self.form(refusal.form?), self.claim(refusal));
        let mut exceptions = self.reference[self.target].exceptions.iter();
        exceptions.find(|exception| exception.gpus.is_empty() && exception.excuses_taking(&form.mnemonic, &claim))
    }
}
