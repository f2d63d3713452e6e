//! What a user says about a file, and how that is held against the file's own word.

use super::{TrajectoryFormat, ZMeaning, units};
use throng_asset::math::Up;
use throng_asset::{Error, Result};

/// The share by which a flag may differ from the file and still agree, as 29.97 does with
/// 30000/1001.
const AGREEMENT: f64 = 1e-4;

/// What the user says about a file that does not say so itself. Contradicting a file is an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrajectoryOptions {
    /// Frames a second.
    pub fps: Option<f64>,
    /// Metres in one unit of the file.
    pub unit: Option<f64>,
    /// The axis that points up.
    pub up: Option<Up>,
    /// What the coordinate along that axis means.
    pub z: Option<ZMeaning>,
    /// The names of a table's columns, with `_` for one that is not read.
    pub order: Vec<String>,
}

impl TrajectoryOptions {
    pub(super) fn check(&self) -> Result<()> {
        for (flag, value) in [("--fps", self.fps), ("--unit", self.unit)] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value > 0.0)) {
                return Err(Error::new(format!("{flag} is {value}"), "give a number above 0"));
            }
        }
        Ok(())
    }

    /// Fails if `--up` contradicts a format in which z is always up.
    pub(super) fn require_z_up(&self, format: TrajectoryFormat) -> Result<()> {
        if self.up == Some(Up::Y) {
            return Err(Error::new(format!("z is up in {format}, --up says y"), "leave --up out"));
        }
        Ok(())
    }

    /// Fails if `--order` or `--up` would rearrange a format that is no text table.
    pub(super) fn require_own_columns(&self, format: TrajectoryFormat) -> Result<()> {
        if !self.order.is_empty() {
            return Err(Error::new(format!("{format} names its own columns"), "leave --order out"));
        }
        self.require_z_up(format)
    }

    /// The frame rate, from the file or else from the user.
    pub(super) fn fps_given(&self, stated: Option<f64>) -> Result<Option<f64>> {
        agreed(stated, self.fps, "--fps", |file, flag| (format!("{file} fps"), flag.to_string()))
    }

    /// As [`Self::fps_given`], for a file that counts frames.
    pub(crate) fn fps_required(&self, stated: Option<f64>) -> Result<f64> {
        self.fps_given(stated)?.ok_or_else(|| Error::new("no frame rate in the file", "pass --fps"))
    }

    /// The unit, from the file or else from the user.
    pub(super) fn unit_given(&self, stated: Option<f64>) -> Result<Option<f64>> {
        let name = units::unit_name;
        agreed(stated, self.unit, "--unit", |file, flag| (name(file), name(flag)))
    }
}

/// Whether two rates or units are the same but for rounding.
pub(super) fn agree(one: f64, other: f64) -> bool {
    (one / other - 1.0).abs() <= AGREEMENT
}

fn agreed(
    stated: Option<f64>,
    given: Option<f64>,
    flag: &str,
    in_words: impl Fn(f64, f64) -> (String, String),
) -> Result<Option<f64>> {
    match stated.zip(given) {
        Some((stated, given)) if !agree(stated, given) => {
            let (stated, given) = in_words(stated, given);
            let remedy = format!("leave {flag} out, or correct the file");
            Err(Error::new(format!("the file says {stated}, {flag} says {given}"), remedy))
        }
        _ => Ok(stated.or(given)),
    }
}
