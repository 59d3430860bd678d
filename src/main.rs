//! Holds the built-in references, parses the arguments, and runs the command.

use include_dir::{Dir, include_dir};
use isadoc::Cli;
use isadoc::embedded::{self, BuiltIn};
use std::process::ExitCode;

/// A build makes millions of small allocations on all cores at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static AMDGPU: Dir = include_dir!("$CARGO_MANIFEST_DIR/content");
static AMDGPU_TOP_FILES: &[(&str, &[u8])] = &[
    ("redirects.toml", include_bytes!("../redirects.toml")),
    ("urls.lock", include_bytes!("../urls.lock")),
    ("verified.lock", include_bytes!("../verified.lock")),
];
static PTX: Dir = include_dir!("$CARGO_MANIFEST_DIR/references/ptx/content");
static PTX_TOP_FILES: &[(&str, &[u8])] = &[
    ("urls.lock", include_bytes!("../references/ptx/urls.lock")),
    ("verified.lock", include_bytes!("../references/ptx/verified.lock")),
];

fn main() -> ExitCode {
    // Freed memory is soon needed again, by the next pages or the next save, and the system would clear it first.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    for (built_in, content, top_files) in
        [(BuiltIn::Amdgpu, &AMDGPU, AMDGPU_TOP_FILES), (BuiltIn::Ptx, &PTX, PTX_TOP_FILES)]
    {
        let mut files = embedded::files_of(content, "content/");
        files.extend(top_files.iter().map(|&(name, bytes)| (name.to_owned(), bytes)));
        built_in.set(files);
    }
    Cli::from_arguments().run()
}
