//! `import llvm`, on two made-up releases in LLVM's layout.

use crate::saved_files::{SAVES, saved};
use crate::support::{Project, Tree, assert_has, fixture, form};
use serde_json::json;
use snapbox::{assert_data_eq, str};

const IMPORT: &str = "import llvm new --into out";
const GFX9: &str = "new/AMDGPU/AMDGPUAsmGFX9.rst";

fn docs() -> Project {
    let project = Project::empty();
    project.write_all("", &fixture("rst"));
    project
}

/// Imports, and gives the site. It must build with the ledger that the import wrote.
fn site(project: &Project, options: &str) -> Tree {
    project.run(&format!("{IMPORT} {options}")).ok();
    project.run("--project out build --locked").ok();
    project.tree("out/site")
}

#[test]
fn rows_and_facts_are_carried_over() {
    let project = docs();
    assert_eq!(project.run(IMPORT).ok().stdout, "Imported 3 targets with 5 rows: out\n");
    let target = project.run("--project out export gfx9").ok().json();
    let twirl = form(&target, "t_twirl");
    let source = &twirl["operands"][1];
    assert_eq!(json!([twirl["encoding"], twirl["modifiers"]]), json!(["VOP1", ["spin"]]));
    assert_eq!(json!([source["name"], source["tags"]]), json!(["src0", ["m"]]));
    let facts = |slot: &serde_json::Value| target["operands"][slot["operand"].as_str().unwrap()].clone();
    let source = facts(source);
    assert_eq!(json!([source["bits"], source["kinds"]]), json!([[64], ["v", "s"]]));
    assert_eq!(source["url"], "AMDGPU/gfx9_src_222222.html");
    assert_eq!(facts(&twirl["operands"][0])["role"], "output");
    assert_eq!(facts(&form(&target, "t_nap")["operands"][0])["range"], json!([0, 99]));
    assert_eq!(form(&target, "t_rest")["operands"], json!([]));
    assert_eq!(target["modifiers"]["spin"]["syntax"], json!(["spin:{0..9}"]));
}

#[test]
fn identical_definitions_become_one_and_keep_each_target_s_digits() {
    let project = docs();
    let site = site(&project, "");
    assert_eq!(project.read("out/content/operands/vdst.toml").matches("[operands.").count(), 1);
    for page in ["AMDGPU/gfx9_vdst_111111.html", "AMDGPU/gfx906_vdst_111111.html", "AMDGPU/gfx942_vdst_555555.html"] {
        assert_eq!(site.landing(page), page);
    }
}

#[test]
fn a_page_of_additions_extends_its_core() {
    let project = docs();
    project.run(IMPORT).ok();
    let target = project.run("--project out export gfx906").ok().json();
    assert_eq!(json!([form(&target, "t_hop")["inherited"], form(&target, "t_nap")["inherited"]]), json!([false, true]));
}

#[test]
fn the_title_names_the_target_and_the_old_urls_redirect() {
    let project = docs();
    let site = site(&project, "");
    assert_eq!(project.run("--project out export GFX940").ok().json()["name"], "gfx942");
    assert_eq!(site.landing("AMDGPU/AMDGPUAsmGFX940.html#vop1"), "AMDGPU/AMDGPUAsmGFX942.html#vop1");
    assert_eq!(site.landing("AMDGPU/gfx940_imm16_333333.html"), "AMDGPU/gfx942_imm16_333333.html");
    let by_label = site.landing("AMDGPU/gfx940_operands.html#amdgpu-synid-gfx940-vdst-555555");
    assert_eq!(by_label, "AMDGPU/gfx942_vdst_555555.html");
}

#[test]
fn a_section_that_targets_spell_differently_is_one_encoding() {
    let project = docs();
    let site = site(project.write_all("new", &fixture("rst/later")), "");
    for name in ["gfx950", "gfx11"] {
        let target = project.run(&format!("--project out export {name}")).ok().json();
        let encodings = ["t_itch", "t_pack"].map(|mnemonic| &form(&target, mnemonic)["encoding"]);
        assert_eq!(json!(encodings), json!(["FLAT SCRATCH", "TOY_BOX"]));
    }
    let page = site.html("AMDGPU/AMDGPUAsmGFX950.html");
    assert!(["flat-scratch", "flat-glbl"].iter().all(|id| page.ids().contains(id)));
    assert_has(&page.text, "CDNA 4");
}

#[test]
fn prose_comes_with_its_licence_unless_only_facts_are_wanted() {
    let project = docs();
    let with_prose = site(&project, "");
    assert_has(&with_prose.html("AMDGPU/gfx9_vdst_111111.html").text, "Where the purple answer lands.");
    assert_has(&with_prose.html("AMDGPUInstructionSyntax.html").text, "then v<N>.");
    assert!(with_prose.html("AMDGPUInstructionNotation.html").links_to("AMDGPUInstructionSyntax.html"));
    assert_has(&project.read("out/NOTICE.md"), "Apache-2.0 with LLVM exceptions");

    let facts = site(&docs(), "--facts-only");
    assert!(
        facts
            .pages()
            .all(|page| ["purple", "Toys break", "Violet"].iter().all(|word| !facts.text(page).contains(word)))
    );
    assert!(facts.html("AMDGPUModifierSyntax.html").ids().contains("amdgpu-synid-spin"));
}

