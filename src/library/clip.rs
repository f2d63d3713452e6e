//! One clip of an archive.

use super::Skeleton;
use super::file::ArchiveFile;
use crate::affine::Affine;
use throng_formats::frames::{Channel, Track};
use throng_formats::{Additive, ClipEntry, ClipInfo, Cue};

/// A baked animation of one skeleton.
///
/// Two are equal if they are the same clip of archives with the same bytes, however those were opened.
#[derive(Clone, Debug)]
pub struct Clip {
    pub(super) archive: ArchiveFile,
    pub(super) index: usize,
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

/// The space in which an additive pose's rotations are differences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AdditiveSpace {
    /// Each bone's own, so that the difference turns with the base pose.
    Local,
    /// The root bone's, or model space if the top bone is the hips.
    Root,
}

impl Clip {
    /// Its name, which is unique in its archive.
    pub fn name(&self) -> &str {
        &self.info().name
    }

    /// The skeleton that it animates.
    pub fn skeleton(&self) -> Skeleton {
        Skeleton(self.archive.clone())
    }

    /// Seconds from its first frame to its last.
    pub fn duration(&self) -> f32 {
        self.info().duration
    }

    /// How many uniform frames it has.
    pub fn frame_count(&self) -> usize {
        self.entry().frames as usize
    }

    /// Whether it was baked as a loop.
    pub fn is_loop(&self) -> bool {
        self.info().looping
    }

    /// Its space, if it is an additive clip.
    pub fn additive(&self) -> Option<AdditiveSpace> {
        self.info().additive.map(|space| match space {
            Additive::Local => AdditiveSpace::Local,
            Additive::RootSpace => AdditiveSpace::Root,
        })
    }

    /// The lowest and highest corner of a model-space box around its bones in every frame. Add
    /// the thickness of the mesh before culling with it.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.entry().bounds
    }

    /// The (x, z) velocity in m/s at which its stance feet keep still, if that was measured.
    pub fn ground_velocity(&self) -> Option<[f32; 2]> {
        self.info().probe?.ground_velocity
    }

    /// Its events' names and times in seconds, in order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = (&str, f32)> {
        cues(&self.info().events)
    }

    /// Its sync markers' names and times in seconds, in order.
    pub fn markers(&self) -> impl ExactSizeIterator<Item = (&str, f32)> {
        cues(&self.info().markers)
    }

    /// The names of its float tracks.
    pub fn float_tracks(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entry().floats.iter().map(String::as_str)
    }

    /// For each frame of a loop but its repeated last, whether the left and the right foot are down.
    /// It is empty for a clip without stance flags.
    pub(crate) fn feet_down(&self) -> Vec<[bool; 2]> {
        let Ok(frames) = self.archive.contents().frames(self.index) else { return Vec::new() };
        let stance = frames.tracks.iter().rfind(|track| track.channel == Channel::Stance);
        let down = |track: &Track, frame: usize| {
            let flags = frames.key(track, frame);
            [0, 2].map(|ankle| flags[ankle].max(flags[ankle + 1]) > 0.5)
        };
        let all = |track| (0..self.frame_count() - 1).map(|frame| down(track, frame)).collect();
        stance.map(all).unwrap_or_default()
    }

    /// Where each bone is in model space in its first frame.
    pub(crate) fn first_positions(&self) -> Vec<[f32; 3]> {
        let skeleton = self.skeleton();
        let mut pose = skeleton.rest();
        if let Ok(frames) = self.archive.contents().frames(self.index) {
            for track in &frames.tracks {
                let key @ [x, y, z, _] = frames.key(track, 0);
                match track.channel {
                    Channel::Translation(bone) => pose[bone as usize].translation = [x, y, z],
                    Channel::Rotation(bone) => pose[bone as usize].rotation = key,
                    Channel::Scale(bone) => pose[bone as usize].scale = [x, y, z],
                    _ => {}
                }
            }
        }
        Affine::of_pose(skeleton.tree(), &pose).iter().map(Affine::origin).collect()
    }

    pub(crate) fn entry(&self) -> &ClipEntry {
        &self.archive.contents().clips()[self.index]
    }

    pub(crate) fn info(&self) -> &ClipInfo {
        &self.entry().info
    }

    pub(crate) fn identity(&self) -> (u64, usize) {
        (self.archive.identity(), self.index)
    }
}

fn cues(cues: &[Cue]) -> impl ExactSizeIterator<Item = (&str, f32)> {
    cues.iter().map(|cue| (cue.name.as_str(), cue.time))
}
