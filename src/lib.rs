//! A static site generator for per-GPU ISA syntax references.
//!
//! Each module uses only those before it in this order: `text`, `model`, `project`, `write`, `asm`, `diff`, `links`,
//! `site`, `verify`, `import` and `cli`. The library exports only what the binary and the tests need.

mod asm;
mod cli;
mod diff;
mod import;
mod links;
mod model;
mod project;
mod site;
mod text;
mod verify;
mod write;

pub use asm::{Judge, Verdict};
pub use cli::Cli;
pub use diff::{Diff, Filter, Side, numbers::ChangedNumber};
pub use import::llvm::import as import_llvm;
pub use links::folder::check_folder;
pub use model::{Reference, TargetId};
pub use project::Resolved;
pub use project::load::{Project, embedded};
pub use site::Site;
pub use site::plan::{Destination, Output};
