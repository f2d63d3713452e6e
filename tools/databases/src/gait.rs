//! Tells walking and standing from other motion.

use crate::played::PlayedClip;
use throng_asset::math::quantile;
use throng_asset::motion::size_of;
use throng_formats::database::{Entry, RATE};
use throng_formats::{ClipKind, Rig};

/// A usual adult whose root goes faster than this many m/s is under way. Swaying is mostly slower.
const UNDER_WAY: f64 = 0.25;
/// People break into a run at about these m/s, which grow with the square root of their size.
const RUNNING: f64 = 2.1;
/// The share of the time under way that a walk may be as fast as that.
const MOST_RUNNING: f64 = 0.2;
/// The share of it for which a walk may have no foot planted. That allows for wrong flags; a jog is
/// in the air for a fifth of the time or more.
const MOST_FLIGHT: f64 = 0.12;
/// The metres that a usual adult must get from the start of a take to have walked, rather than
/// shifted weight or turned on the spot. A shorter stride would make such a turn slide.
const LEAST_WALK: f64 = 0.6;
/// A usual adult stands still under these m/s and these radians a second.
const STILL_SPEED: f64 = 0.1;
const STILL_TURNING: f64 = 0.3;
/// Hips under this share of their standing height are crouching or sitting. Bent legs that are drawn
/// towards standing sink into the floor.
const UPRIGHT: f64 = 0.85;

/// Whether hips at this height are those of standing or walking.
pub(crate) fn is_upright(rig: &Rig, hips: f64) -> bool {
    rig.humanoid.standing.as_ref().is_some_and(|standing| hips > UPRIGHT * f64::from(standing.hips))
}

/// The m/s and the radians a second of the root, from one frame of an entry to the next.
fn rates(entry: &Entry, clip: &PlayedClip, frame: u32) -> (f64, f64) {
    // The last frame takes the step before it.
    let step = f64::from(RATE).recip();
    let time = f64::from(entry.time(frame)).min(f64::from(entry.end) - step);
    let (from, to) = (clip.root(time), clip.root(time + step));
    ((to.position() - from.position()).mag() / step, (to.yaw - from.yaw).abs() / step)
}

/// Whether an entry as it was recorded is an upright walk: in any direction, with any starts, stops and turns.
pub(crate) fn is_walk(entry: &Entry, clip: &PlayedClip) -> bool {
    let kind = clip.excerpt.clip.info.kind;
    if kind != ClipKind::Other {
        return kind == ClipKind::Walk;
    }
    let size = size_of(clip.rig);
    let start = clip.root(entry.start.into()).position();
    let (mut under_way, mut running, mut flying, mut reach) = (0.0, 0.0, 0.0, 0.0_f64);
    for frame in 0..entry.frames() {
        let time = f64::from(entry.time(frame));
        let (speed, _) = rates(entry, clip, frame);
        reach = reach.max((clip.root(time).position() - start).mag());
        if speed > UNDER_WAY * size {
            under_way += 1.0;
            running += f64::from(speed > RUNNING * size.sqrt());
            flying += f64::from(clip.planted(time) == Some([false; 2]));
        }
    }
    // A loop goes on and on, however little one lap of it travels.
    let lap = (clip.root(entry.end.into()).position() - start).mag();
    let travels = match entry.looping {
        true => lap > STILL_SPEED * size * f64::from(entry.end),
        false => reach > LEAST_WALK * size,
    };
    let hips = |frame: u32| clip.hips_height(&clip.pose(entry.time(frame).into()));
    let usual_hips = quantile((0..entry.frames()).step_by(RATE as usize / 3).map(hips), 0.5);
    travels
        && usual_hips.is_some_and(|hips| is_upright(clip.rig, hips))
        && running <= MOST_RUNNING * under_way
        && flying <= MOST_FLIGHT * under_way
}

/// Whether the figure is at rest on both feet, in a frame of an entry as it was recorded.
pub(crate) fn is_still(entry: &Entry, clip: &PlayedClip, frame: u32) -> bool {
    let (speed, turning) = rates(entry, clip, frame);
    speed < STILL_SPEED * size_of(clip.rig)
        && turning < STILL_TURNING
        && clip.planted(entry.time(frame).into()).is_none_or(|feet| feet == [true; 2])
}
