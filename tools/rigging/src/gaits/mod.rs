//! Finds the idle and the gaits of any archive, and makes each a loop on the spot.
//!
//! A pack says what kind each clip is. A plain import does not, so there they are told by their
//! measured figures, and among those that fit by their names. Only a steady stretch is a gait: a
//! take that starts, stops, turns or changes its pace is used only for want of a steady one.

mod steadiness;
mod tempo;

use steadiness::{stays, steady_part};
use throng_asset::json::Names;
use throng_asset::motion::{self, RootMode};
use throng_asset::words::words;
use throng_asset::{Clip, Error, Report, Result};
use throng_formats::{Archive, ClipInfo, ClipKind, Rig};

/// The slowest gait's travel in a second, in standing hip heights. A slower clip is an idle.
const SLOWEST: f32 = 0.15;
/// The deepest dip of a gait's hips, in standing hip heights. A deeper one is a crouch.
const DEEPEST: f32 = 0.3;
/// How far a gait's lowest foot may miss the ground, in standing hip heights.
const FLOATING: f32 = 0.15;
/// The widest seam of a cycle, in standing hip heights. A clip with a wider one is a longer take.
const WIDEST_SEAM: f32 = 0.1;
/// People run above this speed, in m/s, times the root of their hips' height in metres.
const FASTEST_WALK: f32 = 2.2;
/// Of two gaits that go one way, the second is kept if their speeds differ by this factor.
const DISTINCT: f32 = 1.25;
/// The cosine within which two gaits go one way, about 26°. Diagonals are 45° off, and so are kept.
const SAME_WAY: f32 = 0.9;
/// Shorter words in a name are numbers of variants or initials, which say nothing.
const SHORTEST_WORD: usize = 3;
const GAIT_WORDS: [&str; 6] = ["walk", "jog", "run", "sprint", "strafe", "step"];
const IDLE_WORDS: [&str; 2] = ["idle", "stand"];
/// Words that make a gait or an idle no less ordinary.
const PLAIN_WORDS: [&str; 12] = [
    "loop", "cycle", "fwd", "forward", "back", "bwd", "left", "right", "side", "slow", "fast",
    "armature",
];

/// The clips of these names, or without any the idle and gaits that are found.
pub fn prepared(archive: &Archive, names: &[String], report: &dyn Report) -> Result<Vec<Clip>> {
    let rig = archive.rig();
    let infos = Vec::from_iter(archive.clips().iter().map(|entry| &entry.info));
    let hips = rig.humanoid.standing.as_ref().map_or(1.0, |standing| standing.hips);
    let known = Names::new("clip", infos.iter().map(|info| info.name.as_str()));
    let mut chosen =
        names.iter().map(|name| known.find(name, report)).collect::<Result<Vec<_>>>()?;
    if chosen.is_empty() {
        chosen = found(archive, &infos, hips)?;
    }
    chosen.sort_unstable();
    chosen.dedup();
    let clips =
        chosen.into_iter().map(|index| Ok(as_loop(rig, Clip::decode(archive, index)?, hips)));
    let mut clips = clips.collect::<Result<Vec<_>>>()?;
    if clips.iter().all(|clip| clip.info.kind == ClipKind::Idle) {
        return Err(Error::new(
            "no clip is a walk or a run whose ground speed can be measured",
            "import one with the rig, name it with --clip, or leave out --archive; `throng probe` shows the speeds",
        ));
    }
    let described = |clip: &Clip| format!("{} ({:.2} m/s)", clip.info.name, speed(&clip.info));
    report.note(&format!("gaits: {}", Vec::from_iter(clips.iter().map(described)).join(", ")));
    for walk in clips.iter_mut().filter(|clip| clip.info.kind == ClipKind::Walk) {
        if let Some(rate) = tempo::make_usual(rig, walk) {
            let name = &walk.info.name;
            report.note(&format!("{name} is played {rate:.2} times as fast, for the cadence of a person with such legs"));
        }
    }
    if clips.iter().all(|clip| clip.info.kind != ClipKind::Walk) {
        report
            .warn("no clip is a walk, so slow people run in slow motion; import one with the rig");
    }
    Ok(clips)
}

fn velocity(info: &ClipInfo) -> [f32; 2] {
    info.probe.and_then(|probe| probe.ground_velocity).unwrap_or([0.0; 2])
}

