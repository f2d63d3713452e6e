//! The scenarios in which the host chooses the clips.

use super::Scenario;
use super::derived::{self, Overlays, open, ordinary_clips};
use super::spawner::{BODIES, Spawner};
use crate::humanoid;
use throng::{
    ClipSet, Contact, Feet, Limb, Mask, Matching, Placement, Program, ProgramBuilder, Skeleton,
    Slot,
};
use throng_asset::math::Vec3;
use throng_asset::{Asset, Quiet, Result};
use throng_rigging::maps;

/// A program that starts by blending two clips.
fn two_clips(skeleton: &Skeleton, clips: &ClipSet) -> (ProgramBuilder, [Slot; 2]) {
    let mut program = Program::builder(skeleton);
    let slots = [program.slot(clips), program.slot(clips)];
    program.blend_slots(&slots);
    (program, slots)
}

fn playing(
    spawner: &mut Spawner,
    program: ProgramBuilder,
    slots: &[Slot],
    clips: &ClipSet,
) -> Result<Scenario> {
    Scenario::of(
        spawner.fill(spawner.builder(&program.build()?), |spawner, crowd, character| {
            spawner.play(crowd, character, slots, clips)
        })?,
    )
}

pub(super) fn blend2(spawner: &mut Spawner) -> Result<Scenario> {
    let clips = ordinary_clips(&spawner.archive)?;
    let (program, slots) = two_clips(clips.skeleton(), &clips);
    playing(spawner, program, &slots, &clips)
}

/// `blend2` with a quarter of the crowd at the full rate, and the rest at a quarter of it.
pub(super) fn level_of_detail(spawner: &mut Spawner) -> Result<Scenario> {
    let mut scenario = blend2(spawner)?;
    for row in (0..scenario.crowd.row_count()).filter(|_| spawner.below(4) > 0) {
        scenario
            .crowd
            .character(row)
            .map_or(Ok(()), |character| scenario.crowd.set_interval(character, 4))?;
    }
    Ok(scenario)
}

/// `blend2` with every bone swelling and shrinking, differently on each axis.
pub(super) fn animated_scale(spawner: &mut Spawner) -> Result<Scenario> {
    let mut asset = spawner.asset()?;
    for (frame, pose) in asset.clips.iter_mut().flat_map(|clip| clip.poses.iter_mut().enumerate()) {
        let swell = [0.0, 1.0, 2.0].map(|axis| 1.0 + 0.05 * (0.1 * frame as f64 + axis).sin());
        pose.iter_mut().for_each(|local| local.scale *= Vec3::from(swell));
    }
    let clips = ordinary_clips(&open(&asset)?)?;
    let (program, slots) = two_clips(clips.skeleton(), &clips);
    playing(spawner, program, &slots, &clips)
}

pub(super) fn per_bone(spawner: &mut Spawner) -> Result<Scenario> {
    let clips = ordinary_clips(&spawner.archive)?;
    let additives = derived::additives(spawner.asset()?)?;
    let skeleton = clips.skeleton();
    let mut mask = || {
        Mask::from_weights(
            skeleton,
            &Vec::from_iter((0..skeleton.bone_count()).map(|_| spawner.between(0.2, 1.0))),
        )
    };
    let masks = [mask()?, mask()?, mask()?];
    let mut program = Program::builder(skeleton);
    let slots = [(); 3].map(|()| program.slot(&clips));
    let additive = program.slot(&additives);
    program
        .sample(slots[0])
        .sample(slots[1])
        .sample(slots[2])
        .blend(&[0, 1, 2].map(|input| (slots[input].into(), Some(&masks[input]))));
    program.sample(additive).additive(additive, None);
    Scenario::of(spawner.fill(
        spawner.builder(&program.build()?),
        |spawner, crowd, character| {
            spawner.play(crowd, character, &slots, &clips)?;
            spawner.play(crowd, character, &[additive], &additives)
        },
    )?)
}

