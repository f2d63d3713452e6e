//! From a file's bytes to its text, and from its text to the words of a message.

use throng_asset::{Error, Result};

/// The most names that a message lists.
const MOST_LISTED: usize = 16;

/// Files that people take for trajectories, by their first bytes, each with the way out.
const OTHER_FILES: [(&[u8], &str, &str); 5] = [
    (b"PK\x03\x04", "a zip file or a workbook", "unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "a workbook", "save the sheet as CSV"),
    (b"PAR1", "a Parquet file", "export it as CSV with the columns id, time, x, y"),
    (b"<?xml", "an XML file", "have the simulator write CSV; for SUMO, run its xml2csv.py"),
    (b"version https://git-lfs", "a Git LFS pointer", "fetch the file with git lfs pull"),
];

/// Decodes UTF-8, UTF-16 or an 8-bit code page, and makes every line end a line feed.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    if let Some((_, kind, remedy)) = OTHER_FILES.iter().find(|other| bytes.starts_with(other.0)) {
        return Err(Error::new(format!("it is {kind}, which throng does not read"), remedy));
    }
    let text = throng_asset::text::decode(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a']);
    if text.contains('\0') {
        let remedy = "give a trajectory as text, CSV, JuPedSim SQLite or HDF5";
        return Err(Error::new("it is not text", remedy));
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

/// The first of some names, quoted for a message.
pub(super) fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let mut first = Vec::from_iter(names.by_ref().take(MOST_LISTED).map(excerpt));
    first.extend(names.next().map(|_| "…".to_owned()));
    first.join(", ")
}

pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// What is wrong with some JSON and where. The cause may quote the file at any length.
pub(super) fn json_fault(cause: &serde_json::Error) -> String {
    let message = cause.to_string();
    let words = message.rsplit_once(" at line ").map_or(&*message, |(words, _)| words);
    let words: String = words.chars().filter(|letter| !letter.is_control()).take(120).collect();
    format!("line {}, column {}: {words}", cause.line(), cause.column())
}
