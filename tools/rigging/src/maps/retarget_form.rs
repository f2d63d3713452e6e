//! A retarget map as its JSON file has it, and building that into a record.

use super::form_json::{normalized, rest};
use crate::roles::twists::TwistBone;
use throng_asset::json::Names;
use throng_asset::math::{Posture, Quat, narrow, widen};
use throng_asset::{Error, Result};
use throng_formats::{
    Carried, Follow, Helpers, Local, Pelvis, RetargetMap, Skeleton, TranslationMode, Twist,
};

/// The most bones that a chain may have.
pub(super) const LONGEST_CHAIN: usize = 32;
/// The metres that a pelvis must be above the floor, since motion is divided by its height.
const LEAST_HEIGHT: f64 = 1e-9;

/// A retarget map between two given skeletons, in the terms of its JSON file.
#[derive(Clone, Debug, PartialEq)]
pub struct RetargetForm {
    /// Degrees about +Y that turn the source first.
    pub source_yaw: f32,
    pub(super) source_reference: Vec<Local>,
    pub(super) target_reference: Vec<Local>,
    pub(super) pairs: Vec<PairEntry>,
    pub(super) chains: Vec<ChainEntry>,
    pub(super) pelvis: Option<PelvisEntry>,
    pub(super) twists: Vec<TwistBone>,
    pub(super) carried: Vec<Carried>,
    pub(super) match_names: bool,
}

