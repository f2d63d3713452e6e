//! Reads JuPedSim's SQLite databases, versions 1 to 3.

use super::gather::{Gatherer, InputRow, RowId};
use super::text::excerpt;
use super::vertical::{self, ZColumn, ZMeaning};
use super::{Sample, Trajectories, TrajectoryFormat, TrajectoryOptions, Wall, parse_walls};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params};
use std::io::Write;
use std::path::Path;
use throng_asset::{Error, Report, Result};

pub(super) const MAGIC: &[u8] = b"SQLite format 3\0";

pub(super) fn read(
    path: &Path,
    options: &TrajectoryOptions,
    z: Option<ZMeaning>,
    report: &dyn Report,
) -> Result<Trajectories> {
    match open(path) {
        Ok(database) => read_tables(&database, options, z, report),
        // A database in write-ahead mode cannot be opened in a read-only folder, but a copy can.
        Err(_) => {
            parse(&std::fs::read(path).map_err(|e| Error::reading(path, e))?, options, z, report)
        }
    }
}

/// SQLite reads files, so the bytes go through a temporary one.
pub(super) fn parse(
    bytes: &[u8],
    options: &TrajectoryOptions,
    z: Option<ZMeaning>,
    report: &dyn Report,
) -> Result<Trajectories> {
    let copy = || -> std::io::Result<_> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("trajectories.sqlite");
        std::fs::File::create(&path)?.write_all(bytes)?;
        Ok((folder, path))
    };
    let (_folder, path) = copy().map_err(|cause| {
        Error::new(format!("cannot copy it to a temporary file: {cause}"), "free some space")
    })?;
    read_tables(&open(&path).map_err(unreadable)?, options, z, report)
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    // SQLite takes a relative name that starts with `file:` for an address.
    let database =
        Connection::open_with_flags(Path::new(".").join(path), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    database.query_row("SELECT count(*) FROM sqlite_master", [], |_| Ok(()))?;
    Ok(database)
}

fn unreadable(cause: rusqlite::Error) -> Error {
    let remedy = "give a whole database, after JuPedSim has finished writing it";
    Error::new(format!("cannot read it as a JuPedSim database: {cause}"), remedy)
}

/// The columns of a table; none if there is no such table. A view is no table, since a query on
/// one need never end.
fn columns(database: &Connection, table: &str) -> Result<Vec<String>> {
    let query = "SELECT lower(info.name) FROM pragma_table_list(?1) AS list, \
                 pragma_table_info(?1) AS info WHERE list.type = 'table'";
    texts(database, query, [table])
}

/// The first column of every row that a query finds.
fn texts(database: &Connection, query: &str, arguments: impl Params) -> Result<Vec<String>> {
    let run = || database.prepare(query)?.query_map(arguments, |row| row.get(0))?.collect();
    rusqlite::Result::map_err(run(), unreadable)
}

fn read_tables(
    database: &Connection,
    options: &TrajectoryOptions,
    z: Option<ZMeaning>,
    report: &dyn Report,
) -> Result<Trajectories> {
    for table in ["trajectory_data", "metadata"] {
        if columns(database, table)?.is_empty() {
            let remedy = "give a database that JuPedSim wrote, or export this one as CSV";
            return Err(Error::new(format!("the database has no table {table:?}"), remedy));
        }
    }
    let version = metadata(database, "version")?.unwrap_or_default();
    if !version.parse().is_ok_and(|version: f64| [1.0, 2.0, 3.0].contains(&version)) {
        let problem = format!("the database has the unknown version {}", excerpt(&version));
        return Err(Error::new(problem, "throng reads versions 1 to 3; export this one as CSV"));
    }
    let rate = |text: String| {
        text.parse().ok().filter(|rate: &f64| rate.is_finite() && *rate > 0.0).ok_or_else(|| {
            Error::new(format!("the frame rate is {}", excerpt(&text)), "make it a number above 0")
        })
    };
    let fps = options.fps_given(metadata(database, "fps")?.map(rate).transpose()?)?;
    let fps = fps.ok_or_else(|| Error::new("no frame rate in the file", "pass --fps"))?;
    options.unit_given(Some(1.0))?;
    let has_z = columns(database, "trajectory_data")?.iter().any(|name| name == "pos_z");
    let column = if has_z { ZColumn::Other } else { ZColumn::Absent };
    column.require(z)?;
    let mut agents = rows(database, fps, column, z)?.finish(report)?;
    let has_elevations = vertical::settle(&mut agents, column, z, report);
    let walls = walls(database, report).unwrap_or_else(|error| {
        report.warn(&format!("the geometry is left out: {}", error.problem));
        Vec::new()
    });
    let format = TrajectoryFormat::JuPedSim;
    Ok(Trajectories { format, fps: Some(fps), agents, has_elevations, walls })
}

