//! Which axis is taken for up.

use crate::{UNSAID, assert_says, read_with, refusal, table};
use throng_asset::math::Up;
use throng_trajectories::{TrajectoryOptions, ZMeaning};

/// A table in which each agent is at `place` of their id and of the metres that they have gone.
fn walking(place: impl Fn(f64, f64) -> [f64; 3]) -> String {
    table("id,time,x,y,z", |id, second| {
        let [x, y, z] = place(id.into(), second.into());
        format!("{id},{second},{x},{y},{z}")
    })
}

fn with(up: Option<Up>, z: Option<ZMeaning>) -> TrajectoryOptions {
    TrajectoryOptions { up, z, ..UNSAID }
}

#[test]
fn y_is_up_where_it_is_absent_or_level_while_z_moves() {
    let without_y = table("id,time,x,z", |id, second| format!("{id},{second},{id},{second}"));
    for (text, last) in [
        (without_y, [2.0, -19.0]),
        (walking(|id, way| [id, 0.0, way]), [2.0, -19.0]),
        (walking(|id, way| [way, 0.9 + 0.03 * (id + way).sin(), way / 4.0]), [19.0, -4.75]),
        (walking(|_, way| [way.min(15.0), 0.0, (way - 15.0).max(0.0)]), [15.0, -4.0]),
        (walking(|id, way| [id, 3.0 * id, -way]), [2.0, 19.0]),
    ] {
        let (found, said) = read_with(&text, UNSAID);
        // In throng's space, which has y up too, that point is the file's own (x, z).
        assert_eq!((found.up, found.agents[1].samples[19].position), (Up::Y, last), "{text}");
        assert_says(&said, &["y is taken for up", "; y is up"]);
    }
}

#[test]
fn a_bad_z_does_not_hide_that_y_is_up() {
    let text = walking(|id, way| [id, 0.0, if way == 1.0 { f64::NAN } else { way }]);
    assert_says(&refusal(text, UNSAID), &["line 4: z is \"NaN\""]);
}

#[test]
fn z_stays_up_on_stairs_and_for_heights() {
    for text in [
        walking(|id, way| [way, 2.0 * id, 0.6 * way]),
        walking(|id, way| [way, 0.0, 1.5 + id / 10.0]),
    ] {
        let (found, said) = read_with(&text, UNSAID);
        assert!(found.up == Up::Z && said.contains("; z is up"), "{said}");
    }
    let lift = walking(|id, way| [id, 0.0, way]);
    let (found, said) = read_with(&lift, with(None, Some(ZMeaning::Elevation)));
    assert_eq!((found.up, found.agents[0].samples[19].elevation), (Up::Z, 19.0));
    assert_says(&said, &["warning: z is taken for up", "--up y"]);
    let flight = walking(|_, way| [way, 0.0, (way - 5.0).clamp(0.0, 5.0) * 0.6]);
    assert_says(&read_with(flight, UNSAID).1, &["warning: z is taken for up", "--up y"]);
    let slip = walking(|_, way| [way, 0.0, if way == 7.0 { 40.0 } else { 1.7 + way / 1e3 }]);
    assert_eq!(read_with(slip, UNSAID).0.up, Up::Z);
    let lanes = walking(|id, way| [way, 0.0, 3.0 * id]);
    assert_says(&read_with(lanes, UNSAID).1, &["warning: z is taken for up", "--up y"]);
    assert_eq!(read_with(&lift, with(Some(Up::Z), None)).0.up, Up::Z);
}

#[test]
fn a_stated_axis_carries_the_elevation_and_the_orientation() {
    let text = "id,time,x,y,z,oriX,oriY,oriZ\n1,0,1,3,2,0,0,1\n1,1,2,4,2,0,0,1\n";
    let (found, said) = read_with(text, with(Some(Up::Y), Some(ZMeaning::Elevation)));
    let last = found.agents[0].samples[1];
    assert_eq!(
        (last.position, last.elevation, last.orientation),
        ([2.0, -2.0], 4.0, Some([0.0, -1.0]))
    );
    assert_says(&said, &["y is taken for elevation"]);
    assert_says(&refusal("id,t,x,y\n1,0,0,0\n", with(Some(Up::Y), None)), &["no z column"]);
    assert_says(&refusal("id,t,x,z\n1,0,0,0\n", with(Some(Up::Z), None)), &["no y column"]);
    let sumo = "timestep_time;person_id;person_x;person_y;person_z\n0;a;0;0;0\n";
    assert_says(&refusal(sumo, with(Some(Up::Y), None)), &["z is up in SUMO CSV"]);
}
