//! Turns bytes into text. They may be UTF-8, or UTF-16 with its byte order mark, or in an encoding that is named.

use std::io::Read;

use encoding_rs::{DecoderResult, Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Small, because the decoder touches its whole buffer again after each invalid byte.
const CHUNK: usize = 4096;

/// The stream as UTF-8, without its byte order mark. Bytes in any other encoding pass through
/// unchanged, so that reading them as a string fails.
pub fn decode_stream(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// The text, with CRLF turned into LF. `None` is binary data or another encoding.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') { None } else { Some(text.replace("\r\n", "\n")) }
}

/// UTF-8, with any other byte as `\xNN`.
pub fn escape_invalid(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| Decoded::new(bytes, UTF_8, false).text, str::to_owned)
}

/// A file's text with nothing left out: a byte that does not decode is there as `\xNN`.
#[derive(Debug)]
pub struct Decoded {
    pub text: String,
    pub encoding: &'static str,
    pub has_escapes: bool,
    /// It has a NUL, and more than a tenth of it is unreadable.
    pub is_binary: bool,
}

impl Decoded {
    /// Two versions of a file, in the encoding that a byte order mark or else `label` names, and otherwise in UTF-8.
    pub fn pair(versions: [&[u8]; 2], label: Option<&str>) -> [Self; 2] {
        let named = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes())).unwrap_or(UTF_8);
        let read = |quotes_escapes| {
            versions.map(|bytes| match Encoding::for_bom(bytes) {
                // UTF-8 needs no mark, so there it is part of the text.
                Some((marked, length)) if marked != UTF_8 => Self::new(&bytes[length..], marked, quotes_escapes),
                marked => Self::new(bytes, marked.map_or(named, |_| UTF_8), quotes_escapes),
            })
        };
        let plain = read(false);
        if plain.iter().any(|version| version.has_escapes) { read(true) } else { plain }
    }

    /// With `quotes_escapes`, a `\x` in the text itself cannot be taken for an escape.
    fn new(bytes: &[u8], encoding: &'static Encoding, quotes_escapes: bool) -> Self {
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let mut part = String::with_capacity(CHUNK);
        let mut text = String::new();
        // What has decoded since the last invalid byte.
        let mut run = String::new();
        let mut done = 0;
        let mut escaped = 0;
        loop {
            part.clear();
            let (result, read) = decoder.decode_to_string_without_replacement(&bytes[done..], &mut part, true);
            done += read;
            run += &part;
            if result != DecoderResult::OutputFull {
                let run = std::mem::take(&mut run);
                text += &if quotes_escapes { run.replace(r"\x", r"\x5Cx") } else { run };
            }
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(length, read_past) => {
                    let end = done.saturating_sub(read_past.into());
                    text.extend(
                        bytes[end.saturating_sub(length.into())..end].iter().map(|byte| format!(r"\x{byte:02X}")),
                    );
                    escaped += usize::from(length);
                }
            }
        }
        let controls = || text.bytes().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
        let is_binary = text.contains('\0') && (escaped + controls()) * 10 > bytes.len();
        Self { text, encoding: encoding.name(), has_escapes: escaped > 0, is_binary }
    }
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
    fn different_bytes_read_differently() {
        for (old, new, label, shown) in [
            (&b"Gr\xf6\xdfe"[..], &b"Gr\xfc\xdfe"[..], None, [r"Gr\xF6\xDFe", r"Gr\xFC\xDFe"]),
            (b"Gr\xf6\xdfe", b"Gr\xfc\xdfe", Some("latin1"), ["Größe", "Grüße"]),
            (b"\x94\x46", b"\x94", Some("shift_jis"), ["認", r"\x94"]),
            (br"\xE9", b"\xe9", Some("no such"), [r"\x5CxE9", r"\xE9"]),
            (br"\xE9", b"\xef\xbb\xbfa", None, [r"\xE9", "\u{feff}a"]),
        ] {
            assert_eq!(Decoded::pair([old, new], label).map(|version| version.text), shown);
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
