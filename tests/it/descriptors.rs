//! Kernel descriptors, the directives of a file, and target IDs.

use crate::diff::REFERENCE;
use crate::reference::{SITE, target_json};
use crate::support::{Project, Run, assert_has, tool};
use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn lines(pair: &str, text: &str) -> Vec<Value> {
    let project = Project::empty();
    project.write("k.s", format!("{text}\ns_endpgm\n"));
    project.run(&format!("diff {pair} --format json --in k.s")).ok().json()["lines"].as_array().unwrap().clone()
}

/// A block of these directives, which lack their `.amdhsa_`, and of the required ones that they leave out.
fn kernel(directives: &str) -> String {
    let required =
        ["next_free_vgpr 8", "next_free_sgpr 8"].into_iter().filter(|line| !directives.contains(&line[..14]));
    let all = directives.split("; ").filter(|line| !line.is_empty()).chain(required);
    format!(".amdhsa_kernel k\n{}.end_amdhsa_kernel\n", all.map(|line| format!(".amdhsa_{line}\n")).join(""))
}

fn target_line(id: &str) -> String {
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--{id}\"\n")
}

#[track_caller]
fn assert_only_finding(pair: &str, text: &str, line: usize, status: &str, why: &str) {
    let found = lines(pair, text);
    let places: Value = found.iter().map(|entry| json!([entry["line"], entry["status"]])).collect();
    assert_eq!(places, json!([[line, status]]), "{pair}:\n{text}");
    assert_has(found[0]["why"].as_str().unwrap(), why);
}

#[test]
fn a_count_that_the_new_gpu_cannot_have_breaks() {
    for (pair, directives, why) in [
        ("gfx1030 gfx900", "next_free_sgpr 106", "must be at most 102"),
        ("gfx803 gfx802", "next_free_sgpr 95", "here that is 90"),
        ("gfx803 gfx700", "next_free_sgpr 102", "here that is 100"),
        ("gfx1030 gfx900", "reserve_xnack_mask 0", "must be 1 unless"),
        ("gfx801 gfx803", "reserve_xnack_mask 1", "gfx803 has no xnack"),
        ("gfx900 gfx900:xnack-", "reserve_xnack_mask 1", "must be 0"),
    ] {
        assert_only_finding(pair, &kernel(directives), 2, "breaks", why);
    }
    assert!(lines("gfx803 gfx700", &kernel("next_free_sgpr 102; reserve_flat_scratch 0")).is_empty());
}

#[test]
fn a_kernel_may_ask_for_as_much_lds_as_its_gpu_has() {
    let text = kernel("group_segment_fixed_size 65537; accum_offset 4");
    assert_only_finding("gfx950 gfx942", &text, 2, "breaks", "takes 0 to 65536");
    let directive = REFERENCE.find_directive(".amdhsa_group_segment_fixed_size").unwrap();
    let lds = REFERENCE.resource_ids().find(|&id| REFERENCE[id].key == "lds").unwrap();
    for id in REFERENCE.target_ids() {
        let target = &REFERENCE[id];
        let most = format!("{} bytes", target.directives[&directive].range.unwrap()[1]);
        for name in target.generics.iter().map(|generic| Some(&*generic.name)).chain([None]) {
            let readings = REFERENCE.readings(lds, id, name);
            assert_eq!(
                readings.iter().map(|reading| REFERENCE[lds].reading_text(reading)).join("; "),
                most,
                "{}",
                target.name
            );
        }
    }
}

#[test]
fn a_directive_that_is_on_by_default_has_its_notes() {
    assert_only_finding(
        "gfx1100 gfx1201",
        &kernel(""),
        1,
        "differs",
        "default of `.amdhsa_system_sgpr_workgroup_id_x`",
    );
    assert_only_finding("gfx900 gfx1030", &kernel(""), 1, "differs", "default of `.amdhsa_wavefront_size32`");
    assert!(lines("gfx1100 gfx1201", &kernel("system_sgpr_workgroup_id_x 0")).is_empty());
    assert!(lines("gfx900 gfx1030 --mode wave64", &kernel("")).is_empty());
    assert!(lines("gfx1030 gfx1100", &kernel("")).is_empty());
    let advice = lines("gfx900 gfx1250", &kernel(""))[0]["instead"].to_string();
    assert!(advice.contains("no other size") && !advice.contains("To keep 64"), "{advice}");
}

