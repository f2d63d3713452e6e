//! Contact matching between partners.

use crate::support::*;
use throng::{
    Aim, Body, Buffer, Contact, Crowd, CrowdBuilder, Frame, Layout, Limb, Matching, Placement,
    Play, Program, ProgramBuilder, Simd, Slot, Socket,
};
use throng_asset::{Clip, FloatTrack};
use throng_formats::Cue;

const PALM: [f32; 3] = [0.03, 0.01, 0.02];

/// A person who stands with bent arms, in clips `still`, `curved` and `cued`.
fn dancer(dice: &mut Dice, top: Top) -> Cast {
    let rig = person(dice, top, 1.0);
    let mut pose = throng_asset::math::rest_pose(&rig.skeleton);
    let hinges = rig.humanoid.standing.as_ref().unwrap().hinges;
    for (role, hinge) in ["leftLowerArm", "rightLowerArm", "leftLowerLeg"].into_iter().zip(hinges) {
        let local = &mut pose[rig.humanoid.bone(role).unwrap()];
        local.rotation = local.rotation * Quat::about(widen(hinge), 1.6) * dice.turn(0.1);
    }
    let mut clips =
        ["still", "curved", "cued"].map(|name| Clip::new(name, 1.0, vec![pose.clone(); 2]));
    let name = "AnimationMatching".to_owned();
    clips[1].floats = vec![FloatTrack { name, values: vec![-1.0, 3.0], stepped: false }];
    let cue = |(name, time): (&str, f32)| Cue { name: name.to_owned(), time };
    clips[2].info.events = [("grab", 0.25), ("drop", 0.75)].map(cue).into();
    Cast::new(rig, clips.into())
}

fn matching(cast: &Cast) -> Matching {
    let unit = cast.rig.skeleton.bones[0].rest.scale[0];
    let offset = throng::Transform {
        translation: PALM.map(|part| part / unit),
        ..throng::Transform::IDENTITY
    };
    let palm = Socket::new("palm", &cast.skeleton, "leftHand", offset).unwrap();
    let limbs = [Limb::LeftArm, Limb::LeftLeg, Limb::Pelvis].into_iter();
    let matching = limbs.fold(Matching::default(), |matching, limb| matching.limb(limb, None));
    let matching = matching.limb(Limb::RightArm, Some("rightIndexProximal"));
    matching.master("leftHand").master("hips").master("head").master_socket(&palm)
}

fn builder(program: ProgramBuilder, simd: Simd, count: usize) -> CrowdBuilder {
    let program = program.build().unwrap();
    let bones = program.skeleton().bone_count();
    let body = |factor: f32| {
        Body::stretched(&factor.to_string(), program.skeleton(), &vec![factor; bones]).unwrap()
    };
    let builder = Crowd::builder(&program, count).simd(simd).bodies([body(1.04), body(0.97)]);
    builder.output(Layout::bones().in_world_space())
}

/// A crowd in a ring, in which the characters take the three bodies in turn.
struct Dance {
    scene: Scene,
    slot: Slot,
    /// Every character's bones on the skeleton's own body, in world space.
    authored: Vec<Vec<Mat4>>,
    /// And on its own body, without matching.
    unmatched: Vec<Vec<Mat4>>,
}

impl Dance {
    fn new(cast: &Cast, simd: Simd, count: usize) -> Self {
        let (mut program, [slot]) = sampling(cast);
        program.match_contacts(&matching(cast));
        Self::on(cast, builder(program, simd, count), slot)
    }

    fn on(cast: &Cast, builder: CrowdBuilder, slot: Slot) -> Self {
        let mut scene = Scene::build(builder);
        scene.hold(cast, slot, &vec![(0, 0.0); scene.people.len()]);
        let mut authored = Vec::new();
        for (row, &person) in scene.people.iter().enumerate() {
            let (angle, at) =
                (row as f32 * 2.1, [(row as f32).sin() * 0.6, 0.0, (row as f32).cos() * 0.6]);
            scene.crowd.place(person, Placement::new(at, angle)).unwrap();
            scene.crowd.set_body(person, row % 3).unwrap();
            let world = Transform {
                translation: widen(at),
                rotation: Quat::yaw(angle.into()),
                scale: Vec3::one(),
            };
            let bones = cast.matrices(&cast.pose_at((0, 0.0)));
            authored.push(bones.into_iter().map(|bone| world.to_matrix() * bone).collect());
        }
        Self { unmatched: scene.step(0.0).all(), scene, slot, authored }
    }

