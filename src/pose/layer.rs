//! The root-space layer: lays an overlay on locomotion, chain by chain.

use super::Pose;
use crate::{Error, Result};
use std::collections::BTreeMap;
use throng_kernels::{Quat, Scalar, revise};

impl Pose {
    /// Lays an overlay on this pose. `chains` gives each bone's index into `sliders`, which are
    /// base, additive, local and global, each from 0 to 1.
    ///
    /// `setting` gives the base pose and the overlay. Most chains ask anew, so that only the few
    /// bones that they need are held at a time.
    pub fn layer(
        &self,
        setting: &dyn Fn() -> [Self; 2],
        chains: &[Option<usize>],
        sliders: &[[Scalar; 4]],
    ) -> Result<Self> {
        let (mut result, shared) = (self.clone(), setting());
        let [base, overlay] = &shared;
        self.accept(base)?;
        self.accept(overlay)?;
        for ((_, chain), bones) in self.stretches(chains) {
            let [blend, additive, local, global] = sliders[chain];
            let (zero, one) = (Scalar::from(0.0), Scalar::from(1.0));
            // Most chains are wholly in one space, and then need half the work. Each lane takes
            // the form that its own sliders allow, and a block skips the forms that no lane takes.
            let whole = 1.0 - global.less(1.0);
            let (in_root, in_local) =
                (whole * (1.0 - local.greater(0.0)), whole * (1.0 - local.less(1.0)));
            let mixed = global.greater(0.0) - in_root - in_local;
            let forms = [(in_root, [zero, one]), (in_local, [one, one]), (mixed, [local, global])];
            let mut rotations =
                Vec::from_iter(bones.iter().map(|&bone| result.joints[bone].rotation));
            for (taken, [local, global]) in forms {
                rotations = revise(taken, &rotations, |_| {
                    // Chains that are always in root space share their products from the root down.
                    let own = (!in_root.is(1.0)).then(setting);
                    let sliders = [blend, additive, local, global];
                    Ok::<_, Error>(self.chain_rotations(
                        own.as_ref().unwrap_or(&shared),
                        &result,
                        &bones,
                        sliders,
                    ))
                })?;
            }
            for (&bone, rotation) in bones.iter().zip(rotations) {
                let joint = &mut result.joints[bone];
                joint.rotation = rotation;
                // The overlay, plus a share of how far the locomotion has moved from its base.
                let moved = (joint.translation - base.joints[bone].translation)
                    .mul_add(additive, overlay.joints[bone].translation);
                joint.translation = joint.translation.lerp(moved, blend * global);
            }
        }
        Ok(result)
    }

    /// The bones of each chain, split where another chain comes between, parents first.
    fn stretches(&self, chains: &[Option<usize>]) -> BTreeMap<(usize, usize), Vec<usize>> {
        let (mut stretches, mut keys) =
            (BTreeMap::<_, Vec<_>>::new(), Vec::<Option<(usize, usize)>>::new());
        for (bone, chain) in chains.iter().enumerate() {
            let above = self.skeleton.parent(bone).and_then(|parent| keys[parent]);
            let own = chain.filter(|_| !self.skeleton.is_root(bone)).map(|chain| {
                (above.map_or(0, |(depth, other)| depth + usize::from(other != chain)), chain)
            });
            own.into_iter().for_each(|key| stretches.entry(key).or_default().push(bone));
            keys.push(own.or(above));
        }
        stretches
    }

    /// The new local rotations of `bones`, given the result so far.
    fn chain_rotations(
        &self,
        [base, overlay]: &[Self; 2],
        so_far: &Self,
        bones: &[usize],
        [blend, additive, local, global]: [Scalar; 4],
    ) -> Vec<Quat> {
        let (poses, in_root_only) = ([self, base, overlay], local.is(0.0) && global.is(1.0));
        let [moving, base, overlay] = poses.map(Pose::root_space);
        let (mut output, mut rotations) = (so_far.root_space(), Vec::new());
        // Bones between those of the chain keep their locals, but move with the chain.
        for bone in bones[0]..=bones[bones.len() - 1] {
            let parent = so_far.skeleton.parent(bone);
            let above = parent.map(|parent| output[parent]);
            let mut rotation = so_far.joints[bone].rotation;
            if bones.binary_search(&bone).is_ok() {
                let [own, own_base, own_overlay] = poses.map(|pose| pose.joints[bone].rotation);
                // A bone that is the same in all three poses goes wherever its parent is held.
                let follows = in_root_only && own == own_base && own == own_overlay;
                if let Some(parent) =
                    parent.filter(|parent| follows && bones.binary_search(parent).is_ok())
                {
                    output[bone] = output[parent] * own;
                    rotations.push(own);
                    continue;
                }
                // The overlay, turned by a share of how far the locomotion has turned from its base.
                // This is in root space, so the swing of the bones above does not carry it along.
                let held = moving[bone].nlerp(
                    (moving[bone] * base[bone].inverse()).part(additive) * overlay[bone],
                    blend,
                );
                let in_root = above.map_or(held, |above| above.inverse() * held);
                let in_local = own.overlaid(own_base, own_overlay, blend, additive);
                rotation = own.nlerp(in_root.nlerp(in_local, local), global);
                rotations.push(rotation);
                // Its rotation in root space is at hand then, which spares a product.
                if rotation == in_root {
                    output[bone] = held;
                    continue;
                }
            }
            if !so_far.skeleton.is_root(bone) {
                output[bone] = above.map_or(rotation, |above| above * rotation);
            }
        }
        rotations
    }
}
