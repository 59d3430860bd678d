//! Runs the commands of the workflow that `init` writes, and of the manual's recipes, in a fresh folder.

use crate::support::{ISADOC, Project, Run, assert_has, repository, tool};
use itertools::Itertools;

/// Each `run:` of a workflow, in order.
fn steps(workflow: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = workflow.lines().collect_vec();
    let scripts = lines.iter().enumerate().filter_map(|(index, line)| {
        let script = line.trim_start_matches([' ', '-']).strip_prefix("run: ")?;
        let mut block = lines[index + 1..].iter().take_while(|own| indent(own) > indent(line));
        Some(if script == "|" { block.join("\n") } else { script.to_owned() })
    });
    scripts.collect_vec().join("\n")
}

/// With a `cargo` that only records its arguments, since the binary under test stands for what it would install.
fn run(project: &Project, script: &str, variables: &[(&str, &str)]) {
    std::fs::create_dir_all(project.path("../bin")).unwrap();
    project.script("../bin/cargo", "#!/bin/sh\necho \"$@\" >> ../cargo.log\n");
    project.script("../bin/isadoc", &format!("#!/bin/sh\nexec '{ISADOC}' \"$@\"\n"));
    let path = format!("{}:{}", project.path("../bin").display(), std::env::var("PATH").unwrap());
    let commit = "git add -A; git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m m";
    let script = script.replace("COMMIT", commit);
    Run::of(
        tool("bash")
            .args(["-ec", &script])
            .env("PATH", path)
            .envs(variables.iter().copied())
            .current_dir(project.path("")),
    )
    .ok();
}

/// The manual's block of code that has this text.
fn recipe(with: &str) -> String {
    let manual = std::fs::read_to_string(repository("docs/publishing.md")).unwrap();
    let block = manual.split("```").skip(1).step_by(2).find(|block| block.contains(with)).unwrap();
    block.split_once('\n').unwrap().1.to_owned()
}

#[test]
#[ignore = "needs bash and git"]
fn the_workflow_of_a_new_project_checks_and_builds_it() {
    let project = Project::empty();
    project.run("init . --base amdgpu --target gfx6").ok();
    let workflow = project.read(".github/workflows/site.yml");
    let change =
        "mkdir content/targets; printf 'name = \"gfx6\"\\n[forms]\\nSOPP = \"s_nop\"' > content/targets/own.toml";
    let written = workflow.lines().filter_map(|line| line.trim().split_once(": "));
    let mut variables =
        written.filter(|(name, value)| name.starts_with(char::is_uppercase) && !value.contains("${{")).collect_vec();
    variables.extend([
        ("RUNNER_TEMP", ".."),
        ("GITHUB_STEP_SUMMARY", "../summary.md"),
        ("BASE_URL", "https://example.org/isa"),
    ]);
    run(&project, &format!("git init -q; COMMIT; {change}; COMMIT\n{}", steps(&workflow)), &variables);
    assert_has(
        &project.read("../cargo.log"),
        concat!("install --locked isadoc --version ", env!("CARGO_PKG_VERSION"), "\n"),
    );
    assert_has(&project.read("../summary.md"), "`s_nop`");
    assert_has(&project.read("site/sitemap.xml"), "https://example.org/isa/AMDGPU/AMDGPUAsmGFX6.html");
}

#[test]
fn a_project_within_a_repository_gets_a_workflow_for_its_folder() {
    let project = Project::empty();
    assert_has(
        &project.write(".git/HEAD", "").run("init docs/isa").ok().stderr,
        "move .github/workflows/site.yml there",
    );
    let workflow = project.read("docs/isa/.github/workflows/site.yml");
    assert!(workflow.contains("working-directory: \"docs/isa\"") && workflow.contains("path: \"docs/isa/site\""));
}

#[test]
#[ignore = "needs bash and git"]
fn the_recipes_of_the_manual_work() {
    let project = Project::locked();
    let commands = recipe("READTHEDOCS").lines().filter_map(|line| line.trim().strip_prefix("- ")).join("\n");
    let variables =
        [("READTHEDOCS_OUTPUT", "_readthedocs"), ("READTHEDOCS_CANONICAL_URL", "https://example.org/en/latest/")];
    run(&project, &commands.replace("../tools/bin/", ""), &variables);
    assert_has(&project.read("_readthedocs/html/sitemap.xml"), "https://example.org/en/latest/index.html");
    run(&project, &format!("git init -q; COMMIT; git tag v1.0\n{}", recipe("git worktree")), &[]);
    assert!(["latest", "1.0"].iter().all(|release| project.tree("public").has(&format!("{release}/index.html"))));
}

#[test]
#[ignore = "needs bash and tar"]
fn a_release_is_packed_only_under_its_own_tag() {
    let (project, folder) = (Project::empty(), std::path::Path::new(ISADOC).parent().unwrap());
    let pack = |tag: &str| {
        Run::of(tool("bash").arg(repository(".ci/pack")).arg(folder).arg(tag).current_dir(project.path("")))
    };
    assert_has(&pack("v99.0.0").fails().stderr, "is not the version");
    pack(concat!("v", env!("CARGO_PKG_VERSION"))).ok();
    assert!(project.tree("").0.keys().any(|name| name.ends_with(".tar.gz")));
}
