//! Parses the arguments, runs the command, and prints its error.

use clap::Parser;
use isadoc::commands::{Cli, Outcome};
use isadoc::style::BAD;
use std::io::Write;
use std::process::ExitCode;

/// A build makes millions of small allocations on all cores at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::FAILURE,
        Err(error) => {
            let prefix =
                if error.is::<isadoc::problem::Report>() { String::new() } else { format!("{BAD}error:{BAD:#} ") };
            let _ = writeln!(anstream::stderr(), "{prefix}{error:#}");
            ExitCode::FAILURE
        }
    }
}
