//! Turns a release of LLVM's AMDGPU docs into a project. It is faithful, and corrects nothing.

mod catalog;
mod facts;
mod gpus;
mod inline;
mod markdown;
mod redirects;
mod release;
mod rows;
mod rst;
mod supplement;

use super::emit::{target_file, to_toml};
use crate::project::Resolved;
use crate::project::load::Files;
use crate::project::load::files::{LEDGER, REDIRECTS, SETTINGS};
use crate::project::load::format::{DefinitionsFile, PageHead, Text};
use crate::project::load::ledger;
use crate::site::Site;
use crate::site::plan::with_target;
use crate::text::order::Ordered;
use crate::text::problem::{Problem, Report};
use crate::text::prose::slug;
use anyhow::{Context, Result};
use catalog::{Catalog, Entry, Found};
use itertools::Itertools;
use markdown::Writer;
use redirects::Redirects;
use release::{Release, SHARED_PAGES};
use rows::TARGET_PAGE;
use rst::{Block, Parsed};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use supplement::Supplement;

const SETTINGS_TEXT: &str = include_str!("site.toml");
const LICENCE: &str = include_str!("../../../LICENSE");
const FACTS_CREDIT: &str = "Facts from the [LLVM Project](https://llvm.org/docs/AMDGPUUsage.html)'s documentation, under Apache-2.0 with LLVM exceptions.";
const PROSE_CREDIT: &str = "Text and facts from the [LLVM Project](https://llvm.org/docs/AMDGPUUsage.html)'s documentation, converted to Markdown, under [Apache-2.0 with LLVM exceptions](https://llvm.org/LICENSE.txt).";

pub struct Imported {
    pub files: Files,
    pub targets: usize,
    pub rows: usize,
}

pub fn import(docs: &Path, previous: &[PathBuf], facts_only: bool) -> Result<Imported> {
    let supplement = Supplement::embedded()?;
    let mut release = Release::read(docs)?;
    release.unify_encodings(supplement.encoding_names());
    let mut problems = Vec::new();
    let catalog = Catalog::gather(&release, &mut problems);
    problems.extend(release.targets.iter().flat_map(|target| repeated_rows(&target.rows)));
    Report::unless_empty(problems, &release.sources)?;
    let written = content(&release, &catalog, &supplement, facts_only);
    let mut files = written.map_err(|problem| Report::new(vec![*problem], &release.sources))?;

    let unsound = || format!("{} gives a project that does not build, so nothing was written", docs.display());
    let resolved = Resolved::new(files.clone()).with_context(unsound)?;
    let mut redirects = Redirects::new(&resolved.reference);
    for folder in previous {
        let mut earlier = Release::read(folder)?;
        earlier.unify_encodings(resolved.reference.encodings.iter().map(|encoding| encoding.name.as_str()));
        redirects.add_previous(&earlier);
    }
    redirects.add_current(&release, &catalog);
    files.insert(REDIRECTS.to_owned(), redirects.to_toml().into());
    let site = Site::new(files.clone(), None).with_context(unsound)?;
    files.insert(LEDGER.to_owned(), ledger::updated(&site.content, site.plan.published()).into());
    let rows = release.targets.iter().map(|target| target.rows.len()).sum();
    Ok(Imported { files, targets: release.targets.len(), rows })
}

fn repeated_rows(rows: &[rows::Row]) -> Vec<Problem> {
    let repeated = rows.iter().duplicates_by(|row| (&row.encoding, &row.mnemonic));
    repeated.map(|row| Problem::new(row.span, format!("{} lists `{}` twice", row.encoding, row.mnemonic))).collect()
}

