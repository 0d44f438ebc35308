//! Every line of a text before and after a change, each with its numbers.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::words;
use crate::console::widgets::line::expand_tabs;
use crate::team::work::review::Remark;
use crate::text::reveal;

/// Past this, a coarser diff will do.
const TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct Patch {
    /// A file's path, or a language's name.
    pub language: String,
    pub lines: Vec<PatchLine>,
    pub remarks: Vec<Remark>,
    /// A removed line and the added one after it share a row.
    pub is_side_by_side: bool,
    /// How many lines count as kept although their indentation has changed.
    pub reindented: usize,
    /// A hash of the lines, so that comparing two patches is quick.
    pub fingerprint: u64,
}

/// How the person has chosen to see changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arrangement {
    pub ignores_indentation: bool,
    pub is_side_by_side: bool,
}

#[derive(Clone, Debug)]
pub struct PatchLine {
    pub kind: LineKind,
    pub text: String,
    /// Only if that differs from `text`.
    shown: Option<Box<str>>,
    /// Bytes of [`Self::shown`].
    pub changed_words: Vec<Range<usize>>,
    pub lacks_newline: bool,
}

/// Numbers count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineKind {
    Kept { old: usize, new: usize },
    Removed { old: usize },
    Added { new: usize },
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

    pub const fn is_changed(self) -> bool {
        !matches!(self, Self::Kept { .. })
    }

    pub const fn is_removed(self) -> bool {
        matches!(self, Self::Removed { .. })
    }

    pub const fn is_added(self) -> bool {
        matches!(self, Self::Added { .. })
    }
}

impl PatchLine {
    fn new(kind: LineKind, text: &str) -> Self {
        Self { kind, text: text.to_owned(), shown: None, changed_words: Vec::new(), lacks_newline: false }
    }

    /// With its tabs expanded, and nothing invisible.
    pub fn shown(&self) -> &str {
        self.shown.as_deref().unwrap_or(&self.text)
    }
}

impl Patch {
    /// From the hunks of a unified diff.
    pub fn parse(path: &str, hunks: &str, arrangement: Arrangement) -> Self {
        let mut lines: Vec<PatchLine> = Vec::new();
        let mut numbers = Numbers::default();
        for line in hunks.split_terminator('\n') {
            if line.starts_with("@@ ") {
                numbers = Numbers::of_hunk(line).unwrap_or(numbers);
            } else if let (true, Some(last)) = (line.starts_with('\\'), lines.last_mut()) {
                last.lacks_newline = true;
            } else {
                lines.push(numbers.read(line));
            }
        }
        Self::new(path, lines, arrangement)
    }

    pub fn between(language: &str, old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| {
            Vec::from_iter(text.trim_ascii_end().lines().map(|line| PatchLine::new(LineKind::Added { new: 0 }, line)))
        });
        Self::new(language, compare(&old, &new, |line| &line.text), Arrangement::default())
    }

    /// A block of code. In a diff, each line has its sign first.
    pub fn of_block(language: &str, text: &str, is_diff: bool) -> Self {
        let mut numbers = Numbers::default();
        let read = |line| if is_diff { numbers.read(line) } else { PatchLine::new(numbers.kept(), line) };
        Self::new(language, text.lines().map(read).collect(), Arrangement::default())
    }

    fn new(language: &str, mut lines: Vec<PatchLine>, arrangement: Arrangement) -> Self {
        let mut reindented = 0;
        if arrangement.ignores_indentation {
            (lines, reindented) = without_reindents(&lines);
        }
        drop_unchanged_carriage_returns(&mut lines);
        let mut hasher = DefaultHasher::new();
        (language, arrangement).hash(&mut hasher);
        for line in &mut lines {
            (line.kind, &line.text, line.lacks_newline).hash(&mut hasher);
            let shown = expand_tabs(&reveal(&line.text));
            line.shown = (shown != line.text).then(|| shown.into());
        }
        let has_side = |before| lines.iter().any(|line| line.kind.number(before).is_some());
        let is_side_by_side = arrangement.is_side_by_side && has_side(true) && has_side(false);
        let deadline = Instant::now() + TIMEOUT;
        let continues = |one: &PatchLine, next: &PatchLine| {
            (one.kind.is_changed() && next.kind.is_added()) || (one.kind.is_removed() && next.kind.is_removed())
        };
        for replacement in lines.chunk_by_mut(continues) {
            words::compare(replacement, is_side_by_side, deadline);
        }
        Self {
            language: language.to_owned(),
            lines,
            remarks: Vec::new(),
            is_side_by_side,
            reindented,
            fingerprint: hasher.finish(),
        }
    }

    /// The index of the first line of each run of changed lines.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = usize> {
        let is_changed = |index: usize| self.lines[index].kind.is_changed();
        (0..self.lines.len()).filter(move |&index| is_changed(index) && !index.checked_sub(1).is_some_and(is_changed))
    }

    /// Each line of the file as it was or as it is: its index here, its number and its text.
    pub fn side(&self, before: bool) -> impl Iterator<Item = (usize, (usize, &str))> {
        let lines = self.lines.iter().enumerate();
        lines.filter_map(move |(index, line)| Some((index, (line.kind.number(before)?, line.text.as_str()))))
    }
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.remarks == other.remarks
    }
}

