//! Many bodies that share blocks, against geometry and against crowds with one body each.

use crate::outputs::{MATRIX_FORMATS, decode};
use crate::support::*;
use throng::{
    Aim, Body, Crowd, CrowdBuilder, Feet, Format, Goal, Layout, Limb, Mask, Simd, Socket, TwoBoneIk,
};
use throng_asset::math::{from_affine, rest_pose, to_affine};
use throng_formats::Skin;

const BODIES: usize = 40;
/// Bodies 1 to 30 are stored, and the others stretched.
const STORED: usize = 30;
const PEOPLE: usize = 150;

/// A person with stored bodies. Each has its own lengths and inverse binds; some have their own
/// rest rotations, joints, or, if `scaled`, scales.
fn family(dice: &mut Dice, top: Top, scaled: bool) -> Cast {
    let mut rig = person(dice, top, 1.0);
    let clips = ["a", "b", "c", "d"]
        .map(|name| with_fixed_lengths(&rig, random_clip(dice, &rig, name, Scales::Fixed)));
    let (plain, count) = (Cast::new(rig.clone(), Vec::new()), rig.skeleton.bones.len() as u32);
    let skin = |rest: &Pose, joints: Vec<u32>| {
        let bound = plain.matrices(rest);
        let inverse_binds =
            joints.iter().map(|&joint| to_affine(bound[joint as usize].inversed())).collect();
        Skin { name: "skin".to_owned(), joints, inverse_binds }
    };
    rig.skins = vec![skin(&plain.rest(), (0..count).collect())];
    for number in 1..=STORED {
        let mut rest = rest_pose(&rig.skeleton);
        for local in &mut rest[plain.bone("hips") + 1..] {
            local.translation *= f64::from(dice.between(0.8, 1.25));
            if number % 3 == 0 {
                local.rotation = local.rotation * dice.turn(0.2);
            }
            if scaled && number % 4 == 0 {
                local.scale *= f64::from(dice.between(0.9, 1.1));
            }
        }
        let joints = match number % 10 {
            1 => vec![9, 2, 20, 5, 17],
            2 => (0..count).rev().collect(),
            _ => (0..count).collect(),
        };
        let (name, skins) = (number.to_string(), vec![skin(&rest, joints)]);
        rig.bodies.push(throng_formats::Body {
            name,
            skins,
            rest: rest.into_iter().map(Into::into).collect(),
        });
    }
    Cast::new(rig, clips.into())
}

/// All but the skeleton's own.
fn bodies(cast: &Cast, dice: &mut Dice) -> Vec<Body> {
    let stretched = (STORED + 1..BODIES).map(|number| {
        let factors = dice.list(cast.bones(), |dice| dice.between(0.8, 1.25));
        Body::stretched(&number.to_string(), &cast.skeleton, &factors).unwrap()
    });
    cast.archive.bodies().chain(stretched).collect()
}

fn coarse(cast: &Cast) -> Mask {
    let all = Mask::from_weights(&cast.skeleton, &vec![1.0; cast.bones()]).unwrap();
    all.without("leftLowerArm", 0).unwrap().without("rightFoot", 0).unwrap()
}

fn leg_length(cast: &Cast, pose: &Pose) -> f64 {
    let [hip, knee, ankle] =
        ["leftUpperLeg", "leftLowerLeg", "leftFoot"].map(|bone| cast.position(pose, bone));
    (hip - knee).mag() + (knee - ankle).mag()
}

/// The skin of a stored body: the clip's rotations on the body's lengths, with the hips' motion
/// grown as the legs are, and dropped bones at the body's rest.
fn skinned(cast: &Cast, body: usize, moment: (usize, f32), kept: Option<&Mask>) -> Vec<Mat4> {
    let (record, shared) = (&cast.rig.bodies[body - 1], cast.rest());
    let (rest, mut pose): (Pose, _) =
        (record.rest.iter().map(|&local| local.into()).collect(), cast.pose_at(moment));
    let growth = leg_length(cast, &rest) / leg_length(cast, &shared);
    for (bone, local) in pose.iter_mut().enumerate() {
        local.translation =
            rest[bone].translation + (local.translation - shared[bone].translation) * growth;
        local.scale = rest[bone].scale;
        if kept.is_some_and(|kept| kept.weights()[bone] == 0.0) {
            *local = rest[bone];
        }
    }
    let (bones, skin) = (cast.matrices(&pose), &record.skins[0]);
    let entry = |(&joint, inverse): (&u32, _)| bones[joint as usize] * from_affine(inverse);
    skin.joints.iter().zip(&skin.inverse_binds).map(entry).collect()
}

