//! Two-bone and aim IK.

use crate::reference::{model_rotations, reach};
use crate::support::*;
use throng::{Aim, Goal, Limb, Placement, Poses, Simd, TwoBoneIk};

const RIGHT_ARM: [&str; 3] = ["rightUpperArm", "rightLowerArm", "rightHand"];

/// A person whose fourth clip is the rest pose, with straight limbs.
fn cast(dice: &mut Dice, top: Top) -> Cast {
    let Cast { rig, mut clips, .. } = Cast::random(dice, top, Scales::Fixed);
    clips[3] =
        throng_asset::Clip::new("rest", 1.0, vec![throng_asset::math::rest_pose(&rig.skeleton)]);
    Cast::new(rig, clips)
}

/// The poses and the distances left, of a crowd at the origin and of a batch.
fn solved(
    (cast, simd): (&Cast, Simd),
    ik: &TwoBoneIk,
    moments: &[(usize, f32)],
    goals: &[Goal],
) -> [(Vec<Vec<Mat4>>, Vec<f32>); 2] {
    let (mut program, [slot]) = sampling(cast);
    let target = program.two_bone_ik(ik);
    let mut scene = Scene::new(program, simd, goals.len());
    scene.hold(cast, slot, moments);
    for (&person, &goal) in scene.people.iter().zip(goals) {
        scene.crowd.set_goal(person, target, goal).unwrap();
    }
    scene.step(0.0);
    let left =
        scene.people.iter().map(|&person| scene.crowd.distance_left(person, target).unwrap());
    let mut poses = sampled(&cast.set(), simd, moments);
    let direct = poses.two_bone_ik(ik, goals).unwrap().collect();
    [(scene.all(), left.collect()), (posed(&mut poses), direct)]
}

#[test]
fn reachable_goals_are_hit_with_lengths_kept_and_the_elbow_on_the_poles_side() {
    property(|dice, top, simd| {
        let cast = cast(dice, top);
        let (moments, bones) = (cast.moments(dice, COUNT), RIGHT_ARM.map(|name| cast.bone(name)));
        let before = Vec::from_iter(moments.iter().map(|&at| cast.matrices(&cast.pose_at(at))));
        let aims = dice.list(COUNT, |dice| [dice.vector(1.0).normalized(), dice.vector(1.0)]);
        let point = |row: usize| origin(before[row][bones[0]]) + aims[row][0] * 0.35;
        let goal = |row: usize| Goal::at(narrow(point(row))).pole(narrow(aims[row][1]));
        let goals = Vec::from_iter((0..COUNT).map(goal));
        for (after, left) in
            solved((&cast, simd), &TwoBoneIk::limb(Limb::RightArm), &moments, &goals)
        {
            for (row, [line, pole]) in aims.iter().copied().enumerate() {
                let [[a, b, c], [top, middle, end]] =
                    [&before, &after].map(|all| bones.map(|bone| origin(all[row][bone])));
                assert_at(end, point(row));
                assert!(left[row] < 1e-4);
                assert!(((middle - top).mag() - (b - a).mag()).abs() < 1e-4);
                assert!(((end - middle).mag() - (c - b).mag()).abs() < 1e-4);
                let across = |vector: Vec3| (vector - line * vector.dot(line)).normalized();
                assert_at(across(middle - top), across(pole));
                assert_turned(rotation(after[row][bones[2]]), rotation(before[row][bones[2]]));
            }
        }
    });
}

