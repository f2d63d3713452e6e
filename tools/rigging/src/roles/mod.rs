//! Finds which bone plays which part in a human figure, and how the figure stands.
//!
//! The four limbs are found first, by their names or else by their shape. They fix the trunk, and
//! the trunk and limbs fix everything else.
//!
//! Lengths are shares of the rig's own limbs, since its unit may be wrong. Candidates are ranked by
//! *points*, which add up like log-likelihoods: a name that fits its place exactly is worth four.
//! The weights are judgements rather than measurements, and their comments say what each must
//! outweigh. Figures for "the corpus" are those of the rest poses of the humanoids that tests read.

mod anatomy;
pub(crate) mod bound;
pub(crate) mod carriers;
mod evidence;
mod extremities;
mod fingers;
mod given;
mod hands;
pub(crate) mod label;
pub(crate) mod limbs;
mod merit;
mod named;
mod neutral;
pub(crate) mod sampling;
mod search;
mod shapes;
pub(crate) mod sides;
mod stances;
mod standing;
pub(crate) mod symmetry;
mod trunk;
pub mod twists;
mod unrolling;
mod vrm;

pub use given::Given;
pub(crate) use hands::with_hands;
pub use limbs::upright_leftward;
pub use standing::{MOVE_TO_THE_FLOOR, stand_at_zero};
pub use vrm::all;
pub(crate) use vrm::{FINGERS, finger_roles};

use evidence::Evidence;
use search::find_limbs;
use throng_asset::math::Posture;
use throng_asset::{Asset, Error, Report, Result};
use throng_formats::{Humanoid, Rig};
use vrm::{missing, overlay};

/// The most clips whose first frames are tried when the rest pose shows no limbs. One clip may
/// start lying down too, but each try is a whole search, which a rig that is no humanoid pays in
/// full.
const MOST_CLIPS_TRIED: usize = 3;

/// Fills `asset.rig.humanoid`, or leaves it empty if the rig is no human figure.
///
/// Roles that are there already, from the file's own map, are kept.
pub fn identify(asset: &mut Asset, report: &dyn Report) {
    let own = std::mem::take(&mut asset.rig.humanoid);
    hands::lending(asset, &own.clone(), |asset| {
        let humanoid = if missing(&own).is_empty() { own } else { find(asset, &own, report) };
        settle(asset, humanoid, report);
    });
}

/// Gives a rig the roles that a user chose, and finds the rest.
pub fn assign(asset: &mut Asset, given: &Given, report: &dyn Report) -> Result<()> {
    hands::lending(asset, &given.humanoid(), |asset| {
        let mut humanoid = find(asset, &given.humanoid(), report);
        if !missing(&humanoid).is_empty() {
            let named = named::roles(&Evidence::new(&asset.rig, &[], &humanoid));
            humanoid = overlay(named, &asset.rig.humanoid);
        }
        let humanoid = given.over(humanoid);
        given.check(&asset.rig.skeleton, &humanoid)?;
        settle(asset, humanoid, report);
        Ok(())
    })
}

/// Fails unless the rig is a humanoid, naming the missing roles and how to give them.
///
/// `how` is the way to pass a roles file where the error will be read, such as `--roles FILE.json`.
pub fn require(rig: &Rig, how: &str) -> Result<()> {
    let lent = with_hands(rig);
    if missing(&lent.as_ref().unwrap_or(rig).humanoid).is_empty() && rig.humanoid.standing.is_some()
    {
        return Ok(());
    }
    let evidence = Evidence::new(rig, &[], &rig.humanoid);
    let (lacking, why) = match missing(&named::roles(&evidence)) {
        lacking if lacking.is_empty() => (missing(&Humanoid::default()), " (it is not upright)"),
        lacking => (lacking, ""),
    };
    Err(Error::new(
        format!(
            "the rig is no humanoid{why}: no bones were found for the roles {}",
            lacking.join(", ")
        ),
        format!(
            "name their bones in a file such as {{\"{}\": \"BONE\"}} and give it by {how}",
            lacking[0]
        ),
    ))
}

/// The roles that can be found, with `known` ones taking precedence.
fn find(asset: &Asset, known: &Humanoid, report: &dyn Report) -> Humanoid {
    let mut evidence = Evidence::new(&asset.rig, &asset.clips, known);
    let firsts =
        asset.clips.iter().filter(|clip| clip.info.additive.is_none()).take(MOST_CLIPS_TRIED);
    let rest = Posture::rest(&asset.rig.skeleton);
    let bound = bound::as_bound(&asset.rig, &rest);
    // A rest pose may be a jump, lie down or be no pose at all, so skins and clips get a say too.
    let own = bound.iter().chain([&rest]).map(Posture::locals);
    for pose in own.chain(firsts.map(|clip| &clip.poses[0][..])) {
        evidence.pose(pose);
        let Some(limbs) = find_limbs(&evidence, known, report) else { continue };
        let Some(mut found) = trunk::roles(&evidence, &limbs) else { continue };
        extremities::add_roles(&evidence, &limbs, &mut found);
        return overlay(found, known);
    }
    known.clone()
}

fn settle(asset: &mut Asset, mut humanoid: Humanoid, report: &dyn Report) {
    let order = all();
    humanoid.roles.sort_by_key(|(role, _)| order.iter().position(|known| known == role));
    humanoid.standing = None;
    asset.rig.humanoid = humanoid;
    asset.rig.humanoid.standing = standing::find(asset, report);
}
