//! Plain numbers that stand for names, and for other names on another target.

use crate::diff::REFERENCE;
use crate::support::{Project, Run, assert_has, tool};
use isadoc::{ChangedNumber, Judge, TargetId, Verdict};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::BTreeMap;

const LOAD: &str = "tbuffer_load_format_x v0, off, s[0:3], s0";

fn judge(target: TargetId) -> Judge<'static> {
    Judge::new(&REFERENCE, target, &REFERENCE[target].processors[0], &[])
}

/// Why a line differs, and the advice. The outer option is for a line that is legal on both.
fn change(old: &Judge, new: &Judge, line: &str) -> Option<Option<[String; 2]>> {
    let (Verdict::Legal(before), Verdict::Legal(after)) = (old.judge(line), new.judge(line)) else { return None };
    Some(ChangedNumber::find(old, new, &before, &after).map(|number| [number.why(), number.advice()]))
}

fn change_between(targets: &str, line: &str) -> Option<[String; 2]> {
    let (old, new) = targets.split(' ').map(|name| judge(REFERENCE.target(name).unwrap())).collect_tuple().unwrap();
    change(&old, &new, &line.replace("LOAD", LOAD)).unwrap_or_else(|| panic!("{line} is not legal on {targets}"))
}

#[test]
fn a_number_that_means_something_else_gets_its_meaning_and_the_new_number() {
    #[rustfmt::skip]
    let cases = [
        ("gfx1030 gfx11", "s_waitcnt 49279", "`lgkmcnt(0)` on gfx1030, but means `vmcnt(48) lgkmcnt(7)`", "Write `lgkmcnt(0)`, or as a number `0xfc07` (64519)."),
        ("gfx11 gfx1030", "s_waitcnt 0xfc07", "means `lgkmcnt(0)`", "`0xc07f`"),
        ("gfx900 gfx10", "s_waitcnt 0xf70", "but means `vmcnt(0) lgkmcnt(15)`", "`0x3f70`"),
        ("gfx8 gfx900", "s_waitcnt 0x7f", "but means `vmcnt(15) lgkmcnt(0)`", "`0xc07f`"),
        ("gfx900 gfx8", "s_waitcnt 0x4f74", "`vmcnt(20)`", "no `vmcnt(20)` that waits. The nearest, which waits longer, is `vmcnt(14)`"),
        ("gfx10 gfx1030", "s_waitcnt_depctr 0xf1f", "depctr_hold_cnt(0)", "`0xf9f`"),
        ("gfx1030 gfx10", "s_waitcnt_depctr -129", "`depctr_hold_cnt(0)`", "has no `depctr_hold_cnt(0)`"),
        ("gfx1030 gfx11", "LOAD format:63", "`format:[BUF_FMT_32_32_SINT]` on gfx1030", "`format:49`"),
        ("gfx1030 gfx11", "LOAD format:0x1e", "BUF_FMT_10_11_11_FLOAT", "has no `BUF_FMT_10_11_11_UNORM`."),
        ("gfx900 gfx12", "LOAD format:(7 << 4) | 4", "but has no name", "`format:[BUF_FMT_32_FLOAT]`, or as a number `format:22`"),
        ("gfx7 gfx10", "LOAD format:0x61", "has no name on gfx700 or on gfx1010", "Find out"),
        ("gfx10 gfx6", "LOAD format:22", "BUF_FMT_32_FLOAT", "`format:116`"),
        ("gfx11 gfx12", "s_getreg_b32 s0, hwreg(9 * 2, 4, 8)", "HW_REG_WAVE_EXCP_FLAG_USER, 4, 8", "`hwreg(11, 4, 8)`"),
        ("gfx942 gfx10", "s_getreg_b32 s0, 0xf814", "`hwreg(HW_REG_FLAT_SCR_LO)`", "has no `HW_REG_XCC_ID`."),
        ("gfx900 gfx10", "s_getreg_b32 s0, hwreg(23)", "has no name on gfx900", "Find out"),
        ("gfx1030 gfx11", "s_sendmsg sendmsg(3)", "MSG_DEALLOC_VGPRS", "has no `MSG_GS_DONE, GS_OP_NOP`."),
        ("gfx1030 gfx11", "s_sendmsg 0x122", "`sendmsg(MSG_GS, GS_OP_EMIT, 1)`", "has no"),
        ("gfx900 gfx8", "ds_swizzle_b32 v0, v1 offset:0xc020", "`ROTATE`", "has no `ROTATE`."),
    ];
    for (targets, line, why, advice) in cases {
        let found = change_between(targets, line).unwrap_or_else(|| panic!("{line} passes on {targets}"));
        assert_has(&found[0], why);
        assert_has(&found[1], advice);
    }
}

