//! Every key that the content defines, and lookups that report the ones that it does not.

use super::qualifiers::QualifierWords;
use crate::model::{TargetId, keyword, with_included};
use crate::project::load::format::{self, DefinitionsFile, Table, TargetFile, Text};
use crate::project::load::{Content, Document};
use crate::text::order::Order;
use crate::text::problem::Problem;
use crate::text::source::{FileId, Sources, Span};
use crate::text::words::did_you_mean;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::sync::{Mutex, OnceLock};

const MOST_NAME_LENGTH: usize = 100;
pub const MOST_ANCESTORS: usize = 16;
/// Looking for a likely name is slow. The files share this budget, so that none gets less for being read late.
const MOST_GUESSES: usize = 2000;

type TableOf<T> = fn(&DefinitionsFile) -> &Table<T>;

/// Definitions of one sort by key, in the order of their ids.
pub struct Keyed<'a, T> {
    what: &'static str,
    pub entries: IndexMap<&'a str, (Span, &'a T), FxBuildHasher>,
    /// Keys that still lead to an entry, so that a rename is an edit to one file.
    former_keys: FxHashMap<&'a str, usize>,
}

impl<'a, T> Keyed<'a, T> {
    fn new(
        what: &'static str,
        all: impl Iterator<Item = (FileId, &'a Text, &'a T)>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let mut entries = IndexMap::default();
        for (file, key, value) in all {
            let span = file.span(key.range());
            problems.extend(bad_name(key, span, what == "encoding"));
            if let Some((earlier, _)) = entries.get(key.as_str()) {
                let problem = Problem::new(span, format!("{what} `{}` is defined twice", **key));
                let help = "remove one, or give it another name";
                problems.push(problem.related(*earlier, "first defined here").advise(help));
            } else {
                entries.insert(key.as_str(), (span, value));
            }
        }
        Self { what, entries, former_keys: FxHashMap::default() }
    }

    /// In the order of keys, so that moving a definition changes nothing.
    fn gather(what: &'static str, content: &'a Content, table: TableOf<T>, problems: &mut Vec<Problem>) -> Self {
        Self::of_files(what, content.definitions.iter(), table, problems)
    }

    /// The project's, and then those of each base.
    fn by_depth(what: &'static str, content: &'a Content, table: TableOf<T>, problems: &mut Vec<Problem>) -> Vec<Self> {
        let depth_of = |document: &Document<_>| content.sources.depth(document.file.span(0..0));
        let files_at = |depth| content.definitions.iter().filter(move |document| depth_of(document) == depth);
        let deepest = content.definitions.iter().map(depth_of).max().unwrap_or(0);
        (0..=deepest).map(|depth| Self::of_files(what, files_at(depth), table, problems)).collect()
    }

    fn of_files(
        what: &'static str,
        files: impl Iterator<Item = &'a Document<DefinitionsFile>>,
        table: TableOf<T>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let all =
            files.flat_map(|document| table(&document.value).iter().map(|(key, value)| (document.file, key, value)));
        let mut keyed = Self::new(what, all, problems);
        keyed.entries.sort_keys();
        keyed
    }

    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.entries.get_index_of(key).or_else(|| self.former_keys.get(key).copied())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, Span, &'a T)> {
        self.entries.iter().map(|(key, (span, value))| (*key, *span, *value))
    }
}

