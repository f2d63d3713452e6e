use crate::{bone, clip, rig};
use throng_asset::math::{Quat, Transform, Vec3, model_pose};
use throng_asset::motion::{Reference, make_additive};
use throng_asset::{Asset, Clip};
use throng_formats::{Additive, Rig};

const SPACES: [Additive; 2] = [Additive::Local, Additive::RootSpace];

/// A base with the whole figure turned, so that no two spaces agree by chance.
fn leaning() -> Vec<Transform> {
    let mut pose = clip("run").poses[3].clone();
    pose[bone("hips")].rotation = Quat::about(Vec3::unit_x(), 0.6);
    pose
}

#[test]
fn a_local_difference_on_its_reference_gives_the_pose() {
    let (source, base) = (clip("wave"), leaning());
    let mut additive = source.clone();
    make_additive(rig(), &mut additive, Additive::Local, Reference::Pose(&base));
    assert_eq!(additive.info.additive, Some(Additive::Local));
    for ((base, difference), wanted) in base.iter().zip(&additive.poses[9]).zip(&source.poses[9]) {
        assert!((base.rotation * difference.rotation).angle_to(wanted.rotation) < 1e-6);
        assert!((base.translation + difference.translation - wanted.translation).mag() < 1e-9);
    }
}

#[test]
fn a_turn_about_the_roots_up_axis_is_that_turn_in_root_space_however_the_pelvis_leans() {
    let (base, chest, yaw) = (leaning(), bone("chest"), Quat::yaw(0.5));
    let above = model_pose(&rig().skeleton, &base)[rig().skeleton.parent(chest).unwrap()].rotation;
    let mut pose = base.clone();
    pose[chest].rotation = above.inverse() * yaw * above * base[chest].rotation;
    for space in SPACES {
        let mut additive = Clip::new("turn", 0.0, vec![pose.clone()]);
        make_additive(rig(), &mut additive, space, Reference::Pose(&base));
        let is_yaw = |role| additive.poses[0][bone(role)].rotation.angle_to(yaw) < 1e-6;
        assert_eq!([is_yaw("chest"), is_yaw("head")], [space == Additive::RootSpace; 2]);
        assert!(additive.poses[0][bone("leftFoot")].rotation.angle_to(Quat::IDENTITY) < 1e-6);
    }
}

#[test]
fn a_clip_against_itself_frame_by_frame_is_no_difference() {
    let mut additive = clip("walk");
    make_additive(rig(), &mut additive, Additive::RootSpace, Reference::Clip(&clip("walk")));
    assert!(additive.root.is_none());
    for local in additive.poses.iter().flatten() {
        assert!(local.rotation.angle_to(Quat::IDENTITY) < 1e-6 && local.translation.mag() < 1e-6);
    }
}

#[test]
fn the_runtime_gives_the_pose_back_whether_the_top_bone_is_a_root_or_the_hips() {
    let mut rootless = Rig { skeleton: rig().skeleton.clone(), ..Rig::default() };
    rootless.humanoid.roles = vec![("hips".to_owned(), 0)];
    let (mut base, mut pose) = (leaning(), clip("wave").poses[9].clone());
    base[0].rotation = Quat::about(Vec3::unit_z(), 0.7);
    pose[0].rotation = Quat::yaw(-1.1);
    for (rig, space) in
        [rig(), &rootless].into_iter().flat_map(|rig| SPACES.map(|space| (rig, space)))
    {
        let mut clips = [&base, &pose].map(|pose| Clip::new("base", 0.0, vec![pose.clone()]));
        make_additive(rig, &mut clips[1], space, Reference::Pose(&base));
        clips[1].info.name = "change".to_owned();
        let bytes = Asset { rig: rig.clone(), clips: clips.into() }.to_bytes().unwrap();
        let archive = throng::Archive::from_bytes(&bytes).unwrap();
        let [mut poses, change] = ["base", "change"].map(|name| {
            let mut poses = throng::Poses::new(&archive.skeleton(), 1);
            let clip = archive.clip(name).unwrap();
            poses.sample(&throng::ClipSet::new([clip.clone()]).unwrap(), &[(&clip, 0.0)]).unwrap();
            poses
        });
        poses.additive(&change, &[1.0], None).unwrap();
        let mut locals = archive.skeleton().rest_pose();
        poses.local(0, &mut locals).unwrap();
        for (local, wanted) in locals.iter().zip(&pose) {
            let angle = Quat::from_array(local.rotation.map(f64::from)).angle_to(wanted.rotation);
            assert!(angle < 1e-4, "{space:?}: {angle}");
        }
    }
}
