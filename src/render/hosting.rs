//! What serves the site rather than its readers: redirect pages, server rules and the sitemap.

use super::Rendered;
use super::page::Canvas;
use crate::model::Server;
use crate::plan::{Destination, Output, Plan, Redirect};
use crate::site_path;
use serde::Serialize;
use url::Position;

const CLOUDFLARE_RULES: usize = 2000;
const CLOUDFLARE_LINE: usize = 1000;
/// nginx does not start if one word of its configuration is longer.
const NGINX_LINE: usize = 4096;

#[derive(Serialize)]
struct RedirectView<'a> {
    href: String,
    canonical: String,
    /// Each old fragment with its URL.
    fragments: Vec<(&'a str, String)>,
}

pub fn redirect_page(canvas: &Canvas, redirect: &Redirect) -> Rendered<String> {
    let canonical = match &redirect.to {
        Destination::Site { path, .. } => canvas.public_url(path).unwrap_or_else(|| canvas.href(path)),
        Destination::Web(url) => url[..Position::AfterQuery].to_owned(),
    };
    let fragments = redirect.fragments.iter().map(|(fragment, (to, _))| (fragment.as_str(), to.link(canvas.path)));
    let view = RedirectView { href: redirect.to.link(canvas.path), canonical, fragments: fragments.collect() };
    canvas.fragment("redirect.html", &view)
}

pub fn sitemap(canvas: &Canvas) -> Rendered<String> {
    let is_page = |path: &str, output: &Output| {
        output.is_published() && !matches!(output, Output::Redirect(_)) && site_path::is_html(path)
    };
    let pages = canvas.renderer.plan.outputs.iter().filter(|(path, output)| is_page(path, output));
    let urls: Vec<String> = pages.filter_map(|(path, _)| canvas.public_url(path)).collect();
    canvas.fill("sitemap.xml", &tera::context! { urls => &urls })
}

/// One 301: a path on the server, not yet encoded, and a URL.
struct ServerRule {
    from: String,
    to: String,
}

fn server_rules(plan: &Plan) -> Vec<ServerRule> {
    let prefix = plan.base_url.as_ref().map_or("/".into(), |url| site_path::decode(url.path()));
    // A server never sees the fragment, so a path whose fragments part ways keeps its redirect page.
    let redirects =
        plan.redirects().filter(|(_, redirect)| redirect.fragments.values().all(|(to, _)| *to == redirect.to));
    let rules = redirects.flat_map(|(path, redirect)| {
        let to = match &redirect.to {
            Destination::Web(url) => url.to_string(),
            site => site_path::encode(&prefix).into_owned() + &site.link(""),
        };
        let folder = path.strip_suffix("index.html").filter(|folder| folder.ends_with('/'));
        [path]
            .into_iter()
            .chain(folder)
            .map(|path| ServerRule { from: format!("{prefix}{path}"), to: to.clone() })
            .collect::<Vec<_>>()
    });
    rules.collect()
}

fn nginx_line(rule: &ServerRule) -> String {
    let from = rule.from.replace('\\', "\\\\").replace('"', "\\\"");
    // nginx has no escape for `$` in a string.
    let to = rule.to.replace('$', "%24").replace('"', "%22").replace('\\', "%5C");
    let (address, fragment) = to.split_at(to.find('#').unwrap_or(to.len()));
    let answer = |query: &str| format!("return 301 \"{address}{query}{fragment}\";");
    let answers = match address.contains('?') {
        true => format!("if ($is_args) {{ {} }} {}", answer("&$args"), answer("")),
        false => answer("$is_args$args"),
    };
    format!("location = \"{from}\" {{ {answers} }}\n")
}

fn redirects_line(rule: &ServerRule, status: &str) -> String {
    // After the host, `:name` would be a placeholder.
    let (host, rest) = rule.to.split_at(
        rule.to.match_indices('/').nth(2).filter(|_| !rule.to.starts_with('/')).map_or(0, |(slash, _)| slash),
    );
    format!("{} {host}{} {status}\n", site_path::encode(&rule.from), rest.replace(':', "%3A"))
}

fn cloudflare_lines(rules: &[ServerRule]) -> impl Iterator<Item = String> {
    let lines = rules.iter().map(|rule| redirects_line(rule, "301"));
    lines.filter(|line| line.len() <= CLOUDFLARE_LINE).take(CLOUDFLARE_RULES)
}

pub fn server_file(plan: &Plan, server: Server) -> String {
    let rules = server_rules(plan);
    let lines: String = match server {
        Server::Nginx => rules.iter().map(nginx_line).filter(|line| line.len() <= NGINX_LINE).collect(),
        // Without `!`, the redirect page would shadow the rule.
        Server::Netlify => rules.iter().map(|rule| redirects_line(rule, "301!")).collect(),
        Server::Cloudflare => cloudflare_lines(&rules).collect(),
    };
    format!("# Written by isadoc from redirects.toml.\n{lines}")
}

pub fn server_warnings(plan: &Plan) -> Option<String> {
    plan.outputs.values().find(|output| matches!(output, Output::ServerRedirects(Server::Cloudflare)))?;
    let rules = server_rules(plan);
    let left_out = rules.len() - cloudflare_lines(&rules).count();
    (left_out > 0).then(|| {
        format!("{left_out} redirects are past Cloudflare's limits ({CLOUDFLARE_RULES} rules of {CLOUDFLARE_LINE} characters); their redirect pages serve them")
    })
}
