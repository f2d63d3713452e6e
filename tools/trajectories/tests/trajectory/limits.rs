use crate::{UNSAID, assert_says, refusal};
use flate2::{Compression, write::GzEncoder};
use std::io::Write;

fn packed(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_small_file_cannot_unpack_to_a_huge_table() {
    let rows = format!("id,t,x,y\n{}", "1,0,0,0\n".repeat(1_000_000));
    assert_says(&refusal(packed(&rows), UNSAID), &["over 200 times its size"]);
    assert_says(&refusal(packed(&"\n".repeat(1_040_000)), UNSAID), &["rows, which is the limit"]);
    assert_says(&refusal("a,".repeat(9_000_000), UNSAID), &["line 1 is over the limit"]);
}

#[test]
#[cfg(target_os = "linux")] // Elsewhere the empty file may take up its length on disk.
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(17_000_000_000).unwrap();
    let error = throng_trajectories::read(file.path(), &UNSAID, &throng_asset::Quiet);
    assert_says(&error.unwrap_err().to_string(), &["over the limit of 16 GB"]);
}
