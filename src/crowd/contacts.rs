//! Who is matched to whom.

use super::board::Board;
use super::link::{LET_GO_SECONDS, Link, Partner};
use super::{Character, Crowd};
use crate::error::find;
use crate::operation::matching::{LimbRule, MatchOperation};
use crate::{Error, Limb, Result};
use std::sync::Arc;

impl Drop for Crowd {
    fn drop(&mut self) {
        self.shared.board.iter().for_each(|board| board.vacate_all());
    }
}

/// The settings by which one limb is matched to a partner.
#[derive(Clone, Debug)]
pub struct Contact<'a> {
    partner: &'a Partner,
    master: &'a str,
    enabled: bool,
    blend_seconds: f32,
    curve: bool,
    touches: bool,
    events: Option<[&'a str; 2]>,
}

impl<'a> Contact<'a> {
    /// Keeps the limb true to `master`, a master bone or socket of the partner's [`crate::Matching`].
    /// It is enabled, and blends in and out over 0.2 s.
    pub fn new(partner: &'a Partner, master: &'a str) -> Self {
        Self {
            partner,
            master,
            enabled: true,
            blend_seconds: 0.2,
            curve: false,
            touches: false,
            events: None,
        }
    }

    /// Makes the master itself the limb's goal, wherever the clips have the two. Limbs that reach
    /// for each other meet halfway, as in a handshake, so the partners need no paired clips.
    pub fn touching(self) -> Self {
        Self { touches: true, ..self }
    }

    /// Whether the weight moves towards 1, rather than 0.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// The time that the weight takes from 0 to 1; 0 switches at once.
    pub fn blend_time(self, seconds: f32) -> Self {
        Self { blend_seconds: seconds, ..self }
    }

    /// Multiplies the weight by the character's `AnimationMatching` float track, or by 0 without one.
    pub fn weighted_by_curve(self) -> Self {
        Self { curve: true, ..self }
    }

    /// Lets two events of the character's own clips enable and disable it.
    pub fn switched_by(self, on: &'a str, off: &'a str) -> Self {
        Self { events: Some([on, off]), ..self }
    }
}

impl Crowd {
    /// A character as a partner for [`Contact::new`].
    ///
    /// # Errors
    ///
    /// Fails if the program does not match contacts.
    pub fn partner(&self, character: Character) -> Result<Partner> {
        self.row(character)?;
        let missing =
            || Error::invalid("the program matches no contacts; add `match_contacts` to it");
        Ok(Partner { board: self.shared.board.clone().ok_or_else(missing)?, character })
    }

    /// Matches a limb to a partner, or with `None` lets it go over its blend time. If the partner
    /// is removed, the limb lets go over at least 0.2 s.
    ///
    /// # Errors
    ///
    /// Fails if the program's matching lacks the limb, the partner's lacks the master, or no clip
    /// has an event that is named.
    pub fn set_contact(
        &mut self,
        character: Character,
        limb: Limb,
        contact: Option<Contact>,
    ) -> Result<()> {
        let row = self.row(character)?;
        let matching = self.partner(character)?.board.matching.clone();
        let index = rule_of(&matching, limb)?;
        let rule = &matching.rules[index];
        let link = contact.as_ref().map(|contact| self.link(rule, contact)).transpose()?;
        if link.as_ref().is_some_and(|link| link.touches) {
            self.shared.board.iter().for_each(|board| board.show_ranges());
        }
        self.wake(row);
        let old = std::mem::replace(&mut self.links[row * matching.rules.len() + index], link);
        let (state, _) = self.quads_mut(character)?;
        let (on, seconds) = match contact {
            Some(contact) => {
                rule.contact.start(state, contact.curve);
                (contact.enabled, contact.blend_seconds)
            }
            None => (false, old.map_or(LET_GO_SECONDS, |old| old.blend_seconds)),
        };
        rule.contact.ramp.reset(state).switch(on, seconds);
        Ok(())
    }