    fn link(
        &mut self,
        (row, limb): (usize, Limb),
        (other, master): (usize, &str),
        tune: fn(Contact) -> Contact,
    ) {
        let Scene { crowd, people, .. } = &mut self.scene;
        let partner = crowd.partner(people[other]).unwrap();
        let contact = tune(Contact::new(&partner, master).blend_time(0.0));
        crowd.set_contact(people[row], limb, Some(contact)).unwrap();
    }

    /// How far one character's bone is from where it was authored against another's.
    fn error(
        &self,
        bones: &[Vec<Mat4>],
        (row, bone): (usize, usize),
        (other, master): (usize, usize),
    ) -> Vec3 {
        let offset = |all: &[Vec<Mat4>]| origin(all[row][bone]) - origin(all[other][master]);
        offset(&self.authored) - offset(bones)
    }

    /// The share of its error that character 1's left hand has closed towards character 2's.
    fn closed(&mut self, hand: usize, seconds: f32) -> f64 {
        let (after, error) =
            (self.scene.step(seconds).all(), self.error(&self.unmatched, (1, hand), (2, hand)));
        (origin(after[1][hand]) - origin(self.unmatched[1][hand])).dot(error) / error.mag_sq()
    }
}

#[test]
fn hands_feet_and_pelvises_keep_their_authored_offsets_across_blocks_and_threads() {
    property(|dice, top, simd| {
        let cast = dancer(dice, top);
        let mut dance = Dance::new(&cast, simd, 300);
        // One character holds three partners, who are in other jobs and have other bodies.
        let rules = [
            ((1, Limb::LeftArm, "leftHand"), (299, "palm", "leftHand")),
            ((1, Limb::RightArm, "rightIndexProximal"), (150, "head", "head")),
            ((1, Limb::LeftLeg, "leftFoot"), (20, "hips", "hips")),
            ((299, Limb::Pelvis, "hips"), (4, "hips", "hips")),
        ];
        for ((row, limb, _), (other, master, _)) in rules {
            dance.link((row, limb), (other, master), |contact| contact);
        }
        let after = dance.scene.step(0.1).all();
        for ((row, _, bone), (other, _, master)) in rules {
            let (own, theirs) = ((row, cast.bone(bone)), (other, cast.bone(master)));
            assert!(dance.error(&dance.unmatched, own, theirs).mag() > 0.005);
            assert_at(dance.error(&after, own, theirs), Vec3::zero());
            assert_turned(rotation(after[row][own.1]), rotation(dance.unmatched[row][own.1]));
        }
        for row in (0..300).filter(|row| ![1, 299].contains(row)) {
            assert_eq!(after[row], dance.unmatched[row]);
        }
    });
}

#[test]
fn an_operation_that_needs_the_body_may_come_before_matching() {
    property(|dice, top, simd| {
        let cast = dancer(dice, top);
        let (mut program, [slot]) = sampling(&cast);
        program.aim(&Aim::new(&[("head", 1.0)]));
        program.match_contacts(&matching(&cast));
        let mut dance = Dance::on(&cast, builder(program, simd, 3), slot);
        dance.link((1, Limb::LeftArm), (2, "leftHand"), |contact| contact);
        assert!((dance.closed(cast.bone("leftHand"), 0.1) - 1.0).abs() < 0.002);
    });
}

#[test]
fn mutual_hands_and_pelvises_close_the_gap_in_either_order() {
    property(|dice, top, simd| {
        let cast = dancer(dice, top);
        for (limb, name) in [(Limb::LeftArm, "leftHand"), (Limb::Pelvis, "hips")] {
            let results = [[1, 2], [2, 1]].map(|[first, second]| {
                let (mut dance, bone) = (Dance::new(&cast, simd, 3), cast.bone(name));
                dance.link((first, limb), (second, name), |contact| contact);
                dance.link((second, limb), (first, name), |contact| contact);
                assert!((dance.closed(bone, 0.1) - 0.5).abs() < 0.002);
                assert_at(dance.error(&dance.scene.all(), (1, bone), (2, bone)), Vec3::zero());
                dance.scene.all()
            });
            assert_eq!(results[0], results[1]);
        }
    });
}

