//! Wait states as readers get them: a row's phrases, and the rows of one instruction with its own numbers.

use super::class::LineTest;
use super::{ClassId, Count, Form, PageId, Prose, Reference, RowSets, TargetId, Wait, WaitTable, bits};
use crate::text::order::Ordered;
use crate::text::words::{count, or_list};
use itertools::Itertools;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The key of the prose page that explains a project's wait states.
const GUIDE: &str = "wait_states";

/// A row that some line of an instruction takes part in.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct InstructionWait {
    /// If the instruction is the first of the two, the counts are those for its passes.
    pub wait: Wait,
    pub is_first: bool,
    /// The forms and lines that it holds for, as in "_sdwa with dst_sel". Empty if it holds for all.
    pub only: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Passes {
    pub number: u32,
    /// The lines that take so many. Empty if all do.
    pub only: String,
}

impl Passes {
    /// "8 passes"
    pub fn text(&self) -> String {
        format!("{} {}", count(self.number as usize, "pass"), self.only).trim_end().to_owned()
    }
}

impl Count {
    /// Each number, with the passes of the first instruction if it goes by those.
    pub fn numbers(&self) -> Vec<(u32, Option<u32>)> {
        match self {
            Self::Fixed(count) => vec![(*count, None)],
            Self::ByPasses(counts) => counts.iter().map(|(&passes, &count)| (count, Some(passes))).collect(),
            Self::UntilEnded => Vec::new(),
        }
    }

    fn most(&self) -> u32 {
        match self {
            Self::ByPasses(counts) => counts.values().copied().max().unwrap_or(0),
            _ => self.after(None),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.most() == 0
    }

    /// For a first instruction that takes one of these numbers of passes.
    fn narrowed(&self, passes: &[u32]) -> Self {
        match (self, passes) {
            (Self::ByPasses(_), [] | [_]) => Self::Fixed(self.after(passes.first().copied())),
            (Self::ByPasses(_), _) => Self::ByPasses(passes.iter().map(|&one| (one, self.after(Some(one)))).collect()),
            _ => self.clone(),
        }
    }
}

impl Wait {
    /// Whole sentences on what counts towards it, when it holds, and what else meets it.
    pub fn conditions(&self, reference: &Reference, target: TargetId) -> Vec<String> {
        let row = &reference[self.id];
        let counted = match self.count {
            Count::UntilEnded => Some("No number of wait states is enough.".to_owned()),
            _ => row.counted.map(|class| format!("Only {} counts.", reference[class].title)),
        };
        counted.into_iter().chain(row.conditions_text(reference, &reference[target])).collect()
    }

    /// None if such a first instruction needs nothing, even by the compiler's count.
    fn narrowed(&self, passes: &[u32]) -> Option<Self> {
        let count = self.count.narrowed(passes);
        let compiler = self.compiler.as_ref().map(|other| other.narrowed(passes)).filter(|other| *other != count);
        let needs_some = !count.is_zero() || compiler.as_ref().is_some_and(|other| !other.is_zero());
        needs_some.then_some(Self { id: self.id, count, compiler })
    }
}

impl WaitTable<'_> {
    /// The rows that ask for a wait, and those where only the compiler waits, in the order that the content has them.
    pub fn needed_and_unasked(&self) -> [Vec<&Wait>; 2] {
        let rows = self.waits.iter().ordered_by_key(|wait| self.reference[wait.id].span);
        <(Vec<_>, Vec<_>)>::into(rows.partition(|wait| !wait.count.is_zero()))
    }

    /// Each number of passes that an instruction with these forms can take.
    pub fn passes_of(&self, forms: &[usize]) -> Vec<Passes> {
        let reference = self.reference;
        if reference[self.target].classes.iter().all(|&id| reference[id].passes.is_none()) {
            return Vec::new();
        }
        let of_form = |&index: &usize| {
            let (form, classes) = (&reference[self.target].forms[index], self.classes(index));
            bits(classes.possible).map(ClassId).filter_map(move |id| {
                Some(Passes { number: reference[id].passes?, only: classes.lines_text(reference, form, id) })
            })
        };
        forms.iter().flat_map(of_form).ordered().dedup().collect()
    }

