//! Whole files under `diff --in`: macros, conditions and includes, what is not read, and the report.

use crate::support::{Project, Run, assert_has, tool};
use itertools::Itertools;
use serde_json::{Value, json};
use snapbox::{assert_data_eq, str};

/// In these texts, ` / ` separates lines.
pub fn with_kernel(text: &str) -> Project {
    let project = Project::empty();
    project.write("k.s", text.replace(" / ", "\n") + "\n");
    project
}

pub fn entries(project: &Project, arguments: &str) -> Vec<Value> {
    project.run(&format!("diff {arguments} --format json")).ok().json()["lines"].as_array().unwrap().clone()
}

/// Judges all in one run. Each has what it must give, as in "2 breaks, 3 unjudged".
pub fn assert_statuses(pair: &str, cases: &[(&str, &str)]) {
    let (project, names) = (Project::empty(), (0..cases.len()).map(|index| format!("{index}.s")).collect_vec());
    names.iter().zip(cases).for_each(|(name, (text, _))| _ = project.write(name, text.replace(" / ", "\n")));
    let all = entries(&project, &format!("{pair} --in {}", names.join(" ")));
    for (name, (text, wanted)) in names.iter().zip(cases) {
        let found = all.iter().filter(|entry| entry["file"] == **name).collect_vec();
        let statuses =
            found.iter().map(|entry| format!("{} {}", entry["line"], entry["status"].as_str().unwrap())).join(", ");
        assert_eq!(statuses, *wanted, "{text}\n{found:#?}");
    }
}

