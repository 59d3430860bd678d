//! Tells from the assembly of a call which instruction a builtin becomes.

use super::clang::{Signature, is_open_pointer};
use std::collections::BTreeSet;

/// What any function may have.
const FRAME: [&str; 8] =
    ["s_wait", "s_nop", "v_nop", "s_delay_alu", "s_clause", "s_setpc", "s_set_pc", "s_set_vgpr_msb"];
const MOVES: [&str; 6] = ["v_mov_b", "v_dual_mov", "s_mov_b", "s_movk", "v_accvgpr_", "v_readfirstlane"];
const MEMORY: [&str; 4] = ["buffer_", "global_", "flat_", "scratch_"];
/// The loop that gives a scalar operand each lane's value in turn.
const LOOP: [&str; 5] = ["v_cmp_eq_u", "v_cmpx_eq_u", "s_and_", "s_xor_", "s_cbranch_execnz"];
/// Between a `bool` and a lane mask.
const CASTS: [&str; 3] = ["v_and_b32", "v_cmp_eq_u32", "v_cndmask_b32"];
/// These pack arguments and widen results. One counts only if it is all that there is.
const PACKING: [&str; 14] = [
    "v_and_",
    "v_or_",
    "v_bfe_",
    "v_lsh",
    "v_perm_b32",
    "v_cndmask_",
    "v_cmp_ne_",
    "s_and_",
    "s_or_",
    "s_lsh",
    "s_bfe_",
    "s_sext_",
    "s_cmp_",
    "s_cselect_",
];
/// What these become depends on a predicate, a scope or an address space, in more than a few ways.
const VARYING: [&str; 9] =
    ["uicmp", "sicmp", "fcmp", "fence", "is_", "atomic_inc", "atomic_dec", "cooperative_", "load_to_lds"];

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub fn mnemonic(line: &str) -> &str {
    line.split_whitespace().next().unwrap()
}

/// One for each call, or none at all. `name` is without the prefix.
pub fn mnemonics<'a>(name: &str, signature: &Signature, calls: &'a [Vec<String>]) -> Vec<&'a str> {
    // An id or a size is read from wherever the calling convention has put it.
    let is_input = signature.parameters.is_empty() && signature.result != "void " && !name.starts_with("s_");
    if is_input || starts_with_any(name, &VARYING) {
        return Vec::new();
    }
    calls.iter().map(|lines| only_mnemonic(name, signature, lines)).collect::<Option<_>>().unwrap_or_default()
}

fn only_mnemonic<'a>(name: &str, signature: &Signature, lines: &'a [String]) -> Option<&'a str> {
    let has_loop = lines.iter().any(|line| line.starts_with("s_cbranch_execnz"));
    let has_bool = signature.parameters.iter().chain([&signature.result]).any(|text| text.starts_with("bool"));
    let has_output = signature.parameters.iter().any(|text| is_open_pointer(text));
    let is_essential = |line: &&String| {
        let mnemonic = mnemonic(line);
        let is_namesake = name.starts_with(mnemonic) || mnemonic.starts_with(&format!("v_{name}_"));
        let passes_argument = starts_with_any(mnemonic, &MEMORY) && (has_output || line.contains(" s32"));
        let is_baseline = starts_with_any(mnemonic, &FRAME)
            || starts_with_any(mnemonic, &MOVES)
            || (has_loop && starts_with_any(mnemonic, &LOOP))
            || (has_bool && starts_with_any(mnemonic, &CASTS))
            || passes_argument;
        // The rest of such a call fetches its descriptor and lines up its coordinates.
        if name.starts_with("image_") {
            return mnemonic.starts_with("image_");
        }
        is_namesake || mnemonic.ends_with("_dpp") || !is_baseline
    };
    let mut left: BTreeSet<_> = lines.iter().filter(is_essential).map(|line| mnemonic(line)).collect();
    if left.len() > 1 {
        left.retain(|mnemonic| !starts_with_any(mnemonic, &PACKING));
    }
    left.pop_first().filter(|_| left.is_empty())
}
