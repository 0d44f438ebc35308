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
        Self { id: None, revision, lines, quote: quoted.join("\n"), text: String::new(), sent: false }
    }

    /// `line 3` or `lines 3-5`.
    pub fn place(&self) -> String {
        match self.lines.len() {
            0 | 1 => format!("line {}", self.lines.start + 1),
            _ => format!("lines {}-{}", self.lines.start + 1, self.lines.end),
        }
    }

    /// Where the quoted lines are in `text`, which may be a later revision: the place nearest to where they were.
    pub fn find_in(&self, text: &str) -> Option<Range<usize>> {
        let lines: Vec<&str> = text.lines().collect();
        let quoted: Vec<&str> = self.quote.split('\n').collect();
        let starts = lines.windows(quoted.len()).enumerate().filter(|(_, window)| *window == quoted);
        let start = starts.map(|(start, _)| start).min_by_key(|start| start.abs_diff(self.lines.start))?;
        Some(start..start + quoted.len())
    }

    /// An answer's note, followed by each comment under the lines that it quotes.
    pub fn append(note: Option<&str>, comments: &[Self]) -> Option<String> {
        let worded = comments.iter().map(|comment| {
            let quote = prefixed("> ", &truncate(&comment.quote, QUOTE_CELLS));
            format!("On {} of r{}:\n{}\n\n{}", comment.place(), comment.revision, quote.trim_end(), comment.text)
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
