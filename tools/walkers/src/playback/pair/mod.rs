//! Plays two clips that were authored in one space on two other rigs, with their contacts matched.

mod couple;
mod matches;
mod performer;

pub use matches::{Match, Miss};
pub use performer::Performer;

use super::runtime::abandon;
use crate::recording::{
    Count, Look, OutputFormat, Person, PersonId, RecordingSetup, Table, choose_bones,
};
use couple::Couple;
use matches::ResolvedMatch;
use performer::Version;
use std::ops::RangeInclusive;
use std::path::Path;
use throng_asset::math::Vec3;
use throng_asset::{Report, Result};
use throng_formats::Rig;
use throng_viewer::{Colouring, Detail, Figure, Page, Panel};

/// The sizes of the rigs, against those of the clips' own, that fit the authored space unremarked.
const SIMILAR_SIZES: RangeInclusive<f64> = 0.8..=1.25;
/// The seconds by which two clips that were captured together may differ, which is a few frames.
const SAME_DURATION: f64 = 0.1;

/// Two performers, and what is matched between them.
pub struct Pair {
    /// Ids 0 and 1.
    pub performers: [Performer; 2],
    /// Each keeps a bone of the first true to one of the second.
    pub matches: Vec<Match>,
    /// Frames a second.
    pub rate: f64,
    /// The roles or names of the bones in a table; all if empty.
    pub bones: Vec<String>,
    /// The name of the page or the animation.
    pub title: String,
}

impl Pair {
    /// Writes the matched pair, and on a page the authored and the unmatched one beside it. Gives
    /// how far each match is from its authored offset.
    pub fn write(&self, path: &Path, report: &dyn Report) -> Result<Vec<Miss>> {
        let mut matches = ResolvedMatch::resolve(&self.matches, &self.performers)?;
        self.remark_on_sizes(report);
        let couples = Version::ALL.map(|version| Couple::new(&self.performers, version, &matches));
        let mut couples = couples.into_iter().collect::<Result<Vec<_>>>()?;
        let shown = if OutputFormat::of(path)? == OutputFormat::Page {
            &Version::ALL[..]
        } else {
            &[Version::Matched]
        };
        let (setup, people) = self.setup(shown, &matches, report)?;
        setup.write(path, report, |recorder| {
            let mut tracks = Vec::from_iter(people.iter().map(|person| recorder.track(person)));
            for frame in setup.frames.clone() {
                report.progress("playing frames", frame as usize + 1, setup.frames.end as usize);
                for couple in &mut couples {
                    couple.pose(frame as f64 / self.rate, 1.0 / self.rate).map_err(abandon)?;
                }
                let place =
                    |version: Version, who, bone| couples[version as usize].place(who, bone);
                matches.iter_mut().for_each(|resolved| resolved.measure(place));
                let moments =
                    shown.iter().flat_map(|&version| couples[version as usize].moments(frame));
                tracks
                    .iter_mut()
                    .zip(moments)
                    .try_for_each(|(track, moment)| track.push(moment))?;
            }
            recorder.append(tracks)
        })?;
        Ok(matches.into_iter().map(|resolved| resolved.miss).collect())
    }

    /// Large rigs in a space that was authored for small ones walk into each other.
    fn remark_on_sizes(&self, report: &dyn Report) {
        let height = |rig: &Rig| Figure::new(rig, Detail::Crowd).size();
        let growths = self.performers.iter().map(|one| height(&one.target) / height(&one.source));
        let growth = growths.sum::<f64>() / 2.0;
        if !SIMILAR_SIZES.contains(&growth) {
            report.note(&format!(
                "the rigs are {growth:.2} times as large as the clips' own, but keep the authored positions; \
                 to scale that space, import both clips with {growth:.2} times their --unit"
            ));
        }
    }

    fn setup(
        &self,
        shown: &[Version],
        matches: &[ResolvedMatch],
        report: &dyn Report,
    ) -> Result<(RecordingSetup, Vec<Person>)> {
        let [first, second] =
            self.performers.each_ref().map(|performer| f64::from(performer.clip.duration()));
        if (first - second).abs() > SAME_DURATION {
            report.warn(&format!(
                "the clips last {first:.2} s and {second:.2} s; the shorter holds its end"
            ));
        }
        // The hundredth keeps a rounded duration from losing its last frame.
        let frames = (first.max(second) * self.rate + 0.01) as i64 + 1;
        let mut looks = Vec::new();
        let mut people = Vec::new();
        let mut table = Table::default();
        for (panel, &version) in shown.iter().enumerate() {
            for (tint, performer) in (0..).zip(&self.performers) {
                let id = PersonId::Number(tint.into());
                people.push(Person { id, look: looks.len(), size: 1.0, tint, panel });
                let (rig, file) = performer.rig(version);
                let bones = choose_bones(rig, &self.bones, report);
                table.bones.push(bones.map_err(|error| error.in_file(file))?);
                let marked = matches.iter().map(|one| one.bone(version, tint as usize)).collect();
                looks.push(Look {
                    rig: rig.clone(),
                    mesh: performer.mesh(version).cloned(),
                    marked,
                });
            }
        }
        let mut page = Page::new(&self.title);
        page.colouring = Colouring::Actor;
        let labels = Vec::from_iter(self.matches.iter().map(Match::to_string));
        page.note = labels.join(", ");
        let setup = RecordingSetup {
            census: vec![Count { people: 1, frames: frames as u64 }; looks.len()],
            looks,
            rate: self.rate,
            frames: 0..frames,
            origin: Vec3::zero(),
            page,
            panels: shown
                .iter()
                .map(|version| Panel {
                    matches: labels.clone(),
                    ..Panel::new(version.label(), self.rate, Vec::new())
                })
                .collect(),
            table,
            thinning: "--rate",
        };
        Ok((setup, people))
    }
}
