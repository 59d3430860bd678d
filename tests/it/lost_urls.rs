//! The lines that a build offers for lost URLs: once pasted, each URL leads to the right page.

use crate::support::{Project, Tree, assert_has};
use isadoc::Site;
use isadoc::{Destination, Output};
use itertools::{Itertools, iproduct};
use snapbox::{assert_data_eq, str};
use std::collections::BTreeMap;

const SETTINGS: &str = "content/site.toml";
const TARGET: &str = "isa/{TARGET}.html";
const OPERAND: &str = "isa/{target}_{name}_{digits}.html";

/// The lines of `redirects.toml` that a failed build offers.
fn offered_lines(message: &str) -> String {
    let lines = message.lines().map(str::trim).filter(|line| line.starts_with(['"', '#']));
    lines.map(|line| format!("{line}\n")).collect()
}

/// Pastes the offered lines, and gives them with the site that then builds.
fn paste(project: &Project) -> (String, Tree) {
    let lines = offered_lines(&project.refusal());
    let site = project.append("redirects.toml", &lines).build();
    (lines, site)
}

/// What each URL shows in the end, in words that do not depend on paths.
fn contents(project: &Project) -> BTreeMap<String, String> {
    let files = isadoc::Project::at(&project.path("")).unwrap().files().unwrap();
    let outputs = Site::new(files, None).unwrap_or_else(|report| panic!("{report}")).plan.outputs;
    let shown = |output: &Output| match output {
        Output::Redirect(redirect) => match &redirect.to {
            Destination::Site { path, .. } => format!("{:?}", outputs[path]),
            web => format!("{web:?}"),
        },
        page => format!("{page:?}"),
    };
    let published = outputs.iter().filter(|(_, output)| output.is_published());
    published.map(|(path, output)| (path.clone(), shown(output))).collect()
}

/// Makes the change and pastes the offered lines, after which every URL must show what it did.
#[track_caller]
fn assert_survives(project: &Project, change: impl FnOnce(&Project) -> &Project) -> String {
    let before = contents(project);
    let lines = offered_lines(&change(project).run("lock").fails().stderr);
    project.append("redirects.toml", &lines).run("lock").ok();
    let after = contents(project);
    for (path, shown) in &before {
        assert_eq!(after.get(path), Some(shown), "{path}, after\n{lines}");
    }
    lines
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
[..]= help: add these lines under [redirects] in redirects.toml:
[..]# A guess, to be checked: other digits mean another operand; if only its key changed, pin `digits`.
[..]"isa/toy1_signal_cccccc.html" = "isa/toy1_signal_dddddd.html"
[..]"isa/toy2_signal_cccccc.html" = "isa/toy2_signal_dddddd.html"

1 problem

"#]]
    );
    let site = project.append("redirects.toml", &offered_lines(&message)).build();
    assert_eq!(site.landing("isa/toy1_signal_cccccc.html"), "isa/toy1_signal_dddddd.html");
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
fn a_lost_page_is_reported_in_place_of_the_redirects_to_it() {
    let project = Project::locked();
    let message = project.replace("content/pages/guide.md", "title", "path = 'new.html'\ntitle").refusal();
    assert_eq!(offered_lines(&message), "\"guide.html\" = \"new.html\"\n");
    assert!(message.ends_with("\n1 problem\n"), "{message}");
    let site = project.append("redirects.toml", "'guide.html' = 'new.html'").build();
    assert_eq!(site.landing("manual.html"), "new.html");
}

#[test]
fn a_redirect_to_a_misspelt_page_is_no_lost_url() {
    assert_has(&Project::locked().replace("redirects.toml", "guide", "giude").refusal(), "did you mean `guide.html`?");
}

#[test]
fn any_change_of_patterns_is_followed() {
    let targets = [TARGET, "{target}.html", "gpus/{target}/index.html"];
    let operands = [OPERAND, "{target}/{name}-{digits}.html", "o/{digits}{name}/{TARGET}.{target}.html"];
    let instructions = ["instructions/{mnemonic}.html", "{mnemonic}.html", "instructions/i_{mnemonic}/index.html"];
    let settings = iproduct!(targets, operands, instructions).map(|(target, operand, instruction)| {
        format!("target = '{target}'\noperand = '{operand}'\ninstruction = '{instruction}'")
    });
    let settings = settings.collect_vec();
    let written = format!("target = \"{TARGET}\"\noperand = \"{OPERAND}\"");
    for (old, new) in settings.iter().skip(1).flat_map(|other| [(&settings[0], other), (other, &settings[0])]) {
        let project = Project::toy();
        project.replace(SETTINGS, &written, old).append("redirects.toml", "'latest/*' = '*'\n").run("lock").ok();
        let lines = assert_survives(&project, |project| project.replace(SETTINGS, old, new));
        assert!(!lines.contains('#'), "{lines}");
    }
}

#[test]
fn a_pattern_can_change_twice_and_then_back() {
    let project = Project::locked();
    let patterns = [OPERAND, "a/{target}_{name}_{digits}.html", "b/{target}_{name}_{digits}.html", OPERAND];
    for (old, new) in patterns.into_iter().tuple_windows() {
        assert_has(&assert_survives(&project, |project| project.replace(SETTINGS, old, new)), "*");
    }
}

