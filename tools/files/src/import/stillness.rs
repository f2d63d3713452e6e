//! Finds the takes in which nothing moves.

use super::bind::Links;
use super::player::Player;
use super::scene::{KeyTiming, Scene, Take};
use throng_asset::DEFAULT_TOLERANCE;
use throng_asset::encode::deviation;
use throng_asset::math::model_pose;

/// For each take, whether it holds the file's own bones and float tracks still. Takes that the
/// limit on the file's work leaves no room to look at count as moving.
pub(super) fn still_takes(scene: &Scene, bone_nodes: &[usize]) -> Vec<bool> {
    let Ok(skeleton) = scene.skeleton(bone_nodes) else { return vec![false; scene.takes.len()] };
    let links = Links::new(scene, bone_nodes, &skeleton);
    let mut work_left = scene.work_allowed;
    let mut affords = |work: usize| {
        work_left = work_left.saturating_sub(work);
        work_left > 0
    };
    let is_still = |take: &Take| {
        if !affords(scene.nodes.len()) {
            return false;
        }
        let mut player = Player::new(&links, take);
        let mut state_at = |time: f64| {
            let mut floats = Vec::new();
            take.motion.floats(time, &mut floats);
            (model_pose(&skeleton, &player.pose(time)), floats)
        };
        let (first_pose, first_floats) = state_at(0.0);
        telling_times(take).into_iter().all(|time| {
            affords(links.frame_work(take)) && {
                let (pose, floats) = state_at(time);
                floats == first_floats && deviation(&first_pose, &pose).metres <= DEFAULT_TOLERANCE
            }
        })
    };
    scene.takes.iter().map(is_still).collect()
}

/// The times at which any motion of a take shows.
fn telling_times(take: &Take) -> Vec<f64> {
    match &take.timing {
        KeyTiming::Rows(rows) => {
            (1..*rows).map(|row| take.duration * row as f64 / (rows - 1) as f64).collect()
        }
        KeyTiming::Curves { keys, .. } => {
            let keys = [&[0.0], &keys[..], &[take.duration]].concat();
            // A curve may bulge or turn right round between two equal keys, and be back halfway.
            keys.windows(2).flat_map(|pair| [(2.0 * pair[0] + pair[1]) / 3.0, pair[1]]).collect()
        }
    }
}
