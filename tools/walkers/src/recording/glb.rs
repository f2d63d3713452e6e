//! Binary glTF as an output: a skinned mannequin or mesh for each person, all in one animation.
//!
//! A person is a node with their bones under it. Its scale is their size while they are there, and
//! zero while they are not, which is how glTF hides things.

use super::glb_meshes::GlbMeshes;
use super::person::{Moment, Person};
use super::setup::RecordingSetup;
use super::spill::Queue;
use super::streamed::{ANIMATION_SAMPLERS, StreamedGlb};
use serde_json::json;
use std::io::{self, Write};
use std::path::Path;
use throng_asset::math::{Mat4, Vec3, from_affine, local_pose};
use throng_asset::{Error, Report, Result};
use throng_files::export::format::{bone_nodes, key_times, on_one_side};
use throng_files::export::surfaces::GltfLists;
use throng_formats::{Local, Skeleton};

/// The format holds 4 GiB, but common readers count its bytes in signed numbers.
pub(super) const MAX_BYTES: f64 = 2e9;
/// Single precision tells milliseconds apart up to about this many seconds.
const LATEST_START: f64 = 10_000.0;
/// The times of keys must be told apart this many times within a frame, or the motion stutters.
const TIMES_PER_FRAME: f64 = 4.0;
/// Keys that differ by less than this share of their size are the same but for rounding.
const ROUNDING: f32 = 2e-4;
/// A queued local is a translation, a rotation and a scale: ten numbers.
const LOCAL_BYTES: usize = 40;

pub(super) fn estimate(setup: &RecordingSetup, look: usize) -> f64 {
    let count = setup.census[look];
    let bones = setup.looks[look].rig.skeleton.bones.len() as f64;
    let mesh = setup.looks[look].mesh.as_ref().map_or(0.0, |fitted| fitted.mesh.bytes() as f64);
    // A person costs some JSON for each bone, and a frame mostly a 16-byte rotation for each.
    mesh + count.people as f64 * (1500.0 + 600.0 * bones)
        + count.frames as f64 * (40.0 + 16.0 * bones)
}

/// Whether single precision holds the times of frames up to this one.
fn is_precise(frame: i64, rate: f64) -> bool {
    let time = (frame as f64 / rate) as f32;
    f64::from(time.next_up() - time) * rate * TIMES_PER_FRAME <= 1.0
}

/// Refuses frames that span so long a time that the last of them would run together.
pub(super) fn check_span(setup: &RecordingSetup) -> Result<()> {
    let frames = setup.frames.end - setup.frames.start;
    if is_precise(frames, setup.rate) {
        return Ok(());
    }
    let [start, end] =
        [setup.frames.start, setup.frames.end - 1].map(|frame| frame as f64 / setup.rate);
    Err(Error::new(
        format!("glTF's single precision cannot tell frames apart from {start:.0} s to {end:.0} s"),
        format!("write a part with {}, or write .csv", setup.thinning),
    ))
}

/// One person's local transforms.
pub(super) struct GlbTrack<'a> {
    setup: &'a RecordingSetup,
    person: Person,
    /// The first and last frame of each stay.
    stays: Vec<[i64; 2]>,
    /// A local for each frame and bone.
    queue: Queue<'a>,
}

impl<'a> GlbTrack<'a> {
    pub fn new(setup: &'a RecordingSetup, person: &Person, queue: Queue<'a>) -> Self {
        Self { setup, person: person.clone(), stays: Vec::new(), queue }
    }

