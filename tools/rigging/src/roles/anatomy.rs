//! The bones of a humanoid that its way of standing depends on.

use super::limbs::Limbs;
use throng_formats::Rig;

/// A rig with its hips, its limbs and, if both feet have them, its toes.
pub(super) struct Anatomy<'a> {
    pub rig: &'a Rig,
    pub hips: usize,
    pub limbs: Limbs,
    pub toes: Option<[usize; 2]>,
}
