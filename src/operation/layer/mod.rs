//! The root-space layer as an operation, with its cross-fades between settings.

use super::chains::Chains;
use super::fader::Fader;
use super::state::{self, ClipReference};
use super::{Form, LayerSlot, Pass, ProgramBuilder, Voice};
use crate::pose::{Joint, Playhead, Pose, clip_number};
use crate::{ClipSet, Error, Layer, Result, Sliders};
use throng_kernels::{Quad, Quat, Scalar, Value, io, revise, when};

/// The first quad of a voice without a setting.
const SILENT: Quad = [-1.0, -1.0, 0.0, 0.0];
/// The most forms of a layer that get tapes of their own.
const MAX_FORMS: usize = 4;

/// A layer's settings are voices of a fader: the newest, the older ones, then the one that waits.
/// Each has a quad of overlay clip, base clip, time and duration, then one for each piece
/// of the chains. The fader's spare number is the form of the setting that was requested last.
#[derive(Clone)]
pub(crate) struct LayerPlan {
    clips: ClipSet,
    chains: Chains,
    fader: Fader,
    first_voice: usize,
    /// The numbers that say which chains the setting that was requested last has.
    members: Vec<usize>,
    /// That of no setting, and those of the first settings that it was declared with.
    pub forms: Vec<Form>,
}

impl ProgramBuilder {
    /// Lays an overlay on the top pose, the locomotion, in root space: the locomotion's difference
    /// from a base pose is put on the overlay, and the result is blended with the locomotion.
    ///
    /// With [`crate::Crowd::set_layer`] each character may be given any setting that uses only the
    /// clips and chains of `settings`, of which there must be at least one. The chains of one
    /// setting may have no bone in common. Bones in no chain, and the root, keep the locomotion's.
    /// Of the overlays that have a chain on, the heaviest fires its events.
    pub fn layer(&mut self, settings: &[Layer]) -> LayerSlot {
        let slot = LayerSlot(self.plan.layers.len());
        let parts = clips_of(settings)
            .and_then(|clips| Ok((Chains::new(clips.skeleton(), settings)?, clips)));
        match parts {
            Ok((chains, clips)) => self.add_layer_slot(&clips, &chains, settings),
            Err(cause) => self.refuse("layer", cause),
        };
        slot
    }

    fn add_layer_slot(
        &mut self,
        clips: &ClipSet,
        chains: &Chains,
        settings: &[Layer],
    ) -> &mut Self {
        let (set, fader) =
            (self.register(clips), Fader::new(&mut self.plan.state, self.live_fades));
        let (mut forms, is_first) = (vec![Form::OFF], self.plan.layers.is_empty());
        for setting in settings {
            let mut sliders = vec![[0.0; 4]; chains.piece_count()];
            let form = chains.write(Some(setting), &mut sliders).map(|()| Form::of(&sliders));
            let is_new = |form: &Form| {
                forms.len() < MAX_FORMS && form.0.is_finite() && !forms.contains(form)
            };
            forms.extend(form.ok().filter(is_new));
        }
        let members =
            (0..chains.member_numbers()).map(|_| self.plan.state.add_number(0.0)).collect();
        let layer = LayerPlan {
            forms,
            members,
            clips: clips.clone(),
            chains: chains.clone(),
            fader,
            first_voice: self.plan.state.quads.len(),
        };
        for _ in 0..=layer.waiting() {
            let sliders = vec![Sliders::OFF.to_quad(); chains.piece_count()];
            let first = 4 * self.plan.state.add_quads([SILENT].into_iter().chain(sliders));
            let references = [(first, Some((first + 2, first + 3))), (first + 1, None)];
            self.plan.state.clip_references.extend(references.map(|(clip, clock)| ClipReference {
                set,
                clip,
                clock,
            }));
        }
        self.plan.state.meaning.extend(chains.meaning().bytes());
        self.plan.layers.push(layer.clone());
        self.push("layer", move |evaluation| {
            if evaluation.pass == Pass::Advance {
                let voice = |playhead| Voice { set, playhead, mirrored: 0.0.into() };
                let mut entry = evaluation.pop()?;
                entry.overlays.push(layer.advance().into_iter().map(voice).collect());
                evaluation.push(entry);
                return Ok(());
            }
            let (body, form) = (evaluation.body, evaluation.constants.and_then(|own| own.form));
            evaluation.change(|locomotion| {
                layer.evaluate(&locomotion, form.filter(|_| is_first), |pose| {
                    if locomotion.fitted { pose.fit(body) } else { pose }
                })
            })
        })
    }
}

