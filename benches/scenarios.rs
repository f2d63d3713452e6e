//! Every scenario at every SIMD level, for 10,000 characters on one thread.
//!
//! `THRONG_ARCHIVE` names the archive to use instead of the built-in humanoid's.

use criterion::{BenchmarkId, Criterion, Throughput};
use throng::{Layout, Simd};
use throng_samples::scenarios::{self, Scenario, ScenarioSettings};

const CHARACTERS: usize = 10_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let bytes = match std::env::var_os("THRONG_ARCHIVE") {
        Some(path) => std::fs::read(path)?,
        None => throng_samples::humanoid::asset().to_bytes()?,
    };
    let mut criterion = Criterion::default().sample_size(30).configure_from_args();
    for name in scenarios::names() {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(CHARACTERS as u64));
        for simd in Simd::supported() {
            let settings =
                ScenarioSettings { characters: CHARACTERS, simd, layout: Layout::palette() };
            let mut scenario = Scenario::new(name, &bytes, &settings)?;
            group.bench_function(BenchmarkId::from_parameter(simd.name()), |timer| {
                timer.iter(|| scenario.frame().expect("the frame is valid"))
            });
        }
    }
    criterion.final_summary();
    Ok(())
}
