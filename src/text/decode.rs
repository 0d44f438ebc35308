//! Turns a file's bytes into text, however an editor saved it.

/// Reads UTF-8 or UTF-16, drops a byte order mark and turns CRLF into LF. `None` is binary data
/// or an unknown encoding.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let text = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => str::from_utf8(rest).ok()?.to_owned(),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ if bytes.contains(&0) => unmarked_utf16(bytes)?,
        _ => str::from_utf8(bytes).ok()?.to_owned(),
    };
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

/// Without a mark, UTF-16 shows only by its ASCII: zero bytes that keep to one side of each pair.
fn unmarked_utf16(bytes: &[u8]) -> Option<String> {
    let zeros = |side: usize| bytes.iter().skip(side).step_by(2).filter(|byte| **byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if even.max(odd) < 2 || even.max(odd) * 8 < bytes.len() {
        return None;
    }
    let text = utf16(bytes, if odd > even { u16::from_le_bytes } else { u16::from_be_bytes })?;
    text.chars().all(|c| !c.is_control() || c.is_whitespace()).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let saved = "手順:\r\n1. build\r\n";
        let marked = format!("\u{feff}{saved}");
        let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
        for bytes in [saved.into(), marked.clone().into(), little(&marked), big(&marked), little(saved), big(saved)] {
            assert_eq!(decode(&bytes).as_deref(), Some("手順:\n1. build\n"));
        }
    }

    #[test]
    fn binary_data_is_not_text() {
        for bytes in [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], b"a\0b", b"abc\0def!", b"\0\0\0\0", b"\x94\x46\x8f\xd8"] {
            assert_eq!(decode(bytes), None, "{bytes:?}");
        }
    }
}
