//! A contact with a partner, as a frame works on it.

use super::Character;
use super::board::{Board, LIMBS, MOVERS, PARTNERS, POSED, PUBLISHED, SHIFT, TOUCHES};
use crate::Limb;
use crate::operation::matching::{
    ANCHOR_QUADS, LimbRange, Master, MatchOperation, Ramp, TOUCHED, WEIGHT_QUADS,
};
use crate::state::{Advance, Field, Finish, Stored};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use throng_kernels::Quad;

/// A contact whose partner is removed fades out over at least this long.
pub(super) const LET_GO_SECONDS: f32 = 0.2;

/// A character that others can be matched to, from its own crowd or from another.
#[derive(Clone)]
pub struct Partner {
    pub(super) board: Arc<Board>,
    pub(super) character: Character,
}

impl Partner {
    /// Whether it is still in its crowd.
    #[inline]
    pub(super) fn is_seated(&self) -> bool {
        self.board.is_seated(self.character)
    }
}

impl std::fmt::Debug for Partner {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Partner").field(&self.character).finish()
    }
}

/// A contact, resolved.
pub(super) struct Link {
    pub partner: Partner,
    pub limb: Limb,
    pub ramp: Field<Ramp, Advance>,
    /// An index into the anchors of the partner's matching.
    pub anchor: u32,
    /// The partner's limbs that move the anchor.
    pub movers: u32,
    pub blend_seconds: f32,
    pub touches: bool,
    /// The names of the events that enable and disable it.
    pub events: Option<[u32; 2]>,
}

impl Drop for Link {
    fn drop(&mut self) {
        self.partner.board.unwatch(self.partner.character);
    }
}

/// Whether any of a character's contacts has weight.
pub(super) fn is_matched(matching: &MatchOperation, state: &[Quad]) -> bool {
    matching.rules.iter().any(|rule| rule.contact.ramp.read(state).weight > 0.0)
}

/// Copies the partners' anchors for the rules of one phase into a character's state.
#[inline]
pub(super) fn gather(
    matching: &MatchOperation,
    (own, links): (Character, &[Option<Link>]),
    pelvis_phase: bool,
    state: &mut [Quad],
) {
    for (rule, link) in matching
        .rules
        .iter()
        .zip(links)
        .filter(|(rule, _)| (rule.limb == Limb::Pelvis) == pelvis_phase)
    {
        let master = rule.contact.master.write(Finish, state);
        match link {
            Some(link) => link.gather(own, master),
            None => master.present = 0.0,
        }
    }
}

impl Link {
    /// What [`Board::publish`] shows of it.
    pub fn shown(&self) -> (Limb, Character, u32) {
        (self.limb, self.partner.character, self.movers | if self.touches { TOUCHES } else { 0 })
    }

    /// Switches the contact on or off, if an event that Advance has fired is one of its own.
    pub fn hear(&self, event: u32, state: &mut [Quad]) {
        let heard =
            self.events.filter(|events| events.contains(&event) && self.partner.is_seated());
        if let Some([on, _]) = heard {
            self.ramp.write(Advance, state).switch(event == on, self.blend_seconds);
        }
    }

    /// Starts to fade out a contact whose partner Advance has found gone.
    #[cold]
    pub fn let_go(&self, state: &mut [Quad]) {
        self.ramp.write(Advance, state).switch(false, self.blend_seconds.max(LET_GO_SECONDS));
    }

    /// The same contact with a partner who has moved to another board, unless it has no seat there.
    pub fn moved_to(mut self, board: &Arc<Board>) -> Option<Self> {
        let character = self.partner.character;
        ((character.seat as usize) < board.capacity()).then(|| {
            board.watch(character);
            std::mem::replace(&mut self.partner.board, board.clone()).unwatch(character);
            self
        })
    }

    /// Copies the partner's anchor from its board. `own` is the character that has this contact.
    #[inline]
    fn gather(&self, own: Character, master: &mut Master) {
        let Partner { board, character } = &self.partner;
        let words = board.words(*character);
        let (header, published) =
            words.split_first_chunk::<PUBLISHED>().expect("a seat has a header");
        let word = |index: usize| header[index].load(Relaxed);
        if word(POSED) != character.serial {
            master.present = 0.0;
            return;
        }
        let anchor = &published[4 * (WEIGHT_QUADS + ANCHOR_QUADS * self.anchor as usize)..];
        let anchor: &[_; Master::NUMBERS] = anchor.first_chunk().expect("the seat has the anchor");
        *master = bytemuck::cast(anchor.each_ref().map(|word| word.load(Relaxed)));
        master.present = if self.touches { TOUCHED } else { 1.0 };

        // Anchors are published before the pelvises move, so a limb's phase adds that move.
        let (pelvis_phase, pelvis) = (self.limb == Limb::Pelvis, 1 << Limb::Pelvis as u32);
        let is_shifted = !pelvis_phase && self.movers & pelvis != 0;
        let shift = |point: &mut [f32; 3]| {
            if is_shifted {
                (0..3).for_each(|axis| point[axis] += f32::from_bits(word(SHIFT + axis)));
            }
        };
        shift(&mut master.position);
        // The partner's limb of this phase that moves the anchor, if any, may be matched back.
        let other =
            (self.movers & if pelvis_phase { pelvis } else { !pelvis }).trailing_zeros() as usize;
        if other < LIMBS
            && word(PARTNERS + other) == own.serial
            && word(MOVERS + other) & 1 << self.limb as u32 != 0
        {
            master.mutual_weight = f32::from_bits(published[other].load(Relaxed));
            if self.touches {
                // A partner that does not touch shows no range, and so sets no bounds.
                let mut range = LimbRange { centre: master.position, radius: f32::INFINITY };
                if word(MOVERS + other) & TOUCHES != 0 {
                    range = board.range(*character, self.anchor as usize);
                    shift(&mut range.centre);
                }
                master.turn = bytemuck::cast(range);
            }
        }
    }
}