#[test]
fn two_directives_may_share_a_line() {
    assert!(lines("gfx900 gfx900", &kernel("ieee_mode 1 .amdhsa_dx10_clamp 0")).is_empty());
    assert_only_finding("gfx900 gfx900", &kernel("ieee_mode 1 .amdhsa_dx10_clamp 2"), 2, "invalid", "dx10_clamp");
}

#[test]
fn counts_are_held_against_each_other() {
    for (gpu, directives, why) in [
        ("gfx90a", "accum_offset 12", "here that is 11"),
        ("gfx900", "user_sgpr_count 5; user_sgpr_private_segment_buffer 1; user_sgpr_queue_ptr 1", "here that is 6"),
        ("gfx1250", "kernarg_size 8; user_sgpr_kernarg_preload_length 3", "here that is 12"),
        ("gfx1030", "shared_vgpr_count 1; wavefront_size32 1", "at most 0"),
        ("gfx1030", "next_free_vgpr 249; shared_vgpr_count 1; wavefront_size32 0", "here that is 248"),
        ("gfx1030 --mode wave64", "next_free_vgpr 249; shared_vgpr_count 1", "here that is 248"),
    ] {
        let pair = format!("{} {gpu}", gpu.split(' ').next().unwrap());
        assert_only_finding(&pair, &kernel(directives), 2, "invalid", why);
    }
}

#[test]
fn a_malformed_descriptor_is_invalid() {
    for (text, line, why) in [
        (kernel("ieee_mode 1; ieee_mode 1"), 3, "already has"),
        (kernel("ieee_mode"), 2, "takes one integer"),
        (kernel("ieee_mode 1 2"), 2, "takes one integer"),
        (kernel("user_sgpr_queue_ptr on; ieee_mode on") + "on = 1", 2, "a symbol that is set later"),
        (kernel("reserve_xnack_mask on") + "on = 1", 2, "a symbol that is set later"),
        (kernel("code_object_version 5"), 2, "only its own directives"),
        (kernel("x").replace(".amdhsa_x", "s_nop 0"), 2, "only its own directives"),
        (kernel("").replace(" k\n", "\n"), 1, "takes one name"),
        (kernel("").repeat(2), 5, "has this name"),
        (".amdhsa_ieee_mode 1".to_owned(), 1, "must stand in a `.amdhsa_kernel` block"),
        (".amdhsa_code_object_version 3".to_owned(), 1, "takes 4 to 6"),
        (target_line("gfx906").replace("hsa", "pal") + &kernel(""), 2, "needs the triple"),
        (target_line("gfx906").replace("--", "-"), 1, "malformed"),
        (target_line("gfx906:xnack"), 1, "malformed"),
        (target_line("gfx906:xnack-:sramecc+"), 1, "in this order: sramecc, xnack"),
        (target_line("gfx906:xnack-") + &target_line("gfx906"), 2, "gfx906:xnack-"),
        (target_line("gfx906:xnack-") + &kernel("reserve_xnack_mask 1"), 3, "must be 0"),
    ] {
        assert_only_finding("gfx906 gfx906", &text, line, "invalid", why);
    }
    assert_only_finding("gfx90a gfx90a", &kernel("next_free_vgpr n; accum_offset 64"), 2, "unjudged", "--defsym");
}

