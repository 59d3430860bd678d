//! Workflow commands for GitHub Actions, and the repository from whose root GitHub takes paths.

use crate::text::file::slashed;
use crate::text::style::printable;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// Lines that mark places in files, or the step.
#[derive(Default)]
pub struct Annotations {
    pub text: String,
    paths: FxHashMap<String, Option<String>>,
}

impl Annotations {
    /// The level is `error`, `warning` or `notice`. The file's path starts at the current folder.
    pub fn add(&mut self, level: &str, place: Option<(&str, usize)>, message: &str) {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let (mut properties, mut message) = (String::new(), message.to_owned());
        if let Some((file, line)) = place {
            match self.paths.entry(file.to_owned()).or_insert_with(|| path_in_repository(file)) {
                Some(path) => {
                    properties = format!(" file={},line={line}", data(path).replace(':', "%3A").replace(',', "%2C"));
                }
                // Standard input, or a built-in file. Its name could mark another file of the repository.
                None => message = format!("{}:{line}: {message}", printable(file)),
            }
        }
        self.text += &format!("::{level}{properties}::{}\n", data(&message));
    }
}

fn is_repository(folder: &&Path) -> bool {
    folder.join(".git").exists()
}

/// The root of the nearest repository around a path that has no links.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(is_repository)
}

/// Outside any repository, the current folder stands for one.
fn path_in_repository(file: &str) -> Option<String> {
    let (file, here) = (Path::new(file).canonicalize().ok()?, Path::new(".").canonicalize().ok()?);
    let workspace = std::env::var_os("GITHUB_WORKSPACE").and_then(|folder| PathBuf::from(folder).canonicalize().ok());
    let tops = [workspace.as_deref(), repository_of(&here), repository_of(&file), Some(&here)];
    let top = tops.into_iter().flatten().find(|top| file.starts_with(top))?;
    // The checkout may be a folder of the workspace. Repositories within the checkout are submodules.
    let checkout = file.ancestors().take_while(|folder| folder.starts_with(top)).filter(is_repository).last();
    file.strip_prefix(checkout.unwrap_or(top)).ok().map(slashed)
}
