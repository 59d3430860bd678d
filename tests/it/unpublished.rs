//! With `targets`, nothing that only another target has reaches the site.

use crate::support::{Project, Tree, assert_has};
use itertools::Itertools;
use std::io::Read;

/// Every name and sentence of the unpublished target has this word.
const MARK: &str = "hush";

const TARGET: &str = r#"
name = "hush3"
architecture = "Hush"
family = "Hush family"
order = 3
extends = "toy2"
former_names = ["hush_old"]
modes = ["hush_mode"]
about = "![Hush](../art/hush_target.svg)"
manual = { title = "Hush manual", url = "https://example.org/hush" }
gpus = { hush300 = ["Hush Rocket"] }
aliases = { hush_alias = "hush_op", hush_sum = "add" }

[[exceptions]]
mnemonics = ["hush_op"]
subject = "instruction"
reason = "[Hush](../art/hush_exception.svg)"

[forms]
HUSH = "hush_op_hushed hush_dst:hush_tag, hush_signal | hush_mod hush_placed"
ALU = "mul hush_dst, src0=src32, src1=src32 | hush_mod"
"#;

const DEFINITIONS: &str = r#"
[kinds.hush_kind]
about = "[Hush](art/hush_kind.svg)"
single = "hush{n}"

[kinds.hush_only]
about = "Hush."
targets = ["hush3"]
samples = ["hush_sample"]

[kinds.either]
about = "One of two."
includes = ["tiny", "hush_only"]

[modifiers.hush_mod]
about = "[Hush](art/hush.css)"
syntax = ["hush_mod:{value}"]
values = { HUSH_MOD_VALUE = "[Hush](art/hush_value.svg)" }

[modifiers.hush_placed]
about = "Hush."

[tags.hush_tag]
about = "[Hush](art/hush_tag.svg)"
labels = ["hush_tag_label"]

[operands.hush_dst]
role = "output"
bits = [32]
kinds = ["hush_kind", "r", "either"]
notes = ["hush_note"]
labels = ["hush_operand_label"]
about = "[Hush](art/hush_operand.svg)"

[operands.hush_signal]
syntax = ["signal({value})"]
values_from = "signal"
values = { HUSH_VALUE = "Hush." }
about = "Hush."

[encodings.HUSH]
about = "[Hush](art/hush_encoding.svg)"

[modes.hush_mode]
about = "[Hush](art/hush_mode.svg)"
features = "+hush"

[layouts.hush_layout]
name = "Hush"
targets = ["hush3"]
fields = "HUSH 31:0"

[layouts.shared]
name = "Shared"
targets = ["toy1"]
fields = "REST 31:0"

[rules.hush_rule]
says = "[Hush](art/hush_rule.svg)"
sort = "excludes"
mnemonics = ["hush_op"]
conditions = ["hush_placed"]
passes = "hush_op hush0, signal(WAKE)"
fails = "hush_op hush0, signal(WAKE) hush_placed"

[rules.shared]
says = "It does not saturate."
sort = "excludes"
encodings = ["ALU", "HUSH"]
mnemonics = ["add", "hush_op"]
except = ["hush_alias"]
conditions = ["sat", "hush_placed"]
unless = ["hush_mode", "hush300"]
passes = "hush_op hush0, signal(WAKE)"
fails = "hush_op hush0, signal(WAKE) hush_placed"
example_target = "hush3"

[directives.hush_directive]
about = "[Hush](art/hush_directive.svg)"
targets = ["hush3"]

[categories.hush_category]
name = "Hush"

[categories.sums]

[terms.width]
toy1 = "narrow"
hush3 = "hush"

[instructions.hush_op]
summary = "Hush."
category = "hush_category"
about = "[Hush](art/hush_description.svg)"

[instructions.add]
summary = "Adds {width} numbers."
category = "sums"
related = ["hush_op", "mul"]
about = '''
See [the next](instruction:hush_op), [its *flag*](modifier:hush_mod) and [the new GPU][next].

[next]: target:hush3

```asm hush3
hush_op hush0, signal(WAKE)
```
'''

