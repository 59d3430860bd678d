//! Runs the commands of the workflow that `init` writes, and of the manual's recipes, in a fresh folder.

use crate::support::{ISADOC, Project, Run, assert_has, fixture, repository, tool};
use itertools::Itertools;

/// Each `run:` of a workflow, in order.
fn steps(workflow: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = workflow.lines().collect_vec();
    let scripts = lines.iter().enumerate().filter_map(|(index, line)| {
        let script = line.trim_start_matches([' ', '-']).strip_prefix("run: ")?;
        let mut block = lines[index + 1..].iter().take_while(|next| indent(next) > indent(line));
        Some(if script == "|" { block.join("\n") } else { script.to_owned() })
    });
    scripts.collect_vec().join("\n")
}

/// With a `cargo` that only records its arguments, since the binary under test stands for what it would install.
fn run(project: &Project, script: &str, variables: &[(&str, &str)]) -> Run {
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
}

/// The variables to which a workflow gives plain values.
fn variables(workflow: &str) -> Vec<(&str, &str)> {
    let written = workflow.lines().filter_map(|line| line.trim().split_once(": "));
    let plain = written.filter(|(name, value)| name.starts_with(char::is_uppercase) && !value.contains("${{"));
    plain.map(|(name, value)| (name, value.trim_matches('"'))).collect()
}

fn new_workflow(project: &Project) -> String {
    project.run("init .").ok();
    project.read(".github/workflows/site.yml")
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
    let mut variables = variables(&workflow);
    variables.extend([
        ("ISADOC_GIT", "file:///isadoc"),
        ("RUNNER_TEMP", ".."),
        ("GITHUB_STEP_SUMMARY", "../summary.md"),
        ("BASE_URL", "https://example.org/isa"),
    ]);
    run(&project, &format!("git init -q; COMMIT; {change}; COMMIT\n{}", steps(&workflow)), &variables).ok();
    assert_has(
        &project.read("../cargo.log"),
        concat!("install --locked --git file:///isadoc --rev v", env!("CARGO_PKG_VERSION"), " isadoc\n"),
    );
    assert_has(&project.read("../summary.md"), "`s_nop`");
    assert_has(&project.read("site/sitemap.xml"), "https://example.org/isa/AMDGPU/AMDGPUAsmGFX6.html");
}

#[test]
#[ignore = "needs bash"]
fn the_workflow_installs_nothing_until_a_source_is_named() {
    let project = Project::empty();
    let workflow = new_workflow(&project);
    let stopped = run(&project, &steps(&workflow), &[("ISADOC_GIT", "")]).fails();
    assert_has(&stopped.stdout, "::error::Set ISADOC_GIT to");
    assert!(!project.path("../cargo.log").exists());
}

#[test]
#[ignore = "needs bash, git and cargo"]
fn the_workflow_installs_its_release_after_the_source_has_moved_on() {
    let project = Project::empty();
    let workflow = new_workflow(&project);
    let release = |version: &str, then: &str| {
        let package = format!("name = 'isadoc'\nversion = '{version}'\n");
        project
            .write("../source/Cargo.toml", format!("[package]\n{package}edition = '2024'\n"))
            .write("../source/Cargo.lock", format!("version = 4\n[[package]]\n{package}"))
            .write("../source/src/main.rs", format!("fn main() {{ print!(\"{version}\") }}"));
        run(&project, &format!("cd ../source; git init -q; COMMIT; {then}"), &[]).ok().stdout
    };
    let version = env!("CARGO_PKG_VERSION");
    release(version, &format!("git tag v{version}"));
    let commit = release("98.0.0", "git rev-parse HEAD");
    release("99.0.0", "true");
    let script = steps(&workflow).split("isadoc check").next().unwrap().to_owned() + "../cargo/bin/isadoc";
    let install = |revision: Option<&str>| {
        let mut bash = tool("bash");
        bash.args(["-ec", &script]).current_dir(project.path("")).envs(variables(&workflow));
        let home = project.path("").with_file_name("cargo");
        bash.env("CARGO_HOME", &home).env("CARGO_INSTALL_ROOT", &home);
        bash.env("CARGO_TARGET_DIR", project.path("../target").join(revision.unwrap_or("tag")));
        bash.env("ISADOC_GIT", format!("file://{}", project.path("../source").display()));
        Run::of(bash.envs(revision.map(|revision| ("ISADOC_REV", revision))))
    };
    assert_eq!(install(None).ok().stdout, version);
    assert_eq!(install(Some(commit.trim())).ok().stdout, "98.0.0");
    assert_has(&install(Some("v7.7.7")).fails().stdout, "ISADOC_REV must be a tag or a commit");
}

