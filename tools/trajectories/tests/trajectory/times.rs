//! Frame rates, times of day and dates.

use crate::{UNSAID, assert_says, given, read, read_with, refusal, rows};

/// The seconds of some rows, of which each has an id and a time.
#[track_caller]
fn seconds(cells: &[(u32, &str)]) -> Vec<f64> {
    let text = String::from_iter(cells.iter().map(|(id, time)| format!("{id};{time};0;0\n")));
    rows(&read(format!("id;timestamp;x;y\n{text}"))).iter().map(|(_, [time, ..])| *time).collect()
}

#[test]
fn a_rate_may_be_a_fraction() {
    for (comment, rate) in [
        ("framerate: 30000/1001 fps", 30000.0 / 1001.0),
        ("fps = 24000 / 1001", 24000.0 / 1001.0),
        ("30000/1001 fps", 30000.0 / 1001.0),
        ("framerate: 25 frames/s", 25.0),
        ("framerate: 25/s", 25.0),
        ("framerate/fps: 25", 25.0),
        ("framerate [1/s]: 25", 25.0),
    ] {
        assert_eq!(read(format!("# {comment}\n# x/m\n1 0 0 0\n")).fps, Some(rate), "{comment}");
    }
    assert_says(
        &refusal("# framerate: 25/0\n# x/m\n1 0 0 0\n", UNSAID),
        &["line 1: the frame rate"],
    );
}

#[test]
fn dates_count_from_the_midnight_before_the_earliest() {
    let over_midnight = [(1, "2025-01-01T00:00:00.25Z"), (1, "2024-12-31T23:59:59.5Z")];
    assert_eq!(seconds(&over_midnight), [86_399.5, 86_400.25]);
    assert_eq!(seconds(&[(1, "2024-02-28 00:00:01"), (2, "2024-03-01")]), [1.0, 2.0 * 86_400.0]);
    // The clocks go back between these two.
    let autumn = [(1, "2024-10-27 02:59:59+02:00"), (1, "2024-10-27 02:00:00+01:00")];
    assert_eq!(seconds(&autumn), [10_799.0, 10_800.0]);
    assert_eq!(seconds(&[(1, "20240501")]), [20_240_501.0]);
    for times in [["2024-05-01T10:00:00Z", "2024-05-01T10:00:01"], ["2024-05-01T10:00:00", "5"]] {
        let text = format!("id,time,x,y\n1,{},0,0\n1,{},0,0\n", times[0], times[1]);
        assert_says(&refusal(text, UNSAID), &["line 3: time is", "in one form"]);
    }
}

#[test]
fn frames_beside_dates_are_taken_if_their_rate_is_known() {
    let text = "id,frame,timestamp,x,y\n1,0,01/02/2024 10:00,0,0\n1,1,01/02/2024 10:00,0.5,0\n";
    let (found, said) = read_with(text, given(Some(2.0), None));
    assert_eq!(rows(&found), [(1, [0.0, 0.0, 0.0]), (1, [0.5, 0.5, 0.0])]);
    assert_says(&said, &["frame = \"frame\"", "unused: \"timestamp\""]);
    assert_says(&refusal(text, UNSAID), &["line 2", "2024-05-01 10:00:00", "--fps"]);
}

#[test]
fn a_clock_goes_on_past_midnight_in_any_order_of_rows() {
    assert_eq!(
        seconds(&[(1, "00:00:01"), (1, "23:59:59"), (2, "00:10:00")]),
        [86_399.0, 86_401.0, 87_000.0]
    );
    assert_eq!(seconds(&[(1, "23:50:00"), (2, "00:05:00")]), [85_800.0, 86_700.0]);
    let night =
        [(1, "16:00:00"), (2, "23:59:59"), (2, "00:00:00"), (3, "03:00:00"), (4, "08:00:00")];
    assert_eq!(seconds(&night), [57_600.0, 86_399.0, 86_400.0, 97_200.0, 115_200.0]);
    assert_eq!(seconds(&[(1, "59:59.5"), (1, "00:00.5")]), [3599.5, 3600.5]);
    // A long day, and a clock that counts on by itself, stay as they are.
    assert_eq!(seconds(&[(1, "06:00:00"), (1, "22:00:00")]), [21_600.0, 79_200.0]);
    assert_eq!(
        seconds(&[(1, "00:00:00"), (1, "23:59:59"), (1, "24:00:01")]),
        [0.0, 86_399.0, 86_401.0]
    );
    let days = "id,date,time,x,y\n1,1 May,10:00:00,0,0\n2,2 May,10:00:00,0,0\n";
    assert_says(&read_with(days, UNSAID).1, &["warning: the column \"date\" changes on line 3"]);
}

#[test]
fn a_spreadsheets_days_and_mixed_marks_are_not_misread() {
    let days = "id,time,x,y\n1,45413.5,0,0\n1,45413.500125,13,0\n";
    assert_says(&refusal(days, given(None, Some(1.0))), &["numbers of days", "time (d)"]);
    let [start, end] = read(days.replace("time", "time (d)")).span();
    assert!((end - start - 10.8).abs() < 1e-5);
    assert_eq!(rows(&read("id;time;x;y;x_d\n1;00:00:01.5;0,5;0;9\n")), [(1, [1.5, 0.5, 0.0])]);
}
