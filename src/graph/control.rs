//! The numbers that steer a graph.

use crate::Weight;
use crate::operation::Declarations;
use throng_formats::graph as records;

/// A number that a graph reads: a constant `f32`, or the parameter that a `&str` names.
#[derive(Clone, Debug, PartialEq)]
pub struct Control(pub(super) records::Control);

impl From<f32> for Control {
    fn from(constant: f32) -> Self {
        Self(records::Control::Constant(constant))
    }
}

impl From<&str> for Control {
    fn from(parameter: &str) -> Self {
        Self(records::Control::Parameter(parameter.to_owned()))
    }
}

impl Control {
    /// The same number as a weight of a program, whose parameter is declared if it is new.
    pub(crate) fn declare(&self, declared: &mut Declarations) -> Weight {
        match &self.0 {
            records::Control::Constant(constant) => (*constant).into(),
            records::Control::Parameter(name) => declared.parameter(name).into(),
        }
    }
}