pub struct Names<'a> {
    pub content: &'a Content,
    pub kinds: Keyed<'a, format::Kind>,
    pub modifiers: Keyed<'a, format::Modifier>,
    pub tags: Keyed<'a, format::Tag>,
    pub operands: Keyed<'a, format::Operand>,
    pub forms: Keyed<'a, format::InstructionForms>,
    pub encodings: Keyed<'a, format::Encoding>,
    pub modes: Keyed<'a, format::Mode>,
    pub layouts: Keyed<'a, format::Layout>,
    pub lane_maps: Keyed<'a, format::LaneMap>,
    pub wave_sizes: Keyed<'a, format::WaveSize>,
    pub resources: Keyed<'a, format::Resource>,
    pub rules: Keyed<'a, format::Rule>,
    pub types: Keyed<'a, format::NumberType>,
    pub porting: Keyed<'a, format::PortingNote>,
    pub directives: Keyed<'a, format::Directive>,
    pub categories: Keyed<'a, format::Category>,
    pub other_names: Keyed<'a, format::OtherNames>,
    pub builtins: Keyed<'a, format::Builtins>,
    pub classes: Keyed<'a, format::Class>,
    pub wait_states: Keyed<'a, format::WaitState>,
    /// These three are by depth, the project's first, since they add to a base's of the same key.
    pub instructions: Vec<Keyed<'a, format::Instruction>>,
    pub parts: Vec<Keyed<'a, Table<Table<String>>>>,
    pub terms: Vec<Keyed<'a, Table<String>>>,
    pub targets: Keyed<'a, TargetFile>,
    /// By target, the files that change it from above its base, the nearest to it first.
    pub changes: Vec<Vec<(Span, &'a TargetFile)>>,
    /// By target.
    parents: Vec<Option<TargetId>>,
    included: OnceLock<Vec<Vec<TargetId>>>,
    /// Set once the modifiers are resolved.
    pub qualifier_words: OnceLock<QualifierWords>,
    pub keywords: FxHashSet<&'a str>,
    /// Every GPU and `checked_on` processor, by its name in lower case.
    pub processors: FxHashMap<String, &'a str>,
    /// The index of each note.
    pub notes: FxHashMap<&'a str, usize>,
    problems: Mutex<Vec<Problem>>,
    guesses: Mutex<FxHashMap<FileId, FxHashMap<String, Option<String>>>>,
}

impl<'a> Names<'a> {
    pub fn collect(content: &'a Content, problems: &mut Vec<Problem>) -> Self {
        let (mut named, nameless): (Vec<_>, Vec<_>) =
            content.targets.iter().partition(|file| !file.value.name.is_empty());
        for document in nameless {
            if !problems.iter().filter_map(|problem| problem.span).any(|span| span.file == document.file) {
                let problem = Problem::new(content.sources.whole(document.file), "this target has no name");
                problems.push(problem.advise("start the file with `name = \"...\"`"));
            }
        }
        let changes = take_changes(content, &mut named, problems);
        // What a project adds to a base is newer, unless it says otherwise.
        let depth = |document: &Document<TargetFile>| content.sources.depth(document.file.span(0..0));
        let deepest = named.iter().map(|document| depth(document)).max().unwrap_or(0);
        let is_last = |document: &Document<TargetFile>| document.value.order == 0 && depth(document) < deepest;
        named.order_by_key(|document| (is_last(document), document.value.order, &document.value.name));
        let targets = named.iter().map(|document| (document.file, &document.value.name, &document.value));
        let modifiers = Keyed::gather("modifier", content, |file| &file.modifiers, problems);
        let keywords = modifiers.iter().flat_map(|(key, _, modifier)| {
            let alone = modifier.syntax.is_empty().then(|| modifier.name.as_deref().unwrap_or(key));
            modifier.syntax.iter().map(|pattern| keyword(pattern)).chain(alone)
        });
        let mut targets = Keyed::new("target", targets, problems);
        for (index, (_, target)) in targets.entries.values().enumerate() {
            targets.former_keys.extend(target.former_names.iter().map(|name| (name.trim(), index)));
        }
        let mut by_target = vec![Vec::new(); targets.entries.len()];
        for (name, document) in &changes {
            let change = (document.file.span(document.value.name.range()), &document.value);
            targets.index_of(name).into_iter().for_each(|index| by_target[index].push(change));
        }
        let processors = content.targets.iter().flat_map(|file| file.value.processors());
        let parent = |(.., file): (_, _, &TargetFile)| targets.index_of(file.extends.as_ref()?.trim()).map(TargetId);
        Self {
            content,
            parents: targets.iter().map(parent).collect(),
            included: OnceLock::new(),
            qualifier_words: OnceLock::new(),
            processors: processors.map(|gpu| (gpu.trim().to_lowercase(), gpu.trim())).collect(),
            notes: content.notes.iter().enumerate().map(|(index, note)| (note.stem.as_str(), index)).collect(),
            kinds: Keyed::gather("kind", content, |file| &file.kinds, problems),
            keywords: keywords.collect(),
            modifiers,
            tags: Keyed::gather("tag", content, |file| &file.tags, problems),
            operands: Keyed::gather("operand", content, |file| &file.operands, problems),
            forms: Keyed::gather("table of forms", content, |file| &file.forms, problems),
            encodings: Keyed::gather("encoding", content, |file| &file.encodings, problems),
            modes: Keyed::gather("mode", content, |file| &file.modes, problems),
            layouts: Keyed::gather("layout", content, |file| &file.layouts, problems),
            lane_maps: Keyed::gather("lane map", content, |file| &file.lane_maps, problems),
            wave_sizes: Keyed::gather("wave size", content, |file| &file.wave_sizes, problems),
            resources: Keyed::gather("resource", content, |file| &file.resources, problems),
            rules: Keyed::gather("rule", content, |file| &file.rules, problems),
            types: Keyed::gather("type", content, |file| &file.types, problems),
            porting: Keyed::gather("porting note", content, |file| &file.porting, problems),
            directives: Keyed::gather("directive", content, |file| &file.directives, problems),
            instructions: Keyed::by_depth("instruction definition", content, |file| &file.instructions, problems),
            categories: Keyed::gather("category", content, |file| &file.categories, problems),
            other_names: Keyed::gather("group of other names", content, |file| &file.other_names, problems),
            builtins: Keyed::gather("table of builtins", content, |file| &file.builtins, problems),
            classes: Keyed::gather("class", content, |file| &file.classes, problems),
            wait_states: Keyed::gather("wait state", content, |file| &file.wait_states, problems),
            parts: Keyed::by_depth("part", content, |file| &file.parts, problems),
            terms: Keyed::by_depth("term", content, |file| &file.terms, problems),
            targets,
            changes: by_target,
            problems: Mutex::default(),
            guesses: Mutex::default(),
        }
    }

