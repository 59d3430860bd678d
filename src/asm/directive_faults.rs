//! Holds a program's directives against those that a GPU has, and against each other.

use super::directives::DirectiveLine;
use super::target_line::{TargetLine, system};
use crate::model::{DirectiveFacts, DirectiveId, FeatureSetting, GpuName, Limit, ModeId, Reference, TargetId};
use crate::text::words::and_list;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// It holds nothing of one line, so that lines with the same cause have equal faults.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum DirectiveFault {
    /// With the directive, if another target has it.
    Unknown(Option<DirectiveId>),
    /// A line in a block that is not one of the block's directives.
    Stray,
    OutsideBlock(DirectiveId),
    Repeated(DirectiveId),
    NoNumber(DirectiveId),
    Value(DirectiveId, DirectiveFacts),
    /// With the index of the limit that it breaks.
    Limit(DirectiveId, usize),
    /// It does not follow its feature.
    Feature(DirectiveId),
    /// The program names a triple that lacks it.
    OtherSystem(DirectiveId),
    /// These three are of the line that opens a block.
    NoName(DirectiveId),
    NameTaken(DirectiveId),
    Missing(Vec<DirectiveId>),
    /// These three are of the line that names the GPU.
    Malformed(DirectiveId),
    OtherGpu(DirectiveId),
    OtherTargetId(DirectiveId),
    /// These two cannot be judged.
    UnknownGpu,
    UnknownNumber,
}

/// What a program is assembled for.
#[derive(Clone, Copy)]
pub struct Platform<'a> {
    pub target: TargetId,
    pub gpu: &'a str,
    /// Those that the program may say it is for, in place of `gpu`.
    pub gpus: &'a [&'a str],
    /// Without any, the features are as the program says.
    pub settings: &'a [FeatureSetting],
    pub modes: &'a [ModeId],
}

pub struct DirectiveJudge<'a> {
    reference: &'a Reference,
    lines: &'a [DirectiveLine],
    platform: Platform<'a>,
    /// The GPU and features that the platform and the program come to.
    name: GpuName<'a>,
    /// The first line that names a GPU. Any other must agree with it.
    target_line: Option<TargetLine<'a>>,
    /// The first line of each directive in each block.
    first_lines: FxHashMap<(usize, DirectiveId), usize>,
    /// The first block of each sort and name.
    first_blocks: FxHashMap<(DirectiveId, &'a str), usize>,
}

impl DirectiveFault {
    pub fn is_unjudged(&self) -> bool {
        matches!(self, Self::UnknownGpu | Self::UnknownNumber)
    }

    /// The directives whose porting notes are about this fault.
    pub fn directives(&self) -> &[DirectiveId] {
        match self {
            Self::Unknown(id) => id.as_slice(),
            Self::Value(id, _) | Self::OtherGpu(id) => std::slice::from_ref(id),
            Self::Missing(ids) => ids,
            _ => &[],
        }
    }
}

impl<'a> DirectiveJudge<'a> {
    pub fn new(reference: &'a Reference, lines: &'a [DirectiveLine], platform: Platform<'a>) -> Self {
        let (mut first_lines, mut first_blocks, mut target_line) = (FxHashMap::default(), FxHashMap::default(), None);
        for (index, line) in lines.iter().enumerate() {
            let Some(id) = reference.find_directive(&line.name) else { continue };
            if let Some(block) = line.block {
                first_lines.entry((block, id)).or_insert(index);
            } else if let Some(pattern) = &reference[id].text {
                let text = line.argument();
                target_line
                    .get_or_insert_with(|| TargetLine::read(pattern, text).unwrap_or(TargetLine::guess(pattern, text)));
            } else if let Some(name) = line.block_name().filter(|_| reference[id].opens_block) {
                first_blocks.entry((id, name)).or_insert(index);
            }
        }
        let stated = target_line.as_ref();
        let gpu = stated.map(TargetLine::gpu).filter(|gpu| platform.gpus.contains(gpu)).unwrap_or(platform.gpu);
        let settings = match stated {
            Some(line) if platform.settings.is_empty() => line.settings(),
            _ => platform.settings.to_vec(),
        };
        let name = GpuName { gpu, settings: reference.settings_for(gpu, &settings) };
        Self { reference, lines, platform, name, target_line, first_lines, first_blocks }
    }

    pub fn fault(&self, index: usize) -> Option<DirectiveFault> {
        let (reference, line) = (self.reference, &self.lines[index]);
        let block = line.block.and_then(|block| reference.find_directive(&self.lines[block].name));
        let Some(id) = reference.find_directive(&line.name) else {
            return Some(if block.is_some() { DirectiveFault::Stray } else { DirectiveFault::Unknown(None) });
        };
        let directive = &reference[id];
        let Some(facts) = self.facts(id) else { return Some(DirectiveFault::Unknown(Some(id))) };
        let is_repeated = |start| self.first_lines.get(&(start, id)) != Some(&index);
        if directive.within != block {
            Some(if block.is_some() { DirectiveFault::Stray } else { DirectiveFault::OutsideBlock(id) })
        } else if block.is_some_and(|block| reference[block].is_unique) && line.block.is_some_and(is_repeated) {
            Some(DirectiveFault::Repeated(id))
        } else if let Some(pattern) = &directive.text {
            self.target_fault(id, pattern, line.argument())
        } else if self.needs_other_system(id) {
            Some(DirectiveFault::OtherSystem(id))
        } else if directive.opens_block {
            self.block_fault(id, index)
        } else {
            self.number_fault(id, facts, line)
        }
    }

