//! The built-in person moves like one, and its mannequin is a sound mesh.

mod actions;
mod gaits;
mod rig;
