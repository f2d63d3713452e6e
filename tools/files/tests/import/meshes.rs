//! Reading meshes, and fitting them to skeletons.

use crate::corpus::{load, path};
use crate::samples::Gltf;
use crate::support::*;
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Mutex;
use throng_asset::math::{Transform, Vec3, widen};
use throng_asset::mesh::FittedMesh;
use throng_asset::{Asset, Quiet, Result};
use throng_files::mesh::{MeshFile, one_for_each};
use throng_formats::{Rig, Skeleton};

const CORNERS: [f32; 9] = [2.0, 1.0, 0.0, 3.0, 1.0, 0.0, 2.0, 2.0, 0.0];

/// The turning arm, bound at rest, with a triangle on its hand. `edit` may change the primitive.
fn clothed(edit: impl FnOnce(&mut Gltf, &mut Value)) -> Gltf {
    let mut file = Gltf::arm().turning(1);
    let unbind = |x: f32| [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., -x, -1., 0., 1.];
    let binds = file.glb.add_accessor(16, [0.0, 1.0, 2.0].map(unbind).as_flattened());
    file.glb.list("skins")[0]["inverseBindMatrices"] = binds.into();
    let mut primitive = json!({"attributes": {
        "POSITION": file.glb.add_accessor(3, &CORNERS),
        "JOINTS_0": file.glb.add_accessor(4, &[2_u8, 0, 0, 0].repeat(3)),
        "WEIGHTS_0": file.glb.add_accessor(4, &[255_u8, 0, 0, 0].repeat(3)),
    }});
    edit(&mut file, &mut primitive);
    let mesh = file.glb.add("meshes", json!({"primitives": [primitive]}));
    file.glb.add("nodes", json!({"name": "glove", "mesh": mesh, "skin": 0}));
    file
}

/// The file as if it lay in `folder`, and its warnings.
fn read_in(folder: &Path, bytes: &[u8]) -> Result<(MeshFile, String)> {
    let log = Mutex::new(Vec::new());
    let file = MeshFile::parse(&folder.join("arm.glb"), bytes, false, &log)?;
    Ok((file, log.into_inner().unwrap().join("\n")))
}

fn read(file: Gltf) -> Result<(MeshFile, String)> {
    read_in(Path::new("absent"), &file.bytes())
}

fn refusal(file: Gltf) -> String {
    read(file).map(drop).unwrap_err().to_string()
}

fn vertices(fitted: &FittedMesh, skeleton: &Skeleton, pose: &[Transform]) -> Vec<Vec3> {
    let mut places = Vec::new();
    for surface in &fitted.mesh.surfaces {
        let matrices = palette(skeleton, &fitted.skins[surface.skin], pose);
        for (index, &position) in surface.positions.iter().enumerate() {
            let shares = surface.joints[index].into_iter().zip(surface.weights[index]);
            places.push(shares.fold(Vec3::zero(), |sum, (joint, weight)| {
                sum + matrices[usize::from(joint)].transform_point3(widen(position))
                    * f64::from(weight)
            }));
        }
    }
    places
}

/// A file's mesh on its own skeleton, and its vertices once the elbow has turned a quarter.
fn turned(file: Gltf) -> (FittedMesh, Vec<Vec3>) {
    let (Asset { rig, clips }, _) = import("arm.glb", file.clone().bytes());
    let fitted = read(file).unwrap().0.fit(&rig.skeleton, &Quiet).unwrap().mesh;
    let places = vertices(&fitted, &rig.skeleton, &clips[0].sample(1.0));
    (fitted, places)
}

/// The furthest that any of some points is from the nearest of others.
fn furthest(points: &[Vec3], others: &[Vec3]) -> f64 {
    let gap =
        |point: &Vec3| others.iter().map(|&other| (other - *point).mag()).fold(f64::MAX, f64::min);
    points.iter().map(gap).fold(0.0, f64::max)
}

#[track_caller]
fn assert_are(found: &[Vec3], wanted: &[[f64; 3]]) {
    let is_near = |(found, wanted): (&Vec3, &[f64; 3])| (*found - Vec3::from(wanted)).mag() < 1e-5;
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(is_near), "{found:?}");
}

