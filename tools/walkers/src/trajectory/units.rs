//! Units of length and time, as files spell them.

/// Units of length, each with its spellings; the first is the one that `--unit` takes, if any.
const LENGTHS: [(f64, &[&str]); 6] = [
    (1.0, &["m", "meter", "meters", "metre", "metres"]),
    (0.01, &["cm", "centimeter", "centimeters", "centimetre", "centimetres"]),
    (0.001, &["mm", "millimeter", "millimeters", "millimetre", "millimetres"]),
    (0.0254, &["in", "inch", "inches"]),
    (0.3048, &["ft", "foot", "feet"]),
    (1000.0, &["km"]),
];

/// The metres in a unit of length, given in lower case.
pub(super) fn length_unit(word: &str) -> Option<f64> {
    LENGTHS.iter().find(|(_, spellings)| spellings.contains(&word)).map(|&(metres, _)| metres)
}

/// The seconds in a unit of time, given in lower case.
pub(super) fn time_unit(word: &str) -> Option<f64> {
    match word {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1.0),
        "ms" | "msec" | "millis" | "milliseconds" => Some(0.001),
        "min" | "minutes" => Some(60.0),
        _ => None,
    }
}

/// What a message calls a unit of this many metres.
pub(super) fn unit_name(metres: f64) -> String {
    let known = LENGTHS.iter().find(|(known, _)| *known == metres);
    known.map_or_else(|| format!("{metres} m"), |(_, spellings)| spellings[0].to_owned())
}
