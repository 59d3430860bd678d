//! Writes the files of a project, as opposed to those of its site.

use super::guard::{self, real_path};
use crate::project::load::Files;
use crate::project::load::files::{LEDGER, SETTINGS};
use crate::text::order::Ordered;
use crate::text::site_path::{self, folders_of};
use anyhow::{Context, Result, bail};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Replaces one of a project's files, whole or not at all, unless it is already so.
pub fn replace(project: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let path = &project.join(name);
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    guard::refuse_base_source(project, name)?;
    let write = || -> io::Result<()> {
        // A link stays a link, and the file behind it keeps its mode.
        let real = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        if real.is_dir() {
            return Err(ErrorKind::IsADirectory.into());
        }
        real.parent().map(fs::create_dir_all).transpose()?;
        let mut file = atomic_write_file::AtomicWriteFile::open(real)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Reads one of a project's files and replaces it with what `change` gives, while other runs wait.
pub fn update(project: &Path, name: &str, change: impl FnOnce(&str) -> Result<Option<String>>) -> Result<()> {
    // The file itself is replaced, so a lock on it would not last. The settings are always there.
    let settings = project.join(SETTINGS);
    let _lock = File::open(&settings)
        .and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("cannot lock {}", settings.display()))?;
    change(&read_or_empty(&project.join(name))?)?.map_or(Ok(()), |text| replace(project, name, text.as_bytes()))
}

pub(super) fn read_or_empty(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Fails unless `folder` is free for a new project. A repository with nothing in it yet counts as free.
pub fn ensure_vacant(folder: &Path) -> Result<()> {
    guard::refuse_nested_project(folder)?;
    match fs::read_dir(real_path(folder)?) {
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
    add_files(&real_path(folder)?, files)
}

/// Until the guard is dropped, Ctrl-C and other requests to end the process wait.
fn delay_interrupts() -> MutexGuard<'static, ()> {
    static WRITING: Mutex<()> = Mutex::new(());
    let guard = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    // This fails if there is a handler already, which then stays.
    let _ = ctrlc::set_handler(|| {
        let _written = WRITING.lock();
        std::process::exit(130);
    });
    guard
}

/// Writes new files, all or none. It replaces no file, and only a new project may bring settings.
pub fn add_files(folder: &Path, files: &Files) -> Result<()> {
    files.keys().try_for_each(|name| guard::refuse_base_source(folder, name))?;
    let folders = folders_of(files.keys().map(String::as_str)).into_iter().map(|inner| folder.join(inner));
    let new_folders: Vec<_> = folders.filter(|inner| !inner.exists()).collect();
    let mut created = Vec::new();
    let _writing = delay_interrupts();
    // Commands refuse a folder with a ledger and no settings, so even a killed run leaves nothing that builds.
    let mut in_order = files.iter().ordered_by_key(|(name, _)| (*name == SETTINGS, *name != LEDGER));
    let written = in_order.try_for_each(|(name, bytes)| {
        let (parent, path) = (folder.join(site_path::folder(name)), folder.join(name));
        fs::create_dir_all(&parent).with_context(|| format!("cannot create {}", parent.display()))?;
        if name == SETTINGS {
            // Part of the settings might still load.
            return replace(folder, name, bytes);
        }
        let file = File::create_new(&path).inspect(|_| created.push(path.clone()));
        file.and_then(|mut file| file.write_all(bytes)).with_context(|| format!("cannot write {}", path.display()))
    });
    // Half a project would keep the next attempt out of the folder.
    if written.is_err() {
        created.iter().for_each(|path| drop(fs::remove_file(path)));
        new_folders.iter().rev().for_each(|inner| drop(fs::remove_dir(inner)));
    }
    written
}
