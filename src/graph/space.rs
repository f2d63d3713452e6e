//! Blend spaces: from parameters to the few clips that play and their weights, in lanes.

use super::{GraphClip, Motion};
use crate::cycle::gaits::{GaitPair, GaitSpeed, rate_and_stride};
use crate::cycle::markers::Cycle;
use crate::operation::{Declarations, ParameterField};
use crate::{Error, Result, state};
use throng_formats::graph::{MAX_MOTION_CLIPS, Space as StoredSpace};
use throng_kernels::{Scalar, Value, Vector};

type Point = [f32; 2];

/// How a motion's clips are weighted.
pub(super) enum Space {
    Single,
    Line {
        parameter: ParameterField,
        places: Vec<f32>,
    },
    Plane {
        parameters: [ParameterField; 2],
        points: Vec<Point>,
        triangles: Vec<usize>,
        outline: Vec<usize>,
    },
    Gaits {
        parameter: ParameterField,
        speeds: Vec<GaitSpeed>,
        has_idle: bool,
    },
}

/// Up to three of a motion's clips.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub clips: Vector,
    /// They sum to one.
    pub weights: Vector,
    pub rate: Scalar,
}

impl Motion {
    /// Checks its clips and puts them in the order that its space counts them in.
    pub(super) fn arrange(&mut self) -> Result<()> {
        let count = self.clips.len();
        if self.space != StoredSpace::Single && !(1..=MAX_MOTION_CLIPS).contains(&count) {
            let problem = format!("it blends {count} clips; give from 1 to {MAX_MOTION_CLIPS}");
            return Err(Error::invalid(problem));
        }
        if matches!(self.space, StoredSpace::Gaits(_)) {
            for (clip, place) in &mut self.clips {
                place[0] = place_among_gaits(clip)?;
            }
            if self.clips.iter().all(|(clip, _)| clip.is_idle()) {
                return Err(Error::invalid("its gaits are all idles; add a walk or a run"));
            }
        }
        // Adding zero turns −0 into +0, so that equal places end up side by side.
        let order = |(_, [x, y]): &(GraphClip, Point)| [x + 0.0, y + 0.0];
        self.clips.sort_by(|a, b| {
            let ([ax, ay], [bx, by]) = (order(a), order(b));
            ax.total_cmp(&bx).then(ay.total_cmp(&by))
        });
        let name = |index: usize| self.clips[index].0.clip.name();
        for (index, (_, place)) in self.clips.iter().enumerate() {
            let fault = if !place.iter().all(|number| number.is_finite()) {
                format!("clip {:?} is at {place:?}; give a finite place", name(index))
            } else if index > 0 && self.clips[index - 1].1 == *place {
                let (a, b) = (name(index - 1), name(index));
                format!("clips {a:?} and {b:?} have the same place or speed; leave one out")
            } else {
                continue;
            };
            return Err(Error::invalid(fault));
        }
        Ok(())
    }
}

/// An idle is put after the fastest gait.
fn place_among_gaits(clip: &GraphClip) -> Result<f32> {
    let speed = if clip.is_idle() { Some(f32::MAX) } else { clip.ground_speed() };
    speed.filter(|&speed| speed > 0.0).ok_or_else(|| {
        Error::invalid(format!(
            "clip {:?} has no measured ground speed; build it from a pack as a walk, run or idle",
            clip.clip.name()
        ))
    })
}

impl Space {
    /// The space of a motion that has been arranged.
    pub fn new(motion: &Motion, cycle: &Cycle, declared: &mut Declarations) -> Self {
        let points = Vec::from_iter(motion.clips.iter().map(|&(_, place)| place));
        match &motion.space {
            StoredSpace::Single => Self::Single,
            StoredSpace::Line(name) => Self::Line {
                parameter: declared.parameter_field(name),
                places: points.iter().map(|point| point[0]).collect(),
            },
            StoredSpace::Plane(names) => {
                let wide = |&[x, y]: &Point| delaunator::Point { x: x.into(), y: y.into() };
                let mesh = delaunator::triangulate(&Vec::from_iter(points.iter().map(wide)));
                let outline = match mesh.triangles.is_empty() {
                    // Points on one line are in order along it.
                    true => (0..points.len()).collect(),
                    false => mesh.hull.iter().chain(mesh.hull.first()).copied().collect(),
                };
                let parameters = names.each_ref().map(|name| declared.parameter_field(name));
                Self::Plane { parameters, points, triangles: mesh.triangles, outline }
            }
            StoredSpace::Gaits(name) => {
                let timed = |(clip, place): &(GraphClip, Point)| GaitSpeed {
                    speed: place[0],
                    alone_until: place[0],
                    alone_from: place[0],
                    seconds: cycle.timing(&clip.markers()).seconds(),
                };
                let gaits = motion.clips.iter().filter(|(clip, _)| !clip.is_idle());
                let speeds = Vec::from_iter(gaits.map(timed));
                let has_idle = speeds.len() < points.len();
                Self::Gaits { parameter: declared.parameter_field(name), speeds, has_idle }
            }
        }
    }

