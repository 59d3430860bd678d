//! What targets and definitions share, so that each fact stands once.

use crate::reference::SITE;
use crate::support::{Project, assert_has, form, repository};
use itertools::Itertools;
use serde_json::{Value, json};

const TOY1: &str = "content/targets/toy1.toml";
const TOY2: &str = "content/targets/toy2.toml";
const TOY3: &str = "content/targets/toy3.toml";
const DEFINITIONS: &str = "content/definitions.toml";
const OPERANDS: &str = "content/operands.toml";

fn export(project: &Project, target: &str) -> Value {
    project.run(&format!("export {target}")).ok().json()
}

#[test]
fn a_kind_says_which_targets_have_it() {
    let project = Project::toy();
    project.write(TOY3, "name = 'toy3'\nextends = 'toy2'\n");
    let kinds = || {
        ["toy1", "toy2", "toy3"]
            .map(|name| export(&project, name)["operands"]["src32"]["kinds"].as_array().unwrap().len())
    };
    project.replace(DEFINITIONS, "[kinds.tiny]", "[kinds.tiny]\ntargets = ['toy2']");
    assert_eq!(kinds(), [1, 2, 2]);
    project.replace(DEFINITIONS, "targets = ['toy2']", "dropped_by = ['toy2']");
    assert_eq!(kinds(), [2, 1, 1]);
    project.append(TOY3, "kinds.tiny = true\n");
    assert_eq!(kinds(), [2, 1, 2]);
    let site = project.build();
    let page = site.pages().find(|path| path.starts_with("isa/toy1_src_")).unwrap();
    assert_has(&site.html(page).text, "The same ontoy3\n");
    assert_has(
        &project.replace(DEFINITIONS, "[kinds.r]", "[kinds.r]\ntargets = ['toy2']").refusal(),
        "toy1 has none of the kinds of `dst32`",
    );
}

#[test]
fn definitions_that_are_the_same_on_a_target_may_share_its_page() {
    let project = Project::toy();
    let plain =
        "[operands.plain]\nname = 'src'\ndigits = '111111'\nbits = [32]\nkinds = ['r']\nabout = 'A value to read.'\n";
    project.write("content/plain.toml", plain).replace(TOY1, "addr=src32", "addr=plain").replace(
        TOY2,
        "addr=src32",
        "addr=plain",
    );
    project.append(TOY2, "[digits]\nsrc32 = '111111'\n");
    assert_has(&project.refusal(), "both want the page isa/toy2_src_111111.html");
    project.replace(DEFINITIONS, "[kinds.tiny]", "[kinds.tiny]\ndropped_by = ['toy2']").build();
    assert_eq!(form(&export(&project, "toy2"), "add")["operands"][1]["operand"], "plain");
}

#[test]
fn remove_takes_patterns_modes_and_exceptions() {
    let project = Project::toy();
    project.append(DEFINITIONS, "[modes.wide]\n").prepend(TOY1, "modes = ['wide']\n");
    project.append(TOY1, "[[exceptions]]\nmnemonics = ['neg']\nsubject = 'modifier sat'\nreason = 'Odd.'\n");
    project.replace(TOY2, "[\"neg\"]", "['ADD*', 'p?us', '* in CTL', 'mode wide', 'exception modifier sat']");
    let toy2 = export(&project, "toy2");
    let mnemonics = toy2["forms"].as_array().unwrap().iter().map(|form| &form["mnemonic"]).collect_vec();
    assert_eq!(json!([mnemonics, toy2["aliases"], toy2["exceptions"]]), json!([["mul", "neg", "load"], {}, []]));
    assert_has(&project.run("diff toy1 toy2").ok().stdout, "Mode wide can no longer be selected");
    assert_has(&project.replace(TOY2, "ADD*", "sub*").refusal(), "unknown inherited form `sub*`");
}

#[test]
fn a_target_may_name_its_ancestors_lists_and_its_own_do_not_change_their_forms() {
    let project = Project::toy();
    project
        .replace(TOY2, "skip! pair", "@memory")
        .write(TOY3, "name = 'toy3'\nextends = 'toy2'\nmodifier_lists.memory = 'sat'\n");
    assert_eq!(form(&export(&project, "toy3"), "load")["modifiers"], json!(["skip", "pair"]));
}

#[test]
fn a_table_of_values_may_start_from_another() {
    let project = Project::toy();
    project.append(OPERANDS, "REST = 'Rests.'\n[operands.more]\nsyntax = ['{value}']\nvalues_from = 'signal'\nremove_values = ['W*']\nvalues.RUN = 'Runs.'\n");
    project.replace(TOY1, "halt", "halt more");
    assert_eq!(export(&project, "toy1")["operands"]["more"]["values"], json!(["REST", "RUN"]));
    assert_has(&project.replace(OPERANDS, "'W*'", "'WAEK'").refusal(), "did you mean `WAKE`?");
    assert_has(&project.replace(OPERANDS, "from = 'signal'", "from = 'more'").refusal(), "`values_from` loops");
}

#[test]
fn an_unused_definition_is_a_warning() {
    let project = Project::toy();
    for sort in ["operand", "tag", "kind", "modifier", "encoding", "mode", "layout"] {
        project.write("content/spare.toml", format!("[{sort}s.spare]\n"));
        assert_has(&project.run("check").ok().stderr, &format!(" the {sort} `spare`"));
    }
    assert_has(
        &project.replace(TOY1, "@memory", "skip pair").run("check").ok().stderr,
        "no form has the list `@memory`",
    );
}

#[test]
fn an_exception_that_no_finding_can_match_is_a_warning() {
    let stderr = |subject: &str| {
        let exception = format!("[[exceptions]]\nmnemonics = ['add']\nsubject = '{subject}'\nreason = 'Odd.'\n");
        Project::toy().append(TOY1, &exception).run("check").ok().stderr
    };
    assert_has(&stderr("kind huge of src0"), "no finding can have the subject");
    for subject in [
        "*",
        "kind *",
        "kind*src0",
        "size 2 words of dst",
        "size of dst with pair",
        "flip on src?",
        "dst as r if addr is not tiny",
    ] {
        assert_eq!(stderr(subject), "", "{subject}");
    }
}

#[test]
fn a_page_says_truly_what_its_target_shares() {
    let text = |name: &str| SITE.html(&format!("AMDGPU/AMDGPUAsmGFX{name}.html")).text;
    assert_has(&text("950"), "It lacks 2 of gfx942's forms");
    assert!(!text("942").contains("The core of") && !text("906").contains("It lacks"));
    assert_has(&text("9"), "The core ofgfx900, gfx904, gfx906");
}

#[test]
fn show_names_every_target_that_a_line_reaches() {
    let project = Project::toy();
    project.write(TOY3, "name = 'toy3'\norder = 3\nextends = 'toy2'\n");
    assert_has(&project.run("show halt --target toy3").ok().stdout, "toy1.toml:26, which toy2, toy3 inherit");
}

#[test]
fn the_reference_states_each_fact_once() {
    let files = isadoc::Project::at(&repository("")).unwrap().files().unwrap();
    let project = isadoc::Resolved::new(files).unwrap();
    assert!(project.warnings.is_empty(), "{:?}", project.warnings);
    let lines = project.reference.targets.iter().flat_map(|target| &target.forms).map(|form| form.span).unique();
    let keys = project.reference.operands.iter().map(|operand| &operand.page.key).unique().collect_vec();
    assert!(lines.count() <= 12_000 && keys.len() <= 350);
    assert_eq!(keys.iter().find(|key| key.rsplit('_').next().unwrap().parse::<u32>().is_ok()), None);
}
