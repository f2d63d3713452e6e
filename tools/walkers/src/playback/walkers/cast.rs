//! The people that agents become: a rig with its bodies and gaits.

use super::gaits;
use crate::playback::runtime::{bare, load, require_chain};
use crate::trajectory::BODY_HEIGHTS;
use std::path::{Path, PathBuf};
use throng::{
    Archive, Crowd, CrowdBuilder, Database, Feet, Locomotion, MotionSearch, Program, Style,
};
use throng_asset::{Asset, Error, Report, Result};
use throng_formats::Rig;
use throng_rigging::roles;
use throng_samples::humanoid;
use throng_viewer::{Detail, Figure, with_body};

/// Where a file has no heights, sizes vary by up to this share either way.
const SIZE_SPREAD: f64 = 0.04;

/// A rig that can walk.
pub struct Cast {
    archive: Archive,
    program: Program,
    /// The rig with its own bone lengths, then with each body's.
    looks: Vec<Rig>,
    /// How tall each look is, in metres.
    heights: Vec<f64>,
    /// Those of its locomotion. A motion search has none.
    styles: Vec<Style>,
}

impl Cast {
    /// The built-in humanoid.
    pub fn built_in() -> Result<Self> {
        Self::new(humanoid::asset(), &humanoid::STYLES)
    }

    /// The rig of an archive, with the idle and gaits of these names, or else those that it seems
    /// to have.
    pub fn read(path: &Path, clips: &[String], report: &dyn Report) -> Result<Self> {
        Self::read_as(path, report, |archive| {
            let rig = bare(archive.rig().clone());
            Self::new(Asset { rig, clips: gaits::prepared(archive, clips, report)? }, &[])
        })
    }

    /// The rig of an archive, which moves by motion matching in one of its databases. `others` have the
    /// clips that the database retargets as they play.
    pub fn read_searching(
        path: &Path,
        database: &str,
        others: &[PathBuf],
        report: &dyn Report,
    ) -> Result<Self> {
        let others = others.iter().map(|path| {
            Asset::open_archive(path)?;
            Ok(Archive::read(path)?)
        });
        let others = others.collect::<Result<Vec<_>>>()?;
        Self::read_as(path, report, |stored| {
            let (archive, rig) = (Archive::read(path)?, bare(stored.rig().clone()));
            let search = MotionSearch::new(&database_of(&archive, database, &others)?);
            let mut program = Program::builder(&archive.skeleton());
            program.motion_search(&search).plant_feet(Feet::default());
            Ok(Self::of(archive, rig, program.build()?, Vec::new()))
        })
    }

    /// Checks that the rig of an archive can walk, and has `make` cast it.
    fn read_as(
        path: &Path,
        report: &dyn Report,
        make: impl FnOnce(&throng_formats::Archive) -> Result<Self>,
    ) -> Result<Self> {
        let read = || {
            let archive = Asset::open_archive(path)?;
            let rig = archive.rig();
            roles::require(rig, "`import --roles FILE.json`")?;
            for leg in [["leftLowerLeg", "leftFoot"], ["rightLowerLeg", "rightFoot"]] {
                require_chain(
                    rig,
                    &Vec::from_iter(leg.iter().filter_map(|role| rig.humanoid.bone(role))),
                )?;
            }
            make(&archive)
        };
        let cast = read().map_err(|error| error.in_file(path))?;
        if let Some(height) = cast.heights.iter().find(|height| !BODY_HEIGHTS.contains(height)) {
            let path = path.display();
            report.warn(&format!(
                "{path}: a figure is {height:.2} m tall; if that is wrong, import it with --unit"
            ));
        }
        Ok(cast)
    }

    fn new(asset: Asset, styles: &[(&str, [&str; 8])]) -> Result<Self> {
        let archive = load(&asset)?;
        let mut program = Program::builder(&archive.skeleton());
        let mut locomotion = Locomotion::new(archive.clips())?;
        for (name, clips) in styles {
            let clips = clips.iter().map(|clip| archive.clip(clip));
            locomotion = locomotion.style(name, clips.collect::<throng::Result<Vec<_>>>()?)?;
        }
        program.locomotion(&locomotion).plant_feet(Feet::default().shuffle());
        let program = program.build()?;
        let names = ["default"].into_iter().chain(styles.iter().map(|&(name, _)| name));
        let styles = names.map(|name| program.style(name)).collect::<throng::Result<_>>()?;
        Ok(Self::of(archive, asset.rig, program, styles))
    }

    fn of(archive: Archive, rig: Rig, program: Program, styles: Vec<Style>) -> Self {
        let mut looks = Vec::from_iter(rig.bodies.iter().map(|body| with_body(&rig, body)));
        looks.insert(0, rig);
        let heights = looks.iter().map(|look| Figure::new(look, Detail::Crowd).size()).collect();
        Self { program, archive, looks, heights, styles }
    }

    /// Whether people move by a motion search.
    pub(in crate::playback) fn searches(&self) -> bool {
        self.styles.is_empty()
    }

    /// The rig with each of its bodies, in the crowd's order.
    pub fn looks(&self) -> &[Rig] {
        &self.looks
    }

    /// Starts a crowd that has every body.
    pub(in crate::playback) fn crowd(&self, capacity: usize) -> CrowdBuilder {
        Crowd::builder(&self.program, capacity).bodies(self.archive.bodies())
    }

    /// The style that a random number picks, by bits that pick neither the look nor the size.
    pub(in crate::playback) fn style(&self, random: u64) -> Option<Style> {
        Some(self.styles[usize::from((random >> 16) as u16).checked_rem(self.styles.len())?])
    }

    /// The look and size that a random number picks, for someone of a height if that is known.
    pub(in crate::playback) fn build(&self, random: u64, height: Option<f64>) -> (usize, f64) {
        let look = (random >> 32) as usize % self.looks.len();
        // The low 16 bits give a number from −1 to 1, apart from the high bits that picked the
        // look.
        let spread = f64::from(random as u16) / 32_768.0 - 1.0;
        (look, height.map_or(1.0 + SIZE_SPREAD * spread, |height| height / self.heights[look]))
    }
}

/// A database of an archive. What is missing is said in the program's terms.
fn database_of(archive: &Archive, name: &str, others: &[Archive]) -> Result<Database> {
    if archive.database_names().len() == 0 {
        let remedy = "build it from a pack with the key \"databases\", or leave out --database";
        return Err(Error::new("it has no motion database", remedy));
    }
    archive.database(name, others).map_err(|fault| match fault {
        throng::Error::Invalid { .. } if others.is_empty() && archive.retarget_maps().len() > 0 => {
            Error::new(fault, "name that archive with --clips-from")
        }
        _ => fault.into(),
    })
}
