//! The AMDGPU reference that ships in the binary.

use crate::support::{Project, Run, Tree, assert_has, repository, tool};
use isadoc::Resolved;
use std::process::Stdio;
use std::sync::LazyLock;

/// Built once, outside any project.
pub static SITE: LazyLock<Tree> = LazyLock::new(|| {
    let project = Project::empty();
    assert_has(&project.run("build --locked").ok().stderr, "using the built-in AMDGPU reference");
    project.tree("site")
});

/// A file of the site's `api/`.
pub fn target_json(name: &str) -> serde_json::Value {
    SITE.text(&format!("api/{name}.json")).parse().unwrap()
}

/// Each page that LLVM published under `AMDGPU/`, with the last release that has it.
pub fn published() -> Vec<(String, u32)> {
    let table = std::fs::read_to_string(repository("tests/fixtures/llvm_published_pages.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    rows.map(|row| (row[0].to_owned(), row[2].parse().unwrap())).collect()
}

pub fn assert_published_pages_land(site: &Tree) {
    let pages = published();
    assert_eq!(pages.len(), 2006);
    for (path, _) in &pages {
        assert!(site.landing(path).starts_with("AMDGPU/"), "{path}");
    }
    for (old, new) in [
        ("gfx940_imm16_0533c2.html", "gfx942_imm16_0533c2.html"),
        ("gfx940_imm16_73139a.html", "gfx942_imm16_0533c2.html"),
        ("gfx90a_sdst_3.html", "gfx90a_sdst_0804b1.html"),
        ("AMDGPUAsmGFX940.html#vop3p", "AMDGPUAsmGFX942.html#vop3p"),
    ] {
        assert_eq!(site.landing(&format!("AMDGPU/{old}")), format!("AMDGPU/{new}"));
    }
}

#[test]
fn every_page_that_llvm_published_lands_in_one_hop() {
    assert_published_pages_land(&SITE);
}

#[test]
fn every_published_page_is_in_the_ledger() {
    let ledger = std::fs::read_to_string(repository("urls.lock")).unwrap();
    let recorded: std::collections::HashSet<&str> = ledger.lines().collect();
    assert_eq!(published().into_iter().find(|(path, _)| !recorded.contains(path.as_str())), None);
}

#[test]
fn labels_of_the_gfx12_operands_file_lead_to_operand_pages() {
    let page = SITE.html("AMDGPU/gfx12_operands.html");
    let labels: Vec<&str> = page.values("a", "data-fragment").collect();
    assert!(labels.len() > 50 && labels.iter().all(|label| label.starts_with("amdgpu-synid-")));
    let landing = SITE.landing("AMDGPU/gfx12_operands.html#amdgpu-synid-gfx12-vdst-89680f");
    assert!(landing.starts_with("AMDGPU/gfx12_vdst_"), "{landing}");
}

#[test]
fn the_contract_s_pages_and_ids_exist() {
    assert!(SITE.html("AMDGPU/AMDGPUAsmGFX942.html").ids().contains("vop3p"));
    assert!(SITE.html("AMDGPUModifierSyntax.html").ids().contains("amdgpu-synid-gds"));
    for page in ["AMDGPUOperandSyntax", "AMDGPUInstructionSyntax", "AMDGPUInstructionNotation"] {
        assert!(SITE.has(&format!("{page}.html")), "{page}");
    }
    let home = SITE.html("index.html");
    for name in ["MI300X", "RX 7900", "gfx1103"] {
        assert_has(&home.text, name);
    }
    let targets = "7 8 9 900 904 906 908 90a 942 10 1011 1013 1030 11 12";
    for number in targets.split(' ') {
        assert!(home.links_to(&format!("AMDGPU/AMDGPUAsmGFX{number}.html")), "{number}");
        assert!(SITE.has(&format!("api/gfx{number}.json")), "{number}");
    }
}

#[test]
fn a_build_from_files_is_the_same_with_one_thread_or_many() {
    for threads in ["1", "7"] {
        let project = Project::amdgpu();
        Run::of(project.command("build").env("RAYON_NUM_THREADS", threads)).ok();
        project.tree("site").assert_same(&SITE);
    }
}

#[test]
#[ignore = "needs llvm-mc"]
fn every_gpu_that_the_assembler_knows_has_one_target() {
    let mut assembler = tool("llvm-mc-22");
    let help = Run::of(assembler.args(["-triple=amdgcn", "-mcpu=help"]).stdin(Stdio::null()));
    let is_gpu = |name: &&str| name.starts_with("gfx") && !name.contains('-');
    let processors = help.stderr.lines().filter(|line| line.ends_with(" processor."));
    let known: Vec<&str> = processors.filter_map(|line| line.split_whitespace().next()).filter(is_gpu).collect();
    let project = Resolved::new(crate::support::amdgpu_files()).unwrap();
    let mut ours: Vec<&str> =
        project.reference.targets.iter().flat_map(|target| &target.gpus).map(|gpu| &*gpu.name).collect();
    ours.sort_unstable();
    assert_eq!(ours, known);
}
