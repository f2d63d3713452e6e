//! What is known about an output before its first frame.

use std::ops::Range;
use throng_asset::math::Vec3;
use throng_asset::mesh::FittedMesh;
use throng_formats::Rig;
use throng_viewer::{Page, Panel};

/// What some people look like.
#[derive(Clone, Debug)]
pub(crate) struct Look {
    /// With the bone lengths of one body.
    pub rig: Rig,
    /// Without one, they are mannequins.
    pub mesh: Option<FittedMesh>,
    /// The bones that a page marks as matched to a partner's.
    pub marked: Vec<usize>,
}

/// Everything about an output that is known before its first frame.
#[derive(Clone, Debug)]
pub(crate) struct RecordingSetup {
    /// The looks that people may have.
    pub looks: Vec<Look>,
    /// Frames a second. Frame `n` is at `n / rate` seconds.
    pub rate: f64,
    /// The frames that anyone is in.
    pub frames: Range<i64>,
    /// How many tracks there will be of each look, and how many frames they will have in all.
    pub census: Vec<Count>,
    /// A place near everyone, which formats of single precision measure from.
    pub origin: Vec3,
    /// The title and colours of a page. It has no scene.
    pub page: Page,
    /// The views of a page, without actors. Their clocks are set when it is written.
    pub panels: Vec<Panel>,
    /// The rows and columns of a table.
    pub table: Table,
    /// The flags that make the output smaller, for the message that refuses a large one.
    pub thinning: &'static str,
}

impl RecordingSetup {
    /// The bones that a table has of one look.
    pub fn bones(&self, look: usize) -> Vec<usize> {
        let all = || (0..self.looks[look].rig.skeleton.bones.len()).collect();
        self.table.bones.get(look).map_or_else(all, Vec::clone)
    }
}

/// How much there is to write of one look.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Count {
    /// Tracks.
    pub people: u64,
    /// Frames, over all those tracks.
    pub frames: u64,
}

/// Which way a table's x, y and z point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Axes {
    /// Y is up, and a heading goes from +Z towards +X.
    #[default]
    YUp,
    /// As in trajectory files: Z is up, and a heading goes from +X towards +Y.
    ZUp,
}

/// A column after `time,id,bone,x,y,z`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExtraColumn {
    /// The time in frames of this rate.
    Frame(f64),
    /// Radians.
    Heading,
    /// Two columns of 1 or 0, for the left and the right foot.
    Contacts,
}

/// The rows and columns of a table.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// For each look, the bones to write, from [`choose_bones`](super::choose_bones). Without any
    /// lists, all bones are.
    pub bones: Vec<Vec<usize>>,
    /// The axes of positions and headings.
    pub axes: Axes,
    /// Further columns.
    pub columns: Vec<ExtraColumn>,
}
