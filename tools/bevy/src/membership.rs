//! People enter their crowd, get their meshes, and leave again.

use crate::drawing::{Part, PersonMaterial, PoseUpload};
use crate::group::{Running, Throng};
use crate::person::{Heading, InCrowd, Person, whereabouts};
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, RenderLayers};
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use throng::Character;

/// Multiples of the golden ratio spread more evenly over a cycle than random phases do.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// A person has their meshes. These are the children that draw all but the first.
#[derive(Component)]
pub struct Dressed(Vec<Entity>);

type Drawn = (Mesh3d, MeshMaterial3d<PersonMaterial>, MeshTag, Aabb, NoAutoAabb);

/// Gives a row to everyone who has none, if their throng runs and has room.
pub fn enter(
    mut commands: Commands,
    mut throngs: Query<&mut Throng>,
    waiting: Query<(Entity, &Person, &Transform, Option<&Heading>), Without<InCrowd>>,
) {
    for (entity, person, place, heading) in &waiting {
        let Ok(throng) = throngs.get_mut(person.throng) else {
            warn_once!("{entity} is a Person of {}, which has no Throng", person.throng);
            continue;
        };
        let Some((running, faults)) = throng.into_inner().parts() else { continue };
        let Some(character) = faults.check(running.crowd.spawn()) else { continue };
        let Some(row) = faults.check(start(running, character, entity, place, heading)) else {
            faults.check(running.crowd.remove(character));
            continue;
        };
        let member = InCrowd { throng: person.throng, character, row };
        // Another system's commands may despawn the person before this one is applied.
        commands.queue(move |world: &mut World| {
            if let Ok(mut person) = world.get_entity_mut(entity) {
                person.insert(member);
            } else if let Some(mut throng) = world.get_mut::<Throng>(member.throng) {
                free_row(&mut throng, &member, entity);
            }
        });
    }
}

fn free_row(throng: &mut Throng, member: &InCrowd, entity: Entity) {
    // After a fresh start the row is one of the old crowd, and may be someone else's in the new.
    if let Some((running, faults)) = throng.parts()
        && running.rows.people.get(member.row) == Some(&Some(entity))
    {
        running.rows.people[member.row] = None;
        faults.check(running.crowd.remove(member.character));
        running.rows.resize(running.crowd.row_count());
    }
}

fn start(
    running: &mut Running,
    character: Character,
    entity: Entity,
    place: &Transform,
    heading: Option<&Heading>,
) -> throng::Result<usize> {
    let Running { crowd, rows, .. } = running;
    let (placement, waypoint) = whereabouts(place, heading);
    crowd.teleport(character, placement)?;
    let row = crowd.row(character)?;
    if running.walks {
        crowd.start_walking(character, waypoint, [0.0; 3], entity.to_bits())?;
    } else {
        // It fails only for a program without a graph, which has no phase.
        let _ = crowd.set_phase(character, (row as f64 * GOLDEN).fract() as f32);
    }
    rows.resize(crowd.row_count());
    (rows.people[row], rows.placements[row], rows.waypoints[row]) =
        (Some(entity), placement, waypoint);
    Ok(row)
}

/// Gives everyone who has a row their look.
pub fn dress(
    mut commands: Commands,
    mut throngs: Query<&mut Throng>,
    undressed: Query<(Entity, &Person, &InCrowd), Without<Dressed>>,
) {
    for (entity, person, member) in &undressed {
        let throng = throngs.get_mut(member.throng).ok();
        let Some((running, faults)) = throng.and_then(|throng| throng.into_inner().parts()) else {
            continue;
        };
        let look = &running.looks[person.look.unwrap_or(member.row) % running.looks.len()];
        faults.check(running.crowd.set_body(member.character, look.body));
        let size = faults.check(running.crowd.set_size(member.character, person.size));
        let size = size.map_or(1.0, |()| person.size);
        running.rows.is_new[member.row] = true;
        let Aabb { center, half_extents } = running.bounds;
        let bounds = Aabb { center: center * size, half_extents: half_extents * size };
        let drawn = |Part { mesh, material }: &Part| -> Drawn {
            let row = MeshTag(member.row as u32);
            (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), row, bounds, NoAutoAabb)
        };
        let (first, others) =
            (drawn(&look.parts[0]), Vec::from_iter(look.parts[1..].iter().map(drawn)));
        commands.entity(entity).queue_silenced(|mut person: EntityWorldMut| {
            let mut children = Vec::new();
            for part in others {
                let parent = ChildOf(person.id());
                let child = person.world_scope(|world| world.spawn((part, parent)).id());
                person
                    .clone_components::<(RenderLayers, NotShadowCaster, NotShadowReceiver)>(child);
                children.push(child);
            }
            person.insert((first, Dressed(children)));
        });
    }
}

/// Whatever goes takes with it what hung on it: a throng or a `Person` the row, and the row the meshes.
pub fn observers(app: &mut App) {
    app.add_observer(dismiss).add_observer(forget).add_observer(leave).add_observer(undress);
}

fn dismiss(event: On<Discard, Throng>, throngs: Query<&Throng>, mut commands: Commands) {
    let running = throngs.get(event.entity).ok().and_then(|throng| throng.running.as_ref());
    for &person in running.iter().flat_map(|running| running.rows.people.iter().flatten()) {
        commands.entity(person).try_remove::<InCrowd>();
    }
    commands.entity(event.entity).try_remove::<PoseUpload>();
}

fn forget(event: On<Discard, Person>, mut commands: Commands) {
    commands.entity(event.entity).try_remove::<InCrowd>();
}

fn leave(
    event: On<Remove, InCrowd>,
    members: Query<&InCrowd>,
    mut throngs: Query<&mut Throng>,
    mut commands: Commands,
) {
    commands.entity(event.entity).try_remove::<Dressed>();
    if let Ok(member) = members.get(event.entity)
        && let Ok(mut throng) = throngs.get_mut(member.throng)
    {
        free_row(&mut throng, member, event.entity);
    }
}

fn undress(event: On<Remove, Dressed>, dressed: Query<&Dressed>, mut commands: Commands) {
    for &part in dressed.get(event.entity).iter().flat_map(|dressed| &dressed.0) {
        commands.entity(part).try_despawn();
    }
    commands.entity(event.entity).try_remove::<Drawn>();
}
