//! Writes content as a person would lay it out.

use crate::project::load::format::{Table, TargetFile, Text};
use crate::text::order::Order;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;
use std::fmt::Write;
use toml_edit::{Item, TableLike, Value};

/// Forms of one encoding whose mnemonics have one of these words share a list of modifiers.
const FAMILIES: [&str; 5] = ["atomic", "load", "store", "sample", "gather"];
const MOST_LINE_WIDTH: usize = 100;

/// A form, in the words of its line.
#[derive(Debug, Clone, PartialEq)]
pub struct FormLine {
    pub encoding: String,
    pub mnemonic: String,
    pub operands: Vec<String>,
    pub modifiers: Vec<String>,
    pub comment: Option<String>,
}

/// `name=key:tag`, with the name left out where it is the definition's own.
pub fn slot_word<'a>(name: &str, defined_name: &str, key: &'a str, tags: impl IntoIterator<Item = &'a str>) -> String {
    let word = [key].into_iter().chain(tags).join(":");
    if name == defined_name { word } else { format!("{name}={word}") }
}

/// TOML without the fields that have their defaults. Tables get headers down to `header_depth`.
pub fn to_toml(value: &impl Serialize, header_depth: usize) -> String {
    let mut document = toml_edit::ser::to_document(value).expect("content has only what TOML can hold");
    lay_out(document.as_table_mut(), header_depth, true);
    document.to_string().trim_start().to_owned()
}

fn is_default(item: &Item) -> bool {
    item.as_str() == Some("")
        || item.as_bool() == Some(false)
        || item.as_array().is_some_and(|array| array.is_empty())
        || item.as_table_like().is_some_and(|table| table.is_empty())
}

/// Tables of fields and tables of names take turns, and only a field has a default.
fn lay_out(table: &mut dyn TableLike, header_depth: usize, has_fields: bool) {
    let defaults =
        table.iter().filter(|(_, item)| has_fields && is_default(item)).map(|(key, _)| key.to_owned()).collect_vec();
    for key in defaults {
        table.remove(&key);
    }
    for (key, item) in table.iter_mut() {
        if let Some(array) = item.as_array_mut() {
            for inner in array.iter_mut().filter_map(Value::as_inline_table_mut) {
                lay_out(inner, 0, true);
            }
            if array.len() > 1 && array.to_string().len() > MOST_LINE_WIDTH && key != "kinds" && key != "bits" {
                array.iter_mut().for_each(|value| value.decor_mut().set_prefix("\n    "));
                array.set_trailing("\n");
                array.set_trailing_comma(true);
            }
        }
        if item.is_inline_table() && (header_depth > 0 || key == "values") {
            let mut section = std::mem::take(item).into_table().unwrap_or_default();
            section.set_implicit(has_fields);
            *item = Item::Table(section);
        }
        if let Some(inner) = item.as_table_like_mut() {
            lay_out(inner, header_depth.saturating_sub(1), !has_fields);
        }
    }
}

/// A target's file. `head` has everything but its forms and modifier lists.
pub fn target_file(head: &TargetFile, forms: &[FormLine]) -> String {
    let mut forms = forms.to_vec();
    forms.order_by(|a, b| (&a.encoding, &a.mnemonic).cmp(&(&b.encoding, &b.mnemonic)));
    let modifier_lists = share_modifiers(&mut forms);
    let mut text = to_toml(&TargetFile { modifier_lists, ..head.clone() }, 1);
    text += "\n[forms]";
    for block in forms.chunk_by(|a, b| a.encoding == b.encoding) {
        let widest = |width: fn(&FormLine) -> usize| block.iter().map(width).max().unwrap_or(0);
        let mnemonic_width = widest(|form| form.mnemonic.len());
        let _ = writeln!(text, "\n{} = '''", toml_edit::Key::new(&block[0].encoding));
        for form in block {
            let modifiers =
                if form.modifiers.is_empty() { String::new() } else { format!(" | {}", form.modifiers.join(" ")) };
            let line = format!("{:mnemonic_width$}  {}{modifiers}", form.mnemonic, form.operands.join(", "));
            let comment = form.comment.as_ref().map(|comment| format!("  # {comment}")).unwrap_or_default();
            let _ = writeln!(text, "{}{comment}", line.trim_end());
        }
        text += "'''\n";
    }
    text
}

/// Moves what a family of forms has in common into a list, so that one edit reaches them all.
fn share_modifiers(forms: &mut [FormLine]) -> Table<Text> {
    let mut families: IndexMap<String, Vec<&mut FormLine>> = IndexMap::new();
    for form in forms.iter_mut().filter(|form| !form.modifiers.is_empty()) {
        let control = form.modifiers.iter().find(|modifier| modifier.starts_with("dpp") && *modifier != "dpp_op_sel");
        let family = match (control, FAMILIES.iter().find(|word| form.mnemonic.contains(**word))) {
            (Some(control), _) => control.split('_').next().unwrap_or(control).to_owned(),
            (None, Some(word)) => format!("{}_{word}", form.encoding.to_lowercase().replace(' ', "_")),
            (None, None) => continue,
        };
        families.entry(family).or_default().push(form);
    }
    let mut lists = Table::new();
    for (name, mut members) in families.into_iter().filter(|(_, members)| members.len() > 2) {
        let find = |form: &FormLine, run: &[String]| form.modifiers.windows(run.len()).position(|window| window == run);
        let distinct = members.iter().map(|form| &form.modifiers).unique().take(MOST_LINE_WIDTH);
        let runs = distinct
            .flat_map(|modifiers| (2..=modifiers.len().min(20)).flat_map(|length| modifiers.windows(length)))
            .unique();
        // One form in twenty may stand apart, as `buffer_store_lds_dword` does.
        let shared =
            runs.filter(|run| members.iter().filter(|form| find(form, run).is_none()).count() * 20 <= members.len());
        let Some(run) = shared.min_by_key(|run| std::cmp::Reverse(run.len())).map(<[String]>::to_vec) else { continue };
        for form in &mut members {
            if let Some(start) = find(form, &run) {
                form.modifiers.splice(start..start + run.len(), [format!("@{name}")]);
            }
        }
        lists.insert(name.into(), run.join(" ").into());
    }
    lists
}
