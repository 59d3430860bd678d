//! What is needed to judge lines for one GPU in some modes. `instruction.rs` gives the verdicts.

use super::dialect::{self, Dialect};
use super::symbols::{SymbolTable, Symbols};
use super::syntax::words_of;
use super::terms::TermReader;
use super::vocabulary::Vocabulary;
use crate::model::{
    Form, Length, ModeId, ModifierId, NumberFormat, Operand, Pattern, Reference, RuleId, TargetId, Version,
};
use crate::text::order::Ordered;
use anyhow::Result;
use itertools::Itertools;
use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

/// Copies in other modes share all the rest.
#[derive(Clone)]
pub struct Judge<'a> {
    pub reference: &'a Reference,
    pub target: TargetId,
    pub gpu: &'a str,
    pub modes: Vec<ModeId>,
    /// The version of the language that lines must keep to; the newest if there is none.
    pub version: Option<Version>,
    pub(super) dialect: &'static dyn Dialect,
    pub(super) vocabulary: Arc<Vocabulary<'a>>,
    /// What may stand between the halves of a dual instruction.
    pub(super) separators: Arc<[&'a str]>,
    /// What may follow the name of an instruction, the longest first.
    suffixes: Arc<[&'a str]>,
    /// By encoding, whether its forms are half of a pair.
    pub(super) halves: Arc<[bool]>,
    /// By form, made when a line first needs it.
    details: Arc<[OnceLock<Box<FormDetails>>]>,
    pub(super) no_symbols: Arc<SymbolTable>,
}

/// What is worked out once for a form.
pub(super) struct FormDetails {
    /// Whether an exception says that this GPU of the target lacks the form.
    pub is_absent: bool,
    pub rules: Vec<(RuleId, Vec<usize>)>,
    /// For half of a pair, the slots that the other half's rules would be about.
    pub partner_rules: Vec<(RuleId, Vec<usize>)>,
    /// By slot.
    pub formats: Vec<NumberFormat>,
    /// By slot, a pattern for each word of its syntax.
    pub patterns: Vec<Vec<Pattern>>,
    /// By slot, how many terms its patterns with commas take, the most first. Empty if no slot has any.
    pub widths: Vec<Vec<usize>>,
    /// Whether its last operand may be several words, as `vmcnt(0) expcnt(0)` is.
    pub ends_in_phrase: bool,
    /// Whether its instruction has a form with a list of arguments.
    pub is_call: bool,
}

/// The forms that a mnemonic may stand for: those of its instruction that have its suffix, if it has one.
#[derive(Clone, Copy)]
pub(super) struct NamedForms<'a> {
    reference: &'a Reference,
    target: TargetId,
    all: &'a [usize],
    suffix: &'a str,
}

impl NamedForms<'_> {
    /// The plainest first.
    pub fn indexes(self) -> impl Iterator<Item = usize> + Clone {
        let Self { reference, target, all, suffix } = self;
        let has_suffix = move |index: usize| match reference[target].forms[index].full_suffix(reference) {
            "" => suffix == reference.settings.default_suffix,
            its_suffix => suffix == its_suffix,
        };
        all.iter().copied().filter(move |&index| suffix.is_empty() || has_suffix(index))
    }
}

impl<'a> Judge<'a> {
    /// For a target's first GPU, in its default modes.
    pub fn for_target(reference: &'a Reference, target: TargetId) -> Self {
        Self::new(reference, target, reference[target].first_gpu(), &[])
    }

    /// The modes are those that are on besides the target's default ones.
    pub fn new(reference: &'a Reference, target: TargetId, gpu: &'a str, modes: &[ModeId]) -> Self {
        let pairs = reference.encodings.iter().filter_map(|encoding| encoding.second_half.as_ref());
        let suffixes = reference.encodings.iter().map(|encoding| &encoding.suffix).chain(&reference.settings.suffixes);
        let suffixes = suffixes
            .chain([&reference.settings.default_suffix])
            .map(String::as_str)
            .filter(|suffix| !suffix.is_empty())
            .unique()
            .ordered_by_key(|suffix| Reverse(suffix.len()));
        Self {
            reference,
            suffixes: suffixes.collect(),
            target,
            gpu,
            modes: reference[target].default_modes.iter().chain(modes).copied().unique().collect(),
            vocabulary: Vocabulary::new(reference, target).into(),
            separators: pairs.map(|(separator, _)| separator.as_str()).unique().collect(),
            halves: reference.encoding_ids().map(|id| id.is_half_of_pair(reference)).collect(),
            details: reference[target].forms.iter().map(|_| OnceLock::new()).collect(),
            no_symbols: dialect::of(reference).example_symbols(reference).into(),
            dialect: dialect::of(reference),
            version: None,
        }
    }

    /// The same, in the modes too that these features turn on, or in the version that they name.
    pub fn under(&self, features: &str) -> Self {
        Self {
            version: Version::parse(features).or(self.version),
            ..self.in_modes(&self.reference.modes_under(features))
        }
    }

