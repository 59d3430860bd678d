//! Finds what a project has that starts or stops overriding its base, when the base changes. The project hides such
//! a change, so a comparison of the two references cannot show it.

use crate::model::{Reference, TargetId};
use crate::project::load::files::THEME;
use crate::project::load::format::{DefinitionsFile, TargetFile, Text};
use crate::project::load::{self, Content, Files, Stage, base};
use crate::project::resolve;
use crate::text::order::Ordered;
use crate::text::source::Span;
use itertools::Itertools;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Serialize)]
pub struct Override {
    /// Such as "operand", "form" or "page".
    pub sort: &'static str,
    pub name: String,
    /// For what belongs to one target.
    pub target: Option<String>,
    pub file: String,
    pub line: usize,
    /// Whether the base has it now. Before, the opposite held.
    pub in_base: bool,
}

/// A project, with the files that it was read from.
#[derive(Clone, Copy)]
pub struct Revision<'a> {
    pub files: &'a Files,
    pub content: &'a Content,
    pub reference: &'a Reference,
}

/// The sort of a thing, its name, and its target as the project calls it.
type Key = (&'static str, String, Option<String>);

/// Something that the project has.
struct Entry {
    /// None for a whole file.
    span: Option<Span>,
    in_base: bool,
}

pub fn changed(old: Revision, new: Revision) -> Vec<Override> {
    let (old_base, new_base) = (base::files_below(old.files), base::files_below(new.files));
    if old_base == new_base || old_base.is_empty() || new_base.is_empty() {
        return Vec::new();
    }
    let (before, after) = rayon::join(|| entries(old, old_base), || entries(new, new_base));
    let sources = &new.content.sources;
    let changed =
        after.into_iter().filter(|(key, now)| before.get(key).is_some_and(|then| then.in_base != now.in_base));
    let overrides = changed.map(|((sort, name, target), Entry { span, in_base })| Override {
        file: span.map_or(name.as_str(), |span| sources.name(span)).to_owned(),
        line: span.map_or(1, |span| sources.line(span)),
        sort,
        name,
        target,
        in_base,
    });
    overrides.ordered_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line))).collect()
}

fn entries(project: Revision, base_files: Files) -> BTreeMap<Key, Entry> {
    let base_names: BTreeSet<String> = base_files.keys().map(|name| base::split(name).1.to_owned()).collect();
    // The project has resolved on this base, so what matters of the base's problems has been reported.
    let content = load::load(base_files, &mut Vec::new());
    let reference = resolve::up_to(Stage::Lint, resolve::Wanted::All, &content, &mut Vec::new());
    let mut lister = Lister { project, base_content: &content, base: &reference, entries: BTreeMap::new() };
    lister.definitions();
    lister.prose();
    lister.files(&base_names);
    project.reference.target_ids().for_each(|id| lister.target(id));
    lister.entries
}

struct Lister<'a> {
    project: Revision<'a>,
    base_content: &'a Content,
    /// Without the project.
    base: &'a Reference,
    entries: BTreeMap<Key, Entry>,
}

