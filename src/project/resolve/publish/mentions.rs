//! Takes the names of what is withheld out of the facts that published targets share with the others.

use crate::model::{
    CategoryId, Condition, Descriptions, FieldUse, KindId, ModeId, ModifierId, Reference, RuleExamples, Spelling,
    keyword, words_in,
};
use crate::text::order::Ordered;
use crate::text::prose::slug;
use crate::text::wildcard::Wildcard;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// An exception comes down from an unpublished parent even if it is about instructions that did not.
pub fn remove_inherited_exceptions(reference: &mut Reference) {
    let spans =
        reference.published().targets().flat_map(|id| reference[id].changed_at.into_iter().chain([reference[id].span]));
    let published_files: FxHashSet<_> = spans.map(|span| span.file).collect();
    let (mut published, mut others) = (FxHashSet::default(), FxHashSet::default());
    for id in reference.target_ids() {
        let mnemonics = if id.is_published(reference) { &mut published } else { &mut others };
        let names = reference[id].forms.iter().flat_map(|form| [&*form.mnemonic, form.instruction()]);
        mnemonics.extend(names.map(str::to_owned));
    }
    let is_withheld = |pattern: &Wildcard| {
        let matches = |mnemonic: &String| pattern.matches(mnemonic);
        !published.iter().any(matches) && others.iter().any(matches)
    };
    for id in reference.published().targets().collect_vec() {
        reference.targets[id.0].exceptions.retain_mut(|exception| {
            if !published_files.contains(&exception.span.file) {
                Arc::make_mut(exception).mnemonics.retain(|pattern| !is_withheld(pattern));
            }
            !exception.mnemonics.is_empty()
        });
    }
}

/// The words by which a line would show a withheld kind or modifier. A register goes by the letters before its number.
fn withheld_words(reference: &Reference) -> FxHashSet<String> {
    let of_kind = |id: KindId| match &reference[id].spelling {
        Spelling::Registers { single, .. } => single.split('{').take(1).collect_vec(),
        Spelling::Named(named) => named.values().flatten().map(String::as_str).collect(),
        Spelling::Samples(samples) => samples.iter().map(String::as_str).collect(),
        Spelling::Range(_) | Spelling::Group(_) => Vec::new(),
    };
    let of_modifier = |id: ModifierId| reference[id].syntax.keywords();
    let site = reference.published();
    let published: FxHashSet<_> =
        site.kinds().flat_map(of_kind).chain(site.modifiers().flat_map(of_modifier)).collect();
    let all = reference.kind_ids().flat_map(of_kind).chain(reference.modifier_ids().flat_map(of_modifier));
    all.filter(|word| word.starts_with(char::is_alphabetic) && !published.contains(word)).map(str::to_owned).collect()
}