pub(super) fn layer(spawner: &mut Spawner) -> Result<Scenario> {
    let clips = ordinary_clips(&spawner.archive)?;
    let overlays = Overlays::new(spawner.asset()?)?;
    let (mut program, slots) = two_clips(clips.skeleton(), &clips);
    let layer = program.layer(&overlays.settings());
    Scenario::of(spawner.fill(
        spawner.builder(&program.build()?),
        |spawner, crowd, character| {
            let setting = overlays.setting(
                spawner.below(overlays.count()),
                spawner.between(0.5, 0.95),
                spawner.between(0.1, 0.9),
            );
            crowd.set_layer(character, layer, Some(&setting), 0.0)?;
            spawner.play(crowd, character, &slots, &clips)
        },
    )?)
}

pub(super) fn mirror(spawner: &mut Spawner) -> Result<Scenario> {
    let maps = open(&Asset { clips: Vec::new(), ..derived::with_mirror_map(spawner.asset()?)? })?;
    let clips = ordinary_clips(&spawner.archive)?;
    let (mut program, slots) = two_clips(clips.skeleton(), &clips);
    let switch = program.parameter("mirrored", 1.0);
    program.mirror(&maps.mirror_map("")?, switch);
    playing(spawner, program, &slots, &clips)
}

pub(super) fn retarget(spawner: &mut Spawner) -> Result<Scenario> {
    let source = humanoid::asset();
    let mut target = Asset { clips: Vec::new(), ..spawner.asset()? };
    target.rig.retargets = vec![maps::retarget_map(&source.rig, &target.rig, None, &Quiet)?];
    let clips = ordinary_clips(&open(&source)?)?;
    let target = open(&target)?;
    let (mut program, slots) = two_clips(&target.skeleton(), &clips);
    program.retarget(&target.retarget_map("")?);
    playing(spawner, program, &slots, &clips)
}

pub(super) fn feet(spawner: &mut Spawner) -> Result<Scenario> {
    let clips = ordinary_clips(&open(&derived::in_place(spawner.asset()?))?)?;
    let (mut program, slots) = two_clips(clips.skeleton(), &clips);
    program.plant_feet(Feet::default());
    playing(spawner, program, &slots, &clips)
}

pub(super) fn contacts(spawner: &mut Spawner) -> Result<Scenario> {
    const RULES: [(Limb, &str); 3] =
        [(Limb::Pelvis, "hips"), (Limb::LeftArm, "rightHand"), (Limb::RightArm, "leftHand")];
    let clips = ordinary_clips(&open(&derived::in_place(spawner.asset()?))?)?;
    let (mut program, slots) = two_clips(clips.skeleton(), &clips);
    program.match_contacts(&RULES.iter().fold(Matching::default(), |matching, &(limb, master)| {
        matching.limb(limb, None).master(master)
    }));
    let builder = spawner.builder(&program.build()?).bodies(spawner.bodies(clips.skeleton())?);
    let mut waiting = None;
    Scenario::of(spawner.fill(builder, |spawner, crowd, character| {
        crowd.set_body(character, 1 + spawner.below(BODIES))?;
        if let Some(other) = waiting.replace(character) {
            let place = crowd.placement(other)?.position;
            let yaw = crowd.placement(other)?.yaw();
            let opposite = [place[0] + 0.7 * yaw.sin(), 0.0, place[2] + 0.7 * yaw.cos()];
            crowd.teleport(character, Placement::new(opposite, yaw + std::f32::consts::PI))?;
            for (own, partner) in
                [(character, crowd.partner(other)?), (other, crowd.partner(character)?)]
            {
                RULES.iter().try_for_each(|&(limb, master)| {
                    crowd.set_contact(
                        own,
                        limb,
                        Some(Contact::new(&partner, master).blend_time(0.0)),
                    )
                })?;
            }
            waiting = None;
        }
        spawner.play(crowd, character, &slots, &clips)
    })?)
}
