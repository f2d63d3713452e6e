//! A program that uses every operation, and characters that use all of it.

use super::*;
use throng::{
    Aim, Body, BoneWeights, Character, ClipSet, Contact, Crowd, CrowdBuilder, Feet, Goal, GoalSlot,
    GroundPoint, Layer, LayerSlot, Layout, Limb, Mask, Matching, Parameter, Placement, Play,
    Profile, Program, RootMotion, Slot, TwoBoneIk,
};
use throng_asset::RootKey;
use throng_asset::motion::{Reference, make_additive};
use throng_formats::{Additive, Cue};

pub struct Everything {
    pub source: Cast,
    pub target: Cast,
    pub program: Program,
    /// The last two play additive clips.
    pub slots: [Slot; 9],
    pub parameters: [Parameter; 5],
    pub targets: [GoalSlot; 2],
    pub layer: LayerSlot,
    pub settings: [Layer; 2],
    weights: BoneWeights,
}

/// Four clips that travel, plant their feet and have events, then two additive ones.
fn travelling(dice: &mut Dice) -> Cast {
    let rig = person(dice, Top::Root, 1.0);
    let mut clips = ["a", "b", "c", "d", "e", "f"].map(|name| {
        let mut clip = random_clip(dice, &rig, name, Scales::Fixed);
        let frames = || (0..clip.poses.len()).map(|frame| frame as f64);
        clip.root =
            Some(frames().map(|at| RootKey { x: 0.0, z: 0.2 * at, yaw: 0.1 * at }).collect());
        clip.stance =
            Some(dice.list(clip.poses.len(), |dice| [(); 4].map(|()| dice.below(2) as f32)));
        let cue = |(name, time): (&str, f32)| Cue { name: name.to_owned(), time };
        clip.info.events = [("wink_l", 0.1), ("step", 0.4)].map(cue).into();
        clip
    });
    let rest = throng_asset::math::rest_pose(&rig.skeleton);
    make_additive(&rig, &mut clips[4], Additive::Local, Reference::Pose(&rest));
    make_additive(&rig, &mut clips[5], Additive::RootSpace, Reference::Pose(&rest));
    Cast::new(rig, clips.into())
}

impl Everything {
    pub fn new() -> Self {
        let dice = &mut Dice::new(7);
        let (source, mut rig) = (travelling(dice), person(dice, Top::Centimetres, 0.9));
        rig.retargets.push(map_by_name(&source.rig, &rig, 0.9));
        let (target, set) = (Cast::new(rig, Vec::new()), source.set());
        let mut program = Program::builder(&target.skeleton);
        let slots = std::array::from_fn(|index| match index {
            0..7 => program.slot(&set),
            _ => program.slot(&ClipSet::new([source.clip(index - 3)]).unwrap()),
        });
        let parameters = ["a", "b", "c", "d", "e"].map(|name| program.parameter(name, 0.5));
        let weights = program.bone_weights(&vec![0.2; source.bones()]);
        let upper = Mask::upper_body(&source.skeleton, 2).unwrap();
        let profile = Profile::by_weight(&source.skeleton).with(&upper, 3.0).unwrap();
        program.sample(slots[2]).attach_weights(weights).sample(slots[3]);
        program.blend_slots(&slots[..2]).overwrite(0.5).add(0.3).add_per_bone(0.2, None, None);
        program
            .normalize()
            .sample(slots[4])
            .blend(&[(1.0.into(), None), (slots[4].into(), Some(&upper))]);
        program.sample(slots[5]).transition(parameters[0], Some(&profile));
        program.sample(slots[6]).overlay(parameters[1], &upper);
        program.sample(slots[7]).additive(slots[7], None);
        program.sample(slots[8]).additive(slots[8], Some(&upper));
        let held =
            |clip: &throng::Clip| Layer::new(clip).chain("upper", &upper, throng::Sliders::HOLD);
        let layer = program.layer(&Vec::from_iter(set.clips().iter().map(held)));
        program.mirror(&source.archive.mirror_map("sides").unwrap(), parameters[2]);
        program.retarget(&target.archive.retarget_map("whole").unwrap());
        let matching = Matching::default().limb(Limb::LeftArm, None).limb(Limb::Pelvis, None);
        program.match_contacts(&matching.master("leftHand").master("hips"));
        program.rest().transition(parameters[3], None);
        let targets = [
            program.two_bone_ik(&TwoBoneIk::limb(Limb::RightArm).soften(0.9)),
            program.aim(&Aim::new(&[("neck", 0.5), ("head", 1.0)])),
        ];
        program.plant_feet(Feet::default().weight(parameters[4]));
        let settings = [[1.0, 0.5, 0.0, 1.0], [0.7, 1.0, 0.4, 0.8]].map(|sliders| {
            Layer::new(&source.clip(dice.below(4))).base(&source.clip(0)).chain(
                "upper",
                &upper,
                super::sliders_of(sliders),
            )
        });
        let program = program.build().unwrap();
        Self { source, target, program, slots, parameters, targets, layer, settings, weights }
    }

