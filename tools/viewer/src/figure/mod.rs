//! How a rig is drawn: capsules between points that its bones carry, and its own mesh if it has one.

mod person;
mod shape;
mod sketch;
mod skinning;
mod sticks;

pub use shape::Detail;
pub(crate) use shape::{Capsule, FigureShape};
pub(crate) use skinning::SharedMesh;

use shape::BonePoint;
use skinning::Skinning;
use std::sync::Arc;
use throng_asset::math::{Vec3, narrow, widen};
use throng_asset::mesh::FittedMesh;
use throng_formats::{Body, Rig};

/// The look of a rig: a person if its roles say where the limbs are, otherwise its bones as sticks.
/// Clones share their data.
#[derive(Clone, Debug)]
pub struct Figure(Arc<FigureShape>);

impl Figure {
    /// The figure of a rig.
    pub fn new(rig: &Rig, detail: Detail) -> Self {
        Self::with(rig, detail, None, &[])
    }

    /// The figure of a rig with its own mesh, if it has one. The `marked` bones are those of its
    /// panel's [matches](crate::Panel::matches).
    pub fn with(rig: &Rig, detail: Detail, mesh: Option<&FittedMesh>, marked: &[usize]) -> Self {
        let mut shape = person::draw(rig, detail).unwrap_or_else(|| sticks::draw(rig, detail));
        shape.skinning =
            mesh.map(|mesh| Skinning::new(&rig.skeleton, mesh, shape.size, shape.quantum));
        for &bone in marked {
            shape.marks.push(shape.points.len());
            let anchor = (!shape.points.is_empty()).then_some(0);
            shape.points.push(BonePoint { bone, offset: Vec3::zero(), anchor });
        }
        Self(Arc::new(shape))
    }

    /// The height of a person, or the longest side of another figure, in metres.
    pub fn size(&self) -> f64 {
        self.0.size
    }

    pub(super) fn shape(&self) -> &FigureShape {
        &self.0
    }
}

/// As much of a rig as a figure needs, with the bone lengths of a body.
pub fn with_body(rig: &Rig, body: &Body) -> Rig {
    let mut skeleton = rig.skeleton.clone();
    let mut humanoid = rig.humanoid.clone();
    if let Some(standing) = &mut humanoid.standing {
        for ((local, bone), own) in standing.pose.iter_mut().zip(&skeleton.bones).zip(&body.rest) {
            let change = widen(own.translation) - widen(bone.rest.translation);
            local.translation = narrow(widen(local.translation) + change);
        }
    }
    skeleton.bones.iter_mut().zip(&body.rest).for_each(|(bone, &own)| bone.rest = own);
    Rig { skeleton, humanoid, skins: rig.skins.clone(), ..Rig::default() }
}
