//! Makes the pose of a state machine's active states.

use super::fades::ActiveState;
use super::stepping::StateClips;
use super::tables::{MachineOperation, MappedClips};
use crate::cycle::leaves::{compact, pack, unpack};
use crate::operation::{Entry, Evaluation, Pass, Playing, mark};
use crate::pose::{Input, Playhead, Pose};
use crate::{Profile, Result, Weight};
use throng_kernels::{Scalar, Value, io, rarely, when};

impl MachineOperation {
    /// Pushes its pose, which is the rest pose where one of the gates is zero.
    pub fn record(&self, evaluation: &mut Evaluation, gates: &[Weight]) -> Result<()> {
        let open = gates.iter().try_fold(Scalar::from(1.0), |open, &gate| {
            evaluation.weight(gate).map(|weight| open * weight.abs().greater(0.0))
        })?;
        let mut newest = [self.stack.load_newest()];
        let steady = weighted_clips(&self.clips_of(&mut newest, evaluation)?, open);
        let walking = self.walk.as_ref().map(|walk| walk.record(evaluation)).transpose()?;
        let walking = walking.as_ref();
        if !self.rules.is_empty() {
            evaluation.notice(newest[0].progress.less(1.0));
        }
        steady.iter().skip(1).for_each(|(clip, _)| evaluation.notice(clip.weight));
        let entry = match evaluation.pass {
            Pass::Advance { .. } => self.advance(evaluation, walking, &newest[0], &steady, open)?,
            _ if self.profiles.is_empty() => {
                self.blend(evaluation, walking, &self.with_fades(evaluation, steady, open)?)?
            }
            _ => {
                let played = self.clips_of(&mut self.stack.load_all(), evaluation)?;
                self.fade(evaluation, walking, &played, open)?
            }
        };
        evaluation.push(entry);
        Ok(())
    }

    /// Saves the step of a character that stays in its state, which is given with its clips, or
    /// else takes one with transitions and fades. Most blocks skip that.
    fn advance(
        &self,
        evaluation: &mut Evaluation,
        walking: Option<&Entry>,
        stayed: &ActiveState,
        steady: &[(Playhead, Scalar)],
        open: Scalar,
    ) -> Result<Entry> {
        let (mut entry, before) =
            (self.blend(evaluation, walking, steady)?, self.stack.load_newest());
        if self.rules.is_empty() {
            self.stack.save_newest(stayed);
            return Ok(entry);
        }
        if let Pass::Advance { lag: true, .. } = evaluation.pass {
            io::mark(mark::RESTLESS, self.awaits_exit(&before));
        }
        let chosen = self.choose(&before);
        let busy = chosen + before.progress.less(1.0);
        let (busy, outcome) = rarely(busy, || -> Result<_> {
            // This leaves the older states of a character that is not busy as they are.
            let (mut actives, taken) = self.transit(&self.stack.load_all(), chosen);
            let clips = weighted_clips(&self.clips_of(&mut actives, evaluation)?, open);
            self.stack.save_older(&actives[1..]);
            let mixed = self.blend(evaluation, walking, &clips)?;
            Ok((actives[0], taken, Entry { clips: heaviest(&mixed.clips), ..mixed }))
        });
        let (newest, taken, mixed) = outcome?;
        self.stack.save_newest(&stayed.switched(busy, &newest));
        self.consume_triggers(busy.if_positive(taken, 0.0.into()), evaluation);
        entry = entry.weighted(busy.less(0.5));
        entry.pose = entry.pose.switched(busy, &mixed.pose);
        entry.clips.extend(from_region(mixed.clips, busy, 1.0.into()));
        Ok(entry)
    }

    /// The clips of all active states where a character is fading, and elsewhere `steady`, the newest's.
    fn with_fades(
        &self,
        evaluation: &Evaluation,
        steady: Vec<(Playhead, Scalar)>,
        open: Scalar,
    ) -> Result<Vec<(Playhead, Scalar)>> {
        if self.rules.is_empty() {
            return Ok(steady);
        }
        let fading = self.stack.load_newest().progress.less(1.0);
        let mixed = when(fading, || {
            let played = self.clips_of(&mut self.stack.load_all(), evaluation);
            played.map(|played| compact(&weighted_clips(&played, open)))
        })?;
        let quad = |(clip, source): (Playhead, Scalar)| {
            Value::join([clip.clip, clip.time, clip.weight, source])
        };
        let steady = steady.into_iter().map(quad).chain(std::iter::repeat(Value::splat(0.0)));
        let pick = |(mixed, steady)| {
            let [clip, time, weight, source] = fading.if_positive(quad(mixed), steady).split();
            (Playhead::at(clip, time, weight), source)
        };
        Ok(mixed.into_iter().zip(steady).map(pick).collect())
    }

    /// The blend of clips, each with its source, whose weights sum to one or to zero. Those of
    /// source −1 stand for `walking`.
    fn blend(
        &self,
        evaluation: &Evaluation,
        walking: Option<&Entry>,
        clips: &[(Playhead, Scalar)],
    ) -> Result<Entry> {
        let Some(walking) = walking else { return self.blend_sources(evaluation, clips) };
        let zero = Scalar::from(0.0);
        let total = clips.iter().fold(zero, |sum, (clip, _)| sum + clip.weight);
        let own = |&(clip, source): &(Playhead, Scalar)| source.if_less(-0.5, zero, clip.weight);
        let others = clips.iter().map(own).fold(zero, |sum, weight| sum + weight);
        let mut entry = walking.clone().weighted(total - others);
        let scaled =
            |clip: &(Playhead, Scalar)| (Playhead { weight: own(clip) / others, ..clip.0 }, clip.1);
        let mut playing = Vec::new();
        evaluation.notice(others);
        entry.pose.revise(others, |pose| {
            let top = match self.sources.is_empty() {
                true => Entry::new(pose.fallback(), Vec::new()),
                false => {
                    self.blend_sources(evaluation, &Vec::from_iter(clips.iter().map(scaled)))?
                }
            };
            playing = top.clips;
            let share = others / total;
            pose.towards(&top.pose, share, share, &vec![share; top.pose.joints.len()])
        })?;
        entry.clips.extend(from_region(playing, others, others));
        Ok(entry)
    }

