//! Wait states in the JSON. The comments on types and fields are published, in the schemas.

use super::definitions::{Definitions, url};
use crate::model::{Action, ClassId, ClassSet, Count, InstructionWait, Overlap, Party, Wait, bits};
use crate::site::plan;
use crate::text::prose::slug;
use serde::Serialize;
use std::collections::BTreeMap;

/// How far apart two instructions must be. With neither `count` nor `count_by_passes`, no distance is enough.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "WaitState")]
pub struct WaitData<'a> {
    key: &'a str,
    first: PartyData<'a>,
    second: PartyData<'a>,
    /// Keys of the kinds that the register may be of. With none, any register or named value will do.
    kinds: Vec<&'a str>,
    /// Without it, any shared register will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    overlap: Option<Overlap>,
    /// Whether the two must be the same instruction, or must not.
    #[serde(skip_serializing_if = "Option::is_none")]
    same_instruction: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    /// By the passes of the first instruction. Other passes need none.
    #[serde(skip_serializing_if = "Option::is_none")]
    count_by_passes: Option<BTreeMap<u32, u32>>,
    /// What the compiler inserts, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    compiler: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compiler_by_passes: Option<BTreeMap<u32, u32>>,
    /// Only the instructions of this class count as wait states.
    #[serde(skip_serializing_if = "Option::is_none")]
    counted: Option<&'a str>,
    /// It holds only if an instruction of this class stands between the two.
    #[serde(skip_serializing_if = "Option::is_none")]
    across: Option<&'a str>,
    /// It holds only once this has been done to either register of the aligned pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    only_after: Option<PartyData<'a>>,
    /// One of these between the two is enough, whatever the count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ended_by: Vec<EnderData<'a>>,
    /// The line to add, if it is not one that idles.
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<&'a str>,
    /// No manual has it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    compiler_only: bool,
    /// `diff --in` does not look for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchecked: bool,
    /// The two instructions, in plain text.
    sentence: String,
    /// `counted`, `only_after` and `ended_by`, in sentences.
    conditions: Vec<String>,
    about: String,
    url: String,
}

/// An instruction of a class, and what it does to the register.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Party")]
struct PartyData<'a> {
    /// A key of the target's `classes`.
    class: &'a str,
    /// Without it, its registers do not matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<Action>,
    /// It does so through one of these operands.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    operands: &'a [String],
    /// It does so through any operand but these.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    except_operands: &'a [String],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Ender")]
struct EnderData<'a> {
    #[serde(flatten)]
    party: PartyData<'a>,
    /// How many such instructions it takes.
    times: u32,
}

/// A named set of forms. Each form lists those that it is in.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Class")]
pub struct ClassData<'a> {
    title: &'a str,
    /// In words, each way that a line decides it for a form that has it in `line_classes`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<String>,
    /// More names for operands, each with the operands that it stands for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    operands: BTreeMap<&'a str, &'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    passes: Option<u32>,
    /// Its instructions idle for one more wait state than their operand says, and for at most so many.
    #[serde(skip_serializing_if = "Option::is_none")]
    idles_up_to: Option<u32>,
}

/// A row that an instruction takes part in. Where it is the first, the counts are those for its passes.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "InstructionWaitState")]
pub struct InstructionWaitData<'a> {
    /// Whether it is the first of the two, and not the second.
    is_first: bool,
    /// In words, the forms and lines that the row holds for, unless it holds for all.
    #[serde(skip_serializing_if = "String::is_empty")]
    only: String,
    #[serde(flatten)]
    row: WaitData<'a>,
}

fn split(count: &Count) -> (Option<u32>, Option<BTreeMap<u32, u32>>) {
    match count {
        Count::Fixed(count) => (Some(*count), None),
        Count::ByPasses(counts) => (None, Some(counts.clone())),
        Count::UntilEnded => (None, None),
    }
}