fn speed(info: &ClipInfo) -> f32 {
    let [x, z] = velocity(info);
    x.hypot(z)
}

fn is_run(info: &ClipInfo, hips: f32) -> bool {
    speed(info) > FASTEST_WALK * hips.sqrt()
}

fn found(archive: &Archive, infos: &[&ClipInfo], hips: f32) -> Result<Vec<usize>> {
    let all = |test: &dyn Fn(&ClipInfo) -> bool| {
        Vec::from_iter(
            (0..infos.len()).filter(|&at| infos[at].additive.is_none() && test(infos[at])),
        )
    };
    let is_upright = |info: &ClipInfo| {
        info.probe.is_some_and(|probe| {
            probe.hips[0] > -DEEPEST * hips && probe.lowest_foot.abs() < FLOATING * hips
        })
    };
    let moves = |info: &ClipInfo| speed(info) >= SLOWEST * hips;
    let mut gaits = all(&|info| matches!(info.kind, ClipKind::Walk | ClipKind::Run));
    if gaits.is_empty() {
        let steps = |info: &ClipInfo| {
            motion::FOOT_DOWN.iter().all(|name| info.markers.iter().any(|cue| cue.name == *name))
        };
        let mut fitting = all(&|info| is_upright(info) && moves(info) && steps(info));
        // Beside a clip that is called a gait, one that is not is likely a dodge or an attack.
        let is_named = |&at: &usize| oddness(infos[at], &GAIT_WORDS) < usize::MAX;
        if fitting.iter().any(is_named) {
            fitting.retain(is_named);
        }
        gaits = steadiest(archive, infos, fitting, hips)?;
    }
    let mut idles = all(&|info| info.kind == ClipKind::Idle);
    if idles.is_empty() {
        let is_named = |info: &ClipInfo| oddness(info, &IDLE_WORDS) < usize::MAX;
        let mut still = Vec::new();
        // The feet of a take such as `StandToWalk` stand for most of it, but then it walks off.
        for at in all(&|info| is_upright(info) && !moves(info) && is_named(info)) {
            let take = as_take(archive.rig(), Clip::decode(archive, at)?);
            still.extend(stays(archive.rig(), &take, hips.into()).then_some(at));
        }
        idles = plainest(infos, still, &IDLE_WORDS);
    }
    Ok(gaits.into_iter().chain(idles.first().copied()).collect())
}

/// The plainest of the clips that are steady throughout. The steady part of another is added if it
/// is the only walk, or the only run, that goes its way.
fn steadiest(
    archive: &Archive,
    infos: &[&ClipInfo],
    fitting: Vec<usize>,
    hips: f32,
) -> Result<Vec<usize>> {
    let rig = archive.rig();
    let mut steady = Vec::new();
    let mut changing = Vec::new();
    for at in fitting {
        let take = as_take(rig, Clip::decode(archive, at)?);
        let changes = !is_cycle(rig, &take, hips) && steady_part(rig, &take, hips.into()).is_some();
        if changes { changing.push(at) } else { steady.push(at) }
    }
    // Walks and runs are chosen apart, so that a plainly named run cannot displace the only walk.
    let plainest_of = |clips: &[usize]| {
        let (runs, walks) = clips.iter().partition(|&&at| is_run(infos[at], hips));
        [walks, runs].map(|kind| plainest(infos, kind, &GAIT_WORDS)).concat()
    };
    let mut gaits = distinct(infos, plainest_of(&steady));
    let mut loops = Vec::new();
    let looped = |at: usize| Ok::<_, Error>(as_loop(rig, Clip::decode(archive, at)?, hips).info);
    for &at in gaits.iter().filter(|_| !changing.is_empty()) {
        loops.push(looped(at)?);
    }
    let changing = plainest_of(&changing);
    for &at in &changing {
        let take = as_take(rig, Clip::decode(archive, at)?);
        if steady_cycle(rig, &take, hips).is_none() {
            continue;
        }
        let info = looped(at)?;
        if !loops.iter().any(|other: &ClipInfo| other.kind == info.kind && go_one_way(other, &info))
        {
            gaits.push(at);
            loops.push(info);
        }
    }
    // Even a stride that is not quite steady is better than none.
    Ok(if gaits.is_empty() { distinct(infos, changing) } else { gaits })
}

