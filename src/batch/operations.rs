//! The operations of a program as direct calls on a batch.

use super::{Described, MAX_INPUTS, Poses};
use crate::error::check_size;
use crate::library::{Chain, chain_of_each_bone};
use crate::operation::ik::GoalNumbers;
use crate::pose::{Input, Playhead, Pose, World, clip_number, usable};
use crate::state::{Field, Finish, Host};
use crate::{
    Aim, Clip, ClipSet, Error, Goal, Mask, MirrorMap, Profile, Result, RetargetMap, Skeleton,
    Sliders, TwoBoneIk,
};
use std::hash::{Hash, Hasher};
use throng_kernels::{Quad, Scalar, io};

type Arguments<F> = (usize, F);

fn no_arguments() -> Arguments<impl Fn(usize, &mut [Quad])> {
    (0, |_, _: &mut [Quad]| {})
}

/// A pose's arguments for IK: its goal, and in the quad after that what the solver reports.
const GOAL: Field<GoalNumbers, Host> = Field::at(0);
const DISTANCE_LEFT: Field<f32, Finish> = Field::at(4 * (GOAL_QUADS - 1));
const GOAL_QUADS: usize = size_of::<GoalNumbers>().div_ceil(size_of::<Quad>()) + 1;

/// One of the numbers that each pose is given as arguments.
fn number(index: usize) -> Scalar {
    Field::<f32, Host>::at(index).load()
}

fn weight() -> Scalar {
    number(0).finite_or_zero()
}

fn mask_key(mask: Option<&Mask>) -> Option<(u64, &[u32])> {
    mask.map(|mask| (mask.skeleton.fingerprint(), bytemuck::cast_slice(mask.weights())))
}

/// A list of masks as part of a call's key.
struct Masks<'a>(&'a [Mask]);

impl Hash for Masks<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|mask| mask_key(Some(mask)).hash(hasher));
    }
}

