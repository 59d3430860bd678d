//! Short sequences, most of them random pairs, must get from llc what the rows predict.

use super::{as_the_compiler_counts, findings, mir, wait_states};
use crate::diff::REFERENCE;
use crate::support::{Project, repository};
use fastrand::Rng;
use isadoc::TargetId;
use itertools::Itertools;
use rayon::prelude::*;
use regex::{Captures, Regex};
use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

static REGISTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])").unwrap());
static MATRIX: LazyLock<Regex> = LazyLock::new(|| Regex::new("^v_(mfma|smfmac|wmma|swmmac)_").unwrap());
/// Their examples leave the kernel, make no valid MIR, or are padded whatever stands beside them.
static NOT_IN_PAIRS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"branch|_?pc_|^s_(call|endpgm|rfe|nop|subvector|code_end)|etreg|^exp|^image|_sdwa|dpp8|_e64_dpp|lds|ds_atomic_async_barrier").unwrap()
});

fn fixture_lines(name: &str) -> Vec<String> {
    let text = fs::read_to_string(repository("tests/fixtures/wait_proof").join(name)).unwrap();
    text.lines().filter(|line| !line.is_empty() && !line.starts_with(';')).map(str::to_owned).collect()
}

fn start(register: &Captures) -> u32 {
    register.get(2).or(register.get(3)).unwrap().as_str().parse().unwrap()
}

fn moved(register: &Captures, first: u32) -> String {
    match register.get(4) {
        Some(last) => {
            format!("{}[{first}:{}]", &register[1], first + last.as_str().parse::<u32>().unwrap() - start(register))
        }
        None => format!("{}{first}", &register[1]),
    }
}

/// Moves the registers of the second line out of the way, but for one, which it puts on one of the first line's.
fn overlapping(random: &mut Rng, first: &str, second: &str) -> Vec<String> {
    let earlier = REGISTER.captures_iter(first).collect_vec();
    // Most rows are about the result.
    let earlier = if random.bool() { earlier.first() } else { random.choice(&earlier) };
    let later = REGISTER.captures_iter(second).filter(|later| earlier.is_some_and(|earlier| earlier[1] == later[1]));
    let later = random.choice(later.collect_vec());
    let shift = random.choice([0, 0, 0, 1, 2, 2]).unwrap();
    let second = REGISTER.replace_all(second, |register: &Captures| match earlier.zip(later.as_ref()) {
        Some((earlier, later)) if later[0] == register[0] => moved(register, start(earlier) + shift),
        _ => moved(register, start(register) + 64),
    });
    vec![first.to_owned(), second.into_owned()]
}

fn sequences(project: &Project, target: &str, gpu: &str) -> Vec<Vec<String>> {
    let mut random = Rng::with_seed(1);
    let export = project.run(&format!("export {target}")).ok().json();
    let examples = export["forms"].as_array().unwrap().iter().map(|form| &form["example"]);
    let examples =
        examples.filter(|example| example["features"] == "").map(|example| example["text"].as_str().unwrap());
    let [typical, written, followers] = ["lines.s", "sequences.s", "after_matrix.s"].map(fixture_lines);
    let lines = typical.iter().map(String::as_str).collect_vec();
    let legal = mir::assemble(gpu, &lines);
    let (mut matrix, typical): (Vec<_>, Vec<_>) =
        lines.into_iter().filter(|line| legal.contains_key(line)).partition(|line| MATRIX.is_match(line));
    let (every_matrix, others): (Vec<_>, Vec<_>) =
        examples.filter(|line| !NOT_IN_PAIRS.is_match(line)).partition(|line| MATRIX.is_match(line));
    matrix.extend(every_matrix);
    let others = random.choose_multiple(others, 12);

    let mut all = written.iter().map(|line| line.split(" ; ").map(str::to_owned).collect_vec()).collect_vec();
    for line in &matrix {
        for operand in REGISTER.find_iter(line) {
            let first = REGISTER.replace_all(line, |register: &Captures| {
                moved(register, if register[0] == *operand.as_str() { 64 } else { start(register) + 128 })
            });
            all.extend(followers.iter().map(|second| vec![first.to_string(), second.clone()]));
        }
    }
    let groups = [(&typical, &typical, 400), (&typical, &others, 150), (&others, &typical, 150)];
    let with_matrix = [(&matrix, &matrix, 200), (&matrix, &typical, 200), (&typical, &matrix, 200)];
    for (firsts, seconds, count) in groups.into_iter().chain(with_matrix) {
        for _ in 0..count {
            let Some((first, second)) = random.choice(firsts).zip(random.choice(seconds)) else { break };
            all.push(overlapping(&mut random, first, second));
        }
    }
    all
}