    pub fn push(&mut self, Moment { frame, bones, origin, .. }: Moment) -> io::Result<()> {
        match self.stays.last_mut() {
            Some([_, last]) if *last + 1 == frame => *last = frame,
            _ => self.stays.push([frame; 2]),
        }
        let skeleton = &self.setup.looks[self.person.look].rig.skeleton;
        let into_person = Mat4::from_scale(1.0 / self.person.size)
            * Mat4::from_translation(origin - self.setup.origin);
        self.queue.add(|bytes| {
            for local in local_pose(skeleton, into_person, |bone| from_affine(&bones[bone])) {
                let Local { translation, rotation, scale } = local.into();
                for part in [&translation[..], &rotation, &scale] {
                    bytes.extend_from_slice(bytemuck::cast_slice(part));
                }
            }
        })
    }
}

pub(super) struct GlbWriter {
    document: StreamedGlb,
    title: String,
    origin: Vec3,
    rate: f64,
    /// The frame that is at 0 s in the file.
    zero: i64,
    /// The last frame that anyone is in.
    last: i64,
    meshes: GlbMeshes,
    /// Each person's node.
    people: Vec<usize>,
    /// The nodes of their meshes.
    bodies: Vec<usize>,
}

impl GlbWriter {
    pub fn new(setup: &RecordingSetup, folder: &Path, report: &dyn Report) -> Self {
        let first = setup.frames.start;
        let rate = setup.rate;
        let origin = setup.origin;
        let start = first as f64 / rate;
        let keeps_clock =
            (0.0..=LATEST_START).contains(&start) && is_precise(setup.frames.end, rate);
        let zero = if keeps_clock { 0 } else { first };
        if zero != 0 {
            report.warn(&format!(
                "glTF cannot hold a clock that starts at {start} s, so it starts at 0"
            ));
        }
        if origin != Vec3::zero() {
            let Vec3 { x, y, z } = origin;
            report.note(&format!(
                "the node \"origin\" is at ({x}, {y}, {z}); move it to 0 if people jitter"
            ));
        }
        Self {
            document: StreamedGlb::new(folder),
            title: setup.page.title.clone(),
            origin,
            rate,
            zero,
            last: setup.frames.end - 1,
            meshes: GlbMeshes::default(),
            people: Vec::new(),
            bodies: Vec::new(),
        }
    }

    pub fn append(&mut self, GlbTrack { setup, person, stays, queue }: GlbTrack) -> io::Result<()> {
        let rig = &setup.looks[person.look].rig;
        let name = format!("person {}", person.id);
        let first_bone = self.document.count("nodes");
        let rest = |bone: usize| rig.skeleton.bones[bone].rest;
        let (bones, tops) = bone_nodes(&rig.skeleton, first_bone, rest);
        for bone in &bones {
            self.document.add("nodes", bone)?;
        }
        let node = json!({"name": name, "scale": vec![person.size; 3], "children": tops});
        let node = self.document.add("nodes", &node)?;
        self.people.push(node);
        for shared in self.meshes.of(&mut self.document, &setup.looks[person.look], &person)? {
            let joints =
                Vec::from_iter(shared.bones.iter().map(|&bone| first_bone + bone as usize));
            let skin = json!({"name": name, "joints": joints, "inverseBindMatrices": shared.inverse_binds});
            let skin = self.document.add("skins", &skin)?;
            let body = json!({"name": format!("{name} body"), "mesh": shared.mesh, "skin": skin});
            self.bodies.push(self.document.add("nodes", &body)?);
        }
        self.add_presence(node, &stays, person.size as f32)?;
        self.add_poses(&rig.skeleton, first_bone, &stays, queue)
    }