#[test]
fn the_advice_for_a_target_changes_only_what_must_change() {
    for (pair, old, new) in [
        ("gfx90a gfx942", "amdhsa--gfx90a:sramecc+:xnack-", "amdhsa--gfx942:sramecc+:xnack-"),
        ("gfx90a gfx1010", "amdhsa--gfx90a:sramecc+:xnack-", "amdhsa--gfx1010:xnack-"),
        ("gfx90a gfx1100", "amdhsa--gfx90a:xnack-", "amdhsa--gfx1100"),
        ("gfx90a GFX942:XNACK+:sramecc-", "amdhsa--gfx90a", "amdhsa--gfx942:sramecc-:xnack+"),
        ("gfx90a gfx942:xnack-", "amdpal--gfx90a", "amdpal--gfx942"),
    ] {
        let [old, new] = [old, new].map(|rest| format!(".amdgcn_target \"amdgcn-amd-{rest}\""));
        let entry = lines(pair, &old).remove(0);
        assert_eq!(entry["status"], "breaks");
        assert_has(entry["instead"].as_str().unwrap(), &format!("Write `{new}`."));
    }
}

#[test]
fn a_target_id_stands_wherever_a_gpu_does() {
    let run = |command: &str| Project::empty().run(command);
    assert_eq!(run("diff gfx802 GFX810:xnack-").ok().stdout, run("diff gfx802 gfx810").ok().stdout);
    assert_has(&run("show s_nop --target gfx90a:xnack-").ok().stdout, "gfx90a");
    for (id, error) in [
        ("gfx90a:xnack", "is malformed"),
        ("gfx90a:", "is malformed"),
        ("gfx90a:xnack+:xnack-", "sets a feature twice"),
        ("gfx900:sramecc+", "gfx900 has no feature `sramecc`; it has xnack"),
        ("gfx8:xnack-", "must start with a GPU: gfx801"),
    ] {
        assert_has(&run(&format!("show s_nop --target {id}")).fails().stderr, error);
    }
}

#[test]
fn readers_see_the_limits() {
    let limit = "on gfx802 and gfx805, at most 96 - 6 * .amdhsa_reserve_flat_scratch";
    assert_has(&SITE.html("directives.html").text, limit);
    assert_has(&Project::empty().run("show .amdhsa_next_free_sgpr").ok().stdout, limit);
    let summary = Project::empty().run("diff gfx1030 gfx900 --breaking --summary").ok().stdout;
    assert_has(&summary, "Directive .amdhsa_next_free_sgpr must now be at most 102");
    let limits = &target_json("gfx90a")["directives"][".amdhsa_accum_offset"]["limits"];
    assert_eq!((&limits[0]["at_most"], &limits[0]["plus"]), (&json!(3), &json!({ ".amdhsa_next_free_vgpr": 1 })));
}

#[test]
fn a_faulty_limit_or_feature_is_an_error() {
    for (fields, message) in [
        ("limits = [{}]", "a limit has no bound"),
        ("limits = [{ at_most = 1, plus = { sise = 1 } }]", "unknown directive `sise`"),
        ("limits = [{ at_most = 1, when = { size = 1 } }]", "not of this directive's block"),
        ("follows = 'ecc'", "unknown feature `ecc`"),
        ("features = { 'a:b' = {} }", "cannot name a feature"),
    ] {
        let project = Project::toy();
        project.write("content/directives.toml", format!("[directives.size]\nabout = 'Sets it.'\n{fields}"));
        assert_has(&project.refusal(), message);
    }
}

#[test]
fn directives_are_judged_and_select_modes() {
    let kernel = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\nv_cmp_eq_u32 vcc, v0, v1\n.amdhsa_kernel k\n\
        .amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.amdhsa_wavefront_size32 0\n.amdhsa_dx10_clamp 1\n\
        .amdhsa_system_sgpr_workgroup_id_x 1\n.amdhsa_system_sgpr_workgroup_id_y 0\n.end_amdhsa_kernel\n";
    let found =
        |pair| lines(pair, kernel).iter().map(|entry| json!([entry["line"], entry["status"]])).collect::<Value>();
    assert_eq!(found("gfx1100 gfx1100"), json!([]));
    assert_eq!(found("gfx1100 gfx1200"), json!([[1, "breaks"], [7, "breaks"], [8, "differs"]]));
    let kernel = ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n";
    assert_has(lines("gfx908 gfx90a", kernel)[0]["why"].as_str().unwrap(), "needs `.amdhsa_accum_offset`");
    assert_has(&SITE.html("directives.html").text, "4 to 256, a multiple of 4");
}

