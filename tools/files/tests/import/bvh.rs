use crate::samples::BVH;
use crate::support::*;
use throng_files::import::ImportOptions;

#[test]
fn rotations_apply_in_channel_order_and_positions_replace_offsets() {
    let (asset, _) = import("take.bvh", BVH);
    assert_eq!(bone_names(&asset), ["Hips", "Bip01 Neck", "Head"]);
    assert_eq!((clip_names(&asset), asset.clips[0].info.duration), (vec!["take"], 0.5));
    assert_at(&asset, (0, 0.0), "Head", [1.0, 1.0, 1.0]);
    // Rz·Rx takes +Z to −Y and then to +X.
    assert_at(&asset, (0, 0.25), "Bip01 Neck", [1.0, 1.0, 0.0]);
    // Rx·Ry takes +X to −Z and then to +Y.
    assert_at(&asset, (0, 0.5), "Head", [0.0, 2.0, 0.5]);
}

#[test]
fn every_way_of_writing_a_file_reads_the_same() {
    let utf16 = |text: &str| {
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
    };
    let spellings: [Vec<u8>; 12] = [
        BVH.replace('\n', "\r\n").replacen("\r\n", "\n", 9).into(),
        BVH.replace('\n', "\r").into(),
        BVH.replace("0.25", ".25").replace("90", "9.0E+001").into(),
        BVH.replace('.', ",").into(),
        BVH.replace("0 ", "0\t ").replace('\n', " \n\n").into(),
        BVH.replace("Hips\n", "Hips").replace("Site\n", "site").into(),
        BVH.replace("OFFSET", "offset").replace("Xrot", "XRot").replace("Time: ", "time :").into(),
        BVH.replace("0 90 90 0 0", "0\n90 90 0 0").into(),
        BVH.trim_end().into(),
        format!("\u{feff}# made by hand\n{BVH}\x1a").into(),
        format!("{BVH}\0\0\0").into(),
        utf16(BVH),
    ];
    let (expected, _) = import("take.bvh", BVH);
    for (index, bytes) in spellings.iter().enumerate() {
        assert_eq!(import("take.bvh", bytes).0, expected, "spelling {index}");
    }
}

#[test]
fn whole_rows_are_used_whatever_the_file_claims() {
    let (asset, log) =
        import("take.bvh", BVH.replace("Frames: 3", "Frames: 999999999999") + "0 1 -");
    assert_eq!(asset.clips[0].poses.len(), 3);
    assert_says(&log, "Frames: 999999999999, but has 3 whole rows");
    assert!(import("take.bvh", BVH.split("MOTION").next().unwrap()).0.clips.is_empty());
}

#[test]
fn faults_are_refused_with_their_line() {
    assert_refused("a.bvh", BVH.replace("0 1 0 90 90", "0 1 0 90"), &["line 25", "12 numbers"]);
    assert_refused("a.bvh", BVH.replace("0 1 0 90 90", "0 1 0 90 nan"), &["line 25", "nan"]);
    assert_refused("a.bvh", BVH.replace("0.25", "-1"), &["line 23", "frame time"]);
    assert_refused(
        "a.bvh",
        BVH.replace("Zposition Zrotation", "Zposition Wrotation"),
        &["line 5", "Wrotation"],
    );
    assert_refused("a.bvh", &BVH[..60], &["line 5"]);
    assert_refused(
        "a.bvh",
        format!("HIERARCHY ROOT a {{ {}", "JOINT b {\n".repeat(9000)),
        &["nested", "2048"],
    );
}

/// The sample with a figure `size` times as large.
fn scaled(size: f64) -> String {
    let (hierarchy, _) = BVH.split_once("Frames").unwrap();
    let hierarchy = hierarchy.replace("OFFSET 1 0 0", &format!("OFFSET {size} 0 0"));
    format!("{hierarchy}Frames: 1\nFrame Time: 1\n0 0 0 0 0 0 0 0 {size} 0 0 0")
}

#[test]
fn the_unit_that_makes_a_person_is_assumed_unless_one_is_given() {
    for (unit, name) in [
        (1.0, "m"),
        (0.1, "dm"),
        (0.01, "cm"),
        (0.001, "mm"),
        (0.0254, "in"),
        (0.056444, "0.056444"),
    ] {
        let (asset, log) = import("a.bvh", scaled(1.0 / unit));
        assert_says(&log, &format!("warning: a.bvh: BVH has no unit; assumed --unit {name},"));
        assert_at(&asset, (0, 0.0), "Head", [1.0, 0.0, 1.0]);
    }
    let options = ImportOptions { unit: Some(0.5), ..ImportOptions::default() };
    let (asset, log) = import_with(&[("a.bvh", scaled(100.0).as_bytes())], options).unwrap();
    assert!(!log.contains("assumed"));
    assert_at(&asset, (0, 0.0), "Head", [50.0, 0.0, 50.0]);
    assert_at(&import("a.bvh", scaled(0.0)).0, (0, 0.0), "Head", [0.0; 3]);
}

#[test]
fn a_trim_drops_the_first_row() {
    let trimmed = |trim: &str| {
        import_with(
            &[("a.bvh", BVH.as_bytes())],
            ImportOptions { trim: trim.parse().ok(), ..ImportOptions::default() },
        )
    };
    let whole = import("a.bvh", BVH).0.clips.remove(0);
    assert_eq!(trimmed("0.24..").unwrap().0.clips[0].poses, whole.poses[1..]);
    assert_eq!(trimmed("..0.25").unwrap().0.clips[0].poses, whole.poses[..2]);
    assert_eq!(trimmed("0.25..9").unwrap().0.clips[0].info.duration, 0.25);
    assert_says(&trimmed("3..").unwrap_err().to_string(), "lasts 0.500 s");
}

#[test]
fn positions_that_would_leave_the_bones_no_length_are_added_to_the_offsets() {
    let joint = "{\nOFFSET 0 0.5 0\nCHANNELS 3 Xposition Yposition Zposition\n";
    let joints = ["ROOT a", "JOINT b", "JOINT c", "JOINT d"].map(|name| format!("{name}\n{joint}"));
    let file = |row: &str| {
        let ends = "}\n".repeat(4);
        format!("HIERARCHY\n{}{ends}MOTION\nFrames: 1\nFrame Time: 1\n{row}\n", joints.concat())
    };
    let (asset, log) = import("a.bvh", file("1 0 0 0 0 0 0 0 0 0 0.01 0"));
    assert_at(&asset, (0, 0.0), "d", [1.0, 2.01, 0.0]);
    assert_says(&log, "added to the offsets");
    let (asset, _) = import("a.bvh", file("1 0 0 0 0.5 0 0 0.5 0 0 0.5 0"));
    assert_at(&asset, (0, 0.0), "d", [1.0, 1.5, 0.0]);
}
