use super::earlier::{earlier_files, on_old_base};
use super::output::{self, Outcome};
use super::place::{Place, until_exit};
use crate::diff::directive_lines::Named;
use crate::diff::lines::LineReport;
use crate::diff::print::Comparison;
use crate::diff::{Diff, Filter, Side, revision};
use crate::json::{SCHEMA, to_json};
use crate::line::{Judge, Program};
use crate::load::Project;
use crate::model::Reference;
use crate::plan::wording;
use crate::site::Resolved;
use crate::style::printable;
use crate::wildcard::Wildcard;
use crate::words::did_you_mean;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use memmap2::Mmap;
use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::{Path, PathBuf};

/// Compare two targets, or a project with an earlier revision
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "isadoc diff [OPTIONS] OLD NEW\n       isadoc diff [OPTIONS] --since REV_OR_DIR [TARGET]\n       isadoc diff [OPTIONS] --old-base DIR [TARGET]",
    after_help = "Examples:\n  isadoc diff gfx90a gfx942\n  isadoc diff gfx1100 gfx1200 --mnemonic 'buffer_*'\n  isadoc diff gfx1100 gfx1200 --in kernel.s\n  isadoc diff --since origin/main --format markdown"
)]
pub struct Args {
    /// The old target; with --since, the one target to compare
    #[arg(required_unless_present_any = ["since", "old_base"])]
    old: Option<String>,
    /// The new target
    #[arg(required_unless_present_any = ["since", "old_base"], conflicts_with_all = ["since", "old_base"])]
    new: Option<String>,
    /// A git revision, or another project's folder
    #[arg(long, value_name = "REV_OR_DIR")]
    since: Option<String>,
    /// The folder of the base as it was, to see what upgrading it changes in this project
    #[arg(long, value_name = "DIR", conflicts_with = "since")]
    old_base: Option<PathBuf>,
    /// Only what matters to these assembly files; - is standard input. With one target twice, it checks them
    #[arg(long = "in", value_name = "FILE", num_args = 1.., requires = "new", conflicts_with_all = ["mnemonic", "encoding", "summary"])]
    files: Vec<PathBuf>,
    /// A mode to judge the files in, such as wave64; may be repeated
    #[arg(long, value_name = "MODE", requires = "files")]
    mode: Vec<String>,
    /// Only mnemonics that match, with * and ?; may be repeated
    #[arg(long, value_name = "PATTERN")]
    mnemonic: Vec<String>,
    /// Only mnemonics of this encoding; may be repeated
    #[arg(long, value_name = "NAME")]
    encoding: Vec<String>,
    /// Leave out changes that only add
    #[arg(long)]
    breaking: bool,
    /// Leave out the details
    #[arg(long)]
    summary: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 1 if any instruction differs or, with --in, if a line is invalid or breaks
    #[arg(long)]
    exit_code: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
    /// Annotations, with --in
    Github,
}

pub fn run(place: &Place, args: Args) -> Result<Outcome> {
    let project = place.project()?;
    if let (Some(old), Some(new), [_, ..]) = (&args.old, &args.new, &args.files[..]) {
        return in_files(&project, [old, new], &args);
    }
    let current = &until_exit(Resolved::new(project.files()?)?).reference;
    let earlier = match (&args.since, &args.old_base) {
        (Some(since), _) => Some((earlier_files(&project, since)?, format!("the project at {since}"))),
        (_, Some(base)) => Some((on_old_base(&project, base)?, format!("the project on the base {}", base.display()))),
        _ => None,
    };
    let comparison = match (earlier, &args.old, &args.new) {
        (Some((files, what)), ..) => since_revision(
            &Resolved::earlier(files).with_context(|| format!("{what} is faulty"))?.reference,
            current,
            &args,
        )?,
        (None, Some(old), Some(new)) => {
            let side = |name: &str| anyhow::Ok(Side::for_gpu(current, current.target(name)?, name));
            let (old, new) = rayon::join(|| side(old), || side(new));
            let (old, new) = (until_exit(old?), until_exit(new?));
            Comparison {
                schema: SCHEMA,
                targets: vec![Diff::between(old, new, &filter(&args, &[current])?)],
                reworded: None,
            }
        }
        _ => bail!("name two targets, or a revision with --since"),
    };
    match args.format {
        Format::Text => output::result(comparison.text(!args.summary))?,
        Format::Markdown => output::result(comparison.markdown(!args.summary))?,
        Format::Json => output::result(to_json(&comparison))?,
        Format::Github => bail!("--format github marks lines of files, so it needs --in"),
    }
    Ok(Outcome::findings_if(args.exit_code && comparison.has_changes()))
}