impl Lister<'_> {
    /// Leaves out what the project itself has from its base.
    fn add(&mut self, sort: &'static str, name: &str, target: Option<&str>, span: Span, in_base: bool) {
        if self.project.content.sources.depth(span) == 0 {
            let key = (sort, name.to_owned(), target.map(str::to_owned));
            self.entries.insert(key, Entry { span: Some(span), in_base });
        }
    }

    fn definitions(&mut self) {
        let (content, base_content) = (self.project.content, self.base_content);
        let in_base: BTreeSet<_> = base_content.definitions.iter().flat_map(|file| keys(&file.value)).collect();
        for document in &content.definitions {
            for (sort, key) in keys(&document.value) {
                self.add(sort, key, None, document.file.span(key.range()), in_base.contains(&(sort, key)));
            }
        }
        for document in &content.redirects {
            for path in document.value.redirects.keys() {
                let in_base = base_content.redirects.iter().any(|file| file.value.redirects.contains_key(path));
                self.add("redirect", path, None, document.file.span(path.range()), in_base);
            }
        }
    }

    fn prose(&mut self) {
        let (Revision { content, reference, .. }, base) = (self.project, self.base_content);
        for (sort, files, base_files) in [("page", &content.pages, &base.pages), ("note", &content.notes, &base.notes)]
        {
            for file in files {
                let in_base = base_files.iter().any(|other| other.stem == file.stem);
                self.add(sort, &file.stem, None, file.body.file.span(0..0), in_base);
            }
        }
        for (name, by_target) in &reference.descriptions.by_name {
            let in_base = self.base.descriptions.by_name.get(name).is_some_and(|by_target| !by_target.is_empty());
            for span in by_target.iter().filter_map(|&(_, id)| reference[id].span) {
                self.add("description", name, None, span, in_base);
            }
        }
    }

    /// Those of the theme, and those that are published as they are.
    fn files(&mut self, base_names: &BTreeSet<String>) {
        let published: BTreeSet<_> = self.project.reference.files.all.values().collect();
        for name in self.project.files.keys().filter(|name| name.starts_with(THEME) || published.contains(name)) {
            self.entries.insert(("file", name.clone(), None), Entry { span: None, in_base: base_names.contains(name) });
        }
    }

    fn target(&mut self, id: TargetId) {
        let (Revision { content, reference, .. }, base) = (self.project, self.base);
        let target = &reference[id];
        let file = target.changed_at.unwrap_or(target.span).file;
        let Some(document) = content.targets.iter().find(|document| document.file == file) else { return };
        let (raw, name) = (&document.value, document.value.name.trim());
        let in_base = |id: TargetId| base.target_ids().find(|&other| base[other].name == reference[id].name);
        self.add("target", name, None, file.span(raw.name.range()), in_base(id).is_some());
        // A target of the project's own overrides what it inherits from the base.
        let Some(nearest) = id.with_ancestors(reference).find_map(in_base) else { return };
        for form in target.forms.iter().filter(|form| form.span.file == file) {
            let encoding = &reference[form.encoding].name;
            let mut encodings = base.encoding_ids().filter(|&id| base[id].name == *encoding);
            let in_base = encodings.any(|id| base[nearest].form_index(id, &form.mnemonic).is_some());
            self.add("form", &format!("{} in {encoding}", form.mnemonic), Some(name), form.span, in_base);
        }
        for alias in raw.aliases.keys() {
            let in_base = base[nearest].aliases.contains_key(&alias.trim().to_lowercase());
            self.add("alias", alias, Some(name), file.span(alias.range()), in_base);
        }
        let is_inherited = |file: &&TargetFile| {
            nearest.with_ancestors(base).any(|ancestor| base.find_target(&file.name) == Some(ancestor))
        };
        let inherited = self.base_content.targets.iter().map(|file| &file.value).filter(is_inherited).collect_vec();
        for list in raw.modifier_lists.keys() {
            let in_base = inherited.iter().any(|file| file.modifier_lists.contains_key(list));
            self.add("modifier list", list, Some(name), file.span(list.range()), in_base);
        }
    }
}

/// Each key with its sort. A description goes by its instructions, not by its key.
fn keys(file: &DefinitionsFile) -> Vec<(&'static str, &Text)> {
    // Every table is named, so that a new one cannot be forgotten.
    macro_rules! each {
        ($($table:ident $sort:literal)*) => {{
            let DefinitionsFile { $($table,)* instructions: _ } = file;
            std::iter::empty()$(.chain($table.keys().map(|key| ($sort, key))))*.collect()
        }};
    }
    each!(
        kinds "kind" modifiers "modifier" tags "tag" operands "operand" forms "table of forms" encodings "encoding" modes "mode"
        lane_maps "lane map" wave_sizes "wave size" resources "resource"
        layouts "layout" rules "rule" types "type" porting "porting note" directives "directive"
        categories "category" parts "part" terms "term" other_names "group of other names" classes "class"
        wait_states "wait state" builtins "table of builtins"
    )
}
