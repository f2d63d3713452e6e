use crate::{UNSAID, given, read, refusal, rows};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::io::Write;
use std::sync::Mutex;
use throng_asset::Quiet;
use throng_trajectories::{TrajectoryFormat, TrajectoryOptions, parse};

const PLAIN: &str = "time,id,x,y\n0,7,1.5,-2\n0.4,7,1.75,-2\n0.4,3,1200.25,0\n";
const ROWS: [(i64, [f64; 3]); 3] =
    [(3, [0.4, 1200.25, 0.0]), (7, [0.0, 1.5, -2.0]), (7, [0.4, 1.75, -2.0])];

#[test]
fn one_table_saved_in_many_ways_reads_the_same() {
    let ways = [
        PLAIN,
        "id,time,x,y\n-,s,-,-\n7,0,1.5,-2\n7,0.4,1.75,-2\n3,0.4,1200.25,0\nTotal,0.8,1203.5,-4\n",
        "\u{feff}time,pedID,posX,posY\r\n0.4,3,1200.25,0\r\n0.4,7,1.75,-2\r\n0,7,1.5,-2",
        "Y,X,Agent ID,T\r-2,1.5,7.0,0\r-2,1.75,7.0,0.4\r0,1200.25,3.0,0.4\r",
        "sep=;\nRun 4;;;\n;;;\ntime;id;x;y\n0;7;1,5;-2\n\n0,4;7;1,75;−2\n0,4;3;1.200,25;0\n;;;\n",
        "\"t\",\"id\",\"name\",\"x\",\"y\"\ns,,,cm,cm\n0,7,\"a,\nb\",150,-200\n.4,7,a,175,-200\n.4,3,c,\"120,025.0\",0\n",
        ",time (ms),id,x [mm],y [mm]\n0,0,7,1500,-2000\n1,400,7,1750,-2000\n2,400,3,1200250,0\n",
        "time\tid\tx\ty\n00:00:00\t7\t1.5\t-2\n00:00:00.4\t7\t1.75\t-2\n0:00.4\t3\t1200.25\t0\n",
        "# framerate: 2.5 fps\n# id frame x/m y/m\n7\t0 1.5  -2\n7 1 1.75 -2 # last\n3 1 1200.25 0\n",
        "#FRAMERATE: 2,50\n#X,Y: positions (In CM)\n#V: speed in m/s\n7 0 150 -200\n7 1 175,0 -200\n3 1 120025 0\n",
        "# fps=2.5\nframe,id,x,y\n0,7,1.5,-2\nframe,id,x,y\n1,7,1.75,-2\n1,3,1200.25,0\n2,3,,\n",
        "t,id,x,y\ns,,m,m\n0,7,1.5,-2\n0.4,7,1.75,-2\nt,id,x,y\ns,,m,m\n0.4,3,1200.25,0\n",
        "#framerate: 2.50\n#X,Y,Z: the agents coordinates (in metres)\n#A, B: semi-axes\n\n#ID\tFR\tX\tY\tZ\tA\n\
         7\t0\t1.5\t-2\t0\t0.2\n7\t1\t1.75\t-2\t0\t0.2\n3\t1\t1200.25\t0\t0\t0.2\n",
        "# time id x y\n0 7 1.5 -2\n4e-1 7 1.75 -2\n4e-1 3 1.20025e3 0\n",
    ];
    for text in ways {
        assert_eq!(rows(&read(text)), ROWS, "{text}");
    }
    let wide: Vec<u8> =
        "\u{feff}".encode_utf16().chain(PLAIN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows(&read(wide)), ROWS);
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(PLAIN.as_bytes()).unwrap();
    assert_eq!(rows(&read(packer.finish().unwrap())), ROWS);
}

#[test]
fn petrack_gives_its_rate_and_body_heights_and_millimetres_are_not_metres() {
    let found = read("# framerate: 25 fps\n# all in mm\n1 50 1000 2000 1760\n2 50 0 0 0\n");
    assert_eq!((found.format, found.fps), (TrajectoryFormat::PeTrack, Some(25.0)));
    assert_eq!(rows(&found)[0], (1, [2.0, 1.0, 2.0]));
    assert_eq!([found.agents[0].height, found.agents[1].height], [Some(1.76), None]);
}

#[test]
fn vadere_steps_keep_their_last_end_and_their_pauses() {
    let found = read(
        "#IDXCOL=2,DATACOL=6,SEP=' '\n\
         pedestrianId simTime endTime-PID1 startX-PID1 startY-PID1 endX-PID1 endY-PID1 targetId-PID2\n\
         1 0.4 1 0 0 0.5 0 8\n1 1 1.5 0.5 0 1 0 8\n1 3 3.5 1 0 1 0.5 8\n",
    );
    let expected = [[0.4, 0., 0.], [1., 0.5, 0.], [1.5, 1., 0.], [3., 1., 0.], [3.5, 1., 0.5]];
    assert_eq!((found.format, found.fps), (TrajectoryFormat::Vadere, None));
    assert_eq!(rows(&found), expected.map(|row| (1, row)));
}

