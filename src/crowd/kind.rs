//! Kinds of character: each has a tape of its own, and a block holds only one.

use super::CrowdBuilder;
use super::roster::{Occupant, flag};
use crate::operation::Constants;
use crate::program::ProgramParts;
use throng_kernels::Quad;

/// What the characters of one block have in common, so that their tape takes it as constant.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub body: usize,
    pub detail: usize,
    pub constants: Constants,
    pub matched: bool,
}

/// Numbers the kinds. It holds how many values each part of one has.
#[derive(Clone, Copy)]
pub(super) struct Kinds {
    bodies: usize,
    details: usize,
    switches: usize,
    /// The first layer's forms, and one more for all other characters.
    forms: usize,
    matchings: usize,
}

impl Kinds {
    pub fn new(settings: &CrowdBuilder) -> Self {
        let parts = &settings.program.0;
        Self {
            bodies: settings.bodies.len(),
            details: settings.details.len(),
            switches: 1 << parts.declared.switches.len(),
            forms: 1 + parts.layers.first().map_or(0, |layer| layer.forms.len()),
            matchings: 1 + usize::from(parts.matching.is_some()),
        }
    }

    pub fn count(&self) -> usize {
        self.likely_count() * self.forms
    }

    /// How many a crowd is likely to use at once: its characters mostly share a layer's form.
    pub fn likely_count(&self) -> usize {
        self.bodies * self.details * self.switches * self.matchings
    }

    /// The number of a character's kind.
    #[inline(always)]
    pub fn index(&self, parts: &ProgramParts, row: &Occupant, state: &[Quad]) -> usize {
        let switches = parts.declared.switches.iter().rev().fold(0, |bits, switch| {
            let value = *parts.declared.parameters[switch.0].read(state);
            bits << 1 | usize::from(value > 0.5 && value.is_finite())
        });
        let form = parts.layers.first().and_then(|layer| layer.steady_form(state));
        let matched = row.flags & flag::MATCHED != 0 && self.matchings > 1;
        // The parts are the digits of one number, each in the base of how many values it has.
        let index = usize::from(row.body) * self.details + usize::from(row.detail);
        let index =
            (index * self.switches + switches) * self.forms + form.unwrap_or(self.forms - 1);
        index * self.matchings + usize::from(matched)
    }

    pub fn kind(&self, parts: &ProgramParts, mut index: usize) -> Kind {
        let [matched, form, switches, detail] =
            [self.matchings, self.forms, self.switches, self.details].map(|count| {
                let part = index % count;
                index /= count;
                part
            });
        let form = parts.layers.first().and_then(|layer| layer.forms.get(form).copied());
        Kind { body: index, detail, constants: Constants { switches, form }, matched: matched == 1 }
    }
}
