//! Every JSON form that people type. The first byte chooses the form.

use crate::rigs;
use std::path::Path;
use std::sync::LazyLock;
use throng_asset::{Asset, Quiet, Result};
use throng_pack as pack;
use throng_rigging::maps::{MirrorForm, RetargetForm, mirror_clip, retarget_clip};
use throng_rigging::roles;

/// The first bytes, which count only by their last two bits.
pub const RETARGET: u8 = b'0';
pub const MIRROR: u8 = b'1';
pub const ROLES: u8 = b'2';
pub const PACK: u8 = b'3';

static PERSON: LazyLock<Asset> = LazyLock::new(rigs::person);
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().expect("no temporary folder");
    std::fs::write(folder.path().join("swing.bvh"), rigs::STICK_BVH).expect("cannot write");
    folder
});

pub fn run(bytes: &[u8]) {
    let Some((form, text)) = bytes.split_first() else { return };
    let path = FOLDER.path().join("form.json");
    std::fs::write(&path, text).expect("cannot write the input");
    let _ = match b'0' + form % 4 {
        RETARGET => retarget(&path),
        MIRROR => mirror(&path),
        ROLES => assign_roles(&path),
        // A pack names files, and must not send the fuzzer beyond its own folder.
        _ if text.iter().any(|byte| b"/\\".contains(byte)) || text.contains(&0) => Ok(()),
        _ if text.windows(2).any(|pair| pair == b"..") => Ok(()),
        _ => build(&path).map(drop),
    };
}

fn retarget(path: &Path) -> Result<()> {
    let (rig, skeleton) = (&PERSON.rig, &PERSON.rig.skeleton);
    let form = RetargetForm::read(path, skeleton, skeleton, &Quiet)?;
    form.to_json(skeleton, skeleton);
    retarget_clip(&form.build(skeleton, skeleton)?, rig, rig, &PERSON.clips[0]).map(drop)
}

fn mirror(path: &Path) -> Result<()> {
    let skeleton = &PERSON.rig.skeleton;
    let form = MirrorForm::read(path, skeleton, &Quiet)?;
    form.to_json(skeleton);
    mirror_clip(&form.build(skeleton), &PERSON.rig, &PERSON.clips[0]).map(drop)
}

fn assign_roles(path: &Path) -> Result<()> {
    let given = roles::Given::read(path, &PERSON.rig.skeleton, &Quiet)?;
    roles::assign(&mut PERSON.clone(), &given, &Quiet)
}

/// Builds a pack. The output is never written, so each build starts from nothing.
pub fn build(path: &Path) -> Result<pack::Built> {
    pack::build(path, None, &pack::BuildOptions::default(), &Quiet)
}
