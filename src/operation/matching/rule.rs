//! The rule that matches one limb: its state, and the correction that it works out.

use super::meeting::LimbRangeInLanes;
use crate::Limb;
use crate::operation::fader::AT_ONCE;
use crate::pose::ik::if_finite;
use crate::pose::{Joint, Pose, World};
use crate::state::{self, Advance, Counter, Field, Finish, Host, StateLayout, fields};
use throng_kernels::{Quad, Quat, Scalar, Vector, when};

/// The float track that can drive a contact's weight.
const CURVE: &str = "AnimationMatching";
/// The radians a second by which a pole may turn against the virtual limb.
const POLE_RATE: f32 = 6.0;
/// Says of a master that is present that the reference belongs just there.
pub(crate) const TOUCHED: f32 = 2.0;

fields! {
    /// A contact's weight, on its way to 0 or 1.
    pub(crate) struct Ramp / RampInLanes {
        weight: f32,
        /// Its change in a second, which is negative while the limb lets go.
        rate: f32,
    }

    struct ContactSetting / ContactSettingInLanes {
        /// 1 if the [`CURVE`] scales the weight, else 0.
        by_curve: f32,
        /// How often a contact was set on a limb that had let go.
        starts: Counter,
    }

    /// A copy of the partner's anchor, in world space.
    pub(crate) struct Master / MasterInLanes {
        position: [f32; 3],
        /// The weight of a rule of the partner's that is matched back to this limb, or 0.
        mutual_weight: f32,
        /// Where the partner's virtual rig has it.
        authored: [f32; 3],
        /// 1 if the partner is there and has been posed, or [`TOUCHED`]. Else it is 0, and the rest
        /// means nothing.
        present: f32,
        /// From its virtual rotation to its real one. A master that is touched has no use for that,
        /// and has its range here.
        turn: [f32; 4],
    }

    struct StoredCorrection / StoredCorrectionInLanes {
        /// At full weight, in model space. It stays when the partner goes.
        offset: [f32; 3],
        /// The host's count of starts when it was worked out.
        starts: f32,
    }

    /// The pelvis's reference in world space, which the Pose stage leaves for the Match stage.
    pub(super) struct PelvisReference / PelvisReferenceInLanes {
        position: [f32; 3],
        weight: f32,
        /// Where the virtual rig has it.
        authored: [f32; 3],
    }
}

impl Ramp {
    /// Sends the weight towards 1 or 0, at the pace of a whole blend in `seconds`.
    pub fn switch(&mut self, on: bool, seconds: f32) {
        let rate = if seconds > 0.0 { seconds.recip().min(AT_ONCE) } else { AT_ONCE };
        self.rate = if on { rate } else { -rate };
        if rate == AT_ONCE {
            self.weight = on.into();
        }
    }
}

/// The fields of a rule that a crowd's contacts work on.
#[derive(Clone, Copy)]
pub(crate) struct ContactState {
    pub ramp: Field<Ramp, Advance>,
    setting: Field<ContactSetting, Host>,
    pub master: Field<Master, Finish>,
}

impl ContactState {
    /// Notes a new contact. A limb that had let go forgets its last correction and pole.
    pub fn start(&self, state: &mut [Quad], by_curve: bool) {
        let had_let_go = self.ramp.read(state).weight == 0.0;
        let setting = self.setting.write(Host, state);
        setting.by_curve = by_curve.into();
        if had_let_go {
            setting.starts.increase();
        }
    }
}

/// What only the pelvis, or only an arm or a leg, has.
enum Extra {
    Reference(Field<PelvisReference, Finish>),
    /// The last pole, in the frame of the virtual upper bone, or zero.
    Pole(Field<[f32; 3], Finish>),
}

pub(crate) struct LimbRule {
    pub limb: Limb,
    /// The bone that is kept true.
    pub(super) reference: usize,
    /// The point of that bone, in its own frame.
    offset: [f32; 3],
    pub contact: ContactState,
    correction: Field<StoredCorrection, Finish>,
    extra: Extra,
}

impl LimbRule {
    pub(super) fn new(
        limb: Limb,
        (reference, offset): (usize, [f32; 3]),
        layout: &mut StateLayout,
    ) -> Self {
        let (ramp, setting) =
            layout.advance_beside_host(Ramp::default(), ContactSetting::default());
        let correction = layout.finish(StoredCorrection::default());
        let master = layout.finish(Master::default());
        let contact = ContactState { ramp, setting, master };
        let extra = match limb {
            Limb::Pelvis => Extra::Reference(layout.finish(PelvisReference::default())),
            _ => Extra::Pole(layout.finish([0.0; 3])),
        };
        Self { limb, reference, offset, contact, correction, extra }
    }

