//! Characters of several builds, each with its own skin, in one crowd.

use crate::support::{Scratch, corpus};
use throng::{Archive, ClipSet, Crowd, Layout, Play, Program};
use throng_asset::Asset;
use throng_asset::math::{Mat4, Vec3, from_affine};
use throng_formats::Rig;

const HUMANS: [&str; 3] = ["human-addon-animations", "human-female", "human-bunny"];

/// The skinning matrices of three characters, one of each body. Without a clip they rest.
fn palettes(archive: &Archive, clip: Option<(&str, f32)>) -> Vec<Vec<Mat4>> {
    let mut program = Program::builder(&archive.skeleton());
    let slot = program.slot(&ClipSet::new(archive.clips()).unwrap());
    match clip {
        Some(_) => program.sample(slot),
        None => program.rest(),
    };
    let crowd = Crowd::builder(&program.build().unwrap(), 3).bodies(archive.bodies());
    let mut crowd = crowd.output(Layout::skin(0).unpadded()).build().unwrap();
    for body in 0..3 {
        let character = crowd.spawn().unwrap();
        crowd.set_body(character, body).unwrap();
        if let Some((name, time)) = clip {
            crowd
                .play(character, slot, Play::looping(&archive.clip(name).unwrap()).time(time))
                .unwrap();
        }
    }
    let mut output = crowd.new_buffer(0).unwrap();
    crowd.update(0.0, &mut output).unwrap();
    let rows = output.chunks(output.len() / 3);
    rows.map(|row| bytemuck::cast_slice(row).iter().map(from_affine).collect()).collect()
}

/// Where a role's joint is bound in a character's own file, and where a palette takes that vertex.
fn skinned(rig: &Rig, palette: &[Mat4], role: &str) -> [Vec3; 2] {
    let (skin, bone) = (&rig.skins[0], rig.humanoid.bone(role).unwrap());
    let joint = skin.joints.iter().position(|&joint| joint as usize == bone).unwrap();
    let bound = from_affine(&skin.inverse_binds[joint]).inversed().transform_point3(Vec3::zero());
    [bound, palette[joint].transform_point3(bound)]
}

#[test]
#[ignore = "needs the corpus"]
fn three_humans_play_one_clip_set_each_in_its_own_bind_pose() {
    let (scratch, files) =
        (Scratch::new(), HUMANS.map(|name| corpus(&format!("mesh2motion/{name}.glb"))));
    let [female, bunny] = [1, 2].map(|index| format!("--body={}={}", HUMANS[index], files[index]));
    scratch.ok(&["import", &files[0], &female, &bunny, "-o", "all.throng"]);
    let archive = Archive::read(scratch.path("all.throng")).unwrap();
    let [resting, bowing] = [None, Some(("Bow", 1.5))].map(|clip| palettes(&archive, clip));
    for (body, file) in files.iter().enumerate() {
        scratch.ok(&["import", file, "-o", "own.throng"]);
        let rig = Asset::open_archive(&scratch.path("own.throng")).unwrap().rig().clone();
        for (role, _) in &rig.humanoid.roles {
            let [bound, posed] = skinned(&rig, &resting[body], role);
            assert!(
                (bound - posed).mag() < 1e-3,
                "{file}: {role} rests at {posed:?}, not {bound:?}"
            );
        }
        let at = |role| skinned(&rig, &bowing[body], role);
        for [upper, lower] in
            [["leftUpperLeg", "leftLowerLeg"], ["rightLowerArm", "rightHand"], ["neck", "head"]]
        {
            let [bound, posed] = [0, 1].map(|which| (at(upper)[which] - at(lower)[which]).mag());
            assert!(
                (bound - posed).abs() < 1e-3,
                "{file}: {upper} is {posed} m long, not {bound} m"
            );
        }
        let ([head, bowed], [toe, standing]) = (at("head"), at("leftToes"));
        assert!(
            bowed.z - head.z > 0.1 * head.y,
            "{file}: the head goes from {head:?} to {bowed:?}"
        );
        assert!(
            (standing.y - toe.y).abs() < 0.02 * head.y,
            "{file}: a toe is at {standing:?}, not {toe:?}"
        );
    }
}
