//! A static site generator for per-GPU ISA syntax references.
//!
//! ```text
//! load -> resolve -> plan -> render -> check -> write
//!            |-> diff, verify, show, export             import -> ordinary content files
//! ```

pub mod check;
pub mod commands;
pub mod diff;
pub mod import;
pub mod json;
pub mod load;
pub mod model;
pub mod plan;
pub mod problem;
pub mod prose;
pub mod render;
pub mod resolve;
pub mod serve;
pub mod show;
pub mod site;
pub mod site_path;
pub mod style;
pub mod verify;
pub mod write;
