//! The gates: limits on the figures of idles, walks and runs.

use super::landmarks::size_of;
use super::probe::Figures;
use throng_formats::{ClipInfo, ClipKind, Rig};

// The usual limits. The fields of `Limits` say what each one means, and in which unit.
const HIPS: f64 = 0.15;
/// A runner's hips sink further into each stance: those of stock runs by up to 21 cm.
const RUN_HIPS: f64 = 0.25;
const FOOT: f64 = 0.03;
/// How far a run's foot may sink, in metres, with a warning in place of a failure. Stock sprints
/// push a toe up to 6 cm through the floor, for a frame or two.
const RUN_SINKING: f64 = 0.07;
const STANCE_SPEED: [f64; 2] = [0.85, 1.15];
const PLAY_RATE: [f64; 2] = [0.8, 1.2];
const SEAM: f64 = 0.03;

/// One gate's setting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Limit<T> {
    /// The usual limit. Lengths grow with a rig that is larger than a usual adult.
    #[default]
    Usual,
    /// Exactly this.
    Set(T),
    /// Not checked.
    Off,
}

impl<T> Limit<T> {
    fn or(self, usual: T) -> Option<T> {
        match self {
            Self::Usual => Some(usual),
            Self::Set(limit) => Some(limit),
            Self::Off => None,
        }
    }
}

/// The settings of all gates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// Metres either way from the standing hips height.
    pub hips: Limit<f64>,
    /// Metres either way from the floor for the lowest foot.
    pub foot: Limit<f64>,
    /// The range of ground speed over root speed.
    pub stance_speed: Limit<[f64; 2]>,
    /// The range of game speed over ground speed, outside which there is a warning.
    pub play_rate: Limit<[f64; 2]>,
    /// Metres that a loop may jump. The usual limit only warns.
    pub seam: Limit<f64>,
    /// The speed in m/s at which the game means to move with this clip.
    pub game_speed: Option<f64>,
}

/// The limits that hold for one clip; a gate that does not apply has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InForce {
    /// See [`Limits::hips`].
    pub hips: Option<f64>,
    /// See [`Limits::foot`].
    pub foot: Option<f64>,
    /// See [`Limits::stance_speed`].
    pub stance_speed: Option<[f64; 2]>,
    /// See [`Limits::play_rate`].
    pub play_rate: Option<[f64; 2]>,
    /// See [`Limits::seam`].
    pub seam: Option<f64>,
}

impl Limits {
    /// The seam is checked on loops, and all else on idles, walks and runs.
    pub fn in_force(&self, rig: &Rig, info: &ClipInfo) -> InForce {
        // Short legs dip and bob as far as long ones when they are animated by hand.
        let size = size_of(rig).max(1.0);
        let is_gait = info.kind != ClipKind::Other;
        let hips = if info.kind == ClipKind::Run { RUN_HIPS } else { HIPS };
        InForce {
            hips: self.hips.or(hips * size).filter(|_| is_gait),
            foot: self.foot.or(FOOT * size).filter(|_| is_gait),
            stance_speed: self.stance_speed.or(STANCE_SPEED).filter(|_| is_gait),
            play_rate: self.play_rate.or(PLAY_RATE).filter(|_| is_gait),
            seam: self.seam.or(SEAM * size).filter(|_| info.looping),
        }
    }
}

/// What a gate looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// The height of the hips.
    Hips,
    /// The height of the lowest foot.
    Foot,
    /// The ground speed, against the root's.
    StanceSpeed,
    /// The ground speed, against the game's.
    PlayRate,
    /// The seam of a loop.
    Seam,
    /// Whether anything moves in a walk or a run. It has no limit to set.
    Motion,
}

impl Gate {
    /// What usually mends a clip that is outside this limit, in a pack's words.
    pub fn remedy(self) -> String {
        let (mend, key) = match self {
            Self::Hips => ("check its \"kind\" and \"unit\"", "hips"),
            Self::Foot => (
                "try \"plantFeet\": true for a foot that sinks or \"levelFloor\": true for a whole clip",
                "foot",
            ),
            Self::StanceSpeed => ("check its \"trim\" and \"root\"", "stanceSpeed"),
            Self::PlayRate => ("choose a clip nearer to that speed", "playRate"),
            Self::Seam => ("try \"trim\": \"cycle\" or \"closeSeam\": true", "seam"),
            Self::Motion => return "check its \"take\", \"trim\" and \"kind\"".to_owned(),
        };
        format!("{mend}, or set \"{key}\" under \"gates\"")
    }
}

