//! Asks llc how it pads lines of assembly. llvm-mc gives each line's opcode and operands, and llc's errors tell the
//! rest of what MIR needs: the opcode's internal name, its implicit operands and which operands it writes.

use super::wait_states;
use crate::support::{Project, Run, tool};
use itertools::Itertools;
use regex::Regex;
use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex};

/// A line as llvm-mc has it.
#[derive(Clone)]
pub struct Instruction {
    opcode: String,
    operands: Vec<String>,
}

#[derive(Clone)]
struct Opcode {
    /// The internal names that are left to try, the likeliest last.
    names: Vec<String>,
    implicit: Vec<String>,
    results: usize,
    /// An encoding can have more.
    operands: usize,
}

/// Each error costs a run of llc, so the GPUs share what they learn. The key is the internal name.
static LEARNT: LazyLock<Mutex<HashMap<String, Opcode>>> = LazyLock::new(Mutex::default);

/// What llc's verifier objects to, in which block, and in which operand.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"Bad machine code: (.*) \*\*\*\n.*\n- basic block: %bb\.(\d+).*\n.*\n(?:- operand (\d+))?").unwrap()
});

/// From the name of an encoding to the internal one, in order.
const RENAMES: &[(&str, &str)] = &[
    (r"_gfx\w+_vcd$", "_vgprcd_e64"),
    (r"_gfx\w+_acd$", "_e64"),
    (r"^(V_(ADD|SUB|SUBREV))_([UI]32)(_\w+_(vi|gfx6_gfx7))$", "${1}_CO_U32$4"),
    (r"^(V_(ADDC|SUBB|SUBBREV))_CO_", "${1}_"),
    (r"^V_ADD_CO_CI_", "V_ADDC_"),
    (r"^V_SUB_CO_CI_", "V_SUBB_"),
    (r"^V_SUBREV_CO_CI_", "V_SUBBREV_"),
    (r"^(V_CMPX_\w+?)(_(e32|e64|sdwa)\w*_gfx1\d+)$", "${1}_nosdst$2"),
    (r"^(V_WMMA\w+)_twoaddr", "${1}_threeaddr"),
    (r"^(V_(READ|WRITE)LANE_B32)_e64", "$1"),
    (r"^(V_WMMA_SCALE\w+_w32)", "${1}_threeaddr"),
    (r"^V_\w+\d(V_)", "$1"),
    (r"^V_DOT2ACC_", "V_DOT2C_"),
    (r"_(vi|si|ci|gfx\d+a?)(_gfx\d+)*$", ""),
    (r"^V_MAD_([IU]16)$", "V_MAD_${1}_gfx9"),
    (r"^(V_(MFMA|SMFMAC|ACCVGPR_READ|ACCVGPR_WRITE)\w*?)(_e64)?$", "${1}_e64"),
];

impl Opcode {
    fn guess(encoded: &str) -> Self {
        static RULES: LazyLock<Vec<(Regex, &str)>> =
            LazyLock::new(|| RENAMES.iter().map(|(old, new)| (Regex::new(old).unwrap(), *new)).collect());
        let name = RULES.iter().fold(encoded.to_owned(), |name, (old, new)| old.replace(&name, *new).into_owned());
        // No row is about these, or the opcode has them in any case.
        let implicit: &[&str] = match name.split('_').collect_vec()[..] {
            ["S", "BUFFER", ..] => &[],
            ["S", ..] => &["implicit $scc", "implicit-def $scc"],
            ["FLAT" | "SCRATCH", ..] => &["implicit $exec", "implicit $flat_scr"],
            _ => &["implicit $mode", "implicit $exec"],
        };
        let implicit = implicit.iter().map(|operand| operand.to_string()).collect();
        // llc knows VALU instructions by their internal names, and most others by flags that an encoding has too.
        let other = if name.starts_with("V_") { format!("{name}_e64") } else { encoded.to_owned() };
        Self { names: vec![other, name], implicit, results: 0, operands: usize::MAX }
    }

    fn write(&self, instruction: &Instruction, block: usize) -> String {
        let operands =
            instruction.operands.iter().take(self.operands).enumerate().map(|(index, operand)| match &**operand {
                "next" => format!("%bb.{}", block + 1),
                _ if index < self.results => format!("def {operand}"),
                _ => operand.clone(),
            });
        let operands = operands.chain(self.implicit.clone()).join(", ");
        format!("  bb.{block}:\n    {} {operands}\n", self.names.last().unwrap())
    }
}

/// Leaves out the lines that llvm-mc refuses.
pub fn assemble<'a>(gpu: &str, lines: &[&'a str]) -> HashMap<&'a str, Instruction> {
    let project = Project::empty();
    let source = project.write("k.s", lines.join("\n\n")).path("k.s");
    let run = Run::of(tool("llvm-mc-22").args(["-triple=amdgcn", &format!("-mcpu={gpu}"), "-show-inst"]).arg(source));
    let errors = Regex::new(r"k\.s:(\d+):\d+: error").unwrap();
    let refused: BTreeSet<usize> =
        errors.captures_iter(&run.stderr).map(|found| found[1].parse::<usize>().unwrap() / 2).collect();
    let instructions = run.stdout.split("<MCInst #").skip(1).map(|text| {
        let operands = text.split("<MCOperand ").skip(1).map(|text| {
            let (sort, value) = text.split('>').next().unwrap().split_once(':').unwrap();
            let without_generation = value.split('_').filter(|part| !part.starts_with(char::is_lowercase)).join("_");
            if sort == "Reg" { format!("${}", without_generation.to_lowercase()) } else { value.to_owned() }
        });
        Instruction { opcode: text.split([' ', '\n', '>']).nth(1).unwrap().to_owned(), operands: operands.collect() }
    });
    let taken = (0..lines.len()).filter(|index| !refused.contains(index));
    taken.map(|index| lines[index]).zip_eq(instructions).collect()
}