/// The reference has only its published targets by now.
pub fn remove(reference: &mut Reference) {
    let forms = || reference.targets.iter().flat_map(|target| &target.forms);
    let mnemonics: FxHashSet<_> = forms().map(|form| form.mnemonic.clone()).collect();
    let encodings: FxHashSet<_> = forms().map(|form| form.encoding).collect();
    let slots = reference.distinct_forms().flat_map(|form| &form.shape.slots);
    let slot_names: FxHashSet<String> = slots.map(|slot| slot.name.clone()).collect();
    let gpus =
        reference.targets.iter().flat_map(|target| target.names().chain(target.processors.iter().map(String::as_str)));
    let gpus: FxHashSet<String> = gpus.map(str::to_owned).collect();
    let modes: FxHashSet<ModeId> = reference.targets.iter().flat_map(|target| &target.modes).copied().collect();
    let keywords = reference.published().modifiers().flat_map(|id| reference[id].syntax.keywords());
    let keywords: FxHashSet<String> = keywords.map(str::to_owned).collect();
    let followed = reference.published().directives().filter_map(|id| reference[id].follows.clone()).collect_vec();
    let encoding_names = encodings.iter().map(|&id| reference[id].name.to_lowercase()).collect_vec();
    let encoding_suffixes = encodings.iter().map(|&id| reference[id].suffix.clone()).collect_vec();

    let withheld_words = withheld_words(reference);
    let (withheld, names) = (&reference.withheld, &reference.instructions.names);
    let names_instruction = |pattern: &Wildcard| names.keys().any(|name| pattern.matches(name));
    let can_hold = |condition: &Condition| match condition {
        Condition::Modifier(word) => keywords.contains(keyword(word)),
        Condition::Qualifier(choice) => {
            reference.targets.iter().any(|target| target.modifiers.contains(&choice.modifier))
        }
        Condition::Mode(mode) => modes.contains(mode),
        Condition::Gpu(gpu) => gpus.contains(gpu),
        Condition::Operand { kind, .. } => !withheld.kinds.contains(kind),
    };
    let always_holds =
        |condition: &Condition| matches!(condition, Condition::Operand { is: false, .. }) && !can_hold(condition);
    reference.settings.suffixes.retain(|suffix| {
        encoding_suffixes.contains(suffix) || mnemonics.iter().any(|mnemonic| mnemonic.ends_with(suffix))
    });
    for kind in &mut reference.kinds {
        kind.not_on.retain(|gpu| gpus.contains(gpu));
        if let Spelling::Group(members) = &mut kind.spelling {
            members.retain(|member| !withheld.kinds.contains(member));
        }
    }
    for operand in &mut reference.operands {
        operand.cases.iter_mut().for_each(|case| case.when.retain(|condition| !always_holds(condition)));
        operand.cases.retain(|case| case.when.iter().all(can_hold));
    }
    for tag in &mut reference.tags {
        tag.absent_with.take_if(|condition| !can_hold(condition));
        tag.written_with.take_if(|condition| !can_hold(condition));
    }
    for rule in &mut reference.rules {
        rule.when.retain(|condition| !always_holds(condition));
        rule.unless.retain(can_hold);
        rule.conditions.retain(can_hold);
        rule.encoding_patterns.retain(|pattern| {
            let pattern = Wildcard::new(&pattern.to_lowercase());
            encoding_names.iter().any(|name| pattern.matches(name))
        });
        rule.parts.retain(|part| part.mnemonics.is_empty() || part.mnemonics.iter().any(names_instruction));
        let of_parts = rule.parts.iter_mut().flat_map(|part| [&mut part.mnemonics, &mut part.except]);
        for patterns in of_parts.chain([&mut rule.mnemonics, &mut rule.except]) {
            patterns.retain(names_instruction);
        }
        let is_known = |line: &String| {
            let mnemonic = line.split_whitespace().next().unwrap_or_default();
            let is_withheld = |word: &str| {
                withheld_words.contains(word) || withheld_words.contains(word.trim_end_matches(char::is_numeric))
            };
            (names.contains_key(mnemonic) || mnemonics.contains(mnemonic)) && !words_in(line).any(is_withheld)
        };
        let examples = &rule.examples;
        let is_published = [&examples.passes, &examples.fails].into_iter().all(is_known)
            && examples.modes.iter().all(|mode| modes.contains(mode));
        if examples.target.is_none() && !is_published {
            rule.examples = RuleExamples::default();
        }
    }
    for field in reference.layouts.iter_mut().flat_map(|layout| &mut layout.fields) {
        if let FieldUse::Register { operands, codes } = &mut field.holds {
            operands.retain(|name| slot_names.iter().any(|slot| Wildcard::new(name).matches(slot)));
            codes.retain(|code| !withheld.kinds.contains(&code.kind));
        }
    }
    for directive in &mut reference.directives {
        let is_on_site = |gpu: &String| gpus.contains(gpu);
        directive.features.retain(|feature| feature.gpus.iter().any(is_on_site) || followed.contains(&feature.name));
    }
    for page in &mut reference.pages.all {
        page.labels.retain(|label| !withheld.ids.contains(&(page.path.clone(), slug(&label.name))));
    }
    for target in &mut reference.targets {
        target.generics.iter_mut().for_each(|generic| generic.runs_on.retain(|gpu| gpus.contains(gpu)));
        target.kinds.retain(|id| !withheld.kinds.contains(id));
        target.align.retain(|id, _| !withheld.kinds.contains(id));
        target.grammar.retain(|id, _| !withheld.kinds.contains(id));
        target.rules.retain(|id| !withheld.rules.contains(id));
        target.layouts.retain(|id| {
            let layout = &reference.layouts[id.0];
            let matches = |pattern: &Wildcard| mnemonics.iter().any(|mnemonic| pattern.matches(mnemonic));
            (layout.encodings.is_empty() || layout.encodings.iter().any(|id| encodings.contains(id)))
                && (layout.mnemonics.is_empty() || layout.mnemonics.iter().any(matches))
        });
        // An inherited exception may be about GPUs of the parent alone.
        target.exceptions.retain_mut(|exception| {
            let is_for_all = exception.gpus.is_empty();
            Arc::make_mut(exception).gpus.retain(|gpu| gpus.contains(gpu));
            is_for_all || !exception.gpus.is_empty()
        });
    }
    remove_unused_categories(&mut reference.descriptions);
}

fn remove_unused_categories(Descriptions { all, categories, .. }: &mut Descriptions) {
    let used = all.iter().filter_map(|description| description.category).ordered().dedup().collect_vec();
    for description in all {
        description.category = description.category.and_then(|id| used.binary_search(&id).ok()).map(CategoryId);
    }
    let mut ids = (0..).map(CategoryId);
    categories.retain(|_| ids.next().is_some_and(|id| used.contains(&id)));
}
