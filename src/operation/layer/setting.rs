//! One setting of a layer, as a character's state holds it.

use crate::Sliders;
use crate::pose::Playhead;
use crate::state::{self, Advance, ClipReference, Field, FieldList, Host, StateLayout, fields};
use std::mem::offset_of;
use throng_kernels::{Quad, Scalar, Value};

fields! {
    /// The clips of a setting, each an index into the layer's clip set or −1.
    pub(super) struct OverlayClips / OverlayClipsInLanes {
        overlay: f32,
        base: f32,
        /// Seconds into the overlay, which loops.
        time: f32,
        duration: f32,
    }
}

impl OverlayClips {
    pub const NONE: Self = Self { overlay: -1.0, base: -1.0, time: 0.0, duration: 0.0 };
}

impl OverlayClipsInLanes {
    pub fn none() -> Self {
        let OverlayClips { overlay, base, time, duration } = OverlayClips::NONE;
        let [overlay, base, time, duration] = [overlay, base, time, duration].map(Scalar::from);
        Self { overlay, base, time, duration }
    }

    /// `on` where the switch is positive, else these.
    pub fn switched(self, switch: Scalar, on: Self) -> Self {
        state::switched::<OverlayClips>(switch, on, self)
    }

    /// The clips after this frame's step, and the overlay's playhead for that step.
    pub fn advanced(self, weight: Scalar) -> (Self, Playhead) {
        let unwrapped = self.time + state::seconds();
        let loops = (unwrapped / self.duration).floor();
        // An overlay without duration divides by zero, and stays at its start.
        let time = (unwrapped - loops * self.duration).finite_or_zero();
        let playhead = Playhead {
            previous: self.time,
            loops: loops.finite_or_zero(),
            ..Playhead::at(self.overlay, time, weight)
        };
        (Self { time, ..self }, playhead)
    }
}

/// Where a setting is in the state.
#[derive(Clone, Copy)]
pub(super) struct SettingFields<W> {
    pub clips: Field<OverlayClips, W>,
    /// The base, additive, local and global sliders of each piece of the layer's chains.
    pub sliders: FieldList<Quad, W>,
}

impl SettingFields<Host> {
    /// The place for a setting that the host asks for.
    pub fn waiting(layout: &mut StateLayout, set: usize, pieces: usize) -> Self {
        let clips = layout.host(OverlayClips::NONE);
        let sliders = layout.host_list(&vec![Sliders::OFF.to_quad(); pieces]);
        Self { clips, sliders }.referring_to(set, layout)
    }
}

impl SettingFields<Advance> {
    /// The place for a setting whose fade has started.
    pub fn playing(layout: &mut StateLayout, set: usize, pieces: usize) -> Self {
        let clips = layout.advance(OverlayClips::NONE);
        let sliders = layout.advance_list(&vec![Sliders::OFF.to_quad(); pieces]);
        Self { clips, sliders }.referring_to(set, layout)
    }

    pub fn save_sliders(&self, setting: &SettingInLanes) {
        self.sliders.fields().zip(&setting.sliders).for_each(|(field, &quad)| field.save(quad));
    }
}

impl<W> SettingFields<W> {
    fn referring_to(self, set: usize, layout: &mut StateLayout) -> Self {
        let [overlay, base, time, duration] = [
            offset_of!(OverlayClips, overlay),
            offset_of!(OverlayClips, base),
            offset_of!(OverlayClips, time),
            offset_of!(OverlayClips, duration),
        ]
        .map(|offset| self.clips.number_at(offset));
        layout.clip_references.extend([
            ClipReference { set, clip: overlay, clock: Some((time, duration)) },
            ClipReference { set, clip: base, clock: None },
        ]);
        self
    }

    pub fn load(&self) -> SettingInLanes {
        let clips = self.clips.load();
        SettingInLanes { clips, sliders: self.sliders.fields().map(|field| field.load()).collect() }
    }
}

pub(super) struct SettingInLanes {
    pub clips: OverlayClipsInLanes,
    sliders: Vec<Value<4>>,
}

impl SettingInLanes {
    /// `on` where the switch is positive, else this.
    pub fn switched(&self, switch: Scalar, on: &Self) -> Self {
        let pieces = on.sliders.iter().zip(&self.sliders);
        Self {
            clips: self.clips.switched(switch, on.clips),
            sliders: pieces.map(|(&on, &off)| switch.if_positive(on, off)).collect(),
        }
    }

    /// `weight`, or 0 where every chain is off, since such an overlay fires no events.
    pub fn weight_for_events(&self, weight: Scalar) -> Scalar {
        let globals = self.sliders.iter().map(|quad| {
            let [.., global] = quad.split();
            global
        });
        globals.fold(Scalar::from(0.0), Scalar::at_least).if_positive(weight, 0.0.into())
    }
}
