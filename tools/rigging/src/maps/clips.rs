//! Bakes whole clips through a map.

use super::carrying::Carrying;
use super::{Reflector, Retargeter};
use rayon::prelude::*;
use throng_asset::encode::deviation;
use throng_asset::math::{Transform, model_pose, widen_pose};
use throng_asset::motion::{added, difference, subdivided};
use throng_asset::{Clip, DEFAULT_TOLERANCE, Error, Result, RootKey};
use throng_formats::{ClipInfo, Local, MirrorMap, RetargetMap, Rig, Skeleton};

/// The largest translation or scale that is stored. The square of one much larger overflows `f32`.
const LARGEST: f64 = 1e18;
/// A change of fewer radians, or of a smaller share of a translation or scale, is only rounding.
const ROUNDING: f64 = 1e-6;

/// Retargets single poses as the run time does: through the map, with its carried bones taken along.
pub struct LiveRetargeter<'a> {
    retargeter: Retargeter<'a>,
    carrying: Carrying<'a>,
}

impl<'a> LiveRetargeter<'a> {
    /// Fails if the map was built for other skeletons.
    pub fn new(map: &RetargetMap, source: &'a Rig, target: &'a Rig) -> Result<Self> {
        let retargeter = Retargeter::new(map, &source.skeleton, &target.skeleton)?;
        Ok(Self { retargeter, carrying: Carrying::new(map, target) })
    }

    /// The target's local pose for one of the source.
    pub fn pose(&self, pose: &[Transform]) -> Vec<Transform> {
        let mut pose = self.retargeter.pose(pose);
        self.carrying.carry(&mut pose);
        pose
    }

    /// The target's root key for one of the source.
    pub fn root(&self, key: RootKey) -> RootKey {
        self.retargeter.root(key)
    }
}

/// A clip of `source` as a clip of `target`, with everything that it carries.
///
/// Each of its frames is kept. More are put between them if playback would otherwise stray from
/// the exact result by more than the default tolerance.
pub fn retarget_clip(map: &RetargetMap, source: &Rig, target: &Rig, clip: &Clip) -> Result<Clip> {
    let retargeter = LiveRetargeter::new(map, source, target)?;
    let whole = |pose: &[Transform]| retargeter.pose(pose);
    let convert = through_base(clip, (source, &map.source_reference), target, whole);
    let mut baked = converted(clip, &target.skeleton, convert);
    baked.root.iter_mut().flatten().for_each(|key| *key = retargeter.root(*key));
    finite(baked)
}

/// Takes the map's carried bones along again, after the legs of a retargeted clip were changed.
pub fn carry_again(map: &RetargetMap, target: &Rig, clip: &mut Clip) {
    if clip.info.additive.is_none() {
        let carrying = Carrying::new(map, target);
        clip.poses.par_iter_mut().for_each(|pose| carrying.carry_helpers(pose));
    }
}

/// A clip with every pose converted to one of `skeleton`, at a rate that follows the conversion.
fn converted(
    clip: &Clip,
    skeleton: &Skeleton,
    convert: impl Fn(&[Transform]) -> Vec<Transform> + Sync,
) -> Clip {
    let poses = clip.poses.par_iter().map(|pose| convert(pose)).collect();
    let mut coarse = Clip::new("", clip.info.duration, poses);
    // The exact poses between frames are not kept, since they would double a long clip's memory.
    let half = |frame: usize| convert(&halfway(clip, frame));
    if clip.stepped.as_flattened().contains(&true) {
        coarse.stepped = steps(&coarse.poses, half);
    }
    let is_additive = clip.info.additive.is_some();
    let parts = if is_additive { 1 } else { subdivision(skeleton, &coarse, half) };
    if parts == 1 {
        let (floats, root, stance) = (clip.floats.clone(), clip.root.clone(), clip.stance.clone());
        return Clip { info: unmeasured(&clip.info), floats, root, stance, ..coarse };
    }
    let mut fine = subdivided(clip, parts);
    fine.poses.par_iter_mut().enumerate().for_each(|(frame, pose)| {
        *pose = if frame % parts == 0 { coarse.poses[frame / parts].clone() } else { convert(pose) }
    });
    Clip { info: unmeasured(&clip.info), stepped: coarse.stepped, ..fine }
}

/// The pose between a frame and the next.
fn halfway(clip: &Clip, frame: usize) -> Vec<Transform> {
    clip.sample((clip.frame_time(frame) + clip.frame_time(frame + 1)) / 2.0)
}

