//! Reads one release of LLVM's docs: its target pages, their definitions, and the shared pages.

use super::rows::{self, TARGET_PAGE};
use super::rst::{self, Block, Node, Parsed, fault};
use super::{gpus, inline};
use crate::project::load::files::MOST_FILE_BYTES;
use crate::text::file::read_limited;
use crate::text::order::Order;
use crate::text::problem::{Problem, Report};
use crate::text::prose::slug;
use crate::text::source::{FileId, Sources, Span};
use anyhow::{Result, bail};
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Each shared page's name in LLVM, its key in a project, and its title there.
pub const SHARED_PAGES: [(&str, &str, &str); 4] = [
    ("AMDGPUInstructionSyntax", "syntax", "Instruction syntax"),
    ("AMDGPUInstructionNotation", "notation", "Notation"),
    ("AMDGPUOperandSyntax", "operands", "Operands"),
    ("AMDGPUModifierSyntax", "modifiers", "Modifiers"),
];
pub const LABEL_PREFIX: &str = "amdgpu_synid_";

pub struct Release {
    pub sources: Sources,
    pub targets: Vec<rows::TargetPage>,
    /// By label.
    pub definitions: IndexMap<String, Definition>,
    /// In the order of [`SHARED_PAGES`].
    pub shared: Vec<Vec<Node>>,
    /// Products by GPU, if the docs have the table.
    pub processors: Option<IndexMap<String, Vec<String>>>,
}

/// The description of an operand or a tag.
pub struct Definition {
    pub label: String,
    /// The name of its file, which later releases share among all of a target's definitions.
    pub file: String,
    pub title: String,
    pub body: Vec<Node>,
    pub span: Span,
}

impl Definition {
    /// The target, as file names have it.
    pub fn target(&self) -> &str {
        self.file.split('_').next().unwrap_or(&self.file)
    }

    /// The name that it has, or would have, as a page of its own.
    pub fn stem(&self) -> String {
        if !self.file.ends_with("_operands") {
            return self.file.clone();
        }
        let label = self.label.trim_start_matches(LABEL_PREFIX);
        let target = self.target();
        format!("{target}_{}", label.strip_prefix(target).map_or(label, |rest| rest.trim_start_matches('_')))
    }

    /// Its name, and LLVM's digits if it has them.
    pub fn name_and_digits(&self) -> (String, Option<String>) {
        let stem = self.stem();
        let hashed = stem.split_once('_').and_then(|(_, rest)| rest.rsplit_once('_'));
        match hashed.filter(|(_, digits)| digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            Some((name, digits)) => (name.to_owned(), Some(digits.to_owned())),
            None => (self.title.to_lowercase().replace(' ', "_"), None),
        }
    }
}

fn rst_stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str().filter(|name| !name.starts_with(['.', '#']))?;
    name.strip_suffix(".rst").or_else(|| name.strip_suffix(".rst.txt"))
}

fn files_in(folder: &Path) -> Result<IndexMap<String, PathBuf>> {
    let mut files = IndexMap::new();
    for entry in WalkDir::new(folder).max_depth(1).sort_by_file_name() {
        let path = entry?.into_path();
        files.extend(rst_stem(&path).map(|stem| (stem.to_owned(), path.clone())));
    }
    Ok(files)
}

