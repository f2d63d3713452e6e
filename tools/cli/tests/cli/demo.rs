//! `throng demo`.

use crate::browser;
use crate::support::Scratch;
use crate::table::{self, flat, quantile};
use std::collections::HashMap;
use std::f64::consts::FRAC_1_SQRT_2;
use throng_asset::math::Vec3;
use throng_walkers::playback::demo::terrain;

/// Whether a place is within a stride of the steps, which start 4.2 m along the diagonal.
fn is_near_steps(place: Vec3) -> bool {
    (3.4..8.8).contains(&((place.x + place.z) * FRAC_1_SQRT_2))
}

#[test]
fn people_cross_on_the_ground_without_meeting() {
    let scratch = Scratch::new();
    let run = scratch.ok(&["demo", "-o", "out.csv", "--write-archive", "person.throng"]);
    assert!(
        run.stdout.contains("ns per character") && run.stdout.contains("out.csv"),
        "{}",
        run.stdout
    );
    assert!(throng::Archive::read(scratch.path("person.throng")).unwrap().clip("walk").is_ok());

    let (mut frames, mut clearances) = (HashMap::<u64, Vec<_>>::new(), Vec::new());
    let (mut on_steps, mut climbs, mut paces) = (Vec::new(), Vec::new(), Vec::new());
    for person in table::read(&scratch, "out.csv").values() {
        for second in person["hips"].windows(26) {
            let [from, to] = [second[0], second[25]];
            let rise = terrain(to.x, to.z).height - terrain(from.x, from.z).height;
            if is_near_steps(from) && rise.abs() > 0.3 {
                climbs.push(rise);
                paces.push(flat(to - from));
            }
        }
        for (at, time) in person.times.iter().enumerate() {
            frames.entry(time.to_bits()).or_default().push(person["hips"][at]);
            let toes = ["leftToes", "rightToes"].map(|bone| person[bone][at]);
            let list =
                if is_near_steps(person["hips"][at]) { &mut on_steps } else { &mut clearances };
            list.push(quantile(toes.map(|toe| toe.y - terrain(toe.x, toe.z).height), 0.0));
        }
    }
    // The joint of the toes stands 2.5 cm over the sole.
    let [lowest, usual] = [0.001, 0.5].map(|share| quantile(clearances.clone(), share));
    assert!(lowest > 0.01 && usual < 0.035, "toes are {lowest} and {usual} m over the ground");
    let [lowest, usual] = [0.005, 0.5].map(|share| quantile(on_steps.clone(), share));
    assert!(lowest > 0.0 && usual < 0.035, "toes are {lowest} and {usual} m over the steps");
    let [down, up] = [0.1, 0.9].map(|share| quantile(climbs.clone(), share));
    assert!(down < -0.3 && up > 0.3, "people climb from {down} to {up} m in a second");
    let [slow, fast] = [0.1, 0.9].map(|share| quantile(paces.clone(), share));
    assert!(slow > 0.4 && fast < 0.8, "people take the steps at {slow} to {fast} m/s");
    for hips in frames.values() {
        assert!(hips.len() > 30);
        for (index, one) in hips.iter().enumerate() {
            assert!(
                hips[..index].iter().all(|other| flat(*one - *other) > 0.45),
                "two meet at {one:?}"
            );
        }
    }
}

#[test]
fn the_archive_does_not_replace_the_page() {
    let call = ["demo", "-o", "./out.html", "--write-archive", "out.html"];
    Scratch::new().refuses(&call, &["out.html", "two names"]);
}

#[test]
#[ignore = "needs a browser"]
fn the_page_needs_no_file_and_plays() {
    let scratch = Scratch::new();
    scratch.ok(&["demo"]);
    assert!(browser::assert_plays(&scratch.path("throng-demo.html"), [0.0, 12.0]).figures > 30);
}