/// The mirror image of a clip, with everything that it carries.
pub fn mirror_clip(map: &MirrorMap, rig: &Rig, clip: &Clip) -> Result<Clip> {
    let reflector = Reflector::new(map, &rig.skeleton)?;
    let convert = through_base(clip, (rig, &map.reference), rig, |pose| reflector.pose(pose));
    let mut baked = Clip {
        info: unmeasured(&clip.info),
        poses: clip.poses.par_iter().map(|pose| convert(pose)).collect(),
        stepped: map.partners.iter().map(|&partner| clip.stepped[partner as usize]).collect(),
        floats: clip.floats.clone(),
        root: clip.root.as_ref().map(|keys| keys.iter().map(|&key| reflector.root(key)).collect()),
        stance: clip.stance.clone(),
    };
    if rig.humanoid.bone("leftFoot").is_none_or(|foot| map.partners[foot] as usize != foot) {
        // The two flags of the left foot change places with those of the right.
        baked.stance.iter_mut().flatten().for_each(|flags| flags.rotate_left(2));
    }
    let cues = baked.info.events.iter_mut().chain(&mut baked.info.markers).map(|cue| &mut cue.name);
    for name in cues.chain(baked.floats.iter_mut().map(|track| &mut track.name)) {
        *name = map.rename(name).to_owned();
    }
    let mut names = std::collections::HashSet::new();
    if let Some(track) = baked.floats.iter().find(|track| !names.insert(&track.name)) {
        let problem =
            format!("clip {:?} would have two tracks named {:?}", clip.info.name, track.name);
        return Err(Error::new(problem, "rename both ways, with \"namePairs\" in the map"));
    }
    finite(baked)
}

fn unmeasured(info: &ClipInfo) -> ClipInfo {
    ClipInfo { probe: None, build_hash: None, ..info.clone() }
}

fn finite(clip: Clip) -> Result<Clip> {
    let fits = |local: &Transform| {
        (local.translation.mag() + local.scale.mag() + local.rotation.w) < LARGEST
    };
    if clip.poses.iter().flatten().all(fits) {
        return Ok(clip);
    }
    let problem =
        format!("the map makes the poses of clip {:?} too large to store", clip.info.name);
    Err(Error::new(problem, "check its references and factors"))
}

/// Adapts `convert`, which takes whole poses, to this clip. The differences of an additive clip are
/// added to the map's reference, converted, and made differences again.
fn through_base<'a>(
    clip: &Clip,
    (source, reference): (&'a Rig, &[Local]),
    target: &'a Rig,
    convert: impl Fn(&[Transform]) -> Vec<Transform> + Sync + 'a,
) -> impl Fn(&[Transform]) -> Vec<Transform> + Sync + 'a {
    let bases = clip.info.additive.map(|space| {
        let base = widen_pose(reference);
        let converted = convert(&base);
        (space, base, converted)
    });
    move |pose| match &bases {
        None => convert(pose),
        Some((space, base, converted)) => {
            difference(target, &convert(&added(source, base, pose, *space)), converted, *space)
        }
    }
}

/// Finds the stepped channels: those that change between frames, but have not yet changed halfway.
fn steps(poses: &[Vec<Transform>], half: impl Fn(usize) -> Vec<Transform>) -> Vec<[bool; 3]> {
    let differ = |a: Transform, b: Transform, part: usize| match part {
        0 => (a.translation - b.translation).mag() > ROUNDING * (1.0 + a.translation.mag()),
        1 => a.rotation.angle_to(b.rotation) > ROUNDING,
        _ => (a.scale - b.scale).mag() > ROUNDING * a.scale.mag(),
    };
    let [mut changes, mut is_smooth] = [(); 2].map(|()| vec![[false; 3]; poses[0].len()]);
    for (frame, pair) in poses.windows(2).enumerate() {
        for (bone, between) in half(frame).into_iter().enumerate() {
            for part in 0..3 {
                changes[bone][part] |= differ(pair[0][bone], pair[1][bone], part);
                is_smooth[bone][part] |= differ(pair[0][bone], between, part);
            }
        }
    }
    let stepped = |bone: usize| [0, 1, 2].map(|part| changes[bone][part] && !is_smooth[bone][part]);
    (0..poses[0].len()).map(stepped).collect()
}

/// Into how many parts each frame must be cut.
fn subdivision(
    skeleton: &Skeleton,
    baked: &Clip,
    half: impl Fn(usize) -> Vec<Transform> + Sync,
) -> usize {
    if baked.most_parts() == 1 {
        return 1;
    }
    let strays = (0..baked.poses.len() - 1).into_par_iter().map(|frame| {
        let played = model_pose(skeleton, &halfway(baked, frame));
        deviation(&model_pose(skeleton, &half(frame)), &played).metres
    });
    // The stray falls with the square of the step.
    let wanted = (strays.reduce(|| 0.0, f64::max) / DEFAULT_TOLERANCE).sqrt().ceil();
    (wanted as usize).clamp(1, baked.most_parts())
}
