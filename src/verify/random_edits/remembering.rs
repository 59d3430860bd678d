//! An assembler that is asked each thing once, since an edit changes few of the lines that `verify` tries.

use crate::verify::assembler::{Answer, Assembler, Code, Machine};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Mutex;

type Memory<K, V> = Mutex<FxHashMap<K, V>>;
/// A GPU and its features.
type MachineKey = [String; 2];
/// With its triple and its text.
type ProgramKey = (MachineKey, Option<String>, String);

pub struct Remembering<A> {
    assembler: A,
    lines: Memory<MachineKey, FxHashMap<String, Answer>>,
    programs: Memory<ProgramKey, Vec<(usize, Answer)>>,
    codes: Memory<(MachineKey, Vec<Code>), Vec<Answer>>,
    unsupported: Memory<MachineKey, Option<String>>,
    disassemblers: Memory<String, bool>,
}

fn key(machine: Machine) -> MachineKey {
    [machine.gpu, machine.features].map(str::to_owned)
}

fn recall<K: Hash + Eq, V: Clone>(memory: &Memory<K, V>, key: K, ask: impl FnOnce() -> Result<V>) -> Result<V> {
    if let Some(known) = memory.lock().unwrap().get(&key) {
        return Ok(known.clone());
    }
    let answer = ask()?;
    memory.lock().unwrap().insert(key, answer.clone());
    Ok(answer)
}

impl<A> Remembering<A> {
    pub fn new(assembler: A) -> Self {
        let (lines, programs, codes, unsupported, disassemblers) = Default::default();
        Self { assembler, lines, programs, codes, unsupported, disassemblers }
    }
}

impl<A: Assembler> Assembler for Remembering<A> {
    fn version(&self) -> &str {
        self.assembler.version()
    }

    fn why_unsupported(&self, machine: Machine) -> Result<Option<String>> {
        recall(&self.unsupported, key(machine), || self.assembler.why_unsupported(machine))
    }

    fn assemble(&self, machine: Machine, lines: &[&str]) -> Result<Vec<Answer>> {
        let new = {
            let mut memory = self.lines.lock().unwrap();
            let known = memory.entry(key(machine)).or_default();
            lines.iter().copied().filter(|line| !known.contains_key(*line)).collect_vec()
        };
        let answers = self.assembler.assemble(machine, &new)?;
        let mut memory = self.lines.lock().unwrap();
        let known = memory.entry(key(machine)).or_default();
        known.extend(new.into_iter().map(str::to_owned).zip(answers));
        Ok(lines.iter().map(|line| known[*line].clone()).collect())
    }

    fn errors(&self, machine: Machine, triple: Option<&str>, program: &str) -> Result<Vec<(usize, Answer)>> {
        let question = (key(machine), triple.map(str::to_owned), program.to_owned());
        recall(&self.programs, question, || self.assembler.errors(machine, triple, program))
    }

    fn can_disassemble(&self, gpu: &str) -> Result<bool> {
        recall(&self.disassemblers, gpu.to_owned(), || self.assembler.can_disassemble(gpu))
    }

    fn disassemble(&self, machine: Machine, codes: &[Code]) -> Result<Vec<Answer>> {
        recall(&self.codes, (key(machine), codes.to_vec()), || self.assembler.disassemble(machine, codes))
    }
}
