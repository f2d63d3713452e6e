//! Bodies, sizes and levels of detail.

use crate::support::*;
use throng::{Body, Crowd, Layout, Mask, Simd};

#[test]
fn a_stretched_body_has_its_lengths_the_clips_rotations_and_its_feet_on_the_ground() {
    property(|dice, top, simd| {
        let rig = person(dice, top, 1.0);
        let clip = with_fixed_lengths(&rig, random_clip(dice, &rig, "a", Scales::Fixed));
        let cast = Cast::new(rig.clone(), vec![clip]);
        let factors = dice.list(cast.bones(), |dice| dice.between(0.7, 1.4));
        let body = Body::stretched("other", &cast.skeleton, &factors).unwrap();
        let (program, [slot]) = sampling(&cast);
        let builder = Crowd::builder(&program.build().unwrap(), COUNT).simd(simd);
        let mut scene = Scene::build(builder.bodies([body]).output(Layout::bones()));
        // The last character plays nothing, and so rests.
        let (moments, sizes) =
            (cast.moments(dice, COUNT - 1), dice.list(COUNT, |dice| dice.between(0.5, 2.0)));
        scene.hold(&cast, slot, &moments);
        for (row, &person) in scene.people.iter().enumerate() {
            scene.crowd.set_body(person, 1 - row % 2).unwrap();
            scene.crowd.set_size(person, sizes[row]).unwrap();
        }
        let actual = scene.step(0.0).all();
        for (row, &moment) in moments.iter().enumerate() {
            let plain = cast.matrices(&cast.pose_at(moment));
            for bone in cast.bone("hips") + 1..cast.bones() {
                let offset = |bones: &[Mat4]| {
                    origin(bones[bone]) - origin(bones[cast.skeleton.parent(bone).unwrap()])
                };
                let factor = sizes[row] * if row % 2 == 0 { factors[bone] } else { 1.0 };
                assert_at(offset(&actual[row]), offset(&plain) * f64::from(factor));
                assert_turned(rotation(actual[row][bone]), rotation(plain[bone]));
            }
        }
        let ankle = origin(actual[COUNT - 1][cast.bone("leftFoot")]).y;
        assert!((ankle - 0.08 * f64::from(sizes[COUNT - 1])).abs() < 1e-4);
    });
}

#[test]
fn each_stored_body_rests_in_its_own_bind_pose() {
    let cast = Cast::quantised(throng_samples::humanoid::asset());
    for simd in Simd::supported() {
        let builder = Crowd::builder(&sampling::<1>(&cast).0.build().unwrap(), 9).simd(simd);
        let builder = builder.bodies(cast.archive.bodies());
        let [mut skins, mut bones] = [Layout::skin(0), Layout::bones()]
            .map(|layout| Scene::build(builder.clone().output(layout.unpadded())));
        for scene in [&mut skins, &mut bones] {
            (0..9).for_each(|body| scene.crowd.set_body(scene.people[body], body).unwrap());
            scene.step(0.0);
        }
        for (body, row) in cast.rig.bodies.iter().zip(1..) {
            assert_matrices(&skins.matrices(row), &vec![Mat4::identity(); cast.bones()]);
            let rest = Vec::from_iter(body.rest.iter().map(|&local| local.into()));
            assert_matrices(&bones.matrices(row), &cast.matrices(&rest));
        }
    }
}

#[test]
fn bones_that_a_level_of_detail_drops_stay_at_rest() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::NonUniform);
        let (kept, (program, [slot])): (Mask, _) = (cast.random_mask(dice), sampling(&cast));
        let builder = Crowd::builder(&program.build().unwrap(), COUNT).simd(simd).detail(&kept);
        let (mut scene, moments) =
            (Scene::build(builder.output(Layout::bones())), cast.moments(dice, COUNT));
        scene.hold(&cast, slot, &moments);
        (0..COUNT).for_each(|row| scene.crowd.set_detail(scene.people[row], row % 2).unwrap());
        cast.check(&scene.step(0.0).all(), |row| {
            let poses = [cast.pose_at(moments[row]), cast.rest()];
            let dropped = |bone: usize| row % 2 == 1 && kept.weights()[bone] == 0.0;
            (0..cast.bones()).map(|bone| poses[usize::from(dropped(bone))][bone]).collect()
        });
    });
}
