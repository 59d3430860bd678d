//! The assembler's directives that choose a section, fill one, or do nothing that bears on a verdict.

use crate::asm::source_fault::SourceFault;
use crate::text::cursor::Cursor;
use indexmap::IndexMap;
use memchr::memmem;
use rustc_hash::FxBuildHasher;

/// What a directive means for the lines around it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    NewSection,
    /// It gives a symbol's type or size, as is done between functions.
    FunctionEdge,
    /// It puts bytes among the instructions, which may be instructions too.
    RawWords,
    /// The same, unless no instruction follows: compilers end a section with bytes that never run.
    Padding,
    /// Up to `.end_` and its name stands another language.
    Metadata,
    /// The assembler no longer has it.
    Removed,
    RemovedBlock,
}

#[derive(Debug, Clone, Copy)]
struct Section {
    /// Its place among the names.
    index: usize,
    holds_code: bool,
    holds_only_zeros: bool,
}

#[derive(Debug)]
pub struct Sections {
    current: Section,
    previous: Section,
    pushed: Vec<[Section; 2]>,
    /// By name, with the last instruction in each.
    all: IndexMap<String, Option<usize>, FxBuildHasher>,
    /// Whether the last directive aligned the section, and no instruction has come since.
    was_aligned: bool,
    /// Whether the file names a triple for graphics, which has kept directives that amdhsa has lost.
    is_outside_hsa: bool,
}

impl Sections {
    pub fn new(text: &str) -> Self {
        let current = Section { index: 0, holds_code: true, holds_only_zeros: false };
        let mut triples = memmem::find_iter(text.as_bytes(), b"\"amdgcn-").map(|at| text[at..].split('-').nth(2));
        let is_outside_hsa = triples.next().is_some_and(|system| system != Some("amdhsa"));
        let all = [(".text".to_owned(), None)].into_iter().collect();
        Self { current, previous: current, pushed: Vec::new(), all, was_aligned: false, is_outside_hsa }
    }

    /// Gives the instruction before it in the same section.
    pub fn note_instruction(&mut self, index: usize) -> Result<Option<usize>, SourceFault> {
        if self.current.holds_only_zeros {
            return Err(SourceFault::Expected("`.text` before this instruction, since its section holds only zeros"));
        }
        (self.current.holds_code, self.was_aligned) = (true, false);
        Ok(self.all[self.current.index].replace(index))
    }

    /// The assembler takes its generic directives in any letter case, and those of ELF and AMDGPU only as here.
    pub fn directive(&mut self, written: &str, lower_case: &str, cursor: Cursor) -> Result<Effect, SourceFault> {
        let was_aligned = std::mem::take(&mut self.was_aligned);
        Ok(match written {
            ".text" | ".data" | ".rodata" | ".bss" | ".tdata" | ".tbss" => self.enter(written),
            ".section" => self.enter(cursor.rest()),
            ".pushsection" => {
                self.pushed.push([self.current, self.previous]);
                self.enter(cursor.rest())
            }
            ".popsection" => {
                let pushed = self.pushed.pop().ok_or(SourceFault::Unmatched(".popsection", ".pushsection"))?;
                [self.current, self.previous] = pushed;
                Effect::NewSection
            }
            ".previous" => {
                std::mem::swap(&mut self.current, &mut self.previous);
                Effect::NewSection
            }
            ".amdgpu_metadata" | ".amdgpu_pal_metadata" => Effect::Metadata,
            ".amd_kernel_code_t" | ".amd_amdgpu_hsa_metadata" if self.is_outside_hsa => Effect::Metadata,
            ".amd_kernel_code_t" | ".amd_amdgpu_hsa_metadata" => Effect::RemovedBlock,
            ".amdgpu_hsa_kernel" | ".amd_amdgpu_isa" if self.is_outside_hsa => Effect::None,
            ".type" | ".size" => Effect::FunctionEdge,
            _ if REMOVED.contains(&written) => Effect::Removed,
            _ if OF_ELF_OR_AMDGPU.contains(&written) => Effect::None,
            _ => self.generic(lower_case, was_aligned).ok_or_else(|| SourceFault::UnknownDirective(written.into()))?,
        })
    }

