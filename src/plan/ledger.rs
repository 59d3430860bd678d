//! `urls.lock`: every URL ever published, none of which may stop resolving.

use super::{HOME, Output, Plan, api_path, changes_path, redirect_rules, redirects, target_path, with_target};
use crate::load::{Content, Span};
use crate::model::Reference;
use crate::problem::{Problem, count};
use crate::site_path;
use itertools::Itertools;
use std::borrow::Cow;
use std::collections::BTreeSet;

pub fn recorded(content: &Content) -> impl Iterator<Item = (Cow<'_, str>, Span)> {
    content.ledger.into_iter().flat_map(|file| {
        let lines = content.sources.text(file).split_inclusive('\n').scan(0, move |end, line| {
            *end += line.len();
            Some((line.trim(), file.span(*end - line.len()..*end)))
        });
        lines
            .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
            .map(|(line, span)| (site_path::decode(line), span))
    })
}

fn published(plan: &Plan) -> impl Iterator<Item = &str> {
    plan.outputs.iter().filter(|(_, output)| output.is_published()).map(|(path, _)| path.as_str())
}

/// Today's URLs that are not in the ledger.
pub fn unrecorded<'a>(content: &Content, plan: &'a Plan) -> Vec<&'a str> {
    let recorded: rustc_hash::FxHashSet<Cow<str>> = recorded(content).map(|(path, _)| path).collect();
    published(plan).filter(|path| !recorded.contains(*path)).collect()
}

/// The ledger with today's URLs added.
pub fn updated(content: &Content, plan: &Plan) -> String {
    let all: BTreeSet<Cow<str>> =
        recorded(content).map(|(path, _)| path).chain(published(plan).map(Cow::from)).collect();
    all.iter().map(|path| site_path::encode(path) + "\n").sorted().collect()
}

/// Reports the recorded URLs that no longer resolve, with the lines that would bring them back.
/// `problems` are those of the plan.
pub fn check(content: &Content, reference: &Reference, plan: &Plan, problems: &mut Vec<Problem>) {
    // What another fault keeps out of the plan would count as lost too.
    if !problems.iter().all(redirects::is_dead_end) {
        return;
    }
    let mut gone = recorded(content).filter(|(path, _)| !plan.outputs.contains_key(path.as_ref())).collect_vec();
    if !problems.is_empty() {
        let has_line = redirect_rules::has_line(content);
        gone.retain(|(path, _)| !has_line(path));
        // Redirects to a page that is gone work again once it has a line of its own.
        problems.retain(|_| gone.is_empty());
    }
    let mut lost = Vec::new();
    for (path, span) in gone {
        let is_conflict = ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| path.starts_with(mark));
        match site_path::fault(&path).or(is_conflict.then_some("is left from a merge conflict")) {
            Some(fault) => problems.push(
                Problem::new(span, format!("`{path}` {fault}")).advise("each line is a path from the site's root"),
            ),
            None => lost.push((path, span)),
        }
    }
    let Some((_, first)) = lost.first() else { return };
    let renames = renames(reference);
    let lines = lost.iter().map(|(path, _)| {
        let (from, to) = heir(reference, plan, &renames, path);
        format!("{} = {}", toml::Value::from(from), toml::Value::from(to))
    });
    let help = format!(
        "add these lines under [redirects] in redirects.toml, and check where they lead:\n{}",
        lines.unique().join("\n")
    );
    problems
        .push(Problem::new(*first, format!("{} would stop resolving", count(lost.len(), "published URL"))).help(help));
}

/// For each former name of a target, its paths then and now.
fn renames(reference: &Reference) -> Vec<(String, String)> {
    let settings = &reference.settings;
    let pattern = settings.operand_url.replace("{name}", "*").replace("{digits}", "*");
    // One `*` stands for the name, the digits and what lies between them.
    let parts: Vec<&str> = pattern.split('*').collect();
    let operands = format!("{}*{}", parts[0], parts[parts.len() - 1]);
    let pairs =
        reference.targets.iter().flat_map(|target| target.former_names.iter().map(|former| (former, &target.name)));
    let paths = |name: &str| {
        let own = [with_target(&settings.target_url, name), api_path(name), with_target(&operands, name)];
        own.into_iter().chain([changes_path(name, "*"), changes_path("*", name)])
    };
    pairs.flat_map(|(former, name)| paths(former).zip(paths(name))).collect()
}

/// A line of `redirects.toml` for a lost URL: to the same page under the target's new name, else
/// to the page with the most similar name.
fn heir(reference: &Reference, plan: &Plan, renames: &[(String, String)], lost: &str) -> (String, String) {
    let renamed = renames.iter().find(|(old, new)| match old.split_once('*') {
        Some((before, after)) => {
            let middle = lost.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
            middle.is_some_and(|middle| plan.outputs.contains_key(&new.replace('*', middle)))
        }
        None => old == lost,
    });
    if let Some(line) = renamed {
        return line.clone();
    }
    let is_like = |path: &str, output: &Output| {
        output.is_published()
            && !matches!(output, Output::Redirect(_))
            && site_path::is_html(path) == site_path::is_html(lost)
    };
    let family = lost.rfind('_').map_or(lost, |end| &lost[..=end]);
    let kin = plan.outputs.range(family.to_owned()..).take_while(|(path, _)| path.starts_with(family));
    let kin = kin.filter(|(path, output)| is_like(path, output)).map(|(path, _)| path.clone());
    let owner =
        || reference.target_ids().find(|&id| site_path::stem(lost).split('_').any(|word| word == reference[id].name));
    let fallback = || match (site_path::is_html(lost), owner()) {
        (true, Some(target)) => target_path(reference, target),
        (true, None) => HOME.to_owned(),
        (false, _) => super::API_INDEX.to_owned(),
    };
    (lost.to_owned(), kin.min_by_key(|path| strsim::levenshtein(path, lost)).unwrap_or_else(fallback))
}
