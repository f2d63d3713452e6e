//! One actor's raw captures, on three rigs, along the paths of real people.

use crate::support::{Point, level_distance, position, quantile};
use serde_json::json;
use std::path::PathBuf;
use throng::{Archive, Intent, Waypoint};
use throng_asset::Quiet;
use throng_walkers::trajectory::{self, Sample, TrajectoryOptions};

const RATE: f64 = 30.0;
/// People are this tall in the hips, whatever the rig's own size.
const HIPS: f32 = 0.95;

fn file(name: &str) -> PathBuf {
    std::path::absolute(format!("../shared/corpus/{name}")).unwrap()
}

/// The captures on a skeleton, with nothing said but what the contract asks for.
fn captures_on(skeleton: &str) -> Archive {
    let pack = json!({
        "skeleton": file(skeleton),
        "clips": [{"source": file("accad/*.bvh"), "name": "{file}", "root": "full"}],
        "databases": {"people": {"clips": ["*"]}},
    });
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    std::fs::write(&file, pack.to_string()).unwrap();
    throng_bake::Pack::new(file.path()).bake().unwrap().to_archive().unwrap()
}

/// Each person's place in every frame, averaged over half a second against the sway of a head.
fn paths(name: &str) -> Vec<Vec<Point>> {
    let options = TrajectoryOptions { unit: Some(1.0), ..TrajectoryOptions::default() };
    let agents = trajectory::read(&file(name), &options, &Quiet).unwrap().agents;
    let path = |samples: &[Sample]| {
        let (start, end) = (samples[0].time, samples[samples.len() - 1].time);
        let at = |time: f64| {
            let next = samples.partition_point(|own| own.time <= time).clamp(1, samples.len() - 1);
            let (from, to) = (&samples[next - 1], &samples[next]);
            let share = (time - from.time) / (to.time - from.time);
            [0, 1].map(|axis| from.position[axis] * (1.0 - share) + to.position[axis] * share)
        };
        let mean = |frame: usize| {
            let around = (0..15).map(|step| at(start + (frame + step) as f64 / RATE));
            let [x, y] =
                around.fold([0.0; 2], |sum, own| [0, 1].map(|axis| sum[axis] + own[axis] / 15.0));
            [x as f32, 0.0, -y as f32]
        };
        Vec::from_iter((0..(((end - start) * RATE) as usize).saturating_sub(14)).map(mean))
    };
    let paths =
        agents.iter().filter(|agent| agent.samples.len() > 1).map(|agent| path(&agent.samples));
    paths.filter(|path| path.len() > 3 * RATE as usize).collect()
}

#[derive(Debug)]
struct Following {
    /// The metres from the path that 95% of frames are within.
    off_path: f32,
    jumps_a_second: f32,
    /// The metres that 95% of stances drift by less than, without planted feet.
    drift: f32,
}

fn following(archive: &Archive, paths: &[Vec<Point>]) -> Following {
    let (database, skeleton) = (archive.database("people", &[]).unwrap(), archive.skeleton());
    let search = throng::MotionSearch::new(&database);
    // The second crowd plays the same takes, and its locks say when their feet are in stance.
    let mut crowds = [false, true]
        .map(|planted| super::crowd_of(&database, &search, planted, paths.len()).build().unwrap());
    let stored = throng_formats_rig(archive);
    let size = HIPS / stored;
    let feet = [["leftFoot", "leftToes"], ["rightFoot", "rightToes"]]
        .map(|foot| foot.map(|role| skeleton.bone(role).unwrap()));
    let mut outs = crowds.each_ref().map(|crowd| crowd.new_buffer(0).unwrap());
    let (mut offsets, mut drifts, mut jumps) = (Vec::new(), Vec::new(), 0);
    let mut stances = vec![[None::<([Point; 2], f32)>; 2]; paths.len()];
    let second = RATE as usize;
    for frame in 0..paths.iter().map(Vec::len).max().unwrap() - second {
        for (crowd, out) in crowds.iter_mut().zip(&mut outs) {
            for (row, path) in paths.iter().enumerate() {
                let at = |later: usize| path[(frame + later).min(path.len() - 1)];
                let person = crowd.character(row).unwrap_or_else(|| {
                    let person = crowd.spawn().unwrap();
                    let velocity = [0, 1, 2].map(|axis| 3.0 * (at(10)[axis] - at(0)[axis]));
                    crowd.set_size(person, size).unwrap();
                    crowd.start_walking(person, Waypoint::at(at(0)), velocity, row as u64).unwrap();
                    person
                });
                crowd.walk_to(person, Waypoint::at(at(0))).unwrap();
                crowd.set_intent(person, Intent::path([10, 20, 30].map(at))).unwrap();
            }
            crowd.update(1.0 / RATE as f32, out).unwrap();
        }
        for (row, path) in paths.iter().enumerate().filter(|(_, path)| frame + second < path.len())
        {
            let person = crowds[0].character(row).unwrap();
            let take = crowds[0].present_take(person).unwrap();
            offsets.push(level_distance(take.root().position, path[frame]));
            jumps += usize::from(take.since_jump() == 0.0);
            let locks = crowds[1].foot_contacts(crowds[1].character(row).unwrap()).unwrap();
            for (side, stance) in stances[row].iter_mut().enumerate() {
                let now = feet[side].map(|bone| position(outs[0].row(row), bone));
                // A foot rolls from heel to toe, so it has drifted as far as the stiller of the two.
                let went = |from: [Point; 2]| {
                    level_distance(from[0], now[0]).min(level_distance(from[1], now[1]))
                };
                match (locks[side], *stance) {
                    (true, None) => *stance = Some((now, 0.0)),
                    (true, Some((from, most))) => *stance = Some((from, most.max(went(from)))),
                    (false, _) => drifts.extend(stance.take().map(|(_, most)| most)),
                }
            }
        }
    }
    Following {
        jumps_a_second: jumps as f32 * RATE as f32 / offsets.len() as f32,
        off_path: quantile(&mut offsets, 0.95),
        drift: quantile(&mut drifts, 0.95),
    }
}

fn throng_formats_rig(archive: &Archive) -> f32 {
    let database = archive.database("people", &[]).unwrap();
    let mut height = 0.0;
    super::follow(
        super::plain(&database, 1),
        |_| [0.0; 3],
        (1, false),
        |_, _, out, _| {
            height = position(out, archive.skeleton().bone("hips").unwrap())[1];
        },
    );
    height
}

#[test]
#[ignore = "tuning"]
fn tuning() {
    let all = ["traj_UNI_CORR_500_01.txt", "040_c_56_h-.txt"]
        .map(|name| paths(&format!("trajectories/{name}")));
    for name in std::env::var("ARCHIVES").unwrap().split(',') {
        let archive = Archive::read(format!("/work/scratch/p/{name}.throng")).unwrap();
        println!(
            "{name}: hips {} {:.3?}",
            throng_formats_rig(&archive),
            all.each_ref().map(|paths| following(&archive, paths))
        );
    }
    let _ = captures_on;
}
