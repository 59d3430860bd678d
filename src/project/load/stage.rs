//! How much of a project a command needs, and so which files it reads.

use super::base;
use super::file_role::FileRole;
use super::files::PRIVATE;

/// Each stage includes those before it. A mistake in a later stage does not stop a command that ends at an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// All that a verdict on a line needs, and the porting notes.
    Facts,
    /// What each instruction does, and the wait states, which rest on its implicit registers.
    Descriptions,
    /// The layouts, and each GPU's resources.
    Hardware,
    /// Where on the site each thing is, and the examples in `verified.lock`.
    Pages,
    /// The checks of prose and of what nothing uses, and the files that only a site needs.
    Lint,
}

impl Stage {
    pub(super) fn needs_file(self, name: &str) -> bool {
        let name = base::split(name).1;
        let name = name.strip_prefix(PRIVATE).unwrap_or(name);
        self >= match FileRole::of(name) {
            Some(FileRole::Settings | FileRole::Definitions | FileRole::Target | FileRole::Note(_)) => Self::Facts,
            // It may hold facts under a misspelt ending.
            None if name.starts_with("content/") => Self::Facts,
            // The ids of headings keep clear of those in the templates.
            Some(FileRole::Page(_) | FileRole::Template(_) | FileRole::Record) => Self::Pages,
            Some(FileRole::Redirects | FileRole::Ledger | FileRole::Grammar) | None => Self::Lint,
        }
    }

    /// Any file of definitions may hold any table, so its text decides, not its folder.
    pub(super) fn needs_definitions(self, text: &str) -> bool {
        if holds_only(text, |table| matches!(table, "layouts" | "resources")) {
            return self >= Self::Hardware;
        }
        self >= Self::Descriptions || may_hold_facts(text)
    }
}

fn may_hold_facts(text: &str) -> bool {
    !holds_only(text, |table| {
        matches!(table, "instructions" | "parts" | "terms" | "categories" | "other_names" | "classes" | "wait_states")
    })
}

/// True only if the text starts with one of these tables, and no line can open a table of another sort.
fn holds_only(text: &str, is_listed: fn(&str) -> bool) -> bool {
    let opens_listed = |line: &str| {
        let table = line.strip_prefix('[').and_then(|header| header.split_once(['.', ']']));
        table.is_some_and(|(table, _)| is_listed(table))
    };
    // A line of Markdown may start with a link. A header has `](` only in quotes or in a comment.
    let is_link = |line: &str| line.find([']', '"', '\'']).is_some_and(|end| line[end..].starts_with("]("));
    let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next().is_some_and(opens_listed)
        && lines.all(|line| !line.starts_with('[') || opens_listed(line) || is_link(line))
}

#[cfg(test)]
mod tests {
    use super::may_hold_facts;

    #[test]
    fn only_a_file_of_descriptions_alone_is_skipped() {
        let descriptions = "# Sums.\n[instructions.add]\nabout = '''\n[sub](instruction:sub) undoes it.'''\n[terms]\n";
        assert!(!may_hold_facts(descriptions));
        for header in ["[kinds.r]", "  [ rules ]", "[[rules.a.parts]]", "[partss]", "['a](b']", "[tags] # [a](b)"] {
            assert!(may_hold_facts(&format!("{descriptions}{header}\n")), "{header}");
        }
        assert!(may_hold_facts(&format!("kinds.r.name = 'r'\n{descriptions}")));
    }
}
