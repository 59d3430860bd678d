//! Takes what is withheld out of the prose: links to it, and the examples for unpublished targets. The Markdown
//! itself changes, since the JSON has it as it is.

use crate::model::{Prose, Reference, Subject, Syntax, TargetId, Topic};
use crate::text::order::Ordered;
use crate::text::site_path;
use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Leaves only the prose that the site shows. It needs all targets, to read runs such as `gfx7..gfx950`.
pub fn keep_published(reference: &mut Reference) {
    let edited = reference.all_prose().into_iter().unique_by(|(_, prose)| (prose.span, &prose.text));
    let edited = edited.filter_map(|(topic, prose)| {
        let page = if let Topic::Page(id) = topic { reference[id].path.as_str() } else { "" };
        Some(((prose.span, prose.text.clone()), edit(reference, page, &prose.text)?))
    });
    let edited: FxHashMap<_, _> = edited.collect();
    for (is_shown, prose) in each_prose(reference) {
        let key = (prose.span, std::mem::take(&mut prose.text));
        if is_shown {
            prose.text = edited.get(&key).cloned().unwrap_or(key.1);
        }
    }
}

/// Every piece of Markdown, and whether a published target uses what it is about.
fn each_prose(reference: &mut Reference) -> Vec<(bool, &mut Prose)> {
    fn with_values<'a>(about: &'a mut Prose, syntax: &'a mut Syntax) -> impl Iterator<Item = &'a mut Prose> {
        syntax.values.iter_mut().map(|(_, about)| about).chain([about])
    }
    let targets = || reference.published().targets().map(|id| &reference[id]);
    let subjects: FxHashSet<Subject> = targets().flat_map(|target| &target.subjects).copied().collect();
    let operands = reference.operand_ids().filter(|&id| subjects.contains(&Subject::Operand(id)));
    let notes = operands.clone().flat_map(|id| &reference[id].notes).map(|id| id.0).collect();
    let operands = operands.map(|id| id.0).collect();
    let tags = reference.tag_ids().filter(|&id| subjects.contains(&Subject::Tag(id))).map(|id| id.0).collect();
    let encodings = targets().flat_map(|target| &target.forms).map(|form| form.encoding.0).collect();
    let descriptors = targets().flat_map(|target| &target.descriptors).map(|id| id.0).collect();
    let resources = targets().flat_map(|target| target.resources.keys()).map(|id| id.0).collect();
    let modes = targets().flat_map(|target| &target.modes).map(|id| id.0).collect();
    let kinds = reference.published().kinds().map(|id| id.0).collect();
    let modifiers = reference.published().modifiers().map(|id| id.0).collect();
    let lane_maps = targets().flat_map(|target| target.lane_maps.values()).flatten().map(|id| id.0).collect();
    let rules = reference.published().rules().map(|id| id.0).collect();
    let directives = reference.published().directives().map(|id| id.0).collect();
    let wait_states = targets().flat_map(|target| &target.waits).map(|wait| wait.id.0).collect();

    fn each<T>(all: &mut [T], used: FxHashSet<usize>) -> impl Iterator<Item = (bool, &mut T)> {
        all.iter_mut().enumerate().map(move |(index, item)| (used.contains(&index), item))
    }
    let mut all = Vec::new();
    all.extend(each(&mut reference.encodings, encodings).map(|(is_used, encoding)| (is_used, &mut encoding.about)));
    all.extend(each(&mut reference.modes, modes).map(|(is_used, mode)| (is_used, &mut mode.about)));
    all.extend(each(&mut reference.lane_maps, lane_maps).map(|(is_used, map)| (is_used, &mut map.about)));
    all.extend(each(&mut reference.rules, rules).map(|(is_used, rule)| (is_used, &mut rule.says)));
    all.extend(each(&mut reference.directives, directives).map(|(is_used, directive)| (is_used, &mut directive.about)));
    all.extend(each(&mut reference.wait_states, wait_states).map(|(is_used, row)| (is_used, &mut row.about)));
    all.extend(each(&mut reference.notes, notes).map(|(is_used, note)| (is_used, &mut note.body)));
    all.extend(each(&mut reference.kinds, kinds).map(|(is_used, kind)| (is_used, &mut kind.about)));
    all.extend(each(&mut reference.tags, tags).map(|(is_used, tag)| (is_used, &mut tag.about)));
    all.extend(each(&mut reference.resources, resources).map(|(is_used, resource)| (is_used, &mut resource.about)));
    for (is_used, layout) in each(&mut reference.layouts, descriptors) {
        all.extend(layout.descriptor.prose_mut().map(|prose| (is_used, prose)));
    }
    for (is_used, modifier) in each(&mut reference.modifiers, modifiers) {
        all.extend(with_values(&mut modifier.about, &mut modifier.syntax).map(|prose| (is_used, prose)));
    }
    for (is_used, operand) in each(&mut reference.operands, operands) {
        all.extend(with_values(&mut operand.about, &mut operand.syntax).map(|prose| (is_used, prose)));
    }
    // Those of these that belong to an unpublished target go with it.
    let settings = &mut reference.settings;
    let mut rest = vec![&mut settings.about, &mut settings.footer, &mut settings.about_instructions];
    rest.extend(reference.pages.all.iter_mut().map(|page| &mut page.body));
    rest.extend(reference.porting.iter_mut().map(|note| &mut note.instead));
    rest.extend(reference.descriptions.all.iter_mut().map(|description| &mut description.about));
    rest.extend(reference.builtins.compilers.iter_mut().map(|compiler| &mut compiler.about));
    rest.extend(reference.other_names.iter_mut().map(|group| &mut group.about));
    for target in &mut reference.targets {
        rest.extend(
            target
                .exceptions
                .iter_mut()
                .map(|exception| &mut std::sync::Arc::make_mut(exception).reason)
                .chain([&mut target.about]),
        );
    }
    all.extend(rest.into_iter().map(|prose| (true, prose)));
    all
}

