//! The search index. It is a script, since a page on `file://` may load those and no other data.

use super::page::PageContext;
use crate::model::{Named, OtherNames, Reference, Spelling, Subject, Syntax, TargetId};
use crate::site::plan;
use crate::text::json::to_json;
use crate::text::order::Ordered;
use crate::text::prose::{self, Piece, summary};
use itertools::Itertools;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Serialize)]
struct Index<'a> {
    /// With `*` for the instruction.
    instruction_url: String,
    categories: Vec<&'a str>,
    instructions: Vec<Instruction<'a>>,
    entries: Vec<Entry>,
    other_names: Vec<OtherNamesEntry<'a>>,
    builtins: Vec<super::builtins::SearchList<'a>>,
    /// Each qualifier, with the instructions that have it.
    qualifiers: BTreeMap<&'a str, BTreeSet<&'a str>>,
    /// The page that compares any two targets.
    compare_url: String,
}

#[derive(Serialize)]
struct OtherNamesEntry<'a> {
    names: &'a [String],
    /// Each is an instruction, a mode or a directive by its name, or a page or a section by its URL. The best is first.
    of: Vec<String>,
    /// Words of the reference that the names stand for.
    words: Vec<&'a str>,
}

/// Its name, the instruction if it is only an alias, its category, and each summary with the targets that have it.
#[derive(Serialize)]
struct Instruction<'a>(&'a str, &'a str, Option<usize>, Vec<(String, &'a str)>);

#[derive(Serialize)]
struct Entry {
    sort: &'static str,
    name: String,
    detail: String,
    /// Other names that it has, such as its values.
    names: Vec<String>,
    /// Each page with the targets that it is for, the newest first. An empty list of targets stands for all.
    urls: Vec<(String, String)>,
}

/// A script that hands data to `loadData` in `site.js`.
pub fn script(data: &impl Serialize) -> String {
    format!("dataLoaded({});\n", to_json(data).trim_end().replace('<', "\\u003c"))
}

pub fn index(context: &PageContext) -> String {
    let reference = context.reference;
    let entries =
        [targets, pages, definitions, sections, hardware, subjects].iter().flat_map(|entries| entries(context));
    script(&Index {
        instruction_url: context.instruction_pattern(),
        categories: reference.descriptions.categories.iter().map(|category| category.name.as_str()).collect(),
        instructions: reference.instructions.names.keys().map(|name| instruction(reference, name)).collect(),
        entries: entries.filter(|entry| !entry.urls.is_empty()).collect(),
        other_names: reference.other_names.iter().filter_map(|group| other_names(context, group)).collect(),
        builtins: super::builtins::for_search(context),
        qualifiers: qualifiers(reference),
        compare_url: context.href(plan::COMPARE),
    })
}

fn qualifiers(reference: &Reference) -> BTreeMap<&str, BTreeSet<&str>> {
    let forms = reference.targets.iter().filter(|target| target.has_tables()).flat_map(|target| target.forms.iter());
    let mut all = BTreeMap::<_, BTreeSet<_>>::new();
    for form in forms.unique_by(|form| form.span) {
        let places = form.table_line.iter().flat_map(|line| &line.qualifiers);
        for word in places.flat_map(|place| place.choice.words(reference)) {
            all.entry(word).or_default().insert(form.instruction());
        }
    }
    all
}

