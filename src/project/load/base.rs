//! A project that stands on a base. The base's files come along under names that start with `base:`, and the
//! project's own definitions and pages take the place of those with the same key.

use super::content::{Content, Document};
use super::embedded::BuiltIn;
use super::files::{Files, SETTINGS};
use super::format::{DefinitionsFile, Table};
use super::project::Project;
use super::stage::Stage;
use crate::text::order::Order;
use crate::text::source::Sources;
use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::Deserialize;
use std::path::{Path, PathBuf};

const PREFIX: &str = "base:";
/// Those of the references that the binary holds.
pub const BUILT_IN_NAMES: &str = "`amdgpu`, `ptx`";
const MOST_BASES: usize = 8;

/// How many bases down a file lies, and its name there.
pub fn split(name: &str) -> (usize, &str) {
    let in_base = name.trim_start_matches(PREFIX);
    ((name.len() - in_base.len()) / PREFIX.len(), in_base)
}

/// What these settings call their base. Loading reports any mistake in them.
pub fn named_in(settings: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Settings {
        base: Option<String>,
    }
    let mut sources = Sources::default();
    let file = sources.add(SETTINGS, settings.to_vec()).ok()?;
    toml::from_str::<Settings>(sources.text(file)).ok()?.base
}

/// The base that a project in this folder names.
pub fn find(name: &str, folder: &Path) -> Result<Project> {
    let built_in = BuiltIn::ALL.into_iter().find(|built_in| name.trim().eq_ignore_ascii_case(built_in.name()));
    // In format 1, a base named `ptx` may be a folder.
    let is_folder = |built_in| built_in == BuiltIn::Ptx && folder.join(name.trim()).join(SETTINGS).is_file();
    if let Some(built_in) = built_in.filter(|&built_in| !is_folder(built_in)) {
        return Ok(Project::Embedded(built_in));
    }
    ensure!(!name.trim().is_empty(), "it is blank");
    Project::at(&folder.join(name.trim()))
}

/// Adds the files of the base, and of its base in turn. `read` gives a base's own files.
pub fn attach(mut files: Files, folder: &Path, mut read: impl FnMut(&Project) -> Result<Files>) -> Result<Files> {
    let (mut folder, mut prefix) = (folder.to_owned(), String::new());
    while let Some(name) = files.get(&format!("{prefix}{SETTINGS}")).and_then(|bytes| named_in(bytes)) {
        prefix += PREFIX;
        ensure!(
            split(&prefix).0 <= MOST_BASES,
            "the project stands on more than {MOST_BASES} bases; do they form a loop?"
        );
        let settings = folder.join(SETTINGS);
        let unknown = || format!("the `base` of {} is not {BUILT_IN_NAMES} or a project's folder", settings.display());
        let base = find(&name, &folder).with_context(unknown)?;
        files.extend(read(&base)?.into_iter().map(|(name, bytes)| (format!("{prefix}{name}"), bytes)));
        folder = base.folder().map_or(folder, Path::to_owned);
    }
    Ok(files)
}

impl Project {
    /// With those of its base.
    pub fn files(&self) -> Result<Files> {
        self.files_for(Stage::Lint)
    }

    /// Only those that a stage needs.
    pub fn files_for(&self, stage: Stage) -> Result<Files> {
        attach(self.read(stage)?, self.folder().unwrap_or(Path::new("")), |base| base.read(stage))
    }
}

/// The project's own files, on another base.
pub fn replaced(mut files: Files, base: Files) -> Files {
    files.retain(|name, _| !name.starts_with(PREFIX));
    files.extend(base.into_iter().map(|(name, bytes)| (format!("{PREFIX}{name}"), bytes)));
    files
}

/// The files of a project's base, as a project of their own.
pub fn files_below(files: &Files) -> Files {
    files.iter().filter_map(|(name, bytes)| Some((name.strip_prefix(PREFIX)?.to_owned(), bytes.clone()))).collect()
}

/// The project's folder, and those of its bases.
pub fn folders(project: &Project) -> Vec<PathBuf> {
    let base = |folder: &PathBuf| {
        let name = named_in(&std::fs::read(folder.join(SETTINGS)).ok()?)?;
        Some(find(&name, folder).ok()?.folder()?.to_owned())
    };
    std::iter::successors(project.folder().map(Path::to_owned), base).take(MOST_BASES + 1).collect()
}

/// Takes out of each base what a project above it defines again.
pub(super) fn drop_replaced(content: &mut Content) {
    let sources = &content.sources;
    let depth = |file| sources.depth(sources.whole(file));
    content.definitions.order_by_key(|document| depth(document.file));
    for index in 1..content.definitions.len() {
        let (above, rest) = content.definitions.split_at_mut(index);
        let Document { file, value } = &mut rest[0];
        for nearer in above.iter().filter(|nearer| depth(nearer.file) < depth(*file)) {
            drop_keys_of(&nearer.value, value);
        }
    }
    for files in [&mut content.pages, &mut content.notes] {
        let nearest = files.iter().map(|file| (file.stem.clone(), sources.depth(file.body))).into_grouping_map().min();
        files.retain(|file| sources.depth(file.body) == nearest[&file.stem]);
    }
    for index in 1..content.redirects.len() {
        let (above, rest) = content.redirects.split_at_mut(index);
        above.iter().for_each(|nearer| without(&mut rest[0].value.redirects, &nearer.value.redirects));
    }
}

fn without<T>(table: &mut Table<T>, above: &Table<T>) {
    table.retain(|key, _| !above.contains_key(key));
}

fn drop_keys_of(above: &DefinitionsFile, file: &mut DefinitionsFile) {
    // Every table is named, so that a new one cannot be forgotten. Descriptions, with their parts and terms, are laid
    // over the base's when they are resolved.
    macro_rules! each {
        ($($table:ident)*) => {{
            let DefinitionsFile { $($table,)* instructions: _, parts: _, terms: _ } = file;
            $(without($table, &above.$table);)*
        }};
    }
    each!(kinds modifiers tags operands forms encodings modes layouts lane_maps wave_sizes resources rules types porting directives categories other_names classes wait_states builtins);
}