/// How many words of a name say something unusual. It is `usize::MAX` if none is one of `wanted`.
fn oddness(info: &ClipInfo, wanted: &[&str]) -> usize {
    let all = words(&info.name);
    let words = all.iter().filter(|word| word.len() >= SHORTEST_WORD);
    let is_among = |word: &str, stems: &[&str]| stems.iter().any(|stem| word.starts_with(stem));
    if !words.clone().any(|word| is_among(word, wanted)) {
        return usize::MAX;
    }
    words.filter(|word| !is_among(word, wanted) && !is_among(word, &PLAIN_WORDS)).count()
}

/// The clips whose names are the least odd: `Walk_Loop` rather than `Walk_Formal_Loop`.
fn plainest(infos: &[&ClipInfo], mut clips: Vec<usize>, wanted: &[&str]) -> Vec<usize> {
    let least = clips.iter().map(|&at| oddness(infos[at], wanted)).min();
    clips.retain(|&at| Some(oddness(infos[at], wanted)) == least);
    clips
}

/// The gaits that are not much like an earlier one.
fn distinct(infos: &[&ClipInfo], gaits: Vec<usize>) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    for gait in gaits {
        let is_like = |&other: &usize| {
            let [u, v] = [gait, other].map(|at| speed(infos[at]));
            go_one_way(infos[gait], infos[other]) && u.max(v) < DISTINCT * u.min(v)
        };
        if !kept.iter().any(is_like) {
            kept.push(gait);
        }
    }
    kept
}

fn go_one_way(one: &ClipInfo, other: &ClipInfo) -> bool {
    let [a, b] = [one, other].map(velocity);
    a[0] * b[0] + a[1] * b[1] > SAME_WAY * speed(one) * speed(other)
}

/// A clip as it was captured: whole poses that hold its travel, with no added one at its start.
fn as_take(rig: &Rig, mut clip: Clip) -> Clip {
    motion::add_to_rest(rig, &mut clip);
    motion::restore_root(rig, &mut clip);
    if let Some(start) = motion::end_of_added_pose(&clip) {
        clip = motion::trim(&clip, start, f64::INFINITY);
    }
    clip
}

fn is_cycle(rig: &Rig, take: &Clip, hips: f32) -> bool {
    motion::seam(rig, take).distance <= f64::from(WIDEST_SEAM * hips)
}

fn best_cycle(rig: &Rig, take: &Clip) -> Option<Clip> {
    motion::best_cycle(rig, take).map(|(start, end)| motion::trim(take, start, end))
}

/// The best cycle in the steady part of a take that is not steady throughout.
fn steady_cycle(rig: &Rig, take: &Clip, hips: f32) -> Option<Clip> {
    let part = steady_part(rig, take, hips.into())?;
    best_cycle(rig, &motion::trim(take, part.start, part.end))
}

/// A clip as an idle or a gait: one cycle, over the origin, with its travel in a root track.
fn as_loop(rig: &Rig, mut clip: Clip, hips: f32) -> Clip {
    let is_gait = speed(&clip.info) >= SLOWEST * hips
        || matches!(clip.info.kind, ClipKind::Walk | ClipKind::Run);
    if clip.info.kind == ClipKind::Other || !clip.info.looping {
        clip = as_take(rig, clip);
        let is_take = !is_cycle(rig, &clip, hips);
        if is_gait && is_take {
            clip =
                steady_cycle(rig, &clip, hips).or_else(|| best_cycle(rig, &clip)).unwrap_or(clip);
        }
        motion::close_seam(rig, &mut clip, None);
        motion::extract_root(rig, &mut clip, RootMode::Linear);
        // A capture goes whichever way the actor did.
        if is_take {
            motion::remove_mean_yaw(rig, &mut clip);
        }
        (clip.info.looping, clip.info.markers) = (true, Vec::new());
        motion::annotate_clip(rig, &mut clip);
    }
    motion::extract_root(rig, &mut clip, RootMode::Linear);
    motion::center(rig, &mut clip);
    clip.info.kind = match clip.info.kind {
        ClipKind::Walk | ClipKind::Run => clip.info.kind,
        _ if !is_gait => ClipKind::Idle,
        _ if is_run(&clip.info, hips) => ClipKind::Run,
        _ => ClipKind::Walk,
    };
    clip
}