    /// Animates the bones, whose nodes start at `first_bone`, by the locals that [`GlbTrack`]
    /// queued.
    fn add_poses(
        &mut self,
        skeleton: &Skeleton,
        first_bone: usize,
        stays: &[[i64; 2]],
        queue: Queue,
    ) -> io::Result<()> {
        let mut bytes = Vec::new();
        queue.write_to(&mut bytes)?;
        let frames = stays.iter().flat_map(|&[first, last]| first..=last);
        let timelines = [self.add_times(frames.clone())?, self.add_times(frames.take(1))?];
        let stride = LOCAL_BYTES * skeleton.bones.len();
        for (index, bone) in skeleton.bones.iter().enumerate() {
            let node = first_bone + index;
            let rest = bone.rest;
            let locals = bytes.chunks(stride).map(|frame| &frame[LOCAL_BYTES * index..]);
            self.add_keys(
                node,
                "translation",
                timelines,
                part(locals.clone(), 0),
                rest.translation,
            )?;
            let rotations = on_one_side(part(locals.clone(), 3), rest.rotation);
            self.add_keys(node, "rotation", timelines, rotations, rest.rotation)?;
            self.add_keys(node, "scale", timelines, part(locals, 7), rest.scale)?;
        }
        Ok(())
    }

    fn add_presence(&mut self, node: usize, stays: &[[i64; 2]], size: f32) -> io::Result<()> {
        let mut keys = vec![(self.zero, 0.0)];
        for &[first, last] in stays {
            keys.pop_if(|(frame, _)| *frame == first);
            keys.push((first, size));
            keys.extend((last < self.last).then_some((last + 1, 0.0)));
        }
        let times = self.add_times(keys.iter().map(|&(frame, _)| frame))?;
        let scales = Vec::from_iter(keys.iter().map(|&(_, scale)| [scale; 3]));
        self.add_channel(node, "scale", times, &scales, "STEP")
    }

    fn add_times(&mut self, frames: impl Iterator<Item = i64>) -> io::Result<usize> {
        let times = key_times(frames.map(|frame| (frame - self.zero) as f64 / self.rate));
        self.document.add_times(&times)
    }

    /// Animates a part of a bone by a key for each frame, by one if it is still, or by none if it rests.
    fn add_keys<const WIDTH: usize>(
        &mut self,
        node: usize,
        path: &str,
        [all, first]: [usize; 2],
        keys: Vec<[f32; WIDTH]>,
        rest: [f32; WIDTH],
    ) -> io::Result<()> {
        let size = rest.iter().fold(0.0_f32, |most, number| most.max(number.abs()));
        let stays_at = |value: [f32; WIDTH]| {
            let is_near = |(a, b): (&f32, f32)| (a - b).abs() <= ROUNDING * size + 1e-7;
            keys.iter().all(|key| key.iter().zip(value).all(is_near))
        };
        match (stays_at(rest), stays_at(keys[0])) {
            (true, _) => Ok(()),
            (_, true) => self.add_channel(node, path, first, &keys[..1], "LINEAR"),
            _ => self.add_channel(node, path, all, &keys, "LINEAR"),
        }
    }

    fn add_channel<const WIDTH: usize>(
        &mut self,
        node: usize,
        path: &str,
        times: usize,
        keys: &[[f32; WIDTH]],
        interpolation: &str,
    ) -> io::Result<()> {
        let output = self.document.add_accessor(keys)?;
        let sampler = json!({"input": times, "output": output, "interpolation": interpolation});
        let sampler = self.document.add(ANIMATION_SAMPLERS, &sampler)?;
        let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
        self.document.add("channels", &channel).map(drop)
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        let (people, mut tops) = (self.people, self.bodies);
        let translation: [f64; 3] = self.origin.into();
        let origin = json!({"name": "origin", "translation": translation, "children": people});
        tops.insert(0, self.document.add("nodes", &origin)?);
        let extras = json!({"secondsAtZero": self.zero as f64 / self.rate});
        self.document
            .add("scenes", &json!({"name": self.title, "nodes": tops, "extras": extras}))?;
        self.document.write_to(out, &self.title)
    }
}

/// The numbers of each local from the one at `start` on.
fn part<'a, const WIDTH: usize>(
    locals: impl Iterator<Item = &'a [u8]>,
    start: usize,
) -> Vec<[f32; WIDTH]> {
    locals.map(|local| bytemuck::pod_read_unaligned(&local[4 * start..][..4 * WIDTH])).collect()
}
