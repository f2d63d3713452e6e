//! Several sets of gaits and idles in one locomotion.

use crate::stage::{Solo, archive, assert_near, clip};
use crate::support::{person, smooth, worst};
use throng::{Crowd, Error, Layout, Locomotion, Program, Simd, Style, Waypoint};

const FRAME: f32 = 1.0 / 64.0;

fn program_of(gaits: &Locomotion) -> Program {
    let mut program = Program::builder(&gaits.clips()[0].skeleton());
    program.locomotion(gaits);
    program.build().unwrap()
}

/// A character on the stage, who goes along +Z.
struct Walker {
    solo: Solo,
    speed: f32,
    z: f32,
}

impl Walker {
    fn each(speed: f32) -> impl Iterator<Item = Self> {
        let gaits = Locomotion::new(["idle", "walk"].map(clip))
            .and_then(|gaits| gaits.style("hurried", ["run", "sit"].map(clip)))
            .and_then(|gaits| gaits.style("old", [clip("twice")]))
            .and_then(|gaits| gaits.style("tired", [clip("sit")]));
        let program = program_of(&gaits.unwrap());
        Simd::supported().map(move |simd| {
            let mut solo = Solo::new(&program, simd);
            solo.crowd
                .start_walking(solo.who, Waypoint::at([0.0; 3]), [0.0, 0.0, speed], 5)
                .unwrap();
            solo.step(0.0);
            Self { solo, speed, z: 0.0 }
        })
    }

    fn set(&mut self, style: &str, seconds: f32) {
        let style = self.solo.crowd.program().style(style).unwrap();
        self.solo.crowd.set_style(self.solo.who, style, seconds).unwrap();
        assert_eq!(self.solo.crowd.style(self.solo.who).unwrap(), style);
    }

    fn step(&mut self, seconds: f32) -> Vec<String> {
        self.z += self.speed * seconds;
        self.solo.crowd.walk_to(self.solo.who, Waypoint::at([0.0, 0.0, self.z])).unwrap();
        self.solo.step(seconds)
    }

    /// The weights of three styles. A run whose stride is shortened is blended with its idle.
    fn gaits(&self) -> [f32; 3] {
        let [walk, run, sit, twice] =
            ["walk", "run", "sit", "twice"].map(|name| self.solo.weight(name));
        [walk, run + sit, twice]
    }
}

#[test]
fn a_style_has_its_own_gaits_and_idle_or_else_the_default_ones() {
    let styles = [
        ("default", "walk", "idle"),
        ("hurried", "run", "sit"),
        ("old", "twice", "idle"),
        ("tired", "walk", "sit"),
    ];
    for speed in [0.0, 3.0] {
        for mut walker in Walker::each(speed) {
            for (style, gait, idle) in styles {
                walker.set(style, 0.0);
                walker.step(FRAME);
                // A gait whose stride is shortened is blended with its idle.
                let [gait, idle] = [gait, idle].map(|name| walker.solo.weight(name));
                assert_near([gait + idle], [1.0], 1e-4);
                assert!(if speed > 0.0 { gait > idle } else { gait == 0.0 }, "{style}: {gait}");
            }
        }
    }
}

#[test]
fn each_style_in_a_mixed_crowd_walks_as_a_locomotion_of_its_clips_alone() {
    let clips =
        |names: &[&str]| Vec::from_iter(names.iter().map(|name| person().clip(name).unwrap()));
    let sets = [
        clips(&["idle", "walk", "run"]),
        clips(&["idle", "walk_slow"]),
        clips(&["idle", "walk", "step_left", "step_right", "step_back"]),
    ];
    let styled = Locomotion::new(sets[0].clone())
        .and_then(|gaits| gaits.style("1", sets[1].clone()))
        .and_then(|gaits| gaits.style("2", sets[2].clone()));
    let styled = program_of(&styled.unwrap());
    let bones = |program: &Program, simd| {
        let mut crowd =
            Crowd::builder(program, 24).simd(simd).output(Layout::bones()).build().unwrap();
        let velocity = |row: usize| {
            let (speed, angle) = (0.15 * row as f32, 1.3 * row as f32);
            [speed * angle.sin(), 0.0, speed * angle.cos()]
        };
        let waypoint =
            |row, time: f32| Waypoint::at(velocity(row).map(|part| part * time)).heading(0.0);
        for row in 0..24 {
            let who = crowd.spawn().unwrap();
            crowd.start_walking(who, waypoint(row, 0.0), velocity(row), row as u64).unwrap();
            if let Ok(style) = program.style(&(row % 3).to_string()) {
                crowd.set_style(who, style, 0.0).unwrap();
            }
        }
        let mut out = crowd.new_buffer(0).unwrap();
        for frame in 0..50 {
            let waypoints = Vec::from_iter((0..24).map(|row| waypoint(row, frame as f32 * FRAME)));
            crowd.walk_all(&waypoints).unwrap();
            crowd.update(FRAME, &mut out).unwrap();
        }
        out
    };
    for simd in Simd::supported() {
        let alone =
            sets.clone().map(|set| bones(&program_of(&Locomotion::new(set).unwrap()), simd));
        let mixed = bones(&styled, simd);
        for row in 0..24 {
            let apart = worst(mixed.row(row), alone[row % 3].row(row));
            assert!(apart < 1e-4, "{simd:?}: row {row} is {apart} off");
        }
    }
}

