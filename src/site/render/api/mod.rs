//! The JSON that the site publishes and `export` prints. The comments on types and fields are published, in the schemas.

mod builtins;
mod definitions;
mod directives;
mod hardware;
mod instructions;
mod lane_maps;
mod layouts;
mod lines;
mod notes;
pub(super) mod schema;
pub mod show;
mod table;
mod waits;

use crate::model::{Access, ClassSet, Record, Reference, Shape, Subject, TargetId, Version};
use crate::site::plan;
use crate::text::json::{SCHEMA, to_json};
use crate::text::site_path::encode;
use builtins::BuiltinData;
use definitions::{Definitions, EncodingData, KindData, ModeData, ModifierData, OperandData, RuleData, TagData};
use directives::DirectiveData;
use hardware::{DescriptorData, ResourceData};
use instructions::InstructionData;
use itertools::Itertools;
use layouts::LayoutData;
use notes::{ExceptionData, PortingData, porting};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use std::collections::BTreeMap;
use table::{TableFormData, TypingData};
use waits::{ClassData, WaitData};

/// The site's `api/index.json`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Index")]
struct IndexData<'a> {
    schema: u32,
    /// In the site's order.
    targets: Vec<Summary<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Summary<'a> {
    name: &'a str,
    former_names: &'a [String],
    architecture: &'a str,
    gpus: Vec<&'a str>,
    /// By GPU.
    products: BTreeMap<&'a str, &'a [String]>,
    /// The generic names that have its instructions, each with the GPUs that run its code.
    generics: BTreeMap<&'a str, &'a [String]>,
    /// The target that it inherits from.
    extends: Option<&'a str>,
    /// If the language has versions, the lowest that knows the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<Version>,
    /// The targets that take a file for this one, if the language has versions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    taken_by: Vec<&'a str>,
    manual: Option<Manual<'a>>,
    /// Its page, from the site's root.
    url: String,
    /// Its JSON file, from the site's root.
    data: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Manual<'a> {
    title: &'a str,
    url: &'a str,
}

/// A target's JSON file, with all that it inherits. Each `about` is Markdown, and URLs start at the site's root.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Target")]
struct TargetData<'a> {
    schema: u32,
    #[serde(flatten)]
    summary: Summary<'a>,
    /// From `export`: the generic name or GPU that it was cut down to. What that lacks is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    only: Option<&'a str>,
    /// The version that verified it.
    assembler: Option<&'a str>,
    /// The alignment of tuples by kind, where the target has a stricter one.
    align: BTreeMap<&'a str, u32>,
    /// The endings of mnemonics that name an encoding, the longest first.
    suffixes: &'a [String],
    /// The versions of the language, each with the first release that takes it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, String>"))]
    versions: &'a BTreeMap<Version, String>,
    kinds: BTreeMap<&'a str, KindData<'a>>,
    encodings: BTreeMap<&'a str, EncodingData<'a>>,
    modes: BTreeMap<&'a str, ModeData<'a>>,
    rules: BTreeMap<&'a str, RuleData<'a>>,
    operands: BTreeMap<&'a str, OperandData<'a>>,
    tags: BTreeMap<&'a str, TagData<'a>>,
    modifiers: BTreeMap<&'a str, ModifierData<'a>>,
    layouts: BTreeMap<&'a str, LayoutData<'a>>,
    descriptors: BTreeMap<&'a str, DescriptorData<'a>>,
    /// In the order of the target's page.
    resources: indexmap::IndexMap<&'a str, ResourceData<'a>>,
    /// Each alias, with the instruction that it stands for.
    aliases: BTreeMap<&'a str, &'a str>,
    /// By mnemonic without its suffix.
    instructions: BTreeMap<&'a str, InstructionData<'a>>,
    directives: BTreeMap<&'a str, DirectiveData<'a>>,
    /// The compilers whose builtins were tried on it.
    compilers: Vec<&'a str>,
    /// By name, those that compile on it.
    builtins: BTreeMap<&'a str, BuiltinData<'a>>,
    exceptions: Vec<ExceptionData<'a>>,
    /// The notes that lead to or from it.
    porting: Vec<PortingData<'a>>,
    wait_states: Vec<WaitData<'a>>,
    /// For a generic name, the other targets whose wait states its code must keep too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    also_waits_for: Vec<&'a str>,
    classes: BTreeMap<&'a str, ClassData<'a>>,
    #[serde(serialize_with = "each_form")]
    #[cfg_attr(test, schemars(with = "Vec<FormData>"))]
    forms: FormList<'a>,
}

/// Each form's data is made as it is written, so that a target's forms are never all in memory.
struct FormList<'a> {
    indexes: &'a [usize],
    form: &'a dyn Fn(usize) -> FormData<'a>,
}

fn each_form<S: Serializer>(forms: &FormList, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(forms.indexes.iter().copied().map(forms.form))
}

