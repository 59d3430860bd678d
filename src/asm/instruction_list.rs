//! A program's instructions in little memory. A library has millions, and filling fresh pages with them would take
//! as long as judging them.

use super::origin::{Origin, Written};

#[derive(Debug, Default)]
pub struct InstructionList<'a> {
    /// Of the file that was named, which most instructions are pieces of.
    file_text: &'a str,
    pieces: Vec<Piece>,
    runs: Vec<Run<'a>>,
}

/// Where an instruction stands in the text of its run.
#[derive(Debug, Clone, Copy)]
struct Piece {
    start: u32,
    end: u32,
    line: u32,
}

/// Instructions in a row that are pieces of one text, and whose origins differ only in their lines.
#[derive(Debug)]
struct Run<'a> {
    first: usize,
    text: &'a str,
    origin: Origin,
}

impl<'a> InstructionList<'a> {
    pub fn for_file(file_text: &'a str) -> Self {
        // Few lines are shorter than this, and pages that stay empty cost nothing.
        Self { file_text, pieces: Vec::with_capacity(file_text.len() / 16), runs: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.pieces.len()
    }

    pub fn push(&mut self, Written { text, origin }: Written<'a>) {
        let offset = text.as_ptr().addr().checked_sub(self.file_text.as_ptr().addr());
        let (whole, start) =
            offset.filter(|offset| *offset < self.file_text.len()).map_or((text, 0), |offset| (self.file_text, offset));
        let goes_on = |run: &Run| std::ptr::eq(run.text, whole) && run.origin.on_line(origin.line) == origin;
        if !self.runs.last().is_some_and(goes_on) {
            self.runs.push(Run { first: self.pieces.len(), text: whole, origin });
        }
        self.pieces.push(Piece { start: start as u32, end: (start + text.len()) as u32, line: origin.line });
    }

    pub fn get(&self, index: usize) -> Written<'a> {
        let (piece, run) = (self.pieces[index], &self.runs[self.runs.partition_point(|run| run.first <= index) - 1]);
        Written { text: &run.text[piece.start as usize..piece.end as usize], origin: run.origin.on_line(piece.line) }
    }
}
