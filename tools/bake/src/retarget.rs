//! `throng retarget`, from Rust.

use crate::baked::Baked;
use crate::error::{Error, Result};
use crate::mapping::Mapping;
use crate::messages::Messages;
use crate::source::Source;
use throng_asset::Codec;
use throng_rigging::jobs::RetargetJob;

/// Plays one archive's clips on another's skeleton.
///
/// Between humanoids, and between skeletons that share their names, the map is found by itself.
/// The result has the target's skeleton, skins and bodies, the source's clips, and the map, which
/// is named after the source's file.
///
/// ```no_run
/// use throng_bake::{Import, Retarget};
///
/// let (capture, hero) = (Import::new("dance.bvh").bake()?, Import::new("hero.glb").bake()?);
/// let archive = Retarget::new(&capture, &hero).plant_feet().bake()?.to_archive()?;
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a retarget does nothing until it is baked"]
pub struct Retarget {
    mapping: Mapping,
    target: Source,
    source_yaw: Option<f32>,
    plant_feet: bool,
}

impl Retarget {
    /// Both are archives: `.throng` files, their bytes, or what was [`Baked`].
    pub fn new(source: impl Into<Source>, target: impl Into<Source>) -> Self {
        let mapping = Mapping::new(source.into());
        Self { mapping, target: target.into(), source_yaw: None, plant_feet: false }
    }

    /// Takes only the clips that are named by calls of this, in that order, and not all.
    pub fn clip(mut self, name: &str) -> Self {
        self.mapping.clips.push(name.to_owned());
        self
    }

    /// Uses a JSON map in place of the automatic one. [`Baked::map_json`] gives one to start from.
    pub fn map(mut self, json: impl Into<Source>) -> Self {
        self.mapping.map = Some(json.into());
        self
    }

    /// How many metres storing the result may move a point 3 cm from a bone. The default is 0.0002.
    pub fn tolerance(mut self, metres: f64) -> Self {
        self.mapping.tolerance = metres;
        self
    }

    /// How keys are stored. By default each clip gets the codec that suits it.
    pub fn codec(mut self, codec: Codec) -> Self {
        self.mapping.codec = codec;
        self
    }

    /// Keeps the feet as far above the floor, and as still in stance, as the source's. Both rigs
    /// must be humanoids.
    pub fn plant_feet(self) -> Self {
        Self { plant_feet: true, ..self }
    }

    /// Turns the source about +Y first, in place of the turn of the [`Retarget::map`] that was
    /// given. It is in degrees, as in that file.
    pub fn source_yaw(self, degrees: f32) -> Self {
        Self { source_yaw: Some(degrees), ..self }
    }

    /// Reads both archives and makes the new one.
    ///
    /// # Errors
    ///
    /// Fails if an option is out of range, an input cannot be read, a clip is not in the source,
    /// the map has mistakes, or no map can be found.
    pub fn bake(&self) -> Result<Baked> {
        self.run().map_err(Error)
    }

    fn run(&self) -> throng_asset::Result<Baked> {
        self.check_yaw()?;
        let messages = Messages::default();
        let (source, map) = self.mapping.read(&messages)?;
        let job = RetargetJob {
            may_guess: false,
            source_file: self.mapping.source.name(),
            target_file: self.target.name(),
            map: map.as_ref(),
            source_yaw: self.source_yaw,
            plant_feet: self.plant_feet,
        };
        let mapped = job.run(&source, self.target.archive(&messages)?.rig().clone(), &messages)?;
        self.mapping.finish(self.target.name(), mapped, messages)
    }

    fn check_yaw(&self) -> throng_asset::Result<()> {
        let remedy = match self.source_yaw {
            Some(_) if self.mapping.map.is_none() => "give it only with a map",
            Some(degrees) if !(-360.0..=360.0).contains(&degrees) => {
                "give degrees from -360 to 360"
            }
            _ => return Ok(()),
        };
        let problem = format!("the source's yaw is set to {}", self.source_yaw.unwrap_or_default());
        Err(throng_asset::Error::new(problem, remedy))
    }
}
