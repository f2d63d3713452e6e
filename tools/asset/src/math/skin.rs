//! The skin of a skeleton that has none.

use super::{Mat4, Placed, model_pose, rest_pose, to_affine};
use throng_formats::{Skeleton, Skin};

/// Every bone in order, bound in the rest pose.
pub fn skin_of_all_bones(skeleton: &Skeleton) -> Skin {
    let inverse_bind = |placed: &Placed| {
        let rows = to_affine(placed.matrix.inversed());
        let is_finite = rows.as_flattened().iter().all(|number| number.is_finite());
        if is_finite { rows } else { to_affine(Mat4::identity()) }
    };
    Skin {
        name: "skeleton".to_owned(),
        joints: (0..skeleton.bones.len() as u32).collect(),
        inverse_binds: model_pose(skeleton, &rest_pose(skeleton))
            .iter()
            .map(inverse_bind)
            .collect(),
    }
}
