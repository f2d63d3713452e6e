use super::{build, built, gait, studio};
use serde_json::json;

#[test]
fn a_pack_declares_the_parts_of_its_rig() {
    let scratch = studio();
    let chains = json!({
        "arm": {"bones": "rightUpperArm", "except": "rightHand", "additive": 0.5, "feather": 1},
        "hand": {"bones": "rightHand", "local": 1},
    });
    build(
        &scratch,
        json!({
            "roles": {"leftToes": null, "rightToes": null},
            "clips": [gait("idle"), gait("walk")],
            "bodies": {"twin": "clips/run.glb"},
            "masks": {"top": "upperBody", "upper": {"bones": "spine", "except": ["leftUpperArm"], "feather": 1}},
            "profiles": {"legsFirst": {"mode": "time", "factors": {"leftUpperLeg": 0.5, "leftFoot": 0.25}}},
            "sockets": {"grip": {"bone": "rightHand", "translation": [0, 0.02, 0.1]}},
            "layers": {"carry": {"base": "idle", "overlay": "walk", "chains": chains}},
            "maps": {"sides": {"kind": "mirror"}, "twin": {"kind": "retarget", "source": "clips/run.glb"}},
        }),
    );
    let rig = built(&scratch).rig;
    let bone = |role| rig.humanoid.bone(role).unwrap();
    assert_eq!((rig.humanoid.bone("leftToes"), rig.bodies[0].name.as_str()), (None, "twin"));
    let weights = ["hips", "spine", "head", "leftHand", "rightHand"]
        .map(|role| rig.masks[1].weights[bone(role)]);
    assert_eq!(weights, [0.0, 0.5, 1.0, 0.0, 1.0]);
    assert_eq!(["head", "leftFoot"].map(|role| rig.masks[0].weights[bone(role)]), [1.0, 0.0]);
    let factor = |role| {
        rig.profiles[0].factors.iter().find(|(at, _)| *at as usize == bone(role)).map(|f| f.1)
    };
    assert_eq!(["leftLowerLeg", "leftFoot", "head"].map(factor), [Some(0.5), Some(0.25), None]);
    assert_eq!(
        (rig.sockets[0].bone as usize, rig.sockets[0].offset.translation),
        (bone("rightHand"), [0.0, 0.02, 0.1])
    );
    let chains: Vec<_> = rig.layers[0]
        .chains
        .iter()
        .map(|chain| (chain.name.as_str(), chain.bones[0] as usize, chain.sliders))
        .collect();
    let expected = [
        ("arm.1", bone("rightUpperArm"), [1.0, 0.5, 0.0, 0.5]),
        ("arm", bone("rightLowerArm"), [1.0, 0.5, 0.0, 1.0]),
        ("hand", bone("rightHand"), [1.0; 4]),
    ];
    assert_eq!(chains, expected);
    assert_eq!(rig.mirrors[0].partners[bone("leftHand")] as usize, bone("rightHand"));
    assert_eq!(rig.mirrors[0].rename("left_foot_down"), "right_foot_down");
    assert_eq!(
        (rig.retargets[0].name.as_str(), rig.retargets[0].target),
        ("twin", rig.skeleton.fingerprint())
    );
}
