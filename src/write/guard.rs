//! Refuses output folders where a build would mix with, or write past, what is not its own.

use crate::load::files::{INPUTS, input_paths};
use crate::site_path;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use std::path::{Component, Path, PathBuf};

/// The path without links and `..`, though its end may not exist yet.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in
        std::path::absolute(path).with_context(|| format!("`{}` is not a path", path.display()))?.components()
    {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    Ok(real)
}

/// The output folder as a real path, if it keeps clear of the project's sources.
pub fn output_folder(out: &Path, project: Option<&Path>) -> Result<PathBuf> {
    let real = real_path(out)?;
    let refuse =
        |reason: &str| anyhow::anyhow!("will not build into {}: {reason}; choose another --out", out.display());
    if real.exists() && !real.is_dir() {
        return Err(refuse("it is not a folder"));
    }
    let Some(project) = project else { return Ok(real) };
    if real_path(project)?.starts_with(&real) {
        return Err(refuse("it is the project, or holds it"));
    }
    // A folder within the content may be a link to anywhere.
    let files = input_paths(project)?;
    let inner = files.iter().map(|(name, _)| site_path::folder(name)).filter(|folder| !folder.is_empty()).dedup();
    for input in INPUTS.into_iter().chain([".git"]).chain(inner) {
        let source = real_path(&project.join(input))?;
        if source.starts_with(&real) || real.starts_with(&source) {
            return Err(refuse(&format!("it holds or lies in the project's {input}")));
        }
    }
    Ok(real)
}

/// Fails if a link stands at this place in the output folder.
pub fn refuse_link(path: &Path) -> Result<()> {
    if path.is_symlink() {
        bail!("{} is a symbolic link, and a build writes through none; remove it", path.display());
    }
    Ok(())
}
