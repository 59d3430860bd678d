//! Holds the AMDGPU reference, parses the arguments, and runs the command.

use include_dir::{Dir, include_dir};
use isadoc::{Cli, embedded};
use std::process::ExitCode;

/// A build makes millions of small allocations on all cores at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static CONTENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/content");
static TOP_FILES: [(&str, &[u8]); 3] = [
    ("redirects.toml", include_bytes!("../redirects.toml")),
    ("urls.lock", include_bytes!("../urls.lock")),
    ("verified.lock", include_bytes!("../verified.lock")),
];

fn main() -> ExitCode {
    let mut reference = embedded::files_of(&CONTENT, "content/");
    reference.extend(TOP_FILES.map(|(name, bytes)| (name.to_owned(), bytes)));
    embedded::set_reference(reference);
    Cli::from_arguments().run()
}
