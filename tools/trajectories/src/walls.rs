//! Reads walls from well-known text (WKT), or from a Vadere scenario.

use super::limits::{Allowance, read_rest};
use super::text::{decode, excerpt, is_json};
use super::{Wall, scenario};
use std::path::Path;
use throng_asset::{Error, Result};

const REMEDY: &str = "give WKT such as POLYGON ((0 0, 4 0, 4 2, 0 2, 0 0))";
/// The shapes that have walls, after any `MULTI`.
const LINES: [&str; 2] = ["LINESTRING", "LINEARRING"];
const RINGS: [&str; 2] = ["POLYGON", "TRIANGLE"];

/// Reads a file of walls in metres.
pub fn read_walls(path: &Path) -> Result<Vec<Wall>> {
    let file = std::fs::File::open(path).map_err(|cause| Error::reading(path, cause))?;
    let mut bytes = Vec::new();
    let walls = read_rest(file, path, &mut bytes).and_then(|()| parse_walls(&bytes));
    walls.map_err(|error| error.in_file(path))
}

/// Reads the bytes of a file of walls.
pub fn parse_walls(bytes: &[u8]) -> Result<Vec<Wall>> {
    let text = decode(&Allowance::for_size(bytes.len() as u64).unpacked(bytes)?)?;
    if is_json(&text) { scenario::walls(&text) } else { well_known(&text) }
}

/// Every ring and line of the polygons, line strings and collections of them in some WKT. Points,
/// heights and the text around the shapes, such as the other cells of a CSV file, are passed over.
fn well_known(text: &str) -> Result<Vec<Wall>> {
    let text = text.to_ascii_uppercase();
    let fault = |offset: usize, problem: String| {
        Error::new(format!("line {}: {problem}", text[..offset].matches('\n').count() + 1), REMEDY)
    };
    let mut walls = Vec::new();
    let mut shape = None;
    let mut depth = 0_usize;
    let mut from = 0;
    let mut was_open = false;
    for (at, bracket) in text.match_indices(['(', ')']) {
        let between = &text[from..at];
        let is_open = bracket == "(";
        if is_open {
            shape = shape_named(between).or(shape.filter(|_| depth > 0));
            depth += 1;
        } else {
            depth = depth.checked_sub(1).ok_or_else(|| fault(at, "a ) closes nothing".into()))?;
        }
        match shape.filter(|_| was_open && !is_open) {
            Some(name) if LINES.contains(&name) || RINGS.contains(&name) => {
                let wall = points(between, RINGS.contains(&name));
                walls.push(wall.map_err(|problem| fault(from, problem))?);
            }
            Some("POINT") | None => {}
            Some(name) => return Err(fault(from, format!("{} is not read", excerpt(name)))),
        }
        (from, was_open) = (at + 1, is_open);
    }
    if depth > 0 {
        return Err(fault(text.len(), "it ends before every ( is closed".into()));
    }
    if walls.is_empty() && !text.contains("EMPTY") {
        return Err(Error::new("it holds no polygon and no line string", REMEDY));
    }
    Ok(walls)
}

/// The shape whose name ends some text.
fn shape_named(text: &str) -> Option<&str> {
    let mut words = text.rsplit(|letter: char| !letter.is_ascii_alphabetic());
    let word = words.find(|word| !["", "Z", "M", "ZM", "EMPTY"].contains(word))?;
    let name = word.trim_start_matches("MULTI").trim_end_matches(['Z', 'M']);
    let endings = ["POINT", "STRING", "RING", "POLYGON", "TRIANGLE", "CURVE", "COLLECTION"];
    endings.iter().any(|ending| name.ends_with(ending)).then_some(name)
}

fn points(list: &str, is_ring: bool) -> std::result::Result<Wall, String> {
    let point = |text: &str| {
        let number = |word: &str| word.parse::<f64>().ok().filter(|n| n.is_finite());
        match text.split_whitespace().map(number).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y] | &[x, y, _] | &[x, y, _, _]) => Ok([x, y]),
            _ => Err(format!("{} is not a point", excerpt(text.trim()))),
        }
    };
    let mut wall = list.split(',').map(point).collect::<std::result::Result<Wall, _>>()?;
    if wall.len() < 2 {
        return Err("a wall needs two points".to_owned());
    }
    if is_ring && wall.first() != wall.last() {
        wall.push(wall[0]);
    }
    Ok(wall)
}
