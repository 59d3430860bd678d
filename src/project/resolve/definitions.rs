//! Resolves what targets share: kinds, modifiers, tags, operands, encodings and modes here, and the rest beside.

use super::availability::Available;
use super::names::Names;
use super::qualifiers::{self, QualifierWords};
use super::scope::Scope;
use super::{directives, grammar, layouts, packing, rules, settings, table_forms, values};
use crate::model::{
    Case, Condition, Encoding, EncodingId, Grammar, Kind, KindId, Mode, ModeId, Modifier, ModifierId, Note, NoteId,
    Operand, PageName, Pattern, Reference, Spelling, Syntax, Tag, TypeId, keyword,
};
use crate::project::load::format::{self, Text};
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use crate::text::prose::slug;
use crate::text::source::Span;
use crate::text::wildcard::Wildcard;
use itertools::Itertools;
use ring::digest::{SHA256, digest};
use rustc_hash::FxHashMap;

/// A reference that has the definitions, and no targets.
pub fn resolve(names: &Names, available: &Available) -> Reference {
    for note in names.content.notes.iter().duplicates_by(|note| &note.stem) {
        let message = format!("note `{}` is defined twice", note.stem);
        names.fault(note.body, message, "a note goes by its file's name, whatever the folder; rename one");
    }
    let scope = |span: Span| names.scope(span.file);
    let modes = names.modes.iter().map(|(key, span, raw)| Mode {
        key: key.to_owned(),
        about: scope(span).prose(&raw.about),
        features: raw.features.clone(),
        span,
    });
    let notes =
        names.content.notes.iter().map(|note| Note { key: note.stem.clone(), body: super::links::body(names, note) });
    let kinds = names.kinds.iter().zip(&available.kinds).map(|((key, span, raw), targets)| Kind {
        is_restricted: raw.targets.is_some() || targets.len() < names.targets.entries.len(),
        ..kind(&scope(span), key, span, raw)
    });
    let settings = settings::resolve(names);
    let dot = if settings.dialect.has_qualifiers() { "." } else { "" };
    let modifiers = names.modifiers.iter().map(|(key, span, raw)| modifier(&scope(span), (key, dot), span, raw));
    let modifiers = modifiers.collect_vec();
    // Conditions name qualifiers, so these must be known before the rest.
    let words = modifiers.iter().map(|modifier| modifier.words.clone()).collect();
    names.qualifier_words.get_or_init(|| QualifierWords::new(names, words));
    let parts = Reference {
        settings,
        kinds: kinds.collect(),
        modifiers,
        tags: names.tags.iter().map(|(key, span, raw)| tag(&scope(span), key, span, raw)).collect(),
        operands: names.operands.iter().map(|(key, span, raw)| operand(&scope(span), key, span, raw)).collect(),
        modes: modes.collect(),
        encodings: encodings(names),
        types: grammar::types(names),
        notes: notes.collect(),
        ..Reference::default()
    };
    Reference {
        rules: rules::resolve(names, &parts, available),
        layouts: layouts::resolve(names, &parts),
        directives: directives::resolve(names),
        ..parts
    }
}

