//! The form in which names and search terms are compared.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// Removes differences of case and width: `ＡＰＩ` and `api` come out the same.
pub fn normalize(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Going through upper case, a character at a time, also joins `ß` with `ss` and `ς` with `σ`.
    text.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfkc().collect()
}

/// Where a normalized term occurs in text as it was written, in whole graphemes.
pub fn find_normalized(text: &str, term: &str) -> Vec<Range<usize>> {
    if term.is_empty() {
        return Vec::new();
    }
    let mut normalized = String::new();
    // For each byte of the normalized text, the grapheme that it came from.
    let mut origins = Vec::new();
    for (at, grapheme) in text.grapheme_indices(true) {
        normalized.push_str(&normalize(grapheme));
        origins.resize(normalized.len(), at..at + grapheme.len());
    }
    let found = normalized
        .match_indices(term)
        .filter_map(|(at, _)| Some(origins.get(at)?.start..origins.get(at + term.len() - 1)?.end));
    found.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_found_in_any_spelling() {
        assert_eq!(find_normalized("ＡＰＩとapi", "api"), [0..9, 12..15]);
        assert_eq!(find_normalized("aﾃﾞﾊﾞ", "デ").first(), Some(&(1..7)));
    }

    #[test]
    fn case_and_width_do_not_count() {
        for (one, other) in [("ＡＰＩ", "api"), ("ﾃﾞﾊﾞｯｸﾞ", "デバッグ"), ("Straße", "STRASSE"), ("ΟΔΟΣ", "οδος")]
        {
            assert_eq!(normalize(one), normalize(other));
        }
    }
}
