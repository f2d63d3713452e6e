//! Makes a pose its own mirror image, for rigs that rest in mid-stride.

use std::ops::Range;
use throng_asset::math::{
    Mat3, Posture, Quat, Vec3, best, children, degrees, place, reflect, reflect_turn, twist,
};

/// Sides that differ by more degrees than this are posed. A smaller difference may be the build of
/// a rig that was measured on a person, which must be kept.
const POSED: f64 = 10.0;
/// The most degrees that a gait is taken to nod or lean a bone. At 45 the next set of axes would
/// be as near, so a bone that is turned almost that far is left alone.
const NEARLY_SQUARE: f64 = 35.0;
/// The most degrees that a head is taken to be turned from the chest, which is about as far as a
/// neck goes. At 90 a turned head could not be told from one with other axes.
pub(super) const HEAD_TURN: f64 = 72.0;
/// The shortest bone that can show a pose, as a share of the longest on either side. That keeps
/// the limbs, and leaves out fingers, which are often curled differently in a neutral pose.
const SHORTEST_TELLING_BONE: f64 = 0.4;
/// A component of one of the 24 quarter turns is zero if it is under this; the next size is 0.5.
const ZERO_COMPONENT: f64 = 1e-6;
/// The sizes of `w` in those that are neither a half turn (0) nor no turn (1): 0.5 and 0.71.
const PARTIAL_TURNS: Range<f64> = 0.1..0.9;
/// How many children of a bone must fit a convention, the longest first. Two fix a rotation and a
/// third checks it, whereas short ones are often helpers that were placed by eye.
const FITTED_CHILDREN: usize = 3;
/// The most radians that a pose is taken to turn a bone from its partner's image. It is just under
/// a quarter turn, beyond which the pose could not be told from another convention.
const MOST_POSED_TURN: f64 = 1.5;
/// An offset under this many of its parent's units is only rounding, and has no direction.
const LEAST_OFFSET: f64 = 1e-9;
/// The share by which the offsets of two partners may differ in length. An actor's sides differ by
/// a few percent, and a bone that differs by much more has been moved and tells nothing.
const MOST_LENGTH_DIFFERENCE: f64 = 0.15;
/// The degrees from the first offset at which a second one can fix the roll about it. One that is
/// nearly in line with the first would turn a small error into a large roll.
const TELLING_ANGLES: Range<f64> = 10.0..170.0;
/// More than this many thirds of the bones must fit quarter turns for a rig to have a convention.
/// Some bones of any rig fit one by chance, and some helpers of a tidy rig fit none.
const CONVENTION_THIRDS: usize = 2;

/// Whether the longer bones of the two sides point plainly different ways.
pub(crate) fn is_lopsided(posture: &Posture, partners: &[usize], normal: Vec3) -> bool {
    let skeleton = posture.skeleton;
    let bones = (0..partners.len()).filter_map(|bone| {
        let parent = skeleton.parent(bone)?;
        let partner = partners[bone];
        let sided =
            partners[parent] != parent && skeleton.parent(partner) == Some(partners[parent]);
        sided.then(|| (posture.span(parent, bone), posture.span(partners[parent], partner)))
    });
    let bones: Vec<(Vec3, Vec3)> = bones.collect();
    let longest = bones.iter().map(|bone| bone.0.mag()).fold(0.0, f64::max);
    bones.iter().any(|(own, other)| {
        own.mag() > SHORTEST_TELLING_BONE * longest
            && degrees(own.reflected(normal), *other) > POSED
    })
}

