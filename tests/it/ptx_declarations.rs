//! PTX's declarations, calls and headers, in whole files.

use crate::ptx::PTX;
use crate::support::{Project, Run, assert_has, tool};
use itertools::Itertools;
use rayon::prelude::*;

struct Case {
    text: &'static str,
    is_taken: bool,
    file: String,
}

/// Each table with its target, and the `-arch` for `ptxas`. Only its code generation looks at a kernel as a whole.
const TABLES: [(&str, &str, &str); 2] = [
    (include_str!("../fixtures/ptx_declarations.txt"), "sm_90a", "compute_90a"),
    (include_str!("../fixtures/ptx_tcgen05.txt"), "sm_100a", "sm_100a"),
];

/// Writes a file for each case.
fn cases(folder: &Project, table: &'static str, target: &str) -> Vec<Case> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    let cases = lines.enumerate().map(|(index, text)| {
        let (version, rest) =
            text[2..].strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or(("8.8", &text[2..]));
        let (before, body) = rest.split_once('|').unwrap_or((rest, ""));
        let registers = ".reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p<3>; .reg .f32 %f<9>;";
        let kernel = format!(".visible .entry k(.param .u64 p)\n{{\n{registers}\n{body}\nret;\n}}");
        let whole = format!(".version {version}\n.target {target}\n.address_size 64\n{before}\n{kernel}\n");
        let file = format!("{index}.ptx");
        folder.write(&file, whole.replace("\\n", "\n"));
        Case { text, is_taken: text.starts_with('+'), file }
    });
    cases.collect()
}

#[test]
fn each_case_gets_its_verdict() {
    let unchecked = TABLES.map(|(table, target, _)| {
        let folder = Project::empty();
        let cases = cases(&folder, table, target);
        let files = cases.iter().map(|case| &case.file).join(" ");
        let report = folder.run(&format!("diff {target} {target} --format json --in {files}")).ok().json();
        let wrong = cases.iter().filter(|case| {
            let lines = report["lines"].as_array().unwrap().iter().filter(|line| line["file"] == *case.file);
            let statuses = lines.map(|line| line["status"].as_str().unwrap()).dedup().join(" ");
            statuses
                != if case.is_taken {
                    ""
                } else if case.text.starts_with('?') {
                    "unjudged"
                } else {
                    "invalid"
                }
        });
        assert_eq!(wrong.map(|case| case.text).join("\n"), "");
        report["unchecked"].clone()
    });
    assert_eq!(unchecked[0], serde_json::json!(["initializers", "pragmas", "code_generation"]));
}

#[test]
#[ignore = "needs ptxas"]
fn ptxas_agrees_on_each_case() {
    for (table, target, arch) in TABLES {
        let folder = Project::empty();
        let is_wrong = |case: &&Case| {
            let object = format!("{}.o", case.file);
            let run =
                Run::of(tool("ptxas").args(["-arch", arch, "-o", &object, &case.file]).current_dir(folder.path("")));
            (run.code == Some(0)) != case.is_taken
        };
        let wrong: Vec<_> = cases(&folder, table, target).par_iter().filter(is_wrong).map(|case| case.text).collect();
        assert_eq!(wrong, [""; 0]);
    }
}

#[test]
fn a_family_s_file_compiles_for_each_of_its_plain_targets() {
    let folder = Project::empty();
    folder.write("k.ptx", ".version 8.8\n.target sm_100f\n.entry k {\ntcgen05.fence::before_thread_sync;\n}");
    for (pair, status) in [("sm_100f sm_103", 0), ("sm_100 sm_100", 0), ("sm_103 sm_100", 0), ("sm_100 sm_120", 1)] {
        folder.run(&format!("diff {pair} --exit-code --in k.ptx")).exits(status);
    }
    folder.replace("k.ptx", "sm_100f", "sm_103f");
    folder.run("diff sm_103 sm_100 --exit-code --in k.ptx").exits(1);
}

#[test]
fn show_takes_inline_assembly_and_names_common_slips() {
    for line in [
        "mov.u32 %0, %%laneid;",
        "cp.async.cg.shared.global [%0], [%1+%3], %2;",
        "setmaxnreg.inc.sync.aligned.u32 %0;",
        "lop3.b32 %0, %1, %2, %3, %4;",
        "trap;",
    ] {
        assert_has(&PTX.show(line, "--target sm_90a").ok().stdout, "on sm_90a: legal");
    }
    for (line, words) in
        [("ld.b32 a, [b-4];", "as in `[b+-4]`"), ("add.s32 a, b, c\nadd.s32 a, b, c;", "a `;` at the end")]
    {
        assert_has(&PTX.show(line, "--target sm_90a").fails().stdout, words);
    }
}
