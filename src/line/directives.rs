//! Holds a program's directives against those that a target has.

use crate::model::{DirectiveFacts, DirectiveId, ModeId, Reference, TargetId};
use itertools::Itertools;

#[derive(Debug)]
pub struct DirectiveLine {
    pub line: usize,
    pub text: String,
    /// With its dot.
    pub(super) name: String,
    /// Unless it has none, or a symbol hides it.
    pub(super) value: Option<i64>,
    /// The line that opens its block.
    pub(super) block: Option<usize>,
    /// Whether it stands under a condition that a symbol or a macro hides.
    pub is_conditional: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum DirectiveFault {
    /// With the directive, if another target has it.
    Unknown(Option<DirectiveId>),
    Value(DirectiveId, DirectiveFacts),
    /// Of the line that opens a block.
    Missing(Vec<DirectiveId>),
    OtherGpu(DirectiveId),
    /// It cannot be judged.
    UnknownGpu,
}

/// The directives of a program that the project describes, and the others in their blocks.
pub struct Directives<'a> {
    reference: &'a Reference,
    pub lines: Vec<&'a DirectiveLine>,
}

impl DirectiveFault {
    pub fn directives(&self) -> &[DirectiveId] {
        match self {
            Self::Unknown(id) => id.as_slice(),
            Self::Value(id, _) | Self::OtherGpu(id) => std::slice::from_ref(id),
            Self::Missing(ids) => ids,
            Self::UnknownGpu => &[],
        }
    }
}

impl<'a> Directives<'a> {
    pub(super) fn among(reference: &'a Reference, all: &'a [DirectiveLine]) -> Self {
        let is_known = |own: &DirectiveLine| own.block.is_none() && reference.find_directive(&own.name).is_some();
        let opener =
            |own: &'a DirectiveLine| own.block.map_or(own, |start| &all[all.partition_point(|own| own.line < start)]);
        Self { reference, lines: all.iter().filter(|own| is_known(opener(own))).collect() }
    }

    /// The modes that each block selects. Kernels of one file may differ in them.
    pub fn modes(&self) -> Vec<Vec<ModeId>> {
        let selected = |own: &&DirectiveLine| {
            let selects = &self.reference[self.reference.find_directive(&own.name)?].selects;
            selects.iter().find(|(number, _)| own.value == Some(*number)).map(|(_, mode)| *mode)
        };
        let blocks = self.lines.chunk_by(|a, b| a.block == b.block).filter(|own| own[0].block.is_some());
        let modes = blocks.map(|block| block.iter().filter_map(selected).collect()).unique().collect_vec();
        if modes.is_empty() { vec![Vec::new()] } else { modes }
    }

    /// The line's directive, unless its number is 0.
    pub fn turned_on(&self, own: &DirectiveLine) -> Option<DirectiveId> {
        self.reference.find_directive(&own.name).filter(|_| own.value != Some(0))
    }

    /// `gpus` are those that the program may say it is for.
    pub fn fault(&self, own: &DirectiveLine, target: TargetId, gpus: &[&str]) -> Option<DirectiveFault> {
        let (reference, known) = (self.reference, self.reference.find_directive(&own.name));
        let Some((&id, facts)) = known.and_then(|id| reference[target].directives.get_key_value(&id)) else {
            return Some(DirectiveFault::Unknown(known));
        };
        let inner = self.lines[self.lines.partition_point(|other| other.line <= own.line)..].iter();
        let inner = inner.take_while(|other| other.block == Some(own.line));
        let required = reference[target]
            .directives
            .iter()
            .filter(|(other, facts)| facts.required && reference[**other].within == Some(id));
        let missing = required
            .map(|(id, _)| *id)
            .filter(|&id| !inner.clone().any(|own| own.name == reference[id].name))
            .collect_vec();
        let names = |gpu: &str| {
            let mut around = own.text.match_indices(gpu).map(|(at, _)| (&own.text[..at], &own.text[at + gpu.len()..]));
            around.any(|(before, after)| !before.ends_with(char::is_alphanumeric) && !after.starts_with(is_in_gpu_name))
        };
        if own.value.is_some_and(|number| !facts.takes(number)) {
            Some(DirectiveFault::Value(id, *facts))
        } else if reference[id].text.is_some() && !own.text.contains('\\') && !gpus.iter().any(|gpu| names(gpu)) {
            // Any other name may be that of a family of GPUs.
            let is_known = reference.targets.iter().flat_map(|other| &other.processors).any(|gpu| names(gpu));
            Some(if is_known { DirectiveFault::OtherGpu(id) } else { DirectiveFault::UnknownGpu })
        } else {
            (!missing.is_empty()).then_some(DirectiveFault::Missing(missing))
        }
    }

    /// One sentence, without its full stop.
    pub fn why(&self, own: &DirectiveLine, fault: &DirectiveFault, gpu: &str) -> String {
        match fault {
            DirectiveFault::Unknown(_) => format!("{gpu} has no directive `{}`", own.name),
            DirectiveFault::Value(_, facts) => format!("on {gpu}, `{}` takes {}", own.name, facts.values_text()),
            DirectiveFault::OtherGpu(_) => format!("`{}` must name {gpu}", own.name),
            DirectiveFault::UnknownGpu => format!("`{}` names no GPU that the reference knows", own.name),
            DirectiveFault::Missing(ids) => {
                format!(
                    "on {gpu}, this block needs {}",
                    ids.iter().map(|&id| format!("`{}`", self.reference[id].name)).join(" and ")
                )
            }
        }
    }
}

fn is_in_gpu_name(character: char) -> bool {
    character.is_alphanumeric() || character == '-'
}