[porting.hush_porting]
to = "hush3"
mnemonics = ["mul"]
differs = true
instead = "[Hush](art/hush_porting.svg)"
"#;

const GUIDE: &str = "
See [below](#hush-section), [that](label:hush_Label) and [a chart](../art/chart.svg).

```asm toy2..hush3
mul r0, r1, r2
```

## Hush section {#hush_Label modifier=hush_placed}

![Hush](../art/hush_section.svg)

### Hush details

Hush.

## The end

Still here.
";

fn project() -> Project {
    let project = Project::toy();
    project
        .write("content/targets/hush3.toml", TARGET)
        .write("content/hush.toml", DEFINITIONS)
        .write("content/notes/hush_note.md", "[Hush](../art/hush_note.svg)")
        .write("content/art/hush.css", "a { background: url(hush_sheet.svg) }")
        .write("content/art/chart.svg", "<svg/>")
        .append("content/pages/guide.md", GUIDE)
        .append("redirects.toml", "'latest/*' = '*'\n'part.html' = 'guide.html#hush-details'\n")
        .replace("content/definitions.toml", "[kinds.tiny]", "[kinds.tiny]\nnot_on = ['hush300']")
        .replace("content/operands.toml", "add = 32 }", "add = 32 }, { when = 'hush_placed', add = 32 }")
        .replace("content/site.toml", "[\"_wide\"]", "['_wide', '_hushed']")
        .prepend("content/site.toml", "server_redirects = ['nginx', 'netlify']\ncompare = [['toy1', 'hush3']]\n");
    let files =
        "target exception kind value tag operand encoding mode rule directive description porting section note sheet";
    for name in files.split(' ') {
        project.write(&format!("content/art/hush_{name}.svg"), "<svg/>");
    }
    project
}

fn without_the_last() -> Project {
    let project = project();
    project.prepend("content/site.toml", "targets = ['toy1', 'toy2']\n");
    project
}

/// The files whose path or text has the mark, each with a piece of that.
fn traces(site: &Tree) -> Vec<String> {
    let trace = |(path, bytes): (&String, &Vec<u8>)| {
        let mut text = format!("{path} {}", String::from_utf8_lossy(bytes));
        if path.ends_with("objects.inv") {
            let body = bytes.splitn(5, |byte| *byte == b'\n').last().unwrap();
            flate2::read::ZlibDecoder::new(body).read_to_string(&mut text).unwrap();
        }
        let start = text.to_ascii_lowercase().find(MARK)?;
        Some(format!(
            "{path}: {}",
            &text[text.floor_char_boundary(start.saturating_sub(60))..text.ceil_char_boundary(start + 30)]
        ))
    };
    site.0.iter().filter_map(trace).collect()
}

fn build(project: &Project) -> Tree {
    project.run("build --base-url https://example.org/docs/").ok();
    project.tree("site")
}

#[test]
fn no_file_of_the_site_has_a_trace_of_an_unpublished_target() {
    let whole = traces(&build(&project())).join("\n");
    for path in
        ["objects.inv:", "search-index.js:", "api/toy1.json:", "_redirects:", "art/hush_sheet.svg:", "guide.html:"]
    {
        assert_has(&whole, path);
    }
    let site = build(&without_the_last());
    assert_eq!(traces(&site).join("\n"), "");
    assert!(site.has("art/chart.svg") && !site.has("directives.html"));
    for text in ["See below, that and a chart.", "mul r0, r1, r2", "Still here."] {
        assert_has(&site.html("guide.html").text, text);
    }
    for text in ["Adds narrow numbers.", "See the next, its flag and the new GPU.", "It does not saturate."] {
        assert_has(&site.html("instructions/add.html").text, text);
    }
}

#[test]
fn an_unpublished_parent_leaves_no_trace_either() {
    let project = project();
    let child = "name = 'toy4'\norder = 4\nextends = 'hush3'\nremove = ['hush*', 'mode hush_mode']\ngpus = { toy400 = [] }\n\
        [forms]\nALU = 'mul dst32, src0=src32, src1=src32'\n";
    project
        .write("content/targets/toy4.toml", child)
        .replace("content/hush.toml", "targets = [\"hush3\"]", "targets = ['hush3']\ndropped_by = ['toy4']")
        .replace("content/hush.toml", "hush3 = \"hush\"", "hush3 = 'hush'\ntoy4 = 'wide'")
        .replace("content/hush.toml", "\"hush_op hush0, signal(WAKE)\"", "'add hush0, r0, r1'")
        .replace("content/hush.toml", "\"hush_op hush0, signal(WAKE) hush_placed\"", "'add r0, r0, r1 sat'")
        .replace("content/hush.toml", "```asm hush3", "```asm hush300")
        .prepend("content/site.toml", "targets = ['toy4']\n");
    assert_eq!(traces(&build(&project)).join("\n"), "");
}

#[test]
fn show_names_only_pages_that_the_site_has() {
    let project = without_the_last();
    let site = project.build();
    let pages = |what: &str, target: &[&str]| {
        let run = crate::support::Run::of(project.command("show").arg(what).args(target));
        assert!(!run.stdout.is_empty(), "{what}: {}", run.stderr);
        run.stdout.lines().filter_map(|line| Some(line.split_once("page: ")?.1.to_owned())).collect_vec()
    };
    let words = "hush_op hush_alias hush_sum hush_mod hush_placed hush_kind hush_dst HUSH_VALUE hush_rule HUSH hush_mode .hush_directive";
    for word in words.split(' ') {
        assert_eq!(pages(word, &[]), [""; 0], "{word}");
    }
    for line in [
        "hush_op_hushed hush0, signal(WAKE)",
        "hush_op_hushed 1.5, signal(WAKE)",
        "hush_op_hushed r0, signal(WAKE) hush_placed",
    ] {
        assert_eq!(pages(line, &["--target", "hush3"]), [""; 0], "{line}");
    }
    for word in ["add", "dst32", "ALU", "sat", "r", "shared"] {
        let pages = pages(word, &[]);
        assert!(!pages.is_empty() && pages.iter().all(|page| site.has(page.split('#').next().unwrap())), "{pages:?}");
    }
}

#[test]
fn an_upgrade_of_the_base_names_only_pages_that_the_site_has() {
    let (base, project) = (project(), Project::empty());
    project.write_all("../old", &base.tree("")).write_all("../new", &base.tree(""));
    project
        .replace("../new/content/hush.toml", "[Hush]", "Now [Hush]")
        .replace("../new/content/hush.toml", "summary = \"Hush.\"", "summary = 'Now hush.'")
        .replace("../new/content/targets/hush3.toml", "![Hush]", "Now ![Hush]")
        .replace("../new/content/operands.toml", "Receives the result.", "Gets the result.")
        .write("content/site.toml", "format = 1\nbase = '../new'\ntargets = ['toy1', 'toy2']\n");
    let (site, changes) = (project.build(), project.run("diff --old-base ../old --format json").ok().json());
    let pages = changes["reworded"].as_array().unwrap().iter().map(|page| page.as_str().unwrap()).collect_vec();
    assert!(pages.contains(&"isa/toy2_dst_aaaaaa.html") && pages.iter().all(|page| site.has(page)), "{pages:?}");
    assert!(!pages.contains(&"definitions.html") && !pages.contains(&"index.html"), "{pages:?}");
}

#[test]
fn a_part_of_the_built_in_reference_keeps_its_examples_and_links() {
    let project = Project::empty();
    project.run("init . --base amdgpu --target gfx900").ok();
    let site = project.build();
    let forms = &serde_json::from_str::<serde_json::Value>(site.text("api/gfx900.json")).unwrap()["forms"];
    assert!(forms.as_array().unwrap().iter().all(|form| form["example"].is_object()));
    assert!(site.text("search-index.js").contains("\"glc\"") && !site.text("search-index.js").contains("\"dpp8"));
}

#[test]
fn a_case_that_always_holds_does_not_name_an_unpublished_kind() {
    let project = without_the_last();
    project.replace("content/operands.toml", "{ when = \"pair\", add", "{ when = 'addr!=hush_kind', add");
    assert_eq!(traces(&build(&project)), [] as [&str; 0]);
}
