//! Videos that a page saves, as FFmpeg decodes them.

use crate::browser::evaluate;
use crate::support::Scratch;
use crate::viewer::{corridor, saved};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::process::Command;

/// `ask` fills the dialog in and presses its button. Whatever is saved lands in `downloads`.
const RECORDING: &str = r#"
    const get = (id) => document.getElementById(id);
    const until = async (holds) => { while (!holds()) await new Promise((done) => setTimeout(done, 20)); };
    const [downloads, blobs] = [[], []];
    URL.createObjectURL = (blob) => `blob:${blobs.push(blob)}`;
    HTMLAnchorElement.prototype.click = function () { downloads.push(this.download); };
    const ask = (shot) => {
        get("record").click();
        for (const [name, value] of Object.entries(shot)) get(`shot-${name}`).value = value;
        get("shot").dispatchEvent(new Event("input"));
        get("save").click();
    };
    const saved = async () => {
        await until(() => !recorder.running);
        const bytes = new Uint8Array(await blobs[0].arrayBuffer());
        return [downloads, btoa([...bytes].map((byte) => String.fromCharCode(byte)).join(""))];
    };
"#;

fn on_corridor(scratch: &Scratch, settings: &str, script: &str) -> Value {
    evaluate(&saved(scratch, &corridor()), settings, &[RECORDING, script].concat())
}

/// The codec, size and rate of the one video that a script saves, and its frames as RGB.
fn decoded(settings: &str, script: &str) -> (Value, Vec<Vec<u8>>) {
    let scratch = Scratch::new();
    let saved = on_corridor(&scratch, settings, &format!("{script} return await saved();"));
    assert_eq!(saved[0], json!(["corridor.mp4"]));
    scratch.write("video.mp4", STANDARD.decode(saved[1].as_str().unwrap()).unwrap());
    let run = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        let run =
            scratch.run_command(Command::new(words[0]).args(["-v", "error"]).args(&words[1..]));
        assert!(run.code == Some(0) && run.stderr.is_empty(), "{line}: {}", run.stderr);
        run.stdout
    };
    let facts = run(
        "ffprobe -show_entries stream=codec_name,width,height,avg_frame_rate -of json video.mp4",
    );
    let facts = serde_json::from_str::<Value>(&facts).unwrap()["streams"][0].take();
    run("ffmpeg -i video.mp4 -vsync passthrough -f rawvideo -pix_fmt rgb24 frames");
    let bytes = 3 * facts["width"].as_u64().unwrap() * facts["height"].as_u64().unwrap();
    let frames = scratch.read("frames").chunks(bytes as usize).map(<[u8]>::to_vec).collect();
    (facts, frames)
}

/// Ground, sky and walls are grey, so the pixels with colour are those of figures.
fn coloured(frame: &[u8]) -> usize {
    frame.chunks(3).filter(|pixel| pixel[0].abs_diff(pixel[2]) > 40).count()
}

#[test]
#[ignore = "needs a browser and FFmpeg"]
fn the_clock_can_be_left_out() {
    let [with, without] = [true, false].map(|shown| {
        let script = format!(
            "get('shot-clock').checked = {shown}; ask({{ width: 640, height: 360, from: 101, to: 101.1 }});"
        );
        let (_, frames) = decoded("t=100&renderer=canvas", &script);
        let corner = frames[0].chunks(3 * 640).take(20).flat_map(|row| &row[3 * 560..]);
        corner.filter(|&&part| part < 128).count()
    });
    assert!(with > 20 && without == 0, "{with} and {without} dark parts of pixels");
}

#[test]
#[ignore = "needs a browser and FFmpeg"]
fn eight_seconds_are_240_frames_of_the_chosen_size_however_slow_the_machine() {
    let script = "
        const { paint } = player.flat;
        let painted = 0;
        player.flat.paint = function (...all) {
          // Now and then a frame takes as long as ten should.
          if (painted++ % 40 === 0) for (const end = performance.now() + 330; performance.now() < end; );
          paint.apply(this, all);
        };
        ask({ width: 480, height: 270, from: 101, to: 109 });";
    let (facts, frames) = decoded("t=100&renderer=canvas", script);
    assert_eq!(
        [&facts["width"], &facts["height"], &facts["avg_frame_rate"]],
        [&json!(480), &json!(270), &json!("30/1")]
    );
    assert_eq!(frames.len(), 240);
    assert!(frames.iter().all(|frame| coloured(frame) > 30));
    assert!(frames.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
#[ignore = "needs a browser and FFmpeg"]
fn neither_the_end_of_the_clip_nor_a_second_press_nor_a_resize_changes_the_video() {
    let ask = "ask({ width: 320, height: 320, rate: 2 });";
    let (_, calm) = decoded("t=100", ask);
    let meddling = format!(
        "{ask} get('save').click(); get('shot').requestSubmit();
         await until(() => get('filming').value.startsWith('Making'));
         document.body.style.width = '300px';"
    );
    let (_, meddled) = decoded("t=110.95&play=1", &meddling);
    // The corridor lasts 10.96 s.
    assert_eq!([calm.len(), meddled.len()], [22; 2]);
    assert!(calm == meddled && coloured(&calm[10]) > 30);
}

#[test]
#[ignore = "needs a browser and FFmpeg"]
fn a_browser_without_h264_saves_vp9_at_the_playback_speed() {
    let script = "
        VideoEncoder.isConfigSupported = async ({ codec }) => ({ supported: codec.startsWith('vp09') });
        ask({ width: 320, height: 180, rate: 12.5, from: 103, to: 104 });";
    let (facts, frames) = decoded("t=100&rate=0.5&renderer=canvas", script);
    assert_eq!([&facts["codec_name"], &facts["avg_frame_rate"]], ["vp9", "25/2"]);
    assert!(frames.len() == 25 && coloured(&frames[24]) > 10, "{} frames", frames.len());
}

#[test]
#[ignore = "needs a browser"]
fn a_backwards_range_or_a_cancelled_video_saves_nothing() {
    let script = r#"
        ask({ from: 105, to: 104 });
        const refusal = [get("filming").value, !!recorder.running];
        get("cancel").click();
        await new Promise((done) => get("video").addEventListener("close", done));
        ask({ from: 100, to: 110 });
        await until(() => get("filming").value.startsWith("Making"));
        get("cancel").click();
        await until(() => !recorder.running);
        return [refusal, downloads, player.time];
    "#;
    let seen = on_corridor(&Scratch::new(), "t=107&renderer=canvas", script);
    assert_eq!(seen, json!([["It must end after it starts.", false], [], 107]));
}
