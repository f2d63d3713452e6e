//! Reading one character's local or model pose out of a crowd.

use crate::support::*;
use throng::{Buffer, Character, Crowd, Error, Frame, Ground, Layout, Simd};

fn widened(bone: &throng::Transform) -> Transform {
    Transform {
        translation: widen(bone.translation),
        rotation: to_quat(bone.rotation),
        scale: widen(bone.scale),
    }
}

/// A character's local pose, and its model matrices.
fn read(crowd: &mut Crowd, person: Character, ground: Option<&dyn Ground>) -> (Pose, Vec<Mat4>) {
    let mut bones = vec![throng::Transform::IDENTITY; crowd.program().skeleton().bone_count()];
    crowd.local_pose(person, ground, &mut bones).unwrap();
    let local = bones.iter().map(widened).collect();
    crowd.model_pose(person, ground, &mut bones).unwrap();
    (local, bones.iter().map(|bone| widened(bone).to_matrix()).collect())
}

/// Where authored locals put each bone, with their negative scales as they are.
fn composed(skeleton: &throng::Skeleton, local: &Pose, size: f32) -> Vec<Vec3> {
    let mut model = Vec::<Mat4>::new();
    for (bone, own) in local.iter().enumerate() {
        let above =
            skeleton.parent(bone).map_or(Mat4::from_scale(size.into()), |parent| model[parent]);
        model.push(above * own.to_matrix());
    }
    model.into_iter().map(origin).collect()
}

#[test]
fn a_culled_characters_pose_is_its_clips_with_every_bone_and_as_authored() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let ((program, [slot]), moments) = (sampling(&cast), cast.moments(dice, 3));
        let builder = Crowd::builder(&program.build().unwrap(), 3).simd(simd);
        let mut scene = Scene::build(builder.detail(&cast.random_mask(dice)));
        scene.hold(&cast, slot, &moments);
        for (&person, moment) in scene.people.iter().zip(moments) {
            scene.crowd.set_detail(person, 1).unwrap();
            scene.crowd.set_culled(person, true).unwrap();
            scene.crowd.set_size(person, 1.5).unwrap();
            let ((local, model), plain) =
                (read(&mut scene.crowd, person, None), cast.matrices(&cast.pose_at(moment)));
            let expected =
                Vec::from_iter(plain.into_iter().map(|bone| Mat4::from_scale(1.5) * bone));
            assert_matrices(&model, &expected);
            for (actual, expected) in
                composed(&cast.skeleton, &local, 1.5).into_iter().zip(expected)
            {
                assert_at(actual, origin(expected));
            }
            assert_at(local[cast.bone("rightUpperArm")].scale, -Vec3::one());
            assert_at(local[cast.bone("rightUpperLeg")].scale, Vec3::new(-1.0, 1.0, 1.0));
        }
    });
}

/// The furthest that a bone is read from where the last frame wrote it.
fn error_of_everything(simd: Simd, planting: f32, ground: Option<&dyn Ground>) -> f64 {
    let (everything, mut worst) = (Everything::new(), 0.0_f64);
    let builder = everything.builder(40).simd(simd).output(Layout::bones());
    let mut scene = everything.scene(builder, &Vec::from_iter(0..40));
    scene.set(everything.planting(), &[planting; 40]);
    scene.crowd.set_detail_all(&[0; 40]).unwrap();
    let mut bones = scene.crowd.new_buffer(1).unwrap();
    for _ in 0..12 {
        let frame = scene.crowd.frame(0.05, [Buffer::new(&mut scene.out), Buffer::new(&mut bones)]);
        ground.into_iter().fold(frame.unwrap(), Frame::ground).run();
        for (row, &person) in scene.people.iter().enumerate() {
            let (local, model) = read(&mut scene.crowd, person, ground);
            let places =
                composed(&everything.target.skeleton, &local, scene.crowd.size(person).unwrap());
            places
                .into_iter()
                .zip(&model)
                .for_each(|(place, &bone)| assert_at(place, origin(bone)));
            worst = worst.max(furthest(&model, &matrices(bones.row(row))));
        }
    }
    worst
}