#[test]
fn a_target_directive_is_refused_only_for_a_gpu_that_the_reference_knows() {
    let status = |pair, name: &str| {
        let found = lines(pair, &format!(".amdgcn_target \"amdgcn-amd-amdhsa--{name}\"\n"));
        found.first().map_or(Value::Null, |entry| entry["status"].clone())
    };
    assert_eq!(status("gfx942 gfx942", "gfx942:xnack-"), Value::Null);
    assert_eq!(status("gfx942 gfx942", "gfx9-generic"), "invalid");
    assert_eq!(status("gfx1100 gfx1100", "gfx11-generic"), "invalid");
    assert_eq!(status("gfx11-generic gfx11-generic", "gfx11-generic"), Value::Null);
    assert_eq!(status("gfx1100 gfx1100", "gfx13-generic"), "unjudged");
}

#[test]
fn a_directive_that_takes_fewer_numbers_is_breaking() {
    let with_size = |fields: &str| {
        let project = Project::toy();
        project.write("content/directives.toml", format!("[directives.size]\nabout = 'Sets it.'\n{fields}"));
        project
    };
    let (any, even) = (with_size(""), with_size("multiple = 2"));
    let breaking = |old: &Project, new: &Project| {
        let mut command = new.command("diff --breaking --since");
        Run::of(command.arg(old.path(""))).ok().stdout
    };
    assert_has(&breaking(&any, &even), "Directive .size now takes any multiple of 2, and took any number");
    assert!(!breaking(&even, &any).contains("Directive"));
    let refusal = even.write("k.s", ".size 3\nneg r1, r2\n").run("diff toy1 toy1 --in k.s").ok().stdout;
    assert_has(&refusal, "`.size` takes any multiple of 2");
}

#[test]
fn a_target_that_lacks_a_block_lacks_its_directives() {
    let project = Project::toy();
    project.write(
        "content/directives.toml",
        "[directives.kernel]\nabout = 'Opens it.'\nopens_block = true\n\
         [directives.size]\nabout = 'Sets it.'\nwithin = 'kernel'\n",
    );
    project.replace("content/targets/toy2.toml", "[forms]", "[directives]\nkernel = false\n[forms]");
    assert_has(&project.run("diff toy1 toy2").ok().stdout, "Removed directives: .kernel, .size");
}

/// The lines of a block, most of them sound, with numbers near the limits.
fn random_block(random: &mut Rng, gpu: &str, name: usize) -> Vec<String> {
    let target = REFERENCE.target(gpu).unwrap();
    let is_rdna = gpu.len() == 7 && !gpu.starts_with("gfx125");
    let mut lines = Vec::new();
    for id in REFERENCE.directive_ids().filter(|&id| REFERENCE[id].within.is_some()) {
        let (name, facts) = (&REFERENCE[id].name, REFERENCE[target].directives.get(&id));
        let is_bound = ["user_sgpr", "reserve", "kernarg", "shared", "size32"].iter().any(|part| name.contains(part));
        let percent = match facts {
            None => 0.3,
            Some(facts) if facts.required => 98.0,
            Some(_) if is_bound => 35.0,
            Some(_) => 5.0,
        };
        if random.f64() * 100.0 >= percent {
            continue;
        }
        let [low, high] = facts.and_then(|facts| facts.range).unwrap_or([0, 4]);
        let number = match &name[".amdhsa_".len()..] {
            // The reference has exceptions for what the assembler takes beyond these three.
            "group_segment_fixed_size" => random.i64(low..=high),
            "next_free_vgpr" if is_rdna => random.i64(0..=256),
            "wavefront_size32" if gpu.starts_with("gfx125") => 1,
            _ if random.u8(..100) == 0 => random.choice([low - 1, high + 1]).unwrap(),
            "next_free_vgpr" if random.bool() => random.i64(0..24),
            "next_free_sgpr" if random.bool() => random.i64(88..108),
            "accum_offset" => 4 * random.i64(1..6),
            "kernarg_size" => random.i64(0..60),
            "user_sgpr_count" => random.i64(0..16),
            "user_sgpr_kernarg_preload_length" | "user_sgpr_kernarg_preload_offset" => random.i64(0..8),
            _ => random.i64(low..=high),
        };
        lines.push(format!("{name} {number}"));
    }
    match (random.u8(..50), random.choice(&lines).cloned()) {
        (0, Some(line)) => lines.push(line),
        (1, _) => lines.push(".amdhsa_exception_int_div_zero".to_owned()),
        (2, _) => lines.push(".amdhsa_exception_int_div_zero 1, 0".to_owned()),
        (3, _) => lines.push(random.choice(["s_nop 0", ".amdhsa_ieee 1", ".p2align 2"]).unwrap().to_owned()),
        _ => {}
    }
    random.shuffle(&mut lines);
    lines.insert(0, format!(".amdhsa_kernel k{name}"));
    lines.push(".end_amdhsa_kernel".to_owned());
    lines
}

