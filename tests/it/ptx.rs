//! The PTX reference.

use crate::support::{Project, Run, assert_has, repository, tool};
use itertools::Itertools;
use std::sync::LazyLock;

pub static PTX: LazyLock<Project> = LazyLock::new(|| Project::copy_of("references/ptx"));

fn kernel() -> String {
    std::fs::read_to_string(repository("tests/fixtures/matmul.ptx")).unwrap()
}

/// The number and the status of each line that needs attention.
fn findings(text: &str, targets: &str) -> Vec<(u64, String)> {
    let folder = Project::empty();
    folder.write("k.ptx", text);
    let report =
        Run::of(PTX.command(&format!("diff {targets} --format json --in")).arg(folder.path("k.ptx"))).ok().json();
    let lines = report["lines"].as_array().unwrap().iter();
    lines.map(|line| (line["line"].as_u64().unwrap(), line["status"].as_str().unwrap().to_owned())).collect()
}

/// Each with a target that takes it, the lowest version there, and a target that refuses it.
const LINES: [(&str, &str, &str, &str); 9] = [
    ("ld.relaxed.gpu.global.L2::cache_hint.v4.f32 {%f1, %f2, %f3, %f4}, [%rd1+16], %rd2;", "sm_80", "7.4", "sm_75"),
    ("ld.f32.v4.L2::cache_hint.global.gpu.relaxed {%f1, %f2, %f3, %f4}, [%rd1+16], %rd2;", "sm_80", "7.4", "sm_75"),
    ("@!%p0 setp.lt.and.bf16x2 %p1|_, %r1, %r2, !%p3;", "sm_90", "7.8", "sm_89"),
    ("cvt.rn.satfinite.e4m3x2.f32 %rs1, %f1, %f2;", "sm_90", "7.8", "sm_86"),
    ("cvt.rn.satfinite.e4m3x2.f32 %rs1, %f1, %f2;", "sm_89", "8.1", "sm_87"),
    ("atom.cas.b128 %rq1, [%rd1], %rq2, %rq3;", "sm_90", "8.3", "sm_89"),
    (
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r0,%r1}, {%r2,%r3,%r4,%r5}, {%r6,%r7}, {%r0,%r1};",
        "sm_80",
        "7.0",
        "sm_75",
    ),
    (
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%f1,%f2,%f3,%f4}, %rd1, %rd2, 1, 1, 1, 0, 0;",
        "sm_90a",
        "8.0",
        "sm_100a",
    ),
    ("tcgen05.mma.cta_group::1.kind::i8 [%r1], %rd1, %rd2, %r2, %p1;", "sm_110a", "9.0", "sm_103a"),
];

#[test]
fn show_says_which_targets_take_a_line_and_from_which_version() {
    for (line, taking, version, refusing) in LINES {
        let targets = PTX.show(line, "--format json").ok().json()["lines"][0]["targets"].clone();
        assert_eq!(
            (&targets[taking]["since"], &targets[refusing]["status"]),
            (&version.into(), &"invalid".into()),
            "{line}"
        );
    }
    let text = PTX.show(LINES[3].0, "").ok().stdout;
    assert_has(&text, "on sm_89: legal from .version 8.1 (CUDA 12.1)");
    assert_has(&text, "were not checked");
}

#[test]
fn scale_factors_may_stand_in_braces_as_cutlass_writes_them() {
    let opcode = "mma.sync.aligned.kind::mxf8f6f4.block_scale.m16n8k32.row.col.f32.e2m1.e2m1.f32.ue8m0";
    let line = format!(
        "{opcode} {{d0, d1, d2, d3}}, {{a0, a1, a2, a3}}, {{b0, b1}}, {{d0, d1, d2, d3}}, {{sa}}, {{0, 0}}, sb, {{0, 0}};"
    );
    assert_has(&PTX.show(&line, "--target sm_120a").ok().stdout, "legal from .version 8.7");
}

