//! Names for the parts of a program that differ from character to character.
//!
//! A handle is the count of its kind that were made before it, so two programs that are built by
//! the same calls take the same handles.

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) usize);

        impl $name {
            /// The handle as a number, for hosts that store it in another language.
            pub fn to_bits(self) -> u32 {
                self.0 as u32
            }

            /// The handle that `to_bits` gave. A program that lacks it refuses it.
            pub fn from_bits(bits: u32) -> Self {
                Self(bits as usize)
            }
        }
    )*};
}

handles! {
    /// A place where each character plays a clip of its own, with its own time, speed and weight.
    Slot;
    /// A number that each character has its own value of.
    Parameter;
    /// A list of weights that each character has its own values of.
    BoneWeights;
    /// A place where each character has its own goal, which it reaches for or looks at.
    GoalSlot;
    /// A root-space layer, in which each character has its own setting.
    LayerSlot;
    /// A place where each character can play a clip once, over whatever else it plays.
    OneShotSlot;
    /// A place where each character can take on a pose of the host's, such as a ragdoll's.
    HostPoseSlot;
    /// One of a program's state machines.
    MachineSlot;
    /// A state of one of a program's machines, which may be a whole nested machine.
    State;
    /// One of the sets of gaits and idle that a program's locomotion has.
    Style;
}

/// A weight of an operation: a constant `f32`, a [`Parameter`], or the weight of a [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight(pub(crate) WeightSource);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WeightSource {
    Constant(f32),
    Parameter(Parameter),
    Slot(Slot),
}

impl From<f32> for Weight {
    fn from(weight: f32) -> Self {
        Self(WeightSource::Constant(weight))
    }
}

impl From<Parameter> for Weight {
    fn from(parameter: Parameter) -> Self {
        Self(WeightSource::Parameter(parameter))
    }
}

impl From<Slot> for Weight {
    fn from(slot: Slot) -> Self {
        Self(WeightSource::Slot(slot))
    }
}
