//! A static site generator for per-GPU ISA syntax references.
//!
//! ```text
//! load -> resolve -> model -+-> plan -> render -> check -> write     the site
//!                           +-> line -> diff, show, verify -> import
//! ```
//!
//! The library exports only what the binary and the tests need.

mod assembler;
mod check;
mod commands;
mod diff;
mod github;
mod import;
mod json;
mod line;
mod load;
mod model;
mod placeholders;
mod plan;
mod problem;
mod prose;
mod render;
mod resolve;
mod serve;
mod show;
mod site;
mod site_path;
mod source;
mod style;
mod verify;
mod wildcard;
mod words;
mod write;

pub use check::folder::check_folder;
pub use commands::Cli;
pub use diff::{Diff, Filter, Side, numbers::ChangedNumber};
pub use import::llvm::import as import_llvm;
pub use line::{Judge, Verdict};
pub use load::{Project, embedded};
pub use model::{Reference, TargetId};
pub use plan::{Destination, Output};
pub use site::{Resolved, Site};
