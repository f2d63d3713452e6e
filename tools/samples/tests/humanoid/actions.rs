use crate::gaits::{FOOT_POINTS, for_each_clip, range};
use throng_asset::math::{Transform, Vec3, from_affine, model_pose, widen};
use throng_asset::{Asset, Clip};
use throng_formats::ClipKind;
use throng_samples::humanoid;
use throng_viewer::mannequin;

const ACTIONS: [&str; 4] = ["sit_down", "sit", "stand_up", "handshake"];

fn poses<'a>(asset: &'a Asset, name: &str) -> &'a [Vec<Transform>] {
    &asset.clips.iter().find(|clip| clip.info.name == name).unwrap().poses
}

fn named(name: &str) -> impl Fn(&Clip) -> bool {
    move |clip| clip.info.name == name
}

#[test]
fn each_action_starts_and_ends_on_the_first_frame_of_a_loop() {
    let asset = humanoid::asset();
    for (name, from, to) in
        [("sit_down", "idle", "sit"), ("stand_up", "sit", "idle"), ("handshake", "idle", "idle")]
    {
        let frames = poses(&asset, name);
        for (end, neighbour) in [(&frames[0], from), (frames.last().unwrap(), to)] {
            for (ours, theirs) in end.iter().zip(&poses(&asset, neighbour)[0]) {
                let gap = (ours.translation - theirs.translation).mag();
                let angle = ours.rotation.angle_to(theirs.rotation);
                assert!(gap < 1e-9 && angle < 1e-6, "{name} and {neighbour}: {gap} m, {angle} rad");
            }
        }
    }
}

#[test]
fn actions_are_in_place_with_the_feet_planted_where_the_idle_has_them() {
    let asset = humanoid::asset();
    let idle = model_pose(&asset.rig.skeleton, &poses(&asset, "idle")[0]);
    for_each_clip(
        |clip| ACTIONS.contains(&clip.info.name.as_str()),
        |played| {
            assert!(played.clip.info.kind == ClipKind::Other && played.clip.root.is_none());
            assert!(played.clip.stance.as_ref().unwrap().iter().all(|&flags| flags == [1.0; 4]));
            for role in FOOT_POINTS {
                let place = idle[asset.rig.humanoid.bone(role).unwrap()].position();
                let (_, slip) = range(played.path(role).iter().map(|&at| (at - place).mag()));
                assert!(slip < 1e-3, "{}: {role} is {slip} m away", played.name());
            }
        },
    );
}

#[test]
fn the_seated_mannequin_rests_on_a_seat_45_centimetres_high() {
    let asset = humanoid::asset();
    let mesh = mannequin(&asset.rig);
    for pose in poses(&asset, "sit").iter().step_by(10) {
        let model = model_pose(&asset.rig.skeleton, pose);
        let skinned = mesh.positions.iter().zip(&mesh.joints).map(|(&vertex, &[joint, ..])| {
            let bind = from_affine(&asset.rig.skins[0].inverse_binds[usize::from(joint)]);
            (model[usize::from(joint)].matrix * bind).transform_point3(widen(vertex))
        });
        // The seat's front edge is behind the calves.
        let (lowest, _) = range(skinned.filter(|place| place.z < -0.2).map(|place| place.y));
        assert!((lowest - 0.45).abs() < 0.025, "the seat is {lowest} m high");
    }
}

#[test]
fn seated_hands_rest_on_the_thighs_while_the_chest_breathes() {
    for_each_clip(named("sit"), |played| {
        for side in ["left", "right"] {
            let [hand, hip, knee] =
                ["Hand", "UpperLeg", "LowerLeg"].map(|part| played.path(&format!("{side}{part}")));
            let over = hand[0] - (hip[0] + knee[0]) / 2.0;
            assert!((0.07..0.11).contains(&over.y) && over.x.hypot(over.z) < 0.04, "{over:?}");
            assert!(hand.iter().all(|&place| (place - hand[0]).mag() < 1e-3));
        }
        let (back, front) = range(played.path("neck").iter().map(|place| place.z));
        assert!((0.005..0.03).contains(&(front - back)), "breathes by {} m", front - back);
    });
}

#[test]
fn the_trunk_leans_forward_whenever_the_hips_are_just_off_the_seat() {
    for name in ["sit_down", "stand_up"] {
        for_each_clip(named(name), |played| {
            let (hips, neck) = (played.path("hips"), played.path("neck"));
            let (seated, _) = range(hips.iter().map(|place| place.y));
            let off_seat =
                hips.iter().zip(neck).filter(|(hips, _)| (0.03..0.15).contains(&(hips.y - seated)));
            let leans = off_seat.map(|(hips, neck)| (neck.z - hips.z).atan2(neck.y - hips.y));
            let (least, most) = range(leans.map(f64::to_degrees));
            assert!(25.0 < least && least < most && most < 50.0, "{name}: {least}..{most} degrees");
        });
    }
}

#[test]
fn two_people_90_centimetres_apart_meet_palm_to_palm() {
    let asset = humanoid::asset();
    let frames = poses(&asset, "handshake");
    let hand = asset.rig.humanoid.bone("rightHand").unwrap();
    let mut heights = Vec::new();
    for pose in &frames[frames.len() * 3 / 10..frames.len() * 7 / 10] {
        let placed = model_pose(&asset.rig.skeleton, pose)[hand];
        // In the T-pose the right hand points along −X, with its palm down.
        let palm = placed.matrix.transform_point3(Vec3::new(-0.065, 0.0, 0.0));
        let facing = placed.matrix.transform_point3(-Vec3::unit_y()) - placed.position();
        let other_palm = Vec3::new(-palm.x, palm.y, 0.9 - palm.z);
        let gap = (palm - other_palm).mag();
        assert!(palm.x < -0.015 && gap < 0.07, "the palm is at {palm:?}");
        assert!(facing.x > 0.9 && facing.y.abs() < 0.15, "the palm faces {facing:?}");
        heights.push(placed.position().y);
    }
    let (low, high) = range(heights.iter().copied());
    assert!((1.01..1.04).contains(&low) && (1.06..1.09).contains(&high), "{low}..{high} m");
    let dips = heights.windows(3).filter(|three| three[1] < three[0].min(three[2])).count();
    assert!((2..=3).contains(&dips), "{dips} pumps");
}