/// Plays the dancer's clips, retargeted, on another rig.
fn on_other_rig(
    dice: &mut Dice,
    source: &Cast,
    (top, size): (Top, f32),
    simd: Simd,
) -> (Cast, Dance) {
    let mut rig = person(dice, top, size.into());
    rig.retargets.push(map_by_name(&source.rig, &rig, size));
    let target = Cast::new(rig, Vec::new());
    let mut program = Program::builder(&target.skeleton);
    let slot = program.slot(&source.set());
    program.sample(slot).retarget(&target.archive.retarget_map("whole").unwrap());
    // IK with no goal changes no pose, and must not lose the authoring rig.
    program.aim(&throng::Aim::new(&[("head", 1.0)]));
    program.match_contacts(&matching(&target));
    let dance = Dance::on(source, builder(program, simd, 4), slot);
    (target, dance)
}

#[test]
fn equal_proportions_need_no_correction_whatever_the_bone_axes() {
    property(|dice, top, simd| {
        let source = dancer(dice, Top::Root);
        let (_, mut dance) = on_other_rig(dice, &source, (top, 1.0), simd);
        dance.link((0, Limb::LeftArm), (3, "palm"), |contact| contact);
        dance.link((0, Limb::RightArm), (3, "head"), |contact| contact);
        dance.link((0, Limb::Pelvis), (3, "hips"), |contact| contact);
        assert_matrices(&dance.scene.step(0.1).matrices(0), &dance.unmatched[0]);
    });
}

#[test]
fn partners_may_be_in_crowds_of_other_rigs() {
    property(|dice, top, simd| {
        let source = dancer(dice, Top::Root);
        let mut sides = [(top, 1.03), (Top::Centimetres, 0.95)]
            .map(|rig| on_other_rig(dice, &source, rig, simd));
        let [(own, first), (other, second)] = &mut sides;
        let partner = second.scene.crowd.partner(second.scene.people[3]).unwrap();
        let contact = Contact::new(&partner, "leftHand").blend_time(0.0);
        first.scene.crowd.set_contact(first.scene.people[0], Limb::LeftArm, Some(contact)).unwrap();
        Frame::run_together(
            [&mut first.scene, &mut second.scene]
                .map(|scene| scene.crowd.frame(0.1, [Buffer::new(&mut scene.out)]).unwrap()),
        );
        let hand = |cast: &Cast, bones: &[Mat4]| origin(bones[cast.bone("leftHand")]);
        let offset = hand(own, &first.scene.matrices(0)) - hand(other, &second.scene.matrices(3));
        assert_at(offset, hand(&source, &first.authored[0]) - hand(&source, &first.authored[3]));
    });
}

#[test]
fn the_weight_follows_its_ramp_its_curve_and_events() {
    property(|dice, top, simd| {
        let cast = dancer(dice, top);
        let check = |clip: usize, tune: fn(Contact) -> Contact, steps: &[(f32, f64)]| {
            let mut dance = Dance::new(&cast, simd, 3);
            dance
                .scene
                .crowd
                .play(dance.scene.people[1], dance.slot, Play::once(&cast.clip(clip)))
                .unwrap();
            dance.link((1, Limb::LeftArm), (2, "leftHand"), tune);
            for &(seconds, expected) in steps {
                let closed = dance.closed(cast.bone("leftHand"), seconds);
                assert!(
                    (closed - expected).abs() < 0.002,
                    "{closed}, not {expected}, in {steps:?}"
                );
            }
        };
        check(0, |contact| contact.blend_time(0.4), &[(0.1, 0.25), (0.2, 0.75), (0.2, 1.0)]);
        check(0, |contact| contact.enabled(false), &[(0.1, 0.0)]);
        check(0, |contact| contact.weighted_by_curve(), &[(0.1, 0.0)]);
        check(1, |contact| contact.weighted_by_curve(), &[(0.1, 0.0), (0.25, 0.4), (0.5, 1.0)]);
        let cued = [(0.2, 0.0), (0.1, 1.0), (0.4, 1.0), (0.1, 0.0)];
        check(2, |contact| contact.enabled(false).switched_by("grab", "drop"), &cued);
    });
}

