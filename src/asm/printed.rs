//! Takes apart a line that an assembler printed, where no form may be known for it yet.

use super::expression::Value;
use super::judge::Judge;
use super::terms::{Body, Registers, Size, Term, TermReader};
use crate::model::{Encoding, Form, KindId, Mnemonic, Reference, Spelling};
use crate::text::cursor::{Cursor, is_name_byte};
use itertools::Itertools;

/// One instruction, which may be half of its line.
#[derive(Debug, Clone)]
pub struct Printed {
    pub text: String,
    pub mnemonic: Mnemonic,
    pub half: Option<Half>,
    pub operands: Vec<(Token, String)>,
    pub modifiers: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Half {
    First,
    Second,
}

/// What an operand is, apart from its number and the modifiers around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Token {
    /// With its size in bits.
    Register(KindId, u32),
    /// A kind that has no size, such as `off`.
    Word(KindId),
    Number,
    /// A list that no kind describes.
    List,
    Other,
}

impl Token {
    pub fn kind(self) -> Option<KindId> {
        if let Self::Register(kind, _) | Self::Word(kind) = self { Some(kind) } else { None }
    }
}

impl Half {
    /// Where the forms of an encoding stand in their line, if they share it.
    pub fn of(encoding: &Encoding) -> Option<Self> {
        encoding.lines.first().map(|_| if word_before_form(encoding).is_some() { Self::Second } else { Self::First })
    }
}

fn word_before_form(encoding: &Encoding) -> Option<&str> {
    encoding.lines.first()?.split_once("{form}")?.0.split_whitespace().last()
}

/// The first word of an instruction, and the rest.
pub fn split_mnemonic(text: &str) -> (&str, &str) {
    let mut cursor = Cursor::new(text);
    cursor.skip_blanks();
    (cursor.take_while(is_name_byte), cursor.rest())
}

/// The mnemonic that stands in a form's place on a line.
pub fn mnemonic_for<'t>(reference: &Reference, form: &Form, line: &'t str) -> Option<&'t str> {
    let half = word_before_form(&reference[form.encoding])
        .map_or(Some(line), |separator| Some(line.split_once(separator)?.1))?;
    Some(split_mnemonic(half).0).filter(|mnemonic| !mnemonic.is_empty())
}

/// Whether the line names this form, and not another encoding or another instruction.
pub fn names_form(reference: &Reference, form: &Form, line: &str) -> bool {
    mnemonic_for(reference, form, line).is_some_and(|printed| {
        let (instruction, suffix) = reference.settings.split(printed);
        instruction == form.instruction() && [form.full_suffix(reference), ""].contains(&suffix)
    })
}

impl Printed {
    /// One instruction, or the two halves of a pair. The judge supplies the spellings of registers.
    pub fn read(judge: &Judge, line: &str) -> Vec<Self> {
        let mut separators = judge.reference.encodings.iter().filter_map(word_before_form).dedup();
        match separators.find_map(|separator| line.split_once(separator)) {
            Some((first, second)) => {
                vec![Self::new(judge, first, Some(Half::First)), Self::new(judge, second, Some(Half::Second))]
            }
            None => vec![Self::new(judge, line, None)],
        }
    }

    fn new(judge: &Judge, text: &str, half: Option<Half>) -> Self {
        let (mnemonic, rest) = split_mnemonic(text);
        let symbols = judge.no_symbols.at(0);
        let reader = judge.reader(&symbols);
        let terms = reader.read(rest);
        // Modifiers follow the last comma, and the words between the two are one operand.
        let last_comma = terms.iter().rposition(|term| term.separator == Some(','));
        let (leading, others) = terms.split_at(last_comma.unwrap_or(0));
        let is_operand = |term: &&Term| term.separator == Some(',') || !is_modifier(term);
        let (last, modifiers) = others.split_at(others.iter().take_while(is_operand).count());
        let operand = |terms: &[Term]| match terms {
            [only] => (token(judge.reference, &reader, &only.body), only.text.to_owned()),
            _ => (Token::Other, Term::text_of(terms).to_owned()),
        };
        Self {
            text: text.trim().to_owned(),
            mnemonic: judge.reference.settings.mnemonic(mnemonic),
            half,
            operands: leading.chunks(1).chain(Some(last).filter(|last| !last.is_empty())).map(operand).collect(),
            modifiers: modifiers.iter().map(|term| term.text.to_owned()).collect(),
        }
    }

    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        self.operands.iter().map(|(token, _)| *token)
    }

    /// Its mnemonic, operands and modifiers.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let rest = self.operands.iter().map(|(_, text)| text).chain(&self.modifiers);
        [&*self.mnemonic].into_iter().chain(rest.map(String::as_str))
    }
}

/// An unknown word in lower case is taken for a new modifier.
fn is_modifier(term: &Term) -> bool {
    let is_word = term.text.starts_with(|first: char| first.is_ascii_lowercase())
        && term.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_unknown_word = is_word && term.body == Body::Number(Value::Unknown);
    term.body == Body::Setting || !term.modifiers.is_empty() || is_unknown_word
}

fn token(reference: &Reference, reader: &TermReader, body: &Body) -> Token {
    match *body {
        Body::Registers(Registers { kind, size, .. }) => match size {
            Size::Count(count @ 1..=0xffff) => Token::Register(kind, count as u32 * reference.settings.unit_bits),
            Size::Bits(bits) => Token::Register(kind, bits),
            Size::Any => Token::Word(kind),
            Size::Count(_) => Token::Other,
        },
        Body::List(ref items) => {
            let as_kind = |kind: KindId| {
                let Spelling::Named(sizes) = &reference[kind].spelling else { return None };
                let (bits, _) = sizes.iter().find(|(_, lists)| lists.iter().any(|list| reader.is_like(list, items)))?;
                Some(Token::Register(kind, *bits))
            };
            reference.kind_ids().find_map(as_kind).unwrap_or(Token::List)
        }
        Body::Number(Value::Integer(_) | Value::Float(_)) | Body::Marked(..) => Token::Number,
        _ => Token::Other,
    }
}

/// The line with another text in place of a whole operand or modifier.
pub fn with_term_replaced(line: &str, term: &str, text: &str) -> Option<String> {
    let sides = line.match_indices(term).map(|(start, _)| (&line[..start], &line[start + term.len()..]));
    let mut whole =
        sides.filter(|(before, after)| before.ends_with(' ') && (after.is_empty() || after.starts_with([' ', ','])));
    whole.next().map(|(before, after)| [before, text, after].concat())
}
