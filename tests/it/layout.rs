//! The folders of `src/`, and the direction of their imports.

use crate::support::{Tree, repository};
use itertools::Itertools;
use regex::Regex;

const FOLDERS: [&str; 11] =
    ["text", "model", "project", "write", "asm", "diff", "links", "site", "verify", "import", "cli"];

#[test]
fn each_folder_uses_only_those_before_it() {
    let (sources, path) = (Tree::read(&repository("src")), Regex::new(r"\bcrate::(\w*)").unwrap());
    let entries = sources.0.keys().map(|name| name.split('/').next().unwrap()).dedup();
    assert!(entries.sorted().eq(FOLDERS.into_iter().chain(["lib.rs", "main.rs"]).sorted()));
    let rank = |folder: &str| FOLDERS.iter().position(|known| *known == folder);
    for name in sources.0.keys().filter(|name| name.ends_with(".rs")) {
        let Some((folder, _)) = name.split_once('/') else { continue };
        for used in path.captures_iter(sources.text(name)) {
            assert!(rank(&used[1]).is_some_and(|used| Some(used) <= rank(folder)), "{name} has `{}`", &used[0]);
        }
    }
}
