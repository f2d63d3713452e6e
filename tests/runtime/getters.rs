//! What can be set can be read back.

use crate::support::*;
use throng::{Aim, Body, Crowd, Error, Goal, Layer, Layout, Mask, Placement, Play, Sliders};
use throng_asset::math::from_affine;

#[test]
fn every_getter_gives_back_what_was_set_before_and_after_a_frame() {
    let cast = Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    let ((mut program, [slot]), upper) =
        (sampling(&cast), Mask::upper_body(&cast.skeleton, 0).unwrap());
    let (parameter, list) = (program.parameter("mood", 0.25), program.bone_weights(&[0.5; 5]));
    let sliders = sliders_of([0.1, 0.2, 0.3, 0.4]);
    let settings = [1, 2].map(|clip| Layer::new(&cast.clip(clip)).chain("upper", &upper, sliders));
    let (layer, gaze) = (program.layer(&settings), program.aim(&Aim::new(&[("head", 1.0)])));
    let tall = Body::stretched("tall", &cast.skeleton, &vec![1.1; cast.bones()]).unwrap();
    let builder = Crowd::builder(&program.build().unwrap(), 2).bodies([tall]).detail(&upper);
    let mut scene = Scene::build(builder.advance_interval(6));
    let (crowd, [untouched, person]) = (&mut scene.crowd, [0, 1].map(|row| scene.people[row]));

    let (place, turn) = (Placement::new([1.0, 2.0, 3.0], 0.7), xyzw(yaw(30.0)));
    let goal = Goal::at([4.0, 5.0, 6.0]).weight(0.6).pole([0.0, 2.0, 0.0]).rotation(turn);
    crowd
        .play(person, slot, Play::looping(&cast.clip(3)).time(0.25).speed(-1.5).weight(0.75))
        .unwrap();
    crowd.set_parameter(person, parameter, -7.0).unwrap();
    crowd.set_bone_weights(person, list, &[0.1, 0.2, 0.3, 0.4, 0.9]).unwrap();
    crowd.set_layer(person, layer, Some(&settings[1]), 0.5).unwrap();
    crowd.set_goal(person, gaze, goal).unwrap();
    crowd.place(person, place).unwrap();
    crowd.set_size(person, 1.25).unwrap();
    crowd.set_body(person, 1).unwrap();
    crowd.set_detail(person, 1).unwrap();
    crowd.set_interval(person, 5).unwrap();
    crowd.set_advance_interval(person, 0).unwrap();
    crowd.set_culled(person, true).unwrap();
    assert_eq!(crowd.time(person, slot).unwrap(), 0.25);

    let read = |crowd: &Crowd, person| -> throng::Result<_> {
        let name = |clip: Option<&throng::Clip>| clip.map(|clip| clip.name().to_owned());
        Ok((
            [name(crowd.clip(person, slot)?), name(crowd.layer_overlay(person, layer)?)],
            [crowd.weight(person, slot)?, crowd.parameter(person, parameter)?, crowd.size(person)?],
            (
                crowd.bone_weights(person, list)?.to_vec(),
                crowd.goal(person, gaze)?,
                crowd.placement(person)?,
            ),
            [crowd.body(person)?, crowd.detail(person)?],
            (crowd.interval(person)?, crowd.advance_interval(person)?, crowd.is_culled(person)?),
        ))
    };
    for _ in 0..2 {
        let crowd = &scene.crowd;
        let names = ["d", "c"].map(|name| Some(name.to_owned()));
        let lists = (vec![0.1, 0.2, 0.3, 0.4, 0.9], goal, place);
        assert_eq!(
            read(crowd, person).unwrap(),
            (names, [0.75, -7.0, 1.25], lists, [1, 1], (5, 0, true))
        );
        assert_eq!(
            (crowd.speed(person, slot).unwrap(), crowd.is_looping(person, slot).unwrap()),
            (-1.5, true)
        );
        assert_eq!(crowd.sliders(person, layer, "upper").unwrap(), sliders);
        let lists = (vec![0.5; 5], Goal::NONE, Placement::ORIGIN);
        assert_eq!(
            read(crowd, untouched).unwrap(),
            ([None, None], [0.0, 0.25, 1.0], lists, [0, 0], (1, 6, false))
        );
        assert!(
            crowd.sliders(untouched, layer, "upper").is_err()
                && crowd.sliders(person, layer, "lower").is_err()
        );
        scene.step(0.1);
    }

    let crowd = &mut scene.crowd;
    crowd.set_sliders(person, layer, "upper", Sliders::HOLD).unwrap();
    assert_eq!(crowd.sliders(person, layer, "upper").unwrap(), Sliders::HOLD);
    crowd.set_layer(person, layer, None, 0.5).unwrap();
    crowd.play(person, slot, Play::once(&cast.clip(0))).unwrap();
    assert!(
        crowd.layer_overlay(person, layer).unwrap().is_none()
            && !crowd.is_looping(person, slot).unwrap()
    );
    crowd.remove(person).unwrap();
    assert!(matches!(read(crowd, person), Err(Error::StaleCharacter)));
}

#[test]
fn a_goal_gives_back_its_parts() {
    let plain = Goal::at([1.0, 2.0, 3.0]);
    let full = plain.weight(0.5).pole([0.0, 0.0, 2.0]).rotation([0.0, 1.0, 0.0, 0.0]);
    let parts =
        |goal: Goal| (goal.point(), goal.given_weight(), goal.given_pole(), goal.given_rotation());
    assert_eq!(parts(plain), ([1.0, 2.0, 3.0], 1.0, None, None));
    assert_eq!(
        parts(full),
        ([1.0, 2.0, 3.0], 0.5, Some([0.0, 0.0, 2.0]), Some([0.0, 1.0, 0.0, 0.0]))
    );
}

#[test]
fn a_skins_entry_is_its_bone_times_its_inverse_bind() {
    let cast = Cast::quantised(throng_samples::humanoid::asset());
    let (program, [slot]) = sampling(&cast);
    let builder = Crowd::builder(&program.build().unwrap(), 9).bodies(cast.archive.bodies());
    let [skins, bones] = [Layout::skin(0), Layout::bones()].map(|layout| {
        let mut scene = Scene::build(builder.clone().output(layout.unpadded()));
        (0..9).for_each(|body| scene.crowd.set_body(scene.people[body], body).unwrap());
        scene.hold(&cast, slot, &[(1, 0.3); 9]);
        scene.step(0.0).all()
    });
    let (bodies, joints) = (Vec::from_iter(cast.archive.bodies()), &cast.rig.skins[0].joints);
    let own = bodies.iter().map(|body| body.inverse_binds(0));
    for (row, inverses) in [cast.skeleton.inverse_binds(0)].into_iter().chain(own).enumerate() {
        let entry = |(&bone, inverse): (&u32, &[f32; 12])| {
            bones[row][bone as usize] * from_affine(bytemuck::cast_ref(inverse))
        };
        assert_matrices(
            &skins[row],
            &Vec::from_iter(joints.iter().zip(inverses.unwrap()).map(entry)),
        );
    }
    assert!(cast.skeleton.inverse_binds(1).is_err() && bodies[0].inverse_binds(1).is_err());
}