#[test]
fn the_pose_is_the_one_that_the_last_frame_wrote() {
    for simd in Simd::supported() {
        let error = error_of_everything(simd, 0.0, None);
        assert!(error < 1e-4, "{simd:?}: a bone is {error} m off");
    }
}

#[test]
fn so_it_is_with_planted_feet() {
    let grounds = [None, Some(&Everything::slope as &dyn Ground)];
    let errors = grounds.map(|ground| error_of_everything(Simd::best(), 1.0, ground));
    assert!(errors.iter().all(|&error| error < 1e-4), "level and on a slope: {errors:?} m off");
}

/// For each bone of a city's walkers, the furthest that it is read from where it was written.
fn errors_of_walkers() -> Vec<f64> {
    let city = City::new();
    let (mut town, bones) = (city.town(city.builder(40), 40), city.program.skeleton().bone_count());
    let (bodies, mut errors) = (Vec::from_iter(city.archive.bodies()), vec![0.0_f64; bones]);
    for _ in 0..60 {
        city.direct(&mut town);
        town.crowd.set_detail_all(&[0; 40]).unwrap();
        town.step();
        for row in Vec::from_iter(town.crowd.written_rows()) {
            let (crowd, person) = (&mut town.crowd, town.people[row]);
            let model = read(crowd, person, Some(&Everything::slope)).1;
            let body = bodies[..crowd.body(person).unwrap()].last();
            let binds =
                body.map_or(city.program.skeleton().inverse_binds(0), |body| body.inverse_binds(0));
            let [skin, binds] =
                [town.outputs[0].row(row), binds.unwrap().as_flattened()].map(matrices);
            let written = |bone: usize| origin(skin[bone] * binds[bone].inversed());
            for (bone, error) in errors.iter_mut().enumerate().skip(1) {
                // Planted feet lower the hips, so the others are measured from there.
                let shift = if bone > 1 { origin(model[1]) - written(1) } else { Vec3::zero() };
                *error = error.max((origin(model[bone]) - written(bone) - shift).mag());
            }
        }
    }
    errors
}

#[test]
fn so_is_the_upper_body_of_a_walker_who_gestures_looks_holds_hands_and_falls() {
    let errors = errors_of_walkers();
    // These are the bones from the spine to the right hand.
    assert!(errors[2..15].iter().all(|&error| error < 1e-4), "{errors:?}");
}

#[test]
fn so_are_the_hips_and_legs_of_a_walker_whose_feet_shuffle() {
    let errors = errors_of_walkers();
    assert!(errors.iter().all(|&error| error < 1e-4), "{errors:.4?}");
}

#[test]
fn reading_changes_no_later_frame() {
    let city = City::new();
    let [mut plain, mut watched] = [(); 2].map(|()| city.town(city.builder(40), 40));
    for frame in 0..30 {
        for town in [&mut plain, &mut watched] {
            city.direct(town);
            town.crowd.set_advance_interval_all(&[1; 40]).unwrap();
        }
        watched.people.iter().for_each(|&person| _ = read(&mut watched.crowd, person, None));
        [&mut plain, &mut watched].into_iter().for_each(Town::step);
        assert!(plain.reports() == watched.reports(), "frame {frame}");
    }
}

#[test]
fn a_lagging_character_is_read_as_it_is_now() {
    let cast = Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    let (program, [slot]) = sampling(&cast);
    let mut scene = Scene::build(Crowd::builder(&program.build().unwrap(), 1).advance_interval(0));
    let person = scene.people[0];
    scene.crowd.play(person, slot, throng::Play::once(&cast.clip(0))).unwrap();
    scene.crowd.set_culled(person, true).unwrap();
    (0..40).for_each(|_| _ = scene.step(0.01));
    assert_matrices(
        &read(&mut scene.crowd, person, None).1,
        &cast.matrices(&cast.pose_at((0, 0.4))),
    );

    let mut short = vec![throng::Transform::IDENTITY; cast.bones() - 1];
    assert!(matches!(
        scene.crowd.local_pose(person, None, &mut short),
        Err(Error::WrongSize { .. })
    ));
    assert!(matches!(
        scene.crowd.model_pose(person, None, &mut short),
        Err(Error::WrongSize { .. })
    ));
}