    pub fn builder(&self, capacity: usize) -> CrowdBuilder {
        let skeleton = &self.target.skeleton;
        let tall = Body::stretched("tall", skeleton, &vec![1.1; self.target.bones()]).unwrap();
        let coarse = Mask::subtree(skeleton, "root", 0).unwrap().without("leftIndexProximal", 0);
        Crowd::builder(&self.program, capacity)
            .output(Layout::palette().in_world_space())
            .bodies([tall])
            .detail(&coarse.unwrap())
            .root_motion(RootMotion::Apply)
    }

    /// A crowd whose rows hold the characters of these numbers. Character 1 is matched to 0, 4 to
    /// 3 and so on, where both are there.
    pub fn scene(&self, builder: CrowdBuilder, numbers: &[usize]) -> Scene {
        let mut scene = Scene::build(builder);
        for (&person, &number) in scene.people.iter().zip(numbers) {
            self.dress(&mut scene.crowd, person, number);
            let partner = numbers.iter().position(|&other| other + 1 == number);
            let Some(partner) = partner.filter(|_| number % 3 == 1) else { continue };
            let partner = scene.crowd.partner(scene.people[partner]).unwrap();
            for (limb, master) in [(Limb::LeftArm, "leftHand"), (Limb::Pelvis, "hips")] {
                scene
                    .crowd
                    .set_contact(person, limb, Some(Contact::new(&partner, master)))
                    .unwrap();
            }
        }
        scene
    }

    /// Gives a character parameters that follow from its number alone.
    fn dress(&self, crowd: &mut Crowd, person: Character, number: usize) {
        let dice = &mut Dice::new(number as u64);
        for (index, &slot) in self.slots.iter().enumerate() {
            let clip = self.source.clip(if index < 7 { dice.below(4) } else { index - 3 });
            let play = if dice.below(4) == 0 { Play::once(&clip) } else { Play::looping(&clip) };
            let play = play.time(dice.between(0.0, 2.0)).speed(dice.between(-2.0, 2.0));
            crowd.play(person, slot, play.weight(dice.share())).unwrap();
        }
        for parameter in self.parameters {
            crowd.set_parameter(person, parameter, 0.9 * dice.share()).unwrap();
        }
        let weights = dice.list(self.source.bones(), |dice| dice.between(0.15, 0.25));
        crowd.set_bone_weights(person, self.weights, &weights).unwrap();
        for target in self.targets {
            let goal = Goal::at(narrow(Vec3::unit_y() + dice.vector(0.8))).weight(dice.share());
            crowd.set_goal(person, target, goal).unwrap();
        }
        let setting = self.settings.get(dice.below(3));
        crowd.set_layer(person, self.layer, setting, dice.share() * 0.3).unwrap();
        crowd
            .place(person, Placement::new(narrow(dice.vector(0.3)), dice.between(-3.0, 3.0)))
            .unwrap();
        crowd.set_body(person, dice.below(2)).unwrap();
        crowd.set_detail(person, dice.below(2)).unwrap();
        crowd.set_size(person, dice.between(0.9, 1.1)).unwrap();
    }

    /// The weight of the planted feet.
    pub fn planting(&self) -> Parameter {
        self.parameters[4]
    }

    pub fn slope(points: &mut [GroundPoint]) {
        for point in points {
            (point.position[1], point.normal) = (0.1 * point.position[0], [-0.1, 1.0, 0.0]);
        }
    }

    /// Runs frames of a twentieth of a second on a slope.
    pub fn run(scene: &mut Scene, frames: usize) {
        for _ in 0..frames {
            let frame = scene.crowd.frame(0.05, [throng::Buffer::new(&mut scene.out)]).unwrap();
            frame.ground(&Self::slope).run();
        }
    }
}
