//! Files as people save them, and text that must stay text.

use crate::support::{Project, Run, Tree, assert_has, fixture};
use snapbox::{assert_data_eq, str};

type Edit = fn(&str) -> String;

/// Ways to save a file that change nothing.
pub const SAVES: [(&str, Edit); 5] = [
    ("BOM", |text| format!("\u{feff}{text}")),
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("CR", |text| text.replace('\n', "\r")),
    ("trailing blanks", |text| text.replace('\n', " \t  \n")),
    ("no last line end", |text| text.trim_end().to_owned()),
];

pub fn saved(files: &Tree, edit: Edit) -> Tree {
    Tree(files.0.keys().map(|path| (path.clone(), edit(files.text(path)).into())).collect())
}

#[test]
fn the_way_of_saving_makes_no_difference() {
    let plain = Project::toy();
    let exception = "[[exceptions]]\nmnemonics = ['add']\nsubject = 'sat'\nreason = '''\nOne `a\nb`\ntwo.'''\n";
    plain.append("content/targets/toy1.toml", exception).run("lock").ok();
    let (files, expected) = (plain.tree(""), plain.build());
    for (name, edit) in SAVES {
        println!("{name}");
        let project = Project::empty();
        project.write_all("", &saved(&files, edit)).run("build --locked").ok();
        project.tree("site").assert_same(&expected);
    }
}

#[test]
fn tabs_and_capitals_make_no_difference() {
    let project = Project::toy();
    project
        .replace("content/targets/toy1.toml", "add       dst32, ", "\tADD\tdst32,\t")
        .replace("content/targets/toy1.toml", "plus = \"add\"", "PLUS\t=\t\"Add\"")
        .replace("content/targets/toy1.toml", "skip pair", "skip\tpair")
        .replace("content/targets/toy2.toml", "[\"neg\"]", "[\"NEG\tin ALU\"]")
        .replace("content/targets/toy2.toml", "load  dst_load", "LOAD\tdst_load");
    project.build().assert_same(&Project::toy().build());
}

#[test]
fn backups_and_hidden_files_make_no_difference() {
    let project = Project::toy();
    for name in
        ["toy1.toml~", ".toy1.toml.swp", "#toy1.toml#", "toy1.toml.bak", "._toy1.toml", ".old/a.toml", "Thumbs.db"]
    {
        project.write(&format!("content/targets/{name}"), b"\xff not TOML");
        project.write(&format!("themes/default/static/{name}"), b"\xff");
    }
    project.write("content/README.md", "How we work.");
    #[cfg(unix)]
    std::os::unix::fs::symlink("user@host.1", project.path("content/.#site.toml")).unwrap();
    project.build().assert_same(&Project::toy().build());
}

#[test]
fn paths_may_have_blanks_and_accents() {
    let project = Project::empty();
    let mut files = fixture("toy");
    let operands = files.0.remove("content/operands.toml").unwrap();
    project.write_all("my café", &files).write("my café/content/à part/opérandes 1.toml", operands);
    Run::of(project.command("build").args(["--project", "my café", "--out", "le site é"])).ok();
    project.tree("le site é").assert_same(&Project::toy().build());
}

#[test]
fn a_page_may_have_blanks_and_accents_in_its_name() {
    let project = Project::toy();
    let site = project.write("content/pages/mon café.md", "+++\n+++\n## Thé\n[a](#thé)").build();
    assert!(site.has("mon café.html") && site.html("index.html").links_to("mon%20caf%C3%A9.html"));
}

