//! Skinning on the CPU, for hosts that have no GPU or that need the vertices themselves.

use crate::error::check_size;
use crate::{Error, Format, Result, Simd};
use throng_kernels::Level;
use throng_kernels::skin::{MatrixOrder, SortedVertices};

/// A copy of a mesh's vertices, which any number of characters and threads can be skinned from.
///
/// Skinning is linear, as in a renderer's vertex shader, and allocates nothing.
///
/// ```
/// use throng::SkinnedMesh;
///
/// // One vertex that follows joint 0, and one that is halfway between joints 0 and 1.
/// let positions = [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mesh = SkinnedMesh::new(&positions, &[0, 0, 0, 1], &[1.0, 0.0, 0.5, 0.5])?;
///
/// // In a program, this is a character's row of a `Layout::skin` output.
/// let shifted = |x: f32| [1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
/// let palette = [shifted(0.0), shifted(2.0)].concat();
///
/// let mut skinned = positions;
/// mesh.skin(&palette, &mut skinned, None)?;
/// assert_eq!(skinned, [[0.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SkinnedMesh {
    vertices: SortedVertices,
    count: usize,
    joints_needed: usize,
    order: MatrixOrder,
    level: Level,
}

impl SkinnedMesh {
    /// A mesh whose vertices are at `positions` when it is bound.
    ///
    /// `joints` and `weights` list the same number of influences for each vertex in turn; four is
    /// usual, and any number will do. A joint is an index into the palette, and is ignored where
    /// its weight is zero. A vertex's weights are divided by their sum.
    ///
    /// # Errors
    ///
    /// Fails if the lengths do not fit each other, a number is not finite, a weight is negative, or
    /// a vertex has no weight.
    pub fn new(positions: &[[f32; 3]], joints: &[u16], weights: &[f32]) -> Result<Self> {
        let count = positions.len();
        if u32::try_from(count).is_err() {
            return Err(Error::invalid(format!("{count} vertices are too many; split the mesh")));
        }
        let each = joints.len().checked_div(count).unwrap_or(0).max(1);
        check_size("the number of joints over all vertices", joints.len(), each * count)?;
        check_size("the number of weights", weights.len(), joints.len())?;
        check_finite("position", positions)?;
        let is_sound = |own: &[f32]| {
            own.iter().all(|weight| (0.0..f32::INFINITY).contains(weight))
                && own.iter().any(|&weight| weight > 0.0)
        };
        if let Some((vertex, own)) =
            weights.chunks(each).enumerate().find(|(_, own)| !is_sound(own))
        {
            return Err(Error::invalid(format!(
                "vertex {vertex} has the weights {own:?}; make them finite, none negative and one over 0"
            )));
        }
        let vertices = SortedVertices::new(positions, joints, weights, each);
        let (joints_needed, level) = (vertices.joints_needed(), Simd::best().level()?);
        Ok(Self { vertices, count, joints_needed, order: MatrixOrder::Rows3x4, level })
    }

    /// Gives each vertex a normal.
    ///
    /// # Errors
    ///
    /// Fails unless there is one finite normal for each vertex.
    pub fn with_normals(mut self, normals: &[[f32; 3]]) -> Result<Self> {
        check_size("the number of normals", normals.len(), self.count)?;
        check_finite("normal", normals)?;
        self.vertices.set_normals(normals);
        Ok(self)
    }

    /// Says how palettes are stored, if not as [`Format::Rows3x4`].
    ///
    /// # Errors
    ///
    /// Fails unless the format is one of the four matrices of `f32`.
    pub fn with_format(self, format: Format) -> Result<Self> {
        let order = match format {
            Format::Rows3x4 => MatrixOrder::Rows3x4,
            Format::Columns3x4 => MatrixOrder::Columns3x4,
            Format::Rows4x4 => MatrixOrder::Rows4x4,
            Format::Columns4x4 => MatrixOrder::Columns4x4,
            _ => {
                return Err(Error::invalid(format!(
                    "a mesh cannot be skinned from {format:?}; add an output of f32 matrices"
                )));
            }
        };
        Ok(Self { order, ..self })
    }

    /// Uses these vector instructions instead of the widest that the CPU has.
    ///
    /// # Errors
    ///
    /// Fails if the CPU lacks them.
    pub fn with_simd(self, simd: Simd) -> Result<Self> {
        Ok(Self { level: simd.level()?, ..self })
    }

    /// Writes where one character's palette takes each vertex, in the order that they were given.
    /// They are in the palette's space, so an output in world space gives vertices in the world.
    ///
    /// A normal is turned by its vertex's blended matrix and brought to unit length, which is exact
    /// unless a bone is scaled unevenly. The palette may be longer than the joints need.
    ///
    /// # Errors
    ///
    /// Fails, having written nothing, if the palette lacks a joint, an output does not have an item
    /// for each vertex, or normals are asked of a mesh that has none.
    pub fn skin(
        &self,
        palette: &[f32],
        positions: &mut [[f32; 3]],
        normals: Option<&mut [[f32; 3]]>,
    ) -> Result<()> {
        let needed = self.joints_needed * self.order.size();
        check_size("the number of floats in the palette", palette.len().min(needed), needed)?;
        check_size("the number of positions", positions.len(), self.count)?;
        if let Some(normals) = &normals {
            check_size("the number of normals", normals.len(), self.count)?;
            if !self.vertices.has_normals() {
                return Err(Error::invalid("the mesh has no normals; give them when it is made"));
            }
        }
        self.vertices.skin(self.level, (palette, self.order), positions, normals);
        Ok(())
    }
}

fn check_finite(kind: &str, vectors: &[[f32; 3]]) -> Result<()> {
    match vectors.iter().position(|vector| !vector.iter().all(|number| number.is_finite())) {
        Some(vertex) => Err(Error::invalid(format!(
            "the {kind} of vertex {vertex} is {:?}; make it finite",
            vectors[vertex]
        ))),
        None => Ok(()),
    }
}
