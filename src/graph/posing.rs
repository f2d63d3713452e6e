//! Makes the pose of a state machine's voices.

use super::leaves::compact;
use super::plan::{MachinePlan, Source};
use super::stepping::Part;
use crate::library::Playhead;
use crate::pose::{Input, Pose};
use crate::program::{Entry, Evaluation, Plan, Voice};
use crate::{Profile, Result, Weight};
use throng_kernels::{Scalar, when};

impl MachinePlan {
    /// Pushes its pose, which is the rest pose where one of the gates is zero.
    pub(super) fn run(&self, evaluation: &mut Evaluation, gates: &[Weight]) -> Result<()> {
        let open = gates.iter().try_fold(Scalar::from(1.0), |open, &gate| {
            evaluation.weight(gate).map(|weight| open * weight.abs().greater(0.0))
        })?;
        let (parts, plan) = (self.parts(evaluation)?, evaluation.plan);
        let entry = match self.profiles.is_empty() {
            true => self.blend(plan, &weighted_clips(&parts, open))?,
            false => self.fade(plan, &parts, open)?,
        };
        evaluation.push(entry);
        Ok(())
    }

    /// The blend of clips, each with its source, whose weights sum to one or to zero.
    fn blend(&self, plan: &Plan, clips: &[(Playhead, Scalar)]) -> Result<Entry> {
        if let [only] = &self.sources[..] {
            return only.blend(plan, &Vec::from_iter(clips.iter().map(|&(clip, _)| clip)));
        }
        let (mut inputs, mut voices) = (Vec::new(), Vec::new());
        for (index, source) in self.sources.iter().enumerate() {
            let zero = Scalar::from(0.0);
            let own = |&(clip, from): &(Playhead, Scalar)| {
                (from - index as f32).abs().if_less(0.5, clip.weight, zero)
            };
            let weight = clips.iter().map(own).fold(zero, |sum, weight| sum + weight);
            let scaled =
                |clip: &(Playhead, Scalar)| Playhead { weight: own(clip) / weight, ..clip.0 };
            let entry =
                when(weight, || source.blend(plan, &Vec::from_iter(clips.iter().map(scaled))))?;
            voices.extend(audible(entry.voices, weight, weight));
            let bone_weights = vec![weight; entry.pose.joints.len()];
            inputs.push(Input { pose: entry.pose, weight, bone_weights });
        }
        Ok(Entry::new(Pose::blend(&inputs, &inputs[0].pose.fallback())?.0, voices))
    }

    /// The first voice faded in over the others, bone by bone.
    fn fade(&self, plan: &Plan, parts: &[Part], open: Scalar) -> Result<Entry> {
        let (Part { share, profile, .. }, older) = (&parts[0], &parts[1..]);
        let mut entry = self.blend(plan, &weighted(&parts[0], open))?;
        let Some(&Part { live: fading, .. }) = older.first() else { return Ok(entry) };
        let Entry { pose, voices, .. } = when(fading, || -> Result<Entry> {
            let mut shares = vec![*share; entry.pose.joints.len()];
            for (index, own) in self.profiles.iter().enumerate() {
                let spread = Profile::spread(Some(own), &entry.pose.skeleton, *share)?;
                for (share, own) in shares.iter_mut().zip(spread) {
                    *share = (*profile - index as f32).abs().if_less(0.5, own, *share);
                }
            }
            let under = self.fade(plan, older, open)?;
            Ok(Entry { pose: under.pose.towards(&entry.pose, *share, *share, &shares)?, ..under })
        })?;
        entry = entry.weighted(*share);
        entry.pose = entry.pose.switched(fading, &pose);
        entry.voices.extend(audible(voices, fading, 1.0 - *share));
        Ok(entry)
    }
}

impl Source {
    fn blend(&self, plan: &Plan, clips: &[Playhead]) -> Result<Entry> {
        let mut playheads = compact(clips);
        let mut pose = plan.sets[self.set].blend(&mut playheads);
        if let Some(map) = &self.retarget {
            pose = pose.retarget(map)?;
        }
        let voice = |playhead| Voice { set: self.set, playhead, mirrored: 0.0.into() };
        let entry = Entry::new(pose, playheads.into_iter().map(voice).collect());
        match &self.mirror {
            Some(map) => entry.mirrored(map, 1.0.into()),
            None => Ok(entry),
        }
    }
}

/// Voices from a region that ran only where `ran` is positive, with their weights scaled.
fn audible(mut voices: Vec<Voice>, ran: Scalar, weight: Scalar) -> Vec<Voice> {
    for Voice { playhead, .. } in &mut voices {
        playhead.weight = ran.if_positive(playhead.weight * weight, 0.0.into());
    }
    voices
}

/// A voice's clips, with their weights scaled, and zero where it is not live.
fn weighted(part: &Part, weight: Scalar) -> Vec<(Playhead, Scalar)> {
    let scaled = |&(clip, source): &(Playhead, Scalar)| {
        (
            Playhead { weight: part.live.if_positive(clip.weight * weight, 0.0.into()), ..clip },
            source,
        )
    };
    part.clips.iter().map(scaled).collect()
}

/// All voices' clips, weighted to sum to `total`.
fn weighted_clips(parts: &[Part], total: Scalar) -> Vec<(Playhead, Scalar)> {
    let (mut left, mut clips) = (total, Vec::new());
    for part in parts {
        clips.extend(weighted(part, left * part.share));
        left = left * (1.0 - part.share);
    }
    clips
}
