//! Checks a folder of HTML that any tool may have written.

use super::checker::Checker;
use super::decode::decode;
use super::locate::path_as_text;
use super::options::Options;
use super::report::{Occurrence, Report};
use crate::text::file::read_limited;
use crate::text::order::Ordered;
use crate::text::site_path;
use crate::text::source::line_at;
use crate::text::style::printable;
use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use walkdir::WalkDir;

const MOST_PAGE_BYTES: u64 = 256 << 20;

pub fn check_folder(folder: &Path, options: &Options) -> Result<Report> {
    // These errors name files.
    check(folder, options).map_err(|error| anyhow!(printable(&format!("{error:#}"))))
}

fn check(folder: &Path, options: &Options) -> Result<Report> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let (paths, files): (Vec<_>, Vec<_>) =
        list(folder)?.into_iter().map(|file| (slashed(&file), file)).ordered().unzip();
    let is_page = |path: &[u8]| site_path::is_html(&String::from_utf8_lossy(path));
    let pages = paths.iter().filter(|path| is_page(path)).count();
    ensure!(pages > 0, "{} holds no HTML, so there is nothing to check", folder.display());
    let open = |index: usize| read_limited(&folder.join(&files[index]), MOST_PAGE_BYTES);
    let checker = Checker::new(&paths, options);
    // A few pages are far larger than the rest, and often stand together.
    let read = paths.par_iter().enumerate().with_max_len(4);
    let read = read.map(|(index, path)| Ok(if is_page(path) { checker.read(index, &open(index)?) } else { None }));
    let findings = checker.findings(&read.collect::<Result<Vec<_>>>()?, open)?;
    Report::new(findings, pages, |page| {
        let html = decode(&open(page)?).into_owned().into_bytes();
        let file = folder.join(&files[page]);
        let file = path_as_text(&slashed(file.strip_prefix(".").unwrap_or(&file)));
        let (mut start, mut line) = (0, 1);
        Ok(move |offset: usize, _: &str| {
            let offset = offset.clamp(start, html.len());
            line += line_at(&html[start..], offset - start) - 1;
            start = offset;
            Occurrence { file: file.clone(), line, page: None }
        })
    })
}

fn slashed(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if char::from(byte) == MAIN_SEPARATOR { b'/' } else { byte }).collect()
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.relative_path().to_owned()),
            Ok(_) => {}
            // A dangling or looping symlink is a file that is not there.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(files)
}