    fn blend_sources(
        &self,
        evaluation: &Evaluation,
        clips: &[(Playhead, Scalar)],
    ) -> Result<Entry> {
        if let [only] = &self.sources[..] {
            return only.blend(evaluation, &Vec::from_iter(clips.iter().map(|&(clip, _)| clip)));
        }
        let (mut inputs, mut playing) = (Vec::new(), Vec::new());
        for (index, source) in self.sources.iter().enumerate() {
            let zero = Scalar::from(0.0);
            let own = |&(clip, from): &(Playhead, Scalar)| {
                (from - index as f32).abs().if_less(0.5, clip.weight, zero)
            };
            let weight = clips.iter().map(own).fold(zero, |sum, weight| sum + weight);
            let scaled =
                |clip: &(Playhead, Scalar)| Playhead { weight: own(clip) / weight, ..clip.0 };
            let entry = when(weight, || {
                let packed =
                    compact(&Vec::from_iter(clips.iter().map(|clip| (scaled(clip), zero))));
                source.blend(evaluation, &Vec::from_iter(packed.into_iter().map(|(clip, _)| clip)))
            })?;
            playing.extend(from_region(entry.clips, weight, weight));
            let bone_weights = vec![weight; entry.pose.joints.len()];
            inputs.push(Input { pose: entry.pose, weight, bone_weights });
        }
        Ok(Entry::new(Pose::blend(&inputs, &inputs[0].pose.fallback())?.0, playing))
    }

    /// The first state faded in over the others, bone by bone.
    fn fade(
        &self,
        evaluation: &Evaluation,
        walking: Option<&Entry>,
        played: &[StateClips],
        open: Scalar,
    ) -> Result<Entry> {
        let (StateClips { share, profile, .. }, older) = (&played[0], &played[1..]);
        let mut entry = self.blend(evaluation, walking, &weighted(&played[0], open))?;
        let Some(&StateClips { live: fading, .. }) = older.first() else { return Ok(entry) };
        let Entry { pose, clips, .. } = when(fading, || -> Result<Entry> {
            let mut shares = vec![*share; entry.pose.joints.len()];
            for (index, own) in self.profiles.iter().enumerate() {
                let spread = Profile::spread(Some(own), &entry.pose.skeleton, *share)?;
                for (share, own) in shares.iter_mut().zip(spread) {
                    *share = (*profile - index as f32).abs().if_less(0.5, own, *share);
                }
            }
            let under = self.fade(evaluation, walking, older, open)?;
            Ok(Entry { pose: under.pose.towards(&entry.pose, *share, *share, &shares)?, ..under })
        })?;
        entry = entry.weighted(*share);
        entry.pose = entry.pose.switched(fading, &pose);
        entry.clips.extend(from_region(clips, fading, 1.0 - *share));
        Ok(entry)
    }
}

impl MappedClips {
    fn blend(&self, evaluation: &Evaluation, clips: &[Playhead]) -> Result<Entry> {
        let mut entry = evaluation.blend(self.set, clips.to_vec());
        if let Some(map) = &self.retarget {
            entry.pose = entry.pose.retarget(map)?;
        }
        match &self.mirror {
            Some(map) => entry.mirrored(map, 1.0.into()),
            None => Ok(entry),
        }
    }
}

/// The only clip of each clip set that can fire events: its heaviest, or the first on a tie.
fn heaviest(clips: &[Playing]) -> Vec<Playing> {
    let heavier = |best: Playing, next: &Playing| {
        let [kept, other] = [best, *next].map(|clip| pack(&clip.playhead, clip.mirrored));
        let (playhead, mirrored) = unpack([0, 1].map(|half| {
            best.playhead.weight.if_less(next.playhead.weight, other[half], kept[half])
        }));
        Playing { set: best.set, playhead, mirrored }
    };
    clips.chunk_by(|a, b| a.set == b.set).map(|set| set[1..].iter().fold(set[0], heavier)).collect()
}

/// Clips from a region that ran only where `ran` is positive, with their weights scaled.
fn from_region(mut clips: Vec<Playing>, ran: Scalar, weight: Scalar) -> Vec<Playing> {
    for Playing { playhead, .. } in &mut clips {
        playhead.weight = ran.if_positive(playhead.weight * weight, 0.0.into());
    }
    clips
}

/// A state's clips, with their weights scaled, and zero where it is not live.
fn weighted(own: &StateClips, weight: Scalar) -> Vec<(Playhead, Scalar)> {
    let scaled = |&(clip, source): &(Playhead, Scalar)| {
        (
            Playhead { weight: own.live.if_positive(clip.weight * weight, 0.0.into()), ..clip },
            source,
        )
    };
    own.clips.iter().map(scaled).collect()
}

/// All active states' clips, weighted to sum to `total`.
fn weighted_clips(played: &[StateClips], total: Scalar) -> Vec<(Playhead, Scalar)> {
    let (mut left, mut clips) = (total, Vec::new());
    for own in played {
        clips.extend(weighted(own, left * own.share));
        left = left * (1.0 - own.share);
    }
    clips
}
