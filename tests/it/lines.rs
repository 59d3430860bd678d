//! Verdicts on lines of assembly, through `diff --in` and `show`.

use crate::support::{Project, Run, assert_has, tool};
use itertools::Itertools;
use serde_json::{Value, json};
use snapbox::{assert_data_eq, str};

fn report(arguments: &str, text: &str) -> Value {
    Project::empty().write("k.s", text).run(&format!("diff {arguments} --format json --in k.s")).ok().json()
}

/// The status of each line that needs attention, by its number.
fn statuses(target: &str, text: &str) -> Vec<(u64, String)> {
    let report = report(&format!("{target} {target}"), text);
    let lines = report["lines"].as_array().unwrap().iter();
    lines.map(|line| (line["line"].as_u64().unwrap(), line["status"].as_str().unwrap().to_owned())).collect()
}

fn assert_legal(target: &str, lines: &[&str]) {
    let report = report(&format!("{target} {target}"), &lines.join("\n"));
    assert_eq!((&report["lines"], &report["fine"]), (&json!([]), &json!(lines.len())));
}

fn show(what: &str, arguments: &str) -> Run {
    Run::of(Project::empty().command(&format!("show {arguments}")).arg(what))
}

#[rustfmt::skip]
const REFUSED: &[(&str, &str, &str)] = &[
    ("gfx942", "v_fma_f32 v0, s0, s1, v2", "`s1` breaks the rule \"Constant bus\""),
    ("gfx900", "s_set_gpr_idx_on s0, gpr_idx(SRC0, DST, SRC0)", "`SRC0` stands twice in imask"),
    ("gfx1100", "s_and_b32 s1, 0x1234, 0x5678", "`0x5678` breaks the rule \"One literal\""),
    ("gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], v[16:31]", "both VGPRs or both AGPRs"),
    ("gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[2:17]", "the same registers, or share none"),
    ("gfx1100", "v_dual_add_f32 v0, v2, v3 :: v_dual_mul_f32 v1, v6, v7", "differ modulo 4"),
    ("gfx1100", "v_dual_add_f32 v0, v2, v3", "half of a dual instruction"),
    ("gfx1100", "image_sample_l v0, v[1:2], s[0:7], s[8:11] dmask:1 dim:2D", "3 for 2D"),
    ("gfx1100", "v_add_f16 v0.l, v1, v2.l", "names its half"),
    ("gfx1100", "s_mov_b32 s0, flat_scratch_lo", "gfx1100 has no `flat_scratch_lo`"),
    ("gfx1200", "v_add_f16 v0.l, v1.l, v2.l", "needs the mode true16"),
    ("gfx803", "s_mov_b64 s[0:1], xnack_mask", "gfx803 has no `xnack_mask`"),
    ("gfx942", "global_atomic_add_f32 v3, v[0:1], a2, off sc0", "not an AGPR"),
    ("gfx942", "global_atomic_add_f32 v3, v[0:1], v2, off", "vdst (written only with sc0)"),
    ("gfx942", "global_load_dword v0, v[1:2], off", "`v[1:2]` must start at a multiple of 2"),
    ("gfx942", "global_load_dword v0, v2, off", "takes 2 dwords here (if saddr is off, 2 dwords)"),
    ("gfx942", "global_load_dword v0, v[2:3], off glc", "`glc` is not a modifier of global_load_dword"),
    ("gfx942", "global_load_dword v0, v[2:3], off sc0 offset:4", "`offset:4` must come before sc0"),
    ("gfx942", "buffer_load_dword v0, off, s[0:3], 0 offset:4096", "from 0 to 4095"),
    ("gfx942", "s_mov_b32 s102, 0", "not within s0 to s101"),
    ("gfx942", "v_add_f16 v0, 0x12345, v1", "does not fit"),
    ("gfx942", "v_add_f32_e32 v0, v1, -v2", "does not take neg"),
    ("gfx942", "v_fma_f32 v0, abs(-v1), v2, v3", "neg cannot stand inside abs"),
    ("gfx942", "s_waitcnt vmcnt(64)", "from 0 to 63"),
    ("gfx942", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 33)", "from 1 to 32"),
    ("gfx1100", "s_getreg_b32 s0, hwreg(HW_REG_XCC_ID)", "hwreg cannot be `hwreg(HW_REG_XCC_ID)` on gfx1100"),
    ("gfx1100", "exp prim0 v0, v0, v0, v0", "tgt cannot be `prim0`"),
    ("gfx1200", "image_load v0, v[2:3], s[0:7] dmask:1 dim:2D", "a list in brackets"),
    ("gfx942", "v_mov_b32 V0, v1", "takes v, and not `V0`"),
    ("gfx942", "s_load_dword s0, s[2:3] offset:4", "soffset is written"),
    ("gfx942", "s_add_u32 s0, f@rel32@lo, f@rel32@lo", "One literal"),
    ("gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,3)", "does not take"),
    ("gfx1250", "v_pk_mul_f32 v[0:1], v[2:3], s[0:1] op_sel:[0,1] op_sel_hi:[0,0]", "its flag in op_sel is 0"),
    ("gfx942", "v_ad_f32 v0, v1, v2", "did you mean `v_add_f32`?"),
    ("gfx803", "tbuffer_load_format_x v0, off, s[0:3], dfmt:16, s1", "from 0 to 15"),
    ("gfx803", "tbuffer_load_format_x v0, off, s[0:3], s1 dfmt:4", "`dfmt:4` is not a modifier"),
    ("gfx803", "s_getreg_b32 s0, {id: 1, size: 0}", "from 1 to 32"),
    ("gfx803", "s_getreg_b32 s0, {id: 1, id: 2}", "{id: 1, id: 2}"),
    ("gfx803", "v_add_f32_e32 v0, v1, v2 noclamp", "`noclamp` is not a modifier"),
    ("gfx803", "buffer_load_dword v0, off, s[0:3], 0 notfe", "does not take `notfe`"),
    ("gfx803", "v_fma_f32_e32 v0, v1, v2, v3", "has no _e32 form"),
    ("gfx803", "s_mov_b32_e64 s0, s1", "has no _e64 form"),
    ("gfx1100", "tbuffer_load_format_x v0, off, s[0:3], dfmt:4, s1", "`dfmt:4` is not a modifier"),
    ("gfx1100", "tbuffer_load_format_x v0, off, s[0:3], format:22, s1 format:22", "a second time"),
    ("gfx803", "ds_swizzle_b32 v0, v1 offset:swizzle(FFT,5)", "does not take `offset:swizzle(FFT,5)`"),
];