/// The numbers of the next old and new line.
#[derive(Clone, Copy, Default)]
struct Numbers {
    old: usize,
    new: usize,
}

impl Numbers {
    /// From `@@ -12,3 +14,5 @@`.
    fn of_hunk(header: &str) -> Option<Self> {
        let mut starts =
            header.split(' ').skip(1).map(|range| range.get(1..)?.split(',').next()?.parse::<usize>().ok());
        Some(Self { old: starts.next()??.saturating_sub(1), new: starts.next()??.saturating_sub(1) })
    }

    fn read(&mut self, line: &str) -> PatchLine {
        match line.split_at_checked(1) {
            Some(("-", text)) => PatchLine::new(LineKind::Removed { old: advance(&mut self.old) }, text),
            Some(("+", text)) => PatchLine::new(LineKind::Added { new: advance(&mut self.new) }, text),
            Some((" ", text)) => PatchLine::new(self.kept(), text),
            _ => PatchLine::new(self.kept(), line),
        }
    }

    const fn kept(&mut self) -> LineKind {
        LineKind::Kept { old: advance(&mut self.old), new: advance(&mut self.new) }
    }
}

const fn advance(number: &mut usize) -> usize {
    *number += 1;
    *number - 1
}

/// Lines count as kept if `key` is the same for both, and then show as they are now.
fn compare(old: &[PatchLine], new: &[PatchLine], key: fn(&PatchLine) -> &str) -> Vec<PatchLine> {
    let [old_keys, new_keys] =
        [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| (key(line), line.lacks_newline))));
    let numbered = |line: &PatchLine, kind| PatchLine { kind, ..line.clone() };
    let mut lines = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Myers, &old_keys, &new_keys, Some(Instant::now() + TIMEOUT)) {
        let (before, after) = (step.old_range(), step.new_range());
        if step.tag() == DiffTag::Equal {
            lines.extend(before.zip(after).map(|(was, at)| numbered(&new[at], LineKind::Kept { old: was, new: at })));
        } else {
            lines.extend(before.map(|at| numbered(&old[at], LineKind::Removed { old: at })));
            lines.extend(after.map(|at| numbered(&new[at], LineKind::Added { new: at })));
        }
    }
    lines
}

/// With how many lines were only re-indented.
fn without_reindents(lines: &[PatchLine]) -> (Vec<PatchLine>, usize) {
    let [old, new] = [true, false]
        .map(|before| Vec::from_iter(lines.iter().filter(|line| line.kind.number(before).is_some()).cloned()));
    let lines = compare(&old, &new, |line| line.text.trim_start_matches([' ', '\t']));
    let has_moved =
        |line: &&PatchLine| matches!(line.kind, LineKind::Kept { old: was, .. } if old[was].text != line.text);
    let count = lines.iter().filter(has_moved).count();
    (lines, count)
}

