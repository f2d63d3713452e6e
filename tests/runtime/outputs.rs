//! Formats, engines, strides, subsets, sockets, bounds and placements.

use crate::support::*;
use throng::{Buffer, Crowd, Engine, Error, Format, Layout, Placement, Program, Simd, Socket};
use throng_asset::math::{Vec4, from_affine, to_affine};
use throng_formats::Skin;

pub const MATRIX_FORMATS: [Format; 4] =
    [Format::Rows3x4, Format::Columns3x4, Format::Rows4x4, Format::Columns4x4];

/// Characters in random poses and places, on a rig whose skin lists some bones out of order.
struct Stage {
    cast: Cast,
    simd: Simd,
    moments: Vec<(usize, f32)>,
    /// Each has a placement and a uniform size.
    worlds: Vec<Transform>,
}

impl Stage {
    fn new(dice: &mut Dice, top: Top, simd: Simd, scales: Scales) -> Self {
        let Cast { mut rig, clips, .. } = Cast::random(dice, top, scales);
        let (joints, bound) = (vec![9, 2, 20, 5, 17], Cast::new(rig.clone(), Vec::new()));
        let bound = bound.matrices(&random_clip(dice, &rig, "", Scales::Fixed).poses[0]);
        let inverse_binds =
            joints.iter().map(|&joint| to_affine(bound[joint as usize].inversed())).collect();
        rig.skins.push(Skin { name: "skin".to_owned(), joints, inverse_binds });
        let worlds = dice.list(COUNT, |dice| {
            let size = if scales == Scales::Fixed { 1.0 } else { dice.between(0.5, 2.0) };
            Transform {
                translation: dice.vector(9.0),
                rotation: dice.turn(3.0),
                scale: Vec3::broadcast(size.into()),
            }
        });
        let cast = Cast::new(rig, clips);
        Self { moments: cast.moments(dice, COUNT), cast, simd, worlds }
    }

    fn scene(&self, layouts: &[Layout]) -> Scene {
        let (program, [slot]) = sampling(&self.cast);
        let builder = Crowd::builder(&program.build().unwrap(), COUNT).simd(self.simd);
        let mut scene = Scene::build(
            layouts.iter().cloned().fold(builder, |builder, layout| builder.output(layout)),
        );
        scene.hold(&self.cast, slot, &self.moments);
        for (&person, world) in scene.people.iter().zip(&self.worlds) {
            let placement =
                Placement { position: narrow(world.translation), rotation: xyzw(world.rotation) };
            scene.crowd.place(person, placement).unwrap();
            scene.crowd.set_size(person, world.scale.x as f32).unwrap();
        }
        scene
    }

    fn rows(&self, layout: Layout) -> Vec<Vec<f32>> {
        let mut scene = self.scene(&[layout.unpadded()]);
        scene.step(0.0);
        (0..COUNT).map(|row| scene.row(row).to_vec()).collect()
    }

    fn bones(&self, row: usize, in_world: bool) -> Vec<Mat4> {
        let world = self.worlds[row];
        let top =
            if in_world { world } else { Transform { scale: world.scale, ..Transform::IDENTITY } };
        let bones = self.cast.matrices(&self.cast.pose_at(self.moments[row]));
        bones.into_iter().map(|bone| top.to_matrix() * bone).collect()
    }

    fn skin(&self, row: usize, in_world: bool) -> Vec<Mat4> {
        let (bones, skin) = (self.bones(row, in_world), &self.cast.rig.skins[0]);
        let entry = |(&joint, inverse): (&u32, _)| bones[joint as usize] * from_affine(inverse);
        skin.joints.iter().zip(&skin.inverse_binds).map(entry).collect()
    }
}

fn half(bits: u32) -> f32 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f32 / 1024.0);
    let size = (f32::from(exponent > 0) + fraction) * 2f32.powi(exponent.max(1) - 15);
    if bits & 0x8000 == 0 { size } else { -size }
}