/// None if the site has nothing that they stand for.
fn other_names<'a>(context: &PageContext, group: &'a OtherNames) -> Option<OtherNamesEntry<'a>> {
    let (reference, mut of, mut words) = (context.reference, Vec::new(), Vec::new());
    let mut instructions = group.instructions(reference);
    for named in &group.of {
        match named {
            Named::Instructions(pattern) => {
                of.extend(instructions.extract_if(.., |name| pattern.matches(name)).map(str::to_owned));
            }
            Named::Section(page, None) => of.push(context.href(&reference[*page].path)),
            Named::Section(page, Some(id)) => {
                let path = &reference[*page].path;
                let is_shown = !reference.withheld.ids.contains(&(path.clone(), id.clone()));
                of.extend(is_shown.then(|| context.href_at((path, id.clone()))));
            }
            Named::Mode(id) => {
                let is_shown = reference.targets.iter().any(|target| target.modes.contains(id));
                of.extend(is_shown.then(|| reference[*id].key.clone()));
            }
            Named::Directive(id) => {
                of.extend(reference.published().directives().contains(id).then(|| reference[*id].name.clone()));
            }
            Named::Word(word) => words.push(word.as_str()),
        }
    }
    (!of.is_empty() || !words.is_empty()).then_some(OtherNamesEntry { names: &group.names, of, words })
}

fn instruction<'a>(reference: &'a Reference, name: &'a str) -> Instruction<'a> {
    let all = &reference.instructions;
    let described =
        reference.target_ids().filter_map(|id| Some((id, reference.descriptions.of(id, all.assembles_as(id, name)?))));
    let (mut category, mut by_summary) = (None, HashMap::<_, Vec<_>>::new());
    for (id, description) in described {
        category = description.and_then(|description| description.category).or(category);
        by_summary.entry(description.map_or("", |description| description.summary.as_str())).or_default().push(id);
    }
    let newest_first = by_summary.into_iter().ordered_by_key(|(_, targets)| targets.last().copied()).rev();
    let summaries = newest_first.map(|(summary, targets)| (PageContext::target_places(&targets), summary)).collect();
    Instruction(name, all.stands_for(name).unwrap_or(""), category.map(|id| id.0), summaries)
}

impl Entry {
    fn new(sort: &'static str, name: &str, detail: impl Into<String>) -> Self {
        Self { sort, name: name.to_owned(), detail: detail.into(), names: Vec::new(), urls: Vec::new() }
    }

    /// With one page for these targets.
    fn at(self, targets: &[TargetId], url: String) -> Self {
        Self { urls: vec![(PageContext::target_places(targets), url)], ..self }
    }

    /// With a page on each target.
    fn on_each(self, targets: &[TargetId], url: impl Fn(TargetId) -> String) -> Self {
        Self { urls: targets.iter().rev().map(|&id| (PageContext::target_places(&[id]), url(id))).collect(), ..self }
    }
}

fn targets(context: &PageContext) -> Vec<Entry> {
    let by_gpu = context.reference.targets_by_gpu();
    let of_target = |id: TargetId| {
        // A product with several targets leads to the last, which has all that the product does.
        let ending_here = by_gpu.iter().find(|targets| targets.last() == Some(&id));
        let target = &context.reference[id];
        let entry = |sort, name: &str, detail: &str| {
            Entry::new(sort, name, detail.trim()).at(&[id], context.target_link(id).href)
        };
        let detail = format!("{} {}", target.name, target.architecture);
        let architectures =
            target.architecture.split(',').map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        let by_name = Entry { names: architectures.collect(), ..entry("target", &target.name, &target.architecture) };
        let gpus = target.gpus.iter().filter(|gpu| gpu.name != target.name).map(|gpu| entry("GPU", &gpu.name, &detail));
        let generics = target.generics.iter().map(|generic| {
            entry("generic target", &generic.name, &format!("{detail}; runs on {}", generic.runs_on.join(", ")))
        });
        let former = target.former_names.iter().map(|name| entry("former name", name, &detail));
        let products = target.gpus.iter().flat_map(|gpu| gpu.products.iter().map(move |product| (gpu, product)));
        let products = products.filter_map(|(gpu, product)| {
            let names = Some(ending_here?).filter(|ids| ids.len() > 1).map(|ids| context.reference.target_names(ids));
            Some(entry("product", product, &format!("{} {}", names.as_ref().unwrap_or(&gpu.name), target.architecture)))
        });
        [by_name].into_iter().chain(gpus).chain(generics).chain(former).chain(products).collect_vec()
    };
    context.reference.target_ids().flat_map(of_target).collect()
}

