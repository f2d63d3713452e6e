//! Reads the HDF5 files of the Jülich data archive and of JuPedSim.
//!
//! Both have a compound dataset `trajectory` with an attribute `fps`, and their walls as WKT in the
//! file's attribute `wkt_geometry`.

use super::container;
use super::gather::{Gatherer, InputRow, RowId};
use super::limits::Allowance;
use super::text::listed;
use super::units::{bracketed, length_unit, unit_in_words};
use super::vertical::{self, ZColumn, ZMeaning};
use super::{Sample, Trajectories, TrajectoryFormat, TrajectoryOptions, Wall, pace, parse_walls};
use hdf5_reader::error::Error as Hdf5Error;
use hdf5_reader::{Attribute, CompoundField, Dataset, Datatype, Hdf5File, OpenOptions};
use throng_asset::math::Up;
use throng_asset::{Error, Report, Result};

pub(super) const MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";

const DATASET: &str = "trajectory";
const EXPORT: &str = "give a file of the Jülich data archive or of JuPedSim, or export it as CSV";

pub(super) fn parse(
    bytes: &[u8],
    allowance: Allowance,
    options: &TrajectoryOptions,
    report: &dyn Report,
) -> Result<Trajectories> {
    let format = TrajectoryFormat::Hdf5;
    options.require_own_columns(format)?;
    let most = allowance.most_hdf5_bytes();
    // Without resolvers, links and data that lie in other files are never opened.
    let limits = OpenOptions::default().with_max_chunk_bytes(most).with_max_read_bytes(most);
    let file = Hdf5File::from_bytes_with_options(bytes, limits).map_err(unreadable)?;
    let dataset = file.dataset(DATASET).map_err(unreadable)?;
    allowance.check_rows(dataset.num_elements().map_err(unreadable)?)?;
    let fields = RecordFields::of(&dataset)?;
    let column = if fields.z.is_some() { ZColumn::OfTracker } else { ZColumn::Absent };
    column.require(options.z, Up::Z)?;

    let of_file = |name: &str| file.root_group().and_then(|root| root.attribute(name));
    let stated = dataset.attribute("fps").or_else(|_| of_file("fps")).ok();
    let fps = options.fps_required(stated.as_ref().map(frame_rate).transpose()?)?;
    let unit = options.unit_given(stated_unit(&dataset))?;

    let records = dataset.read_native_bytes().map_err(unreadable)?;
    let mut gatherer = Gatherer::new("row", Some(fps));
    for (place, record) in (1..).zip(records.chunks_exact(fields.record_bytes)) {
        let read = fields.read(record, unit.unwrap_or(1.0), options.z);
        let (id, start) = read.map_err(|error| error.within(format_args!("row {place}")))?;
        gatherer.add(RowId::Number(id), InputRow { place, start, end: None, height: None });
    }
    let agents = gatherer.finish(report)?;
    report.note(&fields.account(unit));
    pace::check(&agents, options, unit.is_none(), "--unit and --fps", report)?;
    let walls = || walls(&file, report);
    Ok(container::trajectories(format, fps, agents, column, options, walls, report))
}

fn unreadable(cause: Hdf5Error) -> Error {
    match cause {
        Hdf5Error::Context { source, .. } => unreadable(*source),
        Hdf5Error::DatasetNotFound(_) => {
            Error::new(format!("the HDF5 file has no dataset {DATASET:?}"), EXPORT)
        }
        Hdf5Error::ResourceLimit(_) => Error::new(
            "it unpacks to more than the limit for a file of its size",
            "if it is not damaged, save it without compression",
        ),
        // The cause may quote the file.
        _ => Error::new(
            format!("cannot read it as HDF5: {}", cause.to_string().escape_debug()),
            "give a whole file after its writer has closed it, with no compression but gzip",
        ),
    }
}

fn frame_rate(attribute: &Attribute) -> Result<f64> {
    let as_text = || attribute.read_string().ok()?.trim().parse().ok();
    let rate = attribute.read_as_f64().ok().or_else(as_text);
    rate.filter(|rate| rate.is_finite() && *rate > 0.0).ok_or_else(|| {
        Error::new("the attribute \"fps\" is no frame rate", "make it a number above 0")
    })
}

/// The archive describes x as `pedestrian x-coordinate (meter [m])`, and JuPedSim lists its units.
fn stated_unit(dataset: &Dataset) -> Option<f64> {
    let text = |name: &str| dataset.attribute(name).ok()?.read_string().ok();
    let described = || length_unit(bracketed(&text("x")?)?);
    let in_list = || {
        let units: serde_json::Value = serde_json::from_str(&text("column_units")?).ok()?;
        length_unit(units["x"].as_str()?)
    };
    described().or_else(in_list)
}

fn walls(file: &Hdf5File, report: &dyn Report) -> Result<Vec<Wall>> {
    if file.dataset("frame_geometry").is_ok() {
        report.warn(container::CHANGING_GEOMETRY);
    }
    match file.root_group().and_then(|root| root.attribute("wkt_geometry")) {
        Err(Hdf5Error::AttributeNotFound(_)) => Ok(Vec::new()),
        found => {
            parse_walls(found.and_then(|wkt| wkt.read_string()).map_err(unreadable)?.as_bytes())
        }
    }
}

