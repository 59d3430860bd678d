//! `include_dir!` does not tell cargo about files that come or go.

fn main() {
    for folder in ["content", "themes", "starter"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
