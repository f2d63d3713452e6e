//! Says which column of a table was taken for what, and which were not taken.

use super::columns::{Column, Columns};
use super::layout::TableLayout;
use super::scales::Scales;
use super::times::TableClock;
use crate::text::listed;
use crate::units::unit_in_words;
use crate::vertical::axis_names;
use throng_asset::Report;

pub(super) fn give(layout: &TableLayout, scales: &Scales, clock: &TableClock, report: &dyn Report) {
    let columns = &layout.columns;
    let Columns { id, time, position: [x, across], .. } = columns;
    let [across_name, up_name] = axis_names(columns.up);
    let mut parts = Vec::new();
    let mut say = |role: &str, found: &[Column], rest: &str| {
        let labels = Vec::from_iter(found.iter().map(|column| columns.label(column)));
        parts.extend((!found.is_empty()).then(|| format!("{role} = {}{rest}", labels.join(" "))));
    };
    let one = std::slice::from_ref;
    say("id", one(id), "");
    match columns.counts_frames {
        true => say("frame", one(time), ""),
        false => say("time", one(time), &format!(" {}", clock.in_words())),
    }
    say("x", one(x), "");
    say(across_name, one(across), "");
    say(up_name, columns.vertical.as_slice(), "");
    say("body height", columns.height.as_slice(), "");
    say("orientation", columns.orientation.as_slice().as_flattened(), "");
    say("orientation", columns.bearing.as_slice(), " in degrees clockwise from +y");
    say("end of the step", columns.end.as_slice().as_flattened(), "");
    say("its z", columns.end_z.as_slice(), "");

    let unit = unit_in_words(scales.unit);
    let mut line = format!("columns: {}; lengths in {unit}; {up_name} is up", parts.join(", "));
    if layout.has_row_names {
        line += "; each row starts with its name, which the header leaves out";
    }
    let unused = listed(columns.unused().map(|index| columns.names[index].as_str()));
    if !unused.is_empty() {
        line += &format!("; unused: {unused}");
    }
    report.note(&line);

    if let (Some(angle), None) = (&columns.angle, &columns.orientation) {
        report.warn(&format!(
            "the column {} is unused, since an angle does not say where 0 lies or which way it \
             turns; people face where they go unless the columns oriX and ori{} give a direction",
            columns.label(angle),
            across_name.to_uppercase()
        ));
    }
}