fn content(release: &Release, catalog: &Catalog, supplement: &Supplement, facts_only: bool) -> Parsed<Files> {
    let mut files = crate::project::load::schemas::files();
    let mut add = |name: &str, text: String| drop(files.insert(name.to_owned(), text.into()));
    let credit = if facts_only { FACTS_CREDIT } else { PROSE_CREDIT };
    add(SETTINGS, SETTINGS_TEXT.replace("CREDIT", credit));
    add("NOTICE.md", format!("{credit}\nLICENSE has the terms.\n"));
    add("LICENSE", LICENCE.to_owned());
    add(".gitignore", "/site/\n".to_owned());

    let is_used =
        |encoding: &str| release.targets.iter().flat_map(|target| &target.rows).any(|row| row.encoding == encoding);
    let names = release.targets.iter().map(|target| target.name.as_str()).collect_vec();
    let heads = names.iter().map(|name| gpus::describe(name, &names, release.processors.as_ref())).collect_vec();
    let modes = heads.iter().flat_map(|head| &head.modes).map(|mode| mode.as_str()).collect_vec();
    let gpus = heads.iter().flat_map(|head| head.gpus.keys()).map(|gpu| gpu.as_str()).collect_vec();
    add("content/encodings.toml", to_toml(&supplement.encodings(is_used, &modes), 2));
    add("content/kinds.toml", to_toml(&supplement.kinds(catalog, &gpus), 2));
    add("content/modifiers.toml", to_toml(&supplement.modifiers(catalog)?, 2));

    let (links, placed) = (links(release, catalog), placements(catalog));
    let writer = Writer { links: &links, placed: &placed, with_prose: !facts_only };
    for (((stem, key, title), nodes), order) in SHARED_PAGES.iter().zip(&release.shared).zip(1..) {
        let anchors = nodes.iter().filter_map(|node| match &node.block {
            Block::Title(title, 1) => Some(slug(title).into()),
            _ => None,
        });
        let path = Some(format!("{stem}.html").into());
        let head = PageHead { title: (*title).to_owned(), path, order, anchors: anchors.collect() };
        add(&format!("content/pages/{key}.md"), format!("+++\n{}+++\n\n{}", to_toml(&head, 0), writer.page(nodes)?));
    }

    let mut tags = DefinitionsFile::default();
    for entry in &catalog.tags {
        let mut tag = entry.facts.clone();
        (tag.digits, tag.about) = (entry.digits().map(Into::into), writer.blocks(entry.prose.iter().copied())?.into());
        tag.values.sort();
        tags.tags.insert(entry.key.as_str().into(), tag);
    }
    add("content/tags.toml", to_toml(&tags, 2));
    let by_name = catalog.operands.values().into_group_map_by(|entry| entry.pages[0].name_and_digits().0);
    for (name, entries) in by_name {
        let mut file = DefinitionsFile::default();
        for entry in entries.into_iter().ordered_by_key(|entry| (&entry.facts.bits, &entry.key)) {
            let mut operand = entry.facts.clone();
            (operand.digits, operand.about) =
                (entry.digits().map(Into::into), writer.blocks(entry.prose.iter().copied())?.into());
            file.operands.insert(entry.key.as_str().into(), operand);
        }
        add(&format!("content/operands/{}.toml", slug(&name).replace('-', "_")), to_toml(&file, 2));
    }

    for (page, mut head) in release.targets.iter().zip(heads) {
        head.extends = page.core.as_ref().map(|core| release.target_name(core).into());
        head.former_names.extend((page.file_name != page.name).then(|| page.file_name.as_str().into()));
        head.anchors.push(slug(&page.title).into());
        head.digits = catalog.operands.values().flat_map(|entry| entry.other_digits(&page.file_name)).collect();
        head.digits.extend(catalog.tags.iter().flat_map(|entry| entry.other_digits(&page.file_name)));
        let lines = page.rows.iter().map(|row| catalog.line(row)).collect_vec();
        add(&format!("content/targets/{}.toml", slug(&page.name)), target_file(&head, &lines));
    }
    Ok(files)
}

impl<T> Entry<'_, T> {
    /// LLVM's digits, as most targets have them.
    fn digits(&self) -> Option<String> {
        let counts = self.pages.iter().filter_map(|page| page.name_and_digits().1).counts();
        counts.into_iter().max_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0))).map(|(digits, _)| digits)
    }

    /// Its key and its digits on one target, if they are not the usual ones.
    fn other_digits(&self, target: &str) -> Option<(Text, Text)> {
        let pages = self.pages.iter().filter(|page| page.target() == target);
        let on_target = pages.filter_map(|page| page.name_and_digits().1).collect_vec();
        let first = on_target.first().filter(|_| self.digits().is_some_and(|usual| !on_target.contains(&usual)))?;
        Some((self.key.as_str().into(), first.as_str().into()))
    }
}

/// What each label and document name becomes in a link.
fn links(release: &Release, catalog: &Catalog) -> HashMap<String, String> {
    let labels = catalog.sections.keys().map(|label| ((*label).to_owned(), format!("label:{label}")));
    let pages = SHARED_PAGES.iter().map(|(stem, key, _)| ((*stem).to_owned(), format!("page:{key}")));
    let targets = release.targets.iter().map(|target| {
        let page = with_target(&format!("{TARGET_PAGE}{{TARGET}}"), &target.file_name);
        (page, format!("target:{}", target.name))
    });
    let definitions = catalog.by_label.iter().map(|(label, &found)| {
        let scheme = if matches!(found, Found::Tag(_)) { "tag" } else { "operand" };
        ((*label).to_owned(), format!("{scheme}:{}", catalog.key(found)))
    });
    labels.chain(pages).chain(targets).chain(definitions).collect()
}

fn placements(catalog: &Catalog) -> HashMap<String, Vec<String>> {
    let kinds = catalog.kinds.iter().map(|(key, used)| (used.label.clone(), format!("kind={key}")));
    let modifiers = catalog.modifiers.iter().map(|(key, used)| (used.label.clone(), format!("modifier={key}")));
    kinds.chain(modifiers).into_group_map()
}
