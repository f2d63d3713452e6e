//! The chains of all the settings of a layer, cut into pieces that have sliders of their own.

use crate::library::{Chain, chain_of_each_bone};
use crate::{Error, Layer, Result, Skeleton, Sliders};
use throng_kernels::Quad;

/// A number of the state holds this many bits exactly.
const BITS: usize = 24;

/// Chains of different settings may overlap. A piece is the bones that are in just the same
/// chains, so every chain is made of whole pieces.
#[derive(Clone)]
pub(super) struct Chains {
    chains: Vec<Chain>,
    /// For each piece, the chains that it is in.
    pieces: Vec<Vec<usize>>,
    pub piece_of_each_bone: Vec<Option<usize>>,
}

impl Chains {
    pub fn new(skeleton: &Skeleton, settings: &[Layer]) -> Result<Self> {
        let mut chains = Vec::<Chain>::new();
        for setting in settings {
            let own = Vec::from_iter(setting.chains.iter().map(|(chain, _)| chain.clone()));
            chain_of_each_bone(skeleton, &own)?;
            for chain in own {
                if !chains.contains(&chain) {
                    chains.push(chain);
                }
            }
        }
        let mut holders = vec![Vec::new(); skeleton.bone_count()];
        for (index, chain) in chains.iter().enumerate() {
            chain.bones.iter().for_each(|&bone| holders[bone].push(index));
        }
        let mut pieces = Vec::from_iter(holders.iter().filter(|own| !own.is_empty()).cloned());
        pieces.sort();
        pieces.dedup();
        let piece_of_each_bone = holders.iter().map(|own| pieces.binary_search(own).ok()).collect();
        Ok(Self { chains, pieces, piece_of_each_bone })
    }

    pub fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    /// How many numbers it takes to say which of the chains a setting has.
    pub fn member_numbers(&self) -> usize {
        self.chains.len().div_ceil(BITS)
    }

    /// Fills a quad for each piece with a setting's sliders, unless the setting does not fit.
    pub fn write(&self, setting: Option<&Layer>, quads: &mut [Quad]) -> Result<()> {
        let chains = setting.map_or(&[][..], |setting| &setting.chains);
        for (index, (chain, _)) in chains.iter().enumerate() {
            let own = self.place(chain)?;
            for (earlier, _) in &chains[..index] {
                let other = self.place(earlier)?;
                if self.pieces.iter().any(|piece| piece.contains(&own) && piece.contains(&other)) {
                    let (a, b) = (&earlier.name, &chain.name);
                    return Err(Error::invalid(format!(
                        "chains {a:?} and {b:?} of the setting share bones; leave one out"
                    )));
                }
            }
        }
        quads.fill(Sliders::OFF.to_quad());
        chains.iter().try_for_each(|(chain, sliders)| {
            self.place(chain).map(|chain| self.fill(chain, *sliders, quads))
        })
    }

    /// One of the numbers that say which chains a setting has.
    pub fn members(&self, setting: Option<&Layer>, number: usize) -> f32 {
        let has = |chain: &Chain| {
            setting.is_some_and(|own| own.chains.iter().any(|(other, _)| other == chain))
        };
        let chains = self.chains.iter().skip(number * BITS).take(BITS);
        chains.rev().fold(0, |bits, chain| bits << 1 | u32::from(has(chain))) as f32
    }

    /// The first chain of a name among those of a setting, whose numbers `members` gives.
    pub fn named(&self, name: &str, members: impl Fn(usize) -> f32) -> Result<usize> {
        let is_member = |chain: &usize| members(chain / BITS) as u32 >> (chain % BITS) & 1 != 0;
        let own = (0..self.chains.len()).filter(is_member);
        let name_of = |chain: usize| self.chains[chain].name.as_str();
        let unknown =
            || Error::unknown("chain of the character's setting", name, own.clone().map(name_of));
        own.clone().find(|&chain| name_of(chain) == name).ok_or_else(unknown)
    }

    fn place(&self, chain: &Chain) -> Result<usize> {
        let missing = || {
            format!(
                "chain {:?}, with these bones, is in none of the settings that the layer was built with; add the setting to them",
                chain.name
            )
        };
        self.chains.iter().position(|known| known == chain).ok_or_else(|| Error::invalid(missing()))
    }

    /// Sets the quads of a chain's pieces.
    pub fn fill(&self, chain: usize, sliders: Sliders, quads: &mut [Quad]) {
        let own = quads.iter_mut().zip(&self.pieces).filter(|(_, piece)| piece.contains(&chain));
        own.for_each(|(quad, _)| *quad = sliders.to_quad());
    }

    /// What the quads hold for a chain. One without bones is off.
    pub fn sliders(&self, chain: usize, quads: &[Quad]) -> Sliders {
        let own = quads.iter().zip(&self.pieces).find(|(_, piece)| piece.contains(&chain));
        own.map_or(Sliders::OFF, |(&[base, additive, local, global], _)| Sliders {
            base,
            additive,
            local,
            global,
        })
    }

    /// What the pieces mean. A chain may change its bones in a reload, unless only they tell it
    /// from a namesake.
    pub fn meaning(&self) -> String {
        let known_by = |chain: &Chain| {
            let namesakes = self.chains.iter().filter(|other| other.name == chain.name).count();
            format!("{:?}", (&chain.name, (namesakes > 1).then_some(&chain.bones)))
        };
        format!("{:?}", (Vec::from_iter(self.chains.iter().map(known_by)), &self.pieces))
    }
}
