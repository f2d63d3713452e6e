//! Retarget and mirror maps: their JSON forms, finding them automatically, and baking clips.
//!
//! A *form* is a map as its JSON file has it, with rules and chains. Building a form gives the
//! record that an archive stores. Automatic maps are forms too, so they can be written and edited.

mod align;
mod carrying;
mod clips;
mod form_json;
mod mirror;
mod mirror_auto;
mod mirror_form;
mod namesakes;
mod retarget;
mod retarget_auto;
mod retarget_form;
mod retarget_json;
mod review;
mod starter;

pub use clips::{LiveRetargeter, carry_again, mirror_clip, retarget_clip};
pub use mirror::{BoneFlags, Reflector};
pub use mirror_form::MirrorForm;
pub use retarget::Retargeter;
pub use retarget_form::RetargetForm;
pub use review::review;

use std::path::Path;
use throng_asset::{Asset, Report, Result};
use throng_formats::{MirrorMap, RetargetMap, Rig};

/// The map in a JSON file or, without one, the automatic map. Its name is left empty.
pub fn retarget_map(
    source: &Rig,
    target: &Rig,
    file: Option<&Path>,
    report: &dyn Report,
) -> Result<RetargetMap> {
    let form = match file {
        Some(path) => RetargetForm::read(path, &source.skeleton, &target.skeleton, report)?,
        None => RetargetForm::automatic(source, target, report)?,
    };
    form.build(&source.skeleton, &target.skeleton)
}

/// The map in a JSON file or, without one, the automatic map. Its name is left empty.
pub fn mirror_map(asset: &Asset, file: Option<&Path>, report: &dyn Report) -> Result<MirrorMap> {
    let form = match file {
        Some(path) => MirrorForm::read(path, &asset.rig.skeleton, report)?,
        None => MirrorForm::automatic(asset, report),
    };
    Ok(form.build(&asset.rig.skeleton))
}
