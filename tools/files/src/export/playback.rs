//! How clips play in an exported file: with their travel or on the spot, and at what rate.

use crate::import::limits::{MAX_CLIP_SAMPLES, MAX_FRAMES};
use std::borrow::Cow;
use throng_asset::math::{flat, place, shorter_turn};
use throng_asset::motion::{IN_PLACE_SPEED, add_to_rest, in_place, restore_root};
use throng_asset::{Asset, Clip, Error, FloatTrack, Report, Result};
use throng_formats::Rig;

/// The degrees from which a clip that stays on the spot is a turn. Libraries have none under 45.
const LEAST_TURN: f64 = 30.0;

/// The share of a frame by which a stored duration may be off from rounding.
const FRAME_SLACK: f64 = 0.01;

/// What an export changes about its clips.
#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    /// Whether they are left without their travel.
    pub in_place: bool,
    /// Frames a second, in place of each clip's own.
    pub rate: Option<f64>,
}

impl Playback {
    /// Changes the clips of an asset.
    pub fn apply(self, Asset { rig, clips }: &mut Asset, report: &dyn Report) -> Result<()> {
        for clip in clips {
            if self.in_place {
                // A clip that no pack has given a root track still travels in its poses.
                if feet_go_along(rig, clip)
                    && !only_shifts(rig, clip)
                    && let Cow::Owned(still) = in_place(rig, clip)
                {
                    report.note(&format!(
                        "clip {:?} travels in its poses, so that is taken out",
                        clip.info.name
                    ));
                    *clip = still;
                }
                clip.root = None;
            }
            if let Some(rate) = self.rate {
                restore_root(rig, clip);
                *clip = resampled(clip, rate, report)?;
            }
        }
        Ok(())
    }
}

/// Whether both feet get at least half as far as the hips. One who sits down or falls goes nowhere,
/// and would slide if the hips were held. A rig without such roles is taken to travel.
fn feet_go_along(rig: &Rig, clip: &Clip) -> bool {
    let way = |role: &str| {
        let bone = Some(rig.humanoid.bone(role)?);
        let [first, last] =
            [0, clip.poses.len() - 1].map(|at| place(&rig.skeleton, &clip.poses[at], bone));
        Some(flat(last.position() - first.position()).mag())
    };
    let [Some(hips), Some(left), Some(right)] = ["hips", "leftFoot", "rightFoot"].map(way) else {
        return true;
    };
    left.min(right) >= hips / 2.0
}

/// Whether the hips end within a small step and turn of where they began, as after a gesture or a hop.
/// Taking that out at a steady rate would only make the feet slide.
fn only_shifts(rig: &Rig, clip: &Clip) -> bool {
    rig.humanoid.bone("hips").is_some_and(|hips| {
        let placed =
            Vec::from_iter(clip.poses.iter().map(|pose| place(&rig.skeleton, pose, Some(hips))));
        let way = flat(placed[placed.len() - 1].position() - placed[0].position()).mag();
        // The steps are summed, so that a full turn is not taken for none.
        let steps = placed.windows(2).map(|pair| pair[1].rotation * pair[0].rotation.inverse());
        let turn: f64 = steps.map(|step| shorter_turn(step.heading())).sum();
        way < IN_PLACE_SPEED * f64::from(clip.info.duration) && turn.abs() < LEAST_TURN.to_radians()
    })
}

/// A clip as whole poses, since the formats know neither root tracks nor differences.
pub(super) fn as_played(rig: &Rig, mut clip: Clip, report: &dyn Report) -> Clip {
    if clip.info.additive.is_some() {
        let name = &clip.info.name;
        report.note(&format!("clip {name:?} is additive, so it is put on the rest pose"));
        add_to_rest(rig, &mut clip);
    }
    restore_root(rig, &mut clip);
    clip
}

/// Frames are exactly 1/`rate` apart. A clip that does not end on one holds its last pose until the
/// next, unless it loops: a pause would show then, so it is stretched to the nearest frame.
fn resampled(clip: &Clip, rate: f64, report: &dyn Report) -> Result<Clip> {
    let (name, duration) = (&clip.info.name, f64::from(clip.info.duration));
    let exact = duration * rate;
    let is_whole = (exact - exact.round()).abs() < FRAME_SLACK && exact >= FRAME_SLACK;
    let fits_ends = duration > 0.0 && (is_whole || clip.info.looping);
    let steps = if fits_ends { exact.round().max(1.0) } else { exact.ceil() };
    let most = MAX_FRAMES.min(MAX_CLIP_SAMPLES / clip.poses[0].len().max(1));
    if steps >= most as f64 {
        let problem =
            format!("clip {name:?} would have {} frames, and the limit is {most}", steps + 1.0);
        return Err(Error::new(problem, "choose a lower --rate"));
    }
    let pace = if fits_ends { exact / steps } else { 1.0 };
    if fits_ends && !is_whole {
        let length = steps / rate;
        report.note(&format!("clip {name:?} loops, so its {duration:.3} s become {length:.3} s, a whole number of frames"));
    }
    let times = || (0..=steps as usize).map(|frame| frame as f64 / rate * pace);
    let float = |track: &FloatTrack| {
        let value = |time: f64| {
            let (before, after, share, held) = clip.locate(time);
            let [from, to] = [track.values[before], track.values[after]];
            if track.stepped { track.values[held] } else { from + (to - from) * share as f32 }
        };
        FloatTrack {
            name: track.name.clone(),
            values: times().map(value).collect(),
            stepped: track.stepped,
        }
    };
    let mut info = clip.info.clone();
    info.duration = (steps / rate) as f32;
    for cue in info.events.iter_mut().chain(&mut info.markers) {
        cue.time = (cue.time / pace as f32).min(info.duration);
    }
    Ok(Clip {
        info,
        poses: times().map(|time| clip.sample(time)).collect(),
        stepped: clip.stepped.clone(),
        floats: clip.floats.iter().map(float).collect(),
        root: None,
        stance: None,
    })
}
