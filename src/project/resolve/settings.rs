//! Resolves `content/site.toml`.

use super::names::Names;
use super::scope::Scope;
use crate::model::{Prose, Server, Settings, TargetId, Version};
use crate::project::load::format::{FORMAT, SiteFile, Text, UrlPatterns};
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use itertools::Itertools;
use std::collections::BTreeMap;

/// A setting as the project gives it or, if it does not, as its nearest base does.
pub fn nearest<'a, T>(names: &'a Names, setting: impl Fn(&'a SiteFile) -> Option<T>) -> Option<(Scope<'a>, T)> {
    names.content.settings.iter().find_map(|site| Some((names.scope(site.file), setting(&site.value)?)))
}

/// As `nearest`, but a blank text takes back what a base says, and leaves the default.
pub fn nearest_text<'a>(
    names: &'a Names,
    setting: impl Fn(&'a SiteFile) -> Option<&'a Text>,
) -> Option<(Scope<'a>, &'a Text)> {
    nearest(names, setting).filter(|(_, text)| !text.trim().is_empty())
}

pub fn resolve(names: &Names) -> Settings {
    let lacks_format = |site: &SiteFile| site.format.as_ref().is_none_or(|format| **format == 0);
    for site in names.content.settings.iter().filter(|site| lacks_format(&site.value)) {
        let problem = Problem::new(names.sources().whole(site.file), "the settings name no format version");
        names.report(problem.help(format!("start the file with `format = {FORMAT}`")));
    }
    let text = |setting: fn(&SiteFile) -> Option<&Text>| nearest_text(names, setting).map(|(_, text)| text.to_string());
    let prose = |setting: fn(&SiteFile) -> &Text| {
        nearest_text(names, |site| setting(site).if_written())
            .map_or(Prose::default(), |(scope, text)| scope.prose(text))
    };
    let url = |setting: fn(&UrlPatterns) -> &Option<Text>, default: &str, placeholders: &[&str]| {
        nearest_text(names, |site| setting(&site.urls).as_ref())
            .map_or(default.to_owned(), |(scope, written)| url(&scope, written, default, placeholders))
    };
    let suffixes = nearest(names, |site| site.suffixes.as_ref()).map(|(scope, written)| scope.name_all(written));
    let suffixes = suffixes.iter().flatten().map(|suffix| suffix.to_lowercase());
    let comparisons = nearest(names, |site| site.compare.as_ref()).map(|(scope, pairs)| {
        let target = |name| scope.find(&names.targets, name).map(TargetId);
        pairs.iter().filter_map(|[old, new]| target(old).zip(target(new))).collect()
    });
    let links = nearest(names, |site| site.links.as_ref())
        .map(|(scope, links)| links.iter().map(|(text, url)| (text.to_string(), scope.web_url(url))).collect());
    let (servers, label) = (servers(names), nearest_text(names, |site| site.urls.label.as_ref()));
    let operand_url =
        url(|urls| &urls.operand, "operands/{target}_{name}_{digits}.html", &["{target}", "{name}", "{digits}"]);
    Settings {
        title: text(|site| site.title.if_written()).unwrap_or_else(|| "ISA reference".to_owned()),
        about: prose(|site| &site.about),
        about_instructions: prose(|site| &site.about_instructions),
        footer: prose(|site| &site.footer),
        links: links.unwrap_or_default(),
        edit_url: edit_url(names),
        published: published(names),
        unit: text(|site| site.unit.as_ref()).unwrap_or_else(|| "word".to_owned()),
        unit_bits: nearest(names, |site| site.unit_bits.as_ref()).map_or(32, |(scope, bits)| scope.bits(bits)),
        suffixes: suffixes.ordered_by_key(|suffix| std::cmp::Reverse(suffix.len())).collect(),
        default_suffix: text(|site| site.default_suffix.as_ref()).unwrap_or_default().to_lowercase(),
        comparisons: comparisons.unwrap_or_default(),
        excluded_links: excluded_links(names),
        // For Cloudflare, the canonical links have no `.html`.
        clean_urls: nearest(names, |site| site.check.clean_urls).is_some_and(|(_, is_on)| is_on)
            || servers.contains(&Server::Cloudflare),
        servers,
        triple: text(|site| site.triple.as_ref()),
        dialect: nearest(names, |site| site.dialect).map(|(_, dialect)| dialect).unwrap_or_default(),
        is_partial: nearest(names, |site| site.partial).is_some_and(|(_, is_partial)| is_partial),
        versions: versions(names),
        example_program: example_program(names),
        target_url: url(|urls| &urls.target, "{target}.html", &["{target}"]),
        operand_url,
        instruction_url: url(|urls| &urls.instruction, "instructions/{mnemonic}.html", &["{mnemonic}"]),
        label: label.map_or("operand_{file}".to_owned(), |(scope, label)| pattern(&scope, label, &["{file}"])),
    }
}

