//! A clip as the database's rig plays it, before any mirror, pace or stride.

use crate::recipe::Excerpt;
use throng_asset::math::{Transform, Vec3, place};
use throng_asset::motion::{self, RootFault};
use throng_asset::{Error, Result, RootKey};
use throng_formats::Rig;
use throng_rigging::maps::LiveRetargeter;

/// An excerpt that has been checked, and whose poses and root can be read at any time.
pub(crate) struct PlayedClip<'a> {
    pub excerpt: &'a Excerpt<'a>,
    pub rig: &'a Rig,
    retargeter: Option<LiveRetargeter<'a>>,
    /// The left ankle, the right ankle and the hips.
    bones: [usize; 3],
}

impl<'a> PlayedClip<'a> {
    pub fn new(rig: &'a Rig, excerpt: &'a Excerpt<'a>) -> Result<Self> {
        let clip = excerpt.clip;
        let refuse = |problem: &str, remedy: &str| {
            Err(Error::new(format!("clip {:?} {problem}", clip.info.name), remedy))
        };
        let own_rig = excerpt.live.map_or(rig, |live| live.rig);
        if clip.info.additive.is_some() {
            return refuse("is additive", "give only clips of whole poses");
        }
        let bones = own_rig.skeleton.bones.len();
        if clip.poses.is_empty() || clip.poses.iter().any(|pose| pose.len() != bones) {
            return refuse("is of another skeleton", "retarget it, or play it through a map");
        }
        if let Some(fault) = motion::root_fault(own_rig, clip) {
            let problem = match fault {
                RootFault::OffCentre => "lacks the smooth root: it does not play over the origin",
                RootFault::Turned => "lacks the smooth root: it does not face as its rig does",
                RootFault::NoTravel => "lacks the smooth root: it walks without going anywhere",
            };
            return refuse(problem, "build it in a pack, with \"root\": \"smooth\" in its entry");
        }
        let retargeter = excerpt.live.map(|live| LiveRetargeter::new(live.map, live.rig, rig));
        let [Some(left), Some(right), Some(hips)] =
            ["leftFoot", "rightFoot", "hips"].map(|role| rig.humanoid.bone(role))
        else {
            return refuse("is on a rig without hips and feet", "give them under \"roles\"");
        };
        Ok(Self { excerpt, rig, retargeter: retargeter.transpose()?, bones: [left, right, hips] })
    }

    /// The local pose at some seconds of the clip, which are clamped.
    pub fn pose(&self, time: f64) -> Vec<Transform> {
        let pose = self.excerpt.clip.sample(time);
        match &self.retargeter {
            Some(retargeter) => retargeter.pose(&pose),
            None => pose,
        }
    }

    /// The root at some seconds of the clip, which are clamped.
    pub fn root(&self, time: f64) -> RootKey {
        let key = motion::root_at(self.excerpt.clip, time);
        self.retargeter.as_ref().map_or(key, |retargeter| retargeter.root(key))
    }

    /// How high the hips are in a pose.
    pub fn hips_height(&self, pose: &[Transform]) -> f64 {
        let [.., hips] = self.points(pose);
        hips.y
    }

    /// The model positions of the left ankle, the right ankle and the hips in a pose.
    pub fn points(&self, pose: &[Transform]) -> [Vec3; 3] {
        self.bones.map(|bone| place(&self.rig.skeleton, pose, Some(bone)).position())
    }

    /// Whether the left and the right foot are planted, if the clip has stance flags.
    pub fn planted(&self, time: f64) -> Option<[bool; 2]> {
        let clip = self.excerpt.clip;
        let (before, after, share, _) = clip.locate(time);
        let flags = clip.stance.as_ref()?[if share < 0.5 { before } else { after }];
        Some([flags[0] + flags[1] > 0.0, flags[2] + flags[3] > 0.0])
    }
}
