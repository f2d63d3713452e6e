//! The calls that set and read a whole crowd at once, in the order of its rows.

use super::Crowd;
use super::readings::placement_in;
use super::roster::flag;
use crate::error::{check_size, pick};
use crate::state::{Host, POSITION, ROTATION};
use crate::{Goal, GoalSlot, Parameter, Placement, Result, Slot};

/// Each of these takes or gives one item for each of [`Crowd::row_count`] rows. Those of free rows
/// are ignored, or mean nothing. A call fails, and changes nothing, if the count differs. Where an
/// item converts, the host's own type serves, so that nothing need be copied.
impl Crowd {
    /// As [`Crowd::place`], for every row.
    pub fn place_all(&mut self, placements: &[impl Copy + Into<Placement>]) -> Result<()> {
        check_size("the number of placements", placements.len(), self.row_count())?;
        let placements = placements.iter().copied().map(Into::<Placement>::into);
        for (row, placement) in placements.clone().enumerate() {
            placement
                .check()
                .or_else(|fault| self.character(row).map_or(Ok(()), |_| Err(fault)))?;
        }
        self.prepare_move(0..self.row_count());
        for (state, placement) in self.rows_mut().zip(placements) {
            *POSITION.reset(state) = placement.position;
            *ROTATION.reset(state) = placement.rotation_or_none();
        }
        Ok(())
    }

    /// As [`Crowd::set_parameter`], for every row.
    pub fn set_parameter_all(&mut self, parameter: Parameter, values: &[f32]) -> Result<()> {
        let field = *pick("parameter", &self.parts().declared.parameters, parameter.0)?;
        check_size("the number of values", values.len(), self.row_count())?;
        self.wake_where(0..values.len(), |row, state| {
            field.read(state).to_bits() != values[row].to_bits()
        });
        self.rows_mut().zip(values).for_each(|(state, &value)| *field.write(Host, state) = value);
        Ok(())
    }

    /// As [`Crowd::set_weight`], for every row.
    pub fn set_weight_all(&mut self, slot: Slot, weights: &[f32]) -> Result<()> {
        let field = pick("slot", &self.parts().declared.slots, slot.0)?.setting;
        check_size("the number of weights", weights.len(), self.row_count())?;
        self.wake_where(0..weights.len(), |row, state| {
            field.read(state).weight.to_bits() != weights[row].to_bits()
        });
        self.rows_mut()
            .zip(weights)
            .for_each(|(state, &weight)| field.write(Host, state).weight = weight);
        Ok(())
    }

    /// As [`Crowd::set_goal`], for every row.
    pub fn set_goal_all(&mut self, slot: GoalSlot, goals: &[impl Copy + Into<Goal>]) -> Result<()> {
        let field = pick("goal slot", &self.parts().goals, slot.0)?.goal;
        check_size("the number of goals", goals.len(), self.row_count())?;
        self.rows_mut()
            .zip(goals)
            .for_each(|(state, &goal)| *field.write(Host, state) = goal.into().0);
        Ok(())
    }

    /// As [`Crowd::set_detail`], for every row.
    pub fn set_detail_all(&mut self, levels: &[u8]) -> Result<()> {
        check_size("the number of levels", levels.len(), self.row_count())?;
        let own = self
            .roster
            .occupants
            .iter()
            .zip(levels)
            .map(|(row, &level)| if row.is_taken() { level } else { 0 });
        pick("level of detail", &self.shared.settings.details, own.fold(0, u8::max).into())?;
        self.roster.occupants.iter_mut().zip(levels).for_each(|(row, &level)| row.detail = level);
        Ok(())
    }

    /// As [`Crowd::set_interval`], for every row.
    pub fn set_interval_all(&mut self, frames: &[u8]) -> Result<()> {
        check_size("the number of intervals", frames.len(), self.row_count())?;
        for (row, &frames) in frames.iter().enumerate() {
            if self.roster.occupants[row].is_taken() {
                self.roster.set_interval(row, frames);
            }
        }
        Ok(())
    }

    /// As [`Crowd::set_culled`], for every row.
    pub fn set_culled_all(&mut self, culled: &[bool]) -> Result<()> {
        check_size("the number of flags", culled.len(), self.row_count())?;
        self.roster
            .occupants
            .iter_mut()
            .zip(culled)
            .for_each(|(row, &on)| row.set(flag::CULLED, on));
        Ok(())
    }

    /// Where the character of every row is.
    pub fn placements(&self) -> impl ExactSizeIterator<Item = Placement> + '_ {
        self.rows().map(placement_in)
    }
}
