//! Reads a line of an instruction's table of forms: `setp.comparison{.ftz}.f32 p|q:optional, a, b since 7.8 on sm_90`.

use super::forms::{BlockLine, MOST_OPERANDS};
use super::names::{Names, bad_name};
use super::requirements;
use crate::model::{
    DataType, Length, MOST_QUALIFIERS, OperandId, Punctuation, QualifierUse, Reference, Shape, Since, Slot, TagUse,
    TypeId, Typing, number_in,
};
use crate::text::order::Ordered;
use crate::text::problem::Problem;
use crate::text::source::Span;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Far more than any instruction has, so that an example stays small.
const MOST_ITEMS: u32 = 512;

pub struct LineReader<'a> {
    pub names: &'a Names<'a>,
    pub reference: &'a Reference,
    pub tags: &'a FxHashMap<String, TagUse>,
    pub line: &'a BlockLine<'a>,
}

impl LineReader<'_> {
    /// None if it has a mistake, which is reported.
    pub fn read(&self, instruction: &str) -> Option<(Shape, Since)> {
        let (names, text) = (self.names, self.line.text);
        let since_at = text.match_indices("since").map(|(at, _)| at).find(|&at| {
            text[..at].ends_with(char::is_whitespace) && text[at + "since".len()..].starts_with(char::is_whitespace)
        });
        let (form, since) = text.split_at(since_at.unwrap_or(text.len()));
        let (opcode, operands) = form.split_once(char::is_whitespace).unwrap_or((form, ""));
        let is_whole = |rest: &&str| rest.is_empty() || rest.starts_with(['.', '{']);
        let Some(qualifiers) = opcode.strip_prefix(instruction).filter(is_whole) else {
            return self.fault(opcode, format!("this is no form of `{instruction}`"), "start it with the table's key");
        };
        let qualifiers = self.qualifiers(qualifiers)?;
        let slots = self.slots(operands.trim(), &qualifiers)?;
        let since = match since.strip_prefix("since") {
            Some(since) => requirements::read(names, since, self.line.span_of(since)),
            None => requirements::everywhere(names),
        };
        Some((Shape { slots, qualifiers, ..Shape::default() }, since))
    }

    fn fault<T>(&self, part: &str, message: String, help: &str) -> Option<T> {
        self.names.fault(self.line.span_of(part), message, help);
        None
    }

    fn qualifiers(&self, mut rest: &str) -> Option<Vec<QualifierUse>> {
        let mut places: Vec<QualifierUse> = Vec::new();
        while !rest.is_empty() {
            let optional = rest.strip_prefix("{.").and_then(|inner| inner.split_once('}'));
            let required =
                || rest.strip_prefix('.').map(|inner| inner.split_at(inner.find(['.', '{']).unwrap_or(inner.len())));
            let Some((text, after)) = optional.or_else(required).filter(|_| places.len() < MOST_QUALIFIERS) else {
                let help =
                    format!("a form has up to {MOST_QUALIFIERS}, each as in `.sat`, `{{.sat}}` or `.type(s32|u32)`");
                return self.fault(rest, format!("`{rest}` is not a qualifier"), &help);
            };
            let is_expected = optional.is_none() || text.ends_with('!');
            let text = if optional.is_some() { text.trim_end_matches('!') } else { text };
            let mut choice = self.names.qualifiers().choice(self.names, text, self.line.span_of(text))?;
            choice.name.get_or_insert_with(|| self.reference[choice.modifier].name.as_str().into());
            places.push(QualifierUse { choice, required: optional.is_none(), is_expected });
            rest = after;
        }
        Some(places)
    }

    fn slots(&self, text: &str, places: &[QualifierUse]) -> Option<Vec<Slot>> {
        let (mut slots, mut follows_bar) = (Vec::new(), false);
        for piece in text.split_inclusive([',', '|']) {
            let written = piece.trim_end_matches([',', '|']).trim();
            let inner = written.trim_start_matches('[');
            let closes_bracket = inner.matches(']').count() > inner.matches('[').count();
            let punctuation = Punctuation { follows_bar, opens_bracket: written.starts_with('['), closes_bracket };
            let inner = inner.strip_suffix(']').filter(|_| closes_bracket).unwrap_or(inner);
            slots.push(self.slot(inner.trim(), punctuation, places)?);
            follows_bar = piece.ends_with('|');
        }
        if slots.len() > MOST_OPERANDS {
            self.names
                .report(Problem::new(self.line.span_of(text), format!("a form has at most {MOST_OPERANDS} operands")));
            return None;
        }
        Some(slots)
    }

    /// `name=operand:type[length]:tag`, of which only the operand must be there.
    fn slot(&self, text: &str, punctuation: Punctuation, places: &[QualifierUse]) -> Option<Slot> {
        let (names, span) = (self.names, self.line.span_of(text));
        let (name, rest) = text.split_once('=').map_or((None, text), |(name, rest)| (Some(name), rest));
        if let Some(problem) = name.and_then(|name| bad_name(name, span, false)) {
            names.report(problem);
            return None;
        }
        let mut typing = Typing { punctuation, ..Typing::default() };
        let (mut operand, mut tags) = (None, Vec::new());
        for word in rest.split(':') {
            let (word, length) = word.split_at(word.find(['[', '(']).unwrap_or(word.len()));
            if !length.is_empty() {
                typing.length = Some(self.length(length, places)?);
            }
            match (operand, self.tags.get(word)) {
                (None, _) => operand = Some(OperandId(names.find(&names.operands, word, self.line.span_of(word))?)),
                (_, Some(tag)) => tags.push(tag.clone()),
                (_, None) => typing.data = Some(self.data_type(word, self.line.span_of(word), places)?),
            }
        }
        let operand = operand?;
        if let Some(usual) = names.operands.entries[operand.0].1.r#type.as_ref().filter(|_| typing.data.is_none()) {
            typing.data = Some(self.data_type(usual.trim(), span, places)?);
        }
        let name = name.unwrap_or(&self.reference[operand].page.name).to_owned();
        Some(Slot { name, operand, tags, typing: Some(typing.into()) })
    }

    /// A type's key, or the name of the place whose value is the type.
    fn data_type(&self, word: &str, span: Span, places: &[QualifierUse]) -> Option<DataType> {
        let (names, reference) = (self.names, self.reference);
        let Some(place) = places.iter().find(|place| place.name() == word) else {
            // They are sorted only if the word is unknown.
            let tags = std::iter::once_with(|| self.tags.keys().map(String::as_str).ordered()).flatten();
            let known = names.types.entries.keys().copied().chain(tags);
            let found = names.known(names.types.index_of(word), ("type, qualifier or tag", word, span), known);
            return found.map(|index| DataType::Fixed(TypeId(index)));
        };
        let modifier = &reference[place.choice.modifier];
        let types: Vec<_> = place.choice.values.iter().map(|value| modifier.types[usize::from(value)]).collect();
        if let Some(missing) = place.choice.words(reference).zip(&types).find(|(_, id)| id.is_none()) {
            names.fault(span, format!("`{}` is a value of `{word}`, but no type", missing.0), "define it in `types`");
            return None;
        }
        match types[..] {
            [Some(only)] if place.required => Some(DataType::Fixed(only)),
            _ => Some(DataType::Of(word.into())),
        }
    }

    /// `[4]`, `[vec]`, `[shape.n/2]`, `[repeat*2]`, `[1?]` or `(*)`.
    fn length(&self, text: &str, places: &[QualifierUse]) -> Option<Length> {
        let parsed = text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).and_then(|inner| {
            let count = |digits: &str| digits.parse().ok().filter(|count| (1..=MOST_ITEMS).contains(count));
            if let Some(count) = count(inner) {
                return Some(Length::Fixed(count));
            }
            let (inner, over) = inner.split_once('/').unwrap_or((inner, "1"));
            let (inner, times) = inner.split_once('*').unwrap_or((inner, "1"));
            let (name, letter) = inner.split_once('.').unwrap_or((inner, ""));
            let (letter, times, over) = (letter.chars().at_most_one().ok()?, count(times)?, count(over)?);
            let mut words = places.iter().find(|place| place.name() == name)?.choice.words(self.reference);
            let is_count = |number: u32| (1..=MOST_ITEMS).contains(&(number.saturating_mul(times) / over));
            let has_numbers = words.all(|word| number_in(word, letter).is_some_and(is_count));
            has_numbers.then(|| Length::Of { place: name.into(), letter, times, over })
        });
        let by_sign = [("(*)", Length::List), ("[1?]", Length::Single)].into_iter().find(|(sign, _)| *sign == text);
        parsed.or(by_sign.map(|(_, length)| length)).or_else(|| {
            let help = format!(
                "write `[4]`, `[vec]`, `[shape.n/2]` or `(*)`; each value of the qualifier must give 1 to {MOST_ITEMS} items"
            );
            self.fault(text, format!("`{text}` is not a length"), &help)
        })
    }
}
