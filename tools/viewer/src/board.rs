//! A clip's place on the board: its figure, its measurements and their verdicts. A motion
//! database's place there is a chart of what it covers.

use crate::{Card, CardRow, Chart, ChartAxis, Panel, Scatter, Verdict};
use throng_asset::Clip;
use throng_asset::mesh::FittedMesh;
use throng_asset::motion::{self, Figures, Finding, Gate, InForce, Limits, Stepping};
use throng_databases::{Coverage, CoveredFrame};
use throng_formats::Rig;
use throng_rigging::roles::twists;

/// People who walk straighten the supporting knee to within these degrees.
const USUAL_STANCE_KNEE: f64 = 19.0;
/// The degrees of twist from which skin visibly pinches.
const PINCHING_TWIST: f64 = 90.0;
/// The m/s and the degrees a second that a chart always shows either way. People in a crowd need as much.
const CHARTED_SPEED: f64 = 1.0;
const CHARTED_TURNING: f64 = 90.0;

/// The chart of a motion database: speed against turning rate, and the directions of its travel.
pub fn chart(label: &str, coverage: &Coverage) -> Chart {
    let axis = |label: &str, least_reach: f64| ChartAxis { label: label.to_owned(), least_reach };
    let points = |place: fn(&CoveredFrame) -> [f64; 2]| {
        coverage.frames.iter().map(|frame| (place(frame), frame.is_copy)).collect()
    };
    let turns = Scatter {
        caption: "Each mark is the second after a frame. People can go at a speed and turn at a \
                  rate only where there are marks; elsewhere their feet slide."
            .to_owned(),
        axes: [
            axis("speed, m/s (backwards is negative)", CHARTED_SPEED),
            axis("turning, °/s (left is positive)", CHARTED_TURNING),
        ],
        points: points(|own| [own.velocity.mag().copysign(own.velocity.z), own.turning]),
    };
    let directions = Scatter {
        caption:
            "The same frames by their direction, for a person who faces the right of the plot."
                .to_owned(),
        axes: [axis("forwards, m/s", CHARTED_SPEED), axis("to the left, m/s", CHARTED_SPEED)],
        points: points(|own| [own.velocity.z, own.velocity.x]),
    };
    Chart {
        title: label.to_owned(),
        lines: coverage.lines(),
        legend: ["as recorded", "only in copies: mirrored, or at another pace or stride"]
            .map(str::to_owned),
        plots: vec![turns, directions],
    }
}

/// The panel of one clip, judged by its pack's limits where those are known.
///
/// An archive does not store limits. So without them a clip is held to the usual ones, and one
/// that its pack has passed is only remarked on.
pub fn panel(
    label: &str,
    rig: &Rig,
    mesh: Option<&FittedMesh>,
    clip: &Clip,
    limits: Option<&Limits>,
) -> Panel {
    let figures = motion::measure(rig, clip);
    let usual = Limits::default();
    let mut findings = motion::judge(rig, &clip.info, &figures, limits.unwrap_or(&usual));
    if limits.is_none() && clip.info.build_hash.is_some() {
        for finding in findings.iter_mut().filter(|finding| finding.fails) {
            finding.fails = false;
            finding.text.push_str(", which its pack allows");
        }
    }
    let limits = limits.unwrap_or(&usual);
    let in_force = limits.in_force(rig, &clip.info);
    let mut rows = rows(&figures, &in_force, limits.game_speed, &findings);
    rows.extend(motion::stepping(rig, clip).into_iter().flat_map(stepping_rows));
    rows.extend(twist_row(rig, clip));
    let card = Card {
        rows,
        notes: findings.into_iter().map(|finding| finding.text).collect(),
        band: in_force.foot.map(|limit| [-limit as f32, limit as f32]),
        ..Card::with_foot_heights(rig, clip)
    };
    Panel { card: Some(card), ..Panel::of_clip(label, rig, mesh, clip) }
}

