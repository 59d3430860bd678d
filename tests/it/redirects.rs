//! `redirects.toml`: what it can say, and what is refused.

use crate::support::{Project, Tree, assert_has, fixture};
use isadoc::Site;
use proptest::prelude::*;
use proptest::sample::select;
use snapbox::{assert_data_eq, str};
use std::collections::BTreeMap;

fn with_rules(lines: &str) -> Project {
    let project = Project::toy();
    project.write("redirects.toml", format!("[redirects]\n{lines}\n"));
    project
}

#[test]
fn a_redirect_page_has_a_refresh_a_canonical_link_and_a_visible_link() {
    let page = with_rules("'old/er/page.html' = 'guide.html#arithmetic'").build().html("old/er/page.html");
    assert!(page.values("meta", "content").any(|content| content == "0; url=../../guide.html#arithmetic"));
    assert_eq!(page.canonical(), Some("../../guide.html"));
    assert!(page.links_to("../../guide.html#arithmetic"));
}

#[test]
fn chains_collapse_whatever_their_order() {
    let lines = ["'a.html' = 'b/b.html'", "'b/b.html' = 'c.html'", "'c.html' = 'guide.html#sat'"];
    let site = with_rules(&lines.join("\n")).build();
    assert_eq!(site.landing("a.html"), "guide.html#sat");
    with_rules(&[lines[2], lines[0], lines[1]].join("\n")).build().assert_same(&site);
}

#[test]
fn wildcards_chain_with_each_other_and_with_plain_lines() {
    let site = with_rules(
        "'isa/a_*.html' = 'isa/b_*.html'
         'isa/b_*.html' = 'isa/toy2_*.html'
         'first.html' = 'isa/a_dst_aaaaaa.html'
         'isa/b_dst_bbbbbb.html' = 'guide.html'",
    )
    .build();
    assert_eq!(site.landing("isa/a_signal_cccccc.html"), "isa/toy2_signal_cccccc.html");
    assert_eq!(site.landing("first.html"), "isa/toy2_dst_aaaaaa.html");
    assert_eq!(site.landing("isa/a_dst_bbbbbb.html"), "guide.html");
}

#[test]
fn mirrors_do_not_mirror_one_another() {
    let mirrors = ["a", "b", "c", "d", "e", "f"];
    let lines: String = mirrors.iter().map(|folder| format!("'{folder}/*' = '*'\n")).collect();
    let project = with_rules(&(lines + "'isa/tin2_*' = 'isa/toy2_*'\n'older/*' = 'a/*'\n'b/old/*' = 'b/*'"));
    let site = project.build();
    let is_mirror = |part: &&str| mirrors.contains(part) || *part == "older";
    assert_eq!(site.pages().find(|path| path.split('/').filter(is_mirror).count() > 1), None);
    for start in ["a", "f", "older", "b/old"] {
        assert_eq!(site.landing(&format!("{start}/isa/tin2_dst_bbbbbb.html")), "isa/toy2_dst_bbbbbb.html");
    }
    assert_eq!(site.landing("a/instructions/plus.html#x"), "instructions/add.html#x");
}

#[test]
fn a_mirror_of_a_mirror_resolves_if_it_is_recorded_or_named() {
    let project =
        with_rules("'a/*' = '*'\n'b/*' = '*'\n'c/*' = '*'\n'x.html' = 'b/a/index.html'\n'*.html' = 'index.html'");
    project.write("urls.lock", "a/b/c/guide.html\nb/a/api/toy1.json\ngone.html\n").run("lock").ok();
    assert_has(&project.run("lock").ok().stdout, "Recorded 0 new URLs");
    let site = project.build();
    assert_eq!(site.landing("a/b/c/guide.html"), "guide.html");
    assert_eq!(site.landing("x.html"), "index.html");
    assert_eq!(site.text("b/a/api/toy1.json"), site.text("api/toy1.json"));
    assert!(!site.has("b/a/guide.html"));
}

#[test]
fn an_earlier_wildcard_comes_before_a_later_one() {
    let (first, second) = ("'old/*' = 'isa/toy1_*'", "'old/*.html' = 'isa/toy2_*.html'");
    for (lines, target) in [([first, second], "toy1"), ([second, first], "toy2")] {
        let site = with_rules(&lines.join("\n")).build();
        assert_eq!(site.landing("old/dst_bbbbbb.html"), format!("isa/{target}_dst_bbbbbb.html"));
    }
}

#[test]
fn a_wildcard_to_one_page_or_another_site_takes_its_paths_from_the_ledger() {
    let project = with_rules("'gone/*' = 'guide.html'\n'moved/*' = 'https://other.invalid/new/*'");
    let site = project.write("urls.lock", "gone/a.html\nmoved/b%20c.html\n").build();
    assert_eq!(site.landing("gone/a.html"), "guide.html");
    assert_eq!(site.landing("moved/b c.html"), "https://other.invalid/new/b%20c.html");
}

