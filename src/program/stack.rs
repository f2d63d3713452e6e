//! Adds the operations that combine and convert poses on the stack.

use super::ProgramBuilder;
use crate::error::{check_size, pick};
use crate::operation::Entry;
use crate::operation::host_pose::HostPoseOperation;
use crate::pose::{Input, Pose, REST_WEIGHT, usable};
use crate::{
    BoneWeights, Error, HostPoseSlot, Mask, MirrorMap, Profile, Result, RetargetMap, Skeleton,
    Weight,
};
use std::sync::Arc;
use throng_kernels::Scalar;

impl ProgramBuilder {
    /// Pushes the rest pose of the character's body.
    pub fn rest(&mut self) -> &mut Self {
        self.push("rest", |evaluation| {
            evaluation.push(Entry::new(evaluation.bodies.rest_pose(), Vec::new()));
            Ok(())
        })
    }

    /// Replaces as many poses as there are inputs, the first input being the lowest, by their
    /// blend. Each bone's weights, which a mask multiplies, are normalised on their own, so
    /// inputs with disjoint masks play in full. See [`ProgramBuilder::blend_slots`] for light ones.
    pub fn blend(&mut self, inputs: &[(Weight, Option<&Mask>)]) -> &mut Self {
        let inputs = Vec::from_iter(inputs.iter().map(|&(weight, mask)| (weight, mask.cloned())));
        let pair = match inputs[..] {
            [(below, None), (top, _)] => Some((below, top)),
            _ => None,
        };
        self.push("blend", move |evaluation| {
            let entries = evaluation.pop_many(inputs.len())?;
            let first = &entries
                .first()
                .ok_or_else(|| Error::invalid("it has no input; give at least one"))?
                .pose;
            let rest = if first.fitted {
                first.fallback().fit(evaluation.bodies)
            } else {
                first.fallback()
            };
            let input = |(entry, (weight, mask)): (&Entry, &(Weight, Option<Mask>))| {
                let weight = usable(evaluation.weight(*weight)?);
                Ok(Input {
                    pose: entry.pose.clone(),
                    weight,
                    bone_weights: Mask::spread(mask.as_ref(), &entry.pose.skeleton, weight)?,
                })
            };
            let (pose, shares) = Pose::blend(
                &entries.iter().zip(&inputs).map(input).collect::<Result<Vec<_>>>()?,
                &rest,
            )?;
            let mut blended = Entry::new(pose, Vec::new());
            entries
                .into_iter()
                .zip(shares)
                .for_each(|(entry, share)| blended.absorb(entry.weighted(share)));
            evaluation.push(blended);
            Ok(())
        });
        let Some((below, top)) = pair else { return self };
        // Alone, the lower pose is the whole blend, unless it is so light that the rest pose joins it.
        self.gated(move |evaluation| {
            Ok(evaluation.weight(below)?.less(REST_WEIGHT).at_least(evaluation.weight(top)?))
        })
    }

    /// Pops a pose and lays it over the one below, by `weight` (0 to 1) times the mask, in local
    /// space. Root motion and stance stay those of the lower pose.
    pub fn overlay(&mut self, weight: impl Into<Weight>, mask: &Mask) -> &mut Self {
        let (weight, mask) = (weight.into(), mask.clone());
        self.push("overlay", move |evaluation| {
            let ((mut base, top), share) = (evaluation.pop_two()?, evaluation.share(weight)?);
            let shares = Mask::spread(Some(&mask), &base.pose.skeleton, share)?;
            base.pose = base.pose.towards(&top.pose, share, 0.0.into(), &shares)?;
            base.cover(top.weighted(share));
            evaluation.push(base);
            Ok(())
        })
        .gated(move |evaluation| evaluation.share(weight))
    }