/// A figure that is outside its limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The gate.
    pub gate: Gate,
    /// Whether it fails a build, rather than warns.
    pub fails: bool,
    /// The figure and the limit, in words.
    pub text: String,
}

/// Holds a clip's figures against the limits.
pub fn judge(rig: &Rig, info: &ClipInfo, figures: &Figures, limits: &Limits) -> Vec<Finding> {
    let in_force = limits.in_force(rig, info);
    let mut findings = heights(figures, &in_force);
    let sinking = figures.probe.map_or(0.0, |probe| -f64::from(probe.lowest_foot));
    let usual_for_runs = 0.0..=RUN_SINKING * size_of(rig).max(1.0);
    if info.kind == ClipKind::Run
        && limits.foot == Limit::Usual
        && usual_for_runs.contains(&sinking)
    {
        findings.iter_mut().for_each(|finding| finding.fails &= finding.gate != Gate::Foot);
    }
    if figures.is_motionless && matches!(info.kind, ClipKind::Walk | ClipKind::Run) {
        let text = "no bone moves in it".to_owned();
        findings.push(Finding { gate: Gate::Motion, fails: true, text });
    }
    findings.extend(speeds(figures, &in_force, limits.game_speed));
    if let Some(limit) = in_force.seam.filter(|&limit| figures.seam.distance > limit) {
        let bone = &rig.skeleton.bones[figures.seam.bone].name;
        let jump = cm(figures.seam.distance);
        let text = format!("bone {bone:?} jumps {jump} at the loop's seam (limit {})", cm(limit));
        findings.push(Finding { gate: Gate::Seam, fails: limits.seam != Limit::Usual, text });
    }
    findings
}

fn cm(metres: f64) -> String {
    format!("{:.1} cm", metres.abs() * 100.0)
}

fn heights(figures: &Figures, limits: &InForce) -> Vec<Finding> {
    let Some(probe) = figures.probe else { return Vec::new() };
    let [low, high] = probe.hips;
    let hips = f64::from(if -low > high { low } else { high });
    let checks = [
        (Gate::Hips, hips, limits.hips, "the hips get", "their standing height"),
        (Gate::Foot, probe.lowest_foot.into(), limits.foot, "the lowest foot is", "the floor"),
    ];
    let finding = |(gate, figure, limit, subject, datum): (Gate, f64, Option<f64>, &str, &str)| {
        let limit = limit.filter(|&limit| figure.abs() > limit || figure.is_nan())?;
        let side = if figure < 0.0 { "under" } else { "over" };
        let text = format!("{subject} {} {side} {datum} (limit ±{})", cm(figure), cm(limit));
        Some(Finding { gate, fails: true, text })
    };
    checks.into_iter().filter_map(finding).collect()
}

fn speeds(figures: &Figures, limits: &InForce, game_speed: Option<f64>) -> Vec<Finding> {
    let Some(ground) = figures.ground_speed() else {
        let text = "the feet are down for under 4 steps of 1/120 s, so there is no ground speed";
        let finding = Finding { gate: Gate::StanceSpeed, fails: true, text: text.to_owned() };
        return figures.probe.and(limits.stance_speed).map(|_| finding).into_iter().collect();
    };
    let outside = |ratio: f64, range: Option<[f64; 2]>| {
        let [low, high] = range.filter(|&[low, high]| !(low..=high).contains(&ratio))?;
        Some(format!("a ratio of {ratio:.2} (limit {low} to {high})"))
    };
    let slide = figures.root_speed.and_then(|root| {
        let ratio = outside(ground / root, limits.stance_speed)?;
        let text = format!("the stance speed is {ground:.2} m/s and the root's {root:.2}, {ratio}");
        Some(Finding { gate: Gate::StanceSpeed, fails: true, text })
    });
    let hurry = game_speed.filter(|&game| game > 0.0).and_then(|game| {
        let ratio = outside(game / ground, limits.play_rate)?;
        let text = format!("the game speed is {game:.2} m/s and the ground's {ground:.2}, {ratio}");
        Some(Finding { gate: Gate::PlayRate, fails: false, text })
    });
    slide.into_iter().chain(hurry).collect()
}