#[test]
fn a_directive_is_held_to_its_place_its_targets_and_its_version() {
    let file = |version: &str, target: &str, directive: &str| {
        format!(
            ".version {version}\n.target {target}\n.address_size 64\n.entry k(.param .u64 p)\n.maxntid 128\n{directive}\n{{\nret;\n}}\n"
        )
    };
    let invalid = [(6, "invalid".to_owned())];
    assert_eq!(findings(&file("7.8", "sm_90", ".maxclusterrank 8"), "sm_90 sm_90"), []);
    assert_eq!(findings(&file("7.8", "sm_80", ".maxclusterrank 8"), "sm_80 sm_80"), invalid);
    assert_eq!(findings(&file("8.8", "sm_90", ".language \"a.b {\""), "sm_90 sm_90"), invalid);
    assert_eq!(findings(&file("9.3", "sm_90", ".language \"a.b {\" .pragma \"nounroll\";"), "sm_90 sm_90"), []);
    assert_eq!(findings(&file("9.0", "sm_90", ".noreturn"), "sm_90 sm_90"), invalid);
    assert_eq!(findings(&file("9.0", "sm_90", ".maxregs 64"), "sm_90 sm_90"), invalid);
}

#[test]
fn a_page_lists_where_the_manual_and_ptxas_disagree() {
    let site = Project::copy_of("references/ptx").build();
    let (stricter, _) = site.text("errata.html").split_once("id=\"looser\"").unwrap();
    assert_has(stricter, "atom.add.s64");
    assert!(!Project::toy().build().0.contains_key("errata.html"));
}

#[test]
fn a_project_on_it_sets_a_target_s_version_and_learns_how_to_take_a_table_away() {
    let project = Project::empty();
    project.write("content/site.toml", "format = 1\nbase = 'ptx'\n");
    let show = |text: &str| {
        project.write("content/targets/sm_90.toml", format!("name = 'sm_90'\n{text}\n"));
        project.run("show ret; --target sm_90")
    };
    assert_has(&show("since = '8.5'").ok().stdout, "legal from .version 8.5");
    assert_has(&show("remove = ['ret']").fails().stderr, "write that table with `not on sm_90` in its `since`");
    assert_has(
        &show("aliases.plus = 'add'").fails().stderr,
        "`add` has a table of forms, and such an instruction can have no alias",
    );
}

#[test]
fn a_refusal_names_its_cause() {
    for (line, cause) in [
        ("cvt.f16.f32 %h1, %f1;", ".rn"),
        ("mul.s32 %r1, %r2, %r3;", ".lo"),
        ("suld.cg.b.1d.b32.trap %r1, [%rd1, {%r2}];", "right after suld"),
        ("div.f32 %f1, %f2, %f3;", ".approx"),
        ("fma.rz.bf16 %rs1, %rs1, %rs2, %rs3;", "not `.rz`"),
        ("atom.cas.b64 %rd1, [%rd2], %rd3;", "takes 4 operands"),
        ("ld.global.v4.f32 {%f1, %f2}, [%rd1];", "a vector of 4 items"),
        ("ld.golbal.f32 %f1, [%rd1];", "global"),
        (".reg .f32 x; add.s32 x, x, 1;", "`x` is .f32"),
        ("wgmma.fence.sync.aligned;", "it is on sm_90a"),
    ] {
        assert_has(&PTX.show(line, "--target sm_90").fails().stdout, cause);
    }
}

#[test]
fn an_opcode_or_a_part_of_one_gives_its_forms() {
    assert_has(&PTX.show("add.f32x2", "").ok().stdout, "on sm_75 to sm_90a: no");
    let sparse = PTX.show("mma.sp", "--target sm_80 --format json").ok().json();
    let forms = sparse["targets"]["sm_80"]["forms"].as_array().unwrap();
    assert!(!forms.is_empty() && forms.iter().all(|form| form["signature"].as_str().unwrap().contains(".sp")));
    assert_has(&PTX.show("add.f33", "").fails().stderr, "no target has `add.f33`");
}

