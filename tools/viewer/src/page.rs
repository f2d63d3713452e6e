//! Puts scenes, script and style into one HTML file.

use super::figure::{FigureShape, SharedMesh};
use super::{Actor, Chart, Figure, Panel, card, mesh};
use serde::Serialize;
use std::io::{self, Write};
use std::path::Path;
use throng_asset::{Result, output::write_atomically};

const TEMPLATE: &str = include_str!("web/page.html");
const STYLE: &str = include_str!("web/page.css");
/// Modules in the order of their imports.
const SCRIPTS: [&str; 28] = [
    include_str!("web/vectors.js"),
    include_str!("web/dom.js"),
    include_str!("web/codec.js"),
    include_str!("web/colours.js"),
    include_str!("web/floors.js"),
    include_str!("web/skinning.js"),
    include_str!("web/stage.js"),
    include_str!("web/camera.js"),
    include_str!("web/scenery.js"),
    include_str!("web/shaders.js"),
    include_str!("web/programs.js"),
    include_str!("web/meshes.js"),
    include_str!("web/webgl.js"),
    include_str!("web/flat.js"),
    include_str!("web/card.js"),
    include_str!("web/takes.js"),
    include_str!("web/matches.js"),
    include_str!("web/view.js"),
    include_str!("web/player.js"),
    include_str!("web/legend.js"),
    include_str!("web/following.js"),
    include_str!("web/address.js"),
    include_str!("web/keys.js"),
    include_str!("web/pointer.js"),
    include_str!("web/mp4.js"),
    include_str!("web/video.js"),
    include_str!("web/recorder.js"),
    include_str!("web/controls.js"),
];

/// How figures are coloured when the page opens, unless they have meshes with colours of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Colouring {
    /// Left limbs blue and right ones orange in a panel of up to four actors, otherwise by actor.
    #[default]
    Automatic,
    /// Each actor by its tint.
    Actor,
    /// By speed over the ground, with a legend.
    Speed,
}

/// A whole page. All its text is shown as text, whatever it holds.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Page {
    /// The heading, and the name of a saved video.
    pub title: String,
    /// A line beside the heading.
    pub note: String,
    /// How figures are coloured at first.
    pub colouring: Colouring,
    /// Plots above the panels of a board.
    #[serde(skip)]
    pub charts: Vec<Chart>,
    board: bool,
    #[serde(skip)]
    scenes: Vec<(String, Vec<Panel>)>,
}

impl Page {
    /// A page with no scene yet.
    pub fn new(title: impl ToString) -> Self {
        Self { title: title.to_string(), ..Self::default() }
    }

    /// A grid of panels, seen side-on against a ground line, each repeating at its own length.
    pub fn board(title: impl ToString, panels: Vec<Panel>) -> Self {
        Self { board: true, scenes: vec![(String::new(), panels)], ..Self::new(title) }
    }

    /// Adds panels that play side by side. A page of several scenes has a selector of their names.
    pub fn add_scene(&mut self, name: impl ToString, panels: Vec<Panel>) {
        self.scenes.push((name.to_string(), panels));
    }

    /// Writes the page, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomically(path, |out| self.write_with(&[], out))
    }

    /// The text before, between and after the actors of panels that have none yet, for writers
    /// that stream them in with [`Page::write_actor`] and commas.
    pub fn around_actors(&self, figures: &[Figure]) -> io::Result<Vec<String>> {
        let mut text = Vec::new();
        self.write_with(figures, &mut text)?;
        // Quotes inside a JSON string are escaped, so no label can hold this.
        let pieces = String::from_utf8_lossy(&text);
        Ok(pieces.split_inclusive(r#""actors":["#).map(str::to_owned).collect())
    }

    /// Writes an actor whose figure is at this index of those given to [`Page::around_actors`].
    pub fn write_actor(out: &mut dyn Write, actor: &Actor, figure: usize) -> io::Result<()> {
        Ok(serde_json::to_writer(InScript(out), &ActorData { actor, figure })?)
    }

    /// Writes the page with these figures first, whether or not an actor has them.
    fn write_with(&self, figures: &[Figure], out: &mut impl Write) -> io::Result<()> {
        // The template's slots are the odd pieces.
        for (index, piece) in TEMPLATE.split("@@").enumerate() {
            match (index % 2, piece) {
                (1, "style") => out.write_all(STYLE.as_bytes())?,
                (1, "charts") => self.charts.iter().try_for_each(|chart| chart.write(out))?,
                (1, "data") => serde_json::to_writer(InScript(&mut *out), &self.data(figures))?,
                (1, "script") => write_script(out)?,
                _ => out.write_all(piece.as_bytes())?,
            }
        }
        Ok(())
    }

    fn data<'a>(&'a self, figures: &'a [Figure]) -> PageData<'a> {
        let mut figures = Vec::from_iter(figures.iter().map(Figure::shape));
        let mut scenes = Vec::new();
        for (name, panels) in &self.scenes {
            let panels = panels.iter().map(|panel| PanelData::new(panel, &mut figures)).collect();
            scenes.push(SceneData { name, panels });
        }
        let mut meshes: Vec<&SharedMesh> = Vec::new();
        let with_mesh = |shape: &'a FigureShape| {
            let mesh = shape.skinning.as_ref().map(|own| place_in(&mut meshes, &own.mesh));
            FigureData { shape, mesh }
        };
        let figures = figures.into_iter().map(with_mesh).collect();
        let meshes = meshes.into_iter().map(|shared| mesh::to_json(&shared.0)).collect();
        let panels = self.scenes.iter().flat_map(|(_, panels)| panels);
        let terms = card::terms(panels.filter_map(|panel| panel.card.as_ref()));
        PageData { page: self, terms, meshes, figures, scenes }
    }
}

