//! Two people who cross a room, in each format.

use crate::Seeds;
use hdf5_writer::{
    AttributeBuilder, ByteOrder, CompoundField, DatasetBuilder, Datatype, FILTER_DEFLATE,
    FilterDescription, Hdf5Builder, WriteOptions,
};
use std::io::Write;

const WALLS: &str = "GEOMETRYCOLLECTION (POLYGON ((0 0, 4 0, 4 4, 0 0)), LINESTRING (1 1, 2 2))";
const SCENARIO: &str = r#"{"scenario": {"topography": {
    "attributes": {"bounds": {"x": 0, "y": 0, "width": 8, "height": 9}, "boundingBoxWidth": 0.5},
    "obstacles": [{"shape": {"type": "CIRCLE", "center": {"x": 6, "y": 7}, "radius": 0.5}}]}}}"#;
const PATHFINDER: &str = r#"{"0": {"0.0": {"position": {"x": 1, "y": 2, "z": 0}},
    "1.0": {"position": {"x": 2, "y": 2, "z": 0}}}}"#;

/// A header, and a row for each id, frame and place.
fn table(header: &str, row: impl Fn(u32, u32, f64, f64) -> String) -> String {
    let rows = (0..6).map(|at| row(1 + at % 2, at / 2, f64::from(at) / 50.0, f64::from(at % 2)));
    rows.fold(header.to_owned(), |text, row| format!("{text}\n{row}"))
}

pub fn seeds() -> Seeds {
    let text = table("# framerate: 25 fps\n# id frame x/m y/m z/m", |id, frame, x, y| {
        format!("{id}\t{frame}\t{x}\t{y}\t1.7")
    });
    let vadere = table(
        "pedestrianId simTime endTime-PID1 startX-PID1 startY-PID1 endX-PID1 endY-PID1",
        |id, frame, x, y| format!("{id} {frame} {} {x} {y} {} {y}", frame + 1, x + 0.04),
    );
    let csv = table("time,pedID,posX,posY,oriX,oriY", |id, frame, x, y| {
        format!("{frame},{id},{x},{y},1,0")
    });
    let saved = table("\u{feff}Run 1\r\n\"name\";time;x (cm);y (cm)", |id, frame, x, y| {
        format!("\"p {id}\";00:00:0{frame};{x};{y}\r").replace('.', ",")
    });
    let viswalk =
        table("$VISION\n* SIMSEC: [s]\n$PEDESTRIAN:NO;SIMSEC;COORDCENT", |id, frame, x, y| {
            format!("{id};{frame};{x} {y} 0")
        });
    let sumo = table(
        "timestep_time;person_id;person_x;person_y;person_angle;person_lane",
        |id, frame, x, y| format!("{frame};p{id};{x};{y};90;"),
    );
    let dated = table("Actor,timestamp,X,Y,Z", |id, frame, x, y| {
        format!("{id},2024-05-01T23:59:5{frame}+02:00,{y},0,{}", x * 20.0)
    });
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(text.as_bytes())?;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("run.sqlite");
    let script = format!(
        "PRAGMA page_size = 512; CREATE TABLE metadata(key, value);
         INSERT INTO metadata VALUES ('version', '2'), ('fps', '25');
         CREATE TABLE geometry(hash, wkt); INSERT INTO geometry VALUES (1, '{WALLS}');
         CREATE TABLE frame_data(frame, geometry_hash); INSERT INTO frame_data VALUES (0, 1);
         CREATE TABLE trajectory_data(frame, id, pos_x, pos_y, ori_x, ori_y);"
    );
    rusqlite::Connection::open(&path)?.execute_batch(&table(&script, |id, frame, x, y| {
        format!("INSERT INTO trajectory_data VALUES ({frame}, {id}, {x}, {y}, 1, 0);")
    }))?;

    let fixed = [WALLS, SCENARIO, PATHFINDER].map(str::to_owned);
    let texts = [text, vadere, csv, saved, viswalk, sumo, dated].into_iter().chain(fixed);
    let others = [zipped.finish()?, std::fs::read(path)?, hdf5()?];
    Ok(texts.map(String::into_bytes).chain(others).collect())
}

fn hdf5() -> Result<Vec<u8>, hdf5_writer::Error> {
    let datatype = Datatype::FloatingPoint { size: 8, byte_order: ByteOrder::LittleEndian };
    let field = |(at, name): (u32, &str)| CompoundField {
        name: name.to_owned(),
        byte_offset: 8 * at,
        datatype: datatype.clone(),
    };
    let fields = (0..).zip(["id", "frame", "x", "y"]).map(field).collect();
    let rows = [1.0, 0.0, 0.0, 2.0, 1.0, 1.0, 0.05, 2.0].map(f64::to_le_bytes);
    let dataset = DatasetBuilder::new("trajectory", Datatype::Compound { size: 32, fields }, [2])
        .raw_data(rows.as_flattened())
        .chunked([1])
        .filter(FilterDescription { id: FILTER_DEFLATE, name: None, client_data: vec![1] })
        .attribute(AttributeBuilder::scalar("fps", 25.0)?);
    let walls = AttributeBuilder::fixed_string("wkt_geometry", WALLS);
    Hdf5Builder::new()
        .dataset(dataset)
        .attribute(walls)
        .into_plan()?
        .encode(WriteOptions::default())
}