#[test]
fn a_skinned_triangle_follows_its_joint_and_gets_normals() {
    let (fitted, places) = turned(clothed(|_, _| {}));
    assert_are(&places, &[[1.0, 2.0, 0.0], [1.0, 3.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_eq!(fitted.mesh.surfaces[0].normals, [[0.0, 0.0, 1.0]; 3]);
}

#[test]
fn a_mirrored_prop_goes_with_its_bone_on_the_same_skin_and_scenery_is_left_out() {
    let mut file = clothed(|_, _| {});
    let bare = json!({"attributes": {"POSITION": file.glb.add_accessor(3, &CORNERS)}});
    let mesh = file.glb.add("meshes", json!({"primitives": [bare]}));
    let prop = json!({"mesh": mesh, "translation": [0, 0, 5], "scale": [-1, 1, 1]});
    let prop = file.glb.add("nodes", prop);
    file.glb.list("nodes")[2]["children"] = json!([prop]);
    file.glb.add("nodes", json!({"name": "floor", "mesh": mesh}));
    let (fitted, places) = turned(file);
    assert_are(&places[3..], &[[0.0, 0.0, 5.0], [0.0, -1.0, 5.0], [-1.0, 0.0, 5.0]]);
    assert_eq!(fitted.skins.len(), 1);
    assert_eq!(fitted.mesh.surfaces[1].normals[0], [0.0, 0.0, 1.0]);
}

#[test]
fn parts_that_were_bound_in_two_poses_keep_a_skin_each() {
    let mut file = clothed(|file, primitive| {
        let joints = [1_u8, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0];
        primitive["attributes"]["JOINTS_0"] = file.glb.add_accessor(4, &joints).into();
    });
    let unbound = file.glb.add("skins", json!({"joints": [0, 1, 2]}));
    file.glb.add("nodes", json!({"mesh": 0, "skin": unbound}));
    let (fitted, places) = turned(file);
    assert_eq!(fitted.skins.len(), 2);
    assert_are(&places[3..], &[[0.0, 3.0, 0.0], [0.0, 5.0, 0.0], [-1.0, 4.0, 0.0]]);
}

#[test]
fn of_more_than_four_weights_the_heaviest_are_kept_with_a_warning() {
    let file = clothed(|file, primitive| {
        file.glb.list("skins")[0] = json!({"joints": [0, 1, 2, 3, 4]});
        (3..5)
            .for_each(|joint| _ = file.glb.add("nodes", json!({"name": format!("extra {joint}")})));
        let sets =
            [([0_u8, 1, 2, 3], [0.1_f32, 0.2, 0.15, 0.25]), ([4, 1, 0, 0], [0.2, 0.1, 0.0, 0.0])];
        for (set, (joints, weights)) in sets.into_iter().enumerate() {
            let attributes = &mut primitive["attributes"];
            attributes[format!("JOINTS_{set}")] =
                file.glb.add_accessor(4, &joints.repeat(3)).into();
            attributes[format!("WEIGHTS_{set}")] =
                file.glb.add_accessor(4, &weights.repeat(3)).into();
        }
    });
    assert_says(&read(file.clone()).unwrap().1, "3 of its vertices have more than four weights");
    let (fitted, _) = turned(file);
    let surface = &fitted.mesh.surfaces[0];
    assert_eq!(
        surface.joints[0].map(|joint| fitted.skins[0].joints[usize::from(joint)]),
        [1, 3, 4, 2]
    );
    let shares = surface.weights[0].map(|weight| (weight * 90.0).round());
    assert_eq!(shares, [30.0, 25.0, 20.0, 15.0]);
}

#[test]
fn strips_and_fans_face_one_way() {
    for (mode, corners) in [(5, [0_u16, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut file = Gltf::arm().turning(1);
        let square = file.glb.add_accessor(3, &[0_f32, 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.]);
        let indices = file.glb.add_accessor(1, &corners);
        let primitive =
            json!({"attributes": {"POSITION": square}, "indices": indices, "mode": mode});
        file.glb.list("nodes")[2]["mesh"] =
            file.glb.add("meshes", json!({"primitives": [primitive]})).into();
        let surface = &turned(file).0.mesh.surfaces[0];
        assert_eq!((surface.triangles.len(), &surface.normals[..]), (2, &[[0.0, 0.0, 1.0]; 4][..]));
    }
}

#[test]
fn a_texture_is_converted_and_a_missing_or_outside_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let textured = |uri: &str| {
        let file = clothed(|file, primitive| {
            let shifted = json!({"KHR_texture_transform": {"offset": [0.5, 0], "scale": [2, 1]}});
            let base = json!({"baseColorTexture": {"index": 0, "extensions": shifted}});
            file.glb.add("images", json!({"uri": uri}));
            file.glb.add("textures", json!({"source": 0}));
            primitive["material"] =
                file.glb.add("materials", json!({"pbrMetallicRoughness": base})).into();
            primitive["attributes"]["TEXCOORD_0"] = file.glb.add_accessor(2, &[0.25_f32; 6]).into();
        });
        let (file, log) = read_in(folder.path(), &file.bytes()).unwrap();
        (file.fit(&file.source().rig().unwrap().skeleton, &Quiet).unwrap().mesh.mesh, log)
    };
    // The header of an uncompressed TGA of one pixel, and that pixel.
    let tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 30, 20, 10];
    std::fs::write(folder.path().join("skin.TGA"), tga).unwrap();
    let (mesh, log) = textured("skin.TGA");
    assert!(log.is_empty() && mesh.images[0].bytes.starts_with(b"\x89PNG"), "{log}");
    assert_eq!(mesh.surfaces[0].uvs, [[1.0, 0.25]; 3]);
    for (uri, words) in [("lost.png", "\"lost.png\""), ("../skin.TGA", "--allow-outside-files")] {
        let (mesh, log) = textured(uri);
        assert_says(&log, words);
        assert!(mesh.images.is_empty() && mesh.materials[0].texture.is_none());
    }
}

#[test]
fn what_cannot_be_drawn_is_refused_with_the_file_the_mesh_and_the_cause() {
    let draco = clothed(|file, primitive| {
        let packed = json!({"componentType": 5126, "count": 3, "type": "VEC3"});
        primitive["attributes"]["POSITION"] = file.glb.add("accessors", packed).into();
        primitive["extensions"] = json!({"KHR_draco_mesh_compression": {}});
    });
    let far_corner = clothed(|file, primitive| {
        primitive["indices"] = file.glb.add_accessor(1, &[0_u8, 1, 7]).into()
    });
    let far_joint = clothed(|file, primitive| {
        primitive["attributes"]["JOINTS_0"] = file.glb.add_accessor(4, &[9_u8; 12]).into();
    });
    let huge = clothed(|file, primitive| {
        let claimed = json!({"componentType": 5126, "count": 1_u64 << 40, "type": "VEC3"});
        primitive["attributes"]["POSITION"] = file.glb.add("accessors", claimed).into();
    });
    for (file, cause) in [
        (draco, "without Draco"),
        (far_corner, "vertex 7"),
        (far_joint, "joint 9"),
        (huge, "the limit"),
    ] {
        let message = refusal(file);
        ["arm.glb", "\"glove\"", cause].iter().for_each(|words| assert_says(&message, words));
    }
    assert_says(&refusal(Gltf::arm()), "it has no mesh");
}

#[test]
fn a_skeleton_must_have_the_bones_that_move_the_mesh_and_no_others() {
    let (file, _) = read(clothed(|_, _| {})).unwrap();
    let renamed = |bone: usize| {
        let mut skeleton = file.source().rig().unwrap().skeleton;
        skeleton.bones[bone].name = "other".to_owned();
        file.fit(&skeleton, &Quiet).map(drop)
    };
    renamed(0).unwrap();
    assert_says(&renamed(2).unwrap_err().to_string(), "skeleton lacks: hand;");
}

#[test]
fn a_lone_mesh_goes_to_the_skeletons_of_its_own_build() {
    let files = [read(clothed(|_, _| {})).unwrap().0];
    let own = files[0].source().rig().unwrap();
    let (mut longer, mut other) = (own.clone(), own.clone());
    longer.skeleton.bones[2].rest.translation[0] = 1.3;
    other.skeleton.bones[2].name = "paw".to_owned();
    let given = |rigs: &[&Rig]| {
        let log = Mutex::new(Vec::new());
        let meshes = one_for_each(&files, rigs, &log)?;
        Ok((Vec::from_iter(meshes.iter().map(Option::is_some)), log.into_inner().unwrap().len()))
    };
    assert_eq!(given(&[&own, &longer, &own, &other]), Ok((vec![true, false, true, false], 0)));
    assert_eq!(given(&[&longer, &other]), Ok((vec![true, false], 1)));
    let refused: Result<_> = given(&[&other, &other]);
    assert_says(&refused.unwrap_err().to_string(), "hand");
    assert_says(&given(&[]).unwrap_err().to_string(), "more meshes than archives");
}

/// The vertices of a corpus file in its first clip, or at rest if it has none.
fn corpus_vertices(file: &str, share: f64) -> Vec<Vec3> {
    let Asset { rig, clips } = load(&[file]);
    let fitted =
        MeshFile::read(&path(file), false, &Quiet).unwrap().fit(&rig.skeleton, &Quiet).unwrap();
    let sample = |clip: &throng_asset::Clip| clip.sample(share * f64::from(clip.info.duration));
    let pose = clips.first().map_or_else(|| throng_asset::math::rest_pose(&rig.skeleton), sample);
    vertices(&fitted.mesh, &rig.skeleton, &pose)
}

#[test]
#[ignore = "needs the corpus"]
fn compressed_and_quantised_meshes_are_the_plain_one() {
    let plain = corpus_vertices("khronos-bevy/Fox.glb", 0.0);
    for file in ["derived-gltfpack/Fox-meshopt.glb", "derived-gltfpack/Fox-quantized.glb"] {
        let packed = corpus_vertices(file, 0.0);
        // The fox is 155 units long.
        let gap = furthest(&packed, &plain).max(furthest(&plain, &packed));
        assert!(gap < 0.3, "{file} is {gap} off");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn fbx_meshes_are_where_ufbx_itself_skins_them() {
    for file in [
        "kenney/characterMedium.fbx",
        "rocketbox/Male_Adult_17.fbx",
        "ufbx/blender_279_sausage_7400_binary.fbx",
        "ufbx/max_transformed_skin_7500_binary.fbx",
        "ufbx/maya_transformed_skin_7700_binary.fbx",
        "ufbx/maya_advanced_skinned_pivot_7700_binary.fbx",
        "ufbx/maya_game_sausage_6100_ascii_combined.fbx",
    ] {
        let target_axes = ufbx::CoordinateAxes::right_handed_y_up();
        let options = ufbx::LoadOpts {
            target_axes,
            target_unit_meters: 1.0,
            evaluate_skinning: true,
            ..Default::default()
        };
        let mut scene = ufbx::load_memory(&std::fs::read(path(file)).unwrap(), options).unwrap();
        if let Some(clip) = load(&[file]).clips.first() {
            let named =
                scene.anim_stacks.iter().find(|stack| *stack.element.name == *clip.info.name);
            let stack = named.map_or(&scene.anim_stacks[0], |stack| stack);
            let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
            let time = stack.time_begin + f64::from(clip.info.duration);
            scene = ufbx::evaluate_scene(&scene, &stack.anim, time, options).unwrap();
        }
        let skinned = scene.meshes.iter().filter(|mesh| !mesh.skin_deformers.is_empty());
        let theirs = skinned.flat_map(|mesh| mesh.skinned_position.values.iter());
        let theirs = Vec::from_iter(theirs.map(|place| Vec3::new(place.x, place.y, place.z)));
        let ours = corpus_vertices(file, 1.0);
        let gap = furthest(&theirs, &ours).max(furthest(&ours, &theirs));
        assert!(!theirs.is_empty() && gap < 2e-4, "{file} is {gap} m off");
    }
}
