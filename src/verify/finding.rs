//! What a check found, and the words for it.

use super::choices::Ask;
use super::examine::Trial;
use super::questions::Expect;
use crate::load::Span;
use crate::model::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The content claims it, and the assembler refuses it.
    Refused,
    /// The assembler takes it, and the content leaves it out.
    Missing,
    Crash,
    /// The machine code disagrees with the layout.
    Layout,
    UnneededException,
    /// The facts do not say how to write it.
    NotChecked,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub fault: Fault,
    /// What it is about, as exceptions name it: `modifier gds`.
    pub subject: String,
    pub mnemonic: String,
    /// The form's index in its target.
    pub form: Option<usize>,
    pub gpus: Vec<String>,
    pub span: Option<Span>,
    pub line: String,
    pub features: String,
    pub words: String,
}

impl Finding {
    pub fn new(fault: Fault, subject: impl Into<String>, mnemonic: &str, span: impl Into<Option<Span>>) -> Self {
        Self {
            fault,
            subject: subject.into(),
            mnemonic: mnemonic.to_owned(),
            form: None,
            gpus: Vec::new(),
            span: span.into(),
            line: String::new(),
            features: String::new(),
            words: String::new(),
        }
    }

    pub fn shown_by(self, trial: &Trial) -> Self {
        let fault = if *trial.answer == super::Answer::Crashed { Fault::Crash } else { self.fault };
        Self {
            fault,
            line: trial.line.text.clone(),
            features: trial.line.features.clone(),
            words: trial.answer.words(),
            ..self
        }
    }
}

impl Fault {
    pub fn of(expect: Expect) -> Self {
        if expect == Expect::No { Self::Missing } else { Self::Refused }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Refused => "is listed, but does not assemble",
            Self::Missing => "assembles, but is missing",
            Self::Crash => "crashes the assembler",
            Self::Layout => "disagrees with the machine code",
            Self::UnneededException => "has an exception that is no longer needed",
            Self::NotChecked => "is not checked, since the facts do not say how to write it",
        }
    }
}

pub fn subject(reference: &Reference, form: &Form, ask: &Ask) -> String {
    let name = |slot: usize| &form.shape.slots[slot].name;
    match ask {
        Ask::Kind { slot, kind } | Ask::Value { slot, kind: Some(kind), .. } => {
            format!("kind {} of {}", reference[*kind].name, name(*slot))
        }
        Ask::Value { slot, text, .. } => format!("value {text} of {}", name(*slot)),
        Ask::Size { slot, bits } => format!("size {} of {}", reference.size_text(&[*bits]), name(*slot)),
        Ask::Case { slot, case } => {
            let (when, _) = reference.case_text(&reference[form.shape.slots[*slot].operand].cases[*case]);
            format!("size of {} {when}", name(*slot))
        }
        Ask::Regardless { slot, case } => {
            let operand = &reference[form.shape.slots[*slot].operand];
            format!(
                "{} as {} {}",
                name(*slot),
                reference.kinds_text(&operand.kinds),
                reference.case_text(&operand.cases[*case]).0
            )
        }
        Ask::Omitted { slot } => format!("form without {}", name(*slot)),
        Ask::Misaligned { kind, .. } => format!("unaligned tuple of {}", reference[*kind].name),
        Ask::Wrap { slot, modifier, .. } => format!("{} on {}", reference[*modifier].name, name(*slot)),
        Ask::Modifier { modifier, .. } => format!("modifier {}", reference[*modifier].name),
        Ask::Without { modifier } => format!("form without {}", reference[*modifier].name),
        Ask::Alias(_) => "alias".to_owned(),
    }
}
