use super::{Outcome, output};
use crate::load::project::{LEDGER, starter};
use crate::load::{Project, schemas};
use crate::plan::ledger;
use crate::site::Site;
use crate::write;
use anyhow::Result;
use std::path::PathBuf;

/// Start a small project, or a copy of the AMDGPU one
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  isadoc init mygpu\n  isadoc init --amdgpu amdgpu")]
pub struct Args {
    /// A new or empty folder
    dir: PathBuf,
    /// Write the whole AMDGPU reference
    #[arg(long)]
    amdgpu: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut files = if args.amdgpu { Project::Embedded.files()? } else { starter() };
    if args.amdgpu {
        files.insert("LICENSE".to_owned(), include_bytes!("../../LICENSE").into());
        files.insert("NOTICE.md".to_owned(), include_bytes!("../../NOTICE.md").into());
    }
    let site = Site::new(files.clone(), None)?;
    files.insert(LEDGER.to_owned(), ledger::updated(&site.content, &site.plan).into());
    files.insert(".gitignore".to_owned(), "/site/\n".into());
    files.extend(schemas::files());
    write::create_project(&args.dir, &files)?;
    output::result(format_args!(
        "Started a project in {}. There, `isadoc serve` previews it and `isadoc build` writes it.",
        args.dir.display()
    ))?;
    Ok(Outcome::Fine)
}
