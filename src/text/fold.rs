//! The form in which names and search terms are compared.

use unicode_normalization::UnicodeNormalization;

/// Removes differences of case and width: `ＡＰＩ` and `api` fold alike.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Going through upper case, a character at a time, also joins `ß` with `ss` and `ς` with `σ`.
    text.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfkc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_width_do_not_count() {
        for (one, other) in [("ＡＰＩ", "api"), ("ﾃﾞﾊﾞｯｸﾞ", "デバッグ"), ("Straße", "STRASSE"), ("ΟΔΟΣ", "οδος")]
        {
            assert_eq!(fold(one), fold(other));
        }
    }
}
