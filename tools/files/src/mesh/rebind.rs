//! Puts a humanoid's mesh on the skeleton of any other humanoid, by the roles of their bones.
//!
//! A crowd has one skeleton, but its characters may come from anywhere. So the skeleton is retargeted
//! into the pose in which the character stands, its joints are moved onto the character's, and the
//! mesh is bound to it there.

use super::reader::MeshFile;
use super::weights::WeightTally;
use std::sync::Arc;
use throng_asset::math::{
    Mat4, Placed, Posture, Quat, Transform, direction, from_affine, model_pose, narrow, put,
    rest_pose, to_affine, widen, widen_pose,
};
use throng_asset::mesh::{FittedMesh, Mesh, MeshSurface};
use throng_asset::{Quiet, Result};
use throng_formats::{Local, Rig, Skin};
use throng_rigging::maps::{LiveRetargeter, retarget_map};

/// Bones of one name that are turned against each other by more degrees than this, in one pose, have
/// other axes. Conventions differ by 90 or 180, and two estimates of one rig's roll by up to about 30.
const OTHER_AXES: f64 = 45.0;
/// The bones whose axes are compared. Those of fingers and toes are often only guessed.
const MAIN_ROLES: [&str; 11] = [
    "hips",
    "leftUpperLeg",
    "rightUpperLeg",
    "leftLowerLeg",
    "rightLowerLeg",
    "leftFoot",
    "rightFoot",
    "leftUpperArm",
    "rightUpperArm",
    "leftLowerArm",
    "rightLowerArm",
];

/// A character and another humanoid's skeleton, which stand alike and face the same way.
pub(super) struct Rebinder<'a> {
    pub own: &'a Rig,
    other: &'a Rig,
    /// The character as it stands.
    standing: Vec<Placed>,
    /// Turns it to face as the other does.
    turn: Quat,
    /// The other's local pose.
    imitation: Vec<Transform>,
}

impl<'a> Rebinder<'a> {
    /// None unless both are humanoids.
    pub fn new(file: &'a MeshFile, other: &'a Rig) -> Option<Self> {
        let facing = other.humanoid.standing.as_ref()?.facing;
        let own = file.humanoid()?;
        let standing = own.humanoid.standing.as_ref()?;
        let (pose, turn) =
            (widen_pose(&standing.pose), Quat::yaw((facing - standing.facing).into()));
        let map = retarget_map(own, other, None, &Quiet).ok()?;
        let imitation = LiveRetargeter::new(&map, own, other).ok()?.pose(&pose);
        Some(Self { standing: model_pose(&own.skeleton, &pose), own, other, turn, imitation })
    }

    /// The character's bone and the other's, if both have the role.
    fn bones(&self, role: &str) -> Option<(usize, usize)> {
        self.own.humanoid.bone(role).zip(self.other.humanoid.bone(role))
    }

    /// The other's bones that would twist the mesh if it were put on them by name. Where they lie
    /// does not show that, if they are only rolled about their length.
    pub fn with_other_axes(&self) -> Vec<usize> {
        // The character's own archive may have been given other roles, or stand otherwise by its clips.
        if self.own.skeleton == self.other.skeleton {
            return Vec::new();
        }
        let placed = model_pose(&self.other.skeleton, &self.imitation);
        let differs = |&(own, other): &(usize, usize)| {
            let angle = (self.turn * self.standing[own].rotation).angle_to(placed[other].rotation);
            angle.to_degrees() > OTHER_AXES
        };
        let pairs = MAIN_ROLES.into_iter().filter_map(|role| self.bones(role));
        pairs.filter(differs).map(|(_, other)| other).collect()
    }

    /// The factor that gives the character the other's length of leg. Its strides then suit the other's
    /// clips, whatever the units of the two files.
    pub fn scale(&self) -> f64 {
        let leg = |rig: &Rig| {
            let rest = Posture::rest(&rig.skeleton);
            let [hip, knee, ankle] =
                ["leftUpperLeg", "leftLowerLeg", "leftFoot"].map(|role| rig.humanoid.bone(role));
            Some(rest.span(hip?, knee?).mag() + rest.span(knee?, ankle?).mag())
        };
        let ratio = leg(self.other).zip(leg(self.own)).map(|(other, own)| other / own);
        ratio.filter(|ratio| ratio.is_normal()).unwrap_or(1.0)
    }