impl Poses {
    /// One number for each pose.
    fn numbers<'a, T: Copy + Into<f32>>(
        &self,
        numbers: &'a [T],
    ) -> Result<Arguments<impl Fn(usize, &mut [Quad]) + use<'a, T>>> {
        check_size("the number of weights", numbers.len(), self.len())?;
        Ok((1, |pose: usize, row: &mut [Quad]| row[0][0] = numbers[pose].into()))
    }

    fn goals<'a>(
        &self,
        goals: &'a [Goal],
    ) -> Result<Arguments<impl Fn(usize, &mut [Quad]) + use<'a>>> {
        check_size("the number of goals", goals.len(), self.len())?;
        Ok((GOAL_QUADS, |pose: usize, row: &mut [Quad]| *GOAL.write(Host, row) = goals[pose].0))
    }

    /// Samples, for each pose, a clip of the set at a time in seconds, which is clamped to the
    /// clip. A time that is not finite reads as 0.
    pub fn sample(&mut self, clips: &ClipSet, playing: &[(&Clip, f32)]) -> Result<()> {
        check_size("the number of clips to play", playing.len(), self.len())?;
        playing.iter().try_for_each(|&(clip, _)| clips.place(clip).map(drop))?;
        let fill = |pose: usize, row: &mut [Quad]| {
            let (clip, seconds) = playing[pose];
            row[0] = [clip_number(clips.place(clip).ok()), seconds, 0.0, 0.0];
        };
        self.apply(
            ("sample", clips.identity()),
            &[],
            (1, fill),
            || clips.clone(),
            |_| Ok(clips.sample(&Playhead::at(number(0), number(1), 1.0.into()))),
        )
    }

    /// Becomes the blend of up to 15 batches, each with a weight for each pose and perhaps a mask.
    /// See [`crate::ProgramBuilder::blend`].
    pub fn blend(&mut self, inputs: &[(&Self, &[f32], Option<&Mask>)]) -> Result<()> {
        let first = inputs.first().filter(|_| inputs.len() < MAX_INPUTS);
        let mut others = [first
            .ok_or_else(|| Error::invalid("a blend takes 1 to 15 batches; blend more in steps"))?
            .0; MAX_INPUTS];
        let mut masks = [None; MAX_INPUTS];
        for (index, &(poses, weights, mask)) in inputs.iter().enumerate() {
            check_size("the number of weights", weights.len(), self.len())?;
            (others[index], masks[index]) = (poses, mask_key(mask));
        }
        let fill = |pose: usize, row: &mut [Quad]| {
            row.as_flattened_mut()
                .iter_mut()
                .zip(inputs)
                .for_each(|(number, input)| *number = input.1[pose])
        };
        self.apply(
            ("blend", masks),
            &others[..inputs.len()],
            (inputs.len().div_ceil(4), fill),
            || (),
            |poses| {
                let input = |(index, pose): (usize, &Pose)| {
                    let weight = usable(number(index));
                    Ok(Input {
                        pose: pose.clone(),
                        weight,
                        bone_weights: Mask::spread(inputs[index].2, &pose.skeleton, weight)?,
                    })
                };
                Ok(Pose::blend(
                    &poses[1..].iter().enumerate().map(input).collect::<Result<Vec<_>>>()?,
                    &poses[1].fallback(),
                )?
                .0)
            },
        )
    }

    /// Lays each of `top`'s poses over this batch's, by its weight (0 to 1) times the mask, in local
    /// space.
    pub fn overlay(&mut self, top: &Self, weights: &[f32], mask: &Mask) -> Result<()> {
        self.towards(("overlay", mask_key(Some(mask))), top, weights, |skeleton, share| {
            Mask::spread(Some(mask), skeleton, share)
        })
    }

    /// Fades each pose into `incoming`'s, as its progress goes from 0 to 1.
    pub fn transition(
        &mut self,
        incoming: &Self,
        progress: &[f32],
        profile: Option<&Profile>,
    ) -> Result<()> {
        let key = profile.map(|own| (own.skeleton.fingerprint(), own.mode, &own.factors));
        self.towards(("transition", Described(key)), incoming, progress, |skeleton, share| {
            Profile::spread(profile, skeleton, share)
        })
    }

    fn towards(
        &mut self,
        call: impl Hash,
        other: &Self,
        shares: &[f32],
        spread: impl FnOnce(&Skeleton, Scalar) -> Result<Vec<Scalar>>,
    ) -> Result<()> {
        self.apply(
            call,
            &[other],
            self.numbers(shares)?,
            || (),
            |poses| {
                let share = weight().clamp(0.0, 1.0);
                poses[0].clone().towards(
                    &poses[1],
                    share,
                    share,
                    &spread(&poses[0].skeleton, share)?,
                )
            },
        )
    }

    /// Multiplies every number of each pose by its scale, to start an accumulation.
    pub fn overwrite(&mut self, scales: &[f32]) -> Result<()> {
        self.apply(
            "overwrite",
            &[],
            self.numbers(scales)?,
            || (),
            |poses| Ok(poses[0].clone().overwrite(weight())),
        )
    }

    /// Adds each of `other`'s poses times its scale. Rotations take the short arc and are not
    /// normalised.
    pub fn add(&mut self, other: &Self, scales: &[f32]) -> Result<()> {
        self.apply(
            "add",
            &[other],
            self.numbers(scales)?,
            || (),
            |poses| {
                poses[0].clone().add(&poses[1], weight(), &vec![weight(); poses[0].joints.len()])
            },
        )
    }

    /// As [`Poses::add`], but `bone_weights`, which has a weight for each bone of each pose in
    /// turn, replaces the scales for all but float tracks.
    pub fn add_per_bone(
        &mut self,
        other: &Self,
        scales: &[f32],
        bone_weights: &[f32],
    ) -> Result<()> {
        let (bones, (_, scale)) = (self.skeleton().bone_count(), self.numbers(scales)?);
        check_size("the number of bone weights", bone_weights.len(), bones * self.len())?;
        let fill = |pose: usize, row: &mut [Quad]| {
            scale(pose, row);
            row.as_flattened_mut()[1..=bones]
                .copy_from_slice(&bone_weights[pose * bones..][..bones]);
        };
        self.apply(
            "add_per_bone",
            &[other],
            (bones / 4 + 1, fill),
            || (),
            |poses| {
                poses[0].clone().add(
                    &poses[1],
                    weight(),
                    &Vec::from_iter((1..=bones).map(|index| number(index).finite_or_zero())),
                )
            },
        )
    }

    /// Scales every rotation to unit length; one that has none becomes the rest's.
    pub fn normalize(&mut self) -> Result<()> {
        self.apply(
            "normalize",
            &[],
            no_arguments(),
            || (),
            |poses| Ok(poses[0].clone().normalize()),
        )
    }

    /// Applies poses that were sampled from additive clips, each by its weight times the mask.
    pub fn additive(&mut self, deltas: &Self, weights: &[f32], mask: Option<&Mask>) -> Result<()> {
        self.apply(
            ("additive", mask_key(mask)),
            &[deltas],
            self.numbers(weights)?,
            || (),
            |poses| {
                poses[0].clone().apply(
                    &poses[1],
                    weight(),
                    &Mask::spread(mask, &poses[0].skeleton, weight())?,
                )
            },
        )
    }

    /// Lays `overlay` on these poses in root space; see [`crate::ProgramBuilder::layer`]. A chain
    /// is the bones to which a mask gives any weight, and `sliders` has an item for each chain of
    /// each pose in turn.
    pub fn layer(
        &mut self,
        base: &Self,
        overlay: &Self,
        chains: &[Mask],
        sliders: &[Sliders],
    ) -> Result<()> {
        check_size("the number of sliders", sliders.len(), chains.len() * self.len())?;
        let fill = |pose: usize, row: &mut [Quad]| {
            row.iter_mut()
                .zip(&sliders[pose * chains.len()..])
                .for_each(|(quad, sliders)| *quad = sliders.to_quad())
        };
        self.apply(
            ("layer", Masks(chains)),
            &[base, overlay],
            (chains.len(), fill),
            || (),
            |poses| {
                let numbered = chains.iter().enumerate();
                let named = Vec::from_iter(
                    numbered.map(|(index, bones)| Chain::new(&index.to_string(), bones)),
                );
                let owners = chain_of_each_bone(&poses[0].skeleton, &named)?;
                poses[0].layer(
                    &|| [poses[1].clone(), poses[2].clone()],
                    &owners,
                    &Vec::from_iter((0..chains.len()).map(|chain| io::load(chain).split())),
                )
            },
        )
    }

    /// Becomes `source`'s poses, carried onto this batch's skeleton.
    pub fn retarget(&mut self, source: &Self, map: &RetargetMap) -> Result<()> {
        self.apply(
            ("retarget", map.identity()),
            &[source],
            no_arguments(),
            || map.clone(),
            |poses| poses[1].retarget(map),
        )
    }

    /// Mirrors, in place, each pose whose switch is on.
    pub fn mirror(&mut self, map: &MirrorMap, switches: &[bool]) -> Result<()> {
        self.apply(
            ("mirror", map.identity()),
            &[],
            self.numbers(switches)?,
            || map.clone(),
            |poses| poses[0].mirror(map, number(0)),
        )
    }

    /// Makes a limb of each pose reach for its goal, in model space. Gives the metres left for each.
    pub fn two_bone_ik(
        &mut self,
        ik: &TwoBoneIk,
        goals: &[Goal],
    ) -> Result<impl ExactSizeIterator<Item = f32> + '_> {
        self.apply(
            ("two_bone_ik", Described(ik)),
            &[],
            self.goals(goals)?,
            || (),
            |poses| {
                let mut pose = poses[0].clone();
                DISTANCE_LEFT.save(ik.solve(&mut pose, &World::origin(), GOAL.load())?);
                Ok(pose)
            },
        )?;
        Ok(self.arguments.chunks(GOAL_QUADS).map(|row| *DISTANCE_LEFT.read(row)))
    }

    /// Turns a chain of each pose towards its goal, in model space.
    pub fn aim(&mut self, aim: &Aim, goals: &[Goal]) -> Result<()> {
        self.apply(
            ("aim", Described(aim)),
            &[],
            self.goals(goals)?,
            || (),
            |poses| {
                let mut pose = poses[0].clone();
                aim.solve(&mut pose, &World::origin(), GOAL.load()).map(|()| pose)
            },
        )
    }
}
