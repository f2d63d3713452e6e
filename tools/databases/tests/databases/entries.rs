use crate::*;
use std::sync::Mutex;
use throng_asset::motion;
use throng_databases::WALK_COPIES;
use throng_formats::{Additive, ClipKind, Humanoid};

#[track_caller]
fn assert_refused(rig: &Rig, excerpt: Excerpt, words: &str) {
    let error = build(rig, &recipe([excerpt]), &Quiet).unwrap_err();
    let text = error.to_string();
    assert!(text.starts_with("database \"people\": ") && text.contains(words), "{text}");
    assert!(!error.remedy.is_empty(), "{text}");
}

#[test]
fn walks_get_copies_whether_or_not_they_say_so() {
    let walks = ["walk", "walk_slow", "walk_fast", "step_left", "step_back"];
    for name in walks.into_iter().chain(["idle", "run", "wave", "sit"]) {
        let mut own = clip(name).clone();
        for kind in [own.info.kind, ClipKind::Other] {
            own.info.kind = kind;
            let ways = if walks.contains(&name) { 1 + WALK_COPIES.len() } else { 1 };
            assert_eq!(built([Excerpt::new(&own)]).record.entries.len(), 2 * ways, "{name}");
        }
    }
}

#[test]
fn a_span_of_a_loop_does_not_loop_and_tags_take_bits_in_order() {
    let tags = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let idle = Excerpt { mirror: false, ..Excerpt::new(clip("idle")) };
    let database = built([
        Excerpt { tags: tags(&["calm"]), span: Some([0.0, f64::INFINITY]), ..idle.clone() },
        Excerpt { tags: tags(&["brief", "calm"]), span: Some([0.5, 1.5]), ..idle },
    ]);
    let record = database.record;
    let entries = record.entries.iter().map(|own| (own.looping, own.start, own.tags));
    assert_eq!(Vec::from_iter(entries), [(true, 0.0, 0b01), (false, 0.5, 0b11)]);
    assert_eq!((record.tags, record.mirror), (tags(&["calm", "brief"]), None));
}

#[test]
fn a_clip_that_is_too_short_is_left_out_with_a_warning() {
    let short = gliding(18, circle);
    let warnings = Mutex::new(Vec::new());
    let both = recipe([Excerpt::new(&short), Excerpt::new(clip("idle"))]);
    let database = build(rig(), &both, &warnings).unwrap();
    assert!(database.record.entries.iter().all(|entry| entry.clip == "idle"));
    assert!(warnings.into_inner().unwrap().concat().contains("\"glide\" is left out"));
    assert_refused(rig(), Excerpt::new(&short), "no frame that a search could find");
}

#[test]
fn what_cannot_be_a_database_is_refused_with_a_remedy() {
    let walk = || Excerpt::new(clip("walk"));
    assert_refused(&Rig { humanoid: Humanoid::default(), ..rig().clone() }, walk(), "no humanoid");
    assert_refused(&Rig { mirrors: Vec::new(), ..rig().clone() }, walk(), "no mirror map");
    let tags = (0..33).map(|tag| tag.to_string()).collect();
    assert_refused(rig(), Excerpt { tags, ..walk() }, "at most 32 tags");
    for span in [[9.0, 10.0], [f64::NAN, 1.0], [0.0, f64::NAN]] {
        assert_refused(rig(), Excerpt { span: Some(span), ..walk() }, "span");
    }
    assert_refused(rig(), Excerpt { copies: Some(vec![[0.0, 1.0]]), ..walk() }, "pace 0");

    let edited = |edit: &dyn Fn(&mut Clip), words: &str| {
        let mut own = clip("walk").clone();
        edit(&mut own);
        assert_refused(rig(), Excerpt::new(&own), words);
    };
    edited(&|own| own.info.additive = Some(Additive::Local), "is additive");
    edited(&|own| motion::restore_root(rig(), own), "over the origin");
    edited(&|own| own.root = None, "without going anywhere");
    edited(&|own| own.info.duration = 1e9, "over 4000000 frames");
}
