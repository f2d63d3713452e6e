//! Using a page: keys, the address, following, zooming, colours, and what a board explains.

use crate::animate::bends;
use crate::browser::{evaluate, look};
use crate::support::Scratch;
use crate::viewer::{clip, corridor, saved};
use serde_json::{Value, json};
use throng_asset::Clip;
use throng_asset::math::{Quat, rest_pose, turn_pose};
use throng_samples::humanoid;
use throng_viewer::{Page, Panel, board};

/// What the scripts below do to a page.
const HANDS: &str = r#"
    const get = (id) => document.getElementById(id);
    const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
    const until = async (holds) => { while (!holds()) await pause(20); };
    const press = (key) => !document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
    const touch = (control) => {
        control.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
        control.focus();
    };
    const choose = (control, value) => {
        touch(control);
        control.value = value;
        control.dispatchEvent(new Event("change"));
        refresh();
    };
"#;

fn on(page: &Page, settings: &str, script: &str) -> Value {
    let scratch = Scratch::new();
    evaluate(&saved(&scratch, page), settings, &[HANDS, script].concat())
}

#[test]
#[ignore = "needs a browser"]
fn space_and_the_arrows_work_after_a_menu_or_a_button_but_stay_with_those_who_tab() {
    let script = r#"
        const after = (use) => { player.seek(102); use(); return [press("ArrowRight"), player.frame(), press(" "), player.playing]; };
        const used = [() => choose(rateMenu, "2"), () => touch(get("home")), () => touch(scrubber), () => choose(followField, "p1")].map(after);
        press("Tab");
        rateMenu.focus();
        return [used, press("ArrowRight")];
    "#;
    assert_eq!(
        on(&corridor(), "t=102", script),
        json!([vec![json!([true, 2551, true, true]); 4], false])
    );
}

#[test]
#[ignore = "needs a browser"]
fn buttons_step_by_numbered_frames_and_help_is_in_sight() {
    let script = r#"
        const frames = ["later", "later", "earlier"].map((id) => { get(id).click(); refresh(); return get("frame").innerText; });
        const hinted = document.body.innerText.includes("Space pauses");
        get("ask").click();
        return [frames, hinted, get("help").open && get("help").innerText.includes("Shift-drag")];
    "#;
    let frames = ["frame 2551", "frame 2552", "frame 2551"];
    assert_eq!(on(&corridor(), "t=102", script), json!([frames, true, true]));
}

#[test]
#[ignore = "needs a browser"]
fn the_address_follows_the_view_and_going_back_leaves_nothing_behind() {
    let script = r#"
        choose(colourMenu, "speed");
        choose(followField, "p1");
        Object.assign(player.orbit, { yaw: 45, zoom: 2 });
        await until(() => location.hash.includes("zoom"));
        const written = location.hash;
        const copied = new Promise((done) => (navigator.clipboard.writeText = async (text) => done(text)));
        playButton.click();
        get("link").click();
        const link = new URL(await copied).hash;
        history.back();
        await until(() => player.orbit.zoom === 1);
        refresh();
        const back = [location.hash, colourMenu.value, followField.value, player.orbit.yaw, player.playing];
        location.hash = link;
        await until(() => player.orbit.zoom === 2);
        return [written, link, back, [player.followed, player.colouring, player.playing]];
    "#;
    let view = "follow=p1&yaw=45&zoom=2&colour=speed";
    let (written, link) = (format!("#t=102&{view}"), format!("#t=102&play=1&{view}"));
    let back = json!(["#t=102", "actor", "", 0, false]);
    assert_eq!(
        on(&corridor(), "t=102", script),
        json!([written, link, back, ["p1", "speed", true]])
    );
}

#[test]
#[ignore = "needs a browser"]
fn a_followed_person_who_is_not_on_stage_is_said_to_be_so_and_the_clock_stays() {
    let script = r#"
        const notice = () => (get("notice").hidden ? "" : get("absence").innerText);
        choose(followField, "p1");
        const left = [notice(), player.time];
        get("arrive").click();
        refresh();
        const entered = [notice(), player.time];
        player.advance(4.5);
        refresh();
        const later = notice();
        choose(followField, "p7");
        return [left, entered, later, notice()];
    "#;
    let left = "Person p1 left at 104.96 s.";
    let wanted = json!([[left, 108], ["", 101], left, "Person p7 enters at 107.00 s."]);
    assert_eq!(on(&corridor(), "t=108", script), wanted);
}

#[test]
#[ignore = "needs a browser"]
fn what_is_under_the_pointer_stays_there_while_it_zooms() {
    let script = r#"
        const [view] = player.views;
        const hips = vectorAt(view.shown.posed[0].points, 0);
        const { x, y } = view.shown.camera.project(hips);
        const box = view.canvas.getBoundingClientRect();
        const [clientX, clientY] = [box.x + x, box.y + y];
        for (let turn = 0; turn < 4; turn++) {
          view.canvas.dispatchEvent(new WheelEvent("wheel", { bubbles: true, clientX, clientY, deltaY: -200 }));
          refresh();
        }
        const after = view.shown.camera.project(hips);
        return [player.orbit.zoom, Math.hypot(x - box.width / 2, y - box.height / 2), Math.hypot(after.x - x, after.y - y)];
    "#;
    let [zoom, from_middle, moved]: [f64; 3] =
        serde_json::from_value(on(&corridor(), "t=100.5", script)).unwrap();
    assert!(zoom > 3.0 && from_middle > 100.0 && moved < 5.0, "{zoom}, {from_middle}, {moved}");
}

