//! Plans a resolved project as a site, renders it and checks its links.

mod blame;
pub mod plan;
pub mod render;
pub mod serve;

use crate::links::report::Report as LinkReport;
use crate::links::{Checker, Options};
use crate::model::{Record, Reference};
use crate::project::load::{Content, Files};
use crate::project::{Resolved, resolve, warnings_among};
use crate::text::order::Order;
use crate::text::problem::{Problem, Report};
use anyhow::{Result, ensure};
use blame::Blame;
use itertools::Itertools;
use plan::{Output, Plan};
use rayon::prelude::*;
use render::{ParsedTheme, Rendered, Renderer};
use std::sync::atomic::{AtomicBool, Ordering};
use url::Url;

/// A project with every output planned.
#[derive(Debug)]
pub struct Site {
    pub content: Content,
    pub reference: Reference,
    pub record: Record,
    pub plan: Plan,
    pub warnings: Vec<Problem>,
    /// A fault in it does not stop a command that renders nothing.
    theme: Rendered<ParsedTheme>,
}

pub struct Built<T> {
    /// What became of each file.
    pub files: Vec<T>,
    pub links: LinkReport,
}

/// Outputs that share many parts. The parts of one batch are freed before the next starts.
#[derive(Clone, Copy, PartialEq)]
enum Batch {
    Comparisons,
    Targets,
    Rest,
}

impl Batch {
    fn of(output: &Output) -> Self {
        match output {
            Output::Changes(..) | Output::CompareData(_) | Output::CompareShared => Self::Comparisons,
            Output::Target(_) | Output::Subject(..) | Output::ApiTarget(_) => Self::Targets,
            _ => Self::Rest,
        }
    }
}

impl Site {
    pub fn new(files: Files, base_url: Option<Url>) -> Result<Self, Report> {
        Self::plan(Resolved::new(files)?, base_url)
    }

    pub fn plan(resolved: Resolved, base_url: Option<Url>) -> Result<Self, Report> {
        let mut record = resolved.record()?;
        let Resolved { mut content, mut reference, warnings: mut problems, .. } = resolved;
        resolve::publish::keep_published(&mut reference, &mut record);
        let (plan, theme) = rayon::join(
            || plan::plan(&content, &reference, base_url, &mut problems),
            || ParsedTheme::new(&content, reference.settings.dialect),
        );
        // The reference has all that they say by now.
        (content.definitions, content.targets) = Default::default();
        let warnings = warnings_among(problems, &content)?;
        Ok(Self { content, reference, record, plan, warnings, theme })
    }

    pub fn warnings(&self) -> Option<Report> {
        Report::unless_empty(self.warnings.clone(), &self.content.sources).err()
    }

    pub fn report(&self, problem: Problem) -> Report {
        Report::new(vec![problem], &self.content.sources)
    }

    pub fn renderer(&self) -> Result<Renderer<'_>, Report> {
        let theme = self.theme.as_ref().map_err(|problem| self.report(Problem::clone(problem)))?;
        Ok(Renderer::new(&self.content, &self.reference, &self.record, &self.plan, theme))
    }

    /// One output alone, with no check of its links.
    pub fn render(&self, path: &str, output: &Output) -> Result<Vec<u8>, Report> {
        match output {
            Output::Asset(name) => Ok(self.content.theme.assets[name].clone()),
            _ => self.renderer()?.render(path, output).map_err(|problem| self.report(*problem)),
        }
    }

    /// How the project's settings say that its links are checked.
    pub fn check_options(&self) -> Options {
        let settings = &self.reference.settings;
        Options {
            base_url: self.plan.base_url.clone(),
            external: false,
            clean_urls: settings.clean_urls,
            exclude: settings.excluded_links.clone(),
        }
    }

    /// Renders every output and checks its links, but keeps no file.
    pub fn check(&self, options: &Options) -> Result<LinkReport> {
        self.check_unless(options, &AtomicBool::new(false))
    }

    /// The same, but it fails soon after another thread sets `stop`.
    pub fn check_unless(&self, options: &Options, stop: &AtomicBool) -> Result<LinkReport> {
        Ok(self.build_unless(options, |_, _| Ok(()), stop)?.links)
    }

    /// Renders every output and checks its links. `take` gets each path with its bytes, which are then dropped.
    pub fn build<T: Send>(
        &self,
        options: &Options,
        take: impl Fn(&str, &[u8]) -> Result<T> + Sync,
    ) -> Result<Built<T>> {
        self.build_unless(options, take, &AtomicBool::new(false))
    }

    fn build_unless<T: Send>(
        &self,
        options: &Options,
        take: impl Fn(&str, &[u8]) -> Result<T> + Sync,
        stop: &AtomicBool,
    ) -> Result<Built<T>> {
        let (paths, outputs): (Vec<&str>, Vec<&Output>) =
            self.plan.outputs.iter().map(|(path, output)| (path.as_str(), output)).unzip();
        let checker = Checker::new(&paths, options);
        let mut done: Vec<(usize, Rendered<_>)> = Vec::with_capacity(paths.len());
        let mut renderer = self.renderer()?;
        for batch in [Batch::Comparisons, Batch::Targets, Batch::Rest] {
            renderer.forget_parts();
            let make = |index: usize| {
                let bytes = renderer.render(paths[index], outputs[index])?;
                Ok((checker.read(index, &bytes), take(paths[index], &bytes)))
            };
            let mut indexes = outputs.iter().positions(|output| Batch::of(output) == batch).collect_vec();
            // The data for comparisons all waits for one list of versions, so other threads start on pages.
            indexes.order_by_key(|&index| matches!(outputs[index], Output::Changes(..)));
            // A few pages take far longer than the rest, so work is handed out in small pieces.
            let indexes = indexes.into_par_iter().with_max_len(1).filter(|_| !stop.load(Ordering::Relaxed));
            done.par_extend(indexes.map(|index| (index, make(index))));
            ensure!(!stop.load(Ordering::Relaxed), "the build was stopped");
        }
        done.order_by_key(|(index, _)| *index);
        let (pages, files): (Vec<_>, Vec<_>) =
            done.into_iter().map(|(_, made)| made).try_collect().map_err(|problem| self.report(*problem))?;
        let files = files.into_iter().try_collect()?;
        let findings = checker.findings(&pages, |file| {
            Ok(renderer.render(paths[file], outputs[file]).map_err(|problem| self.report(*problem))?)
        })?;
        let blame = Blame::new(&self.content, &self.reference, &findings);
        let links =
            LinkReport::new(findings, pages.iter().flatten().count(), |page| Ok(blame.on(paths[page], outputs[page])))?;
        Ok(Built { files, links })
    }
}
