//! One-shots: clips that play once over the pose so far, and fade in and out by themselves.
//!
//! A character has a current shot, and one that is fading out because the current one replaced it.
//! A further shot waits while that one is hurried out.

use super::fader::{AT_ONCE, Fader, HURRY_SECONDS};
use super::masks::MaskChoices;
use super::{Clock, Declarations, Entry, Evaluation, Playing, mark};
use crate::pose::{Playhead, Pose};
use crate::state::{self, Advance, ClipReference, Field, fields};
use crate::{Clip, ClipSet, Error, Mask, Result};
use std::mem::offset_of;
use throng_kernels::{Quad, Scalar, io, rarely};

/// How many slots for one-shots a program may have. Each needs a mark of its own.
pub(crate) const MAX_ONE_SHOT_SLOTS: usize = 4;
const _: () = assert!(mark::DONE + MAX_ONE_SHOT_SLOTS <= throng_kernels::MARKS);

/// A clip to play once, for [`crate::Crowd::play_one_shot`]. Unless changed, it covers the whole
/// body, plays at speed 1, and fades in and out over 0.2 s.
#[derive(Clone, Copy, Debug)]
pub struct OneShot<'a> {
    clip: &'a Clip,
    fade_seconds: [f32; 2],
    speed: f32,
    time: f32,
    mask: Option<&'a Mask>,
}

impl<'a> OneShot<'a> {
    /// It plays to its end once, even if it was baked as a loop.
    pub fn new(clip: &'a Clip) -> Self {
        Self { clip, fade_seconds: [0.2; 2], speed: 1.0, time: 0.0, mask: None }
    }

    /// The seconds in which it fades in from its start, and out towards its end. 0 is a cut.
    pub fn fades(self, fade_in: f32, fade_out: f32) -> Self {
        Self { fade_seconds: [fade_in, fade_out], ..self }
    }

    /// Seconds of the clip for each second of the crowd. It must be positive.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Starts it this many seconds into the clip. Earlier events are not fired.
    pub fn time(self, seconds: f32) -> Self {
        Self { time: seconds, ..self }
    }

    /// Plays it through one of the masks that the slot was declared with. Root motion and stance
    /// then stay those of the pose below.
    pub fn mask(self, mask: &'a Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }
}

fields! {
    struct Shot / ShotInLanes {
        /// An index into the slot's clip set, or −1.
        clip: f32,
        time: f32,
        duration: f32,
        speed: f32,
        /// Of its fade in, from 0 to 1. That of a replaced shot falls again.
        progress: f32,
        /// Progress in a second.
        rate: f32,
        /// That of its fade towards its end.
        closing_rate: f32,
        mask: f32,
    }

    /// All that is read of a character who plays no shot.
    struct ShotStatus / ShotStatusInLanes {
        /// 1 while a shot, or the request to stop, waits to start.
        requested: f32,
        /// Positive while a shot has weight or may get it.
        playing: f32,
    }
}

impl Shot {
    const NONE: Self = Self {
        clip: -1.0,
        time: 0.0,
        duration: 0.0,
        speed: 1.0,
        progress: 0.0,
        rate: 0.0,
        closing_rate: AT_ONCE,
        mask: 0.0,
    };
}

impl ShotInLanes {
    /// 1 or 0.
    fn is_live(&self) -> Scalar {
        self.clip.greater(-0.5)
    }

    /// How far it is faded in, before the curve of the fade.
    fn level(&self) -> Scalar {
        let closing = (self.duration - self.time) / self.speed * self.closing_rate;
        self.is_live().if_positive(self.progress.at_most(closing), 0.0.into())
    }

    /// `on` where the switch is positive, else this.
    fn switched(self, switch: Scalar, on: Self) -> Self {
        state::switched::<Shot>(switch, on, self)
    }

    /// It names no clip where the switch is positive, so that a reload may drop that.
    fn ended(self, switch: Scalar) -> Self {
        Self { clip: switch.if_positive((-1.0).into(), self.clip), ..self }
    }