/// The fields of the dataset's records.
struct RecordFields<'a> {
    all: &'a [CompoundField],
    record_bytes: usize,
    /// The id, the frame, x and y.
    required: [&'a CompoundField; 4],
    z: Option<&'a CompoundField>,
    orientation: Option<[&'a CompoundField; 2]>,
}

impl<'a> RecordFields<'a> {
    fn of(dataset: &'a Dataset) -> Result<Self> {
        let Datatype::Compound { size: size @ 1.., fields } = dataset.dtype() else {
            return Err(Error::new(
                format!("the dataset {DATASET:?} has no named columns"),
                EXPORT,
            ));
        };
        let find = |name: &str| fields.iter().find(|field| field.name.eq_ignore_ascii_case(name));
        let require = |name: &str| {
            find(name).ok_or_else(|| {
                let found = listed(fields.iter().map(|field| field.name.as_str()));
                let problem =
                    format!("the dataset {DATASET:?} has no column {name:?}; found: {found}");
                Error::new(problem, EXPORT)
            })
        };
        Ok(Self {
            all: fields,
            record_bytes: *size as usize,
            required: [require("id")?, require("frame")?, require("x")?, require("y")?],
            z: find("z"),
            orientation: find("ox").zip(find("oy")).map(Into::into),
        })
    }

    fn read(&self, record: &[u8], unit: f64, meaning: Option<ZMeaning>) -> Result<(i64, Sample)> {
        let fault = |field: &CompoundField, wanted: &str| {
            Error::new(
                format!("{} is not a {wanted} number", field.name),
                "correct it or remove the row",
            )
        };
        let finite = |field| {
            number(field, record).filter(|n| n.is_finite()).ok_or_else(|| fault(field, "finite"))
        };
        let [id, frame, x, y] = self.required;
        let exact = integer(id, record).and_then(|id| i64::try_from(id).ok());
        // A table that has been through floating point has 7.0 for 7.
        let whole = || number(id, record).filter(|&id| id as i64 as f64 == id).map(|id| id as i64);
        let id = exact.or_else(whole).ok_or_else(|| fault(id, "whole"))?;
        let elevation = match self.z {
            Some(z) if meaning == Some(ZMeaning::Elevation) => {
                vertical::checked(finite(z)? * unit)?
            }
            z => z.and_then(|z| number(z, record)).unwrap_or(f64::NAN) * unit,
        };
        let orientation =
            self.orientation.and_then(|[x, y]| Some([number(x, record)?, number(y, record)?]));
        let position = [finite(x)? * unit, finite(y)? * unit];
        Ok((id, Sample { time: finite(frame)?, position, elevation, orientation }))
    }

    /// Says which columns are read.
    fn account(&self, unit: Option<f64>) -> String {
        let used =
            self.required.into_iter().chain(self.z).chain(self.orientation.into_iter().flatten());
        let used = Vec::from_iter(used.map(|field| field.name.as_str()));
        let names = self.all.iter().map(|field| field.name.as_str());
        let unused = listed(names.filter(|name| !used.contains(name)));
        let unused = if unused.is_empty() { unused } else { format!("; unused: {unused}") };
        format!("columns: {}; lengths in {}; z is up{unused}", used.join(", "), unit_in_words(unit))
    }
}

/// The bytes of a field, in this machine's order.
fn bytes<const SIZE: usize>(field: &CompoundField, record: &[u8]) -> Option<[u8; SIZE]> {
    record.get(field.byte_offset as usize..)?.first_chunk().copied()
}

fn integer(field: &CompoundField, record: &[u8]) -> Option<i128> {
    let Datatype::FixedPoint { size, signed, .. } = field.datatype else { return None };
    Some(match (size, signed) {
        (1, true) => i8::from_ne_bytes(bytes(field, record)?).into(),
        (1, false) => u8::from_ne_bytes(bytes(field, record)?).into(),
        (2, true) => i16::from_ne_bytes(bytes(field, record)?).into(),
        (2, false) => u16::from_ne_bytes(bytes(field, record)?).into(),
        (4, true) => i32::from_ne_bytes(bytes(field, record)?).into(),
        (4, false) => u32::from_ne_bytes(bytes(field, record)?).into(),
        (8, true) => i64::from_ne_bytes(bytes(field, record)?).into(),
        (8, false) => u64::from_ne_bytes(bytes(field, record)?).into(),
        _ => return None,
    })
}

fn number(field: &CompoundField, record: &[u8]) -> Option<f64> {
    match field.datatype {
        Datatype::FloatingPoint { size: 4, .. } => {
            Some(f32::from_ne_bytes(bytes(field, record)?).into())
        }
        Datatype::FloatingPoint { size: 8, .. } => Some(f64::from_ne_bytes(bytes(field, record)?)),
        _ => integer(field, record).map(|integer| integer as f64),
    }
}