fn kind(scope: &Scope, key: &str, span: Span, raw: &format::Kind) -> Kind {
    let names = scope.names;
    let named = raw.spellings.iter().filter_map(|(bits, spellings)| {
        let parsed =
            bits.parse().map_err(|_| scope.fault(bits, format!("`{}` is not a size", **bits), "write it in bits"));
        Some((parsed.ok()?, spellings.clone()))
    });
    for member in &raw.includes {
        if names.kinds.entries.get(member.as_str()).is_some_and(|(_, inner)| !inner.includes.is_empty()) {
            scope.fault(member, format!("`{}` is a group itself", **member), "list its kinds here");
        }
    }
    if raw.single.is_none() && (raw.tuple.is_some() || raw.align.is_some()) {
        let problem =
            Problem::warning(span, format!("kind `{key}` has no `single`, so `tuple` and `align` do nothing"));
        names.report(problem.advise("say how one register is written, as in `single = \"r{n}\"`"));
    }
    let registers = raw.single.clone().map(|single| Spelling::Registers {
        single,
        tuple: raw.tuple.clone(),
        align: raw.align.unwrap_or(1).max(1).into(),
    });
    let spellings = [
        registers,
        (!raw.spellings.is_empty()).then(|| Spelling::Named(named.collect())),
        (!raw.samples.is_empty()).then(|| Spelling::Samples(raw.samples.clone())),
        raw.range.as_ref().map(|range| Spelling::Range(scope.range(range))),
        (!raw.includes.is_empty()).then(|| Spelling::Group(scope.find_all(&names.kinds, &raw.includes, KindId))),
    ];
    let spelling = spellings.into_iter().flatten().at_most_one().unwrap_or_else(|_| {
        let help = "keep one of `single`, `spellings`, `samples`, `range` and `includes`";
        names.fault(span, format!("kind `{key}` is written in several ways"), help);
        None
    });
    let name = raw.name.as_deref().unwrap_or(key).to_owned();
    Kind {
        key: key.to_owned(),
        title: raw.title.as_ref().map_or_else(|| name.clone(), |title| format!("{} ({name})", title.trim())),
        name,
        grouped_as: raw.grouped_as.clone(),
        about: scope.prose(&raw.about),
        spelling: spelling.unwrap_or(Spelling::Samples(Vec::new())),
        grammar: grammar::changed(scope, Grammar::default(), &raw.grammar),
        read_only: raw.read_only,
        extra_bytes: raw.extra_bytes,
        together: raw.together,
        per_lane: raw.per_lane.unwrap_or(raw.together),
        part_bits: raw.part_bits.as_ref().map(|bits| scope.bits(bits)),
        mode: raw.mode.as_ref().and_then(|mode| scope.find(&names.modes, mode)).map(ModeId),
        is_restricted: false,
        not_on: scope.gpus(&raw.not_on),
        declared_with: raw.declared_with.as_ref().map(|word| word.trim().trim_start_matches('.').to_owned()),
        types: scope.find_all(&names.types, &raw.types, TypeId),
        span,
    }
}

/// `dot` is what stands before a modifier that gives no syntax.
fn modifier(scope: &Scope, (key, dot): (&str, &str), span: Span, raw: &format::Modifier) -> Modifier {
    let name = raw.name.as_deref().unwrap_or(key).to_owned();
    let chain = values::ancestry(scope.names, &scope.names.modifiers, key);
    let mut syntax = scope.syntax(&raw.syntax, values::resolve(scope.names, &chain), &raw.example);
    syntax.packing = packing::resolve(scope.names, &chain, key);
    if syntax.patterns.is_empty() {
        let by_values = Pattern::parse(".{value}").ok().filter(|_| !dot.is_empty() && !syntax.values.is_empty());
        syntax.patterns.push(by_values.unwrap_or_else(|| Pattern::literal(&[dot, &name].concat())));
    }
    let words = if dot.is_empty() { Vec::new() } else { qualifiers::words_of(&syntax) };
    Modifier {
        key: key.to_owned(),
        name,
        also: scope.syntax(&raw.also, syntax.values.clone(), &None).patterns,
        before_last: scope.syntax(&raw.before_last, syntax.values.clone(), &None).patterns,
        syntax,
        required: raw.required,
        varies: raw.varies,
        off: raw.off.clone(),
        off_in: raw.off_in.iter().map(|(off, mnemonics)| (off.to_string(), Wildcard::new(mnemonics))).collect(),
        any_order: raw.any_order.clone(),
        types: words.iter().map(|word| scope.names.types.index_of(word).map(TypeId)).collect(),
        words,
        may_repeat: raw.may_repeat,
        comes_first: raw.comes_first,
        follows: raw.follows.as_ref().and_then(|key| scope.find(&scope.names.modifiers, key)).map(ModifierId),
        about: scope.prose(&raw.about),
        span,
    }
}

