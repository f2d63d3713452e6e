//! Saves and restores a crowd's state, for rollback, replays and hot reloading.
//!
//! The bytes are a header, the names of the bodies, of each set's clips and of the events, the
//! rows, the state, the lags with their held events, and the host's poses in the order of their rows.

use super::lag::Lag;
use super::roster::{Occupant, flag};
use super::{Crowd, CrowdBuilder};
use crate::error::find;
use crate::operation::host_pose::HostPoseSetting;
use crate::state::{Host, STRIDE};
use crate::{Error, Result};
use bytemuck::{Pod, Zeroable, cast_slice};
use std::collections::HashMap;
use std::mem::offset_of;
use throng_kernels::Quad;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const MAGIC: [u8; 8] = *b"THRSAVE1";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    /// Of all the bytes after this field.
    checksum: u64,
    /// A hash of what the numbers of the state mean.
    structure: u64,
    frames: u64,
    rows: u64,
    name_bytes: u64,
    /// 1 or 0.
    goes_backwards: u64,
    next_turns: [u8; 256],
}

fn damaged() -> Error {
    Error::invalid("the saved state is cut, changed or not a crowd's; save it again")
}

impl Crowd {
    /// Replaces `bytes` by the state of every character: handles, rows, times, parameters, fades,
    /// placements, foot locks, one-shots, lags and the host's poses. Contacts' partners are not part of it.
    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.resize(size_of::<Header>(), 0);
        self.write_names(bytes);
        let (rows, name_bytes) = (self.row_count(), (bytes.len() - size_of::<Header>()) as u64);
        bytes.extend_from_slice(cast_slice(&self.roster.occupants[..rows]));
        let state_start = bytes.len();
        bytes.extend_from_slice(cast_slice(&self.state[..rows * self.shared.stride()]));
        self.lags.save(rows, bytes);
        self.save_host_poses(state_start, bytes);
        let (structure, frames, next_turns) =
            (self.structure(), self.frames, self.roster.next_turns);
        let header = Header {
            magic: MAGIC,
            checksum: 0,
            structure,
            frames,
            rows: rows as u64,
            name_bytes,
            goes_backwards: self.goes_backwards.into(),
            next_turns,
        };
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        let checksum = xxh3_64(&bytes[16..]);
        bytes[8..16].copy_from_slice(&checksum.to_le_bytes());
    }

    /// Appends the poses, and makes the saved state name them by that order, so that the bytes do not
    /// depend on where in the pool each happens to lie.
    fn save_host_poses(&self, state_start: usize, bytes: &mut Vec<u8>) {
        let mut count = 0.0_f32;
        let taken =
            self.rows().enumerate().filter(|&(row, _)| self.roster.occupants[row].is_taken());
        for (row, state) in taken.take_while(|_| !self.parts().host_poses.is_empty()) {
            for setting in self.parts().host_poses.iter().map(|slot| slot.setting) {
                let Some(place) = setting.read(state).pooled() else { continue };
                let number =
                    4 * row * state.len() + setting.number_at(offset_of!(HostPoseSetting, place));
                bytes[state_start + 4 * number..][..4].copy_from_slice(&count.to_ne_bytes());
                bytes.extend_from_slice(cast_slice(self.pool.pose(place)));
                count += 1.0;
            }
        }
    }

    /// Goes back to a saved state, after which the same calls give the same bits again.
    ///
    /// State from a crowd on other archives is remapped: clips and bodies by name, and times so
    /// that phases stay. If a database has other entries, its characters search afresh. A character that is in the same row as before keeps its contacts.
    ///
    /// # Errors
    ///
    /// Fails, leaving the crowd as it was, if the bytes are damaged, if they come from a program
    /// with other operations or parameters, or if they use a clip, body, level of detail or row
    /// that this crowd lacks.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        let before = Vec::from_iter(
            (0..self.row_count())
                .filter(|_| self.shared.board.is_some())
                .map(|row| self.character(row)),
        );
        self.load(bytes)?;
        self.reseat(|row, character| before.get(row) == Some(&character));
        Ok(())
    }

    /// Moves the crowd onto a new program, built by the same calls from a rebuilt archive. Every
    /// character keeps its handle, row, phases and contacts. If the capacity changes, characters of
    /// other crowds let go of these, and need a new [`Crowd::partner`].
    ///
    /// # Errors
    ///
    /// As [`CrowdBuilder::build`] and [`Crowd::restore`].
    pub fn rebind(&mut self, builder: CrowdBuilder) -> Result<()> {
        let (mut rebound, mut bytes) = (builder.build()?, Vec::new());
        self.save(&mut bytes);
        rebound.load(&bytes)?;
        rebound.inherit_contacts(self);
        *self = rebound;
        self.reseat(|_, _| true);
        self.roster
            .occupants
            .iter_mut()
            .filter(|row| row.is_taken())
            .for_each(|row| row.set(flag::WILL_JUMP, true));
        Ok(())
    }

    fn structure(&self) -> u64 {
        let (declared, mut hash) = (&self.parts().declared, Xxh3::new());
        self.parts().operation_names().for_each(|name| hash.update(name.as_bytes()));
        let references = declared.state.clip_references.iter();
        let places = references
            .flat_map(|reference| [reference.set, reference.clip])
            .chain(declared.parameters.iter().map(|parameter| parameter.first()))
            .chain(self.parts().goals.iter().map(|slot| slot.goal.first()))
            .chain([self.shared.stride(), declared.sets.len()]);
        places.for_each(|place| hash.update(&(place as u64).to_le_bytes()));
        // These fix the sizes of what follows the state.
        let held = self.shared.settings.advance_interval.map(|_| size_of::<Lag>());
        let pooled = (!self.parts().host_poses.is_empty()).then_some(self.pool.quads_per_pose);
        [held, pooled]
            .iter()
            .for_each(|size| hash.update(&size.map_or(u64::MAX, |size| size as u64).to_le_bytes()));
        hash.update(&declared.state.meaning);
        hash.digest()
    }

    /// A list for the bodies, one for each clip set, one for the events and one for the numbering of a
    /// database's entries, each name and each list after its length.
    fn write_names(&self, bytes: &mut Vec<u8>) {
        fn list<'a>(bytes: &mut Vec<u8>, names: impl ExactSizeIterator<Item = &'a str>) {
            bytes.extend((names.len() as u32).to_le_bytes());
            for name in names {
                bytes.extend((name.len() as u32).to_le_bytes());
                bytes.extend(name.as_bytes());
            }
        }
        list(bytes, self.shared.settings.bodies.iter().map(|body| body.name()));
        self.shared
            .parts()
            .declared
            .sets
            .iter()
            .for_each(|set| list(bytes, set.clips().iter().map(|clip| clip.name())));
        list(bytes, self.event_names().iter().map(String::as_str));
        list(bytes, self.parts().search().map(|search| search.numbering.as_str()).into_iter());
    }

    fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let (header, rest) = bytes.split_at_checked(size_of::<Header>()).ok_or_else(damaged)?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        if header.magic != MAGIC || header.checksum != xxh3_64(&bytes[16..]) {
            return Err(damaged());
        }
        if header.structure != self.structure() {
            return Err(Error::invalid(
                "the saved state is of a program with other operations or parameters, or of another release; build this one by the same calls",
            ));
        }
        if header.rows > self.capacity() as u64 {
            return Err(Error::WrongSize {
                item: "the crowd's capacity",
                given: self.capacity(),
                needed: header.rows as usize,
            });
        }
        let (count, stride) = (header.rows as usize, self.shared.stride());
        let (mut names, mut rest) =
            rest.split_at_checked(header.name_bytes as usize).ok_or_else(damaged)?;
        let lagging = count.min(self.lags.rows.len());
        let mut rows = read_list::<Occupant>(&mut rest, count)?;
        let mut state = read_list::<Quad>(&mut rest, count * stride)?;
        let mut lags = read_list::<Lag>(&mut rest, lagging)?;
        let held =
            read_list::<u32>(&mut rest, lags.iter().map(|lag| lag.held_events as usize).sum())?;

        let bodies = read_names(&mut names).ok_or_else(damaged)?;
        let sets = self
            .shared
            .parts()
            .declared
            .sets
            .iter()
            .map(|_| read_names(&mut names))
            .collect::<Option<Vec<_>>>()
            .ok_or_else(damaged)?;
        let events = read_names(&mut names).ok_or_else(damaged)?;
        let numbering = read_names(&mut names).ok_or_else(damaged)?;
        let renumbered = self.parts().search().filter(|search| numbering != [&search.numbering]);
        let held_names = self.remap_held_events(&mut lags, &held, &events)?;
        let mut pooled = 0;
        let (mut seated, mut clips) = (vec![false; self.capacity()], HashMap::new());
        for (row, quads) in
            rows.iter_mut().zip(state.chunks_exact_mut(stride)).filter(|(row, _)| row.is_taken())
        {
            let seat = seated.get_mut(row.seat as usize).filter(|taken| !**taken);
            *seat.ok_or_else(|| {
                Error::invalid(
                    "the saved state is of a larger crowd; build this one with the same capacity",
                )
            })? = true;
            self.remap_body(row, quads, &bodies)?;
            self.remap_clips(quads.as_flattened_mut(), &sets, &mut clips)?;
            renumbered.iter().for_each(|search| search.state.forget_takes(quads));
            for slot in &self.parts().host_poses {
                let setting = slot.setting.write(Host, quads);
                if setting.pooled().is_some() {
                    (setting.place, pooled) = (pooled as f32, pooled + 1);
                }
            }
        }
        if pooled > self.pool.capacity() {
            let (given, needed) = (self.pool.capacity(), pooled);
            return Err(Error::WrongSize {
                item: "the room for poses of the host's",
                given,
                needed,
            });
        }
        let poses = read_list::<Quad>(&mut rest, pooled * self.pool.quads_per_pose)?;
        rest.is_empty().then_some(()).ok_or_else(damaged)?;
        self.pool.restore(&poses);
        self.goes_backwards = header.goes_backwards != 0;
        self.lags.rows[..lagging].copy_from_slice(&lags);
        self.lags.held_names[..held_names.len()].copy_from_slice(&held_names);
        self.roster.restore(rows.into_iter());
        self.state[..count * stride].copy_from_slice(&state);
        (self.frames, self.roster.next_turns) = (header.frames, header.next_turns);
        Ok(())
    }

    /// Gives the names with this crowd's room for each row. Events that no clip has any more, or that
    /// do not fit, are counted as dropped.
    fn remap_held_events(
        &self,
        lags: &mut [Lag],
        held: &[u32],
        saved: &[&str],
    ) -> Result<Vec<u32>> {
        let room = self.events.per_character;
        let (mut names, mut held) = (vec![0; lags.len() * room], held.iter());
        for (row, lag) in lags.iter_mut().enumerate() {
            for &name in held.by_ref().take(std::mem::take(&mut lag.held_events) as usize) {
                let name = saved.get(name as usize).ok_or_else(damaged)?;
                match self.event_names().iter().position(|known| known == name) {
                    Some(number) if (lag.held_events as usize) < room => {
                        names[row * room + lag.held_events as usize] = number as u32;
                        lag.held_events += 1;
                    }
                    _ => lag.dropped_events = lag.dropped_events.saturating_add(1),
                }
            }
        }
        Ok(names)
    }

    fn remap_body(&self, row: &mut Occupant, state: &mut [Quad], saved: &[&str]) -> Result<()> {
        let (settings, index) = (&self.shared.settings, usize::from(row.body));
        crate::error::pick("level of detail", &settings.details, row.detail.into())?;
        let body =
            same_or_namesake("body", index, saved, settings.bodies.iter().map(|body| body.name()))?;
        row.body = body as u16;
        *STRIDE.write(Host, state) = settings.bodies[body].stride();
        Ok(())
    }

    fn remap_clips(
        &self,
        numbers: &mut [f32],
        saved: &[Vec<&str>],
        known: &mut HashMap<(usize, usize), usize>,
    ) -> Result<()> {
        let declared = &self.shared.parts().declared;
        for reference in &declared.state.clip_references {
            let (clips, index) =
                (declared.sets[reference.set].clips(), numbers[reference.clip] as usize);
            if numbers[reference.clip] < 0.0 {
                continue;
            }
            let place = match known.get(&(reference.set, index)) {
                Some(&place) => place,
                None => same_or_namesake(
                    "clip",
                    index,
                    &saved[reference.set],
                    clips.iter().map(|clip| clip.name()),
                )?,
            };
            known.insert((reference.set, index), place);
            numbers[reference.clip] = place as f32;
            if let Some((time, duration)) = reference
                .clock
                .filter(|&(_, duration)| numbers[duration] != clips[place].duration())
            {
                let phase =
                    if numbers[duration] > 0.0 { numbers[time] / numbers[duration] } else { 0.0 };
                (numbers[time], numbers[duration]) =
                    (phase * clips[place].duration(), clips[place].duration());
            }
        }
        Ok(())
    }
}

/// Names may repeat, so an item that is still in its place is taken first.
fn same_or_namesake<'a>(
    kind: &'static str,
    index: usize,
    saved: &[&str],
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let name = *saved.get(index).ok_or_else(damaged)?;
    if names.clone().nth(index) == Some(name) { Ok(index) } else { find(kind, name, names) }
}

fn read_list<T: Pod>(bytes: &mut &[u8], count: usize) -> Result<Vec<T>> {
    bytes.split_off(..count * size_of::<T>()).map(bytemuck::pod_collect_to_vec).ok_or_else(damaged)
}

fn read_names<'a>(bytes: &mut &'a [u8]) -> Option<Vec<&'a str>> {
    fn length(bytes: &mut &[u8]) -> Option<usize> {
        Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize)
    }
    (0..length(bytes)?)
        .map(|_| {
            length(bytes).and_then(|length| std::str::from_utf8(bytes.split_off(..length)?).ok())
        })
        .collect()
}
