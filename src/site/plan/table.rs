//! Admits each output under a path that every file system can hold beside the others.

use super::output::{Output, Outputs};
use crate::model::Reference;
use crate::project::load::ledger::Recorded;
use crate::text::problem::Problem;
use crate::text::site_path;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

/// The spelling of a file or folder, and the file that first had it.
struct Claim {
    spelling: String,
    owner: String,
}

pub struct Table<'a> {
    reference: &'a Reference,
    recorded: &'a Recorded,
    pub outputs: Outputs,
    pub problems: Vec<Problem>,
    /// By lower case, since Windows and macOS ignore case.
    by_case: FxHashMap<String, Claim>,
    /// By `decomposed`, since macOS ignores how an accent is encoded. It holds no ASCII names.
    by_form: FxHashMap<String, Claim>,
}

/// The path, and then each folder on the way up.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.rmatch_indices('/').map(|(slash, _)| &path[..slash]))
}

fn decomposed(part: &str) -> Option<String> {
    (!part.is_ascii()).then(|| part.nfd().collect::<String>().to_lowercase())
}

fn published(problem: Problem) -> Problem {
    Problem { is_warning: true, ..problem }
        .advise("the site cannot be built or served on Windows while it has this URL")
}

impl<'a> Table<'a> {
    pub fn new(reference: &'a Reference, recorded: &'a Recorded) -> Self {
        let (by_case, by_form) = Default::default();
        Self { reference, recorded, outputs: Outputs::new(), problems: Vec::new(), by_case, by_form }
    }

    pub fn add(&mut self, path: String, output: Output) {
        let found = self.name_problem(&path, &output).into_iter().chain(self.collision_problem(&path, &output));
        for problem in found {
            let is_refused = !problem.is_warning;
            self.problems.push(problem);
            if is_refused {
                return;
            }
        }
        for part in parts(&path) {
            let key = part.to_lowercase();
            if self.by_case.contains_key(&key) {
                break;
            }
            let claim = || Claim { spelling: part.to_owned(), owner: path.clone() };
            self.by_case.insert(key, claim());
            if let Some(key) = decomposed(part) {
                self.by_form.entry(key).or_insert_with(claim);
            }
        }
        self.outputs.insert(path, output);
    }

    fn name_problem(&self, path: &str, output: &Output) -> Option<Problem> {
        let problem = |fault: &str| Problem::new(output.origin(self.reference).1, format!("`{path}` {fault}"));
        if let Some(fault) = site_path::fault(path) {
            return Some(problem(fault));
        }
        let fault = site_path::windows_fault(path)?;
        let help = match output {
            // The ledger never has this path. The target's JSON has the same name, and answers for both.
            Output::CompareData(_) | Output::WaitData(_) => return None,
            // A URL that is published is nobody's to choose.
            _ if self.recorded.contains_key(path) => return Some(published(problem(fault))),
            Output::Redirect(redirect) if redirect.span.is_some() => return Some(published(problem(fault))),
            Output::Asset(_) | Output::ApiTarget(_) | Output::WaitStates(_) => "rename it",
            Output::Page(_) => "give the page another `path`",
            _ => "change its pattern under [urls] in content/site.toml",
        };
        Some(problem(fault).advise(help))
    }

    fn collision_problem(&self, path: &str, output: &Output) -> Option<Problem> {
        let (other_path, fault) = self.collision(path)?;
        let (this, span) = output.origin(self.reference);
        let (other, other_span) = self.outputs[other_path].origin(self.reference);
        let problem = match (output, other_path == path) {
            (Output::Subject(..), true) => Problem::new(span, format!("{this} and {other} both want the page {path}"))
                .advise("give the newer one other `digits`, or another key; to share the page, give both the same facts and prose"),
            (_, true) => Problem::new(span, format!("{this} and {other} both want {path}")),
            (_, false) => Problem::new(span, format!("{path} ({this}) and {other_path} ({other}) {fault}")),
        };
        Some(problem.related(other_span, "the other one"))
    }

    /// The file that keeps this path out of the table, and what is wrong with the two.
    pub fn collision(&self, path: &str) -> Option<(&str, &'static str)> {
        for part in parts(path) {
            if let Some(Claim { spelling, owner }) = self.by_case.get(&part.to_lowercase()) {
                return if spelling != part {
                    Some((owner, "differ only by letter case"))
                } else if part == path || spelling == owner {
                    Some((owner, "need a file and a folder of one name"))
                } else {
                    None
                };
            }
            if let Some(Claim { owner, .. }) = decomposed(part).and_then(|key| self.by_form.get(&key))
                && !(self.recorded.contains_key(path) && self.recorded.contains_key(owner))
            {
                return Some((owner, "are one name to macOS: they differ in Unicode normalisation (NFC and NFD)"));
            }
        }
        None
    }
}
