//! The JSON for tools: what `show` prints, implicit registers as data, and the schemas that the site publishes.

use crate::reference::{SITE, target_json};
use crate::support::{Project, Run, assert_has};
use rayon::prelude::*;
use serde_json::{Value, json};

struct Schema(boon::Schemas, boon::SchemaIndex);

impl Schema {
    fn published(name: &str) -> Self {
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        let schema = SITE.text(&format!("api/schema/{name}.json")).parse().unwrap();
        compiler.add_resource("urn:schema", schema).unwrap();
        let index = compiler.compile("urn:schema", &mut schemas).unwrap();
        Self(schemas, index)
    }

    fn check(&self, document: &Value) -> Result<(), String> {
        self.0.validate(document, self.1).map_err(|error| format!("{error:#}").chars().take(2000).collect())
    }
}

fn show(what: &str, options: &str) -> Run {
    Run::of(Project::empty().command(&format!("show --format json {options}")).arg(what))
}

fn valid(run: Run) -> Value {
    Schema::published("show").check(&run.json()).unwrap();
    run.json()
}

#[test]
fn the_index_and_every_target_fit_their_schemas() {
    let index = target_json("index");
    Schema::published("index").check(&index).unwrap();
    let (schema, targets) = (Schema::published("target"), index["targets"].as_array().unwrap());
    assert!(targets.len() >= 19);
    targets.par_iter().for_each(|target| schema.check(&target_json(target["name"].as_str().unwrap())).unwrap());
}

#[test]
fn the_schema_refuses_a_wrong_type_and_a_missing_key() {
    let (schema, mut target) = (Schema::published("target"), target_json("gfx6"));
    target["forms"].as_array_mut().unwrap().truncate(1);
    schema.check(&target).unwrap();
    for path in
        ["/forms/0/operands", "/kinds/v/single", "/modifiers/glc/also", "/instructions/s_add_u32/implicit_writes/0"]
    {
        let mut faulty = target.clone();
        *faulty.pointer_mut(path).unwrap() = json!(1);
        assert!(schema.check(&faulty).is_err(), "{path}");
    }
    target["forms"][0].as_object_mut().unwrap().remove("mnemonic");
    assert!(schema.check(&target).is_err());
}

#[test]
fn an_instruction_has_the_entry_of_each_target_that_has_it() {
    let shown = valid(show("ds_load_b128", "").ok());
    assert_eq!(json!([shown["schema"], shown["name"], shown["targets"]["gfx6"]]), json!([1, "ds_load_b128", null]));
    let (on_target, target) = (&shown["targets"]["gfx942"], target_json("gfx942"));
    assert_eq!(json!([on_target["name"], on_target["assembles"]]), json!(["ds_read_b128", false]));
    for (key, value) in target["instructions"]["ds_read_b128"].as_object().unwrap() {
        assert_eq!(on_target[key], *value, "{key}");
    }
    assert_eq!(on_target["forms"][0], *crate::support::form(&target, "ds_read_b128"));

    let absent = valid(show("v_mad_f32", "--target gfx942").fails());
    assert_eq!(absent["targets"], json!({}));
    assert_eq!(absent["porting"][0]["to"], "gfx942");
}

#[test]
fn wait_states_are_data_in_a_target_and_in_an_answer() {
    let keyed =
        |rows: &Value, key: &str| rows.as_array().unwrap().iter().find(|row| row["key"] == key).expect(key).clone();
    let target = target_json("gfx950");
    let row = keyed(&target["wait_states"], "xdl_valu");
    assert_eq!(row["first"], json!({ "class": "xdl", "action": "writes" }));
    assert_eq!(row["count_by_passes"], json!({ "2": 5, "4": 8, "8": 12, "16": 20 }));
    assert_eq!(target["instructions"]["v_mfma_f32_16x16x128_f8f6f4"]["passes"], json!([4, 8]));
    let has = |mnemonic, key: &str, class: &str| {
        crate::support::form(&target, mnemonic)[key].as_array().unwrap().contains(&json!(class))
    };
    assert!(has("v_mfma_f32_32x32x8_f16", "classes", "xdl") && !has("v_mfma_f64_16x16x4_f64", "classes", "xdl"));
    assert!(has("v_add_f16_sdwa", "line_classes", "partial_result"));
    for form in target["forms"].as_array().unwrap() {
        let mut keys = ["classes", "line_classes"].into_iter().filter_map(|key| form[key].as_array()).flatten();
        assert!(keys.all(|key| target["classes"][key.as_str().unwrap()].is_object()), "{form}");
    }

    let table = valid(show("hazard", "--target gfx950").ok());
    assert_eq!(
        table["targets"],
        json!({ "gfx950": { "wait_states": target["wait_states"], "classes": target["classes"] } })
    );
    let shown = valid(show("v_mfma_f32_32x32x8_f16", "").ok());
    for (name, count) in [("gfx90a", 19), ("gfx942", 11), ("gfx950", 12)] {
        let row = keyed(&shown["targets"][name]["wait_states"], "xdl_valu");
        assert_eq!(json!([row["is_first"], row["count"]]), json!([true, count]), "{name}");
    }
}

