//! The calls that read one character's pose out of a crowd, and put the host's in.

use super::ground::ask_ground;
use super::link;
use super::reader::PoseReader;
use super::tapes::{MODEL_SPACE, WORLD_SPACE};
use super::{Character, Crowd, Ground};
use crate::error::{check_size, pick};
use crate::operation::host_pose::HostPoseSetting;
use crate::state::Host;
use crate::{HostPose, HostPoseSlot, Result, Transform};
use throng_kernels::{Block, Rows};

/// The length of the frame in which a pose is read. One without any time would count as a seek,
/// after which matched elbows jump to their goals.
const AN_INSTANT: f32 = 1e-9;

impl Crowd {
    /// Works out a character's final pose as it is now, with every bone, also if it is culled. It
    /// gives each bone's local transform, with the lengths of its body and without its size.
    /// `ground` is for planted feet, as in a frame.
    ///
    /// It changes nothing that a frame would show, and costs about as much as posing a whole block.
    ///
    /// # Errors
    ///
    /// Fails unless there is one transform for each bone.
    pub fn local_pose(
        &mut self,
        character: Character,
        ground: Option<&dyn Ground>,
        bones: &mut [Transform],
    ) -> Result<()> {
        let reader = self.read_pose(character, ground, bones.len())?;
        for ((bone, folded), signs) in
            bones.iter_mut().zip(reader.transforms()).zip(&reader.foldings)
        {
            *bone = folded.flipped(signs);
        }
        Ok(())
    }

    /// As [`Crowd::local_pose`], in model space, which includes the character's size. These are the
    /// transforms of [`crate::Layout::bones`], exactly so where scales are uniform.
    pub fn model_pose(
        &mut self,
        character: Character,
        ground: Option<&dyn Ground>,
        bones: &mut [Transform],
    ) -> Result<()> {
        self.copy_pose(character, ground, MODEL_SPACE, bones)
    }

    /// As [`Crowd::model_pose`], in world space. Start a ragdoll from this, and give its bones back by
    /// [`HostPose::world`].
    pub fn world_pose(
        &mut self,
        character: Character,
        ground: Option<&dyn Ground>,
        bones: &mut [Transform],
    ) -> Result<()> {
        self.copy_pose(character, ground, WORLD_SPACE, bones)
    }

    fn copy_pose(
        &mut self,
        character: Character,
        ground: Option<&dyn Ground>,
        space: usize,
        bones: &mut [Transform],
    ) -> Result<()> {
        let count = bones.len();
        let read = self.read_pose(character, ground, count)?.transforms().skip(space * count);
        bones.iter_mut().zip(read).for_each(|(bone, own)| *bone = own);
        Ok(())
    }

    fn read_pose(
        &mut self,
        character: Character,
        ground: Option<&dyn Ground>,
        bones: usize,
    ) -> Result<&PoseReader> {
        check_size("the number of transforms", bones, self.program().skeleton().bone_count())?;
        let row = self.row(character)?;
        self.wake(row);
        let (shared, PoseReader { state, transforms, .. }) = (&self.shared, &mut self.reader);
        state.copy_from_slice(&self.state[row * shared.stride()..][..shared.stride()]);
        if let Some(board) = &shared.board {
            let links = &self.links[row * shared.rules()..][..shared.rules()];
            link::gather(&board.matching, (character, links), false, state);
        }
        let body = shared.tapes.bodies[usize::from(self.roster.occupants[row].body)];
        let (bytes, shelves) =
            (bytemuck::cast_slice_mut(transforms), shared.shelves(self.pool.quads()));
        let mut block = Block {
            variants: &[body.variant],
            outputs: &mut [Rows::new(bytes, 0, false)],
            host: Some(&mut |rows, feet| ask_ground(ground, row, rows, feet)),
            ..shared.block(state, &AN_INSTANT, &shelves)
        };
        let (tape, workspace) =
            (&shared.tapes.reading[usize::from(body.family)], &mut shared.workspaces.take());
        tape.run(shared.tapes.level, &[0], &mut block, &mut workspace.scratch);
        Ok(&self.reader)
    }

    /// Blends a pose of the host's into a character's from now on, or with `None` no longer. The
    /// pose is copied. Every output follows it, at the character's level of detail.
    ///
    /// # Errors
    ///
    /// Fails unless it has one finite transform for each of its bones, if its mask is not the slot's, or
    /// with [`crate::Error::HostPosesFull`] if all of [`crate::CrowdBuilder::host_poses`] are taken.
    pub fn set_host_pose(
        &mut self,
        character: Character,
        slot: HostPoseSlot,
        pose: Option<HostPose>,
    ) -> Result<()> {
        let (row, stride) = (self.row(character)?, self.shared.stride());
        let operation = pick("slot for host poses", &self.shared.parts().host_poses, slot.0)?;
        let setting = operation.setting.write(Host, &mut self.state[row * stride..]);
        let Some(pose) = pose else {
            let old = std::mem::replace(setting, HostPoseSetting::NONE);
            old.pooled().into_iter().for_each(|place| self.pool.give_back(place));
            return Ok(());
        };
        let checked = operation.check(&pose)?;
        let place = setting.pooled().map_or_else(|| self.pool.take(), Ok)?;
        operation.store(&pose, self.pool.pose_mut(place));
        *setting = HostPoseSetting { place: place as f32, ..checked };
        Ok(())
    }

    /// The weight of a character's pose of the host's, if it has one.
    pub fn host_pose_weight(
        &self,
        character: Character,
        slot: HostPoseSlot,
    ) -> Result<Option<f32>> {
        let operation = pick("slot for host poses", &self.parts().host_poses, slot.0)?;
        let setting = operation.setting.read(self.quads(character)?);
        Ok(setting.pooled().map(|_| setting.weight))
    }
}
