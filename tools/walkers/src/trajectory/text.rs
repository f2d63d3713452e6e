//! From a file's bytes to its text.

use flate2::read::MultiGzDecoder;
use std::borrow::Cow;
use std::io::Read;
use throng_asset::{Error, Result};

/// Trajectories shrink about five times. Far more than that is not a table of numbers.
const MOST_SHRINKAGE: u64 = 200;

/// Files that people take for trajectories, by their first bytes, each with the way out.
const OTHER_FILES: [(&[u8], &str, &str); 7] = [
    (b"\x89HDF", "an HDF5 file", "export it as CSV with the columns id, frame, x, y"),
    (b"PK\x03\x04", "a zip file or a workbook", "unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "a workbook", "save the sheet as CSV"),
    (b"PAR1", "a Parquet file", "export it as CSV with the columns id, time, x, y"),
    (b"<?xml", "an XML file", "have the simulator write text, CSV or SQLite"),
    (b"{", "a JSON file", "have the simulator write text, CSV or SQLite"),
    (b"version https://git-lfs", "a Git LFS pointer", "fetch the file with git lfs pull"),
];

/// The bytes, out of their gzip wrapping if they have one.
pub(super) fn unpacked(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !bytes.starts_with(b"\x1f\x8b") {
        return Ok(Cow::Borrowed(bytes));
    }
    let mut plain = Vec::new();
    let limit = MOST_SHRINKAGE * bytes.len() as u64 + (1 << 20);
    let read = MultiGzDecoder::new(bytes).take(limit).read_to_end(&mut plain).map_err(|cause| {
        Error::new(format!("its gzip data is damaged: {cause}"), "copy the file again")
    })?;
    if read as u64 == limit {
        let problem = format!("it unpacks to over {MOST_SHRINKAGE} times its size");
        return Err(Error::new(problem, "unpack it first"));
    }
    Ok(Cow::Owned(plain))
}

/// Decodes UTF-8, UTF-16 or an 8-bit code page, and makes every line end a line feed.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    if let Some((_, kind, remedy)) = OTHER_FILES.iter().find(|other| bytes.starts_with(other.0)) {
        return Err(Error::new(format!("it is {kind}, which throng does not read"), remedy));
    }
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    let text: Cow<str> = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => wide(u16::from_be_bytes),
        // Latin-1 keeps different bytes different, which is all that ids need.
        _ => str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::Borrowed),
    };
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a']);
    if text.contains('\0') {
        let remedy = "give a trajectory as text, CSV or JuPedSim SQLite";
        return Err(Error::new("it is neither text nor an SQLite database", remedy));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}

/// The start of a user's text, quoted for a message.
pub(super) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
