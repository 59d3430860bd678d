//! The files as people write them. Importers write these types, and editors get their schemas,
//! so the doc comments here are what completion shows.

pub use super::format_builtins::Builtins;
pub use super::format_forms::InstructionForms;
pub use super::format_lane_maps::{LaneMap, WaveSize};
pub use super::format_resources::Resource;
pub use super::format_wait_states::{Class, Count, WaitState};
use super::spanned::At;
use crate::model::{ConstantSort, DialectName, FloatFormat, Quirk};
pub use crate::model::{Role, Server};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The newest version of the content format.
pub const FORMAT: u32 = 1;

pub type Text = At<String>;
pub type Table<T> = IndexMap<Text, T>;

/// Every field may be left out, and none may be made up.
macro_rules! tables {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields)]
        $item
    )*};
}
pub(super) use tables;

tables! {
    /// `content/site.toml`.
    pub struct SiteFile {
        /// The version of the content format.
        pub format: Option<At<u32>>,
        /// What the project stands on: "amdgpu", or the path of another project's folder.
        pub base: Option<Text>,
        /// The targets that the site has; all by default.
        pub targets: Option<Vec<Text>>,
        pub title: Text,
        /// Markdown for the home page.
        pub about: Text,
        /// Markdown for the foot of every page.
        pub footer: Text,
        /// An image for the header, by its path from this file.
        pub logo: Option<Text>,
        /// An image for the browser's tab.
        pub icon: Option<Text>,
        /// Style sheets that follow the theme's.
        pub stylesheets: Option<Vec<Text>>,
        /// For the header: each text with its URL.
        pub links: Option<Table<Text>>,
        /// Where "Edit this page" leads, with `{file}` and `{line}`.
        pub edit_url: Option<Text>,
        /// Markdown that stands with the descriptions of instructions, such as where they come from.
        pub about_instructions: Text,
        /// What sizes are counted in, such as "dword".
        pub unit: Option<Text>,
        pub unit_bits: Option<At<u16>>,
        /// Endings of mnemonics that name an encoding, not another instruction.
        pub suffixes: Option<Vec<Text>>,
        /// A suffix that the assembler also takes after a mnemonic whose encoding has none.
        pub default_suffix: Option<Text>,
        /// Pairs of targets, old then new, that get a page of changes.
        pub compare: Option<Vec<[Text; 2]>>,
        /// Servers to write the redirects for, as real 301s.
        pub server_redirects: Option<Vec<Server>>,
        /// The assembler's target triple, for `verify`.
        pub triple: Option<Text>,
        /// How its assembly is spelt; "amdgpu" by default.
        pub dialect: Option<DialectName>,
        /// The ISA has more instructions than the project lists, so a line with another one is not judged.
        pub partial: Option<bool>,
        /// A whole program with `{lines}` in it, which declares the names that examples use.
        pub example_program: Option<Text>,
        /// The versions of the language, each with the first release that takes it.
        #[serde(skip_serializing_if = "Table::is_empty")]
        pub versions: Table<String>,
        pub urls: UrlPatterns,
        pub check: CheckSettings,
    }

    /// How `build`, `serve` and `check` check the project's links.
    pub struct CheckSettings {
        /// Destinations that are not checked, with `*` for any text: "api/*".
        pub exclude: Option<Vec<String>>,
        /// The host serves `page.html` at `page` too.
        pub clean_urls: Option<bool>,
    }

    pub struct UrlPatterns {
        /// With `{target}` or `{TARGET}`.
        pub target: Option<Text>,
        /// With `{target}`, `{name}` and `{digits}`.
        pub operand: Option<Text>,
        /// With `{mnemonic}`.
        pub instruction: Option<Text>,
        /// The label of an operand's page, with `{file}`.
        pub label: Option<Text>,
    }

    /// Any TOML file in `content/` but the settings and the targets.
    pub struct DefinitionsFile {
        pub kinds: Table<Kind>,
        pub modifiers: Table<Modifier>,
        pub tags: Table<Tag>,
        pub operands: Table<Operand>,
        pub forms: Table<InstructionForms>,
        pub encodings: Table<Encoding>,
        pub modes: Table<Mode>,
        pub layouts: Table<Layout>,
        pub lane_maps: Table<LaneMap>,
        pub wave_sizes: Table<WaveSize>,
        pub resources: Table<Resource>,
        pub rules: Table<Rule>,
        pub types: Table<NumberType>,
        pub porting: Table<PortingNote>,
        pub directives: Table<Directive>,
        pub classes: Table<Class>,
        pub wait_states: Table<WaitState>,
        pub instructions: Table<Instruction>,
        pub categories: Table<Category>,
        pub other_names: Table<OtherNames>,
        pub builtins: Table<Builtins>,
        /// What varies in a family of instructions: each way to spell a part of a name, with the words for it.
        pub parts: Table<Table<Table<String>>>,
        /// Words that differ by target. Each holds for its target and those that extend it.
        pub terms: Table<Table<String>>,
    }

    /// Something that an operand can be.
    pub struct Kind {
        pub name: Option<String>,
        /// What sentences call it, as in "accumulator registers".
        pub title: Option<String>,
        /// What an instruction's page calls it together with others, as in "special registers".
        pub grouped_as: Option<String>,
        pub about: Text,
        /// One register of a file, with `{n}`.
        pub single: Option<String>,
        /// Several registers, with `{n}` and `{last}`.
        pub tuple: Option<String>,
        /// The strictest alignment of a tuple, in registers.
        pub align: Option<u16>,
        /// Named registers, by size in bits.
        pub spellings: Table<Vec<String>>,
        /// Values of any size.
        pub samples: Vec<String>,
        pub range: Option<At<[i64; 2]>>,
        /// The kinds of a group.
        pub includes: Vec<Text>,
        /// It is never an output.
        pub read_only: bool,
        /// It may make the instruction longer.
        pub extra_bytes: bool,
        /// Several operands may have to be of this kind at once.
        pub together: bool,
        /// Each lane has its own value, as in a vector register; the same as `together` by default.
        pub per_lane: Option<bool>,
        /// It is a part of a register, of so many bits.
        pub part_bits: Option<At<u16>>,
        pub mode: Option<Text>,
        /// The targets that have it, with those that extend them; all by default.
        pub targets: Option<Vec<Text>>,
        /// The targets that no longer have it, with those that extend them.
        pub dropped_by: Vec<Text>,
        /// GPUs that lack it, though their target has it.
        pub not_on: Vec<Text>,
        /// In place of `targets`, its targets and versions, as in "7.8 on sm_90".
        pub since: Option<Text>,
        /// It stands for the names that a program declares with this word, such as "reg", "shared" or "label".
        pub declared_with: Option<String>,
        /// The declared types that its names count as.
        pub types: Vec<Text>,
        pub grammar: Grammar,
    }

    /// The whole of what a kind stands for, so that lines can be read.
    pub struct Grammar {
        /// How many registers there are.
        pub count: Option<u16>,
        /// A tuple that starts at one of those may end past the last.
        pub may_overrun: Option<bool>,
        /// More spellings, with `{n}` and `{last}`.
        pub also: Option<Vec<Text>>,
        /// The integers that it stands for.
        pub integers: Option<At<[i64; 2]>>,
        /// The floating-point numbers that it stands for, and their bit patterns.
        pub floats: Option<Vec<f64>>,
        /// It is any number that fits in so many bits.
        pub literal_bits: Option<At<u16>>,
        /// It is a list in brackets of registers of this kind.
        pub list_of: Option<Text>,
        /// Without it, a list has the items of one of the kind's `spellings`.
        pub most_items: Option<u16>,
        /// The last item of a full list may be a tuple.
        pub ends_in_tuple: Option<bool>,
    }

    /// How a number in an operand is turned into bits or, where registers are declared, what an operand may hold.
    pub struct NumberType {
        /// What forms and messages call it; the key by default.
        pub name: Option<String>,
        /// The declared types of the registers that an operand of this type takes.
        pub registers: Vec<Text>,
        /// More of those, for an operand that `takes_wider`.
        pub wider: Vec<Text>,
        /// More of those, for the items of a vector.
        pub in_vectors: Vec<Text>,
        /// In a vector, a register's neighbours must have its sort, or none. Constants are "integer" or "float".
        pub sort: Option<String>,
        /// The first version in which a program may declare something of this type.
        pub since: Option<Text>,
        /// The type of plain bits of its size. A vector whose items' types differ has that type.
        pub as_bits: Option<Text>,
        /// The sorts of constants that it takes.
        pub constants: Vec<ConstantSort>,
        /// Registers can be declared with it, and their names in examples start with this.
        pub example: Option<String>,
        /// How wide an integer may be.
        pub bits: Option<At<u16>>,
        /// What a floating-point number is converted to.
        pub float: FloatFormat,
        /// Whether a floating-point number may be a literal; true by default.
        pub float_literals: Option<bool>,
        /// The sizes of the operands that it is for; all by default.
        pub sizes: Vec<At<u16>>,
        /// Patterns with `*` for the tags that give an operand this type.
        pub tags: Vec<Text>,
        /// Patterns for the instructions whose other operands have it. The longest pattern wins.
        pub mnemonics: Vec<Text>,
    }

    /// A rule between the operands and modifiers of one line.
    pub struct Rule {
        /// Its title; the key by default.
        pub name: Option<String>,
        /// The rule in one sentence of Markdown.
        pub says: Text,
        pub sort: Option<RuleSort>,
        /// The targets that have it, with those that extend them; all by default.
        pub targets: Option<Vec<Text>>,
        /// The targets that no longer have it, with those that extend them.
        pub dropped_by: Vec<Text>,
        /// Patterns with `*`; all encodings by default.
        pub encodings: Vec<Text>,
        /// Patterns for mnemonics without their suffix; all by default.
        pub mnemonics: Vec<Text>,
        /// Patterns for the mnemonics that it leaves alone.
        pub except: Vec<Text>,
        /// Rules that do not apply where this one does.
        pub replaces: Vec<Text>,
        /// It binds a line only if all of these conditions hold.
        pub when: Vec<Text>,
        /// It does not bind a line on which one of these holds.
        pub unless: Vec<Text>,
        /// Patterns for operands: "src*", "vdst:inout" with a tag, or "*=v16" with a kind that they take.
        pub operands: Vec<Text>,
        pub kinds: Vec<Text>,
        /// For `limit`, `highest` and `longest`.
        pub most: Option<u16>,
        /// For `lowest`.
        pub least: Option<u16>,
        /// For `limit`: registers that the instruction reads without naming them.
        pub implicit: Vec<String>,
        /// For `banks`.
        pub modulo: Option<u16>,
        /// For `no_overlap` and `banks`: the very same registers are allowed.
        pub may_be_equal: bool,
        /// For `needs` and `excludes`.
        pub conditions: Vec<Text>,
        /// For `size` and `flags`: the keyword of the modifier that decides.
        pub modifier: Text,
        /// For `size`: what the operand holds.
        pub parts: Vec<SizePart>,
        /// For `size`: the modifier with which two components share a register.
        pub packed_with: Text,
        /// For `size`: a tuple of the second number of registers will do for any from the first on.
        pub may_round_up: Option<[u16; 2]>,
        /// For `flags`: how the operands end whose flag is 1.
        pub ending: Text,
        /// A line that keeps the rule.
        pub passes: Text,
        /// A line that breaks it.
        pub fails: Text,
        /// The target of those lines; the first that has the rule by default.
        pub example_target: Option<Text>,
        /// The modes of those lines.
        pub example_modes: Vec<Text>,
    }

    pub struct SizePart {
        pub name: String,
        /// Patterns for the mnemonics that have it; all by default.
        pub mnemonics: Vec<Text>,
        pub except: Vec<Text>,
        /// The number of components, for each value of the modifier.
        pub counts: Table<u16>,
        /// The number of components for any other value.
        pub count: u16,
        /// With `packed_with`, two of its components share a register.
        pub packs: bool,
    }

    pub struct Modifier {
        /// Shown in forms; the key by default.
        pub name: Option<String>,
        /// Patterns, such as "offset:{0..255}".
        pub syntax: Vec<Text>,
        pub example: Option<String>,
        /// Every form that lists it must have it.
        pub required: bool,
        /// Which of its values are valid depends on the instruction.
        pub varies: bool,
        /// More patterns that are read, but not shown.
        pub also: Vec<Text>,
        /// Patterns that may stand before the last operand in its place. They are not shown.
        pub before_last: Vec<Text>,
        /// Spellings that mean the same as leaving it out.
        pub off: Vec<String>,
        /// More such spellings, each with a pattern for the only mnemonics that take it. They are not shown.
        pub off_in: Table<Text>,
        /// Modifiers with the same word here may be written in any order among themselves.
        pub any_order: Option<String>,
        /// For a qualifier's value or `@set`, its targets and versions in every form, as in "7.8 on sm_90".
        pub since: Table<Text>,
        /// Lists of a qualifier's values, which forms name with `@`.
        pub sets: Table<Text>,
        /// The assembler lets a line have the same qualifier twice.
        pub may_repeat: bool,
        /// This qualifier must come right after the instruction's name.
        pub comes_first: bool,
        /// The key of a qualifier that must be written before this one, where a form has both.
        pub follows: Option<Text>,
        pub about: Text,
        /// Another definition of this sort, whose values come before this one's own.
        pub values_from: Option<Text>,
        /// The values of that definition to leave out, with `*` for any text.
        pub remove_values: Vec<Text>,
        /// What `{value}` stands for, with descriptions.
        pub values: Table<Text>,
        /// The fields of a plain number that is written in place of names; those of `values_from` by default.
        pub fields: Vec<NumberField>,
        /// The number of each named value.
        pub numbers: Table<u32>,
        /// For a numbered value that other targets have under another name, the first of its names.
        pub same_as: Table<Text>,
    }

    pub struct Tag {
        /// Part of the page's name; the key by default.
        pub name: Option<Text>,
        /// The heading of its page; the name by default.
        pub title: Option<String>,
        /// Shown in forms; the key by default.
        pub shown: Option<String>,
        pub digits: Option<Text>,
        /// Forms write one of these in place of the key.
        pub values: Vec<Text>,
        /// Modifiers that may wrap the operand.
        pub wraps: Vec<Text>,
        pub present_with: Option<Text>,
        pub absent_with: Option<Text>,
        pub written_with: Option<Text>,
        /// The operand may be left out.
        pub optional: bool,
        /// The operand is both read and written.
        pub read_and_written: bool,
        pub labels: Vec<Text>,
        pub about: Text,
    }

    pub struct Operand {
        /// Shown in forms, and part of the page's name; the key by default.
        pub name: Option<Text>,
        /// Pins the six hex digits of the page's name.
        pub digits: Option<Text>,
        pub role: Option<Role>,
        /// Several sizes mean one of these, by opcode and modifiers.
        pub bits: Vec<At<u16>>,
        /// The modifiers that choose among several sizes.
        pub depends_on: Vec<Text>,
        /// Its first register must be a multiple of this, even if it is the only one.
        pub align: Option<At<u16>>,
        pub kinds: Vec<Text>,
        /// Applied from top to bottom.
        pub cases: Vec<Case>,
        /// It may be a plain integer in this range.
        pub range: Option<At<[i64; 2]>>,
        /// Patterns, such as "attr{0..32}.{x|y|z|w}".
        pub syntax: Vec<Text>,
        /// More patterns that are read, but not shown.
        pub also: Vec<Text>,
        /// Several of the patterns may follow each other, with one of these between them; " " stands for a blank.
        pub joined_by: Vec<String>,
        /// None of its `values` may stand twice in it.
        pub unique: bool,
        /// It may be a label of the program.
        pub takes_label: bool,
        /// Its type where a form gives none: a key of `types`, or the name of the qualifier whose value it is.
        pub r#type: Option<Text>,
        /// A register may be wider than that type.
        pub takes_wider: bool,
        pub example: Option<String>,
        pub labels: Vec<Text>,
        /// Files of `content/notes/` to show, without `.md`.
        pub notes: Vec<Text>,
        pub about: Text,
        /// Another definition of this sort, whose values come before this one's own.
        pub values_from: Option<Text>,
        /// The values of that definition to leave out, with `*` for any text.
        pub remove_values: Vec<Text>,
        /// What `{value}` stands for, with descriptions.
        pub values: Table<Text>,
        /// The fields of a plain number that is written in place of names; those of `values_from` by default.
        pub fields: Vec<NumberField>,
        /// The number of each named value.
        pub numbers: Table<u32>,
        /// For a numbered value that other targets have under another name, the first of its names.
        pub same_as: Table<Text>,
    }

    /// Some bits of a plain number.
    pub struct NumberField {
        /// Fields of one name are the same field on every target.
        pub name: String,
        /// Its word where the number is written in braces, as `id` in "{id: 1, size: 4}".
        pub label: Option<String>,
        /// From high to low, as in "15:14 3:0".
        pub bits: Text,
        /// Without it, the field is a number that follows the named value.
        pub sort: Option<FieldSort>,
        /// The number that is stored as 0.
        pub least: u16,
        /// The number if it is left out; `least` by default.
        pub default: Option<u16>,
    }

    pub struct Case {
        /// Modifiers, modes, GPUs and `operand=kind` tests that must all hold.
        pub when: Text,
        pub bits: Option<At<u16>>,
        pub per_bit: Option<At<u16>>,
        pub halve: bool,
        pub add: Option<At<u16>>,
        pub kinds: Vec<Text>,
    }

    pub struct Encoding {
        pub about: Text,
        /// What the assembler also takes after a mnemonic that has no suffix.
        pub suffix: String,
        /// Whole lines with `{form}`; the first that assembles counts.
        pub lines: Vec<Text>,
        /// Its forms are the first half of a pair, and this is the encoding of the second.
        pub pairs_with: Option<Text>,
        /// What stands between the halves.
        pub joint: Option<Text>,
    }

    pub struct Mode {
        pub about: Text,
        /// For llvm-mc's -mattr.
        pub features: String,
    }

    /// The bit fields of an encoding.
    pub struct Layout {
        pub name: String,
        /// The targets that have it. Those that extend them have it too.
        pub targets: Vec<Text>,
        /// The targets that no longer have it, with those that extend them.
        pub dropped_by: Vec<Text>,
        /// The encodings that it is for, where fixed bits do not tell; all by default.
        pub encodings: Vec<Text>,
        /// Patterns with `*` for the mnemonics that it is for; all by default.
        pub mnemonics: Vec<String>,
        /// One field a line: `NAME HIGH:LOW`, then `= BINARY`, `opcode` or the registers that it holds.
        pub fields: Text,
        /// The opcode of each mnemonic that has the layout, for a project with no assembler. `verify` checks them.
        pub opcodes: Table<u64>,
        /// The keys of the operands whose value has these fields. It is then a descriptor, and not of an encoding.
        pub operands: Vec<Text>,
        /// Another descriptor, whose `names`, `meanings`, `values` and `sections` hold where this one gives none.
        pub like: Option<Text>,
        /// More words that search and `show` find a descriptor by.
        pub names: Vec<String>,
        /// Markdown for each field of a descriptor, by its name or a pattern with `*`.
        pub meanings: Table<Text>,
        /// For such a name or pattern, what each number means.
        pub values: Table<Table<Text>>,
        /// Markdown that follows a descriptor's fields, by title. An empty text drops a section of `like`.
        pub sections: Table<Text>,
    }

    /// A file in `content/targets/`.
    pub struct TargetFile {
        pub name: Text,
        pub architecture: Text,
        /// The heading that it stands under on the home page.
        pub family: Text,
        /// Its place in lists; ties go by name.
        pub order: i64,
        pub extends: Option<Text>,
        /// More targets whose instructions it has, where a `since` names those.
        pub includes: Vec<Text>,
        /// The first version of the language that knows it.
        pub since: Option<Text>,
        /// The target that its summary of changes starts from.
        pub predecessor: Option<Text>,
        pub former_names: Vec<Text>,
        /// The processors that `verify` uses, if it has no GPU of its own.
        pub checked_on: Vec<Text>,
        pub modes: Vec<Text>,
        /// The modes that the assembler has on unless told otherwise; the parent's by default.
        pub default_modes: Option<Vec<Text>>,
        /// More ids for the top of its page.
        pub anchors: Vec<Text>,
        pub about: Text,
        /// What not to inherit: "MNEMONIC" or "MNEMONIC in ENCODING", with `*` for any text; "mode KEY";
        /// "exception SUBJECT".
        pub remove: Vec<Text>,
        /// Each GPU with its products.
        pub gpus: Table<Vec<String>>,
        /// Each generic name that has its instructions, with the GPUs that run code for that name.
        pub generics: Table<Vec<Text>>,
        /// Kinds that it has, or lacks, whatever their definitions say.
        pub kinds: Table<bool>,
        /// Rules that it has, or lacks, whatever their definitions say.
        pub rules: Table<bool>,
        /// Directives that it has, or lacks, whatever their definitions say.
        pub directives: Table<bool>,
        /// Tuple alignment by kind, where it is stricter than the kind's.
        pub align: Table<u16>,
        /// What differs in the grammar of kinds, here and in the targets that extend this one.
        pub grammar: Table<Grammar>,
        /// Digits that an operand or tag has on this target only.
        pub digits: Table<Text>,
        pub aliases: Table<Text>,
        /// The vendor's manual. It is not inherited.
        pub manual: Option<Manual>,
        /// For an instruction of the predecessor, its name here, where no alias tells that or an alias misleads.
        pub renamed: Table<Text>,
        pub exceptions: Vec<Exception>,
        /// Lists that forms name with `@`, here and in the targets that extend this one.
        pub modifier_lists: Table<Text>,
        /// By encoding, one form a line.
        pub forms: Table<Text>,
    }

    /// A quirk of the assembler that `verify` would report.
    pub struct Exception {
        /// Patterns with `*`.
        pub mnemonics: Vec<String>,
        /// The finding's subject, as `verify` prints it; `*` is allowed.
        pub subject: Text,
        /// What the assembler does with the lines that are excused; "takes" by default.
        pub assembler: Quirk,
        /// What readers see in place of the subject, such as ".ftz with integers".
        pub title: Option<Text>,
        /// All of the target's GPUs by default.
        pub gpus: Vec<Text>,
        /// In a table of forms, as in "on sm_90, not on sm_100"; all that have the instruction by default.
        pub targets: Option<Text>,
        /// The one target that the `example` is for, where the quirk shows in other lines on others.
        pub example_target: Option<Text>,
        /// Markdown, which readers see.
        pub reason: Text,
        /// A line on which the reference and the assembler disagree. `verify` always tries it.
        pub example: Option<String>,
    }

    /// What an instruction does, or each of a family. Its texts may have `{part}`, `{part.word}` and `{term}`.
    pub struct Instruction {
        /// Names without a suffix, with `{part}` or `{name:part}` for what varies; the key by default.
        pub mnemonics: Vec<Text>,
        /// Patterns with `*` for the names that it leaves alone.
        pub except: Vec<Text>,
        /// The targets that it holds for, with those that extend them; all by default.
        pub targets: Option<Vec<Text>>,
        /// The targets that it no longer holds for, with those that extend them.
        pub dropped_by: Vec<Text>,
        /// One line of plain text. Without it, the definition adds to a more general one.
        pub summary: Text,
        /// Plain text, in the names of the operands.
        pub formula: Text,
        /// More, in Markdown.
        pub about: Text,
        pub category: Text,
        /// Other instructions. One that a member of the family lacks is left out.
        pub related: Option<Vec<Text>>,
        /// By an operand's name, the part that it plays.
        pub operands: Option<Table<Text>>,
        /// What it reads without an operand for it. Mark each register, as in `[[m0]]` or `[[m0 with gds]]`.
        pub reads: Option<Vec<Text>>,
        /// What it writes without an operand for it, with the same marks.
        pub writes: Option<Vec<Text>>,
        /// The counters that tell when it is done, with the same marks.
        pub counter: Text,
        /// No source describes it, so the summary says only what its syntax shows.
        pub unpublished: Option<bool>,
    }

    /// What readers who come from elsewhere call something. Search and `show` find it, and its page says so.
    pub struct OtherNames {
        /// Intrinsics, functions and plain words.
        pub names: Vec<Text>,
        /// What they stand for, the best place to start first: "instruction:PATTERN", "page:KEY", "label:NAME",
        /// "kind:KEY", "modifier:KEY", "rule:KEY", "mode:KEY", "directive:KEY", or "word:WORD" for search alone.
        pub of: Vec<Text>,
        /// Where the counterpart is not exact, in Markdown.
        pub about: Text,
    }

    /// A heading in the index of instructions.
    pub struct Category {
        /// The key by default.
        pub name: Option<String>,
        /// Its place in the index; ties go by key.
        pub order: i32,
    }

    pub struct Manual {
        pub title: String,
        pub url: Text,
    }

    /// What to write in place of something that a change of generation takes away or changes.
    pub struct PortingNote {
        /// The first target with the change.
        pub to: Text,
        /// A target before the change; the predecessor of `to` by default.
        pub from: Option<Text>,
        /// The first target after `to` for which the note is no longer true.
        pub until: Option<Text>,
        /// Targets from which a port does not meet the change, with their successors short of `from`.
        pub not_from: Vec<Text>,
        /// Patterns with `*` for the mnemonics of `from`, with or without a suffix; all by default.
        pub mnemonics: Vec<Text>,
        /// Patterns for the mnemonics that it leaves alone.
        pub except: Vec<Text>,
        /// It is only for lines with one of these modifiers: a keyword, or one with a value such as "format:*".
        pub modifiers: Vec<Text>,
        /// It is only for lines with an operand that has a word like one of these patterns, such as "HW_REG_TRAPSTS".
        pub values: Vec<Text>,
        /// It is only for lines with an operand of one of these kinds.
        pub kinds: Vec<Text>,
        /// The keys of the directives that it is for.
        pub directives: Vec<Text>,
        /// The line still assembles, but does something else.
        pub differs: bool,
        /// With `differs`: one change elsewhere mends all such lines, so `diff --in` gives only a file's first.
        pub once: bool,
        /// What to write, or that there is nothing, in Markdown.
        pub instead: Text,
        /// Instructions for `from` that the note is about.
        pub before: Text,
        /// The same for `to`, if there is a way.
        pub after: Text,
        /// The modes of those instructions.
        pub modes: Vec<Text>,
    }

    /// A directive of the assembler. The key is its name without the dot.
    pub struct Directive {
        pub about: Text,
        /// The targets that have it, with those that extend them; all by default.
        pub targets: Option<Vec<Text>>,
        /// The targets that no longer have it, with those that extend them.
        pub dropped_by: Vec<Text>,
        /// A requirement, such as "7.8 on sm_90", in place of `targets`.
        pub since: Option<Text>,
        /// It stands between the parameters and the body of what these directives declare, such as "entry".
        pub after: Vec<String>,
        /// A program that has it, which pages show and `verify` tries in place of a line of its own making.
        pub example: Option<String>,
        /// It opens a block of other directives, which `.end_` and its name closes.
        pub opens_block: bool,
        /// Its block has a name that no other has, and holds each directive at most once.
        pub unique: bool,
        /// The triple that it and its block need; the project's by default.
        pub triple: Option<String>,
        /// The key of the block that it stands in.
        pub within: Option<Text>,
        /// Its block must have it.
        pub required: bool,
        /// Its number may not rest on a symbol that is set later.
        pub absolute: bool,
        /// The integers that it takes.
        pub range: Option<At<[i64; 2]>>,
        /// Other ranges, for targets and those that extend them.
        pub ranges: Table<At<[i64; 2]>>,
        /// Its number is a multiple of this.
        pub multiple: Option<u16>,
        /// Bounds that depend on the GPU, or on the other directives of its block.
        pub limits: Vec<Limit>,
        /// What limits count it as in a block that leaves it out.
        pub default: i64,
        /// It must be 1 if the GPU has this feature and the target ID does not turn that off, and otherwise 0.
        pub follows: Option<Text>,
        /// The mode that each of its numbers selects for the file.
        pub selects: Table<Text>,
        /// Its text has the GPU's name in place of `{gpu}`.
        pub text: Option<Text>,
        /// What a target ID may turn on or off after the GPU's name, in the order in which `text` has them.
        pub features: Table<Feature>,
        /// Lines that `verify` writes into its block too, since some of its values need them.
        pub beside: Vec<String>,
    }

    /// A bound on the number of a directive.
    pub struct Limit {
        pub at_least: Option<i64>,
        pub at_most: Option<i64>,
        /// The numbers of these directives, each times its factor, are added to the bound.
        pub plus: Table<i32>,
        /// It binds only a block that gives all of these directives these numbers.
        pub when: Table<i64>,
        /// It does not bind a block in which one of these directives has this number.
        pub unless: Table<i64>,
        /// The targets that have it, with those that extend them; all by default, unless it lists `gpus`.
        pub targets: Option<Vec<Text>>,
        /// The targets that no longer have it, with those that extend them.
        pub dropped_by: Vec<Text>,
        /// More GPUs that have it.
        pub gpus: Vec<Text>,
    }

    /// A setting of a GPU that a target ID names, as `gfx90a:xnack-` does.
    pub struct Feature {
        /// The targets that have it, with those that extend them; all by default, unless it lists `gpus`.
        pub targets: Option<Vec<Text>>,
        /// The targets that no longer have it, with those that extend them.
        pub dropped_by: Vec<Text>,
        /// More GPUs that have it.
        pub gpus: Vec<Text>,
    }

    /// The settings at the top of a file in `content/pages/`.
    pub struct PageHead {
        pub title: String,
        pub path: Option<Text>,
        pub order: i64,
        pub anchors: Vec<Text>,
    }

    /// `redirects.toml`.
    pub struct RedirectsFile {
        /// Old path to new path or URL.
        pub redirects: Table<Text>,
    }
}

impl TargetFile {
    /// Every name that the assembler has for it.
    pub fn processors(&self) -> impl Iterator<Item = &Text> {
        self.gpus.keys().chain(&self.checked_on).chain(self.generics.keys())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RuleSort {
    /// The operands hold at most `most` different values of the `kinds`.
    Limit,
    /// The operands that are of one of the `kinds` are all of the same.
    SameKind,
    /// The first operand shares no register with the others.
    NoOverlap,
    /// In a pair of instructions, the registers of one differ from those of the other modulo `modulo`.
    Banks,
    /// No register of the `kinds` has a number above `most`.
    Highest,
    /// No register of the `kinds` has a number below `least`.
    Lowest,
    /// No tuple of the `kinds` has more than `most` registers.
    Longest,
    /// One of the `conditions` holds.
    Needs,
    /// None of the `conditions` holds.
    Excludes,
    /// The operand has as many registers as its `parts` add up to.
    Size,
    /// Unless they are all 0, the flags of `modifier` are 1 for just the operands with the `ending`.
    Flags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FieldSort {
    /// Written as `name(N)`. At its largest it does not wait.
    Counter,
    /// It holds a named value, or a part of one.
    Named,
}
