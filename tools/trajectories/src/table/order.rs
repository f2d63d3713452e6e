//! The order of columns that have no names: as `--order` gives it, or else PeTrack's.

use super::columns::Columns;
use crate::pace::{brisk_speed, distance};
use crate::text::excerpt;
use crate::{Agent, Sample};
use std::collections::HashMap;
use throng_asset::{Error, Report, Result};

/// The name in `--order` for a column that is not read.
const SKIPPED: &str = "_";
const EXAMPLE: &str = "--order frame,id,x,y";
/// Few crowds keep up these m/s, but the jumps from one person to the next nearly always do.
const RUNNING: f64 = 3.0;
/// One reading is clearly smoother than the other if its steps are this many times shorter.
const SMOOTHER: f64 = 2.0;
/// The share of a frame by which a whole number may be off after it was divided by the rate.
const ROUNDING: f64 = 1e-3;

/// The columns that `--order` lists, if it lists any.
pub(super) fn columns(order: &[String]) -> Result<Option<Columns>> {
    if order.is_empty() {
        return Ok(None);
    }
    let remedy = format!(
        "list id, time or frame, x and y once each, with z, height, oriX and oriY if there are any \
         and {SKIPPED} for any other column, as in {EXAMPLE}"
    );
    let columns = Columns::by_name(order);
    let columns = columns.map_err(|lack| Error::new(format!("in --order, {lack}"), &remedy))?;
    let is_spare_frame =
        |index: usize| columns.frame.as_ref().is_some_and(|frame| frame.index == index);
    if let Some(index) =
        columns.unused().find(|&at| order[at].trim() != SKIPPED && !is_spare_frame(at))
    {
        let problem = format!("in --order, {} is no column that is read", excerpt(&order[index]));
        return Err(Error::new(problem, remedy));
    }
    Ok(Some(columns))
}

/// The ordered columns, with the names and units that the file gives them. They may choose among
/// a header's columns, but not exchange them.
pub(super) fn imposed(mut ordered: Columns, own: &Columns) -> Result<Columns> {
    if own.is_named {
        let roles = |columns: &Columns| {
            columns.required().map(|column| column.index).into_iter().enumerate()
        };
        let is_exchanged = |&(role, index): &(usize, usize)| {
            roles(own).any(|(own_role, own_index)| own_index == index && own_role != role)
        };
        if let Some((_, index)) = roles(&ordered).find(is_exchanged) {
            let [file, flag] = [own, &ordered].map(|columns| excerpt(&columns.names[index]));
            return Err(Error::new(
                format!("the file says that column {} is {file}, --order says {flag}", index + 1),
                "leave --order out, or correct the file",
            ));
        }
    }
    ordered.rename(own);
    Ok(ordered)
}

/// Refuses or warns if agents that were read in PeTrack's order seem to have another. Many data
/// sets, such as ETH and UCY, have the frame before the id.
pub(super) fn check_assumed(
    agents: &[Agent],
    columns: &Columns,
    fps: Option<f64>,
    report: &dyn Report,
) -> Result<()> {
    if !columns.is_assumed {
        return Ok(());
    }
    let remedy = format!(
        "give the order, such as {EXAMPLE} (for ETH's obsmat, frame,id,x,_,y) or --order id,frame,x,y"
    );
    let doubt = |sign: &str| {
        format!("the columns have no names, and seem not to be id, frame, x, y: {sign}")
    };
    let mut labels = agents.iter().filter_map(|agent| agent.label.as_deref());
    if let Some(id) = labels.find(|label| label.parse::<f64>().is_ok_and(|id| id.fract() != 0.0)) {
        return Err(Error::new(doubt(&format!("an id would be {}", excerpt(id))), remedy));
    }
    let as_read = mean(
        agents
            .iter()
            .flat_map(|agent| agent.samples.windows(2))
            .map(|step| distance(&step[0], &step[1])),
    );
    let is_smoother = match (as_read, mean(exchanged_steps(agents))) {
        (Some(as_read), Some(exchanged)) => exchanged * SMOOTHER < as_read,
        (None, exchanged) => exchanged.is_some(),
        (_, None) => false,
    };
    if is_smoother {
        let problem = doubt("the paths are smoother with the first two exchanged");
        if brisk_speed(agents).is_some_and(|speed| speed > RUNNING) {
            return Err(Error::new(problem, remedy));
        }
        report.warn(&format!("{problem}; {remedy}"));
    }
    let mut frames = agents
        .iter()
        .flat_map(|agent| &agent.samples)
        .map(|sample| sample.time * fps.unwrap_or(1.0));
    if let Some(frame) = frames.find(|frame| (frame - frame.round()).abs() > ROUNDING) {
        report.warn(&format!("{}; {remedy}", doubt(&format!("a frame would be {frame:.3}"))));
    }
    Ok(())
}

/// The lengths of the steps if each frame were a person, and each person a frame.
fn exchanged_steps(agents: &[Agent]) -> impl Iterator<Item = f64> {
    let mut latest = HashMap::<u64, &Sample>::new();
    let samples = agents.iter().flat_map(|agent| &agent.samples);
    samples.filter_map(move |sample| {
        Some(distance(latest.insert(sample.time.to_bits(), sample)?, sample))
    })
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}