    /// The shot after this frame's step, with its fade hurried by some progress, and that step.
    fn advanced(self, hurry: Scalar) -> (Self, Playhead) {
        let clock = Clock { looping: 0.0.into(), ..Clock::looping(self.time, self.duration) };
        let (clock, playhead) =
            clock.advance(state::seconds() * self.speed, self.clip, self.is_live());
        // A cut takes effect also in a frame without time.
        let change =
            self.rate.abs().if_less(AT_ONCE, self.rate * state::seconds().abs(), self.rate);
        let progress = (self.progress + change - hurry).clamp(0.0, 1.0);
        (Self { time: clock.time, progress, ..self }, playhead)
    }
}

pub(crate) struct OneShotOperation {
    /// The name of the event that says that a shot is done.
    pub event: String,
    /// Its place among the program's slots for one-shots.
    index: usize,
    clips: ClipSet,
    /// The index of `clips` among the program's sets.
    set: usize,
    masks: MaskChoices,
    status: Field<ShotStatus, Advance>,
    waiting: Field<Shot, Advance>,
    current: Field<Shot, Advance>,
    replaced: Field<Shot, Advance>,
}

impl OneShotOperation {
    pub fn new(
        index: usize,
        clips: &ClipSet,
        masks: &[Mask],
        event: &str,
        declared: &mut Declarations,
    ) -> Result<Self> {
        if index >= MAX_ONE_SHOT_SLOTS {
            return Err(Error::invalid(format!(
                "the program has {MAX_ONE_SHOT_SLOTS} slots for one-shots already; put more clips in one"
            )));
        }
        let (masks, set) = (MaskChoices::new(masks, clips.skeleton())?, declared.clip_set(clips));
        let layout = &mut declared.state;
        layout.meaning.extend([masks.len() as u8]);
        let status = layout.advance(ShotStatus::default());
        let [waiting, current, replaced] = [(); 3].map(|()| {
            let field = layout.advance(Shot::NONE);
            let [clip, time, duration] =
                [offset_of!(Shot, clip), offset_of!(Shot, time), offset_of!(Shot, duration)]
                    .map(|offset| field.number_at(offset));
            layout.clip_references.push(ClipReference { set, clip, clock: Some((time, duration)) });
            field
        });
        let (event, clips) = (event.to_owned(), clips.clone());
        Ok(Self { event, index, clips, set, masks, status, waiting, current, replaced })
    }

    /// Makes a shot wait for the next step, in place of any that is waiting already.
    pub fn request(&self, state: &mut [Quad], shot: OneShot) -> Result<()> {
        let OneShot { clip, fade_seconds: [fade_in, fade_out], speed, time, mask } = shot;
        if !(speed.is_normal() && speed > 0.0) {
            return Err(Error::invalid(format!(
                "a one-shot cannot have speed {speed}; give a positive one"
            )));
        }
        if !(0.0..=clip.duration()).contains(&time) {
            return Err(Error::invalid(format!(
                "a one-shot cannot start at {time} s of clip {:?}; give a time from 0 to {}",
                clip.name(),
                clip.duration()
            )));
        }
        let shot = Shot {
            clip: self.clips.place(clip)? as f32,
            time,
            duration: clip.duration(),
            speed,
            rate: Fader::rate(fade_in),
            closing_rate: Fader::rate(fade_out),
            mask: self.masks.number(mask)?,
            ..Shot::NONE
        };
        self.queue(state, shot);
        Ok(())
    }

    /// Fades the current shot out, as if one without a clip replaced it.
    pub fn stop(&self, state: &mut [Quad], seconds: f32) {
        self.queue(state, Shot { rate: Fader::rate(seconds), ..Shot::NONE });
    }

    fn queue(&self, state: &mut [Quad], shot: Shot) {
        *self.waiting.reset(state) = shot;
        self.status.reset(state).requested = 1.0;
    }

    /// The clip that was requested last, until it is done or stopped.
    pub fn clip(&self, state: &[Quad]) -> Option<&Clip> {
        let latest =
            if self.status.read(state).requested > 0.0 { self.waiting } else { self.current };
        self.clips.numbered(latest.read(state).clip)
    }

