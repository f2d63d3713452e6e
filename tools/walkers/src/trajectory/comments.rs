//! What the comments and titles above a table say about its frame rate and unit.

use super::units::length_unit;
use throng_asset::{Error, Result};

/// The frame rate that some numbered lines state.
pub(super) fn frame_rate(lines: &[(usize, &str)]) -> Result<Option<f64>> {
    let mut stated: Option<(usize, f64)> = None;
    for &(line, text) in lines {
        let Some(rate) = rate_in(&text.to_lowercase()) else { continue };
        if !(rate.is_finite() && rate > 0.0) {
            let problem = format!("line {line}: the frame rate is {rate}");
            return Err(Error::new(problem, "make it a number above 0"));
        }
        if let Some((earlier, other)) = stated.filter(|&(_, other)| other != rate) {
            let problem = format!("line {earlier} says {other} fps, line {line} says {rate}");
            return Err(Error::new(problem, "remove the one that is wrong"));
        }
        stated = Some((line, rate));
    }
    Ok(stated.map(|(_, rate)| rate))
}

/// The number after `framerate` or a leading `fps`, or before an `fps` that stands alone.
fn rate_in(text: &str) -> Option<f64> {
    let is_numeric = |letter: char| letter.is_ascii_digit() || ".,-+".contains(letter);
    let number = |word: &str| word.trim_matches(',').replace(',', ".").parse::<f64>().ok();
    let text = text.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let keys = ["framerate", "frame rate", "frame_rate", "frame-rate", "frames per second"];
    let after_key = keys.iter().find_map(|key| Some(text.split_once(key)?.1));
    let Some(rest) = after_key.or_else(|| text.strip_prefix("fps")) else {
        let (before, after) = text.split_once("fps")?;
        return number(before.trim_end()).filter(|_| !after.contains(char::is_alphanumeric));
    };
    let mut words = rest.split(|letter: char| !letter.is_alphanumeric() && !is_numeric(letter));
    let fillers = ["", "fps", "hz", "is", "of", "in"];
    let word = words.find(|word| !fillers.contains(&word.trim_matches([',', '-'])))?;
    number(word).or_else(|| number(word.trim_end_matches(|letter| !is_numeric(letter))))
}

/// The unit of positions that some lines state. `x/cm` outranks `in cm` on a line about positions,
/// which outranks `in cm` on any other; lines of one rank that disagree state nothing.
pub(super) fn position_unit(lines: &[(usize, &str)]) -> Option<f64> {
    let claims: Vec<_> = lines.iter().flat_map(|(_, text)| claims(&text.to_lowercase())).collect();
    let best = claims.iter().map(|&(rank, _)| rank).max()?;
    let mut units = claims.iter().filter(|claim| claim.0 == best).map(|&(_, unit)| unit);
    let unit = units.next()?;
    units.all(|other| other == unit).then_some(unit)
}

fn claims(text: &str) -> Vec<(u8, f64)> {
    // A slash stays in its word, so that `in m/s` is no unit of length.
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '/');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mentions = |stems: &[&str]| words.iter().any(|word| stems.contains(word));
    let is_about_positions =
        mentions(&["x", "position", "positions", "coordinate", "coordinates", "unit", "units"]);
    let is_about_else = mentions(&["z", "height", "heights", "radius", "width", "axes"]);
    let mut claims = Vec::new();
    for (at, word) in words.iter().enumerate() {
        claims.extend(word.strip_prefix("x/").and_then(length_unit).map(|unit| (2, unit)));
        let next = words.get(at + 1).filter(|next| **next != "in");
        if ["in", "unit", "units"].contains(word) && (is_about_positions || !is_about_else) {
            let unit = next.and_then(|next| length_unit(next));
            claims.extend(unit.map(|unit| (u8::from(is_about_positions), unit)));
        }
    }
    claims
}
