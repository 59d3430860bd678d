//! `import assembler`.

use crate::support::{Project, assert_has};
use serde_json::json;

#[test]
fn it_never_overwrites_a_target_or_a_file() {
    let project = Project::toy();
    let before = project.write("content/operands/toy3.toml", "# mine\n").tree("");
    for (name, message) in [
        ("toy2", "already names the target toy2"),
        ("TOY2", "TOY2"),
        ("tin2", "already names the target toy2"),
        ("toy3", "content/operands/toy3.toml exists already"),
        ("../toy4", "is not a name"),
    ] {
        assert_has(
            &project.run(&format!("import assembler --gpu toy300 --like toy1 --name {name}")).fails().stderr,
            message,
        );
    }
    project.tree("").assert_same(&before);
}

#[test]
#[ignore = "needs llvm-mc"]
fn a_gpu_that_the_assembler_lacks_writes_nothing() {
    let project = Project::amdgpu();
    let before = project.tree("");
    let run = project.run("import assembler --gpu gfx9999 --like gfx9 --name new --assembler llvm-mc-22").fails();
    assert_has(&run.stderr, "does not know gfx9999");
    project.tree("").assert_same(&before);
}

#[test]
#[ignore = "needs llvm-mc"]
fn gfx906_derived_from_gfx900_has_the_instructions_of_the_real_one() {
    let project = Project::amdgpu();
    let before = project.tree("content");
    project.run("import assembler --gpu gfx906 --like gfx900 --name derived --assembler llvm-mc-22").ok();
    let mut after = project.tree("content");
    after.0.retain(|name, _| !name.ends_with("/derived.toml"));
    after.assert_same(&before);
    let diff = &project.run("diff gfx906 derived --format json").ok().json()["targets"][0];
    assert_eq!(json!([diff["added"], diff["removed"]]), json!([[], []]));
    assert!(diff["changed"].as_array().unwrap().len() < 20, "{}", diff["summary"]);
}
