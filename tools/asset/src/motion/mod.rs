//! Measures and edits motion: stance, the probe and its gates, root tracks, loops, additives and
//! planted feet.

mod additive;
mod floor;
mod gates;
mod landmarks;
mod leg;
mod lower_body;
mod plant;
mod probe;
mod root;
mod seam;
mod smooth;
mod stance;
mod standing;
mod stepping;
mod toes;
mod trace;
mod trim;
mod whole_body;

pub use additive::{Reference, add_to_rest, added, difference, make_additive};
pub use floor::level_floor;
pub use gates::{Finding, Gate, InForce, Limit, Limits, judge};
pub use landmarks::{foot_heights, size_of};
pub use plant::{Planter, plant_feet};
pub use probe::{Figures, measure, probe};
pub use root::{IN_PLACE_SPEED, in_place, restore_root, root_at};
pub use root::{RootMode, center, mean_yaw, offset_from_origin, remove_mean_yaw};
pub use seam::{Seam, close_seam, is_closed, seam};
pub use smooth::{RootFault, root_fault, walks_in_place};
pub use stance::FOOT_DOWN;
pub use stance::{mark_levelled_stance, mark_stance};
pub use standing::stand_on_floor;
pub use stepping::{Stepping, stepping};
pub use trim::{best_cycle, end_of_added_pose, leading_hold, subdivided, trim};

use crate::{Asset, Clip};
use rayon::prelude::*;
use throng_formats::Rig;

/// Moves a clip's travel into its root track. An additive clip does not change by a bit, and nor
/// does one that is in place or has a root track already, unless the mode is [`RootMode::Smooth`].
pub fn extract_root(rig: &Rig, clip: &mut Clip, mode: RootMode) {
    if mode == RootMode::Smooth {
        smooth::extract_smooth_root(rig, clip);
    } else if let Some(travel) = root::Travel::find(rig, clip) {
        travel.extract(rig, clip, mode);
    }
}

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
