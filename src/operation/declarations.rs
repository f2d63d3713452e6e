//! What a program's operations share: its state, parameters, clip sets and tables.

use super::bearing::Bearing;
use super::slot::SlotState;
use super::{Parameter, Weight, WeightSource};
use crate::state::{Field, FieldList, Finish, Host, StateLayout};
use crate::{ClipSet, MirrorMap, Skeleton};
use throng_kernels::Quad;

/// Where a character's state has a parameter.
pub(crate) type ParameterField = Field<f32, Host>;

/// Mirrors past this many select for each bone, rather than sort characters into blocks.
const MAX_SWITCHES: usize = 2;

/// Everything that a program's operations have declared.
pub(crate) struct Declarations {
    pub skeleton: Skeleton,
    pub state: StateLayout,
    /// Every clip set that an operation plays, once each.
    pub sets: Vec<ClipSet>,
    pub mirrors: Vec<MirrorMap>,
    pub slots: Vec<SlotState>,
    pub parameters: Vec<ParameterField>,
    pub parameter_names: Vec<String>,
    /// The parameters that switch mirrors. Each doubles the kinds of block, so that no block selects.
    pub switches: Vec<Parameter>,
    pub bone_weights: Vec<FieldList<f32, Host>>,
    /// Set if the program plants feet, which lets locomotion do more with its gaits.
    pub bearing: Option<Field<Bearing, Finish>>,
    /// Constant tables that tapes look quads up in.
    pub tables: Vec<Quad>,
}

impl Declarations {
    pub fn new(skeleton: &Skeleton) -> Self {
        Self {
            skeleton: skeleton.clone(),
            state: StateLayout::new(),
            sets: Vec::new(),
            mirrors: Vec::new(),
            slots: Vec::new(),
            parameters: Vec::new(),
            parameter_names: Vec::new(),
            switches: Vec::new(),
            bone_weights: Vec::new(),
            bearing: None,
            tables: Vec::new(),
        }
    }

    /// The parameter of a name, which is declared, as 0, if it is new.
    pub fn parameter(&mut self, name: &str) -> Parameter {
        let known = self.parameter_names.iter().position(|known| known == name);
        Parameter(known.unwrap_or_else(|| {
            self.parameters.push(self.state.host(0.0));
            self.parameter_names.push(name.to_owned());
            self.state.meaning.extend(format!("{name:?}").bytes());
            self.parameters.len() - 1
        }))
    }

    /// The field of that parameter.
    pub fn parameter_field(&mut self, name: &str) -> ParameterField {
        let parameter = self.parameter(name);
        self.parameters[parameter.0]
    }

    /// The index of a clip set among the program's, to which it is added if it is new.
    pub fn clip_set(&mut self, clips: &ClipSet) -> usize {
        let known = self.sets.iter().position(|known| known.identity() == clips.identity());
        known.unwrap_or_else(|| {
            self.sets.push(clips.clone());
            self.sets.len() - 1
        })
    }

    /// Notes a mirror map, and the weight that switches it.
    pub fn mirror(&mut self, map: &MirrorMap, switch: Weight) {
        self.mirrors.push(map.clone());
        if let WeightSource::Parameter(parameter) = switch.0
            && self.switches.len() < MAX_SWITCHES
            && !self.switches.contains(&parameter)
        {
            self.switches.push(parameter);
        }
    }
}
