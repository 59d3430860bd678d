//! Wait states: the status `hazard` of `diff --in`, the counts that rise, and mistakes in their definitions.

use crate::kernels::{assert_statuses, entries, with_kernel};
use crate::support::{Project, assert_has};
use serde_json::json;
use snapbox::{assert_data_eq, str};

const MFMA: &str = "v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15]";

#[test]
fn each_rise_is_found_with_its_counts() {
    let f64_chain = "v_mfma_f64_16x16x4_f64 v[0:7], v[10:11], v[12:13], v[0:7] / s_nop 10 / \
                     v_mfma_f64_16x16x4_f64 v[20:27], v[0:1], v[12:13], v[20:27]";
    let small = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]";
    for (pair, text, needed, found, add) in [
        ("gfx90a gfx942", "v_add_f32 v1, v2, v3 / v_readfirstlane_b32 s0, v1", 1, 0, json!(["s_nop 0"])),
        ("gfx90a gfx942", "v_cmpx_lt_f32 v0, v1 / v_readlane_b32 s1, v9, 3", 4, 0, json!(["s_nop 3"])),
        ("gfx90a gfx942", "v_add_co_u32 v0, vcc, v1, v2 / v_cndmask_b32 v3, v4, v5, vcc", 2, 0, json!(["s_nop 1"])),
        ("gfx90a gfx942", &format!("{small} / {small}"), 2, 0, json!(["s_nop 1"])),
        ("gfx942 gfx950", f64_chain, 19, 11, json!(["s_nop 7"])),
        (
            "gfx950 gfx950",
            "v_mfma_f32_32x32x2_f32 v[0:15], v20, v21, 0 / v_mov_b32 v20, v3",
            18,
            0,
            json!(["s_nop 15", "s_nop 1"]),
        ),
        ("gfx1200 gfx1250", "v_rcp_f32 v0, v1 / s_nop 7 / v_add_f32 v2, v0, v0", 1, 0, json!(["v_nop"])),
    ] {
        let project = with_kernel(text);
        let [entry] = &entries(&project, &format!("{pair} --in k.s"))[..] else { panic!("{text}") };
        let hazard = &entry["hazard"];
        assert_eq!(
            json!([entry["status"], hazard["needed"], hazard["found"]]),
            json!(["hazard", needed, found]),
            "{text}"
        );
        assert_eq!((&hazard["earlier"]["line"], &hazard["add"]), (&json!(1), &add), "{text}");
        project.run(&format!("diff {pair} --in k.s --exit-code --allow-unjudged")).exits(1);
        let (before, last) = text.rsplit_once(" / ").unwrap();
        let added = add.as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join(" / ");
        with_kernel(&format!("{before} / {added} / {last}")).run(&format!("diff {pair} --in k.s --exit-code")).ok();
    }
}