    fn generic(&mut self, directive: &str, was_aligned: bool) -> Option<Effect> {
        // `.dc.l` and `.dcb.w` have a letter for their size.
        let sized = directive.rsplit_once('.').filter(|(stem, size)| stem.starts_with(".d") && size.len() == 1);
        let stem = sized.map_or(directive, |(stem, _)| stem);
        let in_code = |effect| if self.current.holds_code { effect } else { Effect::None };
        if SPACE.contains(&stem) || was_aligned && directive == ".fill" {
            return Some(in_code(Effect::Padding));
        } else if DATA.contains(&stem) {
            return Some(in_code(Effect::RawWords));
        }
        self.was_aligned = ALIGNING.contains(&directive);
        let is_for_debugger = FOR_DEBUGGERS.iter().any(|(prefix, names)| {
            directive.strip_prefix(prefix).is_some_and(|name| names.split_whitespace().any(|known| known == name))
        });
        (self.was_aligned || OTHERS.contains(&directive) || is_for_debugger).then_some(Effect::None)
    }

    /// `arguments` are a section's name and any flags.
    fn enter(&mut self, arguments: &str) -> Effect {
        let mut parts = arguments.split(',').map(str::trim);
        let name = parts.next().unwrap_or_default().trim_matches('"');
        let is_executable_flag = |part: &str| part == "#execinstr" || (part.starts_with('"') && part.contains('x'));
        let holds_code = name == ".text" || name.starts_with(".text.") || parts.any(is_executable_flag);
        let is_bss = matches!(name.strip_prefix('.').and_then(|name| name.split('.').next()), Some("bss" | "tbss"));
        let has_type = |wanted| arguments.split(',').any(|part| part.trim().strip_prefix(['@', '%']) == Some(wanted));
        let holds_only_zeros = has_type("nobits") || (is_bss && !has_type("progbits"));
        let index = self.all.get_index_of(name).unwrap_or_else(|| self.all.insert_full(name.to_owned(), None).0);
        self.previous = std::mem::replace(&mut self.current, Section { index, holds_code, holds_only_zeros });
        Effect::NewSection
    }
}

#[rustfmt::skip]
const FOR_DEBUGGERS: [(&str, &str); 2] = [
    (
        ".cfi_",
        "adjust_cfa_offset def_cfa def_cfa_offset def_cfa_register endproc escape label llvm_def_aspace_cfa lsda offset \
         personality register rel_offset remember_state restore restore_state return_column same_value sections \
         signal_frame startproc undefined val_offset window_save",
    ),
    (
        ".cv_",
        "def_range file filechecksumoffset filechecksums fpo_data func_id inline_linetable inline_site_id linetable loc \
         string stringtable",
    ),
];
const ALIGNING: &[&str] =
    &[".p2align", ".p2alignl", ".p2alignw", ".align", ".align32", ".balign", ".balignl", ".balignw"];

const SPACE: &[&str] = &[".zero", ".space", ".skip", ".ds"];

#[rustfmt::skip]
const DATA: &[&str] = &[
    ".long", ".int", ".byte", ".short", ".value", ".quad", ".octa", ".2byte", ".4byte", ".8byte", ".dc", ".dcb", ".fill",
    ".float", ".single", ".double", ".ascii", ".asciz", ".string", ".base64", ".sleb128", ".uleb128", ".incbin",
];

#[rustfmt::skip]
const OTHERS: &[&str] = &[
    ".globl", ".global", ".loc", ".loc_label", ".file", ".line", ".org", ".comm",
    ".common", ".lcomm", ".extern", ".print", ".warning", ".reloc", ".addrsig", ".addrsig_sym", ".pseudoprobe",
    ".lto_discard", ".memtag",
];

#[rustfmt::skip]
const OF_ELF_OR_AMDGPU: &[&str] = &[
    ".weak", ".weakref", ".local", ".hidden", ".protected", ".internal", ".ident", ".symver", ".version",
    ".subsection", ".cg_profile", ".amdgpu_lds", ".amd_amdgpu_pal_metadata", ".amdgcn_target", ".amdhsa_code_object_version",
];

/// Those of version 2 of the code object.
#[rustfmt::skip]
const REMOVED: &[&str] = &[
    ".hsa_code_object_version", ".hsa_code_object_isa", ".hsatext", ".amdgpu_hsa_kernel", ".amd_amdgpu_isa",
];
