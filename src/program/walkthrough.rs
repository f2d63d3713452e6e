//! The operation that docs/architecture.md adds step by step. It is compiled only for its test.

use super::ProgramBuilder;
use crate::Parameter;
use crate::state::{self, fields};
use throng_kernels::{Quat, Scalar};

fields! {
    /// What a turning bone remembers from frame to frame.
    struct Swivel / SwivelInLanes {
        /// The radians that it has turned.
        yaw: f32,
    }
}

impl ProgramBuilder {
    /// Turns a bone of the top pose about its own Y, towards each character's `wanted` radians, by
    /// at most `speed` radians a second.
    fn swivel(&mut self, bone: &str, wanted: Parameter, speed: f32) -> &mut Self {
        let bone = bone.to_owned();
        let field = self.parts.declared.state.advance(Swivel { yaw: 0.0 });
        self.push("swivel", move |evaluation| {
            let SwivelInLanes { yaw } = field.load();
            if evaluation.pass.advances() {
                let most: Scalar = state::seconds().abs() * speed;
                let step = (evaluation.weight(wanted.into())? - yaw).clamp(-most, most);
                field.save(SwivelInLanes { yaw: yaw + step });
            }
            evaluation.change(|mut pose| {
                let joint = &mut pose.joints[pose.skeleton.bone(&bone)?];
                joint.rotation = joint.rotation * Quat::yaw(yaw);
                Ok(pose)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Archive, Crowd, Layout, Program, Simd};

    #[test]
    fn a_bone_swivels_at_its_speed_until_it_is_where_it_is_wanted() {
        let archive = Archive::from_bytes(throng_bake::humanoid().as_bytes()).unwrap();
        let mut program = Program::builder(&archive.skeleton());
        let wanted = program.parameter("wanted", 0.0);
        program.rest().swivel("head", wanted, 2.0);
        let program = program.build().unwrap();
        let head = Layout::bones().only(&[archive.skeleton().bone("head").unwrap()]);
        for simd in Simd::supported() {
            let builder = Crowd::builder(&program, 2).simd(simd).output(head.clone());
            let mut crowd = builder.build().unwrap();
            for radians in [0.3, -1.0] {
                let person = crowd.spawn().unwrap();
                crowd.set_parameter(person, wanted, radians).unwrap();
            }
            let mut heads = crowd.new_buffer(0).unwrap();
            crowd.update(0.25, &mut heads).unwrap();
            for (row, expected) in [0.3, -0.5].into_iter().enumerate() {
                // The third column of the matrix is the way that the head faces.
                let yaw = heads.row(row)[2].atan2(heads.row(row)[10]);
                assert!((yaw - expected).abs() < 1e-5, "{simd:?}: {yaw} is not {expected}");
            }
        }
    }
}