/// Reads a row as a shader would.
pub fn decode(format: Format, row: &[f32]) -> Vec<Mat4> {
    let read = |floats: usize, place: fn(usize, usize) -> usize| {
        let matrix = |numbers: &[f32]| {
            let bottom = (0..4).filter(|_| floats == 16).map(|column| numbers[place(3, column)]);
            assert!(bottom.zip([0.0, 0.0, 0.0, 1.0]).all(|(actual, expected)| actual == expected));
            from_affine(&std::array::from_fn(|row| {
                std::array::from_fn(|column| numbers[place(row, column)])
            }))
        };
        row.chunks(floats).map(matrix).collect()
    };
    let rigid = |parts: fn(Quat, Quat) -> (Vec3, Quat)| {
        let matrix = |&[first, second]: &[[f32; 4]; 2]| {
            let (translation, rotation) = parts(to_quat(first), to_quat(second));
            Transform { translation, rotation, scale: Vec3::one() }.to_matrix()
        };
        row.as_chunks().0.as_chunks().0.iter().map(matrix).collect()
    };
    match format {
        Format::Rows3x4 => read(12, |row, column| 4 * row + column),
        Format::Columns3x4 => read(12, |row, column| 3 * column + row),
        Format::Rows4x4 => read(16, |row, column| 4 * row + column),
        Format::Columns4x4 => read(16, |row, column| 4 * column + row),
        Format::HalfRows3x4 => {
            let words = row.iter().map(|word| word.to_bits());
            matrices(&Vec::from_iter(words.flat_map(|word| [half(word), half(word >> 16)])))
        }
        Format::DualQuaternion => rigid(|real, dual| ((dual * real.inverse()).xyz * 2.0, real)),
        Format::PositionRotation => {
            rigid(|position, rotation| (position.xyz / position.w, rotation))
        }
        _ => unimplemented!("{format:?} has no test"),
    }
}

#[test]
fn a_skin_is_written_in_its_own_order_in_every_format_and_space() {
    property(|dice, top, simd| {
        let [scaled, rigid] =
            [Scales::NonUniform, Scales::Fixed].map(|scales| Stage::new(dice, top, simd, scales));
        let cases = MATRIX_FORMATS.map(|format| (&scaled, format)).into_iter();
        for (stage, format) in cases.chain(
            [Format::DualQuaternion, Format::PositionRotation].map(|format| (&rigid, format)),
        ) {
            let layout = Layout::skin(0).format(format);
            for (layout, in_world) in [(layout.clone(), false), (layout.in_world_space(), true)] {
                for (row, floats) in stage.rows(layout).iter().enumerate() {
                    assert_matrices(&decode(format, floats), &stage.skin(row, in_world));
                }
            }
        }
        for (row, floats) in
            scaled.rows(Layout::skin(0).format(Format::HalfRows3x4)).iter().enumerate()
        {
            let (actual, expected) = (decode(Format::HalfRows3x4, floats), scaled.skin(row, false));
            assert_eq!(actual.len(), expected.len());
            for (a, b) in
                actual.iter().flat_map(Mat4::as_slice).zip(expected.iter().flat_map(Mat4::as_slice))
            {
                assert!(
                    (a - b).abs() <= b.abs() / 2048.0 + 1e-5,
                    "{a} is not the half nearest to {b}"
                );
            }
        }
        let mut poses = sampled(&rigid.cast.set(), simd, &rigid.moments);
        for format in MATRIX_FORMATS {
            for (row, floats) in
                rows(&mut poses, &Layout::skin(0).format(format).unpadded()).iter().enumerate()
            {
                assert_matrices(&decode(format, floats), &rigid.skin(row, false));
            }
        }
    });
}

#[test]
fn engines_get_their_format_space_axes_and_unit() {
    let axes = |x: Vec3, y: Vec3, z: Vec3| {
        Mat4::new(
            x.into_homogeneous_vector(),
            y.into_homogeneous_vector(),
            z.into_homogeneous_vector(),
            Vec4::unit_w(),
        )
    };
    let (x, y, z) = (Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z());
    let engines = [
        (Engine::Bevy, Format::Columns4x4, true, axes(x, y, z)),
        (Engine::ThreeJs, Format::Columns4x4, true, axes(x, y, z)),
        (Engine::Godot, Format::Rows3x4, false, axes(x, y, z)),
        (Engine::Unity, Format::Columns4x4, false, axes(-x, y, z)),
        (Engine::UnityEntities, Format::Columns3x4, false, axes(-x, y, z)),
        (Engine::Unreal, Format::Rows3x4, false, axes(x * 100.0, z * 100.0, y * 100.0)),
    ];
    property(|dice, top, simd| {
        let stage = Stage::new(dice, top, simd, Scales::Fixed);
        for (engine, own, in_world, change) in engines {
            let back = |entries: Vec<Mat4>| {
                Vec::from_iter(entries.into_iter().map(|entry| change.inversed() * entry * change))
            };
            for format in [None, Some(Format::DualQuaternion), Some(Format::PositionRotation)] {
                let fit =
                    |layout: Layout| format.into_iter().fold(layout.engine(engine), Layout::format);
                let [skins, places] =
                    [Layout::skin(0), Layout::placement()].map(|layout| stage.rows(fit(layout)));
                for row in 0..COUNT {
                    let read = |floats: &[f32]| back(decode(format.unwrap_or(own), floats));
                    assert_matrices(&read(&skins[row]), &stage.skin(row, in_world));
                    assert_matrices(&read(&places[row]), &[stage.worlds[row].to_matrix()]);
                }
            }
        }
    });
}

