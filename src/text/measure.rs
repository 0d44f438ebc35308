//! Cuts at graphemes and measures in terminal cells, as ratatui will draw them.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::buffer::CellWidth;
use unicode_segmentation::UnicodeSegmentation;

pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(cells).sum() }
}

fn cells(grapheme: &str) -> usize {
    if grapheme.is_ascii() { 1 } else { grapheme.cell_width().into() }
}

/// At most `max` cells of `text`, ending in an ellipsis if any was cut.
pub fn truncate(text: &str, max: usize) -> Cow<'_, str> {
    let mut used = 0;
    let mut kept = 0;
    for (at, grapheme) in text.grapheme_indices(true) {
        used += cells(grapheme);
        if used > max {
            return if max == 0 { "".into() } else { format!("{}…", &text[..kept]).into() };
        }
        if used < max {
            kept = at + grapheme.len();
        }
    }
    text.into()
}

/// At most `max` bytes of `text`, cut between characters.
pub fn clip_bytes(text: &str, max: usize) -> &str {
    &text[..text.floor_char_boundary(max)]
}

/// The last `max` bytes of `text` at most, cut between characters.
pub fn last_bytes(text: &str, max: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max))..]
}

/// Splits one line into rows of at most `max` cells. The rows cover every byte, so a row may end
/// in one space beyond the edge. Breaks fall after spaces and around wide characters.
pub fn wrap(line: &str, max: usize) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let mut start = 0;
    let mut used = 0;
    // Where the row could end, and how many cells come before that.
    let mut break_point: Option<(usize, usize)> = None;
    let mut after_gap = false;
    for (at, grapheme) in line.grapheme_indices(true) {
        let size = cells(grapheme);
        if at > start && (after_gap || size > 1) && !never_starts_a_row(grapheme) {
            break_point = Some((at, used));
        }
        let hangs = grapheme == " " && used == max;
        while used + size > max && at > start && !hangs {
            let (end, before) = break_point.take().unwrap_or((at, used));
            rows.push(start..end);
            start = end;
            used -= before;
        }
        used += size;
        after_gap = grapheme == " " || size > 1;
    }
    rows.push(start..line.len());
    rows
}

fn never_starts_a_row(grapheme: &str) -> bool {
    matches!(grapheme, " " | "、" | "。" | "」" | "』" | "）" | "！" | "？" | "ー")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(line: &str, max: usize) -> Vec<&str> {
        wrap(line, max).into_iter().map(|row| &line[row]).collect()
    }

    #[test]
    fn wide_text_wraps_whole() {
        assert_eq!(rows("a認証を直す", 6), ["a認証", "を直す"]);
        assert_eq!(rows("認証を。直す", 6), ["認証", "を。直", "す"]);
        assert_eq!(rows("rotate the tokens", 10), ["rotate the ", "tokens"]);
        assert_eq!(rows("abcdefg", 3), ["abc", "def", "g"]);
        assert_eq!(rows("認証", 1), ["認", "証"]);
    }

    #[test]
    fn cutting_keeps_graphemes_whole_and_fits() {
        let status = "x設計レビュー中👩‍💻";
        for max in 0..=20 {
            let cut = truncate(status, max);
            assert!(width(&cut) <= max);
            let kept = cut.trim_end_matches('…');
            assert!(status.graphemes(true).zip(kept.graphemes(true)).all(|(whole, part)| whole == part));
        }
        assert_eq!(truncate(status, 17), status);
    }

    #[test]
    fn half_width_kana_take_one_cell_each() {
        assert_eq!(width("ﾃﾞﾊﾞｯｸﾞ"), 7);
    }
}