/// From gfx1100 to gfx1200, where `s_barrier` goes.
#[rustfmt::skip]
const READ: &[(&str, &str)] = &[
    (".loop: / s_barrier / .end_loop:", "2 breaks"),
    (".bss / s_nop 1 / .text / s_nop 1", "2 invalid"),
    (".section .a, \"a\", @nobits / s_nop 1 / .section .bssx / s_nop 1", "2 invalid"),
    ("s_mov_b32 s0, f@REL32@lo / s_mov_b32 s0, f@rel32", "2 invalid"),
    ("v_add_f32 v0, 0x1.8p1, v1 / v_add_f32 v0, 0x1.8, v1", "2 invalid"),
    ("s_mov_b32 s0, --1 / v_add_f32 v0, -(-1), v1 / v_add_f32 v0, --1, v1", "3 invalid"),
    ("x = 1 / s_mov_b32 s0, \"x\" / \"a b\": s_branch \"a b\" / s_mov_b32 s0, \"f g\"@rel32@lo+4", ""),
    ("v_add_f32 v0, -(-1.0), v1 / v_add_f32 v0, (1.0), v1 / v_add_f64 v[0:1], (1.0), v[2:3]", "1 invalid, 2 invalid"),
    ("s_waitcnt vmcnt_sat(0), / s_branch \"\"", "1 invalid, 2 invalid"),
    ("s_waitcnt_depctr depctr_va_vdst(0) depctr_va_vdst(1) / s_waitcnt vmcnt(0),", "1 invalid, 2 invalid"),
    ("v_dual_mov_b32 v0, v1 :: V_DUAL_MOV_B32 v1, v2 / V_DUAL_MOV_B32 v0, v1 :: v_dual_mov_b32 v1, v2", "1 invalid"),
    ("# loads data/*.bin / s_barrier", "2 breaks"),
    ("# if it is odd, include the rest / s_barrier", "2 breaks"),
    (".if 0 / .end / .endif / s_barrier", "4 breaks"),
    ("s_nop 0 / .end / s_barrier", ""),
    (".ifndef X / s_barrier / .endif", "2 breaks"),
    (".macro other / v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3] / .endm / s_nop 0", ""),
    (".if .amdgcn.gfx_generation_number < 12 / s_barrier / .else / s_barrier_signal -1 / .endif", ""),
    (".if .amdgcn.gfx_generation_number > 11 / .error \"too new\" / .endif / s_nop 0", "2 breaks"),
    (".if .amdgcn.gfx_generation_number > 11 / s_waitcnt vmcnt(0) / .endif / s_nop 0", ""),
    (".macro m a / s_\\a / .endm / m barrier / m barrier / m endpgm", "2 breaks"),
    (".macro m a:req / s_nop \\a / .endm / m / m 1, 2 / m b=1 / m 1", "4 invalid, 5 invalid, 6 invalid"),
    (".macro m / .exitm / s_barrier / .endm / m / .purgem m / m", "7 invalid"),
    (".altmacro / .macro m n / s_mov_b32 s&n, 0 / .endm / s_nop 0", ""),
    (".rept 3 / v_mov_b32 v[254 + \\+], 0 / .endr", "2 invalid"),
    ("v_mov_b32 v200, 0 / v_mov_b32 v[alignto(.amdgcn.next_free_vgpr, 256)], 0", "2 invalid"),
    ("s_mov_b32 s0, later / .set later, 1 / x = later2 + 1 / later2 = 3 / v_mov_b32 v[x], 0", ""),
    (".set half, 0.5 / .if half == 0x3fe0000000000000 / s_barrier / .endif", "3 breaks"),
    ("a: / a: / s_nop 0 / .endif / .endm / .undefined_macro 1", "2 invalid, 4 invalid, 5 invalid, 6 invalid"),
    (".hsa_code_object_version 2, 1 / s_nop 0", "1 invalid"),
    (".amd_kernel_code_t / .end_amd_kernel_code_t / s_nop 0", "1 invalid"),
    (".if 0 / .else if 1 / .endif x / .macro m / .endm m / s_nop 0", "2 invalid, 3 invalid, 5 invalid"),
    (".equiv x, 1 / x = 2 / \u{a0}s_nop 0", "2 invalid, 3 invalid"),
    (".macro i a:vararg / \\a / .endm / i v_bogus / i s_barrier", "2 invalid, 2 breaks"),
    ("# if VCC is zero, skip / # else SCC is set / # define LDS layout / s_barrier", "4 breaks"),
    ("1a: / 0x1: / 12: / .cfi_startproc / .cfi_bogus / .cfi_endproc / s_nop 0", "1 invalid, 5 invalid"),
    (".set .amdgcn.gfx_generation_minor, 3 / .set .amdgcn.next_free_vgpr, 0 / UC_VERSION_GFX10 = 1 / s_nop 0", "1 invalid, 3 invalid"),
    ("x: s_barrier y>:", "1 invalid"),
    ("s_nop /* a / b */ 0 / s_barrier", "3 breaks"),
    ("s_mov_b32 s0, .Lx@rel32@lo+4 / 1: s_mov_b32 s0, 1b-1f / 1: .Lx: / .set .Ly, f / s_mov_b32 s0, .Ly@abs32@lo", ""),
    ("s_mov_b32 s0, .Lx@rel32@lo+4 / s_mov_b32 s0, \".Lx\"@rel32@hi / s_mov_b32 s0, .Lx", "1 unjudged, 2 unjudged, 3 unjudged"),
    (".set a, .Lx / s_mov_b32 s0, a@rel32@lo", "2 unjudged"),
    ("v_add_f32 v0, 1f, v1 / 1: v_add_f32 v0, 1f, v1 / s_mov_b32 s0, 2b / 2:", "2 unjudged, 3 unjudged"),
    (".set a, f / .set a, a+1 / b = 2*3 + a / c = d*2 / d = 1 / s_nop 0", ""),
    (".set a, a+1 / s_nop 0", "1 unjudged"),
    ("a = b+1 / b = c / c = a / s_nop 0", "1 unjudged, 2 unjudged, 3 unjudged"),
    ("a = f*2 / b = max(f, 0) / c = f-g / s_nop 0", "1 unjudged, 2 unjudged, 3 unjudged"),
    ("s_nop 0 / .p2alignl 7, 3214868480 / .fill 96, 4, 3214868480 / .rodata / .long 1", ""),
];

#[test]
fn a_file_is_read_as_the_assembler_reads_it() {
    assert_statuses("gfx1100 gfx1200", READ);
}

#[test]
#[ignore = "needs llvm-mc"]
fn the_assembler_reads_those_files_so() {
    for (text, wanted) in READ {
        let project = with_kernel(text);
        let assembles = |gpu| {
            let arguments = ["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-o", "k.o", "k.s", "-mcpu", gpu];
            Run::of(tool("llvm-mc-22").args(arguments).current_dir(project.path(""))).code == Some(0)
        };
        // These files are whole, so what is unjudged for lack of a symbol is refused.
        let is_valid = !wanted.contains("invalid") && !wanted.contains("unjudged");
        assert_eq!(["gfx1100", "gfx1200"].map(assembles), [is_valid, wanted.is_empty()], "{text}");
    }
}

