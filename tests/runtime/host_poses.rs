//! Poses of the host's, such as ragdolls', in a crowd.

use crate::reference;
use crate::support::*;
use throng::{
    Body, Buffer, Character, Crowd, Error, HostPose, HostPoseSlot, Layout, Mask, Simd, Slot, Socket,
};

/// A crowd that samples one slot, and then takes on the host's poses.
struct Ward {
    scene: Scene,
    slot: Slot,
    ragdoll: HostPoseSlot,
}

impl Ward {
    fn new(
        cast: &Cast,
        masks: &[Mask],
        tune: impl FnOnce(throng::CrowdBuilder) -> throng::CrowdBuilder,
    ) -> Self {
        let (mut program, [slot]) = sampling(cast);
        let ragdoll = program.host_pose(masks);
        let builder = Crowd::builder(&program.build().unwrap(), COUNT).output(Layout::bones());
        Self { scene: Scene::build(tune(builder)), slot, ragdoll }
    }

    /// Everyone's local pose at some moments.
    fn read(&mut self, cast: &Cast, moments: &[(usize, f32)]) -> Vec<Vec<throng::Transform>> {
        self.scene.hold(cast, self.slot, moments);
        let read = |&person: &Character| {
            let mut bones = vec![throng::Transform::IDENTITY; cast.bones()];
            self.scene.crowd.local_pose(person, None, &mut bones).unwrap();
            bones
        };
        self.scene.people.iter().map(read).collect()
    }

    fn set(&mut self, row: usize, pose: Option<HostPose>) -> throng::Result<()> {
        self.scene.crowd.set_host_pose(self.scene.people[row], self.ragdoll, pose)
    }
}

#[test]
fn a_hosts_pose_is_blended_in_by_weight_and_mask_and_every_output_follows() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let masks = dice.list(15, |dice| cast.random_mask(dice));
        let socket =
            Socket::new("grip", &cast.skeleton, "leftHand", throng::Transform::IDENTITY).unwrap();
        let mut ward = Ward::new(&cast, &masks, |builder| {
            builder
                .simd(simd)
                .output(Layout::palette().unpadded())
                .output(Layout::sockets(&[socket]))
        });
        let ([fallen, moments], weights) =
            ([(); 2].map(|()| cast.moments(dice, COUNT)), dice.list(COUNT, Dice::share));
        // The last row has none, and the three before it have no mask.
        for (row, bones) in ward.read(&cast, &fallen).iter().enumerate().take(COUNT - 1) {
            let pose = HostPose::local(bones).weight(weights[row]);
            ward.set(row, Some(masks.get(row).map_or(pose, |mask| pose.mask(mask)))).unwrap();
        }
        ward.scene.hold(&cast, ward.slot, &moments);
        let mut outputs = [0, 1, 2].map(|output| ward.scene.crowd.new_buffer(output).unwrap());
        ward.scene
            .crowd
            .frame(0.0, outputs.each_mut().map(|output| Buffer::new(output)))
            .unwrap()
            .run();
        for row in 0..COUNT {
            let weight = (row < COUNT - 1).then_some(weights[row]);
            assert_eq!(
                ward.scene.crowd.host_pose_weight(ward.scene.people[row], ward.ragdoll).unwrap(),
                weight
            );
            let share = |bone: usize| {
                weight.unwrap_or(0.0) * masks.get(row).map_or(1.0, |mask| mask.weights()[bone])
            };
            let poses = [moments[row], fallen[row]].map(|moment| cast.pose_at(moment));
            let bones = cast.matrices(&reference::blend(&cast.rest(), &poses, |input, bone| {
                [1.0 - share(bone), share(bone)][input]
            }));
            let skin = bones
                .iter()
                .zip(cast.matrices(&cast.rest()))
                .map(|(&bone, rest)| bone * rest.inversed());
            assert_matrices(&matrices(outputs[0].row(row)), &bones);
            assert_matrices(&matrices(outputs[1].row(row)), &Vec::from_iter(skin));
            assert_at(
                origin(matrices(outputs[2].row(row))[0]),
                origin(bones[cast.bone("leftHand")]),
            );
        }
    });
}

