//! Skeletons, skins and clips from a host's own loader.

use crate::support::*;
use std::f32::consts::{FRAC_1_SQRT_2, PI};
use throng::{Archive, Layout, Transform};
use throng_bake::{Arrays, Import, Track, Up};

const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const QUARTER_ABOUT_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

fn at(translation: [f32; 3]) -> Transform {
    Transform { translation, ..Transform::IDENTITY }
}

/// An arm of two bones of a metre each, along +X from a height of a metre.
fn arm() -> Arrays {
    let mut arm = Arrays::new("crane");
    let base = arm.add_bone("base", None, at([0.0, 1.0, 0.0]));
    let elbow = arm.add_bone("elbow", Some(base), at([1.0, 0.0, 0.0]));
    arm.add_bone("tip", Some(elbow), at([1.0, 0.0, 0.0]));
    arm
}

fn opened(arrays: Arrays) -> Archive {
    Import::new(arrays).bake().unwrap().to_archive().unwrap()
}

/// The matrix, by columns, that takes a point to the origin.
fn from([x, y, z]: [f32; 3]) -> [f32; 16] {
    [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -x, -y, -z, 1.0]
}

#[test]
fn keys_are_followed_as_each_kind_of_track_says() {
    let (mut arm, times) = (arm(), [0.0, 1.0]);
    let raise = Track::rotation(1, &times, &[UNTURNED, QUARTER_ABOUT_Z]);
    arm.add_clip("linear", [raise.clone(), Track::float("grip", &times, &[0.0, 1.0])]);
    arm.add_clip("stepped", [raise.stepped()]);
    let eased = [[0.0; 3], [0.0, 1.0, 0.0], [0.0; 3], [0.0; 3], [0.0, 2.0, 0.0], [0.0; 3]];
    arm.add_clip("cubic", [Track::translation(0, &times, &eased).cubic()]);
    arm.add_clip("grown", [Track::scale(1, &times, &[[1.0; 3], [3.0; 3]])]);
    let archive = opened(arm);

    let (sin, cos) = (PI / 8.0).sin_cos();
    assert_at(place(&archive, "tip", "linear", 0.25), [1.0 + cos, 1.0 + sin, 0.0]);
    assert_at(place(&archive, "tip", "stepped", 0.9), [2.0, 1.0, 0.0]);
    assert_at(place(&archive, "tip", "stepped", 1.0), [1.0, 2.0, 0.0]);
    // With flat tangents the curve is 3t² − 2t³.
    assert_at(place(&archive, "base", "cubic", 0.25), [0.0, 1.156_25, 0.0]);
    assert_at(place(&archive, "tip", "grown", 0.5), [3.0, 1.0, 0.0]);
    assert!(archive.clip("linear").unwrap().float_tracks().eq(["grip"]));
}

#[test]
fn whole_frames_keep_their_rate() {
    let mut arm = arm();
    let frame = |height: f32| [at([0.0, height, 0.0]), at([1.0, 0.0, 0.0]), at([1.0, 0.0, 0.0])];
    arm.add_frames("hop", 8.0, [frame(1.0), frame(3.0), frame(2.0)].as_flattened());
    arm.add_frames("still", 8.0, &frame(5.0));
    let archive = opened(arm);
    let hop = archive.clip("hop").unwrap();
    assert_eq!((hop.frame_count(), hop.duration()), (3, 0.25));
    assert_at(place(&archive, "tip", "hop", 0.125), [2.0, 3.0, 0.0]);
    assert_at(place(&archive, "tip", "still", 0.0), [2.0, 5.0, 0.0]);
}

