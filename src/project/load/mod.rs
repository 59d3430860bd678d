//! Reads a project's files, and keeps their text for messages.

pub mod base;
pub mod conflicts;
mod content;
pub mod embedded;
mod file_role;
pub mod files;
pub mod format;
mod format_builtins;
mod format_forms;
mod format_lane_maps;
mod format_resources;
mod format_wait_states;
pub mod git;
pub mod ledger;
pub mod mnemonics;
pub mod project;
pub mod record;
pub mod schemas;
mod spanned;
mod stage;
mod symlinks;
pub mod theme;
mod toml_file;

pub use content::{Content, Document, MarkdownFile, OtherFile};
pub use files::Files;
pub use project::Project;
pub use spanned::At;
pub use stage::Stage;

use crate::text::order::Order;
use crate::text::problem::Problem;
use crate::text::source::{FileId, Sources, lines_with_ranges};
use conflicts::{conflict_in_asset, first_conflict, merge_conflict};
use file_role::FileRole;
use format::{FORMAT, PageHead, SiteFile};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

/// Reads what it can of `files`, and adds to `problems` what it cannot.
pub fn load(files: Files, problems: &mut Vec<Problem>) -> Content {
    load_for(Stage::Lint, files, problems)
}

/// Leaves out the files that the stage does not need.
pub fn load_for(stage: Stage, mut files: Files, problems: &mut Vec<Problem>) -> Content {
    let mut content = Content::default();
    files.retain(|name, _| stage.needs_file(name));
    if stage == Stage::Lint {
        problems.extend(theme::outdated_overrides(&files));
    }
    // A file of the theme takes the place of one that is loaded before it.
    let mut files = Vec::from_iter(files);
    files.order_by_key(|(name, _)| std::cmp::Reverse(base::split(name).0));
    let [mut site, mut redirects, mut definitions, mut targets] = [const { Vec::new() }; 4];
    let overridden: FxHashSet<String> = files.iter().map(|(name, _)| base::split(name).1.to_owned()).collect();
    let default_theme = embedded::theme_for(stage).into_iter().filter(|(name, _)| !overridden.contains(name));
    for (whole_name, bytes) in default_theme.chain(files) {
        let (depth, name) = base::split(&whole_name);
        let (name, is_private) = name.strip_prefix(files::PRIVATE).map_or((name, false), |name| (name, true));
        let in_theme = name.strip_prefix(files::THEME);
        if let Some(asset) = in_theme.and_then(|name| name.strip_prefix("static/")) {
            problems.extend(conflict_in_asset(&whole_name, &bytes));
            content.theme.assets.insert(asset.to_owned(), bytes);
            continue;
        }
        let Some(role) = FileRole::of(name) else {
            let mut unread = file_role::unread(name).filter(|_| depth == 0).map(Problem::sparing_facts);
            problems.extend(unread.take_if(|problem| !problem.is_warning));
            content.other_files.insert(name.to_owned(), OtherFile { bytes, if_unused: unread, is_private });
            continue;
        };
        let not_utf8 =
            |span| problems.push(Problem::new(span, format!("{whole_name} is not UTF-8")).advise("save it as UTF-8"));
        let Ok(file) = content.sources.add(&whole_name, bytes).map_err(not_utf8) else { continue };
        content.sources.set_depth(file, depth);
        match role {
            FileRole::Settings => site.push(file),
            FileRole::Redirects => redirects.push(file),
            FileRole::Definitions if stage.needs_definitions(content.sources.text(file)) => definitions.push(file),
            FileRole::Definitions => {}
            FileRole::Target => targets.push(file),
            FileRole::Page(stem) => content.pages.push(page(&content.sources, file, stem, problems)),
            FileRole::Note(stem) => {
                let body = content.sources.whole(file);
                content.notes.push(MarkdownFile { stem: stem.to_owned(), head: PageHead::default(), body });
            }
            FileRole::Ledger if depth > 0 => content.base_ledgers.push(file),
            FileRole::Record if depth > 0 => content.base_records.push(file),
            FileRole::Ledger => content.ledger = Some(file),
            FileRole::Record => content.record = Some(file),
            FileRole::Template(name) => {
                let marker = first_conflict(content.sources.text(file));
                problems.extend(marker.map(|line| merge_conflict(file.span(line))));
                content.theme.templates.insert(name.to_owned(), file);
            }
            FileRole::Grammar(name) => _ = content.theme.grammars.insert(name.to_owned(), file),
        }
    }
    let sources = &content.sources;
    site.reverse();
    redirects.reverse();
    content.settings = parse_all::<SiteFile>(sources, &site, problems);
    if let Some(refusal) = content.settings.iter().find_map(newer_format) {
        // Whatever else looks wrong may be right in that format.
        *problems = vec![refusal];
        content.settings.clear();
        return content;
    }
    let mut found: [Vec<Problem>; 3] = Default::default();
    let [of_targets, of_redirects, of_definitions] = &mut found;
    rayon::scope(|scope| {
        scope.spawn(|_| content.definitions = parse_all(sources, &definitions, of_definitions));
        scope.spawn(|_| content.targets = parse_all(sources, &targets, of_targets));
        content.redirects = parse_all(sources, &redirects, of_redirects);
    });
    problems.extend(found.into_iter().flatten());
    base::drop_replaced(&mut content);
    content
}

fn parse_all<T>(sources: &Sources, files: &[FileId], problems: &mut Vec<Problem>) -> Vec<Document<T>>
where
    T: DeserializeOwned + Default + Send,
{
    let parse = |&file: &FileId| toml_file::parse(sources, file, sources.text(file));
    let (values, found): (Vec<T>, Vec<_>) = files.par_iter().map(parse).unzip();
    problems.extend(found.into_iter().flatten());
    files.iter().zip(values).map(|(&file, value)| Document { file, value }).collect()
}

fn newer_format(site: &Document<SiteFile>) -> Option<Problem> {
    let format = site.value.format.as_ref().filter(|format| ***format > FORMAT)?;
    let message = format!("this project is in format {}, and this isadoc reads up to format {FORMAT}", **format);
    Some(Problem::new(site.file.span(format.range()), message).advise("install a newer isadoc"))
}

fn page(sources: &Sources, file: FileId, stem: &str, problems: &mut Vec<Problem>) -> MarkdownFile {
    let text = sources.text(file);
    let mut lines = lines_with_ranges(text).map(|(line, range)| (range, line.trim()));
    let opening = lines.find(|(_, line)| !line.is_empty()).filter(|(_, line)| *line == "+++");
    let (head, body_start) = match opening.zip(lines.find(|(_, line)| *line == "+++")) {
        Some(((opening, _), (closing, _))) => {
            // Blanks in place of the fence keep the offsets true.
            let settings = " ".repeat(opening.end) + &text[opening.end..closing.start];
            let (head, found) = toml_file::parse(sources, file, &settings);
            problems.extend(found);
            (head, closing.end)
        }
        None => {
            let help = "start it with three lines: +++, title = \"...\" and +++";
            problems.push(Problem::new(sources.whole(file), "this page has no settings").advise(help));
            (PageHead::default(), 0)
        }
    };
    MarkdownFile { stem: stem.to_owned(), head, body: file.span(body_start..text.len()) }
}
