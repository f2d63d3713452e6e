//! From a file's bytes to its text, for every format that is text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, mem::decode_latin1};
use std::borrow::Cow;

/// The text, its encoding, and whether some bytes were no text and have become U+FFFD.
pub(crate) fn unicode(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    // A byte order mark overrules this. Without one, version 0.1.0 reads UTF-16 by the zero in its
    // first letter, and such files must keep opening.
    let unmarked = match bytes {
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    };
    unmarked.decode(bytes)
}

/// Decodes UTF-8 or UTF-16. Other bytes are Latin-1, in which different names stay different.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match unicode(bytes) {
        (text, _, false) => text,
        (_, encoding, true) if encoding == UTF_8 => {
            decode_latin1(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        }
        // A tool that knows no UTF-16 may have added a single byte at the end.
        (text, _, true) => text.trim_end_matches(char::REPLACEMENT_CHARACTER).to_owned().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_gives_the_same_letters() {
        let text = "Jürg\u{85},Jörg";
        let marked = format!("\u{feff}{text}");
        let mut savings = vec![Vec::from_iter(text.chars().map(|letter| letter as u8))];
        for text in [text, &marked] {
            savings.push(text.into());
            savings.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
            savings.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            savings.push(text.encode_utf16().flat_map(u16::to_le_bytes).chain([0x1a]).collect());
        }
        for bytes in savings {
            assert_eq!(decode(&bytes), text, "{bytes:?}");
        }
    }
}
