//! Stage 6: the only stage that changes files.

mod guard;
mod lock;
mod manifest;
mod project;
mod site;

pub use guard::{output_folder, real_path};
pub use project::{add_files, create_project, ensure_vacant, replace, update};
pub use site::OutputFolder;