/// None if the text stays as it is. `page` is the path of the prose page that has it, if one does.
fn edit(reference: &Reference, page: &str, text: &str) -> Option<String> {
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES);
    let defined = parser.reference_definitions().iter().filter(|(_, link)| is_withheld(reference, page, &link.dest));
    let mut edits: Vec<(Range<usize>, String)> = defined.map(|(_, link)| (link.span.clone(), String::new())).collect();
    // Within a link that goes, where its text ends so far.
    let mut text_end = None;
    for (event, span) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Link { dest_url, .. }) if is_withheld(reference, page, &dest_url) => {
                edits.push((span.start..span.start + 1, String::new()));
                text_end = Some(span.start + 1);
            }
            Event::End(TagEnd::Link) => edits.extend(text_end.take().map(|end| (end..span.end, String::new()))),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                edits.extend(edit_example(reference, &info, text, span));
            }
            _ => text_end = text_end.map(|end| end.max(span.end)),
        }
    }
    let mut edited = (!edits.is_empty()).then(|| text.to_owned())?;
    for (span, replacement) in edits.into_iter().ordered_by_key(|(span, _)| span.start).rev() {
        edited.replace_range(span, &replacement);
    }
    Some(edited)
}

fn is_withheld(reference: &Reference, page: &str, link: &str) -> bool {
    if let Some(mnemonic) = link.strip_prefix("instruction:") {
        return !reference.published().has_instruction(reference.settings.instruction(&mnemonic.to_lowercase()));
    }
    let leads_to_withheld_id = link.split_once('#').is_some_and(|(path, id)| {
        let path =
            if path.is_empty() { Some(page.to_owned()) } else { site_path::joined(page, &site_path::decode(path)) };
        path.is_some_and(|path| reference.withheld.ids.contains(&(path, site_path::decode(id).into_owned())))
    });
    leads_to_withheld_id || reference.withheld.links.contains(link)
}

/// An example names only its published targets, and goes if it has none.
fn edit_example(reference: &Reference, info: &str, text: &str, block: Range<usize>) -> Option<(Range<usize>, String)> {
    let mut words = info.split_whitespace();
    words.next().filter(|language| language.eq_ignore_ascii_case("asm"))?;
    let runs = words.filter_map(|word| reference.find_targets(word)).collect_vec();
    if runs.iter().flatten().all(|&id| id.is_published(reference)) {
        return None;
    }
    let published = runs.iter().filter_map(|run| {
        let run: Vec<TargetId> = run.iter().copied().filter(|&id| id.is_published(reference)).collect();
        Some([run.first()?, run.last()?].into_iter().dedup().map(|&id| &reference[id].name).join(".."))
    });
    let published = published.collect_vec().join(" ");
    if published.is_empty() {
        return Some((block, String::new()));
    }
    let line = text[block.clone()].lines().next()?;
    let fence = line.len() - line.trim_start().trim_start_matches(['`', '~']).len();
    Some((block.start + fence..block.start + line.len(), format!("asm {published}")))
}
