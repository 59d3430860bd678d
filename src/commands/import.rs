use super::{Outcome, Place, output};
use crate::import::llvm;
use crate::problem::count;
use crate::write;
use anyhow::Result;
use std::path::PathBuf;

#[derive(Debug, clap::Subcommand)]
pub enum Source {
    /// Make a project from LLVM's reST docs
    #[command(
        after_help = "Example:\n  isadoc import llvm llvm-project/llvm/docs --into amdgpu --previous llvm-16/docs --previous llvm-19/docs"
    )]
    Llvm {
        /// A checkout's llvm/docs, or the _sources folder of built docs
        docs_dir: PathBuf,
        /// A new or empty folder
        #[arg(long, value_name = "DIR")]
        into: PathBuf,
        /// The docs of an earlier release, whose URLs get redirects; oldest first
        #[arg(long, value_name = "DOCS_DIR")]
        previous: Vec<PathBuf>,
        /// Leave out LLVM's prose
        #[arg(long)]
        facts_only: bool,
    },
}

pub fn run(_place: &Place, source: Source) -> Result<Outcome> {
    match source {
        Source::Llvm { docs_dir, into, previous, facts_only } => {
            write::ensure_vacant(&into)?;
            let imported = llvm::import(&docs_dir, &previous, facts_only)?;
            write::create_project(&into, &imported.files)?;
            let (targets, rows) = (count(imported.targets, "target"), count(imported.rows, "row"));
            output::result(format_args!("Imported {targets} with {rows}: {}", into.display()))?;
        }
    }
    Ok(Outcome::Fine)
}
