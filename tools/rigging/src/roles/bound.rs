//! The pose in which a rig's mesh was bound. It was modelled, whereas a file rests in whatever pose
//! it was saved in.

use super::limbs::Limbs;
use super::symmetry::nearest_square;
use std::f64::consts::FRAC_PI_2;
use throng_asset::math::{Mat3, Posture, Quat, UP, Vec3, best, from_affine, place, put};
use throng_formats::Rig;

/// The least determinant of a bind matrix's unit axes, which is 1 for a rotation. A lower one is
/// sheared or reflected, and gives no rotation to use.
const LEAST_DETERMINANT: f64 = 0.99;

/// For each joint of the largest skin, its rotation and place in the space of the mesh.
fn frames(rig: &Rig) -> Option<Vec<Option<(Quat, Vec3)>>> {
    let skin = best(&rig.skins, |skin| skin.joints.len() as f64)?;
    let mut bound = vec![None; rig.skeleton.bones.len()];
    for (&joint, inverse) in skin.joints.iter().zip(&skin.inverse_binds) {
        let matrix = from_affine(inverse).inversed();
        let [x, y, z] = matrix.truncate().cols.map(|axis| axis.normalized());
        let axes = Mat3::new(x, y, z);
        bound[joint as usize] = (axes.determinant() > LEAST_DETERMINANT)
            .then(|| (Quat::from_matrix(axes), matrix.cols[3].xyz()));
    }
    Some(bound)
}

/// The pose with the joints of its skins turned as they were bound, if the rig has skins.
pub(crate) fn as_bound<'a>(rig: &Rig, posture: &Posture<'a>) -> Option<Posture<'a>> {
    let bound = frames(rig)?;
    let mut locals = posture.locals().to_vec();
    for (bone, local) in locals.iter_mut().enumerate() {
        if let Some((own, parent)) =
            bound[bone].zip(rig.skeleton.parent(bone).and_then(|parent| bound[parent]))
        {
            // A skin without inverse binds has every joint at the origin, which is no pose.
            if (own.1 - parent.1).mag_sq() > 0.0 {
                local.rotation = parent.0.inverse() * own.0;
            }
        }
    }
    Some(Posture::new(posture.skeleton, locals))
}

/// The whole bind pose, with its place and its loose bones, if all the limbs are bound. A mesh may have
/// a unit and axes of its own, so the pose gets the size of `rest`, and its up and facing to the
/// nearest quarter turn.
pub(super) fn whole<'a>(rig: &Rig, limbs: &Limbs, rest: &Posture<'a>) -> Option<Posture<'a>> {
    let (bound, skeleton) = (frames(rig)?, rest.skeleton);
    let at = |bone: usize| Some(bound[bone]?.1);
    limbs.all().as_flattened().iter().try_for_each(|&bone| at(bone).map(drop))?;
    let [hip, knee, _] = limbs.legs[0];
    let size = rest.span(hip, knee).mag() / (at(hip)? - at(knee)?).mag();
    if !size.is_normal() {
        return None;
    }
    let mut locals = rest.locals().to_vec();
    for (bone, (rotation, position)) in
        bound.iter().enumerate().filter_map(|(bone, own)| Some((bone, (*own)?)))
    {
        let above = place(skeleton, &locals, skeleton.parent(bone)).rotation;
        locals[bone].rotation = (above.inverse() * rotation).normalized();
        put(skeleton, &mut locals, bone, position * size);
    }
    let posture = Posture::new(skeleton, locals);
    let posture = posture.turned(nearest_square(Quat::arc(limbs.torso(&posture), UP))?);
    let quarters = ((limbs.facing(rest) - limbs.facing(&posture)) / FRAC_PI_2).round();
    Some(posture.turned(Quat::yaw(quarters * FRAC_PI_2)))
}
