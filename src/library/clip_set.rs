//! The clips that a slot may play, described to the sampler.

use super::keys::{pose_tracks, root_tracks};
use super::{AdditiveSpace, Clip, Skeleton};
use crate::error::find;
use crate::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use throng_formats::Local;
use throng_kernels::TrackSet;

/// Clips of one skeleton, from any number of archives, among which characters choose.
///
/// A track that no clip of the set moves costs nothing, so a small set is a fast one.
#[derive(Clone)]
pub struct ClipSet(Arc<SetContents>);

struct SetContents {
    skeleton: Skeleton,
    clips: Vec<Clip>,
    places: BTreeMap<(u64, usize), usize>,
    floats: Vec<String>,
    poses: Arc<TrackSet>,
    roots: OnceLock<Arc<TrackSet>>,
}

impl ClipSet {
    /// A set of the given clips, in order. This reads their track tables, and no frames.
    ///
    /// # Errors
    ///
    /// Fails if there is no clip, if they have different skeletons, if some are additive and some
    /// are not or use another space, or if a track table is damaged.
    pub fn new(clips: impl IntoIterator<Item = Clip>) -> Result<Self> {
        let clips = Vec::from_iter(clips);
        let first =
            clips.first().ok_or_else(|| Error::invalid("a clip set needs at least one clip"))?;
        let skeleton = first.skeleton();
        for clip in &clips {
            skeleton.accept(&clip.skeleton(), || format!("clip {:?}", clip.name()))?;
            if clip.additive() != first.additive() {
                let (a, b) = (first.name(), clip.name());
                return Err(Error::invalid(format!(
                    "clips {a:?} and {b:?} are not additive in the same way; put them in two sets"
                )));
            }
        }
        let floats: BTreeSet<&str> = clips.iter().flat_map(Clip::float_tracks).collect();
        let floats: Vec<String> = floats.into_iter().map(str::to_owned).collect();
        let defaults = match first.additive() {
            Some(_) => vec![Local::IDENTITY; skeleton.bone_count()],
            None => skeleton.rest(),
        };
        let poses = Arc::new(pose_tracks(&clips, &defaults, &floats)?);
        let places =
            clips.iter().enumerate().rev().map(|(place, clip)| (clip.identity(), place)).collect();
        Ok(Self(Arc::new(SetContents {
            skeleton,
            clips,
            places,
            floats,
            poses,
            roots: OnceLock::new(),
        })))
    }

    /// The clips, in order.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The first clip of a name.
    ///
    /// # Errors
    ///
    /// Fails if the set has none.
    pub fn clip(&self, name: &str) -> Result<&Clip> {
        Ok(&self.clips()[find("clip", name, self.clips().iter().map(Clip::name))?])
    }

    /// The skeleton of the clips.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    pub(crate) fn additive(&self) -> Option<AdditiveSpace> {
        self.clips()[0].additive()
    }

    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The index of a clip in the set.
    pub(crate) fn place(&self, clip: &Clip) -> Result<usize> {
        if let Some(&place) = self.0.places.get(&clip.identity()) {
            return Ok(place);
        }
        let name = clip.name();
        self.skeleton().accept(&clip.skeleton(), || format!("clip {name:?}"))?;
        Err(Error::invalid(match self.clip(name) {
            Ok(_) => format!(
                "clip {name:?} is from another archive than its namesake in the clip set; take it from the set"
            ),
            Err(_) => format!("clip {name:?} is not in the clip set; add it when the set is made"),
        }))
    }

    /// The clip at an index as a character's state holds it, where −1 is none.
    pub(crate) fn numbered(&self, place: f32) -> Option<&Clip> {
        self.clips().get(place as usize).filter(|_| place >= 0.0)
    }

    /// Three tracks for each bone, then the stance, then the float tracks.
    pub(crate) fn pose_tracks(&self) -> &Arc<TrackSet> {
        &self.0.poses
    }

    /// The tracks of [`root_tracks`]. The first call reads frames.
    pub(crate) fn root_tracks(&self) -> &Arc<TrackSet> {
        self.0.roots.get_or_init(|| Arc::new(root_tracks(self.clips())))
    }

    pub(crate) fn float_tracks(&self) -> &[String] {
        &self.0.floats
    }
}

impl std::fmt::Debug for ClipSet {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.clips().iter().map(Clip::name)).finish()
    }
}
