//! A target and its instruction forms.

use super::{EncodingId, KindId, LayoutId, ModeId, ModifierId, OperandId, Prose, Subject, TagId, TargetId};
use crate::load::Span;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use wildmatch::WildMatch;

#[derive(Debug, Clone)]
pub struct Target {
    pub name: String,
    pub architecture: String,
    pub order: i64,
    pub about: Prose,
    pub parent: Option<TargetId>,
    pub predecessor: Option<TargetId>,
    pub former_names: Vec<String>,
    pub gpus: Vec<Gpu>,
    /// The processors that `verify` runs on. Examples are for the first.
    pub processors: Vec<String>,
    pub anchors: Vec<String>,
    pub modes: Vec<ModeId>,
    pub align: BTreeMap<KindId, u32>,
    pub digits: BTreeMap<Subject, String>,
    pub aliases: BTreeMap<String, Alias>,
    pub exceptions: Vec<Exception>,
    pub layouts: Vec<LayoutId>,
    /// Inherited ones included, by encoding and then mnemonic.
    pub forms: Vec<Form>,
    /// The operands and tags that its forms use.
    pub subjects: BTreeSet<Subject>,
    /// The modifiers that its forms list, or that wrap their operands.
    pub modifiers: BTreeSet<ModifierId>,
    pub span: Span,
}

#[derive(Debug, Clone, serde::Serialize)]
pub struct Gpu {
    pub name: String,
    pub products: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Alias {
    /// The instruction that it stands for, without a suffix.
    pub of: String,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Exception {
    pub mnemonics: Vec<String>,
    pub subject: String,
    pub gpus: Vec<String>,
    pub reason: Prose,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Form {
    pub mnemonic: Arc<str>,
    pub encoding: EncodingId,
    /// Shared among forms, since most have the shape of many others.
    pub shape: Arc<Shape>,
    pub anchor: Arc<str>,
    /// The target whose file holds the line.
    pub origin: TargetId,
    pub span: Span,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub slots: Vec<Slot>,
    pub modifiers: Vec<ModifierUse>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub name: String,
    pub operand: OperandId,
    pub tags: Vec<TagUse>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TagUse {
    pub tag: TagId,
    pub shown: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModifierUse {
    pub modifier: ModifierId,
    pub required: bool,
}

impl Target {
    /// Every name that leads to this target.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let gpus = self.gpus.iter().map(|gpu| &gpu.name);
        [&self.name].into_iter().chain(gpus).chain(&self.former_names).map(String::as_str)
    }
}

impl Shape {
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.slots.iter().flat_map(|slot| {
            let tags = slot.tags.iter().map(|used| Subject::Tag(used.tag));
            [Subject::Operand(slot.operand)].into_iter().chain(tags)
        })
    }
}

impl Exception {
    pub fn covers(&self, mnemonic: &str) -> bool {
        self.mnemonics.iter().any(|pattern| WildMatch::new(pattern).matches(mnemonic))
    }

    pub fn explains(&self, mnemonic: &str, subject: &str) -> bool {
        self.covers(mnemonic) && WildMatch::new(&self.subject).matches(subject)
    }
}
