//! Makes one clip: import, trim, retarget, mirror, post-pass, encode, probe and gates.

use super::library::{InputFile, Library};
use super::rigs::ForeignRig;
use super::settings::{Closing, Cut, Difference, Settings};
use std::sync::Arc;
use throng_asset::archive_bytes;
use throng_asset::encode::encode_as;
use throng_asset::math::rest_pose;
use throng_asset::motion::{self, Finding, Limit, Limits, Reference, RootMode};
use throng_asset::report::About;
use throng_asset::{Clip, Error, Report, Result};
use throng_files::import::ImportOptions;
use throng_formats::{Archive, ClipInfo, ClipKind, Cue, EncodedClip, Rig, Skeleton, Storage};
use throng_rigging::maps::{self, MirrorForm, mirror_clip, retarget_clip};

/// Seconds by which a cue may be past the end, since a duration is rounded when it is typed.
const CUE_LEEWAY: f32 = 0.005;
/// How far from the origin a gait's hips may be without remark, in hips heights.
const OFF_CENTRE: f64 = 0.5;

/// How far planted feet may be off a levelled floor without remark, in hips heights.
const UNEVEN_FLOOR: f64 = 0.08;
/// The metres by which the ends of a usual adult's clip may differ for it to be a keyed loop. Those of
/// a capture differ by more, even if the actor stands still.
const KEYED_SEAM: f64 = 0.005;

/// One clip of the pack.
pub(super) struct ClipJob {
    pub name: String,
    pub hash: u128,
    pub settings: Settings,
    /// Absent if an earlier build has the clip.
    pub making: Option<Making>,
}

/// Where a clip comes from.
pub(super) struct Making {
    pub file: InputFile,
    pub take: usize,
    pub foreign: Option<Arc<ForeignRig>>,
    /// Whether the file is the one that gives the skeleton.
    pub is_skeletons_own: bool,
    pub mirrored: bool,
    /// Without one, a mirrored clip takes the automatic map.
    pub mirror_form: Option<MirrorForm>,
}

impl ClipJob {
    /// The clip that this one is the difference from.
    pub fn reference(&self) -> Option<&str> {
        self.settings.additive.as_ref()?.clip.as_deref()
    }
}

/// Makes one clip on the pack's rig.
pub(super) struct Baker<'a> {
    pub rig: &'a Rig,
    pub job: &'a ClipJob,
    pub making: &'a Making,
    pub report: &'a dyn Report,
}

