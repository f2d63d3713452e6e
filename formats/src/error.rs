//! Why bytes are not a usable archive.

/// A fault in an archive. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// The bytes are some other kind of file.
    #[error("this is not a throng archive; make one with `throng import FILE -o OUT.throng`")]
    NotAnArchive,
    /// A later release wrote something that this one must understand to go on.
    #[error("it holds {0}, which this release cannot read; upgrade throng")]
    TooNew(String),
    /// The bytes are cut, changed or inconsistent.
    #[error("{0}; copy or build the archive again")]
    Damaged(String),
}

pub(crate) fn damaged(what: impl Into<String>) -> FormatError {
    FormatError::Damaged(what.into())
}