#[test]
fn what_was_not_read_is_unjudged_and_the_rest_is_judged() {
    #[rustfmt::skip]
    assert_statuses("gfx1100 gfx1200", &[
        ("v_mov_b32 v[x], 0 / ds_load_b32 v0, v1 offset:x / s_mov_b32 s0, x / v_mov_b32 x, 0", "1 unjudged, 2 unjudged, 3 unjudged, 4 invalid"),
        (".if x / s_wait_idle_now / .else / y = 1 / .endif / s_nop y / s_barrier", "1 unjudged, 6 unjudged, 7 breaks"),
        (".if x / y = 1 / .endif / .equiv y, 2 / y = 3 / s_nop y", "1 unjudged, 4 unjudged"),
        ("y = 1 / .rept x / y = 2 / .endr / s_nop y", "2 unjudged, 5 unjudged"),
        (".include \"gone.inc\" / mine v0 / .mine / .ifndef X / .endif / s_barrier", "1 unjudged, 2 unjudged, 3 unjudged, 4 unjudged, 6 breaks"),
        ("#define DST v0 / v_mov_b32 DST, 0 / #if A / s_nonsense / #endif / s_barrier", "1 unjudged, 2 unjudged, 3 unjudged, 6 breaks"),
        (".p2align 2 / .fill 1, 4, 0xbfbd0000 / s_nop 0 / .space 8, 0xff / s_endpgm", "2 unjudged, 4 unjudged"),
        ("s_nop 0 / .long 0xbfbd0000 / .long 0 / s_nop 0 / .section .data / .long 1 / .previous / .byte 1", "2 unjudged, 8 unjudged"),
    ]);
}

#[test]
fn an_unjudged_line_says_what_to_do_and_fails_the_check() {
    for (text, advice) in [
        ("a = size + 1 / v_mov_b32 v[a], 0", "--defsym size=VALUE"),
        (".include \"m.inc\" / s_nop 0", "-I DIR"),
        ("#include \"m.h\" / s_nop 0", "clang -E"),
        ("s_nop 0 / .long 0", "llvm-objdump -d"),
        ("s_mov_b32 s0, .Ltable@rel32@lo", "lacks the label `.Ltable`"),
    ] {
        let project = with_kernel(text);
        assert_has(&project.run("diff gfx11 gfx12 --exit-code --in k.s").fails().stdout, advice);
        project.run("diff gfx11 gfx12 --exit-code --allow-unjudged --in k.s").ok();
    }
    with_kernel(".long 0 / s_barrier").run("diff gfx11 gfx12 --exit-code --allow-unjudged --in k.s").fails();
}

