//! Lets one build at a time into an output folder, and leaves no trace of one that writes nothing.

use super::guard;
use anyhow::{Context, Result};
use same_file::Handle;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

const NAME: &str = ".isadoc-lock";

pub struct Lock {
    _file: Handle,
    /// The lock's file and the folders that were made for it, the innermost first.
    made: Vec<PathBuf>,
}

impl Lock {
    pub fn take(out: &Path, on_wait: impl Fn()) -> Result<Self> {
        let path = out.join(NAME);
        let cannot = || format!("cannot lock {}", path.display());
        loop {
            guard::refuse_link(&path)?;
            let made = path.ancestors().take_while(|ancestor| !ancestor.exists()).map(Path::to_owned).collect();
            fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
            let file = File::options().append(true).create(true).open(&path).with_context(cannot)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    on_wait();
                    file.lock().with_context(cannot)?;
                }
                locked => locked.with_context(cannot)?,
            }
            let locked_file = Handle::from_file(file).with_context(cannot)?;
            // The build before this one may have given up, and taken the file away.
            if Handle::from_path(&path).is_ok_and(|at_path| at_path == locked_file) {
                return Ok(Self { _file: locked_file, made });
            }
        }
    }

    /// The folder now has a site, so it stays.
    pub fn keep_folder(&mut self) {
        self.made.clear();
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        for path in &self.made {
            // This fails, as it should, on a folder that holds something.
            let _ = if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) };
        }
    }
}
