//! A program's instructions in little memory. A library has millions, and filling fresh pages with them would take
//! as long as judging them.

use super::origin::{Origin, Written};
use std::ops::Range;

/// As a piece's length: all the text of its run.
const WHOLE_RUN: u8 = u8::MAX;

#[derive(Debug, Default)]
pub struct InstructionList<'a> {
    /// Of the file that was named, which most instructions are pieces of.
    file_text: &'a str,
    pieces: Vec<Piece>,
    runs: Vec<Run<'a>>,
}

/// Where an instruction stands, counted from the start of its run.
#[derive(Debug, Clone, Copy)]
struct Piece {
    start: u16,
    length: u8,
    line: u8,
}

/// Instructions in a row that stand near each other in one text, and whose origins differ only in their lines.
#[derive(Debug)]
struct Run<'a> {
    first: usize,
    text: &'a str,
    origin: Origin,
}

/// Where `part` starts in `whole`, if it is a slice of that.
fn offset_in(whole: &str, part: &str) -> Option<usize> {
    part.as_ptr().addr().checked_sub(whole.as_ptr().addr()).filter(|offset| offset + part.len() <= whole.len())
}

impl<'a> Run<'a> {
    fn piece_for(&self, Written { text, origin }: Written) -> Option<Piece> {
        let piece = Piece {
            start: offset_in(self.text, text)?.try_into().ok()?,
            length: text.len().try_into().ok().filter(|length| *length != WHOLE_RUN)?,
            line: origin.line.checked_sub(self.origin.line)?.try_into().ok()?,
        };
        (Origin { line: origin.line, ..self.origin } == origin).then_some(piece)
    }

    fn instruction(&self, Piece { start, length, line }: Piece) -> Written<'a> {
        let text = if length == WHOLE_RUN { self.text } else { &self.text[start.into()..][..length.into()] };
        Written { text, origin: Origin { line: self.origin.line + u32::from(line), ..self.origin } }
    }
}

impl<'a> InstructionList<'a> {
    pub fn for_file(file_text: &'a str) -> Self {
        // Few lines are shorter than this, and pages that stay empty cost nothing.
        Self { file_text, pieces: Vec::with_capacity(file_text.len() / 16), runs: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.pieces.len()
    }

    pub fn push(&mut self, written @ Written { text, origin }: Written<'a>) {
        let piece = self.runs.last().and_then(|run| run.piece_for(written)).unwrap_or_else(|| {
            let length = text.len().try_into().unwrap_or(WHOLE_RUN);
            let start = offset_in(self.file_text, text).filter(|_| length != WHOLE_RUN);
            let text = start.map_or(text, |start| &self.file_text[start..]);
            self.runs.push(Run { first: self.pieces.len(), text, origin });
            Piece { start: 0, length, line: 0 }
        });
        self.pieces.push(piece);
    }

    pub fn get(&self, index: usize) -> Written<'a> {
        self.runs[self.run_of(index)].instruction(self.pieces[index])
    }

    /// What follows an instruction on its line, if it stands in the file that was named.
    pub fn rest_of_line(&self, index: usize) -> Option<&'a str> {
        let text = Some(index).filter(|index| *index < self.count()).map(|index| self.get(index).text)?;
        self.file_text[offset_in(self.file_text, text)? + text.len()..].lines().next()
    }

    pub fn within(&self, indexes: Range<usize>) -> impl ExactSizeIterator<Item = (usize, Written<'a>)> {
        let mut run = self.run_of(indexes.start);
        indexes.map(move |index| {
            run += usize::from(self.runs.get(run + 1).is_some_and(|next| next.first == index));
            (index, self.runs[run].instruction(self.pieces[index]))
        })
    }

    fn run_of(&self, index: usize) -> usize {
        self.runs.partition_point(|run| run.first <= index).saturating_sub(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn instructions_come_back_as_they_were_written() {
        let mut random = fastrand::Rng::with_seed(1);
        let (file, other) =
            [200_000, 900].map(|size| (0..size).map(|_| random.alphabetic()).collect::<String>()).into();
        let (mut list, mut wanted, mut at, mut line) = (InstructionList::for_file(&file), Vec::new(), 0, 1);
        for _ in 0..5000 {
            let most = if random.u8(..20) == 0 { [70_000, 300, 600] } else { [40, 40, 3] };
            (at, line) = ((at + random.usize(..most[0])) % 199_000, (line + random.usize(..most[2])) % 9000);
            let text = if random.u8(..20) == 0 { &other[at % 500..] } else { &file[at..] };
            let origin = Origin { file: 0, line: line as u32, call: (random.u8(..50) == 0).then_some(3) };
            let written = Written { text: &text[..random.usize(most[1] - 50.min(most[1] - 1)..most[1])], origin };
            list.push(written);
            wanted.push((written.text, written.origin));
        }
        assert_eq!(list.within(700..5000).map(|(_, line)| (line.text, line.origin)).collect_vec(), wanted[700..]);
        assert!(wanted.iter().enumerate().all(|(index, (text, _))| list.get(index).text == *text));
    }
}