/// Those of the bases count too.
fn versions(names: &Names) -> BTreeMap<Version, String> {
    let listed =
        names.content.settings.iter().rev().flat_map(|site| site.value.versions.iter().map(|entry| (site.file, entry)));
    let versions = listed.filter_map(|(file, (key, release))| {
        let version = Version::parse(key.trim());
        if version.is_none() {
            names.scope(file).fault(
                key,
                format!("`{}` is not a version", **key),
                "write it as in \"8.6\", with the quotes",
            );
        }
        Some((version?, release.clone()))
    });
    versions.collect()
}

fn example_program(names: &Names) -> [String; 2] {
    let Some((scope, text)) = nearest_text(names, |site| site.example_program.as_ref()) else {
        return Default::default();
    };
    let parts = text.split_once("{lines}");
    if parts.is_none() {
        scope.fault(text, "this program has no place for an example", "put `{lines}` in it");
    }
    <[&str; 2]>::from(parts.unwrap_or_default()).map(str::to_owned)
}

/// A list adds to those of the bases, and an empty one takes them back.
fn excluded_links(names: &Names) -> Vec<String> {
    let lists = names.content.settings.iter().filter_map(|site| site.value.check.exclude.as_ref());
    lists.take_while(|list| !list.is_empty()).flatten().cloned().collect()
}

fn servers(names: &Names) -> Vec<Server> {
    let Some((scope, written)) = nearest(names, |site| site.server_redirects.as_ref()) else { return Vec::new() };
    let servers = written.iter().copied().unique().collect_vec();
    if [Server::Netlify, Server::Cloudflare].iter().all(|server| servers.contains(server)) {
        let span = names.sources().narrow(names.sources().whole(scope.file), "server_redirects");
        names.fault(span, "Netlify and Cloudflare both read `_redirects`", "keep one");
    }
    servers
}

/// A base's would lead to the wrong repository, so only the project's own counts.
fn edit_url(names: &Names) -> Option<String> {
    let site = names.content.settings.first()?;
    let (scope, url) = (names.scope(site.file), site.value.edit_url.as_ref().filter(|url| !url.trim().is_empty())?);
    if !scope.web_url(url).is_empty() && !url.contains("{file}") {
        let help = "put `{file}` in it, and `{line}` if the host takes one";
        scope.fault(url, "this URL has no place for the file", help);
    }
    Some(url.trim().to_owned())
}

fn published(names: &Names) -> Option<Vec<TargetId>> {
    let (scope, targets) = nearest(names, |site| site.targets.as_ref())?;
    if targets.is_empty() {
        let span = names.sources().narrow(names.sources().whole(scope.file), "targets");
        names.fault(span, "the site would have no target", "name the targets to publish");
    }
    let with_gpu = |name: &Text| {
        let has = |id: &TargetId| names.files_of(*id).any(|(_, file)| file.gpus.contains_key(name.trim()));
        names.target_ids().find(has).filter(|_| names.targets.index_of(name).is_none())
    };
    let target = |name: &Text| with_gpu(name).or_else(|| scope.find(&names.targets, name).map(TargetId));
    Some(targets.iter().filter_map(target).collect())
}

fn url(scope: &Scope, written: &Text, default: &str, placeholders: &[&str]) -> String {
    if let Some(fault) = crate::text::site_path::page_fault(written) {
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
