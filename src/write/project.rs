//! Writes the files of a project, as opposed to those of its site.

use super::{folders_of, put};
use crate::load::Files;
use crate::site_path;
use anyhow::{Context, Result, bail};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

/// Replaces one of a project's files, whole or not at all, unless it is already so.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(());
    }
    let written = atomic_write_file::AtomicWriteFile::open(path).and_then(|mut file| {
        file.write_all(text.as_bytes())?;
        file.commit()
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Fails unless `folder` is free for a new project. A repository with nothing in it yet counts as free.
pub fn ensure_vacant(folder: &Path) -> Result<()> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error).with_context(|| format!("cannot use {}", folder.display())),
        Ok(mut entries) => match entries.any(|entry| !entry.is_ok_and(|entry| entry.file_name() == ".git")) {
            true => bail!("{} already holds files; choose a new or empty folder", folder.display()),
            false => Ok(()),
        },
    }
}

/// Writes a new project's files, or none.
pub fn create_project(folder: &Path, files: &Files) -> Result<()> {
    ensure_vacant(folder)?;
    add_files(folder, files)
}

/// Writes files whose places are known to be free.
pub fn add_files(folder: &Path, files: &Files) -> Result<()> {
    let written = files.iter().try_for_each(|(name, bytes)| {
        let parent = folder.join(site_path::folder(name));
        fs::create_dir_all(&parent).with_context(|| format!("cannot create {}", parent.display()))?;
        put(&folder.join(name), bytes)
    });
    // Half a project would keep the next attempt out of the folder.
    if written.is_err() {
        for name in files.keys() {
            let _ = fs::remove_file(folder.join(name));
        }
        for inner in folders_of(files.keys().map(String::as_str)).into_iter().rev() {
            let _ = fs::remove_dir(folder.join(inner));
        }
    }
    written
}
