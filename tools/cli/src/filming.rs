//! What `pair`, `animate` and `demo` share.

use crate::console::Console;
use std::io::{self, Write};
use std::path::Path;
use throng_asset::Report;
use throng_asset::words::counted;
use throng_walkers::playback::walkers::Summary;
use throng_walkers::recording::OutputFormat;

/// The bones of a table.
#[derive(clap::Args)]
pub struct BonesFlag {
    /// Write only these bones to a .csv, by role or name. By default all are written.
    #[arg(long, value_name = "ROLE,…", value_delimiter = ',')]
    bones: Vec<String>,
}

impl BonesFlag {
    /// Forgets the names, with a warning, where they do not apply.
    pub fn drop_unless_table(&mut self, format: OutputFormat, console: &Console) {
        if format != OutputFormat::Table && !self.bones.is_empty() {
            console.warn("--bones applies to .csv only, so whole bodies are written");
            self.bones.clear();
        }
    }

    /// The roles or names.
    pub fn names(&self) -> Vec<String> {
        let names = self.bones.iter().map(|name| name.trim().to_owned());
        names.filter(|name| !name.is_empty()).collect()
    }
}

pub fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.01..=1000.0).contains(rate));
    rate.ok_or("expected frames a second, from 0.01 to 1000")
}

/// Says what an output of walking people holds.
pub fn describe(out: &mut dyn Write, path: &Path, summary: &Summary) -> io::Result<()> {
    let [start, end] = summary.seconds;
    let path = path.display();
    let rate = (summary.rate * 100.0).round() / 100.0;
    if summary.people == 0 {
        return writeln!(out, "{path}: nobody");
    }
    let people = counted(summary.people, "person", "people");
    writeln!(out, "{path}: {people}, from {start:.2} s to {end:.2} s at {rate} frames a second")
}
