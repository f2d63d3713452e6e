//! One frame: from components into the crowds, through their jobs, and back into components.

use crate::detail::{Viewpoint, interval};
use crate::drawing::PoseUpload;
use crate::group::{Running, Throng};
use crate::person::{ClipEvent, Heading, InCrowd, Parameters, Person, whereabouts};
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;
use throng::{Buffer, Ground, Placement, Stage};

/// A move of over this many metres, and faster than anyone sprints, is a teleport.
const LONGEST_STEP: f32 = 2.0;
const FASTEST: f32 = 12.0;
/// Normalising a rotation changes it by up to this, which is not worth marking a `Transform` as changed.
const SAME_ROTATION: f32 = 1e-6;

pub fn send_parameters(
    mut throngs: Query<&mut Throng>,
    mut people: Query<(&InCrowd, &mut Parameters), Or<(Changed<Parameters>, Added<InCrowd>)>>,
) {
    for (member, mut parameters) in &mut people {
        let throng = throngs.get_mut(member.throng).ok();
        let Some((running, faults)) = throng.and_then(|throng| throng.into_inner().parts()) else {
            continue;
        };
        let Parameters { values, triggers } = parameters.bypass_change_detection();
        let mut set = |name: &str, value: f32| {
            let parameter = running.crowd.program().parameter(name);
            faults.check(parameter.and_then(|parameter| {
                running.crowd.set_parameter(member.character, parameter, value)
            }));
        };
        values.iter().for_each(|(name, value)| set(name, *value));
        triggers.drain(..).for_each(|name| set(&name, 1.0));
    }
}

/// Notes where everyone is, and how much of them the cameras and lights saw in the last frame.
pub fn gather(
    time: Res<Time>,
    mut throngs: Query<&mut Throng>,
    cameras: Query<(&Camera, &GlobalTransform), With<Camera3d>>,
    people: Query<(
        &InCrowd,
        &Person,
        &Transform,
        &GlobalTransform,
        &ViewVisibility,
        Option<&Heading>,
    )>,
) {
    let active = cameras.iter().filter(|(camera, _)| camera.is_active);
    let viewpoints = Vec::from_iter(active.map(|(camera, place)| Viewpoint::of(camera, place)));
    let longest = LONGEST_STEP.max(FASTEST * time.delta_secs());
    for (member, person, place, in_world, visibility, heading) in &people {
        let Ok(throng) = throngs.get_mut(member.throng) else { continue };
        let small = throng.small;
        let Some((running, faults)) = throng.into_inner().parts() else { continue };
        let (crowd, rows, row) = (&mut running.crowd, &mut running.rows, member.row);
        // One such number would fail the call for the whole crowd.
        if !place.is_finite() || heading.is_some_and(|heading| !heading.0.is_finite()) {
            faults
                .log("a person's Transform or Heading is not finite, so they stay where they were");
            continue;
        }
        let (placement, waypoint) = whereabouts(place, heading);
        if place.translation.distance_squared(rows.placements[row].position.into())
            > longest * longest
        {
            faults.check(crowd.teleport(member.character, placement));
        }
        (rows.placements[row], rows.waypoints[row]) = (placement, waypoint);
        // Nobody has seen a newcomer yet. With no camera at all, poses are wanted for their sockets.
        let is_judged = !std::mem::take(&mut rows.is_new[row]) && !viewpoints.is_empty();
        let height = running.height * person.size;
        let every = if is_judged {
            interval(&viewpoints, in_world.translation_vec3a(), height, small)
        } else {
            1
        };
        rows.culled[row] = is_judged && !visibility.get();
        rows.intervals[row] = every;
        rows.details[row] = if every > 1 { running.coarse } else { 0 };
    }
}

pub fn animate(time: Res<Time>, mut throngs: Query<(&mut Throng, &mut PoseUpload)>) {
    for (throng, mut upload) in &mut throngs {
        let Throng { running: Some(running), ground, faults, .. } = throng.into_inner() else {
            continue;
        };
        let ground = ground.as_deref().map(|ground| ground as &dyn Ground);
        faults.check(run_frame(running, ground, time.delta_secs(), &mut upload));
    }
}

fn run_frame(
    running: &mut Running,
    ground: Option<&dyn Ground>,
    seconds: f32,
    upload: &mut PoseUpload,
) -> throng::Result<()> {
    let Running { crowd, rows, sockets, .. } = running;
    match running.walks {
        true => crowd.walk_all(&rows.waypoints)?,
        false => crowd.place_all(&rows.placements)?,
    }
    crowd.set_culled_all(&rows.culled)?;
    crowd.set_detail_all(&rows.details)?;
    crowd.set_interval_all(&rows.intervals)?;
    let sockets = sockets.as_mut().map(|(_, matrices)| Buffer::new(matrices));
    let mut frame = crowd.frame(seconds, [upload.poses()].into_iter().chain(sockets))?;
    if let Some(ground) = ground {
        frame = frame.ground(ground);
    }
    for &stage in Stage::ALL {
        let jobs = frame.jobs(stage);
        if jobs.len() <= 1 {
            jobs.for_each(|job| job.run());
        } else {
            ComputeTaskPool::get()
                .scope(|scope| jobs.for_each(|job| scope.spawn(async { job.run() })));
        }
    }
    drop(frame);
    upload.note_rows(crowd);
    rows.placements.iter_mut().zip(crowd.placements()).for_each(|(kept, now)| *kept = now);
    Ok(())
}

/// Hands back the turns of steering, and the moves of root motion.
pub fn turn_people(throngs: Query<&Throng>, mut people: Query<(&InCrowd, &mut Transform)>) {
    for (member, mut place) in &mut people {
        let throng = throngs.get(member.throng).ok();
        let Some(running) = throng.and_then(|throng| throng.running.as_ref()) else { continue };
        let Placement { position, rotation } = running.rows.placements[member.row];
        let (translation, rotation) = (Vec3::from(position), Quat::from_array(rotation));
        if translation != place.translation || !rotation.abs_diff_eq(place.rotation, SAME_ROTATION)
        {
            (place.translation, place.rotation) = (translation, rotation);
        }
    }
}

pub fn trigger_events(mut commands: Commands, throngs: Query<&Throng>) {
    for running in throngs.iter().filter_map(|throng| throng.running.as_ref()) {
        for event in running.crowd.events() {
            if let Some(&Some(entity)) = running.rows.people.get(event.row()) {
                let name = running.event_names[event.name_index()].clone();
                commands.trigger(ClipEvent { entity, name });
            }
        }
    }
}
