//! The one module that knows how assembly is spelt. It reads it, judges it and writes it.
//!
//! `expand` finds the instructions of a file. For each, `instruction` tries the forms of its mnemonic: `terms`
//! splits the line, `form` and `operand` match the pieces with a form, and `rules` checks them together.
//! `hazards` finds the instructions that come too soon after another. `words` says why a line was refused. `printed` takes apart a line that may have no form, and `write` goes the other way.

mod addresses;
mod claims;
mod conditions;
mod directive_faults;
pub mod directives;
mod expand;
mod expression;
mod form;
mod gpu_symbols;
mod hazards;
mod instruction;
mod instruction_list;
mod judge;
mod numbers;
mod operand;
mod origin;
pub mod printed;
mod program;
mod rules;
mod source_fault;
pub mod source_file;
mod statement;
mod symbols;
mod syntax;
mod target_line;
mod terms;
#[cfg(test)]
pub(crate) mod tests;
mod unjudged;
mod verdict;
mod vocabulary;
mod words;
pub mod write;

pub use conditions::{meets, value};
pub use directive_faults::{DirectiveFault, DirectiveJudge, Platform};
pub use expand::{Options, expand, symbol_definition};
pub use hazards::{Hazard, Hazards};
pub use judge::Judge;
pub use origin::{FileLine, Origin};
pub use program::{Problem, Program};
pub use statement::Statement;
pub use unjudged::Unjudged;
pub use verdict::{Fault, Match, MatchedOperand, OperandValue, Refusal, Verdict};
