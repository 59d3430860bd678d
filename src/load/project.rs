//! Finds a project's files: in a folder, or embedded in the binary.

use super::format::TargetFile;
use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub const SETTINGS: &str = "content/site.toml";
pub const REDIRECTS: &str = "redirects.toml";
pub const LEDGER: &str = "urls.lock";
pub const RECORD: &str = "verified.lock";
pub const THEME: &str = "themes/default/";
/// Everything in a project's folder that a build reads.
pub const INPUTS: [&str; 5] = ["content", "themes", REDIRECTS, LEDGER, RECORD];

pub const MOST_FILE_BYTES: u64 = 32 << 20;
pub(super) const MOST_FOLDER_DEPTH: usize = 32;

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/content");
static DEFAULT_THEME: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes/default");
static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");
static TOP_FILES: [(&str, &[u8]); 3] = [
    (REDIRECTS, include_bytes!("../../redirects.toml")),
    (LEDGER, include_bytes!("../../urls.lock")),
    (RECORD, include_bytes!("../../verified.lock")),
];

/// Bytes by path from the project's root, with `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Debug, Clone)]
pub enum Project {
    Folder(PathBuf),
    Embedded,
}

impl Project {
    /// The project in `folder`, which must be one.
    pub fn at(folder: &Path) -> Result<Self> {
        if !folder.join(SETTINGS).is_file() {
            bail!("{} is not a project: it has no {SETTINGS}. `isadoc init DIR` starts one", folder.display());
        }
        Ok(Self::Folder(folder.to_owned()))
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Embedded => None,
        }
    }

    pub fn own_files(&self) -> Result<Files> {
        let Self::Folder(folder) = self else {
            let mut files = embedded(&CONTENT, "content/");
            files.extend(TOP_FILES.map(|(name, bytes)| (name.to_owned(), bytes.to_vec())));
            return Ok(files);
        };
        input_paths(folder)?
            .into_par_iter()
            .map(|(name, path)| Ok((name, read_limited(&path, MOST_FILE_BYTES)?)))
            .collect()
    }
}

/// Whether the built-in reference has this GPU. Projects that began as its copy may still name it.
pub fn is_built_in_gpu(gpu: &str) -> bool {
    let files = CONTENT.get_dir("targets").into_iter().flat_map(Dir::files);
    let mut targets = files.filter_map(|file| toml::from_slice::<TargetFile>(file.contents()).ok());
    targets.any(|target| target.gpus.contains_key(gpu))
}

/// A project in a folder just below this one, for a user who is one step away from it.
pub fn project_below(folder: &Path) -> Option<PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(2).into_iter();
    let visible = walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())).flatten();
    visible.filter(|entry| entry.path().join(SETTINGS).is_file()).map(|entry| entry.relative_path().to_owned()).min()
}

/// The assembler that the built-in reference was checked with.
pub fn built_in_assembler() -> &'static str {
    let lines =
        TOP_FILES.iter().filter(|(name, _)| *name == RECORD).flat_map(|(_, bytes)| bytes.split(|byte| *byte == b'\n'));
    let checked =
        lines.into_iter().find(|line| line.starts_with(b"checked\t")).and_then(|line| str::from_utf8(line).ok());
    checked.and_then(|line| line.trim().rsplit('\t').next()).unwrap_or("no assembler")
}

pub fn default_theme() -> Files {
    embedded(&DEFAULT_THEME, THEME)
}

pub fn starter() -> Files {
    embedded(&STARTER, "")
}

fn embedded(folder: &Dir, prefix: &str) -> Files {
    let mut files: Files = folder
        .files()
        .filter(|file| !is_clutter(&file.path().file_name().unwrap_or_default().to_string_lossy()))
        .map(|file| (format!("{prefix}{}", slashed(file.path())), file.contents().to_vec()))
        .collect();
    files.extend(folder.dirs().flat_map(|inner| embedded(inner, prefix)));
    files
}

/// The name and path of each file that a build reads.
pub fn input_paths(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut paths = Vec::new();
    for input in INPUTS.map(|name| folder.join(name)).into_iter().filter(|path| path.symlink_metadata().is_ok()) {
        if !input.exists() {
            bail!("{} is a link to something that is not there", input.display());
        }
        // Links are followed by hand: an editor's lock file is a dangling one.
        let mut pending = vec![input];
        while let Some(root) = pending.pop() {
            let walk = WalkDir::new(&root).into_iter();
            for entry in walk.filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy())) {
                let entry = entry?;
                let name = slashed(entry.path().strip_prefix(folder)?);
                if name.matches('/').count() > MOST_FOLDER_DEPTH {
                    bail!("{name} lies more than {MOST_FOLDER_DEPTH} folders deep; is there a loop of links?");
                }
                if !entry.path().is_dir() {
                    paths.push((name, entry.into_path()));
                } else if entry.depth() > 0 && entry.path_is_symlink() {
                    pending.push(entry.into_path());
                }
            }
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn read_limited(path: &Path, most_bytes: u64) -> Result<Vec<u8>> {
    let unreadable = || format!("cannot read {}", path.display());
    let metadata = fs::metadata(path).with_context(unreadable)?;
    if !metadata.is_file() {
        bail!("{} is not a plain file", path.display());
    }
    if metadata.len() > most_bytes {
        bail!("{} is larger than the limit of {} MiB", path.display(), most_bytes >> 20);
    }
    fs::read(path).with_context(unreadable)
}

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Hidden files, and what editors and file managers leave behind.
pub(super) fn is_clutter(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with(['.', '#', '~'])
        || ["~", ".bak", ".orig", ".rej", ".swp", ".tmp"].iter().any(|end| name.ends_with(end))
        || ["thumbs.db", "desktop.ini"].contains(&name.as_str())
}