impl Release {
    pub fn read(folder: &Path) -> Result<Self> {
        let inner = if folder.join("AMDGPU").is_dir() { files_in(&folder.join("AMDGPU"))? } else { IndexMap::new() };
        if !inner.keys().any(|stem| stem.starts_with(TARGET_PAGE)) {
            bail!(
                "{} has no AMDGPU/{TARGET_PAGE}*.rst; name a checkout's llvm/docs, or the _sources folder of built docs",
                folder.display()
            );
        }
        let outer = files_in(folder)?;
        let mut sources = Sources::default();
        let mut problems = Vec::new();
        let mut add = |path: &PathBuf| -> Result<Option<FileId>> {
            let added = sources.add(&path.display().to_string(), read_limited(path, MOST_FILE_BYTES)?);
            let not_utf8 =
                |span| Problem::new(span, format!("{} is not UTF-8", path.display())).advise("save it as UTF-8");
            Ok(added.map_err(|span| problems.push(not_utf8(span))).ok())
        };
        let mut files = Vec::new();
        for (stem, ..) in SHARED_PAGES {
            let Some(path) = outer.get(stem) else { bail!("{} has no {stem}.rst", folder.display()) };
            files.extend(add(path)?.map(|file| (stem, file)));
        }
        for (stem, path) in inner.iter().filter(|(stem, _)| stem.starts_with(TARGET_PAGE) || stem.starts_with("gfx")) {
            files.extend(add(path)?.map(|file| (stem.as_str(), file)));
        }
        let usage = outer.get("AMDGPUUsage").map(add).transpose()?.flatten();
        let processors = usage.and_then(|file| gpus::processors(&rst::lines(file, sources.text(file))));

        let parsed: Vec<_> = files.par_iter().map(|&(_, file)| rst::parse(file, sources.text(file))).collect();
        let mut release =
            Self { sources, targets: Vec::new(), definitions: IndexMap::new(), shared: Vec::new(), processors };
        for ((stem, file), nodes) in files.into_iter().zip(parsed) {
            let added = nodes.and_then(|nodes| release.add(stem, file, nodes, &mut problems));
            problems.extend(added.err().map(|problem| *problem));
        }
        Report::unless_empty(problems, &release.sources)?;
        release.targets.order_by_key(|target| gpus::order(&target.name));
        Ok(release)
    }

    /// Gives one name to sections that have the same id, such as `FLAT SCRATCH` and `FLAT_SCRATCH`:
    /// the one in `known`, or else the first.
    pub fn unify_encodings<'a>(&mut self, known: impl Iterator<Item = &'a str>) {
        let mut names: HashMap<String, String> = known.map(|name| (slug(name), name.to_owned())).collect();
        for row in self.targets.iter_mut().flat_map(|target| &mut target.rows) {
            row.encoding = names.entry(slug(&row.encoding)).or_insert_with(|| row.encoding.clone()).clone();
        }
    }

    /// A target's name, from the one that its files have.
    pub fn target_name<'a>(&'a self, file_name: &'a str) -> &'a str {
        self.targets.iter().find(|target| target.file_name == file_name).map_or(file_name, |target| &target.name)
    }

    fn add(&mut self, stem: &str, file: FileId, nodes: Vec<Node>, problems: &mut Vec<Problem>) -> Parsed<()> {
        if let Some(name) = stem.strip_prefix(TARGET_PAGE) {
            self.targets.push(rows::read(&name.to_lowercase(), self.sources.whole(file), &nodes, problems)?);
            return Ok(());
        }
        if !stem.starts_with("gfx") {
            self.shared.push(nodes);
            return Ok(());
        }
        // What comes before the first label introduces a file of many definitions.
        let is_label = |node: &Node| matches!(node.block, Block::Label(_));
        let mut nodes = nodes.into_iter().skip_while(|node| !is_label(node)).peekable();
        while let Some(Node { block: Block::Label(label), span }) = nodes.next() {
            let Some(Node { block: Block::Title(title, _), .. }) = nodes.next() else {
                return fault(span, "a definition's label must be followed by its title");
            };
            let title = inline::plain(&title, span)?;
            let body = nodes.peeking_take_while(|node| !is_label(node)).collect();
            let definition = Definition { label: label.clone(), file: stem.to_owned(), title, body, span };
            if let Some(earlier) = self.definitions.insert(label.clone(), definition) {
                let problem = Problem::new(span, format!("`{label}` is defined twice"));
                return Err(problem.related(earlier.span, "first here").into());
            }
        }
        Ok(())
    }
}