fn rows(
    figures: &Figures,
    limits: &InForce,
    game_speed: Option<f64>,
    findings: &[Finding],
) -> Vec<CardRow> {
    let row = |label: &str, value: String, gate: Gate, limit: Option<String>| {
        let verdict = match findings.iter().find(|finding| finding.gate == gate) {
            Some(finding) if finding.fails => Verdict::Failed,
            Some(_) => Verdict::Warned,
            None if limit.is_some() => Verdict::Passed,
            None => Verdict::Unjudged,
        };
        CardRow { label: label.to_owned(), value, limit: limit.unwrap_or_default(), verdict }
    };
    let either_way = |limit: Option<f64>| limit.map(|metres| format!("±{:.1} cm", metres * 100.0));
    let range = |limit: Option<[f64; 2]>| limit.map(|[low, high]| format!("{low}–{high}"));
    let mut rows = Vec::new();
    if findings.iter().any(|finding| finding.gate == Gate::Motion) {
        rows.push(row("motion", "none".to_owned(), Gate::Motion, None));
    }
    if let Some(probe) = figures.probe {
        let [low, high] = probe.hips.map(signed_cm);
        let foot = signed_cm(probe.lowest_foot);
        rows.push(row("hips", format!("{low}…{high} cm"), Gate::Hips, either_way(limits.hips)));
        rows.push(row("lowest foot", format!("{foot} cm"), Gate::Foot, either_way(limits.foot)));
        if figures.ground_speed().is_none() {
            rows.push(row("ground speed", "too few steps".to_owned(), Gate::StanceSpeed, None));
        }
    }
    if let Some(ground) = figures.ground_speed() {
        let value = format!("{ground:.2} m/s");
        rows.push(CardRow { label: "ground speed".to_owned(), value, ..CardRow::default() });
        rows.extend(figures.root_speed.map(|root| {
            row(
                "stance/root",
                format!("{:.2}", ground / root),
                Gate::StanceSpeed,
                range(limits.stance_speed),
            )
        }));
        rows.extend(game_speed.filter(|&game| game > 0.0).map(|game| {
            row(
                "game/ground",
                format!("{:.2}", game / ground),
                Gate::PlayRate,
                range(limits.play_rate),
            )
        }));
    }
    let in_cm = |metres: f64| format!("{:.1} cm", metres * 100.0);
    rows.push(row("seam", in_cm(figures.seam.distance), Gate::Seam, limits.seam.map(in_cm)));
    rows
}

/// These have no verdict, since a style may differ from what people usually do on purpose.
fn stepping_rows(stepping: Stepping) -> Vec<CardRow> {
    let Stepping { cadence, step_length, stance_knee, usual_cadence } = stepping;
    let row = |label: &str, value: String, usual: Option<String>| CardRow {
        label: label.to_owned(),
        value,
        limit: usual.map(|usual| format!("usually {usual}")).unwrap_or_default(),
        verdict: Verdict::Unjudged,
    };
    let mut rows = vec![
        row(
            "cadence",
            format!("{cadence:.0}/min"),
            usual_cadence.map(|usual| format!("{usual:.0}")),
        ),
        row("step length", format!("{:.0} cm", step_length * 100.0), None),
    ];
    rows.extend(stance_knee.map(|bend| {
        let usual = usual_cadence.map(|_| format!("≤ {USUAL_STANCE_KNEE}°"));
        row("stance knee", format!("{:.0}°", bend.to_degrees()), usual)
    }));
    rows
}

/// Only a twist that pinches the skin gets a row.
fn twist_row(rig: &Rig, clip: &Clip) -> Option<CardRow> {
    let degrees = twists::largest(rig, clip)?.1.to_degrees();
    (degrees > PINCHING_TWIST).then(|| CardRow {
        label: "twist".to_owned(),
        value: format!("{degrees:.0}°"),
        limit: format!("usually ≤ {PINCHING_TWIST}°"),
        verdict: Verdict::Unjudged,
    })
}

/// A height in centimetres, with its sign.
pub fn signed_cm(metres: f32) -> String {
    // Adding zero turns −0 into 0.
    format!("{:+.1}", (metres * 1000.0).round() / 10.0 + 0.0)
}