/// The clips of some settings, once each.
fn clips_of(settings: &[Layer]) -> Result<ClipSet> {
    let mut clips = Vec::new();
    for clip in settings.iter().flat_map(|setting| setting.base.iter().chain([&setting.overlay])) {
        if !clips.contains(clip) {
            clips.push(clip.clone());
        }
    }
    if clips.is_empty() {
        return Err(Error::invalid("it has no setting; give at least one"));
    }
    ClipSet::new(clips)
}

impl LayerPlan {
    fn waiting(&self) -> usize {
        self.fader.older + 1
    }

    fn quad(&self, voice: usize) -> usize {
        self.first_voice + voice * (1 + self.chains.piece_count())
    }

    /// Makes a setting wait for its fade; `None` is the plain locomotion.
    pub fn request(&self, state: &mut [Quad], setting: Option<&Layer>, seconds: f32) -> Result<()> {
        let mut header = SILENT;
        if let Some(Layer { overlay, base, .. }) = setting {
            let base = base.as_ref().map(|base| self.clips.place(base)).transpose()?;
            header =
                [self.clips.place(overlay)? as f32, clip_number(base), 0.0, overlay.duration()];
        }
        self.chains.write(setting, self.sliders(state, self.waiting()))?;
        state[self.quad(self.waiting())] = header;
        for (number, &place) in self.members.iter().enumerate() {
            state.as_flattened_mut()[place] = self.chains.members(setting, number);
        }
        self.note_form(state, self.waiting());
        self.fader.request(state, seconds);
        Ok(())
    }

    /// Changes the setting that was requested last.
    pub fn set_sliders(&self, state: &mut [Quad], chain: &str, sliders: Sliders) -> Result<()> {
        let voice = if self.fader.is_waiting(state) { self.waiting() } else { 0 };
        let chain =
            self.chains.named(chain, |number| state.as_flattened()[self.members[number]])?;
        self.chains.fill(chain, sliders, self.sliders(state, voice));
        self.note_form(state, voice);
        Ok(())
    }