#[test]
#[ignore = "needs a browser"]
fn people_who_stand_together_are_light_and_differ_in_colour() {
    const SCRIPT: &str = "
        const [{ canvas, shown }] = player.views;
        return shown.posed.map(({ points }) => {
          const { x, y } = shown.camera.project(add(vectorAt(points, 0), [0, 0.25, 0]));
          return [...canvas.getContext('2d').getImageData(x, y, 1, 1).data].slice(0, 3);
        });";
    let scratch = Scratch::new();
    let rows = (0..12).flat_map(|id| {
        (0..20).map(move |frame| format!("{id} {frame} {} 0\n", f64::from(id) * 0.5))
    });
    scratch.write(
        "jam.txt",
        format!("# framerate: 10 fps\n# id frame x/m y/m\n{}", String::from_iter(rows)),
    );
    scratch.ok(&["animate", "jam.txt", "-o", "jam.html"]);
    let chests = |settings| -> Vec<[i32; 3]> {
        serde_json::from_value(evaluate(&scratch.path("jam.html"), settings, SCRIPT)).unwrap()
    };
    let (own, by_speed) = (chests("t=1"), chests("t=1&colour=speed"));
    assert!(
        own.iter().chain(&by_speed).all(|colour| colour.iter().sum::<i32>() > 280),
        "{own:?}, {by_speed:?}"
    );
    let apart = |pair: &[[i32; 3]]| (0..3).map(|at| (pair[0][at] - pair[1][at]).abs()).sum::<i32>();
    assert!(own.len() == 12 && own.windows(2).all(|pair| apart(pair) > 50), "{own:?}");
}

fn board_of_gaits() -> Page {
    let asset = humanoid::asset();
    let panel = |gait| {
        let in_place = Clip { root: None, ..clip(&asset, gait).clone() };
        board::panel(gait, &asset.rig, None, &in_place, None)
    };
    Page::board("gaits", vec![panel("walk"), panel("run")])
}

#[test]
#[ignore = "needs a browser"]
fn a_board_paints_a_clip_in_place_at_its_ground_speed_under_a_legend_that_covers_nothing() {
    let script = r#"
        const speeds = player.views.map(({ stage }) => stage.speedOf(stage.tracks[0], 9).toFixed(1));
        const legend = get("legend").getBoundingClientRect();
        return [speeds, player.topSpeed(), legend.height > 0 && legend.bottom <= area.getBoundingClientRect().top];
    "#;
    let seen = on(&board_of_gaits(), "t=0.2&colour=speed", script);
    assert!(
        [json!([["1.3", "3.2"], 3.5, true]), json!([["1.4", "3.2"], 3.5, true])].contains(&seen),
        "{seen}"
    );
}

#[test]
#[ignore = "needs a browser"]
fn a_board_explains_each_of_its_terms_and_its_plots_have_a_time_axis() {
    let script = r#"
        const terms = [...document.querySelectorAll("section th")];
        const listed = document.querySelector(".terms").innerText;
        const written = [];
        player.views[0].plot.getContext("2d").fillText = (text) => written.push(text);
        refresh();
        const isExplained = ({ innerText, title }) => title && listed.includes(`${innerText}: ${title}`);
        return [terms.length > 10 && terms.every(isExplained), written.filter((text) => text.endsWith(" s"))];
    "#;
    let marks = ["0 s", "0.2 s", "0.4 s", "0.6 s", "0.8 s", "1 s"];
    assert_eq!(on(&board_of_gaits(), "t=0", script), json!([true, marks]));
}

#[test]
#[ignore = "needs a browser"]
fn a_retarget_opens_on_a_clip_that_moves_with_both_rigs_lit_alike() {
    let asset = humanoid::asset();
    let (mut turned, walk) =
        (asset.rig.clone(), Clip { root: None, ..clip(&asset, "walk").clone() });
    turned.humanoid.standing.as_mut().unwrap().facing = std::f32::consts::PI;
    let half_turn = Quat::yaw(std::f64::consts::PI);
    let poses =
        walk.poses.iter().map(|pose| turn_pose(&turned.skeleton, pose, half_turn)).collect();
    let backwards = Clip { poses, ..walk.clone() };
    let still = Clip::new("still", 1.0, vec![rest_pose(&asset.rig.skeleton); 2]);
    let mut page = Page::new("two rigs");
    page.add_scene("still", vec![Panel::of_clip("a", &asset.rig, None, &still)]);
    page.add_scene(
        "walk",
        vec![
            Panel::of_clip("a", &asset.rig, None, &walk),
            Panel::of_clip("b", &turned, None, &backwards),
        ],
    );
    let script = r#"
        const [first, second] = player.views.map(({ canvas }) => {
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const reds = data.filter((red, at) => at % 4 === 0 && red > data[at + 2] + 60);
          return reds.reduce((sum, red) => sum + red / reds.length, 0);
        });
        return [sceneMenu.value, first, second];
    "#;
    let (scene, first, second): (String, f64, f64) =
        serde_json::from_value(on(&page, "t=0.3", script)).unwrap();
    assert!(
        scene == "walk" && first > 150.0 && (first - second).abs() < 2.0,
        "{scene}: {first}, {second}"
    );
}

#[test]
#[ignore = "needs a browser"]
fn a_link_to_someone_opens_where_they_enter() {
    let scratch = Scratch::new();
    scratch.write("in.txt", bends(5, 20, [0.0; 2]));
    scratch.ok(&["animate", "in.txt", "-o", "out.html"]);
    let text = look(&scratch.path("out.html"), "follow=4&play=0").text;
    assert!(text.contains("1.20 / ") && !text.contains("enters"), "{text}");
}
