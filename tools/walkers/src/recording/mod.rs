//! Writes animated people as a viewer page, a GLB file or a CSV table, by the output's extension; or
//! keeps a table's numbers in memory.
//!
//! Each person's frames go into a track of their own, so that many can be animated together.
//! The output holds people one after the other, in the order that their tracks are handed in, and
//! whatever does not fit a small buffer waits on disk.

mod arrays;
mod cells;
mod glb;
mod glb_meshes;
mod page;
mod person;
mod setup;
mod spill;
mod streamed;
mod table;

pub use arrays::PoseArrays;
pub(crate) use cells::Soles;
pub use cells::{bone_labels, choose_bones};
pub use person::PersonId;
pub(crate) use person::{Moment, NewTake, Person};
pub use setup::{Axes, ExtraColumn, Table};
pub(crate) use setup::{Count, Look, RecordingSetup};

use spill::Spill;
use std::io::{self, Write};
use std::path::Path;
use throng_asset::output::{folder_of, write_atomically};
use throng_asset::{Error, Report, Result};

/// What an output file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// The viewer.
    Page,
    /// Skinned mannequins or meshes as binary glTF.
    Glb,
    /// A CSV row for each bone in each frame.
    Table,
}

impl OutputFormat {
    /// The format that a path's extension stands for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => Ok(Self::Page),
            "glb" => Ok(Self::Glb),
            "csv" => Ok(Self::Table),
            "mp4" | "webm" | "mov" | "avi" | "mkv" | "gif" => {
                let remedy = "end it in .html, open that, choose a view and press \"Save video…\"";
                Err(Error::new("a video is made by the page", remedy).in_file(path))
            }
            _ => Err(Error::new("its extension names no format", "end it in .html, .glb or .csv")
                .in_file(path)),
        }
    }
}

/// One person's frames, on their way into the output.
pub(crate) struct PersonTrack<'a> {
    panel: usize,
    encoder: TrackEncoder<'a>,
}

enum TrackEncoder<'a> {
    Page(page::PageTrack),
    Glb(glb::GlbTrack<'a>),
    Table(table::TableTrack<'a>),
    Arrays(arrays::ArrayTrack<'a>),
}

impl PersonTrack<'_> {
    /// Adds a frame.
    pub fn push(&mut self, moment: Moment) -> io::Result<()> {
        match &mut self.encoder {
            TrackEncoder::Page(track) => {
                track.push(moment);
                Ok(())
            }
            TrackEncoder::Glb(track) => track.push(moment),
            TrackEncoder::Table(track) => track.push(moment),
            TrackEncoder::Arrays(track) => {
                track.push(moment);
                Ok(())
            }
        }
    }
}

/// An output that is being written.
pub(crate) struct Recorder<'a> {
    setup: &'a RecordingSetup,
    spill: &'a Spill,
    out: &'a mut dyn Write,
    writer: FormatWriter<'a>,
}

enum FormatWriter<'a> {
    Page(page::PageWriter),
    Glb(Box<glb::GlbWriter>),
    Table,
    Arrays(&'a mut PoseArrays),
}

impl<'a> Recorder<'a> {
    /// Starts a person's track.
    pub fn track(&self, person: &Person) -> PersonTrack<'a> {
        let setup = self.setup;
        let queue = self.spill.queue();
        let encoder = match &self.writer {
            FormatWriter::Page(writer) => TrackEncoder::Page(writer.track(person)),
            FormatWriter::Glb(_) => TrackEncoder::Glb(glb::GlbTrack::new(setup, person, queue)),
            FormatWriter::Arrays(_) => TrackEncoder::Arrays(arrays::ArrayTrack::new(setup, person)),
            FormatWriter::Table => {
                TrackEncoder::Table(table::TableTrack::new(setup, person, queue))
            }
        };
        PersonTrack { panel: person.panel, encoder }
    }

    /// Writes finished tracks, which must be all that have been started.
    pub fn append(&mut self, tracks: impl IntoIterator<Item = PersonTrack<'a>>) -> io::Result<()> {
        for PersonTrack { panel, encoder } in tracks {
            match (encoder, &mut self.writer) {
                (TrackEncoder::Page(track), FormatWriter::Page(writer)) => {
                    writer.append(self.out, panel, &track)?;
                }
                (TrackEncoder::Glb(track), FormatWriter::Glb(writer)) => writer.append(track)?,
                (TrackEncoder::Table(track), FormatWriter::Table) => track.write_to(self.out)?,
                (TrackEncoder::Arrays(track), FormatWriter::Arrays(all)) => all.append(track),
                _ => unreachable!("a track has its recorder's format"),
            }
        }
        self.spill.clear();
        Ok(())
    }
}

