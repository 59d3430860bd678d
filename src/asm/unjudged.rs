//! Why a line gets no verdict, and what the user can do about it.

use super::expression::{Scope, Value};
use super::judge::Judge;
use super::symbols::Symbols;
use super::terms::Body;
use crate::model::Version;
use crate::text::cursor::{Cursor, is_name_byte};
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Unjudged {
    /// It has no value.
    Symbol(Box<str>),
    /// A label, or a symbol that is set later, stands where the assembler needs a number.
    Address,
    /// With the including file's folder, if the file is there.
    Include {
        name: Box<str>,
        found_in: Option<Box<str>>,
    },
    Preprocessor,
    /// An operand of inline assembly, such as `%0`.
    Placeholder,
    RawWords,
    /// It needs a symbol or a macro that code which was not read may set.
    AfterGap,
    /// The project does not say what this operand may be.
    NoGrammar,
    /// The project lists only some of the ISA's instructions.
    Unlisted,
    /// A fetch from a texture, in a module whose textures have separate samplers.
    Sampler,
    /// A kernel calls through a pointer, and some function has another `.cta_group`.
    CtaGroups,
    /// With the newest that the project knows.
    NewerVersion(Version),
    /// The file is for a target that the project does not have.
    OtherTarget(Box<str>),
    /// It leads to no label, while an instruction must still wait.
    Branch,
    /// It names a label that the file lacks, as an excerpt may.
    Label,
    /// The same in an operand, for a label that the linker cannot supply.
    LocalLabel(Box<str>),
}

impl Unjudged {
    /// For an expression that is no number.
    pub(super) fn of_expression(text: &str, symbols: &Symbols) -> Self {
        let names = Cursor::new(text).names().filter(|(_, next)| *next != b'(').map(|(name, _)| name);
        Self::of_symbols(names, symbols).unwrap_or(Self::Address)
    }

    /// For an operand or a modifier. Nothing if all its symbols have numbers.
    pub(super) fn of_operand(text: &str, judge: &Judge, symbols: &Symbols) -> Option<Self> {
        let words = text.split(|letter: char| letter == '@' || !u8::try_from(letter).is_ok_and(is_name_byte));
        if let Some(label) = words.filter_map(|word| symbols.lacking_label(word)).next() {
            return Some(if symbols.rests_on_gap(label) { Self::AfterGap } else { Self::LocalLabel(label.into()) });
        }
        let vocabulary = &judge.vocabulary;
        let is_register = |name: &str| {
            let terms = judge.reader(symbols).read(name);
            terms.first().is_some_and(|term| matches!(term.body, Body::Registers(_)))
        };
        let is_word = |name: &str| vocabulary.keywords.contains_key(name) || vocabulary.values.contains(name);
        let names = Cursor::new(text).names().filter(|(_, next)| !matches!(next, b'(' | b'[')).map(|(name, _)| name);
        Self::of_symbols(names.filter(|name| !is_word(name) && !is_register(name)), symbols)
    }

    fn of_symbols<'t>(names: impl Iterator<Item = &'t str>, symbols: &Symbols) -> Option<Self> {
        let mut reason = None;
        for name in names {
            let lacking = symbols.first_lacking(name);
            match symbols.value(name) {
                Value::Integer(_) | Value::Float(_) => {}
                Value::Unknown if name != "." && !name.contains('@') => {
                    let is_after_gap = symbols.rests_on_gap(lacking);
                    return Some(if is_after_gap { Self::AfterGap } else { Self::Symbol(lacking.into()) });
                }
                Value::Unknown | Value::Address => reason = Some(Self::Address),
            }
        }
        reason
    }

    pub fn advice(&self) -> String {
        match self {
            Self::Symbol(name) => format!("Set it before this line, or pass `--defsym {name}=VALUE`."),
            Self::Address => "Set the symbol before this line. A distance between labels needs the assembler.".into(),
            Self::Include { found_in: Some(folder), .. } => format!("Pass `-I {folder}`."),
            Self::Include { found_in: None, .. } => "Pass its folder with `-I DIR`.".into(),
            Self::Preprocessor => "Run `clang -E -x assembler-with-cpp` on the file, and pass what it prints.".into(),
            Self::Placeholder => "Write a register or a constant in its place.".into(),
            Self::RawWords => "Assemble the file, and pass what `llvm-objdump -d` prints for it.".into(),
            Self::AfterGap => "Settle the unjudged lines before it.".into(),
            Self::NoGrammar => "Give the operand's kinds a `grammar` in the project.".into(),
            Self::Unlisted | Self::Sampler => "Check these lines with the assembler.".into(),
            Self::NewerVersion(_) | Self::CtaGroups => "Check the file with the assembler too.".into(),
            Self::OtherTarget(_) => "Name one of the reference's targets there, to have that checked too.".into(),
            Self::Label | Self::LocalLabel(_) => "Define the label. For an excerpt, pass `--allow-unjudged`.".into(),
            Self::Branch => "Branch to a label in the file, or pass what `llvm-objdump -d` prints for it.".into(),
        }
    }
}

impl fmt::Display for Unjudged {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Symbol(name) => write!(out, "the symbol `{name}` has no value"),
            Self::Address => write!(out, "a number here rests on a label, or on a symbol that is set later"),
            Self::Include { name, .. } => write!(out, "the included file `{name}` was not found"),
            Self::Preprocessor => write!(out, "it needs the C preprocessor"),
            Self::Placeholder => write!(out, "it has an operand that the compiler fills in"),
            Self::RawWords => write!(out, "raw words among the instructions may be instructions too"),
            Self::AfterGap => write!(out, "it needs a symbol or a macro that unread code before it may set"),
            Self::NoGrammar => write!(out, "the project does not say how such an operand is written"),
            Self::Unlisted => write!(out, "the reference lists only some instructions, and not this one"),
            Self::Sampler => write!(out, "the reference has no forms with a separate sampler"),
            Self::CtaGroups => write!(out, "through a pointer, this kernel may reach both values of `.cta_group`"),
            Self::NewerVersion(newest) => write!(out, "the reference knows the versions up to {newest}"),
            Self::OtherTarget(name) => {
                write!(out, "the reference has no {name}, so it cannot tell if the file keeps to that")
            }
            Self::Label => write!(out, "a branch leads to a label that the file lacks"),
            Self::LocalLabel(name) => write!(out, "the file lacks the label `{name}`, which no other file can supply"),
            Self::Branch => write!(out, "wait states cannot be checked across a branch that leads to no label"),
        }
    }
}
