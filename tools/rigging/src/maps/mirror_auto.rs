//! Finds a rig's mirror map.

use super::mirror_form::MirrorForm;
use crate::roles::label::other_side;
use crate::roles::limbs::Limbs;
use crate::roles::sides::Sides;
use crate::roles::{bound, symmetry};
use std::collections::BTreeSet;
use throng_asset::math::{Posture, Quat, Vec3, across, degrees, twist};
use throng_asset::{Asset, Clip, Report};
use throng_formats::Rig;

/// The most degrees by which the rest pose may face away from the standing one and still be used.
const SAME_FACING: f64 = 5.0;
/// The degrees from a model axis beyond which a humanoid stands askew. Its facing is known well.
const HUMANOID_ASKEW: f64 = 0.1;
/// The same for another rig, whose plane is only estimated from its pairs of bones.
const OTHER_ASKEW: f64 = 2.0;

impl MirrorForm {
    /// Pairs the two sides of any rig, and the names in its clips that say a side.
    pub fn automatic(asset: &Asset, report: &dyn Report) -> Self {
        Self::for_names(&asset.rig, asset.clips.iter().flat_map(Clip::names), report)
    }

    /// Like [`Self::automatic`], given only the names of the clips' events, markers and float
    /// tracks.
    pub fn for_names<'a>(
        rig: &Rig,
        names: impl Iterator<Item = &'a String>,
        report: &dyn Report,
    ) -> Self {
        let rest = Posture::rest(&rig.skeleton);
        let standing = rig.humanoid.standing.as_ref();
        let mut posture = standing
            .map_or(rest.clone(), |standing| Posture::stored(&rig.skeleton, &standing.pose));
        let Sides { partners, mut normal } = Sides::find(rig, &posture);
        if let Some((standing, limbs)) = standing.zip(Limbs::of(&rig.humanoid)) {
            normal = Quat::yaw(standing.facing.into()) * Vec3::unit_x();
            // Skins are bound to the rest pose, so it is the better reference wherever it will do.
            if degrees(limbs.leftward(&rest), normal) < SAME_FACING
                && !symmetry::is_lopsided(&rest, &partners, normal)
            {
                posture = rest;
            }
        }
        let axis = nearest_axis(normal);
        let mut square = Vec3::zero();
        square[axis] = normal[axis].signum();
        // A map's plane lies across a model axis, so a rig that stands askew is turned to it.
        if axis != 1
            && degrees(across(normal, Vec3::unit_y()), square)
                > if standing.is_some() { HUMANOID_ASKEW } else { OTHER_ASKEW }
        {
            posture = posture.turned(twist(Vec3::unit_y(), normal, square));
        }
        let lopsided = |posture: &Posture| symmetry::is_lopsided(posture, &partners, square);
        if lopsided(&posture) {
            report.note("the two sides rest in different poses; the map's reference evens them");
            let bound = bound::as_bound(rig, &posture).filter(|bound| !lopsided(bound));
            posture = bound.unwrap_or_else(|| symmetry::balanced(&posture, &partners, axis));
        }
        let pairs: Vec<_> = Sides { partners, normal }.pairs().map(<[usize; 2]>::from).collect();
        if pairs.is_empty() {
            report.warn("no left and right bones were found, so each bone mirrors onto itself; give pairs in a map");
        }
        Self {
            axis,
            reference: posture.to_stored(),
            pairs,
            name_pairs: name_pairs(names),
            ..Self::default()
        }
    }
}

/// The model axis that is nearest to a normal. X wins a tie, whatever the rounding.
fn nearest_axis(normal: Vec3) -> usize {
    [2, 1].into_iter().fold(0, |best, axis| {
        if normal[axis].abs() > normal[best].abs() + 1e-6 { axis } else { best }
    })
}

fn name_pairs<'a>(names: impl Iterator<Item = &'a String>) -> Vec<[String; 2]> {
    let mut taken = BTreeSet::new();
    let pair = |name: &String| {
        let other =
            other_side(name).filter(|other| !taken.contains(other) && !taken.contains(name))?;
        taken.extend([name.clone(), other.clone()]);
        Some([name.clone(), other])
    };
    names.collect::<BTreeSet<_>>().into_iter().filter_map(pair).collect()
}
