//! Keeps the Rust values that were made from a host's descriptions. A layout, a limb or a chain
//! owns memory in Rust, so making it for every call would allocate.

use crate::arguments::{array, handles, need};
use crate::crowd::layout::Layout;
use crate::program::aim::{Aim, AimLink};
use crate::program::ik::TwoBoneIk;
use crate::status::Result;
use std::hash::{DefaultHasher, Hash, Hasher};
use throng::{Mask, Socket};

/// A list that has this many values forgets them and starts again, as a batch does with the calls
/// that it has compiled.
const MAX_KEPT: usize = 64;

/// Values, each with the key that it was made for.
struct Kept<K, V>(Vec<(K, V)>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V> Kept<K, V> {
    fn find_or_make(
        &mut self,
        matches: impl Fn(&K) -> bool,
        make: impl FnOnce() -> Result<(K, V)>,
    ) -> Result<&(K, V)> {
        if let Some(index) = self.0.iter().position(|(key, _)| matches(key)) {
            return Ok(&self.0[index]);
        }
        let made = make()?;
        if self.0.len() == MAX_KEPT {
            self.0.clear();
        }
        self.0.push(made);
        Ok(&self.0[self.0.len() - 1])
    }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Hash for AimLink {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.bone, self.share.to_bits()).hash(hasher);
    }
}

/// Compares by value, since a handle may have been changed, or freed and its address reused.
fn same_handles<T: PartialEq>(kept: &[T], given: &[Option<&T>]) -> bool {
    kept.iter().map(Some).eq(given.iter().copied())
}

/// The descriptions that one batch has been given. Each struct is taken apart field by field, so
/// that a new field cannot be left out of its key.
#[derive(Default)]
pub(super) struct Descriptions {
    layouts: Kept<(u64, Vec<Socket>), throng::Layout>,
    limbs: Kept<u64, throng::TwoBoneIk>,
    aims: Kept<u64, throng::Aim>,
    chains: Kept<Vec<Mask>, ()>,
}

impl Descriptions {
    /// # Safety
    ///
    /// The layout's arrays meet the crate's contract.
    pub(super) unsafe fn layout(&mut self, given: &Layout) -> Result<&throng::Layout> {
        let Layout {
            size: _,
            content,
            format,
            engine,
            margin,
            skin,
            sockets,
            socket_count,
            tracks,
            track_count,
            only,
            only_count,
            world_space,
            unpadded,
            reserved: _,
            packed,
            every_frame,
            reserved2: _,
        } = *given;
        // SAFETY: the caller's promise.
        let (given_sockets, tracks, entries) = unsafe {
            (array(sockets, socket_count)?, array(tracks, track_count)?, array(only, only_count)?)
        };
        let flags = [world_space, unpadded, packed, every_frame];
        let choices = (content, format, engine, margin.to_bits(), skin, flags);
        let hash = hash_of((choices, tracks, only.is_null(), entries));
        let (_, layout) = self.layouts.find_or_make(
            |(kept, sockets)| *kept == hash && same_handles(sockets, given_sockets),
            // SAFETY: the caller's promise.
            || unsafe { Ok(((hash, handles(sockets, socket_count)?), given.get()?)) },
        )?;
        Ok(layout)
    }

    pub(super) fn limb(&mut self, given: &TwoBoneIk) -> Result<&throng::TwoBoneIk> {
        let TwoBoneIk { size: _, joints, hinge, limb, soften, keep_local_rotation, reserved: _ } =
            *given;
        let hash =
            hash_of((joints, hinge.map(f32::to_bits), limb, soften.to_bits(), keep_local_rotation));
        let (_, limb) =
            self.limbs.find_or_make(|&kept| kept == hash, || Ok((hash, given.get()?)))?;
        Ok(limb)
    }

    /// # Safety
    ///
    /// The aim's arrays meet the crate's contract.
    pub(super) unsafe fn aim(&mut self, given: &Aim) -> Result<&throng::Aim> {
        let Aim {
            size: _,
            chain: _,
            link_count: _,
            forward: _,
            max_angle,
            max_speed,
            fade_seconds,
            reserved: _,
        } = *given;
        // SAFETY: the caller's promise.
        let (chain, forward) = unsafe { given.arrays() }?;
        let limits = [max_angle, max_speed, fade_seconds].map(f32::to_bits);
        let hash = hash_of((chain, forward.map(|axis| axis.map(f32::to_bits)), limits));
        // SAFETY: the caller's promise.
        let make = || Ok((hash, unsafe { given.get() }?));
        let (_, aim) = self.aims.find_or_make(|&kept| kept == hash, make)?;
        Ok(aim)
    }

    pub(super) fn chains(&mut self, given: &[Option<&Mask>]) -> Result<&[Mask]> {
        let copies = || given.iter().map(|&mask| need(mask).cloned()).collect::<Result<_>>();
        let (masks, ()) =
            self.chains.find_or_make(|kept| same_handles(kept, given), || Ok((copies()?, ())))?;
        Ok(masks)
    }
}
