//! Wait states as readers get them: each target's table, an instruction's rows, and `show`.

use crate::reference::SITE;
use crate::support::{Project, Run, assert_has};
use snapbox::{assert_data_eq, str};

/// Only toy2 has `mul`, and only toy1 has `neg`.
const WAITS: &str = r#"
[classes.alu]
title = "an <ALU> instruction"
mnemonics = ["add", "mul", "neg"]

[classes.saturating]
title = "a saturating instruction"
includes = ["alu"]
when = ["sat"]

[classes.slow]
title = "a slow instruction"
mnemonics = ["mul"]
passes = 4

[classes.load]
title = "a load"
mnemonics = ["load"]

[wait_states.saturated]
first = "saturating writes"
second = "load reads"
kinds = ["r"]
count.toy1 = 2
compiler_only = true

[wait_states.slow_result]
first = "slow writes"
second = "alu reads"
kinds = ["r"]
count.toy2 = { 4 = 7 }

[wait_states.padded]
first = "load"
second = "alu"
count.toy1 = 0
compiler.toy1 = 1
"#;

fn project() -> Project {
    let project = Project::toy();
    project.write("content/waits.toml", WAITS);
    project
}

#[test]
fn a_project_with_no_wait_states_has_no_such_pages() {
    let project = Project::toy();
    let site = project.build();
    assert!(!site.0.keys().any(|path| path.starts_with("wait-states")));
    assert!(!site.text("instructions/add.html").contains("Wait states"));
    assert_has(&project.run("show hazard").fails().stderr, "no target has `hazard`");
}

#[test]
fn a_target_links_to_its_table_which_sets_apart_what_is_not_needed() {
    let site = project().build();
    assert!(site.html("isa/TOY2.html").links_to("../wait-states/toy2.html"));
    let page = site.html("wait-states/toy2.html").text;
    let (needed, rest) = page.rsplit_once("Where only LLVM waits").unwrap();
    assert_has(needed, "7 after 4 passes");
    assert_has(needed, "an <ALU> instruction reads one of them");
    assert!(!needed.contains("a load runs") && rest.contains("a load runs"));
    assert_has(rest, "with sat: all of plain ALU");
    assert_has(&site.html("instructions/mul.html").text, "It takes 4 passes.");
}

#[test]
fn an_instruction_has_its_own_numbers_and_says_which_lines_a_row_is_for() {
    let shown = project().run("show mul --target toy2").ok().stdout;
    assert_data_eq!(
        &shown[shown.find("On toy2, it takes").unwrap()..],
        str![[r#"
On toy2, it takes 4 passes.

What must wait after it on toy2
  7 wait states: a slow instruction writes r, and then an <ALU> instruction reads one of them
  2 wait states: a saturating instruction writes r, and then a load reads one of them
    Only: with sat. It rests on the compiler alone.

What it must wait for on toy2
  7 wait states after 4 passes: a slow instruction writes r, and then an <ALU> instruction reads one of them
  0 wait states: a load runs, and then an <ALU> instruction runs
    The compiler inserts 1 wait state.

page: instructions/mul.html

"#]]
    );
    let for_all = project().run("show mul").ok().stdout;
    assert!(for_all.contains("Add --target") && !for_all.contains("7 wait states"), "{for_all}");
}

#[test]
fn show_gives_the_table_of_a_target_and_else_names_the_targets() {
    let project = project();
    assert_has(&project.run("show hazards --target toy2").ok().stdout, "7 wait states after 4 passes: a slow");
    let overview = Run::of(project.command("show").arg("Wait states")).ok().stdout;
    assert_has(&overview, "  toy1  2 rows\n  toy2  3 rows\n");
}

#[test]
fn a_site_of_some_targets_names_nothing_of_the_others() {
    let project = project();
    project.prepend("content/site.toml", "targets = ['toy1']\n");
    let site = project.build();
    assert!(!site.has("wait-states/toy2.html"));
    for path in ["wait-states/toy1.html", "wait-states/toy1.js", "api/toy1.json"] {
        let mut words = site.text(path).split(|letter: char| !letter.is_alphanumeric());
        assert_eq!(words.find(|word| ["mul", "slow", "toy2"].contains(word)), None, "{path}");
    }
}

#[test]
fn the_guide_links_to_every_table_and_opens_each() {
    let guide = SITE.html("wait-states/index.html");
    for target in crate::reference::target_json("index")["targets"].as_array().unwrap() {
        let page = format!("{}.html", target["name"].as_str().unwrap());
        assert!(guide.links_to(&page), "{page}");
        assert_has(&SITE.html(&format!("wait-states/{page}")).text, "The hardware misses some dependencies");
    }
}