/// A mnemonic in one encoding, with its operands and modifiers.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Form")]
struct FormData<'a> {
    mnemonic: &'a str,
    encoding: &'a str,
    /// The id of its row on the target's page.
    anchor: &'a str,
    /// Whether an ancestor's file defines it.
    inherited: bool,
    #[serde(flatten)]
    shape: &'a ShapeData,
    #[serde(flatten)]
    table: Option<TableFormData<'a>>,
    /// Each rule's key, with the indexes of the operands that it binds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    rules: BTreeMap<&'a str, &'a [usize]>,
    /// For a rule of sizes, the registers for each value of its modifier: as they are, and packed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    sizes: BTreeMap<&'a str, [u32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<ExampleData<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opcode: Option<u64>,
    /// Keys of the `classes` that all its lines are in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    classes: Vec<&'a str>,
    /// Keys of those that only some of its lines are in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    line_classes: Vec<&'a str>,
}

// Written once for all of a target's forms that have the shape.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ShapeData {
    #[cfg_attr(test, schemars(with = "Vec<SlotData>"))]
    operands: Box<RawValue>,
    /// As the page shows them.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    modifiers: Box<RawValue>,
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    modifier_keys: Box<RawValue>,
    /// The names of the modifiers that it must have.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    required: Option<Box<RawValue>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "FormOperand")]
struct SlotData<'a> {
    name: &'a str,
    tags: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tag_keys: Vec<&'a str>,
    operand: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    read_and_written: bool,
    #[serde(flatten)]
    typing: Option<TypingData<'a>>,
}

/// The plainest line that assembles as a form, with its machine code as hex in memory order.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Example")]
struct ExampleData<'a> {
    text: &'a str,
    gpu: Option<&'a String>,
    features: &'a str,
    bytes: String,
}

pub fn index(reference: &Reference) -> String {
    to_json(&IndexData { schema: SCHEMA, targets: reference.target_ids().map(|id| summary(reference, id)).collect() })
}

fn summary(reference: &Reference, id: TargetId) -> Summary<'_> {
    let target = &reference[id];
    let since = Some(target.since).filter(|since| !since.is_any());
    Summary {
        since,
        taken_by: since
            .iter()
            .flat_map(|_| id.taken_by(reference))
            .map(|other| reference[other].name.as_str())
            .collect(),
        name: &target.name,
        former_names: &target.former_names,
        architecture: &target.architecture,
        gpus: target.gpus.iter().map(|gpu| gpu.name.as_str()).collect(),
        products: target.gpus.iter().map(|gpu| (gpu.name.as_str(), &gpu.products[..])).collect(),
        generics: target.generics.iter().map(|generic| (generic.name.as_str(), &generic.runs_on[..])).collect(),
        extends: target.parent.map(|parent| reference[parent].name.as_str()),
        manual: target.manual.as_ref().map(|(title, url)| Manual { title, url }),
        url: encode(&plan::target_path(reference, id)).into_owned(),
        data: plan::api_path(&target.name),
    }
}

pub fn target(reference: &Reference, record: &Record, id: TargetId) -> String {
    narrowed(reference, record, id, None)
}

/// The target's file, unless the name is a generic one or that of a GPU which lacks some of it.
pub fn export(reference: &Reference, record: &Record, id: TargetId, typed: &str) -> String {
    let target = &reference[id];
    let differs = |&gpu: &&str| {
        target.is_generic(gpu)
            || (0..target.forms.len()).any(|index| target.lacks(Some(gpu), &[index]))
            || reference.builtins.all.values().any(|builtin| builtin.not_on.iter().any(|name| name == gpu))
    };
    narrowed(reference, record, id, target.gpu_within(typed).filter(differs))
}

