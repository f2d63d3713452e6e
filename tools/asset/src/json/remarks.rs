//! The mistakes and warnings that are noted while a document is read.

use super::text;
use std::cell::RefCell;

/// More mistakes than this are counted but not listed.
const MOST_LISTED: usize = 50;

/// A document's text, and what has been noted about it. Each remark has its byte offset in the
/// text.
pub(super) struct Remarks {
    pub text: String,
    pub mistakes: RefCell<Vec<(usize, String)>>,
    pub warnings: RefCell<Vec<(usize, String)>>,
}

impl Remarks {
    pub fn new(text: String) -> Self {
        Self { text, mistakes: RefCell::default(), warnings: RefCell::default() }
    }

    /// The remarks in the order of the text, each with its line and column.
    pub fn lines(&self, mut remarks: Vec<(usize, String)>) -> Vec<String> {
        remarks.sort_by_key(|&(offset, _)| offset);
        let placed = |(offset, remark): &(usize, String)| {
            format!("{}: {remark}", text::place(&self.text, *offset))
        };
        let mut lines: Vec<String> = remarks.iter().take(MOST_LISTED).map(placed).collect();
        if remarks.len() > MOST_LISTED {
            lines.push(format!("and {} more", remarks.len() - MOST_LISTED));
        }
        lines
    }
}
