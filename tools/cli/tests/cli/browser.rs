//! Opens viewer pages in headless Chromium. `THRONG_CHROMIUM` names it if it is not on the path.

use crate::support::Scratch;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::{ffi::OsString, path::Path};

const NAMES: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "chrome"];
const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-logging=stderr",
    "--window-size=1000,860",
];
/// Marks the lines of the console that hold a script's result.
const RESULT: &str = "result:";
/// The most characters of a result in one line. Chromium's processes log to one pipe, and Linux
/// keeps a write whole only up to 4,096 bytes, so another's message could land inside a longer line.
const PIECE: usize = 3000;
/// The browser is ended once a page has logged this, which one that fails or hangs must do too. A
/// page cannot close itself if it has added to its history.
const END: &str = "the page is done";
const WATCHDOG: &str = "<script>
    const finish = () => console.log('the page is done');
    onerror = () => void setTimeout(finish);
    setTimeout(finish, 120_000);
</script>";
/// Chromium gives some of its window to a bar at a moment of its own choosing. Pictures from two
/// runs are compared, so the page gets a size that fits the window with or without the bar.
const FIXED_SIZE: &str = "<style>body { width: 1000px; height: 680px; }</style>";

/// Ground, sky and walls are grey, so the pixels with colour are those of figures.
const LOOK: &str = r#"
    const panels = [...document.querySelectorAll("canvas.view")].map((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      let [coloured, hash] = [0, 0];
      for (let at = 0; at < data.length; at += 4) {
        if (Math.abs(data[at] - data[at + 2]) + Math.abs(data[at] - data[at + 1]) < 60) continue;
        coloured++;
        hash = (Math.imul(hash, 31) + at) >>> 0;
      }
      return { coloured, hash };
    });
    const { figures, renderer } = document.body.dataset;
    return { panels, figures: Number(figures), renderer, text: document.body.innerText };
"#;

/// What a page shows.
#[derive(Debug, Deserialize)]
pub struct Sight {
    pub panels: Vec<PanelSight>,
    /// How many figures are on stage in the panels that are on screen.
    pub figures: usize,
    /// `webgl` or `canvas`.
    pub renderer: String,
    /// All the text that a reader sees.
    pub text: String,
}

/// The pixels that figures cover in one panel.
#[derive(Debug, Deserialize, PartialEq)]
pub struct PanelSight {
    pub coloured: usize,
    hash: u32,
}

/// Opens a page with the settings that follow `#`, such as `t=1.5`.
#[track_caller]
pub fn look(page: &Path, settings: &str) -> Sight {
    serde_json::from_value(evaluate(page, settings, LOOK)).unwrap()
}

/// Checks that a page logs no error, draws figures, and differs between two times on its clock.
/// Returns what it shows at the first.
#[track_caller]
pub fn assert_plays(page: &Path, times: [f64; 2]) -> Sight {
    let [first, second] = times.map(|time| look(page, &format!("t={time}")));
    for sight in [&first, &second] {
        let drawn = sight.panels.iter().any(|panel| panel.coloured > 50);
        assert!(sight.figures > 0 && drawn, "no figure is drawn: {sight:?}");
    }
    assert_ne!(first.panels, second.panels, "nothing moves");
    first
}

/// Runs the body of an async function at the end of a page's script, and returns its result.
/// Anything else in the console fails the test.
#[track_caller]
pub fn evaluate(page: &Path, settings: &str, body: &str) -> Value {
    let (scratch, mut html) = (Scratch::new(), std::fs::read_to_string(page).unwrap());
    let report = format!(
        "const reported = new TextEncoder().encode(JSON.stringify(await (async () => {{ {body} }})()));
         const encoded = btoa([...reported].map((byte) => String.fromCharCode(byte)).join(''));
         for (let at = 0; at < encoded.length; at += {PIECE}) console.log('{RESULT}' + encoded.slice(at, at + {PIECE}));
         finish();"
    );
    html.insert_str(html.rfind("</script>").unwrap(), &report);
    html.insert_str(html.find("</head>").unwrap(), &[WATCHDOG, FIXED_SIZE].concat());
    scratch.write("page.html", html);
    let mut command = Command::new(chromium());
    command.args(FLAGS).arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    command.args(is_root(&scratch).then_some("--no-sandbox"));
    command.arg(format!("file://{}#{settings}", scratch.path("page.html").display()));
    let log = log_of(&mut command);
    // The browser remarks on its software renderer, and on tests that read pixels. Neither is the page's fault.
    let is_remark = |line: &str| line.contains("GPU stall") || line.contains("willReadFrequently");
    let is_ours = |line: &&str| line.contains(":CONSOLE") && !is_remark(line);
    let (results, console): (Vec<&str>, Vec<&str>) =
        log.lines().filter(is_ours).partition(|line| line.contains(RESULT));
    assert!(console.is_empty(), "the console has {console:#?}");
    assert!(!results.is_empty(), "the script did not finish: {log}");
    let result: String =
        results.iter().filter_map(|line| line.split(RESULT).nth(1)?.split('"').next()).collect();
    serde_json::from_slice(&STANDARD.decode(result).unwrap()).unwrap()
}

/// What the browser logs until its page is done.
fn log_of(command: &mut Command) -> String {
    let mut browser = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(browser.stderr.take().unwrap()).split(b'\n').map_while(Result::ok);
    let lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned() + "\n");
    let log = lines.take_while(|line| !line.contains(END)).collect();
    // It may have ended by itself, which the log then shows.
    let _ = browser.kill();
    browser.wait().unwrap();
    log
}

fn chromium() -> OsString {
    std::env::var_os("THRONG_CHROMIUM").unwrap_or_else(|| {
        let folders: Vec<_> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let files = NAMES.map(|name| format!("{name}{}", std::env::consts::EXE_SUFFIX));
        let mut paths =
            files.iter().flat_map(|file| folders.iter().map(move |folder| folder.join(file)));
        paths.find(|path| path.is_file()).expect("install Chromium or set THRONG_CHROMIUM").into()
    })
}

/// Chromium's sandbox refuses to start as root, and is kept for everyone else.
#[cfg(unix)]
fn is_root(scratch: &Scratch) -> bool {
    std::os::unix::fs::MetadataExt::uid(&scratch.path("").metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Scratch) -> bool {
    false
}
