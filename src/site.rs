//! Runs the stages in order, for the commands to use.

use crate::check::report::Report as LinkReport;
use crate::check::{Blame, Checker, Options};
use crate::load::record::RecordFile;
use crate::load::{self, Content, Files};
use crate::model::{Record, Reference};
use crate::plan::{self, Output, Plan};
use crate::problem::{Problem, Report};
use crate::render::{Rendered, Renderer};
use crate::resolve;
use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use url::Url;

/// A project that loaded and resolved without a problem.
#[derive(Debug)]
pub struct Resolved {
    pub content: Content,
    pub reference: Reference,
    pub record_file: RecordFile,
    pub warnings: Vec<Problem>,
}

/// A project with every output planned.
#[derive(Debug)]
pub struct Site {
    pub content: Content,
    pub reference: Reference,
    pub record: Record,
    pub plan: Plan,
    pub warnings: Vec<Problem>,
}

pub struct Built<T> {
    /// What became of each file.
    pub files: Vec<T>,
    pub links: LinkReport,
}

/// Fails if any is an error.
fn warnings_among(problems: Vec<Problem>, content: &Content) -> Result<Vec<Problem>, Report> {
    let (warnings, errors) = problems.into_iter().partition(|problem| problem.is_warning);
    Report::unless_empty(errors, &content.sources).map(|()| warnings)
}

impl Resolved {
    pub fn new(files: Files) -> Result<Self, Report> {
        Self::reporting_only(files, |_| true)
    }

    /// An earlier revision, whose mistakes are past mending. Only those that garble its facts count.
    pub fn earlier(mut files: Files) -> Result<Self, Report> {
        files.retain(|name, _| !name.starts_with(load::files::THEME));
        Self::reporting_only(files, |problem| !problem.spares_facts)
    }

    fn reporting_only(files: Files, matters: fn(&Problem) -> bool) -> Result<Self, Report> {
        let mut problems = Vec::new();
        let content = load::load(files, &mut problems);
        let (reference, record_file) =
            rayon::join(|| resolve::resolve(&content, &mut problems), || RecordFile::of(&content));
        problems.retain(matters);
        let warnings = warnings_among(problems, &content)?;
        Ok(Self { content, reference, record_file, warnings })
    }

    pub fn record(&self) -> Result<Record, Report> {
        let file = &self.record_file;
        Report::unless_empty(file.damage(&self.content).into_iter().collect(), &self.content.sources)?;
        Ok(resolve::record::read(&self.reference, file))
    }

    pub fn plan(mut self, base_url: Option<Url>) -> Result<Site, Report> {
        let mut record = self.record()?;
        resolve::publish::keep_published(&mut self.reference, &mut record);
        let mut problems = self.warnings.clone();
        let plan = plan::plan(&self.content, &self.reference, base_url, &mut problems);
        let warnings = warnings_among(problems, &self.content)?;
        Ok(Site { record, content: self.content, reference: self.reference, plan, warnings })
    }
}

impl Site {
    pub fn new(files: Files, base_url: Option<Url>) -> Result<Self, Report> {
        Resolved::new(files)?.plan(base_url)
    }

    pub fn warnings(&self) -> Option<Report> {
        Report::unless_empty(self.warnings.clone(), &self.content.sources).err()
    }

    pub fn report(&self, problem: Problem) -> Report {
        Report::new(vec![problem], &self.content.sources)
    }

    pub fn renderer(&self) -> Result<Renderer<'_>, Report> {
        Renderer::new(&self.content, &self.reference, &self.record, &self.plan).map_err(|problem| self.report(*problem))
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
        Ok(self.build(options, |_, _| Ok(()))?.links)
    }

    /// Renders every output and checks its links. `take` gets each path with its bytes, which are then dropped.
    pub fn build<T: Send>(
        &self,
        options: &Options,
        take: impl Fn(&str, &[u8]) -> Result<T> + Sync,
    ) -> Result<Built<T>> {
        let renderer = self.renderer()?;
        let (paths, outputs): (Vec<&str>, Vec<&Output>) =
            self.plan.outputs.iter().map(|(path, output)| (path.as_str(), output)).unzip();
        let checker = Checker::new(&paths, options);
        let render = |index: usize| renderer.render(paths[index], outputs[index]);
        // A few pages take far longer than the rest, so work is handed out in small pieces.
        let done = (0..paths.len()).into_par_iter().with_max_len(1).map(|index| {
            let bytes = render(index)?;
            Ok((checker.read(index, &bytes), take(paths[index], &bytes)))
        });
        let done: Vec<Rendered<_>> = done.collect();
        let (pages, files): (Vec<_>, Vec<_>) =
            done.into_iter().try_collect().map_err(|problem| self.report(*problem))?;
        let files = files.into_iter().try_collect()?;
        let findings = checker.findings(&pages, |file| Ok(render(file).map_err(|problem| self.report(*problem))?))?;
        let blame = Blame::new(&self.content, &self.reference, &findings);
        let links =
            LinkReport::new(findings, pages.iter().flatten().count(), |page| Ok(blame.on(paths[page], outputs[page])))?;
        Ok(Built { files, links })
    }
}
