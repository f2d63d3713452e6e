//! What the scenarios derive from a plain import.

use throng::{Archive, ClipSet, Layer, Mask, Skeleton, Sliders};
use throng_asset::motion::{self, Reference, RootMode};
use throng_asset::{Asset, Clip, Error, Quiet, Result, archive_with_databases};
use throng_databases::{DatabaseRecipe, add_mirror_map};
use throng_formats::{Additive, ClipInfo, ClipKind, Cue};
use throng_rigging::maps;

pub(super) const IDLE: &str = "derived idle";

pub(super) fn open(asset: &Asset) -> Result<Archive> {
    Ok(Archive::from_bytes(&asset.to_bytes()?)?)
}

/// Every clip of an archive that is not additive.
pub(super) fn ordinary_clips(archive: &Archive) -> Result<ClipSet> {
    let clips = Vec::from_iter(archive.clips().filter(|clip| clip.additive().is_none()));
    if clips.is_empty() {
        return Err(Error::new("the archive has no clip to play", "import one into it"));
    }
    Ok(ClipSet::new(clips)?)
}

/// The clips as loops in place, with their travel in root tracks, and with stance flags.
pub(super) fn in_place(mut asset: Asset) -> Asset {
    asset.clips.retain(|clip| clip.info.additive.is_none());
    for clip in asset.clips.iter_mut().filter(|clip| clip.root.is_none()) {
        motion::extract_root(&asset.rig, clip, RootMode::Linear);
        clip.info.looping = true;
    }
    motion::annotate(&mut asset);
    asset
}

/// The clips as gaits with an event at each footfall, and an idle that moves as many bones.
pub(super) fn with_idle(mut asset: Asset) -> Asset {
    for clip in asset.clips.iter_mut().filter(|clip| clip.info.kind == ClipKind::Other) {
        clip.info.kind = ClipKind::Walk;
    }
    let mut asset = in_place(asset);
    for ClipInfo { events, markers, .. } in asset.clips.iter_mut().map(|clip| &mut clip.info) {
        let start = Cue { name: "step".to_owned(), time: 0.0 };
        *events = if markers.is_empty() { vec![start] } else { markers.clone() };
    }
    let idle = asset.clips.first().map(|gait| {
        let mut idle = Clip::new(IDLE, 4.0, gait.poses.clone());
        (idle.info.kind, idle.info.looping) = (ClipKind::Idle, true);
        Clip { stance: Some(vec![[1.0; 4]; idle.poses.len()]), ..idle }
    });
    asset.clips.extend(idle);
    asset
}

/// An archive whose clips are the entries of a motion database.
pub(super) fn with_database(mut asset: Asset) -> Result<Archive> {
    for clip in &mut asset.clips {
        motion::extract_root(&asset.rig, clip, RootMode::Smooth);
    }
    add_mirror_map(&mut asset.rig, asset.clips.iter().flat_map(Clip::names));
    let recipe = DatabaseRecipe::new("derived", &asset.clips);
    let database = throng_databases::build(&asset.rig, &recipe, &Quiet)?;
    let bytes = archive_with_databases(&asset.rig, &asset.encode_clips(), &[database])?;
    Ok(Archive::from_bytes(&bytes)?)
}

/// Each clip as its difference from its own first frame.
pub(super) fn additives(mut asset: Asset) -> Result<ClipSet> {
    asset.clips.retain(|clip| clip.info.additive.is_none());
    for clip in &mut asset.clips {
        let first = clip.poses[0].clone();
        motion::make_additive(&asset.rig, clip, Additive::Local, Reference::Pose(&first));
    }
    Ok(ClipSet::new(open(&asset)?.clips())?)
}

pub(super) fn with_mirror_map(mut asset: Asset) -> Result<Asset> {
    asset.rig.mirrors = vec![maps::mirror_map(&asset, None, &Quiet)?];
    Ok(asset)
}

/// Overlays for the whole upper body. Each is the middle frame of a clip, and their base is the
/// first frame of the first clip. The hands are mixed in local space, and the rest in root space.
pub(super) struct Overlays {
    clips: ClipSet,
    chains: [(&'static str, Mask); 3],
}

impl Overlays {
    pub fn new(mut asset: Asset) -> Result<Self> {
        asset.clips.retain(|clip| clip.info.additive.is_none());
        let held = |clip: &Clip, name: &str, share| {
            Clip::new(name, 0.0, vec![clip.sample(share * f64::from(clip.info.duration))])
        };
        let base = asset.clips.first().map(|clip| held(clip, "base of the overlays", 0.0));
        asset.clips = base
            .into_iter()
            .chain(asset.clips.iter().map(|clip| held(clip, &clip.info.name, 0.5)))
            .collect();
        let clips = ordinary_clips(&open(&asset)?)?;
        Ok(Self { chains: upper_body_chains(clips.skeleton())?, clips })
    }

    /// A setting with the given overlay, and base and additive sliders.
    pub fn setting(&self, overlay: usize, base: f32, additive: f32) -> Layer {
        let layer = Layer::new(&self.clips.clips()[1 + overlay]).base(&self.clips.clips()[0]);
        self.chains.iter().fold(layer, |layer, (name, bones)| {
            let local = f32::from(*name == "hands");
            layer.chain(name, bones, Sliders { base, additive, local, global: 1.0 })
        })
    }

    /// A setting for each overlay.
    pub fn settings(&self) -> Vec<Layer> {
        (0..self.count()).map(|overlay| self.setting(overlay, 1.0, 0.0)).collect()
    }

    pub fn count(&self) -> usize {
        self.clips.clips().len() - 1
    }
}

fn upper_body_chains(skeleton: &Skeleton) -> throng::Result<[(&'static str, Mask); 3]> {
    let hands = Mask::subtree(skeleton, "leftHand", 0)?.with("rightHand", 0)?;
    let arms = Mask::subtree(skeleton, "leftUpperArm", 0)?
        .with("rightUpperArm", 0)?
        .without("leftHand", 0)?
        .without("rightHand", 0)?;
    let trunk =
        Mask::upper_body(skeleton, 0)?.without("leftUpperArm", 0)?.without("rightUpperArm", 0)?;
    Ok([("trunk", trunk), ("arms", arms), ("hands", hands)])
}
