//! Contacts that touch: walkers who shake hands without paired clips.

use crate::support::{Point, distance, person, position, worst};
use throng::{
    AlignedBuffer, Character, Contact, Crowd, CrowdBuilder, Feet, Graph, Layout, Limb, Locomotion,
    Mask, Matching, Motion, Program, Simd, Socket, Transform, Waypoint,
};

const FRAME: f32 = 1.0 / 60.0;

/// Two people of different sizes with bent arms, who face each other or walk side by side.
struct Pair {
    crowd: Crowd,
    people: [Character; 2],
    out: AlignedBuffer,
    speed: f32,
    /// The metres between them when they face each other.
    apart: f32,
    frames: usize,
}

impl Pair {
    fn new(speed: f32, tune: impl Fn(CrowdBuilder) -> CrowdBuilder) -> Self {
        let skeleton = person().skeleton();
        let grips = [("left", 0.07), ("right", -0.07)].map(|(side, x)| {
            let offset = Transform { translation: [x, -0.02, 0.01], ..Transform::IDENTITY };
            Socket::new(side, &skeleton, &format!("{side}Hand"), offset).unwrap()
        });
        let matching = Matching::default()
            .limb(Limb::LeftArm, Some("left"))
            .limb(Limb::RightArm, Some("right"));
        let mut program = Program::builder(&skeleton);
        program.locomotion(&Locomotion::new(person().clips()).unwrap());
        let bent = program.parameter("bent", 1.0);
        program.graph(&Graph::play(Motion::clip(&person().clip("carry").unwrap())));
        program.overlay(bent, &Mask::upper_body(&skeleton, 0).unwrap());
        program.match_contacts(&matching.master_socket(&grips[0]).master_socket(&grips[1]));
        program.plant_feet(Feet::default().shuffle());
        let builder = Crowd::builder(&program.build().unwrap(), 2);
        let mut crowd =
            tune(builder.output(Layout::sockets(&grips).in_world_space())).build().unwrap();
        let people = [(); 2].map(|()| crowd.spawn().unwrap());
        crowd.set_size(people[1], 0.95).unwrap();
        let mut pair =
            Self { out: crowd.new_buffer(0).unwrap(), crowd, people, speed, apart: 0.8, frames: 0 };
        for (row, who) in people.into_iter().enumerate() {
            let start = pair.waypoint(row);
            pair.crowd.start_walking(who, start, [0.0, 0.0, speed], row as u64).unwrap();
        }
        pair
    }

    fn waypoint(&self, row: usize) -> Waypoint {
        let second = row as f32;
        match self.speed > 0.0 {
            true => Waypoint::at([-0.55 * second, 0.0, self.speed * FRAME * self.frames as f32]),
            false => Waypoint::at([-0.1 * second, 0.0, self.apart * second]).heading(3.1 * second),
        }
    }

    /// The sockets that meet, as places in the output.
    fn hands(&self) -> [usize; 2] {
        [1, usize::from(self.speed == 0.0)]
    }

    fn reach(&mut self, row: usize) {
        let (partner, hands) = (self.crowd.partner(self.people[1 - row]).unwrap(), self.hands());
        let contact = Contact::new(&partner, ["left", "right"][hands[1 - row]]).touching();
        let limb = [Limb::LeftArm, Limb::RightArm][hands[row]];
        self.crowd.set_contact(self.people[row], limb, Some(contact)).unwrap();
    }

    fn steps(&mut self, count: usize) -> [Point; 2] {
        for _ in 0..count {
            self.crowd.walk_all(&[self.waypoint(0), self.waypoint(1)]).unwrap();
            self.crowd.update(FRAME, &mut self.out).unwrap();
            self.frames += 1;
        }
        [0, 1].map(|row| position(self.out.row(row), self.hands()[row]))
    }
}

#[test]
fn grips_that_reach_for_each_other_meet_halfway_and_part_again() {
    for simd in Simd::supported() {
        let [mut free, mut held] = [(); 2].map(|()| Pair::new(0.0, |builder| builder.simd(simd)));
        (0..2).for_each(|row| held.reach(row));
        let ([left, right], grips) = (free.steps(40), held.steps(40));
        assert!(distance(left, right) > 0.1);
        let halfway = [0, 1, 2].map(|axis| left[axis].midpoint(right[axis]));
        assert!(
            grips.iter().all(|&grip| distance(grip, halfway) < 0.01),
            "{grips:?} are not at {halfway:?}"
        );
        for who in held.people {
            held.crowd.set_contact(who, Limb::RightArm, None).unwrap();
        }
        assert!(worst(held.steps(20).as_flattened(), free.steps(20).as_flattened()) < 1e-5);
    }
}

#[test]
fn people_whose_arms_hang_shake_hands_too() {
    // An arm is 0.6 m long up to its grip, so there are points that both can reach.
    for apart in [0.8, 0.5] {
        let mut pair = Pair { apart, ..Pair::new(0.0, |builder| builder) };
        pair.crowd
            .set_parameter_all(pair.crowd.program().parameter("bent").unwrap(), &[0.0; 2])
            .unwrap();
        (0..2).for_each(|row| pair.reach(row));
        let [first, second] = pair.steps(150);
        assert!(distance(first, second) < 0.01, "{apart} m apart: {first:?} and {second:?}");
    }
}

#[test]
fn two_walkers_keep_their_grips_together_at_every_step() {
    let mut pair = Pair::new(1.2, |builder| builder);
    (0..2).for_each(|row| pair.reach(row));
    pair.steps(20);
    for frame in 0..120 {
        let [first, second] = pair.steps(1);
        assert!(distance(first, second) < 0.01, "frame {frame}: {first:?} and {second:?}");
    }
}

#[test]
fn a_contact_with_a_partner_who_is_culled_and_lags_is_the_same() {
    let mut pairs =
        [Pair::new(1.2, |builder| builder), Pair::new(1.2, |builder| builder.advance_interval(0))];
    for pair in &mut pairs {
        pair.crowd.set_culled_all(&[true; 2]).unwrap();
        pair.steps(50);
        pair.reach(0);
        pair.steps(5);
        pair.crowd.set_culled(pair.people[0], false).unwrap();
    }
    for frame in 0..40 {
        let [plain, lagging] = pairs.each_mut().map(|pair| pair.steps(1)[0]);
        assert!(distance(plain, lagging) < 2e-3, "frame {frame}: {plain:?} and {lagging:?}");
    }
}

#[test]
fn the_pose_that_is_read_of_a_culled_character_holds_its_contact() {
    let skeleton = person().skeleton();
    let [seen, culled] = [false, true].map(|culled| {
        let mut pair = Pair::new(1.2, |builder| builder);
        (0..2).for_each(|row| pair.reach(row));
        pair.steps(20);
        pair.crowd.set_culled(pair.people[0], culled).unwrap();
        pair.steps(60);
        let mut bones = vec![Transform::IDENTITY; skeleton.bone_count()];
        pair.crowd.model_pose(pair.people[0], None, &mut bones).unwrap();
        bones[skeleton.bone("rightHand").unwrap()].translation
    });
    assert!(distance(seen, culled) < 0.01, "{culled:?} is not at {seen:?}");
}
