//! Prints the native poses as JSON, for `tools/web/wasm.js` to compare with.

fn main() -> throng::Result<()> {
    println!("{:?}", throng_wasm_test::poses()?);
    Ok(())
}
