//! Copies the reference without some targets, and without the definitions that only those use.

use super::{Case, export, items, text};
use itertools::Itertools;
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use toml::Table;
use walkdir::WalkDir;

const SORTS: [&str; 3] = ["operands", "modifiers", "tags"];
/// These name targets or definitions that may be gone.
const LEFT_OUT: [&str; 12] = [
    "instructions",
    "other_names",
    "pages",
    "notes",
    "layouts",
    "rules",
    "porting",
    "directives",
    "wait_states",
    "lane_maps",
    "builtins",
    "resources",
];

pub fn copy_without(real: &Path, copy: &Path, case: &Case) {
    let mut files = toml_files(&real.join("content"));
    let path = |name: &str| format!("targets/{name}.toml");
    let names = files.keys().filter_map(|path| path.strip_prefix("targets/")?.strip_suffix(".toml"));
    let targets: BTreeMap<String, Value> = names.map(|name| (name.to_owned(), export(real, name))).collect();
    let is_gone = |name: &str| {
        let mut ancestors = std::iter::successors(Some(name), |name| targets[*name]["extends"].as_str());
        name == case.name || ancestors.any(|ancestor| case.without.contains(&ancestor))
    };
    let (gone, kept): (Vec<&str>, Vec<&str>) = targets.keys().map(String::as_str).partition(|name| is_gone(name));
    let used = |names: &[&str], sort: &str| -> BTreeSet<String> {
        names.iter().flat_map(|name| targets[*name][sort].as_object().unwrap().keys()).cloned().collect()
    };
    // A line may name a definition that shares its page, and so its key in the JSON, with another.
    let lines = kept.iter().map(|name| files[&path(name)].to_string()).join("\n");
    let named =
        lines.split(|character: char| !character.is_alphanumeric() && character != '_').map(str::to_owned).collect();
    let needed = [&used(&kept, "operands") | &named, used(&kept, "modifiers"), used(&kept, "tags")];
    let gone_modifiers = &used(&gone, "modifiers") - &needed[1];
    for name in kept.iter().filter(|name| targets[**name]["extends"].as_str().is_some_and(is_gone)) {
        let parent = &files[&path(text(&targets[*name]["extends"]))];
        files.insert(path(name), standing_alone(&targets[*name], &files[&path(name)], parent));
    }
    let link = Regex::new(r"\]\(\w+:[^)]*\)").unwrap();
    for (name, mut table) in files.into_iter().filter(|(name, _)| !gone.iter().any(|target| path(target) == *name)) {
        for (sort, keys) in SORTS.iter().zip(&needed) {
            table
                .get_mut(*sort)
                .and_then(toml::Value::as_table_mut)
                .into_iter()
                .for_each(|definitions| definitions.retain(|key, _| keys.contains(key)));
        }
        forget(&mut table, &gone.iter().copied().chain(gone_modifiers.iter().map(String::as_str)).collect_vec());
        let path = copy.join("content").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, link.replace_all(&table.to_string(), "]").as_bytes()).unwrap();
    }
}

fn toml_files(content: &Path) -> BTreeMap<String, Table> {
    let names = WalkDir::new(content)
        .into_iter()
        .map(|entry| entry.unwrap().relative_path().to_str().unwrap().replace('\\', "/"));
    let names = names.filter(|name| name.ends_with(".toml") && !LEFT_OUT.iter().any(|folder| name.starts_with(folder)));
    names.map(|name| (name.clone(), fs::read_to_string(content.join(name)).unwrap().parse().unwrap())).collect()
}

/// Takes out prose, and each mention of these targets and modifiers.
fn forget(table: &mut Table, gone: &[&str]) {
    let is_gone = |value: &toml::Value| value.as_str().is_some_and(|name| gone.contains(&name));
    table.retain(|key, value| {
        !(["about", "footer", "notes", "compare", "renamed", "generics"].contains(&key)
            || key == "predecessor" && is_gone(value))
    });
    for (key, value) in table.iter_mut() {
        match value {
            toml::Value::Array(names) if ["targets", "dropped_by", "depends_on"].contains(&key.as_str()) => {
                names.retain(|name| !is_gone(name))
            }
            toml::Value::Table(inner) => forget(inner, gone),
            _ => {}
        }
    }
}

/// A target's file that states everything, for one whose parent is removed.
fn standing_alone(target: &Value, child: &Table, parent: &Table) -> Table {
    let line = |form: &Value| {
        let operand = |slot: &Value| {
            let tags = items(&slot["tags"]).zip(items(&slot["tag_keys"]));
            let tags =
                tags.map(|(shown, key)| format!(":{}", text(if text(key).starts_with("type") { shown } else { key })));
            format!("{}={}{}", text(&slot["name"]), text(&slot["operand"]), tags.format(""))
        };
        let modifiers = items(&form["modifiers"]).zip(items(&form["modifier_keys"]));
        let modifiers = modifiers
            .map(|(name, key)| [text(key), if items(&form["required"]).contains(name) { "!" } else { "" }].concat());
        format!(
            "{} {} | {}\n",
            text(&form["mnemonic"]),
            items(&form["operands"]).map(operand).join(", "),
            modifiers.format(" ")
        )
    };
    let forms = items(&target["forms"]).into_grouping_map_by(|form| text(&form["encoding"]));
    let mut exceptions = target["exceptions"].clone();
    exceptions
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|exception| exception.as_object_mut().unwrap().retain(|_, field| !field.is_null()));
    let lists = [parent, child].into_iter().filter_map(|file| file.get("modifier_lists")?.as_table()).flatten();
    let file = serde_json::json!({
        "name": child["name"], "order": child["order"], "gpus": child["gpus"], "aliases": target["aliases"], "exceptions": exceptions,
        "modifier_lists": lists.collect::<BTreeMap<_, _>>(),
        "forms": forms.fold(String::new(), |block, _, form| block + &line(form)),
    });
    Table::try_from(file).unwrap()
}
