use super::{Outcome, Place, output};
use crate::json::to_json;
use crate::load::project::RECORD;
use crate::model::Record;
use crate::site::Resolved;
use crate::verify::{Assembler, verify};
use crate::write;
use anyhow::Result;
use std::path::PathBuf;

/// Hold the definitions against llvm-mc, and record their examples
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  isadoc verify\n  isadoc verify --target gfx942 --assembler build/bin/llvm-mc")]
pub struct Args {
    /// A target, a GPU or a former name; may be repeated [default: all]
    #[arg(long, value_name = "T")]
    target: Vec<String>,
    /// [default: the newest llvm-mc or llvm-mc-NN on PATH]
    #[arg(long, value_name = "PATH")]
    assembler: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(place: &Place, args: Args) -> Result<Outcome> {
    let project = place.project()?;
    let Resolved { content, reference } = Resolved::new(project.files()?)?;
    let named: Vec<_> = args.target.iter().map(|name| reference.target(name)).collect::<Result<_>>()?;
    let targets: Vec<_> = reference.target_ids().filter(|id| named.is_empty() || named.contains(id)).collect();
    let assembler = Assembler::find(args.assembler.as_deref(), reference.settings.triple.as_deref())?;
    // This command is what mends a damaged record.
    let mut record = Record::read(&reference, &content.sources, content.record, &mut Vec::new());
    let progress = output::progress("{bar:30} {pos}/{len} GPUs, {elapsed}");
    let report = verify(&reference, &content.sources, &assembler, &targets, &mut record, &progress);
    progress.finish_and_clear();
    let report = report?;
    if let Some(folder) = project.folder() {
        write::replace(&folder.join(RECORD), &record.to_text(&reference))?;
    }
    match args.format {
        Format::Text => output::result(&report)?,
        Format::Json => output::result(to_json(&report))?,
    }
    Ok(Outcome::findings_if(!report.has_passed()))
}
