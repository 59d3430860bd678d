//! Stage 6: the only stage that touches the output folder.
//!
//! New files are first written whole into a staging folder. Then the manifest claims them, and only
//! then are they renamed into place, so a build that dies at any point tears nothing.

mod guard;
mod manifest;
mod project;

pub use guard::output_folder;
pub use project::{add_files, create_project, ensure_vacant, replace, update};

use crate::load::files::slashed;
use crate::site_path;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use manifest::Manifest;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

const LOCK: &str = ".isadoc-lock";
/// Marks a site of the built-in reference, which alone a build outside any project may replace. It is an
/// empty folder, so that the site's files are the same as from a copy of that project.
const BUILT_IN: &str = ".isadoc-built-in";
const STAGING: &str = ".isadoc-staging";

pub struct SiteFile {
    pub path: String,
    pub bytes: Vec<u8>,
    hash: u64,
}

impl SiteFile {
    pub fn new(path: String, bytes: Vec<u8>) -> Self {
        Self { path, hash: xxh3_64(&bytes), bytes }
    }
}

/// Makes `out` hold the site. Returns the stale files that it left because someone changed them.
pub fn write(out: &Path, files: &[SiteFile], is_built_in: bool, on_wait: impl FnOnce()) -> Result<Vec<String>> {
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let _lock = lock(out, on_wait)?;
    let old = Manifest::read(out)?;
    let mark = out.join(BUILT_IN);
    guard::refuse_link(&mark)?;
    let new: Manifest = files.iter().map(|file| (file.path.as_str(), file.hash)).collect();
    if is_built_in && !mark.exists() && !old.0.is_empty() && old != new {
        bail!(
            "{} holds a project's site, and there is no project here, so nothing was written. Run this in the project's folder, or name it with --project. To put the built-in AMDGPU reference there, remove that site first",
            out.display()
        );
    }
    let stale: Vec<&str> = old.0.keys().filter(|path| !new.0.contains_key(*path)).map(String::as_str).collect();
    let folders = folders_of(files.iter().map(|file| file.path.as_str()).chain(stale.iter().copied()));
    folders.iter().try_for_each(|folder| guard::refuse_link(&out.join(folder)))?;
    let changed = changed_files(out, files, &old)?;
    let is_in_the_way = |path: &&str| {
        folders.contains(path) || path.match_indices('/').any(|(slash, _)| new.0.contains_key(&path[..slash]))
    };
    let in_the_way = stale.iter().copied().filter(is_in_the_way).collect_vec();

    let staging = out.join(STAGING);
    let staged = remove_staging(&staging).and_then(|()| {
        stage(&staging, &changed)?;
        set_mark(&mark, is_built_in)?;
        let both: Manifest = old.entries().chain(new.entries()).collect();
        // Staged ahead, so that nothing is left to write once files start to move.
        put(&staging.join(".final"), new.to_text().as_bytes())?;
        if both != old {
            put(&staging.join(".both"), both.to_text().as_bytes())?;
            rename(&staging.join(".both"), &out.join(manifest::NAME))?;
        }
        remove_stale(out, &in_the_way, &old)?;
        commit(&staging, out, &changed)?;
        let kept = remove_stale(out, &stale, &old)?;
        if both != new {
            rename(&staging.join(".final"), &out.join(manifest::NAME))?;
        }
        Ok(kept)
    });
    let cleaned = remove_staging(&staging);
    staged.and_then(|kept| cleaned.map(|()| kept))
}

fn set_mark(mark: &Path, is_built_in: bool) -> Result<()> {
    match (is_built_in, mark.exists()) {
        (true, false) => fs::create_dir(mark).with_context(|| format!("cannot create {}", mark.display())),
        (false, true) => fs::remove_dir(mark).with_context(|| format!("cannot remove {}", mark.display())),
        _ => Ok(()),
    }
}

fn lock(out: &Path, on_wait: impl FnOnce()) -> Result<File> {
    let path = out.join(LOCK);
    guard::refuse_link(&path)?;
    let cannot = || format!("cannot lock {}", path.display());
    let file = File::options().append(true).create(true).open(&path).with_context(cannot)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock().with_context(cannot)?;
        }
        locked => locked.with_context(cannot)?,
    }
    Ok(file)
}

/// Every folder on the way to these files, parents first.
fn folders_of<'a>(paths: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let innermost = paths.map(site_path::folder).dedup();
    innermost.flat_map(|folder| folder.match_indices('/').map(move |(slash, _)| &folder[..slash])).collect()
}

enum Found {
    Nothing,
    File(u64),
    Other,
}

