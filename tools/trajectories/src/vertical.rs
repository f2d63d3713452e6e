//! Decides what a file's vertical coordinate means, and says so. It is called z here, whichever
//! axis is up.

use super::gather::LARGEST;
use super::{Agent, BODY_HEIGHTS};
use throng_asset::math::Up;
use throng_asset::{Error, Report, Result};

/// A z that changes by more than these metres along a path is no body height. A head bobs, and a
/// tracker errs, by much less.
const MOST_CHANGE: f64 = 0.5;
/// The share of a path's values at either extreme that may be a tracker's slips.
const SLIPS: f64 = 0.05;
/// If z changes for more than this share of the agents, it is nobody's body height.
const MOST_CHANGING: f64 = 0.1;
/// A crowd whose median is under these metres would be of toddlers. Its z is more likely the centre
/// of a body, as game engines give it, or a floor.
const SHORTEST_CROWD: f64 = 1.05;

/// What a file's vertical coordinate means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZMeaning {
    /// People stand at it.
    Elevation,
    /// It is how tall they are.
    BodyHeight,
    /// It is to be ignored.
    Nothing,
}

/// What a file calls its second axis on the ground, and its vertical one.
pub(super) fn axis_names(up: Up) -> [&'static str; 2] {
    if up == Up::Y { ["z", "y"] } else { ["y", "z"] }
}

/// What kind of z a file has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ZColumn {
    Absent,
    /// Trackers, which count frames, give body height as z.
    OfTracker,
    /// Simulators give the floor's level, and so does a file with a column of heights.
    Other,
}

impl ZColumn {
    /// Fails if a meaning is given to a z that is not there.
    pub fn require(self, meaning: Option<ZMeaning>, up: Up) -> Result<()> {
        if self != Self::Absent || matches!(meaning, None | Some(ZMeaning::Nothing)) {
            return Ok(());
        }
        let [_, z] = axis_names(up);
        Err(Error::new(
            format!("--z says what {z} means, but the file has no {z} column"),
            format!("leave --z out, or add a column such as \"{z}\" or \"pos_{z}\""),
        ))
    }
}

/// Refuses an elevation that leaves no precision for a step.
pub(super) fn checked(elevation: f64) -> Result<f64> {
    if elevation.abs() <= LARGEST {
        return Ok(elevation);
    }
    let problem = format!("z is {elevation:e}, which is too large for metres");
    Err(Error::new(problem, "correct it or remove the row"))
}

/// The lowest, the median and the highest of the finite values, but for a tracker's slips.
pub(super) fn spread(values: impl Iterator<Item = f64>) -> Option<[f64; 3]> {
    let mut values = Vec::from_iter(values.filter(|value| value.is_finite()));
    let last = values.len().checked_sub(1)?;
    let slips = (values.len() as f64 * SLIPS) as usize;
    let ranks = [slips, values.len() / 2, last - slips];
    Some(ranks.map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1))
}

/// One agent's values of z.
#[derive(Clone, Copy)]
struct ZSpread {
    median: f64,
    changes: bool,
}

impl ZSpread {
    fn of(agent: &Agent) -> Option<Self> {
        let [low, median, high] = spread(agent.samples.iter().map(|sample| sample.elevation))?;
        Some(Self { median, changes: high - low > MOST_CHANGE })
    }

    fn height(self) -> Option<f64> {
        Some(self.median).filter(|height| BODY_HEIGHTS.contains(height))
    }
}

/// Gives its meaning to the z that the samples hold as their elevation, and says whether they keep
/// it as that.
pub(super) fn settle(
    agents: &mut [Agent],
    column: ZColumn,
    meaning: Option<ZMeaning>,
    up: Up,
    report: &dyn Report,
) -> bool {
    let [_, z] = axis_names(up);
    if meaning == Some(ZMeaning::Elevation) {
        let all = agents.iter().flat_map(|agent| &agent.samples).map(|sample| sample.elevation);
        let low = all.clone().fold(f64::INFINITY, f64::min);
        let high = all.fold(f64::NEG_INFINITY, f64::max);
        report.note(&format!("{z} is taken for elevation, from {low:.2} m to {high:.2} m"));
        return true;
    }
    if meaning == Some(ZMeaning::Nothing) {
        report.note(&format!("{z} is ignored"));
    } else if column != ZColumn::Absent {
        let spreads = Vec::from_iter(agents.iter().map(ZSpread::of));
        let heights = match meaning {
            Some(_) => Some(stated_heights(&spreads, z, report)),
            None => guessed_heights(&spreads, column, z, report),
        };
        for (agent, height) in agents.iter_mut().zip(heights.into_iter().flatten()) {
            agent.height = height;
        }
    }
    agents
        .iter_mut()
        .flat_map(|agent| &mut agent.samples)
        .for_each(|sample| sample.elevation = 0.0);
    false
}

fn stated_heights(spreads: &[Option<ZSpread>], z: &str, report: &dyn Report) -> Vec<Option<f64>> {
    let heights = Vec::from_iter(spreads.iter().map(|spread| spread.and_then(ZSpread::height)));
    report.note(&format!("{z} is taken for body height"));
    let lacking = heights.iter().filter(|height| height.is_none()).count();
    if lacking > 0 {
        let (low, high) = (BODY_HEIGHTS.start(), BODY_HEIGHTS.end());
        report.warn(&format!(
            "{z} is not from {low} m to {high} m for {lacking} of the agents, who get usual heights; \
             check --z and --unit"
        ));
    }
    heights
}

/// Each agent's height, if z looks like that.
fn guessed_heights(
    spreads: &[Option<ZSpread>],
    column: ZColumn,
    z: &str,
    report: &dyn Report,
) -> Option<Vec<Option<f64>>> {
    let changing = spreads.iter().flatten().filter(|spread| spread.changes).count();
    let steady = |spread: &Option<ZSpread>| spread.filter(|spread| !spread.changes)?.height();
    let heights = Vec::from_iter(spreads.iter().map(steady));
    let mut known = Vec::from_iter(heights.iter().flatten().copied());
    known.sort_by(f64::total_cmp);
    let is_steady = changing as f64 <= MOST_CHANGING * spreads.len() as f64;
    let usual = known.get(known.len() / 2).filter(|_| column == ZColumn::OfTracker && is_steady);
    let is_height = usual.is_some_and(|&usual| usual >= SHORTEST_CROWD);
    if changing > 0 {
        let outcome = if is_height { "ignored for them" } else { "ignored" };
        report.warn(&format!(
            "{z} changes by over {MOST_CHANGE} m along the paths of {changing} of the agents, so it \
             is no body height and is {outcome}; pass --z elevation to stand people at it, or --z none, \
             or --up if another axis is up"
        ));
    }
    match usual {
        Some(usual) if is_height => report.note(&format!(
            "{z} is taken for body height, which is {usual:.2} m at the median; --z chooses otherwise"
        )),
        Some(usual) => report.warn(&format!(
            "{z} is {usual:.2} m at the median, which is too low for body height, so it is ignored; \
             pass --z height if people are that small, --z elevation if they stand at it, or --z none"
        )),
        None if changing > 0 => {}
        None => report.note(&format!("{z} is ignored; --z elevation stands people at it")),
    }
    is_height.then_some(heights)
}
