//! What a frame writes for each character, and in which form.

mod buffer;
mod hierarchy;
mod layout;
mod per_body;
mod record;
mod rigid;

pub use buffer::{AlignedBuffer, Buffer};
pub use layout::{Engine, Format, Layout};
pub(crate) use record::Recipe;
