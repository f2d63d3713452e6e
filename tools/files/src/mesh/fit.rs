//! Fits a mesh to a skeleton by the names of its bones, and chooses which mesh goes where.

use super::reader::MeshFile;
use super::rebind::Rebinder;
use crate::import::bind::Links;
use crate::import::names::listed;
use std::collections::BTreeSet;
use throng_asset::mesh::FittedMesh;
use throng_asset::report::About;
use throng_asset::{Error, Quiet, Report, Result};
use throng_formats::{Local, Rig, Skeleton};

/// Bones whose lengths differ by less than this share are of one build. Files of one character
/// that were saved in different poses differ by about half as much.
const SAME_BUILD: f64 = 0.02;
const REMEDY: &str = "import the character, and `throng retarget` the clips onto it first";

/// A mesh on a skeleton.
pub struct Fit {
    /// The mesh, with its skins on the skeleton's bones.
    pub mesh: FittedMesh,
    /// The mesh's own rest pose on those bones, if it is of another build.
    pub own_rest: Option<Vec<Local>>,
    /// The factor that takes it back to its own size, where it was scaled to fit.
    pub size: f64,
}

impl MeshFile {
    /// Puts the mesh on the bones of the same names.
    ///
    /// # Errors
    ///
    /// Fails, and names the bones, if the skeleton lacks any that moves the mesh, or has other axes.
    pub fn fit(&self, skeleton: &Skeleton, report: &dyn Report) -> Result<Fit> {
        let (source, scene) = (&self.source, &self.source.scene);
        let mut links = Links::new(scene, &source.bone_nodes, skeleton);
        let nodes = self.skins.iter().flat_map(|skin| &skin.joints).map(|&(node, _)| node);
        let missing = BTreeSet::from_iter(nodes.filter(|&node| links.place(node).is_none()));
        if !missing.is_empty() {
            let names = listed(missing.iter().map(|&node| &scene.nodes[node].name));
            let problem =
                format!("its mesh needs bones that the archive's skeleton lacks: {names}");
            return Err(Error::new(problem, REMEDY).in_file(source.path()));
        }
        if links.twists_skins() {
            return Err(self.twisted_by(skeleton, &links.with_other_axes()));
        }
        source.fit_to_skeleton(&mut links, &About(source.path(), report));
        let skins = scene.skins_on(&self.skins, skeleton, links.unit, |node| links.place(node));
        let mut skins = skins.map_err(|error| error.in_file(source.path()))?;
        // The vertices are shared among all fits, so a corrected unit goes into the matrices.
        let correction = (links.unit / scene.unit) as f32;
        for row in skins.iter_mut().flat_map(|skin| skin.inverse_binds.as_flattened_mut()) {
            row[..3].iter_mut().for_each(|number| *number *= correction);
        }
        let own_rest = (links.proportions().misfit(1.0) > SAME_BUILD)
            .then(|| links.rest_pose().into_iter().map(Into::into).collect());
        Ok(Fit { mesh: FittedMesh { mesh: self.mesh.clone(), skins }, own_rest, size: 1.0 })
    }

    /// As [`Self::fit`], which for humanoids also refuses bones that are rolled about their length.
    pub fn fit_to_rig(&self, rig: &Rig, report: &dyn Report) -> Result<Fit> {
        let fit = self.fit(&rig.skeleton, report)?;
        let rolled = Rebinder::new(self, rig).map(|rebinder| rebinder.with_other_axes());
        match rolled.filter(|bones| !bones.is_empty()) {
            Some(bones) => Err(self.twisted_by(&rig.skeleton, &bones)),
            None => Ok(fit),
        }
    }

    /// Puts the mesh on a rig by the names of its bones where that suits it, and else by their roles,
    /// which serves for any two humanoids.
    pub fn fit_or_rebind(&self, rig: &Rig, report: &dyn Report) -> Result<Fit> {
        let Some(rebinder) = Rebinder::new(self, rig) else {
            return self.fit(&rig.skeleton, report);
        };
        // The names are tried quietly, since remarks on a fit that is not taken would mislead.
        if rebinder.with_other_axes().is_empty() && self.fit(&rig.skeleton, &Quiet).is_ok() {
            return self.fit(&rig.skeleton, report);
        }
        report.note(&format!(
            "{}: its skeleton is not the crowd's, so its mesh is put on by the roles of its bones",
            self.source.path().display()
        ));
        let rebound = rebinder.rebind(self.fit(&rebinder.own.skeleton, report)?.mesh);
        let (mesh, rest) = rebound.map_err(|error| error.in_file(self.source.path()))?;
        Ok(Fit { mesh, own_rest: Some(rest), size: 1.0 / rebinder.scale() })
    }

    fn twisted_by(&self, skeleton: &Skeleton, bones: &[usize]) -> Error {
        let names = listed(bones.iter().map(|&bone| &skeleton.bones[bone].name));
        let problem = format!(
            "these bones have other axes in the archive, which would twist its mesh: {names}"
        );
        Error::new(problem, REMEDY).in_file(self.source.path())
    }
}

/// A mesh for each skeleton that one of `files` is meant for.
///
/// As many files as skeletons go in order. Of fewer, each goes to a skeleton that it fits: rather
/// one of its own build, and rather the one at its place if both lists are counted from the end.
/// A skeleton that is left over shares a mesh of its build.
pub fn one_for_each(
    files: &[MeshFile],
    rigs: &[&Rig],
    report: &dyn Report,
) -> Result<Vec<Option<FittedMesh>>> {
    let Some(spare) = rigs.len().checked_sub(files.len()) else {
        let problem =
            format!("there are more meshes than archives, {} for {}", files.len(), rigs.len());
        return Err(Error::new(problem, "give --mesh at most once for each archive"));
    };
    // Whether a mesh is of another build than a skeleton, if it fits at all.
    let stretches = |file: &MeshFile, at: usize| {
        Some(file.fit_to_rig(rigs[at], &Quiet).ok()?.own_rest.is_some())
    };
    let mut chosen: Vec<Option<&MeshFile>> = vec![None; rigs.len()];
    for (index, file) in files.iter().enumerate() {
        let own = spare + index;
        let mut free = (0..rigs.len()).filter(|&at| chosen[at].is_none());
        let ranked =
            free.clone().filter_map(|at| Some((stretches(file, at)?, at.abs_diff(own), at)));
        let best = ranked.min().map(|(.., at)| at).filter(|_| spare > 0);
        // A mesh that fits nowhere is refused below, with the bones of the skeleton at its place.
        let place = best.or(free.clone().find(|&at| at >= own)).or(free.next_back());
        chosen[place.unwrap_or(own)] = Some(file);
    }
    let fit = |(at, file): (usize, Option<&MeshFile>)| {
        let shared = || files.iter().find(|file| stretches(file, at) == Some(false));
        let Some(file) = file.or_else(shared) else { return Ok(None) };
        let Fit { mesh, own_rest, .. } = file.fit_to_rig(rigs[at], report)?;
        if own_rest.is_some() {
            let text =
                format!("the archive's bones have other lengths, which stretch its mesh; {REMEDY}");
            report.warn_about(file.source.path(), &text);
        }
        Ok(Some(mesh))
    };
    chosen.into_iter().enumerate().map(fit).collect()
}
