//! Reads BVH motion capture.

mod parse;

use super::ImportOptions;
use super::limits::work_allowed;
use super::scene::{KeyTiming, Keyed, Scene, SceneNode, Take, TakeValues};
use parse::{BvhJoint, MotionRows, WordReader};
use throng_asset::math::{Quat, Transform, Up, Vec3, turn_to_y};
use throng_asset::{Report, Result};

/// The units that BVH files come in, as metres and as `--unit` spells them. MakeHuman writes
/// decimetres, and the last is that of the CMU motion capture database.
pub(super) const USUAL_UNITS: [(f64, &str); 6] =
    [(1.0, "m"), (0.1, "dm"), (0.01, "cm"), (0.001, "mm"), (0.0254, "in"), (0.056444, "0.056444")];
/// The length along the bones from a person's toe to a fingertip, in metres.
const PERSON_SPAN: f64 = 2.2;
/// A joint whose position is under this share of its offset would lie on its parent.
const COLLAPSED: f64 = 0.1;
/// With fewer such joints than this, a file may mean them so.
const FEWEST_COLLAPSED: usize = 3;

struct Capture {
    joints: Vec<BvhJoint>,
    rows: MotionRows,
    width: usize,
    /// Takes the file's up to +Y.
    upright: Transform,
    /// Whether positions are counted from the offsets, where they should replace them.
    adds_positions: bool,
}

pub(super) fn read(text: &str, options: &ImportOptions, report: &dyn Report) -> Result<Scene> {
    let mut words = WordReader::new(text);
    let joints = parse::hierarchy(&mut words)?;
    let width = joints.iter().map(|joint| joint.channels.len()).sum();
    let turn = turn_to_y(options.up.unwrap_or(Up::Y));
    let upright = Transform { rotation: turn, ..Transform::IDENTITY };
    let rows = parse::rows(&mut words, width, report)?;
    let mut capture = Capture { joints, rows, width, upright, adds_positions: false };
    if capture.is_collapsed() {
        report.warn("its positions leave its bones no length, so they are added to the offsets");
        capture.adds_positions = true;
    }
    let nodes = capture.nodes();
    let unit = options.unit.unwrap_or_else(|| capture.guess_unit(report));
    let takes = (capture.rows.count > 0).then(|| capture.into_take()).into_iter().collect();
    let (unit_is_guess, up_is_guess) = (options.unit.is_none(), options.up.is_none());
    let work_allowed = work_allowed(text.len());
    Ok(Scene { takes, unit, unit_is_guess, up_is_guess, work_allowed, ..Scene::new(nodes) })
}

impl Capture {
    fn nodes(&self) -> Vec<SceneNode> {
        // Some files rest along Y and leave it to their rows to stand the figure along Z.
        let extent = |turn: Quat| -> f64 {
            let bones = self.joints.iter().filter(|joint| joint.parent.is_some());
            bones.map(|joint| (turn * joint.offset).y.abs()).sum()
        };
        let rests_upright = extent(Quat::IDENTITY) >= extent(self.upright.rotation);
        let node = |joint: &BvhJoint| {
            let rest = Transform { translation: joint.offset, ..Transform::IDENTITY };
            let rest = if rests_upright { rest } else { self.stood(joint, rest) };
            SceneNode { name: joint.name.clone(), parent: joint.parent, rest, is_joint: true }
        };
        self.joints.iter().map(node).collect()
    }

    /// The turn to Y up goes on the top joints, so that every bone keeps its own axes.
    fn stood(&self, joint: &BvhJoint, local: Transform) -> Transform {
        if joint.parent.is_none() { self.upright.then(local) } else { local }
    }

    fn row(&self, row: usize) -> impl Iterator<Item = Transform> {
        let mut numbers = self.rows.numbers[row * self.width..].iter();
        self.joints.iter().map(move |joint| {
            let mut local = Transform { translation: joint.offset, ..Transform::IDENTITY };
            for (channel, &number) in joint.channels.iter().zip(&mut numbers) {
                match channel.part {
                    0 if self.adds_positions => local.translation[channel.axis] += number,
                    0 => local.translation[channel.axis] = number,
                    1 => {
                        let mut axis = Vec3::zero();
                        axis[channel.axis] = 1.0;
                        local.rotation = local.rotation * Quat::about(axis, number.to_radians());
                    }
                    _ => local.scale[channel.axis] = number,
                }
            }
            self.stood(joint, local)
        })
    }

    /// Whether the first row puts most joints that have positions onto their parents, as it does
    /// in some of MakeHuman's files.
    fn is_collapsed(&self) -> bool {
        let is_placed = |joint: &BvhJoint| {
            joint.parent.is_some()
                && joint.offset != Vec3::zero()
                && joint.channels.iter().any(|channel| channel.part == 0)
        };
        let placed = || self.joints.iter().zip(self.row(0)).filter(|(joint, _)| is_placed(joint));
        let collapsed = placed()
            .filter(|(joint, local)| local.translation.mag() < COLLAPSED * joint.offset.mag())
            .count();
        collapsed >= FEWEST_COLLAPSED && 2 * collapsed > placed().count()
    }

    /// The longest way along the bones from one tip to another, which no pose changes.
    fn span(&self) -> f64 {
        let lengths: Vec<f64> = self.row(0).map(|local| local.translation.mag()).collect();
        let longest_end = |joint: &BvhJoint| joint.ends.iter().map(Vec3::mag).reduce(f64::max);
        let mut reach: Vec<Option<f64>> = self.joints.iter().map(longest_end).collect();
        let mut span = None;
        for (index, joint) in self.joints.iter().enumerate().rev() {
            let Some(parent) = joint.parent else { continue };
            let branch = reach[index].unwrap_or(0.0) + lengths[index];
            if let Some(other) = reach[parent] {
                span = Some((branch + other).max(span.unwrap_or(0.0)));
            }
            reach[parent] = Some(branch.max(reach[parent].unwrap_or(0.0)));
        }
        span.or(reach[0]).unwrap_or(0.0)
    }

    fn guess_unit(&self, report: &dyn Report) -> f64 {
        let span = self.span();
        // The logarithm makes twice too large as bad as twice too small.
        let misfit = |unit: f64| (span * unit / PERSON_SPAN).ln().abs();
        let best = USUAL_UNITS.into_iter().min_by(|a, b| misfit(a.0).total_cmp(&misfit(b.0)));
        let (unit, name) = best.unwrap_or(USUAL_UNITS[0]);
        report.warn(&format!(
            "BVH has no unit; assumed --unit {name}, which comes nearest to a person's size"
        ));
        unit
    }

    fn into_take(self) -> Take {
        Take {
            name: String::new(),
            duration: (self.rows.count - 1) as f64 * self.rows.frame_time,
            timing: KeyTiming::Rows(self.rows.count),
            // The offsets are part of the capture: other lengths would make its feet slide.
            keyed: (0..self.joints.len()).map(|joint| (joint, [Keyed::Smooth; 3])).collect(),
            floats: Vec::new(),
            motion: Box::new(self),
        }
    }
}

impl TakeValues for Capture {
    /// Gives the nearest row, since a take of rows is sampled on them alone.
    fn pose(&self, time: f64, locals: &mut [Transform]) {
        let row = ((time / self.rows.frame_time).round() as usize).min(self.rows.count - 1);
        locals.iter_mut().zip(self.row(row)).for_each(|(local, key)| *local = key);
    }
}
