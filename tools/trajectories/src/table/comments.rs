//! What the comments and titles above a table say about its frame rate and unit.

use super::names::name_and_unit;
use crate::units::{bracketed, length_unit};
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

/// The number or fraction after `framerate` or a leading `fps`, or before an `fps` that stands alone.
fn rate_in(text: &str) -> Option<f64> {
    let is_numeric = |letter: char| letter.is_ascii_digit() || ".,-+".contains(letter);
    let decimal = |word: &str| word.trim().trim_matches(',').replace(',', ".").parse::<f64>().ok();
    let number = |word: &str| match word.split_once('/') {
        Some((frames, seconds)) => Some(decimal(frames)? / decimal(seconds)?),
        None => decimal(word),
    };
    let text = with_fractions_joined(text);
    let text = text.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let keys = ["framerate", "frame rate", "frame_rate", "frame-rate", "frames per second"];
    let after_key = keys.iter().find_map(|key| Some(text.split_once(key)?.1));
    let Some(rest) = after_key.or_else(|| text.strip_prefix("fps")) else {
        let (before, after) = text.split_once("fps")?;
        return number(before.trim_end()).filter(|_| !after.contains(char::is_alphanumeric));
    };
    let mut words = rest
        .split(|letter: char| !letter.is_alphanumeric() && !is_numeric(letter) && letter != '/');
    let fillers = ["", "fps", "hz", "is", "of", "in"];
    let word = words.find(|word| !fillers.contains(&word.trim_matches([',', '-'])))?;
    number(word).or_else(|| number(word.trim_end_matches(|letter| !is_numeric(letter))))
}

/// A comment in which a slash is left only between two numbers, with no spaces around it.
fn with_fractions_joined(text: &str) -> String {
    let is_digit = |letter: char| letter.is_ascii_digit();
    // The unit 1/s has a number that is not the rate.
    let text = text.replace("[1/s]", " ").replace("(1/s)", " ").replace(" 1/s", " ");
    let mut joined = String::new();
    for piece in text.split('/').map(str::trim) {
        joined.push(if joined.ends_with(is_digit) && piece.starts_with(is_digit) {
            '/'
        } else {
            ' '
        });
        joined.push_str(piece);
    }
    joined
}

/// The unit in a column's line of Viswalk's legend, such as `* SIMSEC: Simulation second [s]`.
pub(super) fn unit_in_legend(lines: &[(usize, &str)], column: &str) -> Option<String> {
    let bare = |name: &str| name_and_unit(name.trim_start_matches(['"', '*', ' '])).0;
    let wanted = bare(column);
    lines.iter().find_map(|(_, line)| {
        let (_, description) = line.split_once(": ").filter(|(name, _)| bare(name) == wanted)?;
        bracketed(description).map(str::to_lowercase)
    })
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
