use super::output::{self, Outcome};
use super::place::Place;
use crate::load::embedded;
use crate::load::files::THEME;
use crate::load::{Files, base};
use crate::style::printable;
use crate::words::did_you_mean;
use crate::write;
use anyhow::{Result, bail, ensure};
use itertools::Itertools;

/// Copy a file of the theme into the project, to edit it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  isadoc theme\n  isadoc theme base.html")]
pub struct Args {
    /// Its name, or the end of its path [default: list them]
    file: Option<String>,
}

pub fn run(place: &Place, args: Args) -> Result<Outcome> {
    let mut theme = embedded::default_theme();
    let Some(typed) = args.file else {
        output::result(theme.keys().filter_map(|name| name.strip_prefix(THEME)).join("\n"))?;
        return Ok(Outcome::Fine);
    };
    let (project, folder) = place.own_project()?;
    // The copy starts from what the site uses now, which may be a base's file.
    let of_bases = project
        .files()?
        .into_iter()
        .filter(|(name, _)| matches!(base::split(name), (1.., own) if own.starts_with(THEME)));
    let nearest_last = of_bases.sorted_by_key(|(name, _)| std::cmp::Reverse(base::split(name).0));
    theme.extend(nearest_last.map(|(name, bytes)| (base::split(&name).1.to_owned(), bytes)));
    let ending = format!("/{}", typed.trim().replace('\\', "/"));
    let Ok((name, bytes)) = theme.iter().filter(|(name, _)| format!("/{name}").ends_with(&ending)).exactly_one() else {
        let guess = did_you_mean(&typed, theme.keys().filter_map(|name| name.rsplit('/').next()));
        bail!(
            "the theme has no one file `{}`; {}",
            printable(&typed),
            guess.unwrap_or_else(|| "`isadoc theme` lists them".to_owned())
        );
    };
    ensure!(!folder.join(name).exists(), "the project already has {name}; delete it first to get a fresh copy");
    write::add_files(&folder, &Files::from([(name.clone(), bytes.clone())]))?;
    output::result(format_args!("Wrote {name}. Delete it to go back to the theme's."))?;
    Ok(Outcome::Fine)
}