#[test]
fn weights_softening_and_the_ends_rotation_follow_the_formula() {
    property(|dice, top, simd| {
        let cast = cast(dice, top);
        let (moments, bones) = (cast.moments(dice, COUNT), RIGHT_ARM.map(|name| cast.bone(name)));
        let hinge = cast.rig.humanoid.standing.as_ref().unwrap().hinges[1];
        let cases = Vec::from_iter(moments.iter().map(|&moment| {
            let reach = dice.vector(1.0).normalized() * f64::from(dice.between(0.2, 0.6));
            let point = cast.position(&cast.pose_at(moment), RIGHT_ARM[0]) + reach;
            let (pole, turn) = (dice.vector(1.0), dice.turn(3.0));
            (
                point,
                (dice.below(2) == 0).then_some(pole),
                (dice.below(2) == 0).then_some(turn),
                dice.share(),
            )
        }));
        let goals = Vec::from_iter(cases.iter().map(|&(point, pole, turn, weight)| {
            let goal = Goal::at(narrow(point)).weight(weight);
            let goal = pole.map_or(goal, |pole| goal.pole(narrow(pole)));
            turn.map_or(goal, |turn| goal.rotation(xyzw(turn)))
        }));
        let ik = TwoBoneIk::new(RIGHT_ARM, hinge).soften(0.8);
        for (ik, keeps_local) in [(ik.clone(), false), (ik.keep_local_rotation(), true)] {
            let expected = |row: usize| {
                let (mut pose, (point, pole, turn, weight)) =
                    (cast.pose_at(moments[row]), cases[row]);
                let mut solved = reach(&cast.rig, &pose, (bones, widen(hinge)), (point, pole, 0.8));
                if let Some(turn) = turn {
                    solved[bones[2]].rotation =
                        model_rotations(&cast.rig, &solved)[bones[2] - 1].inverse() * turn;
                }
                for &bone in &bones[..3 - usize::from(keeps_local)] {
                    pose[bone].rotation =
                        pose[bone].rotation.nlerp(solved[bone].rotation, weight.into());
                }
                pose
            };
            for (actual, _) in solved((&cast, simd), &ik, &moments, &goals) {
                cast.check(&actual, expected);
            }
        }
    });
}

#[test]
fn a_softened_limb_stops_short_of_its_full_length() {
    let rig = rod(3);
    let cast = Cast::new(rig.clone(), vec![turning(&rig, "bent", 1, &[yaw(50.0)])]);
    let ik = TwoBoneIk::new(["bone0", "bone1", "bone2"], [0.0, 1.0, 0.0]).soften(0.9);
    for simd in Simd::supported() {
        for (actual, left) in solved((&cast, simd), &ik, &[(0, 0.0)], &[Goal::at([0.0, 2.0, 0.0])])
        {
            assert_at(origin(actual[0][2]) / 2.0, Vec3::unit_y() * 0.9684);
            assert!((left[0] / 2.0 - 0.0316).abs() < 1e-4);
        }
    }
}

#[test]
fn awkward_goals_give_a_finite_unstretched_limb() {
    let rig = rod(3);
    let clips =
        vec![turning(&rig, "straight", 1, &[yaw(0.0)]), turning(&rig, "bent", 1, &[yaw(50.0)])];
    let (cast, root) = (Cast::new(rig, clips), 0.75f64.sqrt());
    let ik = TwoBoneIk::new(["bone0", "bone1", "bone2"], [0.0, 1.0, 0.0]);
    let (nan, near) = (f32::NAN, Goal::at([1.0, 0.0, 0.0]));
    // Each goal with where it puts the middle and the end; none if it changes nothing.
    let cases = [
        (Goal::at([0.0, 0.0, 50.0]), Some([[0.0, 0.0, 1.0], [0.0, 0.0, 2.0]])),
        (Goal::at([-50.0, 0.0, 0.0]), Some([[-1.0, 0.0, 0.0], [-2.0, 0.0, 0.0]])),
        (near, Some([[0.5, 0.0, root], [1.0, 0.0, 0.0]])),
        (near.pole([3.0, 0.0, 0.0]), Some([[0.5, 0.0, root], [1.0, 0.0, 0.0]])),
        (near.pole([nan; 3]).rotation([nan; 4]), Some([[0.5, 0.0, root], [1.0, 0.0, 0.0]])),
        (
            near.pole([f32::INFINITY; 3]).rotation([f32::INFINITY; 4]),
            Some([[0.5, 0.0, root], [1.0, 0.0, 0.0]]),
        ),
        (Goal::at([0.0; 3]), None),
        (Goal::at([nan, 0.0, 0.0]), None),
        (Goal::at([0.0, f32::INFINITY, 0.0]), None),
        (near.weight(nan), None),
        (Goal::NONE, None),
    ];
    for (simd, clip) in Simd::supported().flat_map(|simd| [(simd, 0), (simd, 1)]) {
        let moments = vec![(clip, 0.0); cases.len()];
        for (actual, _) in solved((&cast, simd), &ik, &moments, &cases.map(|case| case.0)) {
            for (actual, (goal, expected)) in actual.iter().zip(cases) {
                assert!(
                    actual.iter().flat_map(Mat4::as_slice).all(|number| number.is_finite()),
                    "{goal:?}"
                );
                match expected {
                    None => assert_matrices(actual, &cast.matrices(&cast.pose_at((clip, 0.0)))),
                    Some(places) => {
                        (0..2).for_each(|at| assert_at(origin(actual[at + 1]), places[at].into()))
                    }
                }
            }
        }
    }
}

