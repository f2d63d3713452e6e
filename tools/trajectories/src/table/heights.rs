//! Checks a table's column of body heights, which often has another unit than its positions.

use super::columns::Columns;
use crate::units::unit_name;
use crate::{Agent, BODY_HEIGHTS};
use throng_asset::Report;

/// The metres in the units that heights come in. No number is a body height in two of them.
const USUAL_UNITS: [f64; 3] = [1.0, 0.01, 0.001];

/// Leaves each agent a believable height or none. So far the heights have their column's unit, or
/// else `length`, which is that of the positions.
pub(super) fn settle(agents: &mut [Agent], columns: &Columns, length: f64, report: &dyn Report) {
    let Some(column) = &columns.height else { return };
    let label = columns.label(column);
    let believable = |factor: f64| {
        let heights = agents.iter().filter_map(|agent| agent.height);
        heights.filter(|height| BODY_HEIGHTS.contains(&(height * factor))).count()
    };
    let is_open = column.unit.is_none() && believable(1.0) == 0;
    let fits_most = |unit: &f64| 2 * believable(unit / length) > agents.len();
    let unit = USUAL_UNITS.into_iter().find(|unit| is_open && fits_most(unit));
    if let Some(unit) = unit.map(unit_name) {
        report.note(&format!(
            "the column {label} is taken to be in {unit}, in which it gives body heights"
        ));
    }
    let factor = unit.map_or(1.0, |unit| unit / length);
    for agent in agents.iter_mut() {
        let height = agent.height.map(|height| height * factor);
        agent.height = height.filter(|height| BODY_HEIGHTS.contains(height));
    }
    let lacking = agents.iter().filter(|agent| agent.height.is_none()).count();
    if lacking > 0 {
        let (low, high) = (BODY_HEIGHTS.start(), BODY_HEIGHTS.end());
        report.warn(&format!(
            "the column {label} is unused for {lacking} of the agents, since it is not from {low} m \
             to {high} m; give its unit in its name, as in \"height (in)\""
        ));
    }
}
