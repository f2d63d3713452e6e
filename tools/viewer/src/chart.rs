//! Plots of what a motion database covers, which a board shows above its clips.

use std::collections::BTreeMap;
use std::io::{self, Write};

/// The size of a plot's field in pixels, and the margins that hold its axes' text.
const FIELD: [f64; 2] = [420.0, 280.0];
const LEFT_MARGIN: f64 = 56.0;
const TOP_MARGIN: f64 = 10.0;
const RIGHT_MARGIN: f64 = 16.0;
const BOTTOM_MARGIN: f64 = 42.0;
/// The pixels of the squares into which points are gathered, so that a page does not grow with them.
const CELL: f64 = 5.0;
/// About how many steps an axis is marked in.
const STEPS: f64 = 6.0;

/// Some lines of text with plots beside each other. All its text is shown as text.
#[derive(Clone, Debug)]
pub struct Chart {
    /// The heading.
    pub title: String,
    /// Lines under the heading.
    pub lines: Vec<String>,
    /// What the dark points stand for, and then the light ones.
    pub legend: [String; 2],
    /// The plots.
    pub plots: Vec<Scatter>,
}

/// Points of two kinds over two axes.
#[derive(Clone, Debug)]
pub struct Scatter {
    /// A sentence on how to read it.
    pub caption: String,
    /// The axis across, and the one up.
    pub axes: [ChartAxis; 2],
    /// Each point's values, and whether it is light.
    pub points: Vec<([f64; 2], bool)>,
}

/// One axis of a plot.
#[derive(Clone, Debug)]
pub struct ChartAxis {
    /// What it measures, with the unit.
    pub label: String,
    /// It reaches at least this far either way from 0, so that what is missing can be seen.
    pub least_reach: f64,
}

/// An axis in whole steps of a round size.
struct Ruler {
    step: f64,
    ends: [f64; 2],
}

impl Ruler {
    fn new(axis: &ChartAxis, values: impl Iterator<Item = f64>) -> Self {
        let reach = [-axis.least_reach, axis.least_reach];
        let [low, high] =
            values.fold(reach, |[low, high], value| [low.min(value), high.max(value)]);
        let rough = (high - low) / STEPS;
        let power = 10_f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|round| round * power * 1.5 > rough);
        let step = round.unwrap_or(10.0) * power;
        Self { step, ends: [(low / step).floor(), (high / step).ceil()] }
    }

    /// How far along the axis a value is, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        (value / self.step - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    /// The share and the text of each mark.
    fn marks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        (self.ends[0] as i32..=self.ends[1] as i32).map(move |count| {
            let value = f64::from(count) * self.step;
            (self.share(value), format!("{value:.decimals$}").replace('-', "−"))
        })
    }
}

impl Chart {
    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, r#"<figure class="chart"><h2>{}</h2>"#, escaped(&self.title))?;
        self.lines.iter().try_for_each(|line| write!(out, "<p>{}</p>", escaped(line)))?;
        let [dark, light] = self.legend.each_ref().map(|text| escaped(text));
        write!(out, r#"<p><i class="dark"></i>{dark} <i class="light"></i>{light}</p>"#)?;
        self.plots.iter().try_for_each(|plot| plot.write(out))?;
        write!(out, "</figure>")
    }
}

impl Scatter {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let points = || self.points.iter().filter(|([x, y], _)| x.is_finite() && y.is_finite());
        let [across, up] =
            [0, 1].map(|axis| Ruler::new(&self.axes[axis], points().map(|(own, _)| own[axis])));
        let [width, height] = FIELD;
        let (outer_width, outer_height) =
            (LEFT_MARGIN + width + RIGHT_MARGIN, TOP_MARGIN + height + BOTTOM_MARGIN);
        let caption = escaped(&self.caption);
        write!(
            out,
            r#"<div><svg role="img" aria-label="{caption}" viewBox="-{LEFT_MARGIN} -{TOP_MARGIN} {outer_width} {outer_height}">"#
        )?;
        for (share, text) in across.marks() {
            let (x, y) = (share * width, height + 16.0);
            write!(out, r#"<path d="M{x:.1} 0v{height}"/><text x="{x:.1}" y="{y}">{text}</text>"#)?;
        }
        for (share, text) in up.marks() {
            let y = (1.0 - share) * height;
            write!(
                out,
                r#"<path d="M0 {y:.1}h{width}"/><text class="up" x="-6" y="{y:.1}">{text}</text>"#
            )?;
        }
        let [x, y] = [across.share(0.0) * width, (1.0 - up.share(0.0)) * height];
        write!(out, r#"<path class="zero" d="M{x:.1} 0v{height}M0 {y:.1}h{width}"/>"#)?;

        // A square is dark if any of its points is.
        let mut cells = BTreeMap::new();
        for &([x, y], is_light) in points() {
            let place = [across.share(x) * width, (1.0 - up.share(y)) * height];
            *cells.entry(place.map(|pixels| (pixels / CELL).round() as i32)).or_insert(true) &=
                is_light;
        }
        for (class, wanted) in [("light", true), ("dark", false)] {
            write!(out, r#"<path class="{class}" d=""#)?;
            for (cell, _) in cells.iter().filter(|(_, is_light)| **is_light == wanted) {
                let [x, y] = cell.map(|count| (f64::from(count) - 0.5) * CELL);
                write!(out, "M{x} {y}h{CELL}v{CELL}h-{CELL}z")?;
            }
            write!(out, r#""/>"#)?;
        }
        let [below, beside] = self.axes.each_ref().map(|axis| escaped(&axis.label));
        write!(out, r#"<text x="{}" y="{}">{below}</text>"#, width / 2.0, height + 36.0)?;
        write!(
            out,
            r#"<text transform="rotate(-90)" x="-{}" y="-42">{beside}</text>"#,
            height / 2.0
        )?;
        write!(out, r#"</svg><p class="remark">{caption}</p></div>"#)
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