#[test]
fn a_file_that_is_not_utf8_is_named() {
    let project = Project::toy();
    project.write("content/notes/signals.md", b"Fine.\nCaf\xe9.\n");
    assert_data_eq!(
        project.refusal(),
        str![[r#"
error: content/notes/signals.md is not UTF-8
 --> content/notes/signals.md:2:4
  |
2 | Caf�.
  |    ^
  |
  = help: save it as UTF-8

error: unknown note `signals`
  --> content/operands.toml:28:10
   |
28 | notes = ["signals"]
   |          ^^^^^^^^^
   |
   = help: define it, or remove it here

2 problems

"#]]
    );
}

const HOSTILE: &str = r#"v<N> |v0| "q" 'r' </script><x-evil onx=1>"#;

#[test]
fn any_field_stays_text() {
    let project = Project::toy();
    let quoted = format!("{HOSTILE:?}");
    for (file, fields) in [
        ("site.toml", &["Toy ISA", "Made for tests."][..]),
        ("targets/toy1.toml", &["Wooden", "The first toy.", "Spinning Top"]),
        ("definitions.toml", &["A general register.", "r{n}", "Saturates the result.", "skip:{0..255}", "Arithmetic."]),
        ("operands.toml", &["A value to read.", "Wakes the other cores."]),
        ("pages/guide.md", &["Guide"]),
    ] {
        for field in fields {
            project.replace(&format!("content/{file}"), &format!("\"{field}\""), &quoted);
        }
    }
    project
        .replace("content/definitions.toml", "[kinds.r]", &format!("[kinds.r]\nname = {quoted}"))
        .replace("content/definitions.toml", "[tags.m]", &format!("[tags.m]\nshown = {quoted}"))
        .replace("content/definitions.toml", "[modifiers.sat]", &format!("[modifiers.sat]\nname = {quoted}"))
        .replace("content/operands.toml", "WAKE", &quoted)
        .prepend("content/site.toml", &format!("unit = {quoted}\n"))
        .append("content/pages/guide.md", &format!("\n## {HOSTILE}\n\n```asm\n{HOSTILE}\n```\n\n```{HOSTILE}\n```\n"))
        .append("redirects.toml", &format!("{:?} = 'guide.html'\n", format!("manual.html#{HOSTILE}")));
    project.run("build --base-url https://site.invalid/a&b'c/").ok();
    let site = project.tree("site");
    for path in site.0.keys().filter(|path| [".html", ".svg", ".xml"].iter().any(|ending| path.ends_with(ending))) {
        for element in site.html(path).all {
            assert!(!["n", "x-evil"].contains(&element.name.as_str()), "{path} has <{}>", element.name);
            assert!(!element.attributes.keys().any(|name| name == "onx" || name.contains(['"', '\''])), "{path}");
        }
    }
    for path in ["index.html", "guide.html", "isa/TOY1.html", "isa/toy1_signal_cccccc.html"] {
        assert_has(&site.html(path).text, HOSTILE);
    }
    let target: serde_json::Value = serde_json::from_str(site.text("api/toy1.json")).unwrap();
    assert_eq!(target["architecture"], HOSTILE);
    assert_has(site.text("sitemap.xml"), "/a&amp;b");
}

#[test]
fn raw_html_in_prose_is_text() {
    let raw =
        "<script>alert(1)</script>\n\nA <img src=x onerror=alert(1)>.\n\n## Title {onclick=alert(1)}\n\n## Bits {0,1}";
    let page = Project::toy().append("content/pages/guide.md", &format!("\n{raw}\n")).build().html("guide.html");
    for text in ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "Bits {0,1}", "|r0|"] {
        assert_has(&page.text, text);
    }
    assert!(page.all.iter().all(|element| element.attributes.keys().all(|name| !name.starts_with("on"))));
}

#[test]
fn script_links_are_refused_however_they_are_written() {
    for link in [
        "[a](javascript:alert(1))",
        "[a](JaVaScRiPt:alert(1))",
        "[a](javascript&#58;alert(1))",
        "[a](<java\tscript:alert(1)>)",
        "<javascript:alert(1)>",
        "![a](data:text/html,x)",
        "[a]\n\n[a]: javascript:alert(1)",
        "## [a](javascript:alert(1))",
    ] {
        let message = Project::toy().append("content/pages/guide.md", &format!("\n{link}\n")).refusal();
        assert_has(&message, "links are not allowed");
    }
}

#[test]
fn script_links_are_refused_in_every_field_of_prose() {
    for (file, text) in [
        ("site.toml", "A made-up processor."),
        ("site.toml", "Made for tests."),
        ("targets/toy1.toml", "The first toy."),
        ("definitions.toml", "A general register."),
        ("definitions.toml", "Bytes to skip."),
        ("definitions.toml", "The operand takes"),
        ("definitions.toml", "Arithmetic."),
        ("operands.toml", "A value to read."),
        ("operands.toml", "Wakes the other cores."),
        ("notes/signals.md", "Signals"),
    ] {
        let message = Project::toy().replace(&format!("content/{file}"), text, "[a](javascript:x)").refusal();
        assert_has(&message, "`javascript:` links are not allowed");
    }
}

#[test]
fn no_name_puts_a_file_outside_the_site() {
    for (file, old, new) in [
        ("targets/toy2.toml", "name = \"toy2\"", "name = \"../../x\""),
        ("targets/toy2.toml", "tin2", "../../x"),
        ("targets/toy1.toml", "halt", "../../x"),
        ("targets/toy1.toml", "plus =", "\"../../x\" ="),
        ("operands.toml", "name = \"src\"", "name = \"/../../../x\""),
        ("operands.toml", "cccccc", "/../.."),
        ("site.toml", "isa/{TARGET}", "../{TARGET}"),
        ("site.toml", "isa/{target}_", "isa/../../{target}_"),
        ("pages/guide.md", "title = \"Guide\"", "path = \"../x.html\""),
        ("pages/guide.md", "title = \"Guide\"", "path = \".git/x.html\""),
    ] {
        let project = Project::toy();
        let before = project.replace(&format!("content/{file}"), old, new).tree("..");
        assert_has(&project.refusal(), &format!("--> content/{file}:"));
        project.tree("..").assert_same(&before);
    }
}