fn llc(gpu: &str, passes: &str, mir: &str) -> Run {
    let project = Project::empty();
    let mut command = tool("llc-22");
    // With XNACK, llc also breaks up runs of memory instructions.
    command.args(["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), "-mattr=-xnack", "-simplify-mir", "-o", "-"]);
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1").arg(format!("-run-pass={passes}"));
    Run::of(command.arg(project.write("k.mir", mir).path("k.mir")))
}

/// By the name of its encoding, each opcode that llc takes.
fn learn(gpu: &str, mut left: Vec<&Instruction>) -> HashMap<String, Opcode> {
    let guesses = left.iter().map(|it| (it.opcode.clone(), Opcode::guess(&it.opcode)));
    let mut opcodes: HashMap<_, _> = guesses.collect();
    for opcode in opcodes.values_mut() {
        let learnt = LEARNT.lock().unwrap();
        if let Some(known) = opcode.names.iter().rev().find_map(|name| learnt.get(name)) {
            *opcode = known.clone();
        }
    }
    let syntax_error =
        Regex::new(r"k\.mir:(\d+):\d+: (?:error: )?(?:missing implicit register operand '(.*)')?").unwrap();
    loop {
        left.retain(|it| !opcodes[&it.opcode].names.is_empty());
        let blocks = left.iter().enumerate().map(|(block, it)| opcodes[&it.opcode].write(it, block)).join("");
        let run = llc(gpu, "none", &format!("---\nname: f\nbody: |\n{blocks}  bb.{}:\n...\n", left.len()));
        if run.code == Some(0) {
            break;
        } else if let Some(error) = syntax_error.captures(&run.stderr) {
            let opcode = opcodes.get_mut(&left[(error[1].parse::<usize>().unwrap() - 4) / 2].opcode).unwrap();
            match error.get(2) {
                Some(operand) => opcode.implicit.push(operand.as_str().to_owned()),
                None => drop(opcode.names.pop()),
            }
            continue;
        }
        let (results, others): (Vec<_>, Vec<_>) =
            COMPLAINT.captures_iter(&run.stderr).partition(|found| &found[1] == "Explicit definition marked as use");
        assert!(results.len() + others.len() > 0, "{gpu}: {}", run.stderr);
        let (extras, others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|found| found[1].starts_with("Extra explicit"));
        let opcode_of = |found: &regex::Captures| &left[found[2].parse::<usize>().unwrap()].opcode;
        for found in &results {
            opcodes.get_mut(opcode_of(found)).unwrap().results = found[3].parse::<usize>().unwrap() + 1;
        }
        for found in &extras {
            let opcode = opcodes.get_mut(opcode_of(found)).unwrap();
            opcode.operands = opcode.operands.min(found[3].parse().unwrap());
        }
        for opcode in others.iter().filter(|_| results.len() + extras.len() == 0).map(opcode_of).unique() {
            opcodes.get_mut(opcode).unwrap().names.pop();
        }
    }
    opcodes.retain(|_, opcode| !opcode.names.is_empty());
    let learnt = opcodes.values().map(|opcode| (opcode.names.last().unwrap().clone(), opcode.clone()));
    LEARNT.lock().unwrap().extend(learnt);
    opcodes
}

/// The wait states that llc adds to each of these sequences. None if llc does not take one of its lines.
pub fn padding(gpu: &str, sequences: &[Vec<&Instruction>]) -> Vec<Option<u64>> {
    let opcodes = learn(gpu, sequences.iter().flatten().copied().unique_by(|it| &it.opcode).collect());
    let is_known = |index: &usize| sequences[*index].iter().all(|it| opcodes.contains_key(&it.opcode));
    let mut known = (0..sequences.len()).filter(is_known).collect_vec();
    let output = loop {
        // Blocks that end the program cost less than functions.
        let (mut body, mut owners) = (String::new(), Vec::new());
        for &index in &known {
            for instruction in &sequences[index] {
                body += &opcodes[&instruction.opcode].write(instruction, owners.len());
                owners.push(index);
            }
            body += &format!("  bb.{}:\n    S_ENDPGM 0\n", owners.len());
            owners.push(index);
        }
        let kernel = "--- |\n  define amdgpu_kernel void @f() { ret void }\n...\n---\nname: f\nbody: |";
        let run = llc(gpu, "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards", &format!("{kernel}\n{body}...\n"));
        let refused = COMPLAINT.captures_iter(&run.stderr).map(|found| owners[found[2].parse::<usize>().unwrap()]);
        let refused: BTreeSet<_> = refused.collect();
        if refused.is_empty() {
            break run.ok().stdout;
        }
        known.retain(|index| !refused.contains(index));
    };
    let padded = output.split_once("\nbody:").unwrap().1.split("S_ENDPGM 0").map(|sequence| {
        let is_instruction = |line: &&str| line.starts_with("    ") && line.contains(char::is_uppercase);
        sequence.lines().filter(is_instruction).map(wait_states).sum::<u64>()
    });
    let mut all = vec![None; sequences.len()];
    known.iter().zip(padded).for_each(|(&index, padded)| all[index] = Some(padded - sequences[index].len() as u64));
    all
}
