//! Fills a scenario's crowd with characters that all differ.

use super::ScenarioSettings;
use throng::{
    Archive, Body, Character, ClipSet, Crowd, CrowdBuilder, Placement, Play, Program, Skeleton,
    Slot,
};
use throng_asset::{Asset, Error, Result};
use throng_formats::Storage;
use xxhash_rust::xxh3::xxh3_64;

/// How many bodies a crowd with bodies of its own has.
pub(super) const BODIES: usize = 8;

/// Makes a scenario's crowd from its archive and settings, with the same random numbers in every
/// run.
pub(super) struct Spawner<'a> {
    pub archive: Archive,
    contents: throng_formats::Archive,
    settings: &'a ScenarioSettings,
    draws: u64,
}

impl<'a> Spawner<'a> {
    pub fn new(bytes: &[u8], settings: &'a ScenarioSettings) -> Result<Self> {
        let storage =
            Storage::copy(bytes).map_err(|cause| Error::new(cause, "use a smaller archive"))?;
        let contents = throng_formats::Archive::open(storage)?;
        contents.verify()?;
        Ok(Self { archive: Archive::from_bytes(bytes)?, contents, settings, draws: 0 })
    }

    /// The archive's contents, to derive another from.
    pub fn asset(&self) -> Result<Asset> {
        Asset::decode(&self.contents)
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.draws += 1;
        // The top 24 bits of a hash are as many as an `f32` holds exactly.
        low + (high - low) * (xxh3_64(&self.draws.to_le_bytes()) >> 40) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.between(0.0, count as f32) as usize).min(count - 1)
    }

    pub fn builder(&self, program: &Program) -> CrowdBuilder {
        Crowd::builder(program, self.settings.characters)
            .simd(self.settings.simd)
            .output(self.settings.layout.clone())
    }

    /// Bodies in which every bone has another length.
    pub fn bodies(&mut self, skeleton: &Skeleton) -> Result<Vec<Body>> {
        let body = |index| {
            let build = self.between(0.85, 1.15);
            let factors = Vec::from_iter(
                (0..skeleton.bone_count()).map(|_| build * self.between(0.98, 1.02)),
            );
            Ok(Body::stretched(&format!("body {index}"), skeleton, &factors)?)
        };
        (0..BODIES).map(body).collect()
    }

    /// Builds the crowd and spawns its characters all over a square, each then set up by `each`.
    pub fn fill(
        &mut self,
        builder: CrowdBuilder,
        mut each: impl FnMut(&mut Self, &mut Crowd, Character) -> throng::Result<()>,
    ) -> Result<Crowd> {
        let mut crowd = builder.build()?;
        for _ in 0..crowd.capacity() {
            let character = crowd.spawn()?;
            let position = [self.between(-100.0, 100.0), 0.0, self.between(-100.0, 100.0)];
            crowd.teleport(character, Placement::new(position, self.between(-3.0, 3.0)))?;
            each(self, &mut crowd, character)?;
        }
        Ok(crowd)
    }

    /// Loops a different clip in each slot, as far as the set has that many.
    pub fn play(
        &mut self,
        crowd: &mut Crowd,
        character: Character,
        slots: &[Slot],
        set: &ClipSet,
    ) -> throng::Result<()> {
        let mut left = Vec::new();
        for &slot in slots {
            if left.is_empty() {
                left.extend(set.clips());
            }
            let clip = left.swap_remove(self.below(left.len()));
            let play = Play::looping(clip).time(self.between(0.0, clip.duration()));
            crowd.play(
                character,
                slot,
                play.speed(self.between(0.8, 1.2)).weight(self.between(0.1, 0.9)),
            )?;
        }
        Ok(())
    }
}
