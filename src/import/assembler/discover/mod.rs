//! Finds out what the GPU has: its modes, its names, and samples of how its instructions are printed.

mod first_lines;
mod found;
mod modes;
mod modifiers;
mod names;
pub mod ranges;
mod sweep;

pub use first_lines::first_lines;
pub use found::Discoveries;
pub use modes::modes;

use super::draft::Draft;
use super::inferred::Inferred;
use anyhow::Result;

/// The first, wide search. `mnemonics` are those that the assembler has on any GPU.
pub fn instructions(
    draft: &mut Draft,
    inferred: &Inferred,
    mut found: Discoveries,
    mnemonics: Option<&[String]>,
) -> Result<Discoveries> {
    sweep::around_forms(draft, &inferred.forms, &mut found)?;
    sweep::every_encoding(draft, &inferred.forms, &mut found)?;
    names::find(draft, inferred, mnemonics, &mut found)?;
    modifiers::define_new(draft, &inferred.forms, &found)?;
    Ok(found)
}

/// Looks near the machine code of the forms that are new since the last call.
pub fn around_forms(draft: &mut Draft, inferred: &Inferred, mut found: Discoveries) -> Result<Discoveries> {
    sweep::around_forms(draft, &inferred.forms, &mut found)?;
    sweep::special_values(draft, &inferred.forms, &mut found)?;
    modifiers::define_new(draft, &inferred.forms, &found)?;
    Ok(found)
}
