//! Symbolic matrices and dual quaternions.

use super::value::{Dual, Matrix, Quat, Rigid, Value, Vector, call};
use crate::Varied;
use crate::op::Kernel;

impl Matrix {
    /// `self · T · R · S`, by the cheapest kernel that what is constant allows.
    pub fn compose(self, translation: Vector, rotation: Quat, scale: Vector) -> Self {
        if !scale.is(1.0) {
            return call(Kernel::ComposeScaled, &[self.0, translation.0, rotation.0, scale.0]);
        }
        let kernel =
            if translation.known().is_some() { Kernel::ComposeTurn } else { Kernel::Compose };
        call(kernel, &[self.0, translation.0, rotation.0])
    }

    /// `self` times a constant matrix.
    pub fn times(self, rows: [f32; 12]) -> Self {
        // By rows of four, every fifth number is on the diagonal.
        if (0..12).all(|index| rows[index] == f32::from(index % 5 == 0)) {
            return self;
        }
        call(Kernel::ComposeFixed, &[self.0, Self::from(rows).0])
    }

    /// `self` times a matrix that differs between variants. That is cheaper where only its
    /// translation does.
    pub fn times_varied(self, variants: &[[f32; 12]]) -> Self {
        let linear =
            |rows: &[f32; 12]| std::array::from_fn(|at| if at % 4 < 3 { rows[at] } else { 0.0 });
        let shared: [f32; 12] = linear(&variants[0]);
        if variants.iter().any(|rows| linear(rows) != shared) {
            let factor = Self::from(&Varied::new(variants.iter().copied()));
            return call(Kernel::ComposeMatrix, &[self.0, factor.0]);
        }
        let offset =
            Vector::from(&Varied::new(variants.iter().map(|rows| [rows[3], rows[7], rows[11]])));
        match offset.known() {
            Some(_) => self.times(variants[0]),
            None => call(Kernel::ComposeMoved, &[self.0, Self::from(shared).0, offset.0]),
        }
    }

    /// The translation.
    pub fn origin(self) -> Vector {
        Vector::join([3, 7, 11].map(|index| self.slice(index)))
    }

    /// The same numbers by columns.
    pub fn columns(self) -> Value<12> {
        call(Kernel::Columns, &[self.0])
    }

    /// The whole 4×4 matrix by columns.
    pub fn square_columns(self) -> Value<16> {
        call(Kernel::SquareColumns, &[self.0])
    }
}

impl Rigid {
    /// The two side by side.
    pub fn new(matrix: Matrix, rotation: Quat) -> Self {
        call(Kernel::Rigid, &[matrix.0, rotation.0])
    }

    /// The first of them.
    pub fn matrix(self) -> Matrix {
        self.slice(0)
    }

    /// That of a bone below. Its quaternion is this one's times `rotation`. Its matrix turns and scales
    /// by that times `bind`, and has its origin `offset` along its own axes from where this one puts `joint`.
    pub fn compose(self, joint: Vector, rotation: Quat, bind: [f32; 4], offset: Vector) -> Self {
        let Some((joint, offset)) = joint.known().zip(offset.known()) else {
            let inputs = [self.0, rotation.0, Quat::from(bind).0, joint.0, offset.0];
            return call(Kernel::RigidCompose, &inputs);
        };
        let numbers = [&bind[..], &joint, &offset].concat();
        let fixed = Value::<10>::from(std::array::from_fn(|at| numbers[at]));
        call(Kernel::RigidTurn, &[self.0, rotation.0, fixed.0])
    }

    /// As [`Rigid::compose`] with an `offset` of `−joint`, so that both matrices put the joint in one place.
    pub fn hinge(self, joint: Vector, rotation: Quat, bind @ [a, b, c, d]: [f32; 4]) -> Self {
        match joint.known() {
            Some([x, y, z]) => call(
                Kernel::FixedHinge,
                &[self.0, rotation.0, Value::from([a, b, c, d, x, y, z]).0],
            ),
            None => call(Kernel::Hinge, &[self.0, rotation.0, Quat::from(bind).0, joint.0]),
        }
    }
}

impl Dual {
    /// `self · T · R`, by the cheapest kernel that what is constant allows.
    pub fn compose(self, translation: Vector, rotation: Quat) -> Self {
        let kernel = match (translation.known(), rotation.known()) {
            (Some([0.0, 0.0, 0.0]), Some([0.0, 0.0, 0.0, 1.0])) => return self,
            (Some(_), Some(_)) => Kernel::DualFixed,
            (Some(_), None) => Kernel::DualTurn,
            (None, _) => Kernel::DualCompose,
        };
        call(kernel, &[self.0, translation.0, rotation.0])
    }
}