#[test]
fn a_number_that_means_the_same_is_not_reported() {
    for (targets, line) in [
        ("gfx6 gfx11", "s_waitcnt 0"),
        ("gfx8 gfx11", "s_waitcnt 0xffff"),
        ("gfx900 gfx1030", "s_waitcnt 0xc07f"),
        ("gfx1030 gfx11", "s_waitcnt vmcnt(1)"),
        ("gfx10 gfx12", "s_waitcnt_depctr 0xffe3"),
        ("gfx10 gfx11", "s_waitcnt_depctr 0"),
        ("gfx1030 gfx11", "LOAD format:22"),
        ("gfx900 gfx11", "LOAD format:1"),
        ("gfx900 gfx12", "s_getreg_b32 s0, hwreg(6, 12, 9)"),
        ("gfx900 gfx12", "s_getreg_b32 s0, hwreg(63)"),
        ("gfx900 gfx10", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID)"),
        ("gfx6 gfx12", "s_sendmsg sendmsg(15, 2)"),
        ("gfx8 gfx900", "ds_swizzle_b32 v0, v1 offset:0x80b1"),
    ] {
        assert_eq!(change_between(targets, line), None, "{targets}: {line}");
    }
}

#[test]
fn diff_reports_a_number_behind_a_symbol() {
    let project = Project::empty();
    project.write("k.s", format!("wait = 49279\nf = 63\ns_waitcnt wait\ns_waitcnt 0x0\n{LOAD} format:f\n"));
    let report = project.run("diff gfx1030 gfx1100 --in k.s --format json").ok().json();
    let lines = report["lines"].as_array().unwrap();
    let found = lines.iter().map(|entry| (entry["line"].as_u64().unwrap(), entry["status"].as_str().unwrap()));
    assert_eq!(found.collect_vec(), [(3, "differs"), (5, "differs")]);
    assert_has(lines[0]["instead"].as_str().unwrap(), "0xfc07");
}

#[test]
fn a_definition_that_replaces_the_base_s_needs_no_numbers() {
    let project = Project::empty();
    project.run("init . --base amdgpu").ok();
    let formats = "syntax = ['format:{0..127}', 'format:[{value}]']\nvalues_from = 'ufmt'\nvalues = { MINE = 'Mine.' }";
    project.write("content/formats.toml", format!("[modifiers.ufmt_gfx11]\nname = 'ufmt'\n{formats}\n"));
    project.write("k.s", format!("{LOAD} format:116\ns_waitcnt 0xc07f\n"));
    let report = project.run("diff gfx900 gfx1100 --in k.s --format json").ok().json();
    // The load differs all the same, since its descriptor does.
    let about_numbers =
        report["lines"].as_array().unwrap().iter().filter(|entry| entry["why"].to_string().contains("` means `"));
    assert_eq!(about_numbers.map(|entry| &entry["line"]).collect_vec(), [2]);
}

#[test]
fn faulty_fields_and_numbers_are_refused() {
    let named = "fields = [{ name = 'a', bits = '1:0', sort = 'named' }]";
    for (text, message) in [
        ("fields = [{ name = 'a', bits = '32:0' }]".to_owned(), "`32:0` are not the bits of a field"),
        ("fields = [{ name = 'a', bits = '1' }, { name = 'a', bits = '0' }]".to_owned(), "have one name"),
        (format!("{named}\nnumbers = {{ A = 4 }}"), "4 does not fit"),
        (format!("{named}\nnumbers = {{ A = 1, B = 1 }}"), "`B` has the number of `A`"),
        (format!("{named}\nsame_as = {{ A = 'B' }}"), "numbered value `A`"),
    ] {
        let project = Project::toy();
        project.append("content/operands.toml", &format!("\n[operands.packed]\nrange = [0, 3]\n{text}\n"));
        assert_has(&project.refusal(), message);
    }
}

/// What llvm-mc prints for each line, with its machine code. It must take them all.
fn assemble<'l>(gpu: &str, lines: impl Iterator<Item = &'l String>) -> BTreeMap<&'l String, String> {
    let (project, lines) = (Project::empty(), lines.unique().collect_vec());
    project.write("lines.s", lines.iter().join("\n") + "\n");
    let arguments = ["-triple=amdgcn", &format!("-mcpu={gpu}"), "-show-encoding", "lines.s"];
    let run = Run::of(tool("llvm-mc-22").args(arguments).current_dir(project.path(""))).ok();
    let printed = run.stdout.lines().filter(|line| line.contains("encoding:")).map(str::to_owned);
    lines.into_iter().zip_eq(printed).collect()
}