    /// The most clips that it plays at once.
    pub fn width(&self) -> usize {
        match self {
            Self::Single => 1,
            Self::Line { .. } | Self::Gaits { .. } => 2,
            Self::Plane { .. } => 3,
        }
    }

    pub fn pick(&self) -> Pick {
        // The limit keeps squares finite.
        let read = |parameter: ParameterField| {
            let value = parameter.load();
            value.abs().if_positive(value.clamp(-1e15, 1e15), 0.0.into())
        };
        match self {
            Self::Single => Pick::between([0.0.into(); 2], 0.0.into()),
            Self::Line { parameter, places } => on_line(places, read(*parameter)),
            Self::Plane { parameters, points, triangles, outline } => {
                let at = parameters.map(read);
                let inside = triangles.as_chunks().0.iter();
                inside.fold(on_outline(points, outline, at), |found, corners| {
                    let (inside, depth) = in_triangle(points, *corners, at);
                    found.switched(depth, inside)
                })
            }
            Self::Gaits { parameter, speeds, has_idle } => {
                let growth = state::growth();
                by_speed(speeds, *has_idle, read(*parameter).at_least(0.0) / growth)
            }
        }
    }
}

impl Pick {
    fn between([from, to]: [Scalar; 2], share: Scalar) -> Self {
        let zero = 0.0.into();
        let weights = Vector::join([1.0 - share, share, zero]);
        Self { clips: Vector::join([from, to, zero]), weights, rate: 1.0.into() }
    }

    /// `on` where the switch is positive, else this.
    pub fn switched(self, switch: Scalar, on: Self) -> Self {
        Self {
            clips: switch.if_positive(on.clips, self.clips),
            weights: switch.if_positive(on.weights, self.weights),
            rate: switch.if_positive(on.rate, self.rate),
        }
    }
}

fn on_line(places: &[f32], at: Scalar) -> Pick {
    let mut found = Value::from([0.0; 3]);
    for (index, pair) in places.windows(2).enumerate() {
        let share = at.ramp(pair[0], pair[1]);
        let here = Value::join([(index as f32).into(), (index as f32 + 1.0).into(), share]);
        found = at.if_less(pair[0], found, here);
    }
    let [from, to, share] = found.split();
    Pick::between([from, to], share)
}

/// The nearest point of a path through some of the points.
fn on_outline(points: &[Point], path: &[usize], [x, y]: [Scalar; 2]) -> Pick {
    let mut nearest = Value::from([0.0, 0.0, 0.0, f32::INFINITY]);
    for pair in path.windows(2) {
        let [[from_x, from_y], [to_x, to_y]] = [points[pair[0]], points[pair[1]]];
        let edge = [to_x - from_x, to_y - from_y, 0.0];
        let offset = Vector::join([x - from_x, y - from_y, 0.0.into()]);
        let share = (offset.dot(edge.into()) / edge[0].hypot(edge[1]).powi(2)).clamp(0.0, 1.0);
        let gap = Vector::from(edge).mul_add(-share, offset);
        let [from, to] = [pair[0], pair[1]].map(|index| Scalar::from(index as f32));
        let here = Value::join([from, to, share, gap.dot(gap)]);
        nearest = gap.dot(gap).if_less(nearest.slice::<1>(3), here, nearest);
    }
    let [from, to, share, _] = nearest.split();
    Pick::between([from, to], share)
}

/// The weights of a triangle's corners, and a number that is positive inside it.
fn in_triangle(points: &[Point], corners: [usize; 3], [x, y]: [Scalar; 2]) -> (Pick, Scalar) {
    // Rounding must not let a point on a shared edge fall between two triangles.
    const MARGIN: f32 = 1e-5;
    let [a, b, c] = corners.map(|corner| points[corner]);
    let area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    let (x, y) = (x - a[0], y - a[1]);
    // Each weight is the share of the area that lies opposite its corner, by Cramer's rule.
    let second = x.mul_add((c[1] - a[1]) / area, y * ((a[0] - c[0]) / area));
    let third = x.mul_add((a[1] - b[1]) / area, y * ((b[0] - a[0]) / area));
    let first = 1.0 - second - third;
    let pick = Pick {
        clips: corners.map(|corner| corner as f32).into(),
        weights: Vector::join([first, second, third]).at_least(Vector::splat(0.0)),
        rate: 1.0.into(),
    };
    (pick, second.at_most(third).at_most(first) + MARGIN)
}

fn by_speed(speeds: &[GaitSpeed], has_idle: bool, speed: Scalar) -> Pick {
    let GaitPair { lower, weights: [slow, fast], speed: made } = GaitPair::around(speeds, speed);
    let (pace, gaits) = (speed / made, Pick::between([lower, lower + 1.0], fast / (slow + fast)));
    if !has_idle {
        return Pick { rate: pace, ..gaits };
    }
    let (rate, stride) = rate_and_stride(pace);
    let shuffle = Pick::between([lower, (speeds.len() as f32).into()], 1.0 - stride);
    Pick { rate, ..gaits.switched(1.0 - stride, shuffle) }
}
