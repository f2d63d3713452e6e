//! Reserves a crowd's large lists, with an error where a plain allocation would abort.

use crate::{Error, Result};

pub(super) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| {
        Error::invalid("there is not enough memory for the crowd; lower its capacity")
    })
}