#[test]
fn earlier_pages_go_to_their_redirect_targets() {
    let site = site(&docs(), "--previous old");
    assert_eq!(site.landing("AMDGPU/gfx9_vdst_1.html"), "AMDGPU/gfx9_vdst_111111.html");
    assert_eq!(site.landing("AMDGPU/gfx9_m.html"), "AMDGPU/gfx9_m_444444.html");
    assert_eq!(site.landing("AMDGPU/gfx9_src_2.html"), "AMDGPU/AMDGPUAsmGFX9.html");
    assert!(site.html("AMDGPU/gfx9_src_222222.html").ids().contains("amdgpu-synid-gfx9-src-1"));
}

#[test]
fn a_split_operand_goes_to_its_commonest_replacement() {
    let project = docs();
    let rows = |names: &[&str], label: &str| -> String {
        names.iter().map(|name| format!("    {name} :ref:`x<amdgpu_synid_gfx9_{label}>`\n")).collect()
    };
    let new = rows(&["t_a"], "imm16_333333") + &rows(&["t_b", "t_c"], "src_222222");
    project.replace(GFX9, "    t_twirl", &(new + "    t_twirl"));
    project.replace(
        "old/AMDGPU/AMDGPUAsmGFX9.rst",
        "    t_gone",
        &(rows(&["t_a", "t_b", "t_c"], "src_2") + "    t_gone"),
    );
    assert_eq!(site(&project, "--previous old").landing("AMDGPU/gfx9_src_2.html"), "AMDGPU/gfx9_src_222222.html");
}

#[test]
fn the_ending_and_the_way_of_saving_make_no_difference() {
    let import = |files: &Tree| {
        let project = Project::empty();
        project.write_all("new", files).run(IMPORT).ok();
        project.tree("out")
    };
    let files = fixture("rst/new");
    let expected = import(&files);
    import(&Tree(files.0.iter().map(|(path, bytes)| (format!("{path}.txt"), bytes.clone())).collect()))
        .assert_same(&expected);
    for (_, edit) in SAVES {
        import(&saved(&files, edit)).assert_same(&expected);
    }
    // In reST, a tab goes to the next multiple of eight columns.
    let with_tabs = saved(&files, |text| text.replace("    spin:{0..9}  Turns", "    spin:{0..9}\t Turns"));
    import(&with_tabs).assert_same(&expected);
}

#[test]
fn what_is_not_understood_is_an_error_at_its_line() {
    let project = docs();
    project.replace(GFX9, "t_rest", "t_rest  bare").replace(
        "new/AMDGPUOperandSyntax.rst",
        "Silver registers.",
        ".. image:: toy.png",
    );
    assert_data_eq!(
        project.run(IMPORT).fails().stderr,
        str![[r#"
error: the importer does not know the directive `image`
  --> new/AMDGPUOperandSyntax.rst:17:1
   |
17 | .. image:: toy.png
   | ^^^^^^^^^^^^^^^^^^

error: `bare` is not a :ref: to an operand, a tag or a modifier
  --> new/AMDGPU/AMDGPUAsmGFX9.rst:23:1
   |
23 |     t_rest  bare
   | ^^^^^^^^^^^^^^^^

2 problems

"#]]
    );
    assert!(!project.path("out").exists());
}

#[test]
fn no_row_or_fact_is_dropped() {
    for (file, old, new, message) in [
        (GFX9, "t_rest", "t_rest\n    t_rest", "lists `t_rest` twice"),
        (GFX9, "    t_rest", "t_rest", "something else than a listing"),
        (GFX9, "synid_spin", "synid_spun", "nothing defines the label"),
        (GFX9, "gfx9_m_444444", "gfx9_m_0", "nothing defines the label"),
        (GFX9, "DS\n--\n\n.. parsed-literal::", "DS\n--\n\n.. parsed-literal:", "did you mean `.. parsed-literal::`"),
        (GFX9, "DS\n--\n", "", "outside any encoding"),
        ("new/AMDGPU/gfx9_src_222222.rst", "2 dwords.", "plenty.", "does not understand the size"),
        ("new/AMDGPU/gfx9_src_222222.rst", ", :ref:", " or so :ref:", "something else than references"),
        ("new/AMDGPU/gfx9_vdst_111111.rst", "*purple*", ":math:`x`", "does not know the role"),
    ] {
        let project = docs();
        let text = project.replace(file, old, new).run(IMPORT).fails().stderr;
        assert_has(&text, message);
        assert_has(&text, &format!("--> {file}:"));
    }
}

#[test]
fn a_row_may_stand_on_the_line_of_its_directive() {
    let project = docs();
    project.replace(GFX9, "DS\n--\n\n.. parsed-literal::", "DS\n--\n\n.. parsed-literal:: t_first");
    assert_has(&project.run(IMPORT).ok().stdout, "6 rows");
}

#[test]
fn a_folder_that_holds_files_is_left_alone() {
    let project = docs();
    let before = project.write("out/notes.txt", "mine").tree("out");
    assert_data_eq!(
        project.run(IMPORT).fails().stderr,
        str![[r#"
error: out already holds files; choose a new or empty folder

"#]]
    );
    project.tree("out").assert_same(&before);
    project.remove("out/notes.txt").write("out/.git/HEAD", "mine").run(IMPORT).ok();
}

#[test]
fn the_wrong_folder_is_explained() {
    assert_data_eq!(
        docs().run("import llvm new/AMDGPU --into out").fails().stderr,
        str![[r#"
error: new/AMDGPU has no AMDGPU/AMDGPUAsm*.rst; name a checkout's llvm/docs, or the _sources folder of built docs

"#]]
    );
}