/// Carriage returns are noise, unless changed lines and their neighbours do not all end the same way.
fn drop_unchanged_carriage_returns(lines: &mut [PatchLine]) {
    let mut keeps = vec![false; lines.len()];
    let mut start = 0;
    for run in lines.chunk_by(|one, next| one.kind.is_changed() == next.kind.is_changed()) {
        let around = usize::saturating_sub(start, 1)..lines.len().min(start + run.len() + 1);
        let has_end = |line: &&PatchLine| !line.lacks_newline;
        let ends_in =
            |is_crlf| lines[around.clone()].iter().filter(has_end).any(|line| line.text.ends_with('\r') == is_crlf);
        if run[0].kind.is_changed() && ends_in(true) && ends_in(false) {
            keeps[around].fill(true);
        }
        start += run.len();
    }
    for (line, keeps) in lines.iter_mut().zip(keeps) {
        if !keeps && !line.lacks_newline && line.text.ends_with('\r') {
            line.text.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signed(patch: &Patch) -> Vec<String> {
        let sign = |kind: LineKind| {
            if kind.is_added() {
                '+'
            } else if kind.is_removed() {
                '-'
            } else {
                ' '
            }
        };
        patch.lines.iter().map(|line| format!("{}{}", sign(line.kind), line.text)).collect()
    }

    #[test]
    fn lines_that_look_like_headers_are_still_lines() {
        let patch =
            Patch::parse("a", "@@ -7,2 +9,2 @@ fn f\n 認\n--- a\n+++ b\n\\ No newline\n", Arrangement::default());
        assert_eq!(signed(&patch), [" 認", "--- a", "+++ b"]);
        assert_eq!(patch.lines[1].kind, LineKind::Removed { old: 7 });
        assert_eq!((patch.lines[2].kind, patch.lines[2].lacks_newline), (LineKind::Added { new: 9 }, true));
    }

    #[test]
    fn a_carriage_return_shows_only_where_a_line_end_changed() {
        for (hunk, shown) in [
            ("-a\r\n+b\r\n", "-a/+b"),
            ("-a\n+a\r\n", "-a/+a\r"),
            ("-a\r\n+a\n", "-a\r/+a"),
            (" a\r\n-b\r\n+c\r\n z\n\\ No newline\n", " a/-b/+c/ z"),
            (" a\r\n-z\n\\ No newline\n+y\n\\ No newline\n", " a/-z/+y"),
            (" a\n+b\r\n", " a/+b\r"),
            (" a\r\n b\r\n+c\n", " a/ b\r/+c"),
            (" a\r\n b\n+c\n", " a/ b/+c"),
        ] {
            assert_eq!(signed(&Patch::parse("a", hunk, Arrangement::default())).join("/"), shown, "{hunk:?}");
        }
    }

    #[test]
    fn only_a_change_of_indentation_alone_is_folded() {
        let hunk = "-a()\n-b(1)\n-c( )\n+if x {\n+\ta()\n+\tb(2)\n+\tc()\n+}\n";
        let patch = Patch::parse("a", hunk, Arrangement { ignores_indentation: true, ..Arrangement::default() });
        assert_eq!(signed(&patch), ["+if x {", " \ta()", "-b(1)", "-c( )", "+\tb(2)", "+\tc()", "+}"]);
        assert_eq!((patch.reindented, patch.lines[1].kind), (1, LineKind::Kept { old: 0, new: 1 }));
    }

    #[test]
    fn side_by_side_each_line_is_next_to_the_one_that_it_became() {
        let side_by_side = Arrangement { is_side_by_side: true, ..Arrangement::default() };
        let patch =
            Patch::parse("a", "-let total = sum(cart);\n-gone\n+// Why.\n+let total = sum(items);\n", side_by_side);
        assert_eq!(signed(&patch), ["+// Why.", "-let total = sum(cart);", "+let total = sum(items);", "-gone"]);
        assert!(!Patch::parse("a", "+new\n", side_by_side).is_side_by_side);
    }
}
