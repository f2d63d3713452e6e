//! The people that agents become: a rig with its bodies and gaits.

use super::gaits;
use crate::playback::runtime::{bare, load, require_chain};
use crate::trajectory::BODY_HEIGHTS;
use std::path::Path;
use throng::{Archive, Crowd, CrowdBuilder, Feet, Locomotion, Program, Style};
use throng_asset::{Asset, Report, Result};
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
        let read = || {
            let archive = Asset::open_archive(path)?;
            roles::require(archive.rig(), "`import --roles FILE.json`")?;
            let rig = bare(archive.rig().clone());
            for leg in [["leftLowerLeg", "leftFoot"], ["rightLowerLeg", "rightFoot"]] {
                require_chain(
                    &rig,
                    &Vec::from_iter(leg.iter().filter_map(|role| rig.humanoid.bone(role))),
                )?;
            }
            Self::new(Asset { rig, clips: gaits::prepared(&archive, clips, report)? }, &[])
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
        let rig = asset.rig;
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
        let mut looks = Vec::from_iter(rig.bodies.iter().map(|body| with_body(&rig, body)));
        looks.insert(0, rig);
        let heights = looks.iter().map(|look| Figure::new(look, Detail::Crowd).size()).collect();
        Ok(Self { program, archive, looks, heights, styles })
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
    pub(in crate::playback) fn style(&self, random: u64) -> Style {
        self.styles[usize::from((random >> 16) as u16) % self.styles.len()]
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
