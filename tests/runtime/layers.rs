//! The root-space layer and its cross-fades.

use crate::reference::{blend, layer, root_space};
use crate::support::*;
use throng::{Crowd, Layer, LayerSlot, Layout, Mask, Program, Simd, Sliders};
use throng_formats::Cue;

/// Chains that leave gaps and interleave, with each bone's chain.
fn random_chains(dice: &mut Dice, cast: &Cast) -> (Vec<Mask>, Vec<usize>) {
    let owners = dice.list(cast.bones(), |dice| dice.below(4));
    let chain = |chain: usize| {
        let weights = Vec::from_iter(owners.iter().map(|&owner| f32::from(owner == chain)));
        Mask::from_weights(&cast.skeleton, &weights).unwrap()
    };
    ((0..3).map(chain).collect(), owners)
}

/// One character's locomotion, base clip, overlay clip and sliders for each chain.
type Case = ((usize, f32), usize, usize, Vec<[f32; 4]>);

/// The results of a crowd and of a batch, with the overlays a fifth of a second in.
fn layered(cast: &Cast, simd: Simd, chains: &[Mask], cases: &[Case]) -> [Vec<Vec<Mat4>>; 2] {
    let (mut program, [slot]) = sampling(cast);
    let with_chains = |clip: usize| {
        let add = |layer: Layer, (index, bones): (usize, &Mask)| {
            layer.chain(&index.to_string(), bones, sliders_of(cases[clip % cases.len()].3[index]))
        };
        chains.iter().enumerate().fold(Layer::new(&cast.clip(clip)), add)
    };
    // A setting that nobody is given cuts the chains into pieces.
    let across = Layer::new(&cast.clip(0)).chain(
        "arm",
        &Mask::subtree(&cast.skeleton, "leftLowerArm", 0).unwrap(),
        Sliders::HOLD,
    );
    let layer = program.layer(&Vec::from_iter((0..4).map(with_chains).chain([across])));
    let mut scene = Scene::new(program, simd, cases.len());
    let moments = Vec::from_iter(cases.iter().map(|case| case.0));
    scene.hold(cast, slot, &moments);
    for (&person, (_, base, overlay, sliders)) in scene.people.iter().zip(cases) {
        let setting = with_chains(*overlay).base(&cast.clip(*base));
        scene.crowd.set_layer(person, layer, Some(&setting), 0.0).unwrap();
        for (chain, &sliders) in sliders.iter().enumerate() {
            scene
                .crowd
                .set_sliders(person, layer, &chain.to_string(), sliders_of(sliders))
                .unwrap();
        }
    }
    let batch = |moment: fn(&Case) -> (usize, f32)| {
        sampled(&cast.set(), simd, &Vec::from_iter(cases.iter().map(moment)))
    };
    let sliders = Vec::from_iter(cases.iter().flat_map(|case| &case.3).copied().map(sliders_of));
    let mut poses = batch(|case| case.0);
    poses
        .layer(&batch(|case| (case.1, 0.0)), &batch(|case| (case.2, 0.2)), chains, &sliders)
        .unwrap();
    [scene.step(0.2).all(), posed(&mut poses)]
}

fn check_formula(cast: &Cast, simd: Simd, (chains, owners): (&[Mask], &[usize]), cases: &[Case]) {
    for actual in layered(cast, simd, chains, cases) {
        cast.check(&actual, |row| {
            let (moment, base, overlay, sliders) = &cases[row];
            let poses = [*moment, (*base, 0.0), (*overlay, 0.2)].map(|at| cast.pose_at(at));
            layer(&cast.rig, poses.each_ref(), |bone| sliders.get(owners[bone]).copied())
        });
    }
}

#[test]
fn any_chains_and_sliders_follow_the_formula() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::NonUniform);
        let (chains, owners) = random_chains(dice, &cast);
        let cases: Vec<Case> = dice.list(COUNT, |dice| {
            let sliders = dice.list(3, |dice| [(); 4].map(|()| dice.share()));
            (cast.moments(dice, 1)[0], dice.below(4), dice.below(4), sliders)
        });
        check_formula(&cast, simd, (&chains, &owners), &cases);
    });
}

#[test]
fn a_declared_form_and_any_other_follow_the_formula_side_by_side() {
    property(|dice, top, simd| {
        let cast = Cast::random(dice, top, Scales::Fixed);
        let (chains, owners) = random_chains(dice, &cast);
        // The first few characters' forms are declared, and the later ones often have the same.
        let spaces = [[0.0, 1.0], [1.0, 1.0], [0.0, 1.0], [0.4, 0.0], [0.3, 0.6]];
        let forms = dice.list(5, |dice| dice.list(3, |dice| spaces[dice.below(5)]));
        let cases: Vec<Case> = dice.list(COUNT, |dice| {
            let form = &forms[dice.below(5)];
            let sliders = form
                .iter()
                .map(|&[local, global]| [dice.share(), dice.share(), local, global])
                .collect();
            (cast.moments(dice, 1)[0], dice.below(4), dice.below(4), sliders)
        });
        check_formula(&cast, simd, (&chains, &owners), &cases);
    });
}