#[test]
fn fragments_on_either_side() {
    let site = with_rules(
        "'older.html' = 'old.html'
         'old.html' = 'guide.html'
         'old.html#memory' = 'isa/TOY1.html#mem'
         'old.html#away' = 'https://other.invalid/x?y=1#z'
         'part.html' = 'old.html#memory'
         'only.html#one' = 'guide.html#sat'",
    )
    .build();
    assert_eq!(site.landing("older.html#memory"), "isa/TOY1.html#mem");
    assert_eq!(site.landing("older.html#sat"), "guide.html#sat");
    assert_eq!(site.landing("older.html#away"), "https://other.invalid/x?y=1#z");
    assert_eq!(site.landing("part.html"), "isa/TOY1.html#mem");
    assert_eq!(site.landing("only.html"), "guide.html");
}

#[test]
fn paths_keep_their_case_and_the_base_path_is_no_folder() {
    let project = with_rules("'Old/Café Page.HTML' = 'isa/TOY1.html'\n'folder/' = 'guide.html'\n'bare' = 'folder'");
    project.run("build --base-url https://site.invalid/docs/v1").ok();
    let site = project.tree("site");
    assert_eq!(site.landing("Old/Café Page.HTML"), "isa/TOY1.html");
    assert_eq!(site.landing("bare/index.html"), "guide.html");
    assert_eq!(site.html("folder/index.html").canonical(), Some("https://site.invalid/docs/v1/guide.html"));
    assert!(!project.path("site/docs").exists());
}

#[test]
fn a_redirected_data_file_is_a_copy() {
    let site = with_rules("'api/tin2.json' = 'api/toy2.json'").build();
    assert_eq!(site.text("api/tin2.json"), site.text("api/toy2.json"));
}

