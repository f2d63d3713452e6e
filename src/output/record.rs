//! Records the work that turns a pose into one output's rows.

use super::hierarchy::Hierarchy;
use super::layout::{Content, Format, Layout};
use super::per_body::PerBody;
use super::rigid::RigidLink;
use crate::affine::Affine;
use crate::pose::{Joint, Model, Pose, World};
use crate::{Body, Error, Result};
use throng_kernels::io::RowWriter;
use throng_kernels::{Dual, Matrix, Quat, Value, Vector};

/// A layout, with its entries for each body of a family.
pub(crate) struct Recipe<'a> {
    layout: &'a Layout,
    /// Each transform's bone, and the matrix that the bone's is multiplied by.
    entries: Vec<(usize, PerBody<Affine>)>,
}

impl<'a> Recipe<'a> {
    /// There must be at least one body, and all must have the same [`Layout::entry_bones`].
    pub fn new(layout: &'a Layout, bodies: &[Body]) -> Result<Self> {
        let all = bodies.iter().map(|body| layout.entries(body)).collect::<Result<Vec<_>>>()?;
        let entry = |(place, &(bone, _)): (usize, &(usize, Affine))| {
            (bone, PerBody::new(all.iter().map(|own| own[place].1).collect()))
        };
        Ok(Self { layout, entries: all[0].iter().enumerate().map(entry).collect() })
    }

    /// Fills `row`, which is long enough, with what the layout holds for `pose`.
    pub fn record(&self, pose: &Pose, world: &World, row: RowWriter) -> Result<()> {
        record(self, pose, world, row)
    }
}

fn record(
    Recipe { layout, entries }: &Recipe,
    pose: &Pose,
    world: &World,
    row: RowWriter,
) -> Result<()> {
    let (translation, rotation) = match layout.world {
        true => (world.position, world.rotation),
        false => (Vector::splat(0.0), Quat::identity()),
    };
    let size = if layout.content == Content::Placement || layout.refuses_scale() {
        1.0.into()
    } else {
        world.size
    };
    let origin = Joint { translation, rotation, scale: Vector::join([size; 3]) };
    let top = Matrix::from(layout.axes.to_f32()).compose(translation, rotation, origin.scale);
    let dual_top =
        Dual::from([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]).compose(translation, rotation);
    // A matrix takes points from the layout's axes, too.
    let back = match layout.format {
        Format::DualQuaternion | Format::PositionRotation => PerBody::identity(),
        _ if matches!(layout.content, Content::Bounds(_)) => PerBody::identity(),
        _ => PerBody::same(layout.axes.inverse()),
    };
    let entries =
        &Vec::from_iter(entries.iter().map(|(bone, factor)| (*bone, factor.times(&back))));
    let link = RigidLink::top(top, &layout.axes, rotation, size);
    let mut matrices = Hierarchy::new(pose, top).leading_to(link, entries);
    let mut duals = Hierarchy::new(pose, dual_top);
    let mut matrix = |bone, factor: &_| matrices.product(bone, factor).unwrap_or(top);
    let mut writer = Writer { layout, row, half: None };
    match (&layout.content, layout.format) {
        (Content::Floats(names), _) => {
            for four in names.chunks(4) {
                let float =
                    |index: usize| four.get(index).map_or(0.0.into(), |name| pose.float(name));
                writer.row.push(Value::join(std::array::from_fn(float)));
            }
        }
        (Content::Bounds(margin), _) => {
            let places =
                entries.iter().map(|&(bone, _)| matrix(bone, &PerBody::identity()).origin());
            let corners = places
                .map(|place| (place, place))
                .reduce(|(low, high), (place, _)| (low.at_most(place), high.at_least(place)));
            let (low, high) = corners.unwrap_or((top.origin(), top.origin()));
            let margin = Vector::splat(margin * writer.unit().abs() as f32).scaled(size);
            [low - margin, high + margin]
                .into_iter()
                .for_each(|corner| writer.row.push(corner.extend(0.0)));
        }
        (Content::Placement, Format::DualQuaternion) => writer.dual(dual_top),
        (Content::Placement, Format::PositionRotation) => writer.position_rotation(top, rotation),
        (Content::Placement, _) => writer.matrix(top.times(layout.axes.inverse().to_f32())),
        (_, Format::DualQuaternion) => {
            for &(bone, ref factor) in entries {
                writer.dual(duals.product(bone, factor).ok_or_else(|| scaled(pose, bone))?);
            }
        }
        (_, Format::PositionRotation) => {
            let model = Model::under(origin, pose);
            for &(bone, ref factor) in entries {
                writer.position_rotation(
                    matrix(bone, factor),
                    model.rotation(bone) * factor.map(Affine::similarity).to_joint().rotation,
                );
            }
        }
        _ => entries.iter().for_each(|(bone, factor)| writer.matrix(matrix(*bone, factor))),
    }
    writer.finish();
    Ok(())
}

fn scaled(pose: &Pose, bone: usize) -> Error {
    let name = &pose.skeleton.tree().bones[bone].name;
    Error::invalid(format!(
        "bone {name:?} is or may be scaled, which a dual quaternion cannot hold; use a matrix format"
    ))
}

struct Writer<'a> {
    layout: &'a Layout,
    row: RowWriter,
    /// A quad that waits for the next, to be packed with it at half precision.
    half: Option<Value<4>>,
}

impl Writer<'_> {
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

    /// The layout's units in a metre; negative if its axes are left-handed.
    fn unit(&self) -> f64 {
        self.layout.axes.determinant().cbrt()
    }

    /// A quaternion in the layout's axes, times a factor. Its vector part turns with them, and is
    /// flipped by a reflection.
    fn convert(&self, quat: Quat, factor: f64) -> Quat {
        let (rows, mut matrix) = (self.layout.axes.0, [0.0; 16]);
        (0..9).for_each(|i| {
            matrix[i / 3 * 4 + i % 3] = (rows[i / 3][i % 3] * factor / self.unit()) as f32
        });
        matrix[15] = factor as f32;
        quat.linear(matrix)
    }

    fn dual(&mut self, dual: Dual) {
        self.row.push(self.convert(dual.slice(0), 1.0));
        self.row.push(self.convert(dual.slice(4), self.unit()));
    }

    fn position_rotation(&mut self, matrix: Matrix, rotation: Quat) {
        self.row.push(matrix.origin().extend(1.0));
        self.row.push(self.convert(rotation, 1.0));
    }

    fn finish(mut self) {
        if self.half.is_some() {
            self.quads(Value::<4>::splat(0.0));
        }
        self.row.finish();
    }
}
