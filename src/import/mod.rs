//! Makes ordinary content files from other sources. Importers may know AMDGPU; the core does not.

pub mod assembler;
pub mod emit;
pub mod keys;
pub mod llvm;
mod unresolve;