#[test]
fn each_fault_points_at_its_line() {
    let project = with_rules(
        r#""a.html" = "b.html"
"b.html" = "a.html"
"c.html" = "giude.html"
"guide.html" = "index.html"
"Index.html" = "guide.html"
"../d.html" = "guide.html"
"e.html" = "javascript:alert(1)"
"f_*.html" = "nothing_*.html"
"g.json" = "index.html""#,
    );
    assert_data_eq!(
        project.refusal(),
        str![[r#"
error: these redirects loop: a.html -> b.html -> a.html
 --> redirects.toml:2:1
  |
2 | "a.html" = "b.html"
  | ^^^^^^^^
  |
  = help: point one of them at a live page

error: there is no page giude.html
 --> redirects.toml:4:1
  |
4 | "c.html" = "giude.html"
  | ^^^^^^^^
  |
  = help: did you mean `guide.html`?

error: guide.html is a live page, and this redirect would hide it
 --> redirects.toml:5:1
  |
5 | "guide.html" = "index.html"
  | ^^^^^^^^^^^^
  |
  = help: remove this line; to keep an old fragment, add it to the page's `anchors`

error: Index.html (a redirect) and index.html (a generated file) differ only by letter case
 --> redirects.toml:6:1
  |
6 | "Index.html" = "guide.html"
  | ^^^^^^^^^^^^

error: `../d.html` leaves the site
 --> redirects.toml:7:1
  |
7 | "../d.html" = "guide.html"
  | ^^^^^^^^^^^
  |
  = help: write a path from the site's root, such as "old/page.html"

error: `javascript:alert(1)` is neither a site path nor an http(s) URL
 --> redirects.toml:8:12
  |
8 | "e.html" = "javascript:alert(1)"
  |            ^^^^^^^^^^^^^^^^^^^^^
  |
  = help: write "page.html" or "https://example.org/page.html"

error: this wildcard matches nothing
 --> redirects.toml:9:1
  |
9 | "f_*.html" = "nothing_*.html"
  | ^^^^^^^^^^
  |
  = help: no page or redirect matches `nothing_*.html`

error: g.json is no HTML page, so it cannot lead to one
  --> redirects.toml:10:1
   |
10 | "g.json" = "index.html"
   | ^^^^^^^^
   |
   = help: a data file can only be redirected to another, and becomes its copy

8 problems

"#]]
    );
}

#[test]
fn a_missing_fragment_points_at_its_line() {
    let project = with_rules("'a.html' = 'b.html'\n'b.html' = 'guide.html#no'\n'b.html#x' = 'index.html#nor'");
    project.run("lock").ok();
    assert_data_eq!(
        project.refusal(),
        str![[r#"
broken: guide.html#no: no such id on the page
  redirects.toml:2 (on a.html)
  redirects.toml:3 (on b.html)
broken: index.html#nor: no such id on the page
  redirects.toml:4 (on a.html)
[..] links on [..] pages: 2 broken destinations
error: the site has broken links, so nothing was written

"#]]
    );
}

#[test]
fn more_refusals() {
    for (lines, message) in [
        ("'a.html' = 'a.html'", "these redirects loop"),
        ("'a.html' = 'guide.html'\n'a.html#x' = 'a.html#y'\n'a.html#y' = 'a.html#x'", "these redirects loop"),
        ("'a.html' = 'guide.html'\n'A.html' = 'guide.html'", "differ only by letter case"),
        ("'ISA/a.html' = 'guide.html'", "differ only by letter case"),
        ("'a.html' = 'guide.html'\n'./a.html' = 'index.html'", "has two redirects"),
        ("'a.html' = 'guide.html'\n'a.html' = 'index.html'", "is set twice"),
        ("'guide.html/a.html' = 'guide.html'", "a file and a folder"),
        ("'guide.html#old' = 'index.html'", "is a live page"),
        ("'/a.html' = 'guide.html'", "leaves the site"),
        ("'%2e%2e/a.html' = 'guide.html'", "leaves the site"),
        ("'..\\a.html' = 'guide.html'", "a character that"),
        ("'.git/config.html' = 'guide.html'", "hidden part"),
        ("'a.html' = '../guide.html'", "leaves the site"),
        ("'a.html' = '//other.invalid/'", "neither a site path"),
        ("'a.html' = 'ftp://other.invalid/'", "neither a site path"),
        ("'a.html' = ''", "neither a site path"),
        ("'a.html' = 'isa/*.html'", "only the right side"),
        ("'*/*.html' = 'isa/*.html'", "too many"),
        ("'gone/*' = 'guide.html'", "matches nothing"),
    ] {
        let text = with_rules(lines).refusal();
        assert_has(&text, message);
        assert_has(&text, "--> redirects.toml:");
    }
}

#[test]
fn a_loop_through_the_base_url_is_found() {
    let project = with_rules("'a.html' = 'https://site.invalid/docs/a.html'");
    assert_has(&project.run("build --base-url https://site.invalid/docs/").fails().stderr, "redirects loop");
}

const OLD: [&str; 9] =
    ["a.html", "b.html", "d/c.html", "d/", "a.html#x", "b.html#x", "b.html#sat", "d/*.html", "e/*.html"];
const NEW: [&str; 5] = ["guide.html", "guide.html#sat", "index.html", "isa/TOY1.html", "https://other.invalid/p#q"];
const ODD: [&str; 7] = ["A.html", "guide.html", "no.html", "guide.html#no", "../a.html", "isa/*.html", "*.html"];

/// Follows the map line by line, as a reader would if nothing were collapsed.
fn walk(map: &BTreeMap<&str, &str>, start: &str) -> Option<String> {
    let mut at = start.to_owned();
    for _ in 0..=2 * map.len() {
        let (path, fragment) = at.split_at(at.find('#').unwrap_or(at.len()));
        at = match (map.get(at.as_str()), map.get(path)) {
            (Some(to), _) => (*to).to_owned(),
            (None, Some(to)) if to.contains('#') => (*to).to_owned(),
            (None, Some(to)) => format!("{to}{fragment}"),
            (None, None) => return NEW.iter().any(|live| live.starts_with(path)).then_some(at),
        };
    }
    None
}

#[test]
fn any_map_is_refused_or_resolves_in_one_hop() {
    let from = prop_oneof![12 => select(&OLD[..7]), 1 => select(&OLD[7..]), 1 => select(&ODD[..])];
    let to = prop_oneof![8 => select(&NEW[..]), 6 => select(&OLD[..]), 1 => select(&ODD[..])];
    let (toy, accepted) = (fixture("toy"), std::cell::Cell::new(0));
    proptest!(crate::mutations::seeded(1000), |(map in prop::collection::btree_map(from, to, 1..6))| {
        let lines: String = map.iter().map(|(from, to)| format!("'{from}' = '{to}'\n")).collect();
        let mut files = toy.0.clone();
        files.insert("redirects.toml".to_owned(), format!("[redirects]\n{lines}").into());
        let built = Site::new(files, None).ok().map(|site| site.build(&site.check_options(), |path, bytes| Ok((path.to_owned(), bytes.to_vec()))).unwrap());
        if let Some(built) = built.filter(|built| built.links.findings.is_empty()) {
            accepted.set(accepted.get() + 1);
            let site = Tree(built.files.into_iter().collect());
            site.pages().for_each(|page| drop(site.landing(page)));
            for from in map.keys().filter(|from| !from.contains('*') && !from.ends_with('/')) {
                let landing = site.landing(from);
                if let Some((page, id)) = landing.split_once('#').filter(|_| !landing.starts_with("https:")) {
                    prop_assert!(site.html(page).ids().contains(id), "{from} lands on {landing}");
                }
                if let Some(expected) = walk(&map, from) {
                    prop_assert_eq!(landing, expected);
                }
            }
        }
    });
    assert!(accepted.get() > 100, "only {} maps were accepted", accepted.get());
}
