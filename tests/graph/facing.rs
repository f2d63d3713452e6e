//! Which way a rig faces.

use crate::stage::{archive, assert_near};
use crate::support::{open, person, position};
use std::f32::consts::PI;
use throng::{Crowd, Layout, Locomotion, Program, Waypoint};
use throng_asset::math::Quat;

#[test]
fn a_rig_that_rests_facing_minus_z_has_heading_0_at_a_yaw_of_pi() {
    assert_eq!([person(), archive()].map(|own| own.skeleton().facing()), [0.0; 2]);
    let (mut asset, half_turn) = (throng_samples::humanoid::asset(), Quat::yaw(PI.into()));
    let standing = asset.rig.humanoid.standing.as_mut().unwrap();
    (standing.facing, standing.pose[0].rotation) = (PI, [0.0, 1.0, 0.0, 0.0]);
    asset.rig.skeleton.bones[0].rest.rotation = [0.0, 1.0, 0.0, 0.0];
    asset.clips.truncate(2);
    for clip in &mut asset.clips {
        clip.poses.iter_mut().for_each(|pose| pose[0].rotation = half_turn * pose[0].rotation);
        clip.root.iter_mut().flatten().for_each(|key| (key.x, key.z) = (-key.x, -key.z));
        let velocity = clip.info.probe.as_mut().and_then(|probe| probe.ground_velocity.as_mut());
        velocity.into_iter().flatten().for_each(|part| *part = -*part);
    }
    let (turned, mut program) = (open(&asset), Program::builder(&open(&asset).skeleton()));
    let skeleton = turned.skeleton();
    assert_near([skeleton.facing().abs()], [PI], 1e-6);

    program.locomotion(&Locomotion::new(turned.clips()).unwrap());
    let builder = Crowd::builder(&program.build().unwrap(), 1);
    let mut crowd = builder.output(Layout::bones().in_world_space()).build().unwrap();
    let (who, mut out) = (crowd.spawn().unwrap(), crowd.new_buffer(0).unwrap());
    crowd.start_walking(who, Waypoint::at([0.0; 3]).heading(0.0), [0.0; 3], 0).unwrap();
    crowd.update(0.1, &mut out).unwrap();
    let yaw = crowd.placement(who).unwrap().yaw();
    assert_near([crowd.heading(who).unwrap(), yaw.abs()], [0.0, PI], 1e-3);
    assert!(crowd.headings().unwrap().eq([crowd.heading(who).unwrap()]));
    let [ankle, toes] =
        ["leftFoot", "leftToes"].map(|bone| position(&out, skeleton.bone(bone).unwrap()));
    assert!(toes[2] > ankle[2] && ankle[0] > 0.0, "its toes point along +Z, and its left is +X");
}