#[test]
fn a_port_from_hopper_names_the_target_and_the_wgmma_lines() {
    assert_eq!(findings(&kernel(), "sm_90a sm_90a"), []);
    assert_eq!(findings(&format!("\u{feff}{}", kernel().replace('\n', "\r\n")), "sm_90a sm_90a"), []);
    assert_eq!(findings(&kernel(), "sm_90a sm_100a"), [3, 27, 28, 30, 31].map(|line| (line, "breaks".to_owned())));
}

#[test]
fn each_loss_in_the_common_ports_has_a_line_and_a_note() {
    for (pair, loses) in [
        ("sm_80 sm_89", false),
        ("sm_80 sm_90a", false),
        ("sm_90a sm_100a", true),
        ("sm_90a sm_120a", true),
        ("sm_100a sm_120a", true),
    ] {
        let text = PTX.run(&format!("diff {pair} --breaking --summary")).ok().stdout;
        let words = text.lines().skip(3).filter_map(|line| line.split_whitespace().next()).dedup().collect_vec();
        assert_eq!(!words.is_empty(), loses, "{text}");
        assert!(words.chunks(3).all(|loss| loss[1..] == ["breaks", "instead"]), "{text}");
    }
}

#[test]
fn a_note_on_a_qualifier_comes_only_with_that_qualifier() {
    let copy = "cp.async.bulk.tensor.2d.shared::cluster.global.tile::gather4.mbarrier::complete_tx::bytes";
    let advice = |qualifier: &str| {
        let line = format!("{copy}{qualifier} [%r1], [%rd1, {{%r1, %r1, %r1, %r1, %r1}}], [%r1];");
        let folder = Project::empty();
        folder.write(
            "k.ptx",
            format!(".version 9.0\n.target sm_100a\n.entry k {{ .reg .b32 %r1; .reg .b64 %rd1;\n{line}\n}}"),
        );
        Run::of(PTX.command("diff sm_100a sm_120a --in").arg(folder.path("k.ptx"))).ok().stdout
    };
    assert_has(&advice(""), "gather its own rows");
    assert!(!advice("").contains("Leave out .cta_group"));
    assert_has(&advice(".cta_group::1"), "Leave out .cta_group");
}

#[test]
fn what_only_ptxas_lets_pass_is_legal_with_a_remark() {
    assert_has(&PTX.show("add.finite.s32 a, b, c;", "--target sm_90").ok().stdout, "but no manual allows it");
    assert!(!PTX.show("add.s32 a, b, c;", "--target sm_90").ok().stdout.contains("no manual"));
    PTX.show("add.finite.s32 a, b;", "--target sm_90").fails();
    PTX.show("ldmatrix.sync.aligned.m8n8.x1.b16.b8x16 {a}, [b];", "--target sm_80").fails();
}

#[test]
fn declarations_and_calls_are_held_to_their_types() {
    let file = |version: &str, register: &str| {
        format!(
            ".version {version}\n.target sm_80\n.func f(.param .b32 a) {{}}\n.entry k {{\n.reg .{register} r;\ncall f, (r);\n}}"
        )
    };
    assert_eq!(findings(&file("8.0", "u32"), "sm_80 sm_80"), []);
    assert_eq!(findings(&file("8.3", "b128"), "sm_80 sm_80"), [(6, "invalid".to_owned())]);
    assert_eq!(findings(&file("8.2", "b128"), "sm_80 sm_80"), [5, 6].map(|line| (line, "invalid".to_owned())));
}

#[test]
fn a_line_that_looks_like_a_legal_one_is_judged_by_its_own_names() {
    let legal = "add.s32 %r1, %r1, %r1;\n".repeat(100);
    let file = format!(
        ".version 9.0\n.target sm_90\n.entry k {{ .reg .b32 %r<4>, add, sud; .reg .f64 %f<4>;\n{legal}\
        add.s32 %r1, %r4, %r1;\nadd.s32 %r1, %f1, %r1;\nsud.s32 %r1, %r1, %r1;\n{{ .reg .f64 %r1;\n{}}} }}",
        "add.s32 %r1, %r1, %r1;\n"
    );
    assert_eq!(findings(&file, "sm_90 sm_90"), [104, 105, 106, 108].map(|line| (line, "invalid".to_owned())));
}

