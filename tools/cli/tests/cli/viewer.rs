//! The viewer's page, whichever command writes it.

use crate::browser::{assert_plays, evaluate, look};
use crate::support::Scratch;
use serde_json::json;
use std::path::PathBuf;
use throng_asset::math::{Mat4, Vec3, model_pose, rest_pose};
use throng_asset::{Asset, Clip};
use throng_formats::{Humanoid, Rig};
use throng_samples::humanoid;
use throng_viewer::{
    Actor, Card, CardRow, Detail, Figure, HeightField, Page, Panel, Verdict, estimate_bytes,
};

/// A place in map coordinates, which `f32` holds only to half a metre.
const FAR: Vec3 = Vec3::new(500_000.0, 0.0, -5_600_000.0);
const RATE: f64 = 25.0;

pub fn clip<'a>(asset: &'a Asset, name: &str) -> &'a Clip {
    asset.clips.iter().find(|clip| clip.info.name == name).unwrap()
}

fn page_of(title: &str, panel: Panel) -> Page {
    let mut page = Page::new(title);
    page.add_scene("", vec![panel]);
    page
}

pub fn saved(scratch: &Scratch, page: &Page) -> PathBuf {
    page.write(&scratch.path("page.html")).unwrap();
    scratch.path("page.html")
}

/// The world matrices of someone who goes along +Z in a lane of their own.
fn walker(asset: &Asset, gait: &str, lane: usize, frame: usize) -> Vec<Mat4> {
    let (clip, time) = (clip(asset, gait), frame as f64 / RATE);
    let speed = f64::from(clip.info.probe.unwrap().ground_velocity.unwrap()[1]);
    let place = FAR + Vec3::new(lane as f64, 0.0, speed * time);
    let pose = clip.sample(time % f64::from(clip.info.duration));
    model_pose(&asset.rig.skeleton, &pose)
        .iter()
        .map(|bone| bone.matrix.translated(&place))
        .collect()
}

fn actor(
    asset: &Asset,
    gait: &str,
    detail: Detail,
    lane: usize,
    frames: impl Iterator<Item = usize>,
) -> Actor {
    let mut actor = Actor::new(format!("p{lane}"), &Figure::new(&asset.rig, detail));
    for frame in frames {
        let world = walker(asset, gait, lane, frame);
        actor.push(frame, |bone| world[bone]);
    }
    actor
}

/// Eight walkers between walls. The clock starts at 100 s; one enters every second and stays four.
pub fn corridor() -> Page {
    let asset = humanoid::asset();
    let walk = |lane: usize| actor(&asset, "walk", Detail::Crowd, lane, lane * 25..lane * 25 + 100);
    let mut panel = Panel::new("", RATE, (0..8).map(walk).collect());
    panel.start = 100.0;
    panel.walls = [-1.0, 8.0].map(|x| vec![[FAR.x + x, FAR.z], [FAR.x + x, FAR.z + 15.0]]).to_vec();
    let (low, high) = ([FAR.x - 2.0, FAR.z], [FAR.x + 9.0, FAR.z + 16.0]);
    panel.ground = Some(HeightField::sample(low, high, |x, _| 0.05 * x.sin()));
    page_of("corridor", panel)
}

#[test]
#[ignore = "needs a browser"]
fn people_and_stick_figures_play_side_by_side_with_and_without_webgl() {
    let (scratch, asset) = (Scratch::new(), humanoid::asset());
    let sticks = Rig { humanoid: Humanoid::default(), ..asset.rig.clone() };
    let mut page = Page::new("gaits");
    for gait in ["walk", "run"] {
        let panels =
            [&asset.rig, &sticks].map(|rig| Panel::of_clip(gait, rig, None, clip(&asset, gait)));
        page.add_scene(gait, panels.to_vec());
    }
    let path = saved(&scratch, &page);
    assert_eq!(assert_plays(&path, [0.0, 0.3]).figures, 2);
    let [webgl, canvas] = ["webgl", "canvas"].map(|renderer| {
        let sight = look(&path, &format!("t=0.2&scene=run&renderer={renderer}"));
        assert!(sight.renderer == renderer && sight.text.contains("/ 0.70 s"), "{sight:?}");
        sight.panels
    });
    for (webgl, canvas) in webgl.iter().zip(canvas) {
        let ratio = webgl.coloured as f64 / canvas.coloured as f64;
        assert!((0.8..1.25).contains(&ratio), "the painters disagree: {webgl:?}, {canvas:?}");
    }
}