#[test]
fn an_overlay_that_is_the_base_returns_the_locomotion() {
    property(|dice, top, simd| {
        let Cast { rig, mut clips, .. } = Cast::random(dice, top, Scales::Fixed);
        clips[0].poses.truncate(1);
        clips[0].floats.clear();
        let cast = Cast::new(rig, clips);
        let cases: Vec<Case> = dice.list(COUNT, |dice| {
            let sliders = dice.list(3, |dice| [dice.share(), 1.0, dice.share(), dice.share()]);
            (cast.moments(dice, 1)[0], 0, 0, sliders)
        });
        for actual in layered(&cast, simd, &random_chains(dice, &cast).0, &cases) {
            cast.check(&actual, |row| cast.pose_at(cases[row].0));
        }
    });
}

#[test]
fn an_overlay_holds_still_in_root_space_or_takes_on_the_yaw_of_the_pelvis() {
    property(|dice, top, simd| {
        let Cast { rig, mut clips, skeleton, .. } = Cast::random(dice, top, Scales::Fixed);
        let hips = skeleton.bone("hips").unwrap();
        let mut yawed = clips[0].poses[0].clone();
        yawed[hips].rotation = yaw(30.0) * yawed[hips].rotation;
        clips[3] = throng_asset::Clip::new("yawed", 1.0, vec![yawed]);
        let cast = Cast::new(rig, clips);
        let upper = Mask::upper_body(&skeleton, 0).unwrap();
        let cases = [
            ((2, 0.3), 0, 1, vec![[1.0, 0.0, 0.0, 1.0]]),
            ((3, 0.0), 0, 1, vec![[1.0, 1.0, 0.0, 1.0]]),
        ];
        let overlay = root_space(&cast.rig, &cast.pose_at((1, 0.2)));
        for actual in layered(&cast, simd, std::slice::from_ref(&upper), &cases) {
            for (actual, turn) in actual.iter().zip([yaw(0.0), yaw(30.0)]) {
                let root = if top == Top::Hips { Quat::IDENTITY } else { rotation(actual[0]) };
                for bone in (0..cast.bones()).filter(|&bone| upper.weights()[bone] > 0.0) {
                    assert_turned(root.inverse() * rotation(actual[bone]), turn * overlay[bone]);
                }
            }
        }
    });
}

/// One character in a still pose, and settings that each hold a still overlay on its upper body.
struct Fading {
    cast: Cast,
    scene: Scene,
    layer: LayerSlot,
    settings: Vec<Layer>,
    /// What each setting gives by itself.
    results: Vec<Pose>,
}

impl Fading {
    fn new(dice: &mut Dice, top: Top, simd: Simd, live_fades: usize) -> Self {
        let Cast { rig, mut clips, skeleton, .. } = Cast::random(dice, top, Scales::Fixed);
        clips.iter_mut().for_each(|clip| _ = (clip.poses.truncate(1), clip.floats.clear()));
        let (cast, upper) = (Cast::new(rig, clips), Mask::upper_body(&skeleton, 0).unwrap());
        let setting = |clip| Layer::new(&cast.clip(clip)).chain("upper", &upper, Sliders::HOLD);
        let result = |clip| {
            let poses = [cast.pose_at((0, 0.0)), cast.rest(), cast.pose_at((clip, 0.0))];
            let held = |bone: usize| (upper.weights()[bone] > 0.0).then_some([1.0, 0.0, 0.0, 1.0]);
            layer(&cast.rig, poses.each_ref(), held)
        };
        let (settings, results): (Vec<_>, _) =
            (1..4).map(|clip| (setting(clip), result(clip))).unzip();
        let (mut program, [slot]) = sampling(&cast);
        let layer = program.live_fades(live_fades).layer(&settings);
        let mut scene = Scene::new(program, simd, 1);
        scene.hold(&cast, slot, &[(0, 0.0)]);
        Self { cast, scene, layer, settings, results }
    }

    /// Fades to a setting, or past the last to none.
    fn fade(&mut self, setting: usize, seconds: f32) {
        let (person, setting) = (self.scene.people[0], self.settings.get(setting));
        self.scene.crowd.set_layer(person, self.layer, setting, seconds).unwrap();
    }
}

