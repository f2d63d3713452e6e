//! What each fuzz target does with its input. Any error is a right answer; a panic, a hang or
//! running out of memory is a finding.

pub mod archive;
pub mod json;
pub mod rigs;

use std::path::Path;
use throng_asset::{Asset, Quiet};
use throng_files::import::{ImportOptions, Imported, SourceFile};

/// A few bytes may rightly ask for hours of motion, which would only slow the search down.
const MAX_SECONDS: f64 = 2.0;

/// Imports a file. Whatever the importer accepts must make an archive that opens.
fn import(name: &str, bytes: &[u8]) -> Option<Asset> {
    let trim = throng_files::import::Trim { from: 0.0, to: Some(MAX_SECONDS) };
    let options = ImportOptions { trim: Some(trim), ..ImportOptions::default() };
    let source = SourceFile::from_bytes(Path::new(name), bytes, &options, &Quiet).ok()?;
    let asset = Imported::new(&[source], &options, &Quiet).ok()?.into_frames();
    let archive = throng::Archive::from_bytes(&asset.to_bytes().ok()?);
    archive.and_then(|archive| archive.verify()).expect("an import made a bad archive");
    Some(asset)
}

/// BVH text.
pub mod bvh {
    pub fn run(bytes: &[u8]) {
        super::import("input.bvh", bytes);
    }
}

/// A glTF document, then a zero byte, then its buffer. They are put into a GLB here, so that a
/// mutation which changes a length still reaches the accessors.
pub mod gltf {
    use throng_asset::Quiet;
    use throng_files::mesh::MeshFile;

    pub fn run(bytes: &[u8]) {
        let whole = match bytes.iter().position(|&byte| byte == 0) {
            Some(end) if !bytes.starts_with(b"glTF") => glb(&bytes[..end], &bytes[end + 1..]),
            _ => bytes.to_vec(),
        };
        if !whole.starts_with(b"Kaydara") {
            super::import("input.gltf", &whole);
            read_mesh(&whole);
        }
    }

    /// A mesh that is accepted must refer to nothing that it lacks. Its folder does not exist, so it
    /// can read no other file.
    fn read_mesh(bytes: &[u8]) -> Option<()> {
        let file = MeshFile::parse("absent/input.gltf".as_ref(), bytes, false, &Quiet).ok()?;
        let fitted = file.fit(&file.source().rig().ok()?.skeleton, &Quiet).ok()?.mesh;
        for surface in &fitted.mesh.surfaces {
            let (count, joints) =
                (surface.positions.len(), fitted.skins[surface.skin].joints.len());
            assert!(surface.triangles.as_flattened().iter().all(|&at| (at as usize) < count));
            assert!(surface.joints.as_flattened().iter().all(|&at| usize::from(at) < joints));
            assert!([surface.normals.len(), surface.weights.len()] == [count; 2]);
        }
        Some(())
    }

    fn glb(document: &[u8], buffer: &[u8]) -> Vec<u8> {
        let mut file = b"glTF\x02\0\0\0\0\0\0\0".to_vec();
        for (tag, bytes, padding) in [(b"JSON", document, b' '), (b"BIN\0", buffer, 0)] {
            file.extend((bytes.len().next_multiple_of(4) as u32).to_le_bytes());
            file.extend([tag, bytes].concat());
            file.resize(file.len().next_multiple_of(4), padding);
        }
        let length = file.len() as u32;
        file[8..12].copy_from_slice(&length.to_le_bytes());
        file
    }
}

/// Trajectories in any format, and walls.
pub mod trajectory {
    use throng_asset::Quiet;
    use throng_trajectories::{TrajectoryOptions, parse, parse_walls};

    pub fn run(bytes: &[u8]) {
        let _ = parse_walls(bytes);
        let told = TrajectoryOptions { fps: Some(25.0), unit: Some(1.0), ..Default::default() };
        let read = parse(bytes, &TrajectoryOptions::default(), &Quiet);
        let Ok(read) = read.or_else(|_| parse(bytes, &told, &Quiet)) else { return };
        assert!(!read.agents.is_empty() && read.agents.is_sorted_by(|a, b| a.id < b.id));
        for samples in read.agents.iter().map(|agent| &agent.samples) {
            assert!(!samples.is_empty() && samples.is_sorted_by(|a, b| a.time < b.time));
            for sample in samples {
                let ([x, y], [dx, dy]) = (sample.position, sample.orientation.unwrap_or_default());
                assert!([sample.time, x, y, dx, dy].iter().all(|number| number.is_finite()));
            }
        }
    }
}
