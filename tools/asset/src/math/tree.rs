//! Ways through a skeleton's tree.

use throng_formats::Skeleton;

/// For each bone, its children.
pub fn children(skeleton: &Skeleton) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); skeleton.bones.len()];
    for bone in 0..skeleton.bones.len() {
        if let Some(parent) = skeleton.parent(bone) {
            children[parent].push(bone);
        }
    }
    children
}

/// The lowest bone that both are, or are under.
pub fn fork(skeleton: &Skeleton, mut a: usize, mut b: usize) -> Option<usize> {
    while a != b {
        // Parents come first, so the later of the two cannot be the other's ancestor.
        (a, b) = (a.min(b), skeleton.parent(a.max(b))?);
    }
    Some(a)
}

/// The bones below `top` down to `bottom`, which is included; none if it is not under `top`.
pub fn path_below(skeleton: &Skeleton, top: usize, bottom: usize) -> Vec<usize> {
    if !skeleton.is_under(bottom, top) {
        return Vec::new();
    }
    let mut path: Vec<usize> = skeleton.lineage(bottom).take_while(|&bone| bone != top).collect();
    path.reverse();
    path
}