#[test]
fn a_limb_with_a_bone_of_no_length_is_left_alone() {
    let mut rig = rod(3);
    rig.skeleton.bones[2].rest.translation = [0.0; 3];
    let cast = Cast::new(rig.clone(), vec![turning(&rig, "bent", 1, &[yaw(50.0)])]);
    let ik = TwoBoneIk::new(["bone0", "bone1", "bone2"], [0.0, 1.0, 0.0]);
    for simd in Simd::supported() {
        for (actual, _) in solved((&cast, simd), &ik, &[(0, 0.0)], &[Goal::at([0.0, 1.0, 0.0])]) {
            cast.check(&actual, |_| cast.pose_at((0, 0.0)));
        }
    }
}

#[test]
fn a_crowds_goals_are_in_world_space_whatever_the_size() {
    property(|dice, top, simd| {
        let cast = cast(dice, top);
        let (mut program, [slot]) = sampling(&cast);
        let aim = Aim::new(&[("neck", 0.4), ("head", 1.0)]);
        let targets = [program.two_bone_ik(&TwoBoneIk::limb(Limb::LeftLeg)), program.aim(&aim)];
        let builder = throng::Crowd::builder(&program.build().unwrap(), COUNT).simd(simd);
        let mut scene = Scene::build(builder.output(throng::Layout::bones().in_world_space()));
        let moments = cast.moments(dice, COUNT);
        scene.hold(&cast, slot, &moments);
        for &person in &scene.people {
            let placement =
                Placement { position: narrow(dice.vector(5.0)), rotation: xyzw(dice.turn(3.0)) };
            scene.crowd.place(person, placement).unwrap();
            scene.crowd.set_size(person, dice.between(0.8, 1.5)).unwrap();
        }
        let [hip, foot, head] = ["leftUpperLeg", "leftFoot", "head"].map(|name| cast.bone(name));
        let before = scene.step(0.0).all();
        let points = Vec::from_iter(
            before.iter().map(|bones| origin(bones[hip]) + dice.vector(1.0).normalized() * 0.5),
        );
        let turn = dice.turn(3.0);
        for (&person, &point) in scene.people.iter().zip(&points) {
            let goal = Goal::at(narrow(point)).rotation(xyzw(turn));
            targets.iter().for_each(|&target| scene.crowd.set_goal(person, target, goal).unwrap());
        }
        let ahead = model_rotations(&cast.rig, &cast.rest())[head].inverse() * Vec3::unit_z();
        let looks_at = |head: Mat4, point: Vec3| {
            assert_at(rotation(head) * ahead, (point - origin(head)).normalized())
        };
        for (bones, &point) in scene.step(0.0).all().iter().zip(&points) {
            assert_at(origin(bones[foot]), point);
            assert_turned(rotation(bones[foot]), turn);
            looks_at(bones[head], point);
        }
        let mut poses: Poses = sampled(&cast.set(), simd, &moments);
        poses
            .aim(&aim, &Vec::from_iter(points.iter().map(|&point| Goal::at(narrow(point)))))
            .unwrap();
        posed(&mut poses)
            .iter()
            .zip(&points)
            .for_each(|(bones, &point)| looks_at(bones[head], point));
    });
}
