//! The person's comments on lines of a request, which go out with its answer.

use std::ops::Range;

use crate::text::{prefixed, truncate};

/// The author has the text, so a long quote only has to show where the comment belongs.
const QUOTE_CELLS: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommentId(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    /// `None` until it is saved.
    pub id: Option<CommentId>,
    /// The revision that it was written on.
    pub revision: u32,
    /// The file of a review that it is on. With none, it is on the request's own text.
    pub path: Option<String>,
    /// Its lines were removed, and so are counted in the file as it was.
    pub removed: bool,
    /// Counted from 0.
    pub lines: Range<usize>,
    pub quote: String,
    pub text: String,
    pub sent: bool,
}

impl Comment {
    /// An empty comment on `lines` of a revision's `text`.
    pub fn on(text: &str, revision: u32, lines: Range<usize>) -> Self {
        let quoted: Vec<&str> = text.lines().skip(lines.start).take(lines.len()).collect();
        Self {
            id: None,
            revision,
            path: None,
            removed: false,
            lines,
            quote: quoted.join("\n"),
            text: String::new(),
            sent: false,
        }
    }

    /// Its first line, counted from 1.
    pub const fn line(&self) -> usize {
        self.lines.start + 1
    }

    /// Such as `line 3`, or `removed lines 3-5`.
    pub fn place(&self) -> String {
        let removed = if self.removed { "removed " } else { "" };
        match self.lines.len() {
            0 | 1 => format!("{removed}line {}", self.line()),
            _ => format!("{removed}lines {}-{}", self.line(), self.lines.end),
        }
    }

    /// Where the quoted lines are in `text`, which may be a later revision: the place nearest to where they were.
    pub fn find_in(&self, text: &str) -> Option<Range<usize>> {
        self.find_among(&Vec::from_iter(text.lines().enumerate()))
    }

    /// As [`Self::find_in`], for lines that each have a number. Returns indexes of `lines`.
    pub fn find_among(&self, lines: &[(usize, &str)]) -> Option<Range<usize>> {
        let quoted: Vec<&str> = self.quote.split('\n').collect();
        let is_quoted = |window: &[(usize, &str)]| window.iter().map(|(_, line)| line).eq(&quoted);
        let found = lines.windows(quoted.len()).enumerate().filter(|(_, window)| is_quoted(window));
        let (start, _) = found.min_by_key(|(_, window)| window[0].0.abs_diff(self.lines.start))?;
        Some(start..start + quoted.len())
    }

    /// An answer's note, followed by each comment under the lines that it quotes.
    pub fn append(note: Option<&str>, comments: &[Self]) -> Option<String> {
        let worded = comments.iter().map(|comment| {
            let quote = prefixed("> ", &truncate(&comment.quote, QUOTE_CELLS));
            let place = match &comment.path {
                Some(path) => format!("{path}, {}", comment.place()),
                None => format!("{} of r{}", comment.place(), comment.revision),
            };
            format!("On {place}:\n{}\n\n{}", quote.trim_end(), comment.text)
        });
        let parts: Vec<String> = note.map(str::to_owned).into_iter().chain(worded).collect();
        (!parts.is_empty()).then(|| parts.join("\n\n"))
    }

    /// An answer's `words` without the comments that were appended to them.
    pub fn strip<'a>(words: &'a str, comments: &[Self]) -> &'a str {
        let appended = Self::append(None, comments).unwrap_or_default();
        words.strip_suffix(&appended).unwrap_or(words).trim_end()
    }
}
