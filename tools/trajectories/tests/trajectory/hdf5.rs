use crate::{UNSAID, assert_says, given, read, read_with, refusal, rows};
use hdf5_writer::{
    AttributeBuilder, ByteOrder, CompoundField, DatasetBuilder, Datatype, FILTER_DEFLATE,
    FilterDescription, Hdf5Builder, WriteOptions,
};
use throng_asset::Quiet;
use throng_trajectories::parse;

const JUPEDSIM: [&str; 7] = ["frame", "id", "x", "y", "z", "ox", "oy"];
const RECORDS: [[f64; 7]; 2] = [[1., 5., 1., 2., 1.7, 0., 0.], [2., 5., 1.5, 2., 1.7, 0., -2.]];

/// A dataset whose first two columns are `u32`, and whose others are `f64`.
fn dataset(name: &str, columns: [&str; 7], records: &[[f64; 7]]) -> DatasetBuilder {
    let byte_order = ByteOrder::LittleEndian;
    let field = |(at, name): (u32, &str)| {
        let (byte_offset, datatype) = match at {
            0 | 1 => (4 * at, Datatype::FixedPoint { size: 4, signed: false, byte_order }),
            _ => (8 * at - 8, Datatype::FloatingPoint { size: 8, byte_order }),
        };
        CompoundField { name: name.to_owned(), byte_offset, datatype }
    };
    let mut bytes = Vec::new();
    for record in records {
        bytes.extend(record[..2].iter().flat_map(|&whole| (whole as u32).to_le_bytes()));
        bytes.extend(record[2..].iter().flat_map(|number| number.to_le_bytes()));
    }
    let datatype = Datatype::Compound { size: 48, fields: (0..).zip(columns).map(field).collect() };
    DatasetBuilder::new(name, datatype, [records.len() as u64]).raw_data(bytes)
}

fn at_two_fps(records: &[[f64; 7]]) -> DatasetBuilder {
    dataset("trajectory", JUPEDSIM, records)
        .attribute(AttributeBuilder::scalar("fps", 2.0).unwrap())
}

fn packed(dataset: DatasetBuilder, chunk: u64) -> DatasetBuilder {
    dataset.chunked([chunk]).filter(FilterDescription {
        id: FILTER_DEFLATE,
        name: None,
        client_data: vec![6],
    })
}

fn file(dataset: DatasetBuilder) -> Vec<u8> {
    let walls = AttributeBuilder::fixed_string("wkt_geometry", "LINESTRING (0 0, 1 1)");
    let plan = Hdf5Builder::new().dataset(dataset).attribute(walls).into_plan().unwrap();
    plan.encode(WriteOptions::default()).unwrap()
}

#[test]
fn rows_walls_heights_and_orientations_are_read_whether_packed_or_not() {
    for dataset in [at_two_fps(&RECORDS), packed(at_two_fps(&RECORDS), 1)] {
        let found = read(file(dataset));
        assert_eq!(rows(&found), [(5, [0.5, 1.0, 2.0]), (5, [1.0, 1.5, 2.0])]);
        let agent = &found.agents[0];
        assert_eq!([0, 1].map(|at| agent.samples[at].orientation), [None, Some([0.0, -1.0])]);
        assert_eq!((found.fps, agent.height), (Some(2.0), Some(1.7)));
        assert_eq!(found.walls, [[[0.0, 0.0], [1.0, 1.0]]]);
    }
    let described = AttributeBuilder::fixed_string("x", "x-coordinate (centimeter [cm])");
    let (found, said) = read_with(file(at_two_fps(&RECORDS).attribute(described)), UNSAID);
    assert_eq!(rows(&found)[0], (5, [0.5, 0.01, 0.02]));
    assert_says(&said, &["columns: id, frame, x, y, z, ox, oy; lengths in cm"]);
}

#[test]
fn other_and_damaged_files_are_refused() {
    let unnamed = JUPEDSIM.map(|name| if name == "id" { "who" } else { name });
    for (dataset, words) in [
        (dataset("other", JUPEDSIM, &RECORDS), "no dataset \"trajectory\""),
        (dataset("trajectory", unnamed, &RECORDS), "no column \"id\"; found: \"frame\", \"who\""),
        (dataset("trajectory", JUPEDSIM, &RECORDS), "pass --fps"),
        (at_two_fps(&[RECORDS[0], [2., 5., f64::NAN, 2., 0., 0., 0.]]), "row 2: x is not a finite"),
    ] {
        assert_says(&refusal(file(dataset), UNSAID), &[words]);
    }
    let whole = file(packed(at_two_fps(&RECORDS), 1));
    assert_says(&refusal(&whole, given(Some(3.0), None)), &["the file says 2 fps"]);
    for length in 0..whole.len() {
        let cut = parse(&whole[..length], &UNSAID, &Quiet);
        assert!(cut.is_err() || rows(&cut.unwrap()) == rows(&read(&whole)), "{length} bytes");
    }
}

#[test]
fn a_small_file_cannot_unpack_to_a_huge_one() {
    let many = file(packed(at_two_fps(&vec![[0.0; 7]; 1_500_000]), 500_000));
    assert_says(&refusal(many, UNSAID), &["rows, which is the limit"]);
    let growing = at_two_fps(&RECORDS).max_shape([2_500_000]);
    assert_says(&refusal(file(packed(growing, 2_500_000)), UNSAID), &["more than the limit"]);
}
