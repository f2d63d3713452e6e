//! Keeps the names in a file from acting on the terminal that shows them.

use std::io::{self, Write};

/// Whether a terminal obeys a character, where it should show it: a control code, a break of line
/// or paragraph, or one of Unicode's marks that reorder text.
fn is_command(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A name on one line, with such characters spelt as they are in errors.
pub fn printable(name: &str) -> String {
    let mut shown = String::new();
    for letter in name.chars() {
        if is_command(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown
}

/// Passes text on, with such characters spelt as `\u001b`, but for line feeds and tabs. That is
/// JSON's own spelling, so JSON keeps its meaning.
pub struct Escaping<W>(pub W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_escaped = |letter: char| is_command(letter) && !matches!(letter, '\n' | '\t');
        let text = String::from_utf8_lossy(bytes);
        let mut written = 0;
        for (at, found) in text.match_indices(is_escaped) {
            self.0.write_all(text[written..at].as_bytes())?;
            found.encode_utf16().try_for_each(|unit| write!(self.0, "\\u{unit:04x}"))?;
            written = at + found.len();
        }
        self.0.write_all(text[written..].as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