    pub fn sources(&self) -> &'a Sources {
        &self.content.sources
    }

    /// A target's files: those that change it, the project's first, and then the one that defines it.
    pub fn files_of(&self, target: TargetId) -> impl Iterator<Item = (Span, &'a TargetFile)> {
        self.changes[target.0].iter().rev().copied().chain([self.targets.entries[target.0]])
    }

    pub fn target_ids(&self) -> impl Iterator<Item = TargetId> + use<> {
        (0..self.changes.len()).map(TargetId)
    }

    pub fn target_files(&self) -> impl Iterator<Item = (Span, &'a TargetFile)> {
        self.target_ids().flat_map(|id| self.files_of(id))
    }

    /// A target, its parent, and so on. Where `extends` loops, it ends after a while.
    pub fn ancestry(&self, target: TargetId) -> impl Iterator<Item = TargetId> {
        std::iter::successors(Some(target), |id| self.parents[id.0]).take(MOST_ANCESTORS + 1)
    }

    /// By target, all those whose instructions it has.
    pub fn included(&self) -> &[Vec<TargetId>] {
        let directly = |id: TargetId| {
            let named = self.files_of(id).flat_map(|(_, file)| &file.includes);
            named
                .filter_map(|name| self.targets.index_of(name.trim()))
                .map(TargetId)
                .chain(self.parents[id.0])
                .collect()
        };
        self.included.get_or_init(|| self.target_ids().map(|id| with_included(id, directly)).collect())
    }

    pub fn qualifiers(&self) -> &QualifierWords {
        self.qualifier_words.get_or_init(QualifierWords::default)
    }

    /// The files of a target and its ancestors.
    pub fn with_ancestors(&self, target: TargetId) -> Vec<(Span, &'a TargetFile)> {
        self.ancestry(target).flat_map(|id| self.files_of(id)).collect()
    }

    pub fn report(&self, problem: impl Into<Option<Problem>>) {
        self.problems.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).extend(problem.into());
    }

    pub fn fault(&self, span: impl Into<Option<Span>>, message: impl Into<String>, help: &str) {
        self.report(Problem::new(span, message).advise(help));
    }

    /// Passes on what a lookup has found, and reports the name if that is nothing.
    pub fn known<'b, T>(
        &self,
        found: Option<T>,
        (what, typed, span): (&str, &str, Span),
        all: impl Iterator<Item = &'b str>,
    ) -> Option<T> {
        if found.is_none() {
            self.unknown(what, typed, span, all);
        }
        found
    }

    pub fn unknown<'b>(&self, what: &str, typed: &str, span: Span, known: impl IntoIterator<Item = &'b str>) {
        self.report_unknown(what, typed, span, &mut known.into_iter());
    }

    /// Not generic, so that it is compiled once and not for each caller.
    fn report_unknown(&self, what: &str, typed: &str, span: Span, known: &mut dyn Iterator<Item = &str>) {
        let message = format!("unknown {what} `{typed}`");
        let mut guesses = self.guesses.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let guesses = guesses.entry(span.file).or_default();
        let may_guess =
            guesses.len() <= MOST_GUESSES / (self.content.targets.len() + self.content.definitions.len() + 10);
        let guess = guesses.entry(message.clone()).or_insert_with(|| may_guess.then(|| did_you_mean(typed, known))?);
        self.report(Problem::new(span, message).advise("define it, or remove it here").help(guess.clone()));
    }

    /// The index of a key.
    pub fn find<T>(&self, among: &Keyed<T>, key: &str, span: Span) -> Option<usize> {
        self.known(among.index_of(key), (among.what, key, span), among.entries.keys().copied())
    }

    pub fn take_problems(&self) -> Vec<Problem> {
        std::mem::take(&mut self.problems.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }
}