fn metadata(database: &Connection, key: &str) -> Result<Option<String>> {
    let query = "SELECT trim(CAST(value AS TEXT)) FROM metadata WHERE key = ?1";
    Ok(database.query_row(query, [key], |row| row.get(0)).optional().map_err(unreadable)?.flatten())
}

fn rows(database: &Connection, fps: f64, column: ZColumn, z: Option<ZMeaning>) -> Result<Gatherer> {
    let names = columns(database, "trajectory_data")?;
    let has_orientation = ["ori_x", "ori_y"].iter().all(|name| names.iter().any(|has| has == name));
    let orientation = if has_orientation { "ori_x, ori_y" } else { "0, 0" };
    let pos_z = if column == ZColumn::Absent { "NULL" } else { "pos_z" };
    let query =
        format!("SELECT id, frame, pos_x, pos_y, {orientation}, {pos_z} FROM trajectory_data");
    let mut statement = database.prepare(&query).map_err(unreadable)?;
    let mut found = statement.query([]).map_err(unreadable)?;
    let mut gatherer = Gatherer::new("row", Some(fps));
    let mut place = 0;
    while let Some(row) = found.next().map_err(unreadable)? {
        place += 1;
        let number = |index: usize| match row.get_ref(index).ok()? {
            ValueRef::Integer(number) => Some(number as f64),
            ValueRef::Real(number) => Some(number),
            ValueRef::Text(text) => str::from_utf8(text).ok()?.trim().parse().ok(),
            ValueRef::Null | ValueRef::Blob(_) => None,
        };
        let required = |index: usize, name: &str| {
            number(index).filter(|number| number.is_finite()).ok_or_else(|| {
                let problem =
                    format!("row {place} of trajectory_data: {name} is not a finite number");
                Error::new(problem, "correct it or remove the row")
            })
        };
        let id = row.get(0).or_else(|_| required(0, "id").map(|id| id as i64))?;
        let start = Sample {
            time: required(1, "frame")?,
            position: [required(2, "pos_x")?, required(3, "pos_y")?],
            elevation: match z {
                Some(ZMeaning::Elevation) => vertical::checked(required(6, "pos_z")?)
                    .map_err(|error| error.within(format_args!("row {place}")))?,
                _ => number(6).unwrap_or(f64::NAN),
            },
            orientation: number(4).zip(number(5)).map(Into::into),
        };
        gatherer.add(RowId::Number(id), InputRow { place, start, end: None, height: None });
    }
    Ok(gatherer)
}

/// The geometry of the first frame. Version 1 has one for the whole run, perhaps in several rows.
fn walls(database: &Connection, report: &dyn Report) -> Result<Vec<Wall>> {
    if columns(database, "geometry")?.is_empty() {
        return Ok(Vec::new());
    }
    let mut shapes = texts(database, "SELECT wkt FROM geometry", [])?;
    if shapes.len() > 1 && !columns(database, "frame_data")?.is_empty() {
        report.warn("the geometry changes during the run; the walls are those of its first frame");
        shapes = texts(
            database,
            "SELECT wkt FROM geometry \
             WHERE hash = (SELECT geometry_hash FROM frame_data ORDER BY frame LIMIT 1)",
            [],
        )?;
    }
    parse_walls(shapes.join("\n").as_bytes())
}
