//! Resolves `content/site.toml`.

use super::names::Scope;
use crate::load::format::{self, FORMAT, SiteFile, Text};
use crate::model::{Server, Settings, TargetId};
use crate::problem::Problem;
use itertools::Itertools;

pub fn resolve(scope: &Scope, site: &SiteFile) -> Settings {
    if site.format.as_ref().is_none_or(|format| **format == 0) {
        let problem = Problem::new(scope.names.sources().whole(scope.file), "the settings name no format version");
        scope.names.report(problem.help(format!("start the file with `format = {FORMAT}`")));
    }
    let servers = site.server_redirects.iter().unique().map(|server| match server {
        format::Server::Nginx => Server::Nginx,
        format::Server::Netlify => Server::Netlify,
        format::Server::Cloudflare => Server::Cloudflare,
    });
    let servers = servers.collect_vec();
    if [Server::Netlify, Server::Cloudflare].iter().all(|server| servers.contains(server)) {
        let sources = scope.names.sources();
        let span = sources.narrow(sources.whole(scope.file), "server_redirects");
        scope.names.report(Problem::new(span, "Netlify and Cloudflare both read `_redirects`").advise("keep one"));
    }
    let target = |name| scope.find(&scope.names.targets, name).map(TargetId);
    let suffixes = site.suffixes.iter().map(|suffix| scope.name(suffix).to_lowercase());
    let urls = &site.urls;
    Settings {
        title: if site.title.is_empty() { "ISA reference".to_owned() } else { site.title.clone() },
        about: scope.prose(&site.about),
        about_instructions: scope.prose(&site.about_instructions),
        footer: scope.prose(&site.footer),
        unit: site.unit.clone().unwrap_or_else(|| "word".to_owned()),
        unit_bits: site.unit_bits.as_ref().map_or(32, |bits| scope.bits(bits)),
        suffixes: suffixes.sorted_by_key(|suffix| std::cmp::Reverse(suffix.len())).collect(),
        comparisons: site.compare.iter().filter_map(|[old, new]| target(old).zip(target(new))).collect(),
        excluded_links: site.check.exclude.clone(),
        // For Cloudflare, the canonical links have no `.html`.
        clean_urls: site.check.clean_urls || servers.contains(&Server::Cloudflare),
        servers,
        triple: site.triple.clone(),
        target_url: url(scope, &urls.target, "{target}.html", &["{target}"]),
        operand_url: url(
            scope,
            &urls.operand,
            "operands/{target}_{name}_{digits}.html",
            &["{target}", "{name}", "{digits}"],
        ),
        instruction_url: url(scope, &urls.instruction, "instructions/{mnemonic}.html", &["{mnemonic}"]),
        label: urls.label.as_ref().map_or("operand_{file}".to_owned(), |label| pattern(scope, label, &["{file}"])),
    }
}

fn url(scope: &Scope, written: &Option<Text>, default: &str, placeholders: &[&str]) -> String {
    let Some(written) = written else { return default.to_owned() };
    if let Some(fault) = crate::site_path::page_fault(written) {
        scope.fault(written, format!("`{}` {fault}", **written), &format!("the default is \"{default}\""));
    }
    pattern(scope, written, placeholders)
}

fn pattern(scope: &Scope, written: &Text, placeholders: &[&str]) -> String {
    let plain = written.replace("{TARGET}", "{target}");
    let rest = placeholders.iter().fold(plain.clone(), |rest, placeholder| rest.replace(placeholder, ""));
    if rest.contains(['{', '}']) || !placeholders.iter().all(|placeholder| plain.contains(placeholder)) {
        let help = format!("it needs {}, and nothing else in braces", placeholders.join(", "));
        scope.fault(written, format!("`{}` has the wrong placeholders", **written), &help);
    }
    written.to_string()
}