#[test]
fn the_report_names_the_earlier_line_and_what_to_add() {
    let project = with_kernel("v_cmp_lt_f32 v0, v1 / s_mov_b32 s0, 0 / v_cndmask_b32 v2, v3, v4, vcc");
    assert_data_eq!(
        project.run("diff gfx90a gfx942 --in k.s").ok().stdout,
        str![[r#"
hazard: gfx942 needs 2 wait states (by the compiler, not the manual) where a VALU instruction writes vcc, and then v_cndmask_b32 reads it as mask (1 line)
  instead: Add `s_nop 0` before it.
  k.s:3: v_cndmask_b32 v2, v3, v4, vcc
    It comes 1 wait state after `v_cmp_lt_f32 v0, v1` at k.s:1.

Wait states are checked, but waits for memory are not.
3 lines still assemble; hazard: 1

"#]]
    );
}

#[test]
fn registers_modifiers_and_independent_instructions_count() {
    #[rustfmt::skip]
    assert_statuses("gfx942 gfx942", &[
        ("v_add_f32 v1, v2, v3 / v_readfirstlane_b32 s0, v2", ""),
        ("v_add_f64 v[0:1], v[2:3], v[4:5] / v_readfirstlane_b32 s0, v1", "2 hazard"),
        ("v_cmp_lt_f32 v0, v1 / s_mov_b32 s0, 0 / v_mov_b32 v9, 0 / v_cndmask_b32 v2, v3, v4", ""),
        ("v_cmp_lt_f32 v0, v1 / s_nop 0 / v_mov_b32 v2, vcc_hi", "3 hazard"),
        ("v_readfirstlane_b32 vcc_lo, v1 / v_mov_b32 v2, vcc_hi", ""),
        ("v_add_co_u32 v0, vcc, v1, v2 / v_addc_co_u32 v3, vcc, v4, v5, vcc", ""),
        ("v_add_co_u32 v0, s[0:1], v1, v2 / v_addc_co_u32 v3, vcc, s0, v5, s[0:1]", "2 invalid"),
        ("N = 2 / v_readfirstlane_b32 s[N], v1 / s_nop N + 1 / global_load_dword v0, v9, s[2:3]", "4 hazard"),
        ("N = 2 / v_readfirstlane_b32 s[N], v1 / s_nop N + 2 / global_load_dword v0, v9, s[2:3]", ""),
        ("v_readfirstlane_b32 s2, v1 / s_nop 16 / global_load_dword v0, v9, s[2:3]", "3 hazard"),
        ("v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 / v_mov_b32 v2, v0", "2 hazard"),
        ("v_mov_b32_sdwa v0, v1 dst_sel:DWORD src0_sel:WORD_1 / v_mov_b32 v2, v0", ""),
        ("buffer_store_dwordx4 v[0:3], off, s[0:3], 0 / s_nop 0 / v_mov_b32 v3, 0", "3 hazard"),
        ("buffer_store_dwordx4 v[0:3], off, s[0:3], s4 / v_mov_b32 v3, 0", ""),
        ("s_mov_b32 m0, 0 / buffer_load_dword off, s[0:3], 0 lds", "2 hazard"),
        ("s_mov_b32 m0, 0 / buffer_load_dword v0, off, s[0:3], 0", ""),
        ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s9 / s_getreg_b32 s8, hwreg(1)", "2 hazard"),
        ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s9 / s_getreg_b32 s8, hwreg(HW_REG_HW_ID)", ""),
        ("v_dot2c_f32_f16 v0, v1, v2 / v_dot2c_f32_f16 v0, v3, v4", ""),
        ("v_dot2c_f32_f16 v0, v1, v2 / v_dot2c_f32_f16 v3, v0, v4", "2 hazard"),
        (&format!("{MFMA} / {MFMA}"), ""),
        // One fix serves all the reads.
        (&format!("{MFMA} / v_mov_b32 v30, v0 / v_mov_b32 v31, v1"), "2 hazard"),
        (".macro read r / v_readfirstlane_b32 s0, \\r / .endm / v_mov_b32 v1, 0 / read v1 / read v2", "2 hazard"),
    ]);
}

#[test]
fn passes_follow_the_formats_of_a_line() {
    let line = |formats| format!("v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[8:{formats} / s_nop 7 / v_mov_b32 v30, v0");
    let (narrow, mixed) = (line("11], v[16:19], 0 cbsz:4 blgp:4"), line("11], v[16:23], 0 cbsz:4"));
    assert_statuses("gfx950 gfx950", &[(&narrow, ""), (&mixed, "3 hazard")]);
}

#[test]
fn branches_and_loops_are_followed() {
    let (write, read) = ("v_readfirstlane_b32 s2, v1", "global_load_dword v0, v9, s[2:3]");
    #[rustfmt::skip]
    assert_statuses("gfx906 gfx906", &[
        (&format!("{write} / s_cbranch_scc0 far / s_nop 7 / far: / {read}"), "5 hazard"),
        (&format!("{write} / s_branch far / {read} / far: / s_nop 3 / {read}"), ""),
        (&format!("top: / {read} / s_nop 7 / {write} / s_cbranch_scc0 top"), "2 hazard"),
        (&format!("1: / s_nop 7 / 1: / {read} / {write} / s_cbranch_scc0 1b / 1: / s_endpgm"), "4 hazard"),
        (&format!("1: / {read} / {write} / s_cbranch_scc0 1f / s_nop 7 / 1: / s_endpgm"), ""),
        (&format!("{write} / s_endpgm / other: / {read}"), ""),
        (&format!("{write} / again: / s_branch again / {read}"), ""),
        (&format!("{write} / s_cbranch_scc0 last / last:"), ""),
    ]);
}

#[test]
fn a_branch_to_no_label_is_unjudged_while_a_wait_is_open() {
    #[rustfmt::skip]
    assert_statuses("gfx906 gfx906", &[
        ("v_readfirstlane_b32 s2, v1 / s_cbranch_scc0 65530", "2 unjudged"),
        ("v_readfirstlane_b32 s2, v1 / s_branch elsewhere", "2 unjudged"),
        ("v_readfirstlane_b32 s2, v1 / s_nop 4 / s_cbranch_scc0 65530", ""),
    ]);
    let project = with_kernel("v_readfirstlane_b32 s2, v1 / s_cbranch_scc0 65530");
    let run = project.run("diff gfx906 gfx906 --in k.s --exit-code").exits(1);
    assert_has(&run.stdout, "unjudged: wait states cannot be checked across a branch that leads to no label");
    project.run("diff gfx906 gfx906 --in k.s --exit-code --allow-unjudged").ok();
}

#[test]
fn the_report_says_whose_rule_it_is_if_the_manual_and_the_compiler_differ() {
    let f64_write = |passes| format!("v_mfma_f64_{passes}, v[10:11], v[12:13], 0 / v_mov_b32 v0, 0");
    for (text, words) in [
        ("v_cmp_lt_f32 v0, v1 / v_mov_b32 v2, vcc_lo", "2 wait states where"),
        ("v_readfirstlane_b32 s0, v1 / v_cndmask_b32 v2, v3, v4, s[0:1]", "2 wait states (by the compiler, not"),
        (&format!("v_dot2c_f32_f16 v20, v1, v2 / {MFMA}"), "3 wait states (by the manual; the compiler inserts none)"),
        (&f64_write("16x16x4_f64 v[0:7]"), "19 wait states (by the manual; the compiler inserts 11) where"),
        (&f64_write("4x4x4_4b_f64 v[0:1]"), "6 wait states where"),
    ] {
        assert_has(&with_kernel(text).run("diff gfx950 gfx950 --in k.s").ok().stdout, words);
    }
}

#[test]
fn every_report_for_people_says_that_waits_for_memory_are_not_checked() {
    for format in ["text", "markdown", "github"] {
        let run = with_kernel("s_endpgm").run(&format!("diff gfx942 gfx942 --in k.s --format {format}")).ok();
        assert_has(&run.stdout, "waits for memory are not");
    }
}

#[test]
fn a_listing_s_branches_are_followed_by_their_addresses() {
    for operand in ["65531", "L0"] {
        let listing = format!(
            "0000000000000000 <k>: / s_nop 0 // 000000000000: BF800000 / \
             global_load_dword v0, v1, s[0:1] // 000000000004: DC508000 00000001 / s_nop 5 // 00000000000C: BF800005 / \
             v_readfirstlane_b32 s0, v1 // 000000000010: 7E000501 / s_cbranch_scc0 {operand} // 000000000014: BF84FFFB"
        );
        assert_statuses("gfx942 gfx942", &[(&listing, "3 hazard")]);
    }
}

#[test]
fn code_for_a_generic_target_waits_for_its_slowest_gpu() {
    let text = format!("{MFMA} / s_nop 10 / v_mov_b32 v30, v0");
    assert_statuses("gfx942 gfx942", &[(&text, "")]);
    assert_has(
        &with_kernel(&text).run("diff gfx942 gfx9-4-generic --in k.s").ok().stdout,
        "gfx950 needs 12 wait states",
    );
    assert_has(&rises("gfx942 gfx9-4-generic").join("\n"), "(on gfx950)");
}

#[test]
fn a_wait_and_a_mask_count_by_their_values() {
    let across = |count| {
        format!(
            "ds_read_b32 v0, v1 / s_waitcnt_vscnt null, {count} / s_branch L / L: / global_load_dword v2, v[4:5], off"
        )
    };
    assert_statuses("gfx1010 gfx1010", &[(&across(0), ""), (&across(5), "5 hazard")]);
    assert_statuses("gfx1200 gfx1200 --mode wave64", &[("v_cmp_lt_f32 v1, v2 / v_mov_b32 v0, vcc_hi", "2 hazard")]);
    assert_statuses(
        "gfx942 gfx942",
        &[("H = 1 / v_add_i16 v0, v1, v2 op_sel:[0, 0, H] / v_mov_b32 v4, v0", "3 hazard")],
    );
    assert_statuses(
        "gfx1250 gfx1250",
        &[
            ("s_setprio 1 / s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATE_PRIV)", "2 hazard"),
            ("s_setreg_b32 hwreg(HW_REG_WAVE_MODE), s0 / s_set_vgpr_msb 1", "2 hazard"),
        ],
    );
}

#[test]
fn gfx12_waits_only_for_a_pair_that_a_vector_instruction_has_read() {
    let carry = "v_add_co_u32 v0, vcc_lo, v1, v2 / v_add_co_ci_u32 v3, vcc_lo, v4, v5, vcc_lo";
    let directives = ".amdhsa_next_free_vgpr 8 / .amdhsa_next_free_sgpr 8 / .amdhsa_system_sgpr_workgroup_id_x 0";
    let kernel = |body: &str| format!("k: / {body} / s_endpgm / .amdhsa_kernel k / {directives} / .end_amdhsa_kernel");
    #[rustfmt::skip]
    assert_statuses("gfx1100 gfx1200", &[
        (carry, "2 hazard"),
        (&carry.replace(" / ", " / s_waitcnt_depctr 0xfffd / "), ""),
        (&carry.replace(" / ", " / s_waitcnt_depctr depctr_va_vdst(0) depctr_va_vcc(0) / "), ""),
        (&carry.replace(" / ", " / s_waitcnt_depctr depctr_va_sdst(0) / "), "3 hazard"),
        (&kernel(carry), ""),
        (&kernel(&format!("top: / {carry} / s_cbranch_scc0 top")), "4 hazard"),
        ("s_mov_b32 s5, 1 / v_mov_b32 v0, s5", ""),
        ("s_mov_b32 s5, 1 / v_mov_b32 v0, s5 / s_setpc_b64 s[30:31]", "2 hazard"),
        ("v_mov_b32 v1, s4 / s_mov_b32 s5, 1 / v_mov_b32 v0, s5", "3 hazard"),
        ("v_mov_b32 v1, s6 / s_mov_b32 s5, 1 / v_mov_b32 v0, s5", ""),
        ("v_mov_b32 v1, s2 / s_mov_b32 s2, 1 / v_readfirstlane_b32 s2, v9 / v_mov_b32 v1, s2", "4 hazard, 4 hazard"),
        ("v_mov_b32 v1, vcc_lo / s_mov_b32 vcc_lo, 1 / v_cmp_eq_u32 vcc_lo, v5, v1 / s_waitcnt_depctr 0xfffd / v_mov_b32 v0, vcc_lo", ""),
        ("v_mov_b32 v1, vcc_lo / v_cmp_eq_u32 vcc_lo, v5, v1 / s_mov_b32 vcc_lo, 1 / s_waitcnt_depctr 0xfffe / v_mov_b32 v0, vcc_lo", ""),
    ]);
    assert_has(&with_kernel(carry).run("diff gfx1100 gfx1200 --in k.s").ok().stdout, "s_wait_alu depctr_va_vcc(0)");
}

#[test]
fn a_fix_leaves_other_registers_alone_and_minds_offsets() {
    let project = with_kernel("v_exp_f32 v0, v1 / v_cmpx_lt_f32 v2, v3 / v_permlanex16_b32 v4, v5, -1, -1");
    assert_eq!(entries(&project, "gfx1100 gfx1100 --in k.s")[0]["hazard"]["add"], json!(["v_mov_b32 v5, v5"]));
    let project = with_kernel("s_getpc_b64 s[0:1] / s_add_u32 s0, s0, table@rel32@lo+4 / s_setpc_b64 s[30:31]");
    assert_has(&project.run("diff gfx1200 gfx1200 --in k.s").ok().stdout, "add the new bytes to its offset");
}

#[test]
fn a_note_on_a_counter_comes_with_any_number_that_waits_for_it() {
    let has_note = |number: &str| {
        let project = with_kernel(&format!("s_waitcnt {number}"));
        project.run("diff gfx1100 gfx1200 --in k.s").ok().stdout.contains("out of order")
    };
    assert_eq!(["0", "0x3f7", "0xfc07"].map(has_note), [true, true, false]);
}

#[test]
fn gfx11_waits_for_a_transcendental_until_enough_has_run() {
    let line = |between: &str| format!("v_rcp_f32 v0, v1 / {between} / v_add_f32 v2, v0, v0");
    #[rustfmt::skip]
    assert_statuses("gfx1030 gfx1100", &[
        (&line("s_nop 7"), "3 hazard"),
        (&line(".rept 5 / v_mov_b32 v9, 0 / .endr"), "5 hazard"),
        (&line(".rept 6 / v_mov_b32 v9, 0 / .endr"), ""),
        (&line("v_rcp_f32 v8, v1 / v_rcp_f32 v9, v1"), ""),
        (&line("s_waitcnt_depctr depctr_va_vdst(0)"), ""),
    ]);
    assert_statuses("gfx1030 gfx1151", &[(&line("s_nop 7"), "")]);
}

fn rises(arguments: &str) -> Vec<String> {
    let diff = Project::empty().run(&format!("diff {arguments} --format json")).ok().json();
    let texts = diff["targets"][0]["summary"].as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap());
    texts.filter(|text| text.starts_with("Wait states rise")).map(str::to_owned).collect()
}

#[test]
fn diff_lists_only_the_counts_that_rise() {
    let cdna3 = rises("gfx90a gfx942 --summary").join("\n");
    assert_has(&cdna3, "from 0 to 1 where a VALU instruction writes VGPRs, and then v_readlane_b32");
    assert_has(&cdna3, "from 0 to 4 where a VALU instruction writes exec");
    assert_has(&cdna3, "v_cndmask_b32 reads one of them as mask. This rests on the compiler alone");
    // gfx908 states these in other rows, with counts that are lower by one.
    let cdna2 = rises("gfx908 gfx90a --summary").join("\n");
    assert_has(&cdna2, "from 7 or 10 to 11");
    assert!(!cdna2.contains("vccz") && !cdna2.contains("writes exec"), "{cdna2}");
    let of_f64 = rises("gfx942 gfx950 --mnemonic v_mfma_f64_16x16x4_f64").join("\n");
    assert_has(&of_f64, "from 11 to 19 where an f64 MFMA writes");
    assert_eq!(rises("gfx942 gfx950 --mnemonic s_mov_b32"), [""; 0]);
    assert_eq!(rises("gfx9 gfx906"), [""; 0]);
    assert_eq!(rises("gfx906 gfx908"), [""; 0]);
}

/// The toy project, in which one `add` must wait for another.
fn with_row(edit: impl Fn(&str) -> String) -> Project {
    let text = "[classes.sum]\nmnemonics = ['add']\n[classes.product]\nmnemonics = ['a?d']\n\
                [wait_states.sum]\nfirst = 'sum writes'\nsecond = 'product reads'\ncount.toy2 = 2\n";
    let project = Project::toy();
    project.write("content/waits.toml", edit(text));
    project
}

#[test]
fn another_isa_has_wait_states_too() {
    let project = with_row(str::to_owned);
    project.write("k.s", "add r1, r2, r3\nadd r4, r1, r1\n");
    assert_has(&project.run("diff toy1 toy2 --in k.s").ok().stdout, "Add 2 wait states before it.");
    assert_has(&project.run("diff toy1 toy2").ok().stdout, "Wait states rise from 0 to 2");
    project.run("diff toy1 toy1 --in k.s --exit-code").ok();
}

#[test]
fn mistakes_in_wait_states_are_named() {
    for (old, new, message) in [
        ("sum writes", "sun writes", "unknown class `sun`"),
        ("sum writes", "sum wrote", "this class is not followed by an action"),
        ("product reads", "product reads nowhere", "unknown operand `nowhere`"),
        ("count.toy2 = 2", "", "wait state `sum` has no `count`"),
        ("count.toy2 = 2", "count.toy9 = 2", "unknown target `toy9`"),
        ("count.toy2 = 2", "count.toy2 = -1", "a count is a number up to 255"),
        ("count.toy2 = 2", "count.toy2 = { 4 = 2 }", "no class takes `4` passes"),
        ("count.toy2 = 2", "targets = ['toy2']", "has no `ended_by`"),
        ("['add']", "['adds']", "`adds` matches no instruction"),
        ("['add']", "['add']\nincludes = ['sum']", "circle of classes"),
        ("['add']", "['add']\nwhen = ['nothing']", "unknown modifier, mode or GPU `nothing`"),
        ("mnemonics = ['add']", "", "class `sum` has no members"),
    ] {
        let refusal = with_row(|text| text.replace(old, new)).refusal();
        assert_has(&refusal, message);
        assert_has(&refusal, "content/waits.toml:");
    }
}

#[test]
fn each_section_has_its_own_order() {
    let with_between = |lines: &str| {
        let text = format!("v_exp_f32 v0, v1 / .pushsection .text.other,\"ax\" / {lines} / .popsection");
        move |last: &str| entries(&with_kernel(&format!("{text} / {last}")), "gfx942 gfx942 --in k.s").len()
    };
    assert_eq!(with_between("s_nop 7")("v_add_f32 v2, v0, v0"), 1);
    assert_eq!(with_between("v_add_f32 v2, v0, v0")("s_nop 7"), 0);
}

#[test]
fn a_report_names_what_it_did_not_check() {
    let report = |text: &str, gpu: &str| with_kernel(text).run(&format!("diff {gpu} {gpu} --in k.s")).ok().stdout;
    assert!(!report("s_endpgm", "gfx942").contains("Not checked"));
    assert_has(
        &report("s_endpgm / .amdgpu_metadata / a: 1 / .end_amdgpu_metadata", "gfx942"),
        "Not checked: the metadata.",
    );
    assert_has(
        &report("s_load_dword s0, s[2:3], 0 / .rept 1100 / v_nop / .endr", "gfx1010"),
        "Not checked: waits that",
    );
    assert_has(&report("v_exp_f32 v0, v1 / s_swappc_b64 s[0:1], s[2:3]", "gfx942"), "across calls and returns");
    assert!(!report("v_exp_f32 v0, v1 / s_nop 15 / s_nop 15 / s_setpc_b64 s[0:1]", "gfx942").contains("Not checked"));
    assert_has(&report("s_endpgm / .p2align 256", "gfx942"), "Not checked: the arguments of directives");
    assert_has(&report("s_branch x / .rept 40000 / s_nop 0 / .endr / x:", "gfx942"), "Not checked: the reach");
    for text in ["s_branch .Lmissing", "s_branch 1f", "1: / s_branch 1f", "s_branch 1b / 1:"] {
        assert_has(&report(text, "gfx942"), "unjudged: a branch leads to a label that the file lacks");
    }
}