#[test]
fn a_contact_that_is_lost_fades_out_without_a_pop() {
    let cast = dancer(&mut Dice::new(1), Top::Root);
    let losses: [fn(&mut Scene); 3] = [
        |scene| scene.crowd.remove(scene.people[2]).unwrap(),
        // The newcomer takes the partner's row and seat, and is not the partner.
        |scene| _ = (scene.crowd.remove(scene.people[2]), scene.crowd.spawn()),
        |scene| scene.crowd.set_contact(scene.people[1], Limb::LeftArm, None).unwrap(),
    ];
    for (simd, lose) in Simd::supported().flat_map(|simd| losses.map(|lose| (simd, lose))) {
        let (mut dance, hand) = (Dance::new(&cast, simd, 4), cast.bone("leftHand"));
        dance.link((1, Limb::LeftArm), (2, "leftHand"), |contact| {
            contact.blend_time(0.2).switched_by("grab", "drop")
        });
        let mut before = dance.closed(hand, 0.3);
        // The clip goes on to ask for the contact again.
        dance
            .scene
            .crowd
            .play(dance.scene.people[1], dance.slot, Play::once(&cast.clip(2)))
            .unwrap();
        lose(&mut dance.scene);
        for _ in 0..50 {
            let after = dance.closed(hand, 0.01);
            assert!((-0.002..0.052).contains(&(before - after)), "from {before} to {after}");
            before = after;
        }
        assert_eq!(dance.scene.matrices(1), dance.unmatched[1]);
    }
}

#[test]
fn events_that_do_not_fit_the_log_still_switch_a_contact() {
    let cast = dancer(&mut Dice::new(1), Top::Root);
    let (mut program, [slot]) = sampling(&cast);
    program.match_contacts(&matching(&cast));
    let mut dance =
        Dance::on(&cast, builder(program, Simd::best(), 3).events_per_character(1), slot);
    dance.scene.crowd.play(dance.scene.people[1], slot, Play::looping(&cast.clip(2))).unwrap();
    dance.link((1, Limb::LeftArm), (2, "leftHand"), |contact| {
        contact.enabled(false).switched_by("grab", "drop")
    });
    assert!(dance.closed(cast.bone("leftHand"), 3600.5) > 0.99);
    assert_eq!(dance.scene.crowd.dropped_events(), 7200);
    assert_eq!(dance.closed(cast.bone("leftHand"), 2.4), 0.0);
}

#[test]
fn an_event_does_not_grab_a_partner_that_is_gone() {
    let cast = dancer(&mut Dice::new(1), Top::Root);
    let (mut dance, hand) = (Dance::new(&cast, Simd::best(), 4), cast.bone("leftHand"));
    dance.link((1, Limb::LeftArm), (2, "leftHand"), |contact| contact.switched_by("grab", "drop"));
    assert!(dance.closed(hand, 0.1) > 0.99);
    dance.scene.crowd.remove(dance.scene.people[2]).unwrap();
    dance.scene.step(0.1).step(0.3);
    dance.scene.crowd.play(dance.scene.people[1], dance.slot, Play::once(&cast.clip(2))).unwrap();
    assert_eq!(dance.closed(hand, 0.3), 0.0);
}

#[test]
fn a_partner_at_no_finite_place_leaves_a_finite_pose() {
    let cast = dancer(&mut Dice::new(1), Top::Root);
    for simd in Simd::supported() {
        let mut dance = Dance::new(&cast, simd, 3);
        dance.link((1, Limb::LeftArm), (2, "leftHand"), |contact| contact);
        dance.link((1, Limb::Pelvis), (2, "hips"), |contact| contact);
        let before = dance.scene.step(0.1).matrices(1);
        // These numbers are finite, but no bone that is placed by them is.
        let lost = Placement { position: [f32::MAX; 3], rotation: [f32::MAX; 4] };
        dance.scene.crowd.place(dance.scene.people[2], lost).unwrap();
        assert_matrices(&dance.scene.step(0.1).matrices(1), &before);
    }
}

#[test]
fn a_character_out_of_sight_lets_go_of_a_partner_that_is_gone() {
    let cast = dancer(&mut Dice::new(1), Top::Root);
    let (mut dance, hand) = (Dance::new(&cast, Simd::best(), 4), cast.bone("leftHand"));
    dance.link((1, Limb::LeftArm), (2, "leftHand"), |contact| contact.blend_time(0.2));
    assert!(dance.closed(hand, 0.3) > 0.99);
    let Scene { crowd, people, .. } = &mut dance.scene;
    crowd.set_culled(people[1], true).unwrap();
    crowd.remove(people[2]).unwrap();
    dance.scene.step(0.1).step(0.3);
    dance.scene.crowd.set_culled(dance.scene.people[1], false).unwrap();
    assert_eq!(dance.closed(hand, 0.0), 0.0);
}
