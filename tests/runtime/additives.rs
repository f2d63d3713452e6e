//! Local and root-space additives, as the baker makes them.

use crate::reference::{additive, root_space};
use crate::support::*;
use throng::{ClipSet, Mask, Simd};
use throng_asset::Clip;
use throng_asset::motion::{Reference, make_additive};
use throng_formats::{Additive, Rig};

const SPACES: [Additive; 2] = [Additive::Local, Additive::RootSpace];

/// Adds, as the last clip, the difference of `clip` from a pose.
fn with_additive(rig: &Rig, clips: &[Clip], mut clip: Clip, space: Additive, from: &Pose) -> Cast {
    clip.info.name = "difference".to_owned();
    make_additive(rig, &mut clip, space, Reference::Pose(from));
    Cast::new(rig.clone(), [clips, &[clip]].concat())
}

/// Applies the last clip at a time once for each list of weights, in a crowd and in a batch.
fn check(
    (cast, simd): (&Cast, Simd),
    (bases, time): (&[(usize, f32)], f32),
    (passes, mask): (&[Vec<f32>], Option<&Mask>),
    expected: impl Fn(usize) -> Pose,
) {
    let last = cast.clips.len() - 1;
    let (set, (mut program, [base])) = (ClipSet::new([cast.clip(last)]).unwrap(), sampling(cast));
    let slot = program.slot(&set);
    let parameters = Vec::from_iter(
        (0..passes.len()).map(|pass| program.parameter(&format!("weight {pass}"), 0.0)),
    );
    parameters.iter().for_each(|&weight| _ = program.sample(slot).additive(weight, mask));
    let mut scene = Scene::new(program, simd, bases.len());
    scene.hold(cast, base, bases);
    scene.hold(cast, slot, &vec![(last, time); bases.len()]);
    let mut poses = sampled(&cast.set(), simd, bases);
    let deltas = sampled(&set, simd, &vec![(0, time); bases.len()]);
    for (&parameter, weights) in parameters.iter().zip(passes) {
        scene.set(parameter, weights);
        poses.additive(&deltas, weights, mask).unwrap();
    }
    cast.check(&scene.step(0.0).all(), &expected);
    cast.check(&posed(&mut poses), &expected);
}

#[test]
fn any_weight_and_mask_follow_the_formula_and_a_negative_weight_undoes_them() {
    property(|dice, top, simd| {
        let plain = Cast::random(dice, top, Scales::NonUniform);
        for space in SPACES {
            let cast = with_additive(
                &plain.rig,
                &plain.clips,
                plain.clips[0].clone(),
                space,
                &plain.rest(),
            );
            let (bases, mask) = (cast.moments(dice, COUNT), cast.random_mask(dice));
            let weights = dice.list(COUNT, |dice| dice.share() * [-1.0, 1.0, 1.5][dice.below(3)]);
            let passes = [weights.clone(), weights.iter().map(|weight| -weight).collect()];
            for mask in [None, Some(&mask)] {
                check((&cast, simd), (&bases, 0.3), (&passes[..1], mask), |row| {
                    let masked =
                        |bone: usize| weights[row] * mask.map_or(1.0, |mask| mask.weights()[bone]);
                    let weights = Vec::from_iter((0..cast.bones()).map(masked).map(f64::from));
                    let (base, delta) = (cast.pose_at(bases[row]), cast.pose_at((4, 0.3)));
                    additive(&cast.rig, &base, &delta, space == Additive::RootSpace, &weights)
                });
                check((&cast, simd), (&bases, 0.3), (&passes, mask), |row| {
                    cast.pose_at(bases[row])
                });
            }
        }
    });
}

#[test]
fn a_difference_applied_to_its_reference_returns_the_pose() {
    property(|dice, top, simd| {
        let plain = Cast::random(dice, top, Scales::NonUniform);
        for space in SPACES {
            let from = plain.pose_at((1, 0.2));
            let cast =
                with_additive(&plain.rig, &plain.clips, plain.clips[0].clone(), space, &from);
            check((&cast, simd), (&[(1, 0.2)], 0.0), (&[vec![1.0]], None), |_| {
                plain.pose_at((0, 0.0))
            });
        }
    });
}

#[test]
fn a_weight_of_two_falls_short() {
    let rig = rod(1);
    let still = turning(&rig, "still", 0, &[yaw(0.0)]);
    for (simd, (degrees, doubled)) in
        Simd::supported().flat_map(|simd| [(simd, (20.0, 39.41)), (simd, (90.0, 147.35))])
    {
        let turn = turning(&rig, "", 0, &[yaw(degrees)]);
        let cast = with_additive(
            &rig,
            std::slice::from_ref(&still),
            turn,
            Additive::Local,
            &still.poses[0],
        );
        let expected = vec![Transform { rotation: yaw(doubled), ..Transform::IDENTITY }];
        check((&cast, simd), (&[(0, 0.0)], 0.0), (&[vec![2.0]], None), |_| expected.clone());
    }
}

#[test]
fn only_a_root_space_yaw_turns_the_chest_about_the_roots_axis_however_the_pelvis_leans() {
    property(|dice, top, simd| {
        let plain = Cast::random(dice, top, Scales::Fixed);
        let (rig, rest, chest) = (&plain.rig, plain.rest(), plain.bone("chest"));
        let spaces = root_space(rig, &rest);
        let turned = spaces[chest - 1].inverse() * yaw(30.0) * spaces[chest];
        let lean = spaces[plain.bone("hips")].inverse() * Vec3::unit_x();
        let leaning = rest[plain.bone("hips")].rotation * Quat::about(lean, 0.6);
        let base = turning(rig, "lean", plain.bone("hips"), &[leaning]);
        let wanted = yaw(30.0) * root_space(rig, &base.poses[0])[chest];
        for space in SPACES {
            let cast = with_additive(
                rig,
                std::slice::from_ref(&base),
                turning(rig, "", chest, &[turned]),
                space,
                &rest,
            );
            let mut poses = sampled(&cast.set(), simd, &[(0, 0.0)]);
            let deltas = sampled(&ClipSet::new([cast.clip(1)]).unwrap(), simd, &[(0, 0.0)]);
            poses.additive(&deltas, &[1.0], None).unwrap();
            let root = if top == Top::Hips { Quat::IDENTITY } else { rest[0].rotation };
            let miss = rotation(posed(&mut poses)[0][chest]).angle_to(root * wanted).to_degrees();
            assert!(
                if space == Additive::RootSpace { miss < 0.01 } else { miss > 10.0 },
                "{miss}°"
            );
        }
    });
}