    fn facts(&self, id: DirectiveId) -> Option<DirectiveFacts> {
        self.reference[self.platform.target].directives.get(&id).copied()
    }

    fn needs_other_system(&self, id: DirectiveId) -> bool {
        let needed = self.reference[id].triple.as_deref().and_then(system);
        let named = self.target_line.as_ref().and_then(TargetLine::system);
        needed.zip(named).is_some_and(|(needed, named)| needed != named)
    }

    fn target_fault(&self, id: DirectiveId, pattern: &str, text: &str) -> Option<DirectiveFault> {
        let Some(line) = TargetLine::read(pattern, text) else { return Some(DirectiveFault::Malformed(id)) };
        let gpu = line.gpu();
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        let mut known = self.reference.targets.iter().flat_map(|target| &target.processors);
        let are_features_well_formed = line.settings().len() == line.id.matches(':').count();
        if gpu.is_empty() || !gpu.chars().all(is_name) || !are_features_well_formed {
            Some(DirectiveFault::Malformed(id))
        } else if gpu == self.name.gpu {
            (text != self.right_text(pattern)).then_some(DirectiveFault::OtherTargetId(id))
        } else if known.any(|name| name.eq_ignore_ascii_case(gpu)) {
            Some(DirectiveFault::OtherGpu(id))
        } else {
            // The assembler may know more names than the project.
            Some(DirectiveFault::UnknownGpu)
        }
    }

    fn right_text(&self, pattern: &str) -> String {
        self.target_line.as_ref().unwrap_or(&TargetLine::usual(pattern)).with(&self.name)
    }

    fn block_fault(&self, id: DirectiveId, index: usize) -> Option<DirectiveFault> {
        let reference = self.reference;
        if reference[id].is_unique {
            let Some(name) = self.lines[index].block_name() else { return Some(DirectiveFault::NoName(id)) };
            if self.first_blocks.get(&(id, name)) != Some(&index) {
                return Some(DirectiveFault::NameTaken(id));
            }
        }
        let required = reference[self.platform.target].directives.iter().filter(|(_, facts)| facts.required);
        let inner = required.map(|(&other, _)| other).filter(|&other| reference[other].within == Some(id));
        let missing = inner.filter(|&other| !self.first_lines.contains_key(&(index, other))).collect_vec();
        (!missing.is_empty()).then_some(DirectiveFault::Missing(missing))
    }

    fn number_fault(&self, id: DirectiveId, facts: DirectiveFacts, line: &DirectiveLine) -> Option<DirectiveFault> {
        let directive = &self.reference[id];
        let says_nothing_of_numbers =
            facts.range.is_none() && facts.multiple == 1 && directive.limits.is_empty() && directive.follows.is_none();
        let number = match line.number() {
            _ if says_nothing_of_numbers => return None,
            Some(number) => number,
            None if line.value.is_some() => return Some(DirectiveFault::UnknownNumber),
            None => return Some(DirectiveFault::NoNumber(id)),
        };
        if !facts.takes(number) {
            return Some(DirectiveFault::Value(id, facts));
        }
        if directive.follows.as_ref().is_some_and(|feature| number != i64::from(self.may_be_on(feature))) {
            return Some(DirectiveFault::Feature(id));
        }
        let broken = directive.limits.iter().enumerate().filter_map(|(index, limit)| {
            let bound = self.bound(limit, line).filter(|&bound| !limit.allows(number, bound))?;
            Some((index, bound.abs_diff(number)))
        });
        // The strictest, so that one edit mends the line.
        broken.max_by_key(|(_, excess)| *excess).map(|(index, _)| DirectiveFault::Limit(id, index))
    }

    fn has_feature(&self, feature: &str) -> bool {
        self.reference.features_of(self.name.gpu).contains(&feature)
    }

    fn may_be_on(&self, feature: &str) -> bool {
        self.has_feature(feature)
            && self.name.settings.iter().all(|setting| setting.feature != feature || setting.is_on)
    }

    /// None if the limit does not bind this line's block, or rests on a line that has its own fault.
    fn bound(&self, limit: &Limit, line: &DirectiveLine) -> Option<i64> {
        let written = |id| Some(&self.lines[*self.first_lines.get(&(line.block?, id))?]);
        let selected = |id: DirectiveId| {
            let mut selects = self.reference[id].selects.iter();
            selects.find(|(_, mode)| self.platform.modes.contains(mode)).map(|(number, _)| *number)
        };
        let given = |id| self.facts(id).and_then(|_| written(id).map_or(selected(id), DirectiveLine::number));
        let counted = |id| match (self.facts(id), written(id)) {
            (None, _) => Some(0),
            (Some(_), None) => Some(self.reference[id].default),
            (Some(facts), Some(line)) => line.number().filter(|&number| facts.takes(number)),
        };
        let applies = limit.when.iter().all(|&(id, number)| given(id) == Some(number));
        let is_excused = limit.unless.iter().any(|&(id, number)| counted(id).is_none_or(|found| found == number));
        limit.bound(counted).filter(|_| limit.is_on(self.name.gpu) && applies && !is_excused)
    }