/// Takes out the files that have the name, or a former name, of a base's target. Each comes with that target's name.
fn take_changes<'a>(
    content: &Content,
    files: &mut Vec<&'a Document<TargetFile>>,
    problems: &mut Vec<Problem>,
) -> Vec<(&'a str, &'a Document<TargetFile>)> {
    let depth = |document: &Document<TargetFile>| content.sources.depth(document.file.span(0..0));
    files.order_by_key(|document| std::cmp::Reverse(depth(document)));
    let (mut targets, mut changes) = (Vec::<&Document<TargetFile>>::new(), Vec::new());
    for document in files.drain(..) {
        let (name, raw) = (document.value.name.trim(), &document.value);
        let below = || targets.iter().take_while(|other| depth(other) > depth(document)).map(|other| &other.value);
        let has_name = |other: &&TargetFile| {
            [&other.name].into_iter().chain(&other.former_names).any(|known| known.trim() == name)
        };
        let is_new = raw.extends.is_some() || raw.processors().next().is_some();
        match below().find(has_name) {
            Some(target) => changes.push((target.name.as_str(), document)),
            None if !is_new && below().next().is_some() => {
                let span = document.file.span(raw.name.range());
                let problem = Problem::new(span, format!("the base has no target `{name}` to change"));
                let owner = below().find(|other| other.gpus.contains_key(name));
                let guess = owner.map(|target| format!("it is a GPU of the target `{}`", *target.name));
                let guess = guess.or_else(|| did_you_mean(name, below().map(|other| other.name.as_str())));
                problems.push(problem.advise("a new target needs `gpus` or `extends`").help(guess));
            }
            None => targets.push(document),
        }
    }
    *files = targets;
    changes
}

pub fn bad_name(name: &str, span: Span, may_have_blanks: bool) -> Option<Problem> {
    name_fault(name, may_have_blanks).map(|rule| Problem::new(span, format!("`{name}` is not a name")).help(rule))
}

/// The rule for names, if this one breaks it.
pub fn name_fault(name: &str, may_have_blanks: bool) -> Option<String> {
    let is_inner =
        |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte) || (may_have_blanks && byte == b' ');
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_');
    (!starts_well || name.len() > MOST_NAME_LENGTH || !name.bytes().all(is_inner)).then(|| {
        format!("a name has up to {MOST_NAME_LENGTH} ASCII letters, digits, `_`, `-` and `.`, and starts with neither of the last two")
    })
}
