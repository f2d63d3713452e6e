//! Real and simulated pedestrians, walked by the built-in humanoid.

use crate::support::person;
use crate::walk::{Figures, Path, walk, walkers};
use throng::{Locomotion, Simd};
use throng_asset::Quiet;
use throng_trajectories::{self as trajectory, Agent, TrajectoryOptions};

const FPS: f32 = 25.0;
/// Each file with the frame rate and the unit that it does not state.
const FILES: [(&str, Option<f64>, Option<f64>); 6] = [
    ("040_c_56_h-.txt", None, None),
    ("traj_UNI_CORR_500_01.txt", None, Some(1.0)),
    ("uo-050-180-180.txt", Some(16.0), Some(0.01)),
    ("jupedsim.sqlite", None, None),
    ("postvis.traj", None, None),
    ("crowdit.csv", None, None),
];

/// Straight lines between an agent's samples.
fn resample(agent: &Agent, fps: f32) -> Path {
    let samples = &agent.samples;
    let (start, end) = (samples[0].time, samples[samples.len() - 1].time);
    let at = |frame: usize| {
        let time = start + frame as f64 / f64::from(fps);
        let next = samples.partition_point(|sample| sample.time <= time).min(samples.len() - 1);
        let (from, to) = (samples[next.saturating_sub(1)], samples[next]);
        let share = (time - from.time) / (to.time - from.time).max(1e-9);
        let [x, y] =
            [0, 1].map(|axis| from.position[axis] * (1.0 - share) + to.position[axis] * share);
        ([x as f32, 0.0, -y as f32], from.orientation.map(|[x, y]| x.atan2(-y) as f32))
    };
    (0..=((end - start) * f64::from(fps)) as usize).map(at).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn feet_stay_planted_on_every_trajectory_file() {
    let (archive, folder) = (person(), std::path::Path::new("../shared/corpus/trajectories"));
    let gaits = Locomotion::new(archive.clips()).unwrap();
    for (file, fps, unit) in FILES {
        let options = TrajectoryOptions { fps, unit, ..TrajectoryOptions::default() };
        let agents = trajectory::read(&folder.join(file), &options, &Quiet).unwrap().agents;
        let paths = Vec::from_iter(agents.iter().map(|agent| resample(agent, FPS)));
        let mut crowd = walkers(&archive, &gaits, paths.len(), Simd::best());
        let figures = Figures::of(&walk(&mut crowd, &paths, FPS, 9), FPS);
        println!("{file}: {figures:.3?}");
        figures.assert_planted(file);
        let Figures { furthest, crossed, fastest, airborne, bounce, .. } = figures;
        assert!(furthest < 0.75, "{file}: a foot was left behind");
        assert!(crossed < 0.002 && airborne < 0.04, "{file}: legs cross, or hop");
        // The worst frames are those in which a tracked position jumps.
        assert!(fastest < 10.0 && bounce < 2.5, "{file}: a leg or the pelvis snaps");
    }
}
