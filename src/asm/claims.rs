//! Ties a refusal to the claim of the content that it rests on, and to the exception that names that claim.

use super::judge::Judge;
use super::qualifiers::QualifierFault;
use super::typed::LONGEST_REGISTER;
use super::verdict::{Fault, Refusal};
use crate::model::{Claim, ClaimSort, Exception, Part, Quirk};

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
            Fault::Qualifier { fault, .. } => self.qualifier_claim(refusal, fault),
            Fault::Version(version) => {
                ClaimSort::Value.about([version.to_string(), "version".to_owned()].map(Part::Text))
            }
            Fault::Type { found, .. } => {
                let found = found.map_or("constant".to_owned(), |id| format!(".{}", self.reference[id].name));
                ClaimSort::Value.about([Part::Text(found), name])
            }
            Fault::NotInVector(_) => ClaimSort::Value.about([Part::Text("item".to_owned()), name]),
            Fault::Length { .. } | Fault::MixedVector => {
                ClaimSort::Value.about([Part::Text("vector".to_owned()), name])
            }
            Fault::Undeclared | Fault::Unreadable | Fault::Punctuation if slot.is_some() => {
                ClaimSort::Value.about([text, name])
            }
            Fault::Guard
            | Fault::Undeclared
            | Fault::Unreadable
            | Fault::Punctuation
            | Fault::GuardedParameter
            | Fault::NoCallees
            | Fault::Argument(_)
            | Fault::Arguments { .. } => ClaimSort::Line.into(),
            Fault::Partner(_) | Fault::UnknownModifier(None) => ClaimSort::Line.into(),
            Fault::RepeatedName | Fault::DoubleMinus | Fault::TrailingComma => ClaimSort::Line.into(),
        }
    }

    fn qualifier_claim(&self, refusal: &Refusal, fault: QualifierFault) -> Claim {
        let place = |index: usize| refusal.form.map(|form| self.form(form).shape.qualifiers[index].choice.modifier);
        let claim = match fault {
            QualifierFault::NoPlace(modifier) => modifier.map(|id| ClaimSort::Modifier.about([Part::Modifier(id)])),
            QualifierFault::NotTaken(index) => place(index).map(|id| {
                ClaimSort::Value.about([refusal.text, &self.reference[id].name].map(|text| Part::Text(text.to_owned())))
            }),
            QualifierFault::Second(index) => {
                place(index).map(|id| ClaimSort::Order.about([id, id].map(Part::Modifier)))
            }
            QualifierFault::Missing(index) => {
                place(index).map(|id| ClaimSort::WithoutModifier.about([Part::Modifier(id)]))
            }
            QualifierFault::Early(_) | QualifierFault::Late | QualifierFault::Together => None,
        };
        claim.unwrap_or(ClaimSort::Line.into())
    }

    /// The exception by which the reference takes an operand or a stray qualifier, as the assembler does.
    pub(super) fn letting_pass(&self, refusal: &Refusal) -> Option<&'a Exception> {
        let (target, form) = (&self.reference[self.target], self.form(refusal.form?));
        let mut lenient = target.exceptions().filter(|exception| exception.quirk == Quirk::Looser);
        let may_pass = || match refusal.fault {
            // The assembler checks those that the instruction has in other forms.
            Fault::Qualifier { fault: QualifierFault::NoPlace(Some(modifier)), .. } => {
                let forms_on = |id| {
                    self.reference.instructions.forms(id, form.instruction()).iter().map(move |&index| (id, index))
                };
                let forms =
                    self.reference.target_ids().flat_map(forms_on).map(|(id, index)| &self.reference[id].forms[index]);
                forms.flat_map(|form| &form.shape.qualifiers).all(|place| place.choice.modifier != modifier)
            }
            Fault::NotOnGpu(_) | Fault::NotInVector(_) | Fault::MixedVector => false,
            // Only a scalar, or a register's worth of items with some to spare.
            Fault::Length { wanted, found: Some(count) } => {
                wanted < Some(count) && [2, LONGEST_REGISTER].contains(&count)
            }
            _ => refusal.slot.is_some(),
        };
        let claim = form.table_line.as_ref().map(|_| self.claim(refusal))?;
        lenient.find(|exception| exception.explains(&form.mnemonic, &claim)).filter(|_| may_pass())
    }

    /// The exception that says why the assembler may take the line all the same.
    pub fn exception(&self, refusal: &Refusal) -> Option<&'a Exception> {
        let (form, claim) = (self.form(refusal.form?), self.claim(refusal));
        let mut exceptions = self.reference[self.target].exceptions();
        exceptions.find(|exception| exception.gpus.is_empty() && exception.excuses_taking(&form.mnemonic, &claim))
    }
}