/// One kernel that branches to each sequence, and the index of each sequence's first line.
fn kernel(sequences: &[Vec<String>]) -> (String, Vec<usize>) {
    let mut lines = vec!["k:".to_owned()];
    lines.extend((0..sequences.len()).map(|index| format!("s_cbranch_scc0 start{index}")));
    let mut starts = Vec::new();
    for (index, sequence) in sequences.iter().enumerate() {
        lines.extend(["s_endpgm".to_owned(), format!("start{index}:")]);
        starts.push(lines.len());
        for line in sequence {
            lines.push(line.replace(" next", &format!(" next{index}")));
            lines.extend(line.ends_with(" next").then(|| format!("next{index}:")));
        }
    }
    starts.push(lines.len());
    (lines.join("\n") + "\ns_endpgm\n.amdhsa_kernel k\n.end_amdhsa_kernel\n", starts)
}

/// Each checked row of a target, with each count that it has by the manual or by the compiler.
fn rows(target: TargetId) -> BTreeSet<(String, Option<u64>)> {
    let mut rows = BTreeSet::new();
    for wait in REFERENCE[target].waits.iter().filter(|wait| !REFERENCE[wait.id].is_unchecked) {
        let row = &REFERENCE[wait.id];
        let counts = wait.compiler.iter().chain([&wait.count]);
        let counts = counts.flat_map(|count| (1..=16).map(|passes| count.after(Some(passes))));
        let counts = counts.filter(|count| *count > 0).map(|count| (!row.needs_one_line()).then_some(count.into()));
        rows.extend(counts.map(|count| (row.key.clone(), count)));
    }
    // This test cannot put its sequence to llc, so it rests on the manual alone.
    rows.retain(|(key, _)| key != "mode_vgpr_msb");
    rows
}

fn faults(by_manual: &Project, by_compiler: &Project, target: TargetId) -> Vec<String> {
    let gpu = &REFERENCE[target].processors[0];
    let mut sequences = sequences(by_manual, &REFERENCE[target].name, gpu);
    let every_line = sequences.concat();
    let assembled = mir::assemble(gpu, &every_line.iter().map(String::as_str).unique().collect_vec());
    sequences.retain(|lines| lines.iter().all(|line| assembled.contains_key(&**line)));
    let instructions = sequences.iter().map(|lines| lines.iter().map(|line| &assembled[&**line]).collect());
    let padding = mir::padding(gpu, &instructions.collect_vec());

    let (text, starts) = kernel(&sequences);
    let findings = |project| findings(project, &REFERENCE[target].name, &text);
    let counts_differ = REFERENCE[target].waits.iter().any(|wait| wait.compiler.is_some());
    let (of_compiler, of_manual) =
        (findings(by_compiler), if counts_differ { findings(by_manual) } else { Default::default() });
    let (mut faults, mut unmet, mut compared) = (Vec::new(), rows(target), 0);
    for ((lines, padding), (&start, &end)) in sequences.iter().zip(padding).zip(starts.iter().tuple_windows()) {
        let hazards = of_compiler.range(start..end).map(|(_, line)| line.get("hazard")).collect::<Option<Vec<_>>>();
        let Some((padding, hazards)) = padding.zip(hazards) else { continue };
        let added = hazards.iter().flat_map(|hazard| hazard["add"].as_array().unwrap());
        let predicted: u64 = added.map(|line| wait_states(line.as_str().unwrap())).sum();
        if predicted != padding {
            let rows = hazards.iter().map(|hazard| &hazard["wait_state"]).join(" ");
            faults.push(format!("{gpu}: llc adds {padding}, and the rows {predicted} [{rows}]: {}", lines.join(" ; ")));
        }
        for hazard in of_manual.range(start..end).map(|(_, line)| &line["hazard"]).chain(hazards) {
            unmet.remove(&(hazard["wait_state"].as_str().unwrap().to_owned(), hazard["needed"].as_u64()));
        }
        compared += 1;
    }
    println!("{gpu}: {compared} of {} sequences, {} counts", sequences.len(), rows(target).len());
    faults.extend((compared * 10 < sequences.len() * 8).then(|| format!("{gpu}: only {compared} were compared")));
    faults.extend(unmet.iter().map(|(row, count)| format!("{gpu}: no sequence shows {row} with {count:?}")));
    faults
}

#[test]
#[ignore = "needs llc"]
fn llc_pads_pairs_as_the_rows_say() {
    let (by_manual, by_compiler) = (Project::amdgpu(), as_the_compiler_counts());
    let targets = REFERENCE.targets.iter().map(|target| REFERENCE.target(&target.name).unwrap()).collect_vec();
    let faults: Vec<_> = targets.par_iter().flat_map(|&target| faults(&by_manual, &by_compiler, target)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
