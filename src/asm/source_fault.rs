//! Why the assembler refuses a line that is no instruction: a directive, a label or a macro's call.

use crate::model::Version;
use crate::text::words::count;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum SourceFault {
    /// With what should stand there.
    Expected(&'static str),
    /// A directive, and the one that it needs before it.
    Unmatched(&'static str, &'static str),
    UnknownDirective(Box<str>),
    RemovedDirective(Box<str>),
    /// The file's own `.error`, with its message.
    Raised(Box<str>),
    /// Such as the no-break space that comes with text from a web page.
    NotAscii(char),
    Redefined(Box<str>),
    Undeclared(Box<str>),
    /// This directive needs its number at once.
    SetLater(Box<str>),
    UnknownMacro(Box<str>),
    UnknownParameter {
        of: Box<str>,
        name: Box<str>,
    },
    MissingArgument {
        of: Box<str>,
        name: Box<str>,
    },
    TooManyArguments {
        of: Box<str>,
        most: usize,
    },
    TooManyParameters(usize),
    /// A word that stands where a declaration has its type.
    NotDeclarable(Box<str>),
    /// The target lacks the directive.
    DirectiveNotOn {
        name: Box<str>,
        target: Box<str>,
    },
    /// With the declaration in whose header it stands, if any.
    MisplacedDirective(Box<str>, Option<Box<str>>),
    /// The file's version does not know a target or a directive.
    OldVersion {
        name: Box<str>,
        since: Version,
    },
    /// The file names a target whose instructions the wanted one does not all have.
    OtherTarget {
        declared: Box<str>,
        wanted: Box<str>,
    },
    /// Why the target that the file names does not take a line.
    BeyondTarget(Box<str>),
}

impl SourceFault {
    pub fn advice(&self) -> Option<String> {
        Some(match self {
            Self::RemovedDirective(_) => {
                "Delete it. Name the GPU with .amdgcn_target, and describe each kernel with .amdhsa_kernel and .amdgpu_metadata.".into()
            }
            Self::OldVersion { since, .. } => format!("Write `.version {since}`, or a later one."),
            Self::OtherTarget { wanted, .. } => format!("Write `.target {wanted}`."),
            Self::BeyondTarget(_) => "Name a later target in `.target`.".into(),
            Self::SetLater(_) => "Set the symbol earlier in the file.".into(),
            _ => return None,
        })
    }
}

impl fmt::Display for SourceFault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Expected(what) => write!(out, "the assembler expects {what}"),
            Self::Unmatched(directive, opener) => write!(out, "this `{directive}` belongs to no `{opener}`"),
            Self::UnknownDirective(name) => write!(out, "there is no directive or macro `{name}`"),
            Self::RemovedDirective(name) => {
                write!(out, "`{name}` went with version 2 of the code object, which the assembler no longer writes")
            }
            Self::Raised(message) if message.is_empty() => write!(out, "the file raises an error"),
            Self::Raised(message) => write!(out, "the file raises an error: {message}"),
            Self::NotAscii(character) => {
                write!(out, "the assembler takes only ASCII here, and the line has U+{:04X}", u32::from(*character))
            }
            Self::Redefined(name) => write!(out, "`{name}` is already defined"),
            Self::Undeclared(name) => write!(out, "`{name}` is not declared here"),
            Self::SetLater(name) => write!(out, "`{name}` cannot take a symbol that is set later"),
            Self::UnknownMacro(name) => write!(out, "there is no macro `{name}`"),
            Self::UnknownParameter { of, name } => write!(out, "the macro `{of}` has no parameter `{name}`"),
            Self::MissingArgument { of, name } => write!(out, "the macro `{of}` needs a value for `{name}`"),
            Self::TooManyArguments { of, most } => write!(out, "the macro `{of}` takes {}", count(*most, "argument")),
            Self::NotDeclarable(word) => write!(out, "nothing can be declared as `{word}`"),
            Self::DirectiveNotOn { name, target } => write!(out, "{target} has no `{name}`"),
            Self::MisplacedDirective(name, None) => {
                write!(out, "`{name}` stands only between the parameters of a function and its body")
            }
            Self::MisplacedDirective(name, Some(header)) => {
                write!(out, "`{name}` cannot stand in the header of `{header}`")
            }
            Self::OldVersion { name, since } => write!(out, "{name} needs version {since}"),
            Self::OtherTarget { declared, wanted } => {
                write!(out, "the file is for {declared}, and {wanted} does not have all of its instructions")
            }
            Self::BeyondTarget(why) => write!(out, "by the file's own target, {why}"),
            Self::TooManyParameters(most) => write!(out, "isadoc reads no macro with more than {most} parameters"),
        }
    }
}
