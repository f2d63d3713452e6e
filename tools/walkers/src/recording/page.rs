//! The viewer as an output.

use super::person::{Moment, Person};
use super::setup::{Look, RecordingSetup};
use std::io::{self, Write};
use throng_viewer::{Actor, Detail, Figure, Page, Panel, estimate_bytes};

/// Browsers hold no string beyond 512 MiB, and are slow to open one of half that.
pub(super) const MAX_BYTES: f64 = (256 << 20) as f64;
/// More people than this are drawn without fingers.
const FEW: u64 = 8;

fn figure(setup: &RecordingSetup, look: usize) -> Figure {
    let people: u64 = setup.census.iter().map(|count| count.people).sum();
    let Look { rig, mesh, marked } = &setup.looks[look];
    Figure::with(
        rig,
        if people > FEW { Detail::Crowd } else { Detail::Full },
        mesh.as_ref(),
        marked,
    )
}

pub(super) fn estimate(setup: &RecordingSetup, look: usize) -> f64 {
    let count = setup.census[look];
    estimate_bytes(&figure(setup, look), count.people, count.frames) as f64
}

/// One person's packed frames.
pub(super) struct PageTrack {
    actor: Actor,
    look: usize,
    first_frame: i64,
}

impl PageTrack {
    pub fn push(&mut self, Moment { frame, bones, origin, new_take, .. }: Moment) {
        let frame = (frame - self.first_frame) as usize;
        self.actor.push_affines(frame, bones, origin);
        new_take.into_iter().for_each(|take| self.actor.jump(frame, &take.clip, &take.manner));
    }
}

pub(super) struct PageWriter {
    figures: Vec<Figure>,
    first_frame: i64,
    /// The text before, between and after the panels' actors.
    pieces: Vec<String>,
    written: usize,
}

impl PageWriter {
    pub fn new(setup: &RecordingSetup) -> io::Result<Self> {
        let frame_rate = setup.rate;
        let first_frame = setup.frames.start;
        let start = first_frame as f64 / frame_rate;
        let panels = setup.panels.iter().map(|panel| Panel { start, frame_rate, ..panel.clone() });
        let mut page = setup.page.clone();
        page.add_scene("", panels.collect());
        let figures = Vec::from_iter((0..setup.looks.len()).map(|look| figure(setup, look)));
        Ok(Self { pieces: page.around_actors(&figures)?, figures, first_frame, written: 0 })
    }

    pub fn track(&self, person: &Person) -> PageTrack {
        let mut actor = Actor::new(&person.id, &self.figures[person.look]);
        (actor.tint, actor.girth) = (Some(person.tint), person.size as f32);
        PageTrack { actor, look: person.look, first_frame: self.first_frame }
    }

    pub fn append(
        &mut self,
        out: &mut dyn Write,
        panel: usize,
        track: &PageTrack,
    ) -> io::Result<()> {
        if self.written > panel {
            out.write_all(b",")?;
        }
        self.write_pieces(out, panel + 1)?;
        Page::write_actor(out, &track.actor, track.look)
    }

    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write_pieces(out, self.pieces.len())
    }

    fn write_pieces(&mut self, out: &mut dyn Write, end: usize) -> io::Result<()> {
        let start = std::mem::replace(&mut self.written, end);
        self.pieces[start..end].iter().try_for_each(|piece| out.write_all(piece.as_bytes()))
    }
}