    /// The point that is kept true, given the reference bone's transform.
    pub(super) fn reference_on(&self, bone: Joint) -> Vector {
        bone.translation + bone.rotation.rotate(bone.scale * self.offset)
    }

    pub(super) fn advance(&self) {
        let RampInLanes { weight, rate } = self.contact.ramp.load();
        let weight = rate.mul_add(state::seconds().abs(), weight).clamp(0.0, 1.0);
        self.contact.ramp.save(RampInLanes { weight, rate });
    }

    pub(super) fn weight(&self, pose: &Pose) -> Scalar {
        let ramp = self.contact.ramp.load().weight;
        let by_curve = self.contact.setting.load().by_curve;
        by_curve.if_positive(ramp * pose.float(CURVE).clamp(0.0, 1.0), ramp)
    }

    pub(super) fn save_reference(&self, reference: PelvisReferenceInLanes) {
        self.reference_field().save(reference);
    }

    pub(super) fn load_reference(&self) -> PelvisReferenceInLanes {
        self.reference_field().load()
    }

    fn reference_field(&self) -> Field<PelvisReference, Finish> {
        let Extra::Reference(field) = self.extra else { unreachable!("this is the pelvis's rule") };
        field
    }

    /// The correction as an earlier stage or frame left it.
    pub(super) fn last_correction(&self) -> Vector {
        self.correction.load().offset
    }

    /// `remembered`, or zero where it is from before the contact started.
    fn since_start(&self, remembered: Vector) -> Vector {
        let starts = self.contact.setting.load().starts;
        starts.differs_from(self.correction.load().starts).if_positive([0.0; 3].into(), remembered)
    }

    /// Follows a pole across `line` at a limited rate. No pole suits every direction: where a
    /// target passes close by the shoulder, or opposite the virtual hand, any would swing right round.
    pub(super) fn steadied(&self, wanted: Vector, line: Vector, frame: Quat) -> Vector {
        let Extra::Pole(field) = self.extra else { unreachable!("this is a limb's rule") };
        let line = line.unit_or([0.0; 3]);
        let last = frame.rotate(self.since_start(field.load()));
        let wanted = wanted.unit_or([0.0; 3]);
        let last = line.mul_add(-last.dot(line), last).unit_or(wanted);
        // A frame without time, as after a seek, has no motion to keep smooth.
        let most = state::seconds().abs() * POLE_RATE;
        let gap = most.if_positive((wanted - last).length(), 0.0.into());
        let pole = most.if_less(gap, last.lerp(wanted, most / gap), wanted);
        field.save(frame.inverse().rotate(pole));
        pole
    }

    /// Works out and stores the correction, from the real and the virtual reference in world space.
    pub(super) fn correction(
        &self,
        world: &World,
        weight: Scalar,
        reference: Vector,
        authored: Vector,
        range: Option<LimbRangeInLanes>,
    ) -> Vector {
        let master = self.contact.master.load();
        // The reference belongs where the virtual rigs have it against the anchor.
        let apart = master.turn.rotate(authored - master.authored);
        let error =
            master.position + master.present.if_less(TOUCHED, apart, [0.0; 3].into()) - reference;
        // Two rules that move each other's masters would overshoot at full weight, so they share.
        let share = 1.0 / (weight + master.mutual_weight).at_least(1.0);
        let mut wanted = error.scaled(share);
        if let Some(own) = range {
            // Halfway between two hanging hands is out of both arms' reach.
            let meets = master.present.if_less(TOUCHED, 0.0.into(), master.mutual_weight);
            let detour = when(meets, || {
                let halfway = reference.lerp(master.position, 0.5);
                let partners =
                    LimbRangeInLanes { centre: master.turn.slice(0), radius: master.turn.slice(3) };
                own.nearest_in_both(&partners, halfway) - halfway
            });
            wanted = wanted.accumulate(detour, meets);
        }
        let fresh = world.model_vector(wanted);
        let last = self.since_start(self.last_correction());
        let offset = master.present.if_positive(if_finite(fresh, fresh, last), last);
        let starts = self.contact.setting.load().starts.count;
        self.correction.save(StoredCorrectionInLanes { offset, starts });
        offset
    }
}
