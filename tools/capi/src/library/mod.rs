//! Archives and what they hold.

mod archive;
mod clips;
pub(crate) mod parts;
mod skins;
