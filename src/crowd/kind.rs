//! Kinds of character: each has a tape of its own, and a block holds only one.

use super::CrowdBuilder;
use super::roster::Occupant;
use crate::operation::Constants;
use crate::program::ProgramParts;
use throng_kernels::Quad;

/// What the characters of one block have in common, so that their tape takes it as constant.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub family: usize,
    pub detail: usize,
    pub constants: Constants,
    pub matched: bool,
}

/// Numbers the kinds. It holds how many values each part of one has.
#[derive(Clone, Copy)]
pub(super) struct Kinds {
    families: usize,
    details: usize,
    switches: usize,
    /// The first layer's forms, and one more for all other characters.
    forms: usize,
    matchings: usize,
    host_posings: usize,
}

impl Kinds {
    pub fn new(settings: &CrowdBuilder, families: usize) -> Self {
        let parts = &settings.program.0;
        Self {
            families,
            details: settings.details.len(),
            switches: 1 << parts.declared.switches.len(),
            forms: 1 + parts.layers.first().map_or(0, |layer| layer.forms.len()),
            matchings: 1 + usize::from(parts.matching.is_some()),
            host_posings: 1 + usize::from(!parts.host_poses.is_empty()),
        }
    }

    pub fn count(&self) -> usize {
        self.likely_count() * self.forms * self.host_posings
    }

    /// How many a crowd is likely to use at once: its characters mostly share a layer's form, and
    /// have no pose of the host's.
    pub fn likely_count(&self) -> usize {
        self.families * self.details * self.switches * self.matchings
    }

    /// The number of a character's kind.
    #[inline(always)]
    pub fn index(
        &self,
        parts: &ProgramParts,
        family: usize,
        row: &Occupant,
        state: &[Quad],
    ) -> usize {
        let switches = parts.declared.switches.iter().rev().fold(0, |bits, switch| {
            let value = *parts.declared.parameters[switch.0].read(state);
            bits << 1 | usize::from(value > 0.5 && value.is_finite())
        });
        let form = parts.layers.first().and_then(|layer| layer.steady_form(state));
        let matched = row.is_matched() && self.matchings > 1;
        // The parts are the digits of one number, each in the base of how many values it has.
        let index = family * self.details + usize::from(row.detail);
        let index =
            (index * self.switches + switches) * self.forms + form.unwrap_or(self.forms - 1);
        let host_posed = parts.host_poses.iter().any(|own| own.setting.read(state).weight > 0.0);
        (index * self.matchings + usize::from(matched)) * self.host_posings
            + usize::from(host_posed)
    }

    pub fn kind(&self, parts: &ProgramParts, mut index: usize) -> Kind {
        let [host_posed, matched, form, switches, detail] =
            [self.host_posings, self.matchings, self.forms, self.switches, self.details].map(
                |count| {
                    let part = index % count;
                    index /= count;
                    part
                },
            );
        let form = parts.layers.first().and_then(|layer| layer.forms.get(form).copied());
        Kind {
            family: index,
            detail,
            constants: Constants { switches, form, host_posed: host_posed == 1 },
            matched: matched == 1,
        }
    }
}
