//! `init`, and the schemas that a project starts with.

use crate::support::{Project, Tree, assert_has, repository};

fn started() -> Project {
    let project = Project::empty();
    project.run("init .").ok();
    project
}

#[test]
fn the_starter_builds_checks_and_diffs() {
    let project = started();
    project.run("build --locked").ok();
    assert!(project.tree("site").has("isa/lumen2.html"));
    project.run("check").ok();
    assert_has(&project.run("diff lumen1 lumen2").ok().stdout, "1 added, 0 removed, 1 renamed, 1 changed");
}

#[test]
fn the_starter_s_site_has_no_word_of_amdgpu() {
    let site = started().build();
    for (path, bytes) in &site.0 {
        let text = format!("{path} {}", String::from_utf8_lossy(bytes)).to_lowercase();
        let found = ["amd", "gfx", "llvm", "dword", "vgpr"].into_iter().find(|word| text.contains(word));
        assert_eq!(found, None, "{path}");
    }
}

/// Cargo does not notice a file that is only added to `content/`. Touching `src/main.rs` embeds it.
#[test]
fn the_amdgpu_project_is_the_repository_s() {
    let project = Project::empty();
    project.run("init --amdgpu .").ok();
    project.tree("content").assert_same(&Tree::read(&repository("content")));
    for file in ["redirects.toml", "urls.lock", "verified.lock", "LICENSE", "NOTICE.md"] {
        assert!(project.read(file) == std::fs::read_to_string(repository(file)).unwrap(), "{file} differs");
    }
}

#[test]
fn a_folder_in_use_is_left_alone() {
    let project = Project::empty();
    let before = project.write("mine/notes.txt", "mine").tree("");
    assert_has(&project.run("init mine").fails().stderr, "mine");
    project.tree("").assert_same(&before);
}

#[test]
fn the_repository_s_schemas_are_current() {
    // `isadoc schemas` renews them.
    started().tree("schemas").assert_same(&Tree::read(&repository("schemas")));
}

#[test]
fn schemas_are_renewed_and_the_editor_s_settings_kept() {
    let project = started();
    project.write("schemas/target.json", "{}").write(".taplo.toml", "# mine\n").run("schemas").ok();
    assert_eq!(project.read(".taplo.toml"), "# mine\n");
    let schema: serde_json::Value = project.read("schemas/target.json").parse().unwrap();
    assert!(schema["properties"]["extends"].is_object());
    assert_eq!(schema["additionalProperties"], false);
}