    /// Pops an incoming pose and fades the outgoing one below it into it, as `progress` goes from
    /// 0 to 1.
    pub fn transition(
        &mut self,
        progress: impl Into<Weight>,
        profile: Option<&Profile>,
    ) -> &mut Self {
        let (progress, profile) = (progress.into(), profile.cloned());
        self.push("transition", move |evaluation| {
            let ((outgoing, incoming), share) =
                (evaluation.pop_two()?, evaluation.share(progress)?);
            let shares = Profile::spread(profile.as_ref(), &outgoing.pose.skeleton, share)?;
            let mut entry = outgoing.weighted(1.0 - share);
            entry.pose = entry.pose.towards(&incoming.pose, share, share, &shares)?;
            entry.absorb(incoming.weighted(share));
            evaluation.push(entry);
            Ok(())
        })
        .gated(move |evaluation| evaluation.share(progress))
    }

    /// Multiplies every number of the top pose by `scale`, to start an accumulation.
    pub fn overwrite(&mut self, scale: impl Into<Weight>) -> &mut Self {
        let scale = scale.into();
        self.push("overwrite", move |evaluation| {
            let (entry, scale) = (evaluation.pop()?, evaluation.weight(scale)?);
            let entry = entry.weighted(scale);
            evaluation.push(Entry {
                pose: entry.pose.overwrite(scale),
                is_sum: true,
                source: None,
                ..entry
            });
            Ok(())
        })
    }

    /// Adds the pose under the top, times `scale`, to the top, which is the accumulator, and
    /// leaves only the sum. Rotations take the short arc and are not normalised.
    pub fn add(&mut self, scale: impl Into<Weight>) -> &mut Self {
        self.accumulate("add", scale.into(), |added, scale| {
            Ok(vec![scale; added.pose.joints.len()])
        })
    }

    /// Gives the top pose the weights that [`ProgramBuilder::add_per_bone`] will read.
    pub fn attach_weights(&mut self, weights: BoneWeights) -> &mut Self {
        self.push("attach_weights", move |evaluation| {
            let list = pick("list of bone weights", &evaluation.declared.bone_weights, weights.0)?;
            let bone_weights =
                Some(list.fields().map(|weight| weight.load().finite_or_zero()).collect());
            let entry = Entry { bone_weights, ..evaluation.pop()? };
            evaluation.push(entry);
            Ok(())
        })
    }

    /// As [`ProgramBuilder::add`], but the added pose's attached weights replace `scale`.
    ///
    /// With a profile there is a weight for each of its entries, and bones that it does not list
    /// take `scale`. Without one there is a weight for every bone, or none at all. If `source` is
    /// given, the profile and the weights are for that skeleton's bones, which are matched by
    /// name; a bone that it lacks takes `scale`, as do float tracks.
    pub fn add_per_bone(
        &mut self,
        scale: impl Into<Weight>,
        profile: Option<&Profile>,
        source: Option<&Skeleton>,
    ) -> &mut Self {
        let (profile, source) = (profile.cloned(), source.cloned());
        self.accumulate("add_per_bone", scale.into(), move |added, scale| {
            per_bone_weights(
                &added.pose.skeleton,
                scale,
                added.bone_weights.as_deref(),
                profile.as_ref(),
                source.as_ref(),
            )
        })
    }

    fn accumulate(
        &mut self,
        name: &'static str,
        scale: Weight,
        per_bone: impl Fn(&Entry, Scalar) -> Result<Vec<Scalar>> + Send + Sync + 'static,
    ) -> &mut Self {
        self.push(name, move |evaluation| {
            let ((added, mut sum), scale) = (evaluation.pop_two()?, evaluation.weight(scale)?);
            sum.pose = sum.pose.add(&added.pose, scale, &per_bone(&added, scale)?)?;
            sum.absorb(added.weighted(scale));
            evaluation.push(Entry { is_sum: true, ..sum });
            Ok(())
        })
    }

    /// Scales the top pose's rotations to unit length; one that has none becomes the rest's.
    pub fn normalize(&mut self) -> &mut Self {
        self.push("normalize", |evaluation| {
            let entry = evaluation.pop()?;
            evaluation.push(Entry {
                pose: entry.pose.normalize(),
                is_sum: false,
                source: None,
                ..entry
            });
            Ok(())
        })
    }