#[test]
#[ignore = "needs a browser"]
fn the_page_unpacks_the_positions_that_were_pushed() {
    let (scratch, asset) = (Scratch::new(), humanoid::asset());
    // Several runs, a gap, and a leap of 30 m in one frame.
    let frames: Vec<usize> = (3..140).chain(150..170).collect();
    let lane = |frame: usize| if frame < 100 { 0 } else { 30 };
    let actors = [Detail::Full, Detail::Crowd].map(|detail| {
        let mut actor = Actor::new("", &Figure::new(&asset.rig, detail));
        for &frame in &frames {
            let world = walker(&asset, "run", lane(frame), frame);
            actor.push(frame, |bone| world[bone]);
        }
        actor.push(170, |_| Mat4::identity() * f64::NAN);
        actor
    });
    let path = saved(&scratch, &page_of("", Panel::new("", RATE, actors.to_vec())));
    let script = "const { tracks, origin } = player.views[0].stage;
        return tracks.map((track) => Array.from({ length: 172 }, (_, frame) =>
            [...(track.pointsIn(frame) ?? [])].map((value, at) => value + origin[at % 3])));";
    let tracks: [Vec<Vec<f64>>; 2] =
        serde_json::from_value(evaluate(&path, "t=0", script)).unwrap();
    let joints = ["leftHand", "rightLowerLeg", "rightFoot"]
        .map(|role| asset.rig.humanoid.bone(role).unwrap());
    for (track, tolerance) in tracks.iter().zip([0.00025, 0.0015]) {
        assert!((0..172).all(|frame| track[frame].is_empty() != frames.contains(&frame)));
        for &frame in &frames {
            let world = walker(&asset, "run", lane(frame), frame);
            for wanted in joints.map(|bone| world[bone].cols[3].xyz()) {
                let near = |point: &[f64]| {
                    (0..3).all(|axis| (point[axis] - wanted[axis]).abs() < tolerance)
                };
                assert!(track[frame].chunks(3).any(near), "frame {frame} lacks {wanted:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs a browser"]
fn agents_enter_and_leave_on_their_own_clock() {
    let scratch = Scratch::new();
    let path = saved(&scratch, &corridor());
    let early = assert_plays(&path, [101.5, 105.5]);
    assert!(early.figures == 2 && early.text.contains("101.50 / 110.96 s"), "{early:?}");
    assert_eq!(look(&path, "t=110.5&colour=speed&renderer=canvas").figures, 1);
}

#[test]
#[ignore = "needs a browser"]
fn the_controls_scrub_orbit_zoom_and_follow() {
    let scratch = Scratch::new();
    let script = r#"
        const [view] = player.views;
        const box = view.canvas.getBoundingClientRect();
        const send = (Kind, name, x, y, more) => view.canvas.dispatchEvent(new Kind(name,
            { bubbles: true, pointerId: 1, buttons: 1, clientX: box.x + x, clientY: box.y + y, ...more }));
        const enter = (field, value, name) => { field.value = value; field.dispatchEvent(new Event(name)); refresh(); };
        enter(scrubber, 103.5, "input");
        const scrubbed = [player.time, player.playing];
        const { x, y } = view.shown.camera.project(vectorAt(view.shown.posed[2].points, 0));
        send(MouseEvent, "click", x, y);
        const clicked = player.followed;
        enter(followField, "p6", "change");
        byId("arrive", HTMLElement).click();
        const typed = [player.followed, player.time];
        send(PointerEvent, "pointerdown", 100, 100);
        send(PointerEvent, "pointermove", 200, 100);
        send(PointerEvent, "pointerup", 200, 100);
        send(WheelEvent, "wheel", 100, 100, { deltaY: -200 });
        playButton.click();
        const speed = view.stage.tracks[0].speedAt(50, 25).toFixed(2);
        return [scrubbed, clicked, typed, player.orbit.yaw, player.orbit.zoom > 1, player.playing, speed];
    "#;
    let seen = evaluate(&saved(&scratch, &corridor()), "", script);
    assert_eq!(seen, json!([[103.5, false], "p2", ["p6", 106], -40, true, true, "1.35"]));
}

#[test]
#[ignore = "needs a browser"]
fn a_board_marks_failures_and_keeps_markup_as_text() {
    const NAME: &str = "</script><!--<img src=x onerror=alert(1)>@@data@@ é";
    let (scratch, asset) = (Scratch::new(), humanoid::asset());
    let panel = |(gait, verdict)| {
        let mut card = Card::with_foot_heights(&asset.rig, clip(&asset, gait));
        card.rows.push(CardRow {
            label: NAME.into(),
            value: NAME.into(),
            limit: NAME.into(),
            verdict,
        });
        card.notes.push(NAME.into());
        Panel { card: Some(card), ..Panel::of_clip(NAME, &asset.rig, None, clip(&asset, gait)) }
    };
    let mut panels = [("walk", Verdict::Passed), ("run", Verdict::Failed)].map(panel).to_vec();
    panels.push(Panel::new("no clip", RATE, Vec::new()));
    let sight = assert_plays(&saved(&scratch, &Page::board(NAME, panels)), [0.0, 0.3]);
    assert_eq!(sight.text.matches(NAME).count(), 11, "{}", sight.text);
    assert!(sight.text.contains("✗ failed") && sight.text.contains("1 of 3"), "{}", sight.text);
}

#[test]
#[ignore = "needs a browser"]
fn an_empty_page_says_so_and_a_lone_still_bone_is_drawn() {
    let scratch = Scratch::new();
    assert!(look(&saved(&scratch, &Page::new("")), "t=x&scene=9").text.contains("no motion"));
    let mut rig = Rig { skeleton: humanoid::asset().rig.skeleton, ..Rig::default() };
    rig.skeleton.bones.truncate(1);
    let still = Clip::new("still", 0.0, vec![rest_pose(&rig.skeleton)]);
    let sight = look(&saved(&scratch, &page_of("", Panel::of_clip("", &rig, None, &still))), "");
    assert!(sight.panels[0].coloured > 500, "{sight:?}");
}

#[test]
fn the_estimate_is_above_a_pages_size_and_within_twice_it() {
    let (scratch, asset) = (Scratch::new(), humanoid::asset());
    for detail in [Detail::Full, Detail::Crowd] {
        for gait in ["walk_slow", "walk", "run"] {
            let actors = vec![actor(&asset, gait, detail, 0, 0..500); 40];
            let page = saved(&scratch, &page_of("", Panel::new("", RATE, actors)));
            let estimate = estimate_bytes(&Figure::new(&asset.rig, detail), 40, 40 * 500);
            let ratio = estimate as f64 / page.metadata().unwrap().len() as f64;
            assert!((1.0..2.0).contains(&ratio), "{detail:?} {gait}: {ratio}");
        }
    }
}
