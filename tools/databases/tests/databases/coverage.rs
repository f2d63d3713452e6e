use crate::*;
use throng_databases::Coverage;

fn coverage(database: &EncodedDatabase) -> Coverage {
    Coverage::of(rig(), &database.record, &database.words).unwrap()
}

fn plain(clip: &Clip) -> Excerpt<'_> {
    Excerpt { mirror: false, copies: Some(Vec::new()), ..Excerpt::new(clip) }
}

#[test]
fn a_circle_covers_its_own_speed_and_turn() {
    let mut turn = gliding(30, circle);
    turn.info.looping = true;
    let own = coverage(&built([plain(&turn)]));
    assert_eq!(
        own.lines()[1..3],
        ["speeds: 0.99 to 0.99 m/s forwards", "turns: up to 90°/s to the left"]
    );
    assert!(own.lacks().contains(&"right turns") && !own.lacks().contains(&"left turns"));
    let copied = coverage(&built([Excerpt::new(&turn)])).lacks();
    assert!(!copied.contains(&"right turns") && !copied.contains(&"slow walks"), "{copied:?}");
    // The shortest stride turns on sliding feet.
    assert!(copied.contains(&"turning on the spot"));
}

#[test]
fn each_kind_of_motion_is_lacking_until_a_clip_has_it() {
    let along = |z: f64| RootKey { z, ..RootKey::default() };
    let start = gliding(90, |seconds| along((seconds - 1.0).max(0.0)));
    let stop = gliding(90, |seconds| along(seconds.min(1.0)));
    let pivot = gliding(90, |seconds| RootKey { yaw: 1.5 * seconds, ..RootKey::default() });
    let without = coverage(&built([plain(clip("walk"))])).lacks();
    for (own, kind) in [
        (clip("idle"), "standing"),
        (&start, "starts"),
        (&stop, "stops"),
        (&pivot, "turning on the spot"),
        (clip("run"), "runs"),
        (clip("step_back"), "steps back"),
        (clip("step_left"), "steps to the left"),
        (clip("step_right"), "steps to the right"),
    ] {
        let with = coverage(&built([plain(clip("walk")), plain(own)])).lacks();
        assert!(without.contains(&kind) && !with.contains(&kind), "{kind}");
    }
}

#[test]
fn an_index_of_another_size_is_refused() {
    let database = built([plain(clip("walk"))]);
    let error = Coverage::of(rig(), &database.record, &database.words[16..]).unwrap_err();
    assert!(error.to_string().contains("does not fit its entries"), "{error}");
}
