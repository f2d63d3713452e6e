//! Which column is taken for what, and that the run says so.

use crate::{UNSAID, assert_says, given, read, read_with, refusal, rows, table};
use throng_trajectories::TrajectoryOptions;

fn ordered(order: &str, fps: Option<f64>) -> TrajectoryOptions {
    TrajectoryOptions { order: order.split(',').map(str::to_owned).collect(), ..given(fps, None) }
}

/// One goes along +x from the origin, and the other along +y from (5, 0), half a metre a frame.
fn place(id: u32, frame: u32) -> [f64; 2] {
    let way = 0.5 * f64::from(frame);
    if id == 1 { [way, 0.0] } else { [5.0, way] }
}

/// A table of those two, whose rows have `{id}`, `{frame}`, `{x}` and `{y}` filled in.
fn crossing(header: &str, row: &str) -> String {
    table(header, |id, frame| {
        let [x, y] = place(id, frame);
        let cells = [("{id}", id.into()), ("{frame}", frame.into()), ("{x}", x), ("{y}", y)];
        cells.iter().fold(row.to_owned(), |row, (key, value)| row.replace(key, &value.to_string()))
    })
}

/// Their rows at two frames a second.
fn expected() -> Vec<(i64, [f64; 3])> {
    let row = |id: u32, frame: u32| {
        (id.into(), [f64::from(frame) / 2.0, place(id, frame)[0], place(id, frame)[1]])
    };
    [1, 2].into_iter().flat_map(|id| (0..20).map(move |frame| row(id, frame))).collect()
}

#[test]
fn frames_before_ids_are_refused_and_read_with_their_order() {
    let in_metres = |fps| given(Some(fps), Some(1.0));
    for (row, order) in [
        ("{frame}.0\t{id}.0\t{x}\t{y}", "frame,id,x,y"),
        ("  {frame} {id} {x} 0 {y} 0 0 0", "frame,id,x,z,y"),
        ("{frame} {id} {x} 0 {y} 0 0 0", "frame,id,x,_,y,_,_,_"),
        ("{frame},{id},{x},{y}", "frame,id,x,y"),
    ] {
        let text = crossing("", row);
        for fps in [2.0, 25.0] {
            assert_says(&refusal(&text, in_metres(fps)), &["--order"]);
        }
        let (found, said) = read_with(&text, ordered(order, Some(2.0)));
        assert_eq!(rows(&found), expected(), "{row}");
        assert_says(&said, &["id = column 2, frame = column 1, x = column 3"]);
    }
    let (found, said) = read_with(crossing("", "{id} {frame} {x} {y}"), in_metres(2.0));
    assert_eq!(rows(&found), expected());
    assert!(
        said.contains("id = column 1, frame = column 2") && !said.contains("warning"),
        "{said}"
    );
    assert_says(
        &refusal(crossing("", "{frame}.5 {id} {x} {y}"), in_metres(2.0)),
        &["an id would be", "--order"],
    );
    // Too slow to be sure of, but not passed in silence.
    assert_says(
        &read_with(crossing("", "{frame} {id} {x} {y}"), in_metres(0.1)).1,
        &["warning", "--order"],
    );
}

#[test]
fn an_order_reads_unknown_names_and_words_but_does_not_contradict_a_header() {
    let options = || ordered("id,frame,x,y", Some(2.0));
    let (found, said) =
        read_with(crossing("Nr;Bild;Ost [m];Nord [m]", "{id};{frame};{x};{y}"), options());
    assert_eq!(rows(&found), expected());
    assert_says(&said, &["id = \"Nr\"", "lengths in m;"]);
    let words = crossing("", "a,b,c,{id},{frame},{x},{y}");
    assert_eq!(rows(&read_with(words, ordered("_,_,_,id,frame,x,y", Some(2.0))).0), expected());
    let named = crossing("frame,id,x,y", "{frame},{id},{x},{y}");
    assert_says(&refusal(&named, options()), &["column 1 is \"frame\", --order says \"id\""]);
    assert_eq!(rows(&read_with(&named, ordered("frame,id,x,y", Some(2.0))).0), expected());
    for (order, words) in [
        ("frame,x,y", "id is missing"),
        ("frame,id,x,x,y", "x is repeated"),
        ("frame,id,x,y,hieght", "\"hieght\" is no column"),
        ("frame,id,x,y,z", "lists 5 columns, but the rows have 4"),
    ] {
        assert_says(
            &refusal(crossing("", "{frame} {id} {x} {y}"), ordered(order, Some(2.0))),
            &[words],
        );
    }
}

