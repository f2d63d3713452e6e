//! The bones that move a figure's mesh, and the steps that their locals are rounded to.

use serde::Serialize;
use std::sync::Arc;
use throng_asset::math::{Mat4, Transform, Vec3, local_pose, model_pose, rest_pose};
use throng_asset::mesh::{FittedMesh, Mesh};
use throng_formats::{Bone, Skeleton};

/// A local is a translation, a rotation and a scale.
const LOCAL: usize = 10;
const ROTATION: std::ops::Range<usize> = 3..7;

/// A mesh, which is equal only to itself. Comparing its vertices would be slow.
#[derive(Clone, Debug)]
pub(crate) struct SharedMesh(pub Arc<Mesh>);

impl PartialEq for SharedMesh {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What a page needs to turn a figure's locals into a palette.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Skinning {
    #[serde(skip)]
    pub mesh: SharedMesh,
    /// The joints and the bones above them.
    #[serde(skip)]
    skeleton: Skeleton,
    /// The index that each of those has in the rig.
    #[serde(skip)]
    bones: Vec<usize>,
    parents: Vec<Option<u32>>,
    /// A number of a local is stored as a count of `steps` from this.
    rest: Vec<[f64; LOCAL]>,
    /// For each bone, the step of its translation, its rotation and its scale.
    steps: Vec<[f64; 3]>,
    /// The joints of all skins in turn.
    joints: Vec<u32>,
    /// Each by rows.
    inverse_binds: Vec<[f32; 12]>,
    /// Where each skin starts among them.
    skin_starts: Vec<usize>,
}

impl Skinning {
    /// `size` is the figure's, and `quantum` the metres that its points are rounded to.
    pub fn new(whole: &Skeleton, fitted: &FittedMesh, size: f64, quantum: f64) -> Self {
        let joints = || fitted.skins.iter().flat_map(|skin| &skin.joints);
        let mut is_needed = vec![false; whole.bones.len()];
        for &joint in joints() {
            whole.lineage(joint as usize).for_each(|bone| is_needed[bone] = true);
        }
        let bones = Vec::from_iter((0..is_needed.len()).filter(|&bone| is_needed[bone]));
        let renumbered = |bone: u32| bones.partition_point(|&other| other < bone as usize) as u32;
        let kept = |&bone: &usize| Bone {
            parent: whole.bones[bone].parent.map(renumbered),
            ..whole.bones[bone].clone()
        };
        let skeleton = Skeleton { bones: bones.iter().map(kept).collect() };
        let rest = rest_pose(&skeleton);
        let placed = model_pose(&skeleton, &rest);
        // Rounding adds up along a limb of some eight bones, so each gets a share of the quantum.
        let fine = quantum / size / 8.0;
        let usable = |factor: f64| if factor.is_normal() { factor } else { 1.0 };
        let steps = |bone: usize| {
            let above = skeleton.parent(bone).map(|parent| placed[parent].matrix.determinant());
            let metres_per_unit = usable(above.unwrap_or(1.0).abs().cbrt());
            let scale = usable(rest[bone].scale.abs().component_max());
            [quantum / 4.0 / metres_per_unit, fine, fine * scale]
        };
        let lengths = fitted.skins.iter().map(|skin| skin.joints.len());
        Self {
            mesh: SharedMesh(fitted.mesh.clone()),
            parents: skeleton.bones.iter().map(|bone| bone.parent).collect(),
            steps: (0..bones.len()).map(steps).collect(),
            rest: rest.into_iter().map(numbers).collect(),
            joints: joints().map(|&joint| renumbered(joint)).collect(),
            inverse_binds: fitted
                .skins
                .iter()
                .flat_map(|skin| &skin.inverse_binds)
                .map(|&rows| bytemuck::cast(rows))
                .collect(),
            skin_starts: lengths
                .scan(0, |end, own| Some(std::mem::replace(end, *end + own)))
                .collect(),
            skeleton,
            bones,
        }
    }

    /// How many bones it stores.
    pub fn bone_count(&self) -> usize {
        self.bones.len()
    }

    /// The counts of steps for one frame, with the top bones measured from `origin`. `world` gives the
    /// matrix of a bone of the rig, and `last` is the frame before, if there is one.
    pub fn quantise(
        &self,
        world: impl Fn(usize) -> Mat4,
        origin: Vec3,
        last: Option<&[i32]>,
    ) -> Vec<i32> {
        let placed = Vec::from_iter(self.bones.iter().map(|&bone| world(bone)));
        let locals =
            local_pose(&self.skeleton, Mat4::from_translation(-origin), |bone| placed[bone]);
        let mut counts = Vec::with_capacity(LOCAL * placed.len());
        for (bone, local) in locals.enumerate() {
            let (mut own, rest) = (numbers(local), &self.rest[bone]);
            let step = |at: usize| self.steps[bone][[0, 0, 0, 1, 1, 1, 1, 2, 2, 2][at]];
            // q and −q are one rotation, and the one nearer to the last is the cheaper to store.
            let before = |at: usize| {
                rest[at] + last.map_or(0.0, |last| last[LOCAL * bone + at].into()) * step(at)
            };
            if ROTATION.map(|at| own[at] * before(at)).sum::<f64>() < 0.0 {
                own[ROTATION].iter_mut().for_each(|number| *number = -*number);
            }
            counts.extend((0..LOCAL).map(|at| ((own[at] - rest[at]) / step(at)).round() as i32));
        }
        counts
    }
}

fn numbers(Transform { translation, rotation, scale }: Transform) -> [f64; LOCAL] {
    let [x, y, z, w] = rotation.to_array();
    [translation.x, translation.y, translation.z, x, y, z, w, scale.x, scale.y, scale.z]
}