/// The pose halfway to its own mirror image in the plane across `axis`.
///
/// That needs the turn between the axes of each bone and those of its partner. The offsets of their
/// children give most of it. Nearly all rigs keep to a convention that makes it one of the 24
/// quarter turns, which settles the rest.
pub(crate) fn balanced<'a>(posture: &Posture<'a>, partners: &[usize], axis: usize) -> Posture<'a> {
    let skeleton = posture.skeleton;
    let mut locals = posture.locals().to_vec();
    let offsets = child_offsets(posture, partners, axis);
    let quarters = quarter_turns();
    let conventional = |bone: usize| {
        let offsets = &offsets[bone];
        // A central bone has one axis along the normal, so the turn from its axes to their image is
        // none, or a half turn across the normal.
        let possible = move |turn: &Quat| {
            partners[bone] != bone
                || turn.xyz[axis].abs() < ZERO_COMPONENT && !PARTIAL_TURNS.contains(&turn.w.abs())
        };
        let fits = move |turn: &Quat| {
            offsets
                .iter()
                .take(FITTED_CHILDREN)
                .all(|&(own, other)| degrees(*turn * own, other) < POSED)
        };
        quarters.iter().copied().filter(possible).filter(fits)
    };
    let telling: Vec<usize> = (0..locals.len()).filter(|&bone| !offsets[bone].is_empty()).collect();
    let keeping = telling.iter().filter(|&&bone| conventional(bone).next().is_some()).count();
    let keeps_convention = keeping * 3 > telling.len() * CONVENTION_THIRDS;
    let mut order: Vec<usize> = (0..locals.len()).filter(|&bone| bone <= partners[bone]).collect();
    order.sort_by_cached_key(|&bone| skeleton.lineage(bone).count());
    let mut central: Vec<Option<Quat>> = vec![None; locals.len()];
    for bone in order {
        let partner = partners[bone];
        if skeleton.parent(bone).map(|parent| partners[parent]) != skeleton.parent(partner) {
            continue;
        }
        let frames =
            [bone, partner].map(|bone| place(skeleton, &locals, skeleton.parent(bone)).rotation);
        let own = frames[0] * locals[bone].rotation;
        let image = reflect_turn(frames[1] * locals[partner].rotation, axis);
        let seen = image.inverse() * own;
        let nearest = best(conventional(bone), |turn| turn.dot(seen).abs());
        let usual =
            nearest.filter(|turn| keeps_convention && turn.angle_to(seen) < MOST_POSED_TURN);
        // A head may be turned nearer to a wrong convention, so it keeps that of its spine. The
        // turn between a bone and its own image is twice the bone's.
        let inherited = skeleton.parent(bone).and_then(|parent| central[parent]).filter(|turn| {
            partner == bone
                && turn.angle_to(seen).to_degrees() < 2.0 * HEAD_TURN
                && conventional(bone).any(|own| own == *turn)
        });
        let usual = inherited.or(usual);
        central[bone] = usual.filter(|_| partner == bone);
        let between = usual.unwrap_or_else(|| fitted(seen, &offsets[bone]));
        let middle = own.slerp(image * between, 0.5);
        locals[partner].rotation =
            (frames[1].inverse() * reflect_turn(middle * between.inverse(), axis)).normalized();
        locals[bone].rotation = (frames[0].inverse() * middle).normalized();
    }
    Posture::new(skeleton, locals)
}

/// For each bone, its children's offsets with the images of their partners', the longest first.
fn child_offsets(posture: &Posture, partners: &[usize], axis: usize) -> Vec<Vec<(Vec3, Vec3)>> {
    let offset = |bone: usize| posture.locals()[bone].translation;
    let offsets = |(bone, below): (usize, &Vec<usize>)| {
        let matched = below
            .iter()
            .filter(|&&child| posture.skeleton.parent(partners[child]) == Some(partners[bone]));
        let mut offsets: Vec<_> =
            matched.map(|&child| (offset(child), reflect(offset(partners[child]), axis))).collect();
        offsets.retain(|(own, other)| {
            own.mag() > LEAST_OFFSET
                && (own.mag() / other.mag() - 1.0).abs() < MOST_LENGTH_DIFFERENCE
        });
        offsets.sort_by(|a, b| b.0.mag().total_cmp(&a.0.mag()));
        offsets
    };
    children(posture.skeleton).iter().enumerate().map(offsets).collect()
}

/// The turn nearest to `seen` that takes each offset to its image.
fn fitted(seen: Quat, offsets: &[(Vec3, Vec3)]) -> Quat {
    let Some(&(first, image)) = offsets.first() else { return seen };
    let aimed = Quat::arc(seen * first, image) * seen;
    let second = offsets.iter().find(|(own, _)| TELLING_ANGLES.contains(&degrees(*own, first)));
    second.map_or(aimed, |&(own, other)| twist(image, aimed * own, other) * aimed)
}

/// The nearest rotation that takes axes to axes, if there is one nearby.
pub(super) fn nearest_square(rotation: Quat) -> Option<Quat> {
    let nearest = best(quarter_turns(), |turn| turn.dot(rotation).abs());
    nearest.filter(|square| square.angle_to(rotation).to_degrees() < NEARLY_SQUARE)
}

/// The 24 rotations that take axes to axes.
fn quarter_turns() -> Vec<Quat> {
    let axes = || Mat3::identity().cols.into_iter().flat_map(|axis| [axis, -axis]);
    let square = axes().flat_map(|x| axes().filter(move |y| x.dot(*y) == 0.0).map(move |y| (x, y)));
    square.map(|(x, y)| Quat::from_matrix(Mat3::new(x, y, x.cross(y)))).collect()
}
