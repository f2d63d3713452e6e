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
        "us" | "µs" | "μs" | "usec" | "microseconds" => Some(1e-6),
        "ns" | "nsec" | "nanoseconds" => Some(1e-9),
        "min" | "minutes" => Some(60.0),
        "h" | "hours" => Some(3600.0),
        "d" | "days" => Some(86_400.0),
        _ => None,
    }
}

/// What a message calls a unit of this many metres.
pub(super) fn unit_name(metres: f64) -> String {
    let known = LENGTHS.iter().find(|(known, _)| *known == metres);
    known.map_or_else(|| format!("{metres} m"), |(_, spellings)| spellings[0].to_owned())
}

/// The same for a unit that may not have been stated, and is then the metre.
pub(super) fn unit_in_words(metres: Option<f64>) -> String {
    metres.map_or_else(|| "m (assumed)".to_owned(), unit_name)
}

/// What stands in the last square brackets of a description, which is usually its unit.
pub(super) fn bracketed(description: &str) -> Option<&str> {
    Some(description.rsplit_once('[')?.1.split_once(']')?.0.trim())
}