#[test]
fn a_pose_that_is_read_and_given_back_freezes_any_body_at_any_size_and_detail() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let factors = dice.list(cast.bones(), |dice| dice.between(0.7, 1.4));
        let (body, kept) =
            (Body::stretched("other", &cast.skeleton, &factors).unwrap(), cast.random_mask(dice));
        let mut ward =
            Ward::new(&cast, &[], |builder| builder.simd(simd).bodies([body]).detail(&kept));
        for (row, &person) in ward.scene.people.iter().enumerate() {
            ward.scene.crowd.set_body(person, row % 2).unwrap();
            ward.scene.crowd.set_detail(person, row / 2 % 2).unwrap();
            ward.scene.crowd.set_size(person, dice.between(0.5, 2.0)).unwrap();
        }
        let poses = ward.read(&cast, &cast.moments(dice, COUNT));
        let frozen = ward.scene.step(0.0).all();
        ward.scene.hold(&cast, ward.slot, &cast.moments(dice, COUNT));
        let free = ward.scene.step(0.0).all();
        (0..COUNT).for_each(|row| ward.set(row, Some(HostPose::local(&poses[row]))).unwrap());
        ward.scene
            .step(0.1)
            .all()
            .iter()
            .zip(&frozen)
            .for_each(|(actual, frozen)| assert_matrices(actual, frozen));
        (0..COUNT).for_each(|row| ward.set(row, None).unwrap());
        assert_eq!(ward.scene.step(0.1).all(), free);
    });
}

#[test]
fn bones_that_are_given_in_world_space_stay_there_and_the_others_follow_as_animated() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let mut ward = Ward::new(&cast, &[], |builder| {
            builder.simd(simd).output(Layout::bones().in_world_space())
        });
        let people = ward.scene.people.clone();
        let mut scatter = |ward: &mut Ward| {
            let moments = cast.moments(dice, COUNT);
            ward.scene.hold(&cast, ward.slot, &moments);
            for &person in &people {
                let position = [0; 3].map(|_| dice.between(-3.0, 3.0));
                let placement = throng::Placement { position, rotation: xyzw(dice.turn(3.0)) };
                ward.scene.crowd.place(person, placement).unwrap();
            }
            let mut outputs = [0, 1].map(|output| ward.scene.crowd.new_buffer(output).unwrap());
            let buffers = outputs.each_mut().map(|output| Buffer::new(output));
            ward.scene.crowd.frame(0.0, buffers).unwrap().run();
            (moments, Vec::from_iter((0..COUNT).map(|row| matrices(outputs[1].row(row)))))
        };
        for (row, &person) in people.iter().enumerate() {
            ward.scene.crowd.set_size(person, 0.5 + 0.05 * row as f32).unwrap();
        }
        let (_, fallen) = scatter(&mut ward);
        let simulated = ["leftLowerArm", "hips", "rightFoot"].map(|name| cast.bone(name));
        for (row, &person) in people.iter().enumerate() {
            let mut bones = cast.skeleton.rest_pose();
            ward.scene.crowd.world_pose(person, None, &mut bones).unwrap();
            ward.set(row, Some(HostPose::world(&simulated, &simulated.map(|bone| bones[bone]))))
                .unwrap();
        }
        let (moments, shown) = scatter(&mut ward);
        let (arm, hand) = (simulated[0], cast.bone("leftHand"));
        for row in 0..COUNT {
            assert_matrices(
                &simulated.map(|bone| shown[row][bone]),
                &simulated.map(|bone| fallen[row][bone]),
            );
            let animated = cast.matrices(&cast.pose_at(moments[row]));
            assert_matrices(
                &[shown[row][hand]],
                &[fallen[row][arm] * animated[arm].inversed() * animated[hand]],
            );
        }
    });
}

