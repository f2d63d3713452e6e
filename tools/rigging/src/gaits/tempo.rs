//! Brings a walk to the tempo of a person with its legs.
//!
//! Locomotion takes its cadence from the gait's own. Keyed walks are often made at half or twice a
//! person's, to be played at whatever rate a game needs, and here the paths are those of people.

use throng_asset::math::{model_pose, rest_pose};
use throng_asset::{Clip, motion};
use throng_formats::Rig;

/// A walk whose cadence is within these shares of the usual one is left as it is. Real walkers are.
const PERSONAL: [f64; 2] = [0.87, 1.12];
/// People's cadence goes with their speed to this power.
const POWER: f64 = 0.35;

/// Makes a walk's cycle shorter or longer if it must be, and gives how many times as fast it then is.
pub(super) fn make_usual(rig: &Rig, walk: &mut Clip) -> Option<f32> {
    let info = &mut walk.info;
    let places = model_pose(&rig.skeleton, &rest_pose(&rig.skeleton));
    let place = |role| Some(places[rig.humanoid.bone(role)?].position());
    let [hip, knee, ankle] = ["leftUpperLeg", "leftLowerLeg", "leftFoot"].map(place);
    let leg = (hip? - knee?).mag() + (knee? - ankle?).mag();
    let velocity = info.probe.as_mut()?.ground_velocity.as_mut()?;
    let steps = info.markers.iter().filter(|cue| motion::FOOT_DOWN.contains(&cue.name.as_str()));
    let cadence = 60.0 * steps.count() as f64 / f64::from(info.duration);
    let speed = f64::from(velocity[0].hypot(velocity[1]));
    let ratio = cadence / (99.0 * speed.powf(POWER) * (0.85 / leg).sqrt());
    // Playing it faster raises its cadence in full, and the usual one by the power.
    let rate = (ratio.clamp(PERSONAL[0], PERSONAL[1]) / ratio).powf(1.0 / (1.0 - POWER)) as f32;
    if rate == 1.0 || !rate.is_normal() {
        return None;
    }
    *velocity = velocity.map(|part| part * rate);
    info.duration /= rate;
    info.markers.iter_mut().chain(&mut info.events).for_each(|cue| cue.time /= rate);
    Some(rate)
}