impl Baker<'_> {
    /// The clip, and its figures that are outside their limits. `reference` is the clip that
    /// [`ClipJob::reference`] names.
    pub fn bake(
        &self,
        library: &Library,
        reference: Option<&EncodedClip>,
    ) -> Result<(EncodedClip, Vec<Finding>)> {
        let rig = self.rig;
        let settings = &self.job.settings;
        let (source, stray) = self.source_clip(library)?;
        let mut clip = self.mirrored(self.on_rig(source)?)?;
        self.post_pass(&mut clip);
        if let Some(difference) = &settings.additive {
            let reference =
                reference.map(|reference| decoded(&rig.skeleton, reference)).transpose()?;
            subtract(rig, &mut clip, difference, reference.as_ref())?;
        }
        if settings.level_floor {
            motion::mark_levelled_stance(rig, &mut clip);
        } else {
            motion::mark_stance(rig, &mut clip);
        }
        let mut encoded =
            encode_as(&rig.skeleton, &clip, settings.codec, [settings.tolerance, stray]);

        let figures = motion::measure(rig, &decoded(&rig.skeleton, &encoded)?);
        let findings = motion::judge(rig, &clip.info, &figures, &self.limits(&clip));
        let passes = findings.iter().all(|finding| !finding.fails);
        encoded.entry.info.probe = figures.probe;
        // Only a clip that has passed is ever used again, so a hash also says that it did.
        encoded.entry.info.build_hash = passes.then_some(self.job.hash);
        Ok((encoded, findings))
    }

    fn is_smooth(&self) -> bool {
        self.job.settings.root == RootMode::Smooth
    }

    /// A whole take may start, stop and turn, so it has no one speed to hold its feet against.
    fn limits(&self, clip: &Clip) -> Limits {
        let limits = self.job.settings.limits;
        let is_take = self.is_smooth() && !clip.info.looping;
        match limits.stance_speed {
            Limit::Usual if is_take => Limits { stance_speed: Limit::Off, ..limits },
            _ => limits,
        }
    }

    fn source_rig(&self) -> &Rig {
        self.making.foreign.as_ref().map_or(self.rig, |foreign| &foreign.rig)
    }

    fn warn(&self, text: impl std::fmt::Display) {
        self.report.warn(&format!("clip {:?}: {text}", self.job.name));
    }

    /// The take on its own rig, cut and closed, and how far it strays from its file.
    fn source_clip(&self, library: &Library) -> Result<(Clip, f64)> {
        let rig = self.source_rig();
        let settings = &self.job.settings;
        let trim = settings.cut.trim();
        let options =
            ImportOptions { trim, tolerance: settings.tolerance, ..ImportOptions::default() };
        let binding = library.source(&self.making.file)?.bind(&rig.skeleton, self.report)?;
        let (clip, stray) = binding.clip_and_stray(self.making.take, &options, self.report)?;
        let mut clip = self.cut(clip)?;
        let keeps_heading = !settings.fix_yaw && !self.is_smooth();
        if self.making.foreign.is_none() && !self.making.is_skeletons_own && keeps_heading {
            let report = About(&self.making.file.path, self.report);
            binding.facing_clues(self.making.take).review(rig, &clip, &self.job.name, &report);
        }
        clip.info.name = self.job.name.clone();
        (clip.info.kind, clip.info.looping) = (settings.kind, self.loops(&clip));
        clip.info.events = self.cues(&settings.events, "event", &clip.info)?;
        clip.info.markers = self.cues(&settings.markers, "marker", &clip.info)?;
        self.close_seam(rig, &mut clip);
        Ok((clip, stray))
    }

    fn loops(&self, clip: &Clip) -> bool {
        let (rig, settings) = (self.source_rig(), &self.job.settings);
        match (settings.closing, settings.kind) {
            (Some(Closing::IfNear), ClipKind::Other) => {
                // A keyed gait often lacks its repeated frame, which opens its seam by a step.
                motion::seam(rig, clip).distance <= KEYED_SEAM * motion::size_of(rig)
                    || motion::is_closed(rig, clip) && motion::walks_in_place(rig, clip)
            }
            (Some(Closing::IfNear), _) => motion::is_closed(rig, clip),
            _ => settings.looping,
        }
    }

    fn level(&self, clip: &mut Clip) {
        let rig = self.source_rig();
        let standing = rig.humanoid.standing.as_ref();
        // A take that will be closed later may still be tilted now.
        clip.info.looping = self.loops(clip) && motion::is_closed(rig, clip);
        if let Some((error, standing)) = motion::level_floor(rig, clip).zip(standing)
            && error > UNEVEN_FLOOR * f64::from(standing.hips)
        {
            self.warn(format!(
                "its floor is not flat, and its feet stay up to {:.0} cm off it; leave out stairs, \
                 ramps, seats and the like with \"trim\" or \"except\"",
                error * 100.0
            ));
        }
    }

    fn cut(&self, mut clip: Clip) -> Result<Clip> {
        let Settings { cut, kind, .. } = self.job.settings;
        let is_unsaid_gait = cut == Cut::Unsaid && kind != ClipKind::Other && !self.is_smooth();
        let is_unsaid_take = cut == Cut::Unsaid && self.is_smooth();
        if (is_unsaid_gait || is_unsaid_take || matches!(cut, Cut::Lead | Cut::Cycle))
            && let Some(start) = motion::end_of_added_pose(&clip)
        {
            clip = motion::trim(&clip, start, f64::INFINITY);
            if is_unsaid_gait {
                self.warn("dropped its first frame, an added pose; \"trim\": \"none\" keeps it");
            }
        }
        if self.job.settings.level_floor {
            self.level(&mut clip);
        }
        let (start, end) = match cut {
            Cut::Lead => (motion::leading_hold(&clip), f64::INFINITY),
            Cut::Cycle => motion::best_cycle(self.source_rig(), &clip).ok_or_else(|| {
                Error::new(
                    "no foot comes down twice, so it has no cycle",
                    "give \"trim\" as [FROM, TO]",
                )
            })?,
            _ => return Ok(clip),
        };
        Ok(motion::trim(&clip, start, end))
    }

    fn cues(&self, cues: &[Cue], kind: &str, info: &ClipInfo) -> Result<Vec<Cue>> {
        let duration = info.duration;
        let place = |cue: &Cue| {
            if cue.time > duration + CUE_LEEWAY {
                let problem = format!(
                    "{kind} {:?} is at {} s, after the end at {duration:.3} s",
                    cue.name, cue.time
                );
                return Err(Error::new(
                    problem,
                    "count seconds from the start of the trimmed clip",
                ));
            }
            let wraps = info.looping && cue.time >= duration;
            Ok(Cue { time: if wraps { 0.0 } else { cue.time.min(duration) }, ..cue.clone() })
        };
        let mut cues = cues.iter().map(place).collect::<Result<Vec<_>>>()?;
        cues.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(cues)
    }

    fn close_seam(&self, rig: &Rig, clip: &mut Clip) {
        match self.job.settings.closing {
            Some(Closing::Evenly) => motion::close_seam(rig, clip, None),
            Some(Closing::OverLast(seconds)) => motion::close_seam(rig, clip, Some(seconds)),
            Some(Closing::IfNear) if clip.info.looping => motion::close_seam(rig, clip, None),
            Some(Closing::IfNear) | None => {}
        }
    }

    fn on_rig(&self, source: Clip) -> Result<Clip> {
        let from = self.source_rig();
        let settings = &self.job.settings;
        let foreign = &self.making.foreign;
        let mut clip = match foreign {
            Some(foreign) => retarget_clip(&foreign.map, from, self.rig, &source)?,
            None => source.clone(),
        };
        let both_stand = [from, self.rig].iter().all(|rig| rig.humanoid.standing.is_some());
        let is_on_foot = settings.kind != ClipKind::Other || self.is_smooth();
        let is_usual = foreign.is_some() && both_stand && is_on_foot;
        let plants = settings.plant_feet.unwrap_or(is_usual);
        if plants {
            motion::plant_feet(from, &source, self.rig, &mut clip)?;
            foreign.iter().for_each(|foreign| maps::carry_again(&foreign.map, self.rig, &mut clip));
        }
        if let Some(foreign) = foreign.as_ref().filter(|foreign| foreign.is_automatic) {
            let findings = maps::review(&foreign.map, [from, self.rig], &[source], plants);
            findings.into_iter().for_each(|finding| self.warn(finding));
        }
        Ok(clip)
    }

    fn mirrored(&self, clip: Clip) -> Result<Clip> {
        if !self.making.mirrored {
            return Ok(clip);
        }
        let automatic = || MirrorForm::for_names(self.rig, clip.names(), self.report);
        let form = self.making.mirror_form.clone().unwrap_or_else(automatic);
        mirror_clip(&form.build(&self.rig.skeleton), self.rig, &clip)
    }

    fn post_pass(&self, clip: &mut Clip) {
        let rig = self.rig;
        let settings = &self.job.settings;
        if self.is_smooth() {
            // The seam is closed first, since the root is smoothed across it. That root leaves the
            // clip centred and facing ahead, so no other step is needed.
            self.close_seam(rig, clip);
            return motion::extract_root(rig, clip, settings.root);
        }
        motion::extract_root(rig, clip, settings.root);
        // Planting feet opens a seam a little, even if it was closed on the source.
        self.close_seam(rig, clip);
        if settings.center {
            motion::center(rig, clip);
        }
        if settings.fix_yaw {
            motion::remove_mean_yaw(rig, clip);
        }
        let offset = motion::offset_from_origin(rig, clip).mag();
        let standing = rig.humanoid.standing.as_ref();
        if clip.root.is_some()
            && standing.is_some_and(|standing| offset > OFF_CENTRE * f64::from(standing.hips))
        {
            self.warn(format!(
                "it plays {offset:.2} m from the origin; \"center\": true moves it there"
            ));
        }
    }
}

