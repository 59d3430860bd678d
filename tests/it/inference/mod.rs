//! How much of a real target `import assembler` finds, in a project that lacks it. The benchmark uses this too.

mod score;
mod strip;

pub use score::Score;

use serde_json::Value;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

pub struct Case {
    pub name: &'static str,
    pub gpu: &'static str,
    pub like: &'static str,
    /// With the targets that extend them.
    pub without: &'static [&'static str],
}

const fn case(name: &'static str, gpu: &'static str, like: &'static str, without: &'static [&'static str]) -> Case {
    Case { name, gpu, like, without }
}

pub const CASES: [Case; 14] = [
    case("gfx942", "gfx942", "gfx90a", &["gfx942", "gfx11"]),
    case("gfx11", "gfx1100", "gfx1030", &["gfx11"]),
    case("gfx6", "gfx600", "gfx7", &[]),
    case("gfx8", "gfx801", "gfx7", &["gfx8"]),
    case("gfx900", "gfx900", "gfx8", &["gfx9"]),
    case("gfx90a", "gfx90a", "gfx908", &["gfx90a", "gfx11"]),
    case("gfx950", "gfx950", "gfx942", &["gfx950", "gfx1250"]),
    case("gfx10", "gfx1010", "gfx9", &["gfx10"]),
    case("gfx1150", "gfx1150", "gfx11", &["gfx1150"]),
    case("gfx12", "gfx1200", "gfx1150", &["gfx12"]),
    case("gfx1250", "gfx1251", "gfx12", &["gfx1250"]),
    // The importer was not tuned on these.
    case("gfx7", "gfx700", "gfx6", &["gfx7"]),
    case("gfx908", "gfx908", "gfx906", &["gfx908", "gfx11"]),
    case("gfx1030", "gfx1030", "gfx10", &["gfx1011", "gfx1013", "gfx1030"]),
];

impl Case {
    /// The score, and how long the import took.
    pub fn run(&self) -> (Score, Duration) {
        let (real, project) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
        strip::copy_without(real, project.path(), self);
        let start = Instant::now();
        let report = isadoc(
            project.path(),
            &["import", "assembler", "--gpu", self.gpu, "--like", self.like, "--name", self.name],
        );
        let time = start.elapsed();
        (Score::new(&export(real, self.name), &export(project.path(), self.name), &report), time)
    }
}

fn isadoc(project: &Path, arguments: &[&str]) -> String {
    let output =
        Command::new(env!("CARGO_BIN_EXE_isadoc")).args(arguments).arg("--project").arg(project).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn export(project: &Path, target: &str) -> Value {
    serde_json::from_str(&isadoc(project, &["export", target])).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
