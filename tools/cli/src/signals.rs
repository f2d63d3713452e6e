//! Ctrl-C and SIGTERM.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::sync::mpsc;
use throng_asset::temporary;

/// Has either signal remove the temporary files, and then end the program as it would have, so that
/// a shell stops its loop. SIGHUP is left alone, since catching it would undo `nohup`.
pub fn clean_up_on_interrupt() {
    let (listening, wait) = mpsc::channel::<()>();
    // The thread itself catches the signals, so if it cannot start they still end the program.
    let _ = std::thread::Builder::new().spawn(move || {
        let signals = Signals::new([SIGINT, SIGTERM]);
        drop(listening);
        if let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) {
            temporary::remove_all_and(|| drop(emulate_default_handler(signal)));
        }
    });
    let _ = wait.recv();
}