#[test]
fn a_refusal_names_the_column_that_is_missing() {
    for (header, words) in [
        ("Run 4 of the study\nwho,time,x,y", "\"who\", \"time\", \"x\", \"y\"; id is missing;"),
        ("id,when,x,y\n-,s,m,m", "; time is missing;"),
        ("id,time,x,speed", "; y is missing;"),
        ("id,time,x,x", "; y is missing, x is repeated;"),
        ("id,time,Latitude,Longitude", "project the degrees to metres"),
    ] {
        assert_says(&refusal(crossing(header, "{id},{frame},{x},{y}"), UNSAID), &[words]);
    }
    let degrees = table("id,time,x,y", |id, second| format!("{id},{second},6.4,50.900{second:02}"));
    assert_says(&refusal(degrees, UNSAID), &["project the degrees to metres"]);
}

#[test]
fn the_names_of_game_engines_and_the_row_names_of_r_are_read() {
    let actors = crossing("Actor,Frame,Location.X,Location.Y,Mood", "{id},{frame},{x},{y},calm");
    let (found, said) = read_with(actors, given(Some(2.0), None));
    assert_eq!(rows(&found), expected());
    assert_says(&said, &["id = \"Actor\"", "m (assumed)", "unused: \"Mood\""]);
    for (header, row) in [
        ("\"id\" \"frame\" \"x\" \"y\"", "\"{id}0{frame}\" {id} {frame} {x} {y}"),
        ("id\tframe\tx\ty", "row{id}.{frame}\t{id}\t{frame}\t{x}\t{y}"),
    ] {
        let (found, said) = read_with(crossing(header, row), given(Some(2.0), None));
        assert_eq!(rows(&found), expected());
        assert_says(&said, &["each row starts with its name"]);
    }
    let unnamed = crossing("id time x y", "{id} {frame} {x} {y} 7");
    assert_says(&refusal(unnamed, UNSAID), &["line 2: the row has 5 cells, not 4"]);
    let numbered = crossing("id,who,time,x,y", "{id}0{frame},{id},{frame},{x},{y}");
    assert_says(&read_with(numbered, UNSAID).1, &["warning: each id has only one row"]);
}

#[test]
fn heights_and_angles_are_used_or_named_as_unused() {
    let with = |name: &str, value: &str| {
        let text = crossing(
            &format!("id,time,x,y,{name}"),
            &format!("{{id}},{{frame}},{{x}},{{y}},{value}"),
        );
        let (found, said) = read_with(text, UNSAID);
        (found.agents[0].height.map(|height| (height * 1e3).round()), said)
    };
    for (name, value, height, words) in [
        ("height", "1.2", Some(1200.0), "body height = \"height\""),
        ("height", "120", Some(1200.0), "taken to be in cm"),
        ("height", "1200", Some(1200.0), "taken to be in mm"),
        ("height (in)", "50", Some(1270.0), "body height = \"height (in)\""),
        ("height", "50", None, "warning: the column \"height\" is unused for 2"),
        ("height/m", "120", None, "warning: the column \"height/m\" is unused for 2"),
        ("heading", "90", None, "warning: the column \"heading\" is unused, since"),
        ("yaw_deg", "90", None, "warning: the column \"yaw_deg\" is unused, since"),
    ] {
        let (found, said) = with(name, value);
        assert_eq!(found, height, "{name} {value}");
        assert_says(&said, &[words]);
    }
}

#[test]
fn a_second_header_must_agree_with_the_first() {
    let first = "# framerate: 25 fps\n# id frame x/cm y/cm\n1 0 0 0\n1 1 5 0\n";
    let joined = |header: &str| format!("{first}{header}\n2 0 0 100\n2 1 5 100\n");
    assert_eq!(
        read(joined("# framerate: 25.0 fps\n# id frame x/cm y/cm\n# all in order")).agents.len(),
        2
    );
    for (header, words) in [
        ("# run 2\n# framerate: 50 fps", "line 6: a second header says 50 fps"),
        ("# run 2\n# id frame x/mm y/mm", "line 6: a second header says mm"),
        ("# frame id x/cm y/cm", "line 5: a second header says \"# frame id"),
        ("# id frame y/cm x/cm", "line 5: a second header says \"# id frame y"),
    ] {
        assert_says(&refusal(joined(header), UNSAID), &[words, "split the file"]);
    }
    let tables = "id,t,x,y\n1,0,0,0\nid,t,x/cm,y/cm\n2,0,0,0\n";
    assert_says(&refusal(tables, UNSAID), &["line 3: a second header differs"]);
}