#[test]
fn a_character_at_rest_has_identities_then_zero_padding() {
    property(|dice, top, simd| {
        let cast = Cast::new(person(dice, top, 1.0), Vec::new());
        let sizes = [48, 48, 64, 64, 24, 32, 32];
        let others = [Format::HalfRows3x4, Format::DualQuaternion, Format::PositionRotation];
        for (format, bytes) in MATRIX_FORMATS.into_iter().chain(others).zip(sizes) {
            let mut program = Program::builder(&cast.skeleton);
            program.rest();
            let builder = Crowd::builder(&program.build().unwrap(), 1).simd(simd);
            let mut scene = Scene::build(
                builder.output(Layout::palette().engine(Engine::Unity).format(format)),
            );
            scene.out.fill(7.0);
            assert_eq!(scene.out.len() * 4, usize::next_multiple_of(bytes * cast.bones(), 64));
            let (entries, padding) = scene.step(0.0).out.split_at(bytes * cast.bones() / 4);
            assert_matrices(&decode(format, entries), &vec![Mat4::identity(); cast.bones()]);
            assert!(padding.iter().all(|number| number.to_bits() == 0));
        }
    });
}

#[test]
fn subsets_sockets_bounds_and_placements_are_written_side_by_side() {
    property(|dice, top, simd| {
        let stage = Stage::new(dice, top, simd, Scales::NonUniform);
        let grip = Transform {
            translation: dice.vector(0.2),
            rotation: dice.turn(3.0),
            scale: Vec3::one(),
        };
        let offset = throng::Transform {
            translation: narrow(grip.translation),
            rotation: xyzw(grip.rotation),
            scale: [1.0; 3],
        };
        let sockets = ["leftHand", "rightHand"]
            .map(|bone| Socket::new("grip", &stage.cast.skeleton, bone, offset).unwrap());
        let layouts = [
            Layout::skin(0).only(&[3, 0, 3]).unpadded(),
            Layout::sockets(&sockets).in_world_space(),
            Layout::bounds(0.1).in_world_space(),
            Layout::bounds(0.1).engine(Engine::Unreal),
            Layout::placement(),
        ];
        let mut crowd = stage.scene(&layouts).crowd;
        let mut outs = [0, 1, 2, 3, 4].map(|output| crowd.new_buffer(output).unwrap());
        crowd.frame(0.0, outs.iter_mut().map(|out| Buffer::new(out))).unwrap().run();
        for row in 0..COUNT {
            let [subset, sockets, world_box, unreal_box, place] =
                outs.each_ref().map(|out| out.chunks(out.len() / COUNT).nth(row).unwrap());
            let (skin, bones, world) =
                (stage.skin(row, false), stage.bones(row, true), stage.worlds[row]);
            assert_matrices(&matrices(subset), &[skin[3], skin[0], skin[3]]);
            // The right arm was authored at scale −1, which moves its socket but does not reflect it.
            let reflected = Transform { translation: -grip.translation, ..grip };
            let held = [("leftHand", grip), ("rightHand", reflected)]
                .map(|(bone, grip)| bones[stage.cast.bone(bone)] * grip.to_matrix());
            assert_matrices(&matrices(sockets), &held);
            assert_matrices(
                &matrices(place),
                &[Transform { scale: Vec3::one(), ..world }.to_matrix()],
            );
            for (corners, bones, [y, z], unit) in [
                (world_box, bones, [1, 2], 1.0),
                (unreal_box, stage.bones(row, false), [2, 1], 100.0),
            ] {
                let corner =
                    |at: usize| widen([corners[at], corners[at + y], corners[at + z]]) / unit;
                let places = || bones.iter().copied().map(origin);
                assert_at(
                    corner(0),
                    places().reduce(Vec3::min_by_component).unwrap() - world.scale * 0.1,
                );
                assert_at(
                    corner(4),
                    places().reduce(Vec3::max_by_component).unwrap() + world.scale * 0.1,
                );
            }
        }
    });
}

