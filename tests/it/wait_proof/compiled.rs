//! What llc compiles has no hazard, and has one once a wait state is taken out.

use super::{as_the_compiler_counts, findings, wait_states};
use crate::support::{Project, Run, repository, tool};
use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use regex::{Captures, Regex};
use std::fs;

/// More lines than any row of CDNA reaches over.
const APART: usize = 24;

/// Random kernels in LLVM IR. Their statements read and write three variables, each as any type.
struct Generator<'a> {
    random: Rng,
    /// Each with the type of its result.
    operations: Vec<(&'a str, &'a str)>,
    argument: Regex,
    text: String,
    names: usize,
}

impl Generator<'_> {
    fn name(&mut self, value: &str) -> String {
        self.names += 1;
        self.text += &format!("%n{} = {value}\n", self.names);
        format!("%n{}", self.names)
    }

    fn place(&mut self, kind: &str) -> String {
        let offset = if kind.starts_with('<') { 0 } else { self.random.usize(..2) * 8 };
        let variable = self.random.usize(..3);
        self.name(&format!("getelementptr i8, ptr addrspace(5) %x{variable}, i32 {offset}"))
    }

    fn read(&mut self, kind: &str) -> String {
        let place = self.place(kind);
        self.name(&format!("load {kind}, ptr addrspace(5) {place}"))
    }

    fn statements(&mut self) {
        for _ in 0..self.random.u32(2..6) {
            let (kind, operation) = self.random.choice(&self.operations).copied().unwrap();
            let value = self.argument.clone().replace_all(operation, |kind: &Captures| self.read(&kind[1]));
            let (value, place) = (self.name(&value), self.place(kind));
            self.text += &format!("store {kind} {value}, ptr addrspace(5) {place}\n");
        }
    }

    /// It has a loop, but no branch around a block: where two paths join, llc 22 often measures the longer one.
    fn body(&mut self) {
        self.statements();
        self.text += "br label %loop\nloop:\n";
        self.statements();
        self.text += "%again = load volatile i1, ptr addrspace(4) %flag\nbr i1 %again, label %loop, label %end\nend:\n";
        self.statements();
    }

    fn kernel(&mut self, number: usize) {
        // With none, llc keeps accumulators in VGPRs where it can.
        let agprs = self.random.choice([0, 128]).unwrap();
        self.text += &format!(
            "define amdgpu_kernel void @k{number}(ptr addrspace(1) %data, ptr addrspace(4) %flag) \
             \"amdgpu-flat-work-group-size\"=\"1,64\" \"amdgpu-agpr-alloc\"=\"{agprs}\" {{\n%lane = call i32 @llvm.amdgcn.workitem.id.x()\n"
        );
        for x in 0..3 {
            self.text += &format!(
                "%x{x} = alloca <32 x i32>, addrspace(5)\n\
                 %p{x} = getelementptr [3 x <32 x i32>], ptr addrspace(1) %data, i32 %lane, i32 {x}\n\
                 %in{x} = load <32 x i32>, ptr addrspace(1) %p{x}\nstore <32 x i32> %in{x}, ptr addrspace(5) %x{x}\n"
            );
        }
        self.body();
        for x in 0..3 {
            self.text += &format!(
                "%out{x} = load <32 x i32>, ptr addrspace(5) %x{x}\nstore <32 x i32> %out{x}, ptr addrspace(1) %p{x}\n"
            );
        }
        self.text += "ret void\n}\n";
    }
}

fn matrix_kernels(gpu: &str, count: usize) -> String {
    let table = fs::read_to_string(repository("tests/fixtures/wait_proof/operations.txt")).unwrap();
    let rows = table.lines().filter_map(|line| line.split(" | ").collect_tuple());
    let operations = rows.filter(|(gpus, ..): &(&str, &str, &str)| *gpus == "all" || gpus.contains(gpu));
    let operations = operations.map(|(_, kind, operation)| (kind, operation)).collect();
    let argument = Regex::new(r"\{(\S.*?)\}").unwrap();
    let mut generator =
        Generator { random: Rng::with_seed(count as u64), operations, argument, text: String::new(), names: 0 };
    (0..count).for_each(|number| generator.kernel(number));
    generator.text
}

fn compile(gpu: &str) -> String {
    let project = Project::empty();
    let [source, kernels, library] = ["k.ll", "k.bc", "part.bc"].map(|name| project.path(name));
    project.write("k.ll", matrix_kernels(gpu, 12));
    Run::of(tool("opt-22").args(["-mtriple=amdgcn-amd-amdhsa", "-passes=sroa", "-o"]).args([&kernels, &source])).ok();
    let functions =
        ["--recursive", "--rfunc=^_Z[0-9]+(tan|pow|mad_sat)[dfl]+$", "/usr/lib/clc/amdgcn-amd-amdhsa.bc", "-o"];
    Run::of(tool("llvm-extract-22").args(functions).arg(&library)).ok();
    // With XNACK, llc also breaks up runs of memory instructions.
    let llc = |file| Run::of(tool("llc-22").args([&format!("-mcpu={gpu}"), "-mattr=-xnack", "-o", "-"]).arg(file)).ok();
    let both = llc(kernels).stdout.replace(".LBB", ".Lk") + &llc(library).stdout;
    let kept = Regex::new(r"^(\t[a-z]|\.(Lk|LBB))").unwrap();
    both.lines().filter(|line| kept.is_match(line)).join("\n")
}

/// How many `s_nop`s lost a wait state, and the lines around each where that was not found.
fn shorten(project: &Project, gpu: &str) -> (usize, Vec<String>) {
    let hazards = |text: &str| findings(project, gpu, text).into_iter().filter(|(_, line)| line["status"] == "hazard");
    let text = compile(gpu);
    assert_eq!(hazards(&text).next(), None, "{gpu}");

    let mut lines = text.lines().map(str::to_owned).collect_vec();
    let is_nop = |line: &str| line.starts_with("\ts_nop");
    let mut shortened = Vec::new();
    for index in 0..lines.len() - 1 {
        let is_apart = shortened.last().is_none_or(|last| index > last + APART);
        if is_apart && is_nop(&lines[index]) && !is_nop(&lines[index + 1]) {
            let fewer = wait_states(&lines[index]).checked_sub(2);
            lines[index] = fewer.map_or(String::new(), |count| format!("\ts_nop {count}"));
            shortened.push(index);
        }
    }
    let found = hazards(&lines.join("\n")).map(|(index, _)| index).collect_vec();
    let missed = shortened.iter().filter(|&index| !found.contains(&(index + 1)));
    (shortened.len(), missed.map(|&index| format!("{gpu}:\n{}", lines[index - 3..index + 2].join("\n"))).collect())
}

#[test]
#[ignore = "needs llc and libclc"]
fn compiled_code_has_no_hazard_until_it_loses_a_wait_state() {
    // The manuals ask for more than llc in three rows, and for less in others.
    let project = as_the_compiler_counts();
    let (counts, missed): (Vec<_>, Vec<_>) =
        ["gfx908", "gfx90a", "gfx942", "gfx950"].par_iter().map(|gpu| shorten(&project, gpu)).unzip();
    assert!(counts.iter().all(|&count| count >= 20), "{counts:?}");
    // llc pads too much where it takes the distance of one MFMA and the passes of another.
    let missed = missed.concat();
    assert!(missed.len() * 100 <= counts.iter().sum::<usize>() * 3, "of {counts:?}:\n{}", missed.join("\n"));
}
