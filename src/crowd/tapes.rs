//! Compiles a crowd's program into the tapes that its jobs run.

use super::events::Catalogue;
use super::kind::{Kind, Kinds};
use super::{CrowdBuilder, RootMotion};
use crate::operation::Pass;
use crate::pose::{Joint, World};
use crate::state::{self, Advance, Finish, POSITION, ROTATION};
use crate::{Result, output};
use throng_kernels::io::RowWriter;
use throng_kernels::{Level, Quat, Tape, Vector};

/// The outputs of the advance tape.
const EVENT_REPORTS: usize = 0;
const MOTION: usize = 1;

pub(super) struct Tapes {
    pub level: Level,
    pub advance: Tape,
    /// For each body, if the program matches contacts.
    pub publish: Vec<Tape>,
    pub pelvis: Option<Tape>,
    /// For each kind of character.
    pub finish: Vec<Tape>,
    pub kinds: Kinds,
    pub row_bytes: Vec<usize>,
    pub events: Catalogue,
    /// How many blends each character reports for events.
    pub blends: usize,
    /// The most bytes that any tape leaves for a job to read back, for each character.
    pub report_bytes: usize,
}

impl Tapes {
    pub fn new(settings: &CrowdBuilder) -> Result<Self> {
        let (parts, bodies) = (&*settings.program.0, &settings.bodies);
        let row_bytes = settings
            .outputs
            .iter()
            .map(|layout| layout.row_bytes(bodies))
            .collect::<Result<Vec<_>>>()?;
        let (events, mut blends) = (Catalogue::new(&parts.declared), 0);
        let advance = Tape::try_record(|| {
            let root_motion = settings.root_motion != RootMotion::Ignore;
            let entry = parts.record(Pass::Advance { root_motion }, &bodies[0], None)?;
            blends =
                events.record([&entry.clips].into_iter().chain(&entry.overlays), EVENT_REPORTS);
            record_motion(entry.pose.motion, settings.root_motion, parts.locomotion.is_some());
            Ok::<_, crate::Error>(())
        })?;

        let matching = parts.matching.as_deref();
        let publish = |body| Tape::try_record(|| parts.record(Pass::Publish, body, None).map(drop));
        let kinds = Kinds::new(settings);
        let finish = (0..kinds.count())
            .map(|index| {
                Tape::try_record(|| record_finish(settings, kinds.kind(parts, index), &row_bytes))
            })
            .collect::<Result<_>>()?;
        let tapes = Self {
            level: settings.simd.level()?,
            advance,
            publish: bodies
                .iter()
                .filter(|_| matching.is_some())
                .map(publish)
                .collect::<Result<_>>()?,
            pelvis: matching.map(|matching| Tape::record(|| matching.record_pelvis_phase())),
            finish,
            kinds,
            row_bytes,
            events,
            blends,
            report_bytes: matching
                .map_or(0, |matching| matching.published_bytes())
                .max(16 * blends),
        };
        let layout = &parts.declared.state;
        layout.check_saves(Advance, &tapes.advance);
        tapes.posing().for_each(|tape| layout.check_saves(Finish, tape));
        Ok(tapes)
    }

    pub fn all(&self) -> impl Iterator<Item = &Tape> {
        [&self.advance].into_iter().chain(self.posing())
    }

    /// The tapes of Finish, and of the stages that prepare matching for it.
    fn posing(&self) -> impl Iterator<Item = &Tape> {
        self.publish.iter().chain(&self.pelvis).chain(&self.finish)
    }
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
        let position = World { size: 1.0.into(), ..world }.point(Vector::join([x, 0.0.into(), z]));
        POSITION.save(position);
        // Normalising may change the last bits, so a character that does not turn is left alone.
        let turned = (world.rotation * Quat::yaw(yaw)).unit_or(Quat::identity());
        ROTATION.save(yaw.abs().if_positive(turned, world.rotation));
    }
}

fn record_finish(settings: &CrowdBuilder, kind: Kind, row_bytes: &[usize]) -> Result<()> {
    let body = &settings.bodies[kind.body];
    let kept = &settings.details[kind.detail];
    let pass = Pass::Finish { matched: kind.matched };
    let mut pose = settings.program.0.record(pass, body, Some(kind.constants))?.pose;
    let dropped = kept
        .iter()
        .flat_map(|kept| kept.weights().iter().enumerate())
        .filter(|(_, weight)| **weight <= 0.0);
    dropped.for_each(|(bone, _)| pose.joints[bone] = Joint::from(body.rest()[bone]));
    let mut outputs = settings.outputs.iter().zip(row_bytes).enumerate();
    outputs.try_for_each(|(index, (layout, &bytes))| {
        output::record(layout, &pose, body, &state::world(), RowWriter::new(index, bytes))
    })
}