    /// The same, for lines in a version. One that does not know the target counts as the first that does.
    pub fn for_version(&self, version: Option<Version>) -> Self {
        Self { version: version.map(|version| version.max(self.reference[self.target].since)), ..self.clone() }
    }

    /// The same, in those of these modes too that its target has.
    pub fn in_modes(&self, modes: &[ModeId]) -> Self {
        let supported = modes.iter().filter(|mode| self.reference[self.target].modes.contains(mode));
        Self { modes: self.modes.iter().chain(supported).copied().unique().collect(), ..self.clone() }
    }

    /// A judge for each target or GPU that a user named, in those of the modes that it has.
    pub fn for_names(reference: &'a Reference, names: &[&String], modes: &[String]) -> Result<Vec<Self>> {
        let targets: Vec<TargetId> = names.iter().map(|name| reference.target(name)).try_collect()?;
        let modes = reference.modes_named(&targets, modes)?;
        let judge = |(name, id): (&&String, TargetId)| Self::new(reference, id, reference[id].gpu_named(name), &[]);
        Ok(names.iter().zip(targets).map(|named| judge(named).in_modes(&modes)).collect())
    }

    pub(super) fn reader<'s>(&self, symbols: &'s Symbols<'s>) -> TermReader<'_, 's> {
        TermReader { vocabulary: &self.vocabulary, symbols }
    }

    /// None unless it is a mnemonic of the target, in lower case.
    pub(super) fn forms_for(&self, mnemonic: &str) -> Option<NamedForms<'a>> {
        let (reference, target) = (self.reference, self.target);
        let named = |instruction: &str, suffix: &'a str| {
            let all = reference.instructions.forms(target, instruction);
            (!all.is_empty()).then_some(NamedForms { reference, target, all, suffix })
        };
        let with_suffix = self.suffixes.iter().find_map(|suffix| named(mnemonic.strip_suffix(suffix)?, suffix));
        with_suffix.or_else(|| named(mnemonic, "")).filter(|forms| forms.indexes().next().is_some())
    }

    pub(super) fn is_mnemonic_anywhere(&self, text: &str) -> bool {
        self.reference.instructions.names.contains_key(self.reference.settings.split(&text.to_ascii_lowercase()).0)
    }

    /// The modifier that a form must have, if `other` is what it is on other targets: they share a keyword.
    pub(super) fn control_like(&self, form: &Form, other: ModifierId) -> Option<ModifierId> {
        let keywords = |id: ModifierId| self.reference[id].syntax.keywords();
        let mut required = form.shape.modifiers.iter().filter(|used| used.required).map(|used| used.modifier);
        required.find(|&control| keywords(control).any(|keyword| keywords(other).contains(&keyword)))
    }

    pub fn form(&self, index: usize) -> &'a Form {
        &self.reference[self.target].forms[index]
    }

    pub(super) fn details(&self, index: usize) -> &FormDetails {
        self.details[index].get_or_init(|| {
            let (reference, form) = (self.reference, self.form(index));
            let operands = form.shape.slots.iter().map(|slot| &reference[slot.operand]);
            let patterns = operands
                .map(|operand| operand.syntax.patterns.iter().chain(&operand.also).flat_map(words_of).collect());
            let of_partners = reference[self.target].rules.iter().filter(|_| self.halves[form.encoding.0]);
            let is_phrase = |operand: &Operand| {
                !operand.joined_by.is_empty()
                    || operand.syntax.patterns.iter().any(|pattern| words_of(pattern).len() > 1)
            };
            let widths = form.shape.slots.iter().map(|slot| {
                let widths = reference[slot.operand].syntax.patterns.iter().map(Pattern::width);
                widths.filter(|width| *width > 1).ordered().rev().collect_vec()
            });
            let widths = Some(widths.collect_vec()).filter(|all| all.iter().any(|widths| !widths.is_empty()));
            let with_slots = |&id: &RuleId| Some((id, reference[id].slots(reference, form)?));
            let siblings = reference.instructions.forms(self.target, form.instruction()).iter();
            let mut typings =
                siblings.flat_map(|&index| &self.form(index).shape.slots).filter_map(|slot| slot.typing.as_ref());
            Box::new(FormDetails {
                is_call: form.table_line.is_some() && typings.any(|typing| typing.length == Some(Length::List)),
                widths: widths.unwrap_or_default(),
                ends_in_phrase: form.shape.slots.last().is_some_and(|slot| is_phrase(&reference[slot.operand])),
                is_absent: reference[self.target].is_absent_on(self.gpu, &form.mnemonic),
                partner_rules: of_partners.filter_map(with_slots).collect(),
                rules: reference[self.target].rules_of(reference, form),
                formats: form.shape.slots.iter().map(|slot| form.number_format(reference, slot)).collect(),
                patterns: patterns.collect(),
            })
        })
    }
}
