//! What the user says about the files that are imported.

use std::str::FromStr;
use throng_asset::math::Up;
use throng_asset::{Codec, DEFAULT_TOLERANCE};

/// How to read source files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImportOptions {
    /// Metres for each unit of length, in place of the file's own or a guess.
    pub unit: Option<f64>,
    /// The axis that points up in a BVH file or in arrays, or else Y. The other formats state theirs.
    pub up: Option<Up>,
    /// The part of every take to keep.
    pub trim: Option<Trim>,
    /// The model-space error that a clip may have, in metres.
    pub tolerance: f64,
    /// How keys are stored.
    pub codec: Codec,
    /// Whether a glTF file may name buffers outside its own folder.
    pub allow_outside_files: bool,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            unit: None,
            up: None,
            trim: None,
            tolerance: DEFAULT_TOLERANCE,
            codec: Codec::Auto,
            allow_outside_files: false,
        }
    }
}

/// A part of a take, in seconds from its start. Each end moves to the source's nearest frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trim {
    /// Where the clip starts.
    pub from: f64,
    /// Where it ends, if that is before the take does.
    pub to: Option<f64>,
}

impl Trim {
    /// Whether it starts at a finite time from 0 on, and ends no earlier.
    pub fn is_sound(&self) -> bool {
        (0.0..f64::INFINITY).contains(&self.from) && self.to.is_none_or(|to| to >= self.from)
    }
}

/// Reads `FROM..TO`, where either may be left out.
impl FromStr for Trim {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || "expected seconds as FROM..TO in rising order, such as 0.5..2 or 0.01..";
        let seconds = |text: &str| match text.trim() {
            "" => Ok(None),
            text => {
                let time = text.parse().ok().filter(|time| (0.0..f64::INFINITY).contains(time));
                time.map(Some).ok_or_else(wrong)
            }
        };
        let (from, to) = text.split_once("..").ok_or_else(wrong)?;
        let trim = Self { from: seconds(from)?.unwrap_or(0.0), to: seconds(to)? };
        if trim.is_sound() { Ok(trim) } else { Err(wrong().into()) }
    }
}

const UNITS: [(&str, f64); 5] =
    [("mm", 0.001), ("cm", 0.01), ("dm", 0.1), ("in", 0.0254), ("m", 1.0)];

/// Reads a unit as metres: `m`, `dm`, `cm`, `mm`, `in` or a number of metres. A number may have
/// one of those after it, as in `0.2mm`.
pub fn parse_unit(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    let named = UNITS.iter().find_map(|&(name, metres)| Some((text.strip_suffix(name)?, metres)));
    let metres = match named.unwrap_or((&text, 1.0)) {
        ("", metres) if named.is_some() => Some(metres),
        (count, metres) => count.trim().parse().ok().map(|count: f64| count * metres),
    };
    let metres = metres.filter(|metres| metres.is_normal() && *metres > 0.0);
    metres.ok_or_else(|| "expected m, dm, cm, mm, in, or a positive number of metres".to_owned())
}
