//! Reads one HTML page for what it defines and what it points at.

use html5gum::{Emitter, State, Tokenizer, naive_next_state};
use std::borrow::Cow;
use std::convert::Infallible;

/// A URL as the page has it.
pub struct Use<'a> {
    pub url: &'a str,
    pub offset: usize,
    pub purpose: Purpose<'a>,
}

pub enum Purpose<'a> {
    Link,
    Base,
    /// A `meta` refresh.
    Refresh,
    /// On a redirect page of ours, where this fragment goes.
    FragmentRedirect(&'a str),
}

pub trait Visitor {
    fn id(&mut self, id: &str);
    fn url(&mut self, found: Use<'_>);
}

/// What an attribute is to us.
#[derive(Clone, Copy, PartialEq)]
enum Attribute {
    Id,
    Url,
    Candidates,
    /// The `href` or `content` whose meaning depends on the tag's qualifier.
    Main,
    Qualifier,
    Other,
}

/// Takes the tokenizer's pieces as they come. Unlike html5gum's callback emitter, it copies no
/// text and no attribute that is not a link.
struct Scanner<'a, V> {
    visitor: &'a mut V,
    offset: usize,
    tag: Vec<u8>,
    is_end_tag: bool,
    is_self_closing: bool,
    /// The tag whose end closes raw text, as in `<script>`.
    raw_text_tag: Vec<u8>,
    name: Vec<u8>,
    /// Known once the attribute's value starts.
    attribute: Attribute,
    value: Vec<u8>,
    value_offset: usize,
    main: Vec<u8>,
    main_offset: Option<usize>,
    qualifier: Option<String>,
}

pub fn scan(html: &[u8], visitor: &mut impl Visitor) {
    let scanner = Scanner {
        visitor,
        offset: 0,
        tag: Vec::new(),
        is_end_tag: false,
        is_self_closing: false,
        raw_text_tag: Vec::new(),
        name: Vec::new(),
        attribute: Attribute::Other,
        value: Vec::new(),
        value_offset: 0,
        main: Vec::new(),
        main_offset: None,
        qualifier: None,
    };
    let Ok(()) = Tokenizer::new_with_emitter(html, scanner).finish();
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

impl<V: Visitor> Scanner<'_, V> {
    fn start_tag(&mut self, is_end_tag: bool) {
        self.tag.clear();
        (self.is_end_tag, self.is_self_closing) = (is_end_tag, false);
    }

    fn end_attribute(&mut self) {
        let mut link = |url: &str| self.visitor.url(Use { url, offset: self.value_offset, purpose: Purpose::Link });
        match std::mem::replace(&mut self.attribute, Attribute::Other) {
            Attribute::Other => {}
            Attribute::Id => self.visitor.id(&text(&self.value)),
            Attribute::Url => link(&text(&self.value)),
            Attribute::Candidates => candidates(&text(&self.value)).for_each(link),
            Attribute::Main if self.main_offset.is_some() => {}
            Attribute::Main => {
                std::mem::swap(&mut self.main, &mut self.value);
                self.main_offset = Some(self.value_offset);
            }
            Attribute::Qualifier => self.qualifier = Some(text(&self.value).into_owned()),
        }
    }
}

macro_rules! ignore {
    ($($method:ident($($argument:ty)?);)*) => {$(fn $method(&mut self $(, _: $argument)?) {})*};
}

