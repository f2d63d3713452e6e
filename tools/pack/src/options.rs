//! What the caller of a build may choose.

/// How to treat a pack's sources.
#[derive(Clone, Copy, Debug, Default)]
pub struct BuildOptions {
    /// A missing source is a mistake, not a warning.
    pub strict: bool,
    /// Clips whose sources are missing may be dropped from the output.
    pub allow_missing: bool,
    /// A glTF file may name buffers outside its own folder.
    pub allow_outside_files: bool,
    /// The output will be written, so it is tried before any clip is made.
    pub will_write: bool,
}
