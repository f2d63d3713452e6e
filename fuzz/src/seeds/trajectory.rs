//! Two people who cross a room, in each format.

use crate::Seeds;
use std::io::Write;

const WALLS: &str = "GEOMETRYCOLLECTION (POLYGON ((0 0, 4 0, 4 4, 0 0)), LINESTRING (1 1, 2 2))";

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

    let texts = [text, vadere, csv, saved, WALLS.to_owned()].map(String::into_bytes);
    Ok([&texts[..], &[zipped.finish()?, std::fs::read(path)?]].concat())
}
