//! Which style each character walks in, and the fade from the one before.

use crate::operation::fader::Fader;
use crate::state::{self, Advance, Field, Host, StateLayout, fields};
use throng_kernels::{Quad, Scalar, rarely};

fields! {
    /// Indices of styles.
    struct StylePair / StylePairInLanes {
        newest: f32,
        older: f32,
    }
}

/// Where a character's style is in the state.
#[derive(Clone, Copy)]
pub(super) struct StyleState {
    fader: Fader,
    /// The style that was requested last.
    requested: Field<f32, Host>,
    playing: Field<StylePair, Advance>,
}

/// The two styles of a fade. Outside one, the minor has no share.
#[derive(Clone, Copy)]
pub(super) struct StyleMix {
    pub major: Scalar,
    pub minor: Scalar,
    /// From 0 to a half.
    pub minor_share: Scalar,
}

impl StyleState {
    pub fn new(layout: &mut StateLayout) -> Self {
        let (fader, requested) = Fader::new(layout, 1);
        Self { fader, requested, playing: layout.advance(StylePair::default()) }
    }

    pub fn requested(&self, state: &[Quad]) -> usize {
        *self.requested.read(state) as usize
    }

    pub fn request(&self, state: &mut [Quad], style: usize, seconds: f32) {
        *self.requested.write(Host, state) = style as f32;
        self.fader.request(state, seconds);
    }

    /// The mix, after this frame's step if it is `advancing`.
    pub fn mix(&self, advancing: bool) -> StyleMix {
        let (fade, mut pair) = (self.fader.load(), self.playing.load());
        let mut fading = fade.fading();
        if advancing {
            let (busy, (later, left)) = rarely(fade.busy(), || {
                let (fade, shift) = fade.advance(state::seconds());
                let newest = shift.starts.if_positive(self.requested.load(), pair.newest);
                let later = StylePairInLanes {
                    newest,
                    older: shift.takes[0].if_positive(pair.newest, pair.older),
                };
                self.fader.save(&fade);
                self.playing.save(later);
                (later, fade.fading())
            });
            pair = state::switched::<StylePair>(busy, later, pair);
            fading = busy.if_positive(left, 0.0.into());
        }
        StyleMix {
            major: fading.if_less(0.5, pair.newest, pair.older),
            minor: fading.if_less(0.5, pair.older, pair.newest),
            minor_share: fading.at_most(1.0 - fading),
        }
    }
}
