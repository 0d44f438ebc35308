//! Which unchanged lines are shown around the changes.

use std::ops::Range;

use super::Patch;

/// The amounts of context that the keys step through.
const STEPS: [usize; 6] = [0, 1, 3, 10, 25, 100];
const USUAL: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Folds {
    step: usize,
    pub shows_all: bool,
    /// Lines of the page that show wherever they are.
    pub opened: Vec<Range<usize>>,
}

impl Default for Folds {
    fn default() -> Self {
        Self { step: USUAL, shows_all: false, opened: Vec::new() }
    }
}

impl Folds {
    /// How many lines show on either side of a change. `None` if all do.
    pub const fn context(&self) -> Option<usize> {
        if self.shows_all { None } else { Some(STEPS[self.step]) }
    }

    pub const fn widen(&mut self) {
        if self.step + 1 < STEPS.len() { self.step += 1 } else { self.shows_all = true }
    }

    /// It also closes what was opened.
    pub fn narrow(&mut self) {
        if !std::mem::take(&mut self.shows_all) {
            self.step = self.step.saturating_sub(1);
        }
        self.opened.clear();
    }

    /// The indexes of the lines that are folded away. `page_line` gives a kept line's number on the page.
    pub(super) fn gaps(&self, patch: &Patch, page_line: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
        let Some(context) = self.context() else { return Vec::new() };
        let count = patch.lines.len();
        let mut gaps: Vec<Range<usize>> = Vec::new();
        let mut start = 0;
        for run in patch.lines.chunk_by(|one, next| one.kind.is_changed() == next.kind.is_changed()) {
            let end = start + run.len();
            let from = if start == 0 { 0 } else { start + context };
            let to = if end == count { end } else { end.saturating_sub(context) };
            let is_folded = |index: &usize| {
                !run[0].kind.is_changed() && !self.opened.iter().any(|lines| lines.contains(&page_line(*index)))
            };
            for index in (from..to).filter(is_folded) {
                match gaps.last_mut() {
                    Some(gap) if gap.end == index => gap.end += 1,
                    _ => gaps.push(index..index + 1),
                }
            }
            start = end;
        }
        // One line takes no more room than the row that would stand for it.
        gaps.retain(|gap| gap.len() > 1);
        gaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_keep_their_distance_from_changes_and_from_what_was_opened() {
        let kept = |count| " same\n".repeat(count);
        let patch = Patch::of_block("", &format!("{}+a\n{}-b\n{}", kept(10), kept(20), kept(4)), true);
        let gaps = |folds: &Folds| format!("{:?}", folds.gaps(&patch, |index| index));
        let mut folds = Folds::default();
        assert_eq!(gaps(&folds), "[0..7, 14..28]");
        folds.opened.push(20..21);
        assert_eq!(gaps(&folds), "[0..7, 14..20, 21..28]");
        folds.narrow();
        assert_eq!(gaps(&folds), "[0..9, 12..30, 33..36]");
        folds.widen();
        folds.widen();
        assert_eq!(gaps(&folds), "[]");
    }
}
