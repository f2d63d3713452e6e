//! Makes people walk along trajectories.
//!
//! Nothing about an agent depends on the others: its body and step come from its id and the seed,
//! and its frames from the file's clock. So runs over ranges of ids add up to one run over all.

mod batch;
mod cast;
mod clock;
mod facing;
mod live;
mod path;

pub use batch::Terrain;
pub use cast::Cast;
pub use clock::input_rate;
pub use live::{LiveSettings, LiveWalkers, Whereabouts};

use super::runtime::abandon;
use crate::ground::survey;
use crate::recording::{
    Count, OutputFormat, PersonId, PoseArrays, Recorder, RecordingSetup, Table,
};
use batch::{BATCH, Batch, Walker};
use clock::TickClock;
use path::Stretch;
use std::io;
use std::ops::Range;
use std::path::Path;
use throng_asset::math::Vec3;
use throng_asset::{Error, Report, Result};
use throng_trajectories::{Agent, Trajectories, TrajectoryFormat};
use throng_viewer::{Page, Panel};

/// The seconds of people that any file may ask for, which is a day of one person.
const FREE_SECONDS: f64 = 86_400.0;
/// The further seconds for each of its samples. Real files have several samples in a second.
const MOST_SECONDS_PER_SAMPLE: f64 = 60.0;

/// What to animate of some trajectories, and how to show it.
#[derive(Clone, Debug)]
pub struct WalkSettings {
    /// The agents' ids.
    pub ids: Range<i64>,
    /// The seconds to write. People are animated from their entry even so, which keeps their steps
    /// the same in every range.
    pub time: Range<f64>,
    /// Frames a second, in place of 25 to 60 that fit the input's frames.
    pub rate: Option<f64>,
    /// Picks each agent's body and step.
    pub seed: u64,
    /// The longest gap in an agent's samples to walk across, in seconds, in place of the usual rule.
    pub max_gap: Option<f64>,
    /// The rows and columns of a table.
    pub table: Table,
    /// The title and colours of a page.
    pub page: Page,
    /// The walls and ground of a page.
    pub panel: Panel,
    /// Uneven ground to set feet on, in place of the ground that the paths' elevations give.
    pub terrain: Option<Terrain>,
    /// An agent's colour, from its id.
    pub tint: fn(i64) -> u32,
}

impl Default for WalkSettings {
    fn default() -> Self {
        Self {
            ids: i64::MIN..i64::MAX,
            time: f64::NEG_INFINITY..f64::INFINITY,
            rate: None,
            seed: 0,
            max_gap: None,
            table: Table::default(),
            page: Page::default(),
            panel: Panel::new("", 1.0, Vec::new()),
            terrain: None,
            tint: |id| id as u32,
        }
    }
}

/// What was written.
#[derive(Clone, Debug)]
pub struct Summary {
    /// How many agents.
    pub people: usize,
    /// The times of the first and the last frame.
    pub seconds: [f64; 2],
    /// Frames a second.
    pub rate: f64,
}

/// Writes every chosen agent as a walking person, in the order of their ids.
pub fn animate(
    trajectories: &Trajectories,
    cast: &Cast,
    settings: &WalkSettings,
    path: &Path,
    report: &dyn Report,
) -> Result<Summary> {
    let clock = TickClock::new(input_rate(trajectories), settings.rate, &settings.time);
    let walkers = walkers(trajectories, cast, settings, &clock, report);
    if walkers.is_empty() {
        let nobody = nobody(trajectories);
        // One part of a split run may well be empty, and a table can say so.
        if OutputFormat::of(path)? != OutputFormat::Table {
            return Err(nobody);
        }
        report.warn(&nobody.to_string());
    }
    let mut setup = setup(trajectories, cast, settings, &clock, &walkers);
    let stretches = walkers.iter().flat_map(|walker| &walker.stretches);
    let grounds = Vec::from_iter(stretches.filter_map(|stretch| stretch.ground.as_ref()));
    if !grounds.is_empty() && OutputFormat::of(path)? == OutputFormat::Page {
        setup.panels[0].floors = Some(survey(&grounds));
    }
    setup.write(path, report, |recorder| {
        record(trajectories, cast, settings, &clock, &walkers, recorder, report)
    })?;
    let seconds = [setup.frames.start, setup.frames.end - 1].map(|frame| frame as f64 / clock.rate);
    Ok(Summary { people: walkers.len(), seconds, rate: clock.rate })
}

/// The numbers of the table that [`animate`] would write.
pub fn pose_arrays(
    trajectories: &Trajectories,
    cast: &Cast,
    settings: &WalkSettings,
    report: &dyn Report,
) -> Result<PoseArrays> {
    let clock = TickClock::new(input_rate(trajectories), settings.rate, &settings.time);
    let walkers = walkers(trajectories, cast, settings, &clock, report);
    if walkers.is_empty() {
        report.warn(&nobody(trajectories).to_string());
    }
    setup(trajectories, cast, settings, &clock, &walkers).collect(|recorder| {
        record(trajectories, cast, settings, &clock, &walkers, recorder, report)
    })
}

/// Divides the chosen agents into ranges of ids with at most `most_poses` each, or else one agent.
pub fn id_ranges(
    trajectories: &Trajectories,
    settings: &WalkSettings,
    most_poses: u64,
) -> Vec<Range<i64>> {
    let clock = TickClock::new(input_rate(trajectories), settings.rate, &settings.time);
    let mut ranges: Vec<Range<i64>> = Vec::new();
    let mut filled = 0_u64;
    for agent in trajectories.agents.iter().filter(|agent| settings.ids.contains(&agent.id)) {
        let stretches = stretches_of(agent, trajectories, settings, &clock);
        let frames = stretches.iter().map(|stretch| clock.frames(&stretch.ticks));
        let poses = frames.map(|frames| (frames.end - frames.start).max(0) as u64).sum::<u64>();
        filled = filled.saturating_add(poses);
        match ranges.last_mut() {
            _ if poses == 0 => {}
            Some(last) if filled <= most_poses => last.end = agent.id + 1,
            _ => {
                ranges.push(agent.id..agent.id + 1);
                filled = poses;
            }
        }
    }
    ranges
}

