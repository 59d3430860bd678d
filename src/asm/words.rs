//! A verdict in a reader's words.

use super::judge::{Judge, NamedForms};
use super::typed_words::length_words;
use super::verdict::{Fault, Refusal};
use crate::model::{Form, ModifierId, Range, Spelling, Syntax, Test};
use crate::text::prose::summary;
use crate::text::words::{count, did_you_mean, or_list};
use itertools::Itertools;

/// More alternatives than this are cut short in a sentence.
const MOST_SPELLINGS: usize = 8;

impl Judge<'_> {
    /// One sentence, without its full stop.
    pub fn why(&self, refusal: &Refusal) -> String {
        self.why_on(self.place(), refusal)
    }

    /// The same, with other words for the GPU.
    pub fn why_on(&self, place: &str, refusal: &Refusal) -> String {
        let guess = matches!(refusal.fault, Fault::Mnemonic).then(|| self.guess_mnemonic(refusal.text)).flatten();
        [self.why_without_guess(place, refusal)].into_iter().chain(guess).join("; ")
    }

    /// The same without a search for a misspelt mnemonic, which is slow.
    pub fn why_without_guess(&self, place: &str, refusal: &Refusal) -> String {
        let (reference, text) = (self.reference, refusal.text);
        let form = match (&refusal.fault, refusal.form) {
            (Fault::Guard, _) => return format!("`{text}` is no predicate, so it cannot guard an instruction"),
            (Fault::GuardedParameter, _) => {
                return format!("`{text}` belongs to a call, so the instruction that moves it can have no guard");
            }
            (Fault::Undeclared, _) => return format!("`{text}` is not declared here"),
            (_, Some(index)) => self.form(index),
            (_, None) => return self.unknown_mnemonic(place, text),
        };
        let slot = refusal.slot.map(|slot| &form.shape.slots[slot]);
        let operand = slot.map_or("", |slot| &slot.name);
        let (mnemonic, encoding) = (&form.mnemonic, &reference[form.encoding].name);
        let name = |modifier: &ModifierId| or_list(reference[*modifier].syntax.keywords().unique());
        match &refusal.fault {
            Fault::Mnemonic | Fault::Guard | Fault::GuardedParameter | Fault::Undeclared => {
                self.unknown_mnemonic(place, text)
            }
            Fault::Qualifier { fault, opcode, .. } => self.qualifier_words(place, form, text, *fault, opcode),
            Fault::Version(version) => {
                format!("on {place}, `{text}` needs {}", reference.settings.version_text(*version))
            }
            Fault::Unreadable if text.is_empty() => format!("{operand} of {mnemonic} is missing"),
            Fault::Unreadable if text.starts_with('[') && text.contains('-') && !text.contains('+') => {
                format!("`{text}` is not an address; write a negative offset as in `{}`", text.replacen('-', "+-", 1))
            }
            Fault::Unreadable => format!("`{text}` is not an operand; {mnemonic} has {operand} there"),
            Fault::Punctuation if form.table_line.is_none() => format!("a comma must stand before `{text}`"),
            Fault::Punctuation => {
                format!("`{text}` is not written as {operand} is in `{}`", form.shape.operands_text(reference))
            }
            Fault::Type { wanted, found } => self.type_words(form, refusal, *wanted, *found),
            Fault::Length { wanted, found } => {
                format!(
                    "{operand} of {mnemonic} is {} here, and `{text}` is {}",
                    length_words(*wanted),
                    length_words(*found)
                )
            }
            Fault::NotInVector(kind) => {
                format!("{operand} of {mnemonic} takes no {} in its vector", reference[*kind].name)
            }
            Fault::MixedVector => format!("the items of `{text}` differ in size, or have integers beside floats"),
            Fault::NoCallees => format!("`{text}` is no prototype, and no list or table that holds only functions"),
            Fault::Argument(wanted) => {
                format!("`{text}` stands for a parameter that is {}", self.parameter_words(*wanted))
            }
            Fault::Arguments { wanted, found } => {
                let [wanted, found] = [wanted, found].map(|[results, arguments]| {
                    format!("{} and {}", count(*results, "result"), count(*arguments, "argument"))
                });
                format!("`{text}` has {wanted}, and the call has {found}")
            }
            Fault::FormNotOnGpu => format!("{place} has no {mnemonic}, though its target has"),
            Fault::Partner(encoding) if encoding.is_half_of_pair(reference) => {
                let half = if reference[*encoding].second_half.is_some() { "first" } else { "second" };
                let forms = self.forms_for(mnemonic).into_iter().flat_map(NamedForms::indexes);
                match &forms.map(|index| &reference[self.form(index).encoding].name).collect_vec()[..] {
                    [only] => format!("`{text}` can only be the {half} half of a dual instruction, in {only}"),
                    places => {
                        let places = or_list(places);
                        format!("`{text}` is half of a dual instruction, in {places}, and has no partner that fits")
                    }
                }
            }
            Fault::Partner(_) => format!("`{text}` cannot be half of a dual instruction"),
            Fault::OperandCount { wanted, found } => {
                let (wanted, operands) = (count(*wanted, "operand"), self.operand_list(form));
                format!("{mnemonic} takes {wanted} here, and the line has {found}{operands}")
            }
            Fault::Kind { found, takes } => {
                let found =
                    found.map(|kind| format!(", which is of the kind {}", reference[kind].name)).unwrap_or_default();
                let kinds = takes.iter().map(|&kind| &reference[kind].name);
                let takes = if takes.is_empty() { "a number".to_owned() } else { or_list(kinds) };
                format!("{operand} of {mnemonic} takes {takes}{}, and not `{text}`{found}", self.cases(refusal))
            }
            Fault::ListShape(kind) => format!(
                "`{text}` does not have the items that {operand} needs. {}",
                summary(&reference[*kind].about.text).trim_end_matches('.')
            ),
            Fault::NotOnGpu(_) => format!("{place} has no `{text}`"),
            Fault::NeedsMode(_, mode) => format!("`{text}` needs the mode {}", reference[*mode].key),
            Fault::Size { found, wanted } => {
                let (found, wanted) = (reference.settings.size_text(&[*found]), reference.settings.size_text(wanted));
                format!("{operand} of {mnemonic} takes {wanted}{}, and `{text}` has {found}", self.cases(refusal))
            }
            Fault::Alignment { multiple, .. } => format!("`{text}` must start at a multiple of {multiple}"),
            Fault::NoSuchRegister { kind, count } => match (&reference[*kind].spelling, count) {
                (Spelling::Registers { single, .. }, Some(count)) => {
                    let [first, last] =
                        [0, count.saturating_sub(1)].map(|number| single.replace("{n}", &number.to_string()));
                    format!("`{text}` is not within {first} to {last}, which {place} has")
                }
                _ => format!("`{text}` names no registers"),
            },
            Fault::Value(Some(range)) => format!("`{text}` is out of range for {operand}: {}", within(range)),
            Fault::Value(None) => match slot.map(|slot| &reference[slot.operand].syntax) {
                Some(syntax) if !syntax.patterns.is_empty() => {
                    format!("{operand} cannot be `{text}` on {place}; {}", alternatives(syntax, text))
                }
                _ => format!("`{text}` does not fit in {operand} of {mnemonic}"),
            },
            Fault::Wrap(modifier) => {
                format!("{operand} of {mnemonic} does not take {} as in `{text}`", reference[*modifier].name)
            }
            Fault::WrapOrder(outer, inner) => {
                format!("in `{text}`, {} cannot stand inside {}", reference[*inner].name, reference[*outer].name)
            }
            Fault::UnknownModifier(Some(wanted)) if let Some(control) = self.control_like(form, *wanted) => {
                let (instruction, control) = (form.instruction(), name(&control));
                format!("{instruction} lacks the control `{text}` on {place}; its {encoding} form has {control}")
            }
            Fault::UnknownModifier(_) => {
                let takes = form.shape.modifiers.iter().flat_map(|used| reference[used.modifier].syntax.keywords());
                let takes = takes.unique().collect_vec();
                let takes = if takes.is_empty() { "none".to_owned() } else { or_list(&takes) };
                let has_other_forms = reference.instructions.forms(self.target, form.instruction()).len() > 1;
                let encoding = if has_other_forms { format!(" in {encoding}") } else { String::new() };
                format!("`{text}` is not a modifier of {mnemonic}{encoding} on {place}, which takes {takes}")
            }
            Fault::ModifierValue(_, Some(range)) => format!("`{text}` is out of range: {}", within(range)),
            Fault::ModifierValue(modifier, None) => {
                format!("{mnemonic} does not take `{text}`; {}", alternatives(&reference[*modifier].syntax, text))
            }
            Fault::RepeatedName => format!("`{text}` stands twice in {operand}"),
            Fault::TrailingComma => format!("a counter must follow the comma of `{text}`"),
            Fault::DoubleMinus => {
                format!("`{text}` has two minus signs in a row, which is ambiguous where one may be a modifier")
            }
            Fault::RepeatedModifier(modifier) => format!("`{text}` gives {} a second time", reference[*modifier].name),
            Fault::ModifierOrder(_, later) => format!("`{text}` must come before {}", name(later)),
            Fault::MissingModifier(modifier) => format!("{mnemonic} needs the modifier {}", name(modifier)),
            Fault::Rule(id) => {
                let rule = &reference[*id];
                let what = if text.is_empty() { "the line".to_owned() } else { format!("`{text}`") };
                let sizes =
                    matches!(rule.test, Test::Size { .. }).then(|| format!(". {}", rule.sizes_text(reference, form)));
                let says = summary(&rule.says.text).trim_end_matches('.').to_owned() + &sizes.unwrap_or_default();
                format!("{what} breaks the rule \"{}\": {says}", rule.name)
            }
        }
    }

    /// The GPU or, if the target has none, the target.
    pub fn place(&self) -> &str {
        if self.gpu.is_empty() { &self.reference[self.target].name } else { self.gpu }
    }

    fn unknown_mnemonic(&self, place: &str, text: &str) -> String {
        let reference = self.reference;
        let typed = text.to_ascii_lowercase();
        let (name, suffix) = reference.settings.split(&typed);
        if self.forms_for(name).is_some() && suffix.is_empty() {
            return format!("there is no instruction `{text}`; its name is `{name}`, in lower case");
        } else if self.forms_for(name).is_some() {
            return format!("{name} has no {suffix} form on {place}");
        }
        let other_name = reference.instructions.support(self.target, name);
        let hint = other_name.map(|support| format!("; other targets have it as another name of {}", support.name));
        let targets = || reference.instructions.targets_of(name).collect_vec();
        let has_table = reference.settings.dialect.has_qualifiers() && reference.instructions.names.contains_key(text);
        let hint = hint.or_else(|| has_table.then(|| format!("; it is on {}", reference.target_runs(&targets()))));
        format!("{place} has no instruction `{text}`{}", hint.unwrap_or_default())
    }

    fn guess_mnemonic(&self, text: &str) -> Option<String> {
        let typed = text.to_ascii_lowercase();
        let name = self.reference.settings.split(&typed).0;
        let is_near =
            |known: &&str| known.len().abs_diff(name.len()) <= 2 && known.bytes().next() == name.bytes().next();
        let candidates = self.reference.instructions.names.keys().map(String::as_str).filter(is_near);
        let candidates = candidates.filter(|name| self.forms_for(name).is_some());
        (!self.is_mnemonic_anywhere(text)).then(|| did_you_mean(name, candidates))?
    }

    /// The operands' names, each with what makes it come or go.
    fn operand_list(&self, form: &Form) -> String {
        let reference = self.reference;
        let slots = form.shape.slots.iter().map(|slot| {
            let tags = slot.tags.iter().map(|used| &reference[used.tag]);
            let tags = tags.filter(|tag| tag.present_with.is_some() || tag.absent_with.is_some() || tag.is_optional);
            let facts = tags.flat_map(|tag| tag.facts_text(reference)).map(|fact| format!(" ({fact})"));
            format!("{}{}", slot.name, facts.format(""))
        });
        if form.shape.slots.is_empty() { String::new() } else { format!(": {}", slots.format(", ")) }
    }

    /// " here (with tfe, 1 dword more)", for an operand that has cases.
    fn cases(&self, refusal: &Refusal) -> String {
        let Some((form, slot)) = refusal.form.zip(refusal.slot) else { return String::new() };
        let (reference, shape) = (self.reference, &self.form(form).shape);
        let cases = reference[shape.slots[slot].operand].cases.iter();
        let cases = cases.filter(|case| case.when.iter().all(|condition| shape.can_meet(reference, condition)));
        let cases = cases.map(|case| case.text(reference)).map(|(when, then)| format!("{when}, {then}")).join("; ");
        if cases.is_empty() { cases } else { format!(" here ({cases})") }
    }
}

fn within([low, high]: &Range) -> String {
    format!("the number must be from {low} to {high}")
}

fn alternatives(syntax: &Syntax, typed: &str) -> String {
    let all = syntax.spelt_out();
    // Only a difference in case is corrected, since a similar name may be another register.
    if let Some(spelling) = all.iter().find(|spelling| spelling.eq_ignore_ascii_case(typed)) {
        return format!("did you mean `{spelling}`?");
    }
    let more = (all.len() > MOST_SPELLINGS).then(|| format!("and {} more", all.len() - MOST_SPELLINGS));
    format!("it takes {}", all.iter().take(MOST_SPELLINGS).chain(&more).join(", "))
}
