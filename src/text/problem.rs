//! Faults in a user's files, collected so that one run reports them all.

use crate::text::order::Order;
use crate::text::source::{Sources, Span};
use crate::text::style::{adopt_colours, printable};
use crate::text::words::count;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::IndexMap;
use itertools::Itertools;
use std::fmt;

/// Past this, more messages hide the first ones.
const MOST_SHOWN: usize = 100;

#[derive(Debug, Clone)]
pub struct Problem {
    pub message: String,
    pub span: Option<Span>,
    pub related: Option<(Span, &'static str)>,
    pub help: Option<String>,
    /// The site is right despite it, so it stops nothing.
    pub is_warning: bool,
    /// The facts resolve despite it, so a revision that has it can still be compared.
    pub spares_facts: bool,
}

impl Problem {
    pub fn new(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        let (message, span) = (message.into(), span.into());
        Self { message, span, related: None, help: None, is_warning: false, spares_facts: false }
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::new(span, message) }
    }

    pub fn sparing_facts(self) -> Self {
        Self { spares_facts: true, ..self }
    }

    pub fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.help = help.into().or(self.help);
        self
    }

    pub fn advise(self, help: &str) -> Self {
        self.help(help.to_owned())
    }

    pub fn related(mut self, span: impl Into<Option<Span>>, label: &'static str) -> Self {
        self.related = span.into().map(|span| (span, label));
        self
    }
}

/// Problems rendered with their source lines, as the error of a command.
#[derive(Debug)]
pub struct Report {
    text: String,
    /// For output in other formats than text.
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    pub place: Option<(String, usize)>,
    pub message: String,
}

impl Report {
    /// Passes when there are no problems.
    pub fn unless_empty(problems: Vec<Problem>, sources: &Sources) -> Result<(), Self> {
        if problems.is_empty() { Ok(()) } else { Err(Self::new(problems, sources)) }
    }

    pub fn new(mut problems: Vec<Problem>, sources: &Sources) -> Self {
        problems.order_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
        problems.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        let mut alike: IndexMap<&str, Vec<&Problem>> = IndexMap::new();
        for problem in &problems {
            alike.entry(&problem.message).or_default().push(problem);
        }
        let mut text = String::new();
        let mut entries = Vec::new();
        for group in alike.values().take(MOST_SHOWN) {
            text += &render(group, sources);
            text += "\n\n";
            let first = group[0];
            entries.push(Entry {
                place: first.span.map(|span| (sources.name(span).to_owned(), sources.line(span))),
                message: first.help.iter().fold(first.message.clone(), |all, help| all + "\n" + help),
            });
        }
        let are_warnings = problems.iter().all(|problem| problem.is_warning);
        text += &count(problems.len(), if are_warnings { "warning" } else { "problem" });
        if alike.len() > MOST_SHOWN {
            text += &format!("; the first {MOST_SHOWN} are shown");
        }
        Self { text, entries }
    }
}

/// Shows the first of several problems with one message, and lists where the others are.
fn render(alike: &[&Problem], sources: &Sources) -> String {
    let problem = alike[0];
    let snippet = |span: Span, kind: AnnotationKind, label: Option<&'static str>| {
        Snippet::source(sources.text(span.file))
            .path(printable(sources.name(span)))
            .annotation(kind.span(sources.first_line_of(span)).label(label))
    };
    let level = if problem.is_warning { Level::WARNING } else { Level::ERROR };
    let mut group = Group::with_title(level.primary_title(printable(&problem.message)))
        .elements(problem.span.map(|span| snippet(span, AnnotationKind::Primary, None)))
        .elements(problem.related.map(|(span, label)| snippet(span, AnnotationKind::Context, Some(label))));
    if alike.len() > 1 {
        let spans = alike[1..].iter().filter_map(|other| other.span);
        let more = (alike.len() > 6).then(|| format!("and {} more", alike.len() - 6));
        let places = spans.take(5).map(|span| sources.place(span)).chain(more).join(", ");
        group = group.element(Level::NOTE.message(format!("also at {places}")));
    }
    let help = problem.help.as_ref().map(|help| help.lines().map(printable).join("\n"));
    let group = group.elements(help.map(|help| Level::HELP.message(help)));
    adopt_colours(&Renderer::styled().render(&[group]))
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl std::error::Error for Report {}
