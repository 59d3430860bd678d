//! The wait states, held against what llc inserts.

mod compiled;
mod mir;
mod pairs;

use crate::support::Project;
use serde_json::Value;
use std::collections::BTreeMap;
use toml_edit::DocumentMut;

/// The reference with the compiler's counts in place of the manuals'.
fn as_the_compiler_counts() -> Project {
    let project = Project::amdgpu();
    for name in project.tree("content/wait_states").0.keys() {
        let path = format!("content/wait_states/{name}");
        let mut file: DocumentMut = project.read(&path).parse().unwrap();
        let Some(rows) = file.get_mut("wait_states") else { continue };
        for (_, row) in rows.as_table_mut().unwrap().iter_mut() {
            let Some(counts) = row.as_table_mut().unwrap().remove("compiler") else { continue };
            counts.as_table_like().unwrap().iter().for_each(|(target, count)| row["count"][target] = count.clone());
        }
        project.write(&path, file.to_string());
    }
    project
}

/// The lines that need attention, by their index.
fn findings(project: &Project, gpu: &str, text: &str) -> BTreeMap<usize, Value> {
    let report = project.write(&format!("{gpu}.s"), text).run(&format!("diff {gpu} {gpu} --format json --in {gpu}.s"));
    let Value::Array(lines) = report.ok().json()["lines"].take() else { panic!("no lines") };
    lines.into_iter().map(|line| (line["line"].as_u64().unwrap() as usize - 1, line)).collect()
}

/// What a line of assembly or of MIR counts as.
fn wait_states(line: &str) -> u64 {
    line.trim().to_lowercase().strip_prefix("s_nop ").map_or(1, |count| count.parse::<u64>().unwrap() + 1)
}