/// The digits of a definition that pins none.
pub fn hashed_digits(key: &str) -> String {
    hex::encode(&digest(&SHA256, key.as_bytes()).as_ref()[..3])
}

fn page_name(scope: &Scope, key: &str, span: Span, [name, digits]: [&Option<Text>; 2], labels: &[Text]) -> PageName {
    PageName {
        key: key.to_owned(),
        name: name.as_ref().map_or_else(|| key.to_owned(), |name| scope.name(name)),
        digits: digits.as_ref().map_or_else(|| hashed_digits(key), |digits| scope.digits(digits)),
        labels: scope.name_all(labels),
        span,
    }
}

fn tag(scope: &Scope, key: &str, span: Span, raw: &format::Tag) -> Tag {
    let one = |word: &Option<Text>| word.as_ref().and_then(|word| condition(scope, word.trim(), word));
    Tag {
        page: page_name(scope, key, span, [&raw.name, &raw.digits], &raw.labels),
        title: raw.title.clone(),
        shown: raw.shown.as_deref().unwrap_or(key).to_owned(),
        values: raw.values.iter().map(|value| value.to_string()).collect(),
        wraps: scope.find_all(&scope.names.modifiers, &raw.wraps, ModifierId),
        present_with: one(&raw.present_with),
        absent_with: one(&raw.absent_with),
        written_with: one(&raw.written_with),
        is_optional: raw.optional,
        is_read_and_written: raw.read_and_written,
        about: scope.prose(&raw.about),
    }
}

fn operand(scope: &Scope, key: &str, span: Span, raw: &format::Operand) -> Operand {
    let names = scope.names;
    let notes = raw.notes.iter().filter_map(|note| {
        names.known(names.notes.get(note.as_str()), ("note", note, scope.span(note)), names.notes.keys().copied())
    });
    let chain = values::ancestry(names, &names.operands, key);
    let (values, packing) = (values::resolve(names, &chain), packing::resolve(names, &chain, key));
    Operand {
        page: page_name(scope, key, span, [&raw.name, &raw.digits], &raw.labels),
        role: raw.role.unwrap_or_default(),
        bits: raw.bits.iter().map(|bits| scope.bits(bits)).ordered().dedup().collect(),
        kinds: scope.find_all(&scope.names.kinds, &raw.kinds, KindId),
        depends_on: scope.find_all(&scope.names.modifiers, &raw.depends_on, ModifierId),
        align: raw.align.as_ref().map(|align| u32::from(**align).max(1)),
        cases: raw.cases.iter().map(|raw| case(scope, span, raw)).collect(),
        range: raw.range.as_ref().map(|range| scope.range(range)),
        also: scope.syntax(&raw.also, values.clone(), &None).patterns,
        syntax: Syntax { packing, ..scope.syntax(&raw.syntax, values, &raw.example) },
        joined_by: raw.joined_by.iter().map(|separator| separator.trim().to_owned()).collect(),
        takes_label: raw.takes_label,
        has_unique_values: raw.unique,
        takes_wider: raw.takes_wider,
        about: scope.prose(&raw.about),
        notes: notes.copied().map(NoteId).collect(),
    }
}

fn case(scope: &Scope, operand: Span, raw: &format::Case) -> Case {
    if raw.when.trim().is_empty() {
        scope.names.fault(operand, "a case has no `when`", "say when it holds, as in `when = \"tfe\"`");
    }
    let bits = |bits: &Option<_>| bits.as_ref().map(|bits| scope.bits(bits));
    Case {
        when: raw.when.split_whitespace().filter_map(|word| condition(scope, word, &raw.when)).collect(),
        bits: bits(&raw.bits),
        per_bit: bits(&raw.per_bit),
        halve: raw.halve,
        add: bits(&raw.add),
        kinds: scope.find_all(&scope.names.kinds, &raw.kinds, KindId),
    }
}

