//! Damaged archives are refused or evaluated, and never cause a panic.

use crate::support::*;
use throng::{
    Archive, ClipSet, Crowd, Error, Feet, Layer, Layout, Limb, Mask, Play, Profile, Program,
    RootMotion, Simd, Socket, TwoBoneIk,
};
use throng_asset::{Asset, RootKey};
use throng_formats::{self as records, Cue};

/// A person with one clip that has every kind of track.
fn asset() -> Asset {
    let dice = &mut Dice::new(5);
    let rig = person(dice, Top::Root, 1.0);
    let mut clip = random_clip(dice, &rig, "all", Scales::NonUniform);
    clip.root = Some(dice.list(clip.poses.len(), |dice| RootKey {
        x: 0.0,
        z: dice.share().into(),
        yaw: 0.1,
    }));
    clip.stance = Some(dice.list(clip.poses.len(), |dice| [dice.share(); 4]));
    clip.info.events = vec![Cue { name: "step".to_owned(), time: 0.2 }];
    Asset { rig, clips: vec![clip] }
}

/// Plays every clip. A `thorough` program also mirrors, reaches and plants feet.
fn evaluate(archive: &Archive, simd: Simd, thorough: bool) -> Result<(), Error> {
    let (set, mut program) =
        (ClipSet::new(archive.clips())?, Program::builder(&archive.skeleton()));
    let slots = [program.slot(&set), program.slot(&set)];
    program.blend_slots(&slots);
    if thorough {
        program
            .mirror(&archive.mirror_map("sides")?, 1.0)
            .two_bone_ik(&TwoBoneIk::limb(Limb::LeftArm));
        program.plant_feet(Feet::default());
    }
    let builder = Crowd::builder(&program.build()?, 1).simd(simd).root_motion(RootMotion::Apply);
    let mut scene = Scene::build(builder.output(Layout::palette()));
    for (slot, clip) in slots.into_iter().zip(set.clips().iter().cycle()) {
        scene.crowd.play(scene.people[0], slot, Play::looping(clip))?;
    }
    scene.step(0.3).step(-7.0).step(1e30);
    Ok(())
}

#[test]
fn every_cut_or_changed_byte_is_found_and_is_safe_to_evaluate() {
    let (bytes, mut evaluated) = (asset().to_bytes().unwrap(), 0);
    let (levels, dice) = (Vec::from_iter(Simd::supported()), &mut Dice::new(1));
    Archive::from_bytes(&bytes).unwrap().verify().unwrap();
    for place in 0..bytes.len() {
        assert!(
            matches!(Archive::from_bytes(&bytes[..place]), Err(Error::BadArchive { .. })),
            "cut at {place}"
        );
        let mut changed = bytes.clone();
        changed[place] ^= 1 << dice.below(8);
        let Ok(archive) = Archive::from_bytes(&changed) else { continue };
        assert!(matches!(archive.verify(), Err(Error::BadArchive { .. })), "changed at {place}");
        match evaluate(&archive, levels[place % levels.len()], false) {
            Ok(()) => evaluated += 1,
            Err(error) => assert!(matches!(error, Error::BadArchive { .. }), "{error}"),
        }
    }
    assert!(evaluated > 500, "only {evaluated} changes reached the keys");
}

#[test]
fn any_bits_as_keys_are_safe_to_evaluate() {
    let (asset, dice) = (asset(), &mut Dice::new(1));
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-42, 0.0, -0.0, -1.0]
        .map(f32::to_bits);
    for round in 0..24 {
        let mut clips = asset.encode_clips();
        let words = &mut clips[0].words;
        let table = 3 + 2 * words[0] as usize;
        for word in &mut words[table..] {
            *word = *odd
                .get(round)
                .unwrap_or(&[odd[dice.below(8)], dice.below(1 << 32) as u32, *word][dice.below(3)]);
        }
        clips[0].entry.info.duration = [1.0, 0.2, f32::MAX][round % 3];
        let mut bytes = Vec::new();
        records::write(&mut bytes, &asset.rig, &clips).unwrap();
        let archive = Archive::from_bytes(&bytes).unwrap();
        Simd::supported().for_each(|simd| evaluate(&archive, simd, true).unwrap());
    }
}

#[test]
fn stored_masks_profiles_sockets_and_layers_act_as_those_made_in_code() {
    let Cast { mut rig, clips, skeleton, .. } =
        Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    let (arm, hand) =
        (Mask::subtree(&skeleton, "leftLowerArm", 0).unwrap(), skeleton.bone("leftHand").unwrap());
    let (name, sliders) = (|| "arm".to_owned(), [0.9, 0.5, 0.2, 0.8]);
    let bones = Vec::from_iter(
        (0..).zip(arm.weights()).filter(|(_, weight)| **weight > 0.0).map(|(bone, _)| bone),
    );
    let factors = bones.iter().map(|&bone| (bone, 0.5)).collect();
    rig.masks.push(records::Mask { name: name(), weights: arm.weights().to_vec() });
    rig.profiles.push(records::Profile { name: name(), mode: records::ProfileMode::Time, factors });
    rig.sockets.push(records::Socket {
        name: name(),
        bone: hand as u32,
        offset: records::Local::IDENTITY,
    });
    let chains = vec![records::LayerChain { name: name(), bones, sliders }];
    rig.layers.push(records::Layer {
        name: name(),
        base: Some("b".into()),
        overlay: "c".into(),
        chains,
    });
    let cast = Cast::new(rig, clips);

    assert_eq!(cast.archive.mask("arm").unwrap(), arm);
    assert_eq!(
        cast.archive.profile("arm").unwrap(),
        Profile::by_time(&skeleton).with(&arm, 0.5).unwrap()
    );
    let socket = Socket::new("arm", &skeleton, "leftHand", throng::Transform::IDENTITY);
    assert_eq!(cast.archive.socket("arm").unwrap(), socket.unwrap());
    let (mut program, [slot]) = sampling(&cast);
    let layer = program.layer(&cast.archive.layers().unwrap());
    let mut scene = Scene::new(program, Simd::best(), 3);
    scene.hold(&cast, slot, &[(0, 0.3); 3]);
    let made =
        Layer::new(&cast.clip(2)).base(&cast.clip(1)).chain("arm", &arm, sliders_of(sliders));
    for (&person, setting) in scene.people.iter().zip([cast.archive.layer("arm").unwrap(), made]) {
        scene.crowd.set_layer(person, layer, Some(&setting), 0.0).unwrap();
    }
    scene.step(0.1);
    assert!(scene.bits(0) == scene.bits(1) && scene.bits(0) != scene.bits(2));
}

#[test]
fn a_file_opens_as_its_bytes_do_and_a_missing_one_is_named() {
    let (folder, asset) = (tempfile::tempdir().unwrap(), asset());
    let path = folder.path().join("person.throng");
    assert!(matches!(Archive::read(&path), Err(Error::Io { file, .. }) if file == path));
    asset.write(&path).unwrap();
    assert_eq!(Archive::read(&path).unwrap().skeleton(), Cast::quantised(asset).skeleton);
}
