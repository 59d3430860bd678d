use super::output::{self, Outcome};
use crate::load::embedded;
use crate::load::files::{LEDGER, SETTINGS, slashed};
use crate::load::ledger;
use crate::load::{Files, Project, base, format, schemas};
use crate::site::Site;
use crate::write;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

const WORKFLOW: &str = ".github/workflows/site.yml";

/// Start a project: a small one, one on a base, or a copy of the AMDGPU reference
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  isadoc init mygpu\n  isadoc init docs --base amdgpu\n  isadoc init docs --base amdgpu --target gfx942 --target gfx950"
)]
pub struct Args {
    /// A new or empty folder
    dir: PathBuf,
    /// Hold only changes to this: amdgpu for the built-in reference, or another project's folder
    #[arg(long, value_name = "BASE", conflicts_with = "amdgpu")]
    base: Option<String>,
    /// Publish only this target of the base; may be repeated
    #[arg(long, value_name = "T", requires = "base")]
    target: Vec<String>,
    /// Write a copy of the whole AMDGPU reference, which takes no later corrections
    #[arg(long)]
    amdgpu: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let find = |name| {
        base::find(name, Path::new(""))
            .with_context(|| format!("--base takes `{}`, or a project's folder", base::BUILT_IN))
    };
    let base_project = args.base.as_deref().map(find).transpose()?;
    let (mut files, base) = match &base_project {
        Some(base) => (settings_on(base, &args)?, base.files()?),
        None if args.amdgpu => (Project::Embedded.files()?, Files::new()),
        None => (embedded::starter(), Files::new()),
    };
    if args.amdgpu {
        files.insert("LICENSE".to_owned(), include_bytes!("../../LICENSE").into());
        files.insert("NOTICE.md".to_owned(), include_bytes!("../../NOTICE.md").into());
    }
    let site = Site::new(base::replaced(files.clone(), base.clone()), None)?;
    let mut urls = ledger::updated(&site.content, site.plan.published());
    // Only the built-in ledger is sure never to lose a line.
    if matches!(base_project, Some(Project::Embedded))
        && base.get(LEDGER).is_some_and(|own| ledger::urls(&String::from_utf8_lossy(own)).eq(ledger::urls(&urls)))
    {
        urls = format!("{}\n", ledger::AS_IN_BASE);
    }
    files.insert(LEDGER.to_owned(), urls.into());
    files.insert(".gitignore".to_owned(), "/site/\n".into());
    let folder = std::path::absolute(&args.dir)?;
    let repository = folder.ancestors().find(|own| own.join(".git").exists()).unwrap_or(&folder);
    files.insert(WORKFLOW.to_owned(), workflow(folder.strip_prefix(repository)?).into());
    files.extend(schemas::files());
    write::create_project(&args.dir, &files)?;
    output::result(format_args!(
        "Started a project in {}. There, `isadoc serve` previews it and `isadoc build` writes it.",
        args.dir.display()
    ))?;
    if repository != folder {
        output::note(format_args!(
            "note: GitHub reads workflows only at the top of a repository; move {WORKFLOW} there"
        ));
    }
    let base_folder = base_project.as_ref().and_then(Project::folder).map(std::path::absolute).transpose()?;
    if base_folder.is_some_and(|own| !own.starts_with(repository)) {
        output::note("note: the workflow finds the base only if it is in the repository, as a folder or a submodule");
    }
    Ok(Outcome::Fine)
}

/// For a project at this path in its repository.
fn workflow(folder: &Path) -> String {
    // Anything else might be YAML, or one of GitHub's expressions.
    let is_plain = |path: &String| !path.is_empty() && path.chars().all(|c| c.is_alphanumeric() || " ./_-".contains(c));
    let folder = Some(slashed(folder)).filter(is_plain).unwrap_or_else(|| ".".to_owned());
    include_str!("site.yml").replace("THIS_VERSION", env!("CARGO_PKG_VERSION")).replace("THIS_FOLDER", &folder)
}

fn settings_on(base: &Project, args: &Args) -> Result<Files> {
    let name = match base.folder() {
        None => base::BUILT_IN.to_owned(),
        Some(folder) => {
            let (base, own) = (std::path::absolute(folder)?, std::path::absolute(&args.dir)?);
            slashed(&pathdiff::diff_paths(&base, own).unwrap_or(base))
        }
    };
    let targets = (!args.target.is_empty()).then(|| format!("targets = {}\n", toml::Value::from(args.target.clone())));
    let text = format!(
        "format = {}\nbase = {}\n{}{}",
        format::FORMAT,
        toml::Value::from(name),
        targets.unwrap_or_default(),
        include_str!("site.toml")
    );
    Ok(Files::from([(SETTINGS.to_owned(), text.into())]))
}
