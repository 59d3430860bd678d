//! What the judge says of a line, as typed values. `words` puts them into English.

use super::declarations::Parameter;
use super::qualifiers::QualifierFault;
use super::terms::Registers;
use crate::model::{EncodingId, Exception, KindId, ModeId, ModifierId, Qualified, Range, RuleId, TypeId, Version};
use std::borrow::Cow;

#[derive(Debug)]
pub enum Verdict<'a> {
    /// One form or, for a dual instruction, two.
    Legal(Vec<Match<'a>>),
    Illegal(Refusal<'a>),
    /// With the text whose meaning is not known.
    Unjudged(&'a str),
}

/// A line as an instance of a form.
#[derive(Debug, Clone)]
pub struct Match<'a> {
    /// The form's index in its target.
    pub form: usize,
    pub operands: Vec<MatchedOperand<'a>>,
    pub modifiers: Vec<MatchedModifier<'a>>,
    pub qualifiers: Qualified,
    /// The lowest that takes the line as this form, on this target.
    pub version: Version,
    /// The exception by which it passes, though the form does not allow it.
    pub exception: Option<&'a Exception>,
    /// The first text whose meaning is not known. The form then fits only as far as it was read.
    pub unjudged: Option<&'a str>,
}

#[derive(Debug, Clone)]
pub struct MatchedOperand<'a> {
    pub slot: usize,
    pub text: &'a str,
    /// None for a special operand.
    pub kind: Option<KindId>,
    pub holds: OperandValue,
    /// For an operand with `fields`, the number that is written in place of names: plain, or as in `hwreg(6, 0, 8)`.
    pub number: Option<i64>,
    pub wraps: [Option<ModifierId>; 2],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OperandValue {
    Registers(Registers),
    /// A list of so many registers.
    List(u32),
    /// A number in the operand's own field.
    Number,
    /// With its bits, unless the linker fills them in.
    Literal(Option<u64>),
    /// With the index of a named value in it.
    Special(Option<usize>),
    Unjudged,
}

#[derive(Debug, Clone)]
pub struct MatchedModifier<'a> {
    pub modifier: ModifierId,
    pub text: &'a str,
    /// Without blanks, and with an expression worked out.
    pub plain: Cow<'a, str>,
    /// The index of its named value.
    pub value: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Refusal<'a> {
    /// The form that comes nearest.
    pub form: Option<usize>,
    pub slot: Option<usize>,
    /// The part of the line that is at fault.
    pub text: &'a str,
    pub fault: Fault<'a>,
}

/// Takes each fault of a line as it is found. `Err` ends the reading there, and `Ok` goes on without the faulty part.
pub(super) type OnFault<'f, 'a> = &'f mut dyn FnMut(Refusal<'a>) -> Result<(), Refusal<'a>>;

#[derive(Debug, Clone)]
pub enum Fault<'a> {
    Mnemonic,
    FormNotOnGpu,
    /// The form is half of a dual instruction, or is in the wrong half or beside the wrong partner.
    Partner(EncodingId),
    OperandCount {
        wanted: usize,
        found: usize,
    },
    /// With the kinds that the operand takes on this line.
    Kind {
        found: Option<KindId>,
        takes: &'a [KindId],
    },
    /// The list does not have the items that its kind has.
    ListShape(KindId),
    NotOnGpu(KindId),
    NeedsMode(KindId, ModeId),
    /// In bits.
    Size {
        found: u32,
        wanted: Vec<u32>,
    },
    Alignment {
        kind: KindId,
        multiple: u32,
    },
    NoSuchRegister {
        kind: KindId,
        count: Option<u32>,
    },
    /// A number that the operand cannot hold, or a spelling that it lacks.
    Value(Option<Range>),
    Wrap(ModifierId),
    /// The first stands around the second, which it may not.
    WrapOrder(ModifierId, ModifierId),
    UnknownModifier(Option<ModifierId>),
    ModifierValue(ModifierId, Option<Range>),
    RepeatedModifier(ModifierId),
    /// One operand has a counter or a named value twice.
    RepeatedName,
    /// Two minus signs stand where one may be a modifier.
    DoubleMinus,
    TrailingComma,
    /// The first is written after the second, but must come before it.
    ModifierOrder(ModifierId, ModifierId),
    MissingModifier(ModifierId),
    Rule(RuleId),
    /// `misfits` tells how far all the qualifiers of the opcode are from the form's.
    Qualifier {
        fault: QualifierFault,
        opcode: &'a str,
        misfits: u32,
    },
    /// The line is legal, but only from this version on.
    Version(Version),
    /// What stands before the mnemonic is no predicate.
    Guard,
    Undeclared,
    /// The text is no operand at all.
    Unreadable,
    /// It lacks the brackets or the bar of its slot, or has others.
    Punctuation,
    Type {
        wanted: TypeId,
        found: Option<TypeId>,
    },
    /// None is a scalar.
    Length {
        wanted: Option<u32>,
        found: Option<u32>,
    },
    /// The items of a vector have no one type.
    MixedVector,
    /// A name stands in a vector that takes none of its kind.
    NotInVector(KindId),
    /// An argument or a result of a call is read or written under a guard.
    GuardedParameter,
    /// An argument that is not declared as this parameter is.
    Argument(Parameter),
    /// What a call names last lists no functions.
    NoCallees,
    /// A call's numbers of results and arguments.
    Arguments {
        wanted: [usize; 2],
        found: [usize; 2],
    },
}

impl<'a> Match<'a> {
    pub(super) fn operand(&self, slot: usize) -> Option<&MatchedOperand<'a>> {
        self.operands.iter().find(|operand| operand.slot == slot)
    }
}

impl Refusal<'_> {
    /// How far the line got. Of several forms, the one where it got farthest explains it best.
    pub(super) fn progress(&self) -> (u8, usize) {
        let stage = match self.fault {
            Fault::Mnemonic | Fault::Partner(_) => 0,
            Fault::Qualifier { misfits, .. } => return (1, usize::MAX - misfits as usize),
            Fault::Version(version) => return (8, usize::MAX - version.rank()),
            Fault::FormNotOnGpu | Fault::UnknownModifier(_) => 1,
            Fault::MissingModifier(_) => 2,
            Fault::OperandCount { .. } => 3,
            Fault::Wrap(_) | Fault::Punctuation => 4,
            Fault::ModifierValue(..) | Fault::RepeatedModifier(_) | Fault::ModifierOrder(..) => 5,
            Fault::Rule(_) => 7,
            _ => 6,
        };
        // The text is a part of the line, so a later one lies higher in memory.
        (stage, self.text.as_ptr() as usize)
    }
}
