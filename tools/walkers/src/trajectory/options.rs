//! The frame rate and unit that a user gives, and how they are held against a file's own.

use super::units;
use throng_asset::{Error, Result};

/// The share by which a flag may differ from the file and still agree, as 29.97 does with
/// 30000/1001.
const AGREEMENT: f64 = 1e-4;

/// What the user says about a file that does not say so itself. Contradicting a file is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrajectoryOptions {
    /// Frames a second.
    pub fps: Option<f64>,
    /// Metres in one unit of the file.
    pub unit: Option<f64>,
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

    /// The frame rate, from the file or else from the user.
    pub(super) fn fps_given(&self, stated: Option<f64>) -> Result<Option<f64>> {
        agreed(stated, self.fps, "--fps", |file, flag| (format!("{file} fps"), flag.to_string()))
    }

    /// The unit, from the file or else from the user.
    pub(super) fn unit_given(&self, stated: Option<f64>) -> Result<Option<f64>> {
        let name = units::unit_name;
        agreed(stated, self.unit, "--unit", |file, flag| (name(file), name(flag)))
    }
}

fn agreed(
    stated: Option<f64>,
    given: Option<f64>,
    flag: &str,
    in_words: impl Fn(f64, f64) -> (String, String),
) -> Result<Option<f64>> {
    match stated.zip(given) {
        Some((stated, given)) if (stated / given - 1.0).abs() > AGREEMENT => {
            let (stated, given) = in_words(stated, given);
            let remedy = format!("leave {flag} out, or correct the file");
            Err(Error::new(format!("the file says {stated}, {flag} says {given}"), remedy))
        }
        _ => Ok(stated.or(given)),
    }
}
