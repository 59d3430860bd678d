//! One instruction of a program, with the symbols that it sees.

use super::judge::Judge;
use super::printed::split_mnemonic;
use super::program::Origin;
use super::symbols::Symbols;
use super::unjudged::Unjudged;
use super::verdict::Verdict;

#[derive(Debug)]
pub struct Statement<'a> {
    /// Without labels and comments, and with a macro's arguments filled in.
    pub text: &'a str,
    pub origin: Origin,
    pub(super) symbols: Symbols<'a>,
    pub(super) follows_preprocessor: bool,
}

impl<'a> Statement<'a> {
    pub fn verdict<'s>(&'s self, judge: &'s Judge) -> Verdict<'s> {
        let operands = || split_mnemonic(self.text).1;
        match judge.judge_with(self.text, &self.symbols) {
            // To the preprocessor, an unknown name may be any text.
            Verdict::Illegal(_)
                if self.follows_preprocessor && Unjudged::of_operand(operands(), judge, &self.symbols).is_some() =>
            {
                Verdict::Unjudged(self.text)
            }
            verdict => verdict,
        }
    }

    /// The same symbols under another instruction.
    pub fn is_legal_as(&self, text: &str, judge: &Judge) -> bool {
        matches!(judge.judge_with(text, &self.symbols), Verdict::Legal(_))
    }

    /// `part` is the text that the verdict names.
    pub fn why_unjudged(&self, judge: &Judge, part: &str) -> Unjudged {
        match Unjudged::of_operand(part, judge, &self.symbols) {
            Some(_) if self.follows_preprocessor => Unjudged::Preprocessor,
            reason => reason.unwrap_or(Unjudged::NoGrammar),
        }
    }
}
