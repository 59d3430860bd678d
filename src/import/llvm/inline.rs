//! The inline markup of reST: roles, emphasis, literals and escapes.

use super::rst::{Block, Node, Parsed, descendants, fault};
use crate::text::source::Span;
use itertools::Itertools;

#[derive(Debug, Clone, PartialEq)]
pub enum Inline {
    Text(String),
    Emphasis(String),
    Strong(String),
    Code(String),
    Ref { text: String, label: String },
    Doc { text: String, name: String },
}

pub fn parse(text: &str, span: Span) -> Parsed<Vec<Inline>> {
    let mut inlines = Vec::new();
    let mut plain = String::new();
    let mut rest = text;
    let mut may_open = true;
    while let Some(first) = rest.chars().next() {
        if let Some((inline, after)) = if may_open { markup(rest, span)? } else { None } {
            inlines.extend((!plain.is_empty()).then(|| Inline::Text(std::mem::take(&mut plain))));
            inlines.push(inline);
            rest = after;
            continue;
        }
        let mut characters = rest[first.len_utf8()..].chars();
        let meant =
            if first == '\\' { characters.next().filter(|escaped| !escaped.is_whitespace()) } else { Some(first) };
        plain.extend(meant);
        may_open = meant.is_none_or(|before| before.is_whitespace() || "-:/'\"<([{,".contains(before));
        rest = characters.as_str();
    }
    inlines.extend((!plain.is_empty()).then_some(Inline::Text(plain)));
    Ok(inlines)
}

/// The markup at the start of `text`, and what follows it.
fn markup(text: &str, span: Span) -> Parsed<Option<(Inline, &str)>> {
    let role = text.strip_prefix(':').and_then(|rest| {
        let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic())?);
        Some((name, rest.strip_prefix(":`")?))
    });
    if let Some((role, rest)) = role {
        let Some((inside, after)) = rest.split_once('`') else {
            return fault(span, format!("a :{role}: is not closed"));
        };
        let (shown, target) =
            inside.strip_suffix('>').and_then(|inside| inside.rsplit_once('<')).unwrap_or((inside, inside));
        let (text, target) = (shown.trim().replace('\\', ""), target.to_owned());
        return match role {
            "ref" => Ok(Some((Inline::Ref { text, label: target }, after))),
            "doc" => Ok(Some((Inline::Doc { text, name: target }, after))),
            _ => fault(span, format!("the importer does not know the role :{role}:")),
        };
    }
    type Style = fn(String) -> Inline;
    let styles: [(&str, Style); 4] =
        [("``", Inline::Code), ("**", Inline::Strong), ("*", Inline::Emphasis), ("`", Inline::Emphasis)];
    let styled = styles.iter().find(|(mark, _)| text.starts_with(mark)).and_then(|(mark, style)| {
        // Markup is short, and a search without a bound would take quadratic time.
        let nearby = &text[..text.floor_char_boundary(2000)];
        let (inside, _) = nearby[mark.len()..].split_once(mark)?;
        let is_tight = !inside.is_empty() && inside.trim() == inside;
        let shown = if *mark == "``" { inside.to_owned() } else { inside.replace('\\', "") };
        is_tight.then(|| (style(shown), &text[inside.len() + 2 * mark.len()..]))
    });
    Ok(styled)
}

impl Inline {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Emphasis(text) | Self::Strong(text) | Self::Code(text) => text,
            Self::Ref { text, .. } | Self::Doc { text, .. } => text,
        }
    }
}

/// What a reader sees.
pub fn plain(text: &str, span: Span) -> Parsed<String> {
    Ok(parse(text, span)?.iter().map(Inline::text).collect())
}

/// What a reader sees of each paragraph, on one line.
pub fn paragraphs(nodes: &[Node]) -> Parsed<Vec<(String, &Node)>> {
    let texts = descendants(nodes).into_iter().filter_map(|node| match &node.block {
        Block::Paragraph(text) => Some(plain(text, node.span).map(|text| (text.split_whitespace().join(" "), node))),
        _ => None,
    });
    texts.collect()
}

/// The text and label of each `:ref:` in a paragraph.
pub fn references(node: &Node) -> Parsed<Vec<(String, String)>> {
    let Block::Paragraph(text) = &node.block else { return Ok(Vec::new()) };
    let references = parse(text, node.span)?.into_iter().filter_map(|inline| match inline {
        Inline::Ref { text, label } => Some((text, label)),
        _ => None,
    });
    Ok(references.collect())
}