#[test]
fn each_of_many_bodies_has_its_own_skin_in_every_format_and_at_every_level_of_detail() {
    let dice = &mut Dice::new(1);
    let rigid = [Format::DualQuaternion, Format::PositionRotation];
    for (top, formats) in [
        (Top::Centimetres, &MATRIX_FORMATS[..]),
        (Top::Hips, &MATRIX_FORMATS[..1]),
        (Top::Root, &rigid),
    ] {
        let cast = family(dice, top, top != Top::Root);
        let ((program, [slot]), kept) = (sampling(&cast), coarse(&cast));
        let builder = Crowd::builder(&program.build().unwrap(), PEOPLE)
            .bodies(bodies(&cast, dice))
            .detail(&kept);
        for (simd, &format) in
            Simd::supported().flat_map(|simd| formats.iter().map(move |format| (simd, format)))
        {
            let mut scene = Scene::build(
                builder.clone().simd(simd).output(Layout::skin(0).format(format).unpadded()),
            );
            // In the second frame everyone has another body.
            for _ in 0..2 {
                let (moments, builds) =
                    (cast.moments(dice, PEOPLE), dice.list(PEOPLE, |dice| dice.below(BODIES)));
                scene.hold(&cast, slot, &moments);
                for (row, &person) in scene.people.iter().enumerate() {
                    scene.crowd.set_body(person, builds[row]).unwrap();
                    scene.crowd.set_detail(person, row % 2).unwrap();
                }
                scene.step(0.0);
                for row in (0..PEOPLE).filter(|&row| (1..=STORED).contains(&builds[row])) {
                    let expected =
                        skinned(&cast, builds[row], moments[row], (row % 2 == 1).then_some(&kept));
                    let floats = scene.row(row).len() / cast.bones() * expected.len();
                    assert_matrices(&decode(format, &scene.row(row)[..floats]), &expected);
                }
            }
        }
    }
}

#[test]
fn a_body_among_many_is_posed_as_it_is_alone() {
    let dice = &mut Dice::new(2);
    let cast = family(dice, Top::Root, true);
    let (bodies, moments) = (bodies(&cast, dice), cast.moments(dice, PEOPLE));
    let offset = throng::Transform { translation: [0.1, 0.02, 0.0], ..throng::Transform::IDENTITY };
    let grip = Socket::new("grip", &cast.skeleton, "rightHand", offset).unwrap();
    let (mut program, [slot]) = sampling(&cast);
    program.rest().transition(0.3, None);
    let goals = [
        program.two_bone_ik(&TwoBoneIk::limb(Limb::RightArm)),
        program.aim(&Aim::new(&[("head", 1.0)])),
    ];
    program.plant_feet(Feet::default());
    let builder = Crowd::builder(&program.build().unwrap(), PEOPLE).detail(&coarse(&cast));
    let layouts = [
        Layout::skin(0).in_world_space(),
        Layout::palette().format(Format::Columns4x4),
        Layout::bones().format(Format::PositionRotation),
        Layout::sockets(&[grip]),
        Layout::bounds(0.1),
        Layout::palette().format(Format::HalfRows3x4).unpadded(),
    ];
    let builder = layouts.iter().cloned().fold(builder, CrowdBuilder::output);
    let posed = |builder: CrowdBuilder, body: &dyn Fn(usize) -> usize| {
        let mut scene = Scene::build(builder);
        scene.hold(&cast, slot, &moments);
        for (row, &person) in scene.people.iter().enumerate() {
            scene.crowd.set_body(person, body(row)).unwrap();
            scene.crowd.set_detail(person, row / BODIES % 2).unwrap();
            goals.iter().for_each(|&slot| {
                scene.crowd.set_goal(person, slot, Goal::at([-0.3, 1.3, 0.2])).unwrap()
            });
        }
        let mut outputs = Vec::from_iter(
            (0..layouts.len()).map(|output| scene.crowd.new_buffer(output).unwrap()),
        );
        let frame =
            scene.crowd.frame(0.1, outputs.iter_mut().map(|output| throng::Buffer::new(output)));
        frame.unwrap().ground(&Everything::slope).run();
        outputs
    };
    for (turn, simd) in Simd::supported().enumerate() {
        let mixed = posed(builder.clone().simd(simd).bodies(bodies.clone()), &|row| row % BODIES);
        for body in [0, 1, 2, 3, 4, 12, 24, 29, 31, 39].into_iter().skip(turn % 2).step_by(2) {
            let own = bodies[..body].last().cloned();
            let alone = posed(builder.clone().simd(simd).bodies(own), &|_| body.min(1));
            for (row, output) in (body..PEOPLE)
                .step_by(BODIES)
                .flat_map(|row| (0..layouts.len()).map(move |output| (row, output)))
            {
                let [mixed, alone] = [&mixed, &alone].map(|outputs| outputs[output].row(row));
                if output == layouts.len() - 1 {
                    let [mixed, alone] = [mixed, alone].map(|row| decode(Format::HalfRows3x4, row));
                    assert!(furthest(&mixed, &alone) < 3e-3, "{simd:?}: body {body} in halves");
                } else {
                    let worst = mixed
                        .iter()
                        .zip(alone)
                        .map(|(a, b)| (a - b).abs())
                        .max_by(f32::total_cmp)
                        .unwrap();
                    assert!(
                        worst < 1e-5,
                        "{simd:?}: body {body} is {worst} off in output {output}"
                    );
                }
            }
        }
    }
}
