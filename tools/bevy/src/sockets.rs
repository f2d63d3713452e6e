//! Children that follow a bone. A crowd writes only the sockets that have been asked for.

use crate::cast::Cast;
use crate::group::Throng;
use crate::looks::affine;
use crate::person::{InCrowd, OnSocket};
use bevy::prelude::*;
use throng::{Archive, Layout, Socket};

/// Notes the names that children ask for.
pub fn note_names(
    mut throngs: Query<&mut Throng>,
    attached: Query<(Ref<OnSocket>, Ref<ChildOf>)>,
    people: Query<Ref<InCrowd>>,
) {
    for (socket, parent) in &attached {
        if let Ok(member) = people.get(parent.parent())
            && (socket.is_changed() || parent.is_changed() || member.is_changed())
            && let Ok(mut throng) = throngs.get_mut(member.throng)
            && !throng.sockets.iter().any(|name| *name == socket.0)
        {
            throng.sockets.push(socket.0.to_string());
            throng.has_new_sockets = true;
        }
    }
}

/// Gives a crowd an output with all of its sockets. Its people, meshes and materials stay as they are.
pub fn add_outputs(mut throngs: Query<&mut Throng>, casts: Res<Assets<Cast>>) {
    for throng in &mut throngs {
        let Throng {
            cast,
            running: Some(running),
            sockets,
            has_new_sockets: is_due @ true,
            faults,
            ..
        } = throng.into_inner()
        else {
            continue;
        };
        let Some(cast) = casts.get(&*cast) else { continue };
        *is_due = false;
        let found = Vec::from_iter(
            sockets.iter().filter_map(|name| faults.check(find(cast.archive(), name))),
        );
        if found.is_empty() {
            continue;
        }
        let rebound = running.crowd.rebind(running.builder.clone().output(Layout::sockets(&found)));
        if let Some(matrices) = faults.check(rebound.and_then(|()| running.crowd.new_buffer(1))) {
            running.sockets =
                Some((found.iter().map(|socket| socket.name().to_owned()).collect(), matrices));
            running.rows.is_new.fill(true);
        }
    }
}

fn find(archive: &Archive, name: &str) -> throng::Result<Socket> {
    let at_bone = |_| Socket::new(name, &archive.skeleton(), name, throng::Transform::IDENTITY);
    archive.socket(name).or_else(at_bone)
}

pub fn move_children(
    throngs: Query<&Throng>,
    people: Query<&InCrowd>,
    mut attached: Query<(&OnSocket, &ChildOf, &mut Transform)>,
) {
    let matrix = |socket: &OnSocket, parent: Entity| {
        let member = people.get(parent).ok()?;
        let (names, matrices) =
            throngs.get(member.throng).ok()?.running.as_ref()?.sockets.as_ref()?;
        let index = names.iter().position(|name| *name == socket.0)?;
        Some(affine(&matrices.row(member.row).as_chunks().0[index]))
    };
    for (socket, parent, mut place) in &mut attached {
        let matrix = matrix(socket, parent.parent());
        if let Some((_, rotation, translation)) =
            matrix.map(|matrix| matrix.to_scale_rotation_translation())
        {
            // The scale stays the prop's own, since a bone's is often that of its file's unit.
            place.set_if_neq(Transform { translation, rotation, scale: place.scale });
        }
    }
}
