//! Reads the walls of a Vadere scenario: its obstacles, and the inner edge of its bounds.

use super::Wall;
use super::text::json_fault;
use serde::Deserialize;
use std::f64::consts::TAU;
use throng_asset::{Error, Result};

/// The sides with which a round obstacle is drawn. They keep within 0.5% of its radius.
const CIRCLE_SIDES: u32 = 32;

#[derive(Deserialize)]
struct VadereFile {
    // Early versions call it so.
    #[serde(alias = "vadere")]
    scenario: VadereScenario,
}

#[derive(Deserialize)]
struct VadereScenario {
    topography: Topography,
}

#[derive(Deserialize)]
struct Topography {
    attributes: TopographyAttributes,
    obstacles: Vec<Obstacle>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TopographyAttributes {
    bounds: Rectangle,
    bounding_box_width: f64,
    bounded: Option<bool>,
}

#[derive(Deserialize)]
struct Obstacle {
    shape: ObstacleShape,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "UPPERCASE")]
enum ObstacleShape {
    Rectangle(Rectangle),
    Polygon { points: Vec<VaderePoint> },
    Circle { center: VaderePoint, radius: f64 },
}

#[derive(Deserialize)]
struct VaderePoint {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
struct Rectangle {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Rectangle {
    fn corners(&self, inset: f64) -> Wall {
        let [left, right] = [self.x + inset, self.x + self.width - inset];
        let [near, far] = [self.y + inset, self.y + self.height - inset];
        vec![[left, near], [right, near], [right, far], [left, far]]
    }
}

impl ObstacleShape {
    fn corners(&self) -> Wall {
        match self {
            Self::Rectangle(rectangle) => rectangle.corners(0.0),
            Self::Polygon { points } => points.iter().map(|point| [point.x, point.y]).collect(),
            Self::Circle { center, radius } => (0..CIRCLE_SIDES)
                .map(|side| (TAU * f64::from(side) / f64::from(CIRCLE_SIDES)).sin_cos())
                .map(|(sin, cos)| [center.x + radius * cos, center.y + radius * sin])
                .collect(),
        }
    }
}

pub(super) fn walls(text: &str) -> Result<Vec<Wall>> {
    let fault = |problem: String| Error::new(problem, "give a .scenario that Vadere saved, or WKT");
    let file: VadereFile = serde_json::from_str(text).map_err(|cause| {
        fault(format!("it is a JSON file, but no Vadere scenario: {}", json_fault(&cause)))
    })?;
    let Topography { attributes, obstacles } = file.scenario.topography;
    let edge = attributes.bounds.corners(attributes.bounding_box_width);
    let edge = Some(edge).filter(|_| attributes.bounded != Some(false));
    let outlines =
        edge.into_iter().chain(obstacles.iter().map(|obstacle| obstacle.shape.corners()));
    let ring = |mut wall: Wall| {
        if wall.len() < 2 || !wall.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(fault(
                "a shape has under two points, or one that is not finite".to_owned(),
            ));
        }
        wall.push(wall[0]);
        Ok(wall)
    };
    outlines.map(ring).collect()
}
