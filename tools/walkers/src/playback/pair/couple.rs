//! Both performers in the runtime, each a crowd of one.

use super::matches::ResolvedMatch;
use super::performer::{Performer, Version};
use crate::playback::runtime::{matrices, world_bones};
use crate::recording::Moment;
use throng::{
    AlignedBuffer, Buffer, Character, ClipSet, Contact, Crowd, Frame, Matching, Placement, Play,
    Program, Slot,
};
use throng_asset::Result;
use throng_asset::math::Vec3;

struct Dancer {
    crowd: Crowd,
    character: Character,
    slot: Slot,
    bones: AlignedBuffer,
}

impl Dancer {
    fn new(performer: &Performer, version: Version, matching: Option<Matching>) -> Result<Self> {
        let archive = &performer.archives[usize::from(version != Version::Authored)];
        let mut program = Program::builder(&archive.skeleton());
        let slot = program.slot(&ClipSet::new([performer.clip.clone()])?);
        program.sample(slot);
        let mut placement = Placement::ORIGIN;
        if let Some(map) = archive.retarget_maps().next().filter(|_| version != Version::Authored) {
            program.retarget(&map);
            // The map turns the clip to the rig's facing, which this undoes in the world.
            placement = Placement::new([0.0; 3], -performer.source_yaw);
        }
        if let Some(matching) = &matching {
            program.match_contacts(matching);
        }
        let mut crowd = Crowd::builder(&program.build()?, 1).output(world_bones()).build()?;
        let character = crowd.spawn()?;
        crowd.teleport(character, placement)?;
        crowd.play(character, slot, Play::once(&performer.clip).speed(0.0))?;
        Ok(Self { bones: crowd.new_buffer(0)?, crowd, character, slot })
    }

    /// The clip is sought rather than played, so that no rounding adds up over a long one.
    fn frame(&mut self, time: f64, step: f64) -> throng::Result<Frame<'_>> {
        self.crowd.seek(self.character, self.slot, time as f32)?;
        self.crowd.frame(step as f32, [Buffer::new(&mut self.bones)])
    }
}

pub(super) struct Couple([Dancer; 2]);

impl Couple {
    pub fn new(
        [first, second]: &[Performer; 2],
        version: Version,
        matches: &[ResolvedMatch],
    ) -> Result<Self> {
        let matches = if version == Version::Matched { matches } else { &[] };
        let matching = |add: fn(Matching, &ResolvedMatch) -> Matching| {
            (!matches.is_empty()).then(|| matches.iter().fold(Matching::default(), add))
        };
        let limbs =
            matching(|matching, resolved| matching.limb(resolved.limb, Some(&resolved.names[0])));
        let anchors = matching(|matching, resolved| matching.master(&resolved.names[1]));
        let mut first = Dancer::new(first, version, limbs)?;
        let second = Dancer::new(second, version, anchors)?;
        for resolved in matches {
            let partner = second.crowd.partner(second.character)?;
            let contact = Contact::new(&partner, &resolved.names[1]).blend_time(0.0);
            first.crowd.set_contact(first.character, resolved.limb, Some(contact))?;
        }
        Ok(Self([first, second]))
    }

    /// Poses both at a time that is `step` seconds after the last.
    pub fn pose(&mut self, time: f64, step: f64) -> throng::Result<()> {
        let [first, second] = &mut self.0;
        Frame::run_together([first.frame(time, step)?, second.frame(time, step)?]);
        Ok(())
    }

    /// Where a bone of the first (0) or second (1) performer is.
    pub fn place(&self, who: usize, bone: usize) -> Vec3 {
        self.moments(0)[who].position(bone)
    }

    pub fn moments(&self, frame: i64) -> [Moment<'_>; 2] {
        let moment = |bones| Moment {
            frame,
            bones,
            origin: Vec3::zero(),
            heading: 0.0,
            ground: &|_| 0.0,
            new_take: None,
        };
        self.0.each_ref().map(|dancer| moment(matrices(&dancer.bones)))
    }
}
