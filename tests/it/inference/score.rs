//! Compares an inferred target with the real one, by their JSON.

use super::{items, text};
use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::LazyLock;

#[derive(Debug)]
pub struct Share {
    pub all: usize,
    pub wrong: Vec<String>,
}

#[derive(Debug)]
pub struct Score {
    pub mnemonics: Share,
    pub false_mnemonics: Vec<String>,
    pub aliases: Share,
    pub exact: Share,
    pub untyped: Share,
    /// Mnemonics with a form that is wrong, type tags aside, and that the list of what to finish does not point to.
    pub unlisted: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Exact,
    WithoutTypes,
    WithoutValues,
}

impl Share {
    pub fn percent(&self) -> f64 {
        100.0 * (self.all - self.wrong.len()) as f64 / self.all as f64
    }
}

impl Score {
    pub fn new(real: &Value, inferred: &Value, report: &str) -> Self {
        let [wanted, found] =
            [real, inferred].map(|target| items(&target["forms"]).map(instruction).collect::<BTreeSet<_>>());
        let aliases = real["aliases"].as_object().unwrap();
        let wrong_aliases =
            aliases.iter().filter(|(name, of)| inferred["aliases"][name] != **of).map(|(name, _)| name.clone());
        let forms = |detail| Share {
            all: items(&real["forms"]).count(),
            wrong: unmatched(real, inferred, detail).map(|form| text(&form["mnemonic"]).to_owned()).collect(),
        };
        let listed = report.split(|character: char| !character.is_alphanumeric() && character != '_').collect();
        let wrong =
            unmatched(real, inferred, Detail::WithoutTypes).chain(unmatched(inferred, real, Detail::WithoutTypes));
        let unlisted = wrong.filter(|form| !is_listed(real, inferred, &listed, form));
        Self {
            mnemonics: Share { all: wanted.len(), wrong: wanted.difference(&found).cloned().collect() },
            false_mnemonics: found.difference(&wanted).cloned().collect(),
            aliases: Share { all: aliases.len(), wrong: wrong_aliases.collect() },
            exact: forms(Detail::Exact),
            untyped: forms(Detail::WithoutTypes),
            unlisted: unlisted.map(|form| text(&form["mnemonic"]).to_owned()).collect(),
        }
    }
}

fn instruction(form: &Value) -> String {
    let suffixes = ["_dpp", "_sdwa", "_e32", "_e64"].iter();
    suffixes.fold(text(&form["mnemonic"]), |name, suffix| name.trim_end_matches(suffix)).to_owned()
}

/// What a form says, without keys and names. No probe shows `inout`.
fn facts(target: &Value, form: &Value, detail: Detail) -> String {
    static HEX: LazyLock<Regex> = LazyLock::new(|| Regex::new("0x([0-9a-fA-F]+)").unwrap());
    let sorted = |list: &Value| items(list).map(text).sorted().join(",");
    let operands = items(&form["operands"]).map(|slot| {
        let operand = &target["operands"][text(&slot["operand"])];
        let tags = items(&slot["tags"]).zip(items(&slot["tag_keys"]));
        let tags =
            tags.filter(|(tag, key)| *tag != "inout" && (detail == Detail::Exact || !text(key).starts_with("type")));
        let table = (detail != Detail::WithoutValues).then(|| (&operand["syntax"], sorted(&operand["values"])));
        let fields = ["bits", "range", "cases", "role", "align"].map(|field| &operand[field]);
        json!([fields, sorted(&operand["kinds"]), tags.map(|(tag, _)| text(tag)).sorted().collect_vec(), table])
    });
    let modifiers = items(&form["modifier_keys"]).map(|key| {
        let modifier = &target["modifiers"][text(key)];
        let all = format!("{} {}", modifier["syntax"], sorted(&modifier["values"]));
        let all = HEX.replace_all(&all, |hex: &Captures| u64::from_str_radix(&hex[1], 16).unwrap().to_string());
        let spelling = if detail == Detail::WithoutValues {
            text(&modifier["syntax"][0]).split(':').next().unwrap()
        } else {
            &all
        };
        (spelling.to_owned(), items(&form["required"]).contains(&modifier["name"]))
    });
    json!([form["mnemonic"], operands.collect_vec(), modifiers.sorted().collect_vec()]).to_string()
}

/// The forms of one target that another lacks, or has otherwise.
fn unmatched<'a>(target: &'a Value, other: &Value, detail: Detail) -> impl Iterator<Item = &'a Value> {
    let known: BTreeSet<String> = items(&other["forms"]).map(|form| facts(other, form, detail)).collect();
    items(&target["forms"]).filter(move |form| !known.contains(&facts(target, form, detail)))
}

/// Whether the list of what to finish names the form, or the new table or modifier in which it differs.
fn is_listed(real: &Value, inferred: &Value, listed: &BTreeSet<&str>, form: &Value) -> bool {
    let namesakes = |target: &'_ Value| {
        items(&target["forms"]).filter(|namesake| namesake["mnemonic"] == form["mnemonic"]).cloned().collect_vec()
    };
    let names_definition = |namesake: &Value| {
        let operands = items(&namesake["operands"]).map(|slot| &slot["operand"]);
        let tables = operands.filter(|key| items(&inferred["operands"][text(key)]["values"]).next().is_some());
        items(&namesake["modifier_keys"]).chain(tables).any(|key| listed.contains(text(key)))
    };
    let roughly = |target| {
        namesakes(target).iter().map(|namesake| facts(target, namesake, Detail::WithoutValues)).sorted().collect_vec()
    };
    let is_named = listed.contains(text(&form["mnemonic"])) || listed.contains(instruction(form).as_str());
    let differs_in_listed_values =
        || namesakes(inferred).iter().any(names_definition) && roughly(real) == roughly(inferred);
    is_named || differs_in_listed_values()
}