/// The built-in figure's bones, with its weight rising over the rows, when its hips are given as lying
/// 0.2 m up and pitched forwards by some radians.
fn lying_down(cast: &Cast, simd: Simd, pitch: f64) -> Vec<Vec<Mat4>> {
    let (hips, rotation) = ([cast.bone("hips")], xyzw(Quat::about(Vec3::unit_x(), pitch)));
    let lying = [throng::Transform { translation: [0.0, 0.2, 0.0], rotation, scale: [1.0; 3] }];
    let mut ward = Ward::new(cast, &[], |builder| builder.simd(simd));
    for row in 0..COUNT {
        let weight = row as f32 / (COUNT - 1) as f32;
        ward.set(row, Some(HostPose::world(&hips, &lying).weight(weight))).unwrap();
    }
    ward.scene.step(0.0).all()
}

#[test]
fn someone_who_is_blended_back_from_lying_stays_out_of_the_floor() {
    let cast = Cast::quantised(throng_samples::humanoid::asset());
    for simd in Simd::supported() {
        let posed = lying_down(&cast, simd, std::f64::consts::FRAC_PI_2);
        assert_at(origin(posed[COUNT - 1][cast.bone("hips")]), Vec3::new(0.0, 0.2, 0.0));
        // A plain blend has the toes under the floor. They are lifted out of it, and not into the air.
        let toes = |row: &Vec<_>| origin(row[cast.bone("leftToes")]).y;
        assert!(
            posed.iter().all(|row| toes(row) > 0.0),
            "{:?}",
            Vec::from_iter(posed.iter().map(toes))
        );
        assert!(
            posed.iter().all(|row| toes(row) < 0.15),
            "{:?}",
            Vec::from_iter(posed.iter().map(toes))
        );
    }
}

#[test]
fn someone_who_is_blended_back_from_lying_head_down_stays_out_of_the_slope() {
    const SLOPE: f64 = 0.4;
    let cast = Cast::quantised(throng_samples::humanoid::asset());
    for simd in Simd::supported() {
        // They lie on their back, with their feet uphill towards +Z.
        for row in lying_down(&cast, simd, -std::f64::consts::FRAC_PI_2 - SLOPE.atan()) {
            let ankle = origin(row[cast.bone("leftFoot")]);
            assert!(ankle.y - SLOPE * ankle.z > 0.05, "{ankle:?}");
        }
    }
}

#[test]
fn a_leg_that_is_half_raised_leaves_the_other_on_the_floor() {
    let cast = Cast::quantised(throng_samples::humanoid::asset());
    let given = ["hips", "rightUpperLeg"].map(|name| cast.bone(name));
    let mut ward = Ward::new(&cast, &[], |builder| builder);
    let mut bones = cast.skeleton.rest_pose();
    ward.scene.crowd.world_pose(ward.scene.people[0], None, &mut bones).unwrap();
    bones[given[1]].rotation = xyzw(Quat::about(Vec3::unit_x(), -1.5));
    ward.set(0, Some(HostPose::world(&given, &given.map(|bone| bones[bone])).weight(0.5))).unwrap();
    let posed = ward.scene.step(0.0).all();
    let place = |row: usize, name: &str| origin(posed[row][cast.bone(name)]);
    assert_at(place(0, "leftFoot"), place(1, "leftFoot"));
    assert!(place(0, "rightFoot").z > 0.5);
}

#[test]
fn a_bone_that_no_clip_moves_follows_the_host_too() {
    let rig = rod(3);
    let cast = Cast::new(rig.clone(), vec![turning(&rig, "still", 0, &[Quat::IDENTITY; 2])]);
    for simd in Simd::supported() {
        let mut ward = Ward::new(&cast, &[], |builder| builder.simd(simd));
        let mut bones = ward.read(&cast, &[(0, 0.0); COUNT]).remove(0);
        // The quaternion has the other sign and is too long, and the scale is not read.
        bones[1] = throng::Transform {
            translation: [2.0, 0.0, 0.0],
            rotation: xyzw(yaw(90.0)).map(|part| -3.0 * part),
            scale: [9.0; 3],
        };
        ward.set(4, Some(HostPose::local(&bones))).unwrap();
        ward.set(5, Some(HostPose::local(&bones).weight(0.5))).unwrap();
        let (posed, diagonal) = (ward.scene.step(0.0).all(), 0.5f64.sqrt());
        for (row, [x, z]) in [(3, [2.0, 0.0]), (4, [2.0, -1.0]), (5, [1.5 + diagonal, -diagonal])] {
            assert_at(origin(posed[row][2]), Vec3::new(x, 0.0, z));
        }
    }
}

