//! The room for the poses that a host has given its characters.

use super::memory::zeroed;
use crate::operation::host_pose::QUADS_PER_BONE;
use crate::{Error, Result};
use throng_kernels::Quad;

pub(super) struct PosePool {
    quads: Vec<Quad>,
    pub quads_per_pose: usize,
    free: Vec<usize>,
}

impl PosePool {
    pub fn new(poses: usize, bones: usize) -> Result<Self> {
        let quads_per_pose = QUADS_PER_BONE * bones;
        Ok(Self {
            quads: zeroed(poses * quads_per_pose)?,
            quads_per_pose,
            free: (0..poses).rev().collect(),
        })
    }

    pub fn capacity(&self) -> usize {
        self.quads.len() / self.quads_per_pose.max(1)
    }

    /// Takes a free place.
    pub fn take(&mut self) -> Result<usize> {
        self.free.pop().ok_or_else(|| Error::HostPosesFull { capacity: self.capacity() })
    }

    pub fn give_back(&mut self, place: usize) {
        self.free.push(place);
    }

    /// Replaces all poses by some that lie one after another, and must fit.
    pub fn restore(&mut self, quads: &[Quad]) {
        self.quads[..quads.len()].copy_from_slice(quads);
        let free = quads.len() / self.quads_per_pose.max(1)..self.capacity();
        self.free.clear();
        self.free.extend(free.rev());
    }

    pub fn pose(&self, place: usize) -> &[Quad] {
        &self.quads[place * self.quads_per_pose..][..self.quads_per_pose]
    }

    pub fn pose_mut(&mut self, place: usize) -> &mut [Quad] {
        &mut self.quads[place * self.quads_per_pose..][..self.quads_per_pose]
    }

    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }
}
