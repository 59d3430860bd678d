//! Writes the inferred target as content: its own file, and one for the operands that are new.

use super::draft::{Draft, Source};
use super::{Imported, Request};
use crate::import::emit::{FormLine, slot_word, target_file, to_toml};
use crate::import::keys::operand_keys;
use crate::load::format::{self, DefinitionsFile, TargetFile, Text};
use crate::load::{At, Files};
use crate::model::*;
use crate::resolve::hashed_digits;
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap, HashSet};

/// With at least this share of the like target's forms unchanged, the new one extends it.
const SHARE_TO_EXTEND: f64 = 0.8;
const NAMES_PER_LINE: usize = 4;

pub fn files(mut draft: Draft, request: &Request) -> Imported {
    draft.relearn();
    note_guesses(&mut draft, request);
    let new_operands = name_new_operands(&mut draft, request.name);
    let reference = &draft.reference;
    let (target, like) = (&reference[draft.id], &reference[draft.like]);
    let key = |form: &Form| (form.mnemonic.clone(), form.encoding);
    let before: HashMap<_, _> = like.forms.iter().map(|form| (key(form), &form.shape)).collect();
    let after: HashSet<_> = target.forms.iter().map(key).collect();
    let (kept, own): (Vec<&Form>, Vec<&Form>) =
        target.forms.iter().partition(|form| before.get(&key(form)) == Some(&&form.shape));
    let dropped = like.forms.iter().filter(|form| !after.contains(&key(form))).collect_vec();
    let instructions: HashSet<&str> = target.forms.iter().map(|form| draft.instruction(&form.mnemonic)).collect();
    let mut aliases = draft.aliases.clone();
    aliases.retain(|name, of| instructions.contains(of.as_str()) && !instructions.contains(name.as_str()));

    // A target cannot shed its parent's modes, alignment or exceptions.
    let extends = kept.len() as f64 >= like.forms.len() as f64 * SHARE_TO_EXTEND
        && like.modes.iter().all(|mode| target.modes.contains(mode))
        && like.align.keys().all(|kind| target.align.contains_key(kind));
    let mut head = head(&draft, request);
    head.aliases = aliases.iter().map(|(name, of)| (name.as_str().into(), of.as_str().into())).collect();
    if extends {
        head.extends = head.predecessor.take();
        let is_shared = |form: &Form| like.forms.iter().filter(|other| other.mnemonic == form.mnemonic).count() > 1;
        let forms = dropped.iter().map(|form| {
            if is_shared(form) {
                format!("{} in {}", form.mnemonic, reference[form.encoding].name)
            } else {
                form.mnemonic.to_string()
            }
        });
        head.remove = forms
            .chain(like.aliases.keys().filter(|name| !aliases.contains_key(*name)).cloned())
            .map(Text::from)
            .collect();
        head.aliases.retain(|name, of| like.aliases.get(name.as_str()).is_none_or(|alias| alias.of != **of));
        head.modes.retain(|key| like.modes.iter().all(|&mode| reference[mode].key != **key));
        head.align.retain(|key, _| like.align.keys().all(|&kind| reference[kind].key != **key));
    }
    let lines = own.iter().chain(kept.iter().filter(|_| !extends)).map(|form| line(reference, form)).collect_vec();
    let unsettled = draft.doubts.iter().map(|(about, mnemonics)| {
        let rows = mnemonics
            .iter()
            .chunks(NAMES_PER_LINE)
            .into_iter()
            .map(|mut names| names.join(" "))
            .filter(|row| !row.is_empty())
            .collect_vec();
        [about.clone()].into_iter().chain(rows).join("\n  ")
    });
    let unsettled = unsettled.collect_vec();
    let comment = ["To finish:".to_owned()]
        .iter()
        .chain(&unsettled)
        .flat_map(|text| text.lines())
        .map(|text| format!("# {text}\n"))
        .join("");

    let [target_path, operands_path] = super::paths(request.name);
    let mut files = Files::from([(target_path, format!("{comment}\n{}", target_file(&head, &lines)).into())]);
    if !new_operands.operands.is_empty() {
        files.insert(operands_path, to_toml(&new_operands, 2).into());
    }
    let changed = own.iter().filter(|form| before.contains_key(&key(form))).count();
    Imported {
        files,
        kept: kept.len(),
        changed,
        added: own.len() - changed,
        dropped: dropped.len(),
        aliases: aliases.len(),
        unsettled,
    }
}