/// A file is mapped, since copying a large one takes as long as judging it. A pipe cannot be.
fn read(path: &Path) -> std::io::Result<Box<dyn Deref<Target = [u8]>>> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes)?;
    } else if path.is_file() {
        // SAFETY: this holds unless another program changes the file during the run, as for any assembler.
        return Ok(Box::new(unsafe { Mmap::map(&File::open(path)?) }?));
    } else {
        bytes = std::fs::read(path)?;
    }
    Ok(Box::new(bytes))
}

fn in_files(project: &Project, [old, new]: [&String; 2], args: &Args) -> Result<Outcome> {
    let names = args.files.iter().map(|path| path.display().to_string()).collect_vec();
    let contents = args.files.iter().zip(&names);
    let contents = contents.map(|(path, name)| read(path).with_context(|| format!("cannot read {}", printable(name))));
    let contents: Vec<_> = contents.try_collect()?;
    let texts = contents.iter().map(|bytes| encoding_rs::UTF_8.decode(bytes).0).collect_vec();
    let programs = || names.into_iter().zip(texts.iter().map(|text| Program::read(text))).collect_vec();
    let (files, resolved) = rayon::join(programs, || anyhow::Ok(Resolved::new(project.files()?)?));
    let reference = &resolved?.reference;
    let names = if old == new { vec![old] } else { vec![old, new] };
    let judges = Judge::for_names(reference, &names, &args.mode)?;
    let sides = judges.into_iter().zip(names).map(|(judge, name)| Named::new(judge, name)).collect_vec();
    let report = LineReport::new(&sides[0], sides.get(1), &files);
    match args.format {
        Format::Text => output::result(report.text())?,
        Format::Json => output::result(to_json(&report))?,
        Format::Markdown => output::result(report.markdown())?,
        Format::Github => output::commands(&report.annotations())?,
    }
    Ok(Outcome::findings_if(args.exit_code && report.has_failures()))
}

fn since_revision(earlier: &Reference, current: &Reference, args: &Args) -> Result<Comparison> {
    let mut pairs = revision::pair_targets(earlier, current);
    if let Some(name) = &args.old {
        let wanted = match earlier.find_target(name).filter(|_| current.find_target(name).is_none()) {
            Some(gone) => (Some(gone), None),
            None => (None, Some(current.target(name)?)),
        };
        pairs.retain(|pair| pair.0.is_some() && pair.0 == wanted.0 || pair.1.is_some() && pair.1 == wanted.1);
    }
    let targets = revision::compare(earlier, current, &pairs, &filter(args, &[earlier, current])?);
    Ok(Comparison {
        schema: SCHEMA,
        targets,
        reworded: Some(wording::reworded(earlier, current, &pairs, args.old.is_none())),
    })
}

fn filter(args: &Args, references: &[&Reference]) -> Result<Filter> {
    let known = || references.iter().flat_map(|reference| &reference.encodings).map(|encoding| encoding.name.as_str());
    if let Some(typed) = args.encoding.iter().find(|typed| !known().any(|name| name.eq_ignore_ascii_case(typed))) {
        bail!(
            "there is no encoding `{typed}`{}",
            did_you_mean(typed, known()).map(|guess| format!("; {guess}")).unwrap_or_default()
        );
    }
    let mnemonics: Vec<_> = args.mnemonic.iter().map(|pattern| Wildcard::new(&pattern.trim().to_lowercase())).collect();
    let names = || references.iter().flat_map(|reference| reference.instructions.names.keys()).map(String::as_str);
    let suffixes =
        || references.iter().flat_map(|reference| &reference.settings.suffixes).map(String::as_str).chain([""]);
    let is_known =
        |pattern: &Wildcard| names().any(|name| suffixes().any(|suffix| pattern.matches(&[name, suffix].concat())));
    // Or a slip would read as "nothing changed".
    if let Some(pattern) = mnemonics.iter().find(|pattern| !is_known(pattern)) {
        let guess = did_you_mean(&pattern.to_string(), names());
        bail!("no instruction matches `{pattern}`{}", guess.map(|guess| format!("; {guess}")).unwrap_or_default());
    }
    Ok(Filter {
        mnemonics,
        encodings: args.encoding.clone(),
        is_breaking_only: args.breaking,
        is_summary_only: args.summary && !matches!(args.format, Format::Json),
    })
}
