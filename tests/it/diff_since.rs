//! `diff --since`, with a folder and with git.

use crate::diff_git::commit;
use crate::llvm_releases::imported;
use crate::support::{Project, Run, assert_has, fixture, repository};
use serde_json::{Value, json};
use snapbox::{assert_data_eq, str};

const TOY1: &str = "content/targets/toy1.toml";
const TOY2: &str = "content/targets/toy2.toml";

/// The toy, with a copy of it in `../old`.
fn with_copy() -> Project {
    let project = Project::toy();
    project.write_all("../old", &fixture("toy"));
    project
}

#[test]
fn a_git_revision_is_read_and_the_work_tree_and_index_left_alone() {
    let project = Project::toy();
    commit(&project, ".");
    project.replace(TOY1, "halt\n", "halt\nsleep\n").write("untracked.txt", "mine");
    let before = project.tree("");
    assert_data_eq!(
        project.run("diff --since HEAD").ok().stdout,
        str![[r#"
The changes reach 2 of 2 targets: toy1, toy2

toy1: 1 added, 0 removed, 0 renamed, 0 changed

Other changes
    1  New instructions: sleep

toy2: 1 added, 0 removed, 0 renamed, 0 changed

Other changes
    1  New instructions: sleep

Details of toy1
+ sleep

Details of toy2
+ sleep

"#]]
    );
    project.tree("").assert_same(&before);
    assert_has(&project.run("diff --since HEAD~1").fails().stderr, "neither a project's folder nor a git revision");
}

#[test]
fn the_project_may_lie_deep_in_its_repository() {
    let project = Project::empty();
    project.write_all("docs/isa", &fixture("toy"));
    commit(&project, ".");
    project.replace(&format!("docs/isa/{TOY2}"), "mul ", "div ");
    let diff = &project.run("--project docs/isa diff --since HEAD toy2 --format json").ok().json()["targets"];
    assert_eq!(json!([diff[0]["added"], diff[0]["removed"], diff[1]]), json!([["div"], ["mul"], null]));
}

#[test]
fn a_project_is_not_compared_with_itself() {
    for folder in ["./", "../project"] {
        assert_has(&Project::toy().run(&format!("diff --since {folder}")).fails().stderr, "this project's own folder");
    }
}

#[test]
fn rewording_is_listed_apart_and_is_no_change() {
    let project = with_copy();
    project.replace("content/operands.toml", "Receives the result.", "Takes the result.");
    assert_data_eq!(
        project.run("diff --since ../old --exit-code").ok().stdout,
        str![[r#"
No instruction changes: toy1, toy2

Reworded: 2 pages
  isa/toy1_dst_aaaaaa.html
  isa/toy2_dst_aaaaaa.html

"#]]
    );
}

#[test]
fn keys_digits_names_and_line_breaks_are_no_change() {
    let project = with_copy();
    for file in [TOY1, TOY2, "content/operands.toml", "content/pages/guide.md"] {
        project.replace(file, "dst32", "result");
    }
    project.replace("content/operands.toml", "aaaaaa", "ababab").replace(TOY1, "src0=", "left=");
    project.replace("content/operands.toml", "signal.\nEach", "signal. Each").replace(TOY1, "CTL =", "FLOW =");
    assert_eq!(project.run("diff --since ../old").ok().stdout, "No instruction changes: toy1, toy2\n");
}

#[test]
fn a_choice_equals_its_words_as_patterns() {
    let project = with_copy();
    project.replace("../old/content/definitions.toml", r#""skip:{0..255}""#, r#""skip:2", "skip:4""#);
    project.replace("content/definitions.toml", "skip:{0..255}", "skip:{4|2}");
    assert_eq!(project.run("diff --since ../old").ok().stdout, "No instruction changes: toy1, toy2\n");
}

#[test]
fn a_changed_definition_reaches_the_forms_that_use_it() {
    let project = with_copy();
    project.replace("content/operands.toml", "kinds = [\"r\", \"tiny\"]", "kinds = [\"r\"]");
    let summary = project.run("diff --since ../old toy1 --summary").ok().stdout;
    assert_has(&summary, "Operands src, src0 and src1 no longer take tiny: add, add_wide, neg");
}

/// The summary of a project on a base against the same without one file.
fn summary_of_edit(base: &str, target: &str, file: &str, text: &str) -> String {
    let project = Project::empty();
    for folder in ["../old", "."] {
        project.write(&format!("{folder}/content/site.toml"), format!("format = 1\nbase = '{base}'\n"));
    }
    project.write(&format!("content/{file}"), text);
    project.run(&format!("diff --since ../old {target} --summary --exit-code")).fails().stdout
}

/// One table of a reference's file, with some of its text replaced.
fn edited_table(file: &str, header: &str, old: &str, new: &str) -> String {
    let text = std::fs::read_to_string(repository(file)).unwrap();
    let table = text[text.find(header).unwrap()..].split("\n\n").next().unwrap();
    assert_has(table, old);
    table.replace(old, new)
}

#[test]
fn an_edit_that_changes_verdicts_is_never_silent() {
    let modifier = |header, old, new| edited_table("content/modifiers.toml", header, old, new);
    let lacking = "[[exceptions]]\nmnemonics = ['s_nop']\nsubject = 'mnemonic'\ngpus = ['gfx1200']\nreason = 'A test.'";
    for (base, target, file, text, is_breaking, words) in [
        (
            "amdgpu",
            "gfx942",
            "edit.toml",
            modifier("[modifiers.sc0]", "any_order = \"", "any_order = \"x"),
            true,
            "Modifier sc0: an edit to the field any_order may break lines",
        ),
        ("amdgpu", "gfx942", "edit.toml", modifier("[modifiers.clamp]", "off = ", "# "), true, "noclamp"),
        (
            "amdgpu",
            "gfx11",
            "edit.toml",
            modifier("[modifiers.tfe]", "image_*\"", "image_*\", no = '*'"),
            false,
            "Modifier tfe: an edit to the field off_in may allow more lines",
        ),
        ("amdgpu", "gfx942", "targets/gfx942.toml", "name = 'gfx942'\nalign = { v = 4 }".into(), true, "v[2:5]"),
        (
            "amdgpu",
            "gfx12",
            "targets/gfx12.toml",
            format!("name = 'gfx12'\n{lacking}"),
            true,
            "No longer on gfx1200: s_nop",
        ),
        (
            "amdgpu",
            "gfx942",
            "site.toml",
            "format = 1\nbase = 'amdgpu'\ndefault_suffix = ''".into(),
            true,
            "File site.toml: an edit to the field default_suffix may break lines",
        ),
        (
            "amdgpu",
            "gfx942",
            "edit.toml",
            edited_table("content/wait_states/classes.toml", "[classes.nop]", "idles_up_to = ", "idles_up_to = 1 #"),
            false,
            "Class nop: an edit to the field idles_up_to may change which hazards are found",
        ),
        (
            "ptx",
            "sm_90",
            "edit.toml",
            "[types.u32]\nregisters = ['u32']".into(),
            true,
            "Type u32: an edit to the fields registers, wider, constants, sort and as_bits may break lines",
        ),
        (
            "ptx",
            "sm_90",
            "targets/sm_90.toml",
            "name = 'sm_90'\nsince = '8.5'".into(),
            true,
            "Target sm_90: an edit to the field since may break lines",
        ),
    ] {
        let summary = summary_of_edit(base, target, file, &text);
        assert_has(&summary, words);
        assert_eq!(summary.contains("Breaking changes"), is_breaking, "{summary}");
    }
}

#[test]
fn a_renamed_target_is_followed() {
    let project = with_copy();
    project.replace(TOY2, "name = \"toy2\"", "name = \"toy3\"").replace(TOY2, "\"tin2\"", "\"tin2\", \"toy2\"");
    project.replace(TOY2, "src1=src32 | sat", "src1=src32");
    assert_data_eq!(
        project.run("diff --since ../old --format markdown --summary").ok().stdout,
        str![[r#"
### toy2 → toy3

0 added, 0 removed, 0 renamed, 1 changed.

**Breaking changes**

- Modifier sat removed (1): `mul`
  - Breaks `mul r1, r2, r3 sat`

**Other changes**

- toy2 became toy3

No instruction changes: toy1.

"#]]
    );
}

/// Each line of each summary, as its target, its text and its mnemonics.
fn changes(old: u32, new: u32) -> Vec<(String, String, Vec<String>)> {
    let (old, new) = (imported(old), imported(new));
    let comparison = Run::of(new.command("diff --format json --since").arg(old.path(""))).ok().json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let lines = comparison["targets"].as_array().unwrap().iter().flat_map(|diff| {
        diff["summary"].as_array().unwrap().iter().map(move |line| {
            (text(&diff["new"]), text(&line["text"]), line["mnemonics"].as_array().unwrap().iter().map(text).collect())
        })
    });
    lines.collect()
}

#[test]
#[ignore = "needs LLVM's docs"]
fn llvm_15_to_16_shows_what_its_maintainers_wrote() {
    let changes = changes(15, 16);
    let missing = [
        ("gfx9", "buffer_load_dword", "tfe added"),
        ("gfx9", "v_max3_f16", "omod added"),
        ("gfx9", "v_cndmask_b32_dpp", "now take abs and neg"),
        ("gfx908", "v_dot2c_f32_f16_dpp", "now take abs and neg"),
        // Their summary says abs and neg, but the tag that the pages lose stands for sext.
        ("gfx9", "v_mov_b32_sdwa", "no longer take sext"),
        ("gfx10", "v_permlane16_b32", "literal"),
        ("gfx10", "v_permlanex16_b32", "literal"),
        ("gfx10", "image_gather4h", "New instructions"),
        ("gfx908", "v_dot2c_f32_f16_e64", "New VOP3 forms"),
        ("gfx908", "v_dot4c_i32_i8_e64", "New VOP3 forms"),
        ("gfx908", "v_dot8c_i32_i4_e64", "New VOP3 forms"),
        ("gfx9", "image_sample_d", "was 1 to 4, 8 or 16 dwords, and is now 1 to 12 dwords"),
    ]
    .into_iter()
    .filter(|(target, mnemonic, words)| {
        !changes
            .iter()
            .any(|line| line.0 == *target && line.1.contains(words) && line.2.contains(&mnemonic.to_string()))
    });
    assert_eq!(missing.collect::<Vec<_>>(), []);
}

#[test]
#[ignore = "needs LLVM's docs"]
fn llvm_19_to_22_shows_just_four_changes() {
    let changes = changes(19, 22);
    let lines: Vec<String> = changes.iter().map(|(target, text, _)| format!("{target}: {text}")).collect();
    assert_eq!(
        lines,
        [
            "gfx942: Removed GPUs: gfx940, gfx941",
            "gfx942: gfx940 became gfx942",
            "gfx11: Removed instructions",
            "gfx12: gfx12 is new"
        ]
    );
    let removed = &changes[2].2;
    assert!(removed.len() == 6 && removed.iter().all(|name| name.starts_with("buffer_load_lds_")), "{removed:?}");
}
