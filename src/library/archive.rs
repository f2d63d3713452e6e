//! Opens archives and finds things in them by name.

use super::file::ArchiveFile;
use super::{
    Body, Chain, Clip, Layer, Mask, MirrorMap, Profile, RetargetMap, Skeleton, Sliders, Socket,
};
use crate::error::find;
use crate::{Error, Result};
use std::path::Path;
use std::{fmt, io};
use throng_formats::{Rig, Storage};

/// A `.throng` file: one skeleton with its skins and clips.
///
/// Clones are cheap, and everything taken from an archive keeps it open.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("people.throng");
/// # throng_bake::humanoid().write(&path)?;
/// let archive = throng::Archive::read(path)?;
/// for clip in archive.clips() {
///     println!("{} lasts {} s", clip.name(), clip.duration());
/// }
/// // A bone is found by its name, or by its humanoid role.
/// let hand = archive.skeleton().bone("leftHand")?;
/// assert_eq!(archive.skeleton().role(hand), Some("leftHand"));
/// // A name that is not there gives an error with the nearest that is.
/// assert!(archive.clip("wakl").unwrap_err().to_string().contains("walk"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Archive(ArchiveFile);

impl Archive {
    /// Reads a file into memory.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, or its header or metadata is damaged.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), Storage::read(path.as_ref()))
    }

    /// Maps a file and uses it in place, so that the cost of opening does not grow with the frames.
    ///
    /// # Safety
    ///
    /// Nothing may change or shorten the file while anything from this archive lives. Replacing it
    /// by renaming another over it, as the `throng` program does, is safe. Windows may refuse
    /// that rename until the archive is dropped; to reload there, use [`Archive::read`].
    ///
    /// # Errors
    ///
    /// As [`Archive::read`].
    #[allow(unsafe_code)]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller makes the same promise about the file.
        Self::open(path.as_ref(), unsafe { Storage::map(path.as_ref()) })
    }

    /// Copies an archive from memory.
    ///
    /// # Errors
    ///
    /// Fails if the header or the metadata is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::open(Path::new("archive in memory"), Storage::copy(bytes))
    }

    fn open(path: &Path, storage: io::Result<Storage>) -> Result<Self> {
        ArchiveFile::open(path, storage).map(Self)
    }

    /// Checks every byte. Opening leaves the keys unread: damaged ones are safe, but give wrong poses.
    ///
    /// # Errors
    ///
    /// Fails if any byte differs from what was written.
    pub fn verify(&self) -> Result<()> {
        self.0.contents().verify().map_err(|fault| self.0.fault(fault))
    }

    /// The skeleton.
    pub fn skeleton(&self) -> Skeleton {
        Skeleton(self.0.clone())
    }

    /// The clips, in order.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = Clip> + '_ {
        (0..self.0.contents().clips().len()).map(|index| Clip { archive: self.0.clone(), index })
    }

    /// The clip of a name. This and the lookups below fail with [`crate::Error::UnknownName`].
    pub fn clip(&self, name: &str) -> Result<Clip> {
        let names = self.0.contents().clips().iter().map(|clip| clip.info.name.as_str());
        Ok(Clip { archive: self.0.clone(), index: find("clip", name, names)? })
    }

    /// The stored bodies, in order. The skeleton's own build is not among them.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body> + '_ {
        self.rig().bodies.iter().map(|body| Body::from_record(self.skeleton(), body.clone()))
    }

    /// The stored body of a name.
    pub fn body(&self, name: &str) -> Result<Body> {
        let body = named("body", name, &self.rig().bodies, |body| &body.name)?.1;
        Ok(Body::from_record(self.skeleton(), body.clone()))
    }

    /// The stored mask of a name.
    pub fn mask(&self, name: &str) -> Result<Mask> {
        let mask = named("mask", name, &self.rig().masks, |mask| &mask.name)?.1;
        Mask::from_weights(&self.skeleton(), &mask.weights)
    }

    /// The stored blend profile of a name.
    pub fn profile(&self, name: &str) -> Result<Profile> {
        let profile = named("profile", name, &self.rig().profiles, |profile| &profile.name)?.1;
        Ok(Profile {
            skeleton: self.skeleton(),
            mode: profile.mode,
            factors: profile.factors.clone(),
        })
    }

    /// The stored socket of a name.
    pub fn socket(&self, name: &str) -> Result<Socket> {
        let socket = named("socket", name, &self.rig().sockets, |socket| &socket.name)?.1;
        Ok(Socket { skeleton: self.skeleton(), record: socket.clone() })
    }

    /// Every stored setting of a root-space layer, in order.
    pub fn layers(&self) -> Result<Vec<Layer>> {
        self.rig().layers.iter().map(|stored| self.load_layer(stored)).collect()
    }

    /// The stored setting of a name.
    pub fn layer(&self, name: &str) -> Result<Layer> {
        self.load_layer(named("layer", name, &self.rig().layers, |layer| &layer.name)?.1)
    }

    fn load_layer(&self, stored: &throng_formats::Layer) -> Result<Layer> {
        let mut layer = Layer::new(&self.clip(&stored.overlay)?);
        if let Some(base) = &stored.base {
            layer = layer.base(&self.clip(base)?);
        }
        for chain in &stored.chains {
            let bones = chain.bones.iter().map(|&bone| bone as usize).collect();
            let members = Chain { name: chain.name.clone(), skeleton: self.skeleton(), bones };
            let [base, additive, local, global] = chain.sliders;
            layer.chains.push((members, Sliders { base, additive, local, global }));
        }
        Ok(layer)
    }

    /// The stored maps from other skeletons onto this one.
    pub fn retarget_maps(&self) -> impl ExactSizeIterator<Item = RetargetMap> + '_ {
        (0..self.rig().retargets.len()).map(|index| RetargetMap { archive: self.0.clone(), index })
    }

    /// The stored retarget map of a name.
    pub fn retarget_map(&self, name: &str) -> Result<RetargetMap> {
        let index = named("retarget map", name, &self.rig().retargets, |map| &map.name)?.0;
        Ok(RetargetMap { archive: self.0.clone(), index })
    }

    /// The stored mirror maps.
    pub fn mirror_maps(&self) -> impl ExactSizeIterator<Item = MirrorMap> + '_ {
        (0..self.rig().mirrors.len()).map(|index| MirrorMap { archive: self.0.clone(), index })
    }

    /// The stored mirror map of a name.
    pub fn mirror_map(&self, name: &str) -> Result<MirrorMap> {
        let index = named("mirror map", name, &self.rig().mirrors, |map| &map.name)?.0;
        Ok(MirrorMap { archive: self.0.clone(), index })
    }

    /// The clip of a name that plays through a map, if there is one. It is then of the first of
    /// `others`, or else this archive, that has the map's source skeleton and such a clip.
    pub(crate) fn clip_through(
        &self,
        name: &str,
        map: Option<&RetargetMap>,
        others: &[Self],
    ) -> Result<Clip> {
        let Some(map) = map else { return self.clip(name) };
        let archives = others.iter().chain([self]);
        let found =
            archives.filter(|other| map.takes(&other.skeleton())).map(|other| other.clip(name));
        found.reduce(Result::or).unwrap_or_else(|| {
            Err(Error::invalid(format!(
                "clip {name:?} plays through map {:?}; pass an archive of that map's source \
                 skeleton among the others",
                map.name()
            )))
        })
    }

    pub(super) fn file(&self) -> &ArchiveFile {
        &self.0
    }

    pub(crate) fn rig(&self) -> &Rig {
        self.0.rig()
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

pub(crate) fn named<'a, T>(
    kind: &'static str,
    name: &str,
    items: &'a [T],
    name_of: fn(&T) -> &String,
) -> Result<(usize, &'a T)> {
    let index = find(kind, name, items.iter().map(|item| name_of(item).as_str()))?;
    Ok((index, &items[index]))
}
