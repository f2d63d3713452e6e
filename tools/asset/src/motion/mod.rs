//! Measures and edits motion: stance, the probe and its gates, root tracks, loops, additives and
//! planted feet.

mod additive;
mod gates;
mod landmarks;
mod leg;
mod lower_body;
mod plant;
mod probe;
mod root;
mod seam;
mod stance;
mod stepping;
mod trace;
mod trim;

pub use additive::{Reference, add_to_rest, added, difference, make_additive};
pub use gates::{Finding, Gate, InForce, Limit, Limits, judge};
pub use landmarks::foot_heights;
pub use plant::{Planter, plant_feet};
pub use probe::{Figures, measure, probe};
pub use root::restore_root;
pub use root::{RootMode, center, extract_root, mean_yaw, offset_from_origin, remove_mean_yaw};
pub use seam::{Seam, close_seam, seam};
pub use stance::FOOT_DOWN;
pub use stance::mark_stance;
pub use stepping::{Stepping, stepping};
pub use trim::{best_cycle, leading_hold, starts_with_added_pose, subdivided, trim};

use crate::{Asset, Clip};
use rayon::prelude::*;
use throng_formats::Rig;

/// Gives every clip its stance flags, its probe figures and, if it has no markers, one at the start
/// of each foot's stance. No pose changes. Additive clips, and rigs without a standing reference,
/// are left alone.
pub fn annotate(asset: &mut Asset) {
    let Asset { rig, clips } = asset;
    clips.par_iter_mut().for_each(|clip| annotate_clip(rig, clip));
}

/// [`annotate`] for one clip.
pub fn annotate_clip(rig: &Rig, clip: &mut Clip) {
    mark_stance(rig, clip);
    clip.info.probe = probe(rig, clip);
}
