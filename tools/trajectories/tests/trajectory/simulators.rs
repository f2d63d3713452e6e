//! The files of Viswalk, SUMO and Pathfinder.

use crate::{UNSAID, assert_says, read, read_with, refusal, rows};
use throng_trajectories::{TrajectoryFormat, TrajectoryOptions, ZMeaning};

const ROWS: [(i64, [f64; 3]); 2] = [(7, [0.5, 1.0, 2.0]), (7, [1.0, 1.5, 2.0])];

#[test]
fn viswalk_is_read_under_its_legend_with_either_kind_of_coordinates() {
    let legend = "\u{feff}$VISION\r\n* File: C:\\hall.inpx\r\n*\r\n* SIMSEC: SimSec, Simulation second [s]\r\n";
    for rest in [
        "* SimSec;No;CoordCentX;CoordCentY\r\n*\r\n$PEDESTRIAN:SIMSEC;NO;COORDCENTX;COORDCENTY\r\n0.50;7;1;2\r\n1.00;7;1.5;2\r\n",
        "$PEDESTRIAN:NO;SIMSEC;COORDCENT\r\n7;0.50;1.000 2.000 0.000\r\n7;1.00;1.500 2.000 0.000\r\n",
        "* COORDCENTX: Coordinate center (x) [mm]\r\n$PEDESTRIAN:NO;SIMSEC;COORDCENTX;COORDCENTY\r\n7;0.5;1000;2000\r\n7;1;1500;2000\r\n",
    ] {
        let found = read(format!("{legend}{rest}"));
        assert_eq!(
            (found.format, rows(&found)),
            (TrajectoryFormat::Viswalk, ROWS.into()),
            "{rest}"
        );
    }
    let lacking = format!("{legend}$PEDESTRIAN:NO;COORDCENTX;COORDCENTY;SPEED\r\n7;1;2;3\r\n");
    assert_says(&refusal(lacking, UNSAID), &["; time is missing;"]);
}

#[test]
fn sumo_gives_its_people_with_their_bearings_and_not_its_vehicles() {
    let converted = "timestep_time;vehicle_id;vehicle_x;vehicle_y;person_angle;person_id;person_x;person_y\n\
                     0.00;;;;;;;\n0.50;car;9;9;;;;\n0.50;;;;90;7;1;2\n1.00;;;;0;7;1.5;2\n";
    let own = "timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_angle;vehicle_lane;vehicle_edge\n\
               0.00;car;9;9;0;e_1;\n0.50;7;1;2;90;;e\n1.00;7;1.5;2;0;;e\n";
    for text in [converted, own, &own.replace("vehicle_", "person_")] {
        let (found, said) = read_with(text, UNSAID);
        assert_eq!((found.format, rows(&found)), (TrajectoryFormat::Sumo, ROWS.into()), "{text}");
        let [east, north] = [0, 1].map(|at| found.agents[0].samples[at].orientation.unwrap());
        assert_eq!([east, north].map(|way| way.map(f64::round)), [[1.0, 0.0], [0.0, 1.0]]);
        assert_says(&said, &["warning: skipped"]);
    }
    assert_says(&refusal(own.split("0.50").next().unwrap(), UNSAID), &["of vehicles", "no rows"]);
}

#[test]
fn pathfinders_json_is_read_and_its_faults_have_a_place() {
    let text = r#"{"7": {"1.0": {"name": "a", "position": {"x": 1.5, "y": 2, "z": 3}},
                         "0.5": {"position": {"x": 1, "y": 2, "z": 3}}, "1.5": {"isActive": false}}}"#;
    let (found, said) = read_with(
        format!("\u{feff} {text}"),
        TrajectoryOptions { z: Some(ZMeaning::Elevation), ..UNSAID },
    );
    assert_eq!((found.format, rows(&found)), (TrajectoryFormat::Pathfinder, ROWS.into()));
    assert_eq!(found.agents[0].samples[0].elevation, 3.0);
    assert_says(&said, &["skipped 1 entries"]);
    for (from, to, words) in [
        ("\"0.5\"", "\"1.0\"", "person 7 already has time 1"),
        ("\"0.5\"", "\"noon\"", "occupant \"7\" at \"noon\""),
        ("\"x\": 1,", "", "line 2"),
        ("}}}", "", "line 2"),
    ] {
        assert_says(&refusal(text.replace(from, to), UNSAID), &[words]);
    }
    assert_says(&refusal("{}", UNSAID), &["no rows"]);
}
