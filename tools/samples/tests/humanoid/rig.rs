use throng_asset::math::{Quat, Transform, Vec3, from_affine, model_pose, rest_pose, widen};
use throng_formats::Humanoid;
use throng_samples::humanoid;
use throng_viewer::{mannequin, with_body};

#[test]
fn bending_about_each_hinge_takes_hands_forward_and_feet_back() {
    let rig = humanoid::asset().rig;
    let limbs = [
        ("leftLowerArm", 1.0),
        ("rightLowerArm", 1.0),
        ("leftLowerLeg", -1.0),
        ("rightLowerLeg", -1.0),
    ];
    for ((role, way), hinge) in
        limbs.into_iter().zip(rig.humanoid.standing.as_ref().unwrap().hinges)
    {
        let (bone, mut pose) = (rig.humanoid.bone(role).unwrap(), rest_pose(&rig.skeleton));
        pose[bone].rotation = Quat::about(widen(hinge), 1.0);
        assert!(model_pose(&rig.skeleton, &pose)[bone + 1].position().z * way > 0.2, "{role}");
    }
}

#[test]
fn every_body_stands_on_the_floor_and_has_a_skin_bound_at_its_rest() {
    let rig = humanoid::asset().rig;
    let mut heights = Vec::new();
    for body in &rig.bodies {
        let mesh = mannequin(&with_body(&rig, body));
        let levels = || mesh.positions.iter().map(|vertex| vertex[1]);
        assert!(levels().fold(f32::MAX, f32::min).abs() < 0.004, "{}", body.name);
        heights.push(levels().fold(0.0, f32::max));
        let rest: Vec<Transform> = body.rest.iter().map(|&local| local.into()).collect();
        for (bone, bind) in
            model_pose(&rig.skeleton, &rest).iter().zip(&body.skins[0].inverse_binds)
        {
            assert!(from_affine(bind).transform_point3(bone.position()).mag() < 1e-6);
        }
    }
    heights.sort_by(f32::total_cmp);
    assert!(heights.len() == 8 && heights[0] < 1.6 && heights[7] > 1.85, "{heights:?}");
}

#[test]
fn a_mannequins_triangles_face_the_way_of_its_unit_normals() {
    let person = humanoid::asset().rig;
    let mut sticks = person.clone();
    sticks.humanoid = Humanoid::default();
    for rig in [person, sticks] {
        let mesh = mannequin(&rig);
        assert!(
            mesh.normals.len() == mesh.positions.len() && mesh.joints.len() == mesh.positions.len()
        );
        assert!(mesh.normals.iter().all(|&normal| (widen(normal).mag() - 1.0).abs() < 1e-6));
        assert!(mesh.triangles.len() > 1000);
        for corners in &mesh.triangles {
            let [a, b, c] = corners.map(|corner| widen(mesh.positions[corner as usize]));
            let normal: Vec3 =
                corners.iter().map(|&corner| widen(mesh.normals[corner as usize])).sum();
            assert!((b - a).cross(c - a).dot(normal) > 0.0, "{corners:?}");
        }
    }
}

#[test]
fn the_skinned_mannequin_keeps_its_soles_out_of_the_floor() {
    let asset = humanoid::asset();
    let mesh = mannequin(&asset.rig);
    for clip in &asset.clips {
        let mut lowest = f64::MAX;
        for pose in &clip.poses {
            let model = model_pose(&asset.rig.skeleton, pose);
            let binds = model.iter().zip(&asset.rig.skins[0].inverse_binds);
            let palette: Vec<_> =
                binds.map(|(bone, bind)| bone.matrix * from_affine(bind)).collect();
            for (&vertex, &[joint, ..]) in mesh.positions.iter().zip(&mesh.joints) {
                lowest = lowest.min(palette[usize::from(joint)].transform_point3(widen(vertex)).y);
            }
        }
        assert!(lowest.abs() < 0.004, "{}: {lowest} m", clip.info.name);
    }
}
