//! Lists a database's entries: each excerpt as it was recorded, and its copies.

use crate::gait::is_walk;
use crate::played::PlayedClip;
use throng_asset::{Error, Result};
use throng_formats::Rig;
use throng_formats::database::{Entry, LEAST_FRAMES_LEFT, MAX_TAGS, PACES, RATE, STRIDES};

/// The most frames that are measured, at about 300 bytes each. They hold three hours of walks with
/// their usual copies.
const MOST_FRAMES: u64 = 4_000_000;
/// The most frames × bones that are posed, which takes a few minutes.
const MOST_SAMPLES: u64 = 1_000_000_000;
/// A loop of fewer seconds holds no motion to match.
const SHORTEST_LOOP: f32 = 0.1;

/// The entries of a database, each with its clip, and the names of their tags.
pub(crate) struct EntryList<'a> {
    pub tags: Vec<String>,
    pub entries: Vec<(Entry, &'a PlayedClip<'a>)>,
}

/// Whether an entry is played at the pace and with the stride of its clip.
pub(crate) fn is_recorded(entry: &Entry) -> bool {
    entry.pace == 1.0 && entry.stride == 1.0
}

impl<'a> EntryList<'a> {
    pub fn new(
        rig: &Rig,
        clips: &'a [PlayedClip<'a>],
        may_mirror: bool,
        walk_copies: &[[f32; 2]],
        warn: &dyn Fn(&str),
    ) -> Result<Self> {
        let mut list = Self { tags: Vec::new(), entries: Vec::new() };
        let most_frames = MOST_FRAMES.min(MOST_SAMPLES / rig.skeleton.bones.len() as u64);
        let least_seconds = (LEAST_FRAMES_LEFT + 1) as f32 / RATE;
        let mut frames = 0;
        let mut count = |entry: &Entry| {
            frames += u64::from(entry.frames());
            let problem = || format!("with its copies it has over {most_frames} frames");
            let remedy = "give fewer or shorter clips, or fewer \"copies\"";
            if frames > most_frames { Err(Error::new(problem(), remedy)) } else { Ok(()) }
        };
        for clip in clips {
            let in_clip =
                |error: Error| error.within(format!("clip {:?}", clip.excerpt.clip.info.name));
            let recorded = recorded(clip).map_err(in_clip)?;
            if !has_candidates(&recorded) {
                warn(&format!(
                    "clip {:?} is left out, since it plays for only {:.2} s; give it \
                     {least_seconds:.2} s or more, or make it a loop",
                    recorded.clip,
                    recorded.end - recorded.start,
                ));
                continue;
            }
            let recorded = Entry { tags: list.bits(&clip.excerpt.tags)?, ..recorded };
            count(&recorded)?;
            let ways = paces_and_strides(&recorded, clip, walk_copies).map_err(in_clip)?;
            let sides = if may_mirror && clip.excerpt.mirror { 2 } else { 1 };
            for [pace, stride] in ways {
                for mirrored in [false, true].into_iter().take(sides) {
                    let entry = Entry { pace, stride, mirrored, ..recorded.clone() };
                    if has_candidates(&entry) {
                        if entry != recorded {
                            count(&entry)?;
                        }
                        list.entries.push((entry, clip));
                    }
                }
            }
        }
        if list.entries.is_empty() {
            let remedy = format!("give it a loop, or a clip of {least_seconds:.2} s or more");
            return Err(Error::new("it has no frame that a search could find", remedy));
        }
        Ok(list)
    }

    /// The bits of some tags. A new tag takes the next bit.
    fn bits(&mut self, tags: &[String]) -> Result<u32> {
        tags.iter().try_fold(0, |bits, tag| {
            let bit = self.tags.iter().position(|known| known == tag).unwrap_or(self.tags.len());
            if bit == MAX_TAGS {
                let problem = format!("tag {tag:?} is one too many");
                return Err(Error::new(problem, format!("use at most {MAX_TAGS} tags")));
            }
            if bit == self.tags.len() {
                self.tags.push(tag.clone());
            }
            Ok(bits | 1 << bit)
        })
    }
}

fn has_candidates(entry: &Entry) -> bool {
    !entry.candidates().is_empty() && (!entry.looping || entry.end >= SHORTEST_LOOP)
}

/// The entry of an excerpt at its own pace and stride, without its tags.
fn recorded(clip: &PlayedClip) -> Result<Entry> {
    let info = &clip.excerpt.clip.info;
    let [from, to] = clip.excerpt.span.unwrap_or([0.0, f64::INFINITY]).map(|time| time as f32);
    let end = to.min(info.duration);
    if !(0.0..=end).contains(&from) || to.is_nan() {
        let problem = format!("its span from {from} s is not within its {:.3} s", info.duration);
        return Err(Error::new(problem, "count [FROM, TO] from the start of the trimmed clip"));
    }
    Ok(Entry {
        clip: info.name.clone(),
        retarget: clip.excerpt.live.map(|live| live.map.name.clone()),
        mirrored: false,
        start: from,
        end,
        looping: info.looping && from == 0.0 && end == info.duration,
        tags: 0,
        pace: 1.0,
        stride: 1.0,
    })
}

/// The recorded pace and stride, and then those of each copy.
fn paces_and_strides(
    recorded: &Entry,
    clip: &PlayedClip,
    walk_copies: &[[f32; 2]],
) -> Result<Vec<[f32; 2]>> {
    let copies = match &clip.excerpt.copies {
        Some(copies) => &copies[..],
        None if is_walk(recorded, clip) => walk_copies,
        None => &[],
    };
    let within = |[least, most]: [f32; 2], number: f32| (least..=most).contains(&number);
    let mut ways = vec![[1.0; 2]];
    for &[pace, stride] in copies {
        if !within(PACES, pace) || !within(STRIDES, stride) {
            let problem = format!("a copy has the pace {pace} and the stride {stride}");
            let remedy = format!("give a pace in {PACES:?} and a stride in {STRIDES:?}");
            return Err(Error::new(problem, remedy));
        }
        if !ways.contains(&[pace, stride]) {
            ways.push([pace, stride]);
        }
    }
    Ok(ways)
}
