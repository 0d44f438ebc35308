//! Comments on lines of a request, which go out with the person's answer.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::team::work::pull_request::outside_data;
use crate::text::{prefixed, truncate};

/// The author has the text, so a long quote only has to show where the comment belongs.
const QUOTE_CELLS: usize = 4000;
/// How many lines on each side of a quote are recorded.
const NEIGHBOURS: usize = 6;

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
    /// Counted from 0. A colleague's may be on none.
    pub lines: Range<usize>,
    pub quote: String,
    pub surroundings: NearbyLines,
    pub text: String,
    /// The GitHub user who wrote it, unless it is the person's own. It stays theirs if the person edits it.
    pub colleague: Option<String>,
    pub sent: bool,
}

/// The context of a comment's lines when it was written, which tells them from identical lines elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NearbyLines {
    /// Nearest first, without blank lines.
    above: Vec<String>,
    below: Vec<String>,
    /// Which of the equal places it was, from 0.
    place: usize,
    places: usize,
}

/// Of two places for a comment, the greater is the likelier: by its surroundings, and then by how near it is.
pub type MatchScore = (usize, Reverse<usize>);

/// The lines above and below `place` that are not blank, nearest first.
fn neighbours<'a>(lines: &[&'a str], place: &Range<usize>) -> [Vec<&'a str>; 2] {
    let nearest = |lines: &mut dyn Iterator<Item = &&'a str>| {
        lines.map(|line| line.trim()).filter(|line| !line.is_empty()).take(NEIGHBOURS).collect()
    };
    [nearest(&mut lines.iter().take(place.start).rev()), nearest(&mut lines.iter().skip(place.end))]
}

fn places_of(quote: &str, lines: &[&str]) -> Vec<Range<usize>> {
    let quoted = Vec::from_iter(quote.split('\n'));
    let equal = lines.windows(quoted.len()).enumerate().filter(|(_, window)| *window == quoted);
    equal.map(|(start, _)| start..start + quoted.len()).collect()
}

impl Comment {
    /// An empty comment on `lines` of a revision's `text`.
    pub fn on(text: &str, revision: u32, lines: Range<usize>) -> Self {
        Self::among(&Vec::from_iter(text.lines()), revision, lines)
    }

    /// As [`Self::on`], given `all` the lines.
    pub fn among(all: &[&str], revision: u32, lines: Range<usize>) -> Self {
        let quote = Vec::from_iter(all.iter().copied().skip(lines.start).take(lines.len())).join("\n");
        let [above, below] = neighbours(all, &lines).map(|lines| lines.into_iter().map(str::to_owned).collect());
        let places = places_of(&quote, all);
        let place = places.partition_point(|place| place.start < lines.start);
        Self {
            id: None,
            revision,
            path: None,
            removed: false,
            lines,
            quote,
            surroundings: NearbyLines { above, below, place, places: places.len() },
            text: String::new(),
            colleague: None,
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
            0 => "as a whole".to_owned(),
            1 => format!("{removed}line {}", self.line()),
            _ => format!("{removed}lines {}-{}", self.line(), self.lines.end),
        }
    }

    /// Where the quoted lines are in `text`, which may be a later revision.
    pub fn find_in(&self, text: &str) -> Option<Range<usize>> {
        self.find_among(&Vec::from_iter(text.lines())).map(|(_, place)| place)
    }

    /// As [`Self::find_in`], given all the lines.
    pub fn find_among(&self, lines: &[&str]) -> Option<(MatchScore, Range<usize>)> {
        let was = &self.surroundings;
        let places = if self.lines.is_empty() { Vec::new() } else { places_of(&self.quote, lines) };
        let count = places.len();
        let rated = places.into_iter().enumerate().map(|(index, place)| {
            let shared =
                |was: &[String], now: Vec<&str>| was.iter().zip(now).take_while(|(was, now)| was == now).count();
            let [above, below] = neighbours(lines, &place);
            // Being still the second of two, say, counts like one more neighbour.
            let order = usize::from((index, count) == (was.place, was.places));
            let score = shared(&was.above, above) + shared(&was.below, below) + order;
            ((score, Reverse(place.start.abs_diff(self.lines.start))), place)
        });
        // If there are fewer identical places than before, a place with none of the context is not the comment's.
        rated.filter(|((score, _), _)| *score > 0 || count >= was.places).max_by_key(|(likeness, _)| *likeness)
    }

    /// An answer's note, followed by each comment under the lines that it quotes.
    pub fn append(note: Option<&str>, comments: &[Self]) -> Option<String> {
        let worded = comments.iter().map(|comment| {
            let quote = prefixed("> ", &truncate(&comment.quote, QUOTE_CELLS));
            let place = match &comment.path {
                Some(path) => format!("{path}, {}", comment.place()),
                None if comment.colleague.is_some() => "the pull request".to_owned(),
                None => format!("{} of r{}", comment.place(), comment.revision),
            };
            match &comment.colleague {
                Some(name) => outside_data(&format!("{name} wrote on {place}:\n{quote}\n{}", comment.text)),
                None => format!("On {place}:\n{}\n\n{}", quote.trim_end(), comment.text),
            }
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