    /// How far a limb's contact has blended in, from 0 to 1, before any curve scales it.
    ///
    /// # Errors
    ///
    /// Fails if the program's matching lacks the limb.
    pub fn contact_weight(&self, character: Character, limb: Limb) -> Result<f32> {
        let matching = &self.partner(character)?.board.matching;
        Ok(matching.rules[rule_of(matching, limb)?]
            .contact
            .ramp
            .read(self.quads(character)?)
            .weight)
    }

    fn link(&self, rule: &LimbRule, contact: &Contact) -> Result<Link> {
        let Partner { board, character } = contact.partner;
        let anchor = find(
            "master",
            contact.master,
            board.matching.anchors.iter().map(|anchor| anchor.name.as_str()),
        )?;
        let event = |name| {
            find("event", name, self.event_names().iter().map(String::as_str))
                .map(|index| index as u32)
        };
        let events = contact
            .events
            .map(|[on, off]| Ok::<_, Error>([event(on)?, event(off)?]))
            .transpose()?;
        board.watch(*character);
        let movers = board.matching.anchors[anchor].movers;
        Ok(Link {
            partner: contact.partner.clone(),
            limb: rule.limb,
            ramp: rule.contact.ramp,
            anchor: anchor as u32,
            movers,
            blend_seconds: contact.blend_seconds,
            touches: contact.touches,
            events,
        })
    }

    /// After the state was replaced: seats every character, and lets go of each contact whose
    /// character was not in the same row `before`.
    pub(super) fn reseat(&mut self, mut kept: impl FnMut(usize, Option<Character>) -> bool) {
        let Some(board) = &self.shared.board else { return };
        let (rules, stride) = (&board.matching.rules, self.shared.stride());
        board.vacate_all();
        for row in 0..self.capacity() {
            let character = self.roster.character(row);
            character.into_iter().for_each(|character| board.seat(character));
            let links = &mut self.links[row * rules.len()..][..rules.len()];
            if !kept(row, character) {
                links.fill_with(|| None);
            }
            for (rule, _) in rules.iter().zip(links).filter(|(_, link)| link.is_none()) {
                let state = &mut self.state[row * stride..];
                rule.contact.ramp.reset(state).switch(false, LET_GO_SECONDS);
            }
        }
    }

    /// Takes over another crowd's board and contacts, if its matching has the same parts.
    pub(super) fn inherit_contacts(&mut self, old: &mut Self) {
        let Some((new_board, old_board)) =
            self.shared.board.as_mut().zip(old.shared.board.as_mut())
        else {
            return;
        };
        let parts = |board: &Board| {
            let anchors =
                board.matching.anchors.iter().map(|anchor| (anchor.name.clone(), anchor.movers));
            let rules =
                board.matching.rules.iter().map(|rule| (rule.limb, rule.contact.ramp.first()));
            (Vec::from_iter(anchors), Vec::from_iter(rules))
        };
        if parts(new_board) != parts(old_board) {
            return;
        }
        if old_board.shows_ranges() {
            new_board.show_ranges();
        }
        // Other crowds' contacts name the old board, so it stays in use if it has the right size.
        if new_board.capacity() == old_board.capacity() {
            std::mem::swap(new_board, old_board);
        }
        let (names, old_names) = (&self.shared.tapes.events.names, &old.shared.tapes.events.names);
        let renumber = |event: u32| {
            let index =
                old_names.get(event as usize).and_then(|name| names.binary_search(name).ok());
            index.map_or(u32::MAX, |index| index as u32)
        };
        for (place, link) in self.links.iter_mut().zip(&mut old.links) {
            *place = link.take().and_then(|mut link| {
                link.events = link.events.map(|events| events.map(renumber));
                if Arc::ptr_eq(&link.partner.board, old_board) {
                    link.moved_to(new_board)
                } else {
                    Some(link)
                }
            });
        }
    }
}

fn rule_of(matching: &MatchOperation, limb: Limb) -> Result<usize> {
    let missing =
        || Error::invalid(format!("the program does not match {limb:?}; add it to its `Matching`"));
    matching.rules.iter().position(|rule| rule.limb == limb).ok_or_else(missing)
}