    /// Lays the shots on the top pose.
    pub fn record(&self, evaluation: &mut Evaluation) -> Result<()> {
        let mut entry = evaluation.pop()?;
        if evaluation.pass.advances() {
            self.advance(evaluation, &mut entry);
        } else {
            let playing = self.status.load().playing;
            evaluation.notice(playing);
            entry.pose.revise(playing, |pose| self.lay_on(pose, evaluation))?;
        }
        evaluation.push(Entry { source: None, ..entry });
        Ok(())
    }

    fn advance(&self, evaluation: &Evaluation, entry: &mut Entry) {
        let status = self.status.load();
        let busy = status.requested + status.playing;
        let (busy, (playhead, motion)) = rarely(busy, || {
            let before = [self.waiting, self.current, self.replaced].map(|field| field.load());
            let [waiting, current, replaced] = before;
            let is_cut = 1.0 - waiting.rate.less(AT_ONCE);
            let waits = status.requested * current.is_live() * replaced.is_live() * (1.0 - is_cut);
            let starts = status.requested - waits;
            // The old shot goes as the new one comes, so the pose below does not show between them.
            let leaving = ShotInLanes { progress: current.level(), rate: -waiting.rate, ..current };
            let replaced = replaced.switched(starts * current.is_live().at_least(is_cut), leaving);
            let (replaced, left) =
                replaced.advanced(waits * state::seconds().abs() / HURRY_SECONDS);
            let (current, playhead) = current.switched(starts, waiting).advanced(0.0.into());
            let done = current.is_live() * (1.0 - current.time.less(current.duration));
            io::mark(mark::DONE + self.index, done * (1.0 - waits));

            let mut motion = entry.pose.motion;
            if self.clips.additive().is_none() {
                let [old, new] = [replaced, current]
                    .map(|shot| self.masks.unmasked(shot.mask, shot.level().smooth()));
                let [old_step, new_step] = [left, playhead]
                    .map(|own| evaluation.sample(Playing::new(self.set, own)).pose.motion);
                motion = motion.lerp(old_step, share_under(old, new)).lerp(new_step, new);
            }

            let (current, replaced) =
                (current.ended(done), replaced.ended(1.0 - replaced.level().greater(0.0)));
            let after = [waiting.ended(starts), current, replaced];
            for (place, field) in
                [self.waiting, self.current, self.replaced].into_iter().enumerate()
            {
                field.save(before[place].switched(busy, after[place]));
            }
            let later = ShotStatusInLanes {
                requested: waits,
                playing: current.is_live() + replaced.is_live(),
            };
            self.status.save(state::switched::<ShotStatus>(busy, later, status));
            (playhead, motion)
        });
        entry.pose.motion = busy.if_positive(motion, entry.pose.motion);
        let weight = busy.if_positive(playhead.weight, 0.0.into());
        entry.overlays.push(vec![Playing::new(self.set, Playhead { weight, ..playhead })]);
    }

    fn lay_on(&self, mut pose: Pose, evaluation: &Evaluation) -> Result<Pose> {
        let (current, replaced) = (self.current.load(), self.replaced.load());
        let [weight, leaving] = [current, replaced].map(|shot| shot.level().smooth());
        let shares = self.masks.spread(current.mask, weight);
        let lay = |pose: Pose, shot: ShotInLanes, weight: Scalar, shares: &[Scalar]| {
            let top = self.clips.sample(&Playhead::at(shot.clip, shot.time, weight));
            match top.additive {
                Some(_) => pose.apply(&top, weight, shares),
                None => {
                    let top = if pose.fitted { top.fit(evaluation.bodies) } else { top };
                    pose.towards(&top, weight, self.masks.unmasked(shot.mask, weight), shares)
                }
            }
        };
        pose.revise(leaving, |pose| {
            let under = |own: Scalar, above: Scalar| match self.clips.additive() {
                Some(_) => own,
                None => share_under(own, above),
            };
            let own = self.masks.spread(replaced.mask, leaving).into_iter().zip(&shares);
            let own = Vec::from_iter(own.map(|(own, &above)| under(own, above)));
            lay(pose, replaced, under(leaving, weight), &own)
        })?;
        lay(pose, current, weight, &shares)
    }
}

/// The share that leaves a shot with `own` of the whole, once another is laid over it with `above`.
fn share_under(own: Scalar, above: Scalar) -> Scalar {
    (own / (1.0 - above)).clamp(0.0, 1.0)
}
