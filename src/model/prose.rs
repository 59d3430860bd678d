//! Prose, its pages, and what it links to.

use super::{
    DescriptionId, DirectiveId, KindId, LayoutId, ModifierId, NoteId, PageId, PortingId, Reference, RuleId, Subject,
    Syntax, TargetId,
};
use crate::text::source::{FileId, Span};
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub struct Pages {
    pub all: Vec<Page>,
    /// What each `scheme:key` link in prose leads to.
    pub links: FxHashMap<String, Link>,
    /// The page and id where prose places a kind, a modifier or a rule.
    pub placed: FxHashMap<Link, (PageId, String)>,
}

/// Markdown, and where it was written.
#[derive(Debug, Clone, Default)]
pub struct Prose {
    pub text: String,
    pub span: Option<Span>,
}

/// Prose that several operands share.
#[derive(Debug)]
pub struct Note {
    pub key: String,
    pub body: Prose,
}

#[derive(Debug)]
pub struct Page {
    pub key: String,
    pub title: String,
    pub path: String,
    pub anchors: Vec<String>,
    pub labels: Vec<Label>,
    pub body: Prose,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Label {
    pub name: String,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Link {
    Subject(Subject),
    Modifier(ModifierId),
    Kind(KindId),
    Rule(RuleId),
    Target(TargetId),
    /// A page, and an id on it.
    Page(PageId, Option<String>),
}

/// What a piece of prose is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    Site,
    Builtins,
    Page(PageId),
    Note(NoteId),
    Kind(KindId),
    Modifier(ModifierId),
    Descriptor(LayoutId),
    Subject(Subject),
    Target(TargetId),
    Porting(PortingId),
    Directive(DirectiveId),
    Description(DescriptionId),
}

/// The images and other files that the content links to, by their paths in the site.
#[derive(Debug, Default)]
pub struct LinkedFiles {
    /// Each with its path in the project.
    pub all: std::collections::BTreeMap<String, String>,
    /// What a link in a file of the content leads to.
    pub by_link: FxHashMap<(FileId, String), String>,
    /// Each style sheet, with a file that it names.
    pub named_by_sheets: Vec<(String, String)>,
    pub logo: Option<String>,
    pub icon: Option<String>,
    pub stylesheets: Vec<String>,
}

impl Reference {
    /// Every piece of Markdown, with what it is about.
    pub fn all_prose(&self) -> Vec<(Topic, &Prose)> {
        fn values(syntax: &Syntax) -> impl Iterator<Item = &Prose> {
            syntax.values.iter().map(|(_, about)| about)
        }
        let mut all = vec![(Topic::Site, &self.settings.about), (Topic::Site, &self.settings.footer)];
        all.extend(self.encodings.iter().map(|encoding| (Topic::Site, &encoding.about)));
        all.extend(self.modes.iter().map(|mode| (Topic::Site, &mode.about)));
        all.extend(self.lane_maps.iter().map(|map| (Topic::Site, &map.about)));
        all.extend(self.rules.iter().map(|rule| (Topic::Site, &rule.says)));
        all.extend(self.wait_states.iter().map(|row| (Topic::Site, &row.about)));
        all.extend(self.porting_ids().map(|id| (Topic::Porting(id), &self[id].instead)));
        all.extend(self.directive_ids().map(|id| (Topic::Directive(id), &self[id].about)));
        all.push((Topic::Site, &self.settings.about_instructions));
        all.extend(self.description_ids().map(|id| (Topic::Description(id), &self[id].about)));
        all.extend(self.builtins.compilers.iter().map(|compiler| (Topic::Builtins, &compiler.about)));
        all.extend(self.other_names.iter().map(|group| (Topic::Site, &group.about)));
        all.extend(self.page_ids().map(|id| (Topic::Page(id), &self[id].body)));
        all.extend(self.note_ids().map(|id| (Topic::Note(id), &self[id].body)));
        all.extend(self.kind_ids().map(|id| (Topic::Kind(id), &self[id].about)));
        all.extend(self.tag_ids().map(|id| (Topic::Subject(Subject::Tag(id)), &self[id].about)));
        all.extend(self.resources.iter().map(|resource| (Topic::Site, &resource.about)));
        for id in self.layout_ids() {
            all.extend(self[id].descriptor.prose().map(|prose| (Topic::Descriptor(id), prose)));
        }
        for id in self.modifier_ids() {
            all.extend(values(&self[id].syntax).chain([&self[id].about]).map(|prose| (Topic::Modifier(id), prose)));
        }
        for id in self.operand_ids() {
            let topic = Topic::Subject(Subject::Operand(id));
            all.extend(values(&self[id].syntax).chain([&self[id].about]).map(|prose| (topic, prose)));
        }
        for id in self.target_ids() {
            let reasons = self[id].exceptions.iter().map(|exception| &exception.reason);
            all.extend(reasons.chain([&self[id].about]).map(|prose| (Topic::Target(id), prose)));
        }
        all.retain(|(_, prose)| !prose.text.is_empty());
        all
    }
}
