//! The root-space layer as an operation, with its cross-fades between settings.

mod chains;
mod setting;

use super::fader::Fader;
use super::{Declarations, Evaluation, Form, Playing};
use crate::pose::{Joint, Playhead, Pose, clip_number};
use crate::state::{self, Advance, Field, Host};
use crate::{Clip, ClipSet, Error, Layer, Result, Sliders};
use chains::Chains;
use setting::{OverlayClips, OverlayClipsInLanes, SettingFields};
use throng_kernels::{Quad, Quat, Scalar, rarely, revise, when};

/// The most forms of a layer that get tapes of their own.
const MAX_FORMS: usize = 4;

#[derive(Clone)]
pub(crate) struct LayerOperation {
    clips: ClipSet,
    /// The index of `clips` among the program's sets.
    set: usize,
    chains: Chains,
    fader: Fader,
    newest: SettingFields<Advance>,
    /// The settings that are fading out, in the fader's places.
    older: Vec<SettingFields<Advance>>,
    /// The setting whose fade has yet to start.
    waiting: SettingFields<Host>,
    /// The form of the setting that was requested last.
    form: Field<f32, Host>,
    /// The numbers that say which chains that setting has.
    members: Vec<Field<f32, Host>>,
    /// That of no setting, and those of the first settings that it was declared with.
    pub forms: Vec<Form>,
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

/// The form of no setting, and those of the first few settings.
fn forms_of(settings: &[Layer], chains: &Chains) -> Vec<Form> {
    let mut forms = vec![Form::OFF];
    for setting in settings {
        let mut sliders = vec![[0.0; 4]; chains.piece_count()];
        let form = chains.write(Some(setting), &mut sliders).map(|()| Form::of(&sliders));
        let is_new =
            |form: &Form| forms.len() < MAX_FORMS && form.0.is_finite() && !forms.contains(form);
        forms.extend(form.ok().filter(is_new));
    }
    forms
}

impl LayerOperation {
    pub fn new(settings: &[Layer], live_fades: usize, declared: &mut Declarations) -> Result<Self> {
        let clips = clips_of(settings)?;
        let chains = Chains::new(clips.skeleton(), settings)?;
        let set = declared.clip_set(&clips);
        let (layout, pieces) = (&mut declared.state, chains.piece_count());
        layout.meaning.extend(chains.meaning().bytes());
        let (fader, form) = Fader::new(layout, live_fades);
        Ok(Self {
            members: (0..chains.member_numbers()).map(|_| layout.host(0.0)).collect(),
            newest: SettingFields::playing(layout, set, pieces),
            older: (0..live_fades).map(|_| SettingFields::playing(layout, set, pieces)).collect(),
            waiting: SettingFields::waiting(layout, set, pieces),
            forms: forms_of(settings, &chains),
            clips,
            set,
            chains,
            fader,
            form,
        })
    }

    /// Makes a setting wait for its fade; `None` is the plain locomotion.
    pub fn request(&self, state: &mut [Quad], setting: Option<&Layer>, seconds: f32) -> Result<()> {
        let mut clips = OverlayClips::NONE;
        if let Some(Layer { overlay, base, .. }) = setting {
            clips.base = clip_number(base.as_ref().map(|base| self.clips.place(base)).transpose()?);
            clips.overlay = self.clips.place(overlay)? as f32;
            clips.duration = overlay.duration();
        }
        let sliders = self.waiting.sliders.write(Host, state);
        self.chains.write(setting, sliders)?;
        *self.form.write(Host, state) = Form::of(sliders).0;
        *self.waiting.clips.write(Host, state) = clips;
        for (number, field) in self.members.iter().enumerate() {
            *field.write(Host, state) = self.chains.members(setting, number);
        }
        self.fader.request(state, seconds);
        Ok(())
    }

    /// Changes the setting that was requested last.
    pub fn set_sliders(&self, state: &mut [Quad], chain: &str, sliders: Sliders) -> Result<()> {
        let chain = self.chains.named(chain, |number| *self.members[number].read(state))?;
        let pieces = match self.fader.is_waiting(state) {
            true => self.waiting.sliders.write(Host, state),
            false => self.newest.sliders.reset(state),
        };
        self.chains.fill(chain, sliders, pieces);
        *self.form.write(Host, state) = Form::of(pieces).0;
        Ok(())
    }

    /// The overlay of the setting that was requested last, and the sliders of its pieces.
    fn requested<'a>(&self, state: &'a [Quad]) -> (f32, &'a [Quad]) {
        match self.fader.is_waiting(state) {
            true => (self.waiting.clips.read(state).overlay, self.waiting.sliders.read(state)),
            false => (self.newest.clips.read(state).overlay, self.newest.sliders.read(state)),
        }
    }

    /// The overlay of the setting that was requested last.
    pub fn overlay(&self, state: &[Quad]) -> Option<&Clip> {
        self.clips.numbered(self.requested(state).0)
    }

