//! What a file has that no verdict covers. A report names these, so that its silence is not taken for a check.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unchecked {
    Metadata,
    DirectiveArguments,
    /// Whether a descriptor asks for what the code uses, and for no more scratch memory than the GPU has.
    KernelResources,
    BranchReach,
    /// A wait was still owed at a call, a return or a jump through a register.
    WaitsAcrossCalls,
    DistantWaits,
    Initializers,
    HeaderArguments,
    Pragmas,
    DebugSections,
    /// The assembler refuses a little more when it makes code than when it reads a file.
    CodeGeneration,
}

impl Unchecked {
    pub fn words(self) -> &'static str {
        match self {
            Self::Metadata => "the metadata",
            Self::DirectiveArguments => "the arguments of directives for data, sections and symbols",
            Self::KernelResources => "each kernel's use of registers and memory",
            Self::BranchReach => "the reach of long branches",
            Self::WaitsAcrossCalls => "wait states across calls and returns",
            Self::DistantWaits => "waits that are owed for very many instructions",
            Self::Initializers => "initial values",
            Self::HeaderArguments => "the arguments of directives in a function's header",
            Self::Pragmas => "pragmas",
            Self::DebugSections => "debug sections",
            Self::CodeGeneration => "what only code generation refuses, such as a 32-bit address of global memory",
        }
    }
}