#[test]
fn a_fade_that_begins_during_another_scales_the_earlier_weights() {
    property(|dice, top, simd| {
        let mut fading = Fading::new(dice, top, simd, 3);
        let poses = [&[fading.cast.pose_at((0, 0.0))], &fading.results[..2]].concat();
        let check = |fading: &mut Fading, seconds: f32, weights: [f32; 3]| {
            let expected = blend(&fading.cast.rest(), &poses, |input, _| weights[input]);
            fading.cast.check(&fading.scene.step(seconds).all(), |_| expected.clone());
        };
        let smooth = |u: f32| 3.0 * u * u - 2.0 * u * u * u;
        let (a, b) = (smooth(0.3), smooth(0.6));
        check(&mut fading, 0.1, [1.0, 0.0, 0.0]);
        fading.fade(0, 1.0);
        check(&mut fading, 0.1, [1.0 - smooth(0.1), smooth(0.1), 0.0]);
        check(&mut fading, 0.2, [1.0 - a, a, 0.0]);
        fading.fade(1, 0.5);
        check(&mut fading, 0.0, [1.0 - a, a, 0.0]);
        check(&mut fading, 0.3, [(1.0 - a) * (1.0 - b), a * (1.0 - b), b]);
        check(&mut fading, 0.3, [0.0, 0.0, 1.0]);
        fading.fade(3, 0.0);
        check(&mut fading, 0.0, [1.0, 0.0, 0.0]);
    });
}

#[test]
fn more_interruptions_than_live_fades_cause_no_jump_and_the_last_one_wins() {
    property(|dice, top, simd| {
        let live_fades = 1 + dice.below(4);
        let mut fading = Fading::new(dice, top, simd, live_fades);
        let mut before = fading.scene.step(0.0).matrices(0);
        for frame in 0..1500 {
            if frame % 70 == 0 && frame <= 980 {
                fading.fade(if frame == 980 { 2 } else { dice.below(4) }, 0.3);
            }
            let after = fading.scene.step(0.001).matrices(0);
            // A hurried fade moves 1% of the way in a millisecond, between poses at most 1.5 m apart.
            assert!(
                furthest(&before, &after) < 0.02,
                "frame {frame}: {} m",
                furthest(&before, &after)
            );
            before = after;
        }
        fading.cast.check(&[before], |_| fading.results[2].clone());
    });
}

#[test]
fn the_heaviest_overlay_fires_its_events() {
    let Cast { rig, mut clips, skeleton, .. } =
        Cast::random(&mut Dice::new(1), Top::Root, Scales::Fixed);
    for (clip, name) in clips.iter_mut().zip(["none", "reload", "sip"]) {
        *clip = throng_asset::Clip::new(name, 1.0, vec![clip.poses[0].clone(); 2]);
        clip.info.events = vec![Cue { name: name.to_owned(), time: 0.25 }];
    }
    let (cast, upper) = (Cast::new(rig, clips), Mask::upper_body(&skeleton, 0).unwrap());
    let settings =
        [1, 2].map(|clip| Layer::new(&cast.clip(clip)).chain("upper", &upper, Sliders::HOLD));
    for simd in Simd::supported() {
        let mut program = Program::builder(&cast.skeleton);
        let layer = program.rest().layer(&settings);
        let mut scene = Scene::new(program, simd, 2);
        let mut run = |fade: Option<(usize, f32)>, seconds: f32| {
            if let Some((setting, seconds)) = fade {
                scene
                    .crowd
                    .set_layer(scene.people[1], layer, settings.get(setting), seconds)
                    .unwrap();
            }
            let crowd = &scene.step(seconds).crowd;
            assert!(crowd.events().iter().all(|event| event.row() == 1));
            Vec::from_iter(
                crowd.events().iter().map(|event| crowd.event_names()[event.name_index()].clone()),
            )
        };
        assert!(run(Some((0, 0.0)), 0.2).is_empty());
        assert_eq!(run(None, 2.0), ["reload"; 2]);
        assert_eq!(run(Some((1, 1.0)), 0.3), ["reload"]);
        assert_eq!(run(None, 1.0), ["sip"]);
        assert!(run(Some((2, 0.0)), 3.0).is_empty());
        assert_eq!(run(Some((0, 0.0)), 1.0), ["reload"]);
        scene.crowd.set_sliders(scene.people[1], layer, "upper", Sliders::OFF).unwrap();
        assert!(scene.step(1.0).crowd.events().is_empty());
    }
}

#[test]
fn a_reload_may_drop_an_overlay_once_it_has_faded_out() {
    let mut fading = Fading::new(&mut Dice::new(1), Top::Root, Simd::best(), 3);
    let (mut program, [_]) = sampling(&fading.cast);
    program.layer(&fading.settings[1..]);
    let without = Crowd::builder(&program.build().unwrap(), 1).output(Layout::bones());
    for setting in [0, 1] {
        fading.fade(setting, 0.5);
        fading.scene.step(0.3);
    }
    assert!(fading.scene.crowd.rebind(without.clone()).is_err());
    fading.scene.step(0.3).crowd.rebind(without).unwrap();
    fading.cast.check(&fading.scene.step(0.1).all(), |_| fading.results[1].clone());
}
