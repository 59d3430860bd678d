//! Reads one HTML page for what it defines and what it points at.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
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

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Anchor,
    Base,
    Link,
    Meta,
    Object,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Attribute {
    Id,
    Url,
    Candidates,
    /// One whose meaning depends on the others of its tag.
    Kept(usize),
    Other,
}

const MAIN: usize = 0;
const QUALIFIER: usize = 1;

pub fn scan(html: &[u8], visitor: &mut impl Visitor) {
    let mut element = Element::Other;
    let mut attribute = Attribute::Other;
    let mut kept: [(String, Option<usize>); 2] = Default::default();
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, span: Span<usize>| -> Option<Infallible> {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                element = classify_element(name);
                kept.iter_mut().for_each(|(_, offset)| *offset = None);
            }
            CallbackEvent::AttributeName { name } => attribute = classify_attribute(element, name),
            CallbackEvent::AttributeValue { value } if attribute != Attribute::Other => {
                let value = String::from_utf8_lossy(value);
                let link = |url| Use { url, offset: span.start, purpose: Purpose::Link };
                match attribute {
                    Attribute::Id => visitor.id(&value),
                    Attribute::Url => visitor.url(link(&value)),
                    Attribute::Candidates => candidates(&value).for_each(|url| visitor.url(link(url))),
                    Attribute::Kept(slot) if kept[slot].1.is_none() => {
                        kept[slot].0.clear();
                        kept[slot].0.push_str(&value);
                        kept[slot].1 = Some(span.start);
                    }
                    Attribute::Kept(_) | Attribute::Other => {}
                }
            }
            CallbackEvent::CloseStartTag { .. } => {
                let [(main, offset), (qualifier, has_qualifier)] = &kept;
                let qualifier = has_qualifier.map(|_| qualifier.as_str());
                if let Some((offset, (url, purpose))) =
                    offset.and_then(|offset| Some((offset, purpose(element, main, qualifier)?)))
                {
                    visitor.url(Use { url, offset, purpose });
                }
            }
            _ => {}
        }
        None
    });
    emitter.naively_switch_states(true);
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
}

fn classify_element(name: &[u8]) -> Element {
    match name {
        b"a" => Element::Anchor,
        b"base" => Element::Base,
        b"link" => Element::Link,
        b"meta" => Element::Meta,
        b"object" => Element::Object,
        _ => Element::Other,
    }
}

fn classify_attribute(element: Element, name: &[u8]) -> Attribute {
    match (element, name) {
        (Element::Anchor | Element::Base | Element::Link, b"href") | (Element::Meta, b"content") => {
            Attribute::Kept(MAIN)
        }
        (Element::Anchor, b"data-fragment") | (Element::Link, b"rel") | (Element::Meta, b"http-equiv") => {
            Attribute::Kept(QUALIFIER)
        }
        (_, b"id") | (Element::Anchor, b"name") => Attribute::Id,
        (_, b"href" | b"src" | b"poster" | b"xlink:href") | (Element::Object, b"data") => Attribute::Url,
        (_, b"srcset" | b"imagesrcset") => Attribute::Candidates,
        _ => Attribute::Other,
    }
}

fn purpose<'a>(element: Element, main: &'a str, qualifier: Option<&'a str>) -> Option<(&'a str, Purpose<'a>)> {
    match (element, qualifier) {
        (Element::Base, _) => Some((main, Purpose::Base)),
        (Element::Meta, Some(header)) if header.eq_ignore_ascii_case("refresh") => {
            Some((refresh_url(main)?, Purpose::Refresh))
        }
        (Element::Meta, _) | (Element::Link, Some("preconnect" | "dns-prefetch")) => None,
        (Element::Anchor, Some(fragment)) => Some((main, Purpose::FragmentRedirect(fragment))),
        _ => Some((main, Purpose::Link)),
    }
}

/// The URL of `0; url='page.html'`.
fn refresh_url(content: &str) -> Option<&str> {
    let rest = content.trim_start_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || ";,".contains(c));
    let rest = match rest.split_once('=') {
        Some((word, url))
            if word.trim().trim_start_matches(|c: char| !c.is_alphabetic()).eq_ignore_ascii_case("url") =>
        {
            url.trim()
        }
        _ => rest.trim(),
    };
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