    /// One chain of the setting that was requested last.
    pub fn sliders(&self, state: &[Quad], chain: &str) -> Result<Sliders> {
        let chain = self.chains.named(chain, |number| *self.members[number].read(state))?;
        Ok(self.chains.sliders(chain, self.requested(state).1))
    }

    /// The index among its forms of a character's, unless that is another or is fading.
    #[inline]
    pub fn steady_form(&self, state: &[Quad]) -> Option<usize> {
        let own = Form(*self.form.read(state));
        self.forms.iter().position(|&form| form == own).filter(|_| self.fader.is_steady(state))
    }

    /// Lays the overlays on the top pose. Only a program's first layer sorts characters by form.
    pub fn record(&self, evaluation: &mut Evaluation, is_first: bool) -> Result<()> {
        if evaluation.pass.advances() {
            let mut entry = evaluation.pop()?;
            let playing = self.advance().into_iter().map(|own| Playing::new(self.set, own));
            entry.overlays.push(playing.collect());
            evaluation.push(entry);
            return Ok(());
        }
        let body = evaluation.bodies;
        let form = evaluation.constants.and_then(|own| own.form).filter(|_| is_first);
        if !is_first {
            evaluation.notice(self.newest.load().weight_for_events(1.0.into()));
            evaluation.notice(self.fader.load().fading());
        }
        evaluation.change(|locomotion| {
            let level = |pose: Pose| if locomotion.fitted { pose.fit(body) } else { pose };
            self.evaluate(&locomotion, form, level)
        })
    }

    /// Moves the fades and the overlays' times on, and gives each overlay's step.
    fn advance(&self) -> Vec<Playhead> {
        let fade = self.fader.load();
        let (steady_clips, busy) = (self.newest.clips.load(), fade.busy());
        // The sliders are loaded apart, so that a layer whose clips have no events never reads them here.
        let steady_weight =
            when(steady_clips.overlay + 1.0, || self.newest.load().weight_for_events(1.0.into()));
        let steady_weight = steady_clips.overlay.if_less(0.0, 0.0.into(), steady_weight);
        let (busy, (clips, weight, older)) = rarely(busy, || {
            let steady = self.newest.load();
            let (fade, shift) = fade.advance(state::seconds());
            self.fader.save(&fade);
            let newest = steady.switched(shift.starts, &self.waiting.load());
            self.newest.save_sliders(&newest);
            let places = self.older.iter().zip(&shift.takes).zip(&fade.weights);
            let older = Vec::from_iter(places.map(|((fields, &takes), &weight)| {
                let before = fields.load();
                let setting = before.switched(takes, &steady);
                fields.save_sliders(&setting);
                let (clips, playhead) = setting.clips.advanced(setting.weight_for_events(weight));
                // A setting that has faded out names no clip, so that a reload may drop that.
                let clips = OverlayClipsInLanes::none().switched(weight, clips);
                fields.clips.save(before.clips.switched(busy, clips));
                playhead
            }));
            (newest.clips, newest.weight_for_events(fade.newest()), older)
        });
        let weight = busy.if_positive(weight, steady_weight);
        let (clips, playhead) = steady_clips.switched(busy, clips).advanced(weight);
        self.newest.clips.save(clips);
        let where_busy =
            |old: Playhead| Playhead { weight: busy.if_positive(old.weight, 0.0.into()), ..old };
        [playhead].into_iter().chain(older.into_iter().map(where_busy)).collect()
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
        let setting = |fields: &SettingFields<Advance>, weight: Scalar| {
            let OverlayClipsInLanes { overlay, base, time, .. } = fields.clips.load();
            let sample = |clip, time| level(self.clips.sample(&Playhead::at(clip, time, weight)));
            let sliders =
                Vec::from_iter(fields.sliders.fields().enumerate().map(|(piece, sliders)| {
                    let sliders = sliders.load().split();
                    form.map_or(sliders, |form| form.fix(piece, sliders))
                }));
            locomotion.layer(
                &|| [sample(base, 0.0.into()), sample(overlay, time)],
                chains,
                &sliders,
            )
        };
        let mut pose = setting(&self.newest, 1.0.into())?;
        if form.is_some() {
            return Ok(pose);
        }
        let fade = self.fader.load();
        let chained = Vec::from_iter((0..chains.len()).filter(|&bone| chains[bone].is_some()));
        let newest = Vec::from_iter(chained.iter().map(|&bone| pose.joints[bone].rotation));
        let mut faded = Vec::new();
        let rotations = revise(fade.fading(), &newest, |newest| {
            let older = |(fields, &weight): (&SettingFields<Advance>, &Scalar)| {
                Ok((when(weight, || setting(fields, weight))?, weight))
            };
            let older =
                self.older.iter().zip(&fade.weights).map(older).collect::<Result<Vec<_>>>()?;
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