#[test]
fn the_default_branch_is_published_by_a_job_that_runs_no_command() {
    let ours = std::fs::read_to_string(repository(".github/workflows/site.yml")).unwrap();
    for workflow in [new_workflow(&Project::empty()), ours] {
        assert_has(&workflow, "branches: [\"**\"]");
        assert_has(&workflow, "if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)");
        let (check, publish) = workflow.split_once("\n  publish:").unwrap();
        assert!(!check.contains(": write") && !workflow.contains("main"));
        assert_eq!(steps(publish), "");
    }
}

#[test]
#[cfg(unix)]
fn the_workflow_names_any_folder() {
    let project = Project::empty();
    project.write(".git/HEAD", "").write("real/keep", "");
    std::os::unix::fs::symlink(project.path("real"), project.path("../link")).unwrap();
    for (folder, written) in [
        ("docs (v2)", "docs (v2)"),
        ("a/../b/./é#1", "b/é#1"),
        ("../link/docs", "real/docs"),
        ("a\"b\\c\nd", r#"a\"b\\c\U0000000Ad"#),
        ("${{ github.sha }}", "${{ '$' }}{{ github.sha }}"),
    ] {
        Run::of(project.command("init").arg(folder)).ok();
        let workflow = project.read(&format!("{}/.github/workflows/site.yml", folder.trim_start_matches("a/../")));
        assert_has(&workflow, &format!("working-directory: \"{written}\"\n"));
        assert_has(&workflow, &format!("path: \"{written}/site\"\n"));
    }
}

/// The first annotation of a run in this folder, without its level.
fn first_annotation(project: &Project, folder: &str, arguments: &str, workspace: Option<&str>) -> String {
    let mut command = project.command(&format!("{arguments} --format github"));
    command.current_dir(project.path(folder)).env_remove("GITHUB_WORKSPACE");
    let run = Run::of(command.envs(workspace.map(|folder| ("GITHUB_WORKSPACE", project.path(folder)))));
    run.stdout.lines().next().unwrap_or(&run.stderr).trim_start_matches("::error").trim().to_owned()
}

#[test]
fn annotations_have_paths_from_the_repository_s_root() {
    let project = Project::empty();
    project.write(".git/HEAD", "").write_all("docs", &fixture("toy")).run("init ours --base docs").ok();
    project.append("docs/content/pages/guide.md", "\n[a](gone.html)\n").write("docs/out/a.html", "<a href=x>");
    project.write("k/a.s", "neg r1, r2\n").write("k/b.s", ".include \"a.s\"\n");
    let guide = "file=docs/content/pages/guide.md,line=23::";
    let absolute = format!("check --project {}", project.path("docs").display());
    let cases = [
        ("docs", "check", guide),
        ("docs/content", "check", guide),
        ("", "check --project ./docs/", guide),
        ("k", "check --project ../docs", guide),
        ("..", &absolute, guide),
        ("ours", "check", guide),
        ("docs", "check ./out", "file=docs/out/a.html,line=1::"),
        ("docs", "diff toy1 toy2 --in ./../k/a.s", "file=k/a.s,line=1::"),
        ("docs", "diff toy1 toy2 -I ../k --in ../k/b.s", "file=k/a.s,line=1::"),
    ];
    for workspace in [None, Some(""), Some("..")] {
        for (folder, arguments, place) in cases {
            assert_has(&first_annotation(&project, folder, arguments, workspace), place);
        }
    }
    // A submodule, and then a checkout that was made without git.
    assert_has(&first_annotation(project.write("docs/.git", ""), "docs", "check", Some("")), guide);
    std::fs::remove_dir_all(project.remove("docs/.git").path(".git")).unwrap();
    assert_has(&first_annotation(&project, "docs", "check", Some("")), guide);
}

#[test]
fn a_file_outside_the_repository_is_named_in_the_message() {
    let project = Project::toy();
    project.write(".git/HEAD", "").write("../a.s", "neg r1, r2\n");
    let annotation = first_annotation(&project, "", "diff toy1 toy2 --in ../a.s", None);
    assert!(annotation.starts_with("::../a.s:1: breaks: "), "{annotation}");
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
    run(&project, &commands.replace("../tools/bin/", ""), &variables).ok();
    assert_has(&project.read("../cargo.log"), " --rev ");
    assert_has(&project.read("_readthedocs/html/sitemap.xml"), "https://example.org/en/latest/index.html");
    run(&project, &format!("git init -q; COMMIT; git tag v1.0\n{}", recipe("git worktree")), &[]).ok();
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
