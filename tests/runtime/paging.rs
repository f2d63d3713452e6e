//! A mapped archive is paged in only where it is played. Linux tells how much of it is.

use crate::support::*;
use std::path::Path;
use throng::{Archive, ClipSet, Crowd, Play, Program, RootMotion};
use throng_asset::{Clip, RootKey, encode};

/// The bytes of a file that this process has mapped and has touched.
fn resident_bytes(file: &Path) -> u64 {
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
    let (_, own) = maps.split_once(file.to_str().unwrap()).unwrap();
    let size = own.lines().find_map(|line| line.strip_prefix("Rss:")).unwrap();
    1024 * size.trim_end_matches("kB").trim().parse::<u64>().unwrap()
}

#[test]
fn a_long_straight_walk_is_left_on_disk_until_it_is_played() {
    const FRAMES: usize = 30_001;
    let (dice, rig) = (&mut Dice::new(1), rod(40));
    let rest = throng_asset::math::rest_pose(&rig.skeleton);
    let turned = |own: &Transform| Transform { rotation: dice.turn(0.5), ..*own };
    let turns = Vec::from_iter(rest.iter().cycle().take(7 * rest.len()).map(turned));
    let poses = turns.chunks(rest.len()).cycle().take(FRAMES).map(<[Transform]>::to_vec);
    let mut clip = Clip::new("long", 100.0, poses.collect());
    let key = |frame: usize| RootKey { x: 0.0, z: frame as f64 / 1000.0, yaw: 0.0 };
    clip.root = Some((0..FRAMES).map(key).collect());
    let mut file = tempfile::NamedTempFile::new().unwrap();
    throng_formats::write(&mut file, &rig, &[encode(&rig.skeleton, &clip, 0.0)]).unwrap();

    // SAFETY: the file is this test's own, and nothing writes to it any more.
    let archive = unsafe { Archive::map(file.path()) }.unwrap();
    let mut program = Program::builder(&archive.skeleton());
    let slot = program.slot(&ClipSet::new(archive.clips()).unwrap());
    program.sample(slot);
    let crowd = Crowd::builder(&program.build().unwrap(), 1).root_motion(RootMotion::Apply);
    let mut scene = Scene::build(crowd);
    // The system may page in up to 2 MB around each end of the clip.
    let (resident, size) = (resident_bytes(file.path()), file.path().metadata().unwrap().len());
    assert!(size > 16 << 20 && resident < size / 3, "{resident} of {size} bytes were read");

    let (person, clip) = (scene.people[0], archive.clip("long").unwrap());
    scene.crowd.play(person, slot, Play::looping(&clip).time(99.0)).unwrap();
    let position = scene.step(2.0).crowd.placement(person).unwrap().position;
    assert_at(widen(position), Vec3::new(0.0, 0.0, 0.6));
}