#[test]
fn a_refusal_names_its_reason() {
    for (gpu, cases) in REFUSED.iter().into_group_map_by(|(gpu, ..)| gpu) {
        let report = report(&format!("{gpu} {gpu}"), &cases.iter().map(|(_, line, _)| line).join("\n"));
        assert_eq!(report["fine"], 0, "{report:#}");
        for ((.., why), entry) in cases.iter().zip_eq(report["lines"].as_array().unwrap()) {
            assert_eq!(entry["status"], "invalid", "{entry}");
            assert_has(entry["why"].as_str().unwrap(), why);
        }
    }
}

#[rustfmt::skip]
const TAKEN: &[(&str, &[&str])] = &[
    ("gfx942", &[
        "V_ADD_F32_E32 v0 v1 v2,", "  loop: 1: v_add_f32\tv0 , -|v1| , neg(abs(s2)) clamp mul : 2 ; note", "s_endpgm 1",
        "global_atomic_add_f32 v[0:1], a2, off", "ds_swizzle_b32 v0, v1 offset:swizzle(FFT, 5)", "done: s_cbranch_scc1 done",
        "global_load_dword v[3], [v4, v5], off offset:-4*2 nt sc1 sc0", "s_mov_b64 [vcc_lo, vcc_hi], s[ 2 : 2+1 ]",
        "s_waitcnt vmcnt(0) & lgkmcnt(1), expcnt(2)", "v_fma_f32 v0, s0, 0x3f800000, 0.15915494", "v_cndmask_b32 v0, v1, v2",
        "s_add_u32 s4, s4, table@rel32@lo+4", "v_accvgpr_read_b32 v0, acc7 // 000000001000: D3D84000", "s_load_dword s0, s[2:3]",
        "v_mov_b32 v0, v1 quad_perm:[0, 1, 2, 3] row_mask:0xf", "v_fma_f32 v0, /* a */ s0, s0, v2",
    ]),
    ("gfx1100", &[
        "v_dual_add_f32 v0, v2, v3::v_dual_mul_f32 v1, v5, v6", "v_add_f16_e64 v0.h, v1.l, v2.h op_sel:[0,1,1]",
        "ds_read_b32 v0, v1", "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT)", "exp mrt0 v0, off, off, off done",
        "s_and_b32 s1, 1.5, 0x3fc00000", "image_sample_d v0, [v1, v3, v5, v7, v[10:11]], s[0:7], s[8:11] dmask:1 dim:2D",
    ]),
    ("gfx1200", &["s_load_b32 s0, s[2:3], 0x7fffff", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)", "v_add_f32_e32 v0, neg(1.5), v2"]),
    ("gfx1250", &["v_pk_mul_f32 v[0:1], v[0:1], s[2:3] op_sel_hi:[1,0]"]),
    ("gfx801", &[
        "s_mov_b64 s[0:1], xnack_mask", "s_mov_b32_e32 s0, s1", "ds_read_b32_e32 v0, v1 nogds", "v_add_f32 v0, v1, v2 noclamp",
        "tbuffer_load_format_x v0, off, s[0:3], dfmt:4, nfmt:7, 0", "tbuffer_load_format_x v0, v1, s[0:3], nfmt:7 dfmt:2+1 s1 offen",
        "s_getreg_b32 s0, { size: 3, id: 1 + 1 }", "image_load v0, v[1:4], s[0:7] dmask:1 nounorm notfe noda",
    ]),
    ("gfx1030", &["tbuffer_load_format_x v0, off, s[0:3], format:22, s1 offset:4"]),
];

#[test]
fn lines_are_taken_as_people_write_them() {
    TAKEN.iter().for_each(|(gpu, lines)| assert_legal(gpu, lines));
}

#[test]
#[ignore = "needs llvm-mc"]
fn the_assembler_agrees_with_those_verdicts() {
    let assembles = |gpu: &str, line: &str| {
        let project = Project::empty();
        let mut command = tool("llvm-mc-22");
        command.args(["-triple=amdgcn", &format!("-mcpu={gpu}")]).arg(project.write("k.s", line).path("k.s"));
        command.output().unwrap().status.success()
    };
    for (gpu, line) in TAKEN.iter().flat_map(|(gpu, lines)| lines.iter().map(move |line| (gpu, line))) {
        assert!(assembles(gpu, line), "{line}");
    }
    // The assembler truncates the one offset.
    let taken = REFUSED.iter().filter(|(gpu, line, _)| assembles(gpu, line)).map(|(_, line, _)| *line);
    assert_eq!(taken.collect_vec(), ["buffer_load_dword v0, off, s[0:3], 0 offset:4096"]);
}

#[test]
fn a_number_changes_its_meaning_in_any_spelling() {
    let text = "tbuffer_load_format_x v0, off, s[0:3], format:36, s1\ns_getreg_b32 s0, {id: 25}\n";
    let report = report("gfx1030 gfx1100", text);
    let statuses = report["lines"].as_array().unwrap().iter().map(|line| &line["status"]).collect_vec();
    assert_eq!(statuses, ["differs", "differs"], "{report:#}");
}

#[test]
fn show_takes_inline_assembly_as_c_has_it() {
    let both = show(r#""s_waitcnt vmcnt(0)\n\t" "s_nop 0""#, "--target gfx942").ok().stdout;
    assert_eq!(both.matches("on gfx942: legal").count(), 2, "{both}");
    for line in ["v_add_f32 %0, v1, v2", "ds_read_b32 v0, v1 offset:%1", "v_add_f32 v0, -%[a], v2"] {
        assert_has(&show(line, "--target gfx942").stdout, "unjudged: it has an operand that the compiler fills in");
    }
    assert_has(&show("s_nop 7 %2", "--target gfx942").ok().stdout, "on gfx942: legal");
}

#[test]
fn symbols_have_the_value_of_their_line() {
    let text = ".set base, 2\nv_mov_b64 v[base:base+1], 0\nbase = base + 1\nv_mov_b64 v[base:base+1], 0\n";
    assert_eq!(statuses("gfx942", text), [(4, "invalid".to_owned())]);
    assert_eq!(statuses("gfx942", &format!("\u{feff}{}", text.replace('\n', "\r\n"))), [(4, "invalid".to_owned())]);
    assert_eq!(statuses("gfx942", &text.replace('\n', "\r")), [(4, "invalid".to_owned())]);
}

#[test]
fn a_line_breaks_if_only_the_old_target_takes_it() {
    let report = report("gfx11 gfx12", "s_nop 0\nds_load_b32 v1, v2 gds\n");
    assert_eq!(
        json!([report["fine"], report["lines"][0]["line"], report["lines"][0]["status"]]),
        json!([1, 2, "breaks"])
    );
    let project = Project::empty();
    project.write("k.s", "v_cmp_eq_u32 vcc, v0, v1 \u{1b}[2J\nv_cmp_eq_u32 vcc, v0, v1\n");
    assert!(!project.run("diff gfx11 gfx11 --exit-code --in k.s").fails().stdout.contains('\u{1b}'));
    assert_has(&project.run("diff gfx11 gfx11 --mode wave64 --in k.s").ok().stdout, "1 line still assembles");
    assert_has(
        &project.run("diff gfx9 gfx9 --mode wave64 --in k.s").fails().stderr,
        "there is no mode `wave64` on gfx9",
    );
}

#[test]
fn a_kind_without_a_grammar_rules_nothing_out() {
    let project = Project::toy();
    project.write("k.s", "add r1, -r2, 7 sat\nadd r1, r2, 8\n");
    assert_has(&project.run("diff toy1 toy1 --in k.s").ok().stdout, "invalid: `8` is out of range for src1");
    project.replace("content/definitions.toml", "range = [0, 7]", "samples = [\"1\"]");
    assert_has(
        &project.run("diff toy1 toy1 --in k.s").ok().stdout,
        "unjudged: the project does not say how such an operand is written",
    );
}

#[test]
fn show_explains_each_part_of_a_line() {
    assert_data_eq!(
        show("v_fmac_f32 v0, -|s1|, v2 clamp", "--target gfx942").ok().stdout,
        str![[r#"
v_fmac_f32 v0, -|s1|, v2 clamp
  on gfx942: legal

  v_fmac_f32_e64 in VOP3
  v0     vdst:inout  Read and written. Receives the result.
  -|s1|  src0:m      Read. A source. Negates a floating-point source. Absolute value of a floating-point source.
  v2     src1:m      Read. A source.
  clamp  clamp       Limits a float result to [0, 1], saturates an integer one, or makes a compare signal.
  rule Constant bus: It reads at most one scalar register or literal, in any number of its sources.
  page: instructions/v_fmac_f32.html

"#]]
    );
    assert_data_eq!(
        show("v_fma_f32 v0, s0, s1, v2", "--target gfx942").fails().stdout,
        str![[r#"
v_fma_f32 v0, s0, s1, v2
  on gfx942: not legal: `s1` breaks the rule "Constant bus": It reads at most one scalar register or literal, in any number of its sources
  page: rules.html#constant-bus-gfx6

"#]]
    );
    assert_has(&show("v_fma_f32 v0, s0, s1, v2", "").ok().stdout, "gfx1250: legal");
}

#[test]
fn show_knows_every_sort_of_word() {
    for (what, words) in [
        ("v_mfma*", "v_mfma_f32_32x32x8_f16 "),
        ("sc0", "page: AMDGPUModifierSyntax.html#"),
        ("vmcnt", "vmcnt({0..63})"),
        ("hw_reg_mode", "hwreg(HW_REG_MODE)"),
        ("vcc_lo", "kind of operand"),
        ("s", "s0 to s101"),
        ("constant bus", "fails"),
        ("s_getreg_b32", "HW_REG_XCC_ID"),
        ("v_fma_f32", "rule Constant bus: It reads at most one"),
    ] {
        let shown = show(what, "--target gfx942").ok().stdout;
        assert!(shown.contains(words) && !shown.contains("{value}"), "{shown}");
    }
    assert_has(&show("sc0", "--target gfx11").fails().stdout, "`sc0` is not on gfx11");
}

#[test]
#[ignore = "needs llc and libclc"]
fn every_line_that_the_compiler_writes_is_legal() {
    let project = Project::empty();
    let [part, assembly] = ["part.bc", "k.s"].map(|name| project.path(name));
    let functions =
        "--rfunc=^_Z[0-9]+(tan|pow|lgamma|mad_sat|rotate|shuffle2Dv4_|atomic_add|vstore_half4_rtp)(Dv2_)?[DdfhlP]";
    for gpu in ["gfx600", "gfx700", "gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1250"] {
        // gfx6 has no flat addresses, which the other library needs.
        let library = if gpu == "gfx600" { "tahiti-amdgcn-mesa-mesa3d" } else { "amdgcn-amd-amdhsa" };
        let library = format!("/usr/lib/clc/{library}.bc");
        Run::of(tool("llvm-extract-22").args(["--recursive", functions, &library, "-o"]).arg(&part)).ok();
        Run::of(tool("llc-22").arg(format!("-mcpu={gpu}")).arg(&part).arg("-o").arg(&assembly)).ok();
        let report = project.run(&format!("diff {gpu} {gpu} --format json --in k.s")).ok().json();
        // llc does not pad this wait of gfx1250 before a dual instruction.
        let is_unpadded = |line: &&serde_json::Value| {
            line["hazard"]["wait_state"] == "gfx1250_transcendental_source"
                && line["text"].as_str().unwrap().contains(" :: ")
        };
        let others: Vec<_> = report["lines"].as_array().unwrap().iter().filter(|line| !is_unpadded(line)).collect();
        assert!(others.is_empty(), "{gpu}: {others:?}");
        assert!(report["fine"].as_u64().unwrap() > 5000, "{report}");
    }
}