/// Each start of a line, with the operands or modifiers that may follow it.
fn numbered_lines() -> Vec<(String, Vec<String>)> {
    let bits = || (0..16).flat_map(|bit| [1 << bit, 0xffff ^ 1 << bit]).map(|number: u32| number.to_string());
    let messages = || (0..256).map(|id| format!("sendmsg({id})")).chain(bits());
    let operations = (0..16).cartesian_product(0..8).map(|(id, operation)| format!("sendmsg({id}, {operation})"));
    let registers = (0..64).flat_map(|id| [format!("hwreg({id})"), format!("{}", id | 0x4300)]);
    vec![
        ("s_waitcnt".into(), bits().collect()),
        ("s_waitcnt_depctr".into(), bits().collect()),
        ("s_getreg_b32 s0,".into(), registers.collect()),
        ("s_sendmsg".into(), messages().chain(operations).chain(["0x122".into(), "0x222".into()]).collect()),
        ("s_sendmsg_rtn_b32 s0,".into(), (128..256).map(|id| id.to_string()).collect()),
        (LOAD.into(), (0..128).map(|format| format!("format:{format}")).collect()),
    ]
}

#[test]
#[ignore = "needs llvm-mc"]
fn each_name_and_counter_has_the_machine_code_of_its_number() {
    let check = |target: TargetId| {
        let (judge, mut pairs, mut modes) = (judge(target), Vec::new(), Vec::new());
        let mut starts = numbered_lines().into_iter().map(|(start, texts)| (start, texts[0].clone())).collect_vec();
        starts.push(("ds_swizzle_b32 v0, v1".into(), "offset:0".into()));
        for (start, text) in starts {
            let line = format!("{start} {text}");
            let Verdict::Legal(halves) = judge.judge(&line) else { continue };
            let (syntax, keyword) = match halves[0].modifiers.first() {
                Some(written) => (&REFERENCE[written.modifier].syntax, text.trim_end_matches('0')),
                None => (&REFERENCE[judge.form(halves[0].form).shape.slots.last().unwrap().operand].syntax, ""),
            };
            let (packing, by_number) = (&syntax.packing, |number: u32| format!("{start} {keyword}{number}"));
            assert!(!packing.fields.is_empty(), "{line}");
            let has_number = |name: &str| packing.values.iter().any(|value| value.name.starts_with(name));
            assert!(syntax.values.iter().all(|(name, _)| has_number(name)), "{line}");
            let rest = packing.pack(&[]);
            if packing.named_mask() == 0 {
                for field in &packing.fields {
                    pairs.extend((0..=field.most()).map(|count| {
                        (format!("{start} {}({count})", field.name), by_number(rest & !field.mask | field.pack(count)))
                    }));
                }
            }
            for value in &packing.values {
                let Some((before, after)) = syntax.patterns.iter().find_map(|pattern| pattern.around_value()) else {
                    modes.push((&value.name, by_number(value.number)));
                    continue;
                };
                let by_name = |name: &str| format!("{start} {before}{name}{after}");
                let is_legal = |line: &String| matches!(judge.judge(line), Verdict::Legal(_));
                let others = [
                    (by_name(&value.identity), by_number(rest | value.number)),
                    (by_name(&format!("{}, 12, 9", value.name)), by_number(packing.pack(&[0, 12, 9]) | value.number)),
                    (by_name(&format!("{}, 2", value.name)), by_number(packing.pack(&[0, 0, 2]) | value.number)),
                ];
                pairs.push((by_name(&value.name), by_number(rest | value.number)));
                pairs.extend(others.into_iter().filter(|(named, _)| is_legal(named)));
            }
        }
        let lines = pairs.iter().flat_map(|(named, number)| [named, number]).chain(modes.iter().map(|(_, line)| line));
        let printed = assemble(judge.gpu, lines);
        for (named, number) in &pairs {
            assert_eq!(printed[named], printed[number], "{}: {named} and {number}", judge.gpu);
        }
        for (name, line) in &modes {
            assert_has(&printed[line], name);
        }
        pairs.len()
    };
    assert!(REFERENCE.target_ids().collect_vec().into_par_iter().map(check).all(|pairs| pairs > 100));
}

#[test]
#[ignore = "needs llvm-mc"]
fn both_spellings_of_each_advice_give_the_same_machine_code() {
    let (judges, lines) = (REFERENCE.target_ids().map(judge).collect_vec(), numbered_lines());
    let check = |new: &Judge| {
        let mut pairs = Vec::new();
        for (old, (start, texts)) in judges.iter().cartesian_product(&lines) {
            for [_, advice] in texts.iter().filter_map(|text| change(old, new, &format!("{start} {text}"))?) {
                let quoted = advice.split('`').skip(1).step_by(2).map(|text| format!("{start} {text}"));
                pairs.extend(quoted.tuple_windows::<(_, _)>().last().filter(|_| advice.contains("or as a number")));
            }
        }
        let printed = assemble(new.gpu, pairs.iter().flat_map(|(named, number)| [named, number]));
        for (named, number) in &pairs {
            assert_eq!(printed[named], printed[number], "{}: {named} and {number}", new.gpu);
        }
        pairs.len()
    };
    assert!(judges.par_iter().map(check).all(|pairs| pairs > 0));
}