/// Writes an object file of `k.s` for a target ID.
fn assemble(project: &Project, system: &str, id: &str) -> Run {
    let mut parts = id.split(':');
    let gpu = parts.next().unwrap();
    let features = parts.map(|part| part.split_at(part.len() - 1)).map(|(name, sign)| [sign, name].concat()).join(",");
    let options = [format!("-triple=amdgcn-amd-{system}"), format!("-mcpu={gpu}"), format!("-mattr={features}")];
    Run::of(tool("llvm-mc-22").args(options).args(["-filetype=obj", "-o", "k.o", "k.s"]).current_dir(project.path("")))
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn random_descriptors_get_the_assembler_s_verdict() {
    const BLOCKS: usize = 500;
    /// Each block is padded to so many lines, so that a line's number tells its block.
    const LINES: usize = 64;
    let ids = "gfx600 gfx700 gfx801:xnack- gfx802 gfx803 gfx900 gfx906:sramecc+:xnack+ gfx90a:xnack- gfx942 \
        gfx1010:xnack- gfx1030 gfx1100 gfx1200 gfx1250";
    ids.split(' ').collect_vec().into_par_iter().enumerate().for_each(|(seed, id)| {
        let (mut random, gpu) = (Rng::with_seed(seed as u64), id.split(':').next().unwrap());
        let mut blocks = (0..BLOCKS).map(|name| random_block(&mut random, gpu, name)).collect_vec();
        blocks.iter_mut().for_each(|block| block.resize(LINES, String::new()));
        let (project, text) = (Project::empty(), blocks.concat().join("\n") + "\n" + &target_line(id));
        project.write("k.s", &text);
        let errors = assemble(&project, "amdhsa", id).stderr;
        let errors = errors.lines().filter(|line| line.contains(": error: "));
        let theirs: BTreeSet<usize> =
            errors.map(|line| (line.split(':').nth(1).unwrap().parse::<usize>().unwrap() - 1) / LINES).collect();
        let found = lines(&format!("{gpu} {gpu}"), &text);
        assert!(found.iter().all(|entry| entry["status"] == "invalid"), "{id}");
        let ours: BTreeSet<usize> =
            found.iter().map(|entry| (entry["line"].as_u64().unwrap() as usize - 1) / LINES).collect();
        if let Some(&index) = ours.symmetric_difference(&theirs).next() {
            let block = blocks.get(index).map(|block| block.join("\n")).unwrap_or_default();
            panic!("on {id}, the assembler refuses this: {}\n{}", theirs.contains(&index), block.trim());
        }
        assert!((BLOCKS / 10..BLOCKS * 9 / 10).contains(&ours.len()), "{id}: {} refused", ours.len());
    });
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn the_directives_of_a_file_get_the_assembler_s_verdict_and_the_advice_assembles() {
    let endings = ["", ":xnack-", ":sramecc+", ":sramecc+:xnack-", ":xnack-:sramecc+", ":xnack", "+xnack", ":ecc+"];
    let targets = ["amdhsa", "amdpal"].into_iter().cartesian_product(["gfx90a", "gfx900"]).cartesian_product(endings);
    let targets =
        targets.map(|((system, gpu), end)| (system, target_line(&[gpu, end].concat()).replace("amdhsa", system)));
    let versions =
        ["", "4", "5", "6", "5 6"].map(|number| ("amdhsa", format!(".amdhsa_code_object_version {number}\n")));
    let (all, project) = (targets.chain(versions).collect_vec(), Project::empty());
    let files = (0..all.len()).map(|index| format!("{index}.s")).collect_vec();
    for (file, (_, text)) in files.iter().zip(&all) {
        project.write(file, format!("{text}s_endpgm\n"));
    }
    for id in ["gfx90a:sramecc+:xnack-", "gfx900:xnack-"] {
        let report = project.run(&format!("diff {id} {id} --format json --in {}", files.join(" "))).ok().json();
        let assembles = |system, text: &str| assemble(project.write("k.s", text), system, id).code == Some(0);
        for (file, (system, text)) in files.iter().zip(&all) {
            let entry = report["lines"].as_array().unwrap().iter().find(|entry| entry["file"] == **file);
            assert_eq!(entry.is_none(), assembles(system, text), "{id}: {text}");
            let advice = entry.and_then(|entry| entry["instead"].as_str()?.split('`').nth(1));
            assert!(advice.is_none_or(|line| assembles(system, &format!("{line}\n"))), "{id}: {text}");
        }
    }
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn the_assembler_waits_for_a_symbol_in_the_same_directives() {
    for gpu in ["gfx900", "gfx1030", "gfx1250"] {
        let directives = REFERENCE[REFERENCE.target(gpu).unwrap()].directives.iter();
        let blocks = directives.filter(|(id, _)| REFERENCE[**id].within.is_some()).map(|(&id, facts)| {
            let name = &REFERENCE[id].name[".amdhsa_".len()..];
            let number = facts.range.map_or(0, |[low, high]| if high == 1 { high } else { low });
            kernel(&format!("{name} late_{name}")).replace(" k\n", &format!(" {name}\n"))
                + &format!("late_{name} = {number}\n")
        });
        // All have as many lines, so that a line's number tells its block.
        let text = blocks.map(|block| block.lines().pad_using(8, |_| "").join("\n")).join("\n");
        let errors = assemble(Project::empty().write("k.s", &text), "amdhsa", gpu).stderr;
        let errors = errors.lines().filter(|line| line.contains(": error: "));
        let theirs = errors.map(|line| line.split(':').nth(1).unwrap().parse::<u64>().unwrap() / 8).dedup();
        let ours = lines(&format!("{gpu} {gpu}"), &text).into_iter().map(|entry| entry["line"].as_u64().unwrap() / 8);
        assert_eq!(ours.collect_vec(), theirs.collect_vec(), "{gpu}");
    }
}

#[test]
fn each_kernel_is_judged_in_its_own_mode() {
    let file = |first: &str, second: &str, after: &str| {
        let compare = |mask: &str| format!("v_cmp_eq_u32 {mask}, v0, v1\n");
        let [narrow, wide] = [1, 0].map(|is_narrow| kernel(&format!("wavefront_size32 {is_narrow}")));
        let wide = wide.replace("kernel k", "kernel wide");
        format!(
            "k: {}{narrow}wide: {}{wide}.type helper,@function\nhelper: {}",
            compare(first),
            compare(second),
            compare(after)
        )
    };
    let refused =
        |text: String| lines("gfx1100 gfx1100", &text).iter().map(|entry| entry["line"].clone()).collect::<Value>();
    assert_eq!(refused(file("vcc_lo", "vcc", "vcc_lo")), json!([]));
    assert_eq!(refused(file("vcc_lo", "vcc_lo", "vcc")), json!([7]));
    assert_eq!(refused(file("vcc", "vcc", "vcc")), json!([1]));
}