fn narrowed(reference: &Reference, record: &Record, id: TargetId, gpu: Option<&str>) -> String {
    let target = &reference[id];
    let definitions = Definitions { reference, target: id, gpu };
    let indexes = (0..target.forms.len()).filter(|&index| !target.lacks(gpu, &[index])).collect_vec();
    let aliases = target.aliases.iter().filter(|(_, alias)| !reference.lacks(id, gpu, &alias.of));
    let other_waits = gpu.into_iter().flat_map(|gpu| reference.other_waits_for(id, gpu));
    let (mut operands, mut tags) = (BTreeMap::new(), BTreeMap::new());
    for &subject in &target.subjects {
        let key = subject.page_name(reference).key.as_str();
        match subject {
            Subject::Operand(operand) => operands.extend([(key, definitions.operand(operand))]),
            Subject::Tag(tag) => tags.extend([(key, definitions.tag(tag))]),
        }
    }
    let notes = reference.porting_ids().filter(|&note| reference[note].touches(id));
    let encodings = indexes.iter().map(|&index| target.forms[index].encoding).dedup();
    let names = reference.instructions.names.keys().filter(|name| definitions.has_instruction(name));
    let shapes = target.forms.distinct(|form| &form.shape);
    let shapes: FxHashMap<_, _> = shapes.map(|shape| (shape, shape_data(reference, shape))).collect();
    let listed = definitions.listed_classes();
    let form = |index| form_data(reference, record, id, index, &shapes[&target.forms[index].shape], listed);
    let data = TargetData {
        schema: SCHEMA,
        summary: summary(reference, id),
        only: gpu,
        assembler: record[id].assembler.as_deref(),
        align: target.align.iter().map(|(&kind, &align)| (reference[kind].key.as_str(), align)).collect(),
        suffixes: &reference.settings.suffixes,
        versions: &reference.settings.versions,
        kinds: target.kinds.iter().map(|&id| (reference[id].key.as_str(), definitions.kind(id))).collect(),
        encodings: encodings.map(|id| (reference[id].name.as_str(), definitions.encoding(id))).collect(),
        modes: target.modes.iter().map(|&id| (reference[id].key.as_str(), definitions.mode(id))).collect(),
        rules: target.rules.iter().map(|&id| (reference[id].key.as_str(), definitions.rule(id))).collect(),
        operands,
        tags,
        modifiers: target.modifiers.iter().map(|&id| (reference[id].key.as_str(), definitions.modifier(id))).collect(),
        layouts: target.layouts.iter().map(|&id| (reference[id].key.as_str(), definitions.layout(id))).collect(),
        descriptors: target
            .descriptors
            .iter()
            .map(|&id| (reference[id].key.as_str(), definitions.descriptor(id)))
            .collect(),
        resources: definitions.resources(),
        aliases: aliases.map(|(name, alias)| (name.as_str(), alias.of.as_str())).collect(),
        instructions: names.map(|name| (name.as_str(), definitions.instruction(name))).collect(),
        directives: target
            .directives
            .keys()
            .map(|&id| (reference[id].name.as_str(), definitions.directive(id)))
            .collect(),
        compilers: builtins::compilers(reference, id),
        builtins: builtins::of_target(reference, id, gpu),
        exceptions: reference.exceptions_on(id).map(|(exception, topic)| notes::exception(exception, topic)).collect(),
        porting: notes.map(|note| porting(reference, note)).collect(),
        wait_states: definitions.wait_states(),
        also_waits_for: other_waits.map(|other| reference[other].name.as_str()).collect(),
        classes: definitions.classes(),
        forms: FormList { indexes: &indexes, form: &form },
    };
    // Room that is never written costs nothing, unlike growing.
    let mut json = Vec::with_capacity(target.forms.len() * 1024);
    serde_json::to_writer(&mut json, &data).expect("every key is a string");
    String::from_utf8(json).expect("JSON is UTF-8") + "\n"
}

fn shape_data(reference: &Reference, shape: &Shape) -> ShapeData {
    fn list(items: impl Iterator<Item: Serialize>) -> Box<RawValue> {
        to_raw_value(&items.collect_vec()).expect("every key is a string")
    }
    let slots = shape.slots.iter().map(|slot| SlotData {
        name: &slot.name,
        tags: slot.tags.iter().map(|used| used.shown.as_str()).collect(),
        tag_keys: slot.tags.iter().map(|used| reference[used.tag].page.key.as_str()).collect(),
        operand: &reference[slot.operand].page.key,
        read_and_written: slot.access(reference) == Access::ReadAndWritten,
        typing: slot.typing.as_deref().map(|typing| table::typing(reference, typing)),
    });
    let mut required = shape.modifiers.iter().filter(|used| used.required).peekable();
    ShapeData {
        operands: list(slots),
        modifiers: list(shape.modifier_ids().map(|id| &reference[id].name)),
        modifier_keys: list(shape.modifier_ids().map(|id| &reference[id].key)),
        required: required.peek().is_some().then(|| list(required.map(|used| &reference[used.modifier].name))),
    }
}

fn form_data<'a>(
    reference: &'a Reference,
    record: &'a Record,
    target: TargetId,
    index: usize,
    shape: &'a ShapeData,
    listed_classes: ClassSet,
) -> FormData<'a> {
    let (form, facts) = (&reference[target].forms[index], reference.facts(target, index));
    let example = record[target].example(facts);
    let layout = reference.recorded_layout(record, target, index).map(|id| &reference[id]);
    let classes = reference.wait_table(target).classes(index);
    let keys = |set| reference.classes_in(set & listed_classes).map(|class| class.key.as_str()).collect();
    FormData {
        classes: keys(classes.certain),
        line_classes: keys(classes.possible & !classes.certain),
        layout: layout.map(|layout| layout.key.as_str()),
        opcode: layout.and_then(|layout| layout.opcode_of(form, example.map_or(&[], |example| &example.bytes))),
        mnemonic: &form.mnemonic,
        encoding: &reference[form.encoding].name,
        anchor: &form.anchor,
        inherited: form.origin != target,
        table: table::form(reference, target, form),
        shape,
        rules: facts.rules.iter().map(|rule| (reference[rule.id].key.as_str(), &rule.slots[..])).collect(),
        sizes: facts.rules.iter().flat_map(|rule| &rule.sizes).map(|(value, sizes)| (value.as_str(), *sizes)).collect(),
        example: example.map(|example| ExampleData {
            text: &example.text,
            gpu: record[target].gpu.as_ref(),
            features: &example.features,
            bytes: example.hex(),
        }),
    }
}
