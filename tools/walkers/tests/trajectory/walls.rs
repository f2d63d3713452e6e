use throng_walkers::trajectory::parse_walls;

#[test]
fn rings_and_lines_come_out_of_any_nesting() {
    let text = "SRID=25832;GeometryCollection (POINT (9 9), POLYGON EMPTY,
        MULTIPOLYGON Z (((0 0 1, 200 0 1, 0 200 1), (10 10 1, 20 10 1, 10 20 1, 10 10 1))),
        LINESTRING(-1e2 0, 0 100))";
    let expected = [
        vec![[0.0, 0.0], [200.0, 0.0], [0.0, 200.0], [0.0, 0.0]],
        vec![[10.0, 10.0], [20.0, 10.0], [10.0, 20.0], [10.0, 10.0]],
        vec![[-100.0, 0.0], [0.0, 100.0]],
    ];
    assert_eq!(parse_walls(text.as_bytes()).unwrap(), expected);
}

#[test]
fn bad_walls_are_refused_with_their_line() {
    for (text, expected) in [
        ("\nPOLYGON ((0 0, 1 x, 1 1))", "line 2: \"1 X\" is not a point"),
        ("POLYGON ((0 0, 1 1)", "ends before"),
        ("CIRCULARSTRING (0 0, 1 1, 2 0)", "is not read"),
        ("id,x,y", "no polygon"),
    ] {
        let message = parse_walls(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