    fn sliders<'a>(&self, state: &'a mut [Quad], voice: usize) -> &'a mut [Quad] {
        &mut state[self.quad(voice) + 1..][..self.chains.piece_count()]
    }

    fn note_form(&self, state: &mut [Quad], voice: usize) {
        state.as_flattened_mut()[self.fader.spare()] = Form::of(self.sliders(state, voice)).0;
    }

    /// The index among its forms of a character's, unless that is another or is fading.
    #[inline]
    pub fn steady_form(&self, state: &[Quad]) -> Option<usize> {
        let own = Form(state.as_flattened()[self.fader.spare()]);
        self.forms.iter().position(|&form| form == own).filter(|_| self.fader.is_steady(state))
    }

    /// Moves the fades and the overlays' times on, and gives each overlay's step.
    fn advance(&self) -> Vec<Playhead> {
        let later = |header: Value<4>, weight: Scalar| {
            let [overlay, base, previous, duration] = header.split();
            let unwrapped = previous + state::seconds();
            let loops = (unwrapped / duration).floor();
            let time = (unwrapped - loops * duration).finite_or_zero();
            let playhead = Playhead {
                previous,
                loops: loops.finite_or_zero(),
                ..Playhead::at(overlay, time, weight)
            };
            (Value::join([overlay, base, time, duration]), playhead)
        };
        // An overlay whose chains are all off fires no events.
        let heard = |weight: Scalar, sliders: &dyn Fn(usize) -> Value<4>| {
            let globals = (1..=self.chains.piece_count()).map(|part| sliders(part).slice::<1>(3));
            globals.fold(Scalar::from(0.0), Scalar::at_least).if_positive(weight, 0.0.into())
        };
        let fade = self.fader.load();
        let (newest, busy) = (io::load(self.quad(0)), fade.fading() + fade.waiting);
        let (header, weight, older) = when(busy, || {
            let (fade, shift) = fade.advance(state::seconds());
            self.fader.save(&fade);
            let moved = |voice: usize, part: usize| {
                let (from, moves) = if voice == 0 {
                    (self.waiting(), shift.starts)
                } else {
                    (0, shift.takes[voice - 1])
                };
                moves.if_positive(
                    io::load(self.quad(from) + part),
                    io::load(self.quad(voice) + part),
                )
            };
            for voice in 0..self.waiting() {
                (1..=self.chains.piece_count())
                    .for_each(|part| io::save(self.quad(voice) + part, moved(voice, part)));
            }
            let older = Vec::from_iter((1..self.waiting()).map(|voice| {
                let weight = fade.weights[voice - 1];
                let (header, playhead) =
                    later(moved(voice, 0), heard(weight, &|part| moved(voice, part)));
                // A voice that has faded out names no clip, so that a reload may drop that.
                let header = weight.if_positive(header, SILENT.into());
                io::save(self.quad(voice), busy.if_positive(header, io::load(self.quad(voice))));
                playhead
            }));
            (moved(0, 0), heard(fade.newest(), &|part| moved(0, part)), older)
        });
        let steady = heard(1.0.into(), &|part| io::load(self.quad(0) + part));
        let (header, playhead) =
            later(busy.if_positive(header, newest), busy.if_positive(weight, steady));
        io::save(self.quad(0), header);
        let audible =
            |old: Playhead| Playhead { weight: busy.if_positive(old.weight, 0.0.into()), ..old };
        [playhead].into_iter().chain(older.into_iter().map(audible)).collect()
    }

    /// The layered pose; with a form, for characters who are steady in that.
    fn evaluate(
        &self,
        locomotion: &Pose,
        form: Option<Form>,
        level: impl Fn(Pose) -> Pose,
    ) -> Result<Pose> {
        if self.clips.additive().is_some() {
            return Err(Error::invalid("its clips are additive; apply those with `additive`"));
        }
        let chains = &self.chains.piece_of_each_bone;
        let setting = |voice: usize, weight: Scalar| {
            let [overlay, base, time, _] = io::load(self.quad(voice)).split();
            let sample = |clip, time| level(self.clips.sample(&Playhead::at(clip, time, weight)));
            let sliders = Vec::from_iter((0..self.chains.piece_count()).map(|piece| {
                let sliders = io::load(self.quad(voice) + 1 + piece).split();
                form.map_or(sliders, |form| form.fix(piece, sliders))
            }));
            locomotion.layer(
                &|| [sample(base, 0.0.into()), sample(overlay, time)],
                chains,
                &sliders,
            )
        };
        let (mut pose, fade) = (setting(0, 1.0.into())?, self.fader.load());
        if form.is_some() {
            return Ok(pose);
        }
        let chained = Vec::from_iter((0..chains.len()).filter(|&bone| chains[bone].is_some()));
        let (newest, mut faded) =
            (Vec::from_iter(chained.iter().map(|&bone| pose.joints[bone].rotation)), Vec::new());
        let rotations = revise(fade.fading(), &newest, |newest| {
            let older = |(place, &weight): (usize, &Scalar)| {
                Ok((when(weight, || setting(place + 1, weight))?, weight))
            };
            let older = fade.weights.iter().enumerate().map(older).collect::<Result<Vec<_>>>()?;
            for (&bone, &rotation) in chained.iter().zip(newest) {
                let parts = older.iter().map(|(pose, weight)| (pose.joints[bone], *weight));
                let parts = Vec::from_iter(
                    [(Joint { rotation, ..pose.joints[bone] }, fade.newest())]
                        .into_iter()
                        .chain(parts),
                );
                faded.push(Joint::mix(
                    &parts,
                    Joint { rotation: Quat::identity(), ..locomotion.joints[bone] },
                ));
            }
            Ok::<_, Error>(faded.iter().map(|joint| joint.rotation).collect())
        })?;
        for ((&bone, faded), rotation) in chained.iter().zip(faded).zip(rotations) {
            pose.joints[bone] =
                Joint { rotation, ..pose.joints[bone].switched(fade.fading(), faded) };
        }
        Ok(pose)
    }
}
