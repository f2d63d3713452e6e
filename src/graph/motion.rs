//! What a state plays: a clip, or a blend of clips.

use super::Control;
use crate::cycle::markers::Markers;
use crate::mover::MoverSetting;
use crate::{Clip, Locomotion, MirrorMap, MotionSearch, RetargetMap};
use throng_formats::ClipKind;
use throng_formats::graph::Space;

/// A clip as a graph plays it. A `&Clip` converts into one that is played as it is.
#[derive(Clone, Debug)]
pub struct GraphClip {
    pub(super) clip: Clip,
    pub(super) retarget: Option<RetargetMap>,
    pub(super) mirror: Option<MirrorMap>,
}

impl From<&Clip> for GraphClip {
    fn from(clip: &Clip) -> Self {
        Self { clip: clip.clone(), retarget: None, mirror: None }
    }
}

impl GraphClip {
    /// Plays another rig's clip through a map from that rig.
    pub fn retargeted(self, map: &RetargetMap) -> Self {
        Self { retarget: Some(map.clone()), ..self }
    }

    /// Mirrors the clip, after any retargeting, with its markers, events and root motion.
    pub fn mirrored(self, map: &MirrorMap) -> Self {
        Self { mirror: Some(map.clone()), ..self }
    }

    pub(super) fn markers(&self) -> Markers {
        Markers::of(&self.clip, self.mirror.as_ref())
    }

    /// The speed in m/s at which its stance feet keep still, on the skeleton that it ends up on.
    pub(super) fn ground_speed(&self) -> Option<f32> {
        let pelvis = self.retarget.as_ref().and_then(|map| map.record().pelvis);
        let growth = pelvis.map_or(1.0, |pelvis| pelvis.height_ratio * pelvis.horizontal);
        self.clip.ground_velocity().map(|[x, z]| x.hypot(z) * growth)
    }

    pub(super) fn is_idle(&self) -> bool {
        self.clip.info().kind == ClipKind::Idle || self.clip.duration() == 0.0
    }
}

/// A clip, or a blend of up to 64 clips that share one phase.
///
/// Looping clips with the same sync markers reach each marker together; others start and end
/// together. Idles in a looping blend with other clips keep their own time.
#[derive(Clone, Debug)]
pub struct Motion {
    pub(super) space: Space,
    pub(super) clips: Vec<(GraphClip, [f32; 2])>,
    pub(super) looping: Option<bool>,
    pub(super) speed: Control,
    pub(super) mover: Option<MoverSetting>,
}

impl Motion {
    fn new<C: Into<GraphClip>>(
        space: Space,
        clips: impl IntoIterator<Item = (C, [f32; 2])>,
    ) -> Self {
        let clips = clips.into_iter().map(|(clip, place)| (clip.into(), place)).collect();
        Self { space, clips, looping: None, speed: 1.0.into(), mover: None }
    }

    /// One clip, which loops if it was baked as a loop.
    pub fn clip(clip: impl Into<GraphClip>) -> Self {
        Self::new(Space::Single, [(clip, [0.0; 2])])
    }

    /// The rest pose; in a machine of additive clips, no difference.
    pub fn rest() -> Self {
        Self::new::<GraphClip>(Space::Single, [])
    }

    /// Clips at places on a line. The two around the parameter's value are blended, and the
    /// outermost hold beyond the ends.
    pub fn blend_1d<C: Into<GraphClip>>(
        parameter: &str,
        clips: impl IntoIterator<Item = (C, f32)>,
    ) -> Self {
        let clips = clips.into_iter().map(|(clip, place)| (clip, [place, 0.0]));
        Self::new(Space::Line(parameter.to_owned()), clips)
    }

    /// Clips at points of a plane, which are joined into triangles. The three around the
    /// parameters' point are blended; a point outside takes the nearest on the outline.
    pub fn blend_2d<C: Into<GraphClip>>(
        parameters: [&str; 2],
        clips: impl IntoIterator<Item = (C, [f32; 2])>,
    ) -> Self {
        Self::new(Space::Plane(parameters.map(str::to_owned)), clips)
    }

    /// Gaits, weighted and paced so that their stance feet keep still at the ground speed that a
    /// parameter gives in m/s, whatever the character's body and size.
    ///
    /// Above the fastest gait the rate rises. Under the slowest it falls: to zero, or, if an idle
    /// is among the clips, to 0.6, below which the idle shortens the steps.
    pub fn gaits<C: Into<GraphClip>>(speed: &str, clips: impl IntoIterator<Item = C>) -> Self {
        Self::new(Space::Gaits(speed.to_owned()), clips.into_iter().map(|clip| (clip, [0.0; 2])))
    }

    /// Walks wherever the host puts the character, as [`crate::ProgramBuilder::locomotion`] does.
    ///
    /// Steering and the gaits' phase go on in every state, so a character turns to its heading also
    /// while it sits. The motion has no length and no speed of its own. Any states of one machine
    /// may play it, and a program has one locomotion in all.
    pub fn locomotion(locomotion: &Locomotion) -> Self {
        Self { mover: Some(MoverSetting::Gaits(locomotion.clone())), ..Self::rest() }
    }

    /// Moves by motion matching, as [`crate::ProgramBuilder::motion_search`] does.
    ///
    /// As with [`Motion::locomotion`], the search goes on in every state, so the character is ready to
    /// walk off when it comes back to this one. A program has one locomotion or motion search in all.
    pub fn search(search: &MotionSearch) -> Self {
        Self { mover: Some(MoverSetting::Search(search.clone())), ..Self::rest() }
    }

    /// Whether time wraps, or stops at either end. Blends wrap by default.
    pub fn looping(self, looping: bool) -> Self {
        Self { looping: Some(looping), ..self }
    }

    /// Seconds of the motion for each second of the crowd. With a negative constant, a motion that
    /// does not loop starts at its end.
    pub fn speed(self, speed: impl Into<Control>) -> Self {
        Self { speed: speed.into(), ..self }
    }

    pub(super) fn loops(&self) -> bool {
        let baked = self.clips.iter().all(|(own, _)| own.clip.is_loop());
        self.looping.unwrap_or(self.space != Space::Single || baked)
    }

    /// Whether one of its clips follows the shared phase.
    pub(super) fn syncs(&self, clip: &GraphClip) -> bool {
        !(self.loops() && clip.is_idle() && self.clips.iter().any(|(other, _)| !other.is_idle()))
    }
}
