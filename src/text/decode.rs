//! Turns bytes into text. They may be UTF-8, or UTF-16 with its byte order mark.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The stream as UTF-8, without its byte order mark. Bytes in any other encoding pass through
/// unchanged, so that reading them as a string fails.
pub fn decode_stream(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// The text, with CRLF turned into LF. `None` is binary data or another encoding.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') { None } else { Some(text.replace("\r\n", "\n")) }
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
        for bytes in [saved.into(), marked.clone().into(), little(&marked), big(&marked)] {
            assert_eq!(decode(&bytes).as_deref(), Some("手順:\n1. build\n"));
        }
        for unmarked in [little(saved), big(saved)] {
            assert_eq!(decode(&unmarked), None);
        }
    }

    #[test]
    fn binary_data_is_not_text() {
        let half_an_emoji = b"\xff\xfe\x3d\xd8a\0";
        for bytes in [
            half_an_emoji,
            &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..],
            b"a\0b",
            b"abc\0def!",
            b"\0\0\0\0",
            b"\x94\x46\x8f\xd8",
        ] {
            assert_eq!(decode(bytes), None, "{bytes:?}");
        }
    }
}
