//! Reads text tables: PeTrack's and PedPy's, Vadere's, Viswalk's, SUMO's, and any other CSV.

mod account;
mod cells;
mod columns;
mod comments;
mod heights;
mod layout;
mod names;
mod numbers;
mod order;
mod rows;
mod scales;
mod times;
mod up;

use super::vertical::{self, ZColumn};
use super::{Agent, Trajectories, TrajectoryFormat, TrajectoryOptions};
use columns::Columns;
use layout::TableLayout;
use rows::RowReader;
use scales::Scales;
use std::sync::{Mutex, PoisonError};
use throng_asset::math::Up;
use throng_asset::{Report, Result};
use times::TableClock;

pub(super) fn parse(
    text: &str,
    options: &TrajectoryOptions,
    report: &dyn Report,
) -> Result<Trajectories> {
    let ordered = order::columns(&options.order)?;
    let mut layout = TableLayout::find(text, ordered.as_ref())?;
    if let Some(ordered) = ordered {
        layout.columns = order::imposed(ordered, &layout.columns)?;
    }
    let format = layout.columns.format;
    times::prefer_frames_to_dates(&mut layout, options)?;
    up::take_stated(&mut layout.columns, options, report)?;
    let scales = Scales::find(&layout, options)?;
    scales.check_later_comments(&layout)?;
    let decimal = rows::decimal_mark(&layout)?;
    let clock = TableClock::find(&layout, report)?;

    // The rows may have to be read again with another axis up, so their warnings wait until then.
    let read = |layout: &TableLayout| -> Result<(Vec<Agent>, Vec<String>)> {
        z_column(&layout.columns).require(options.z, layout.columns.up)?;
        let warnings = Mutex::<Vec<String>>::default();
        let reader = RowReader { layout, decimal, scales: &scales, clock: &clock, z: options.z };
        let agents = reader.read_all(&warnings)?;
        Ok((agents, warnings.into_inner().unwrap_or_else(PoisonError::into_inner)))
    };
    let (mut agents, mut warnings) = read(&layout)?;
    order::check_assumed(&agents, &layout.columns, scales.fps, report)?;
    if up::take_shown(&mut layout.columns, &agents, options, report) {
        agents.clear();
        (agents, warnings) = read(&layout)?;
    }
    account::give(&layout, &scales, &clock, report);
    warnings.iter().for_each(|warning| report.warn(warning));

    let columns = &layout.columns;
    scales.check(&agents, columns, options, report)?;
    heights::settle(&mut agents, columns, scales.length(), report);
    let has_elevations =
        vertical::settle(&mut agents, z_column(columns), options.z, columns.up, report);
    Ok(Trajectories {
        format,
        fps: scales.fps,
        up: columns.up,
        agents,
        has_elevations,
        has_unused_frames: columns.frame.is_some() && !columns.counts_frames,
        walls: Vec::new(),
    })
}

fn z_column(columns: &Columns) -> ZColumn {
    let is_of_tracker = columns.counts_frames || columns.format == TrajectoryFormat::PeTrack;
    match columns {
        Columns { vertical: None, .. } => ZColumn::Absent,
        // Y is up in game engines, which give the feet or the middle of a body.
        Columns { height: None, up: Up::Z, .. } if is_of_tracker => ZColumn::OfTracker,
        _ => ZColumn::Other,
    }
}
