//! JavaScript writes half an emoji as `\ud83d` when it cuts a string, and a strict JSON parser refuses that.

/// JSON with each unpaired surrogate escape, and each invalid byte, replaced by U+FFFD.
pub fn mend_surrogates(json: &[u8]) -> Vec<u8> {
    let mut json = String::from_utf8_lossy(json).into_owned().into_bytes();
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        at += match (escaped_unit(&json, at), escaped_unit(&json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                json[at..at + 6].copy_from_slice(br"\ufffd");
                6
            }
            // The escaped character may be a backslash itself.
            _ => 2,
        };
    }
    json
}

/// The UTF-16 unit of a `\uXXXX` that starts at `at`.
fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::mend_surrogates;

    #[test]
    fn only_halves_are_replaced() {
        for (json, text) in [
            (r#""a\ud83d""#, "a\u{fffd}"),
            (r#""\uDE00\ud83d\ud83d\ude00\n""#, "\u{fffd}\u{fffd}😀\n"),
            (r#""\\ud83d\u3042""#, "\\ud83dあ"),
        ] {
            assert_eq!(serde_json::from_slice::<String>(&mend_surrogates(json.as_bytes())).unwrap(), text);
        }
    }
}