#[test]
fn a_full_pool_refuses_until_a_pose_is_given_up_or_its_character_is_removed() {
    let dice = &mut Dice::new(1);
    let cast = Cast::random(dice, Top::Root, Scales::Fixed);
    let (mut ward, moments) =
        (Ward::new(&cast, &[], |builder| builder.host_poses(2)), cast.moments(dice, COUNT));
    let poses = ward.read(&cast, &moments);
    let pose = |index: usize| Some(HostPose::local(&poses[index]));
    for (row, index) in [(0, 10), (1, 11), (1, 12)] {
        ward.set(row, pose(index)).unwrap();
    }
    let refusal = ward.set(2, pose(13)).unwrap_err();
    assert!(matches!(refusal, Error::HostPosesFull { capacity: 2, .. }));
    assert!(refusal.to_string().contains("host_poses"));
    (0..2).for_each(|_| ward.set(0, None).unwrap());
    ward.set(2, pose(13)).unwrap();
    assert!(ward.set(3, pose(14)).is_err());
    ward.scene.crowd.remove(ward.scene.people[1]).unwrap();
    ward.set(3, pose(14)).unwrap();
    ward.scene.crowd.move_to_row(ward.scene.people[2], 1).unwrap();
    let newcomer = ward.scene.crowd.spawn().unwrap();
    assert_eq!(ward.scene.crowd.host_pose_weight(newcomer, ward.ragdoll).unwrap(), None);
    assert!(ward.set(4, pose(15)).is_err());
    cast.check(&ward.scene.step(0.0).all(), |row| match row {
        1 => cast.pose_at(moments[13]),
        2 => cast.rest(),
        3 => cast.pose_at(moments[14]),
        _ => cast.pose_at(moments[row]),
    });
}

#[test]
fn a_pose_that_cannot_be_used_is_refused_and_the_last_one_stays() {
    let dice = &mut Dice::new(1);
    let cast = Cast::random(dice, Top::Root, Scales::Fixed);
    let mut ward = Ward::new(&cast, &[], |builder| builder);
    let poses = ward.read(&cast, &cast.moments(dice, COUNT));
    ward.set(0, Some(HostPose::local(&poses[1]))).unwrap();
    let before = ward.scene.step(0.0).all();
    let (mut far, mut flat) = (poses[2].clone(), poses[2].clone());
    (far[7].translation[1], flat[7].rotation) = (f32::NAN, [0.0; 4]);
    for bones in [far, flat] {
        assert!(
            ward.set(0, Some(HostPose::local(&bones))).unwrap_err().to_string().contains("bone 7")
        );
    }
    assert!(matches!(
        ward.set(0, Some(HostPose::local(&poses[2][1..]))),
        Err(Error::WrongSize { .. })
    ));
    let beyond = ward.set(0, Some(HostPose::world(&[999], &poses[2][..1])));
    assert!(beyond.unwrap_err().to_string().contains("bone 999"));
    let twice = ward.set(0, Some(HostPose::world(&[3, 3], &poses[2][..2])));
    assert!(twice.unwrap_err().to_string().contains("bone 3 twice"));
    let uneven = ward.set(0, Some(HostPose::world(&[0, 1], &poses[2][..1])));
    assert!(matches!(uneven, Err(Error::WrongSize { .. })));
    assert!(ward.set(0, Some(HostPose::local(&poses[2]).mask(&cast.random_mask(dice)))).is_err());
    assert!(
        ward.scene
            .crowd
            .set_host_pose(ward.scene.people[0], HostPoseSlot::from_bits(1), None)
            .is_err()
    );
    assert_eq!(ward.scene.step(0.0).all(), before);
}