impl<'a> Definitions<'a> {
    pub fn wait_states(&self) -> Vec<WaitData<'a>> {
        self.reference[self.target].waits.iter().map(|wait| self.wait(wait)).collect()
    }

    pub fn waits_of(&self, forms: &[usize]) -> Vec<InstructionWaitData<'a>> {
        let waits = self.reference.wait_table(self.target).waits_of(forms).into_iter();
        let data =
            |InstructionWait { wait, is_first, only }| InstructionWaitData { is_first, only, row: self.wait(&wait) };
        waits.map(data).collect()
    }

    /// The classes that a program needs to apply the rows. The others only help to define those.
    pub fn listed_classes(&self) -> ClassSet {
        let reference = self.reference;
        let telling = reference[self.target].classes.iter().filter(|&&id| {
            let class = &reference[id];
            class.passes.or(class.idles_up_to).is_some() || !class.operands.is_empty()
        });
        telling.fold(reference.wait_table(self.target).named_classes(), |set, id| set | id.bit())
    }

    pub fn classes(&self) -> BTreeMap<&'a str, ClassData<'a>> {
        let (reference, table) = (self.reference, self.reference.wait_table(self.target));
        let forms = (0..reference[self.target].forms.len()).map(|form| table.classes(form));
        let (inhabited, doubtful) = forms.fold((0, 0), |(inhabited, doubtful), classes| {
            (inhabited | classes.possible, doubtful | classes.possible & !classes.certain)
        });
        let entry = |id: ClassId| {
            let class = &reference[id];
            let by_lines = if doubtful & id.bit() != 0 { table.forms_in(id) } else { BTreeMap::new() };
            let data = ClassData {
                title: &class.title,
                conditions: by_lines.into_keys().filter(|lines| !lines.is_empty()).collect(),
                operands: class.operands.iter().map(|(name, operands)| (name.as_str(), &operands[..])).collect(),
                passes: class.passes,
                idles_up_to: class.idles_up_to,
            };
            (class.key.as_str(), data)
        };
        bits(self.listed_classes() & inhabited | table.named_classes()).map(ClassId).map(entry).collect()
    }

    fn party(&self, party: &'a Party) -> PartyData<'a> {
        let operands = |are_excluded| if party.excludes_operands == are_excluded { &party.operands[..] } else { &[] };
        PartyData {
            class: &self.reference[party.class].key,
            action: party.action,
            operands: operands(false),
            except_operands: operands(true),
        }
    }

    fn wait(&self, wait: &Wait) -> WaitData<'a> {
        let (reference, target) = (self.reference, &self.reference[self.target]);
        let (row, class_key) = (&reference[wait.id], |id: ClassId| reference[id].key.as_str());
        let (count, count_by_passes) = split(&wait.count);
        let (compiler, compiler_by_passes) = wait.compiler.as_ref().map(split).unwrap_or_default();
        let enders = row.ended_by_on(target);
        let kinds = row.kinds_on(target);
        WaitData {
            key: &row.key,
            first: self.party(&row.first),
            second: self.party(&row.second),
            kinds: kinds.iter().map(|&kind| reference[kind].key.as_str()).collect(),
            overlap: row.overlap,
            same_instruction: row.is_same_instruction,
            count,
            count_by_passes,
            compiler,
            compiler_by_passes,
            counted: row.counted.map(class_key),
            across: row.across.map(class_key),
            only_after: row.only_after.as_ref().map(|party| self.party(party)),
            ended_by: enders.map(|(party, times)| EnderData { party: self.party(party), times: *times }).collect(),
            fix: row.fix.as_deref(),
            compiler_only: row.is_compiler_only,
            unchecked: row.is_unchecked,
            sentence: row.text(reference, &kinds),
            conditions: wait.conditions(reference, self.target),
            about: self.about(&row.about),
            url: url((&plan::wait_states_path(&target.name), format!("row-{}", slug(&row.key)))),
        }
    }
}
