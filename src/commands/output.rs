//! Results go to standard output, and everything else to standard error.

use anyhow::{Context, Result};
use std::fmt::Display;
use std::io::{ErrorKind, Write};

/// A reader that has gone away, as `head` does, is no error.
pub fn result(text: impl Display) -> Result<()> {
    let mut text = text.to_string();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn note(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}
