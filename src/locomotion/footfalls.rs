//! Finds the steps of a gait: when each foot lands, and for how long it is in the air.

use crate::Clip;
use crate::cycle::markers::Timing;
use throng_formats::ClipKind;

/// The markers that baking puts where the left and the right foot land.
const FOOT_DOWN: [&str; 2] = ["left_foot_down", "right_foot_down"];
/// A walker's swing in steps: the shortest, the usual and the longest. Keyed clips often have no
/// moment with both feet down, which the longest leaves room for.
pub(super) const WALKING_SWINGS: [f32; 3] = [0.55, 0.8, 0.85];
/// The same for a runner, whose foot is in the air for more than a step.
const RUNNING_SWINGS: [f32; 3] = [0.55, 1.3, 1.7];
/// A clip of no stated kind is a run if its swing lasts this many steps, which is more than the
/// stance flags of a walk are ever off by.
const FLYING_SWING: f32 = 1.1;
/// Left and right steps that differ from their mean by under this share count as equal, which
/// nobody sees and which spares a tape the arithmetic of a limp.
const SLIGHTEST_LIMP: f32 = 0.06;

/// The steps of one gait.
#[derive(Clone, Debug)]
pub(super) struct Footfalls {
    /// The left foot's first, then each foot's by turns. Those past the clip's end are of its next loop.
    times: Vec<f32>,
    duration: f32,
    /// For how many steps a foot is in the air.
    pub swing: f32,
    pub is_run: bool,
}

/// When a foot lands, and which: 0 for the left.
type Landing = (f32, usize);

impl Footfalls {
    /// The baked markers say most exactly when feet land. A clip whose author gave it other markers
    /// still has its stance flags, and one without those is taken to land on its markers, or else
    /// at its start and halfway.
    pub fn of(clip: &Clip) -> Self {
        let (duration, down) = (clip.duration(), clip.feet_down());
        let side = |name: &str| FOOT_DOWN.iter().position(|known| *known == name);
        let marked = clip.markers().filter_map(|(name, time)| Some((time, side(name)?)));
        let first_name = clip.markers().map(|(name, _)| name).min();
        let any = clip.markers().map(|(name, time)| (time, usize::from(Some(name) != first_name)));
        let times = [marked.collect(), flagged(&down, duration), any.collect()]
            .into_iter()
            .find_map(|landings| by_turns(landings, duration))
            .unwrap_or(vec![0.0, duration / 2.0]);

        // A stride is two steps, so the shares of the frames that the two feet are up add up to a swing.
        let up = down.iter().flatten().filter(|&&is_down| !is_down).count();
        let measured = (1..2 * down.len()).contains(&up).then(|| up as f32 / down.len() as f32);
        let is_run = match clip.info().kind {
            ClipKind::Run => true,
            ClipKind::Walk => false,
            _ => measured.is_some_and(|swing| swing > FLYING_SWING),
        };
        let [shortest, usual, longest] = if is_run { RUNNING_SWINGS } else { WALKING_SWINGS };
        Self { times, duration, swing: measured.unwrap_or(usual).clamp(shortest, longest), is_run }
    }

    /// How many steps the clip has, which is an even number.
    pub fn count(&self) -> usize {
        self.times.len()
    }

    pub fn step_seconds(&self) -> f32 {
        self.duration / self.count() as f32
    }

    /// By what share the steps onto the right foot are longer than the mean.
    pub fn limp(&self) -> f32 {
        let onto_right: f32 = self.lengths().step_by(2).sum();
        let limp = 2.0 * onto_right / self.duration - 1.0;
        // The limit keeps the shorter step from taking no time.
        if limp.abs() < SLIGHTEST_LIMP { 0.0 } else { limp.clamp(-0.6, 0.6) }
    }

    /// Where the clip is in each of so many steps.
    pub fn timing(&self, steps: usize) -> Timing {
        let lengths = self.lengths().cycle().take(steps).collect();
        Timing { start: self.times[0], lengths, repeats: steps.div_ceil(self.count()) }
    }

    fn lengths(&self) -> impl Iterator<Item = f32> + Clone {
        let ends = self.times[1..].iter().copied().chain([self.times[0] + self.duration]);
        ends.zip(&self.times).map(|(end, start)| end - start)
    }
}

/// The frames of a loop in which a foot is down that was up in the one before.
fn flagged(down: &[[bool; 2]], duration: f32) -> Vec<Landing> {
    let frames = down.len();
    let lands = |&(frame, side): &(usize, usize)| {
        down[frame][side] && !down[(frame + frames - 1) % frames][side]
    };
    let all = (0..frames).flat_map(|frame| [(frame, 0), (frame, 1)]).filter(lands);
    all.map(|(frame, side)| (duration * frame as f32 / frames as f32, side)).collect()
}

/// The times from the left foot's first, if the feet land by turns all round the loop.
fn by_turns(landings: Vec<Landing>, duration: f32) -> Option<Vec<f32>> {
    let first = landings.iter().position(|&(_, side)| side == 0)?;
    let wrapped = landings[..first].iter().map(|&(time, side)| (time + duration, side));
    let (times, sides): (Vec<f32>, Vec<usize>) =
        landings[first..].iter().copied().chain(wrapped).unzip();
    let alternates = sides.chunks(2).all(|pair| pair == [0, 1]);
    let rises = times.is_sorted_by(|a, b| a < b) && times[times.len() - 1] < times[0] + duration;
    (alternates && rises).then_some(times)
}
