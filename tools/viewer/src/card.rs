//! What a board says about a clip: a table of figures and a plot.

use super::steps::steps_for;
use serde::Serialize;
use throng_asset::{Clip, motion::foot_heights};
use throng_formats::Rig;

/// The most steps in a plot. More would make the page larger, and could hardly be seen.
const MOST_PLOT_STEPS: usize = 600;

/// What the rows of a board's tables mean, by their labels.
const TERMS: [(&str, &str); 11] = [
    ("motion", "whether any bone moves"),
    ("hips", "their lowest and highest, from where they are in standing"),
    ("lowest foot", "its least height: over 0 it hovers, and under 0 it sinks in"),
    ("ground speed", "the speed at which the feet do not slide"),
    ("stance/root", "ground speed over the speed that the clip travels at; 1 is no sliding"),
    ("game/ground", "the game's speed over ground speed: how fast the clip must be played"),
    ("seam", "the gap between its last frame and its first, which a loop shows as a jump"),
    ("cadence", "steps a minute"),
    ("step length", "from one footfall to the next"),
    ("stance knee", "how far the supporting knee stays bent; 0° is straight"),
    ("twist", "the most that a bone of a limb turns against the next, which pinches the skin"),
];

/// The terms that some cards use, each with its meaning.
pub(super) fn terms<'a>(
    cards: impl Iterator<Item = &'a Card> + Clone,
) -> Vec<(&'static str, &'static str)> {
    let is_used =
        |term: &str| cards.clone().flat_map(|card| &card.rows).any(|row| row.label == term);
    TERMS.into_iter().filter(|(term, _)| is_used(term)).collect()
}

/// The table and plot under a panel. The panel is marked with the worst verdict of its rows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Card {
    /// The table.
    pub rows: Vec<CardRow>,
    /// Lines of text under the table.
    pub notes: Vec<String>,
    /// Heights over the panel's duration. Without any there is no plot.
    pub curves: Vec<PlotLine>,
    /// The lowest and highest allowed height in metres, shaded on the plot.
    pub band: Option<[f32; 2]>,
}

/// One figure of a table, as text.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CardRow {
    /// What was measured.
    pub label: String,
    /// The figure, with its unit.
    pub value: String,
    /// Its limit; empty if it has none.
    pub limit: String,
    /// How it compares with the limit.
    pub verdict: Verdict,
}

/// How a figure compares with its limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// No limit applies.
    #[default]
    Unjudged,
    /// Within the limit.
    Passed,
    /// Outside a limit that only warns.
    Warned,
    /// Outside the limit.
    Failed,
}

/// One line of a plot.
#[derive(Clone, Debug, Serialize)]
pub struct PlotLine {
    /// Its name in the legend.
    pub label: String,
    /// Whether it takes the colour of the figure's left side, not the right.
    pub left: bool,
    /// Metres, evenly spaced from the first frame to the last.
    pub values: Vec<f32>,
}

impl Card {
    /// A card with no rows yet that plots each foot's height: the lower of its ankle and toe, each
    /// less its standing height. Additive clips, and rigs with no standing reference, get no plot.
    pub fn with_foot_heights(rig: &Rig, clip: &Clip) -> Self {
        let duration = f64::from(clip.info.duration);
        let steps = steps_for(duration).clamp(1, MOST_PLOT_STEPS);
        let at = |step: usize| foot_heights(rig, clip, duration * step as f64 / steps as f64);
        let heights: Option<Vec<_>> = (0..=steps).map(at).collect();
        let Some(heights) = heights.filter(|_| clip.info.additive.is_none()) else {
            return Self::default();
        };
        let curve = |label: &str, side: usize| PlotLine {
            label: label.to_owned(),
            left: side == 0,
            // Tenths of a millimetre keep the page's text short.
            values: heights.iter().map(|feet| (feet[side] * 1e4).round() as f32 / 1e4).collect(),
        };
        Self { curves: vec![curve("left foot", 0), curve("right foot", 1)], ..Self::default() }
    }
}