fn look_at(path: &Path) -> Result<Found> {
    let cannot = || format!("cannot read {}", path.display());
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(Found::File(xxh3_64(&fs::read(path).with_context(cannot)?))),
        Ok(_) => Ok(Found::Other),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Found::Nothing),
        Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(Found::Other),
        Err(error) => Err(error).with_context(cannot),
    }
}

/// The files that need writing. Fails if one would replace something that no build wrote.
fn changed_files<'a>(out: &Path, files: &'a [SiteFile], old: &Manifest) -> Result<Vec<&'a SiteFile>> {
    let found: Vec<Found> = files.par_iter().map(|file| look_at(&out.join(&file.path))).collect::<Result<_>>()?;
    let (mut changed, mut foreign) = (Vec::new(), Vec::new());
    for (file, found) in files.iter().zip(found) {
        match found {
            Found::File(hash) if hash == file.hash => {}
            Found::File(hash) if old.has(&file.path, hash) => changed.push(file),
            Found::Nothing => changed.push(file),
            Found::Other if is_blocked_by_own_files(out, &file.path, old) => changed.push(file),
            Found::File(_) if old.0.contains_key(&file.path) => {
                foreign.push(format!("{} (changed since it was built)", file.path))
            }
            Found::File(_) | Found::Other => foreign.push(file.path.clone()),
        }
    }
    if !foreign.is_empty() {
        let more = if foreign.len() > 10 { format!("\n  and {} more", foreign.len() - 10) } else { String::new() };
        bail!(
            "{} holds files that isadoc did not write, where the site needs its own:\n  {}{more}\nMove them away, or choose another --out. Nothing was changed.",
            out.display(),
            foreign.iter().take(10).join("\n  ")
        );
    }
    Ok(changed)
}

/// Whether the folder at this path, or the file at one of its folders, is all from earlier builds.
fn is_blocked_by_own_files(out: &Path, path: &str, old: &Manifest) -> bool {
    let own_folders = folders_of(old.0.keys().map(String::as_str));
    let is_own = |found: &Path| {
        let name = slashed(found.strip_prefix(out).unwrap_or(found));
        match look_at(found) {
            Ok(Found::File(hash)) => old.has(&name, hash),
            _ => !found.is_symlink() && own_folders.contains(name.as_str()),
        }
    };
    let path = out.join(path);
    let obstacle = path.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(out);
    WalkDir::new(obstacle).into_iter().all(|entry| entry.is_ok_and(|entry| is_own(entry.path())))
}

fn stage(staging: &Path, files: &[&SiteFile]) -> Result<()> {
    for folder in [""].into_iter().chain(folders_of(files.iter().map(|file| file.path.as_str()))) {
        let folder = staging.join(folder);
        fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    }
    files.par_iter().try_for_each(|file| put(&staging.join(&file.path), &file.bytes))
}

/// Renames each staged file into place, and a folder that is new as a whole.
fn commit(staging: &Path, out: &Path, files: &[&SiteFile]) -> Result<()> {
    let mut moved = BTreeSet::new();
    let is_moved =
        |moved: &BTreeSet<&str>, path: &str| path.match_indices('/').any(|(slash, _)| moved.contains(&path[..slash]));
    for folder in folders_of(files.iter().map(|file| file.path.as_str())) {
        if !is_moved(&moved, folder) && !out.join(folder).exists() {
            rename(&staging.join(folder), &out.join(folder))?;
            moved.insert(folder);
        }
    }
    // New files first, so that no page links to one that is not there yet.
    let rest = files
        .iter()
        .filter(|file| !is_moved(&moved, &file.path))
        .sorted_by_cached_key(|file| out.join(&file.path).exists());
    rest.into_iter().try_for_each(|file| rename(&staging.join(&file.path), &out.join(&file.path)))
}

fn remove_stale(out: &Path, stale: &[&str], old: &Manifest) -> Result<Vec<String>> {
    let mut kept = Vec::new();
    for &path in stale {
        let file = out.join(path);
        match look_at(&file)? {
            Found::File(hash) if old.has(path, hash) => {
                fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?
            }
            Found::File(_) => kept.push(path.to_owned()),
            Found::Nothing | Found::Other => {}
        }
    }
    for folder in folders_of(stale.iter().copied()).into_iter().rev() {
        // This fails, as it should, on a folder that still holds something.
        let _ = fs::remove_dir(out.join(folder));
    }
    Ok(kept)
}

fn remove_staging(staging: &Path) -> Result<()> {
    match fs::remove_dir_all(staging) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", staging.display())),
    }
}

fn put(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).with_context(|| format!("cannot write {}", to.display()))
}
