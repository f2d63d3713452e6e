//! `throng mirror`, from Rust.

use crate::baked::Baked;
use crate::error::{Error, Result};
use crate::mapping::Mapping;
use crate::messages::Messages;
use crate::source::Source;
use throng_asset::Codec;
use throng_rigging::jobs::MirrorJob;

/// Mirrors an archive's clips, left for right.
///
/// The two sides are found on any rig, from roles, names and shape. The result has the mirrored
/// clips under their own names, and the map under the name `mirror`.
///
/// ```no_run
/// throng_bake::Mirror::new("hero.throng").clip("wave").bake()?.write("left-handed.throng")?;
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a mirror does nothing until it is baked"]
pub struct Mirror {
    mapping: Mapping,
}

impl Mirror {
    /// The source is an archive: a `.throng` file, its bytes, or what was [`Baked`].
    pub fn new(source: impl Into<Source>) -> Self {
        Self { mapping: Mapping::new(source.into()) }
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

    /// Reads the archive and makes the new one.
    ///
    /// # Errors
    ///
    /// Fails if an option is out of range, an input cannot be read, a clip is not in the source,
    /// or the map has mistakes.
    pub fn bake(&self) -> Result<Baked> {
        self.run().map_err(Error)
    }

    fn run(&self) -> throng_asset::Result<Baked> {
        let (file, messages) = (self.mapping.source.name(), Messages::default());
        let (source, map) = self.mapping.read(&messages)?;
        let has_all_clips = self.mapping.clips.is_empty();
        let mapped =
            MirrorJob { file, map: map.as_ref(), has_all_clips }.run(&source, &messages)?;
        self.mapping.finish(file, mapped, messages)
    }
}