#[test]
fn a_change_of_style_follows_the_curve_of_a_fade_with_the_feet_in_step() {
    for mut walker in Walker::each(3.0) {
        let mut heard = Vec::new();
        for (style, to, from) in [("hurried", 1, 0), ("default", 0, 1)].repeat(4) {
            for frame in 1..=75 {
                // A host may say it again in every frame.
                walker.set(style, 1.0);
                heard.extend(walker.step(FRAME));
                let (weight, gaits) = (smooth(frame as f32 * FRAME), walker.gaits());
                assert_near([gaits[to], gaits[from]], [weight, 1.0 - weight], 1e-3);
            }
        }
        assert!(heard.len() > 20 && heard.windows(2).all(|pair| pair[0] != pair[1]), "{heard:?}");
    }
}

#[test]
fn an_interrupted_fade_makes_no_jump_and_ends_in_the_last_style() {
    const SHORT: f32 = 0.002;
    for (last, weights) in [("old", [0.0, 0.0, 1.0]), ("default", [1.0, 0.0, 0.0])] {
        for frames in [20, 125, 230] {
            for mut walker in Walker::each(3.0) {
                walker.set("hurried", 0.5);
                (0..frames).for_each(|_| _ = walker.step(SHORT));
                walker.set(last, 0.5);
                for _ in 0..305 {
                    let before = walker.gaits();
                    walker.step(SHORT);
                    assert_near(walker.gaits(), before, SHORT * (1.0 / 0.1 + 1.5 / 0.5) * 1.5);
                }
                assert_near(walker.gaits(), weights, 1e-4);
            }
        }
    }
}

#[test]
fn a_cut_ends_a_fade_at_once() {
    for (last, weights) in [("old", [0.0, 0.0, 1.0]), ("hurried", [0.0, 1.0, 0.0])] {
        for mut walker in Walker::each(3.0) {
            walker.set("hurried", 1.0);
            (0..20).for_each(|_| _ = walker.step(FRAME));
            walker.set(last, 0.0);
            walker.step(FRAME);
            assert_near(walker.gaits(), weights, 1e-4);
        }
    }
}

#[test]
fn styles_that_cannot_be_used_are_refused() {
    let plain = || Locomotion::new([clip("walk")]).unwrap();
    let refusal = |gaits: Locomotion, name, own| gaits.style(name, [own]).unwrap_err().to_string();
    assert!(refusal(plain(), "default", clip("run")).contains("another of this name"));
    assert!(refusal(plain(), "jumping", clip("jump")).contains("neither a gait"));
    assert!(plain().style("foreign", [person().clip("walk").unwrap()]).is_err());
    let full = (1..16).fold(plain(), |gaits, count| {
        gaits.style(&count.to_string(), [clip(["run", "twice"][count % 2])]).unwrap()
    });
    assert!(refusal(full.clone(), "16", clip("run")).contains("16 styles"));

    let program = program_of(&full);
    assert!(matches!(program.style("old"), Err(Error::UnknownName { kind: "style", .. })));
    for simd in Simd::supported() {
        let mut solo = Solo::new(&program, simd);
        assert!(solo.crowd.set_style(solo.who, Style::from_bits(16), 0.0).is_err());
        assert_eq!(solo.crowd.style(solo.who).unwrap(), program.style("default").unwrap());
        solo.crowd.set_style(solo.who, program.style("15").unwrap(), 0.0).unwrap();
        solo.step(FRAME);
        assert_near([solo.weight("twice")], [1.0], 1e-4);
    }

    let mut still = Program::builder(&archive().skeleton());
    still.rest();
    let mut solo = Solo::new(&still.build().unwrap(), Simd::best());
    assert!(solo.crowd.program().style("default").is_err() && solo.crowd.style(solo.who).is_err());
    assert!(solo.crowd.set_style(solo.who, Style::from_bits(0), 0.0).is_err());
}
