//! Writes animated people as a viewer page, a GLB file or a CSV table, by the output's extension.
//!
//! Each person's frames go into a track of their own, so that many can be animated together.
//! The output holds people one after the other, in the order that their tracks are handed in, and
//! whatever does not fit a small buffer waits on disk.

mod glb;
mod page;
mod person;
mod setup;
mod spill;
mod streamed;
mod table;

pub(crate) use person::{Id, Moment, Person};
pub use setup::{Axes, Column, Table};
pub(crate) use setup::{Count, Recording};
pub use table::choose_bones;

use spill::Spill;
use std::io::{self, Write};
use std::path::Path;
use throng_asset::output::write_atomically;
use throng_asset::{Error, Report, Result};

/// What an output file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The viewer.
    Page,
    /// Skinned mannequins as binary glTF.
    Glb,
    /// A CSV row for each bone in each frame.
    Table,
}

impl Format {
    /// The format that a path's extension stands for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => Ok(Self::Page),
            "glb" => Ok(Self::Glb),
            "csv" => Ok(Self::Table),
            _ => Err(Error::new("its extension names no format", "end it in .html, .glb or .csv")
                .in_file(path)),
        }
    }
}

/// One person's frames, on their way into the output.
pub(crate) struct Track<'a> {
    panel: usize,
    encoder: Encoder<'a>,
}

enum Encoder<'a> {
    Page(page::Motion),
    Glb(glb::Keys<'a>),
    Table(table::Rows<'a>),
}

impl Track<'_> {
    /// Adds a frame.
    pub fn push(&mut self, moment: Moment) -> io::Result<()> {
        match &mut self.encoder {
            Encoder::Page(motion) => {
                motion.push(moment);
                Ok(())
            }
            Encoder::Glb(keys) => keys.push(moment),
            Encoder::Table(rows) => rows.push(moment),
        }
    }
}

/// An output that is being written.
pub(crate) struct Recorder<'a> {
    recording: &'a Recording,
    spill: &'a Spill,
    out: &'a mut dyn Write,
    writer: Writer,
}

enum Writer {
    Page(page::Writer),
    Glb(Box<glb::Writer>),
    Table,
}

impl<'a> Recorder<'a> {
    /// Starts a person's track.
    pub fn track(&self, person: &Person) -> Track<'a> {
        let (recording, queue) = (self.recording, self.spill.queue());
        let encoder = match &self.writer {
            Writer::Page(writer) => Encoder::Page(writer.motion(person)),
            Writer::Glb(_) => Encoder::Glb(glb::Keys::new(recording, person, queue)),
            Writer::Table => Encoder::Table(table::Rows::new(recording, person, queue)),
        };
        Track { panel: person.panel, encoder }
    }

    /// Writes finished tracks, which must be all that have been started.
    pub fn append(&mut self, tracks: impl IntoIterator<Item = Track<'a>>) -> io::Result<()> {
        for Track { panel, encoder } in tracks {
            match (encoder, &mut self.writer) {
                (Encoder::Page(motion), Writer::Page(writer)) => {
                    writer.append(self.out, panel, &motion)?;
                }
                (Encoder::Glb(keys), Writer::Glb(writer)) => writer.append(keys)?,
                (Encoder::Table(rows), Writer::Table) => rows.write_to(self.out)?,
                _ => unreachable!("a track has its recorder's format"),
            }
        }
        self.spill.clear();
        Ok(())
    }
}

impl Recording {
    /// Writes the tracks that `fill` makes, whole or not at all. An output that would be too large
    /// for its format is refused before `fill` is called.
    pub fn write(
        &self,
        path: &Path,
        report: &dyn Report,
        fill: impl FnOnce(&mut Recorder) -> io::Result<()>,
    ) -> Result<()> {
        let format = Format::of(path)?;
        self.check_size(format).map_err(|error| error.in_file(path))?;
        // The system's temporary folder may be memory.
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        write_atomically(path, |out| {
            let writer = match format {
                Format::Page => Writer::Page(page::Writer::new(self)?),
                Format::Glb => Writer::Glb(Box::new(glb::Writer::new(self, folder, report))),
                Format::Table => self.table.write_header(out).map(|()| Writer::Table)?,
            };
            let spill = Spill::new(folder);
            let mut recorder = Recorder { recording: self, spill: &spill, out, writer };
            fill(&mut recorder)?;
            match recorder.writer {
                Writer::Page(writer) => writer.finish(recorder.out),
                Writer::Glb(writer) => writer.finish(recorder.out),
                Writer::Table => Ok(()),
            }
        })
    }

    fn check_size(&self, format: Format) -> Result<()> {
        let (what, limit, estimate, other): (_, _, fn(&Self, usize) -> f64, _) = match format {
            Format::Page => ("a page", page::MAX_BYTES, page::estimate, "write .csv"),
            Format::Glb => ("a GLB file", glb::MAX_BYTES, glb::estimate, "write .csv"),
            Format::Table => ("a table", table::MAX_BYTES, table::estimate, "pass --bones"),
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
