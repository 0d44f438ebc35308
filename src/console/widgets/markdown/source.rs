//! A Markdown text, and which of its bytes are on the page so far.

use std::ops::Range;

pub struct Source<'a> {
    pub text: &'a str,
    line_starts: Vec<usize>,
    shown: Vec<bool>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let later_starts = text.match_indices('\n').map(|(at, _)| at + 1);
        let shown = text.bytes().map(|byte| byte.is_ascii_whitespace()).collect();
        Self { text, line_starts: [0].into_iter().chain(later_starts).collect(), shown }
    }

    pub fn get(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) - 1
    }

    pub fn line_start(&self, number: usize) -> usize {
        self.line_starts.get(number).copied().unwrap_or(self.text.len())
    }

    /// The numbers of the lines on which `range` has more than white space.
    pub fn lines_of(&self, range: &Range<usize>) -> Range<usize> {
        let text = self.get(range.clone());
        let start = range.start + text.len() - text.trim_ascii_start().len();
        match text.trim_ascii().len() {
            0 => 0..0,
            length => self.line_at(start)..self.line_at(start + length - 1) + 1,
        }
    }

    pub fn mark_shown(&mut self, range: Range<usize>) {
        if let Some(bytes) = self.shown.get_mut(range) {
            bytes.fill(true);
        }
    }

    /// Marks the run of `marks` that starts at `offset`, and returns where it ends.
    pub fn mark_run_shown(&mut self, offset: usize, marks: &str) -> usize {
        let rest = self.get(offset..self.text.len());
        let end = self.text.len() - rest.trim_start_matches(|c| marks.contains(c)).len();
        self.mark_shown(offset..end);
        end
    }

    /// The first byte of a line that is not on the page yet.
    pub fn first_unshown(&self, number: usize) -> Option<usize> {
        (self.line_start(number)..self.line_start(number + 1)).find(|at| !self.shown[*at])
    }

    pub fn is_shown(&self, mut numbers: Range<usize>) -> bool {
        numbers.all(|number| self.first_unshown(number).is_none())
    }
}