    /// The rows of the instruction with these forms: those in which it is first, and then the others. Among either,
    /// the longest waits lead, since a short one is not enough where a longer one fits too.
    pub fn waits_of(&self, forms: &[usize]) -> Vec<InstructionWait> {
        let passes = self.passes(forms.iter().fold(0, |set, &form| set | self.classes(form).possible));
        let mut by_row = BTreeMap::<_, Vec<(String, usize)>>::new();
        for &form in forms {
            for (side, row, lines) in self.rows_of_form(form) {
                by_row.entry((side, row)).or_default().push((lines, form));
            }
        }
        let waits = by_row.into_iter().filter_map(|((side, row), found)| {
            let wait = if side == 0 { self.waits[row].narrowed(&passes)? } else { self.waits[row].clone() };
            Some(InstructionWait { wait, is_first: side == 0, only: self.only_text(found, forms.len()) })
        });
        waits.sorted_by_cached_key(|found| (!found.is_first, Reverse(found.wait.count.most()))).collect()
    }

    /// `found` has some of an instruction's forms, each after the lines of it that are meant.
    fn only_text(&self, mut found: Vec<(String, usize)>, all_forms: usize) -> String {
        let (reference, forms) = (self.reference, &self.reference[self.target].forms);
        if found.len() == all_forms && found.iter().map(|(lines, _)| lines).all_equal() {
            return found.swap_remove(0).0;
        }
        let name = |form: &Form| match form.full_suffix(reference) {
            "" => reference[form.encoding].name.clone(),
            suffix => suffix.to_owned(),
        };
        found.sort();
        let groups = found.chunk_by(|a, b| a.0 == b.0).map(|group| {
            let names = or_list(group.iter().map(|(_, form)| name(&forms[*form])).unique());
            format!("{names} {}", group[0].0).trim_end().to_owned()
        });
        groups.collect_vec().join("; ")
    }

    /// Each side and row that a form can take part in, with the lines of it that do.
    fn rows_of_form(&self, index: usize) -> Vec<(usize, usize, String)> {
        let (reference, found) = (self.reference, self.form(index));
        let form = &reference[self.target].forms[index];
        let (mut always, mut sometimes) = (self.for_any_registers(), Vec::<(RowSets, String)>::new());
        for used in found.uses.iter().filter(|used| used.rows != [0; 2]) {
            let of_files = self.files_of(index, used).iter().fold(0, |rows, &file| rows | self.rows_of_file(file));
            let rows = used.rows.map(|rows| rows & of_files);
            match used.only_if.as_ref().map(|(test, wanted)| (test, *wanted, test.on_form(reference, form))) {
                Some((test, wanted, None)) => {
                    let except = if wanted { "" } else { "except " };
                    sometimes.push((rows, format!("{except}{}", LineTest::any_text(reference, [test]))));
                }
                Some((_, wanted, Some(answer))) if answer != wanted => {}
                _ => always = [0, 1].map(|side| always[side] | rows[side]),
            }
        }
        let (of_classes, mut all) = (self.rows_of_classes(found.classes.possible), Vec::new());
        for side in 0..2 {
            let fitting = sometimes.iter().fold(always[side], |all, (rows, _)| all | rows[side]);
            for row in bits(fitting & of_classes[side]) {
                let class = [&self.row(row).first, &self.row(row).second][side].class;
                let mut lines = found.classes.lines_text(reference, form, class);
                if always[side] >> row & 1 == 0 {
                    let uses = sometimes.iter().filter(|(rows, _)| rows[side] >> row & 1 == 1);
                    let gap = if lines.is_empty() { "" } else { ", and " };
                    lines = lines + gap + &or_list(uses.map(|(_, text)| text).unique());
                }
                all.push((side, row, lines));
            }
        }
        all
    }
}

impl Reference {
    pub fn targets_with_waits(&self) -> impl DoubleEndedIterator<Item = TargetId> + Clone {
        self.target_ids().filter(|&id| !self[id].waits.is_empty())
    }

    pub fn wait_guide(&self) -> Option<PageId> {
        self.page_ids().find(|&id| self[id].key == GUIDE)
    }

    /// The first paragraph of the guide, which stands above each table.
    pub fn wait_introduction(&self) -> Prose {
        let Some(body) = self.wait_guide().map(|id| &self[id].body) else { return Prose::default() };
        Prose { text: body.text.trim().lines().take_while(|line| !line.trim().is_empty()).join("\n"), span: body.span }
    }
}