#[test]
fn map_coordinates_keep_their_millimetres_and_labels_are_numbered_in_order() {
    let found = read("id,t,x,y\np10,0,5712345.001,0\np2,0,1,0\n");
    let labels: Vec<_> = found.agents.iter().map(|a| (a.id, a.label.as_deref().unwrap())).collect();
    assert_eq!(labels, [(0, "p2"), (1, "p10")]);
    assert_eq!(found.agents[1].samples[0].position[0], 5712345.001);
}

#[test]
fn refusals_name_the_cause_and_the_flag() {
    let stated = "# framerate: 25\n# x/m\n7 12 0 0\n";
    let cases = [
        ("1 0 0 0\n", UNSAID, "no frame rate and no unit in the file; pass --fps and --unit"),
        (
            "# framerate: 25.00\n\n# PersID Frame X Y Z\n1 0 0 0 1\n",
            UNSAID,
            "no unit in the file; pass --unit m or cm",
        ),
        ("id,frame,x,y\n1,0,0,0\n", UNSAID, "no frame rate in the file; pass --fps"),
        (stated, given(Some(16.0), None), "the file says 25 fps, --fps says 16"),
        (stated, given(None, Some(0.01)), "the file says m, --unit says cm"),
        (stated, given(Some(0.0), None), "--fps is 0"),
        ("# framerate: -5\n# x/m\n1 0 0 0\n", UNSAID, "line 1: the frame rate is -5"),
        (
            "a,b,c,d\n1,2,3,4\n",
            UNSAID,
            "cannot tell which columns are id, time, x, y; found: \"a\", \"b\"",
        ),
        ("a b c d\n1 2 3 4\n", UNSAID, "cannot tell which columns"),
        ("id,t,x,x,y\n1,2,3,4,5\n", UNSAID, "cannot tell which columns"),
        ("id,t,x,y\n1,0,0,0\n1,1,140,0\n", UNSAID, "140 m/s; pass --unit"),
        ("id,t,x,y\n", UNSAID, "no rows"),
        ("", UNSAID, "no rows"),
        ("id,t,x,y\n\n\n1,0,NaN,0\n", UNSAID, "line 4: x is \"NaN\""),
        ("id,t,x,y\n1,0,1,5,2,5\n", UNSAID, "line 2: the row has 6 cells, not 4"),
        ("id,t,x,y\n1,0,\"1,500\",2\n", UNSAID, "may mark a fraction or thousands"),
        ("id;t;x;y\n1;0;1,5;2\n1;1;1.5;2\n", UNSAID, "line 3: x is \"1.5\""),
        (&format!("{stated}7 13 0 0\n7 12 1 1\n"), UNSAID, "line 5: person 7 already has frame 12"),
        (&format!("{stated}7\t13\t\t0\n"), UNSAID, "line 4: the row has 3 cells, not 4"),
        ("t,id,x,y\n#DIV/0!,1,0,0\n", UNSAID, "line 2: time is \"#DIV/0!\""),
        ("{\n  \"0\": {", UNSAID, "it is a JSON file"),
        ("PK\x03\x04", UNSAID, "save the sheet as CSV"),
    ];
    for (text, options, expected) in cases {
        let message = refusal(text, options);
        assert!(message.contains(expected), "{text:?} gave {message}");
    }
}

#[test]
fn a_clock_or_unit_that_is_likely_misread_gives_a_warning() {
    let warnings = |text: &str, options: TrajectoryOptions| {
        let report = Mutex::<Vec<String>>::default();
        parse(text.as_bytes(), &options, &report).unwrap();
        report.into_inner().unwrap().join("\n")
    };
    let (rate, centimetres) = (given(Some(25.0), None), given(None, Some(0.01)));
    let milliseconds = "id,timestamp,x,y\n1,0,0,0\n1,500,0.7,0\n";
    assert!(warnings(milliseconds, UNSAID).contains("only 1.4 mm/s"));
    assert!(warnings(PLAIN, centimetres).contains("check --unit"));
    assert!(warnings("id,t,x,y\n1,0,0,0\n1,1,0.05,0\n", rate.clone()).contains("read as seconds"));
    assert_eq!([warnings(PLAIN, UNSAID), warnings(PLAIN, rate)], ["", ""]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_tables_are_refused_or_give_rising_finite_samples(
        edits in prop::collection::vec((0..PLAIN.len(), "[-0-9,;.\"#e \n\t−é]{0,3}"), 1..4),
    ) {
        let mut bytes = PLAIN.as_bytes().to_vec();
        for (at, text) in edits {
            let at = at.min(bytes.len() - 1);
            bytes.splice(at..=at, text.bytes());
        }
        for agent in parse(&bytes, &UNSAID, &Quiet).map(|found| found.agents).unwrap_or_default() {
            prop_assert!(agent.samples.is_sorted_by(|a, b| a.time < b.time));
            prop_assert!(agent.samples.iter().all(|s| (s.position[0] + s.position[1]).is_finite()));
        }
    }
}