#[test]
fn a_fetch_with_a_separate_sampler_is_unjudged() {
    let file = ".version 9.0\n.target sm_90, texmode_independent\n.entry k { .reg .f32 f; .reg .b64 t;\n\
        tex.1d.v4.f32.f32 {f, f, f, f}, [t, t, {f}];\n}";
    assert_eq!(findings(file, "sm_90 sm_90"), [(4, "unjudged".to_owned())]);
}

/// Each is one edit to the kernel, with the line that is then invalid.
const EDITS: [(&str, &str, u64); 9] = [
    ("%r3, %r1, -1", "%r9, %r1, -1", 37),
    ("%r3, %r1, -1", "%r3, %f1, -1", 37),
    ("%r3, %r1, -1", "%r3, half, -1", 37),
    ("st.shared.b16 [tiles+2]", "st.param.b16 [matmul_param_1]", 35),
    ("@!%p1", "@!%r1", 35),
    ("[limits+4]", "[tiles+4]", 25),
    (".version 8.7", ".version 7.8", 2),
    ("ld.global.u32   %r2", "ld.volatile.local.u32 %r2", 25),
    (".reg .b16 half", ".reg .b16 half, half", 33),
];

#[test]
fn a_file_is_held_to_its_declarations_and_its_version() {
    let (old, new, line) = EDITS[0];
    assert_eq!(
        findings(&kernel().replace(old, new).replace('\n', "\r"), "sm_90a sm_90a"),
        [(line, "invalid".to_owned())]
    );
    for (old, new, line) in EDITS {
        assert_eq!(findings(&kernel().replace(old, new), "sm_90a sm_90a"), [(line, "invalid".to_owned())], "{new}");
    }
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_agrees_on_that_file_and_its_edits() {
    let folder = Project::empty();
    let assembles = |text: String| {
        folder.write("k.ptx", text.replace(", debug", ""));
        Run::of(tool("ptxas").args(["-arch", "compute_90a"]).arg(folder.path("k.ptx"))).code == Some(0)
    };
    assert!(assembles(kernel()));
    EDITS.iter().for_each(|(old, new, _)| assert!(!assembles(kernel().replace(old, new)), "{new}"));
}

#[test]
#[ignore = "needs ptxas"]
fn the_reference_passes_and_its_record_is_current() {
    let project = Project::copy_of("references/ptx");
    let committed = project.read("verified.lock");
    project.remove("verified.lock");
    assert_has(&project.run("verify --lines 1000").ok().stdout, "The definitions agree with ptxas 13.5.79");
    let differing = project
        .read("verified.lock")
        .lines()
        .zip_longest(committed.lines())
        .position(|pair| pair.left() != pair.right());
    assert_eq!(differing, None, "run `isadoc verify` in references/ptx, and commit verified.lock");
}

#[test]
#[ignore = "needs ptxas"]
fn planted_wrong_facts_are_caught() {
    for (file, old, new, target, finding) in [
        (
            "qualifiers/memory.toml",
            "cluster = \"7.8 on sm_90\"",
            "cluster = \"7.8 on sm_89\"",
            "sm_89",
            "does not assemble",
        ),
        ("qualifiers/memory.toml", "cluster = \"7.8 on sm_90\"", "cluster = \"7.8 on sm_100\"", "sm_90", "is missing"),
        ("qualifiers/memory.toml", "cta\" = \"7.8\"", "cta\" = \"7.7\"", "sm_75", "does not assemble"),
        ("qualifiers/memory.toml", "cta\" = \"7.8\"", "cta\" = \"8.0\"", "sm_75", "of version"),
        ("directives.toml", "\"9.4 on sm_80\"", "\"9.4\"", "sm_75", ".minperctamemory"),
    ] {
        let project = Project::copy_of("references/ptx");
        project.replace(&format!("content/{file}"), old, new);
        assert_has(&project.run(&format!("verify --lines 1 --target {target}")).fails().stdout, finding);
    }
}