/// About how large a page will be, erring high for walking people at 25 frames a second or more.
/// `actor_frames` is the number of frames that will be pushed, over all actors.
pub fn estimate_bytes(figure: &Figure, actors: u64, actor_frames: u64) -> u64 {
    let fixed = TEMPLATE.len() + STYLE.len() + SCRIPTS.iter().map(|text| text.len()).sum::<usize>();
    let shape = figure.shape();
    let points = shape.points.len() as f64;
    let bytes_per_point = shape.detail.bytes_per_point();
    // These are rough bytes of JSON: an actor's keys and first frame, and a figure's capsules.
    let per_actor = 300.0 + 6.0 * points;
    let per_frame = 1.0 + bytes_per_point * points;
    let bytes =
        fixed as f64 + 200.0 * points + per_actor * actors as f64 + per_frame * actor_frames as f64;
    let of_mesh = shape.skinning.as_ref().map_or(0.0, |skinning| {
        let per_bone = 400.0 + shape.detail.bytes_per_bone() * actor_frames as f64;
        // Base64 takes four letters for three bytes.
        skinning.mesh.0.bytes() as f64 * 4.0 / 3.0 + per_bone * skinning.bone_count() as f64
    });
    (bytes + of_mesh) as u64
}

/// Joins the modules into one. Each of their imports is a single line, and their names differ.
fn write_script(out: &mut impl Write) -> io::Result<()> {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines());
    lines
        .filter(|line| !line.starts_with("import "))
        .try_for_each(|line| writeln!(out, "{}", line.strip_prefix("export ").unwrap_or(line)))
}

/// Escapes `<`, which JSON has only inside strings, so that no text can end the script element.
struct InScript<W>(W);

impl<W: Write> Write for InScript<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (index, piece) in bytes.split(|&byte| byte == b'<').enumerate() {
            if index > 0 {
                self.0.write_all(br"\u003c")?;
            }
            self.0.write_all(piece)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The JSON of a page, in which equal figures and meshes are stored once. `web/types.d.ts` describes it.
#[derive(Serialize)]
struct PageData<'a> {
    #[serde(flatten)]
    page: &'a Page,
    terms: Vec<(&'static str, &'static str)>,
    meshes: Vec<serde_json::Value>,
    figures: Vec<FigureData<'a>>,
    scenes: Vec<SceneData<'a>>,
}

#[derive(Serialize)]
struct FigureData<'a> {
    #[serde(flatten)]
    shape: &'a FigureShape,
    mesh: Option<usize>,
}

#[derive(Serialize)]
struct SceneData<'a> {
    name: &'a str,
    panels: Vec<PanelData<'a>>,
}

#[derive(Serialize)]
struct PanelData<'a> {
    #[serde(flatten)]
    panel: &'a Panel,
    actors: Vec<ActorData<'a>>,
}

#[derive(Serialize)]
struct ActorData<'a> {
    #[serde(flatten)]
    actor: &'a Actor,
    figure: usize,
}

impl<'a> PanelData<'a> {
    fn new(panel: &'a Panel, figures: &mut Vec<&'a FigureShape>) -> Self {
        let actors = panel.actors.iter();
        let actors = actors
            .map(|actor| ActorData { actor, figure: place_in(figures, actor.figure.shape()) });
        Self { panel, actors: actors.collect() }
    }
}

/// The index of an item in a list, which gets it if it has no equal one.
fn place_in<'a, T: PartialEq>(list: &mut Vec<&'a T>, item: &'a T) -> usize {
    list.iter().position(|&known| known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
