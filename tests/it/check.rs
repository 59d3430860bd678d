//! `isadoc check`, on folders of HTML and on projects.

use crate::support::{Project, assert_has};
use serde_json::json;
use snapbox::{assert_data_eq, str};

fn folder(files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    for (path, html) in files {
        project.write(&format!("out/{path}"), html);
    }
    project
}

/// The broken destinations, in the order of the report.
#[track_caller]
fn broken(options: &str, files: &[(&str, &str)]) -> Vec<String> {
    let run = folder(files).run(&format!("check out --format json {options}"));
    let report = run.json();
    let findings = report["findings"].as_array().unwrap();
    run.exits(i32::from(!findings.is_empty()));
    findings.iter().map(|finding| finding["destination"].as_str().unwrap().to_owned()).collect()
}

fn refresh(to: &str) -> String {
    format!("<meta http-equiv=refresh content='0; url={to}'>")
}

#[test]
fn every_sort_of_reference_is_checked() {
    let html = r#"<A HREF=a><img src='b' srcset="c 1x, d,e 2x,f"><script src="g"></script><link rel=stylesheet href=h>
        <video poster=i><source srcset=j></video><object data=k></object><iframe src=l></iframe><area href=m>
        <svg><use xlink:href="n"/></svg>"#;
    let expected = ["a", "b", "c", "d,e", "f", "g", "h", "i", "j", "k", "l", "m", "n"];
    assert_eq!(broken("", &[("index.html", html)]), expected);
}

#[test]
fn what_a_browser_does_not_follow_is_not_checked() {
    let html = r#"<!-- <a href=a> --><script>"<a href=b>"</script><textarea><a href=c></textarea>&lt;a href=d>
        <a href="mailto:x@site.invalid"><img src="data:image/png;base64,AA=="><a href="tel:1"><a href=""><a href="?q">
        <link rel=preconnect href=e><meta name=description content=f><a href=real>"#;
    assert_eq!(broken("", &[("index.html", html)]), ["real"]);
}

#[test]
fn fragments_are_matched_as_a_browser_does() {
    let links = "<a href=b.html#id><a href=b.html#named><a href=b.html#caf%C3%A9><a href=b.html#café><a href=b.html#>
        <a href=b.html#top><a href=b.html#:~:text=x><a href='b.html?q=1#a&amp;b'><a href=c.pdf#page=2>
        <a href=b.html#ID><a href=b.html#field><a href=#own><a href=#id><p id=own>";
    let ids = "<p id=id><a name=named></a><p id=café><p id='a&amp;b'><input name=field>";
    assert_eq!(
        broken("", &[("a.html", links), ("b.html", ids), ("c.pdf", "")]),
        ["a.html#id", "b.html#ID", "b.html#field"]
    );
}

#[test]
fn paths_are_resolved_as_a_browser_does() {
    let links = "<a href='../a%20b.html'><a href=' ../a b.html '><a href='..\\a b.html'><a href=../100%25.html>
        <a href=./x/../../d/><a href=../d><a href=/d/#in><a href=.><a href='../a\n b.html'>
        <a href=../empty/><a href=../d/#out><a href=../../above.html><a href=../a+b.html>";
    let files = [
        ("p/index.html", links),
        ("a b.html", ""),
        ("100%.html", ""),
        ("d/index.html", "<p id=in>"),
        ("empty/x.txt", ""),
    ];
    assert_eq!(broken("", &files), ["../../above.html", "a+b.html", "d/index.html#out", "empty/"]);
}

#[test]
fn the_first_base_counts_for_the_whole_page() {
    let html = "<a href=b.html><base href=sub/><base href=other/><a href=a.html><a href=#x><p id=x>";
    let files = [("a.html", html), ("sub/b.html", ""), ("sub/index.html", ""), ("c.html", "<a href=a.html>")];
    assert_eq!(broken("", &files), ["sub/a.html", "sub/index.html#x"]);
}

#[test]
fn urls_under_the_base_url_are_checked_locally() {
    let html = "<a href=https://site.invalid/docs/a.html><a href=https://SITE.invalid:443/docs/no1.html>
        <a href=//site.invalid/docs/no2.html><a href=/docs/no3.html><a href=/docs/a.html#no4><a href=/a.html>
        <a href=https://site.invalid/docs-old/x.html><a href=https://other.invalid/docs/x.html>";
    assert_eq!(
        broken("--base-url https://site.invalid/docs", &[("a.html", html)]),
        ["/a.html", "a.html#no4", "no1.html", "no2.html", "no3.html"]
    );
}

