//! What to say of a hazard.

use super::Hazard;
use crate::model::WaitTable;
use crate::text::words::{and_list, count};
use itertools::Itertools;

/// In a row's `fix`, it stands for the second instruction's first source.
const SOURCE: &str = "src0";

impl Hazard {
    /// The same for all hazards of a row, a kind and a count.
    pub fn rule(&self, table: &WaitTable, place: &str) -> String {
        let (reference, row) = (table.reference, table.row(self.row));
        let need = row.need_text(reference, self.needed);
        let kinds = Vec::from_iter(self.kind.filter(|_| !row.kinds.is_empty()));
        let kinds = if kinds.is_empty() { row.kinds_on(&reference[table.target]) } else { kinds };
        format!("{place} needs {need}{} where {}", self.source(table), row.text(reference, &kinds))
    }

    /// Whose rule it is, if the manual and the compiler do not both ask for it.
    fn source(&self, table: &WaitTable) -> String {
        match self.by_compiler {
            _ if table.row(self.row).is_compiler_only => " (by the compiler, not the manual)".to_owned(),
            Some(0) => " (by the manual; the compiler inserts none)".to_owned(),
            Some(count) if count < self.needed => format!(" (by the manual; the compiler inserts {count})"),
            _ => String::new(),
        }
    }

    /// None if one line ends the wait, whatever else stands between the two.
    pub fn counts(&self, table: &WaitTable) -> Option<[u32; 2]> {
        (!table.row(self.row).needs_one_line()).then_some([self.needed, self.found])
    }

    /// The lines to put before the second instruction. None if the target has no instruction that idles.
    /// `source` is that instruction's first source.
    pub fn fix(&self, table: &WaitTable, source: Option<&str>) -> Option<Vec<String>> {
        let (reference, target) = (table.reference, &table.reference[table.target]);
        if let Some(fix) = &table.row(self.row).fix {
            return Some(vec![
                fix.replace(SOURCE, source.unwrap_or(SOURCE));
                self.counts(table).map_or(1, |_| self.lack() as usize)
            ]);
        }
        let idlers = target.classes.iter().map(|&id| &reference[id]);
        let (name, most) = idlers.filter_map(|class| class.mnemonics.first().zip(class.idles_up_to)).next()?;
        let starts = (0..self.lack()).step_by(most as usize);
        Some(starts.map(|done| format!("{name} {}", most.min(self.lack() - done) - 1)).collect())
    }

    pub fn advice(&self, table: &WaitTable, source: Option<&str>) -> String {
        let Some(lines) = self.fix(table, source) else {
            return format!("Add {} before it.", count(self.lack() as usize, "wait state"));
        };
        let runs = lines.iter().dedup_with_count().map(|(times, line)| match times {
            1 => format!("`{line}`"),
            _ => format!("`{line}` {times} times"),
        });
        format!("Add {} before it.", and_list(runs))
    }
}
