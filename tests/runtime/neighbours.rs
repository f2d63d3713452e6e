//! A block skips operations that have no weight in it. No character may be able to tell.

use crate::support::*;
use throng::{
    Aim, Buffer, ClipSet, Crowd, Goal, Graph, Layer, Layout, Limb, Mask, Motion, Play, Program,
    RootMotion, Simd, Sliders, TwoBoneIk,
};

/// The weights of a character, of which the last three are those of its goals.
const NAMES: [&str; 12] = [
    "overlay",
    "inner",
    "transition",
    "additive",
    "blend",
    "under",
    "layer",
    "top",
    "delta",
    "ik",
    "aim",
    "gaze",
];
type Weights = [f32; NAMES.len()];

struct Stack {
    cast: Cast,
    program: Program,
    slots: [throng::Slot; 6],
    goals: [throng::GoalSlot; 3],
}

impl Stack {
    /// Every operation that can be skipped, some of them inside others.
    fn new() -> Self {
        let cast = Everything::new().source;
        let (mut program, upper) =
            (Program::builder(&cast.skeleton), Mask::upper_body(&cast.skeleton, 2).unwrap());
        let sets = [cast.set(), ClipSet::new([cast.clip(4)]).unwrap()];
        let slots = std::array::from_fn(|index| program.slot(&sets[index / 5]));
        let [overlay, inner, transition, additive, blend, under, ..] =
            NAMES.map(|name| program.parameter(name, 0.0));
        let played = |clip| Graph::play(Motion::clip(&cast.clip(clip)).looping(true));
        let held =
            Layer::new(&cast.clip(2)).base(&cast.clip(3)).chain("upper", &upper, Sliders::HOLD);
        program.sample(slots[0]);
        program.sample(slots[1]).sample(slots[2]).transition(inner, None).overlay(overlay, &upper);
        program.graph(&played(0).layer(&held, "layer").overlay(
            played(1).additive(played(5), "delta", None),
            "top",
            &upper,
        ));
        program.transition(transition, None).sample(slots[5]).additive(additive, Some(&upper));
        program.sample(slots[3]).blend(&[(under.into(), None), (blend.into(), Some(&upper))]);
        let goals = [
            program.two_bone_ik(&TwoBoneIk::limb(Limb::LeftArm)),
            program.aim(&Aim::new(&[("spine", 0.3), ("chest", 1.0)])),
            program.aim(&Aim::new(&[("neck", 0.5), ("head", 1.0)]).max_speed(5.0)),
        ];
        Self { program: program.build().unwrap(), cast, slots, goals }
    }

    fn crowd(&self, simd: Simd, capacity: usize) -> Crowd {
        let builder =
            Crowd::builder(&self.program, capacity).simd(simd).root_motion(RootMotion::Apply);
        let floats = Layout::float_tracks(&["wink_l", "wink_r", "smile"]);
        builder.events_per_character(32).output(Layout::bones()).output(floats).build().unwrap()
    }

    /// For each character, its outputs, root motion and events in three frames. They leave afterwards.
    fn outcomes(&self, crowd: &mut Crowd, all: &[Weights]) -> Vec<Vec<u32>> {
        let people = Vec::from_iter(all.iter().map(|_| crowd.spawn().unwrap()));
        for (&person, weights) in people.iter().zip(all) {
            for (slot, clip) in self.slots.into_iter().zip([0, 1, 2, 3, 0, 4]) {
                crowd.play(person, slot, Play::looping(&self.cast.clip(clip))).unwrap();
            }
            for (name, &weight) in NAMES.iter().zip(weights) {
                crowd.set_parameter(person, self.program.parameter(name).unwrap(), weight).unwrap();
            }
            for (slot, &weight) in self.goals.into_iter().zip(&weights[9..]) {
                crowd.set_goal(person, slot, Goal::at([0.4, 1.3, 0.5]).weight(weight)).unwrap();
            }
        }
        let mut outputs = [0, 1].map(|output| crowd.new_buffer(output).unwrap());
        let mut outcomes = vec![Vec::new(); all.len()];
        for _ in 0..3 {
            crowd.frame(0.17, outputs.each_mut().map(|output| Buffer::new(output))).unwrap().run();
            for (row, outcome) in outcomes.iter_mut().enumerate() {
                let numbers =
                    [outputs[0].row(row), outputs[1].row(row), &crowd.root_motion()[row]].concat();
                assert!(numbers.iter().all(|number| number.is_finite()), "{:?}", all[row]);
                outcome.extend(numbers.into_iter().map(f32::to_bits));
            }
            crowd
                .events()
                .iter()
                .for_each(|event| outcomes[event.row()].push(event.name_index() as u32));
        }
        people.into_iter().for_each(|person| crowd.remove(person).unwrap());
        outcomes
    }
}

#[test]
fn a_character_has_the_same_bits_alone_as_beside_any_other() {
    let (stack, dice) = (Stack::new(), &mut Dice::new(1));
    let only = |on: usize| {
        std::array::from_fn(|index| if index == on { 0.6 } else { f32::from(index == 5) })
    };
    let mut all: Vec<Weights> = (0..=NAMES.len()).map(only).collect();
    let odd = [0.0, 0.0, 0.0, 1.0, 0.4, 0.05, -0.5, f32::NAN];
    all.extend(dice.list(200, |dice| NAMES.map(|_| odd[dice.below(odd.len())])));
    for simd in Simd::supported() {
        let mut crowd = stack.crowd(simd, all.len());
        let together = stack.outcomes(&mut crowd, &all);
        for (weights, together) in all.iter().zip(together) {
            let alone = stack.outcomes(&mut crowd, &[*weights]).remove(0);
            let paired = stack.outcomes(&mut crowd, &[[0.5; NAMES.len()], *weights]).remove(1);
            assert!(
                alone == together && alone == paired,
                "{simd:?}: {:?}",
                Vec::from_iter(NAMES.iter().zip(weights))
            );
        }
    }
}

#[test]
fn operations_without_weight_leave_the_pose_below_as_it_is() {
    let stack = Stack::new();
    for simd in Simd::supported() {
        // The inner weights are on, but none of those that would let them through.
        let hidden = NAMES
            .map(|name| f32::from(["inner", "layer", "top", "delta", "under"].contains(&name)));
        let outcome =
            stack.outcomes(&mut stack.crowd(simd, 2), &[hidden, [0.5; NAMES.len()]]).remove(0);
        let bones = Vec::from_iter(
            outcome[..12 * stack.cast.bones()].iter().map(|&bits| f32::from_bits(bits)),
        );
        stack.cast.check(&[matrices(&bones)], |_| stack.cast.pose_at((0, 0.17)));
    }
}