#[test]
fn a_line_has_a_verdict_for_each_target() {
    let shown = valid(show("v_fma_f32 v0, -s0, s1, v2 clamp", "").ok());
    let targets = &shown["lines"][0]["targets"];
    assert_eq!(json!([targets["gfx9"]["status"], targets["gfx9"]["rule"]]), json!(["invalid", "constant_bus_one"]));
    let form = &targets["gfx11"]["forms"][0];
    assert_eq!(json!([form["operands"][0]["access"], form["operands"][1]["kind"]]), json!(["written", "s"]));
    assert_eq!(json!([form["operands"][1]["wraps"], form["modifiers"][0]["modifier"]]), json!([["neg"], "clamp"]));
    valid(show("v_fma_f32 v0, s0, s1, v2", "--target gfx9").fails());
}

#[test]
fn a_pattern_lists_its_instructions_and_aliases() {
    let shown = valid(show("ds_read_b3?", "--target gfx12").ok());
    assert_eq!(shown["instructions"]["ds_read_b32"]["gfx12"]["name"], "ds_load_b32");
}

#[test]
fn any_other_word_has_the_entries_of_its_definitions() {
    let target = target_json("gfx11");
    let words = [("glc", "modifier"), ("vcc_lo", "kind"), ("vmcnt", "operand"), ("one_literal", "rule")];
    let more = [("VOP3", "encoding"), ("wave64", "mode"), (".amdhsa_next_free_vgpr", "directive")];
    words.par_iter().chain(&more).for_each(|(word, sort)| {
        let shown = valid(show(word, "--target gfx11").ok());
        let found = shown["definitions"].as_array().unwrap().iter().find(|found| found["sort"] == *sort).expect(word);
        assert_eq!(found["targets"], json!({ "gfx11": target[format!("{sort}s")][found["key"].as_str().unwrap()] }));
    });
    let elsewhere = valid(show("__syncthreads", "--target gfx11").ok());
    assert_eq!(elsewhere["counterparts"][0]["instructions"]["s_barrier"], json!(["gfx11"]));
    assert_eq!(valid(show("sc0", "--target gfx11").fails())["definitions"], json!([]));
}

#[test]
fn a_target_has_its_porting_notes_and_the_other_spellings_of_modifiers() {
    let target = target_json("gfx12");
    let notes = target["porting"].as_array().unwrap();
    assert!(notes.iter().all(|note| note["from"] == "gfx12" || note["to"] == "gfx12"));
    let barrier = notes.iter().find(|note| note["before"] == json!(["s_barrier"])).unwrap();
    assert_eq!(barrier["after"], json!(["s_barrier_signal -1", "s_barrier_wait -1"]));
    assert_eq!(target_json("gfx950")["modifiers"]["mfma_scale_op_sel"]["also"][0], "op_sel:[{0..1}]");
}

#[test]
fn implicit_registers_and_counters_are_data() {
    let [old, new] = ["gfx9", "gfx12"].map(|name| target_json(name)["instructions"].take());
    assert_eq!(old["ds_read_b32"]["reads"], json!(["m0, only with gds: the base and size"]));
    assert_eq!(old["ds_read_b32"]["implicit_reads"], json!([{ "name": "m0", "with": "gds" }]));
    assert_eq!(old["s_and_saveexec_b64"]["implicit_writes"], json!([{ "name": "exec" }, { "name": "scc" }]));
    assert_eq!(old["s_setvskip"]["implicit_writes"], json!([{ "name": "HW_REG_MODE" }]));
    assert_eq!(new["s_round_mode"]["implicit_writes"], json!([{ "name": "HW_REG_WAVE_MODE" }]));
    assert_eq!(
        new["flat_atomic_add_u32"]["counters"],
        json!([{ "name": "loadcnt", "with": "th:*RETURN" }, { "name": "storecnt", "without": "th:*RETURN" }, { "name": "dscnt" }])
    );
}

#[test]
fn a_mark_must_name_what_the_target_has() {
    for (field, message) in [
        ("reads = [\"[[q7]]\"]", "toy1 has no register `q7`"),
        ("counter = \"[[r1]]\"", "toy1 has no counter `r1`"),
        ("writes = [\"[[r1 with sot]]\"]", "`sot` is no modifier"),
        ("writes = [\"[[r1 if sat]]\"]", "is not `[[NAME]]`"),
        ("writes = [\"[[r1\"]", "is not closed"),
    ] {
        let project = Project::toy();
        project.write("content/does.toml", format!("[instructions.add]\nsummary = \"Adds.\"\n{field}\n"));
        let refusal = project.run("show add").fails().stderr;
        assert_has(&refusal, message);
        assert_has(&refusal, "does.toml:3");
    }
}
