//! Matches limbs to partners.

use super::{Character, Crowd, control, idle};
use crate::arguments::{Growing, Name, answer, create, ends_with, free, need, read};
use crate::program::ik::limb_of;
use crate::status::{Result, Status};
use std::mem::MaybeUninit;
use throng::Partner;

/// How one limb is matched to a partner.
#[repr(C)]
pub struct Contact<'a> {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// The partner, which may be freed after the call.
    pub partner: Option<&'a Partner>,
    /// A master bone or socket of the partner's matching.
    pub master: Name,
    /// An event of the character's own clips that enables the contact, or null.
    pub on_event: Name,
    /// The event that disables it, if there is an `on_event`.
    pub off_event: Name,
    /// The seconds that the weight takes from 0 to 1; 0 switches at once.
    pub blend_seconds: f32,
    /// Whether the weight moves towards 0, rather than 1.
    pub disabled: bool,
    /// Whether the weight is multiplied by the character's `AnimationMatching` float track.
    pub weighted_by_curve: bool,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: [MaybeUninit<u8>; 2],
    /// Whether the master itself is the limb's goal, wherever the clips have the two. Limbs that
    /// reach for each other meet halfway, so the partners need no paired clips.
    pub touching: bool,
    /// Never read either.
    pub reserved2: [MaybeUninit<u8>; 7],
}

// SAFETY: it starts with its size, and holds only numbers, flags and pointers that may be null.
unsafe impl Growing for Contact<'_> {}
ends_with!(Contact<'static>, reserved2);

impl Contact<'_> {
    fn get(&self) -> Result<throng::Contact<'_>> {
        let mut contact = throng::Contact::new(need(self.partner)?, self.master.text()?)
            .enabled(!self.disabled)
            .blend_time(self.blend_seconds);
        if let Some(on) = self.on_event.optional()? {
            contact = contact.switched_by(on, self.off_event.text()?);
        }
        if self.touching {
            contact = contact.touching();
        }
        Ok(if self.weighted_by_curve { contact.weighted_by_curve() } else { contact })
    }
}

/// Makes a character a partner for contacts of this or another crowd.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_partner(
    crowd: Option<&Crowd>,
    character: Character,
    partner: Option<&mut *mut Partner>,
) -> Status {
    create(partner, || Ok(idle(crowd)?.partner(throng::Character::from_bits(character))?))
}

/// Frees the handle of a partner. Contacts with it stay.
#[unsafe(no_mangle)]
pub extern "C" fn throng_partner_free(partner: Option<Box<Partner>>) {
    free(partner);
}

/// Matches a `THRONG_LIMB_` to a partner, or with null lets it go over its blend time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_contact(
    crowd: Option<&mut Crowd>,
    character: Character,
    limb: u32,
    contact: *const Contact,
) -> Status {
    control(crowd, character, |crowd, character| -> Result<()> {
        // SAFETY: the crate's contract.
        let given = (!contact.is_null()).then(|| unsafe { read(contact) }).transpose()?;
        let contact = given.as_ref().map(Contact::get).transpose()?;
        Ok(crowd.set_contact(character, limb_of(limb)?, contact)?)
    })
}

/// Gives how far the contact of a `THRONG_LIMB_` has blended in, from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_contact_weight(
    crowd: Option<&Crowd>,
    character: Character,
    limb: u32,
    weight: Option<&mut f32>,
) -> Status {
    let character = throng::Character::from_bits(character);
    answer(weight, || Ok(idle(crowd)?.contact_weight(character, limb_of(limb)?)?))
}