#[test]
fn children_may_come_before_their_parents_and_a_skin_keeps_its_order() {
    let mut arm = Arrays::new("crane");
    arm.add_bone("tip", Some(2), at([1.0, 0.0, 0.0]));
    arm.add_bone("base", None, at([0.0, 1.0, 0.0]));
    arm.add_bone("elbow", Some(1), at([1.0, 0.0, 0.0]));
    arm.add_skin("hull", &[0, 1], &[from([2.0, 1.0, 0.0]), from([0.0, 1.0, 0.0])]);
    arm.add_clip("reach", [Track::translation(2, &[0.0], &[[1.5, 0.0, 0.0]])]);
    let archive = opened(arm);
    assert_at(place(&archive, "tip", "reach", 0.0), [2.5, 1.0, 0.0]);
    let palette = places(&archive, Layout::skin(0), "reach", 0.0);
    assert_eq!(palette.len(), 2);
    assert_at(palette[0], [0.5, 0.0, 0.0]);
    assert_at(palette[1], [0.0; 3]);
}

#[test]
fn the_unit_and_the_trim_apply_to_arrays_too() {
    let mut arm = arm();
    let (times, heights) = ([0.0, 1.0, 2.0], [0.0, 10.0, 20.0].map(|y| [0.0, y, 0.0]));
    arm.add_clip("rise", [Track::translation(0, &times, &heights)]);
    let archive = Import::new(arm).unit(0.1).trim(1.0..).bake().unwrap().to_archive().unwrap();
    assert_eq!(archive.clip("rise").unwrap().duration(), 1.0);
    assert_at(place(&archive, "tip", "rise", 0.0), [0.2, 1.0, 0.0]);
}

#[test]
fn arrays_with_z_up_are_stood_up_with_their_skin() {
    let mut mast = Arrays::new("mast");
    let foot = mast.add_bone("foot", None, at([0.0, 0.0, 1.0]));
    let top = mast.add_bone("top", Some(foot), at([0.0, 0.0, 2.0]));
    mast.add_skin("cloth", &[top], &[from([0.0, 0.0, 3.0])]);
    mast.add_clip("slide", [Track::translation(foot, &[0.0, 1.0], &[[0.0, 0.0, 1.0], [1.0; 3]])]);
    let archive = Import::new(mast).up(Up::Z).bake().unwrap().to_archive().unwrap();
    assert_at(place(&archive, "top", "slide", 0.0), [0.0, 3.0, 0.0]);
    assert_at(place(&archive, "top", "slide", 1.0), [1.0, 3.0, -1.0]);
    assert_at(places(&archive, Layout::skin(0), "slide", 1.0)[0], [1.0, 0.0, -1.0]);
}

