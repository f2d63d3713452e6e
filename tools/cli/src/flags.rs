//! Reads flags for a host that has no command line of its own.

use std::ffi::OsString;
use throng_asset::{Error, Result};

/// Reads some flags of the program. A mistake is an error like any other, without the usage.
pub fn parse_flags<Flags: clap::Args>(words: &[OsString]) -> Result<Flags> {
    let command = clap::Command::new("throng").no_binary_name(true);
    let found = Flags::augment_args(command).try_get_matches_from(words);
    found.and_then(|found| Flags::from_arg_matches(&found)).map_err(|mistake| {
        let text = mistake.to_string();
        let first = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Error::new(Vec::from_iter(first.lines().map(str::trim)).join(" "), "")
    })
}
