//! Tests of the binary, as a user meets it. Those marked `ignore` need tools that `.ci/run` installs.
//! `SNAPSHOTS=overwrite cargo test` rewrites the expected messages.

mod support;

mod bad_content;
mod browser;
mod build;
mod check;
mod external;
mod import_llvm;
mod ledger;
mod limits;
mod llvm_releases;
mod mutations;
mod output_folder;
mod publishing;
mod redirects;
mod reference;
mod saved_files;
