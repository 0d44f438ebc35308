//! One file's hunks as git prints them, read into numbered lines.

use std::ops::Range;

use crate::team::request::Comment;
use crate::text::fingerprint;

#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub lines: Vec<PatchLine>,
    /// Stands for the lines where comparing them all would be slow.
    pub fingerprint: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PatchLine {
    pub kind: LineKind,
    pub text: String,
}

/// Numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    HunkStart,
    Kept {
        old: usize,
        new: usize,
    },
    Removed {
        old: usize,
    },
    Added {
        new: usize,
    },
    /// Such as that the file's last line has no line break.
    Note,
}

impl LineKind {
    /// Its number in the file as it was, or as it is.
    pub const fn number(self, before: bool) -> Option<usize> {
        match (self, before) {
            (Self::Kept { old, .. } | Self::Removed { old }, true) => Some(old),
            (Self::Kept { new, .. } | Self::Added { new }, false) => Some(new),
            _ => None,
        }
    }
}

impl Patch {
    pub fn parse(text: &str) -> Self {
        let mut lines = Vec::new();
        let mut next = None;
        for line in text.split_terminator('\n') {
            let (kind, text) = match (&mut next, line.split_at_checked(1).unwrap_or((line, ""))) {
                _ if line.starts_with("@@ ") => {
                    next = hunk_start(line);
                    (LineKind::HunkStart, line)
                }
                (Some((old, new)), (" " | "", text)) => (LineKind::Kept { old: advance(old), new: advance(new) }, text),
                (Some((old, _)), ("-", text)) => (LineKind::Removed { old: advance(old) }, text),
                (Some((_, new)), ("+", text)) => (LineKind::Added { new: advance(new) }, text),
                (Some(_), ("\\", text)) => (LineKind::Note, text.trim()),
                _ => (LineKind::Note, line),
            };
            lines.push(PatchLine { kind, text: text.to_owned() });
        }
        drop_uniform_carriage_returns(&mut lines);
        Self { lines, fingerprint: fingerprint(text) }
    }

    /// The indexes of the lines that start hunks.
    pub fn hunks(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.lines.iter().enumerate().filter(|(_, line)| line.kind == LineKind::HunkStart).map(|(index, _)| index)
    }

    /// An empty comment on the lines at `indexes`: on those that the file has now, or else on the removed ones.
    pub fn comment(&self, path: &str, revision: u32, indexes: Range<usize>) -> Option<Comment> {
        [false, true].into_iter().find_map(|removed| {
            let (numbers, quoted): (Vec<usize>, Vec<&str>) =
                self.side(removed).filter(|(index, _)| indexes.contains(index)).map(|(_, line)| line).unzip();
            let lines = *numbers.first()?..numbers.last()? + 1;
            let path = Some(path.to_owned());
            Some(Comment { path, removed, quote: quoted.join("\n"), ..Comment::on("", revision, lines) })
        })
    }

    /// The indexes of the lines that a comment quotes. A later round may have removed them.
    pub fn find(&self, comment: &Comment) -> Option<Range<usize>> {
        let nearest = [comment.removed, !comment.removed].into_iter().filter_map(|before| {
            let (indexes, lines): (Vec<usize>, Vec<_>) = self.side(before).unzip();
            let found = comment.find_among(&lines)?;
            Some((lines[found.start].0.abs_diff(comment.lines.start), indexes[found.start]..indexes[found.end - 1] + 1))
        });
        nearest.min_by_key(|(distance, _)| *distance).map(|(_, indexes)| indexes)
    }

    /// Each line of the file as it was or as it is: its index here, its number and its text.
    fn side(&self, before: bool) -> impl Iterator<Item = (usize, (usize, &str))> {
        let lines = self.lines.iter().enumerate();
        lines.filter_map(move |(index, line)| Some((index, (line.kind.number(before)?, line.text.as_str()))))
    }
}

/// The first old and new line of `@@ -12,3 +14,5 @@`.
fn hunk_start(header: &str) -> Option<(usize, usize)> {
    let mut starts = header.split(' ').skip(1).map(|range| range.get(1..)?.split(',').next()?.parse::<usize>().ok());
    Some((starts.next()??.saturating_sub(1), starts.next()??.saturating_sub(1)))
}

const fn advance(number: &mut usize) -> usize {
    *number += 1;
    *number - 1
}

/// In a file with Windows line ends they are noise. Where only some lines have one, it may be the change.
fn drop_uniform_carriage_returns(lines: &mut [PatchLine]) {
    let is_code = |line: &PatchLine| !matches!(line.kind, LineKind::HunkStart | LineKind::Note);
    if lines.iter().all(|line| !is_code(line) || line.text.ends_with('\r')) {
        for line in lines.iter_mut().filter(|line| is_code(line)) {
            line.text.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{LineKind, Patch};

    fn texts(patch: &Patch) -> Vec<&str> {
        patch.lines.iter().map(|line| line.text.as_str()).collect()
    }

    #[test]
    fn lines_that_look_like_headers_are_still_lines() {
        let patch = Patch::parse("@@ -7,2 +9,2 @@ fn f\n 認\n--- a\n+++ b\n\\ No newline\n");
        let expected = ["@@ -7,2 +9,2 @@ fn f", "認", "-- a", "++ b", "No newline"];
        assert_eq!(texts(&patch), expected);
        assert_eq!(patch.lines[2].kind, LineKind::Removed { old: 7 });
        assert_eq!(patch.lines[3].kind, LineKind::Added { new: 9 });
    }

    #[test]
    fn a_carriage_return_shows_only_where_it_differs() {
        assert_eq!(texts(&Patch::parse("@@ -1 +1 @@\n-a\r\n+b\r\n"))[1..], ["a", "b"]);
        assert_eq!(texts(&Patch::parse("@@ -1 +1 @@\n-a\n+a\r\n"))[1..], ["a", "a\r"]);
    }

    #[test]
    fn a_comment_is_found_again_on_either_side() {
        let first = Patch::parse("@@ -1,2 +1,2 @@\n keep\n-old\n+new\n");
        let on_removed = first.comment("a", 1, 2..3).unwrap();
        assert_eq!((on_removed.place().as_str(), first.find(&on_removed)), ("removed line 2", Some(2..3)));
        let on_range = first.comment("a", 1, 1..4).unwrap();
        assert_eq!((on_range.place().as_str(), on_range.quote.as_str()), ("lines 1-2", "keep\nnew"));
        assert_eq!(first.comment("a", 1, 0..1), None);
        let second = Patch::parse("@@ -1,2 +1,2 @@\n keep\n-new\n+newer\n");
        assert_eq!((second.find(&on_range), second.find(&on_removed)), (Some(1..3), None));
    }
}
