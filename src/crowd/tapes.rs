//! Compiles a crowd's program into the tapes that its jobs run.

use super::events::Catalogue;
use super::kind::{Kind, Kinds};
use super::{CrowdBuilder, RootMotion};
use crate::operation::{Declarations, Entry, Pass, Playing, mark};
use crate::output::Recipe;
use crate::pose::{Family, Joint, Model, Pose, World};
use crate::state::{self, Advance, Finish, POSITION, ROTATION};
use crate::{Body, Result};
use std::collections::HashMap;
use throng_formats::Local;
use throng_kernels::io::{self, RowWriter};
use throng_kernels::{Level, Quat, Scalar, SharedConstants, Tape, Vector};

/// The outputs of the advance tape.
const EVENT_REPORTS: usize = 0;
const MOTION: usize = 1;

/// A clip that turns by less than this, about half a degree, goes straight but for a capture's noise.
const STRAIGHT_RADIANS: f32 = 0.01;

/// The reading tape writes a translation, a rotation and a scale for each bone.
pub(super) const QUADS_PER_TRANSFORM: usize = 3;
/// It writes all bones in local space, then in model space, and then in world space.
pub(super) const SPACES: usize = 3;
pub(super) const MODEL_SPACE: usize = 1;
pub(super) const WORLD_SPACE: usize = 2;

pub(super) struct Tapes {
    pub level: Level,
    /// It puts off those who are in a transition, a fade or a one-shot, for the next tape to take.
    pub advance: Tape,
    pub advance_deferred: Tape,
    /// It writes the future that each character wants, if the program has a motion search.
    pub future: Option<Tape>,
    /// It marks characters by the work that their poses need.
    pub sort: Tape,
    /// Without ranges and with them: for each family of bodies, if the program matches contacts.
    pub publish: [Vec<Tape>; 2],
    pub pelvis: Option<Tape>,
    /// For each kind of character.
    pub finish: Vec<Tape>,
    /// It writes the outputs that are written in every frame.
    pub placements: Tape,
    /// For each family, the whole pose of any character, for the host to read.
    pub reading: Vec<Tape>,
    pub kinds: Kinds,
    pub bodies: Vec<BodyPlace>,
    pub row_bytes: Vec<usize>,
    pub events: Catalogue,
    /// How many blends each character reports for events.
    pub blends: usize,
    /// The most bytes that any tape leaves for a job to read back, for each character.
    pub report_bytes: usize,
}

/// Which tapes a body runs on.
#[derive(Clone, Copy)]
pub(super) struct BodyPlace {
    pub family: u16,
    /// Its place in that family.
    pub variant: u16,
}

impl Tapes {
    pub fn new(settings: &CrowdBuilder) -> Result<Self> {
        let parts = &*settings.program.0;
        let row_bytes = settings
            .outputs
            .iter()
            .map(|layout| layout.row_bytes(&settings.bodies))
            .collect::<Result<Vec<_>>>()?;
        let (events, mut blends) = (Catalogue::new(parts, settings.footfall_events), 0);
        let own = Family::own(&parts.declared.skeleton);
        let mut step = || {
            let root_motion = settings.root_motion != RootMotion::Ignore;
            let pass = Pass::Advance { root_motion, lag: settings.advance_interval.is_some() };
            let entry = parts.record(pass, &own, None)?;
            if root_motion && settings.advance_interval.is_some() {
                io::mark(mark::RESTLESS, blends_a_turn(&entry, &parts.declared));
            }
            blends = events.record(&entry, EVENT_REPORTS);
            record_motion(entry.pose.motion, settings.root_motion, parts.placed_mover().is_some());
            Ok::<_, crate::Error>(())
        };
        let (advance, advance_deferred) =
            (Tape::try_record_deferring(&mut step)?, Tape::try_record(step)?);

        let (bodies, members) = families(settings);
        let prepare = |members: &Vec<Body>| {
            let recipes = settings.outputs.iter().map(|layout| Recipe::new(layout, members));
            Ok((Family::new(members), recipes.collect::<Result<Vec<_>>>()?))
        };
        let families = members.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        let (kinds, shared) =
            (Kinds::new(settings, families.len()), &mut SharedConstants::default());
        let write = |pose: &Pose, recipes: &[Recipe], every_frame: bool| {
            let outputs = (0..recipes.len())
                .filter(|&index| settings.outputs[index].every_frame == every_frame);
            let row = |index: usize| RowWriter::new(index, row_bytes[index]);
            outputs
                .into_iter()
                .try_for_each(|index| recipes[index].record(pose, &state::world(), row(index)))
        };
        let finish = (0..kinds.count()).map(|index| kinds.kind(parts, index)).map(|kind| {
            let (family, recipes) = &families[kind.family];
            Tape::try_record_sharing(shared, || {
                write(&final_pose(settings, family, kind)?, recipes, false)
            })
        });
        let finish = finish.map(|tape| tape.map(Tape::bundled)).collect::<Result<_>>()?;
        let (matching, mut publish, mut reading) =
            (parts.matching.as_deref(), [Vec::new(), Vec::new()], Vec::new());
        for (family, _) in &families {
            let pose = |pass| parts.record(pass, family, None).map(|entry| entry.pose);
            for (tapes, ranges) in
                publish.iter_mut().zip([false, true]).filter(|_| matching.is_some())
            {
                let describe = || pose(Pass::Publish { ranges }).map(drop);
                tapes.push(Tape::try_record_sharing(shared, describe)?.bundled());
            }
            let whole = || pose(Pass::Read).map(|pose| record_reading(&pose));
            reading.push(Tape::try_record_sharing(shared, whole)?);
        }
        let tapes = Self {
            level: settings.simd.level()?,
            advance: advance.bundled(),
            advance_deferred: advance_deferred.bundled(),
            future: parts.search().map(|search| Tape::record(|| search.record_future()).bundled()),
            sort: Tape::try_record(|| parts.record(Pass::Sort, &own, None).map(drop))?.bundled(),
            publish,
            pelvis: matching
                .map(|matching| Tape::record(|| matching.record_pelvis_phase()).bundled()),
            finish,
            placements: Tape::try_record(|| write(&own.rest_pose(), &families[0].1, true))?,
            reading,
            kinds,
            bodies,
            row_bytes,
            events,
            blends,
            report_bytes: matching
                .map_or(0, |matching| matching.published_bytes(true))
                .max(16 * blends),
        };
        let layout = &parts.declared.state;
        layout.check_saves(Advance, &tapes.advance_deferred);
        tapes.posing().for_each(|tape| layout.check_saves(Finish, tape));
        Ok(tapes)
    }

