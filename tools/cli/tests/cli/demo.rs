//! `throng demo`.

use crate::browser;
use crate::support::Scratch;
use crate::table::{self, flat, quantile};
use std::collections::HashMap;
use throng_walkers::playback::demo::terrain;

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
    for person in table::read(&scratch, "out.csv").values() {
        for (at, time) in person.times.iter().enumerate() {
            frames.entry(time.to_bits()).or_default().push(person["hips"][at]);
            let toes = ["leftToes", "rightToes"].map(|bone| person[bone][at]);
            clearances.push(quantile(toes.map(|toe| toe.y - terrain(toe.x, toe.z)), 0.0));
        }
    }
    // The joint of the toes stands 2.5 cm over the sole.
    let [lowest, usual] = [0.001, 0.5].map(|share| quantile(clearances.clone(), share));
    assert!(lowest > 0.01 && usual < 0.035, "toes are {lowest} and {usual} m over the ground");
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
