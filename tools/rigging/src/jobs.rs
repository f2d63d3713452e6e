//! Retargets and mirrors all the clips of an asset. The program and `throng-bake` both do it here,
//! and so give the same archives.

use crate::maps::{self, MirrorForm, Reflector, RetargetForm, mirror_clip, retarget_clip};
use crate::roles;
use std::path::Path;
use throng_asset::json::Document;
use throng_asset::words::stem;
use throng_asset::{Asset, Clip, Report, Result, motion};
use throng_formats::{Archive, MirrorMap, RetargetMap, Rig};

/// The cosine within which a map's yaw suits the two rigs, about 26°. A map that is further off was
/// most likely written for a source that faces along another axis.
const SAME_FACING: f32 = 0.9;

/// Clips that were baked through a map.
pub struct MappedAsset<Map> {
    /// The clips, on a rig that stores the map.
    pub asset: Asset,
    /// The map.
    pub map: Map,
    /// The map as a file that can be edited and given back.
    pub json: String,
}

/// Plays one archive's clips on another's skeleton.
pub struct RetargetJob<'a> {
    /// The archive with the clips. The map is named after it.
    pub source_file: &'a Path,
    /// The archive with the skeleton.
    pub target_file: &'a Path,
    /// A map to use in place of the automatic one.
    pub map: Option<&'a Document>,
    /// Degrees about +Y, in place of that map's own turn.
    pub source_yaw: Option<f32>,
    /// Whether to keep the feet as high and as still as the source's.
    pub plant_feet: bool,
    /// Whether a starter map from the rigs' shapes will do, since the user is going to edit it.
    pub may_guess: bool,
}

impl RetargetJob<'_> {
    /// Gives the target's rig with the source's clips.
    pub fn run(
        &self,
        source: &Asset,
        mut rig: Rig,
        report: &dyn Report,
    ) -> Result<MappedAsset<RetargetMap>> {
        warn_if_empty(source, self.source_file, report);
        let form = self.form(&source.rig, &rig, report)?;
        let map = form.build(&source.rig.skeleton, &rig.skeleton)?;
        let map = RetargetMap { name: stem(self.source_file), ..map };
        let json = form.to_json(&source.rig.skeleton, &rig.skeleton);
        if self.map.is_none() {
            let findings = maps::review(&map, [&source.rig, &rig], &source.clips, self.plant_feet);
            findings.iter().for_each(|finding| report.warn(finding));
        }
        let clips = bake_each("retargeting clips", &source.clips, report, |clip| {
            let plants = self.plant_feet && clip.info.additive.is_none();
            let planter =
                plants.then(|| motion::Planter::new(&source.rig, clip, &rig)).transpose()?;
            let mut baked = retarget_clip(&map, &source.rig, &rig, clip)?;
            if let Some(planter) = planter {
                planter.plant_feet(&mut baked);
                maps::carry_again(&map, &rig, &mut baked);
            }
            Ok(baked)
        })?;
        // What the target's graphs and layers played is gone.
        (rig.graphs, rig.layers) = Default::default();
        rig.retargets.retain(|old| old.source != map.source && old.name != map.name);
        rig.retargets.push(map.clone());
        Ok(MappedAsset { asset: Asset { rig, clips }, map, json })
    }

    fn form(&self, source: &Rig, target: &Rig, report: &dyn Report) -> Result<RetargetForm> {
        let standings = source.humanoid.standing.as_ref().zip(target.humanoid.standing.as_ref());
        let lacking =
            if source.humanoid.standing.is_none() { self.source_file } else { self.target_file };
        if self.plant_feet {
            let how = "`import --roles FILE.json`, or leave out --plant-feet";
            for rig in [source, target] {
                roles::require(rig, how).map_err(|error| error.in_file(lacking))?;
            }
        }
        let Some(document) = self.map else {
            return RetargetForm::automatic(source, target, report).or_else(|error| {
                let guess = || RetargetForm::from_shapes(&source.skeleton, &target.skeleton);
                let form = self.may_guess.then(guess).flatten().ok_or(error.in_file(lacking))?;
                report.warn(
                    "the rigs share neither roles nor names, so this is a starter map from their \
                     shapes; look at the result, edit the map and give it to --map",
                );
                Ok(form)
            });
        };
        let mut form =
            RetargetForm::from_document(document, &source.skeleton, &target.skeleton, report)?;
        if let Some(yaw) = self.source_yaw {
            form.source_yaw = yaw;
        } else if let Some((from, onto)) = standings {
            let turn = (onto.facing - from.facing).to_degrees();
            if (turn - form.source_yaw).to_radians().cos() < SAME_FACING {
                report.warn(&format!(
                    "the two rigs face different ways; --source-yaw {turn:.0} turns the source to match"
                ));
            }
        }
        Ok(form)
    }
}

/// Mirrors an archive's clips, left for right.
pub struct MirrorJob<'a> {
    /// The archive.
    pub file: &'a Path,
    /// A map to use in place of the automatic one.
    pub map: Option<&'a Document>,
    /// Whether the asset has all of the archive's clips.
    pub has_all_clips: bool,
}

impl MirrorJob<'_> {
    /// Gives the mirrored clips under their own names.
    pub fn run(&self, source: &Asset, report: &dyn Report) -> Result<MappedAsset<MirrorMap>> {
        warn_if_empty(source, self.file, report);
        let skeleton = &source.rig.skeleton;
        let form = match self.map {
            Some(document) => MirrorForm::from_document(document, skeleton, report)?,
            None => MirrorForm::automatic(source, report),
        };
        let map = MirrorMap { name: "mirror".to_owned(), ..form.build(skeleton) };
        let reflector = Reflector::new(&map, skeleton)?;
        let clips = bake_each("mirroring clips", &source.clips, report, |clip| {
            mirror_clip(&map, &source.rig, clip)
        })?;
        if (0..skeleton.bones.len()).any(|bone| reflector.flags(bone).unmatched) {
            report.warn(
                "the unmatched bones stay under their own parents, so they and their children do not reflect",
            );
        }
        let mut rig = source.rig.clone();
        if !self.has_all_clips {
            // Graphs and layers may play clips that were left out.
            (rig.graphs, rig.layers) = Default::default();
        }
        rig.mirrors.retain(|old| old.name != map.name);
        rig.mirrors.insert(0, map.clone());
        Ok(MappedAsset { asset: Asset { rig, clips }, map, json: form.to_json(skeleton) })
    }
}

/// Warns that a job's result lacks the motion databases of an input. Their features were measured on
/// clips that it no longer has.
pub fn warn_of_databases(archive: &Archive, file: &Path, report: &dyn Report) {
    for database in archive.databases() {
        let text = format!(
            "database {:?} is left out of the output, whose clips are others; build one for them \
             in a pack",
            database.name
        );
        report.warn_about(file, &text);
    }
}

fn warn_if_empty(source: &Asset, file: &Path, report: &dyn Report) {
    if source.clips.is_empty() {
        report.warn(&format!("{} has no clips, so the output has only the map", file.display()));
    }
}

/// Bakes each clip in turn, showing progress.
fn bake_each(
    task: &str,
    clips: &[Clip],
    report: &dyn Report,
    bake: impl Fn(&Clip) -> Result<Clip>,
) -> Result<Vec<Clip>> {
    let step = |(done, clip)| {
        report.progress(task, done, clips.len());
        bake(clip)
    };
    clips.iter().enumerate().map(step).collect()
}
