//! Finds where a path rises or falls too steeply for a ramp.

use super::trail::TrailMark;

/// Ground that rises by this much for each metre, or more, is stairs. It is just under 1 in 3.5,
/// so that rounding does not decide about a slope of exactly that.
pub(super) const STEEP: f64 = 0.28;
/// A slope is judged over a rise of these metres: less than a kerb, and more than any jitter.
const LEAST_RISE: f64 = 0.1;
/// That rise must come within these metres, which is the deepest tread that is still steep.
const DEEPEST_TREAD: f64 = 0.6;
/// A level that is shorter than these metres is a tread, not a landing.
pub(super) const SHORTEST_LANDING: f64 = 0.3;
/// A climb takes in the mark beyond either end if the slope to it is still over this.
const STILL_RISING: f64 = 0.05;

/// A steep part of a path, from one mark to a later one. It may take in a little of each level.
#[derive(Clone, Copy, Debug)]
pub(super) struct Climb {
    pub first: usize,
    pub last: usize,
    /// 1 on the way up, and −1 on the way down.
    pub sign: f64,
}

/// The climbs of a path, in order. Neighbours share at most a mark.
pub(super) fn climbs(marks: &[TrailMark]) -> Vec<Climb> {
    let rise = |from: usize, to: usize| marks[to].place.y - marks[from].place.y;
    let run = |from: usize, to: usize| marks[to].distance - marks[from].distance;
    let mut climbs = Vec::<Climb>::new();
    for first in 0..marks.len() {
        let near = (first + 1..marks.len())
            .take_while(|&to| to == first + 1 || run(first, to) <= DEEPEST_TREAD);
        let risen = near.into_iter().find(|&to| rise(first, to).abs() >= LEAST_RISE);
        let Some(last) = risen.filter(|&to| rise(first, to).abs() >= STEEP * run(first, to)) else {
            continue;
        };
        let sign = rise(first, last).signum();
        match climbs.last_mut() {
            Some(climb) if climb.sign == sign && run(climb.last, first) < SHORTEST_LANDING => {
                climb.last = climb.last.max(last);
            }
            Some(climb) if climb.last >= last => {}
            before => {
                let first = before.map_or(first, |climb| climb.last.max(first));
                climbs.push(Climb { first, last, sign });
            }
        }
    }
    for index in 0..climbs.len() {
        let earliest = index.checked_sub(1).map_or(0, |before| climbs[before].last);
        let latest = climbs.get(index + 1).map_or(marks.len() - 1, |after| after.first);
        let Climb { first, last, sign } = &mut climbs[index];
        let rises = |from: usize| *sign * rise(from, from + 1) > STILL_RISING * run(from, from + 1);
        *first -= usize::from(*first > earliest && rises(*first - 1));
        *last += usize::from(*last < latest && rises(*last));
    }
    climbs
}
