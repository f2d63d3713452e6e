//! Builds a throng when its assets are there, and again when they change.

use crate::cast::{Cast, walking};
use crate::drawing::{PoseUpload, Studio};
use crate::group::{Faults, Running, Throng, playing};
use crate::looks::{GltfAssets, Outfits};
use crate::membership::Dressed;
use crate::person::InCrowd;
use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;
use throng::{Archive, Crowd, Graph, Mask, Motion, Program, Skeleton};

/// A mesh reaches beyond its bones, and a planted foot beyond its clip, by up to this share of the height.
const MARGIN: f32 = 0.25;

/// Marks the throngs whose assets have changed.
pub fn note_changes(
    mut throngs: Query<&mut Throng>,
    mut cast_events: MessageReader<AssetEvent<Cast>>,
    mut gltf_events: MessageReader<AssetEvent<Gltf>>,
    casts: Res<Assets<Cast>>,
) {
    let changed_casts = Vec::from_iter(cast_events.read().filter_map(modified));
    let changed_files = Vec::from_iter(gltf_events.read().filter_map(modified));
    for mut throng in &mut throngs {
        let own = casts.get(&throng.cast).and_then(|cast| cast.meshes.as_ref());
        if changed_casts.contains(&throng.cast.id())
            || throng.meshes.iter().chain(own).any(|file| changed_files.contains(&file.id()))
        {
            (throng.is_stale, throng.faults) = (true, Faults::default());
        }
    }
}

fn modified<A: Asset>(event: &AssetEvent<A>) -> Option<AssetId<A>> {
    if let AssetEvent::Modified { id } = event { Some(*id) } else { None }
}

/// Builds every stale throng whose assets are there. One that fails goes on as it was.
pub fn build(
    mut commands: Commands,
    mut throngs: Query<(Entity, &mut Throng)>,
    casts: Res<Assets<Cast>>,
    gltf: GltfAssets,
    mut studio: Studio,
) {
    for (entity, mut throng) in &mut throngs {
        let Some(cast) = casts.get(&throng.cast).filter(|_| throng.is_stale) else { continue };
        let files = if throng.meshes.is_empty() { cast.meshes.as_slice() } else { &throng.meshes };
        let Some(outfits) = Outfits::of(cast, files, &gltf, &studio.meshes) else { continue };
        throng.is_stale = false;
        match outfits.and_then(|outfits| start(&throng, cast, outfits, &mut studio)) {
            Ok((running, upload)) => {
                replace(&mut throng, running, cast, &mut commands);
                commands.entity(entity).insert(upload);
            }
            Err(fault) => error!("{}: {}", cast.name, first_line(&fault)),
        }
    }
}

/// Bevy's errors end in a backtrace, which says nothing about bad input.
fn first_line(fault: &BevyError) -> String {
    fault.to_string().lines().next().unwrap_or_default().to_owned()
}

/// A throng with nobody in it yet.
fn start(
    throng: &Throng,
    cast: &Cast,
    outfits: Outfits,
    studio: &mut Studio,
) -> Result<(Running, PoseUpload)> {
    let (archive, skeleton) = (cast.archive(), cast.archive().skeleton());
    let program = throng.program.as_ref().map_or_else(|| usual_program(cast), |make| make(cast))?;
    if *program.skeleton() != skeleton {
        return Err(
            "the program ends on another skeleton; make the throng of that one's cast".into()
        );
    }
    let mut builder = Crowd::builder(&program, throng.capacity)
        .output(outfits.layout.clone().packed())
        .bodies(archive.bodies().take(outfits.bodies()))
        .threads(ComputeTaskPool::get().thread_num());
    let coarse = without_fingers(&skeleton);
    if let Some(kept) = &coarse {
        builder = builder.detail(kept);
    }
    if let Some(configure) = &throng.configure {
        builder = configure(builder);
    }
    let crowd = builder.clone().build()?;
    let upload = studio.upload_for(&crowd)?;
    // The usual program plays nothing but the gaits, and other clips may travel far.
    let clips = cast.gaits.as_ref().ok().filter(|_| throng.program.is_none()).unwrap_or(archive);
    let height = 2.0 * outfits.bounds.half_extents.y;
    let walks = crowd.headings().is_ok();
    let running = Running {
        walks,
        bounds: bounds(outfits.bounds, clips, MARGIN * height),
        height,
        looks: outfits.into_looks(|mesh, material| studio.part(mesh, material, &upload)),
        coarse: coarse.is_some().into(),
        sockets: None,
        builder,
        event_names: crowd.event_names().iter().map(|name| name.as_str().into()).collect(),
        rows: default(),
        crowd,
    };
    Ok((running, upload))
}

/// Puts a new build in place of the old one. People keep their state if the crowd can carry it over.
fn replace(throng: &mut Throng, mut new: Running, cast: &Cast, commands: &mut Commands) {
    if let Some(mut old) = throng.running.take() {
        let rebound = old.crowd.rebind(new.builder.clone());
        for &person in old.rows.people.iter().flatten() {
            match rebound {
                Ok(()) => commands.entity(person).try_remove::<Dressed>(),
                Err(_) => commands.entity(person).try_remove::<InCrowd>(),
            };
        }
        match rebound {
            Ok(()) => (new.crowd, new.rows) = (old.crowd, old.rows),
            Err(cause) => warn!("{}: everyone starts afresh: {cause}", cast.name),
        }
    }
    (throng.running, throng.has_new_sockets) = (Some(new), !throng.sockets.is_empty());
}

fn usual_program(cast: &Cast) -> Result<Program> {
    let archive = cast.archive();
    let cause = match &cast.gaits {
        Ok(gaits) => return Ok(walking(gaits)?),
        Err(cause) => cause,
    };
    let whole = || archive.clips().filter(|clip| clip.additive().is_none());
    let clip = whole().find(|clip| clip.name().to_lowercase().contains("walk")).or(whole().next());
    let name = clip.as_ref().map_or("the rest pose", |clip| clip.name());
    info!("{}: it cannot be steered, and so plays {name}: {cause}", cast.name);
    let motion = clip.as_ref().map_or_else(Motion::rest, |clip| Motion::clip(clip).looping(true));
    playing(cast, &Graph::play(motion))
}

/// All bones but those of the fingers, if there are any.
fn without_fingers(skeleton: &Skeleton) -> Option<Mask> {
    let fingers = ["Thumb", "Index", "Middle", "Ring", "Little"];
    let is_finger = |role: &str| fingers.iter().any(|finger| role.contains(finger));
    let mut kept = Vec::new();
    for bone in 0..skeleton.bone_count() {
        let above = skeleton.parent(bone).map_or(1.0, |parent| kept[parent]);
        kept.push(if skeleton.role(bone).is_some_and(is_finger) { 0.0 } else { above });
    }
    Mask::from_weights(skeleton, &kept).ok().filter(|_| kept.contains(&0.0))
}

/// A box around a mesh at rest and around the bones in every clip, with a margin.
fn bounds(rest: Aabb, clips: &Archive, margin: f32) -> Aabb {
    let corners = clips.clips().flat_map(|clip| clip.bounds()).map(Vec3::from);
    let all =
        Aabb::enclosing(corners.chain([rest.min().into(), rest.max().into()])).unwrap_or(rest);
    Aabb { half_extents: all.half_extents + margin, ..all }
}
