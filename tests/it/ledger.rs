//! `urls.lock`: no recorded URL stops resolving.

use crate::support::{Project, assert_has};
use snapbox::{assert_data_eq, str};

/// The lines of `redirects.toml` that a failed build offers.
fn offered_lines(message: &str) -> String {
    message.lines().map(str::trim).filter(|line| line.starts_with('"')).map(|line| format!("{line}\n")).collect()
}

#[test]
fn lock_records_pages_data_and_redirects_in_order() {
    let project = Project::locked();
    let (ledger, site) = (project.read("urls.lock"), project.build());
    let urls: Vec<&str> = ledger.lines().collect();
    assert!(urls.is_sorted());
    for path in site.pages().chain(["api/toy1.json", "objects.inv"]) {
        assert!(urls.contains(&path), "{path}");
    }
    assert_data_eq!(project.run("lock").ok().stdout, "Recorded 0 new URLs; urls.lock has [..]\n");
    assert_eq!(project.read("urls.lock"), ledger);
}

#[test]
fn new_urls_are_a_note_or_with_locked_an_error() {
    let project = Project::locked();
    project.append("redirects.toml", "'né w.html' = 'guide.html'\n");
    assert_data_eq!(
        project.run("build --locked").fails().stderr,
        str![[r#"
error: urls.lock lacks 1 URL (né w.html); run `isadoc lock`

"#]]
    );
    assert!(!project.path("site").exists());
    assert_data_eq!(
        project.run("build").ok().stderr,
        str![[r#"
note: urls.lock lacks 1 URL (né w.html); run `isadoc lock`

"#]]
    );
    project.run("lock").ok();
    assert_has(&project.read("urls.lock"), "\nn%C3%A9%20w.html\n");
    assert_eq!(project.run("build --locked --base-url https://site.invalid/").ok().stderr, "");
}

#[test]
fn a_lost_url_fails_with_the_lines_that_bring_it_back() {
    let project = Project::locked();
    project.replace("content/operands.toml", "cccccc", "dddddd");
    let message = project.refusal();
    assert_data_eq!(
        &message,
        str![[r#"
error: 2 published URLs would stop resolving
[..]--> urls.lock:[..]
...
[..]= help: add these lines under [redirects] in redirects.toml, and check where they lead:
[..]"isa/toy1_signal_cccccc.html" = "isa/toy1_signal_dddddd.html"
[..]"isa/toy2_signal_cccccc.html" = "isa/toy2_signal_dddddd.html"

1 problem

"#]]
    );
    let site = project.append("redirects.toml", &offered_lines(&message)).build();
    assert_eq!(site.landing("isa/toy1_signal_cccccc.html"), "isa/toy1_signal_dddddd.html");
}

#[test]
fn lock_forgets_nothing() {
    let project = Project::locked();
    let ledger = project.read("urls.lock");
    project.remove("redirects.toml");
    assert_has(&project.run("lock").fails().stderr, "manual.html");
    assert_eq!(project.read("urls.lock"), ledger);
}

#[test]
fn renaming_a_target_takes_three_lines_each_time() {
    let project = Project::locked();
    let before = project.build();
    for (old, new) in [("toy2", "toy3"), ("toy3", "toy4")] {
        project
            .replace("content/targets/toy2.toml", &format!("name = \"{old}\""), &format!("name = \"{new}\""))
            .replace("content/targets/toy2.toml", "former_names = [", &format!("former_names = [\"{old}\", "));
        let lines = offered_lines(&project.refusal());
        // Pages of changes have the target in their names too.
        assert_eq!(lines.lines().filter(|line| line.starts_with("\"isa/") || line.starts_with("\"api/")).count(), 3);
        project.append("redirects.toml", &lines).run("lock").ok();
    }
    let site = project.build();
    // Only the compare page loads these scripts, so they are no URLs to keep.
    assert_eq!(before.0.keys().filter(|path| !site.has(path)).collect::<Vec<_>>(), ["compare/toy2.js"]);
    assert_eq!(site.landing("isa/TOY2.html#alu"), "isa/TOY4.html#alu");
    assert_eq!(site.landing("isa/toy2_dst_bbbbbb.html"), "isa/toy4_dst_bbbbbb.html");
    assert_eq!(site.text("api/toy2.json"), site.text("api/toy4.json"));
}

#[test]
fn other_files_may_go_on_using_a_former_name() {
    let project = Project::amdgpu();
    project.replace("content/targets/gfx942.toml", "name = \"gfx942\"", "name = \"cdna3\"");
    project.replace("content/targets/gfx942.toml", "former_names = [", "former_names = [\"gfx942\", ");
    assert_eq!(project.run("export gfx950").ok().json()["extends"], "cdna3");
}

#[test]
fn a_lost_page_is_reported_in_place_of_the_redirects_to_it() {
    let project = Project::locked();
    let message = project.replace("content/pages/guide.md", "title", "path = 'new.html'\ntitle").refusal();
    assert_eq!(offered_lines(&message), "\"guide.html\" = \"index.html\"\n");
    assert!(message.ends_with("\n1 problem\n"), "{message}");
    let site = project.append("redirects.toml", "'guide.html' = 'new.html'").build();
    assert_eq!(site.landing("manual.html"), "new.html");
}

#[test]
fn a_redirect_to_a_misspelt_page_is_no_lost_url() {
    assert_has(&Project::locked().replace("redirects.toml", "guide", "giude").refusal(), "did you mean `guide.html`?");
}

#[test]
fn the_lines_offered_for_a_removed_target_work() {
    let project = Project::locked();
    let lines = offered_lines(&project.remove("content/targets/toy2.toml").refusal());
    assert!(project.append("redirects.toml", &lines).build().has("isa/TOY2.html"));
}

#[test]
fn a_merge_conflict_is_named() {
    let message = Project::locked().prepend("urls.lock", "<<<<<<< HEAD\n").refusal();
    assert_data_eq!(
        message,
        str![[r#"
error: `<<<<<<< HEAD` is left from a merge conflict
 --> urls.lock:1:1
  |
1 | <<<<<<< HEAD
  | ^^^^^^^^^^^^
  |
  = help: each line is a path from the site's root

1 problem

"#]]
    );
}

#[test]
fn lock_needs_a_project() {
    let project = Project::empty();
    assert_has(&project.run("lock").fails().stderr, "this command changes a project");
    assert!(project.tree("").0.is_empty());
}