    /// One sentence, without its full stop.
    pub fn why(&self, index: usize, fault: &DirectiveFault) -> String {
        let (reference, line, target) = (self.reference, &self.lines[index], self.platform.target);
        let (name, gpu) = (&line.name, if self.name.gpu.is_empty() { &reference[target].name } else { self.name.gpu });
        let block = line.block.map_or("", |block| &self.lines[block].name);
        match fault {
            DirectiveFault::Unknown(_) => format!("{gpu} has no directive `{name}`"),
            DirectiveFault::Stray => {
                format!("a `{block}` block holds only its own directives, and this line is not one")
            }
            DirectiveFault::OutsideBlock(id) => {
                let block = reference[*id].within.map_or("", |block| &reference[block].name);
                format!("`{name}` must stand in a `{block}` block")
            }
            DirectiveFault::Repeated(_) => format!("this block already has `{name}`"),
            DirectiveFault::NoNumber(_) => format!("`{name}` takes one integer"),
            DirectiveFault::Value(_, facts) => format!("on {gpu}, `{name}` takes {}", facts.values_text()),
            DirectiveFault::Limit(id, limit) => {
                let limit = &reference[*id].limits[*limit];
                let bound = self.bound(limit, line).filter(|_| !limit.plus.is_empty());
                let here = bound.map(|bound| format!("; here that is {bound}")).unwrap_or_default();
                format!("on {gpu}, `{name}` must be {}{here}", id.limit_text(reference, limit, target))
            }
            DirectiveFault::Feature(id) => match reference[*id].follows.as_deref().unwrap_or_default() {
                feature if !self.has_feature(feature) => format!("`{name}` must be 0, since {gpu} has no {feature}"),
                feature if self.may_be_on(feature) => {
                    format!("on {gpu}, `{name}` must be 1 unless the target ID has `:{feature}-`")
                }
                feature => format!("`{name}` must be 0, since the target ID has `:{feature}-`"),
            },
            DirectiveFault::OtherSystem(id) => {
                let triple = reference[*id].triple.as_deref().unwrap_or_default();
                format!("`{name}` needs the triple {triple}, and the file names another")
            }
            DirectiveFault::NoName(_) => format!("`{name}` takes one name"),
            DirectiveFault::NameTaken(_) => format!("an earlier `{name}` block has this name"),
            DirectiveFault::Missing(ids) => {
                let names = ids.iter().map(|&id| format!("`{}`", reference[id].name));
                format!("on {gpu}, this block needs {}", and_list(names))
            }
            DirectiveFault::Malformed(_) => format!("`{name}` has a malformed target ID"),
            DirectiveFault::OtherGpu(_) => format!("`{name}` must name {gpu}"),
            DirectiveFault::OtherTargetId(id) => self.why_other_target_id(*id, line),
            DirectiveFault::UnknownGpu => {
                format!("`{name}` names no GPU that the reference knows; name {gpu} there to have it judged")
            }
            DirectiveFault::UnknownNumber => {
                format!("the value of `{name}` is not a known constant; define its symbols earlier, or with `--defsym`")
            }
        }
    }

    fn why_other_target_id(&self, id: DirectiveId, line: &DirectiveLine) -> String {
        let (name, pattern) = (&line.name, self.reference[id].text.as_deref().unwrap_or_default());
        let written = TargetLine::read(pattern, line.argument()).unwrap_or(TargetLine::usual(pattern));
        let settings = written.settings();
        if let Some(setting) = settings.iter().find(|setting| !self.has_feature(&setting.feature)) {
            format!("{} has no feature `{}`", self.name.gpu, setting.feature)
        } else if !written.takes_features && !settings.is_empty() {
            format!("with this triple, `{name}` takes no features")
        } else if settings != self.reference.settings_for(self.name.gpu, &settings) {
            let order = self.reference.features_of(self.name.gpu).join(", ");
            format!("`{name}` takes each feature once, in this order: {order}")
        } else {
            format!("`{name}` must name {}", self.right_text(pattern))
        }
    }

    /// The line to write instead, where that follows from the facts alone.
    pub fn right_line(&self, fault: &DirectiveFault) -> Option<String> {
        let (id, value) = match *fault {
            DirectiveFault::Malformed(id) | DirectiveFault::OtherGpu(id) | DirectiveFault::OtherTargetId(id) => {
                (id, self.right_text(self.reference[id].text.as_ref()?))
            }
            DirectiveFault::Feature(id) => {
                (id, u8::from(self.may_be_on(self.reference[id].follows.as_ref()?)).to_string())
            }
            _ => return None,
        };
        Some(format!("{} {value}", self.reference[id].name))
    }
}