pub fn condition(scope: &Scope, word: &str, within: &Text) -> Option<Condition> {
    let names = scope.names;
    let span = names.sources().narrow(scope.span(within), word);
    let gpus = || names.target_files().flat_map(|(_, target)| target.gpus.keys()).map(|gpu| gpu.as_str());
    if let Some(qualifier) = word.strip_prefix('.').filter(|_| names.qualifiers().is_used()) {
        names.qualifiers().choice(names, qualifier, span).map(Condition::Qualifier)
    } else if let Some((left, kind)) = word.split_once('=') {
        let kind = KindId(names.find(&names.kinds, kind, span)?);
        Some(Condition::Operand { name: left.trim_end_matches('!').to_owned(), kind, is: !left.ends_with('!') })
    } else if let Some(mode) = names.modes.entries.get_index_of(word) {
        Some(Condition::Mode(ModeId(mode)))
    } else if names.keywords.contains(keyword(word)) {
        Some(Condition::Modifier(word.to_owned()))
    } else if gpus().contains(&word) {
        Some(Condition::Gpu(word.to_owned()))
    } else {
        let known = names.keywords.iter().chain(names.modes.entries.keys()).copied().chain(gpus());
        names.unknown("modifier, mode or GPU", keyword(word), span, known);
        None
    }
}

/// Those that are defined and those that targets only name, by name.
fn encodings(names: &Names) -> Vec<Encoding> {
    report_lookalike_encodings(names);
    let named = names.target_files().flat_map(|(_, target)| target.forms.keys()).map(|name| name.as_str());
    let named = named.chain(names.forms.iter().map(|(.., raw)| table_forms::section(raw)));
    let all = names.encodings.entries.keys().copied().chain(named).ordered().dedup().collect_vec();
    let encoding = |name: &str| {
        let mut encoding = Encoding { name: name.to_owned(), anchor: slug(name), ..Encoding::default() };
        if let Some((span, raw)) = names.encodings.entries.get(name) {
            let scope = names.scope(span.file);
            for line in raw.lines.iter().filter(|line| !line.contains("{form}")) {
                scope.fault(line, "this line has no place for the form", "put `{form}` in it");
            }
            encoding.about = scope.prose(&raw.about);
            encoding.suffix = raw.suffix.to_lowercase();
            encoding.lines = raw.lines.iter().map(|line| line.to_string()).collect();
            encoding.second_half = raw.pairs_with.as_ref().and_then(|second| {
                let separator = raw.joint.as_ref().map(|text| text.trim()).filter(|text| !text.is_empty());
                if separator.is_none() {
                    scope.fault(second, "a pair has no `joint`", "say what stands between the halves, as in \"::\"");
                }
                let index = all.binary_search(&second.trim()).ok();
                let index = names.known(index, ("encoding", second, scope.span(second)), all.iter().copied());
                Some((separator?.to_owned(), EncodingId(index?)))
            });
        }
        encoding
    };
    all.iter().map(|name| encoding(name)).collect()
}

/// `vop2` beside `VOP2` would be a second section with the same id, and would replace no inherited form.
fn report_lookalike_encodings(names: &Names) {
    let defined = names.encodings.iter().map(|(name, span, _)| (name, span));
    let named = names
        .target_files()
        .flat_map(|(span, target)| target.forms.keys().map(move |name| (name.as_str(), span.file.span(name.range()))));
    let mut firsts = FxHashMap::default();
    for (name, span) in defined.chain(named) {
        let (first, earlier) = *firsts.entry(slug(name)).or_insert((name, span));
        if first != name {
            let problem = Problem::new(span, format!("encodings `{first}` and `{name}` would have the same id"));
            names.report(problem.related(earlier, "the other one").advise("spell them alike, or rename one"));
        }
    }
}