    /// Pops a pose of additive clips and applies it to the one below, by `weight` times the mask.
    /// A negative weight undoes the positive one.
    pub fn additive(&mut self, weight: impl Into<Weight>, mask: Option<&Mask>) -> &mut Self {
        let (weight, mask) = (weight.into(), mask.cloned());
        self.push("additive", move |evaluation| {
            let ((mut base, delta), weight) = (evaluation.pop_two()?, evaluation.weight(weight)?);
            let weights = Mask::spread(mask.as_ref(), &base.pose.skeleton, weight)?;
            base.pose = base.pose.apply(&delta.pose, weight, &weights)?;
            base.cover(delta.weighted(weight.abs()));
            evaluation.push(base);
            Ok(())
        })
        .gated(move |evaluation| Ok(evaluation.weight(weight)?.abs()))
    }

    /// Blends a pose of the host's, such as a ragdoll's, into the top one, for characters that have
    /// been given one by [`crate::Crowd::set_host_pose`]. Each may use any of up to 15 `masks`. Add
    /// it after the feet are planted, so that they let go too.
    pub fn host_pose(&mut self, masks: &[Mask]) -> HostPoseSlot {
        let slot = HostPoseSlot(self.parts.host_poses.len());
        match HostPoseOperation::new(masks, &mut self.parts.declared).map(Arc::new) {
            Ok(operation) => {
                self.parts.host_poses.push(operation.clone());
                self.push("host_pose", move |evaluation| operation.record(evaluation))
            }
            Err(cause) => self.refuse("host_pose", cause),
        };
        slot
    }

    /// Carries the top pose, with its root motion, onto the map's target skeleton.
    pub fn retarget(&mut self, map: &RetargetMap) -> &mut Self {
        let map = map.clone();
        self.push("retarget", move |evaluation| {
            let entry = evaluation.pop()?;
            evaluation.push(Entry {
                pose: entry.pose.retarget(&map)?,
                source: Some((entry.pose, map.clone())),
                ..entry
            });
            Ok(())
        })
    }

    /// Mirrors the top pose, with its root motion, float tracks and events, for characters whose
    /// `switch` is over 0.5.
    pub fn mirror(&mut self, map: &MirrorMap, switch: impl Into<Weight>) -> &mut Self {
        let (map, switch) = (map.clone(), switch.into());
        self.parts.declared.mirror(&map, switch);
        self.push("mirror", move |evaluation| {
            let entry = evaluation.pop()?.mirrored(&map, evaluation.switch(switch)?)?;
            evaluation.push(entry);
            Ok(())
        })
    }
}

/// Each bone's weight: from the profile's entries, else from `attached`, else `scale`.
fn per_bone_weights(
    skeleton: &Skeleton,
    scale: Scalar,
    attached: Option<&[Scalar]>,
    profile: Option<&Profile>,
    source: Option<&Skeleton>,
) -> Result<Vec<Scalar>> {
    let indexed_by = source.unwrap_or(skeleton);
    let mut weights = vec![scale; indexed_by.bone_count()];
    if let Some(profile) = profile {
        indexed_by.accept(&profile.skeleton, || "the blend profile".to_owned())?;
        let attached = attached.unwrap_or_default();
        check_size("the number of attached weights", attached.len(), profile.entries().len())?;
        profile.entries().zip(attached).for_each(|((bone, _), &weight)| weights[bone] = weight);
    } else if let Some(attached) = attached {
        check_size("the number of attached weights", attached.len(), weights.len())?;
        weights.copy_from_slice(attached);
    }
    if indexed_by == skeleton {
        return Ok(weights);
    }
    let namesake = |name: &str| indexed_by.tree().bones.iter().position(|bone| bone.name == name);
    Ok(skeleton
        .tree()
        .bones
        .iter()
        .map(|bone| namesake(&bone.name).map_or(scale, |other| weights[other]))
        .collect())
}