impl<V: Visitor> Emitter for Scanner<'_, V> {
    type Token = Infallible;

    fn move_position(&mut self, offset: isize) {
        self.offset = self.offset.wrapping_add_signed(offset);
    }

    fn init_start_tag(&mut self) {
        self.start_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.start_tag(true);
    }

    fn set_self_closing(&mut self) {
        self.is_self_closing = true;
    }

    fn push_tag_name(&mut self, part: &[u8]) {
        self.tag.extend_from_slice(part);
    }

    fn init_attribute(&mut self) {
        self.end_attribute();
        self.name.clear();
    }

    fn push_attribute_name(&mut self, part: &[u8]) {
        self.name.extend_from_slice(part);
    }

    fn push_attribute_value(&mut self, part: &[u8]) {
        if !self.name.is_empty() {
            self.attribute = if self.is_end_tag { Attribute::Other } else { classify(&self.tag, &self.name) };
            self.value_offset = self.offset.saturating_sub(part.len());
            self.name.clear();
            self.value.clear();
        }
        if self.attribute != Attribute::Other {
            self.value.extend_from_slice(part);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_attribute();
        let qualifier = self.qualifier.take();
        if let Some(offset) = self.main_offset.take()
            && let Some((url, purpose)) = purpose(&self.tag, &text(&self.main), qualifier.as_deref())
        {
            self.visitor.url(Use { url, offset, purpose });
        }
        // Readers without scripts follow what is in `<noscript>`, and SVG's `<title/>` holds nothing.
        let state = naive_next_state(&self.tag).filter(|_| {
            !self.is_end_tag && self.tag != b"noscript" && (!self.is_self_closing || self.tag == b"script")
        })?;
        self.raw_text_tag.clone_from(&self.tag);
        Some(state)
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.tag == self.raw_text_tag
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    ignore! {
        set_last_start_tag(Option<&[u8]>); emit_eof(); emit_error(html5gum::Error); emit_string(&[u8]);
        init_comment(); push_comment(&[u8]); emit_current_comment();
        init_doctype(); push_doctype_name(&[u8]); set_force_quirks(); emit_current_doctype();
        set_doctype_public_identifier(&[u8]); push_doctype_public_identifier(&[u8]);
        set_doctype_system_identifier(&[u8]); push_doctype_system_identifier(&[u8]);
        init_processing_instruction(); emit_current_processing_instruction();
        push_processing_instruction_target(&[u8]); push_processing_instruction_data(&[u8]);
    }
}

fn classify(tag: &[u8], attribute: &[u8]) -> Attribute {
    match (tag, attribute) {
        (b"a" | b"base" | b"link", b"href") | (b"meta", b"content") => Attribute::Main,
        (b"a", b"data-fragment") | (b"link", b"rel") | (b"meta", b"http-equiv") => Attribute::Qualifier,
        (_, b"id") | (b"a", b"name") => Attribute::Id,
        (_, b"href" | b"src" | b"poster" | b"xlink:href") | (b"object", b"data") => Attribute::Url,
        (_, b"srcset" | b"imagesrcset") => Attribute::Candidates,
        _ => Attribute::Other,
    }
}

fn purpose<'a>(tag: &[u8], main: &'a str, qualifier: Option<&'a str>) -> Option<(&'a str, Purpose<'a>)> {
    match (tag, qualifier) {
        (b"base", _) => Some((main, Purpose::Base)),
        (b"meta", Some(header)) if header.eq_ignore_ascii_case("refresh") => {
            Some((refresh_url(main)?, Purpose::Refresh))
        }
        (b"meta", _) => None,
        (b"link", Some(relation))
            if ["preconnect", "dns-prefetch"].iter().any(|hint| hint.eq_ignore_ascii_case(relation)) =>
        {
            None
        }
        (b"a", Some(fragment)) => Some((main, Purpose::FragmentRedirect(fragment))),
        _ => Some((main, Purpose::Link)),
    }
}

/// The URL of `0; url='page.html'`.
fn refresh_url(content: &str) -> Option<&str> {
    let after_delay = content.trim_start().trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start();
    let rest = after_delay.strip_prefix([';', ',']).unwrap_or(after_delay).trim();
    let rest = rest
        .split_once('=')
        .filter(|(word, _)| word.trim().eq_ignore_ascii_case("url"))
        .map_or(rest, |(_, url)| url.trim());
    let url = match rest.chars().next()? {
        quote @ ('\'' | '"') => rest[1..].split(quote).next()?,
        _ => rest,
    };
    (!url.is_empty()).then_some(url)
}

/// The URLs of a `srcset`. A URL may hold commas, but no blanks.
fn candidates(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ',');
        let (url, after) = rest.split_at(rest.find(|c: char| c.is_ascii_whitespace()).unwrap_or(rest.len()));
        rest = if url.ends_with(',') { after } else { after.split_once(',').map_or("", |(_, next)| next) };
        (!url.is_empty()).then(|| url.trim_end_matches(','))
    })
}
