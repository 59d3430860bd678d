//! What a report says of a program's directives on one of its two targets.

use super::line_report::Status;
use super::notes::Notes;
use super::port::why_it_differs;
use crate::asm::directives::{DirectiveLine, Directives};
use crate::asm::{DirectiveFault, DirectiveJudge, Judge, Platform};
use crate::model::{FeatureSetting, GpuName, PortingId};
use crate::text::prose::words;

/// A target as the user named it.
pub struct Named<'a> {
    pub judge: Judge<'a>,
    /// The GPU that was named, or else all of the target's.
    pub gpus: Vec<&'a str>,
    /// The features of a target ID. Without any, they are as each file says.
    pub settings: Vec<FeatureSetting>,
}

#[derive(Debug)]
pub(super) struct Finding {
    /// Of the line, among those that were judged.
    pub index: usize,
    pub status: Status,
    pub why: String,
    /// What to write, where that follows from the facts alone.
    pub rewrite: Option<String>,
    pub notes: Vec<PortingId>,
    pub fault: Option<DirectiveFault>,
}

impl<'a> Named<'a> {
    /// `typed` is the name that the judge was made for, so it has been checked.
    pub fn new(judge: Judge<'a>, typed: &str) -> Self {
        let is_gpu = judge.gpu.eq_ignore_ascii_case(GpuName::gpu_in(typed));
        let all = judge.reference[judge.target].processors.iter().map(String::as_str);
        let gpus = if is_gpu { vec![judge.gpu] } else { all.collect() };
        let settings = judge.reference.settings_named(judge.target, typed).unwrap_or_default();
        Self { judge, gpus, settings }
    }
}

/// At most one for each line, in order. `refused` is the status of a fault: `Breaks` on the new side.
/// Only that side has porting notes, and lines that differ.
pub(super) fn findings(lines: &[DirectiveLine], named: &Named, refused: Status, notes: &Notes) -> Vec<Finding> {
    let Named { judge: Judge { reference, target, gpu, modes, .. }, gpus, settings } = named;
    let judge = DirectiveJudge::new(reference, lines, Platform { target: *target, gpu, gpus, settings, modes });
    let notes_for = |directives: &[_], differs| {
        if refused == Status::Breaks && !directives.is_empty() {
            notes.for_directives(directives, differs)
        } else {
            Vec::new()
        }
    };
    let faulty = |index, fault: DirectiveFault| Finding {
        index,
        status: if fault.is_unjudged() { Status::Unjudged } else { refused },
        why: judge.why(index, &fault),
        rewrite: judge.right_line(&fault).map(|line| match fault {
            DirectiveFault::OtherGpu(id) => format!("Write `{line}`. {}", words(&reference[id].about.text).trim()),
            _ => format!("Write `{line}`."),
        }),
        notes: notes_for(fault.directives(), false),
        fault: Some(fault),
    };
    let differing = |index: usize| {
        let notes = notes_for(Directives::new(reference, lines).turned_on(&lines[index]).as_slice(), true);
        (!notes.is_empty()).then(|| {
            let why = why_it_differs(&named.judge);
            Finding { index, status: Status::Differs, why, rewrite: None, notes, fault: None }
        })
    };
    let finding = |index| judge.fault(index).map(|fault| faulty(index, fault)).or_else(|| differing(index));
    (0..lines.len()).filter_map(finding).collect()
}
