//! Whatever else a word names: modifiers, kinds, operands, named values, rules, encodings and modes.

use super::{place_among, write_note, write_page, write_values};
use crate::model::{
    Link, Operand, OtherNames, PageName, Pattern, PortingId, Prose, Reference, Spelling, Subject, Syntax, TargetId,
    keyword,
};
use crate::site::plan;
use crate::site::render::api::show::Definition;
use crate::text::order::Ordered;
use crate::text::prose::summary;
use crate::text::style::{BAD, FAINT, GOOD, STRONG};
use indexmap::IndexMap;
use itertools::Itertools;
use std::fmt::Write;

/// More operands of one name than this get a line each, and not a paragraph.
const MOST_IN_FULL: usize = 8;

struct Search<'a> {
    reference: &'a Reference,
    targets: &'a [TargetId],
    typed: &'a str,
    out: String,
    definitions: Vec<(Definition, Vec<TargetId>)>,
    notes: Vec<PortingId>,
}

pub struct Found<'a> {
    /// Empty if the word names nothing on the targets.
    pub text: String,
    /// What the text is about, each with the targets that have it.
    pub definitions: Vec<(Definition, Vec<TargetId>)>,
    pub notes: Vec<PortingId>,
    pub counterparts: Vec<&'a OtherNames>,
}

pub fn find<'a>(reference: &'a Reference, only: Option<TargetId>, gpu: Option<&str>, typed: &str) -> Found<'a> {
    let targets = &only.map_or_else(|| reference.target_ids().collect(), |id| vec![id]);
    let (counterparts, other_names): (_, Vec<_>) =
        super::other_names::find(reference, targets, typed).into_iter().unzip();
    let (hardware, in_hardware): (Vec<_>, Vec<_>) =
        super::hardware::find(reference, targets, gpu, typed).into_iter().unzip();
    // `offset:4` and `vmcnt(0)` go by their first word.
    let typed = typed.split([':', '(']).next().unwrap_or(typed);
    let mut search =
        Search { reference, targets, typed, out: String::new(), definitions: Vec::new(), notes: Vec::new() };
    search.modifiers();
    search.kinds();
    search.operands();
    search.others();
    search.directive();
    search.notes(only);
    search.definitions.extend(in_hardware);
    let text = [search.out].into_iter().chain(hardware).chain(other_names).filter(|text| !text.is_empty()).join("\n");
    Found { text, definitions: search.definitions, notes: search.notes, counterparts }
}

/// Every word that [`find`] knows, to guess from.
pub fn words(reference: &Reference) -> impl Iterator<Item = &str> {
    let modifiers = reference.modifiers.iter().map(|modifier| (&modifier.name, &modifier.syntax));
    let syntaxes = modifiers.chain(reference.operands.iter().map(|operand| (&operand.page.name, &operand.syntax)));
    let named = syntaxes.flat_map(|(name, syntax)| {
        first_words(syntax).chain(syntax.values.iter().map(|(value, _)| value.as_str())).chain([name.as_str()])
    });
    let other_names = reference.other_names.iter().flat_map(|group| &group.names).map(String::as_str);
    named.chain(reference.kinds.iter().map(|kind| kind.name.as_str())).chain(other_names)
}

fn first_words(syntax: &Syntax) -> impl Iterator<Item = &str> {
    syntax.patterns.iter().filter_map(|pattern| pattern.text.split([':', '(', '{']).next())
}