#[test]
fn any_stride_and_alignment_leaves_the_bytes_between_rows_untouched() {
    property(|dice, top, simd| {
        let stage = Stage::new(dice, top, simd, Scales::Fixed);
        let layouts = [
            Layout::skin(0),
            Layout::skin(0).format(Format::HalfRows3x4).unpadded(),
            Layout::float_tracks(&["smile"]),
        ];
        for layout in layouts {
            let (mut scene, start, gap) =
                (stage.scene(std::slice::from_ref(&layout)), dice.below(9), dice.below(70));
            let size = scene.step(0.0).crowd.row_bytes(0).unwrap();
            let mut poses = sampled(&stage.cast.set(), simd, &stage.moments);
            let packed = [Vec::from(&*scene.out), rows(&mut poses, &layout).concat()];
            // The buffer ends with the last row, and needs no gap after it.
            let mut strided = [(); 2].map(|()| vec![0xab; start + COUNT * (size + gap) - gap]);
            let [first, second] = strided
                .each_mut()
                .map(|bytes| Buffer::from_bytes(&mut bytes[start..]).stride(size + gap));
            scene.crowd.frame(0.0, [first]).unwrap().run();
            poses.write(&layout, second).unwrap();
            for (actual, packed) in strided.iter().zip(packed) {
                let rows = Vec::from_iter(bytemuck::cast_slice::<f32, u8>(&packed).chunks(size));
                assert_eq!(*actual, [vec![0xab; start], rows.join(&vec![0xab; gap][..])].concat());
            }
        }
    });
}

#[test]
fn a_buffer_too_large_for_the_cache_gets_the_same_bits() {
    let cast = Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    let moments = cast.moments(&mut Dice::new(2), 4001);
    for simd in Simd::supported() {
        let (program, [slot]) = sampling(&cast);
        let mut scene =
            Scene::build(Crowd::builder(&program.build().unwrap(), moments.len()).simd(simd));
        scene.hold(&cast, slot, &moments);
        let mut shifted = vec![0.0; scene.out.len() + 2];
        let start = 1 + usize::from(shifted[1..].as_ptr().addr().is_multiple_of(64));
        let shifted = &mut shifted[start..][..scene.out.len()];
        scene.crowd.update(0.0, shifted).unwrap();
        assert!(scene.step(0.0).out.len() > 1 << 20 && scene.out[..] == shifted[..]);
    }
}

#[test]
fn a_format_goes_before_an_engines_whichever_is_given_first() {
    let (plain, format) = (Layout::palette, Format::HalfRows3x4);
    assert_eq!(
        plain().format(format).engine(Engine::Unity),
        plain().engine(Engine::Unity).format(format)
    );
}

#[test]
fn formats_refuse_what_they_cannot_hold() {
    let dice = &mut Dice::new(1);
    let build = |cast: &Cast, layout| {
        Crowd::builder(&sampling::<1>(cast).0.build().unwrap(), 1).output(layout).build()
    };
    let [scaled, rigid] =
        [Scales::NonUniform, Scales::Fixed].map(|scales| Cast::random(dice, Top::Root, scales));
    let duals = Layout::palette().format(Format::DualQuaternion);
    assert!(build(&scaled, duals.clone()).unwrap_err().to_string().contains("scaled"));
    let mut crowd = build(&rigid, duals).unwrap();
    let person = crowd.spawn().unwrap();
    assert!(matches!(crowd.set_size(person, 2.0), Err(Error::Invalid { .. })));
    let halves = Layout::palette().format(Format::HalfRows3x4).in_world_space();
    for layout in [halves, Layout::skin(0), Layout::bones().only(&[99])] {
        assert!(matches!(build(&rigid, layout), Err(Error::Invalid { .. })));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn real_rigs_without_animated_scale_can_be_written_as_dual_quaternions() {
    let files: [&[&str]; 4] = [
        &["ozz-pab/skeleton.fbx", "ozz-pab/walk.fbx", "ozz-pab/run.fbx"],
        &["khronos-bevy/Fox.glb"],
        &["khronos-ozz/cesium_man.gltf"],
        &["kenney/characterMedium.fbx", "kenney/walk.fbx"],
    ];
    for files in files {
        let cast = Cast::quantised(import_corpus(files));
        let (moments, worlds) =
            (cast.moments(&mut Dice::new(1), COUNT), vec![Transform::IDENTITY; COUNT]);
        let stage = Stage { cast, simd: Simd::best(), moments, worlds };
        let [plain, duals] = [Format::Rows3x4, Format::DualQuaternion]
            .map(|format| decode(format, &stage.rows(Layout::palette().format(format)).concat()));
        assert!(furthest(&plain, &duals) < 1e-3, "{files:?}: {} m", furthest(&plain, &duals));
    }
}
