//! Turns a host's keys or frames into a take.

use super::track::{Driven, Track, node_of};
use crate::import::gltf::curves::Curves;
use crate::import::limits::{MAX_FLOATS, at_most};
use crate::import::scene::{KeyTiming, Take};
use throng::Transform;
use throng_asset::{Error, Result};

/// The frames a second that a clip may have. Closer frames could not be told from the rounding of
/// their times.
const MOST_FRAMES_A_SECOND: f32 = 1000.0;

#[derive(Clone, Debug)]
pub(super) struct GivenClip {
    pub name: String,
    motion: GivenMotion,
}

#[derive(Clone, Debug)]
enum GivenMotion {
    Keys(Vec<Track>),
    Frames { rate: f32, bones: usize, poses: Vec<Transform> },
}

impl GivenClip {
    pub fn keyed(name: &str, tracks: Vec<Track>) -> Self {
        Self { name: name.to_owned(), motion: GivenMotion::Keys(tracks) }
    }

    pub fn framed(name: &str, rate: f32, bones: usize, poses: Vec<Transform>) -> Self {
        Self { name: name.to_owned(), motion: GivenMotion::Frames { rate, bones, poses } }
    }

    pub fn take(&self, nodes_of_bones: &[usize]) -> Result<Take> {
        let take = match &self.motion {
            GivenMotion::Keys(tracks) => take_of_tracks(tracks, nodes_of_bones),
            GivenMotion::Frames { bones, .. } if *bones != nodes_of_bones.len() => {
                Err(Error::new("bones were added after it", "add every bone before any frames"))
            }
            GivenMotion::Frames { rate, poses, .. } => take_of_frames(*rate, poses, nodes_of_bones),
        };
        let take = take.map_err(|error| error.within(format!("clip {:?}", self.name)))?;
        Ok(Take { name: self.name.clone(), ..take })
    }
}

fn take_of_tracks(tracks: &[Track], nodes_of_bones: &[usize]) -> Result<Take> {
    let floats = tracks.iter().filter(|track| matches!(track.driven, Driven::Float(_)));
    at_most(floats.count(), MAX_FLOATS, "float tracks")?;
    let mut curves = Curves::default();
    let mut float_names = Vec::new();
    let repeated = || Error::new("it has two tracks", "give one");
    let mut add = |track: &Track| {
        let curve = track.curve()?;
        match &track.driven {
            Driven::Bone { bone, part } => {
                if curves.locals.insert((node_of(*bone, nodes_of_bones)?, *part), curve).is_some() {
                    return Err(repeated());
                }
            }
            Driven::Float(name) if float_names.contains(name) => return Err(repeated()),
            Driven::Float(name) => {
                float_names.push(name.clone());
                curves.floats.push((curve, 0));
            }
        }
        Ok(())
    };
    for track in tracks {
        add(track).map_err(|error| error.within(track.label()))?;
    }
    Ok(curves.into_take(&float_names).0)
}

fn take_of_frames(rate: f32, poses: &[Transform], nodes_of_bones: &[usize]) -> Result<Take> {
    if !(rate.is_normal() && rate > 0.0 && rate <= MOST_FRAMES_A_SECOND) {
        let remedy = format!("give frames a second, above 0 and at most {MOST_FRAMES_A_SECOND}");
        return Err(Error::new(format!("its rate is {rate}"), remedy));
    }
    let bones = nodes_of_bones.len();
    if poses.is_empty() || !poses.len().is_multiple_of(bones) {
        let problem = format!("it has {} transforms for {bones} bones", poses.len());
        return Err(Error::new(problem, "give one for every bone in every frame"));
    }
    let frames = poses.len() / bones;
    let time = |frame: usize| frame as f64 / f64::from(rate);
    let times = Vec::from_iter((0..frames).map(|frame| time(frame) as f32));
    let tracks = (0..bones).flat_map(|bone| {
        let locals = || poses[bone..].iter().step_by(bones);
        [
            Track::translation(bone, &times, &Vec::from_iter(locals().map(|own| own.translation))),
            Track::rotation(bone, &times, &Vec::from_iter(locals().map(|own| own.rotation))),
            Track::scale(bone, &times, &Vec::from_iter(locals().map(|own| own.scale))),
        ]
    });
    let take = take_of_tracks(&Vec::from_iter(tracks), nodes_of_bones)?;
    // Frames say nothing about the times between them, so they are stored at their own rate.
    Ok(Take { duration: time(frames - 1), timing: KeyTiming::Rows(frames), ..take })
}