#[test]
fn redirect_pages_are_followed() {
    let project = folder(&[
        ("index.html", "<a href=old.html#here>\n<a href=old.html#gone>\n<a href=ping.html>\n<a href=dead.html>"),
        ("old.html", &refresh("d/middle.html")),
        ("d/middle.html", "<META HTTP-EQUIV='Refresh' CONTENT=\"1;URL='../new.html'\">"),
        ("new.html", "<p id=here>"),
        ("ping.html", &refresh("pong.html")),
        ("pong.html", &refresh("ping.html")),
        ("dead.html", &refresh("nowhere.html")),
    ]);
    assert_data_eq!(
        project.run("check out").fails().stdout,
        str![[r#"
broken: new.html#gone: no such id on the page, to which old.html redirects
  out/index.html:2
broken: nowhere.html: no such file
  out/dead.html:1
broken: ping.html: redirects loop through ping.html, pong.html
  out/ping.html:1
  out/pong.html:1
9 links on 7 pages: 3 broken destinations

"#]]
    );
}

#[test]
fn findings_are_sorted_and_grouped_in_each_format() {
    let project = folder(&[
        ("z.html", "<a href=gone.html>"),
        ("a,1.html", "<p>\r\n<a href=Z.html>\r\n<a\r\nhref=gone.html>\r\n<a href=https://other.invalid/>"),
    ]);
    assert_data_eq!(
        project.run("check out").fails().stdout,
        str![[r#"
broken: Z.html: no such file; z.html differs in letter case
  out/a,1.html:2
broken: gone.html: no such file
  out/a,1.html:4
  out/z.html:1
4 links on 2 pages: 2 broken destinations; 1 external URL not checked (--external)

"#]]
    );
    assert_data_eq!(
        project.run("check out --format github").fails().stdout,
        str![[r#"
::error file=out/a%2C1.html,line=2::Z.html: no such file; z.html differs in letter case
::error file=out/a%2C1.html,line=4::gone.html: no such file
::error file=out/z.html,line=1::gone.html: no such file

"#]]
    );
    assert_eq!(
        project.run("check out --format json").fails().json()["findings"][1],
        json!({"destination": "gone.html", "reason": "no such file", "occurrences": [
            {"file": "out/a,1.html", "line": 4}, {"file": "out/z.html", "line": 1}]})
    );
}

#[test]
fn nothing_to_check_is_an_error() {
    let project = folder(&[("notes.txt", "")]);
    assert_data_eq!(
        project.run("check out").fails().stderr,
        str![[r#"
error: out holds no HTML, so there is nothing to check

"#]]
    );
    assert_data_eq!(
        project.run("check missing").fails().stderr,
        str![[r#"
error: missing is not a folder

"#]]
    );
}

#[test]
fn a_page_need_not_be_utf8() {
    let project = Project::empty();
    project.write("a.html", b"<p>caf\xe9 <a href=gone.html>");
    assert_has(&project.run("check .").fails().stdout, "gone.html: no such file\n  a.html:1\n");
}

#[cfg(unix)]
#[test]
fn symbolic_links_are_followed_and_may_loop() {
    let project = folder(&[("a.html", "<a href=b.html><a href=c.html>")]);
    for (to, link) in [("a.html", "out/b.html"), ("nothing", "out/c.html"), (".", "out/loop")] {
        std::os::unix::fs::symlink(to, project.path(link)).unwrap();
    }
    let report = project.run("check out").fails().stdout;
    assert_has(&report, "c.html: no such file");
    assert_has(&report, ": 1 broken destination");
}

#[test]
fn a_built_site_passes_as_a_folder() {
    let project = Project::toy();
    project.run("build --base-url https://site.invalid/docs/").ok();
    let report = project.run("check site --base-url https://site.invalid/docs/").ok().stdout;
    assert_data_eq!(report, "[..] links on [..] pages: 0 broken destinations\n");
}

#[test]
fn a_project_is_checked_without_writing_and_the_source_is_blamed() {
    let project = Project::locked();
    project
        .append("content/pages/guide.md", "\n[a](gone.html)\n")
        .replace("content/operands.toml", "Receives the result.", "[b](../guide.html#gone)")
        .write("themes/default/templates/home.html", "<h1>Home</h1>\n<img src=\"logo.png\">");
    let before = project.tree("");
    assert_data_eq!(
        project.run("check --format github").fails().stdout,
        str![[r#"
::error file=content/pages/guide.md,line=23::gone.html: no such file
::error file=content/operands.toml,line=7::guide.html#gone: no such id on the page
::error file=themes/default/templates/home.html,line=2::logo.png: no such file

"#]]
    );
    let message = project.refusal();
    assert_has(&message, "content/pages/guide.md:23 (on guide.html)");
    assert_has(&message, "error: the site has broken links, so nothing was written");
    project.tree("").assert_same(&before);
}

#[test]
fn bad_content_becomes_annotations_with_paths_from_the_current_folder() {
    let project = Project::toy();
    project.replace("content/targets/toy2.toml", "| sat", "| sta");
    assert_data_eq!(
        project.run("--project ../project check --format github").fails().stdout,
        str![[r#"
::error file=../project/content/targets/toy2.toml,line=13::project: unknown modifier `sta`%0Adid you mean `sat`?

"#]]
    );
}