fn note_guesses(draft: &mut Draft, request: &Request) {
    for settled in draft.forms.clone() {
        match settled.source {
            Source::Guess(Some(_)) => draft.doubt(
                "The assembler does not tell operands' names, roles and types; these follow a similar instruction's",
                &settled.form.mnemonic,
            ),
            Source::Guess(None) => draft.doubt(
                "No instruction is similar, so the first operand is taken for the output, and numbers for imm16",
                &settled.form.mnemonic,
            ),
            Source::Like | Source::Known => {}
        }
        for word in unknown_modifiers(draft, &settled.form) {
            draft.doubt(
                format!("Disassembly shows `{word}`, which no modifier of the project spells"),
                &settled.form.mnemonic,
            );
        }
    }
    let special = draft.reference[draft.id].subjects.iter().filter_map(|subject| match subject {
        Subject::Operand(id) if !draft.reference[*id].syntax.values.is_empty() => {
            Some(draft.reference[*id].page.key.clone())
        }
        _ => None,
    });
    for key in special.collect_vec() {
        draft.doubt("These operands' tables come from other GPUs, and this one may have more values", &key);
    }
    draft.doubt("The search can miss instructions and aliases that no target has; compare with the ISA manual", "");
    if !draft.reference[draft.like].exceptions.is_empty() {
        draft.doubt("The like target has exceptions; where the assembler has the same quirks, they became facts", "");
    }
    match draft.reference.find_target(request.gpu).filter(|&owner| owner != draft.id) {
        Some(owner) => draft.doubt(
            format!(
                "{} belongs to {}, so it is under `checked_on`; move it to [gpus]",
                request.gpu, draft.reference[owner].name
            ),
            "",
        ),
        None => draft.doubt("Set `architecture`, and list the GPU's products", ""),
    }
}

/// The keywords in a form's disassembly that the project does not know.
fn unknown_modifiers(draft: &Draft, form: &Form) -> Vec<String> {
    let known: HashSet<&str> =
        draft.reference.modifiers.iter().flat_map(|modifier| modifier.syntax.keywords()).collect();
    let samples = draft
        .samples
        .get(&*form.mnemonic)
        .into_iter()
        .flatten()
        .filter(|sample| !sample.printed().contains(['(', '/']));
    let words = samples.flat_map(|sample| {
        sample.printed().rsplit(", ").next().unwrap_or_default().split(' ').skip(if sample.printed().contains(", ") {
            1
        } else {
            2
        })
    });
    words
        .map(keyword)
        .filter(|word| !known.contains(word) && word.starts_with(char::is_alphabetic))
        .unique()
        .map(str::to_owned)
        .collect()
}

fn head(draft: &Draft, request: &Request) -> TargetFile {
    let reference = &draft.reference;
    let target = &reference[draft.id];
    let is_free = reference.find_target(request.gpu).is_none_or(|owner| owner == draft.id);
    // Definitions from several targets may have been pinned to the same digits.
    let mut pages = HashSet::new();
    let is_likes = |subject: &&Subject| reference[draft.like].subjects.contains(subject);
    let digits = target.subjects.iter().sorted_by_key(|subject| !is_likes(subject)).filter_map(|&subject| {
        let page = reference.page_name(subject);
        let digits = if pages.insert((&page.name, reference.digits(draft.id, subject))) {
            reference.digits(draft.id, subject).to_owned()
        } else {
            hashed_digits(&page.key)
        };
        (digits != page.digits).then(|| (page.key.as_str().into(), digits.into()))
    });
    TargetFile {
        name: request.name.into(),
        order: target.order + 1,
        predecessor: Some(reference[draft.like].name.as_str().into()),
        gpus: is_free.then(|| (request.gpu.into(), Vec::new())).into_iter().collect(),
        checked_on: (!is_free).then(|| request.gpu.into()).into_iter().collect(),
        modes: target.modes.iter().map(|&mode| reference[mode].key.as_str().into()).collect(),
        align: target.align.iter().map(|(&kind, &align)| (reference[kind].key.as_str().into(), align as u16)).collect(),
        digits: digits.collect(),
        ..TargetFile::default()
    }
}

