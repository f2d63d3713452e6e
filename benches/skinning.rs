//! Skinning on the CPU at every SIMD level, beside a plain loop over the vertices.
//!
//! The meshes are the built-in mannequin, whose vertices have one weight each, and those of the corpus
//! that are there. The throughput counts vertices.

use criterion::{BenchmarkId, Criterion, Throughput};
use std::hint::black_box;
use std::path::Path;
use throng::{Simd, SkinnedMesh};
use throng_asset::Quiet;
use throng_asset::mesh::MeshSurface;
use throng_files::mesh::MeshFile;

const CHARACTERS: [&str; 2] = ["mesh2motion/human-female.glb", "rocketbox/Male_Adult_17.fbx"];

/// The largest surface of a corpus file.
fn surface_of(file: &str) -> Option<MeshSurface> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus").join(file);
    let file = MeshFile::read(&path, false, &Quiet).ok()?;
    let fitted = file.fit(&file.source().rig().ok()?.skeleton, &Quiet).ok()?.mesh;
    fitted.mesh.surfaces.iter().max_by_key(|surface| surface.positions.len()).cloned()
}

/// What a host would write: blend each vertex's matrices, and apply the result.
fn plain(surface: &MeshSurface, palette: &[[f32; 12]], out: &mut [Vec<[f32; 3]>; 2]) {
    let [positions, normals] = out;
    for (vertex, (position, turned)) in positions.iter_mut().zip(normals).enumerate() {
        let mut blend = [0.0; 12];
        for (joint, weight) in surface.joints[vertex].into_iter().zip(surface.weights[vertex]) {
            blend
                .iter_mut()
                .zip(palette[usize::from(joint)])
                .for_each(|(sum, own)| *sum += own * weight);
        }
        let apply = |[x, y, z]: [f32; 3], last: f32| {
            [0, 4, 8].map(|at| {
                blend[at] * x + blend[at + 1] * y + blend[at + 2] * z + blend[at + 3] * last
            })
        };
        let normal = apply(surface.normals[vertex], 0.0);
        let factor = 1.0 / normal.iter().map(|part| part * part).sum::<f32>().sqrt();
        *position = apply(surface.positions[vertex], 1.0);
        *turned = normal.map(|part| part * factor);
    }
}

fn main() -> throng::Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    let mannequin = throng_bake::viewer::mannequin(&throng_samples::humanoid::asset().rig);
    let real = CHARACTERS.into_iter().filter_map(|file| Some((file, surface_of(file)?)));
    let palette = Vec::from_iter(
        (0..256).map(|joint| std::array::from_fn(|at| ((12 * joint + at) as f32).sin())),
    );
    for (name, surface) in [("mannequin", mannequin)].into_iter().chain(real) {
        let MeshSurface { positions, normals, joints, weights, .. } = &surface;
        let mut group = criterion.benchmark_group(format!("{name}, {} vertices", positions.len()));
        group.throughput(Throughput::Elements(positions.len() as u64));
        let mut out = [positions.clone(), normals.clone()];
        group.bench_function("a plain loop", |bencher| {
            bencher.iter(|| plain(&surface, black_box(&palette), black_box(&mut out)))
        });
        let mesh = SkinnedMesh::new(positions, joints.as_flattened(), weights.as_flattened())?;
        let [positions, normals] = &mut out;
        for simd in Simd::supported() {
            let mesh = mesh.clone().with_normals(&surface.normals)?.with_simd(simd)?;
            group.bench_function(BenchmarkId::new("with normals", simd.name()), |bencher| {
                bencher.iter(|| mesh.skin(palette.as_flattened(), positions, Some(normals)));
            });
            group.bench_function(BenchmarkId::new("positions", simd.name()), |bencher| {
                bencher.iter(|| mesh.skin(palette.as_flattened(), positions, None));
            });
        }
        group.finish();
    }
    criterion.final_summary();
    Ok(())
}