    pub fn all(&self) -> impl Iterator<Item = &Tape> {
        [&self.advance, &self.advance_deferred].into_iter().chain(&self.future).chain(self.posing())
    }

    /// The tapes of Finish, and of the stages that prepare matching for it.
    fn posing(&self) -> impl Iterator<Item = &Tape> {
        let lists = self.publish.iter().chain([&self.finish, &self.reading]).flatten();
        lists.chain(&self.pelvis).chain([&self.sort, &self.placements])
    }
}

/// Bodies share tapes if every output has the same entries for them.
fn families(settings: &CrowdBuilder) -> (Vec<BodyPlace>, Vec<Vec<Body>>) {
    let (mut known, mut members) = (HashMap::new(), Vec::<Vec<Body>>::new());
    let mut places = Vec::new();
    for body in &settings.bodies {
        let entries =
            Vec::from_iter(settings.outputs.iter().map(|layout| layout.entry_bones(body)));
        let family = *known.entry(entries).or_insert_with(|| {
            members.push(Vec::new());
            members.len() - 1
        });
        places.push(BodyPlace { family: family as u16, variant: members[family].len() as u16 });
        members[family].push(body.clone());
    }
    (places, members)
}

/// Positive where a clip that turns is blended with another. Root motion is blended a step at a time,
/// so a long step would then end elsewhere than many short ones.
fn blends_a_turn(entry: &Entry, declared: &Declarations) -> Scalar {
    let (mut count, mut turn) = (Scalar::from(0.0), Scalar::from(0.0));
    for Playing { set, playhead, .. } in &entry.clips {
        count = count + playhead.weight.greater(0.0);
        turn = turn.at_least(declared.sets[*set].root_turn(playhead));
    }
    (count - 1.0).if_positive(turn - STRAIGHT_RADIANS, 0.0.into())
}

fn record_motion(motion: Vector, use_it: RootMotion, host_moves: bool) {
    if use_it == RootMotion::Ignore {
        return;
    }
    let (world, [x, z, yaw]) = (state::world(), motion.split());
    let growth = state::growth();
    let [x, z, yaw] = [x * growth, z * growth, yaw].map(|part| part.finite_or_zero());
    let mut row = RowWriter::new(MOTION, 16);
    row.push(Vector::join([x, z, yaw]).extend(0.0));
    row.finish();
    if use_it == RootMotion::Apply && !host_moves {
        let position = World { size: 1.0.into(), ..world }.point(Vector::level(x, z));
        POSITION.save(position);
        // Normalising may change the last bits, so a character that does not turn is left alone.
        let turned = (world.rotation * Quat::yaw(yaw)).unit_or(Quat::identity());
        ROTATION.save(yaw.abs().if_positive(turned, world.rotation));
    }
}

fn final_pose(settings: &CrowdBuilder, bodies: &Family, kind: Kind) -> Result<Pose> {
    let pass = Pass::Finish { matched: kind.matched };
    let mut pose = settings.program.0.record(pass, bodies, Some(kind.constants))?.pose;
    let weights =
        settings.details[kind.detail].iter().flat_map(|kept| kept.weights().iter().enumerate());
    let dropped = weights.filter(|(_, weight)| **weight <= 0.0);
    dropped.for_each(|(bone, _)| pose.joints[bone] = bodies.rest(bone));
    Ok(pose)
}

fn record_reading(pose: &Pose) {
    let bones = pose.joints.len();
    let mut row = RowWriter::new(0, 16 * QUADS_PER_TRANSFORM * SPACES * bones);
    let world = state::world();
    let sized = Joint { scale: Vector::join([world.size; 3]), ..Local::IDENTITY.into() };
    let model = Model::under(sized, pose);
    let placement =
        Joint { translation: world.position, rotation: world.rotation, ..Local::IDENTITY.into() };
    let in_model = (0..bones).map(|bone| model.joint(bone));
    let in_world = in_model.clone().map(|joint| placement.then(&joint));
    for joint in pose.joints.iter().copied().chain(in_model).chain(in_world) {
        [joint.translation.extend(0.0), joint.rotation, joint.scale.extend(0.0)]
            .into_iter()
            .for_each(|quad| row.push(quad));
    }
    row.finish();
}
