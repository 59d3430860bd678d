//! As much of HTML's tree construction as links depend on: what is inside SVG, MathML or a template.
//!
//! In SVG and MathML a tag can close itself, and `<script>`, `<style>` and `<title>` hold markup. The
//! elements around them are not tracked, which keeps the scan of an ordinary page fast.

use super::tag::{Attribute, Namespace, Tag};
use xxhash_rust::xxh3::xxh3_64;

/// How far up an end tag looks for its element, so that stray ones cost linear time.
const MOST_DEPTH: usize = 256;

/// HTML's start tags that end SVG and MathML.
const LEAVE_FOREIGN: &str = "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i \
    img li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var";
/// With those above, the elements that are taken to be open around an SVG that nothing closed.
const CONTAINERS: &str = "a article aside button caption details dialog fieldset figcaption figure footer form \
    header label main nav section summary tbody td th thead tr";
const NO_END_TAG: &str = "area base body br col embed head hr html image img input link meta param source track wbr";
const END_AT_SIBLING: &str = "dd dt li option p td th";

fn is_among(names: &str, name: &[u8]) -> bool {
    names.as_bytes().split(|byte| *byte == b' ').any(|known| known == name)
}

struct Element {
    /// A hash.
    name: u64,
    namespace: Namespace,
    /// The standard's integration points, such as `<foreignObject>`.
    holds_html: bool,
}

struct Template {
    /// How many elements were open at its start.
    depth: usize,
    is_inert: bool,
}

#[derive(Default)]
pub struct Nesting {
    /// From the outermost `<svg>` or `<math>` inwards.
    elements: Vec<Element>,
    templates: Vec<Template>,
}

impl Nesting {
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty() && self.templates.is_empty()
    }

    pub fn is_foreign(&self) -> bool {
        self.elements.last().is_some_and(|element| element.namespace != Namespace::Html)
    }

    /// Enters a start tag, and notes in it where it stands.
    pub fn open(&mut self, tag: &mut Tag) {
        let name = tag.name.as_slice();
        if self.foreign_parent().is_some()
            && (is_among(LEAVE_FOREIGN, name) || name == b"font" && tag.has(Attribute::FontStyle))
        {
            self.leave_foreign();
        }
        let parent = self.foreign_parent();
        let is_in_annotation = parent.is_some_and(|parent| parent.name == xxh3_64(b"annotation-xml"));
        tag.namespace = match (parent, name) {
            (_, b"svg") if parent.is_none() || is_in_annotation => Namespace::Svg,
            (Some(parent), _) => parent.namespace,
            (None, b"math") => Namespace::MathMl,
            (None, _) => Namespace::Html,
        };
        tag.is_in_template = !self.templates.is_empty();
        tag.is_inert = self.templates.last().is_some_and(|template| template.is_inert);
        if tag.namespace == Namespace::Html && name == b"template" {
            let is_inert = tag.is_inert || !tag.is(Attribute::ShadowRootMode, &["open", "closed"]);
            self.templates.push(Template { depth: self.elements.len(), is_inert });
        }
        let stays_open = match tag.namespace {
            Namespace::Html => self.elements.last().is_some_and(|last| {
                !(is_among(NO_END_TAG, name) || last.name == xxh3_64(name) && is_among(END_AT_SIBLING, name))
            }),
            Namespace::Svg | Namespace::MathMl => !tag.is_self_closing,
        };
        if stays_open {
            self.elements.push(Element { name: xxh3_64(name), namespace: tag.namespace, holds_html: holds_html(tag) });
        }
    }

    pub fn close(&mut self, name: &[u8]) {
        if name == b"template"
            && let Some(template) = self.templates.pop()
        {
            return self.elements.truncate(template.depth);
        }
        if self.elements.is_empty() {
            return;
        }
        if matches!(name, b"p" | b"br") {
            self.leave_foreign();
        }
        if let Some(depth) = self.depth_after(name) {
            self.elements.truncate(depth);
        }
    }

    /// How many elements stay open after this end tag, unless it is ignored.
    fn depth_after(&self, name: &[u8]) -> Option<usize> {
        let hash = xxh3_64(name);
        let inside_out = self.elements.iter().enumerate().rev().take(MOST_DEPTH);
        let mut foreign = inside_out.clone().take_while(|(_, element)| element.namespace != Namespace::Html);
        if let Some((depth, _)) = foreign.find(|(_, element)| element.name == hash) {
            return Some(depth);
        }
        // HTML's end tags do not reach out of an element that holds HTML.
        for (depth, element) in inside_out {
            match element.namespace {
                Namespace::Html if element.name == hash => return Some(depth),
                Namespace::Svg | Namespace::MathMl if element.holds_html => return None,
                _ => {}
            }
        }
        (name != b"body" && (is_among(LEAVE_FOREIGN, name) || is_among(CONTAINERS, name))).then_some(0)
    }

    /// The current element, if its children are SVG or MathML.
    fn foreign_parent(&self) -> Option<&Element> {
        self.elements.last().filter(|element| !element.holds_html)
    }

    fn leave_foreign(&mut self) {
        while self.foreign_parent().is_some() {
            self.elements.pop();
        }
    }
}

fn holds_html(tag: &Tag) -> bool {
    match (tag.namespace, tag.name.as_slice()) {
        (Namespace::Html, _)
        | (Namespace::Svg, b"foreignobject" | b"desc" | b"title")
        | (Namespace::MathMl, b"mi" | b"mo" | b"mn" | b"ms" | b"mtext") => true,
        (Namespace::MathMl, b"annotation-xml") => tag.is(Attribute::Encoding, &["text/html", "application/xhtml+xml"]),
        _ => false,
    }
}
