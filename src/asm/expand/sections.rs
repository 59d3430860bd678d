//! The assembler's directives that choose a section, fill one, or do nothing that bears on a verdict.

use crate::asm::source_fault::SourceFault;
use crate::text::cursor::Cursor;
use memchr::memmem;

/// What a directive means for the lines around it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    NewSection,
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
    holds_code: bool,
    previous_holds_code: bool,
}

#[derive(Debug)]
pub struct Sections {
    current: Section,
    pushed: Vec<Section>,
    /// Whether the last directive aligned the section, and no instruction has come since.
    was_aligned: bool,
    /// Whether the file names a triple for graphics, which has kept directives that amdhsa has lost.
    is_outside_hsa: bool,
}

impl Sections {
    pub fn new(text: &str) -> Self {
        let current = Section { holds_code: true, previous_holds_code: true };
        let mut triples = memmem::find_iter(text.as_bytes(), b"\"amdgcn-").map(|at| text[at..].split('-').nth(2));
        let is_outside_hsa = triples.next().is_some_and(|system| system != Some("amdhsa"));
        Self { current, pushed: Vec::new(), was_aligned: false, is_outside_hsa }
    }

    pub fn note_instruction(&mut self) {
        (self.current.holds_code, self.was_aligned) = (true, false);
    }

    /// The assembler takes its generic directives in any letter case, and those of ELF and AMDGPU only as here.
    pub fn directive(&mut self, written: &str, lower_case: &str, cursor: Cursor) -> Result<Effect, SourceFault> {
        let was_aligned = std::mem::take(&mut self.was_aligned);
        Ok(match written {
            ".text" => self.enter(true),
            ".data" | ".rodata" | ".bss" | ".tdata" | ".tbss" => self.enter(false),
            ".section" => self.enter(is_executable(cursor)),
            ".pushsection" => {
                self.pushed.push(self.current);
                self.enter(is_executable(cursor))
            }
            ".popsection" => {
                self.current = self.pushed.pop().ok_or(SourceFault::Unmatched(".popsection", ".pushsection"))?;
                Effect::NewSection
            }
            ".previous" => self.enter(self.current.previous_holds_code),
            ".amdgpu_metadata" | ".amdgpu_pal_metadata" => Effect::Metadata,
            ".amd_kernel_code_t" | ".amd_amdgpu_hsa_metadata" if self.is_outside_hsa => Effect::Metadata,
            ".amd_kernel_code_t" | ".amd_amdgpu_hsa_metadata" => Effect::RemovedBlock,
            ".amdgpu_hsa_kernel" | ".amd_amdgpu_isa" if self.is_outside_hsa => Effect::None,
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

    fn enter(&mut self, holds_code: bool) -> Effect {
        self.current = Section { holds_code, previous_holds_code: self.current.holds_code };
        Effect::NewSection
    }
}

fn is_executable(cursor: Cursor) -> bool {
    let mut parts = cursor.rest().split(',').map(str::trim);
    let name = parts.next().unwrap_or_default().trim_matches('"');
    let is_executable_flag = |part: &str| part == "#execinstr" || (part.starts_with('"') && part.contains('x'));
    name == ".text" || name.starts_with(".text.") || parts.any(is_executable_flag)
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
    ".type", ".size", ".weak", ".weakref", ".local", ".hidden", ".protected", ".internal", ".ident", ".symver", ".version",
    ".subsection", ".cg_profile", ".amdgpu_lds", ".amd_amdgpu_pal_metadata", ".amdgcn_target", ".amdhsa_code_object_version",
];

/// Those of version 2 of the code object.
#[rustfmt::skip]
const REMOVED: &[&str] = &[
    ".hsa_code_object_version", ".hsa_code_object_isa", ".hsatext", ".amdgpu_hsa_kernel", ".amd_amdgpu_isa",
];
