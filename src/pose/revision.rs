//! Changes to a pose that a block skips when none of its characters needs them.

use super::Pose;
use crate::Result;
use throng_kernels::{Revised, Scalar, revise_all};

impl Pose {
    /// Replaces the pose where `weight` is positive by what `change` makes of it, which must be a
    /// pose of the same kind. A block in which no weight is positive pays next to nothing.
    pub fn revise(
        &mut self,
        weight: Scalar,
        change: impl FnOnce(Self) -> Result<Self>,
    ) -> Result<()> {
        let mut changed = None;
        let bones = revise_all(weight, &self.bone_values(), |given| {
            let mut pose = self.clone();
            pose.set_bone_values(given);
            change(pose).map(|pose| changed.insert(pose).bone_values())
        })?;
        self.set_bone_values(&bones);
        if let Some(changed) = changed {
            for (name, &float) in &changed.floats {
                self.floats.insert(name.clone(), weight.if_positive(float, self.float(name)));
            }
            self.stance = weight.if_positive(changed.stance, self.stance);
            self.walking = weight.if_positive(changed.walking, self.walking);
            self.motion = weight.if_positive(changed.motion, self.motion);
        }
        Ok(())
    }

    fn bone_values(&self) -> Revised {
        Revised {
            vectors: self
                .joints
                .iter()
                .flat_map(|joint| [joint.translation, joint.scale])
                .collect(),
            rotations: self.joints.iter().map(|joint| joint.rotation).collect(),
        }
    }

    fn set_bone_values(&mut self, values: &Revised) {
        let bones = values.vectors.as_chunks().0.iter().zip(&values.rotations);
        for (joint, (&vectors, &rotation)) in self.joints.iter_mut().zip(bones) {
            ([joint.translation, joint.scale], joint.rotation) = (vectors, rotation);
        }
    }
}
