//! The built-in person moves like one, and its mannequin is a sound mesh.

mod gaits;
mod rig;