#[test]
fn a_mistake_is_named_with_its_item() {
    fn keyed(arm: &mut Arrays, track: Track) {
        arm.add_clip("bad", [track]);
    }
    let refuses = |spoil: fn(&mut Arrays), words: &[&str]| {
        let mut arm = arm();
        spoil(&mut arm);
        assert_refused(Import::new(arm).bake(), &[words, &["crane"]].concat());
    };
    refuses(|arm| *arm = Arrays::new("crane"), &["no bones"]);
    refuses(|arm| _ = arm.add_bone("", None, at([0.0; 3])), &["bone 3 has no name"]);
    refuses(|arm| _ = arm.add_bone("lost", Some(9), at([0.0; 3])), &["\"lost\"", "parent is 9"]);
    refuses(|arm| _ = arm.add_bone("own", Some(3), at([0.0; 3])), &["\"own\"", "loop"]);
    refuses(|arm| _ = arm.add_bone("far", Some(0), at([f32::NAN; 3])), &["\"far\""]);
    refuses(
        |arm| _ = arm.add_bone("flat", None, Transform { rotation: [0.0; 4], ..at([0.0; 3]) }),
        &["\"flat\"", "unit quaternion"],
    );
    refuses(|arm| arm.add_skin("hull", &[0, 1], &[from([0.0; 3])]), &["\"hull\"", "2 joints"]);
    refuses(|arm| arm.add_skin("hull", &[7], &[from([0.0; 3])]), &["\"hull\"", "bone 7"]);
    refuses(|arm| arm.add_skin("hull", &[0], &[[1.0; 16]]), &["\"hull\"", "column by column"]);
    refuses(|arm| arm.add_skin("hull", &[0], &[from([f32::NAN; 3])]), &["\"hull\""]);
    refuses(|arm| keyed(arm, Track::scale(5, &[0.0], &[[1.0; 3]])), &["\"bad\"", "bone 5"]);
    refuses(|arm| keyed(arm, Track::float("f", &[0.0, 1.0], &[1.0])), &["1 values for 2 times"]);
    refuses(|arm| keyed(arm, Track::float("f", &[], &[])), &["at least one time"]);
    refuses(|arm| keyed(arm, Track::float("f", &[1.0, 0.5], &[0.0; 2])), &["key 1 is at 0.5 s"]);
    refuses(|arm| keyed(arm, Track::float("f", &[0.0], &[f32::INFINITY])), &["finite"]);
    refuses(|arm| keyed(arm, Track::float("f", &[0.0, 1e30], &[0.0, 1.0])), &["\"bad\""]);
    refuses(|arm| keyed(arm, Track::rotation(0, &[0.0], &[[90.0; 4]])), &["unit quaternion"]);
    refuses(|arm| arm.add_frames("bad", 0.0, &[at([0.0; 3]); 3]), &["its rate is 0"]);
    refuses(|arm| arm.add_frames("bad", 30.0, &[at([0.0; 3]); 4]), &["4 transforms for 3 bones"]);
    refuses(
        |arm| arm.add_clip("bad", [(); 2].map(|()| Track::scale(0, &[0.0], &[[1.0; 3]]))),
        &["the scale of bone 0", "two tracks"],
    );
    refuses(
        |arm| arm.add_clip("bad", [(); 2].map(|()| Track::float("f", &[0.0], &[1.0]))),
        &["float track \"f\"", "two tracks"],
    );
    refuses(|arm| (0..2).for_each(|_| arm.add_clip("twin", [])), &["two clips", "\"twin\""]);
    // Four frames of three bones must not be read as three of four.
    let late_bone = |arm: &mut Arrays| {
        arm.add_frames("bad", 30.0, &[at([0.0; 3]); 12]);
        arm.add_bone("prop", Some(2), at([0.0; 3]));
    };
    refuses(late_bone, &["\"bad\"", "bones were added after it"]);
}

#[test]
fn the_tolerance_bounds_the_error_and_a_looser_one_takes_fewer_bytes() {
    let mut arm = arm();
    // A swing of a radian in a tenth of a second, between keys that no usual rate meets.
    let (sin, cos) = 0.5_f32.sin_cos();
    let turns = [UNTURNED, UNTURNED, [0.0, 0.0, sin, cos], [0.0, 0.0, sin, cos]];
    arm.add_clip("swing", [Track::rotation(0, &[0.0, 0.437, 0.537, 1.0], &turns)]);
    let [tight, loose] = [0.03, 0.5].map(|tolerance| {
        let baked = Import::new(arm.clone()).tolerance(tolerance).bake().unwrap();
        let archive = baked.to_archive().unwrap();
        let error = |step: u16| {
            let time = 0.4 + f32::from(step) * 0.002;
            let (sin, cos) = ((time - 0.437) / 0.1).clamp(0.0, 1.0).sin_cos();
            distance(place(&archive, "tip", "swing", time), [2.0 * cos, 1.0 + 2.0 * sin, 0.0])
        };
        let worst = (0..100).map(error).fold(0.0, f32::max);
        assert!(f64::from(worst) <= tolerance, "{worst} m is over {tolerance} m");
        let stated = baked.largest_error();
        assert!((0.9 * f64::from(worst)..=tolerance).contains(&stated), "{stated} m, not {worst}");
        baked.as_bytes().len()
    });
    assert!(loose < tight, "{loose} bytes are not under {tight}");
}