fn subtract(
    rig: &Rig,
    clip: &mut Clip,
    difference: &Difference,
    other: Option<&Clip>,
) -> Result<()> {
    let base = other.unwrap_or(clip);
    let pose = match difference.time {
        Some(time) if time as f32 > base.info.duration + CUE_LEEWAY => {
            let name = &base.info.name;
            let end = base.info.duration;
            let problem =
                format!("its reference is at {time} s, but clip {name:?} ends at {end:.3} s");
            return Err(Error::new(problem, "give an earlier \"time\""));
        }
        Some(time) => base.sample(time),
        None => rest_pose(&rig.skeleton),
    };
    let reference =
        other.filter(|_| difference.time.is_none()).map_or(Reference::Pose(&pose), Reference::Clip);
    motion::make_additive(rig, clip, difference.space, reference);
    Ok(())
}

/// A clip as a reader of the archive gets it.
pub(super) fn decoded(skeleton: &Skeleton, clip: &EncodedClip) -> Result<Clip> {
    let rig = Rig { skeleton: skeleton.clone(), ..Rig::default() };
    let storage = Storage::copy(&archive_bytes(&rig, std::slice::from_ref(clip))?)
        .map_err(|cause| Error::new(cause, "free some memory"))?;
    Ok(Clip::decode(&Archive::open(storage)?, 0)?)
}