/// What a target bone takes from its source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Carry {
    pub rotation_weight: f32,
    pub translation: TranslationMode,
    pub scale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PairEntry {
    pub target: usize,
    pub source: usize,
    pub carry: Carry,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spread {
    None,
    Interpolated,
    OneToOne,
    OneToOneReversed,
}

/// Two paths from parent to child.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ChainEntry {
    pub source: Vec<usize>,
    pub target: Vec<usize>,
    pub rotation: Spread,
    pub carry: Carry,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PelvisEntry {
    /// Its `height_ratio` is set by building.
    pub position: Pelvis,
    pub rotation_weight: f32,
}

impl Carry {
    pub const ROTATION: Self =
        Self { rotation_weight: 1.0, translation: TranslationMode::Own, scale: false };

    fn follow(self, target: usize, source: usize) -> Follow {
        let Self { rotation_weight, translation, scale } = self;
        Follow {
            target: target as u32,
            source: source as u32,
            towards: None,
            rotation_weight,
            translation,
            scale,
        }
    }
}

impl PelvisEntry {
    /// Motion along the ground and up from it, scaled by the heights and then by `factor`.
    pub fn upright(source: usize, target: usize, factor: f32) -> Self {
        let position = Pelvis {
            source: source as u32,
            target: target as u32,
            up: [0.0, 1.0, 0.0],
            height_ratio: 1.0,
            horizontal: factor,
            vertical: factor,
            absolute: [0.0; 3],
            to_source: [0.0; 3],
            translation_weight: 1.0,
        };
        Self { position, rotation_weight: 1.0 }
    }
}

impl RetargetForm {
    /// A map that pairs nothing.
    pub(super) fn empty(source: &Skeleton, target: &Skeleton) -> Self {
        Self {
            source_yaw: 0.0,
            source_reference: rest(source),
            target_reference: rest(target),
            pairs: Vec::new(),
            chains: Vec::new(),
            pelvis: None,
            twists: Vec::new(),
            carried: Vec::new(),
            match_names: false,
        }
    }

    /// The record that an archive stores, with an empty name.
    pub fn build(&self, source: &Skeleton, target: &Skeleton) -> Result<RetargetMap> {
        let (source_reference, target_reference) =
            (normalized(&self.source_reference), normalized(&self.target_reference));
        let source_yaw = self.source_yaw.to_radians();
        let from = Posture::stored(source, &source_reference).turned(Quat::yaw(source_yaw.into()));
        let onto = Posture::stored(target, &target_reference);
        let mut follows: Vec<Follow> =
            self.pairs.iter().map(|pair| pair.carry.follow(pair.target, pair.source)).collect();
        follows.extend(self.chains.iter().flat_map(|chain| chain.follows(&from, &onto)));
        if let Some(PelvisEntry { position, rotation_weight }) = self.pelvis {
            let carry = Carry { rotation_weight, ..Carry::ROTATION };
            follows.push(carry.follow(position.target as usize, position.source as usize));
        }
        if self.match_names {
            let claimed = self.claims(target.bones.len());
            let unclaimed = namesakes(source, target)
                .into_iter()
                .enumerate()
                .filter(|&(bone, _)| !claimed[bone]);
            follows.extend(
                unclaimed
                    .filter_map(|(bone, namesake)| Some(Carry::ROTATION.follow(bone, namesake?))),
            );
        }
        follows.sort_by_key(|follow| follow.target);
        let twist = |own: &TwistBone| Twist {
            bone: own.bone as u32,
            limb: own.limb as u32,
            towards: own.towards as u32,
            axis: narrow(own.axis(&onto)),
            share: own.share,
        };
        let twists = self.twists.iter().map(twist).collect();
        Ok(RetargetMap {
            helpers: Helpers { twists, carried: self.carried.clone() },
            name: String::new(),
            source: source.fingerprint(),
            target: target.fingerprint(),
            source_reference,
            target_reference,
            source_yaw,
            follows,
            pelvis: self.pelvis.map(|entry| measured(entry.position, &from, &onto)).transpose()?,
        })
    }

    /// Pairs two bones, if there are both and the target is free.
    pub(super) fn pair(&mut self, source: Option<usize>, target: Option<usize>, carry: Carry) {
        let free = target.filter(|&bone| !self.claims(self.target_reference.len())[bone]);
        self.pairs.extend(free.zip(source).map(|(target, source)| PairEntry {
            target,
            source,
            carry,
        }));
    }

    /// Pairs two runs of bones one to one, or spreads the source's bend along the target's.
    pub(super) fn spread(&mut self, source: &[usize], target: &[usize]) {
        let claimed = self.claims(self.target_reference.len());
        let chainable = [source, target].iter().all(|run| (2..=LONGEST_CHAIN).contains(&run.len()));
        if source.len() != target.len() && chainable && target.iter().all(|&bone| !claimed[bone]) {
            let (source, target) = (source.to_vec(), target.to_vec());
            return self.chains.push(ChainEntry {
                source,
                target,
                rotation: Spread::Interpolated,
                carry: Carry::ROTATION,
            });
        }
        for (at, &bone) in target.iter().enumerate() {
            // Each bone follows the source bone that ends as far along its run, so the last two
            // pair.
            let theirs = ((at + 1) * source.len()).div_ceil(target.len()).checked_sub(1);
            self.pair(theirs.map(|theirs| source[theirs]), Some(bone), Carry::ROTATION);
        }
    }

    /// For each target bone, whether an entry has it.
    pub(super) fn claims(&self, bones: usize) -> Vec<bool> {
        let mut claimed = vec![false; bones];
        let chained = self.chains.iter().flat_map(|chain| chain.target.iter().copied());
        let pelvis = self.pelvis.map(|entry| entry.position.target as usize);
        let twists = self.twists.iter().map(|twist| twist.bone);
        let helpers = twists.chain(self.carried.iter().map(|carried| carried.bone as usize));
        let paired = self.pairs.iter().map(|pair| pair.target);
        for bone in paired.chain(chained).chain(pelvis).chain(helpers) {
            claimed[bone] = true;
        }
        claimed
    }
}

/// For each target bone, the source bone of exactly its name. Bones that share one pair in order.
pub(super) fn namesakes(source: &Skeleton, target: &Skeleton) -> Vec<Option<usize>> {
    let (sources, targets) = (Names::bones("bone", source), Names::bones("bone", target));
    let namesake = |bone: usize| {
        let name = &target.bones[bone].name;
        sources.exactly(name).get(targets.exactly(name).binary_search(&bone).ok()?).copied()
    };
    (0..target.bones.len()).map(namesake).collect()
}

fn measured(pelvis: Pelvis, from: &Posture, onto: &Posture) -> Result<Pelvis> {
    let up = widen(pelvis.up).normalized();
    let height = |posture: &Posture, bone: u32, key: &str| match posture.at(bone as usize).dot(up) {
        height if height > LEAST_HEIGHT => Ok(height),
        height => Err(Error::new(
            format!(
                "the height of {:?} along \"up\" is {height:.3}, and must be above 0",
                posture.skeleton.bones[bone as usize].name
            ),
            format!("give it a standing translation in {key:?}"),
        )),
    };
    let source = height(from, pelvis.source, "sourceReference")?;
    let height_ratio = (height(onto, pelvis.target, "targetReference")? / source) as f32;
    Ok(Pelvis { up: narrow(up), height_ratio, ..pelvis })
}

impl ChainEntry {
    fn follows(&self, from: &Posture, onto: &Posture) -> Vec<Follow> {
        let pair = |(&target, &source): (&usize, &usize)| self.carry.follow(target, source);
        match self.rotation {
            Spread::None => Vec::new(),
            Spread::OneToOne => self.target.iter().zip(&self.source).map(pair).collect(),
            Spread::OneToOneReversed => {
                self.target.iter().rev().zip(self.source.iter().rev()).map(pair).collect()
            }
            Spread::Interpolated => {
                let sources = places(from, &self.source);
                let between = |(&target, place): (&usize, f64)| {
                    let last = sources.iter().rposition(|&source| source <= place).unwrap_or(0);
                    let share =
                        |next: &f64| ((place - sources[last]) / (next - sources[last])) as f32;
                    let share = sources.get(last + 1).map(share).filter(|&share| share > 0.0);
                    let towards = share.map(|share| (self.source[last + 1] as u32, share));
                    Follow { towards, ..self.carry.follow(target, self.source[last]) }
                };
                self.target.iter().zip(places(onto, &self.target)).map(between).collect()
            }
        }
    }
}

/// How far along a chain each bone is, from 0 to 1. A chain of no length has them evenly spaced.
fn places(posture: &Posture, chain: &[usize]) -> Vec<f64> {
    let mut distances = vec![0.0];
    for link in chain.windows(2) {
        distances.push(distances[distances.len() - 1] + posture.span(link[0], link[1]).mag());
    }
    let last = chain.len() - 1;
    let total = distances[chain.len() - 1];
    (0..=last)
        .map(|at| if total > 0.0 { distances[at] / total } else { at as f64 / last as f64 })
        .collect()
}
