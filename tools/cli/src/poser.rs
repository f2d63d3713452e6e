//! Poses one clip at many times, with a character for each time.

use throng::{AlignedBuffer, Archive, Clip, ClipSet, Crowd, Format, Layout, Play, Program, Slot};
use throng_asset::json::Names;
use throng_asset::{Report, Result};

/// Gives every bone in model space. An extracted root track is left out.
pub struct Poser {
    crowd: Crowd,
    buffer: AlignedBuffer,
    bones: usize,
    playing: Option<(Slot, Clip)>,
}

impl Poser {
    /// The most times of one call of [`Self::pose`].
    pub const AT_ONCE: usize = 256;

    /// A poser of the clip of this name, or of the rest pose. An additive clip is put on the rest pose.
    pub fn new(archive: &Archive, clip: Option<&str>, report: &dyn Report) -> Result<Self> {
        let clips = Vec::from_iter(archive.clips());
        let names = Names::new("clip", clips.iter().map(Clip::name));
        let mut program = Program::builder(&archive.skeleton());
        let mut playing = None;
        if let Some(name) = clip {
            let clip = clips[names.find(name, report)?].clone();
            playing = Some((program.slot(&ClipSet::new([clip.clone()])?), clip));
        }
        match &playing {
            Some((slot, clip)) if clip.additive().is_some() => {
                program.rest().sample(*slot).additive(1.0, None)
            }
            Some((slot, _)) => program.sample(*slot),
            None => program.rest(),
        };
        let layout = Layout::bones().format(Format::PositionRotation);
        let crowd = Crowd::builder(&program.build()?, Self::AT_ONCE).output(layout).build()?;
        Ok(Self {
            buffer: crowd.new_buffer(0)?,
            crowd,
            bones: archive.skeleton().bone_count(),
            playing,
        })
    }

    /// The clip's seconds.
    pub fn duration(&self) -> f64 {
        self.playing.as_ref().map_or(0.0, |(_, clip)| clip.duration().into())
    }

    /// The times of the clip's own frames.
    pub fn frame_times(&self) -> Vec<f64> {
        let frames = self.playing.as_ref().map_or(1, |(_, clip)| clip.frame_count());
        (0..frames)
            .map(|frame| self.duration() * frame as f64 / (frames - 1).max(1) as f64)
            .collect()
    }

    /// Times brought within the clip.
    pub fn clamped(&self, times: &[f64]) -> Vec<f64> {
        let clamp =
            |time: &f64| if time.is_finite() { time.clamp(0.0, self.duration()) } else { 0.0 };
        times.iter().map(clamp).collect()
    }

    /// Adds every bone at each of the times to the lists. Rotations are x, y, z, w.
    pub fn pose(
        &mut self,
        times: &[f64],
        positions: &mut Vec<[f32; 3]>,
        rotations: &mut Vec<[f32; 4]>,
    ) -> throng::Result<()> {
        let characters =
            times.iter().map(|_| self.crowd.spawn()).collect::<throng::Result<Vec<_>>>()?;
        if let Some((slot, clip)) = &self.playing {
            for (&character, &time) in characters.iter().zip(times) {
                self.crowd.play(character, *slot, Play::once(clip).time(time as f32))?;
            }
        }
        self.crowd.update(0.0, &mut self.buffer)?;
        for character in characters {
            let pose: &[[f32; 8]] =
                &self.buffer.row(self.crowd.row(character)?).as_chunks().0[..self.bones];
            positions.extend(pose.iter().map(|&[x, y, z, ..]| [x, y, z]));
            rotations.extend(pose.iter().map(|&[.., x, y, z, w]| [x, y, z, w]));
            self.crowd.remove(character)?;
        }
        Ok(())
    }
}