impl RecordingSetup {
    /// Writes the tracks that `fill` makes, whole or not at all. An output that would be too large
    /// for its format is refused before `fill` is called.
    pub fn write(
        &self,
        path: &Path,
        report: &dyn Report,
        fill: impl FnOnce(&mut Recorder) -> io::Result<()>,
    ) -> Result<()> {
        let format = OutputFormat::of(path)?;
        self.check_size(format).map_err(|error| error.in_file(path))?;
        if format == OutputFormat::Glb {
            glb::check_span(self).map_err(|error| error.in_file(path))?;
        }
        // The system's temporary folder may be memory.
        let folder = folder_of(path);
        write_atomically(path, |out| {
            let writer = match format {
                OutputFormat::Page => FormatWriter::Page(page::PageWriter::new(self)?),
                OutputFormat::Glb => {
                    FormatWriter::Glb(Box::new(glb::GlbWriter::new(self, folder, report)))
                }
                OutputFormat::Table => writeln!(out, "{}", self.table.header().join(","))
                    .map(|()| FormatWriter::Table)?,
            };
            let spill = Spill::new(folder);
            let mut recorder = Recorder { setup: self, spill: &spill, out, writer };
            fill(&mut recorder)?;
            match recorder.writer {
                FormatWriter::Page(writer) => writer.finish(recorder.out),
                FormatWriter::Glb(writer) => writer.finish(recorder.out),
                FormatWriter::Table | FormatWriter::Arrays(_) => Ok(()),
            }
        })
    }

    /// Keeps the tracks that `fill` makes, as the numbers of a table.
    pub fn collect(
        &self,
        fill: impl FnOnce(&mut Recorder) -> io::Result<()>,
    ) -> Result<PoseArrays> {
        let mut arrays = PoseArrays::for_all(self)?;
        // Nothing is queued or written, so neither the folder nor the output is ever used.
        let (spill, out) = (&Spill::new(Path::new(".")), &mut io::sink());
        fill(&mut Recorder { setup: self, spill, out, writer: FormatWriter::Arrays(&mut arrays) })
            .map_err(|cause| cause.downcast().unwrap_or_else(|cause| Error::new(cause, "")))?;
        Ok(arrays)
    }

    fn check_size(&self, format: OutputFormat) -> Result<()> {
        let (what, limit, estimate, other): (_, _, fn(&Self, usize) -> f64, _) = match format {
            OutputFormat::Page => ("a page", page::MAX_BYTES, page::estimate, "write .csv"),
            OutputFormat::Glb => ("a GLB file", glb::MAX_BYTES, glb::estimate, "write .csv"),
            OutputFormat::Table => ("a table", table::MAX_BYTES, table::estimate, "pass --bones"),
        };
        let bytes: f64 = (0..self.looks.len()).map(|look| estimate(self, look)).sum();
        if bytes <= limit {
            return Ok(());
        }
        let [bytes, limit] = [bytes, limit].map(in_words);
        Err(Error::new(
            format!("it would be too large: about {bytes}, where {what} can take {limit}"),
            format!("thin it with {}, or {other}", self.thinning),
        ))
    }
}

fn in_words(bytes: f64) -> String {
    match bytes {
        ..1e9 => format!("{:.0} MB", bytes / 1e6),
        ..1e12 => format!("{:.1} GB", bytes / 1e9),
        _ => format!("{:.1} TB", bytes / 1e12),
    }
}
