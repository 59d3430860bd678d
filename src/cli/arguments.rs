//! Checks of arguments that several commands share.

use clap::error::ErrorKind;
use clap::{ArgMatches, Command};
use url::Url;

/// A blank argument comes from an unset variable in a script. It would stand for the current folder, or for no filter.
pub fn refuse_blank(command: &mut Command, matches: &ArgMatches) -> Result<(), clap::Error> {
    let blank = command.get_arguments().find(|argument| {
        let mut values = matches.try_get_raw(argument.get_id().as_str()).ok().flatten().into_iter().flatten();
        values.any(|value| value.to_string_lossy().trim().is_empty())
    });
    if let Some(message) = blank.map(|argument| format!("the value of '{argument}' is blank; is a variable unset?")) {
        return Err(command.error(ErrorKind::InvalidValue, message));
    }
    let inner = matches.subcommand().and_then(|(name, matches)| Some((command.find_subcommand_mut(name)?, matches)));
    inner.map_or(Ok(()), |(command, matches)| refuse_blank(command, matches))
}

pub fn base_url(text: &str) -> Result<Url, String> {
    let mut url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("write a whole URL, such as https://example.org/docs/")?;
    if url.query().is_some() || url.fragment().is_some() || url.password().is_some() || !url.username().is_empty() {
        return Err("a base URL has no query, fragment or login".to_owned());
    }
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}
