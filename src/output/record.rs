//! Records the work that turns a pose into one output's rows.

use super::hierarchy::Hierarchy;
use super::layout::{Content, Format, Layout};
use crate::constant::Affine;
use crate::pose::{Joint, Model, Pose, World};
use crate::{Body, Error, Result};
use throng_kernels::io::RowWriter;
use throng_kernels::{Matrix, Quat, Value, Vector};

/// A dual quaternion may drop a scale that is this near to 1.
const UNSCALED: f32 = 1e-3;

/// Fills `row`, which is long enough, with what `layout` holds for `pose`.
pub(crate) fn record(
    layout: &Layout,
    pose: &Pose,
    body: &Body,
    world: &World,
    row: RowWriter,
) -> Result<()> {
    let (position, rotation) = if layout.world {
        (world.position, world.rotation)
    } else {
        (Vector::splat(0.0), Quat::identity())
    };
    let size = if layout.content == Content::Placement || layout.refuses_scale() {
        1.0.into()
    } else {
        world.size
    };
    let origin = Joint { translation: position, rotation, scale: Vector::join([size; 3]) };
    let top = Matrix::from(layout.axes.to_f32()).compose(
        origin.translation,
        origin.rotation,
        origin.scale,
    );
    let (mut hierarchy, entries) = (Hierarchy::new(pose, top), layout.entries(body)?);
    let mut writer = Writer { layout, row, half: None };
    match &layout.content {
        Content::Floats(names) => {
            for four in names.chunks(4) {
                writer.row.push(Value::join(std::array::from_fn(|index| {
                    four.get(index).map_or(0.0.into(), |name| pose.float(name))
                })));
            }
        }
        Content::Bounds(margin) => {
            let places =
                entries.iter().map(|&(bone, _)| hierarchy.matrix(bone, Affine::IDENTITY).origin());
            let corners = places
                .map(|place| (place, place))
                .reduce(|(low, high), (place, _)| (low.at_most(place), high.at_least(place)));
            let (low, high) = corners.unwrap_or((top.origin(), top.origin()));
            let margin =
                Vector::splat(margin * layout.axes.determinant().abs().cbrt() as f32).scaled(size);
            [low - margin, high + margin]
                .into_iter()
                .for_each(|corner| writer.row.push(corner.extend(0.0)));
        }
        Content::Placement if writer.is_rigid() => {
            writer.rigid(origin.translation, origin.rotation)
        }
        Content::Placement => writer.matrix(top.times(layout.axes.inverse().to_f32())),
        _ if layout.format == Format::DualQuaternion => {
            let model = Model::under(origin, pose);
            for (bone, factor) in entries {
                let joint = model.joint(bone).then(&factor.similarity().into());
                refuse_scale(pose, bone, joint, factor)?;
                writer.rigid(joint.translation, joint.rotation);
            }
        }
        _ if layout.format == Format::PositionRotation => {
            let model = Model::under(origin, pose);
            for (bone, factor) in entries {
                writer.row.push(hierarchy.matrix(bone, factor).origin().extend(1.0));
                writer
                    .row
                    .push(writer.turn(model.rotation(bone) * factor.similarity().rotation.into()));
            }
        }
        _ => entries.into_iter().for_each(|(bone, factor)| {
            writer.matrix(hierarchy.matrix(bone, factor * layout.axes.inverse()))
        }),
    }
    writer.finish();
    Ok(())
}

fn refuse_scale(pose: &Pose, bone: usize, joint: Joint, factor: Affine) -> Result<()> {
    let similar = Affine::from(factor.similarity()).is_near(&factor, UNSCALED.into());
    if similar
        && joint
            .scale
            .known()
            .is_some_and(|scale| scale.iter().all(|axis| (axis - 1.0).abs() <= UNSCALED))
    {
        return Ok(());
    }
    let name = &pose.skeleton.tree().bones[bone].name;
    Err(Error::invalid(format!(
        "bone {name:?} is or may be scaled, which a dual quaternion cannot hold; use a matrix format"
    )))
}

struct Writer<'a> {
    layout: &'a Layout,
    row: RowWriter,
    /// A quad that waits for the next, to be packed with it at half precision.
    half: Option<Value<4>>,
}

impl Writer<'_> {
    fn is_rigid(&self) -> bool {
        matches!(self.layout.format, Format::DualQuaternion | Format::PositionRotation)
    }

    fn matrix(&mut self, matrix: Matrix) {
        match self.layout.format {
            Format::Columns3x4 => self.quads(matrix.columns()),
            Format::Columns4x4 => self.quads(matrix.square_columns()),
            _ => self.quads(matrix),
        }
        if self.layout.format == Format::Rows4x4 {
            self.row.push([0.0, 0.0, 0.0, 1.0].into());
        }
    }

    fn quads<const N: usize>(&mut self, numbers: Value<N>) {
        for quad in (0..N).step_by(4).map(|start| numbers.slice(start)) {
            match (self.layout.format, self.half.take()) {
                (Format::HalfRows3x4, None) => self.half = Some(quad),
                (_, Some(first)) => self.row.push(first.halves(quad)),
                _ => self.row.push(quad),
            }
        }
    }

    /// A vector in the layout's axes, times a factor. The axes only permute and scale.
    fn convert(&self, vector: Vector, factor: f64) -> Vector {
        let rows = self.layout.axes.0;
        let sources = rows.map(|row| (0..3).find(|&column| row[column] != 0.0).unwrap_or(0));
        Vector::join(sources.map(|axis| vector.slice(axis)))
            * std::array::from_fn(|axis| (rows[axis][sources[axis]] * factor) as f32)
    }

    /// A rotation in the layout's axes: its own axis is turned with them, and flipped by a reflection.
    fn turn(&self, rotation: Quat) -> Quat {
        self.convert(rotation.slice(0), self.layout.axes.determinant().cbrt().recip())
            .extend(rotation.slice::<1>(3))
    }

    fn rigid(&mut self, translation: Vector, rotation: Quat) {
        let rotation = self.turn(rotation);
        if self.layout.format == Format::DualQuaternion {
            self.row.push(rotation);
            self.row.push(rotation.dual(self.convert(translation, 1.0)));
        } else {
            self.row.push(self.convert(translation, 1.0).extend(1.0));
            self.row.push(rotation);
        }
    }

    fn finish(mut self) {
        if self.half.is_some() {
            self.quads(Value::<4>::splat(0.0));
        }
        self.row.finish();
    }
}
