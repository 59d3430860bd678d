//! The assembler's directives that choose a section, fill one, or do nothing that bears on a verdict.

use crate::line::cursor::Cursor;
use crate::line::source_fault::SourceFault;

/// What a directive means for the lines after it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    None,
    /// It puts bytes among the instructions, which may be instructions too.
    RawWords,
    /// Up to `.end_` and its name stands another language.
    Metadata,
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
    is_padding: bool,
    /// Whether the file has named the triple amdhsa, which has lost some directives.
    pub is_for_hsa: bool,
}

impl Sections {
    pub fn new() -> Self {
        let current = Section { holds_code: true, previous_holds_code: true };
        Self { current, pushed: Vec::new(), is_padding: false, is_for_hsa: false }
    }

    pub fn note_instruction(&mut self) {
        (self.current.holds_code, self.is_padding) = (true, false);
    }

    /// The assembler takes its generic directives in any letter case, and those of ELF and AMDGPU only as here.
    pub fn directive(&mut self, written: &str, lower_case: &str, cursor: Cursor) -> Result<Effect, SourceFault> {
        let was_padding = std::mem::take(&mut self.is_padding);
        match written {
            ".text" => self.enter(true),
            ".data" | ".rodata" | ".bss" | ".tdata" | ".tbss" => self.enter(false),
            ".section" => self.enter(is_executable(cursor)),
            ".pushsection" => {
                self.pushed.push(self.current);
                self.enter(is_executable(cursor));
            }
            ".popsection" => {
                self.current = self.pushed.pop().ok_or(SourceFault::Unmatched(".popsection", ".pushsection"))?
            }
            ".previous" => self.enter(self.current.previous_holds_code),
            ".amdgpu_metadata" | ".amdgpu_pal_metadata" => return Ok(Effect::Metadata),
            ".amd_kernel_code_t" | ".amd_amdgpu_hsa_metadata" if !self.is_for_hsa => return Ok(Effect::Metadata),
            ".amdgpu_hsa_kernel" | ".amd_amdgpu_isa" if !self.is_for_hsa => {}
            _ if REMOVED.contains(&written) => return Err(SourceFault::RemovedDirective(written.into())),
            _ if OF_ELF_OR_AMDGPU.contains(&written) => {}
            _ => {
                return self
                    .generic(lower_case, was_padding)
                    .ok_or_else(|| SourceFault::UnknownDirective(written.into()));
            }
        }
        Ok(Effect::None)
    }

    fn generic(&mut self, directive: &str, was_padding: bool) -> Option<Effect> {
        // `.dc.l` and `.dcb.w` have a letter for their size.
        let stem = directive.rsplit_once('.').filter(|(stem, size)| !stem.is_empty() && size.len() == 1);
        let stem = stem.map_or(directive, |(stem, _)| stem);
        if ALIGNING.contains(&directive) {
            self.is_padding = true;
        } else if DATA.contains(&stem) {
            // Compilers end a section with an alignment and a `.fill`, which never runs.
            let is_raw = self.current.holds_code && !(was_padding && directive == ".fill");
            return Some(if is_raw { Effect::RawWords } else { Effect::None });
        } else if !OTHERS.contains(&stem) && !directive.starts_with(".cfi_") && !directive.starts_with(".cv_") {
            return None;
        }
        Some(Effect::None)
    }

    fn enter(&mut self, holds_code: bool) {
        self.current = Section { holds_code, previous_holds_code: self.current.holds_code };
    }
}

fn is_executable(cursor: Cursor) -> bool {
    let mut parts = cursor.rest().split(',').map(str::trim);
    let name = parts.next().unwrap_or_default().trim_matches('"');
    name == ".text"
        || name.starts_with(".text.")
        || parts.any(|part| part == "#execinstr" || part.starts_with('"') && part.contains('x'))
}

#[rustfmt::skip]
const ALIGNING: &[&str] = &[".p2align", ".p2alignl", ".p2alignw", ".align", ".align32", ".balign", ".balignl", ".balignw"];

#[rustfmt::skip]
const DATA: &[&str] = &[
    ".long", ".int", ".byte", ".short", ".value", ".quad", ".octa", ".2byte", ".4byte", ".8byte", ".dc", ".dcb", ".fill",
    ".float", ".single", ".double", ".ascii", ".asciz", ".string", ".base64", ".sleb128", ".uleb128", ".incbin",
];

#[rustfmt::skip]
const OTHERS: &[&str] = &[
    ".globl", ".global", ".loc", ".loc_label", ".file", ".line", ".zero", ".space", ".skip", ".ds", ".org", ".comm",
    ".common", ".lcomm", ".extern", ".print", ".warning", ".reloc", ".addrsig", ".addrsig_sym", ".pseudoprobe",
    ".lto_discard", ".memtag", ".macros_on", ".macros_off",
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
    ".amd_kernel_code_t", ".amd_amdgpu_hsa_metadata",
];
