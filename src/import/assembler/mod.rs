//! Adds a target by probing the assembler.
//!
//! `sweep` finds the GPU's mnemonics, `seed` gives each a first form that assembles, `place` puts
//! it in a section, and `fit` mends its facts with the questions that `verify` asks.

mod draft;
mod fit;
mod guess;
mod place;
mod refine;
mod seed;
mod sweep;
mod written;

use crate::load::Files;
use crate::model::TargetId;
use crate::site::Resolved;
use crate::verify::Assembler;
use crate::verify::session::Session;
use anyhow::{Result, bail};
use draft::Draft;
use indicatif::ProgressBar;

type Step = fn(&mut Draft) -> Result<()>;

pub struct Request<'a> {
    pub gpu: &'a str,
    pub like: TargetId,
    pub name: &'a str,
}

pub struct Imported {
    /// New files alone.
    pub files: Files,
    pub kept: usize,
    pub changed: usize,
    pub added: usize,
    pub dropped: usize,
    pub aliases: usize,
    /// What a person must finish.
    pub unsettled: Vec<String>,
}

/// The files of a target of this name: its own, and that of its new operands.
pub fn paths(name: &str) -> [String; 2] {
    ["targets", "operands"].map(|folder| format!("content/{folder}/{name}.toml"))
}

pub fn import(
    project: Resolved,
    assembler: &Assembler,
    request: &Request,
    progress: &ProgressBar,
    announce: impl Fn(&str),
) -> Result<Imported> {
    if let Some(reason) = assembler.unknown(request.gpu)? {
        bail!(reason);
    }
    let mut draft = Draft::new(project.reference, request, Session::new(assembler, request.gpu));
    let steps: [(&str, Step); 9] = [
        ("Finding its modes", refine::find_modes),
        ("Trying the forms of the like target", seed::from_like),
        ("Sweeping the disassembler", sweep::find_names),
        ("Trying the forms of other targets", seed::from_others),
        ("Inferring new instructions", guess::new_instructions),
        ("Trying other encodings", seed::variants),
        ("Sorting forms into encodings", place::into_encodings),
        ("Probing kinds, sizes and modifiers", fit::all),
        ("Trying other encodings with the kinds found", late_variants),
    ];
    progress.set_length(steps.len() as u64);
    for (doing, step) in steps {
        progress.set_message(doing);
        if progress.is_hidden() {
            announce(doing);
        }
        step(&mut draft)?;
        progress.inc(1);
    }
    Ok(written::files(draft, request))
}

/// An encoding may need a kind of operand that its sibling's first form lacked.
fn late_variants(draft: &mut Draft) -> Result<()> {
    let before = draft.forms.len();
    seed::variants(draft)?;
    if draft.forms.len() == before {
        return Ok(());
    }
    place::into_encodings(draft)?;
    fit::all(draft)
}