#[test]
fn the_amdgpu_site_moves_with_a_few_wildcards() {
    let lines = assert_survives(&Project::amdgpu(), |project| {
        project
            .replace(SETTINGS, "AMDGPU/AMDGPUAsm{TARGET}", "gpus/{target}")
            .replace(SETTINGS, "AMDGPU/{target}_", "operands/{target}_")
            .replace(SETTINGS, "instructions/{mnemonic}", "isa/{mnemonic}/index")
            .replace("content/pages/operands.md", "AMDGPUOperandSyntax.html", "guide/operands.html")
            .replace("content/pages/modifiers.md", "AMDGPUModifierSyntax.html", "guide/modifiers.html")
    });
    assert_data_eq!(
        lines,
        str![[r#"
"instructions/*.html" = "isa/*/index.html"
"AMDGPU/*.html" = "operands/*.html"
"AMDGPU/AMDGPUAsmGFX*.html" = "gpus/gfx*.html"
# A guess, to be checked: these pages seem to have moved.
"AMDGPUModifierSyntax.html" = "guide/modifiers.html"
"AMDGPUOperandSyntax.html" = "guide/operands.html"

"#]]
    );
}

#[test]
fn no_wildcard_is_offered_that_would_copy_the_rest_of_the_site() {
    let project = Project::locked();
    assert_survives(&project, |project| project.append(SETTINGS, "instruction = '{mnemonic}.html'"));
    assert!(!project.read("urls.lock").contains("instructions/isa/"));
}

#[test]
fn a_rename_and_a_new_pattern_at_once() {
    assert_survives(&Project::locked(), |project| {
        project
            .replace("content/targets/toy2.toml", "name = \"toy2\"", "name = \"robot\"")
            .replace("content/targets/toy2.toml", "former_names = [", "former_names = [\"toy2\", ")
            .replace(SETTINGS, "isa/", "gpu/")
    });
}

#[test]
fn prose_pages_that_move_together_are_told_apart() {
    let project = Project::toy();
    let pages = [
        ("a", "one/intro", "docs/one/intro"),
        ("b", "two/intro", "docs/two/intro"),
        ("c", "100% Porting e\u{301}\u{202e}", "porting/index"),
    ];
    for (key, old, _) in pages {
        project.write(&format!("content/pages/{key}.md"), format!("+++\npath = '{old}.html'\n+++\nText.\n"));
    }
    project.run("lock").ok();
    assert_survives(&project, |project| {
        pages
            .iter()
            .fold(project, |project, (key, old, new)| project.replace(&format!("content/pages/{key}.md"), old, new))
    });
}

#[test]
fn a_removed_target_leads_to_its_predecessor() {
    let project = Project::toy();
    project.append("redirects.toml", "'tin.html' = 'isa/TOY2.html#own'\n'isa/tin2_*' = 'isa/toy2_*'\n");
    project.prepend("content/targets/toy2.toml", "anchors = ['own']\n").run("lock").ok();
    let (lines, site) = paste(project.remove("content/targets/toy2.toml"));
    assert_data_eq!(
        lines,
        str![[r##"
# A guess, to be checked: toy2 is gone, and toy1 is the nearest target.
"isa/toy2_*.html" = "isa/toy1_*.html"
"api/toy2.json" = "api/toy1.json"
"isa/TOY2.html" = "isa/TOY1.html"
"isa/TOY2.html#own" = "isa/TOY1.html"
# A guess, to be checked: these pages are gone, and none takes their place.
"compare/toy1-toy2.html" = "compare/index.html"
"instructions/mul.html" = "isa/TOY1.html"

"##]]
    );
    assert_eq!(site.landing("isa/tin2_dst_bbbbbb.html"), "isa/toy1_dst_bbbbbb.html");
    assert_eq!(site.landing("tin.html"), "isa/TOY1.html");
}

#[test]
fn a_removed_amdgpu_target_leads_to_the_same_operands() {
    let project = Project::amdgpu();
    let before = contents(&project);
    // Prose and terms name the target too.
    for (name, text) in project.tree("content").0.into_iter().filter(|(name, _)| !name.starts_with("targets/")) {
        project.write(&format!("content/{name}"), String::from_utf8(text).unwrap().replace("gfx1150", "gfx11"));
    }
    project.remove("content/instructions/scalar_float.toml");
    let lines = offered_lines(&project.remove("content/targets/gfx1150.toml").refusal());
    let after = contents(project.append("redirects.toml", &lines));
    assert_has(&lines, "\"AMDGPU/gfx1150_*.html\" = \"AMDGPU/gfx11_*.html\"");
    for path in before.keys().filter(|path| path.starts_with("AMDGPU/gfx1150_")) {
        let same = after.get(&path.replace("gfx1150", "gfx11")).unwrap_or(&after["AMDGPU/AMDGPUAsmGFX11.html"]);
        assert_eq!(&after[path], same, "{path}");
    }
}

#[test]
fn an_operand_that_is_gone_does_not_lead_to_its_namesake() {
    let project = Project::locked();
    let (_, site) = paste(project.append("urls.lock", "isa/toy1_dst_bbbbb0.html\n"));
    assert_eq!(site.landing("isa/toy1_dst_bbbbb0.html"), "isa/TOY1.html");
}

#[test]
fn a_wildcard_that_matches_a_lost_url_does_not_hide_it() {
    let project = Project::locked();
    project.append("redirects.toml", "'*.html' = 'instructions/*.html'\n'a.html' = 'guide.html'\n").run("lock").ok();
    assert_survives(&project, |project| project.replace("content/pages/guide.md", "title", "path = 'new.html'\ntitle"));
}

#[test]
fn no_line_is_offered_where_no_redirect_can_stand() {
    let message = Project::locked().replace(SETTINGS, "{TARGET}", "{target}").refusal();
    assert_has(&message, "cannot be redirected: isa/TOY1.html and isa/toy1.html differ only by letter case");
    assert_eq!(offered_lines(&message), "");
}