impl Search<'_> {
    fn is(&self, word: &str) -> bool {
        !word.is_empty() && word.eq_ignore_ascii_case(self.typed)
    }

    fn on(&self, has: impl Fn(TargetId) -> bool) -> Vec<TargetId> {
        self.targets.iter().copied().filter(|&id| has(id)).collect()
    }

    fn heading(&mut self, name: &str, sort: &str, targets: &[TargetId], about: &Prose) {
        let gap = if self.out.is_empty() { "" } else { "\n" };
        let _ = writeln!(self.out, "{gap}{STRONG}{name}{STRONG:#}  {sort} on {}", self.reference.target_names(targets));
        self.line(&summary(&about.text));
    }

    fn newest_published(&self, targets: &[TargetId]) -> Option<TargetId> {
        targets.iter().copied().rfind(|&id| id.is_published(self.reference))
    }

    fn page(&mut self, path: Option<String>) {
        if let Some(path) = path {
            write_page(&mut self.out, "  ", (&path, String::new()));
        }
    }

    fn page_of(&mut self, link: Link, place: plan::Place) {
        if link.is_published(self.reference) {
            write_page(&mut self.out, "  ", place);
        }
    }

    fn line(&mut self, text: &str) {
        if !text.is_empty() {
            let _ = writeln!(self.out, "  {text}");
        }
    }

    fn code(&mut self, text: &str) {
        self.line(&format!("{GOOD}{text}{GOOD:#}"));
    }

    /// The whole of a syntax, or else the named values that the word is. False if it is neither.
    fn syntax(&mut self, [name, key, sort]: [&str; 3], syntax: &Syntax, about: &Prose, targets: &[TargetId]) -> bool {
        let values =
            syntax.values.iter().filter(|(value, _)| value.split(',').any(|word| self.is(word.trim()))).collect_vec();
        if targets.is_empty() {
            false
        } else if self.is(name) || self.is(key) || first_words(syntax).any(|word| self.is(word)) {
            self.heading(name, sort, targets, about);
            syntax.patterns.iter().for_each(|pattern| self.code(&syntax.brief(pattern)));
            write_values(&mut self.out, "    ", syntax);
            true
        } else {
            for (value, meaning) in &values {
                self.heading(value, &format!("value of the {sort} {name}"), targets, meaning);
                let uses = syntax.patterns.iter().filter(|pattern| pattern.has_values());
                uses.for_each(|pattern| self.code(&pattern.text.replace("{value}", value)));
            }
            !values.is_empty()
        }
    }

    fn modifiers(&mut self) {
        let reference = self.reference;
        for id in reference.modifier_ids() {
            let (modifier, targets) = (&reference[id], self.on(|target| reference[target].modifiers.contains(&id)));
            if self.syntax([&modifier.name, &modifier.key, "modifier"], &modifier.syntax, &modifier.about, &targets) {
                self.page_of(Link::Modifier(id), plan::modifier_place(reference, id));
                self.definitions.push((Definition::Modifier(id), targets));
            }
        }
    }

    fn kinds(&mut self) {
        let reference = self.reference;
        for id in reference.kind_ids() {
            let (kind, targets) = (&reference[id], self.on(|target| reference[target].kinds.contains(&id)));
            let spellings = |&target: &TargetId| reference[target].spellings_of(reference, id);
            let is_spelt = !matches!(kind.spelling, Spelling::Group(_))
                && targets.iter().flat_map(spellings).any(|word| self.is(&word));
            if !targets.is_empty() && (self.is(&kind.name) || self.is(&kind.key) || is_spelt) {
                self.heading(&kind.name, "kind of operand", &targets, &kind.about);
                for (text, group) in &targets.iter().copied().chunk_by(|target| spellings(target).join(", ")) {
                    let place = place_among(reference, &group.collect_vec(), &targets);
                    self.line(&format!("{GOOD}{text}{GOOD:#}{place}"));
                }
                let lacking = targets.iter().flat_map(|&target| kind.lacking_gpus(&reference[target])).join(", ");
                if !lacking.is_empty() {
                    self.line(&format!("Not on {lacking}."));
                }
                self.page_of(Link::Kind(id), plan::kind_place(reference, id));
                self.definitions.push((Definition::Kind(id), targets));
            }
        }
    }

    fn operands(&mut self) {
        let reference = self.reference;
        let users = |id| self.on(|target| reference[target].subjects.contains(&Subject::Operand(id)));
        let used = reference.operand_ids().map(|id| (id, users(id))).filter(|(_, targets)| !targets.is_empty());
        let used = used.ordered_by_key(|(_, targets)| targets[0]).collect_vec();
        let is_long = used.iter().filter(|(id, _)| self.is(&reference[*id].page.name)).count() > MOST_IN_FULL;
        for (id, targets) in used {
            let (operand, PageName { name, key, .. }) = (&reference[id], &reference[id].page);
            let newest = self.newest_published(&targets);
            let path = newest.map(|newest| plan::subject_path(reference, newest, Subject::Operand(id)));
            if is_long && self.is(name) {
                let place = if targets == self.targets {
                    String::new()
                } else {
                    format!(" on {}", reference.target_runs(&targets))
                };
                let path = path.map(|path| format!("  {FAINT}{path}{FAINT:#}")).unwrap_or_default();
                let _ = writeln!(self.out, "{STRONG}{name}{STRONG:#}{place}  {}{path}", operand.text(reference));
                self.line(&summary(&operand.about.text));
            } else if let Some(pattern) = self.other_spelling(operand) {
                let sort = format!("another spelling in the operand {name}");
                self.heading(self.typed, &sort, &targets, &Prose::default());
                self.code(&pattern.text);
                self.page(path);
            } else if self.syntax([name, key, "operand"], &operand.syntax, &operand.about, &targets) {
                if operand.syntax.patterns.is_empty() {
                    self.line(&operand.text(reference));
                }
                self.page(path);
            } else {
                continue;
            }
            self.definitions.push((Definition::Operand(id), targets));
        }
    }

    /// A pattern that has the word, if the operand reads it but does not list it among its values.
    fn other_spelling<'o>(&self, operand: &'o Operand) -> Option<&'o Pattern> {
        let has_word = |text: &str| text.split(['(', ')', '{', '}', '|', ',']).any(|word| self.is(word.trim()));
        let is_listed = operand.syntax.values.iter().any(|(value, _)| has_word(value))
            || first_words(&operand.syntax).any(|word| self.is(word));
        operand.also.iter().find(|pattern| !is_listed && has_word(&pattern.text))
    }

    fn directive(&mut self) {
        let reference = self.reference;
        let name = format!(".{}", self.typed.trim_start_matches('.').to_lowercase());
        let Some(id) = reference.find_directive(&name) else { return };
        let targets = self.on(|target| reference[target].directives.contains_key(&id));
        if targets.is_empty() {
            return;
        }
        self.heading(&reference[id].name, "directive", &targets, &reference[id].about);
        for (facts, group) in &targets.iter().chunk_by(|&&target| reference[target].directives[&id]) {
            let since = facts.since.map(|version| format!("from {}", reference.settings.version_text(version)));
            let required = if facts.required { "required" } else { "" };
            let words = [facts.values_text(), required.to_owned(), since.unwrap_or_default()];
            let words = words.iter().filter(|word| !word.is_empty()).join(", ");
            let names = reference.target_names(&group.copied().collect_vec());
            self.line(&if words.is_empty() { words } else { format!("{GOOD}{words}{GOOD:#} on {names}") });
        }
        reference[id].example.iter().flat_map(|code| code.lines()).for_each(|line| self.line(&format!("  {line}")));
        let demands = targets
            .iter()
            .flat_map(|&target| id.demands(reference, target).into_iter().map(move |demand| (demand, target)));
        let mut groups: IndexMap<String, Vec<TargetId>> = IndexMap::new();
        demands.for_each(|(demand, target)| groups.entry(demand).or_default().push(target));
        for (demand, group) in groups {
            self.line(&format!("{}: {GOOD}{}{GOOD:#}", reference.target_names(&group), demand.replace('`', "")));
        }
        if let Some(newest) = self.newest_published(&targets) {
            write_page(&mut self.out, "  ", (plan::DIRECTIVES, reference[newest].name.clone()));
        }
        self.definitions.push((Definition::Directive(id), targets));
    }

    /// The porting notes about a word that was found.
    fn notes(&mut self, only: Option<TargetId>) {
        let reference = self.reference;
        for (id, note) in reference.porting_ids().zip(&reference.porting) {
            let kinds = note.kinds.iter().map(|&kind| reference[kind].name.as_str());
            let directives = note.directives.iter().map(|&directive| reference[directive].name.as_str());
            let mut words = note.modifiers.iter().map(|word| keyword(word)).chain(kinds).chain(directives);
            let is_wanted = !self.out.is_empty() && only.is_none_or(|target| note.touches(target));
            if is_wanted && (words.any(|word| self.is(word)) || note.has_value_in(self.typed)) {
                write_note(&mut self.out, reference, id);
                self.notes.push(id);
            }
        }
    }

    fn others(&mut self) {
        let reference = self.reference;
        for id in reference.rule_ids() {
            let rule = &reference[id];
            if ![&rule.key, &rule.name, &rule.name.replace(' ', "_")].iter().any(|word| self.is(word)) {
                continue;
            }
            let targets = self.on(|target| reference.binding_rules(target).contains(&id));
            if !targets.is_empty() {
                self.heading(&rule.name, "rule", &targets, &rule.says);
                self.line(&rule.scope_text());
                let elsewhere = rule.examples.target.filter(|target| self.targets != [*target]);
                let place = elsewhere.map(|target| format!("  {FAINT}(on {}){FAINT:#}", reference[target].name));
                let place = place.unwrap_or_default();
                self.line(&format!("{GOOD}passes{GOOD:#}  {}{place}", rule.examples.passes));
                self.line(&format!("{BAD}fails{BAD:#}   {}{place}", rule.examples.fails));
                self.page_of(Link::Rule(id), plan::rule_place(reference, id));
                self.definitions.push((Definition::Rule(id), targets));
            }
        }
        for id in reference.encoding_ids().filter(|&id| self.is(&reference[id].name)).collect_vec() {
            let targets = self.on(|target| reference[target].forms.iter().any(|form| form.encoding == id));
            if !targets.is_empty() {
                self.heading(&reference[id].name, "encoding", &targets, &reference[id].about);
                self.definitions.push((Definition::Encoding(id), targets.clone()));
            }
            if let Some(newest) = self.newest_published(&targets) {
                write_page(&mut self.out, "  ", (&plan::target_path(reference, newest), reference[id].anchor.clone()));
            }
        }
        for id in reference.mode_ids().filter(|&id| self.is(&reference[id].key)).collect_vec() {
            let targets = self.on(|target| reference[target].modes.contains(&id));
            if !targets.is_empty() {
                self.heading(&reference[id].key, "mode", &targets, &reference[id].about);
                self.definitions.push((Definition::Mode(id), targets.clone()));
            }
            self.page(self.newest_published(&targets).map(|newest| plan::target_path(reference, newest)));
        }
    }
}