fn name_new_operands(draft: &mut Draft, target: &str) -> DefinitionsFile {
    let reference = &draft.reference;
    let used = reference[draft.id]
        .subjects
        .iter()
        .filter_map(|subject| if let Subject::Operand(id) = subject { Some(*id) } else { None });
    let new =
        used.filter(|id| id.0 >= draft.known_operands).map(|id| (id, written(reference, &reference[id]))).collect_vec();
    let known = reference.operands[..draft.known_operands]
        .iter()
        .map(|operand| (operand.page.key.as_str(), written(reference, operand)))
        .collect_vec();
    let keys = operand_keys(
        &new.iter().map(|(_, operand)| (operand, target)).collect_vec(),
        &known.iter().map(|(key, operand)| (*key, operand)).collect_vec(),
    );
    let mut operands = BTreeMap::new();
    for ((id, operand), key) in new.into_iter().zip(keys) {
        let page = &mut draft.reference.operands[id.0].page;
        (page.digits, page.key) = (hashed_digits(&key), key.clone());
        operands.insert(Text::from(key), operand);
    }
    DefinitionsFile { operands: operands.into_iter().collect(), ..DefinitionsFile::default() }
}

fn written(reference: &Reference, operand: &Operand) -> format::Operand {
    let bits = |bits: u32| At::from(bits as u16);
    let kinds = |kinds: &[KindId]| kinds.iter().map(|&kind| reference[kind].key.as_str().into()).collect();
    let cases = operand.cases.iter().map(|case| format::Case {
        when: case.when.iter().map(|condition| reference.condition_word(condition)).join(" ").into(),
        bits: case.bits.map(bits),
        per_bit: case.per_bit.map(bits),
        halve: case.halve,
        add: case.add.map(bits),
        kinds: kinds(&case.kinds),
    });
    format::Operand {
        name: Some(operand.page.name.as_str().into()),
        role: Some(operand.role).filter(|role| *role != Role::default()),
        bits: operand.bits.iter().copied().map(bits).collect(),
        depends_on: operand.depends_on.iter().map(|&id| reference[id].key.as_str().into()).collect(),
        align: operand.align.map(bits),
        kinds: kinds(&operand.kinds),
        cases: cases.collect(),
        range: operand.range.map(At::from),
        syntax: operand.syntax.patterns.iter().map(|pattern| pattern.text.as_str().into()).collect(),
        example: operand.syntax.example.clone(),
        notes: operand.notes.iter().map(|&note| reference[note].key.as_str().into()).collect(),
        about: operand.about.text.as_str().into(),
        values: operand
            .syntax
            .values
            .iter()
            .map(|(value, about)| (value.as_str().into(), about.text.as_str().into()))
            .collect(),
        ..format::Operand::default()
    }
}

fn line(reference: &Reference, form: &Form) -> FormLine {
    let slots = form.shape.slots.iter().map(|slot| {
        let page = &reference[slot.operand].page;
        let tags = slot.tags.iter().map(|used| {
            if reference[used.tag].values.is_empty() { &reference[used.tag].page.key } else { &used.shown }
        });
        slot_word(&slot.name, &page.name, &page.key, tags.map(String::as_str))
    });
    let modifiers = form.shape.modifiers.iter().map(|used| {
        let modifier = &reference[used.modifier];
        format!("{}{}", modifier.key, if used.required && !modifier.required { "!" } else { "" })
    });
    FormLine {
        encoding: reference[form.encoding].name.clone(),
        mnemonic: form.mnemonic.to_string(),
        operands: slots.collect(),
        modifiers: modifiers.collect(),
    }
}
