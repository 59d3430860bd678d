//! The one module that knows how a line of assembly is spelt. It reads one, judges one and writes one.
//!
//! `program` finds the instructions of a file. For each, `instruction` tries the forms of its mnemonic: `terms`
//! splits the line, `form` and `operand` hold the pieces against a form, and `rules` against each other.
//! `words` says why a line was refused. `printed` takes apart a line that may have no form, and `write` goes the other way.

mod claims;
mod comments;
mod conditions;
mod cursor;
mod directive_faults;
pub mod directives;
mod expression;
mod form;
mod instruction;
mod judge;
mod numbers;
mod operand;
mod partial;
pub mod printed;
mod program;
mod rules;
mod statement;
mod symbols;
mod syntax;
mod target_line;
mod terms;
#[cfg(test)]
mod tests;
mod verdict;
mod vocabulary;
mod words;
pub mod write;

pub use conditions::{meets, value};
pub use directive_faults::{DirectiveFault, DirectiveJudge, Platform};
pub use judge::Judge;
pub use program::Program;
pub use statement::Statement;
pub use verdict::{Fault, Held, Match, MatchedOperand, Refusal, Verdict};
