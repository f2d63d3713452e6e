use crate::{UNSAID, given, read, refusal, rows};

fn database(version: u32, rest: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run");
    let script = format!(
        "CREATE TABLE metadata(key, value);
         INSERT INTO metadata VALUES ('version', '{version}'), ('fps', '2.5'); {rest}"
    );
    rusqlite::Connection::open(&path).unwrap().execute_batch(&script).unwrap();
    std::fs::read(path).unwrap()
}

const BARE: &str = "CREATE TABLE trajectory_data(pos_y, pos_x, id, frame);
                    INSERT INTO trajectory_data VALUES (2, 1, 5, 1);";

#[test]
fn version_1_has_orientations_of_which_zero_is_none() {
    let found = read(database(
        1,
        "CREATE TABLE trajectory_data(frame, id, pos_x, pos_y, ori_x, ori_y);
         INSERT INTO trajectory_data VALUES (1, 5, 1.5, 2, 0, -2), (0, 5, 1, 2, 0, 0);
         CREATE TABLE geometry(wkt); INSERT INTO geometry VALUES ('LINESTRING (0 0, 1 1)');",
    ));
    assert_eq!(rows(&found), [(5, [0.0, 1.0, 2.0]), (5, [0.4, 1.5, 2.0])]);
    let facings: Vec<_> = found.agents[0].samples.iter().map(|sample| sample.orientation).collect();
    assert_eq!(facings, [None, Some([0.0, -1.0])]);
    assert_eq!(found.walls, [[[0.0, 0.0], [1.0, 1.0]]]);
}

#[test]
fn version_3_is_read_by_column_name_with_the_first_frames_geometry() {
    let geometry =
        "CREATE TABLE geometry(hash, wkt); CREATE TABLE frame_data(frame, geometry_hash);
        INSERT INTO geometry VALUES (8, 'LINESTRING (0 0, 8 8)'), (9, 'LINESTRING (0 0, 9 9)');
        INSERT INTO frame_data VALUES (1, 8), (0, 9);";
    let found = read(database(3, &format!("{BARE}{geometry}")));
    assert_eq!(rows(&found), [(5, [0.4, 1.0, 2.0])]);
    assert_eq!(found.walls, [[[0.0, 0.0], [9.0, 9.0]]]);
}

#[test]
fn bad_databases_are_refused() {
    let whole = database(2, BARE);
    let hole = format!("{BARE} INSERT INTO trajectory_data VALUES (2, NULL, 5, 2);");
    let view = "CREATE VIEW trajectory_data AS SELECT 1";
    assert!(refusal(database(4, BARE), UNSAID).contains("unknown version \"4\""));
    assert!(refusal(database(2, &hole), UNSAID).contains("row 2 of trajectory_data: pos_x"));
    assert!(refusal(database(2, view), UNSAID).contains("no table \"trajectory_data\""));
    assert!(refusal(&whole[..whole.len() / 2], UNSAID).contains("give a whole database"));
    let other_rate = given(Some(3.0), None);
    assert!(refusal(&whole, other_rate).contains("the file says 2.5 fps, --fps says 3"));
}

#[test]
fn a_generated_column_is_refused_before_it_is_computed() {
    let table = |columns: &str| {
        database(2, &format!("{BARE} ALTER TABLE trajectory_data ADD COLUMN {columns};"))
    };
    let message = refusal(table("pos_z AS (frame + 1)"), UNSAID);
    assert!(message.contains("\"pos_z\" of trajectory_data is generated"), "{message}");
    assert_eq!(rows(&read(table("speed AS (frame + 1)"))), [(5, [0.4, 1.0, 2.0])]);
    let geometry = format!("{BARE} CREATE TABLE geometry(hash, wkt AS (hash || 'POINT (0 0)'));");
    let (found, said) = crate::read_with(database(2, &geometry), UNSAID);
    assert!(found.walls.is_empty() && said.contains("\"wkt\" of geometry is generated"), "{said}");
}