/// Prose pages with their headings, the categories and the directives.
fn pages(context: &PageContext) -> Vec<Entry> {
    let (reference, content, mut entries) = (context.reference, context.renderer.content, Vec::new());
    let tables = || {
        let targets = reference.targets_with_waits().rev();
        targets.filter_map(|id| Some((PageContext::target_places(&[id]), context.wait_states_link(id)?.href)))
    };
    if reference.wait_guide().is_none() {
        entries.push(Entry { urls: tables().collect(), ..Entry::new("page", "Wait states", "") });
    }
    if context.renderer.plan.outputs.contains_key(plan::ERRATA) {
        let detail = "Where the manual and the assembler disagree";
        entries.push(Entry::new("page", super::errata::TITLE, detail).at(&[], context.href(plan::ERRATA)));
    }
    for (id, page) in reference.page_ids().zip(&reference.pages.all) {
        // A reader who has a target gets its table, and others the page that explains the tables.
        let tables = tables().filter(|_| reference.wait_guide() == Some(id));
        let urls = tables.chain([(String::new(), context.href(&page.path))]).collect();
        entries.push(Entry { urls, ..Entry::new("page", &page.title, "") });
        let mut pieces = prose::parse(&page.body.text);
        prose::name_headings(
            &mut pieces,
            &mut content.theme.ids(&content.sources, "page.html").map(str::to_owned).collect(),
        );
        reference.withheld.take_sections(&mut pieces);
        for piece in pieces {
            let Piece::Heading(heading) = piece else { continue };
            // The first is the one to open, and other names may be for any.
            let urls = heading.ids().map(|id| (String::new(), context.href_at((&page.path, id))));
            entries.push(Entry { urls: urls.collect(), ..Entry::new("section", &heading.title, &page.title) });
        }
    }
    let used = reference
        .descriptions
        .all
        .iter()
        .filter_map(|description| description.category)
        .unique()
        .map(|id| &reference[id]);
    entries.extend(used.map(|category| {
        Entry::new("category", &category.name, "").at(&[], context.href_at((plan::INSTRUCTIONS, category.key.clone())))
    }));
    entries.extend(reference.directive_ids().map(|id| {
        let targets = context.targets_with(|target| target.directives.contains_key(&id));
        let entry = Entry::new("directive", &reference[id].name, summary(&reference[id].about.text));
        entry.on_each(&targets, |target| context.href_at((plan::DIRECTIVES, reference[target].name.clone())))
    }));
    entries
}

pub fn names_in(syntax: &Syntax) -> impl Iterator<Item = &str> {
    syntax.keywords().chain(syntax.values.iter().map(|(value, _)| value.as_str()))
}

/// The words of a syntax that someone may look for, which numbers and single letters are not.
fn searchable<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let is_name = |word: &&str| word.len() > 1 && word.starts_with(char::is_alphabetic) && *word != "value";
    words.filter(is_name).unique().map(str::to_owned).collect()
}

fn definitions(context: &PageContext) -> Vec<Entry> {
    let reference = context.reference;
    let modifiers = reference.published().modifiers().map(|id| {
        let (modifier, targets) = (&reference[id], context.targets_with(|target| target.modifiers.contains(&id)));
        let entry = Entry::new("modifier", &modifier.name, summary(&modifier.about.text));
        Entry { names: searchable(names_in(&modifier.syntax)), ..entry.at(&targets, context.modifier_link(id).href) }
    });
    let kinds = reference.published().kinds().map(|id| {
        let (kind, targets) = (&reference[id], context.targets_with(|target| target.kinds.contains(&id)));
        let entry = Entry::new("kind", &kind.name, summary(&kind.about.text));
        let named =
            if let Spelling::Named(named) = &kind.spelling { named.values().flatten().collect() } else { Vec::new() };
        let mut names = searchable(named.into_iter().map(String::as_str).chain(kind.grouped_as.as_deref()));
        names.extend(kind.samples().iter().filter(|_| !kind.types.is_empty()).cloned());
        Entry { names, ..entry.at(&targets, context.kind_link(id).href) }
    });
    modifiers.chain(kinds).collect()
}

