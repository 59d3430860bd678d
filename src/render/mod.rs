//! Stage 4: turns each output of the plan into bytes. Any one can be rendered alone, and on any
//! thread.

pub mod api;
mod api_definitions;
mod availability;
mod compare;
mod definitions;
mod description;
mod directives;
mod edit;
mod highlight;
mod home;
mod hosting;
mod instruction;
mod instruction_index;
mod inventory;
mod markdown;
mod memo;
mod page;
mod porting;
mod rules;
mod search;
mod server_rules;
mod subject;
mod target;

use crate::diff::Side;
use crate::load::Content;
use crate::model::{LayoutId, PortingId, Record, Reference, RuleId, Subject, TargetId};
use crate::plan::{Destination, Output, Plan};
use crate::problem::Problem;
use highlight::Highlighter;
use memo::Memo;
use page::Canvas;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use tera::{Tera, Value};

pub use server_rules::server_warnings;

pub type Rendered<T> = Result<T, Box<Problem>>;

pub struct Renderer<'a> {
    content: &'a Content,
    reference: &'a Reference,
    record: &'a Record,
    plan: &'a Plan,
    tera: Tera,
    highlighter: Highlighter,
    /// For each page, the paths that redirect to it.
    earlier_paths: FxHashMap<&'a str, Vec<&'a str>>,
    /// The targets that have each operand and tag, in order.
    users: FxHashMap<Subject, Vec<TargetId>>,
    /// The menu and the footer, by folder.
    frames: Memo<String, Value>,
    uses: Memo<TargetId, subject::Uses>,
    /// By target.
    sides: Vec<OnceLock<Side<'a>>>,
    /// HTML for instructions' pages, by target and the address of the shape.
    syntaxes: Memo<(TargetId, usize), String>,
    layouts: Memo<LayoutId, String>,
    rule_sentences: Memo<RuleId, String>,
    /// With and without the example.
    porting_notes: Memo<(PortingId, bool), String>,
    operand_rules: Memo<TargetId, rules::OperandRules>,
}

impl<'a> Renderer<'a> {
    pub fn new(content: &'a Content, reference: &'a Reference, record: &'a Record, plan: &'a Plan) -> Rendered<Self> {
        let mut tera = Tera::new();
        // The line end at the end of a file is no part of a fragment.
        let templates =
            content.theme.templates.iter().map(|(name, &file)| (name, content.sources.text(file).trim_end()));
        tera.add_raw_templates(templates).map_err(template_problem)?;
        let mut earlier_paths: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for (from, redirect) in plan.redirects() {
            if let Destination::Site { path, fragment: None } = &redirect.to {
                earlier_paths.entry(path).or_default().push(from);
            }
        }
        let mut users: FxHashMap<Subject, Vec<TargetId>> = FxHashMap::default();
        for id in reference.target_ids() {
            reference[id].subjects.iter().for_each(|&subject| users.entry(subject).or_default().push(id));
        }
        let highlighter = Highlighter::new(content)?;
        Ok(Self {
            content,
            reference,
            record,
            plan,
            tera,
            highlighter,
            earlier_paths,
            users,
            frames: Memo::default(),
            uses: Memo::default(),
            sides: reference.target_ids().map(|_| OnceLock::new()).collect(),
            syntaxes: Memo::default(),
            layouts: Memo::default(),
            rule_sentences: Memo::default(),
            porting_notes: Memo::default(),
            operand_rules: Memo::default(),
        })
    }

    fn side(&self, target: TargetId) -> &Side<'a> {
        self.sides[target.0].get_or_init(|| Side::new(self.reference, target))
    }

    pub fn render(&self, path: &str, output: &Output) -> Rendered<Vec<u8>> {
        let ids = page::TakenIds::default();
        let canvas = Canvas::new(self, path, output, &ids);
        let text = match output {
            Output::Home => home::render(&canvas),
            Output::Page(page) => markdown::render_page(&canvas, *page),
            Output::Definitions => definitions::render(&canvas),
            Output::Directives => directives::render(&canvas),
            Output::Instructions => instruction_index::render(&canvas),
            Output::Target(id) => target::render(&canvas, *id),
            Output::Subject(target, subject) => subject::render(&canvas, *target, *subject),
            Output::Instruction(name) => instruction::render(&canvas, name),
            Output::Changes(old, new) => compare::changes(&canvas, *old, *new),
            Output::Compare => compare::chooser(&canvas),
            Output::CompareData(id) => Ok(compare::data(&canvas, *id)),
            Output::CompareShared => Ok(compare::shared_data(&canvas)),
            Output::SearchIndex => Ok(search::index(&canvas)),
            Output::TargetNames => Ok(search::target_names(self.reference)),
            Output::ApiIndex => Ok(api::index(self.reference)),
            Output::ApiTarget(id) => Ok(api::target(self.reference, self.record, *id)),
            Output::Inventory => return Ok(inventory::render(self)),
            Output::Asset(name) => return Ok(self.content.theme.assets[name].clone()),
            Output::File(name) => return Ok(self.content.other_files[name].bytes.clone()),
            Output::Redirect(redirect) => match &redirect.to {
                // No program that reads a data file would follow a redirect page.
                Destination::Site { path: to, .. } if !crate::site_path::is_html(path) => {
                    return self.render(to, &self.plan.outputs[to]);
                }
                _ => hosting::redirect_page(&canvas, redirect),
            },
            Output::Sitemap => hosting::sitemap(&canvas),
            Output::NotFound => canvas.page_from("404.html", "Page not found", tera::Context::new()),
            Output::ServerRedirects(server) => Ok(server_rules::server_file(self.plan, *server)),
        };
        text.map(String::into_bytes)
    }
}

/// The template that makes the body of a page.
pub fn template_of(output: &Output) -> &'static str {
    match output {
        Output::Home => "home.html",
        Output::Page(_) => "page.html",
        Output::Definitions => "definitions.html",
        Output::Directives => "directives.html",
        Output::Instructions => "instructions.html",
        Output::Target(_) => "target.html",
        Output::Subject(..) => "operand.html",
        Output::Instruction(_) => "instruction.html",
        Output::Changes(..) => "changes.html",
        Output::Compare => "compare.html",
        Output::Redirect(_) => "redirect.html",
        Output::NotFound => "404.html",
        _ => "base.html",
    }
}

fn template_problem(error: tera::Error) -> Box<Problem> {
    let text = format!("{:#}", anyhow::Error::from(error));
    Problem::new(None, "a template in themes/default/templates/ is faulty")
        .help(text.trim_start_matches("error: ").to_owned())
        .into()
}
