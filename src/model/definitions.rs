//! What forms are made of. Targets share these.

use super::{
    EncodingId, Grammar, KindId, ModeId, ModifierId, NoteId, OperandId, Pattern, Prose, QualifierChoice, Reference,
    Syntax, TagId, Target, TypeId, words_in,
};
use crate::text::source::Span;
use crate::text::wildcard::Wildcard;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub type Range = [i64; 2];

/// In a condition, the name that stands for any operand of the line.
pub const ANY_OPERAND: &str = "*";

#[derive(Debug)]
pub struct Kind {
    pub key: String,
    pub name: String,
    /// What sentences call it.
    pub title: String,
    pub grouped_as: Option<String>,
    pub about: Prose,
    pub spelling: Spelling,
    /// A target may change it.
    pub grammar: Grammar,
    pub read_only: bool,
    pub extra_bytes: bool,
    pub together: bool,
    /// Whether each lane has its own value, as in a vector register.
    pub per_lane: bool,
    /// The width of one register, if it is only a part of a whole one.
    pub part_bits: Option<u32>,
    pub mode: Option<ModeId>,
    /// Whether it is kept to some targets.
    pub is_restricted: bool,
    pub not_on: Vec<String>,
    /// It stands for the names that a program declares with this word, and its samples are only for examples.
    pub declared_with: Option<String>,
    /// The declared types that its names count as.
    pub types: Vec<TypeId>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Hash)]
pub enum Spelling {
    Registers {
        single: String,
        tuple: Option<String>,
        align: u32,
    },
    /// By size in bits.
    Named(BTreeMap<u32, Vec<String>>),
    Samples(Vec<String>),
    Range(Range),
    /// Never holds another group.
    Group(Vec<KindId>),
}

#[derive(Debug, Clone)]
pub struct Modifier {
    pub key: String,
    pub name: String,
    pub syntax: Syntax,
    pub required: bool,
    pub varies: bool,
    /// Patterns that are read, but not shown.
    pub also: Vec<Pattern>,
    /// Patterns that may stand before the last operand in its place.
    pub before_last: Vec<Pattern>,
    /// Spellings that mean the same as leaving it out.
    pub off: Vec<String>,
    /// More of those, each with the only mnemonics that take it.
    pub off_in: Vec<(String, Wildcard)>,
    /// Those with the same word here may be written in any order among themselves.
    pub any_order: Option<String>,
    /// For a qualifier, its values without their dots.
    pub words: Vec<String>,
    /// For each of those, the type that it names.
    pub types: Vec<Option<TypeId>>,
    /// Whether the assembler lets a line have the same value twice.
    pub may_repeat: bool,
    /// Whether it must come right after the instruction's name.
    pub comes_first: bool,
    /// A qualifier that must be written before this one, where a form has both.
    pub follows: Option<ModifierId>,
    pub about: Prose,
    pub span: Span,
}

/// What has a hashed page on each target that uses it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Operand(OperandId),
    Tag(TagId),
}

/// What operands and tags have in common.
#[derive(Debug, Clone)]
pub struct PageName {
    pub key: String,
    pub name: String,
    pub digits: String,
    pub labels: Vec<String>,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Tag {
    pub page: PageName,
    pub title: Option<String>,
    pub shown: String,
    pub values: Vec<String>,
    pub wraps: Vec<ModifierId>,
    pub present_with: Option<Condition>,
    pub absent_with: Option<Condition>,
    pub written_with: Option<Condition>,
    pub is_optional: bool,
    pub is_read_and_written: bool,
    pub about: Prose,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Input,
    Output,
}

/// What an instruction does with an operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Written,
    ReadAndWritten,
}

