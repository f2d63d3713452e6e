//! `throng import`, from Rust.

use crate::baked::Baked;
use crate::error::{Error, Result, check_metres};
use crate::messages::Messages;
use crate::source::Source;
use std::ops::{Bound, RangeBounds};
use throng_asset::Codec;
use throng_asset::math::Up;
use throng_files::import::{ImportOptions, Imported, Trim};

/// Makes an archive from glTF, GLB, VRM, FBX and BVH files, or from [`Arrays`](crate::Arrays).
///
/// ```no_run
/// use throng_bake::Import;
///
/// Import::new("hero.fbx")
///     .source("walk.fbx")
///     .source("run.fbx")
///     .body("tall", "tall.fbx")
///     .tolerance(0.001)
///     .bake()?
///     .write("hero.throng")?;
/// # Ok::<(), throng_bake::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an import does nothing until it is baked"]
pub struct Import {
    /// The first gives the skeleton.
    sources: Vec<Source>,
    bodies: Vec<(String, Source)>,
    roles: Option<Source>,
    options: ImportOptions,
}

impl Import {
    /// Takes the skeleton, the skins and the clips of a source.
    pub fn new(source: impl Into<Source>) -> Self {
        let options = ImportOptions::default();
        Self { sources: vec![source.into()], bodies: Vec::new(), roles: None, options }
    }

    /// Takes the clips of another source too, bound to the skeleton by the names of their bones.
    pub fn source(mut self, source: impl Into<Source>) -> Self {
        self.sources.push(source.into());
        self
    }

    /// Adds another character with the same bones as a body, with its own lengths and skins.
    pub fn body(mut self, name: &str, source: impl Into<Source>) -> Self {
        self.bodies.push((name.to_owned(), source.into()));
        self
    }

    /// Gives humanoid roles to bones, as JSON of the form `{"leftUpperArm": "BONE"}`. The other
    /// roles are found.
    pub fn roles(self, json: impl Into<Source>) -> Self {
        Self { roles: Some(json.into()), ..self }
    }

    /// The metres in one unit of length, for every source, in place of its own unit or a guess.
    pub fn unit(mut self, metres: f64) -> Self {
        self.options.unit = Some(metres);
        self
    }

    /// The axis that points up in BVH files and in arrays, which is Y by default. Other formats
    /// state their own.
    pub fn up(mut self, axis: Up) -> Self {
        self.options.up = Some(axis);
        self
    }

    /// Keeps only these seconds of every clip, such as `0.5..2.0` or `0.01..`. Each end moves to
    /// the source's nearest frame, which is kept.
    pub fn trim(mut self, seconds: impl RangeBounds<f64>) -> Self {
        let time = |bound: Bound<&f64>| match bound {
            Bound::Included(&time) | Bound::Excluded(&time) => Some(time),
            Bound::Unbounded => None,
        };
        let from = time(seconds.start_bound()).unwrap_or(0.0);
        self.options.trim = Some(Trim { from, to: time(seconds.end_bound()) });
        self
    }

    /// How many metres a point 3 cm from any bone may be from the source. The default is 0.0002.
    pub fn tolerance(mut self, metres: f64) -> Self {
        self.options.tolerance = metres;
        self
    }

    /// How keys are stored. By default each clip gets the codec that suits it.
    pub fn codec(mut self, codec: Codec) -> Self {
        self.options.codec = codec;
        self
    }

    /// Lets a glTF file on disk read buffers outside its own folder.
    pub fn allow_outside_files(mut self) -> Self {
        self.options.allow_outside_files = true;
        self
    }

    /// Reads the sources and makes the archive.
    ///
    /// # Errors
    ///
    /// Fails if an option is out of range, or a source cannot be read, is damaged, is over a limit
    /// or is of another rig than the first.
    pub fn bake(&self) -> Result<Baked> {
        self.run().map_err(Error)
    }

    fn run(&self) -> throng_asset::Result<Baked> {
        self.check_options()?;
        let (options, messages) = (&self.options, Messages::default());
        let read = |source: &Source| source.scene(options, &messages);
        let sources = self.sources.iter().map(read).collect::<throng_asset::Result<Vec<_>>>()?;
        let bodies = self.bodies.iter().map(|(_, source)| read(source));
        let bodies = bodies.collect::<throng_asset::Result<Vec<_>>>()?;
        let roles = self.roles.as_ref().map(Source::json).transpose()?;
        let mut imported = Imported::with_roles(&sources, roles.as_ref(), options, &messages)?;
        drop(sources);
        for ((name, _), source) in self.bodies.iter().zip(bodies) {
            imported.add_body(name, &source, &messages)?;
        }
        Baked::new(
            self.sources[0].name(),
            imported.rig(),
            &imported.encode(&messages),
            &[],
            messages,
        )
    }

    fn check_options(&self) -> throng_asset::Result<()> {
        let ImportOptions { unit, trim, tolerance, .. } = self.options;
        check_metres("tolerance", tolerance)?;
        unit.map_or(Ok(()), |metres| check_metres("unit", metres))?;
        if let Some(Trim { from, to }) = trim.filter(|trim| !trim.is_sound()) {
            let problem = format!("the trim is from {from} to {} s", to.unwrap_or(f64::INFINITY));
            return Err(throng_asset::Error::new(problem, "give times that rise from 0 or later"));
        }
        match self.bodies.iter().find(|(name, _)| name.is_empty()) {
            Some((_, source)) => {
                Err(throng_asset::Error::new("its body has no name", "give one")
                    .in_file(source.name()))
            }
            None => Ok(()),
        }
    }
}