fn record(
    trajectories: &Trajectories,
    cast: &Cast,
    settings: &WalkSettings,
    clock: &TickClock,
    walkers: &[Walker],
    recorder: &mut Recorder,
    report: &dyn Report,
) -> io::Result<()> {
    let stretches = walkers.iter().flat_map(|walker| &walker.stretches);
    let total = stretches.map(|stretch| stretch.ticks.end - stretch.ticks.start).sum::<i64>();
    if settings.max_gap.is_none() {
        check_work(trajectories, clock.seconds(total)).map_err(abandon)?;
    }
    let mut done = 0;
    let mut progress = |ticks: usize| {
        done += ticks;
        report.progress("animating poses", done, total as usize);
    };
    let capacity = walkers.len().clamp(1, BATCH);
    let mut batch = Batch::new(cast, capacity, clock, settings.terrain).map_err(abandon)?;
    walkers.chunks(BATCH).try_for_each(|walkers| batch.record(walkers, recorder, &mut progress))
}

/// Refuses a few samples that lie so far apart that walking between them would take minutes.
fn check_work(trajectories: &Trajectories, seconds: f64) -> Result<()> {
    let samples: usize = trajectories.agents.iter().map(|agent| agent.samples.len()).sum();
    let limit = FREE_SECONDS + MOST_SECONDS_PER_SAMPLE * samples as f64;
    if seconds <= limit {
        return Ok(());
    }
    let [hours, limit] = [seconds, limit].map(|seconds| seconds / 3600.0);
    Err(Error::new(
        format!(
            "its {samples} samples ask for {hours:.1} hours of walking, and the limit for so few is {limit:.1}"
        ),
        "check the unit of its times, or pass --max-gap with the longest gap to walk across",
    ))
}

fn walkers<'a>(
    trajectories: &'a Trajectories,
    cast: &Cast,
    settings: &WalkSettings,
    clock: &TickClock,
    report: &dyn Report,
) -> Vec<Walker<'a>> {
    let mut walkers = Vec::new();
    let mut broken = Vec::new();
    for agent in trajectories.agents.iter().filter(|agent| settings.ids.contains(&agent.id)) {
        let mut stretches = stretches_of(agent, trajectories, settings, clock);
        broken.extend((stretches.len() > 1).then(|| id_of(agent)));
        stretches.retain_mut(|stretch| clock.cut(&mut stretch.ticks));
        if trajectories.has_elevations && settings.terrain.is_none() {
            stretches.iter_mut().for_each(Stretch::lay_ground);
        }
        if !stretches.is_empty() {
            let mut part = cast.part(id_of(agent), agent.id, agent.height, settings.seed);
            part.person.tint = (settings.tint)(agent.id);
            walkers.push(Walker { part, stretches });
        }
    }
    if let Some(example) = broken.first() {
        report.warn(&format!(
            "{} of the agents, such as {}, jump or have long gaps, and are absent in between; --max-gap SECONDS bridges gaps",
            broken.len(),
            example.to_string().escape_debug()
        ));
    }
    walkers
}

fn stretches_of<'a>(
    agent: &'a Agent,
    trajectories: &Trajectories,
    settings: &WalkSettings,
    clock: &TickClock,
) -> Vec<Stretch<'a>> {
    // A file of steps has no rows for someone who waits.
    let of_steps = (trajectories.format == TrajectoryFormat::Vadere).then_some(f64::INFINITY);
    Stretch::all(&agent.samples, settings.max_gap.or(of_steps), clock)
}

fn id_of(agent: &Agent) -> PersonId {
    agent.label.clone().map_or(PersonId::Number(agent.id), PersonId::Label)
}

fn nobody(trajectories: &Trajectories) -> Error {
    let [first, last] = trajectories.ids();
    let [start, end] = trajectories.span();
    Error::new(
        "nobody is in the chosen frames",
        format!(
            "widen --ids or --trim: the file has ids {first} to {last}, from {start} s to {end} s"
        ),
    )
}

fn setup(
    trajectories: &Trajectories,
    cast: &Cast,
    settings: &WalkSettings,
    clock: &TickClock,
    walkers: &[Walker],
) -> RecordingSetup {
    let mut census = vec![Count::default(); cast.look_count()];
    let mut span = None::<Range<i64>>;
    for Walker { part, stretches } in walkers {
        let person = &part.person;
        census[person.look].people += 1;
        for Range { start, end } in stretches.iter().map(|stretch| clock.frames(&stretch.ticks)) {
            let frames = &mut census[person.look].frames;
            *frames = frames.saturating_add((end - start) as u64);
            span = Some(span.map_or(start..end, |span| span.start.min(start)..span.end.max(end)));
        }
    }
    let anyone = trajectories.agents.first().and_then(|agent| agent.samples.first());
    let place = anyone.map_or(Vec3::zero(), path::in_space);
    RecordingSetup {
        looks: cast.looks().to_vec(),
        rate: clock.rate,
        frames: span.unwrap_or(0..1),
        census,
        origin: path::origin_near(place),
        page: settings.page.clone(),
        panels: vec![settings.panel.clone()],
        table: settings.table.clone(),
        thinning: "--trim FROM..TO, --ids FROM..TO or a lower --rate",
    }
}
