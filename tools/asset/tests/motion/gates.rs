use crate::{clip, move_hips, rig};
use throng_asset::Clip;
use throng_asset::math::{Transform, Vec3};
use throng_asset::motion::{self, Figures, Gate, Limit, Limits, Seam};
use throng_formats::{ClipInfo, ClipKind, Probe, Rig};

fn failed(clip: &Clip, limits: &Limits) -> Vec<Gate> {
    let findings = motion::judge(rig(), &clip.info, &motion::measure(rig(), clip), limits);
    findings.into_iter().filter(|finding| finding.fails).map(|finding| finding.gate).collect()
}

fn with_hips(height: f32) -> Rig {
    let mut rig = rig().clone();
    rig.humanoid.standing.as_mut().unwrap().hips = height;
    rig
}

#[test]
fn a_lifted_walk_and_one_with_doubled_travel_fail_unless_the_limit_is_changed() {
    let (mut lifted, mut doubled) = (clip("walk"), clip("walk"));
    move_hips(&mut lifted, |_| Transform {
        translation: Vec3::unit_y() * 0.05,
        ..Transform::IDENTITY
    });
    doubled.root.iter_mut().flatten().for_each(|key| key.z *= 2.0);
    let usual = Limits::default();
    assert_eq!(failed(&clip("walk"), &usual), []);
    assert_eq!(failed(&lifted, &usual), [Gate::Foot]);
    assert_eq!(failed(&doubled, &usual), [Gate::StanceSpeed]);
    assert_eq!(failed(&lifted, &Limits { foot: Limit::Set(0.06), ..usual }), []);
    assert_eq!(failed(&doubled, &Limits { stance_speed: Limit::Off, ..usual }), []);
    lifted.info.kind = ClipKind::Other;
    assert_eq!(failed(&lifted, &usual), []);
}

#[test]
fn of_eight_clips_that_a_studio_measured_only_the_sound_ones_pass() {
    // Hips and lowest foot in centimetres, against 98.1 and 12 standing; ground and root speed.
    type Case = ([f32; 2], f32, f32, Option<f64>, &'static [Gate]);
    let table: [Case; 8] = [
        ([93.0, 96.0], 11.8, 0.0, None, &[]),
        ([95.0, 96.0], 13.0, 0.0, None, &[]),
        ([100.0, 104.0], 16.3, 1.36, None, &[Gate::Foot]),
        ([88.0, 99.0], 11.2, 1.54, None, &[]),
        ([100.0, 102.0], 18.4, 5.77, None, &[Gate::Foot]),
        ([87.0, 93.0], 17.1, 4.25, None, &[Gate::Foot]),
        ([86.0, 94.0], 10.9, 2.30, Some(3.07), &[Gate::StanceSpeed]),
        ([84.0, 93.0], 14.6, 3.44, Some(6.14), &[Gate::StanceSpeed]),
    ];
    let (rig, info) = (with_hips(0.981), ClipInfo { kind: ClipKind::Walk, ..ClipInfo::default() });
    let gates = |figures: &Figures, limits: &Limits| -> Vec<_> {
        motion::judge(&rig, &info, figures, limits).iter().map(|f| (f.gate, f.fails)).collect()
    };
    for (hips, foot, ground, root_speed, expected) in table {
        let probe = Some(Probe {
            hips: hips.map(|height| (height - 98.1) / 100.0),
            lowest_foot: (foot - 12.0) / 100.0,
            ground_velocity: Some([0.0, ground]),
        });
        let figures = Figures { probe, root_speed, seam: Seam::default(), is_motionless: false };
        let expected: Vec<_> = expected.iter().map(|&gate| (gate, true)).collect();
        assert_eq!(gates(&figures, &Limits::default()), expected, "{hips:?}");
        let hurried = Limits { game_speed: Some(1.41 * f64::from(ground)), ..Limits::default() };
        assert_eq!(gates(&figures, &hurried).contains(&(Gate::PlayRate, false)), ground > 0.0);
    }
}

#[test]
fn limits_grow_with_a_giant_and_never_shrink() {
    let foot =
        |hips| Limits::default().in_force(&with_hips(hips), &clip("walk").info).foot.unwrap();
    assert_eq!(foot(0.4), 0.03);
    assert!((foot(1.962) - 0.06).abs() < 1e-6);
}

#[test]
fn a_walk_or_run_that_holds_one_pose_fails_and_an_idle_does_not() {
    let mut held = clip("idle");
    held.poses = vec![held.poses[0].clone(); held.poses.len()];
    assert_eq!(failed(&held, &Limits::default()), []);
    for kind in [ClipKind::Walk, ClipKind::Run] {
        held.info.kind = kind;
        assert_eq!(failed(&held, &Limits::default()), [Gate::Motion]);
    }
}

#[test]
fn a_run_may_dip_further_than_a_walk_and_is_warned_of_a_toe_that_sinks_a_little() {
    let found = |kind, hips, lowest_foot, limits: Limits| -> Vec<_> {
        let probe = Probe { hips: [hips, 0.0], lowest_foot, ground_velocity: Some([0.0, 4.0]) };
        let figures = Figures {
            probe: Some(probe),
            root_speed: None,
            seam: Seam::default(),
            is_motionless: false,
        };
        let info = ClipInfo { kind, ..ClipInfo::default() };
        let findings = motion::judge(&with_hips(0.981), &info, &figures, &limits);
        findings.iter().map(|finding| (finding.gate, finding.fails)).collect()
    };
    let usual = Limits::default();
    assert_eq!(found(ClipKind::Run, -0.21, 0.0, usual), []);
    assert_eq!(found(ClipKind::Walk, -0.21, 0.0, usual), [(Gate::Hips, true)]);
    assert_eq!(found(ClipKind::Run, -0.3, 0.0, usual), [(Gate::Hips, true)]);
    assert_eq!(found(ClipKind::Run, 0.0, -0.05, usual), [(Gate::Foot, false)]);
    let strict = Limits { foot: Limit::Set(0.03), ..usual };
    for (kind, foot, limits) in [
        (ClipKind::Run, 0.05, usual),
        (ClipKind::Run, -0.1, usual),
        (ClipKind::Run, -0.05, strict),
        (ClipKind::Walk, -0.05, usual),
    ] {
        assert_eq!(found(kind, 0.0, foot, limits), [(Gate::Foot, true)], "{kind:?} at {foot}");
    }
}
