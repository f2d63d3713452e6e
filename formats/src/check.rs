//! The rules that metadata must meet, so that code which uses it can index without failing.

use crate::container::ALIGNMENT;
use crate::database::Database;
use crate::{ClipEntry, Local, MAX_BONES, MAX_CLIPS, MAX_FRAMES, Rig, Skin};

type Checked = Result<(), String>;

/// Says which record, if any, is inconsistent.
pub(crate) fn check(rig: &Rig, clips: &[ClipEntry], bulk_bytes: u64) -> Checked {
    let bones = rig.skeleton.bones.len();
    if !(1..=MAX_BONES).contains(&bones) || clips.len() > MAX_CLIPS {
        return Err(format!(
            "it has {bones} bones and {} clips; the limits are 1 to {MAX_BONES} and {MAX_CLIPS}",
            clips.len()
        ));
    }
    for (index, bone) in rig.skeleton.bones.iter().enumerate() {
        let ordered = bone.parent.is_none_or(|parent| (parent as usize) < index);
        require(ordered && finite(&[bone.rest]), "bone", &bone.name)?;
    }
    check_parts(rig, bones)?;
    check_maps(rig, bones)?;
    rig.graphs.iter().try_for_each(|graph| require(graph.is_sound(), "graph", &graph.name))?;
    clips.iter().try_for_each(|clip| require(clip_fits(clip, bulk_bytes), "clip", &clip.info.name))
}

/// The same for the databases of a rig.
pub(crate) fn check_databases(rig: &Rig, databases: &[Database], index_bytes: u64) -> Checked {
    databases.iter().try_for_each(|own| {
        let stands = own.stand.len() == rig.skeleton.bones.len() && finite(&own.stand);
        let is_placed = lies_within(own.offset, own.bytes, index_bytes);
        require(own.is_sound() && stands && is_placed, "database", &own.name)
    })
}

/// Whether some whole words start on a cache line, and end inside their section.
fn lies_within(offset: u64, bytes: u64, section_bytes: u64) -> bool {
    offset.is_multiple_of(ALIGNMENT as u64)
        && bytes.is_multiple_of(4)
        && offset.checked_add(bytes).is_some_and(|end| end <= section_bytes)
}

fn require(holds: bool, kind: &str, name: &str) -> Checked {
    if holds { Ok(()) } else { Err(format!("{kind} {name:?} has an index or value out of range")) }
}

fn finite(pose: &[Local]) -> bool {
    pose.iter().flat_map(Local::numbers).all(f32::is_finite)
}

fn check_parts(rig: &Rig, bones: usize) -> Checked {
    let known = |bone: u32| (bone as usize) < bones;
    let whole = |pose: &[Local]| pose.len() == bones && finite(pose);
    let skins = rig.skins.iter().chain(rig.bodies.iter().flat_map(|body| &body.skins));
    for Skin { name, joints, inverse_binds } in skins {
        let fits = joints.len() == inverse_binds.len() && joints.iter().all(|&joint| known(joint));
        require(fits, "skin", name)?;
    }
    rig.humanoid.roles.iter().try_for_each(|(role, bone)| require(known(*bone), "role", role))?;
    let standing = rig.humanoid.standing.as_ref();
    require(standing.is_none_or(|standing| whole(&standing.pose)), "reference", "standing")?;
    rig.bodies.iter().try_for_each(|body| require(whole(&body.rest), "body", &body.name))?;
    for mask in &rig.masks {
        require(mask.weights.len() == bones, "mask", &mask.name)?;
    }
    for profile in &rig.profiles {
        require(profile.factors.iter().all(|&(bone, _)| known(bone)), "profile", &profile.name)?;
    }
    rig.sockets
        .iter()
        .try_for_each(|socket| require(known(socket.bone), "socket", &socket.name))?;
    rig.layers.iter().try_for_each(|layer| {
        let mut members = layer.chains.iter().flat_map(|chain| &chain.bones);
        require(members.all(|&bone| known(bone)), "layer", &layer.name)
    })
}

fn check_maps(rig: &Rig, bones: usize) -> Checked {
    for map in &rig.retargets {
        let (sources, targets) = (map.source_reference.len(), map.target_reference.len());
        let pair =
            |source: u32, target: u32| (source as usize) < sources && (target as usize) < targets;
        let follows = map.follows.iter().all(|follow| {
            pair(follow.source, follow.target)
                && follow.towards.is_none_or(|(next, _)| pair(next, follow.target))
        });
        let pelvis = map.pelvis.is_none_or(|pelvis| pair(pelvis.source, pelvis.target));
        let references = finite(&map.source_reference) && finite(&map.target_reference);
        let twisting = map.helpers.twists.iter().flat_map(|own| [own.bone, own.limb, own.towards]);
        let carrying = map.helpers.carried.iter().flat_map(|own| [own.bone, own.carrier]);
        let helpers = twisting.chain(carrying).all(|bone| (bone as usize) < targets);
        require(follows && pelvis && helpers && references, "retarget map", &map.name)?;
    }
    rig.mirrors.iter().try_for_each(|map| {
        let sized = map.axis < 3 && map.reference.len() == bones && map.partners.len() == bones;
        let partners = map.partners.iter().all(|&partner| (partner as usize) < bones);
        require(sized && partners && finite(&map.reference), "mirror map", &map.name)
    })
}

fn clip_fits(clip: &ClipEntry, bulk_bytes: u64) -> bool {
    let info = &clip.info;
    let in_order = |cues: &[crate::Cue]| {
        cues.iter().all(|cue| (0.0..=info.duration).contains(&cue.time))
            && cues.is_sorted_by_key(|cue| cue.time)
    };
    (1..=MAX_FRAMES).contains(&(clip.frames as usize))
        && (0.0..=f32::MAX).contains(&info.duration)
        && in_order(&info.events)
        && in_order(&info.markers)
        && lies_within(clip.offset, clip.bytes, bulk_bytes)
}