    /// For each of the character's bones, the other's that takes its weights: that of the same role,
    /// or else the one that stands for the nearest bone which carries it.
    fn carriers(&self) -> Result<Vec<u16>> {
        let skeleton = &self.own.skeleton;
        let mut partners = vec![None; skeleton.bones.len()];
        for (own, other) in self.own.humanoid.roles.iter().filter_map(|(role, _)| self.bones(role))
        {
            partners[own] = Some(other);
        }
        // A helper or a second leg follows a bone that it does not hang from.
        let mut above = Vec::from_iter((0..partners.len()).map(|bone| skeleton.parent(bone)));
        for carried in retarget_map(self.other, self.own, None, &Quiet)?.helpers.carried {
            above[carried.bone as usize] = Some(carried.carrier as usize);
        }
        let hips = self.other.humanoid.bone("hips").unwrap_or(0);
        let carrier = |bone: usize| {
            let line = std::iter::successors(Some(bone), |&below| above[below]).take(above.len());
            line.filter_map(|link| partners[link]).next().unwrap_or(hips) as u16
        };
        Ok((0..partners.len()).map(carrier).collect())
    }

    /// The other's pose with its joints on the character's, and the rest pose that has those lengths.
    fn moved_joints(&self, into_other: Mat4) -> (Vec<Transform>, Vec<Local>) {
        let (skeleton, mut pose) = (&self.other.skeleton, self.imitation.clone());
        let roles = self.other.humanoid.roles.iter();
        let mut pairs = Vec::from_iter(roles.filter_map(|(role, _)| self.bones(role)));
        // Parents come first, since moving a bone moves all that is under it.
        pairs.sort_by_key(|&(_, other)| other);
        for (own, other) in pairs {
            put(
                skeleton,
                &mut pose,
                other,
                into_other.transform_point3(self.standing[own].position()),
            );
        }
        let mut rest = rest_pose(skeleton);
        for ((rest, moved), before) in rest.iter_mut().zip(&pose).zip(&self.imitation) {
            rest.translation += moved.translation - before.translation;
        }
        (pose, rest.into_iter().map(Into::into).collect())
    }

    /// Takes the mesh from its own skeleton onto the other's, at [`Self::scale`]. It comes with the rest
    /// pose that has its proportions.
    pub fn rebind(
        &self,
        FittedMesh { mesh, skins }: FittedMesh,
    ) -> Result<(FittedMesh, Vec<Local>)> {
        let (scale, carriers) = (self.scale(), self.carriers()?);
        let into_other = Mat4::from_scale(scale) * self.turn.to_matrix().into_homogeneous();
        let (pose, rest) = self.moved_joints(into_other);

        // The new skin has only the bones that carry something.
        let mut joints = Vec::from_iter(
            skins
                .iter()
                .flat_map(|skin| &skin.joints)
                .map(|&bone| u32::from(carriers[bone as usize])),
        );
        joints.sort_unstable();
        joints.dedup();
        let moves = |skin: &Skin| {
            let joint = |(&bone, inverse_bind): (&u32, _)| {
                let carrier = u32::from(carriers[bone as usize]);
                let matrix =
                    into_other * self.standing[bone as usize].matrix * from_affine(inverse_bind);
                (joints.partition_point(|&joint| joint < carrier) as u16, matrix)
            };
            Vec::from_iter(skin.joints.iter().zip(&skin.inverse_binds).map(joint))
        };
        let surfaces =
            mesh.surfaces.iter().map(|surface| rebound(surface, &moves(&skins[surface.skin])));
        let mesh = Mesh {
            name: mesh.name.clone(),
            surfaces: surfaces.collect(),
            materials: mesh.materials.clone(),
            images: mesh.images.clone(),
        };
        let placed = model_pose(&self.other.skeleton, &pose);
        let inverse_binds =
            joints.iter().map(|&bone| to_affine(placed[bone as usize].matrix.inversed()));
        let skin = Skin { name: mesh.name.clone(), inverse_binds: inverse_binds.collect(), joints };
        let mesh = FittedMesh { mesh: Arc::new(mesh), skins: vec![skin] };
        Ok((mesh, rest))
    }
}

/// A surface as it is posed, on the one new skin. Each of its old joints has a new one and a matrix.
fn rebound(surface: &MeshSurface, moves: &[(u16, Mat4)]) -> MeshSurface {
    let mut new = MeshSurface { skin: 0, ..surface.clone() };
    for vertex in 0..surface.positions.len() {
        let influences = surface.joints[vertex].into_iter().zip(surface.weights[vertex]);
        let influences = influences.map(|(joint, weight)| (moves[usize::from(joint)], weight));
        let shares = influences.clone().map(|((_, matrix), weight)| matrix * f64::from(weight));
        let matrix = shares.reduce(|sum, share| sum + share).unwrap_or_default();
        new.positions[vertex] = narrow(matrix.transform_point3(widen(surface.positions[vertex])));
        new.normals[vertex] =
            narrow(direction(matrix.transform_vec3(widen(surface.normals[vertex]))));
        let merged = influences.map(|((joint, _), weight)| (joint, weight));
        (new.joints[vertex], new.weights[vertex]) = WeightTally::default().heaviest(merged);
    }
    new
}