#[derive(Debug, Clone)]
pub struct Operand {
    pub page: PageName,
    pub role: Role,
    pub bits: Vec<u32>,
    pub depends_on: Vec<ModifierId>,
    pub align: Option<u32>,
    pub kinds: Vec<KindId>,
    pub cases: Vec<Case>,
    pub range: Option<Range>,
    pub syntax: Syntax,
    /// Patterns that are read, but not shown.
    pub also: Vec<Pattern>,
    /// What may stand between several of its patterns.
    pub joined_by: Vec<String>,
    pub has_unique_values: bool,
    pub takes_label: bool,
    /// Whether a register may be wider than the operand's type.
    pub takes_wider: bool,
    pub about: Prose,
    pub notes: Vec<NoteId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Case {
    pub when: Vec<Condition>,
    pub bits: Option<u32>,
    pub per_bit: Option<u32>,
    pub halve: bool,
    pub add: Option<u32>,
    pub kinds: Vec<KindId>,
}

impl Kind {
    /// The GPUs of a target that lack it.
    pub fn lacking_gpus<'a>(&'a self, target: &Target) -> impl Iterator<Item = &'a String> {
        self.not_on.iter().filter(|gpu| target.processors.contains(gpu))
    }

    pub fn is_register_file(&self) -> bool {
        matches!(self.spelling, Spelling::Registers { .. })
    }

    /// Whether it is registers in brackets, as `[v1, v5]`.
    pub fn is_list(&self) -> bool {
        matches!(&self.spelling, Spelling::Named(named) if named.values().flatten().all(|name| name.starts_with('[')))
    }

    /// Whether it is a word that stands for no value, as `off` does.
    pub fn is_placeholder(&self) -> bool {
        matches!(self.spelling, Spelling::Samples(_)) && !self.read_only
    }

    pub fn samples(&self) -> &[String] {
        if let Spelling::Samples(samples) = &self.spelling { samples } else { &[] }
    }

    pub fn range(&self) -> Option<Range> {
        if let Spelling::Range(range) = self.spelling { Some(range) } else { None }
    }

    pub fn is_number(&self) -> bool {
        let is_numeral = |sample: &String| sample.starts_with(|first: char| first.is_ascii_digit());
        let has_numerals = matches!(&self.spelling, Spelling::Samples(samples) if samples.iter().all(is_numeral));
        self.range().is_some() || (has_numerals && self.declared_with.is_none())
    }
}

impl Operand {
    /// Whether it is a number that always takes its own bytes after the instruction.
    pub fn is_literal(&self) -> bool {
        self.range.is_some() && !self.bits.is_empty() && self.kinds.is_empty()
    }

    /// Whether it has a syntax of its own, as `hwreg(...)` has.
    pub fn is_special(&self) -> bool {
        !self.syntax.patterns.is_empty()
    }

    /// The names and other words in its syntax.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let patterns = self.syntax.patterns.iter().chain(&self.also).map(|pattern| &pattern.text);
        self.syntax.values.iter().map(|(value, _)| value).chain(patterns).flat_map(|text| words_in(text))
    }

    /// The kinds that it lists, in any case.
    pub fn listed_kinds(&self) -> impl Iterator<Item = KindId> {
        self.kinds.iter().chain(self.cases.iter().flat_map(|case| &case.kinds)).copied()
    }
}

impl Tag {
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        [&self.present_with, &self.absent_with, &self.written_with].into_iter().flatten()
    }
}

impl Case {
    /// A case that changes nothing yet.
    pub fn when(condition: Condition) -> Self {
        Self { when: vec![condition], bits: None, per_bit: None, halve: false, add: None, kinds: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Condition {
    /// A modifier's keyword, alone or with a value in which `*` stands for any text.
    Modifier(String),
    Qualifier(QualifierChoice),
    Mode(ModeId),
    Gpu(String),
    Operand {
        name: String,
        kind: KindId,
        is: bool,
    },
}

#[derive(Debug, Default)]
pub struct Encoding {
    pub name: String,
    /// The id of its section.
    pub anchor: String,
    pub about: Prose,
    pub suffix: String,
    pub lines: Vec<String>,
    /// For the first half of a pair: what follows it, and the encoding of the second half.
    pub second_half: Option<(String, EncodingId)>,
}

#[derive(Debug)]
pub struct Mode {
    pub key: String,
    pub about: Prose,
    pub features: String,
    pub span: Span,
}

impl Subject {
    pub fn page_name(self, reference: &Reference) -> &PageName {
        match self {
            Self::Operand(id) => &reference[id].page,
            Self::Tag(id) => &reference[id].page,
        }
    }
}