#[test]
fn a_finding_stands_once_at_its_line_with_the_calls_that_led_there() {
    let project =
        with_kernel(".include \"load.inc\" / .macro pair n / load v[\\n:\\n+1] / .endm / pair 2 / pair first / pair 5");
    project.write("inc/load.inc", ".macro load d\nglobal_load_dwordx2 \\d, v[2:3], off\n.endm\nv_mov_b32 v0, v1 glc\n");
    project.write("other.s", ".include \"load.inc\"\n");
    let arguments = "gfx908 gfx90a -I./inc --defsym first=0x1 --in k.s other.s";
    let found =
        entries(&project, arguments).into_iter().map(|entry| json!([entry["file"], entry["line"], entry["from"]]));
    let at = |line| json!({ "file": "k.s", "line": line });
    assert_eq!(found.collect::<Value>(), json!([["inc/load.inc", 2, [at(3), at(6)]], ["inc/load.inc", 4, [at(1)]]]));
    assert_data_eq!(
        project.run(&format!("diff {arguments}")).ok().stdout,
        str![[r#"
invalid: `glc` is not a modifier of v_mov_b32 in VOP1 on gfx908, which takes none (1 line)
  inc/load.inc:4: v_mov_b32 v0, v1 glc
    from k.s:1

breaks: `v[first:first+1]` must start at a multiple of 2 (1 line)
  instead: Start every tuple of two or more VGPRs or AGPRs at an even register: v[4:5], not v[5:6]. This holds for addresses and memory data as well as for ALU operands.
    - v_add_f64 v[2:3], v[5:6], v[8:9]
    + v_add_f64 v[2:3], v[4:5], v[8:9]
  inc/load.inc:2: global_load_dwordx2 v[first:first+1], v[2:3], off
    from k.s:3, from k.s:6; also in 1 other expansion

Wait states are checked, but waits for memory are not.
0 lines still assemble; invalid: 1; breaks: 1

"#]]
    );
    project.write("inc/k.s", ".include \"load.inc\"\n");
    assert_has(&project.run("diff gfx908 gfx90a --in inc/k.s").ok().stdout, "Pass `-I inc`.");
    project.run("diff gfx908 gfx90a --defsym first --in k.s").exits(2);
}

#[test]
fn a_number_that_the_file_chooses_for_each_gpu_does_not_differ() {
    let chosen =
        ".if .amdgcn.gfx_generation_number > 10 / wait = 0xfc07 / .else / wait = 49279 / .endif / s_waitcnt wait";
    let in_macro = ".macro w n / s_waitcnt \\n / .endm / w 49279 / w 0x3f70 / w 0";
    assert_statuses(
        "gfx1030 gfx1100",
        &[(chosen, ""), (in_macro, "2 differs, 2 differs"), ("wait = 49279 / s_waitcnt wait", "2 differs")],
    );
}

#[test]
fn what_cannot_be_read_is_an_error() {
    for (text, message) in [
        ("; nothing / .text", "k.s holds no instruction"),
        ("s_nop 0 / /* open / s_barrier", "k.s:2: this `/*` has no `*/`"),
        ("s_nop 0 / .if 0 / s_barrier", "k.s:2: this block has no `.endif`"),
        ("s_nop 0 / .macro m / s_barrier", "k.s:2: this block has no `.endm`"),
        ("s_nop 0 / .rept 2 / s_barrier", "k.s:2: this block has no `.endr`"),
        ("s_nop 0 / .amdgpu_metadata / s_barrier", "k.s:2: this block has no `.end_amdgpu_metadata`"),
        ("Dump of assembler code for function k: / s_barrier", "k.s:1: this dump has no"),
        ("s\0_\0n\0", "it has NUL bytes"),
        ("\x7fELF\x02\x01", "llvm-objdump -d"),
        ("#include <hip/hip_runtime.h> / __global__ void k(float *p) { / p[0] = 1; / }", "clang -S"),
        (".macro m / m / m / .endm / m", "k.s:2 (from k.s:5): macros and loops are nested more than 20 deep"),
        (".include \"k.s\"", "does a file include itself?"),
        (".rept 1000000000 / s_nop 0 / .endr", "k.s:1: macros and loops give more than 5 million lines"),
    ] {
        let run = with_kernel(text).run("diff gfx11 gfx12 --in k.s").fails();
        assert_has(&run.stderr, message);
        assert_eq!(run.stdout, "");
    }
    assert_has(
        &Project::empty().write("k.hip", "int a;").run("diff gfx11 gfx12 --in k.hip").fails().stderr,
        "hipcc -S",
    );
}

#[test]
fn arguments_that_grow_are_refused_at_the_limit() {
    let level = |index| format!(".macro m{index} a / m{} \"{}\" / .endm", index + 1, "\\a".repeat(100));
    let project = with_kernel(&format!("{} / m0 abcd", (0..9).map(level).join(" / ")));
    assert_has(&project.run("diff gfx11 gfx11 --in k.s").fails().stderr, "or 256 MiB");
}

#[test]
fn listings_are_read() {
    let objdump = "k.o:\tfile format elf64-amdgpu / Disassembly of section .text: / 0000000000001000 <k>: / \
        \ts_add_u32 s0, s0, 0 // 000000001000: 8000FF00 00000000 / \t\t0000000000001004:  R_AMDGPU_REL32_LO\tf+0x4 / \
        \t\t... / <L0>: / \ts_barrier // 000000001008: BFBD0000";
    let rocgdb = "(gdb) disassemble /s / Dump of assembler code for function k(float*): / 12\t  if (a) { / \
        \x20  0x00007f0000001000 <+0>:\ts_cbranch_execz 12  # 0x7f0000001034 <k(float*)+52> / \
        => 0x00007f0000001004 <+4>:\t00 00 bd bf\ts_barrier / End of assembler dump. / \
        \x20  0x7f0000001004 <k<int>(float*)+4>:\ts_barrier";
    let explorer = "void k<int, 2>(float*, int):   ; @void k<int, 2>(float*, int) / \
        \ts_add_u32 s4, s4, float ns::f<int, 2>(float (*)(int), int)@rel32@lo+4 / .LBB0_1: / \ts_barrier / \
        .set k(float*, int).num_vgpr, max(3, g(int) (.num_vgpr)) / \
        n::count: / s_add_u32 s4, s4, n::count@rel32@lo+4 / s_add_u32 s4, s4, operator+(A, A)@rel32@lo+4 / \
        .set g(int).num_vgpr, 4";
    assert_statuses(
        "gfx1100 gfx1200",
        &[(objdump, "8 breaks"), (rocgdb, "5 breaks, 7 breaks"), (explorer, "4 breaks")],
    );
    let preprocessed =
        entries(&with_kernel("# 1 \"k.S\" / s_nop 0 / # 40 \"wait.h\" 1 /  / s_barrier"), "gfx11 gfx12 --in k.s");
    assert_eq!(json!([preprocessed[0]["file"], preprocessed[0]["line"]]), json!(["wait.h", 41]));
}

#[test]
#[ignore = "needs llvm-mc and llvm-objdump"]
fn a_real_listing_with_relocations_is_read() {
    let project = with_kernel("k: / s_add_u32 s0, s0, f@rel32@lo+4 / 1: s_barrier / s_cbranch_scc0 1b / s_endpgm");
    let run = |name, arguments: &str| Run::of(tool(name).args(arguments.split(' ')).current_dir(project.path(""))).ok();
    run("llvm-mc-22", "-triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj -o k.o k.s");
    project.write("k.txt", run("llvm-objdump-22", "-dr --symbolize-operands k.o").stdout);
    assert_has(&project.run("diff gfx1100 gfx1200 --in k.txt").ok().stdout, "\n3 lines still assemble; breaks: 1\n");
}

#[test]
fn the_report_gives_each_cause_and_its_advice_and_then_a_few_places() {
    let project = with_kernel(&("s_barrier / ".repeat(7) + "s_waitcnt vmcnt(0) / s_nop x / s_endpgm"));
    assert_data_eq!(
        project.run("diff gfx11 gfx12 --summary --breaking --in k.s").ok().stdout,
        str![[r#"
breaks: gfx1200 has no instruction `s_barrier` (7 lines)
  instead: Write s_barrier_signal -1 and then s_barrier_wait -1, where -1 names the work-group's barrier. Keep the waits for memory that came before it.

unjudged: the symbol `x` has no value (1 line)
  instead: Set it before this line, or pass `--defsym x=VALUE`.

Wait states are checked, but waits for memory are not.
2 lines still assemble; breaks: 7; unjudged: 1; differs: 1

"#]]
    );
    let whole = project.run("diff gfx11 gfx12 --in k.s").ok().stdout;
    assert_has(&whole, "    + s_barrier_wait -1\n  k.s:1: s_barrier\n");
    assert_has(&whole, "  k.s:5: s_barrier\n  and 2 more; --format json lists them all\n");
    assert_has(&whole, "k.s:8: s_waitcnt");
    assert_eq!(entries(&project, "gfx11 gfx12 --in k.s").len(), 9);
}

#[test]
fn a_control_that_the_gpu_lacks_is_named_as_one() {
    for line in ["v_add_f32 v3, v3, v3 row_bcast:15 row_mask:0xa", "v_add_f32 v3, v3, v3 row_bcast:15"] {
        let why = entries(&with_kernel(line), "gfx1151 gfx1151 --in k.s").remove(0)["why"].take();
        assert_has(
            why.as_str().unwrap(),
            "lacks the control `row_bcast:15` on gfx1151; its VOP2 DPP16 form has quad_perm",
        );
    }
}
