//! Tests of the binary, as a user meets it. Those marked `ignore` need tools that `.ci/run` installs.
//! `SNAPSHOTS=overwrite cargo test` rewrites the expected messages.

mod support;

mod bad_assembler;
mod bad_content;
mod blank_arguments;
mod browser;
mod build;
mod check;
mod descriptions;
mod diff;
mod diff_assembler;
mod diff_git;
mod diff_since;
mod external;
mod facts;
mod format1;
mod hosts;
mod import_assembler;
mod import_llvm;
mod inference;
mod inheritance;
mod init;
mod ledger;
mod limits;
mod lines;
mod llvm_releases;
mod lost_urls;
mod mistakes;
mod mutations;
mod nothing_lost;
mod output_folder;
mod portable_paths;
mod porting;
mod publishing;
mod record;
mod redirects;
mod reference;
mod rules;
mod saved_files;
mod serve;
mod show;
mod terminal;
mod verify;
