use throng_trajectories::parse_walls;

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

#[test]
fn a_vadere_scenario_gives_its_inner_bounds_and_its_obstacles() {
    let text = r#"{"name": "hall", "scenario": {"topography": {
        "attributes": {"bounds": {"x": 1, "y": 0, "width": 8, "height": 10}, "boundingBoxWidth": 0.5},
        "targets": [{"shape": {"type": "RECTANGLE", "x": 0, "y": 0, "width": 1, "height": 1}}],
        "obstacles": [
          {"shape": {"x": 2, "y": 3, "width": 1, "height": 2, "type": "RECTANGLE"}},
          {"shape": {"type": "POLYGON", "points": [{"x": 4, "y": 4}, {"x": 5, "y": 4}, {"x": 4, "y": 5}]}},
          {"shape": {"type": "CIRCLE", "center": {"x": 6, "y": 7}, "radius": 0.5}}]}}}"#;
    let walls = parse_walls(text.as_bytes()).unwrap();
    let straight = [
        vec![[1.5, 0.5], [8.5, 0.5], [8.5, 9.5], [1.5, 9.5], [1.5, 0.5]],
        vec![[2.0, 3.0], [3.0, 3.0], [3.0, 5.0], [2.0, 5.0], [2.0, 3.0]],
        vec![[4.0, 4.0], [5.0, 4.0], [4.0, 5.0], [4.0, 4.0]],
    ];
    assert_eq!((walls.len(), &walls[..3]), (4, &straight[..]));
    assert!(walls[3].iter().all(|[x, y]| ((x - 6.0).hypot(y - 7.0) - 0.5).abs() < 1e-9));
    let message = parse_walls(text.replace("CIRCLE", "BLOB").as_bytes()).unwrap_err().to_string();
    assert!(
        message.contains("no Vadere scenario: line 7") && message.contains("BLOB"),
        "{message}"
    );
}