/// Encodings and modes, which each target's page has.
fn sections(context: &PageContext) -> Vec<Entry> {
    let reference = context.reference;
    let url = |target, id: &str| format!("{}#{id}", context.target_link(target).href);
    let encodings = reference.encoding_ids().map(|id| {
        let targets =
            context.targets_with(|target| target.forms.0.binary_search_by_key(&id, |form| form.encoding).is_ok());
        let entry = Entry::new("encoding", &reference[id].name, summary(&reference[id].about.text));
        entry.on_each(&targets, |target| url(target, &reference[id].anchor))
    });
    let modes = reference.mode_ids().map(|id| {
        let entry = Entry::new("mode", &reference[id].key, summary(&reference[id].about.text));
        entry.on_each(&context.targets_with(|target| target.modes.contains(&id)), |target| url(target, "overview"))
    });
    encodings.chain(modes).collect()
}

/// Each resource, and one entry for all the generations of a descriptor.
fn hardware(context: &PageContext) -> Vec<Entry> {
    let reference = context.reference;
    let resources = reference.resource_ids().map(|id| {
        let (resource, targets) = (&reference[id], context.targets_with(|target| target.resources.contains_key(&id)));
        let entry = Entry::new("resource", &resource.title, summary(&resource.about.text));
        let entry = Entry { names: resource.names.clone(), ..entry };
        entry.on_each(&targets, |target| context.target_link(target).href + "#resources")
    });
    let mut descriptors = indexmap::IndexMap::<&str, Entry>::new();
    for target in reference.target_ids().rev() {
        for &id in &reference[target].descriptors {
            let (layout, mut holders) = (&reference[id], reference[target].holders_of(reference, id));
            let Some(operand) = holders.next() else { continue };
            let detail = format!("The bit fields of {}", reference[operand].page.name);
            let entry =
                descriptors.entry(&layout.name).or_insert_with(|| Entry::new("descriptor", &layout.name, detail));
            let names = layout.descriptor.names.iter().chain(layout.fields.iter().map(|field| &field.name));
            entry.names = entry.names.iter().chain(names).unique().cloned().collect();
            let url = context.subject_href(target, Subject::Operand(operand)) + "#" + &layout.anchor();
            entry.urls.push((PageContext::target_places(&[target]), url));
        }
    }
    descriptors.into_values().chain(resources).collect()
}

fn subjects(context: &PageContext) -> Vec<Entry> {
    let reference = context.reference;
    let users =
        context.renderer.users.iter().ordered_by_key(|(subject, users)| (std::cmp::Reverse(users.last()), **subject));
    let entry = |(&subject, users): (&Subject, &Vec<TargetId>)| {
        let (sort, size, names) = match subject {
            Subject::Operand(id) => {
                ("operand", reference.settings.size_text(&reference[id].bits), searchable(reference[id].words()))
            }
            Subject::Tag(id) => ("tag", String::new(), reference[id].title.iter().cloned().collect()),
        };
        let detail = [size, reference.target_runs(users)].iter().filter(|part| !part.is_empty()).join(" · ");
        let url = |id: TargetId| context.subject_href(id, subject);
        let entry = Entry { names, ..Entry::new(sort, &subject.page_name(reference).name, detail) };
        // Plain operands are very many, so one page stands for all targets.
        match users.last() {
            Some(&newest) if entry.names.is_empty() => entry.at(users, url(newest)),
            _ => entry.on_each(users, url),
        }
    };
    users.map(entry).collect()
}
