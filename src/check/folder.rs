//! Checks a folder of HTML that any tool may have written.

use super::report::{Occurrence, Report};
use super::{Checker, check_external};
use crate::load::line_at;
use crate::load::project::{read_limited, slashed};
use crate::site_path;
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::path::Path;
use url::Url;
use walkdir::WalkDir;

const MOST_PAGE_BYTES: u64 = 256 << 20;

pub fn check_folder(folder: &Path, base_url: Option<&Url>, external: bool) -> Result<Report> {
    if !folder.is_dir() {
        bail!("{} is not a folder", folder.display());
    }
    let paths = list(folder)?;
    let pages = paths.iter().filter(|path| site_path::is_html(path)).count();
    if pages == 0 {
        bail!("{} holds no HTML, so there is nothing to check", folder.display());
    }
    let checker = Checker::new(&paths, base_url);
    let read = paths.par_iter().enumerate().map(|(index, path)| {
        Ok(if site_path::is_html(path) {
            checker.read(index, &read_limited(&folder.join(path), MOST_PAGE_BYTES)?)
        } else {
            None
        })
    });
    let mut findings = checker.findings(&read.collect::<Result<Vec<_>>>()?);
    if external {
        check_external(&mut findings);
    }
    Report::new(findings, pages, |page| {
        let file = folder.join(&paths[page]);
        let html = read_limited(&file, MOST_PAGE_BYTES)?;
        let file = slashed(file.strip_prefix(".").unwrap_or(&file));
        let (mut start, mut line) = (0, 1);
        Ok(move |offset: usize, _: &str| {
            let offset = offset.clamp(start, html.len());
            line += line_at(&html[start..], offset - start) - 1;
            start = offset;
            Occurrence { file: file.clone(), line, page: None }
        })
    })
}

fn list(folder: &Path) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        match entry {
            Ok(entry) if entry.file_type().is_file() => paths.push(slashed(entry.relative_path())),
            Ok(_) => {}
            // A dangling or looping symlink is a file that is not there.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {}
            Err(error) => return Err(error.into()),
        }
    }
    paths.sort_unstable();
    Ok(paths)
}
